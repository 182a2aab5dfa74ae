//! `hmd8 new`, `build`, `run`, `library` and `rom`.

use std::path::{Path, PathBuf};

use hmd8_devkit::disc::{self, Disc};
use hmd8_devkit::emulator::{Machine, RunOptions, Video};
use hmd8_devkit::game::Language;
use hmd8_devkit::{Program, Sources, game, paths};

use super::{Failure, output, print, tell, warn};
use crate::message::printable;

const RUN_EXAMPLES: &str = "\
Examples:
  hmd8 run
  hmd8 run my-game --emulator duckstation --video pal
  hmd8 run game.cue --frames 60,180 --pad 30:cross,90-150:left --screenshot shot.png";

#[derive(clap::Args)]
pub struct NewArgs {
    /// A folder that is new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Write the game in C, with a Makefile. It needs a MIPS GCC
    #[arg(long)]
    c: bool,
}

#[derive(clap::Args)]
pub struct LibraryArgs {
    /// The folder to write them into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

#[derive(clap::Args)]
pub struct BuildArgs {
    /// The game's folder, or one inside it
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,

    /// The binary to build, if the game has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = RUN_EXAMPLES)]
pub struct RunArgs {
    /// A game's folder, a PS-EXE or a disc
    #[arg(value_name = "DIR|GAME.exe|GAME.cue", default_value = ".")]
    game: PathBuf,

    /// The binary to build, if the game has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,

    #[command(flatten)]
    options: RunOptions,
}

#[derive(clap::Args)]
pub struct RomArgs {
    /// The image to write, of 512 KiB
    #[arg(short, long, value_name = "OUT.bin")]
    output: PathBuf,

    /// The video standard that games will start in
    #[arg(long, value_enum, default_value_t)]
    video: Video,
}

pub fn new(NewArgs { folder, c }: &NewArgs, sources: &Sources) -> Result<(), Failure> {
    game::create(
        folder,
        if *c { Language::C } else { Language::Rust },
        sources,
    )?;
    let assets = folder.join("assets");
    hmd8_samples::fox::write(&assets)
        .and_then(|_| hmd8_samples::plant::write(&assets.join("plant")))
        .map_err(|error| Failure::at(&assets, error))?;
    let name = printable(&folder.to_string_lossy());
    let quote = if name.contains(' ') { "\"" } else { "" };
    tell(format_args!(
        "The game is ready. To run it:\n\n    cd {quote}{name}{quote}\n    hmd8 run"
    ));
    Ok(())
}

pub fn build(args: &BuildArgs, sources: &Sources) -> Result<(), Failure> {
    let program = build_game(&args.folder, args.bin.as_deref(), sources)?;
    print(program.exe.display())
}

pub fn run(args: &RunArgs, sources: &Sources) -> Result<(), Failure> {
    let emulator = args.options.emulator()?;
    let mut program = Program::new(args.game.clone(), "");
    if args.game.is_dir() {
        program = build_game(&args.game, args.bin.as_deref(), sources)?;
    } else if !paths::has_extension(&args.game, "cue") {
        // An emulator forgives them, and the program may not be the user's to change.
        let hazards = program.patch()?;
        let lines = hazards
            .iter()
            .take(5)
            .map(|line| format!("on a console: {line}"));
        warn(&Vec::from_iter(lines));
        if hazards.len() > 5 {
            warn(&[format!(
                "`hmd8 check-exe` lists all {} hazards",
                hazards.len()
            )]);
        }
    }

    let folder = temporary_folder()?;
    let data =
        disc::data_folder(&program.exe).filter(|_| !paths::has_extension(&program.exe, "cue"));
    if let Some(data) = data {
        let mut disc = Disc::new(&program.exe)?;
        disc.add_contents(&data)?;
        disc.write(program.disc.insert(folder.path().join("game.cue")))?;
    }
    Ok(emulator.run(&program, &program.exe.with_extension("png"), &print_line)?)
}

pub fn library(args: &LibraryArgs, sources: &Sources) -> Result<(), Failure> {
    Ok(hmd8_devkit::c::write_library(&args.output, sources)?)
}

pub fn rom(args: &RomArgs) -> Result<(), Failure> {
    let machine = Machine {
        video: args.video,
        ..Machine::default()
    };
    output::write_all(&[(args.output.clone(), machine.bios_image()?)], &[])
}

/// Passes on a line that the program in the emulator has printed.
pub fn print_line(line: &str) {
    // The game goes on even if nobody reads its log.
    _ = print(printable(line));
}

pub fn temporary_folder() -> Result<tempfile::TempDir, Failure> {
    tempfile::TempDir::with_prefix("hmd8-")
        .map_err(|error| Failure::at(&std::env::temp_dir(), error))
}

fn build_game(folder: &Path, bin: Option<&str>, sources: &Sources) -> Result<Program, Failure> {
    let this_command = std::env::current_exe().map_err(Failure::new)?;
    Ok(game::build(folder, bin, sources, &this_command)?)
}
