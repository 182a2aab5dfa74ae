//! A crowd of one character, as a game would draw it. The benchmark times it and the viewer shows it.

use console::display::{HEIGHT, WIDTH};
use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{
    Affine, Camera, DrawError, Instance, MAX_LODS, Micros, Model, Player, PoseError, Projection,
    Renderer, Rgb, Target,
};

use crate::bounds::Bounds;

/// The error in pixels that the crowd allows. A game's default is 2.
const TOLERANCE: i32 = 3;
/// How tall the nearest is at first, in pixels. Each is smaller than the last by one ratio.
const NEAREST_PIXELS: i32 = 120;
/// The furthest is this many halvings smaller: 15 pixels.
const HALVINGS: i32 = 3;
const PROJECTION: Projection = Projection::new(WIDTH, HEIGHT);
/// What shows each level of detail, from the finest.
const LOD_TINTS: [Rgb; 4] = [
    Rgb::new(90, 200, 90),
    Rgb::new(210, 200, 70),
    Rgb::new(230, 90, 70),
    Rgb::new(110, 110, 250),
];

/// What a game keeps for each character.
#[derive(Clone, Copy)]
struct Member {
    instance: Instance<'static>,
    player: Player,
    lod: usize,
}

/// What one frame drew.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Those that were submitted.
    pub triangles: u32,
    /// Those that found no packet memory.
    pub dropped: u32,
    /// How many characters had each level of detail.
    pub at_lod: [u8; MAX_LODS],
}

/// Why a crowd could not be drawn.
#[derive(Clone, Copy, Debug)]
pub enum CrowdError {
    /// A character could not be posed.
    Pose(PoseError),
    /// Or drawn.
    Draw(DrawError),
}

/// Up to `MOST` characters, and the camera that they stand in front of.
pub struct Crowd<'a, const MOST: usize> {
    /// Its camera looks along +X, from the origin at first.
    pub renderer: Renderer,
    /// Whether to colour each character by its level of detail.
    pub shows_lods: bool,
    levels: [Model<'a>; MAX_LODS],
    members: [Member; MOST],
    count: usize,
    height: Fixed,
}

impl<'a, const MOST: usize> Crowd<'a, MOST> {
    /// `count` copies of `instance`, each at its own phase of the clip that `player` has.
    pub fn new(
        model: &Model<'a>,
        bounds: &Bounds,
        (instance, player): (Instance<'static>, Player),
        count: usize,
    ) -> Self {
        let (count, height) = (count.clamp(2, MOST), bounds.half_height * 2);
        let focal = i32::from(PROJECTION.focal_length);
        let nearest = height.saturating_mul_int(focal) / NEAREST_PIXELS;
        let member = |index: usize| {
            let (mut instance, mut player) = (instance, player);
            let halvings =
                Fixed::from_num(HALVINGS * index.min(count - 1) as i32) / (count as i32 - 1);
            let depth = nearest.saturating_mul(exp2(halvings));
            // Steps of the golden ratio spread any number of them evenly across the picture.
            let across = i32::from((index as u16).wrapping_mul(40_503) as i16) / 256;
            let facing = Rotation::yaw(Angle::HALF + Angle((index as u16).wrapping_mul(10_923)));
            let foot = bounds.centre - Vec3::Y * bounds.half_height;
            // They stand on a slope, so that the nearer do not hide the further.
            let up = (halvings * 62).to_num::<i32>() - 100;
            let pixel = depth / focal;
            let spot = Vec3::new(
                depth,
                pixel.saturating_mul_int(up),
                pixel.saturating_mul_int(across),
            );
            instance.placement = Placement::at(spot - facing * foot);
            instance.placement.rotation = facing;
            player.advance(model, Micros::from_millis(300 + 137 * index as u32));
            Member {
                instance,
                player,
                lod: 0,
            }
        };
        let mut renderer = Renderer::new(Camera::new(PROJECTION));
        (renderer.lend_scratchpad, renderer.lod_tolerance) = (true, Fixed::from_num(TOLERANCE));
        (renderer.camera.near, renderer.camera.far) =
            (nearest / 32, nearest.saturating_mul_int(16));
        let mut crowd = Self {
            renderer,
            shows_lods: false,
            levels: core::array::from_fn(|level| model.lod(level)),
            members: core::array::from_fn(member),
            count,
            height,
        };
        crowd.move_camera(Fixed::ZERO, Angle::ZERO);
        crowd
    }

    /// Gives every character the looks of `instance`, and the clip of `player` if it has another.
    pub fn restyle(&mut self, instance: &Instance<'static>, mut player: Player) {
        for member in &mut self.members {
            let placement = member.instance.placement;
            member.instance = *instance;
            member.instance.placement = placement;
            player.advance(&self.levels[0], Micros::from_millis(310));
            if member.player.clip() != player.clip() {
                member.player = player;
            }
        }
    }

    /// How many characters there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Puts the camera so many of the character's heights ahead of where it starts, and turns it.
    pub fn move_camera(&mut self, ahead: Fixed, turn: Angle) {
        let eye = Vec3::X * self.height.saturating_mul(ahead);
        self.renderer.camera.place(eye, Rotation::yaw(turn));
    }

    /// Advances, poses and draws every character, each at the level of detail that suits it.
    #[inline(never)]
    pub fn draw(
        &mut self,
        elapsed: Micros,
        scratch: &mut [Affine],
        target: &mut Target,
    ) -> Result<Tally, CrowdError> {
        let (renderer, mut tally) = (&self.renderer, Tally::default());
        let members = &mut self.members[..self.count];
        // In loops of their own these stay in the instruction cache, which a draw call overruns.
        for member in &mut *members {
            member.lod =
                renderer.choose_lod(&self.levels[0], &member.instance.placement, member.lod);
        }
        for member in &mut *members {
            member.player.advance(&self.levels[0], elapsed);
        }
        for member in members {
            let model = &self.levels[member.lod];
            member.instance.tint = match self.shows_lods {
                true => LOD_TINTS[member.lod % LOD_TINTS.len()],
                false => Rgb::NEUTRAL,
            };
            let posture = member
                .player
                .posture(model, scratch)
                .map_err(CrowdError::Pose)?;
            let stats = renderer.draw(model, &posture, &member.instance, target);
            let stats = stats.map_err(CrowdError::Draw)?;
            tally.triangles += stats.drawn + stats.culled + stats.dropped;
            tally.dropped += stats.dropped;
            tally.at_lod[member.lod] += 1;
        }
        Ok(tally)
    }
}

/// 2 to a power from 0 to 8, within 0.3%.
fn exp2(power: Fixed) -> Fixed {
    let (part, bend) = (power.frac(), Fixed::from_bits(1407));
    (Fixed::ONE + part - bend * part * (Fixed::ONE - part)) << power.to_num::<u32>()
}
