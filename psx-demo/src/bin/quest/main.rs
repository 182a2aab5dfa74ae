//! A small game: a fox fights its way along three roads, which stream in from the disc. It plays
//! itself until a button is pressed. `cargo xtask quest` builds its disc and runs it.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod controls;
mod enemy;
mod game;
mod hero;
mod world;

use console::cd::{Cd, Sector};
use console::clock::Stopwatch;
use console::levels::LevelLoader;
use console::{println, take_frames, take_static};
use hmd8::{Aligned, Pool};
use psx_demo::models::POOL_BYTES;

use controls::Controls;
use game::Game;
use world::PLACES;

hmd8::mend_space!(16384);
console::entry!(run);

/// Each frame stays for two video fields, which is 30 frames a second in NTSC.
const FIELDS: u16 = 2;

fn run() -> ! {
    let mut frames = take_frames!(slots: 1024, packet_words: 30_000, background: [0; 3]);
    let memory = take_static!(Aligned<[u8; POOL_BYTES]> = Aligned([0; POOL_BYTES]));
    let mut pool = Pool::new(&mut memory.0).unwrap();
    let mut loader = LevelLoader::new(Cd::new(take_static!([Sector; 16] = [Sector::EMPTY; 16])));
    let first = loader.load(PLACES[0].pack, &mut pool.split().1);
    let mut level = first.unwrap_or_else(|error| panic!("{}: {error}", PLACES[0].pack));
    let mut controls = Controls::default();
    frames.submit(FIELDS);

    for number in (0..PLACES.len()).cycle() {
        let (place, next) = (&PLACES[number], &PLACES[(number + 1) % PLACES.len()]);
        let ids =
            ["hero", "enemy", place.name, place.prop].map(|name| pool.find_model(level, name));
        let (resident, mut incoming) = pool.split();
        let mut game = Game::new(
            place,
            ids.map(|id| resident.model(level, id.unwrap()).unwrap()),
        );

        // Changing level has a black frame to itself.
        let is_late = frames.submit(FIELDS) > FIELDS;
        let (mut loaded, mut late, mut busiest) = (None, u32::from(is_late), 0);
        while !(game.is_over() && loaded.is_some()) {
            let (watch, elapsed) = (Stopwatch::start(), frames.elapsed());
            game.update(controls.read(&game, elapsed), elapsed);
            game.draw(&mut frames.begin());

            // The next level streams in once the fight is won. A load that fails starts again.
            if game.is_won() && loaded.is_none() && !loader.is_loading() {
                loader.start(next.pack, &mut incoming);
            }
            busiest = busiest.max(watch.cycles());
            match loader.step(&mut incoming) {
                Ok(level) => loaded = loaded.or(level),
                Err(error) => println!("{}: {error}", next.pack),
            }
            late += u32::from(frames.submit(FIELDS) > FIELDS);
        }
        println!(
            "left {}: {late} late frames, busiest {busiest} cycles",
            place.name
        );
        pool.release(core::mem::replace(&mut level, loaded.unwrap()));
    }
    unreachable!()
}
