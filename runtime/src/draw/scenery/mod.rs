//! Floors and walls. They are large and near, so each face gets more care than a character's: it is
//! sorted by its far corner, subdivided, and fogged and lit corner by corner.

mod colour;
mod faces;
mod subdivide;

use super::{DrawError, DrawStats, Instance, PointLight, Renderer, Target};
use crate::clips::Posture;
use crate::model::Model;

/// How far behind its far corner a face is sorted, in the model's inches. A character's faces are sorted by their middles,
/// so one that touches the corner can count as this much further away.
pub(super) const CLEARANCE: i32 = 16;

/// The settings of [`Renderer::draw_scenery`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scenery<'a> {
    /// The most pixels by which a texture may be out of place, because the GPU ignores perspective.
    /// Faces are halved until they keep to it. 0 turns that off.
    #[doc(alias("subdivision", "tessellation"))]
    pub max_warp: u8,
    /// Each adds its colour to the vertices in its range, whichever way they face.
    pub point_lights: &'a [PointLight],
}

impl Scenery<'_> {
    /// A warp of up to 4 pixels, and no point lights.
    pub const DEFAULT: Self = Self {
        max_warp: 4,
        point_lights: &[],
    };

    /// For a view whose unit is 2 to the power `unit` of [`Fixed`](crate::math::Fixed)'s.
    #[inline(always)]
    pub(super) fn seen_by<'a>(&'a self, renderer: &'a Renderer, unit: i32) -> SeenScenery<'a> {
        SeenScenery {
            settings: self,
            renderer,
            unit,
        }
    }
}

impl Default for Scenery<'_> {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// One call's settings, and what turns their distances into the GTE's.
#[derive(Clone, Copy)]
pub(super) struct SeenScenery<'a> {
    settings: &'a Scenery<'a>,
    renderer: &'a Renderer,
    unit: i32,
}

impl Renderer {
    /// [`draw`](Self::draw) for floors, walls and terrain. Their textures keep still near the camera,
    /// fog thickens along them, and they do not cover what stands on or before them.
    ///
    /// Give the ground, or a room that the camera is in, [`Sorting::Behind`](crate::Sorting::Behind):
    /// it then covers nothing at all. Leave a wall or platform that has to hide things at
    /// `Sorting::Faces`: each face then hides only what is over 16 inches beyond its far corner.
    ///
    /// A model's [baked colours](Model::vertex_colours) take the place of the three lights.
    ///
    /// Subdivided faces take more packet memory than [`Model::packet_bytes`] says, and the call needs
    /// up to 2 KiB more while it runs. A plain file is drawn as by `draw`.
    ///
    /// # Errors
    /// As `draw`, whose effects on the GTE it has too.
    #[doc(alias("level", "terrain", "floor", "wall"))]
    pub fn draw_scenery(
        &self,
        model: &Model,
        posture: &Posture,
        instance: &Instance,
        scenery: &Scenery,
        target: &mut Target,
    ) -> Result<DrawStats, DrawError> {
        self.draw_by::<false>(model, posture, instance, Some(scenery), target)
    }
}
