//! Counts the cycles of posing and drawing, for `cargo xtask bench`.
//!
//! The first four built-in models are one source cooked with bone palettes, with tracks, down to
//! 300 vertices, and as a plain file. Then come the sample at 383 and at 715 triangles.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod crowd;
mod plain;
mod stack;
mod stages;

use console::clock::Stopwatch;
use console::frames::Frames;
use console::{entry, println, take_static};
use hmd8::hma1::Affine;
use hmd8::{Instance, Model, Phase, Player, Shading};
use psx_demo::models::MODELS;
use psx_demo::profile;

use crowd::{Crowd, Totals};
use stages::Keep;

hmd8::mend_space!(24576);
entry!(run);

fn report(name: &str, totals: Totals) {
    let Totals {
        cycles,
        gpu_cycles,
        instances,
        triangles,
        drawn,
    } = totals;
    println!(
        "{name} cycles={cycles} gpu={gpu_cycles} instances={instances} triangles={triangles} drawn={drawn}"
    );
}

fn run() -> ! {
    let frames = &mut Frames::take([40, 40, 56]);
    let scratch = take_static!([Affine; 256] = [Affine::IDENTITY; 256]);
    let [palettes, tracks, small, plain_file, of_383, of_715] = [0, 1, 2, 3, 4, 5].map(|index| {
        let file = MODELS.get(index).expect("the benchmark needs six models");
        file.load().expect("a model does not load")
    });

    let mut crowd = Crowd::new(&palettes, scratch);
    report("lit", crowd.time(frames, &palettes));
    let arrays = take_static!(plain::Arrays = plain::Arrays::NEW);
    report(
        "plain",
        crowd.time_with(frames, |scene, target| {
            plain::draw(&palettes, scene, arrays, target)
        }),
    );
    let copy = take_static!(stages::Copy = stages::Copy::NEW);
    for (name, keep) in [
        ("pose", Keep::Nothing),
        ("projection", Keep::Vertices),
        ("loads", Keep::VerticesAndMatrices),
    ] {
        report(name, crowd.time(frames, &copy.of(MODELS[0].bytes, keep)));
    }
    let mut deepest = 0;
    crowd.time_with(frames, |scene, target| {
        let (bytes, counts) = stack::used_by(|| crowd::draw(&palettes, scene, target));
        deepest = deepest.max(bytes);
        counts
    });
    println!("stack bytes={deepest}");
    println!(
        "crowd triangles={}",
        crowd.largest_at_30_fps(frames, &palettes)
    );
    crowd.renderer.lend_scratchpad = false;
    report("no_scratchpad", crowd.time(frames, &palettes));
    crowd.renderer.lend_scratchpad = true;
    // With the near plane through the middle of each instance.
    let near = crowd.renderer.camera.near;
    crowd.renderer.camera.near = crowd.renderer.camera.far / 2;
    report("clipped", crowd.time(frames, &palettes));
    for _ in profile::rounds(1) {
        crowd.time_with(frames, |scene, target| {
            profile::during(|| crowd::draw(&palettes, scene, target))
        });
    }
    profile::report("clipped");
    crowd.renderer.camera.near = near;
    for (name, shading) in [("unlit", Shading::Unlit), ("gouraud", Shading::Gouraud)] {
        crowd.instance.shading = shading;
        report(name, crowd.time(frames, &palettes));
    }

    for (name, model) in [
        ("tracks", &tracks),
        ("small", &small),
        ("plain_file", &plain_file),
        ("character_383", &of_383),
        ("character_715", &of_715),
    ] {
        report(name, Crowd::new(model, scratch).time(frames, model));
    }
    time_track_bones(frames, &tracks, scratch);
    println!(
        "sizes model={} instance={} vertices={}",
        size_of::<Model>(),
        size_of::<Instance>() + size_of::<Player>(),
        stages::shown_vertices(MODELS[0].bytes),
    );
    let profiled = [
        ("lit", &palettes, Shading::Flat),
        ("gouraud", &palettes, Shading::Gouraud),
        ("tracks", &tracks, Shading::Flat),
        ("plain_file", &plain_file, Shading::Flat),
        ("character_383", &of_383, Shading::Flat),
    ];
    for (name, model, shading) in profiled {
        let mut crowd = Crowd::new(model, scratch);
        crowd.instance.shading = shading;
        for _ in profile::rounds(1) {
            crowd.time_with(frames, |scene, target| {
                profile::during(|| crowd::draw(model, scene, target))
            });
        }
        profile::report(name);
    }
    println!("done");
    loop {
        console::display::wait_vblank();
    }
}

/// Decoding and composing alone, each time after a draw call has had the instruction cache.
fn time_track_bones(frames: &mut Frames, model: &Model, scratch: &mut [Affine]) {
    let mut crowd = Crowd::new(model, scratch);
    let (mut cycles, mut bones) = (0, 0);
    crowd.time_with(frames, |scene, target| {
        let phase = Phase((bones as u16).wrapping_mul(977));
        let watch = Stopwatch::start();
        core::hint::black_box(model.pose_at(scene.player.clip(), phase, 0, scene.scratch));
        cycles += watch.cycles();
        bones += model.scratch_len();
        crowd::draw(model, scene, target)
    });
    println!("track_bones cycles={cycles} bones={bones}");
}
