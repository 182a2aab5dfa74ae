//! Compares the picture of a mesh that has no textures or bones yet with the source's.

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

use super::compare::{Pixels, VISIBLE_COLOUR, flaws};
use super::{Frame, View};
use crate::fit::bvh::each;
use crate::fit::prepared::PreparedScene;
use crate::fit::shape::Shape;

const VIEWS: usize = 12;
const PIXELS: u16 = 160;
const SIDE: u16 = 200;
/// Depth stands in for colour: a surface is wrong if it is out by this share of the model's size.
const VISIBLE_DEPTH: f32 = 0.005;

/// How many pixels of each shape's default body are wrong, over the same poses and sides.
pub fn wrong_pixels(prepared: &PreparedScene, shapes: &[Shape]) -> Vec<usize> {
    let in_view = |index: usize| -> Vec<usize> {
        let pose: &[Affine3A] = &prepared.poses[index * prepared.poses.len() / VIEWS].bones;
        let points = prepared.surface.points.iter();
        let posed = Vec::from_iter(points.map(|point| point.posed(pose)));
        let view = View {
            centre: posed.iter().sum::<Vec3A>() / posed.len() as f32,
            size: prepared.size,
            yaw: index as i32 * 137 + 20,
            pitch: index as i32 % 3 * 20 - 10,
            pixels: PIXELS,
            side: SIDE,
        };
        let facets = prepared.surface.facets.iter();
        let source = depths(
            prepared,
            view,
            posed,
            facets.map(|at| (at.points, at.layer)),
        );
        let of_shape = |shape: &Shape| {
            let faces = shape.faces.iter().map(|face| (face.corners, face.layer));
            let result = depths(prepared, view, shape.smoothly_posed(prepared, pose), faces);
            flaws(&source, &result, SIDE.into()).len()
        };
        shapes.iter().map(of_shape).collect()
    };
    let counts: Vec<_> = (0..VIEWS).into_par_iter().map(in_view).collect();
    let total = |shape: usize| counts.iter().map(|counts| counts[shape]).sum();
    (0..shapes.len()).map(total).collect()
}

/// Each face is its corners and its layer.
fn depths(
    prepared: &PreparedScene,
    view: View,
    points: Vec<Vec3A>,
    faces: impl Iterator<Item = ([usize; 3], usize)>,
) -> Pixels {
    let projected = Vec::from_iter(points.into_iter().map(view.projection()));
    let mut frame = Frame::new(view.side);
    for (corners, layer) in faces {
        let layer = &prepared.layers[layer];
        if layer.is_in(prepared.parts.bodies.variants[0]) {
            frame.draw(
                0,
                each(corners, |at| projected[at]),
                layer.two_sided,
                |_| true,
            );
        }
    }
    let shade = |depth: f32| Vec3A::splat(depth * VISIBLE_COLOUR / VISIBLE_DEPTH);
    let pixels = frame.pixels.iter();
    pixels.map(|at| at.map(|at| shade(at.depth))).collect()
}
