//! Finds objects that are never seen, such as teeth behind lips that never part.
//!
//! They would take vertices from what is seen. Worse, the console sorts whole faces and has no
//! depth buffer, so they would show through the larger faces of a simplified skin.

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

use crate::fit::bvh::{Bvh, Corners, area_vector, each, mix, sample_by_area};
use crate::fit::prepared::{PreparedScene, Surface};

const POSES: usize = 12;
const MOST_OBJECTS: usize = 512;
const RAYS: usize = 400;
/// A ray or two slips through any crack.
const STRAY_RAYS: usize = 1;

/// Whether each facet is part of such an object.
pub fn buried(prepared: &PreparedScene, surface: &Surface) -> Vec<bool> {
    let mut is_buried = vec![false; surface.facets.len()];
    let mut objects = surface.objects();
    // A morph might open anything.
    if objects.len() < 2 || !prepared.morphs.is_empty() {
        return is_buried;
    }
    // Each costs hundreds of rays, and the rest are too small to take many vertices.
    objects.sort_by_key(|facets| std::cmp::Reverse(facets.len()));
    objects.truncate(MOST_OBJECTS);
    // The last poses are the extreme ones, and those with the mouth open.
    let count = prepared.poses.len();
    let poses = (0..count).rev().take(POSES).chain([0]);
    for pose in poses.map(|pose| &prepared.poses[pose].bones) {
        if !objects.is_empty() {
            objects = still_unseen(prepared, surface, pose, objects);
        }
    }
    objects
        .into_iter()
        .flatten()
        .for_each(|facet| is_buried[facet] = true);
    is_buried
}

fn still_unseen(
    prepared: &PreparedScene,
    surface: &Surface,
    pose: &[Affine3A],
    objects: Vec<Vec<usize>>,
) -> Vec<Vec<usize>> {
    let points: Vec<Vec3A> = surface
        .points
        .iter()
        .map(|point| point.posed(pose))
        .collect();
    let corners =
        |facet: usize| -> Corners { each(surface.facets[facet].points, |point| points[point]) };
    let layer = |facet: usize| &prepared.layers[surface.facets[facet].layer];
    let bvh = Bvh::new((0..surface.facets.len()).map(corners));
    let half = prepared.size;
    let is_unseen = |object: &Vec<usize>| {
        let areas: Vec<f32> = object
            .iter()
            .map(|&facet| area_vector(corners(facet)).length())
            .collect();
        let samples = sample_by_area(&areas, RAYS);
        let escapes = |&(ray, &(at, weights)): &(usize, &(usize, _))| {
            let (facet, turn) = (object[at], ray as f32 * 2.399_963);
            let normal = area_vector(corners(facet)).normalize_or(Vec3A::Y);
            let (a, b) = normal.any_orthonormal_pair();
            let side = if layer(facet).two_sided && ray % 2 == 1 {
                -1.0
            } else {
                1.0
            };
            let direction = (normal * side
                + (a * turn.cos() + b * turn.sin()) * (ray % 5) as f32 * 0.4)
                .normalize();
            !bvh.crosses(
                mix(corners(facet), weights) + direction * half * 1.0001,
                direction,
                half,
                |hit| {
                    let blocker = layer(hit.triangle);
                    // Only a face that is turned to the viewer is drawn.
                    !blocker.has_holes
                        && [0, layer(facet).part].contains(&blocker.part)
                        && (blocker.two_sided
                            || area_vector(corners(hit.triangle)).dot(direction) > 0.0)
                },
            )
        };
        !samples.is_empty()
            && samples
                .iter()
                .enumerate()
                .filter(escapes)
                .nth(STRAY_RAYS)
                .is_none()
    };
    objects.into_par_iter().filter(is_unseen).collect()
}
