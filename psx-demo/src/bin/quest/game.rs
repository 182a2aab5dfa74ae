//! One level: a fight, a few words to the camera on the slope, and the way out.

use core::fmt::Write;

use console::text::{LAST_LINE, LETTER_WIDTH, Text};
use hmd8::math::{Angle, Fixed, Vec3};
use hmd8::{Affine, Camera, ClipId, EventId, Micros, Model, PointLight, Projection, Renderer};
use hmd8::{Rgb, Target};
use psx_demo::stage::Stage;

use crate::controls::Orders;
use crate::enemy::Enemy;
use crate::hero::Hero;
use crate::world::Place;

pub const FADE: Micros = Micros::from_millis(150);
/// How far along the road the hero speaks, and where the level ends.
const SPEAKS_AT: i32 = 170;
const EXIT: i32 = 290;
const SPEECH_FRAMES: usize = 120;
/// The camera's eye and target, from the hero's feet.
const WIDE: [Vec3; 2] = [Vec3::from_ints(-10, 78, 170), Vec3::from_ints(28, 36, 0)];
const CLOSE: [Vec3; 2] = [Vec3::from_ints(6, 38, 78), Vec3::from_ints(0, 25, 0)];

/// The hero and the enemies are one rig, so their clips have the same numbers.
pub struct Clips {
    pub idle: ClipId,
    pub walk: ClipId,
    pub attack: ClipId,
    pub hit: EventId,
}

pub struct Game<'a> {
    place: &'static Place,
    /// The hero's and the enemies' levels of detail.
    lods: [[Model<'a>; 3]; 2],
    land: Model<'a>,
    prop: Model<'a>,
    clips: Clips,
    pub hero: Hero,
    pub enemies: [Enemy; 8],
    renderer: Renderer,
    shot: [Vec3; 2],
    /// The flash of the last blow that landed. It shrinks to nothing.
    flash: PointLight,
    frame: i32,
    /// The frames that the hero has spoken for.
    spoken: usize,
}

impl<'a> Game<'a> {
    pub fn new(place: &'static Place, [hero, enemy, land, prop]: [Model<'a>; 4]) -> Self {
        let [idle, walk, attack] =
            ["idle", "walk", "attack"].map(|name| hero.find_clip(name).unwrap());
        let clips = Clips {
            idle,
            walk,
            attack,
            hit: hero.find_event("hit").unwrap(),
        };
        let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
        (renderer.lighting, renderer.fog) = (place.lighting(), place.fog());
        (renderer.lend_scratchpad, renderer.lod_tolerance) = (true, Fixed::const_from_int(3));
        Self {
            place,
            lods: [hero, enemy].map(|model| [0, 1, 2].map(|level| model.lod(level))),
            land,
            prop,
            hero: Hero::new(&clips),
            enemies: core::array::from_fn(|index| Enemy::new(index, &enemy, &clips)),
            clips,
            renderer,
            shot: WIDE,
            flash: PointLight::new(Vec3::ZERO, Fixed::ZERO, Rgb::new(200, 180, 110)),
            frame: 0,
            spoken: 0,
        }
    }

    pub fn is_won(&self) -> bool {
        !self.enemies.iter().any(Enemy::is_standing)
    }

    pub fn is_over(&self) -> bool {
        self.spoken == SPEECH_FRAMES && self.hero.position().x > EXIT
    }

    fn is_speaking(&self) -> bool {
        self.is_won() && self.hero.position().x > SPEAKS_AT && self.spoken < SPEECH_FRAMES
    }

    /// The part of its line that the hero has said, at a letter every other frame.
    fn said(&self) -> &'static str {
        let line = self.place.line;
        &line[..(self.spoken.saturating_sub(16) / 2).min(line.len())]
    }

    pub fn update(&mut self, mut orders: Orders, elapsed: Micros) {
        let is_speaking = self.is_speaking();
        if is_speaking {
            (orders, self.spoken) = (Orders::default(), self.spoken + 1);
            self.hero.turn_to(CLOSE[0]);
        }
        let is_vowel = is_speaking && self.said().ends_with(['a', 'e', 'i', 'o', 'u']);
        let mouth = &mut self.hero.character.player.mouth;
        *mouth = (*mouth + if is_vowel { 64 } else { 0 }) / 2;

        self.hero
            .update(&self.lods[0][0], &self.clips, &orders, elapsed);
        let hero = self.hero.position();
        for enemy in &mut self.enemies {
            enemy.update(&self.lods[1][0], &self.clips, hero, elapsed);
        }
        for (now, wanted) in self
            .shot
            .iter_mut()
            .zip(if is_speaking { CLOSE } else { WIDE })
        {
            *now += (wanted - *now) * Fixed::lit("0.15");
        }
        self.renderer
            .camera
            .look_at(hero + self.shot[0], hero + self.shot[1]);
        self.flash.range = (self.flash.range - Fixed::const_from_int(12)).max(Fixed::ZERO);
        self.frame += 1;
    }

    pub fn draw(&mut self, target: &mut Target) {
        let (mut stage, scratch) = (
            Stage::new(self.renderer, target),
            &mut [Affine::IDENTITY; 48],
        );
        // The flash and the fires in view light the land, and light the cast as if all stood at the hero.
        let hero = self.hero.position();
        let flicker = (Angle(self.frame.wrapping_mul(9000) as u16).sin() * 6).to_num();
        let fires = self.place.fires(flicker);
        let near = fires.filter(|fire| (fire.position.x - hero.x).abs() < 240);
        let (mut lights, mut count) = ([self.flash; 4], usize::from(self.flash.range > 0));
        for fire in near {
            (lights[count], count) = (fire, count + 1);
        }
        let lights = &lights[..count];
        self.place
            .draw(&mut stage, [&self.land, &self.prop], lights);
        for light in lights {
            let chest = hero + Vec3::from_ints(0, 30, 0);
            stage.renderer.lighting = stage.renderer.lighting.with_point_light(light, chest);
        }

        let blow = self.hero.draw(&mut stage, &self.lods[0], scratch);
        for enemy in &mut self.enemies {
            if enemy.draw(&mut stage, &self.lods[1], blow, scratch) {
                (self.flash.position, self.flash.range) = (enemy.position(), Fixed::from_num(110));
            }
        }

        // The picture fades in, and fades out as the hero leaves.
        let has_spoken = self.spoken == SPEECH_FRAMES;
        let to_exit = if has_spoken {
            EXIT - hero.x.to_num::<i32>()
        } else {
            255
        };
        darken(
            target,
            255 - (24 * self.frame.min(99)).min(12 * to_exit).clamp(0, 255) as u32,
        );

        let (caption, length) = match self.is_speaking() {
            true => (self.said(), self.place.line.len()),
            false => ("Pad: walk   Cross: attack   Triangle: weapon", 44),
        };
        let left = (320 - length as u16 * LETTER_WIDTH) / 2;
        _ = Text::new(target, left, LAST_LINE - 4, [128; 3]).write_str(caption);
    }
}

/// Subtracts from the whole picture.
fn darken(target: &mut Target, level: u32) {
    const SUBTRACT_AND_DITHER: u32 = 0xE100_0240;
    const TRANSLUCENT_RECTANGLE: u32 = 0x6200_0000;
    if level > 0 {
        let veil = [
            SUBTRACT_AND_DITHER,
            TRANSLUCENT_RECTANGLE | level * 0x01_0101,
            0,
            240 << 16 | 320,
        ];
        target.push(0, &veil).unwrap();
    }
}
