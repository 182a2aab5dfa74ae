//! A character that walks in a circle. Cross attacks, and Circle loads the next level from the disc,
//! as does each lap.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use core::fmt::Write;

use console::cd::{Cd, Sector};
use console::frames::{upload, upload_textures};
use console::levels::LevelLoader;
use console::pad::{Button, Pad};
use console::text::Text;
use console::{println, take_frames, take_static};
use hmd8::math::{Angle, Rotation, Vec3};
use hmd8::{Affine, Aligned, Camera, ClipId, Instance, Micros, Model, Play, Player, Pool};
use hmd8::{Projection, Renderer, Textures};

mod hero {
    include!(concat!(env!("OUT_DIR"), "/hero.rs"));
}
mod levels {
    include!(concat!(env!("OUT_DIR"), "/levels.rs"));
}

const PACKS: [&str; 2] = ["meadow.pack", "den.pack"];
const POOL_BYTES: usize = levels::POOL_BYTES;

hmd8::mend_space!(12288);
console::entry!(run);

fn run() -> ! {
    let mut frames = take_frames!(slots: 2048, packet_words: 24_000, background: [32, 40, 64]);
    let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
    let (eye, centre) = (Vec3::from_ints(130, 60, -30), Vec3::from_ints(0, 26, -30));
    renderer.camera.look_at(eye, centre);
    renderer.lend_scratchpad = true;
    let mut scratch = [Affine::IDENTITY; hero::SCRATCH_LEN + levels::SCRATCH_LEN];

    let model = Model::from_bytes(hero::BYTES).unwrap();
    let mut instance = Instance::new(upload_textures(&model).unwrap());
    let mut player = Player::new(hero::clip::WALK);
    let (mut pad, mut heading) = (Pad::default(), Angle::ZERO);

    // The first level is in the program, so that the game starts at once. The rest are on the disc.
    let memory = take_static!(Aligned<[u8; POOL_BYTES]> = Aligned([0; POOL_BYTES]));
    let mut pool = Pool::new(&mut memory.0).unwrap();
    let (mut level, mut number) = (pool.load(levels::pack::MEADOW, upload).unwrap(), 0);
    let mut loader = LevelLoader::new(Cd::new(take_static!([Sector; 16] = [Sector::EMPTY; 16])));

    loop {
        println!("level {}", pool.level_name(level).unwrap());
        // Each of these levels has one model, which stands at the back.
        let (id, _) = pool.models(level).next().unwrap();
        let (resident, mut incoming) = pool.split();
        let extra = resident.model(level, id).unwrap();
        let (mut extra_player, mut problem) = (Player::new(ClipId(0)), None);
        let mut extra_instance = Instance::new(Textures::POOLED);
        extra_instance.placement.position = Vec3::from_ints(-50, 0, -90);

        let next = loop {
            let elapsed = frames.elapsed();
            pad.poll();
            if pad.pressed(Button::Cross) {
                let attack = Play::new(hero::clip::ATTACK).fading(Micros::from_millis(150));
                player.play_layer(hero::bone::CHEST, attack);
            }
            let step = player.advance(&model, elapsed);
            if step.events().any(|event| event.id == hero::event::FOOTSTEP) {
                println!("footstep");
            }
            let ended_lap;
            (heading.0, ended_lap) = heading.0.overflowing_add((elapsed.0 / 84) as u16);
            instance.placement.position = instance.placement.apply(step.root_motion().offset);
            instance.placement.rotation = Rotation::yaw(heading);
            extra_player.advance(&extra, elapsed);

            let mut target = frames.begin();
            for (model, player, instance) in [
                (&model, &player, &instance),
                (&extra, &extra_player, &extra_instance),
            ] {
                let posture = player.posture(model, &mut scratch).unwrap();
                let drawn = renderer.draw(model, &posture, instance, &mut target);
                assert!(drawn.unwrap().dropped == 0, "raise packet_words");
            }
            let next_pack = PACKS[(number + 1) % PACKS.len()];
            let mut text = Text::new(&mut target, 8, 12, [128; 3]);
            _ = match problem {
                Some(problem) => write!(text, "{next_pack}: {problem}"),
                None if loader.is_loading() => write!(text, "loading {next_pack}"),
                None => text.write_str(PACKS[number]),
            };

            if (ended_lap || pad.pressed(Button::Circle)) && !loader.is_loading() {
                loader.start(next_pack, &mut incoming);
                problem = None;
            }
            let loaded = loader.step(&mut incoming);
            frames.submit(2);
            match loaded {
                Ok(Some(next)) => break next,
                Ok(None) => {}
                Err(error) => {
                    println!("{next_pack}: {error}");
                    problem = Some(error);
                }
            }
        };
        pool.release(level);
        (level, number) = (next, (number + 1) % PACKS.len());
    }
}
