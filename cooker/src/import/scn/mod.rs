//! S4 League scenes.

mod animation;
mod layout;
mod mesh;
mod object;
mod parse;
mod tree;

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;

use super::context::{Context, Purpose};
use super::details::{Details, Format};
use super::error::{ImportErrorKind, Result};
use super::files::{base_name, folder_of, stem_of};
use super::input::Input;
use super::tidy;
use crate::import::limits;
use crate::message;
use crate::scene::{Clip, Handedness, Material, Mesh, Scene, Space, TextureMotion, model_space};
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
/// Where it puts weapons.
const HAND: &str = "R_Hand_Dummy";

pub fn import(input: &Input, context: &mut Context) -> Result<(Scene, Details)> {
    let options = context.options;
    let main = parse::file(input)?;
    let joined_files = context.joined_files.clone();
    let mut load = |path: &Path| parse::file(&context.load(path)?);
    let rig = options.rig.as_deref().map(&mut load).transpose()?;
    let parts = options
        .parts
        .iter()
        .map(|part| Ok((load(&part.path)?, part.bone.as_deref())))
        .collect::<Result<Vec<_>>>()?;
    let mut clip_sources = joined_files
        .into_iter()
        .map(load)
        .collect::<Result<Vec<_>>>()?;
    for file in [&main].into_iter().chain(&rig) {
        clip_sources.splice(0..0, clip_source(file, context)?);
    }
    let binds = layout::binds(
        [&main]
            .into_iter()
            .chain(parts.iter().map(|(file, _)| file)),
    );

    let mut tree = Tree::default();
    if let Some(rig) = &rig {
        tree.add(rig, None, &binds)?;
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
        let is_loose = bone.is_none() && !tree.bones.is_empty() && !uses_rig(file, &tree);
        let bone = bone.or(usual_socket(file).filter(|socket| is_loose && tree.is_shared(socket)));
        if is_loose && bone.is_none() {
            let remedy = if scenes.is_empty() {
                "give it as --part FILE@BONE"
            } else {
                "add @BONE to its --part"
            };
            context.warn(format!("{} uses none of the character's bones, so it stays at the origin; {remedy} to hang it from one", file.path.display()));
        }
        scenes.push(tree.add(file, bone, &binds)?);
    }
    for file in &clip_sources {
        if !tree.borrow_clips(&scenes[0], file) {
            context.warn(format!(
                "{} animates no bone that the model has, so it adds no clips",
                file.path.display()
            ));
        }
    }
    tree.follow_aliases();

    let mut meshes = Meshes::new(&scenes);
    scenes
        .iter()
        .try_for_each(|scene| meshes.add(scene, &mut tree, context))?;
    if meshes.list.is_empty()
        && matches!(context.purpose, Purpose::Model(_))
        && main
            .objects
            .iter()
            .any(|object| matches!(object.kind, Kind::Bone))
    {
        return Err(input.error(
            ImportErrorKind::Empty,
            "it holds a skeleton but no mesh; cook a body part, and give this file as its --rig, or with --anims if it only adds clips",
        ));
    }
    if !meshes.missing_bones.is_empty() {
        let names = message::list(&meshes.missing_bones);
        context.warn(format!("the skin uses bones that are not in the scene, so it stays still; give the skeleton with --rig: {names}"));
    }
    let (known, mut clips) = animation::read(&tree, &mut meshes.list, &input.path, context)?;
    let mut finished = keep_drawn(meshes.list, &mut clips);
    keep_slid_materials_apart(&mut finished, &clips, &mut meshes.materials);
    limits::MATERIALS.check(meshes.materials.len(), &input.path)?;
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
        extras: crate::scene::Extras {
            lights: tree.lights,
            ..Default::default()
        },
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

/// Whether a scene is skinned to bones that are already there, or has some of them itself.
fn uses_rig(file: &File, tree: &Tree) -> bool {
    file.objects.iter().any(|object| match &object.kind {
        Kind::Mesh(geometry) => geometry.skin.iter().any(|bone| tree.is_shared(&bone.name)),
        _ => tree.is_shared(&object.name) && matches!(object.kind, Kind::Bone),
    })
}

/// A part does not say where it goes, but its name and its dummies do.
fn usual_socket(file: &File) -> Option<&'static str> {
    let name = stem_of(&file.path).to_lowercase();
    let is_worn = |word: &str| ["hat", "cap", "glasses", "glass"].contains(&word);
    let has_hair_dummy = file
        .objects
        .iter()
        .any(|object| object.name.eq_ignore_ascii_case("Hair_Bone_Dummy"));
    if tree::weapon_dummy(file).is_some() {
        Some(HAND)
    } else {
        (name.contains("face")
            || name.contains("hair")
            || has_hair_dummy
            || name.split(|c: char| !c.is_alphabetic()).any(is_worn))
        .then_some(HEAD)
    }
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

/// Gives each mesh that has UV keys its own copies of its materials.
fn keep_slid_materials_apart(meshes: &mut [Mesh], clips: &[Clip], materials: &mut Vec<Material>) {
    let tracks = clips.iter().flat_map(|clip| &clip.meshes);
    let slid = tracks
        .filter(|track| track.uv_offset.is_some())
        .map(|track| track.mesh);
    for mesh in std::collections::BTreeSet::from_iter(slid) {
        let mut copies = BTreeMap::new();
        for triangle in &mut meshes[mesh].triangles {
            triangle.material_index = *copies.entry(triangle.material_index).or_insert_with(|| {
                materials.push(Material {
                    motion: Some(TextureMotion::Keys),
                    ..materials[triangle.material_index].clone()
                });
                materials.len() - 1
            });
        }
    }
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
