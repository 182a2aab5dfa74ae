//! Finds the bone that opens the mouth, and which way it turns.

use std::path::Path;

use glam::Quat;

use super::error::{ImportError, ImportErrorKind, Result};
use super::options::ImportOptions;

use crate::scene::{Jaw, Scene, model_space};

const DEFAULT_DEGREES: f32 = 20.0;

/// The jaw that the options ask for, else the file's own, else a bone that is named like one.
pub fn choose(scene: &Scene, options: &ImportOptions, path: &Path) -> Result<Option<Jaw>> {
    let bad = |message: String| ImportError::new(ImportErrorKind::BadOption, path, message);
    let degrees = options.jaw_angle.unwrap_or(DEFAULT_DEGREES);
    if !(-90.0..=90.0).contains(&degrees) {
        return Err(bad(format!(
            "--jaw-angle is {degrees}, but must lie between -90 and 90"
        )));
    }

    let bone = match (options.jaw.as_deref(), scene.jaw) {
        (Some("none"), _) => None,
        (Some(wanted), _) => Some(super::select::bone(&scene.bones, wanted, path)?),
        (None, Some(own)) if options.jaw_angle.is_none() => return Ok(Some(own)),
        (None, Some(own)) => Some(own.bone),
        (None, None) => by_name(scene),
    };
    Ok(bone.map(|bone| Jaw {
        bone,
        open: opening(scene, bone, degrees),
    }))
}

fn by_name(scene: &Scene) -> Option<usize> {
    let mut moves_vertices = vec![false; scene.bones.len()];
    for joint in scene.meshes.iter().flat_map(|mesh| &mesh.joints) {
        moves_vertices[joint.bone] = true;
    }
    for (index, bone) in scene.bones.iter().enumerate().rev() {
        if let Some(parent) = bone.parent {
            moves_vertices[parent] |= moves_vertices[index];
        }
    }
    let candidates = scene
        .bones
        .iter()
        .enumerate()
        .filter(|&(index, bone)| moves_vertices[index] && bone.parent.is_some());
    candidates
        .filter_map(|(index, bone)| Some((rank(&bone.name)?, index)))
        .min()
        .map(|(_, index)| index)
}

/// How surely a name is that of the lower jaw, 0 being surest.
fn rank(name: &str) -> Option<u8> {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphabetic()).collect();
    let is_other_part = ["upper", "left", "right", "corner", "lip"]
        .iter()
        .any(|part| name.contains(part))
        || words
            .iter()
            .any(|word| ["l", "r", "up", "top"].contains(word));
    if is_other_part {
        None
    } else if words.iter().any(|word| {
        word.ends_with("jaw") || ["jawbone", "jawroot", "jawlower", "mandible"].contains(word)
    }) {
        Some(0)
    } else {
        words
            .iter()
            .any(|word| ["mouth", "chin"].contains(word))
            .then_some(1)
    }
}

/// The turn, in the bone's own axes, that takes what lies ahead of it downwards.
fn opening(scene: &Scene, bone: usize, degrees: f32) -> Quat {
    let axes = model_space(&scene.bones, |bone| scene.bones[bone].rest)[bone].matrix3;
    let across = scene.space.up.cross(scene.space.forward);
    let axis = (axes.inverse() * across * axes.determinant().signum()).try_normalize();
    Quat::from_axis_angle(axis.unwrap_or(across), degrees.to_radians())
}
