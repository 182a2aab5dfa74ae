//! What the sample game and the benchmark's scene share: characters, and a frame to draw them in.

use hmd8::math::{Placement, Vec3};
use hmd8::{ClipId, Instance, Micros, Model, Player, Posture, Renderer, Step, Target, Textures};

/// An instance of a model from the pool.
pub fn at(placement: Placement) -> Instance<'static> {
    let mut instance = Instance::new(Textures::POOLED);
    instance.placement = placement;
    instance
}

/// One animated copy of a model.
#[derive(Clone, Copy)]
pub struct Character {
    /// What it is doing.
    pub player: Player,
    /// Where it is, and how it looks.
    pub instance: Instance<'static>,
}

impl Character {
    /// At the start of `clip`, facing +X.
    pub fn new(clip: ClipId, position: Vec3) -> Self {
        Self {
            player: Player::new(clip),
            instance: at(Placement::at(position)),
        }
    }

    /// Plays its clip, and moves as far as the clip walks.
    pub fn advance<'a>(&mut self, model: &Model<'a>, elapsed: Micros) -> Step<'a> {
        let (step, placement) = (
            self.player.advance(model, elapsed),
            &mut self.instance.placement,
        );
        placement.position = placement.apply(step.root_motion().offset);
        step
    }
}

/// Triangles. They are submitted if their model is drawn at all.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct Counts {
    pub submitted: u32,
    pub drawn: u32,
}

/// One frame while it is drawn.
#[allow(missing_docs)]
pub struct Stage<'a, 't> {
    pub renderer: Renderer,
    pub target: &'a mut Target<'t>,
    pub counts: Counts,
}

impl<'a, 't> Stage<'a, 't> {
    /// With nothing counted yet.
    pub fn new(renderer: Renderer, target: &'a mut Target<'t>) -> Self {
        Self {
            renderer,
            target,
            counts: Counts::default(),
        }
    }

    /// # Panics
    /// If the model cannot be drawn, or does not fit in the packet memory.
    #[inline(never)]
    pub fn draw(&mut self, model: &Model, posture: &Posture, instance: &Instance) {
        let stats = self.renderer.draw(model, posture, instance, self.target);
        let stats = stats.unwrap();
        assert!(stats.dropped == 0, "the packet memory is full");
        self.counts.submitted += stats.drawn + stats.culled;
        self.counts.drawn += stats.drawn;
    }
}
