//! What can be seen of a model at 320x240, beyond which refining it is waste.

use hmd8::Projection;

use crate::fit::{PreparedScene, area_vector};

const SCREEN: Projection = Projection::new(320, 240);
/// The GPU puts each corner on a whole pixel, which already moves it by up to this.
const UNSEEN_PIXELS: f32 = 0.5;
/// A game may scale a tiny model up, so none is taken to be smaller than this.
const FEWEST_PIXELS: f32 = 48.0;
/// VRAM for each pixel of surface: two 8-bit texels, in an atlas that is half full.
const BYTES_A_PIXEL: f32 = 4.0;
/// Below this, textures are cut to sixteen colours, which does show.
const LEAST_VRAM: usize = 12 * 1024;

/// How many pixels a length covers from so many inches away.
pub fn pixels(inches: f32, view_distance: f32) -> f32 {
    inches * f32::from(SCREEN.focal_length) / view_distance
}

/// A model at the nearest that the camera comes.
pub struct NearestView {
    /// In percent of the model's size.
    pub unseen_error: f32,
    /// More than this would hold texels that no pixel shows.
    pub useful_vram: usize,
}

impl NearestView {
    pub fn of(prepared: &PreparedScene, view_distance: f32) -> Self {
        // A large model, such as a room, is seen a part at a time.
        let pixels = pixels(prepared.size, view_distance).max(FEWEST_PIXELS);
        let surface = &prepared.surface;
        let areas = surface
            .facets
            .iter()
            .map(|facet| area_vector(surface.corners(facet)).length());
        let area_in_pixels = areas.sum::<f32>() * (pixels / prepared.size).powi(2);
        let vram = area_in_pixels * BYTES_A_PIXEL * prepared.scene.skins.len() as f32;
        Self {
            unseen_error: 100.0 * UNSEEN_PIXELS / pixels,
            useful_vram: (vram as usize).max(LEAST_VRAM),
        }
    }
}
