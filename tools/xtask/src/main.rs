//! Builds, runs and tests hmd8 on an emulated PlayStation.

mod bench;
mod console;
mod demo;
mod emulator;
mod fuzz;
mod game;
mod golden;
mod levels;
mod pad;
mod paths;
mod process;
mod released;
mod selftest;
mod steps;
mod test;
mod toolchain;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;

use console::Console;
use emulator::Mednafen;

/// Builds, runs and tests hmd8 on an emulated PlayStation. Fetches what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Cook models, build the viewer around them, and run it
    Demo(demo::Options),
    /// Run every check: formatting, lints, host tests, and the console's
    Test {
        /// Only the steps whose names contain one of these
        steps: Vec<String>,
    },
    /// Fuzz the parsers with cargo-fuzz, through to cooking and drawing
    Fuzz(fuzz::Options),
    /// Start a game of your own from the template
    New {
        /// A folder that does not exist yet
        folder: PathBuf,
    },
    /// Mend any PS-EXE in place, scan it for hazards, and run it
    Play {
        exe: PathBuf,
        #[command(flatten)]
        viewing: demo::Viewing,
    },
    /// Compare Mednafen's frames of each visual feature with the golden ones, as `test` does
    Golden {
        /// Make them the golden ones
        #[arg(long)]
        bless: bool,
    },
    /// Work the viewer with real key presses, as `test` does
    Pad,
    /// Count the cycles of posing and drawing a model, in Mednafen
    Bench(bench::Options),
    /// Hold the console's results against the host's, as `test` does, on these models too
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
        Task::Bench(options) => bench::run(&options),
        Task::Selftest { models } => selftest::run(&models),
        Task::New { folder } => new(&folder),
        Task::Play { exe, viewing } => {
            game::mended(&exe).and_then(|program| demo::view(&program, &viewing))
        }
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

fn new(folder: &std::path::Path) -> Result<()> {
    let bin = toolchain::Toolchain::get()?.bin();
    game::create(folder)?;
    eprintln!(
        "The game is ready. To run it:\n\n    cd {}\n    PATH=\"{}:$PATH\" RUSTC_BOOTSTRAP=1 cargo run --release",
        folder.display(),
        bin.display()
    );
    Ok(())
}

fn run(program: &str, models: &[PathBuf], until: &str, timeout: u64) -> Result<()> {
    let console = Console::get()?;
    let program = console.build(program, models)?;
    if let Err(error) = program.check_hazards() {
        eprintln!("warning: {error:#}");
    }
    let mednafen = Mednafen::get(console.boot_rom()?)?;
    for line in mednafen.run_until(&program, until, Duration::from_secs(timeout))? {
        println!("{line}");
    }
    Ok(())
}
