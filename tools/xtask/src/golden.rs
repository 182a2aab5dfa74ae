//! Compares Mednafen's frames of the gallery with the golden ones, which have been checked by eye.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use image::RgbImage;

use crate::console::Console;
use crate::emulator;
use crate::paths;

/// In the gallery's order.
const PAGES: &[&str] = &[
    "shading",
    "variants",
    "wall",
    "close-up",
    "animation",
    "others",
    "shadows",
    "night",
    "faces",
    "limbs",
    "blends",
    "scrolling",
    "lamps",
    "chrome",
];
const FIELDS: usize = 12;

pub fn fixture(name: &str) -> PathBuf {
    paths::root().join(format!("runtime/tests/fixtures/{name}.hmd8"))
}

/// The committed blobs, which do not change when the cooker does.
pub fn fixtures() -> [PathBuf; 4] {
    ["fox-palettes", "fox-tracks", "fox-plain", "plant"].map(fixture)
}

/// The committed blobs that have controls for a game.
pub fn acting_fixtures() -> Vec<PathBuf> {
    ["fox-face", "fox-nimble", "fountain", "alcove", "orb"]
        .map(fixture)
        .into()
}

/// The committed packs, in an order that their transitions allow.
pub fn packs() -> [PathBuf; 3] {
    let path = |name| paths::root().join(format!("runtime/tests/fixtures/{name}.pack"));
    ["meadow", "den", "ridge"].map(path)
}

/// The budget that [`packs`] were cooked for.
pub const POOL_BYTES: usize = 57_344;

/// With `bless`, the frames become the golden ones.
pub fn run(bless: bool) -> Result<()> {
    let console = Console::get()?;
    let props = ["yard", "shotgun"].map(fixture);
    let program = console.build(
        "gallery",
        &[&fixtures()[..], &props, &acting_fixtures()].concat(),
    )?;
    program.check_hazards()?;
    let mednafen = emulator::mednafen()?;
    let frames = mednafen
        .record(
            &program,
            FIELDS / 2..PAGES.len() * FIELDS - FIELDS / 2 + 1,
            FIELDS,
        )?
        .frames;
    ensure!(
        frames.len() == PAGES.len(),
        "{} pages were recorded",
        frames.len()
    );

    let mut changed = Vec::new();
    for (page, frame) in PAGES.iter().zip(frames) {
        let golden = paths::root().join(format!("psx-demo/golden/{page}.png"));
        if bless {
            frame.save(&golden)?;
        } else if image::open(&golden)
            .with_context(|| golden.display().to_string())?
            .to_rgb8()
            != frame
        {
            let seen = paths::output("golden")?.join(format!("{page}.png"));
            frame.save(&seen)?;
            changed.push(seen.display().to_string());
        }
    }
    ensure!(
        changed.is_empty(),
        "these differ from psx-demo/golden. Look at them, and if they are right run `cargo xtask golden --bless`:\n{}",
        changed.join("\n")
    );
    Ok(())
}

/// Counts the pixels that have the colour of the sample fox.
pub fn orange_pixels(frame: &RgbImage) -> usize {
    let is_orange = |[r, g, b]: [u8; 3]| r > 130 && g > r / 3 && g < r - r / 4 && b < r / 3;
    frame.pixels().filter(|pixel| is_orange(pixel.0)).count()
}
