//! Chooses the bones that a coarse level poses, and stores those first.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use glam::{Affine3A, Vec3A};

use crate::cooked::{self, Cooked, Keys, Lod, Sharing, TrackClip};
use crate::cycles::{VERTEX_WITH_FACES, WEIGHTS};
use crate::fit::PreparedScene;
use crate::fit::prepared::Node;
use crate::fit::shape::Shape;
use crate::fit::skeleton::Skeleton;

/// Only about a third of a vertex's squared error is across the surface, where it shows.
const ACROSS: f32 = 1.0 / 3.0;

/// Drops the bones of a simplified mesh one at a time, each time the one that loses least for the
/// cycles that it saves.
#[derive(Clone)]
pub struct BonePruner<'a> {
    skeleton: &'a Skeleton,
    nodes: Vec<Node>,
    /// See [`binding_costs`].
    costs: Vec<Vec<f32>>,
    /// The squared error that a cycle's worth of vertices would remove.
    cycle_worth: f32,
}

impl<'a> BonePruner<'a> {
    pub fn new(
        prepared: &PreparedScene,
        skeleton: &'a Skeleton,
        shape: &Shape,
        nodes: Vec<Node>,
    ) -> Self {
        // Simplifying to V vertices leaves a squared error E that goes as 1 / V², so one more
        // vertex would remove 2 E / V.
        let matches = shape.matches.iter();
        let simplified: f32 = matches.map(|at| at.weight * at.distance.powi(2)).sum();
        Self {
            skeleton,
            costs: binding_costs(prepared, shape, &nodes),
            nodes,
            cycle_worth: 2.0 * simplified / (shape.positions.len() as f32 * VERTEX_WITH_FACES),
        }
    }

    /// Those that are left. There is at least one.
    pub fn nodes(&self) -> BTreeSet<Node> {
        self.nodes.iter().copied().collect()
    }

    /// How many track bones must be posed to reach them.
    pub fn track_bones(&self) -> usize {
        track_bones(self.skeleton, self.nodes.iter())
    }

    /// Keeps only the bones that remove more error than vertices would for the same cycles.
    pub fn drop_what_vertices_would_beat(&mut self, pinned: &BTreeSet<Node>) {
        while self.drop_one(pinned, self.cycle_worth) {}
    }

    /// Those that others hang from, which are posed whether or not they have vertices.
    pub fn inner_nodes(&self) -> BTreeSet<Node> {
        let posed = self.track_bones();
        let is_inner = |node: &Node| {
            track_bones(
                self.skeleton,
                self.nodes.iter().filter(|&other| other != node),
            ) == posed
        };
        self.nodes.iter().copied().filter(is_inner).collect()
    }

    /// False if none is left that loses at most `most_loss` for each cycle that it saves.
    pub fn drop_one(&mut self, pinned: &BTreeSet<Node>, most_loss: f32) -> bool {
        let nodes = &self.nodes;
        let mut losses = vec![0.0; nodes.len()];
        for of_vertex in &self.costs {
            let cheapest = |skipped: Option<usize>| {
                let others = (0..nodes.len()).filter(|&node| Some(node) != skipped);
                others.min_by(|&a, &b| of_vertex[a].total_cmp(&of_vertex[b]))
            };
            let best = cheapest(None);
            if let Some((best, next)) = best.zip(cheapest(best)) {
                losses[best] += (of_vertex[next] - of_vertex[best]) * ACROSS;
            }
        }
        let posed = self.track_bones();
        let loss_per_cycle = |index: usize| {
            let others = nodes.iter().filter(|&&node| node != nodes[index]);
            let unposed = (posed - track_bones(self.skeleton, others)) as f32;
            (
                index,
                losses[index] / (unposed * WEIGHTS.track_bones + WEIGHTS.track_ranges),
            )
        };
        // Children come last, and go first among equals.
        let droppable = (0..nodes.len())
            .rev()
            .filter(|&at| nodes.len() > 1 && !pinned.contains(&nodes[at]));
        let least = droppable
            .map(loss_per_cycle)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((dropped, _)) = least.filter(|&(_, loss)| loss <= most_loss) else {
            return false;
        };
        self.nodes.remove(dropped);
        self.costs
            .iter_mut()
            .for_each(|of_vertex| _ = of_vertex.remove(dropped));
        true
    }
}

/// For each vertex and node: the vertex's area, times its mean squared distance from where smooth
/// skinning puts it if it is fixed to that node.
fn binding_costs(prepared: &PreparedScene, shape: &Shape, nodes: &[Node]) -> Vec<Vec<f32>> {
    let poses = &prepared.poses;
    let smooth = Vec::from_iter(
        poses
            .iter()
            .map(|pose| shape.smoothly_posed(prepared, &pose.bones)),
    );
    let places = |&node: &Node| -> Vec<[Affine3A; 2]> {
        let places = poses
            .iter()
            .map(|pose| prepared.rig.place(node, &pose.bones));
        places.map(|place| [place, place.inverse()]).collect()
    };
    let places: Vec<_> = nodes.iter().map(places).collect();
    let of_vertex = |(vertex, area): (usize, f32)| {
        let cost = |places: &Vec<[Affine3A; 2]>| {
            let moments = || places.iter().zip(&smooth).zip(poses);
            // A bone that is scaled to nothing has no inverse, and says nothing of the place.
            let (sum, weight) = moments()
                .map(|(([_, inverse], posed), pose)| {
                    (inverse.transform_point3a(posed[vertex]), pose.weight)
                })
                .filter(|(local, _)| local.is_finite())
                .fold((Vec3A::ZERO, 1e-9), |(sum, all), (local, weight)| {
                    (sum + local * weight, all + weight)
                });
            let misses = moments().map(|(([place, _], posed), pose)| {
                place
                    .transform_point3a(sum / weight)
                    .distance_squared(posed[vertex])
                    * pose.weight
            });
            misses.sum::<f32>() * area
        };
        places.iter().map(cost).collect()
    };
    shape
        .vertex_areas()
        .into_iter()
        .enumerate()
        .map(of_vertex)
        .collect()
}

/// How many track bones must be posed to reach `nodes`.
fn track_bones<'a>(skeleton: &Skeleton, nodes: impl Iterator<Item = &'a Node>) -> usize {
    let joints = &skeleton.joints;
    let mut is_needed = vec![false; joints.len()];
    for node in nodes {
        let mut next = joints.binary_search_by_key(node, |joint| joint.node).ok();
        while let Some(joint) = next.filter(|&joint| !is_needed[joint]) {
            (is_needed[joint], next) = (true, joints[joint].parent);
        }
    }
    is_needed.into_iter().filter(|&is_needed| is_needed).count()
}

/// For each track bone, the coarsest level that poses it.
pub fn coarsest_levels(skeleton: &cooked::Skeleton, lods: &[Lod]) -> Vec<u8> {
    let mut coarsest = vec![0; skeleton.bones.len()];
    for (level, lod) in (1..).zip(lods) {
        for &bone in &lod.bones {
            let own = skeleton.map[usize::from(bone)];
            let lineage =
                std::iter::successors(Some(own), |&at| skeleton.bones[usize::from(at)].parent);
            lineage.for_each(|at| coarsest[usize::from(at)] = level);
        }
    }
    coarsest
}

/// Puts first the track bones of the coarsest level, then those that the next adds, and so on. The
/// keys can only be decoded in order, so a level then stops after its own.
/// Models that share clips must agree, and give `shared` in place of their own [`coarsest_levels`].
pub fn order_track_bones(cooked: &mut Cooked, shared: Option<&[u8]>) {
    let Some(skeleton) = &mut cooked.skeleton else {
        return;
    };
    let coarsest = shared.map_or_else(|| coarsest_levels(skeleton, &cooked.lods), <[u8]>::to_vec);
    // The sort is stable and a parent is needed wherever its child is, so parents stay first.
    let mut order = Vec::from_iter(0..coarsest.len());
    order.sort_by_key(|&bone| Reverse(coarsest[bone]));
    let mut moved_to = vec![0; order.len()];
    (0..=u8::MAX)
        .zip(&order)
        .for_each(|(new, &old)| moved_to[old] = new);

    skeleton.bones = order.iter().map(|&old| skeleton.bones[old]).collect();
    let parents = skeleton
        .bones
        .iter_mut()
        .filter_map(|bone| bone.parent.as_mut());
    let jaw = skeleton.jaw.as_mut().map(|jaw| &mut jaw.bone);
    for bone in parents.chain(&mut skeleton.map).chain(jaw) {
        *bone = moved_to[usize::from(*bone)];
    }
    if let Some(Sharing { offsets, .. }) = cooked
        .sharing
        .as_mut()
        .filter(|own| !own.offsets.is_empty())
    {
        *offsets = order.iter().map(|&old| offsets[old]).collect();
    }
    for offset in cooked
        .extras
        .grids
        .iter_mut()
        .flat_map(|grid| &mut grid.offsets)
    {
        offset.bone = moved_to[usize::from(offset.bone)].into();
    }
    for clip in &mut cooked.clips {
        // A clip that stands only for its name has no keys.
        if let Keys::Tracks(keys) = &mut clip.keys
            && !keys.bones.is_empty()
        {
            reorder(keys, &order);
        }
    }
}

/// Every field is named, since anything else that holds keys for each bone must be reordered too.
fn reorder(keys: &mut TrackClip, order: &[usize]) {
    let TrackClip {
        intervals: _,
        bones,
        pieces,
    } = keys;
    for piece in pieces.iter_mut().flat_map(|pieces| &mut pieces.clips) {
        reorder(piece, order);
    }
    *bones = order.iter().map(|&old| bones[old].clone()).collect();
}
