//! Converts smooth skinning to rigid skinning, which is all that HMD8 has.
//!
//! Each vertex gets the one bone, and the position in that bone's frame, that best follow the source.

mod choose;
mod necks;
mod thicken;

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

pub use choose::BoneLimits;

use super::prepared::{Node, Point, PreparedScene};
use super::shape::{Quadric, Shape, Solver};

/// Passes over the vertices, each fitting them to the posed surface.
const SWEEPS: usize = 3;

/// What sliding along the surface costs against leaving it. A vertex takes its texels with it.
const SLIDE: f32 = 0.15;
/// A pose in which blending draws a vertex in by this share of the model's size counts half for it.
const COLLAPSE: f32 = 0.015;

/// A vertex's bone, and its place in that bone's frame in inches.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub node: Node,
    pub local: Vec3A,
}

/// A node's place in each typical pose.
struct Motion {
    node: Node,
    places: Vec<Affine3A>,
}

impl Motion {
    fn new(node: Node, prepared: &PreparedScene) -> Self {
        let places = prepared
            .poses
            .iter()
            .map(|pose| prepared.rig.place(node, &pose.bones));
        Self {
            node,
            places: places.collect(),
        }
    }

    /// The place on this node that costs least over the poses, given the weight and cost of each.
    fn best_place(&self, weights: &[f32], costs: impl Iterator<Item = Quadric>) -> Vec3A {
        let mut sum = Quadric::ZERO;
        for ((cost, place), &weight) in costs.zip(&self.places).zip(weights) {
            sum.add(cost.in_frame(place), weight);
        }
        sum.minimum()
    }
}

/// What each typical pose counts for a point.
///
/// Blending shrinks what lies between two bones as they twist apart, to nothing at half a turn. No
/// author means that, and a rigid vertex that followed it would be too small in every other pose.
fn pose_weights(prepared: &PreparedScene, point: &Point) -> Vec<f32> {
    let rig = &prepared.rig;
    let usual = prepared.poses.iter().map(|pose| pose.weight);
    let bones = || point.skin.iter().map(|pull| pull.bone);
    let Some(joint) = bones()
        .max()
        .filter(|_| point.skin.len() > 1 && bones().all(|bone| rig.rigid[bone]))
    else {
        return usual.collect();
    };
    let lever = point.position - rig.bind[joint].translation;
    let in_bones = Vec::from_iter(bones().map(|bone| rig.bind[bone].matrix3.inverse() * lever));
    let weights = Vec::from_iter(prepared.poses.iter().map(|pose| {
        let turned = point.skin.iter().zip(&in_bones);
        let turned =
            turned.map(|(pull, &lever)| pose.bones[pull.bone].matrix3 * lever * pull.weight);
        let shrinkage = lever.length() - turned.sum::<Vec3A>().length();
        pose.weight / (1.0 + (shrinkage / (COLLAPSE * prepared.size)).powi(2))
    }));
    let total: f32 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// The binding of each of the shape's vertices.
pub fn bind(prepared: &PreparedScene, shape: &Shape, limits: &BoneLimits) -> Vec<Bound> {
    let smooth: Vec<Vec<Vec3A>> = (prepared.poses.par_iter())
        .map(|pose| shape.smoothly_posed(prepared, &pose.bones))
        .collect();
    let weights = Vec::from_iter(shape.anchors.iter().map(|at| pose_weights(prepared, at)));
    let (motions, options) = choose::choose(prepared, shape, (&smooth, &weights), limits);

    let poses = prepared.poses.iter().map(|pose| &pose.bones[..]);
    let mut solver = Solver::new(prepared, shape, SLIDE, poses.zip(smooth));
    let mut bound: Vec<(usize, Vec3A)> = options
        .iter()
        .map(|of| (of[0].motion, of[0].local))
        .collect();
    let settle = |solver: &mut Solver, vertex: usize, (motion, local): (usize, Vec3A)| {
        for (posed, place) in solver.posed.iter_mut().zip(&motions[motion].places) {
            posed[vertex] = place.transform_point3a(local);
        }
    };
    bound
        .iter()
        .enumerate()
        .for_each(|(vertex, &at)| settle(&mut solver, vertex, at));

    // A vertex that one bone carries exactly stays where its author put it.
    let noise = (prepared.size * 1e-5).powi(2);
    let is_free = |&vertex: &usize| shape.pieces.is_none() || options[vertex][0].cost > noise;
    for vertex in (0..SWEEPS).flat_map(|_| 0..options.len()).filter(is_free) {
        let poses = 0..prepared.poses.len();
        let costs: Vec<Quadric> = poses
            .clone()
            .map(|pose| solver.quadric(vertex, pose))
            .collect();
        let tries = options[vertex].iter().filter_map(|option| {
            let motion = &motions[option.motion];
            let local = motion.best_place(&weights[vertex], costs.iter().copied());
            let to = |pose: usize| motion.places[pose].transform_point3a(local);
            let rises = poses.clone().map(|pose| {
                costs[pose].rise(solver.posed[pose][vertex], to(pose)) * weights[vertex][pose]
            });
            let rise: f32 = rises.sum();
            (rise < 0.0 && solver.keeps_facing(vertex, 0, to(0))).then_some((
                rise,
                option.motion,
                local,
            ))
        });
        if let Some((_, motion, local)) = tries.min_by(|a, b| a.0.total_cmp(&b.0)) {
            bound[vertex] = (motion, local);
            settle(&mut solver, vertex, bound[vertex]);
        }
    }
    let mut bound = Vec::from_iter(bound.into_iter().map(|(motion, local)| Bound {
        node: motions[motion].node,
        local,
    }));
    if shape.pieces.is_none() {
        thicken::thicken(prepared, shape, &mut bound);
    }
    bound
}
