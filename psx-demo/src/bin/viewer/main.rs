//! The viewer of `hmd8 view`. It shows each model, and then goes through the levels on its disc.
//! Until a button is pressed, it works the controls itself.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod autoplay;
mod content;
mod controls;
mod cost;
mod crowd_view;
mod error;
mod hud;
mod level_view;
mod model_view;
mod orbit;
mod overlay;
mod screen;

use console::cd::{Cd, Sector};
use console::levels::LevelLoader;
use console::{println, take_static};
use hmd8::Pool;
use hmd8::hma1::Affine;

use autoplay::Autoplay;
use content::Content;
use controls::Action;
use error::ViewError;
use level_view::LevelView;
use model_view::ModelView;
use screen::Screen;

hmd8::mend_space!(24576);
console::entry_points!({
    // SAFETY: this is the first thing that the program does.
    let (content, pool_memory) = unsafe {
        let attached = Content::take();
        console::start();
        attached
    };
    run(content, pool_memory)
});

fn run(content: Content, pool_memory: &mut [u8]) -> ! {
    let mut screen = Screen::take();
    let scratch = take_static!([Affine; 512] = [Affine::IDENTITY; 512]);
    let mut loader = LevelLoader::new(Cd::new(take_static!([Sector; 16] = [Sector::EMPTY; 16])));
    loop {
        // With nothing attached, the first model is the error that says so.
        for index in 0..content.models.max(usize::from(content.levels == 0)) {
            show_model(content, index, &mut screen, scratch);
        }
        if content.levels > 0 {
            let view = LevelView::new(content, Pool::new(pool_memory).unwrap(), &mut loader);
            show_levels(view, content.models > 0, &mut screen, scratch);
        }
    }
}

/// Returns when the next model is asked for.
fn show_model(content: Content, index: usize, screen: &mut Screen, scratch: &mut [Affine]) {
    let item = content.model(index);
    let name = item.map_or("viewer", |item| item.name);
    let mut view =
        (item.ok_or(ViewError::NoModels)).and_then(|item| ModelView::open(item, content, scratch));
    match &view {
        Ok(view) => println!("Showing {view}"),
        Err(error) => println!("{name}: {error}"),
    }
    let mut autoplay = Autoplay::for_model(view.is_ok(), content.models + content.levels > 1);
    loop {
        let input = screen.poll(&mut autoplay);
        match (input.action, &mut view) {
            (Some(Action::NextModel), _) => return,
            (Some(action), Ok(view)) => {
                view.act(action, scratch);
                println!("{action:?}: {view}");
            }
            _ => {}
        }
        screen.draw(|target| {
            let drawn = view.as_mut().map_err(|error| *error).and_then(|view| {
                view.steer(input.steering, input.fields);
                let cost = view.draw(input.elapsed, scratch, target)?;
                hud::status(
                    target,
                    view,
                    cost,
                    input.fields,
                    view.model.resident_bytes(),
                );
                Ok(())
            });
            if let Err(error) = drawn {
                hud::error(target, name, error);
            }
        });
    }
}

/// Goes round the levels. If it `has_models` to go back to, it returns after the last.
fn show_levels(mut view: LevelView, has_models: bool, screen: &mut Screen, scratch: &mut [Affine]) {
    let mut autoplay = Autoplay::for_levels();
    loop {
        let input = screen.poll(&mut autoplay);
        match input.action {
            Some(Action::NextModel) if view.is_at_the_end() && has_models => return,
            Some(action) => view.act(action),
            None => {}
        }
        screen.draw(|target| {
            view.orbit.steer(input.steering, input.fields);
            match view.draw(input.elapsed, scratch, target) {
                Ok(cost) => hud::status(target, &view, cost, input.fields, view.pool.used()),
                Err(error) => hud::error(target, view.name(), error),
            }
            hud::pool(target, &view.pool, view.level_bytes);
            view.load_some(scratch);
        });
    }
}
