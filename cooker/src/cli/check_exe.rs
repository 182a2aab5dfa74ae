//! `hmd8 check-exe`.

use std::path::PathBuf;

use super::{Failure, output, print, read};
use crate::hazards;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hmd8 check-exe target/mipsel-sony-psx/release/game.exe")]
pub struct Args {
    /// The linked program
    #[arg(value_name = "GAME.exe")]
    exe: PathBuf,

    /// First patch the file in place, so that no multiplication follows `mflo` or `mfhi` too closely
    #[arg(long, visible_alias = "mend")]
    patch: bool,
}

pub fn run(Args { exe, patch }: &Args) -> Result<(), Failure> {
    let mut bytes = read(exe)?;
    if *patch {
        let before = bytes.clone();
        hazards::mend(&mut bytes).map_err(|error| Failure::at(exe, error))?;
        if bytes != before {
            output::write_all(&[(exe.clone(), bytes.clone())], &[])?;
        }
    }
    let report = hazards::scan(&bytes).map_err(|error| Failure::at(exe, error))?;
    report.hazards.iter().try_for_each(print)?;
    let instructions = report.instructions;
    match report.hazards.len() {
        0 => print(format_args!("no hazards in {instructions} instructions")),
        1 => Err(Failure::at(
            exe,
            format_args!("1 hazard in {instructions} instructions"),
        )),
        count => Err(Failure::at(
            exe,
            format_args!("{count} hazards in {instructions} instructions"),
        )),
    }
}
