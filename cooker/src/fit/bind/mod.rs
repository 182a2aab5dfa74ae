//! Gives each vertex the one bone, and the place on it, that follow the source best.

mod choose;

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

pub use choose::BoneLimits;

use super::shape::{Quadric, Shape, Solver};
use super::subject::{Node, Subject};

/// Passes over the vertices, each fitting them to the posed surface.
const SWEEPS: usize = 3;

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
    fn new(node: Node, subject: &Subject) -> Self {
        let places = subject
            .poses
            .iter()
            .map(|pose| subject.rig.place(node, &pose.bones));
        Self {
            node,
            places: places.collect(),
        }
    }

    /// The place on this node that costs least over the poses, given the cost in each.
    fn best_place(&self, subject: &Subject, costs: impl Iterator<Item = Quadric>) -> Vec3A {
        let mut sum = Quadric::ZERO;
        for ((cost, place), pose) in costs.zip(&self.places).zip(&subject.poses) {
            sum.add(cost.in_frame(place), pose.weight);
        }
        sum.minimum()
    }
}

/// The binding of each of the shape's vertices.
pub fn bind(subject: &Subject, shape: &Shape, limits: &BoneLimits) -> Vec<Bound> {
    let smooth: Vec<Vec<Vec3A>> = (subject.poses.par_iter())
        .map(|pose| shape.smoothly_posed(subject, &pose.bones))
        .collect();
    let (motions, options) = choose::choose(subject, shape, &smooth, limits);

    let poses = subject.poses.iter().map(|pose| &pose.bones[..]);
    let mut solver = Solver::new(subject, shape, poses.zip(smooth));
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
    let noise = (subject.size * 1e-5).powi(2);
    let is_free = |&vertex: &usize| shape.pieces.is_none() || options[vertex][0].cost > noise;
    for vertex in (0..SWEEPS).flat_map(|_| 0..options.len()).filter(is_free) {
        let poses = 0..subject.poses.len();
        let costs: Vec<Quadric> = poses
            .clone()
            .map(|pose| solver.quadric(vertex, pose))
            .collect();
        let tries = options[vertex].iter().filter_map(|option| {
            let motion = &motions[option.motion];
            let local = motion.best_place(subject, costs.iter().copied());
            let to = |pose: usize| motion.places[pose].transform_point3a(local);
            let rises = poses.clone().map(|pose| {
                costs[pose].rise(solver.posed[pose][vertex], to(pose)) * subject.poses[pose].weight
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
    bound
        .into_iter()
        .map(|(motion, local)| Bound {
            node: motions[motion].node,
            local,
        })
        .collect()
}
