//! Measures the distance between a blob's posed surface and its source's.

use glam::{IVec3, Vec3A};
use hmd8::{Model, Phase};
use rayon::prelude::*;
use serde::Serialize;

use super::bvh::{Bvh, Corners, area_vector, box_corners, each, mix, sample_by_area};
use super::fixed;
use super::prepared::{Facet, PreparedScene};

const CLIPS: usize = 6;
const MOMENTS: usize = 12;
/// On each surface at each moment.
const SAMPLES: usize = 1500;

/// The distance from points on each posed surface to the other, in percent of the model's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SurfaceError {
    /// The mean, by area.
    pub mean: f32,
    /// What 99% of the area is within.
    pub p99: f32,
    /// The greatest that was sampled.
    pub max: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub clip: usize,
    pub phase: Phase,
}

/// A body variant's facets that show at a moment, posed, in inches.
pub fn posed_source(
    prepared: &PreparedScene,
    Moment { clip, phase }: Moment,
    variant: usize,
) -> Vec<(&Facet, Corners)> {
    let (source, share) = (&prepared.scene.clips[clip], fixed::share(phase.0));
    let (pose, weights) = (
        prepared.rig.pose(source, share),
        prepared.morph_weights(clip, share),
    );
    let posed: Vec<Vec3A> = prepared
        .surface
        .points
        .iter()
        .map(|at| at.morphed(&weights, &pose, &prepared.rig))
        .collect();
    let hidden = prepared
        .parts
        .hidden(clip, (share * (source.frame_count - 1) as f32) as usize);
    let variants = &prepared.parts.bodies.variants;
    let shown = variants[variant.min(variants.len() - 1)] & !hidden;
    let facets = prepared
        .surface
        .facets
        .iter()
        .filter(|facet| prepared.layers[facet.layer].is_in(shown));
    facets
        .map(|facet| (facet, each(facet.points, |point| posed[point])))
        .collect()
}

/// A body variant's triangles that show at a moment, as the runtime poses them, in inches.
pub fn posed_model(model: &Model, Moment { clip, phase }: Moment, variant: usize) -> Vec<Corners> {
    let mut scratch = [hmd8::hma1::Affine::IDENTITY; 256];
    let mut vertices = vec![None; model.vertex_count()];
    if let Some(posture) = model.posture_at(clip, phase, 0, &mut scratch) {
        model.pose_vertices(&posture, model.body_variant(variant), &mut vertices);
    }
    let inches = (-model.unit_shift() as f32).exp2();
    let corners = |triangle: usize| {
        let [a, b, c] = model
            .triangle(triangle)
            .idx
            .map(|corner| vertices[usize::from(corner)]);
        Some([a?, c?, b?].map(|corner| IVec3::from(corner).as_vec3a() * inches))
    };
    (0..model.triangle_count()).filter_map(corners).collect()
}

/// Clips and phases, spread over the model's animation.
pub fn moments(prepared: &PreparedScene) -> Vec<Moment> {
    let clips = &prepared.scene.clips;
    let mut shown: Vec<usize> = (0..clips.len())
        .filter(|&clip| clips[clip].frame_count > 1)
        .collect();
    if shown.is_empty() {
        shown.push(0);
    }
    let count = shown.len().min(CLIPS);
    let moment = |index: usize| {
        let clip = shown[index % count * shown.len() / count];
        Moment {
            clip,
            phase: Phase(fixed::phase(
                (0.1 + index as f32 * std::f32::consts::SQRT_2).fract(),
            )),
        }
    };
    (0..MOMENTS).map(moment).collect()
}

/// A point on one of the two posed surfaces.
#[derive(Clone, Copy)]
pub struct Sample {
    /// To the other surface, in percent of the model's size.
    pub distance: f32,
    pub moment: Moment,
    pub place: Vec3A,
}

/// Nearest first. `posed` gives the triangles to compare with the source's at a moment.
pub fn samples(
    prepared: &PreparedScene,
    posed: impl Fn(Moment) -> Vec<Corners> + Sync,
) -> Vec<Sample> {
    // Stray facets are in neither surface: each side says which of its triangles count.
    type Side<'a> = (&'a [Corners], &'a (dyn Fn(usize) -> bool + Sync));
    let one_way = |moment: Moment, (from, counts): Side, (to, is_target): Side| -> Vec<Sample> {
        let bvh = Bvh::new(to.iter().copied());
        let area = |(index, &corners)| area_vector(corners).length() * f32::from(counts(index));
        let areas: Vec<f32> = from.iter().enumerate().map(area).collect();
        let sample = |(triangle, weights): (usize, _)| {
            let place = mix(from[triangle], weights);
            let hit = bvh.nearest(place, f32::MAX, |_| true);
            hit.is_none_or(|hit| is_target(hit.triangle))
                .then(|| Sample {
                    distance: hit.map_or(100.0, |hit| hit.distance / prepared.size * 100.0),
                    moment,
                    place,
                })
        };
        sample_by_area(&areas, SAMPLES)
            .into_iter()
            .filter_map(sample)
            .collect()
    };
    let mut samples: Vec<Sample> = (moments(prepared).into_par_iter())
        .flat_map_iter(|moment| {
            let (facets, corners): (Vec<_>, Vec<_>) =
                posed_source(prepared, moment, 0).into_iter().unzip();
            let source: Side = (&corners, &|facet| !facets[facet].is_stray);
            let result: Side = (&posed(moment), &|_| true);
            [
                one_way(moment, source, result),
                one_way(moment, result, source),
            ]
            .concat()
        })
        .collect();
    samples.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    samples
}

impl SurfaceError {
    fn of(samples: &[Sample]) -> Self {
        let Some(worst) = samples.last() else {
            return Self::default();
        };
        let sum: f32 = samples.iter().map(|sample| sample.distance).sum();
        Self {
            mean: sum / samples.len() as f32,
            p99: samples[samples.len() * 99 / 100].distance,
            max: worst.distance,
        }
    }
}

/// `posed` is as for [`samples`].
pub fn error_of(
    prepared: &PreparedScene,
    posed: impl Fn(Moment) -> Vec<Corners> + Sync,
) -> SurfaceError {
    SurfaceError::of(&samples(prepared, posed))
}

/// As [`SurfaceError::p99`], but forgiving what the source hides, such as a head in its helmet.
pub fn seen_p99(prepared: &PreparedScene, posed: impl Fn(Moment) -> Vec<Corners> + Sync) -> f32 {
    let opaque = |moment: Moment| {
        let facets = posed_source(prepared, moment, 0).into_iter();
        let facets = facets.filter(|(facet, _)| !prepared.layers[facet.layer].has_holes);
        (moment, Bvh::new(facets.map(|(_, corners)| corners)))
    };
    let sources = Vec::from_par_iter(moments(prepared).into_par_iter().map(opaque));
    let (ways, half) = (box_corners(Vec3A::NEG_ONE, Vec3A::ONE), prepared.size);
    let is_seen = |sample: &&Sample| {
        let source = sources.iter().find(|(moment, _)| *moment == sample.moment);
        source.is_none_or(|(_, source)| {
            // Each ray starts just clear of the sample's own facet.
            let middle = |way: Vec3A| sample.place + way * half * 1.0001;
            (ways.iter()).any(|&way| !source.crosses(middle(way), way, half, |_| true))
        })
    };
    let samples = samples(prepared, posed);
    let mut worst_first = samples.iter().rev().filter(is_seen);
    worst_first
        .nth(samples.len() / 100)
        .map_or(0.0, |sample| sample.distance)
}

/// A blob's error, and the sample at which it is greatest.
pub fn surface_error(prepared: &PreparedScene, model: &Model) -> (SurfaceError, Option<Sample>) {
    let samples = samples(prepared, |moment| posed_model(model, moment, 0));
    (SurfaceError::of(&samples), samples.last().copied())
}
