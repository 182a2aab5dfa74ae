//! Checks the viewer's controls, with real key presses in Mednafen's window.

use anyhow::{Result, ensure};
use hmd8_devkit::paths;
use hmd8_devkit::viewer::Content;

use crate::console::{self, Console};
use crate::steps::Outcome;
use crate::window::Window;
use crate::{emulator, golden};

/// The keys to hold, the start of the line that the viewer must then print, and a part of that line.
const PRESSES: [(&str, &str, &str); 16] = [
    ("Left", "Steering", "around: -16"),
    ("Up", "Steering", "over: 16"),
    ("w", "Steering", "away: -16"),
    ("x", "NextClip", "attack"),
    ("z", "NextShading", "Gouraud"),
    ("a", "NextBody", "body 1"),
    ("d", "NextSkin", "skin 1"),
    ("s", "NextOverlay", "Hitboxes"),
    ("Return", "Pause", "paused"),
    ("Tab+z", "Step", "paused"),
    ("Tab+c", "Talk", "talking"),
    ("Tab+x", "Crowd", "x8"),
    ("Tab+s", "Help", "fox-palettes"),
    ("c", "Showing", "fox-tracks"),
    ("Return", "Pause", "paused"),
    ("c", "Level", "meadow"),
];

/// Runs the check as a step of `cargo xtask test`. Outside CI, a missing tool only skips it.
pub fn step() -> Result<Outcome> {
    match require_tools() {
        Err(missing) if std::env::var_os("CI").is_none() => {
            Ok(Outcome::Skipped(missing.to_string()))
        }
        _ => run().map(Outcome::from),
    }
}

fn require_tools() -> Result<()> {
    for name in ["Xvfb", "xdotool"] {
        ensure!(paths::program(name).is_some(), "{name} is not installed");
    }
    Ok(())
}

pub fn run() -> Result<()> {
    require_tools()?;
    let content = Content {
        models: console::named_files(&golden::fixtures()[..2])?,
        levels: console::named_files(&golden::packs())?,
        route: vec![0, 1, 2],
        pool_bytes: golden::POOL_BYTES,
    };
    let program = Console::get()?.viewer(&content)?;
    let window = Window::open(&emulator::mednafen()?, &program)?;
    // With no window manager, keys go to the window under the pointer.
    window.xdotool(&["mousemove", "512", "384"])?;
    window.line("Showing")?;
    for (keys, action, shown) in PRESSES {
        // Held until the program answers, so that a slow machine cannot miss them.
        window.xdotool(&["keydown", keys])?;
        let line = window.line(action)?;
        window.xdotool(&["keyup", keys])?;
        ensure!(
            line.contains(shown),
            "after {keys} the viewer should show {shown}, but says: {line}"
        );
    }
    Ok(())
}
