//! `props FOLDER` writes the small samples that fixtures are cooked from.

use std::path::PathBuf;

use hmd8_samples::{alcove, arena, fountain, orb};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: props FOLDER")?);
    for files in [alcove::files(), fountain::files(), orb::files()] {
        hmd8_samples::write(&files, &folder)?;
    }
    arena::write(&folder)?;
    Ok(())
}
