//! Replaces a thin object that the simplifier collapsed, such as a sword, with a tetrahedron.
//!
//! The simplifier's error for collapsing such an object is only its thickness, however long it is.

use std::collections::HashSet;

use glam::Vec3A;

use super::Face;
use crate::fit::bvh::{Bvh, area_vector};
use crate::fit::prepared::{PreparedScene, Surface};

/// An object is missed if it reached this share of the model's size beyond what is left.
const MISSED: f32 = 0.06;

/// A tetrahedron over the surface's points.
pub type Tetrahedron = [Face; 4];

/// For the objects of which `faces` have nothing, the most missed first. Buried ones have none.
pub fn thin_objects(
    prepared: &PreparedScene,
    surface: &Surface,
    is_buried: &[bool],
    faces: &[Face],
) -> Vec<Tetrahedron> {
    let place = |point: usize| surface.points[point].position;
    let kept: HashSet<usize> = faces.iter().flat_map(|face| face.corners).collect();
    let bvh = Bvh::new(faces.iter().map(|face| face.corners.map(place)));
    let missed = |object: Vec<usize>| {
        let points: Vec<usize> = object
            .iter()
            .flat_map(|&facet| surface.facets[facet].points)
            .collect();
        if is_buried[object[0]] || points.iter().any(|point| kept.contains(point)) {
            return None;
        }
        let layer = surface.facets[object[0]].layer;
        let shown = prepared.parts.bodies.variants[0] | 1 << prepared.layers[layer].part;
        let is_shown = |face: usize| prepared.layers[faces[face].layer].is_in(shown);
        let gap = |point: usize| Some(bvh.nearest(place(point), f32::MAX, is_shown)?.distance);
        let corners = widest_four(surface, &points)?;
        let gap = corners.into_iter().filter_map(gap).fold(0.0, f32::max);
        (gap > MISSED * prepared.size).then(|| (gap, tetrahedron(surface, corners, layer)))
    };
    let mut missed: Vec<_> = surface.objects().into_iter().filter_map(missed).collect();
    missed.sort_by(|a, b| b.0.total_cmp(&a.0));
    missed.into_iter().map(|(_, faces)| faces).collect()
}

/// Each point is the furthest from the span of those before. `None` if they have no volume.
fn widest_four(surface: &Surface, points: &[usize]) -> Option<[usize; 4]> {
    let place = |point: usize| surface.points[point].position;
    let furthest = |distance: &dyn Fn(Vec3A) -> f32| {
        let distances = points.iter().map(|&point| (distance(place(point)), point));
        let (distance, point) = distances.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (distance > 0.0).then_some(point)
    };
    let a = furthest(&|at| at.distance(place(points[0])))?;
    let b = furthest(&|at| at.distance(place(a)))?;
    let c = furthest(&|at| area_vector([place(a), place(b), at]).length())?;
    let normal = area_vector([a, b, c].map(place));
    let d = furthest(&|at| (at - place(a)).dot(normal).abs())?;
    (![a, b, c].contains(&d)).then_some([a, b, c, d])
}

fn tetrahedron(surface: &Surface, [a, b, c, d]: [usize; 4], layer: usize) -> Tetrahedron {
    let place = |point: usize| surface.points[point].position;
    let faces_d = area_vector([a, b, c].map(place)).dot(place(d) - place(a)) > 0.0;
    let (a, b) = if faces_d { (b, a) } else { (a, b) };
    [[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(|corners| Face { corners, layer })
}
