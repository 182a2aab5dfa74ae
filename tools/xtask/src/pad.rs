//! Works the viewer with real key presses.

use anyhow::{Result, ensure};

use crate::console::Console;
use crate::emulator::{Mednafen, Window};
use crate::steps::Outcome;
use crate::{golden, paths};

/// Keys to hold, the action that they must cause, and what the viewer must then say it shows.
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
    ("c", "NextModel", "fox-tracks"),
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
    let console = Console::get()?.with_pool(golden::POOL_BYTES);
    let program = console.build(
        "viewer",
        &[&golden::fixtures()[..2], &golden::packs()].concat(),
    )?;
    program.check_hazards()?;
    let window = Window::open(&Mednafen::get(console.boot_rom()?)?, &program)?;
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
