//! Leaves meshes out, or makes them the options of a body group, by name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::import::context::Context;
use crate::import::error::{ImportError, Result};
use crate::import::options::parsed;
use crate::import::syntax::MeshGroup;
use crate::import::{select, tidy};
use crate::message;
use crate::scene::{Alpha, BodyGroup, BodyOption, Material, Mesh, Scene};

pub fn apply(scene: &mut Scene, context: &mut Context, path: &Path) -> Result<()> {
    let options = context.options;
    // Every name is looked up before any mesh goes, so that the order of options does not matter.
    let mut dropped = BTreeSet::new();
    for pattern in &options.drop_meshes {
        dropped.extend(matching(scene, pattern.trim(), path)?);
    }
    for group in parsed::<MeshGroup>(&options.body_groups, "--body-group", path)? {
        add_group(scene, group, &dropped, path)?;
    }
    dropped
        .into_iter()
        .for_each(|mesh| scene.meshes[mesh].triangles.clear());
    if !options.drop_meshes.is_empty() && scene.meshes.iter().all(|mesh| mesh.triangles.is_empty())
    {
        return Err(ImportError::bad_option(
            path,
            "--drop-meshes leaves nothing to draw",
        ));
    }
    drop_invisible(scene, context);
    tidy::remove_empty_meshes(scene);
    warn_of_shared_sockets(scene, context);
    Ok(())
}

/// Whether `--drop-meshes` would find anything by this name.
pub fn names_a_mesh(scene: &Scene, pattern: &str) -> bool {
    matching(scene, pattern.trim(), Path::new("")).is_ok()
}

/// The meshes that a pattern names, or else those that hang from the nodes that it names.
fn matching(scene: &Scene, pattern: &str, path: &Path) -> Result<Vec<usize>> {
    let names = || scene.meshes.iter().map(|mesh| mesh.name.as_str());
    let those = |is_meant: &dyn Fn(&Mesh) -> bool| {
        let found =
            Vec::from_iter((0..scene.meshes.len()).filter(|&mesh| is_meant(&scene.meshes[mesh])));
        (!found.is_empty()).then_some(found)
    };
    let hangs_from_it = |mesh: &Mesh| match mesh.joints[..] {
        [only] => scene
            .lineage(only.bone)
            .any(|bone| select::matches(pattern, &scene.bones[bone].name)),
        _ => false,
    };
    those(&|mesh| mesh.name == pattern)
        .or_else(|| those(&|mesh| select::matches(pattern, &mesh.name)))
        .or_else(|| those(&hangs_from_it))
        .ok_or_else(|| ImportError::bad_option(path, message::not_found("mesh", pattern, names())))
}

fn add_group(
    scene: &mut Scene,
    wanted: MeshGroup,
    dropped: &BTreeSet<usize>,
    path: &Path,
) -> Result<()> {
    let mut options: Vec<(String, Vec<usize>)> = Vec::new();
    for option in &wanted.options {
        if option.eq_ignore_ascii_case("none") {
            options.push(("none".into(), Vec::new()));
            continue;
        }
        let meshes = match matching(scene, option, path) {
            Err(_) if option.contains('+') => {
                let parts = option
                    .split('+')
                    .map(|part| matching(scene, part.trim(), path));
                parts.collect::<Result<Vec<_>>>()?.concat()
            }
            whole => whole?,
        };
        let is_listed = |mesh: &usize| options.iter().any(|(_, meshes)| meshes.contains(mesh));
        let is_pattern = option.contains('*') && !option.contains('+');
        let meshes = meshes
            .into_iter()
            .filter(|mesh| !(dropped.contains(mesh) || (is_pattern && is_listed(mesh))));
        let meshes = Vec::from_iter(meshes);
        if !is_pattern {
            options.push((option.clone(), meshes));
            continue;
        }
        // A pattern gives an option for each name. Levels of detail share theirs.
        for mesh in meshes {
            let name = &scene.meshes[mesh].name;
            match options.iter_mut().find(|(known, _)| known == name) {
                Some((_, meshes)) => meshes.push(mesh),
                None => options.push((name.clone(), vec![mesh])),
            }
        }
    }

    let fault = |cause: String| {
        ImportError::bad_option(path, format!("--body-group {}: {cause}", wanted.name))
    };
    if scene
        .body_groups
        .iter()
        .any(|group| group.name.eq_ignore_ascii_case(&wanted.name))
    {
        return Err(fault("the model already has a group of that name".into()));
    } else if options.len() < 2 {
        return Err(fault(
            "a group needs two options or more; `none` is one that shows nothing".into(),
        ));
    }
    let group = scene.body_groups.len();
    let names = options.iter().map(|(name, _)| name.clone()).collect();
    scene.body_groups.push(BodyGroup {
        name: wanted.name.clone(),
        options: names,
    });
    for (option, (_, meshes)) in options.iter().enumerate() {
        for &mesh in meshes {
            let (mesh, body) = (&mut scene.meshes[mesh], BodyOption { group, option });
            if let Some(earlier) = mesh.body.replace(body).filter(|&earlier| earlier != body) {
                let group = &scene.body_groups[earlier.group].name;
                return Err(fault(format!(
                    "\"{}\" is already an option of {group}",
                    mesh.name
                )));
            }
        }
    }
    Ok(())
}

/// Drops the triangles that no skin shows, so that they take no vertices and add no size.
fn drop_invisible(scene: &mut Scene, context: &mut Context) {
    let is_clear = |material: &Material| {
        material.colour.w == 0.0 && ![Alpha::Opaque, Alpha::Cutout(0.0)].contains(&material.alpha)
    };
    let is_hidden = |index: usize| {
        scene
            .skins
            .iter()
            .all(|skin| is_clear(&scene.materials[skin[index]]))
    };
    let hidden = Vec::from_iter((0..scene.skins[0].len()).map(is_hidden));
    let mut triangles = scene
        .meshes
        .iter()
        .filter(|mesh| mesh.lod == 0)
        .flat_map(|mesh| &mesh.triangles);
    if !hidden.contains(&true) || triangles.all(|triangle| hidden[triangle.material_index]) {
        return;
    }
    for mesh in &mut scene.meshes {
        mesh.triangles
            .retain(|triangle| !hidden[triangle.material_index]);
        tidy::mesh(mesh);
    }
    let materials = scene.skins[0]
        .iter()
        .zip(hidden)
        .filter(|(_, is_hidden)| *is_hidden);
    let names = message::list(materials.map(|(&material, _)| &scene.materials[material].name));
    context.warn(format!(
        "these materials are invisible, so their triangles are left out: {names}"
    ));
}

/// Character packs come with every weapon in the hand at once, for an engine to switch.
fn warn_of_shared_sockets(scene: &Scene, context: &mut Context) {
    let is_socket = |bone: &usize| {
        let name = scene.bones[*bone].name.to_lowercase();
        ["slot", "socket"].iter().any(|word| name.contains(word))
    };
    let is_ever_hidden = |mesh: usize| {
        let mut tracks = scene.clips.iter().flat_map(|clip| &clip.meshes);
        tracks.any(|track| track.mesh == mesh && track.visible.0.contains(&false))
    };
    let mut held = BTreeMap::<usize, Vec<&str>>::new();
    for (index, mesh) in scene.meshes.iter().enumerate() {
        if let ([joint], None, 0) = (&mesh.joints[..], mesh.body, mesh.lod)
            && let Some(socket) = scene.bones[joint.bone].parent.filter(is_socket)
            && !is_ever_hidden(index)
        {
            held.entry(socket).or_default().push(&mesh.name);
        }
    }
    for (socket, meshes) in held.into_iter().filter(|(_, meshes)| meshes.len() > 1) {
        context.warn(format!(
            "{} holds these at once (--drop-meshes or --body-group chooses): {}",
            scene.bones[socket].name,
            message::list(meshes)
        ));
    }
}
