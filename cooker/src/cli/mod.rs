//! The `hmd8` command line.

mod cargo;
mod check_exe;
mod cook;
mod depfile;
mod disc;
mod fuzzing;
mod game;
mod inspect;
mod interrupts;
mod output;
mod pool;
mod preview;
mod progress;
mod tim;
mod view;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use hmd8_devkit::Sources;

#[doc(hidden)]
pub use self::fuzzing::describe_in_every_way;
use crate::message::printable;
use crate::{CookError, CookErrorKind};

const EXAMPLES: &str = "\
Examples:
  hmd8 view guard.mdl
  hmd8 new my-game && hmd8 run my-game
  hmd8 cook guard.mdl -o guard.hmd8
  hmd8 cook hero.glb --max-vertices 500 --clips 'idle,walk*'
  hmd8 pool game.toml -o packs
  hmd8 inspect guard.hmd8
  hmd8 preview guard.hmd8 -o walk.gif --clip walk

Exit status: 0 for success, 1 for bad input or a missed budget, 2 for bad usage.";

/// No blob or executable for a console with 2 MB of RAM comes near this.
const LARGEST_FILE: u64 = 256 << 20;

/// Animated 3D characters for the original PlayStation
#[derive(Parser)]
#[command(name = "hmd8", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Turn a glTF, FBX, OBJ, Source, GoldSrc or S4 League model into an HMD8 blob
    Cook(Box<cook::Args>),
    /// Cook a game's models into a pack for each level, so that all fit one pool
    Pool(pool::Args),
    /// List what a blob, a pack or a source model holds
    Inspect(Box<inspect::Args>),
    /// Draw a blob as the console would: a contact sheet or an animated GIF
    Preview(Box<preview::Args>),
    /// Cook models or a manifest, and show them in an emulator
    View(Box<view::Args>),
    /// Start a game from the template
    New(game::NewArgs),
    /// Build a game, patch its hazards, and print the path of its .exe
    Build(game::BuildArgs),
    /// Build a game and run it in an emulator, or run an .exe or a disc
    Run(Box<game::RunArgs>),
    /// Write a bootable disc image, as a .cue and a .bin
    Disc(disc::Args),
    /// Write libhmd8.a and its headers, for a game in C or C++
    Library(game::LibraryArgs),
    /// Write our boot ROM, which an emulator can use in place of a BIOS
    Rom(game::RomArgs),
    /// Scan a PS-EXE for code that works in emulators and fails on the console
    CheckExe(check_exe::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(hmd8 completions bash)")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

/// Why a command failed, and the status to exit with.
struct Failure {
    message: String,
    /// Lines to print after the message.
    details: Vec<String>,
    status: u8,
}

impl Failure {
    fn new(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            details: Vec::new(),
            status: 1,
        }
    }

    fn at(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    fn usage(message: impl Display) -> Self {
        Self {
            status: 2,
            ..Self::new(message)
        }
    }
}

impl From<CookError> for Failure {
    fn from(error: CookError) -> Self {
        match error.kind() {
            CookErrorKind::Usage => Self::usage(error),
            _ => Self::new(error),
        }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let text = format!("{error:#}");
        let mut lines = text.lines();
        let failure = Self::new(lines.next().unwrap_or_default());
        let details = lines.map(str::to_owned).collect();
        Self { details, ..failure }
    }
}

/// Runs a command that needs none of the console's source code, such as `cook`. The first argument
/// is the program's name.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    run_with_sources(args, Sources::default)
}

/// Runs the `hmd8` command. The first argument is the program's name.
pub fn run_with_sources(
    args: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    sources: fn() -> Sources,
) -> ExitCode {
    let result = match Cli::try_parse_from(args) {
        Ok(cli) => cli.command.run(sources),
        Err(error) => {
            // There is nowhere left to report a failure to print.
            _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            tell(format_args!("error: {}", printable(&failure.message)));
            (failure.details.iter()).for_each(|line| tell(printable(line)));
            ExitCode::from(failure.status)
        }
    }
}

impl Command {
    fn run(self, sources: fn() -> Sources) -> Result<(), Failure> {
        match self {
            Self::Cook(args) => cook::run(&args),
            Self::Pool(args) => pool::run(&args),
            Self::Inspect(args) => inspect::run(&args),
            Self::Preview(args) => preview::run(&args),
            Self::View(args) => view::run(&args, &sources()),
            Self::New(args) => game::new(&args, &sources()),
            Self::Build(args) => game::build(&args, &sources()),
            Self::Run(args) => game::run(&args, &sources()),
            Self::Library(args) => game::library(&args, &sources()),
            Self::Disc(args) => disc::run(&args),
            Self::Rom(args) => game::rom(&args),
            Self::CheckExe(args) => check_exe::run(&args),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "hmd8", &mut script);
                print(String::from_utf8_lossy(&script).trim_end())
            }
        }
    }
}

/// Writes a line to standard output. A reader that has gone, as `head` does, is no failure.
fn print(line: impl Display) -> Result<(), Failure> {
    match writeln!(io::stdout().lock(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::at("standard output".as_ref(), error))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if that is still open.
fn tell(line: impl Display) {
    _ = writeln!(io::stderr().lock(), "{line}");
}

fn warn(warnings: &[String]) {
    warnings
        .iter()
        .for_each(|line| tell(format_args!("warning: {line}")));
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only string keys")
}

/// The first `limit` bytes of a file.
fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(|error| Failure::at(path, error))?;
    file.take(limit)
        .read_to_end(&mut bytes)
        .map_err(|error| Failure::at(path, error))?;
    Ok(bytes)
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = read_start(path, LARGEST_FILE + 1)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Failure::at(
            path,
            "the file is far too large to be for a PlayStation",
        ));
    }
    Ok(bytes)
}

fn is_blob(path: &Path) -> Result<bool, Failure> {
    // What is not on disk may be in an archive, which the importer opens.
    Ok(path.is_file() && matches!(&read_start(path, 4)?[..], b"HMD8" | b"HMRG"))
}

fn is_pack(path: &Path) -> Result<bool, Failure> {
    Ok(path.is_file() && read_start(path, 4)? == hmd8::format::pack::MAGIC)
}

fn load<'a>(blob: &'a [u8], path: &Path) -> Result<hmd8::Model<'a>, Failure> {
    hmd8::Model::from_bytes_with_vertex_cap(blob, usize::MAX)
        .map_err(|error| Failure::at(path, error))
}

/// A file in the current folder that is named after `input`.
fn named_after(input: &Path, extension: &str) -> PathBuf {
    Path::new(input.file_name().unwrap_or("model".as_ref())).with_extension(extension)
}
