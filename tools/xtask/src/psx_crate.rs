//! Runs the example that uses the `psx` crate in place of `hmd8-console`.

use anyhow::{Result, ensure};
use image::RgbImage;

use crate::console::Console;
use crate::{emulator, golden, paths};

pub fn check() -> Result<()> {
    let program = Console::get()?.build("psx-crate", &golden::fixtures()[1..2])?;
    // This includes that crate's own panic handler.
    program.check_hazards()?;
    let frames = emulator::mednafen()?.record(&program, 30..51, 20)?.frames;
    let [first, second] = &frames[..] else {
        anyhow::bail!("{} frames were recorded", frames.len());
    };
    let path = paths::output("")?.join("psx-crate.png");
    second.save(&path)?;
    let path = path.display();
    ensure!(golden::orange_pixels(second) > 500, "{path} shows no fox");
    ensure!(first != second, "the game hangs at {path}");
    // Ten letters have about 20 pixels each, and a space has none. A model's texels fit neither.
    let (all, space) = (white_pixels(second, 8..104), white_pixels(second, 41..47));
    ensure!(
        (120..400).contains(&all) && space == 0,
        "{path} has no legible text: {all}, {space}"
    );
    Ok(())
}

fn white_pixels(frame: &RgbImage, columns: std::ops::Range<u32>) -> usize {
    let pixels = columns.flat_map(|x| (8..32).map(move |y| frame.get_pixel(x, y)));
    pixels
        .filter(|pixel| pixel.0.iter().all(|&channel| channel > 200))
        .count()
}
