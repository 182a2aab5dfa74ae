//! Settles one track skeleton for several models that play the same clips.
//!
//! Their scenes have the same bones, in the same order, and differ only in the bones' lengths.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::FittedMesh;
use super::lods::coarsest_levels;
use crate::cooked::{self, Cooked, Sharing};
use crate::fit::prepared::Node;
use crate::fit::probes::Probes;
use crate::fit::skeleton::{Joint, Skeleton};
use crate::fit::{AnimKind, FitError, FitOptions, Hierarchy, PreparedScene, Warnings, fixed};

/// Bones whose lengths differ by less than this share of the model's size are alike.
const ALIKE: f32 = 1e-4;

/// What one of the models needs to know of the skeleton that they share.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SharedRig {
    /// The track bones, in order. The next three have an item for each.
    pub(in crate::fit) nodes: Vec<Node>,
    /// The owner's usual translations, in quarters of a stored unit.
    pub(super) binds: Vec<[i16; 3]>,
    /// The coarsest level of detail at which any of the models poses it.
    pub(super) coarsest: Vec<u8>,
    /// This model's translations less the owner's, or none if they are the same.
    offsets: Vec<[i16; 3]>,
    /// Those that this model may have vertices on.
    skinned: BTreeSet<Node>,
    pub(super) unit_shift: i8,
    borrows: bool,
}

/// One of the models, fitted to its [`SharedRig`].
#[derive(Clone, Copy)]
pub struct Sharer<'a> {
    pub prepared: &'a PreparedScene,
    pub mesh: &'a FittedMesh,
}

impl SharedRig {
    /// One for each model. The first owns the clips.
    pub fn settle(
        models: &[(&PreparedScene, &FitOptions)],
    ) -> Result<Vec<Self>, (usize, FitError)> {
        let owner = models[0].0;
        let alike = models
            .iter()
            .all(|(prepared, _)| has_proportions_of(prepared, owner));
        let trial = |(index, &(prepared, options)): (usize, &(_, &FitOptions))| {
            let options = FitOptions {
                anim: Some(AnimKind::Tracks),
                // A helper's motion depends on the pose that its model was made in.
                no_helper_bones: options.no_helper_bones || !alike,
                ..options.clone()
            };
            FittedMesh::fit(prepared, &options, Hierarchy::Source, &|_| {})
                .map_err(|error| (index, error))
        };
        let trials: Vec<_> = models.par_iter().enumerate().map(trial).collect();
        let trials = trials.into_iter().collect::<Result<Vec<_>, _>>()?;

        let joints = trials.iter().flat_map(|mesh| &mesh.skeleton.joints);
        let mut nodes: BTreeSet<Node> = joints.map(|joint| joint.node).collect();
        if !alike {
            // A bone's length is only one offset if no bone that moves is skipped above it.
            let above = nodes.iter().flat_map(|&node| owner.rig.ancestors(node));
            nodes.extend(Vec::from_iter(above.filter(|node| moves(owner, node.bone))));
        }
        if nodes.len() > usize::from(u8::MAX)
            || trials.iter().any(|mesh| mesh.skeleton.joints.is_empty())
        {
            let cause =
                "the models that share these clips need over 255 bones in all; use --max-bones";
            return Err((0, FitError::Unfit(cause.into())));
        }
        let parents = Hierarchy::Source.parents(owner, &nodes);
        let nodes = Vec::from_iter(nodes);
        let index = |node: &Node| nodes.binary_search(node).ok();

        let mut coarsest = vec![0; nodes.len()];
        for (mesh, (prepared, _)) in trials.iter().zip(models) {
            let own = mesh.track_skeleton(prepared, AnimKind::Tracks);
            let levels = own
                .iter()
                .flat_map(|own| coarsest_levels(own, &mesh.cooked.lods));
            for (joint, level) in mesh.skeleton.joints.iter().zip(levels) {
                let lineage = std::iter::successors(Some(&joint.node), |node| parents.get(node));
                (lineage.filter_map(index)).for_each(|at| coarsest[at] = level.max(coarsest[at]));
            }
        }

        let unit_shift = trials
            .iter()
            .map(|mesh| mesh.cooked.unit_shift)
            .min()
            .unwrap_or(0);
        let quarters = 4.0 * f32::from(unit_shift).exp2();
        let local = |prepared: &PreparedScene, node: &Node, pose: &[Affine3A]| -> Vec3A {
            let parent = parents
                .get(node)
                .map(|&parent| prepared.rig.place(parent, pose));
            let parent = parent.unwrap_or_default();
            parent.matrix3.transpose()
                * (prepared.rig.place(*node, pose).translation - parent.translation)
                * quarters
        };
        let bind = |node: &Node| {
            let all = owner
                .poses
                .iter()
                .map(|pose| fixed::units(local(owner, node, &pose.bones)));
            let mut all = Vec::from_iter(all);
            let middle = all.len() / 2;
            [0, 1, 2].map(|axis| all.select_nth_unstable_by_key(middle, |at| at[axis]).1[axis])
        };
        let binds: Vec<_> = nodes.iter().map(bind).collect();
        let rig =
            |(member, (mesh, &(prepared, _))): (usize, (&FittedMesh, &(&PreparedScene, _)))| {
                let at_first = |prepared: &PreparedScene, node| {
                    local(prepared, node, &prepared.poses[0].bones)
                };
                let offset = |node| fixed::units(at_first(prepared, node) - at_first(owner, node));
                let mut offsets: Vec<_> = nodes.iter().map(offset).collect();
                if offsets
                    .as_flattened()
                    .iter()
                    .all(|part| part.unsigned_abs() <= 1)
                {
                    offsets.clear();
                }
                Self {
                    nodes: nodes.clone(),
                    binds: binds.clone(),
                    coarsest: coarsest.clone(),
                    offsets,
                    skinned: mesh.skeleton.bones.iter().copied().collect(),
                    unit_shift,
                    borrows: member > 0,
                }
            };
        Ok(trials.iter().zip(models).enumerate().map(rig).collect())
    }

    /// `options`, for fitting a mesh to this rig.
    pub fn apply(self, options: &FitOptions) -> FitOptions {
        FitOptions {
            anim: Some(AnimKind::Tracks),
            skinned_nodes: Some(self.skinned.clone()),
            shared_rig: Some(self),
            ..options.clone()
        }
    }

    pub(super) fn sharing(&self) -> Sharing {
        Sharing {
            offsets: self.offsets.clone(),
            borrows: self.borrows,
        }
    }
}

/// Whether the two were modelled on bones in the same places.
fn has_proportions_of(model: &PreparedScene, owner: &PreparedScene) -> bool {
    let weights = model.surface.points.iter().flat_map(|point| &point.skin);
    let skinned: BTreeSet<usize> = weights.map(|weight| weight.bone).collect();
    let noise = (owner.size * ALIKE).max(1e-3);
    skinned.into_iter().all(|bone| {
        model.rig.bind[bone].abs_diff_eq(owner.rig.bind[bone], noise)
            && model.poses[0].bones[bone].abs_diff_eq(owner.poses[0].bones[bone], noise)
    })
}

fn moves(prepared: &PreparedScene, bone: usize) -> bool {
    let clips = &prepared.scene.clips;
    let first = clips[0].bones[bone].frame(0);
    let mut frames = clips.iter().flat_map(|clip| &clip.bones[bone].0);
    prepared.rig.rigid[bone] && frames.any(|&frame| frame != first)
}

impl FittedMesh {
    /// The owner's mesh, with a bone wherever any of the models has one and the points of them all
    /// on it. A clip that keeps its error on this nearly always keeps it on each.
    pub(in crate::fit) fn standing_for(sharers: &[Sharer]) -> Self {
        let owner = sharers[0];
        let (mut bones, mut probes, mut joints) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &joint) in owner.mesh.skeleton.joints.iter().enumerate() {
            let mut own = sharers
                .iter()
                .filter_map(|sharer| {
                    let probes = &sharer.mesh.probes[sharer.mesh.skeleton.joints[index].bone?];
                    Some((probes, owner.prepared.size / sharer.prepared.size))
                })
                .peekable();
            let bone = own.peek().map(|_| bones.len());
            if bone.is_some() {
                bones.push(joint.node);
                probes.push(Probes::joined(own));
            }
            joints.push(Joint { bone, ..joint });
        }
        let unnamed = cooked::Bone {
            name: String::new(),
            parent: None,
        };
        Self {
            cooked: Cooked {
                bones: vec![unnamed; bones.len()],
                sample_poses: vec![vec![Affine3A::IDENTITY; bones.len()]],
                ..owner.mesh.cooked.clone()
            },
            skeleton: Skeleton {
                bones,
                joints,
                ..owner.mesh.skeleton
            },
            binds: owner.mesh.binds.clone(),
            shared_order: None,
            probes,
            units_per_inch: owner.mesh.units_per_inch,
            warnings: Warnings::default(),
        }
    }
}
