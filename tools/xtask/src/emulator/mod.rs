//! Runs programs in Mednafen.

mod install;
mod keys;
mod recording;
mod run;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use image::RgbImage;

use crate::console::Program;
use crate::paths;
pub use keys::Window;
use recording::Recording;
use run::Run;

/// Each of the pad's buttons, the key for it, and that key's SDL scancode.
const KEYS: [(&str, &str, u8); 14] = [
    ("up", "Up", 82),
    ("down", "Down", 81),
    ("left", "Left", 80),
    ("right", "Right", 79),
    ("cross", "X", 27),
    ("circle", "C", 6),
    ("square", "Z", 29),
    ("triangle", "S", 22),
    ("l1", "Q", 20),
    ("r1", "W", 26),
    ("l2", "A", 4),
    ("r2", "D", 7),
    ("start", "Enter", 40),
    ("select", "Tab", 43),
];

pub struct Mednafen {
    program: PathBuf,
    bios: PathBuf,
}

/// What [`Mednafen::record`] saw.
pub struct Recorded {
    /// 320x240.
    pub frames: Vec<RgbImage>,
    /// What the program printed meanwhile.
    pub lines: Vec<String>,
}

impl Mednafen {
    /// Finds Mednafen, or installs it where that is allowed.
    pub fn get(bios: PathBuf) -> Result<Self> {
        let len = std::fs::metadata(&bios).map_or(0, |metadata| metadata.len());
        ensure!(
            len == 512 * 1024,
            "{} is not a BIOS image of 512 KiB",
            bios.display()
        );
        Ok(Self {
            program: install::mednafen()?,
            bios: std::path::absolute(bios)?,
        })
    }

    /// Runs a program headless until it prints a line that starts with `marker`, and returns the
    /// lines up to and including that one. A panic or a CPU exception is an error.
    pub fn run_until(
        &self,
        program: &Program,
        marker: &str,
        timeout: Duration,
    ) -> Result<Vec<String>> {
        let mut run = Run::start(self, program, false, timeout)?;
        while !run
            .poll(&format!("a line that starts with \"{marker}\""))?
            .is_some_and(|line| line.starts_with(marker))
        {}
        Ok(run.lines())
    }

    /// Runs a program headless, and keeps every `step`th video frame of a range. There are 60 a
    /// second, counted from the first that is not all black.
    pub fn record(&self, program: &Program, frames: Range<usize>, step: usize) -> Result<Recorded> {
        let timeout =
            Duration::from_secs(60) + Duration::from_millis(500) * frames.end.try_into()?;
        let mut run = Run::start(self, program, true, timeout)?;
        let mut recording = Recording::new(run.movie(), frames, step);
        while !recording.catch_up()? {
            run.poll(if recording.has_picture() {
                "the last frame"
            } else {
                "a picture"
            })?;
        }
        Ok(Recorded {
            frames: recording.into_frames(),
            lines: run.lines(),
        })
    }

    /// Runs a program in a window until the user closes it.
    pub fn play(&self, program: &Program) -> Result<()> {
        let mut command = self.windowed(&paths::output("mednafen")?);
        let keys = KEYS[4..]
            .iter()
            .map(|(button, key, _)| format!("{key} = {button}"));
        eprintln!(
            "Keys: arrows = d-pad, {}. Esc quits.",
            Vec::from_iter(keys).join(", ")
        );
        run::watch(
            command.args(["-psx.videoip", "0"]).arg(&program.exe),
            program,
        )
    }

    /// With the keyboard as the pad.
    fn windowed(&self, home: &Path) -> Command {
        let mut command = self.command(home);
        for (button, _, scancode) in KEYS {
            command
                .arg(format!("-psx.input.port1.gamepad.{button}"))
                .arg(format!("keyboard 0x0 {scancode}"));
        }
        command
    }

    fn command(&self, home: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command
            .env("MEDNAFEN_HOME", home)
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        command.args([
            "-sound",
            "0",
            "-psx.region_autodetect",
            "0",
            "-psx.region_default",
            "na",
        ]);
        // This level prints what the program passes to `putchar`.
        command
            .args([
                "-psx.dbg_level",
                "2",
                "-psx.bios_sanity",
                "0",
                "-psx.bios_na",
            ])
            .arg(&self.bios);
        command
    }
}
