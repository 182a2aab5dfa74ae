//! The game: a hero and eight enemies in a yard, written with the calls that a tutorial teaches.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{
    Affine, BoneId, Camera, ClipId, Figure, Level, Micros, Model, Play, Player, Pool, Projection,
    Ray, Renderer, Target,
};
use psx_demo::stage::{Character, Counts, Stage, at};

const STEP: Micros = Micros(2 * Micros::NTSC_FRAME.0);
const ENEMIES: usize = 8;
const BARRELS: [(i32, i32); 4] = [(60, -70), (90, 85), (220, -40), (240, 120)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shot {
    /// From behind the hero, with every enemy in view.
    ThirdPerson,
    /// From the hero's eyes, with a shotgun that fires every eighth frame.
    FirstPerson,
    /// The same, with the enemies close enough to touch the camera.
    Melee,
}

pub struct Game<'a> {
    shot: Shot,
    frame: usize,
    renderer: Renderer,
    /// The hero, enemy, yard, barrel, knife and shotgun.
    models: [Model<'a>; 6],
    /// Walk and attack.
    clips: [ClipId; 2],
    chest: BoneId,
    hero: Character,
    enemies: [Character; ENEMIES],
    shotgun: Player,
    pub counts: Counts,
    pub hits: u32,
}

impl<'a> Game<'a> {
    pub fn new(pool: &'a Pool, level: Level, shot: Shot) -> Self {
        let models = ["hero", "enemy", "yard", "barrel", "knife", "shotgun"].map(|name| {
            pool.model(level, pool.find_model(level, name).unwrap())
                .unwrap()
        });
        let clips = ["walk", "attack"].map(|name| models[0].find_clip(name).unwrap());
        let enemy = |index: usize| {
            let (row, column) = (index as i32 / 4, index as i32 % 4);
            let position = match shot {
                Shot::Melee => Vec3::from_ints(
                    38 + 40 * row + 5 * column,
                    0,
                    (column * 2 - 3) * (11 + 8 * row),
                ),
                _ => Vec3::from_ints(150 + 90 * row, 0, (column * 2 - 3) * (22 + 14 * row)),
            };
            let mut enemy = Character::new(clips[0], position);
            (enemy.player).advance(&models[1], Micros::from_millis(137 * index as u32));
            enemy
        };
        let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
        renderer.lend_scratchpad = true;
        Self {
            shot,
            frame: 0,
            renderer,
            clips,
            chest: models[0].find_bone("chest").unwrap(),
            hero: Character::new(clips[0], Vec3::ZERO),
            enemies: core::array::from_fn(enemy),
            shotgun: Player::new(ClipId(0)),
            models,
            counts: Counts::default(),
            hits: 0,
        }
    }

    /// Everything from the game's rules to the linked packets.
    #[inline(never)]
    pub fn frame(&mut self, target: &mut Target) {
        let [hero, enemy, yard, barrel, knife, shotgun] = &self.models;
        let scratch = &mut [Affine::IDENTITY; 48];
        let [walk, attack] = self.clips;
        let fade = Micros::from_millis(150);
        self.frame += 1;

        let heading = Rotation::yaw(Angle((self.frame as u16 * 90).wrapping_sub(1400)));
        self.hero.instance.placement.rotation = heading;
        let at_hero = |x, y| self.hero.instance.placement.apply(Vec3::from_ints(x, y, 0));
        let (eye, ahead) = match self.shot {
            Shot::ThirdPerson => (at_hero(-110, 75), at_hero(60, 25)),
            _ => (at_hero(0, 46), at_hero(200, 30)),
        };
        self.renderer.camera.look_at(eye, ahead);
        let mut stage = Stage::new(self.renderer, target);

        let still = Player::new(ClipId(0));
        let posture = still.posture(yard, scratch).unwrap();
        let mut floor = at(Placement::IDENTITY);
        floor.depth_bias = 120;
        stage.draw(yard, &posture, &floor);
        for (x, z) in BARRELS {
            let posture = still.posture(barrel, scratch).unwrap();
            stage.draw(
                barrel,
                &posture,
                &at(Placement::at(Vec3::from_ints(x, 0, z))),
            );
        }

        let fires = self.shot != Shot::ThirdPerson && self.frame % 8 == 0;
        let bullet = Ray::new(
            eye,
            self.enemies[1]
                .instance
                .placement
                .apply(Vec3::from_ints(0, 30, 0))
                - eye,
            Fixed::const_from_int(600),
        );
        for (index, character) in self.enemies.iter_mut().enumerate() {
            // Each changes its clip once a second, so that about one of them is always cross-fading.
            if (self.frame + 4 * index) % 32 == 0 {
                let next = if character.player.clip() == walk {
                    attack
                } else {
                    walk
                };
                character.player.play(Play::new(next).looped().fading(fade));
            }
            let step = character.advance(enemy, STEP);
            let placement = &mut character.instance.placement;
            placement.rotation = Rotation::facing(-placement.position, Vec3::Y);
            core::hint::black_box(step.events().count());
            if !stage.renderer.may_see(enemy, placement) {
                continue;
            }
            let posture = character.player.posture(enemy, scratch).unwrap();
            let placement = &character.instance.placement;
            stage.draw(enemy, &posture, &character.instance);
            shadow(&mut stage, placement.position);
            if fires
                && Figure::new(enemy, &posture, *placement)
                    .raycast(&bullet)
                    .is_some()
            {
                self.hits += 1;
            }
        }

        if self.shot == Shot::ThirdPerson {
            if self.frame == 8 {
                self.hero
                    .player
                    .play_layer(self.chest, Play::new(attack).fading(fade));
            }
            self.hero.player.advance(hero, STEP);
            let posture = self.hero.player.posture(hero, scratch).unwrap();
            stage.draw(hero, &posture, &self.hero.instance);
            shadow(&mut stage, self.hero.instance.placement.position);
            let figure = Figure::new(hero, &posture, self.hero.instance.placement);
            let grip = figure.attachment(hmd8::AttachmentId(0)).unwrap();
            stage.draw(knife, &still.posture(knife, scratch).unwrap(), &at(grip));
        } else {
            self.shotgun.advance(shotgun, STEP);
            let mut held = Placement::at(eye);
            held.rotation = Rotation::facing(ahead - eye, Vec3::Y);
            let posture = self.shotgun.posture(shotgun, scratch).unwrap();
            stage.draw(shotgun, &posture, &at(held));
        }
        self.counts.submitted += stage.counts.submitted;
        self.counts.drawn += stage.counts.drawn;
    }
}

/// A dark square on the floor, as a game would make it by hand.
#[inline(never)]
fn shadow(stage: &mut Stage, centre: Vec3) {
    const TRANSLUCENT_BLACK_QUAD: u32 = 0x2A00_0000;
    let camera = &stage.renderer.camera;
    let mut packet = [TRANSLUCENT_BLACK_QUAD; 5];
    for (word, (x, z)) in packet[1..]
        .iter_mut()
        .zip([(-9, -9), (9, -9), (-9, 9), (9, 9)])
    {
        match camera.to_screen(centre + Vec3::from_ints(x, 0, z)) {
            Some((x @ -350..670, y @ -135..375)) => *word = x as u16 as u32 | (y as u32) << 16,
            _ => return,
        }
    }
    let slot = camera.slot(centre, stage.target.slots()) + 40;
    stage.target.push(slot, &packet).unwrap();
}
