//! Counts the cycles of single calls, for `cargo xtask bench`.
//!
//! The built-in files are the mannequin with tracks and with bone palettes, the models of the
//! `acting` module, and the game's pack.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod acting;
mod calls;
mod timing;

use console::frames::Frames;
use console::{entry, println, take_static};
use hmd8::Affine;
use psx_demo::models::MODELS;

hmd8::mend_space!(12288);
entry!(run);

fn run() -> ! {
    let frames = &mut Frames::take([40, 40, 56]);
    let scratch = take_static!([Affine; 64] = [Affine::IDENTITY; 64]);
    calls::maths();
    for (kind, file) in ["tracks", "palettes"].into_iter().zip(MODELS) {
        calls::character(kind, &file.load().expect("a model does not load"), scratch);
    }
    acting::all(frames, scratch);
    calls::pooled(frames, scratch);
    println!("done");
    loop {
        console::display::wait_vblank();
    }
}
