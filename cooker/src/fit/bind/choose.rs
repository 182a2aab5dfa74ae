//! Chooses which bones to store, by adding helper bones and dropping others one at a time.
//!
//! A bone costs the console as many cycles as a dozen triangles, and adds bytes to every frame.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3A;
use rayon::prelude::*;

use super::Motion;
use crate::fit::prepared::{Node, Point, PreparedScene};
use crate::fit::shape::{Quadric, Shape};

/// The share of the squared error that a helper must remove.
const HELPER_GAIN: f32 = 0.02;
/// The share of the squared error that dropping a bone may add.
const DROP_LOSS: f32 = 0.002;
/// Nor may dropping it move any vertex further than this share of the model's size.
const DROP_DISTANCE: f32 = 0.012;
/// No vertex counts for more of that error than if it were out by this share of the model's size.
const TORN: f32 = 0.015;
/// How far above its own bones a vertex looks for another.
const ANCESTORS: usize = 5;
/// The bindings of a vertex that are handed on.
const OPTIONS: usize = 3;

pub struct BoneLimits {
    /// The most nodes, counting the pinned bones.
    pub most: usize,
    /// Bones that are stored whether or not they have vertices. No more than `most`.
    pub pinned: BTreeSet<usize>,
    pub helpers: bool,
    /// If the skeleton is already settled, the nodes to choose among. There is at least one.
    pub only: Option<BTreeSet<Node>>,
}

/// One way to bind a vertex.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub motion: usize,
    pub local: Vec3A,
    /// The mean and the greatest squared distance from the smoothly skinned vertex.
    pub cost: f32,
    worst: f32,
}

struct Chooser<'a> {
    prepared: &'a PreparedScene,
    smooth: &'a [Vec<Vec3A>],
    /// For each vertex and pose.
    weights: &'a [Vec<f32>],
    motions: Vec<Motion>,
    is_kept: Vec<bool>,
    /// For each vertex, cheapest first. At least one is to a kept node.
    bindings: Vec<Vec<Binding>>,
    areas: Vec<f32>,
}

/// The nodes, and for each vertex its best few bindings to them, the best first.
pub(super) fn choose(
    prepared: &PreparedScene,
    shape: &Shape,
    targets: (&[Vec<Vec3A>], &[Vec<f32>]),
    limits: &BoneLimits,
) -> (Vec<Motion>, Vec<Vec<Binding>>) {
    let mut chooser = Chooser::new(prepared, shape, targets, limits);
    let area: f32 = chooser.areas.iter().sum();
    let simplified: f32 = shape
        .matches
        .iter()
        .map(|at| at.weight * at.distance.powi(2))
        .sum();
    // Only about a third of a vertex's error is across the surface, where simplification's lies.
    let floor = 3.0 * simplified + area * (prepared.size * 5e-4).powi(2);
    // What one wild clip tears apart must not make every other joint's helper seem not worth having.
    let most = (TORN * prepared.size).powi(2);
    let costs =
        (0..shape.anchors.len()).map(|at| chooser.area_cost(at).min(most * chooser.areas[at]));
    let error = floor + costs.sum::<f32>();

    while let Some(helper) = chooser.best_helper(HELPER_GAIN * error) {
        chooser.is_kept[helper] = true;
    }
    chooser.drop_bones(DROP_LOSS * error, limits);
    let options = |vertex| chooser.kept(vertex).take(OPTIONS).copied().collect();
    let options = (0..shape.anchors.len()).map(options).collect();
    (chooser.motions, options)
}

/// The two bones that share a point, as the helper that would sit between them.
fn helper_for(point: &Point, prepared: &PreparedScene) -> Option<Node> {
    let [a, b, ..] = point.skin[..] else {
        return None;
    };
    let rig = &prepared.rig;
    let can_blend = a.bone != b.bone
        && rig.rigid[a.bone]
        && rig.rigid[b.bone]
        && rig.moves_with_jaw(a.bone) == rig.moves_with_jaw(b.bone);
    (can_blend && b.weight > 0.15).then(|| Node {
        bone: a.bone.max(b.bone),
        halfway_to: Some(a.bone.min(b.bone)),
    })
}

/// For each bone, whether it stays where it was modelled throughout every clip.
fn still_bones(prepared: &PreparedScene) -> Vec<bool> {
    let (rig, clips) = (&prepared.rig, &prepared.scene.clips);
    let mut is_still: Vec<bool> = Vec::new();
    for (bone, parent) in rig.parents.iter().enumerate() {
        let first = clips[0].bones[bone].frame(0);
        let mut frames = clips.iter().flat_map(|clip| &clip.bones[bone].0);
        is_still.push(
            parent.is_none_or(|parent| is_still[parent])
                && frames.all(|&frame| frame == first)
                && rig.bind[bone].abs_diff_eq(prepared.poses[0].bones[bone], 1e-3)
                && !rig.moves_with_jaw(bone),
        );
    }
    is_still
}

impl<'a> Chooser<'a> {
    fn new(
        prepared: &'a PreparedScene,
        shape: &Shape,
        (smooth, weights): (&'a [Vec<Vec3A>], &'a [Vec<f32>]),
        limits: &BoneLimits,
    ) -> Self {
        let rig = &prepared.rig;
        // One bone can carry everything that never moves, related to it or not.
        let is_still = still_bones(prepared);
        let ground = is_still.iter().position(|&is_still| is_still);
        let is_scenery = |bone: usize| is_still[bone] && !limits.pinned.contains(&bone);
        let nodes_of = |point: &Point| -> Vec<Node> {
            let own = point.skin.iter().map(|pull| pull.bone);
            let above = own
                .clone()
                .flat_map(|bone| rig.lineage(bone).skip(1).take(ANCESTORS));
            let helper = helper_for(point, prepared).filter(|_| limits.helpers);
            let ground = ground.filter(|_| own.clone().all(is_scenery));
            let mut seen = BTreeSet::new();
            own.chain(above)
                .chain(ground)
                .map(Node::bone)
                .chain(helper)
                .filter(|&node| seen.insert(node))
                .collect()
        };
        let allowed = |mut nodes: Vec<Node>| {
            if let Some(only) = &limits.only {
                nodes.retain(|node| only.contains(node));
                let others = Vec::from_iter(only.iter().filter(|node| !nodes.contains(node)));
                nodes.extend(others);
            }
            nodes
        };
        let candidates: Vec<_> = shape.anchors.iter().map(nodes_of).map(allowed).collect();
        let pinned = limits.pinned.iter().map(|&bone| Node::bone(bone));
        let nodes: BTreeSet<Node> = candidates.iter().flatten().copied().chain(pinned).collect();
        let index: BTreeMap<Node, usize> = nodes.iter().copied().zip(0..).collect();
        let mut chooser = Self {
            prepared,
            smooth,
            weights,
            motions: nodes
                .iter()
                .map(|&node| Motion::new(node, prepared))
                .collect(),
            is_kept: nodes.iter().map(|node| node.halfway_to.is_none()).collect(),
            bindings: Vec::new(),
            areas: shape.vertex_areas(),
        };
        chooser.bindings = (candidates.par_iter().enumerate())
            .map(|(vertex, nodes)| chooser.ranked(vertex, nodes.iter().map(|node| index[node])))
            .collect();
        chooser
    }

    /// Bindings that are as good as each other keep their order.
    fn ranked(&self, vertex: usize, motions: impl Iterator<Item = usize>) -> Vec<Binding> {
        let (prepared, weights) = (self.prepared, &self.weights[vertex]);
        let targets = || self.smooth.iter().map(|pose| pose[vertex]);
        let bind = |index: usize| {
            let motion = &self.motions[index];
            let local = motion.best_place(weights, targets().map(Quadric::point));
            let local = if local.is_finite() {
                local
            } else {
                Vec3A::ZERO
            };
            let (mut cost, mut worst) = (0.0, 0.0_f32);
            for ((place, target), weight) in motion.places.iter().zip(targets()).zip(weights) {
                let miss = place.transform_point3a(local).distance_squared(target);
                (cost, worst) = (cost + miss * weight, worst.max(miss));
            }
            Binding {
                motion: index,
                local,
                cost,
                worst,
            }
        };
        let mut bindings: Vec<_> = motions.map(bind).collect();
        let noise = (prepared.size * 1e-5).powi(2);
        bindings.sort_by(|a, b| a.cost.max(noise).total_cmp(&b.cost.max(noise)));
        bindings
    }

    fn kept(&self, vertex: usize) -> impl Iterator<Item = &Binding> {
        self.bindings[vertex]
            .iter()
            .filter(|binding| self.is_kept[binding.motion])
    }

    fn area_cost(&self, vertex: usize) -> f32 {
        self.kept(vertex)
            .next()
            .map_or(0.0, |best| best.cost * self.areas[vertex])
    }

    fn best_helper(&self, least_gain: f32) -> Option<usize> {
        let mut gains = vec![0.0; self.motions.len()];
        for (vertex, bindings) in self.bindings.iter().enumerate() {
            for better in bindings
                .iter()
                .take_while(|binding| !self.is_kept[binding.motion])
            {
                gains[better.motion] += self.area_cost(vertex) - better.cost * self.areas[vertex];
            }
        }
        let best = (0..gains.len()).max_by(|&a, &b| gains[a].total_cmp(&gains[b]))?;
        (gains[best] > least_gain).then_some(best)
    }

    fn drop_bones(&mut self, free_loss: f32, limits: &BoneLimits) {
        let rig = &self.prepared.rig;
        let far = (DROP_DISTANCE * self.prepared.size).powi(2);
        let is_pinned =
            |node: Node| node.halfway_to.is_none() && limits.pinned.contains(&node.bone);
        let is_jaw = |node: Node| rig.jaw.is_some_and(|(jaw, _)| Node::bone(jaw) == node);
        loop {
            // What dropping each node in use would cost, and whether it would show.
            let mut losses: BTreeMap<usize, (f32, bool)> = BTreeMap::new();
            for vertex in 0..self.bindings.len() {
                let mut kept = self.kept(vertex);
                let (Some(best), next) = (kept.next(), kept.next()) else {
                    continue;
                };
                let (loss, shows) = losses.entry(best.motion).or_default();
                let cost = next.map_or(self.prepared.size.powi(2), |next| next.cost);
                *loss += (cost - best.cost) * self.areas[vertex];
                *shows |= next.is_none_or(|next| next.worst > best.worst + far);
            }
            let node = |motion: usize| self.motions[motion].node;
            let used = losses
                .keys()
                .filter(|&&motion| !is_pinned(node(motion)))
                .count();
            let is_over = used + limits.pinned.len() > limits.most;
            let droppable = losses.iter().filter(|&(&motion, &(loss, shows))| {
                let is_free = loss <= free_loss && !shows && !is_jaw(node(motion));
                if is_over {
                    !is_pinned(node(motion))
                } else {
                    is_free
                }
            });
            let Some((&dropped, _)) = droppable.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) else {
                // What no vertex chose must not come back in the sweeps that follow.
                for (motion, is_kept) in self.is_kept.iter_mut().enumerate() {
                    *is_kept &= losses.contains_key(&motion);
                }
                return;
            };
            self.is_kept[dropped] = false;
            let in_use = |&motion: &usize| losses.contains_key(&motion) || is_pinned(node(motion));
            let others: Vec<_> = (0..self.motions.len())
                .filter(|&at| at != dropped)
                .filter(in_use)
                .collect();
            for vertex in 0..self.bindings.len() {
                if self.kept(vertex).next().is_none() {
                    self.bindings[vertex] = self.ranked(vertex, others.iter().copied());
                    self.is_kept[self.bindings[vertex][0].motion] = true;
                }
            }
        }
    }
}
