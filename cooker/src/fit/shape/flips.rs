//! Turns each edge that would follow the source better as the other diagonal of its two faces.

use std::collections::{HashMap, HashSet};

use glam::Vec3A;

use super::Shape;
use crate::fit::bvh::{Corners, area_vector, each, mix, nearest_weights};
use crate::fit::prepared::PreparedScene;

const POSES: usize = 3;
/// A flip must leave at most this share of the error, which is only sampled.
const WORTHWHILE: f32 = 0.9;

impl Shape {
    /// Goes by the matches, which are out of date afterwards.
    pub(super) fn flip_edges(&mut self, prepared: &PreparedScene) {
        let surface = &prepared.surface;
        let typical = (1..POSES).map(|at| &prepared.poses[at * prepared.poses.len() / POSES].bones);
        let pose_both = |pose: &Vec<_>| {
            let points = Vec::from_iter(surface.points.iter().map(|point| point.posed(pose)));
            let target = |found: &super::Match| {
                let corners = each(surface.facets[found.facet].points, |at| points[at]);
                mix(corners, found.on_facet)
            };
            let targets: Vec<Vec3A> = self.matches.iter().map(target).collect();
            (self.smoothly_posed(prepared, pose), targets)
        };
        let poses = Vec::from_iter(
            [&prepared.rig.bind]
                .into_iter()
                .chain(typical)
                .map(pose_both),
        );
        let mut matches_of = vec![Vec::new(); self.faces.len()];
        for (index, found) in self.matches.iter().enumerate() {
            matches_of[found.face].push(index);
        }
        let mut faces_along: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, face) in self.faces.iter().enumerate() {
            let [a, b, c] = face.corners;
            for edge in [(a, b), (b, c), (c, a)] {
                faces_along.entry(edge).or_default().push(index);
            }
        }
        let only = |edge| match faces_along.get(&edge)?[..] {
            [face] => Some(face),
            _ => None,
        };

        let flip = |(face, corner): (usize, usize)| {
            let [a, b, c] = each([0, 1, 2], |step| {
                self.faces[face].corners[(corner + step) % 3]
            });
            let other = only((a, b))
                .and(only((b, a)))
                .filter(|&other| other > face)?;
            let d = (self.faces[other].corners.into_iter()).find(|&at| at != a && at != b)?;
            let is_taken = faces_along.contains_key(&(c, d)) || faces_along.contains_key(&(d, c));
            if c == d || is_taken || self.faces[face].layer != self.faces[other].layer {
                return None;
            }
            let (before, after) = ([[a, b, c], [b, a, d]], [[c, a, d], [d, b, c]]);
            let facing = |corners| area_vector(each(corners, |at: usize| self.positions[at]));
            let outward = facing(before[0]) + facing(before[1]);
            if facing(after[0])
                .dot(outward)
                .min(facing(after[1]).dot(outward))
                <= 0.0
            {
                return None;
            }
            let error = |[first, second]: [[usize; 3]; 2]| {
                let mut sum = 0.0;
                for (posed, targets) in &poses {
                    let (first, second) =
                        (each(first, |at| posed[at]), each(second, |at| posed[at]));
                    for &found in matches_of[face].iter().chain(&matches_of[other]) {
                        let to = targets[found];
                        sum += gap(first, to).min(gap(second, to)) * self.matches[found].weight;
                    }
                }
                sum
            };
            let gain = error(before) * WORTHWHILE - error(after);
            (gain > 0.0).then_some((gain, [face, other], after))
        };
        let edges = (0..self.faces.len()).flat_map(|face| [(face, 0), (face, 1), (face, 2)]);
        let mut flips = Vec::from_iter(edges.filter_map(flip));
        flips.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut is_flipped, mut made) = (vec![false; self.faces.len()], HashSet::new());
        for (_, faces, after) in flips {
            let [c, _, d] = after[0];
            if !faces.iter().any(|&face| is_flipped[face]) && made.insert((c.min(d), c.max(d))) {
                for (face, corners) in faces.into_iter().zip(after) {
                    (self.faces[face].corners, is_flipped[face]) = (corners, true);
                }
            }
        }
    }
}

fn gap(corners: Corners, to: Vec3A) -> f32 {
    mix(corners, nearest_weights(corners, to)).distance_squared(to)
}
