//! Prints what the console computes, for `cargo xtask test` to hold against the host.
//!
//! A built-in file that is no model lists pose samples for the model before it.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod gte;
mod scratchpad;
mod storm;

use core::hint::black_box;

use console::{entry, println, take_static};
use hmd8::math::Placement;
use hmd8::{Aligned, Camera, ClipId, Micros, Model, Play, Player, Pool, Projection, Renderer};
use hmd8_checks::{DAMAGED_BYTES, Memory, Path, SCENES};
use psx_demo::models::{MODELS, PACKS, POOL_BYTES};

hmd8::mend_space!(24576);
entry!(run);

fn run() -> ! {
    let memory = take_static!(Memory = Memory::NEW);
    storm::start();
    let spoilt = take_static!(Aligned<[u8; DAMAGED_BYTES]> = Aligned([0; DAMAGED_BYTES]));
    gte::compare();
    let mut digest = None;
    let changed = gte::changed_by(gte::ALL, &mut || digest = Some(hmd8_checks::maths()));
    println!("maths {digest:?}, registers changed {changed}");
    let mut model = Model::EMPTY;
    for (index, file) in MODELS.iter().enumerate() {
        let Ok(loaded) = file.load() else {
            let word = |bytes: &[u8]| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
            let samples = file
                .bytes
                .chunks_exact(16)
                .map(|s| [0, 4, 8, 12].map(|at| word(&s[at..])));
            println!(
                "{index} poses {:?}",
                hmd8_checks::poses(&model, samples, &mut memory.scratch)
            );
            continue;
        };
        // The finest level of detail is like any other model, so the coarsest is tested.
        model = loaded.lod(hmd8::MAX_LODS);
        println!(
            "{index} vertices {:?}",
            hmd8_checks::projections(&model, &mut memory.scratch)
        );
        println!("{index} loads {:?}", hmd8_checks::matrix_loads(file.bytes));
        let odd = hmd8_checks::at_odd_address(file.bytes, &mut spoilt.0, &mut memory.scratch);
        println!("{index} at an odd address {odd:?}");
        let limbs = hmd8_checks::limbs(&model, &mut memory.scratch);
        println!("{index} limbs {limbs:?}");
        draw_scenes(&index, &model, memory);
        let mut changed = 0;
        let answers = hmd8_checks::queries(&model, &mut memory.scratch, |ask| {
            changed += gte::changed_by(gte::ALL, ask)
        });
        changed += gte::changed_by(gte::AFTER_ROTATION, &mut || {
            let renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
            black_box(renderer.may_see(&model, &Placement::IDENTITY));
        });
        let mut player = Player::new(ClipId(0));
        player
            .play(Play::new(ClipId::from(model.clip_count() - 1)).fading(Micros::from_millis(90)));
        player.advance(&model, Micros::NTSC_FRAME);
        let promised = if model.has_tracks() {
            gte::AFTER_ROTATION
        } else {
            gte::ALL
        };
        changed += gte::changed_by(promised, &mut || {
            black_box(player.posture(&model, &mut memory.scratch).is_ok());
        });
        println!("{index} queries {answers:?}, registers changed {changed}");
        if file.name.starts_with("fox-")
            || ["plant", "fountain", "alcove", "orb"].contains(&file.name)
        {
            println!(
                "{index} {:?}",
                hmd8_checks::damaged(file.bytes, spoilt, memory)
            );
        }
        if file.name == "fox-tracks" {
            scratchpad::compare(&model, &mut memory.scratch);
        }
    }
    let buffer = take_static!(Aligned<[u8; POOL_BYTES]> = Aligned([0; POOL_BYTES]));
    let (mut pool, mut earlier) = (Pool::new(&mut buffer.0).unwrap(), None);
    for pack in PACKS {
        let level = pool.load(pack.bytes, |_, _| {}).unwrap();
        if let Some(earlier) = earlier.replace(level) {
            pool.release(earlier);
        }
        for (id, name) in pool.models(level) {
            draw_scenes(
                &format_args!("{} {name}", pack.name),
                &pool.model(level, id).unwrap(),
                memory,
            );
        }
    }
    storm::stop();
    println!("done");
    loop {
        console::display::wait_vblank();
    }
}

fn draw_scenes(label: &dyn core::fmt::Display, model: &Model, memory: &mut Memory) {
    for scene in &SCENES {
        for path in Path::ALL {
            println!(
                "{label} {} {path:?} {:?}",
                scene.0,
                scene.draw(model, path, memory)
            );
        }
    }
}
