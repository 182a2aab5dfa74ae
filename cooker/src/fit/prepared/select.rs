//! Edits the scene before fitting: keeps the chosen body options and skins, and closes loops.

use super::Rig;
use crate::fit::{AnimKind, FitError, FitOptions, Warnings, list};
use crate::scene::{Alpha, BodyOption, Channel, Clip, Scene};

/// A loop whose ends are further apart than this share of the model's size is worth a warning.
const VISIBLE_JUMP: f32 = 0.005;

/// The name of the one clip that a model with none is given.
pub const REST_CLIP: &str = "rest";

/// Keeps the bodies and skins that were asked for.
pub fn select_alternatives(scene: &mut Scene, options: &FitOptions) -> Result<(), FitError> {
    select_bodies(scene, &options.bodies)?;
    if !options.skins.is_empty() {
        let count = scene.skins.len();
        let skin = |&skin: &usize| {
            scene.skins.get(skin).cloned().ok_or_else(|| {
                FitError::BadOption(format!(
                    "there is no skin {skin}; the last is {}",
                    count - 1
                ))
            })
        };
        scene.skins = options.skins.iter().map(skin).collect::<Result<_, _>>()?;
    }
    Ok(())
}

/// Keeps the bodies, skins and hitboxes that were asked for, and sees that there is a clip.
pub fn select(
    scene: &mut Scene,
    options: &FitOptions,
    warnings: &mut Warnings,
) -> Result<(), FitError> {
    select_alternatives(scene, options)?;
    if options.plain {
        make_plain(scene, warnings);
    }
    if options.anim == Some(AnimKind::Palette) && !scene.extras.parameters.is_empty() {
        let fault = "--parameters blends tracks, and so cannot be used with --anim palette";
        return Err(FitError::Usage(fault.into()));
    }
    if options.no_hitboxes {
        scene.hitboxes.clear();
    }
    if scene.clips.is_empty() {
        scene.clips.push(Clip {
            name: REST_CLIP.into(),
            seconds: 0.0,
            frame_count: 1,
            looping: false,
            bones: scene
                .bones
                .iter()
                .map(|bone| Channel(vec![bone.rest]))
                .collect(),
            meshes: Vec::new(),
            events: Vec::new(),
            root_motion: None,
        });
    }
    Ok(())
}

fn make_plain(scene: &mut Scene, warnings: &mut Warnings) {
    let extras = [
        ("attachments", !scene.attachments.is_empty()),
        ("flexes", !scene.extras.flexes.is_empty()),
        ("parameters", !scene.extras.parameters.is_empty()),
        ("lights", !scene.extras.lights.is_empty()),
        ("vertex colours", scene.extras.vertex_colours),
        (
            "IK chains",
            scene.extras.ik_chains.iter().any(|chain| chain.is_required),
        ),
        ("skins after the first", scene.skins.len() > 1),
        (
            "events",
            scene.clips.iter().any(|clip| !clip.events.is_empty()),
        ),
        (
            "root motion",
            scene.clips.iter().any(|clip| clip.root_motion.is_some()),
        ),
        (
            "translucency",
            scene
                .materials
                .iter()
                .any(|m| matches!(m.alpha, Alpha::Blend | Alpha::Additive)),
        ),
    ];
    let lost = list(
        extras
            .iter()
            .filter(|(_, is_there)| *is_there)
            .map(|(name, _)| name),
    );
    if !lost.is_empty() {
        warnings.add(format!(
            "a plain file cannot hold these, so they are left out: {lost}"
        ));
    }
    scene.attachments.clear();
    scene.extras = Default::default();
    scene.skins.truncate(1);
    for clip in &mut scene.clips {
        (clip.events, clip.root_motion) = (Vec::new(), None);
    }
}

/// The options of each group that `--bodies` names.
pub fn chosen_bodies(scene: &Scene, wanted: &[String]) -> Result<Vec<Vec<usize>>, FitError> {
    let is = |word: &str| wanted.iter().any(|entry| entry.eq_ignore_ascii_case(word));
    let mut kept = vec![Vec::new(); scene.body_groups.len()];
    for entry in wanted {
        if !["all", "default"]
            .iter()
            .any(|word| entry.eq_ignore_ascii_case(word))
        {
            let BodyOption { group, option } = find_body(scene, entry)?;
            if !kept[group].contains(&option) {
                kept[group].push(option);
            }
        }
    }
    let keeps_the_rest = wanted.is_empty() || is("all");
    for (group, kept) in scene.body_groups.iter().zip(&mut kept) {
        if kept.is_empty() {
            let count = if keeps_the_rest {
                group.options.len()
            } else {
                1
            };
            kept.extend(0..count.min(group.options.len()));
        }
    }
    Ok(kept)
}

fn select_bodies(scene: &mut Scene, wanted: &[String]) -> Result<(), FitError> {
    let kept = chosen_bodies(scene, wanted)?;
    for (group, kept) in scene.body_groups.iter_mut().zip(&kept) {
        group.options = kept
            .iter()
            .map(|&option| group.options[option].clone())
            .collect();
    }
    // Clips name meshes by index, so one that is left out is emptied and not removed.
    for mesh in &mut scene.meshes {
        let Some(body) = &mut mesh.body else { continue };
        if let Some(option) = kept[body.group]
            .iter()
            .position(|&option| option == body.option)
        {
            body.option = option;
        } else {
            (mesh.vertices, mesh.triangles, mesh.morphs, mesh.body) = Default::default();
        }
    }
    Ok(())
}

fn find_body(scene: &Scene, entry: &str) -> Result<BodyOption, FitError> {
    fn find<'a>(mut names: impl ExactSizeIterator<Item = &'a String>, name: &str) -> Option<usize> {
        let number = name.parse().ok().filter(|&number| number < names.len());
        names
            .position(|known| known.eq_ignore_ascii_case(name))
            .or(number)
    }
    let groups = &scene.body_groups;
    let found = entry.split_once('=').and_then(|(group, option)| {
        let group = find(groups.iter().map(|group| &group.name), group.trim())?;
        Some(BodyOption {
            group,
            option: find(groups[group].options.iter(), option.trim())?,
        })
    });
    found.ok_or_else(|| {
        let known = groups
            .iter()
            .map(|group| format!("{}={}", group.name, group.options.join("|")));
        let known = if groups.is_empty() {
            "no body groups".into()
        } else {
            list(known)
        };
        FitError::BadOption(format!(
            "--bodies {entry} names no body; the model has {known}"
        ))
    })
}

/// Makes each loop end on its first frame, as the runtime plays it.
pub fn close_loops(scene: &mut Scene, rig: &Rig, size: f32, warnings: &mut Warnings) {
    let mut open = Vec::new();
    for clip in scene
        .clips
        .iter_mut()
        .filter(|clip| clip.looping && clip.frame_count > 1)
    {
        let (first, last) = (rig.pose(clip, 0.0), rig.pose(clip, 1.0));
        let mut ends = first.iter().zip(&last);
        if ends.any(|(a, b)| a.translation.distance(b.translation) > VISIBLE_JUMP * size) {
            open.push(clip.name.clone());
        }
        for Channel(frames) in &mut clip.bones {
            let last = frames.len() - 1;
            frames[last] = frames[0];
        }
    }
    if !open.is_empty() {
        warnings.add(format!(
            "loops that did not end where they began now return there in their last frame \
             (--once keeps them as they are): {}",
            list(open)
        ));
    }
}
