//! A first-person weapon: drawn in the camera's own frame, in front of the world.

use super::{Camera, DrawError, DrawStats, Instance, Renderer, Sorting, Target};
use crate::clips::Posture;
use crate::math::Vec3;
use crate::model::Model;

impl Renderer {
    /// Draws a first-person weapon in front of everything, lit by the world's lights and without fog.
    ///
    /// The instance's placement is relative to the eye, with +X ahead and +Y up. A Source or GoldSrc
    /// view model is made for that frame, so it needs none. The weapon keeps still however the camera
    /// moves. For a field of view of its own, call this on a copy of the renderer.
    ///
    /// # Errors
    /// As [`draw`](Self::draw), whose effects on the GTE it has too.
    #[doc(alias("first_person", "weapon"))]
    pub fn draw_view_model(
        &self,
        model: &Model,
        posture: &Posture,
        instance: &Instance,
        target: &mut Target,
    ) -> Result<DrawStats, DrawError> {
        // Placing it in the world instead would round it differently in each frame.
        let mut own = Self {
            camera: Camera {
                near: self.camera.near,
                far: self.camera.far,
                ..Camera::new(self.camera.projection)
            },
            fog: None,
            ..*self
        };
        for light in &mut own.lighting.lights {
            let turned = self
                .camera
                .rotation
                .transform(&light.towards(), &Vec3::ZERO);
            let [right, down, ahead] = turned.to_q12();
            light.towards = [ahead, down.wrapping_neg(), right];
        }
        let instance = Instance {
            sorting: Sorting::InFront,
            ..*instance
        };
        own.draw(model, posture, &instance, target)
    }
}
