//! Finds slight objects that reach far beyond the rest, such as a laser's beam.
//!
//! Every error is a share of the model's size, so a beam of 60 m would excuse any error in the gun.

use super::{Layer, Surface};
use crate::fit::bvh::{area_vector, bounds};

/// The bulkiest objects that have this share of the bulk are the model's core.
const CORE_BULK: f32 = 0.9;
/// An object is stray if it makes the core this many times as large. A spear or a tail does not.
const STRAY_REACH: f32 = 3.0;
/// The same for an object that glows, which is an effect and no part of the shape.
const GLOW_REACH: f32 = 1.2;
/// Any more of the facets than this share are the model itself.
const MOST_STRAY: f32 = 0.2;

impl Surface {
    /// Sets [`Facet::is_stray`](super::Facet::is_stray). The core is among the `parts`.
    pub(super) fn mark_strays(&mut self, layers: &[Layer], parts: u32) {
        let layer = |facets: &[usize]| &layers[self.facets[facets[0]].layer];
        let glows =
            |facets: &[usize]| layer(facets).render_state.skins[0].0 == Some(hmd8::Blend::Add);
        let measure = |facets: Vec<usize>| {
            let corners = || facets.iter().map(|&at| self.corners(&self.facets[at]));
            let (min, max) = bounds(corners().flatten());
            let area: f32 = corners().map(|corners| area_vector(corners).length()).sum();
            // The square of its girth, which length does not add to.
            let bulk = (area / min.distance(max).max(f32::MIN_POSITIVE)).powi(2);
            let counts = layer(&facets).is_in(parts) && !glows(&facets);
            (if counts { bulk } else { 0.0 }, [min, max], facets)
        };
        let mut objects = Vec::from_iter(self.objects().into_iter().map(measure));
        objects.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut lacking = objects.iter().map(|object| object.0).sum::<f32>() * CORE_BULK;
        let in_core = objects.iter().take_while(|object| {
            let is_needed = lacking > 0.0;
            lacking -= object.0;
            is_needed
        });
        let (min, max) = bounds(in_core.flat_map(|object| object.1));
        let is_stray = |(_, [low, high], facets): &(f32, [glam::Vec3A; 2], Vec<usize>)| {
            let reach = if glows(facets) {
                GLOW_REACH
            } else {
                STRAY_REACH
            };
            (max.max(*high) - min.min(*low)).max_element() > (max - min).max_element() * reach
        };
        let strays = objects.into_iter().filter(is_stray);
        let strays = Vec::from_iter(strays.flat_map(|object| object.2));
        if strays.len() as f32 <= self.facets.len() as f32 * MOST_STRAY {
            for facet in strays {
                self.facets[facet].is_stray = true;
            }
        }
    }
}
