//! Prints what the console computes, for `cargo xtask test` to hold against the host.
//!
//! A built-in file that is no model lists pose samples for the model before it.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod gte;
mod storm;

use console::{entry, println, take_static};
use hmd8::{Aligned, Model, Pool};
use hmd8_checks::{Memory, Path, SCENES};
use psx_demo::models::{MODELS, PACKS, POOL_BYTES};

hmd8::mend_space!(24576);
entry!(run);

fn run() -> ! {
    let memory = take_static!(Memory = Memory::NEW);
    storm::start();
    gte::compare();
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
        model = loaded;
        println!(
            "{index} vertices {:?}",
            hmd8_checks::projections(&model, &mut memory.scratch)
        );
        println!("{index} loads {:?}", hmd8_checks::matrix_loads(file.bytes));
        draw_scenes(&index, &model, memory);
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
        for path in [Path::Kernel, Path::KernelWithoutScratchpad, Path::Twin] {
            println!(
                "{label} {} {path:?} {:?}",
                scene.0,
                scene.draw(model, path, memory)
            );
        }
    }
}
