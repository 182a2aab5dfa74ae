//! The scene: instances 100 pixels tall, wholly on screen, turning, each at its own phase.

use console::clock::Stopwatch;
use console::display::{self, HEIGHT, WIDTH};
use console::frames::{Frames, upload_textures};
use hmd8::hma1::Affine;
use hmd8::math::{Angle, Fixed, Rotation, Vec3};
use hmd8::{Camera, Instance, Micros, Model, Play, Player, Projection, Renderer, Target};
use psx_demo::bounds::{Bounds, opening_clip};

const PIXELS_TALL: i32 = 100;
const TIMED_INSTANCES: usize = 6;
const TIMED_FRAMES: usize = 16;
const MOST_INSTANCES: usize = 256;
const HELD_FRAMES: usize = 120;

#[derive(Clone, Copy, Default)]
pub struct Totals {
    /// From advancing the player to the linked packets.
    pub cycles: u32,
    pub gpu_cycles: u32,
    pub instances: u32,
    pub triangles: u32,
    pub drawn: u32,
}

/// What one instance is drawn from.
pub struct Scene<'a> {
    pub renderer: &'a Renderer,
    pub instance: &'a Instance<'static>,
    pub player: &'a mut Player,
    pub scratch: &'a mut [Affine],
}

/// What a game does. Returns the triangles that were submitted, and those that were drawn.
#[inline(never)]
pub fn draw(model: &Model, scene: Scene, target: &mut Target) -> (u32, u32) {
    scene.player.advance(model, Micros::NTSC_FRAME * 2);
    let posture = scene
        .player
        .posture(model, scene.scratch)
        .expect("posing failed");
    let stats = scene
        .renderer
        .draw(model, &posture, scene.instance, target)
        .expect("drawing failed");
    assert!(stats.dropped == 0, "the packet memory is full");
    (stats.drawn + stats.culled, stats.drawn)
}

pub struct Crowd<'a> {
    pub renderer: Renderer,
    pub instance: Instance<'static>,
    scratch: &'a mut [Affine],
    start: Player,
    model: Model<'a>,
    centre: Vec3,
    /// At the instances' distance.
    inches_per_pixel: Fixed,
}

impl<'a> Crowd<'a> {
    pub fn new(model: &Model<'a>, scratch: &'a mut [Affine]) -> Self {
        let clip = opening_clip(model);
        let bounds = Bounds::of(model, clip, scratch);
        let inches_per_pixel = bounds.half_height.max(bounds.radius) * 2 / PIXELS_TALL;
        let mut camera = Camera::new(Projection::new(WIDTH, HEIGHT));
        let distance = inches_per_pixel * i32::from(camera.projection.focal_length);
        camera.look_at(Vec3::X * distance, Vec3::ZERO);
        (camera.near, camera.far) = (distance / 64, distance * 2);
        let mut renderer = Renderer::new(camera);
        renderer.lend_scratchpad = true;
        Self {
            renderer,
            instance: Instance::new(upload_textures(model).expect("the textures do not fit")),
            scratch,
            start: Player::new(Play::new(clip).looped()),
            model: *model,
            centre: bounds.centre,
            inches_per_pixel,
        }
    }

    fn players<const COUNT: usize>(&self) -> [Player; COUNT] {
        core::array::from_fn(|index| {
            let mut player = self.start;
            player.advance(&self.model, Micros::from_millis(137 * index as u32));
            player
        })
    }

    /// In two rows across the screen.
    fn scene<'s>(
        &'s mut self,
        player: &'s mut Player,
        index: usize,
        count: usize,
        frame: usize,
    ) -> Scene<'s> {
        let across = (index / 2 * 200 / (count.div_ceil(2) - 1).max(1)) as i32 - 100;
        let spot = Vec3::from_ints(0, if index % 2 == 0 { 54 } else { -54 }, across)
            * self.inches_per_pixel;
        let placement = &mut self.instance.placement;
        placement.rotation = Rotation::yaw(Angle((frame * 4099 + index * 10_923) as u16));
        placement.position = spot - placement.rotation * self.centre;
        Scene {
            renderer: &self.renderer,
            instance: &self.instance,
            player,
            scratch: self.scratch,
        }
    }

    pub fn time(&mut self, frames: &mut Frames, model: &Model) -> Totals {
        self.time_with(frames, |scene, target| draw(model, scene, target))
    }

    /// The GPU is timed apart, so here it does not overlap the CPU.
    pub fn time_with(
        &mut self,
        frames: &mut Frames,
        mut draw: impl FnMut(Scene, &mut Target) -> (u32, u32),
    ) -> Totals {
        let mut totals = Totals::default();
        let mut players = self.players::<TIMED_INSTANCES>();
        for frame in 0..TIMED_FRAMES {
            let mut target = frames.begin();
            for (index, player) in players.iter_mut().enumerate() {
                let scene = self.scene(player, index, TIMED_INSTANCES, frame);
                let watch = Stopwatch::start();
                let (triangles, drawn) = draw(scene, &mut target);
                totals.cycles += watch.cycles();
                totals.instances += 1;
                totals.triangles += triangles;
                totals.drawn += drawn;
            }
            frames.submit(1);
            let watch = Stopwatch::start();
            display::finish();
            totals.gpu_cycles += watch.cycles();
        }
        totals
    }

    /// The triangles of a crowd of `count`, if it never takes more than two fields.
    fn holds_30_fps(&mut self, frames: &mut Frames, model: &Model, count: usize) -> Option<u32> {
        let mut players = self.players::<MOST_INSTANCES>();
        let mut triangles = 0;
        // The first two frames fill the pipeline.
        for frame in 0..2 + HELD_FRAMES {
            let mut target = frames.begin();
            triangles = 0;
            for (index, player) in players[..count].iter_mut().enumerate() {
                triangles += draw(model, self.scene(player, index, count, frame), &mut target).0;
            }
            if frames.submit(2) > 2 && frame >= 2 {
                return None;
            }
        }
        Some(triangles)
    }

    /// From the count that would fill a frame with CPU time alone, downwards.
    pub fn largest_at_30_fps(&mut self, frames: &mut Frames, model: &Model) -> u32 {
        const FRAME_CYCLES: u32 = 1_132_000;
        let timed = self.time(frames, model);
        let most =
            ((FRAME_CYCLES / (timed.cycles / timed.instances)) as usize + 1).min(MOST_INSTANCES);
        (1..=most)
            .rev()
            .find_map(|count| self.holds_30_fps(frames, model, count))
            .unwrap_or(0)
    }
}
