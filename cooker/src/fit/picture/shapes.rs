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
    let counts = compared(prepared, shapes, |source, result| {
        flaws(source, result, SIDE.into()).len()
    });
    let total = |shape: usize| counts.iter().map(|counts| counts[shape]).sum();
    (0..shapes.len()).map(total).collect()
}

/// The width of the holes that show the background through a shape, in percent of the model's size:
/// 99% of the source's pixels are in no wider one.
///
/// The distance between two surfaces misses this, since a hole is only half its width from its rim.
pub fn hole_width(prepared: &PreparedScene, shape: &Shape) -> f32 {
    let in_view = |source: &Pixels, result: &Pixels| {
        let cover = |at: usize| match (&source[at], &result[at]) {
            (_, Some(_)) => Cover::Drawn,
            (Some(_), None) => Cover::Lost,
            (None, None) => Cover::Background,
        };
        let widths = hole_widths(&Vec::from_iter((0..source.len()).map(cover)), SIDE.into());
        let covered = (0..source.len()).filter(|&at| source[at].is_some());
        Vec::from_iter(covered.map(|at| widths[at]))
    };
    let mut widths = compared(prepared, std::slice::from_ref(shape), in_view)
        .concat()
        .concat();
    widths.sort_unstable();
    let widest = widths.get(widths.len() * 99 / 100).copied().unwrap_or(0);
    widest as f32 * 100.0 / f32::from(PIXELS)
}

#[derive(Clone, Copy, PartialEq)]
enum Cover {
    Background,
    Drawn,
    /// Only the source covers it.
    Lost,
}

/// For each pixel of a square picture, the width of the hole that it is in, or 0.
///
/// A hole has drawn pixels at both ends, across or down. Its width is the less of the two ways, so a
/// lost arm between a body and a shield counts by its thickness.
fn hole_widths(pixels: &[Cover], side: usize) -> Vec<usize> {
    let (mut widths, mut is_hole) = (vec![side; pixels.len()], vec![false; pixels.len()]);
    for (first, step) in (0..side).flat_map(|line| [(line * side, 1), (line, side)]) {
        let line = Vec::from_iter((0..side).map(|along| first + along * step));
        let runs = Vec::from_iter(line.chunk_by(|&a, &b| pixels[a] == pixels[b]));
        let cover = |run: usize| runs.get(run).map(|run| pixels[run[0]]);
        for run in (0..runs.len()).filter(|&run| cover(run) == Some(Cover::Lost)) {
            let ends = [run.wrapping_sub(1), run + 1].map(cover);
            for &at in runs[run] {
                widths[at] = widths[at].min(runs[run].len());
                is_hole[at] |= ends == [Some(Cover::Drawn); 2];
            }
        }
    }
    let width = |(width, is_hole)| if is_hole { width } else { 0 };
    widths.into_iter().zip(is_hole).map(width).collect()
}

/// For each view and each shape, what `compare` makes of the source's picture and the shape's.
fn compared<T: Send>(
    prepared: &PreparedScene,
    shapes: &[Shape],
    compare: impl Fn(&Pixels, &Pixels) -> T + Sync,
) -> Vec<Vec<T>> {
    let in_view = |index: usize| -> Vec<T> {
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
            compare(&source, &result)
        };
        shapes.iter().map(of_shape).collect()
    };
    (0..VIEWS).into_par_iter().map(in_view).collect()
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

#[cfg(test)]
mod tests {
    use super::{Cover, hole_widths};

    #[test]
    fn a_lost_link_counts_by_its_thickness_and_a_lost_tip_is_no_hole() {
        let picture = concat!(
            "#   #.", //
            "#...# ", //
            "#   # ", //
            "##### ", //
            "#...# ", //
            "#...# ",
        );
        let cover = |pixel| match pixel {
            '#' => Cover::Drawn,
            '.' => Cover::Lost,
            _ => Cover::Background,
        };
        let widths = hole_widths(&Vec::from_iter(picture.chars().map(cover)), 6);
        assert_eq!([widths[5], widths[8], widths[26]], [0, 1, 2]);
    }
}
