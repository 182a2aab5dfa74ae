//! Draws one polygon, which the pad moves.
#![no_std]
#![no_main]

use psx_demo::models::MODELS;
use psx_demo::platform::clock::Stopwatch;
use psx_demo::platform::display::{self, Display, Rect};
use psx_demo::platform::pad::{Button, Pad};
use psx_demo::{entry, println};

entry!(run);

fn run() -> ! {
    for model in MODELS {
        println!("{}: {} bytes", model.name, model.bytes().len());
    }
    for fields in [1, 2, 60, 200] {
        display::wait_vblank();
        let watch = Stopwatch::start();
        (0..fields).for_each(|_| display::wait_vblank());
        println!("{fields} fields: {} cycles", watch.cycles());
    }
    let mut display = Display::new([24, 32, 64]);
    display::upload(
        Rect {
            corner: [320, 0],
            size: [3, 1],
        },
        &[0x1F, 0, 0xE0, 3, 0, 0x7C],
    );
    let mut pad = Pad::default();
    let mut lists = [[0_u32; 16]; 2];
    let mut x = 160;
    for frame in 0_usize.. {
        pad.poll();
        x = x + u32::from(pad.held(Button::Right)) - u32::from(pad.held(Button::Left));
        if pad.pressed(Button::Cross) {
            panic!("cross at {x}");
        }
        let list = &mut lists[frame % 2];
        *list = [
            0x0FFF_FFFF,
            0x3000_00FF,
            20 << 16 | x,
            0xFF00,
            220 << 16 | 40,
            0xFF_0000,
            220 << 16 | 280,
            0x68FF_FFFF,
            0,
            0x68FF_FFFF,
            239 << 16 | 319,
            0xE100_0105,
            0x6580_8080,
            5 << 16 | 5,
            0,
            1 << 16 | 3,
        ];
        display.flip(2);
        // SAFETY: the other list is the one that is written until the next flip.
        unsafe { display.draw(list.as_ptr()) };
    }
    unreachable!()
}
