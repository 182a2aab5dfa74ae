//! Counts the cycles of each level of detail of every built-in model, for `cargo xtask bench` and
//! `cargo xtask cycles`. A model whose name starts with `crowd` is also drawn as a crowd.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

// Of the benchmark's scene, this needs only the timing.
#[allow(dead_code)]
#[path = "bench/crowd.rs"]
mod rows;

use core::hint::black_box;

use console::clock::Stopwatch;
use console::frames::{Frames, upload_textures};
use console::{entry, println, take_static};
use hmd8::math::{Fixed, Placement, Vec3};
use hmd8::{Affine, Instance, Micros, Model, Play, Player};
use psx_demo::bounds::{Bounds, opening_clip};
use psx_demo::crowd::Tally;
use psx_demo::models::MODELS;
use psx_demo::profile;

hmd8::mend_space!(24576);
entry!(run);

/// Three quarters of a frame at 30 fps.
const MOST_CYCLES: u32 = 1_132_000 / 4 * 3;
const MOST_MEMBERS: usize = 96;
const USUAL_CROWD: usize = 32;
/// The first two fill the pipeline.
const FRAMES: u32 = 2 + 24;

type Crowd<'a> = psx_demo::crowd::Crowd<'a, MOST_MEMBERS>;

fn run() -> ! {
    let frames = &mut Frames::take([40, 40, 56]);
    let scratch = take_static!([Affine; 256] = [Affine::IDENTITY; 256]);
    for file in MODELS {
        let (name, model) = (file.name, file.load().expect("a model does not load"));
        for level in 0..model.lod_count() {
            let totals = rows::Crowd::new(&model, scratch).time(frames, &model.lod(level));
            println!("{name}.{level} cycles={}", totals.cycles / totals.instances);
        }
        if name.starts_with("crowd") {
            time_crowds(name, &model, frames, scratch);
        }
    }
    println!("done");
    loop {
        console::display::wait_vblank();
    }
}

fn time_crowds(name: &str, model: &Model, frames: &mut Frames, scratch: &mut [Affine]) {
    let clip = opening_clip(model);
    let bounds = Bounds::of(model, clip, scratch);
    let instance = Instance::new(upload_textures(model).expect("the textures do not fit"));
    let crowd = |count: usize, tolerance: Option<i32>| {
        let player = Player::new(Play::new(clip).looped());
        let mut crowd = Crowd::new(model, &bounds, (instance, player), count);
        if let Some(pixels) = tolerance {
            crowd.renderer.lod_tolerance = Fixed::from_num(pixels);
        }
        crowd
    };
    let tolerances = [
        ("with_lods", None),
        ("with_lods_within_2_pixels", Some(2)),
        ("without_lods", Some(0)),
    ];
    for (label, tolerance) in tolerances {
        let Timing { worst, tally, .. } = time(&mut crowd(USUAL_CROWD, tolerance), frames, scratch);
        // The cycles grow almost in step with the count, so the largest is just below this.
        let mut largest = (USUAL_CROWD * (MOST_CYCLES / 100) as usize / (worst / 100) as usize + 2)
            .min(MOST_MEMBERS);
        while largest > 2 && !time(&mut crowd(largest, tolerance), frames, scratch).holds() {
            largest -= 1;
        }
        let [first, second, third, ..] = tally.at_lod;
        println!(
            "{name}.{label} worst={worst} triangles={} largest={largest} lod0={first} lod1={second} lod2={third}",
            tally.triangles
        );
    }
    // Each from a cold instruction cache, which drawing the crowd has left.
    let (mut small, mut calls) = (crowd(2, None), [0; 2]);
    for (index, cycles) in calls.iter_mut().enumerate() {
        _ = small.draw(Micros(0), scratch, &mut frames.begin());
        let (placement, watch) = (
            Placement::at(Vec3::X * small.renderer.camera.far),
            Stopwatch::start(),
        );
        match index {
            0 => _ = black_box(small.renderer.choose_lod(model, black_box(&placement), 0)),
            _ => _ = black_box(model.lod(black_box(2))),
        }
        *cycles = watch.cycles();
    }
    println!("{name}.calls choose_lod={} lod={}", calls[0], calls[1]);
    let mut profiled = crowd(USUAL_CROWD, None);
    for _ in profile::rounds(8) {
        let mut target = frames.begin();
        _ = profile::during(|| profiled.draw(Micros::NTSC_FRAME * 2, scratch, &mut target));
        frames.submit(1);
    }
    profile::report(name);
}

#[derive(Default)]
struct Timing {
    /// The worst frame's cycles, from clearing the table to the last packet.
    worst: u32,
    /// The last frame's.
    tally: Tally,
    /// The most fields that a frame stayed on screen, which counts the GPU's time too.
    fields: u16,
}

impl Timing {
    /// Whether it keeps 30 fps with a quarter of the CPU left.
    fn holds(&self) -> bool {
        self.worst <= MOST_CYCLES && self.fields <= 2
    }
}

fn time(crowd: &mut Crowd, frames: &mut Frames, scratch: &mut [Affine]) -> Timing {
    let mut timing = Timing::default();
    for frame in 0..FRAMES {
        let watch = Stopwatch::start();
        let mut target = frames.begin();
        let tally = crowd.draw(Micros::NTSC_FRAME * 2, scratch, &mut target);
        let (cycles, tally) = (watch.cycles(), tally.expect("the crowd cannot be drawn"));
        assert!(tally.dropped == 0, "the packet memory is full");
        (timing.worst, timing.tally) = (timing.worst.max(cycles), tally);
        let fields = frames.submit(2);
        timing.fields = timing.fields.max(if frame < 2 { 0 } else { fields });
        if !timing.holds() && frame >= 2 && crowd.count() != USUAL_CROWD {
            break;
        }
    }
    timing
}
