//! Builds, runs and tests hmd8 on an emulated PlayStation.

mod background;
mod bench;
mod c;
mod cd;
mod console;
mod demo;
mod dist;
mod emulator;
mod fuzz;
mod game;
mod golden;
mod install;
mod levels;
mod pad;
mod paths;
mod psx_crate;
mod quest;
mod released;
mod rom;
mod selftest;
mod steps;
mod test;
mod window;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use hmd8_devkit::emulator::RunOptions;
use hmd8_devkit::viewer::Content;

use console::Console;

/// Builds, runs and tests hmd8 on an emulated PlayStation. Fetches what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Cook models and show them in the viewer, through `hmd8 view`
    Demo(demo::Options),
    /// Build the sample game and its disc, and play it
    Quest(RunOptions),
    /// Run every check: formatting, lints, host tests, and the console's
    Test {
        /// Only the steps whose names contain one of these
        steps: Vec<String>,
    },
    /// Fuzz the parsers with cargo-fuzz, through to cooking and drawing
    Fuzz(fuzz::Options),
    /// Start a game of your own, through `hmd8 new`
    New {
        /// A folder that does not exist yet
        folder: PathBuf,
    },
    /// Patch the hazards of any PS-EXE in place, and run it
    Play {
        exe: PathBuf,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Compare Mednafen's frames of each visual feature with the golden ones, as `test` does
    Golden {
        /// Make them the golden ones
        #[arg(long)]
        bless: bool,
    },
    /// Check the viewer's controls with real key presses, as `test` does
    Pad,
    /// Play through all of a manifest's levels from a disc, and compare the pool with its report
    Levels { manifest: PathBuf },
    /// Test the CD driver and measure streaming, as `test` does
    Cd {
        /// The game whose first transitions are measured [default: the sample]
        manifest: Option<PathBuf>,
    },
    /// Make the archive of a release: the command, the C library, the viewer and the boot ROM
    Dist,
    /// Rebuild the boot ROM that the `hmd8` command carries
    Rom,
    /// Count the cycles of posing and drawing a model, in Mednafen
    Bench(bench::Options),
    /// Compare the cycles that the cooker predicts with those in Mednafen, and refit its weights
    Cycles(bench::cycles::Options),
    /// Compare the console's results with the host's, as `test` does, on these models too
    Selftest {
        /// Anything that `hmd8 cook` reads, or cooked .hmd8 files
        models: Vec<PathBuf>,
    },
    /// Run the console's Cargo in psx-demo, as in `cargo xtask console clippy`
    Console {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, required = true)]
        arguments: Vec<OsString>,
    },
    /// Build a psx-demo program, scan it, run it headless and show what it prints
    Run {
        /// The name of a binary in psx-demo
        program: String,
        /// Cooked models to build into it
        models: Vec<PathBuf>,
        /// Stop at the first line that starts with this
        #[arg(long, value_name = "TEXT", default_value = "done")]
        until: String,
        /// Give up after this long
        #[arg(long, value_name = "SECONDS", default_value_t = 60)]
        timeout: u64,
    },
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo(options) => demo::run(&options),
        Task::Quest(options) => quest::play(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Cycles(options) => bench::cycles::run(&options),
        Task::Selftest { models } => selftest::run(&models),
        Task::New { folder } => game::create(&folder),
        Task::Play { exe, options } => game::play(&exe, &options),
        Task::Levels { manifest } => levels::run(&manifest),
        Task::Cd { manifest } => cd::run(manifest.as_deref()),
        Task::Dist => dist::run(),
        Task::Rom => rom::run(),
        Task::Golden { bless } => golden::run(bless),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Pad => pad::run(),
        Task::Test { steps } => test::run(&steps),
        Task::Console { arguments } => Console::get().and_then(|console| console.cargo(&arguments)),
        Task::Run {
            program,
            models,
            until,
            timeout,
        } => run(&program, &models, &until, timeout),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(program: &str, models: &[PathBuf], until: &str, timeout: u64) -> Result<()> {
    let console = Console::get()?;
    let program = match program {
        "viewer" => console.viewer(&Content {
            models: console::named_files(models)?,
            ..Content::default()
        })?,
        _ => console.build(program, models)?,
    };
    let mednafen = emulator::mednafen()?;
    for line in mednafen.run_until(&program, until, Duration::from_secs(timeout))? {
        println!("{line}");
    }
    Ok(())
}
