//! The fox with short legs: the same rig in other proportions, for sharing clips.

use std::io;
use std::path::{Path, PathBuf};

use super::skeleton::Joint::{LeftFoot, LeftThigh};
use crate::source::Model;

/// The share of their length that the legs keep, from the ankle to the hip.
pub const LEG_SHARE: f32 = 0.5;

/// Writes the cub beside the fox, whose materials it uses, and returns the path of its .mdl.
pub fn write(folder: &Path) -> io::Result<PathBuf> {
    crate::write(&model().files(), folder)?;
    Ok(folder.join("models/hmd8/cub.mdl"))
}

fn model() -> Model {
    let (ankle, hip) = (LeftFoot.position().z, LeftThigh.position().z);
    let lowered = |z: f32| z - (z.clamp(ankle, hip) - ankle) * (1.0 - LEG_SHARE);
    let mut model = super::model();
    model.name = "hmd8/cub".into();
    let mut heights: Vec<f32> = Vec::new();
    for (index, bone) in model.bones.iter_mut().enumerate() {
        let above = bone.parent.map_or(0.0, |parent| heights[parent]);
        heights.push(above + bone.bind.position.z);
        let change = lowered(heights[index]) - lowered(above) - bone.bind.position.z;
        bone.bind.position.z += change;
        for frame in model
            .animations
            .iter_mut()
            .flat_map(|animation| &mut animation.frames)
        {
            frame[index].position.z += change;
        }
    }
    let options = model
        .body_parts
        .iter_mut()
        .flat_map(|part| &mut part.options);
    for mesh in options.flat_map(|option| &mut option.meshes) {
        (mesh.vertices.iter_mut())
            .for_each(|vertex| vertex.position.z = lowered(vertex.position.z));
    }
    model
}
