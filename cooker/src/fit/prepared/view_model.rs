//! Leaves out the faces of a first-person model that its camera never sees.

use glam::Vec3A;
use rayon::prelude::*;

use super::{Pose, PreparedScene, Surface};
use crate::fit::bvh::area_vector;
use crate::fit::{FitError, Warnings};

/// How far the camera may sway from the origin, as a share of the model's size.
const SWAY: f32 = 0.02;
/// The picture's height over its width. A wider picture shows no more.
const ASPECT: f32 = 0.75;

impl PreparedScene {
    /// Keeps the facets that, in some frame, lie in a view `degrees` wide and face its camera. That
    /// is at the origin, and looks along +X.
    pub(super) fn drop_unseen(
        &mut self,
        degrees: f32,
        warnings: &mut Warnings,
    ) -> Result<(), FitError> {
        let slope = (degrees / 2.0).to_radians().tan();
        let sides = [
            Vec3A::new(slope, 0.0, 1.0),
            Vec3A::new(slope, 0.0, -1.0),
            Vec3A::new(slope * ASPECT, 1.0, 0.0),
            Vec3A::new(slope * ASPECT, -1.0, 0.0),
        ]
        .map(Vec3A::normalize);
        let surface = self.seen(&self.surface, &sides);
        let (all, kept) = (self.surface.facets.len(), surface.facets.len());
        if kept == 0 {
            return Err(FitError::BadOption(
                "--view-model leaves nothing, since no face is in view of a camera at the model's \
                 origin that looks forwards; --forward says which way that is"
                    .into(),
            ));
        }
        warnings.add(format!(
            "--view-model leaves out {} of the {all} triangles",
            all - kept
        ));
        let lods = self.lods.iter().map(|lod| self.seen(lod, &sides));
        self.lods = lods.filter(|lod| !lod.facets.is_empty()).collect();
        self.surface = surface;
        Ok(())
    }

    /// `sides` are the inward normals of the view's four planes.
    fn seen(&self, surface: &Surface, sides: &[Vec3A; 4]) -> Surface {
        let sway = self.size * SWAY;
        let note = |mut seen: Vec<bool>, pose: Pose| {
            let points = Vec::from_iter(surface.points.iter().map(|point| point.posed(&pose)));
            for (facet, seen) in surface
                .facets
                .iter()
                .zip(&mut seen)
                .filter(|(_, seen)| !**seen)
            {
                let corners = facet.points.map(|point| points[point]);
                // A morph may take it anywhere, and turn it.
                let morphs = (facet.points.iter()).any(|&at| !surface.points[at].morphs.is_empty());
                let faces_us = area_vector(corners).normalize_or_zero().dot(corners[0]) < sway;
                let is_inside = |side: &Vec3A| corners.iter().any(|at| side.dot(*at) > -sway);
                *seen = morphs
                    || (sides.iter().all(is_inside)
                        && (faces_us || self.layers[facet.layer].two_sided));
            }
            seen
        };
        let none = || vec![false; surface.facets.len()];
        let either = |a: Vec<bool>, b: Vec<bool>| a.iter().zip(b).map(|(a, b)| a | b).collect();
        let seen = self.every_frame().fold(none, note).reduce(none, either);
        let kept = surface.facets.iter().zip(seen).filter(|&(_, seen)| seen);
        Surface::of_facets(
            kept.map(|(facet, _)| facet.clone()).collect(),
            &surface.points,
        )
    }
}
