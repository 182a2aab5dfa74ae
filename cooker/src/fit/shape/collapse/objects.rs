//! Prices the loss of a whole object, by how far it stands out from the larger ones.

use rayon::prelude::*;

use crate::fit::bvh::{Bvh, area_vector, mix, sample_by_area};
use crate::fit::prepared::{PreparedScene, Surface};

const POSES: usize = 3;
const SAMPLES: usize = 12;
/// As a share of the model's size. Debris can fly many times that.
const REACH: f32 = 4.0;
/// A missing object leaves a gap in the outline, which shows more than a surface out of place.
const LOSS_WEIGHT: f32 = 2.0;

/// A connected piece of the surface.
#[derive(Clone)]
pub struct Object {
    pub points: Vec<usize>,
    /// What it would cost to leave out, in the units of a vertex's error.
    pub loss: f32,
}

pub fn objects(prepared: &PreparedScene, surface: &Surface, salience: &[f32]) -> Vec<Object> {
    let objects = surface.objects();
    let area = |facet: usize| area_vector(surface.corners(&surface.facets[facet])).length();
    let weights = Vec::from_iter(objects.iter().map(|facets| {
        let weights = facets.iter().map(|&facet| area(facet) * salience[facet]);
        weights.sum::<f32>() / prepared.size.powi(2)
    }));
    let mut ranks = vec![(0.0, 0); surface.facets.len()];
    for (index, facets) in objects.iter().enumerate() {
        facets
            .iter()
            .for_each(|&at| ranks[at] = (weights[index], index));
    }
    let layer = |facet: usize| &prepared.layers[surface.facets[facet].layer];
    let heaviest = weights.iter().copied().fold(0.0, f32::max);

    let mut gaps = vec![0.0_f32; objects.len()];
    for slot in 0..POSES
        .min(prepared.poses.len())
        .min(objects.len() * POSES - POSES)
    {
        let pose = &prepared.poses[slot * (prepared.poses.len() - 1) / (POSES - 1)].bones;
        let posed = Vec::from_iter(surface.points.iter().map(|point| point.posed(pose)));
        let corners = |facet: usize| surface.facets[facet].points.map(|point| posed[point]);
        let bvh = Bvh::new((0..surface.facets.len()).map(corners));
        gaps.par_iter_mut().zip(&objects).for_each(|(gap, facets)| {
            let (rank, part) = (ranks[facets[0]], layer(facets[0]).part);
            // Only part 0 is sure to show with it.
            let shown = 1 | 1 << part;
            let squared = |(at, weights): (usize, _)| {
                let stands_in = |other: usize| ranks[other] > rank && layer(other).is_in(shown);
                let place = mix(corners(facets[at]), weights);
                let hit = bvh.nearest(place, REACH * prepared.size, stands_in);
                hit.map_or(REACH, |hit| hit.distance / prepared.size)
                    .powi(2)
            };
            if rank.0 < heaviest {
                let areas = Vec::from_iter(facets.iter().map(|&facet| area(facet)));
                let samples = sample_by_area(&areas, SAMPLES).into_iter();
                *gap = gap.max(samples.map(squared).sum::<f32>() / SAMPLES as f32);
            }
        });
    }
    let object = |(index, facets): (usize, &Vec<usize>)| {
        let mut points = Vec::from_iter(facets.iter().flat_map(|&at| surface.facets[at].points));
        points.sort_unstable();
        points.dedup();
        let gap = if weights[index] < heaviest {
            gaps[index]
        } else {
            REACH * REACH
        };
        Object {
            points,
            loss: weights[index] * gap * LOSS_WEIGHT,
        }
    };
    objects.iter().enumerate().map(object).collect()
}
