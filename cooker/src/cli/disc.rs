//! `hmd8 disc`.

use std::path::PathBuf;

use hmd8_devkit::disc::{self, Disc};

use super::{Failure, tell, warn};
use crate::message::printable;

const EXAMPLES: &str = "\
Examples:
  hmd8 disc target/mipsel-sony-psx/release/game.exe -o game.cue
  hmd8 disc game.exe packs music.seq -o game.cue --licence LICENSEE.DAT

If there is a folder called `disc` beside GAME.exe, what it holds goes on the disc too.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The program that the disc boots
    #[arg(value_name = "GAME.exe")]
    exe: PathBuf,

    /// Files and whole folders for the top of the disc. Their names are cut to 8.3
    #[arg(value_name = "FILE|DIR")]
    files: Vec<PathBuf>,

    /// The cue sheet to write. OUT.bin goes beside it
    #[arg(short, long, value_name = "OUT.cue")]
    output: PathBuf,

    /// Take the licence sectors, which some consoles check, from this licence file or raw disc image
    #[arg(long, visible_alias = "license", value_name = "FILE")]
    licence: Option<PathBuf>,

    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let mut disc = Disc::new(&args.exe)?;
    if let Some(data) = disc::data_folder(&args.exe) {
        disc.add_contents(&data)?;
    }
    args.files.iter().try_for_each(|path| disc.add(path))?;
    if let Some(licence) = &args.licence {
        disc.set_licence(licence)?;
    }
    warn(&Vec::from_iter(
        disc.warnings.iter().map(|line| printable(line)),
    ));
    let bytes = disc.write(&args.output)?;
    if !args.quiet {
        for (path, bytes, origin) in disc.files() {
            tell(printable(&format!("{path:<24}{bytes:>10}  {origin}")));
        }
        let bin = args.output.with_extension("bin");
        tell(printable(&format!("{} has {bytes} bytes", bin.display())));
    }
    Ok(())
}
