//! Validates an imported scene, so that no infinite or huge number reaches the fitting.

use std::path::Path;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::context::Context;
use super::error::{ImportError, ImportErrorKind, Result};
use super::limits::{self, MAGNITUDE};
use crate::scene::{Cells, Clip, Scene, Transform, model_space};

/// No texture repeats this often; a larger coordinate is junk that an exporter left.
const UV_MAGNITUDE: f32 = 65_536.0;

/// Repairs unusable UVs and colours, and refuses positions and motion that are not finite.
pub fn scene(scene: &mut Scene, context: &mut Context, path: &Path) -> Result<()> {
    let mut depths = Vec::new();
    for bone in &scene.bones {
        let depth = bone.parent.map_or(1, |parent| depths[parent] + 1);
        depths.push(limits::BONE_DEPTH.check(depth, path)?);
    }
    if let Some(place) = first_unsound(scene) {
        let message = format!(
            "{place} holds a number that is infinite, undefined or above {MAGNITUDE:e}; export the model again"
        );
        return Err(ImportError::new(ImportErrorKind::Damaged, path, message));
    }
    let mut bad_uvs = 0;
    for vertex in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
        if !vertex.uv.abs().cmple(Vec2::splat(UV_MAGNITUDE)).all() {
            vertex.uv = Vec2::ZERO;
            bad_uvs += 1;
        }
        vertex.colour = sound_colour(vertex.colour);
    }
    if bad_uvs > 0 {
        context.warn(format!(
            "{bad_uvs} vertices have unusable texture coordinates, which were set to 0"
        ));
    }
    for material in &mut scene.materials {
        material.colour = sound_colour(material.colour);
    }
    for hitbox in &mut scene.hitboxes {
        (hitbox.min, hitbox.max) = (hitbox.min.min(hitbox.max), hitbox.min.max(hitbox.max));
    }
    Ok(())
}

/// Refuses a scene with nothing to draw, and says what the file is good for.
pub fn has_triangles(scene: &Scene, has_clips: bool, path: &Path) -> Result<()> {
    let message = match () {
        () if scene.meshes.iter().any(|mesh| mesh.lod == 0) => return Ok(()),
        () if has_clips => {
            "it holds animation but no mesh; cook the model that it belongs to, and add this file with --anims"
        }
        () => "it has no triangles to draw",
    };
    Err(ImportError::new(ImportErrorKind::Empty, path, message))
}

fn first_unsound(scene: &Scene) -> Option<String> {
    let placed = model_space(&scene.bones, |bone| scene.bones[bone].rest);
    let bone = || {
        let (bone, _) = scene
            .bones
            .iter()
            .zip(&placed)
            .find(|(bone, placed)| !(sound_transform(&bone.rest) && sound_affine(placed)))?;
        Some(format!("the bone \"{}\"", bone.name))
    };
    let mesh = || {
        let mesh = scene.meshes.iter().find(|mesh| {
            !(mesh.vertices.iter().all(|vertex| sound(vertex.position))
                && mesh
                    .joints
                    .iter()
                    .all(|joint| sound_affine(&joint.inverse_bind))
                && mesh
                    .morphs
                    .iter()
                    .flat_map(|morph| &morph.offsets)
                    .all(|&(_, offset)| sound(offset)))
        })?;
        Some(format!("the mesh \"{}\"", mesh.name))
    };
    let clip = || {
        Some(format!(
            "the clip \"{}\"",
            scene
                .clips
                .iter()
                .chain(
                    scene
                        .extras
                        .grids
                        .iter()
                        .filter_map(|grid| match &grid.cells {
                            Cells::Offsets { poses, .. } => Some(poses),
                            Cells::Clips(_) => None,
                        })
                )
                .find(|clip| !(sound_clip(clip) && stays_in_reach(scene, clip)))?
                .name
        ))
    };
    let hitbox = || {
        scene
            .hitboxes
            .iter()
            .any(|hitbox| !(sound(hitbox.min) && sound(hitbox.max)))
            .then(|| "a hitbox".to_owned())
    };
    let attachment = || {
        let attachment = scene
            .attachments
            .iter()
            .find(|attachment| !sound_affine(&attachment.to_bone))?;
        Some(format!("the attachment \"{}\"", attachment.name))
    };
    let jaw = || {
        scene
            .jaw
            .filter(|jaw| !jaw.open.is_normalized())
            .map(|_| "the jaw".to_owned())
    };
    bone()
        .or_else(mesh)
        .or_else(clip)
        .or_else(hitbox)
        .or_else(attachment)
        .or_else(jaw)
}

fn sound_clip(clip: &Clip) -> bool {
    let mut weights = clip
        .meshes
        .iter()
        .flat_map(|track| &track.morph_weights)
        .flat_map(|channel| &channel.0);
    (0.0..=MAGNITUDE).contains(&clip.seconds)
        && clip
            .bones
            .iter()
            .flat_map(|channel| &channel.0)
            .all(sound_transform)
        && weights.all(|weight| weight.abs() <= MAGNITUDE)
        && clip.events.iter().all(|event| event.phase.is_finite())
        && clip
            .root_motion
            .iter()
            .flat_map(|channel| &channel.0)
            .all(|step| sound(step.offset) && step.yaw.abs() <= MAGNITUDE)
}

/// Scales that are each sound may still multiply to infinity down a chain of bones.
fn stays_in_reach(scene: &Scene, clip: &Clip) -> bool {
    let mut scales: Vec<f32> = Vec::new();
    for (bone, channel) in scene.bones.iter().zip(&clip.bones) {
        let own = channel
            .0
            .iter()
            .map(|frame| frame.scale.abs().max_element())
            .fold(0.0, f32::max);
        scales.push(own * bone.parent.map_or(1.0, |parent| scales[parent]));
    }
    scales.iter().all(|&scale| scale <= MAGNITUDE)
}

fn sound(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAGNITUDE)).all()
}

fn sound_transform(transform: &Transform) -> bool {
    sound(transform.translation) && sound(transform.scale) && transform.rotation.is_normalized()
}

fn sound_affine(affine: &Affine3A) -> bool {
    affine
        .to_cols_array()
        .iter()
        .all(|value| value.abs() <= MAGNITUDE)
}

fn sound_colour(colour: Vec4) -> Vec4 {
    if colour.is_finite() {
        colour.clamp(Vec4::ZERO, Vec4::ONE)
    } else {
        Vec4::ONE
    }
}
