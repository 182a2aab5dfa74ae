//! Maya's rule for a skinned mesh whose own node is animated.
//!
//! Other tools ignore that node. Maya applies its motion on top of the skin's, which a skeleton can
//! only do if the mesh has its own copy of the joints, hung from the node.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::convert;
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::limits;
use crate::scene::{Bone, Channel, Joint, Scene};

/// `nodes` has each mesh's node.
pub fn follow(
    scene: &mut Scene,
    nodes: &[&ufbx::Node],
    path: &Path,
    context: &mut Context,
) -> Result<()> {
    for (mesh, node) in nodes.iter().enumerate() {
        let own = convert::bone(node);
        let skin = node
            .mesh
            .as_ref()
            .and_then(|mesh| mesh.skin_deformers.first());
        let is_animated = scene.clips.iter().any(|clip| clip.bones[own].0.len() > 1);
        let Some(cluster) = skin
            .and_then(|skin| skin.clusters.first())
            .filter(|_| is_animated)
        else {
            continue;
        };
        // Vertices with no weights follow the node itself.
        let is_skinned = |joint: &Joint| joint.bone != own;
        let mut originals = BTreeSet::new();
        for joint in scene.meshes[mesh]
            .joints
            .iter()
            .filter(|joint| is_skinned(joint))
        {
            originals.extend(scene.lineage(joint.bone));
        }
        // Joints that hang from the node move with it already.
        if originals.contains(&own) {
            continue;
        }
        limits::BONES.check(scene.bones.len() + originals.len() + 1, path)?;

        let bound_at = ufbx::matrix_mul(&cluster.bind_to_world, &cluster.mesh_node_to_bone);
        let rest = convert::transform(&ufbx::matrix_to_transform(&ufbx::matrix_invert(&bound_at)));
        let (origin, name) = (scene.bones.len(), scene.bones[own].name.clone());
        scene.bones.push(Bone {
            name: format!("origin of {name}"),
            parent: Some(own),
            rest,
        });
        for clip in &mut scene.clips {
            clip.bones.push(Channel(vec![rest]));
        }

        let copies: BTreeMap<usize, usize> = originals.into_iter().zip(origin + 1..).collect();
        for &original in copies.keys() {
            let bone = &scene.bones[original];
            scene.bones.push(Bone {
                name: format!("{} of {name}", bone.name),
                parent: Some(bone.parent.map_or(origin, |parent| copies[&parent])),
                rest: bone.rest,
            });
            for clip in &mut scene.clips {
                context.poses.add(clip.bones[original].0.len(), path)?;
                clip.bones.push(clip.bones[original].clone());
            }
        }
        for joint in scene.meshes[mesh]
            .joints
            .iter_mut()
            .filter(|joint| is_skinned(joint))
        {
            joint.bone = copies[&joint.bone];
        }
    }
    Ok(())
}
