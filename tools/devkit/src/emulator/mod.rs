//! Chooses an emulator from the command line's flags, and runs a program in it.

mod duckstation;
mod keyboard;
mod machine;
mod mednafen;
mod pad_script;
mod screenshot;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::{Program, paths, process};
use duckstation::DuckStation;
pub use machine::{BOOT_ROM, Machine, Video};
pub use mednafen::{Mednafen, Recorded};
pub use pad_script::Press;

const DEFAULT_FRAMES: usize = 120;

/// How to run a program.
#[derive(Clone, clap::Args)]
pub struct RunOptions {
    /// Open no window, and save a picture. This is the default without a display
    #[arg(long)]
    headless: bool,

    /// Run headless for this many video frames from the first picture, 60 to a second in NTSC.
    /// A list, such as 30,60, saves OUT-30.png and OUT-60.png [default: 120]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u16).range(1..))]
    frames: Vec<u16>,

    /// Run headless, and save the last frame as a .png or all of them as a .gif
    #[arg(long, value_name = "OUT.png|OUT.gif", value_parser = picture_path)]
    screenshot: Option<PathBuf>,

    /// Run headless and save no picture, until the program prints a line that starts with this
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["frames", "screenshot"])]
    until: Option<String>,

    /// Fail if that line has not come after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "until")]
    timeout: u64,

    /// Press buttons at these video frames, as in 30:cross,60-120:left+r1
    #[arg(
        long,
        value_name = "PRESSES",
        value_delimiter = ',',
        conflicts_with = "bios"
    )]
    pad: Vec<Press>,

    /// The console's video standard
    #[arg(long, value_enum, default_value_t)]
    video: Video,

    /// Boot from this BIOS, not from our own small ROM
    #[arg(long, value_name = "FILE")]
    bios: Option<PathBuf>,

    /// The emulator [default: Mednafen, or DuckStation if only that is installed]
    #[arg(long, value_name = "mednafen|duckstation|PATH")]
    emulator: Option<PathBuf>,
}

fn picture_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_picture = paths::has_extension(&path, "png") || paths::has_extension(&path, "gif");
    ensure!(is_picture, "it must end in .png or .gif");
    Ok(path)
}

/// An emulator that has been found, and can do what the options ask.
pub struct Emulator<'a> {
    options: &'a RunOptions,
    kind: Kind,
}

enum Kind {
    Mednafen(Mednafen),
    DuckStation(DuckStation),
    /// It is given the file, and nothing else.
    Other(PathBuf),
}

impl RunOptions {
    /// Whether the options leave the choice open, or ask for Mednafen by name.
    pub fn wants_mednafen(&self) -> bool {
        (self.emulator.as_ref())
            .is_none_or(|name| name.as_os_str().eq_ignore_ascii_case("mednafen"))
    }

    /// Finds the emulator. Call it before any long work, so that a missing one is reported at once.
    pub fn emulator(&self) -> Result<Emulator<'_>> {
        let machine = Machine {
            video: self.video,
            bios: self.bios.clone(),
            presses: self.pad.clone(),
        };
        machine.bios_image()?;
        let program = self.find_program()?;
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let is_called = |wanted| name.to_lowercase().contains(wanted);
        let kind = if is_called("mednafen") {
            Kind::Mednafen(Mednafen { program, machine })
        } else {
            ensure!(
                !self.asks_for_headless(),
                "--headless, --frames, --screenshot and --until need Mednafen, not {name}"
            );
            if is_called("duckstation") {
                Kind::DuckStation(DuckStation { program, machine })
            } else {
                ensure!(
                    self.bios.is_none() && self.pad.is_empty() && self.video == Video::default(),
                    "--bios, --pad and --video need Mednafen or DuckStation, not {name}"
                );
                Kind::Other(program)
            }
        };
        Ok(Emulator {
            options: self,
            kind,
        })
    }

    fn find_program(&self) -> Result<PathBuf> {
        let mednafen = || Ok(Mednafen::find()?.program);
        let Some(name) = &self.emulator else {
            let has_window = has_display() && !self.asks_for_headless();
            let duckstation = || DuckStation::find().ok().filter(|_| has_window);
            return mednafen().or_else(|missing| duckstation().ok_or(missing));
        };
        if self.wants_mednafen() {
            mednafen()
        } else if name.as_os_str().eq_ignore_ascii_case("duckstation") {
            DuckStation::find()
        } else {
            which::which(name).with_context(|| format!("--emulator {}", name.display()))
        }
    }

    fn asks_for_headless(&self) -> bool {
        self.headless
            || !self.frames.is_empty()
            || self.screenshot.is_some()
            || self.until.is_some()
    }
}

impl Emulator<'_> {
    /// Runs a program, and passes each line that it prints to `print`. A headless run saves its
    /// picture as `default_picture`, unless the options name another file.
    pub fn run(
        &self,
        program: &Program,
        default_picture: &Path,
        print: &dyn Fn(&str),
    ) -> Result<()> {
        if paths::has_extension(program.path(), "cue") {
            machine::tracks(program.path())?;
        }
        let mednafen = match &self.kind {
            Kind::Mednafen(mednafen) => mednafen,
            Kind::DuckStation(duckstation) => {
                duckstation.machine.check_scriptable(program)?;
                return duckstation.play(program);
            }
            Kind::Other(path) => return process::run(Command::new(path).arg(program.boot_file()?)),
        };
        mednafen.machine.check_scriptable(program)?;
        let options = self.options;
        if has_display() && !options.asks_for_headless() {
            return mednafen.play(program, print);
        } else if let Some(marker) = &options.until {
            let lines =
                mednafen.run_until(program, marker, Duration::from_secs(options.timeout))?;
            lines.iter().for_each(|line| print(line));
            return Ok(());
        }

        let path = options.screenshot.as_deref().unwrap_or(default_picture);
        let mut counts = Vec::from_iter(options.frames.iter().map(|&count| usize::from(count)));
        counts.extend(counts.is_empty().then_some(DEFAULT_FRAMES));
        counts.sort_unstable();
        counts.dedup();
        let recorded = mednafen.record_frames(program, screenshot::frames_for(path, &counts))?;
        recorded.lines.iter().for_each(|line| print(line));
        for file in screenshot::save(path, &counts, recorded.frames, options.video)? {
            eprintln!("The picture is {}", file.display());
        }
        Ok(())
    }
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
