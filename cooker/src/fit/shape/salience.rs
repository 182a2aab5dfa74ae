//! Weighs each point by how much an error in it would show.
//!
//! The surface is drawn in many poses and from many sides. What is in the open counts for more than
//! what is covered, what is patterned or often on the outline for more still, and a head for most.

use glam::{UVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::fit::MaterialSampler;
use crate::fit::bvh::{area_vector, each, mix};
use crate::fit::picture::{Frame, Projected, View};
use crate::fit::prepared::{PreparedScene, Surface};

const VIEWS: usize = 32;
/// How many pixels the model's size spans, and the picture's side.
const PIXELS: u16 = 112;
const SIDE: u16 = 144;
/// A step in depth of this share of the model's size is an outline too.
const STEP: f32 = 0.05;
/// What a pixel counts beside the background, and beside such a step.
const FULL_OUTLINE: u32 = 5;
const STEP_OUTLINE: u32 = 2;

/// What a covered surface and an outline weigh, where a surface in the open weighs 1.
const COVERED: f32 = 0.2;
const OUTLINE: f32 = 3.0;
/// What is added to that 1 where black meets white, since a pattern out of place shows.
const CONTRAST: f32 = 4.0;
/// People look at faces, so a head is weighted towards this share of the whole, within these factors.
const HEAD_SHARE: f32 = 0.35;
const HEAD_FACTORS: [f32; 2] = [1.3, 6.0];
/// An alternative body is on show less than the default one.
const OTHER_BODY: f32 = 0.2;

/// What a unit of area weighs at each point. The mean over the surface is 1.
pub fn of_points(prepared: &PreparedScene, surface: &Surface) -> Vec<f32> {
    let add = |a: Vec<UVec3>, b: Vec<UVec3>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
    let views = (0..VIEWS).into_par_iter();
    let counts = views.map(|view| count_pixels(prepared, surface, view));
    let counts = counts.reduce_with(add).unwrap_or_default();
    // A small facet has too few pixels to go by, so each point pools those of its facets, and a guess.
    let mut pooled = vec![Vec3::new(1.0, 0.7, 1.0); surface.points.len()];
    let (mut areas, mut is_default) = (vec![0.0; pooled.len()], vec![false; pooled.len()]);
    for (facet, counts) in surface.facets.iter().zip(counts) {
        let area = area_vector(surface.corners(facet)).length();
        for point in facet.points {
            pooled[point] += counts.as_vec3();
            areas[point] += area;
            is_default[point] |=
                prepared.layers[facet.layer].is_in(prepared.parts.bodies.variants[0]);
        }
    }
    let total = |weight: &dyn Fn(usize) -> f32| -> f32 {
        let weighted = areas.iter().enumerate().map(|(at, area)| area * weight(at));
        weighted.sum::<f32>() + f32::MIN_POSITIVE
    };
    let is_head = |point: usize| prepared.heads[surface.points[point].skin[0].bone].is_some();
    let head_share =
        total(&|at| (is_default[at] && is_head(at)).into()) / total(&|at| is_default[at].into());
    let head = (HEAD_SHARE / head_share).clamp(HEAD_FACTORS[0], HEAD_FACTORS[1]);
    let contrasts = contrasts(prepared, surface);
    let weight = |point: usize| {
        let [drawn, seen, outline] = pooled[point].into();
        (COVERED
            + (seen * (1.0 + CONTRAST * contrasts[point])
                + OUTLINE * outline / FULL_OUTLINE as f32)
                / drawn)
            * if is_head(point) { head } else { 1.0 }
            * if is_default[point] { 1.0 } else { OTHER_BODY }
    };
    let mean = total(&weight) / total(&|_| 1.0);
    (0..pooled.len())
        .map(|point| weight(point) / mean)
        .collect()
}

/// How much the colours of each point's facets differ, from 0 to 1.
fn contrasts(prepared: &PreparedScene, surface: &Surface) -> Vec<f32> {
    let scene = &prepared.scene;
    let mut ranges = vec![(Vec4::ONE, Vec4::ZERO); surface.points.len()];
    for facet in &surface.facets {
        let paint = MaterialSampler(&scene.materials[scene.skins[0][facet.material_index]]);
        for (point, corner) in facet.points.into_iter().zip(Vec3::AXES) {
            let near = corner * 0.55 + 0.15;
            let colour = paint
                .at(mix(facet.uv, near), mix(facet.colours, near))
                .sqrt();
            ranges[point] = (ranges[point].0.min(colour), ranges[point].1.max(colour));
        }
    }
    ranges
        .into_iter()
        .map(|(min, max)| (max - min).max_element())
        .collect()
}

/// What a unit of area weighs on each facet, from what it does at the points.
pub fn of_facets(surface: &Surface, of_points: &[f32]) -> Vec<f32> {
    let corners = surface
        .facets
        .iter()
        .map(|facet| each(facet.points, |at| of_points[at]));
    corners.map(|[a, b, c]| (a + b + c) / 3.0).collect()
}

/// For each facet in one view: the pixels that it has, those that show, and those on an outline.
fn count_pixels(prepared: &PreparedScene, surface: &Surface, index: usize) -> Vec<UVec3> {
    let pose = &prepared.poses[index * prepared.poses.len() / VIEWS].bones;
    let posed = Vec::from_iter(surface.points.iter().map(|point| point.posed(pose)));
    let view = View {
        centre: posed.iter().sum::<Vec3A>() / posed.len() as f32,
        size: prepared.size,
        yaw: index as i32 * 137,
        pitch: [0, 25, -20, 10, 60, -5, 35, -55][index % 8],
        pixels: PIXELS,
        side: SIDE,
    };
    let projected: Vec<Projected> = posed.into_iter().map(view.projection()).collect();
    let layer = |facet: usize| &prepared.layers[surface.facets[facet].layer];
    let mut counts = vec![UVec3::ZERO; surface.facets.len()];

    // Only the part that always shows can be relied on to cover another, and only where it is solid.
    let group = |facet: usize| (layer(facet).part, layer(facet).has_holes);
    let mut facets = Vec::from_iter(0..surface.facets.len());
    facets.sort_by_key(|&facet| group(facet));
    let mut always = Frame::new(SIDE);
    for facets in facets.chunk_by(|&a, &b| group(a) == group(b)) {
        let (own, mut frame) = (group(facets[0]), always.clone());
        for &facet in facets {
            let [a, b, c] = surface.facets[facet].points;
            let corners = [projected[a], projected[b], projected[c]];
            frame.draw(facet, corners, layer(facet).two_sided, |_| {
                counts[facet].x += 1;
                true
            });
        }
        let side = frame.side;
        for at in side..side * (side - 1) {
            let Some(fragment) = &frame.pixels[at] else {
                continue;
            };
            if group(fragment.triangle) == own {
                let edge = |next: usize| match &frame.pixels[next] {
                    None => FULL_OUTLINE,
                    Some(next) if next.depth > fragment.depth + STEP => STEP_OUTLINE,
                    Some(_) => 0,
                };
                let outline = edge(at - 1).max(edge(at + 1));
                let outline = outline.max(edge(at - side).max(edge(at + side)));
                counts[fragment.triangle] += UVec3::new(0, 1, outline);
            }
        }
        if own == (0, false) {
            always = frame;
        }
    }
    counts
}
