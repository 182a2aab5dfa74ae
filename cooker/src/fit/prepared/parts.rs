//! Sorts meshes into at most 32 parts. A part is what a body option or a clip shows or hides as one.

use crate::cooked::{Bodies, BodyGroup};
use crate::fit::{FitOptions, Warnings, list};
use crate::scene::{BodyOption, Channel, Clip, Scene};

const MAX_PARTS: usize = 32;
/// The bits of the format's mask byte.
const MAX_VARIANTS: usize = 8;

pub struct Parts {
    /// `None` for a mesh that is left out.
    pub of_mesh: Vec<Option<u8>>,
    pub bodies: Bodies,
    parts: Vec<Part>,
}

#[derive(Clone, Default, PartialEq)]
struct Part {
    body: Option<BodyOption>,
    /// The clips that hide it at some time, each with when it shows.
    shown: Vec<(usize, Channel<bool>)>,
}

impl Parts {
    pub fn new(scene: &Scene, options: &FitOptions, warnings: &mut Warnings) -> Self {
        let plain = options.plain;
        let has_choice = |body: &BodyOption| scene.body_groups[body.group].options.len() > 1;
        let body_of = |mesh: usize| scene.meshes[mesh].body.filter(has_choice);
        // Default bodies get their parts first, then other bodies, and then what clips hide.
        let mut meshes: Vec<usize> = (0..scene.meshes.len())
            .filter(|&at| !scene.meshes[at].triangles.is_empty())
            .collect();
        meshes.sort_by_key(|&mesh| body_of(mesh).map(|body| (body.option, body.group)));

        let mut parts = vec![Part::default()];
        let mut of_mesh = vec![None; scene.meshes.len()];
        let (mut left_out, mut never_hidden) = (Vec::new(), Vec::new());
        for &mesh in &meshes {
            let body = body_of(mesh);
            let is_default = body.is_some_and(|body| body.option == 0);
            of_mesh[mesh] = claim(
                &mut parts,
                Part {
                    body,
                    shown: Vec::new(),
                },
            );
            if of_mesh[mesh].is_none() {
                of_mesh[mesh] = is_default.then_some(0);
                left_out.extend((!is_default).then(|| scene.meshes[mesh].name.clone()));
            }
        }
        for &mesh in &meshes {
            let shown = shown(&scene.clips, mesh);
            if shown.is_empty() || of_mesh[mesh].is_none() {
                continue;
            }
            let part = Part {
                body: body_of(mesh),
                shown,
            };
            match (!plain).then(|| claim(&mut parts, part)).flatten() {
                Some(part) => of_mesh[mesh] = Some(part),
                None => never_hidden.push(scene.meshes[mesh].name.clone()),
            }
        }
        // Each keeps a part with nothing in it, so that the runtime can tell it from a blank one.
        for &body in &options.withheld {
            let body = Some(body);
            claim(
                &mut parts,
                Part {
                    body,
                    shown: Vec::new(),
                },
            );
        }
        if !left_out.is_empty() {
            warnings.add(format!(
                "a model holds 31 alternative parts, so these are left out \
                 (--bodies chooses which): {}",
                list(left_out)
            ));
        }
        if !never_hidden.is_empty() {
            let why = if plain {
                "a plain file has no visibility keys"
            } else {
                "only 31 parts can be hidden"
            };
            warnings.add(format!(
                "{why}, so these always show: {}",
                list(never_hidden)
            ));
        }
        Self {
            of_mesh,
            bodies: bodies(scene, &parts, options, warnings),
            parts,
        }
    }

    /// The parts that a clip hides at one of its frames.
    pub fn hidden(&self, clip: usize, frame: usize) -> u32 {
        mask(&self.parts, |part| {
            part.shown
                .iter()
                .any(|(hider, shown)| *hider == clip && !shown.frame(frame))
        })
    }
}

fn claim(parts: &mut Vec<Part>, part: Part) -> Option<u8> {
    let index = parts
        .iter()
        .position(|known| *known == part)
        .unwrap_or(parts.len());
    if index == parts.len() && index < MAX_PARTS {
        parts.push(part);
    }
    (index < MAX_PARTS).then_some(index as u8)
}

fn shown(clips: &[Clip], mesh: usize) -> Vec<(usize, Channel<bool>)> {
    let in_clip = |(index, clip): (usize, &Clip)| {
        let track = clip.meshes.iter().find(|track| track.mesh == mesh)?;
        track
            .visible
            .0
            .contains(&false)
            .then(|| (index, track.visible.clone()))
    };
    clips.iter().enumerate().filter_map(in_clip).collect()
}

fn mask(parts: &[Part], is_set: impl Fn(&Part) -> bool) -> u32 {
    parts
        .iter()
        .enumerate()
        .fold(0, |mask, (bit, part)| mask | u32::from(is_set(part)) << bit)
}

fn bodies(scene: &Scene, parts: &[Part], options: &FitOptions, warnings: &mut Warnings) -> Bodies {
    let groups: Vec<BodyGroup> = (scene.body_groups.iter().enumerate())
        .filter(|(_, source)| source.options.len() > 1)
        .map(|(group, source)| BodyGroup {
            name: source.name.clone(),
            options: (source.options.iter().enumerate())
                .map(|(option, name)| {
                    let body = Some(BodyOption { group, option });
                    (name.clone(), mask(parts, |part| part.body == body))
                })
                .collect(),
        })
        .collect();

    // Where every combination has a bit, they count as Source's body numbers do. Where not, the
    // groups step through their options together, which shows the most of them.
    let counts = || groups.iter().map(|group| group.options.len());
    let combinations = counts().fold(1_usize, usize::saturating_mul);
    let holds_all = combinations <= MAX_VARIANTS;
    let count = if holds_all {
        combinations
    } else {
        counts().max().unwrap_or(1).min(MAX_VARIANTS)
    };
    let withheld = mask(parts, |part| {
        part.body
            .is_some_and(|body| options.withheld.contains(&body))
    });
    let variant = |number: usize| {
        let mut rest = number;
        groups
            .iter()
            .fold(mask(parts, |part| part.body.is_none()), |parts, group| {
                let option = if holds_all { rest } else { number } % group.options.len();
                rest /= group.options.len();
                // The default is what is fitted for and measured, so it must be there.
                let first_cooked = group.options.iter().find(|(_, own)| own & withheld == 0);
                parts
                    | first_cooked
                        .filter(|_| number == 0)
                        .unwrap_or(&group.options[option])
                        .1
            })
    };
    if options.plain && !holds_all {
        warnings.add(format!(
            "a plain file holds {count} of the {combinations} bodies (--bodies chooses which)"
        ));
    }
    Bodies {
        variants: (0..count).map(variant).collect(),
        groups,
    }
}
