//! Works the viewer with real key presses.

use anyhow::{Result, ensure};

use crate::console::Console;
use crate::emulator::{Mednafen, Window};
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

pub fn run() -> Result<()> {
    if let Some(missing) = ["Xvfb", "xdotool"]
        .into_iter()
        .find(|name| paths::program(name).is_none())
    {
        ensure!(
            std::env::var_os("CI").is_none(),
            "{missing} is not installed"
        );
        eprintln!("skipped: {missing} is not installed");
        return Ok(());
    }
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
