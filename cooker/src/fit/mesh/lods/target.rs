//! Holds the third of three levels to a third of the first's cycles.

use std::collections::BTreeSet;

use super::{BonePruner, FEWEST_COARSE_VERTICES};
use crate::cycles::Workload;
use crate::fit::prepared::Node;
use crate::fit::shape::{MeshLimits, Shape};
use crate::fit::{AnimKind, FitOptions, FittedMesh, PreparedScene};

/// A third, less a margin for the estimate.
const SHARE: f32 = 0.32;
/// The share of its vertices that the level keeps, if it must also give up bones that are worth more.
const VERTICES_KEPT: f32 = 0.75;
/// With fewer, a character no longer walks.
const FEWEST_BONES: usize = 3;

pub struct CycleTarget<'a> {
    finest: &'a FittedMesh,
    prepared: &'a PreparedScene,
    /// For each kind of storage that the model may yet be given.
    most: Vec<(AnimKind, f32)>,
}

impl<'a> CycleTarget<'a> {
    pub fn new(finest: &'a FittedMesh, prepared: &'a PreparedScene, options: &FitOptions) -> Self {
        let most = |kind| (kind, finest.cycles(prepared, kind, false)[0] as f32 * SHARE);
        Self {
            finest,
            prepared,
            most: finest
                .possible_kinds(options)
                .into_iter()
                .map(most)
                .collect(),
        }
    }

    /// A cheaper mesh and bones, if these are over the target and it can be met. A small model
    /// cannot meet it, since most of its cycles go on setting up.
    pub fn meet(
        &self,
        shape: &Shape,
        bones: &BonePruner,
        kept: &BTreeSet<Node>,
    ) -> Option<(Shape, BonePruner<'a>)> {
        if self.holds(shape, bones) {
            return None;
        }
        let used = MeshLimits::used_by(&shape.faces, self.prepared);
        let [vertices, triangles] =
            [used.vertices, used.triangles].map(|count| (count as f32 * VERTICES_KEPT) as usize);
        let limits = MeshLimits {
            vertices: vertices.max(FEWEST_COARSE_VERTICES),
            triangles: triangles.max(2 * FEWEST_COARSE_VERTICES),
        };
        let shape = Shape::fit_coarse(self.prepared, limits)?;
        let skeleton = &self.finest.skeleton;
        // Only a bone at the end of a chain saves posing, so the chains are cut back one at a time.
        let mut reached = BonePruner::new(self.prepared, skeleton, &shape, skeleton.bones.clone());
        loop {
            let mut skinned = reached.clone();
            skinned.drop_what_vertices_would_beat(kept);
            if self.holds(&shape, &skinned) {
                return Some((shape, skinned));
            }
            let mut pinned = kept.clone();
            pinned.extend(
                reached
                    .inner_nodes()
                    .into_iter()
                    .filter(|_| !skeleton.joints.is_empty()),
            );
            if reached.nodes().len() <= FEWEST_BONES || !reached.drop_one(&pinned, f32::INFINITY) {
                return None;
            }
        }
    }

    fn holds(&self, shape: &Shape, bones: &BonePruner) -> bool {
        let PreparedScene { parts, layers, .. } = self.prepared;
        let shown = shape
            .faces
            .iter()
            .filter(|face| layers[face.layer].is_in(parts.bodies.variants[0]));
        let counts = MeshLimits::used_by(&Vec::from_iter(shown.copied()), self.prepared);
        let work = Workload::typical(counts.vertices, counts.triangles, bones.nodes().len());
        self.most.iter().all(|&(kind, most)| {
            let track_bones = bones.track_bones() * usize::from(kind == AnimKind::Tracks);
            work.posed(track_bones, false).cycles() as f32 <= most
        })
    }
}
