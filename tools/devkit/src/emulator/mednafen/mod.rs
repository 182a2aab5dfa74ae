//! Runs programs in Mednafen, in a window or headless.

mod movie;
mod recording;
mod run;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use image::RgbImage;

use super::{Machine, Video, keyboard};
use crate::{Program, paths};
use movie::{Codec, Movie};
use recording::Recording;
use run::Run;

/// Each package manager's command that installs Mednafen without asking, and whether it needs root.
const INSTALLERS: [(&[&str], bool); 5] = [
    (
        &[
            "apt-get",
            "install",
            "-y",
            "--no-install-recommends",
            "mednafen",
        ],
        true,
    ),
    (&["dnf", "install", "-y", "mednafen"], true),
    (&["pacman", "-S", "--noconfirm", "mednafen"], true),
    (&["zypper", "install", "-y", "mednafen"], true),
    (&["brew", "install", "mednafen"], false),
];

pub struct Mednafen {
    pub program: PathBuf,
    pub machine: Machine,
}

/// What a headless run saw.
pub struct Recorded {
    /// Each is 320x240.
    pub frames: Vec<RgbImage>,
    /// What the program printed meanwhile.
    pub lines: Vec<String>,
}

impl Mednafen {
    /// Finds Mednafen. If it is missing, the error gives the command that installs it.
    pub fn find() -> Result<Self> {
        if let Some(program) = paths::program("mednafen") {
            let machine = Machine::default();
            return Ok(Self { program, machine });
        }
        let Some((command, needs_root)) = Self::installer() else {
            bail!(
                "Mednafen is not installed. Get it from https://mednafen.github.io and put it on the PATH"
            );
        };
        let sudo = if needs_root { "sudo " } else { "" };
        bail!(
            "Mednafen is not installed. This installs it:\n\n    {sudo}{}",
            command.join(" ")
        )
    }

    /// The command that installs Mednafen on this system, and whether it needs root.
    pub fn installer() -> Option<(&'static [&'static str], bool)> {
        (INSTALLERS.into_iter()).find(|(command, _)| paths::program(command[0]).is_some())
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
        let awaited = format!("a line that starts with \"{marker}\"");
        while !run
            .poll(&awaited)?
            .is_some_and(|line| line.starts_with(marker))
        {}
        Ok(run.lines())
    }

    /// Runs a program headless, and keeps every `step`th video frame of a range.
    pub fn record(&self, program: &Program, frames: Range<usize>, step: usize) -> Result<Recorded> {
        self.record_frames(program, frames.step_by(step).collect())
    }

    /// Runs a program headless, and keeps the video frames of these numbers, which ascend. Frame 0
    /// is the first that is not all black.
    pub fn record_frames(&self, program: &Program, frames: Vec<usize>) -> Result<Recorded> {
        let last = u32::try_from(frames.last().copied().unwrap_or(0))?;
        let timeout = Duration::from_secs(120) + Duration::from_millis(500) * last;
        let mut run = Run::start(self, program, true, timeout)?;
        let movie = Movie::new(run.movie(), Codec::BEST, self.machine.video);
        let mut recording = Recording::new(movie, frames);
        while !recording.catch_up()? {
            run.poll(match recording.has_picture() {
                true => "the last frame",
                false => "a picture",
            })?;
        }
        run.drain()?;
        Ok(Recorded {
            frames: recording.into_frames(),
            lines: run.lines(),
        })
    }

    /// Runs a program in a window until the user closes it, and passes on each line that it prints.
    pub fn play(&self, program: &Program, print: &dyn Fn(&str)) -> Result<()> {
        // It keeps memory cards and settings here, apart from those of the user's own Mednafen.
        let mut command = self.windowed(&paths::cache()?.join("mednafen"))?;
        eprintln!("{} Esc quits.", keyboard::help());
        command
            .args(["-psx.videoip", "0"])
            .arg(program.boot_file()?);
        run::watch(&mut command, program, print)
    }

    /// The command for a window with the keyboard as the pad. It lacks the file to run.
    pub fn windowed(&self, home: &Path) -> Result<Command> {
        let mut command = self.command(home)?;
        for binding in keyboard::BINDINGS {
            let button = binding.button.to_lowercase();
            command.arg(format!("-psx.input.port1.gamepad.{button}"));
            command.arg(format!("keyboard 0x0 {}", binding.sdl_scancode));
        }
        Ok(command)
    }

    fn command(&self, home: &Path) -> Result<Command> {
        let bios = home.join("bios.bin");
        paths::write(&bios, self.machine.bios_image()?)?;
        let region = match self.machine.video {
            Video::Ntsc => "na",
            Video::Pal => "eu",
        };
        let mut command = Command::new(&self.program);
        command.env("MEDNAFEN_HOME", home);
        // On Windows it would otherwise report errors in dialogs.
        command.env("MEDNAFEN_NOPOPUPS", "1");
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        // A disc with no licence sectors shows neither its system nor its region.
        command.args(["-force_module", "psx", "-psx.region_autodetect", "0"]);
        command.args(["-psx.region_default", region, "-psx.bios_sanity", "0"]);
        command.arg(format!("-psx.bios_{region}")).arg(bios);
        // This level prints what the program passes to `putchar`.
        command.args(["-psx.dbg_level", "2", "-sound", "0"]);
        Ok(command)
    }
}
