//! Draws models, and counts their triangles and cycles.

use console::clock::Stopwatch;
use hmd8::hma1::Affine;
use hmd8::{Instance, Model, Player, PoseError, Posture, Renderer, Target};

use crate::error::ViewError;

/// The totals of one frame's models.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub triangles: u32,
    pub dropped: u32,
    pub cycles: u32,
}

impl Cost {
    pub fn draw<'a>(
        &mut self,
        renderer: &Renderer,
        (model, player, instance): (&Model<'a>, &Player, &Instance),
        scratch: &'a mut [Affine],
        target: &mut Target,
    ) -> Result<Posture<'a>, ViewError> {
        self.pose_and_draw(renderer, (model, instance), target, || {
            player.posture(model, scratch)
        })
    }

    pub fn pose_and_draw<'a>(
        &mut self,
        renderer: &Renderer,
        (model, instance): (&Model, &Instance),
        target: &mut Target,
        pose: impl FnOnce() -> Result<Posture<'a>, PoseError>,
    ) -> Result<Posture<'a>, ViewError> {
        let watch = Stopwatch::start();
        let posture = pose().map_err(ViewError::Pose)?;
        let stats = renderer.draw(model, &posture, instance, target);
        self.cycles += watch.cycles();
        let stats = stats.map_err(ViewError::Draw)?;
        self.triangles += stats.drawn + stats.culled + stats.dropped;
        self.dropped += stats.dropped;
        Ok(posture)
    }
}
