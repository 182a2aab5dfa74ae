//! Restores the tips of tails, horns and claws after simplification.
//!
//! The simplifier's error for collapsing something thin is only its thickness, however long it is,
//! so it leaves a stump. One of the stump's vertices is moved out to where the tip was.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{Face, SourceIndex};
use crate::fit::bvh::{Bvh, Corners, area_vector, mix, nearest_weights};
use crate::fit::prepared::Surface;

/// A point is lost if it is this share of the model's size from the simplified mesh.
const LOST: f32 = 0.015;
const MOST_TIPS: usize = 24;
/// The vertices nearest to a tip that are tried.
const CANDIDATES: usize = 5;
/// What is missing from the outline counts for more than what is out of place.
const OUTLINE_WEIGHT: f32 = 2.0;
/// Where a face is measured.
const SAMPLES: [Vec3; 4] = [
    Vec3::new(0.7, 0.15, 0.15),
    Vec3::new(0.15, 0.7, 0.15),
    Vec3::new(0.15, 0.15, 0.7),
    Vec3::splat(1.0 / 3.0),
];

/// What the facets say of one point.
#[derive(Clone, Default)]
struct Surroundings {
    neighbours: Vec<usize>,
    area: f32,
    layer: usize,
}

struct TipRestorer<'a> {
    source: &'a SourceIndex<'a>,
    surface: &'a Surface,
    around: Vec<Surroundings>,
    faces: Vec<Face>,
    bvh: Bvh,
}

/// `faces` are a simplification of the surface, and index its points.
pub fn restore_tips(source: &SourceIndex, surface: &Surface, faces: Vec<Face>) -> Vec<Face> {
    let mut around = vec![Surroundings::default(); surface.points.len()];
    for facet in &surface.facets {
        let third = area_vector(surface.corners(facet)).length() / 3.0;
        for corner in 0..3 {
            let point = &mut around[facet.points[corner]];
            point
                .neighbours
                .extend([1, 2].map(|step| facet.points[(corner + step) % 3]));
            (point.area, point.layer) = (point.area + third, facet.layer);
        }
    }
    let mut restorer = TipRestorer {
        source,
        surface,
        around,
        bvh: Bvh::new(faces.iter().map(|face| corners(surface, face))),
        faces,
    };
    let least = LOST * source.prepared.size;
    let mut lost: Vec<(f32, usize)> = (0..surface.points.len())
        .into_par_iter()
        .map(|point| (restorer.gap(point), point))
        .filter(|&(gap, _)| gap > least && gap.is_finite())
        .collect();
    lost.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut tried, mut tips) = (BTreeSet::new(), 0);
    for (_, tip) in lost {
        if tips < MOST_TIPS && !tried.contains(&tip) && restorer.gap(tip) > least {
            let (region, stump) = restorer.walk_from(tip);
            tips += usize::from(!stump.is_empty());
            restorer.reach_for(tip, &region, &stump);
            tried.extend(region);
        }
    }
    restorer.faces
}

fn corners(surface: &Surface, face: &Face) -> Corners {
    face.corners.map(|point| surface.points[point].position)
}

impl TipRestorer<'_> {
    fn place(&self, point: usize) -> Vec3A {
        self.surface.points[point].position
    }

    /// From a place to the faces of a layer, but for those at one vertex.
    fn distance(&self, at: Vec3A, layer: usize, without: Option<usize>) -> f32 {
        let counts = |face: usize| {
            let face = &self.faces[face];
            face.layer == layer && without.is_none_or(|vertex| !face.corners.contains(&vertex))
        };
        let hit = self.bvh.nearest(at, f32::MAX, counts);
        hit.map_or(f32::INFINITY, |hit| hit.distance)
    }

    fn gap(&self, point: usize) -> f32 {
        self.distance(self.place(point), self.around[point].layer, None)
    }

    /// The points that are passed on the way over the surface to the nearest vertices, and those.
    fn walk_from(&self, tip: usize) -> (BTreeSet<usize>, Vec<usize>) {
        let vertices: BTreeSet<usize> = self.faces.iter().flat_map(|face| face.corners).collect();
        let (mut region, mut stump) = (BTreeSet::new(), Vec::new());
        // The bits of a positive float sort as it does.
        let mut queue = BinaryHeap::from([Reverse((0, tip))]);
        while let Some(Reverse((far, point))) = queue.pop().filter(|_| stump.len() < CANDIDATES) {
            if region.insert(point) {
                stump.extend(vertices.get(&point));
                queue.extend(self.around[point].neighbours.iter().map(|&next| {
                    let step = self.place(point).distance(self.place(next));
                    Reverse(((f32::from_bits(far) + step).to_bits(), next))
                }));
            }
        }
        (region, stump)
    }

    /// Moves the vertex that gains most by it, if any does.
    fn reach_for(&mut self, tip: usize, region: &BTreeSet<usize>, stump: &[usize]) {
        let gains = stump
            .iter()
            .map(|&vertex| (self.gain(vertex, tip, region), vertex));
        let best = gains
            .filter(|best| best.0 > 0.0)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, vertex)) = best {
            self.faces = self
                .faces
                .iter()
                .map(|face| moved(face, vertex, tip))
                .collect();
            self.bvh = Bvh::new(self.faces.iter().map(|face| corners(self.surface, face)));
        }
    }

    /// The fall in the squared distance between the surfaces, summed by area.
    fn gain(&self, vertex: usize, tip: usize, region: &BTreeSet<usize>) -> f32 {
        let fan = self
            .faces
            .iter()
            .filter(|face| face.corners.contains(&vertex));
        let before: Vec<Corners> = fan
            .clone()
            .map(|face| corners(self.surface, face))
            .collect();
        let after: Vec<Corners> = fan
            .map(|face| corners(self.surface, &moved(face, vertex, tip)))
            .collect();
        let to_result = |at: Vec3A| {
            let to_face = |&face: &Corners| mix(face, nearest_weights(face, at)).distance(at);
            let others = self.distance(at, self.around[vertex].layer, Some(vertex));
            after.iter().map(to_face).fold(others, f32::min)
        };
        let to_source = |at: Vec3A| self.source.distance(at);
        let over = |faces: &[Corners], distance: &dyn Fn(Vec3A) -> f32| -> f32 {
            let of_face = |&face: &Corners| {
                let squares = SAMPLES.map(|weights| distance(mix(face, weights)).powi(2));
                squares.iter().sum::<f32>() / SAMPLES.len() as f32 * area_vector(face).length()
            };
            faces.iter().map(of_face).sum()
        };
        let regained = |&point: &usize| {
            (self.gap(point).powi(2) - to_result(self.place(point)).powi(2))
                * self.around[point].area
        };
        let same_layer = |point: &&usize| self.around[**point].layer == self.around[tip].layer;
        region.iter().filter(same_layer).map(regained).sum::<f32>() * OUTLINE_WEIGHT
            + over(&before, &to_source)
            - over(&after, &to_source)
            - over(&before, &to_result)
    }
}

fn moved(face: &Face, from: usize, to: usize) -> Face {
    Face {
        corners: face
            .corners
            .map(|point| if point == from { to } else { point }),
        ..*face
    }
}
