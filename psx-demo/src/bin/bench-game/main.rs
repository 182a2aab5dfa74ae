//! Counts the cycles of a small action game's frames, for `cargo xtask bench`.
//!
//! It is a program of its own so that the runtime's code in it is what such a game links.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod game;

use console::clock::Stopwatch;
use console::frames::{Frames, upload};
use console::{display, entry, println, take_static};
use hmd8::{Aligned, Pool};
use psx_demo::models::{PACKS, POOL_BYTES};
use psx_demo::profile;

use game::{Game, Shot};

const FRAMES: u32 = 32;

hmd8::mend_space!(12288);
entry!(run);

fn run() -> ! {
    let frames = &mut Frames::take([70, 90, 130]);
    let buffer = take_static!(Aligned<[u8; POOL_BYTES]> = Aligned([0; POOL_BYTES]));
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let level = pool.load(PACKS[0].bytes, upload).unwrap();
    let shots = [
        ("third_person", Shot::ThirdPerson),
        ("first_person", Shot::FirstPerson),
        ("melee", Shot::Melee),
    ];
    for (name, shot) in shots {
        let mut game = Game::new(&pool, level, shot);
        let (mut cycles, mut worst, mut gpu) = (0, 0, 0);
        for _ in 0..FRAMES {
            let mut target = frames.begin();
            let watch = Stopwatch::start();
            game.frame(&mut target);
            let taken = watch.cycles();
            (cycles, worst) = (cycles + taken, worst.max(taken));
            frames.submit(1);
            let watch = Stopwatch::start();
            display::finish();
            gpu += watch.cycles();
        }
        let (submitted, drawn, hits) = (game.counts.submitted, game.counts.drawn, game.hits);
        println!(
            "{name} cycles={cycles} worst={worst} gpu={gpu} frames={FRAMES} submitted={submitted} drawn={drawn} hits={hits}"
        );
    }
    for (name, shot) in shots {
        let mut game = Game::new(&pool, level, shot);
        for _ in profile::rounds(FRAMES) {
            let mut target = frames.begin();
            profile::during(|| game.frame(&mut target));
        }
        profile::report(name);
    }
    println!("done");
    loop {
        display::wait_vblank();
    }
}
