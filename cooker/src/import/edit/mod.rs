//! Edits that the options make to an imported scene, whatever its format.

pub mod clips;
mod hitboxes;
mod lights;
mod limbs;
mod meshes;
mod rerig;
mod retarget;
mod root_motion;

use std::path::Path;

use glam::Affine3A;

use super::context::Context;
use super::error::Result;
use super::options::parsed;
use super::select;
use super::syntax::BonePoint;
use crate::scene::{Attachment, Scene};

pub use meshes::names_a_mesh;
pub use rerig::{onto_rig_of, rig_mismatch};
pub use retarget::Retargeter;

/// Applies the options that concern meshes, attachments, limbs, lights and hitboxes.
pub fn model(scene: &mut Scene, context: &mut Context, path: &Path) -> Result<()> {
    let options = context.options;
    for material in &mut scene.materials {
        material.two_sided &= !options.one_sided;
        let is_fixed = material
            .motion
            .take_if(|_| !options.moving_textures)
            .is_some();
        context.leave_out(
            "the movement of textures (--moving-textures keeps it)",
            is_fixed,
        );
    }
    meshes::apply(scene, context, path)?;
    for point in parsed::<BonePoint>(&options.attachments, "--attachment", path)? {
        let bone = select::bone(&scene.bones, &point.bone, path)?;
        let name = point.name.unwrap_or_else(|| scene.bones[bone].name.clone());
        let added = Attachment {
            name,
            bone,
            to_bone: Affine3A::IDENTITY,
        };
        match scene
            .attachments
            .iter_mut()
            .find(|own| own.name == added.name)
        {
            Some(own) => *own = added,
            None => scene.attachments.push(added),
        }
    }
    limbs::add(scene, &options.ik_chains, path)?;
    lights::apply(scene, context, path)?;
    if options.fit_hitboxes && scene.hitboxes.is_empty() {
        scene.hitboxes = hitboxes::fit(scene);
    } else if options.fit_hitboxes {
        context.warn("--fit-hitboxes does nothing, since the model has hitboxes of its own");
    }
    Ok(())
}
