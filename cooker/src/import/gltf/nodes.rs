//! Makes a bone of each node of the scene.

use std::collections::HashSet;

use glam::{Affine3A, Vec3};

use super::document::Node;
use super::file::File;
use crate::import::error::Result;
use crate::import::{keyed, limits};
use crate::scene::{Attachment, Bone, Transform};
use crate::text;

pub struct Skeleton {
    pub bones: Vec<Bone>,
    /// For each node, its bone.
    bone_of: Vec<usize>,
    /// The nodes of the scene that is shown, with their bones.
    pub shown: Vec<(usize, usize)>,
}

impl Skeleton {
    pub fn read(file: &File) -> Result<Self> {
        let document = &file.document;
        let nodes = &document.nodes;
        limits::BONES.check(nodes.len(), &file.path)?;
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| &node.children) {
            file.get(nodes, child, "node")?;
            if std::mem::replace(&mut has_parent[child], true) {
                return Err(file.damaged(format!("node {child} has two parents")));
            }
        }
        let roots = Vec::from_iter((0..nodes.len()).filter(|&node| !has_parent[node]));
        let listed: HashSet<_> = match document.scenes.get(document.scene) {
            Some(scene) if !scene.nodes.is_empty() => scene.nodes.iter().collect(),
            _ => roots.iter().collect(),
        };

        // Nodes outside the scene are kept, as a skin may have its joints there.
        let mut skeleton = Self {
            bones: Vec::new(),
            bone_of: vec![0; nodes.len()],
            shown: Vec::new(),
        };
        let mut is_hidden: Vec<bool> = Vec::new();
        let mut pending = Vec::from_iter(roots.iter().rev().map(|&root| (root, None, false)));
        while let Some((index, parent, under_listed)) = pending.pop() {
            let (node, bone) = (&nodes[index], skeleton.bones.len());
            let is_shown = under_listed || listed.contains(&index);
            let name = if node.name.is_empty() {
                format!("node_{index}")
            } else {
                text::name(&node.name)
            };
            skeleton.bones.push(Bone {
                name,
                parent,
                rest: transform(node),
            });
            skeleton.bone_of[index] = bone;
            is_hidden.push(
                node.extensions.visibility.visible == Some(false)
                    || parent.is_some_and(|parent| is_hidden[parent]),
            );
            skeleton
                .shown
                .extend((is_shown && !is_hidden[bone]).then_some((index, bone)));
            pending.extend(
                node.children
                    .iter()
                    .rev()
                    .map(|&child| (child, Some(bone), is_shown)),
            );
        }
        if skeleton.bones.len() < nodes.len() {
            return Err(file.damaged("some nodes are their own ancestors"));
        }
        Ok(skeleton)
    }

    pub fn bone(&self, file: &File, node: usize) -> Result<usize> {
        file.get(&self.bone_of, node, "node").copied()
    }

    /// A named empty that hangs from another node marks a point.
    pub fn attachments(&self, file: &File) -> Vec<Attachment> {
        let document = &file.document;
        let joints: HashSet<_> = document
            .skins
            .iter()
            .flat_map(|skin| &skin.joints)
            .collect();
        let animated: HashSet<_> = document
            .animations
            .iter()
            .flat_map(|clip| &clip.channels)
            .filter_map(|channel| Some(channel.target.node_and_path()?.0))
            .collect();
        let attachments = self.shown.iter().filter_map(|&(index, bone)| {
            let (node, Bone { name, parent, rest }) = (&document.nodes[index], &self.bones[bone]);
            let is_marker = !node.name.is_empty()
                && node.mesh.is_none()
                && node.children.is_empty()
                && !joints.contains(&index);
            let parent = parent.filter(|_| is_marker)?;
            let (bone, to_bone) = if animated.contains(&index) {
                (bone, Affine3A::IDENTITY)
            } else {
                (parent, rest.to_affine())
            };
            Some(Attachment {
                name: name.clone(),
                bone,
                to_bone,
            })
        });
        attachments.collect()
    }
}

fn transform(node: &Node) -> Transform {
    match &node.matrix {
        Some(matrix) => keyed::decompose(matrix),
        None => Transform {
            translation: node.translation.into(),
            rotation: keyed::rotation(node.rotation),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    }
}
