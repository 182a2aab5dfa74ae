//! Draws models, and counts what that takes.

use console::clock::Stopwatch;
use hmd8::hma1::Affine;
use hmd8::{Instance, Model, Player, Posture, Renderer, Target};

use crate::fault::Cause;

/// What a frame's models took.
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
    ) -> Result<Posture<'a>, Cause> {
        let watch = Stopwatch::start();
        let posture = player.posture(model, scratch).map_err(Cause::Pose)?;
        let stats = renderer.draw(model, &posture, instance, target);
        self.cycles += watch.cycles();
        let stats = stats.map_err(Cause::Draw)?;
        self.triangles += stats.drawn + stats.culled + stats.dropped;
        self.dropped += stats.dropped;
        Ok(posture)
    }
}
