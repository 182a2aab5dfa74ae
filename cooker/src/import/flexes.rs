//! Reads `--flexes`: which of a model's flex controllers or morph targets make each named morph.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;

use super::context::Context;
use super::error::{ImportError, Result};
use super::select;
use crate::scene::{Mesh, Morph, Scene};
use crate::{message, text};

/// What the controls that open a mouth are called, the surest first, without case or punctuation.
const MOUTHS: [&str; 13] = [
    "mouth",
    "jawdrop",
    "jawopen",
    "openjaw",
    "mouthopen",
    "openmouth",
    "talk",
    "visemeaa",
    "vrcvaa",
    "fclmtha",
    "aa",
    "a",
    "あ",
];
/// Source's `jaw_drop` alone leaves the lips nearly closed.
const WITH_JAW_DROP: [&str; 2] = ["mouth_drop", "part"];
const BLINKS: [&str; 9] = [
    "blink",
    "eyeblink",
    "eyesclosed",
    "eyeclose",
    "closeeyes",
    "lidcloser",
    "closelid",
    "fcleyeclose",
    "まばたき",
];
/// What a name has before and after it for the left side, and for the right.
const SIDES: [[(&str, &str); 2]; 3] = [
    [("left", ""), ("right", "")],
    [("", "left"), ("", "right")],
    [("", "l"), ("", "r")],
];
/// The format numbers morphs in 16 bits, and each costs a pass over the meshes.
const MOST: usize = 1024;

/// Or what is wrong with the option.
type Answer<T> = std::result::Result<T, String>;

/// A morph that a game can set.
pub struct Flex {
    pub name: String,
    /// Each control, and its value if the option gave one.
    pub terms: Vec<(usize, Option<f32>)>,
    /// Whether only a `*` named it.
    is_matched: bool,
}

/// The flex controllers or morph targets of a model.
pub struct Controls<'a> {
    pub names: &'a [String],
    /// The one that the file itself says opens the mouth.
    pub mouth: Option<usize>,
}

impl Controls<'_> {
    /// The flexes that `--flexes` asks for, in its order.
    pub fn choose(&self, items: &[String], path: &Path) -> Result<Vec<Flex>> {
        let fault = |message| ImportError::bad_option(path, format!("--flexes: {message}"));
        let mut chosen: Vec<Flex> = Vec::new();
        for item in items.iter().map(|item| item.trim()) {
            for flex in self.item(item).map_err(fault)? {
                match chosen.iter().find(|known| known.name == flex.name) {
                    Some(known) if known.terms != flex.terms && !flex.is_matched => {
                        return Err(fault(format!("two are named \"{}\"", flex.name)));
                    }
                    Some(_) => {}
                    None if chosen.len() == MOST => {
                        return Err(fault(format!("it names over {MOST}")));
                    }
                    None => chosen.push(flex),
                }
            }
        }
        Ok(chosen)
    }

    fn item(&self, item: &str) -> Answer<Vec<Flex>> {
        let flex = |name: &str, controls: Vec<usize>, is_matched| Flex {
            name: text::name(name),
            terms: controls.into_iter().map(|at| (at, None)).collect(),
            is_matched,
        };
        if let Some(own) = self.named(item) {
            return Ok(vec![flex(&self.names[own], vec![own], false)]);
        }
        match item.split_once('=') {
            Some((name, mix)) if !name.trim().is_empty() => {
                let terms: Vec<_> =
                    (mix.split('+').map(|term| self.term(term.trim()))).collect::<Answer<_>>()?;
                Ok(vec![Flex {
                    terms: terms.concat(),
                    ..flex(name.trim(), Vec::new(), false)
                }])
            }
            _ if item.contains('*') => {
                let each = self.find(item)?.into_iter();
                Ok(each
                    .map(|at| flex(&self.names[at], vec![at], true))
                    .collect())
            }
            _ => Ok(vec![flex(item, self.find(item)?, false)]),
        }
    }

    /// `NAME` or `NAME:VALUE`.
    fn term(&self, term: &str) -> Answer<Vec<(usize, Option<f32>)>> {
        let valued = (term.rsplit_once(':').filter(|_| self.named(term).is_none()))
            .and_then(|(name, value)| Some((name.trim(), value.trim().parse::<f32>().ok()?)));
        let (name, value) = valued.map_or((term, None), |(name, value)| (name, Some(value)));
        if value.is_some_and(|value| !(-1000.0..=1000.0).contains(&value)) {
            return Err(format!(
                "the value in \"{term}\" must be from -1000 to 1000"
            ));
        }
        Ok(self.find(name)?.into_iter().map(|at| (at, value)).collect())
    }

    fn named(&self, name: &str) -> Option<usize> {
        let position = |same: &dyn Fn(&str) -> bool| self.names.iter().position(|own| same(own));
        position(&|own| own == name).or_else(|| position(&|own| own.eq_ignore_ascii_case(name)))
    }

    /// The control with a name, or else the left and right ones, ignoring punctuation.
    fn one_or_pair(&self, name: &str) -> Option<Vec<usize>> {
        let name = bare(name);
        let find = |(before, after): (&str, &str)| {
            let wanted = format!("{before}{name}{after}");
            self.names.iter().position(|own| bare(own) == wanted)
        };
        let mut pairs = SIDES
            .iter()
            .map(|sides| sides.iter().copied().map(find).collect());
        (find(("", "")).map(|one| vec![one])).or_else(|| pairs.find_map(|pair| pair))
    }

    fn find(&self, name: &str) -> Answer<Vec<usize>> {
        let first_of = |names: &[&str]| names.iter().find_map(|name| self.one_or_pair(name));
        let found = match bare(name).as_str() {
            _ if self.named(name).is_some() => self.named(name).map(|own| vec![own]),
            _ if name.contains('*') => {
                let matches = |&at: &usize| select::matches(name, &self.names[at]);
                Some((0..self.names.len()).filter(matches).collect())
            }
            "mouth" => (first_of(&MOUTHS).or(self.mouth.map(|own| vec![own]))).map(|mut found| {
                if bare(&self.names[found[0]]) == "jawdrop" {
                    found.extend(
                        WITH_JAW_DROP
                            .iter()
                            .flat_map(|name| self.one_or_pair(name))
                            .flatten(),
                    );
                }
                found
            }),
            "blink" => first_of(&BLINKS),
            _ => self.one_or_pair(name),
        };
        (found.filter(|found| !found.is_empty()))
            .ok_or_else(|| message::not_among("flex", name, self.names.iter().map(String::as_str)))
    }

    /// Gives a scene its flexes, once its meshes have a morph for each.
    pub fn finish(&self, flexes: &[Flex], scene: &mut Scene, context: &mut Context) {
        let moves = |flex: &Flex| {
            let mut morphs = scene.meshes.iter().flat_map(|mesh| &mesh.morphs);
            morphs.any(|morph| morph.name == flex.name && !morph.offsets.is_empty())
        };
        let still = Vec::from_iter(flexes.iter().filter(|flex| !moves(flex)));
        if !still.is_empty() {
            let names = message::list(still.iter().map(|flex| &flex.name));
            context.warn(format!(
                "these flexes move no vertex by themselves: {names}"
            ));
        }
        let kept = Vec::from_iter(flexes.iter().filter(|flex| !flex.is_matched || moves(flex)));
        let is_named = |name: &&str| kept.iter().position(|flex| bare(&flex.name) == *name);
        let is_files =
            |flex: &&Flex| matches!(flex.terms[..], [(own, _)] if Some(own) == self.mouth);
        scene.extras.mouth =
            (MOUTHS.iter().find_map(is_named)).or_else(|| kept.iter().position(is_files));
        scene.extras.flexes = kept.iter().map(|flex| flex.name.clone()).collect();
    }
}

fn bare(name: &str) -> String {
    // FBX channels are often `blendShape1.smile`, but `blink.L` is a side.
    let own = name
        .rsplit_once('.')
        .filter(|(_, end)| end.len() > 1 && end.parse::<u32>().is_err());
    let letters = own.map_or(name, |(_, end)| end).chars();
    letters
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Of the meshes' morph targets, each once.
pub fn target_names(scene: &Scene) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let all = scene.meshes.iter().flat_map(|mesh| &mesh.morphs);
    let names = all
        .map(|morph| &morph.name)
        .filter(|&name| seen.insert(name));
    names.cloned().collect()
}

/// Applies `--flexes` to a scene whose meshes have their morph targets already.
pub fn from_targets(scene: &mut Scene, context: &mut Context, path: &Path) -> Result<()> {
    let items = &context.options.flexes;
    if items.is_empty() {
        return Ok(());
    }
    let names = target_names(scene);
    let controls = Controls {
        names: &names,
        mouth: None,
    };
    let flexes = controls.choose(items, path)?;
    let is_mix = |flex: &&Flex| !matches!(flex.terms[..], [(own, None)] if names[own] == flex.name);
    for flex in flexes.iter().filter(is_mix) {
        if names.contains(&flex.name) {
            let message = format!("--flexes: the model has a \"{}\" of its own", flex.name);
            return Err(ImportError::bad_option(path, message));
        }
        for mesh in &mut scene.meshes {
            let offsets = mixed(mesh, flex, &names);
            context.morph_offsets.add(offsets.len(), path)?;
            mesh.morphs.extend((!offsets.is_empty()).then(|| Morph {
                name: flex.name.clone(),
                offsets,
            }));
        }
    }
    controls.finish(&flexes, scene, context);
    Ok(())
}

fn mixed(mesh: &Mesh, flex: &Flex, names: &[String]) -> Vec<(u32, Vec3)> {
    let mut sums = BTreeMap::<u32, Vec3>::new();
    for &(control, value) in &flex.terms {
        let targets = mesh
            .morphs
            .iter()
            .filter(|morph| morph.name == names[control]);
        for &(vertex, offset) in targets.flat_map(|morph| &morph.offsets) {
            *sums.entry(vertex).or_default() += offset * value.unwrap_or(1.0);
        }
    }
    sums.into_iter().collect()
}
