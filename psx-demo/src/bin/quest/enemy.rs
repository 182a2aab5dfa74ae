//! The crowd. Each walks up to the hero and swings at it, until one blow sends it flying.

use hmd8::math::{Angle, Fixed, Rotation, Vec3};
use hmd8::{Affine, Blend, Figure, Micros, Model, Play, Rgb};
use psx_demo::stage::{Character, Stage};

use crate::game::{Clips, FADE};
use crate::world::ground;

/// The frames that a beaten enemy flies for.
const FLIGHT: i32 = 20;

pub struct Enemy {
    character: Character,
    /// How near to the hero it goes. They differ, so that the crowd forms ranks.
    reach: Fixed,
    /// Its level of detail in the last frame.
    lod: usize,
    /// The frames since it was hit.
    flown: Option<i32>,
}

impl Enemy {
    pub fn new(index: usize, model: &Model, clips: &Clips) -> Self {
        let (rank, file) = (index as i32 / 3, index as i32 % 3);
        let position = Vec3::from_ints(-40 + 55 * rank + 17 * file, 0, 52 * file - 62);
        let mut character = Character::new(clips.walk, position);
        character.instance.placement.scale = Fixed::lit("0.85");
        character.player.speed = Fixed::lit("1.7");
        character
            .player
            .seek(model, Micros::from_millis(137 * index as u32));
        Self {
            character,
            reach: Fixed::from_num(36 + 9 * rank),
            lod: 0,
            flown: None,
        }
    }

    pub fn position(&self) -> Vec3 {
        self.character.instance.placement.position
    }

    pub fn is_standing(&self) -> bool {
        self.flown.is_none()
    }

    pub fn update(&mut self, model: &Model, clips: &Clips, hero: Vec3, elapsed: Micros) {
        let Character { player, instance } = &mut self.character;
        let placement = &mut instance.placement;
        let to_hero = hero - placement.position;
        let facing = Rotation::yaw(Angle::atan2(-to_hero.z, to_hero.x));
        if let Some(flown) = &mut self.flown {
            *flown = (*flown + 1).min(FLIGHT);
            placement.position += facing * Vec3::from_ints(-4, 5 - *flown / 2, 0);
            placement.rotation = facing * Rotation::pitch(Angle::from_degrees(12 * *flown));
            (instance.blend, instance.tint) =
                (Some(Blend::Add), Rgb::grey(12 * (FLIGHT - *flown) as u8));
            return;
        }
        // It stays a while after the hero has stepped back, so that its clip does not flicker.
        let slack = if player.clip() == clips.attack { 12 } else { 0 };
        let is_near = to_hero.length() < self.reach + Fixed::from_num(slack);
        let clip = if is_near { clips.attack } else { clips.walk };
        if player.clip() != clip {
            player.play(Play::new(clip).looped().fading(FADE));
        }
        placement.rotation = facing;
        self.character.advance(model, elapsed);
        self.character.instance.placement.position = ground(self.position()).point;
    }

    /// Draws it, and returns whether `blow` has just beaten it.
    pub fn draw(
        &mut self,
        stage: &mut Stage,
        lods: &[Model; 3],
        blow: Option<Vec3>,
        scratch: &mut [Affine],
    ) -> bool {
        let Character { player, instance } = &self.character;
        if self.flown == Some(FLIGHT) || !stage.renderer.may_see(&lods[0], &instance.placement) {
            return false;
        }
        self.lod = stage
            .renderer
            .choose_lod(&lods[0], &instance.placement, self.lod);
        let model = &lods[self.lod];
        let posture = player.posture(model, scratch).unwrap();
        stage.draw(model, &posture, instance);
        if !self.is_standing() {
            return false;
        }
        let radius = Fixed::const_from_int(11);
        (stage
            .renderer
            .draw_blob_shadow(&ground(self.position()), radius, stage.target))
        .unwrap();
        let figure = Figure::new(model, &posture, instance.placement);
        let is_hit = blow.is_some_and(|blow| figure.overlap_sphere(blow, radius * 2).is_some());
        self.flown = is_hit.then_some(0);
        is_hit
    }
}
