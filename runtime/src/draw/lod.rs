//! Chooses a level of detail by its error in pixels.

use super::Renderer;
use crate::math::scalar::{dot_wide, mul_wide, narrow};
use crate::math::{Placement, widen};
use crate::model::Model;

/// A model must be this much further off, as a power of a half, to take a coarser level than to
/// keep it. One that hovers at a boundary then does not flicker.
const HYSTERESIS_SHIFT: u32 = 3;

impl Renderer {
    /// The coarsest level of detail whose error, at the depth of the model's centre, is within
    /// [`lod_tolerance`](Self::lod_tolerance). Pass the result to [`Model::lod`].
    ///
    /// `previous` is the level that this instance had in the last frame, or 0 at first. It moves to
    /// a coarser one only with an eighth of the tolerance to spare, so it does not flicker.
    ///
    /// ```
    /// # use hmd8::{Camera, Model, Projection, Renderer, math::{Placement, Vec3}};
    /// # let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fox-lods.hmd8"));
    /// let fox = Model::from_bytes(bytes)?;
    /// let renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
    /// let at = |inches| Placement::at(Vec3::from_ints(inches, 0, 0));
    /// assert_eq!(renderer.choose_lod(&fox, &at(60), 0), 0);
    /// assert_eq!(renderer.choose_lod(&fox, &at(4000), 0), 2);
    /// # Ok::<(), hmd8::LoadError>(())
    /// ```
    #[doc(alias("select_lod", "level_of_detail"))]
    pub fn choose_lod(&self, model: &Model, placement: &Placement, previous: usize) -> usize {
        let Some(info) = model.info.filter(|_| model.lod_count() > 1) else {
            return 0;
        };
        let centre = model.inches(info.centre);
        let ahead = widen(self.camera.rotation.0[2]);
        let depth = narrow(dot_wide(ahead, placement.apply_to(&centre).to_bits()) >> 12)
            .saturating_add(self.camera.translation.z.to_bits());

        // Pixels are `error * scale * focal / depth`. Both sides are multiplied by the depth.
        let focal = self.camera.projection.focal();
        let gain = narrow(mul_wide(focal, placement.scale.to_bits()));
        let kept = mul_wide(self.lod_tolerance.to_bits(), depth.max(0));
        let taken = kept - (kept >> HYSTERESIS_SHIFT);
        let mut level = 0;
        for head in model.lod_heads() {
            let allowed = if level < previous { kept } else { taken };
            if mul_wide(gain, head.error as i32) >= allowed {
                break;
            }
            level += 1;
        }
        level
    }
}
