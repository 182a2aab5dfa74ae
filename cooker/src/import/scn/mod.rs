//! S4 League scenes.

mod animation;
mod mesh;
mod object;
mod parse;
mod tree;

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;

use super::context::Context;
use super::details::{Details, Format};
use super::error::{ImportErrorKind, Result};
use super::files::{base_name, folder_of, stem_of};
use super::input::Input;
use super::tidy;
use crate::message;
use crate::scene::{Clip, Handedness, Mesh, Scene, Space, model_space};
use mesh::Meshes;
use object::{File, Kind};
use tree::Tree;

/// The game's models come from 3ds Max, whose front becomes -Z when Y and Z are swapped.
const SPACE: Space = Space {
    up: Vec3::Y,
    forward: Vec3::NEG_Z,
    handedness: Handedness::Left,
    metres_per_unit: 0.01,
};
/// Where the game hangs faces and hair.
const HEAD: &str = "Bip01 Head";

pub fn import(input: &Input, context: &mut Context) -> Result<(Scene, Details)> {
    let options = context.options;
    let main = parse::file(input)?;
    let mut load = |path: &Path| parse::file(&context.load(path)?);
    let rig = options.rig.as_deref().map(&mut load).transpose()?;
    let parts = options
        .parts
        .iter()
        .map(|part| Ok((load(&part.path)?, part.bone.as_deref())))
        .collect::<Result<Vec<_>>>()?;
    let clip_source = clip_source(&main, context)?;

    let mut tree = Tree::default();
    if let Some(rig) = &rig {
        tree.add(rig, None)?;
        context.leave_out(
            "the rig's own meshes",
            rig.objects
                .iter()
                .any(|object| matches!(object.kind, Kind::Mesh(_))),
        );
    }
    let mut scenes = Vec::new();
    for (file, bone) in [(&main, None)]
        .into_iter()
        .chain(parts.iter().map(|(file, bone)| (file, *bone)))
    {
        let bone = bone.or(hangs_from_head(file, &tree).then_some(HEAD));
        scenes.push(tree.add(file, bone)?);
    }
    clip_source
        .iter()
        .for_each(|clip_source| tree.borrow_clips(&scenes[0], clip_source));

    let mut meshes = Meshes::default();
    scenes
        .iter()
        .try_for_each(|scene| meshes.add(scene, &mut tree, context))?;
    if meshes.list.is_empty()
        && main
            .objects
            .iter()
            .any(|object| matches!(object.kind, Kind::Bone))
    {
        return Err(input.error(
            ImportErrorKind::Empty,
            "it holds a skeleton but no mesh; cook a body part, and give this file as its --rig",
        ));
    }
    if !meshes.missing_bones.is_empty() {
        let names = message::list(&meshes.missing_bones);
        context.warn(format!("the skin uses bones that are not in the scene, so it stays still; give the skeleton with --rig: {names}"));
    }
    let (known, mut clips) = animation::read(&tree, &mut meshes.list, &input.path, context)?;
    let mut finished = keep_drawn(meshes.list, &mut clips);
    let rest = model_space(&tree.bones, |bone| tree.bones[bone].rest);
    finished
        .iter_mut()
        .for_each(|mesh| tidy::keep_facing_out(mesh, &rest));

    let mut details = describe(&main);
    details.clips = known;
    let scene = Scene {
        name: message::printable(&stem_of(&input.path)),
        space: SPACE,
        bones: tree.bones,
        meshes: finished,
        skins: vec![(0..meshes.materials.len()).collect()],
        materials: meshes.materials,
        body_groups: Vec::new(),
        clips,
        hitboxes: tree.hitboxes,
        attachments: tree.attachments,
        jaw: None,
    };
    Ok((scene, details))
}

/// The scene that `main` borrows clips from.
fn clip_source(main: &File, context: &mut Context) -> Result<Option<File>> {
    let name = base_name(&main.animation_scene);
    if name.is_empty() {
        return Ok(None);
    }
    let folders = [
        &[folder_of(&main.path).to_owned()],
        &context.options.game_dirs[..],
    ]
    .concat();
    let found = [name, &format!("{name}.scn")]
        .into_iter()
        .find_map(|name| context.files.find_in_games(&folders, name));
    if found.is_none() {
        context.warn(format!("{name} was not found beside the scene or in a --game-dir, so the clips that it lends are missing"));
    }
    found
        .map(|path| parse::file(&context.load(&path)?))
        .transpose()
}

/// A part does not say where it goes, but faces and hair are named as such.
fn hangs_from_head(file: &File, tree: &Tree) -> bool {
    let name = stem_of(&file.path).to_lowercase();
    let uses_rig = file.objects.iter().any(|object| match &object.kind {
        Kind::Mesh(geometry) => geometry.skin.iter().any(|bone| tree.is_shared(&bone.name)),
        _ => tree.is_shared(&object.name) && matches!(object.kind, Kind::Bone),
    });
    (name.contains("face") || name.contains("hair")) && tree.is_shared(HEAD) && !uses_rig
}

/// Tidies the meshes, and drops from them and from the clips those with nothing left.
fn keep_drawn(meshes: Vec<(Mesh, usize)>, clips: &mut [Clip]) -> Vec<Mesh> {
    let mut kept = Vec::new();
    let places = Vec::from_iter(meshes.into_iter().map(|(mut mesh, _)| {
        tidy::mesh(&mut mesh).then(|| {
            kept.push(mesh);
            kept.len() - 1
        })
    }));
    for clip in clips {
        clip.meshes
            .retain_mut(|track| places[track.mesh].map(|place| track.mesh = place).is_some());
    }
    kept
}

fn describe(file: &File) -> Details {
    let mut details = Details::new(Format::Scn, file.version);
    let mut counts = BTreeMap::<_, usize>::new();
    file.objects
        .iter()
        .for_each(|object| *counts.entry(object.kind.name()).or_default() += 1);
    details.note(
        "objects",
        Vec::from_iter(counts.iter().map(|(kind, count)| format!("{kind} {count}"))).join(", "),
    );
    details.note("borrows clips from", &file.animation_scene);
    details
}
