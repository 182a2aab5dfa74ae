//! The fox that the player steers.

use hmd8::math::{Angle, Fixed, Rotation, Vec3};
use hmd8::{
    Affine, AttachmentId, Figure, Ground, IkChainId, IkPose, Micros, Model, MorphId, MorphWeight,
    Play, Shading,
};
use psx_demo::stage::{Character, Stage};

use crate::controls::Orders;
use crate::game::{Clips, FADE};
use crate::world::ground;

/// The manifest keeps one morph, and the fox has a chain for each leg.
const BLINK: MorphId = MorphId(0);
const FEET: [IkChainId; 2] = [IkChainId(0), IkChainId(1)];

pub struct Hero {
    pub character: Character,
    /// The body variant: 0 holds the sword, and 1 the mallet.
    pub weapon: usize,
    heading: Angle,
    clock: Micros,
    /// Whether its weapon lands in this frame.
    strikes: bool,
}

impl Hero {
    pub fn new(clips: &Clips) -> Self {
        let mut character = Character::new(clips.idle, Vec3::from_ints(-200, 0, 0));
        character.instance.shading = Shading::Gouraud;
        Self {
            character,
            weapon: 0,
            heading: Angle::ZERO,
            clock: Micros(0),
            strikes: false,
        }
    }

    pub fn position(&self) -> Vec3 {
        self.character.instance.placement.position
    }

    /// Turns a part of the way to face along `direction`.
    pub fn turn_to(&mut self, direction: Vec3) {
        let turn = Angle::atan2(-direction.z, direction.x) - self.heading;
        self.heading += Angle((turn.0 as i16 / 4) as u16);
        self.character.instance.placement.rotation = Rotation::yaw(self.heading);
    }

    pub fn update(&mut self, model: &Model, clips: &Clips, orders: &Orders, elapsed: Micros) {
        if let Some(direction) = orders.walk {
            self.turn_to(direction);
        }
        let Character { player, instance } = &mut self.character;
        self.weapon ^= usize::from(orders.swaps_weapon);
        instance.body = Some(model.body_variant(self.weapon));
        let is_attacking = player.clip() == clips.attack && !player.is_finished(model);
        let (clip, speed) = match orders {
            _ if is_attacking || orders.attacks => (clips.attack, Fixed::lit("1.5")),
            Orders { walk: Some(_), .. } => (clips.walk, Fixed::lit("2.8")),
            _ => (clips.idle, Fixed::ONE),
        };
        if player.clip() != clip || player.is_finished(model) {
            player.play(Play::new(clip).fading(FADE));
        }
        (player.speed, self.clock.0) = (speed, self.clock.0.wrapping_add(elapsed.0));

        let step = self.character.advance(model, elapsed);
        self.strikes = step.events().any(|event| event.id == clips.hit);
        let Vec3 { x, y, z } = self.position();
        let within = |value: Fixed, low: i32, high: i32| {
            value.clamp(Fixed::from_num(low), Fixed::from_num(high))
        };
        let inside = Vec3::new(within(x, -260, 340), y, within(z, -70, 60));
        self.character.instance.placement.position = ground(inside).point;
    }

    /// Draws it and its shadow, and returns where its weapon lands, if that is now.
    pub fn draw(
        &self,
        stage: &mut Stage,
        lods: &[Model; 3],
        scratch: &mut [Affine],
    ) -> Option<Vec3> {
        let Character { player, instance } = &self.character;
        let under = &ground(self.position());
        let (mut instance, mut pose) = (
            *instance,
            player
                .ik_pose(&lods[0], instance.placement, scratch)
                .unwrap(),
        );
        if under.normal != Vec3::Y {
            stand_on_slope(&mut pose, under);
        }
        instance.placement = pose.placement;
        let face = [MorphWeight::blinking(BLINK, self.clock)];
        let posture = pose.posture().with_morphs(&face);
        stage.draw(&lods[0], &posture, &instance);
        (stage
            .renderer
            .draw_shadow(&lods[1], &posture, &instance, under, stage.target))
        .unwrap();
        let figure = Figure::new(&lods[0], &posture, instance.placement);
        let tip = self.strikes.then(|| figure.attachment(AttachmentId(0)))??;
        Some(tip.position)
    }
}

/// Lifts or lowers each foot to the ground beneath it, and tilts it to lie there.
fn stand_on_slope(pose: &mut IkPose, under: &Ground) {
    let tilt = Rotation::pitch(Angle::atan2(-under.normal.x, under.normal.y));
    let ankles = FEET.map(|foot| pose.end(foot).unwrap());
    let rises = ankles.map(|ankle| ground(ankle).point.y - under.point.y);
    // The body drops to the lower foot, since a leg cannot stretch.
    pose.placement.position.y += rises[0].min(rises[1]);
    for ((foot, ankle), rise) in FEET.into_iter().zip(ankles).zip(rises) {
        pose.reach(foot, ankle + Vec3::Y * rise).unwrap();
        pose.turn_end(foot, tilt).unwrap();
    }
}
