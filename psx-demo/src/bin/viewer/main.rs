//! Shows the built-in models, and then the built-in levels. The pad chooses what; left alone, it
//! tours the features.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod controls;
mod cost;
mod fault;
mod font;
mod hud;
mod journey;
mod overlay;
mod screen;
mod show;
mod stage;
mod tour;

use console::{entry, println, take_static};
use hmd8::hma1::Affine;
use hmd8::{Aligned, Pool};
use psx_demo::models::{MODELS, PACKS, POOL_BYTES};

use controls::Action;
use journey::Journey;
use screen::Screen;
use show::Show;
use tour::Tour;

hmd8::mend_space!(24576);
entry!(run);

fn run() -> ! {
    let mut screen = Screen::take();
    let scratch = take_static!([Affine; 512] = [Affine::IDENTITY; 512]);
    let buffer = take_static!(Aligned<[u8; POOL_BYTES]> = Aligned([0; POOL_BYTES]));
    loop {
        if !MODELS.is_empty() || PACKS.is_empty() {
            show_models(&mut screen, scratch);
        }
        show_levels(&mut screen, Pool::new(&mut buffer.0).unwrap(), scratch);
    }
}

/// Returns after the last, if there are levels to go on to.
fn show_models(screen: &mut Screen, scratch: &mut [Affine]) {
    let (mut show, mut tour) = (Show::open(0, scratch), Tour::of_a_model());
    if let Ok(show) = &show {
        println!("Showing {show}");
    }
    loop {
        let input = screen.poll(&mut tour, show.is_ok());
        match (input.action, &mut show) {
            (Some(Action::NextModel), _) => match Show::index(&show) + 1 {
                next if next >= MODELS.len() && !PACKS.is_empty() => return,
                next => show = Show::open(next, scratch),
            },
            (Some(action), Ok(show)) => show.act(action, scratch),
            _ => {}
        }
        if let (Some(action), Ok(show)) = (input.action, &show) {
            println!("{action:?}: {show}");
        }

        screen.draw(|target| {
            let drawn = show.as_mut().map_err(|fault| *fault).and_then(|show| {
                show.stage.steer(input.steering, input.fields);
                let cost = show.draw(input.elapsed(), scratch, target)?;
                Ok((&*show, cost))
            });
            match drawn {
                Ok((show, cost)) => {
                    hud::status(
                        target,
                        show,
                        cost,
                        input.fields,
                        show.model.resident_bytes(),
                    );
                }
                Err(fault) => hud::fault(target, &fault),
            }
        });
    }
}

/// Returns after the last, if there are models to go back to.
fn show_levels(screen: &mut Screen, pool: Pool, scratch: &mut [Affine]) {
    let (mut journey, mut tour) = (Journey::new(pool), Tour::of_a_level());
    loop {
        let input = screen.poll(&mut tour, true);
        match input.action {
            Some(Action::NextModel) if journey.is_at_the_end() && !MODELS.is_empty() => return,
            Some(action) => journey.act(action),
            None => {}
        }
        journey.read_sectors(input.fields, scratch);

        screen.draw(|target| {
            journey.stage.steer(input.steering, input.fields);
            match journey.draw(input.elapsed(), scratch, target) {
                Ok(cost) => hud::status(target, &journey, cost, input.fields, journey.pool.used()),
                Err(fault) => hud::fault(target, &fault),
            }
            hud::pool(target, &journey.pool, journey.settled_bytes);
        });
    }
}
