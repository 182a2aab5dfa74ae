//! Shows the built-in models. The pad chooses what; left alone, it tours the features.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod controls;
mod font;
mod hud;
mod overlay;
mod show;
mod stage;
mod tour;

use console::frames::Frames;
use console::pad::Pad;
use console::{entry, println, take_static};
use hmd8::Micros;
use hmd8::hma1::Affine;

use controls::Action;
use show::Show;
use tour::Tour;

hmd8::mend_space!(2048);
entry!(run);

/// 30 frames a second.
const FIELDS: u16 = 2;

fn run() -> ! {
    let mut frames = Frames::take([0; 3]);
    font::upload();
    let scratch = take_static!([Affine; 512] = [Affine::IDENTITY; 512]);
    let mut show = Show::open(0, scratch);
    let (mut pad, mut tour) = (Pad::default(), Tour::default());
    let (mut fields, mut help) = (FIELDS, false);
    let mut steered = None;
    if let Ok(show) = &show {
        println!("Showing {show}");
    }
    loop {
        let elapsed = Micros::NTSC_FRAME * fields.into();
        pad.poll();
        let (pressed, steering) = (controls::action(&pad), controls::steering(&pad));
        if pressed.is_some() || steering.is_some() {
            tour.stop();
        }
        if let Some(steering) = steering.filter(|_| steering != steered) {
            println!("{steering:?}");
        }
        steered = steering;
        let action = pressed.or_else(|| tour.advance(elapsed, show.as_ref().ok()));
        match (action, &mut show) {
            (Some(Action::NextModel), _) => show = Show::open(Show::index(&show) + 1, scratch),
            (Some(Action::Help), _) => help = !help,
            (Some(action), Ok(show)) => show.act(action, scratch),
            _ => {}
        }
        if let (Some(action), Ok(show)) = (action, &show) {
            println!("{action:?}: {show}");
        }

        let mut target = frames.begin();
        let drawn = show.as_mut().map_err(|fault| *fault).and_then(|show| {
            show.stage
                .steer(steering.unwrap_or(tour.steering()), fields);
            let cost = show.draw(elapsed, scratch, &mut target)?;
            Ok((&*show, cost))
        });
        match drawn {
            Ok((show, cost)) => hud::status(&mut target, show, cost, fields),
            Err(fault) => hud::fault(&mut target, &fault),
        }
        if help {
            hud::help(&mut target);
        }
        fields = frames.submit(FIELDS).min(30);
    }
}
