//! Games in C: the library that they link, and building them with Make.

mod library;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::game::RUNTIME_FOLDER;
use crate::{Program, Sources, paths, process};
pub use library::{ARCHIVE, HEADERS, build_archive, write_library};

/// The one that the SDKs ship, and then Debian's.
const COMPILER_PREFIXES: [&str; 2] = ["mipsel-none-elf-", "mipsel-linux-gnu-"];

/// What the names of a MIPS GCC's programs start with.
pub fn compiler_prefix() -> Result<&'static str> {
    let is_installed = |prefix: &&str| paths::program(&format!("{prefix}gcc")).is_some();
    COMPILER_PREFIXES.into_iter().find(is_installed).context(
        "a game in C needs a MIPS GCC on the PATH: mipsel-none-elf-gcc from PSn00bSDK, or on Debian and Ubuntu\n\n    \
         sudo apt install make gcc-mipsel-linux-gnu",
    )
}

/// Runs the game's Makefile, which must make `build/game.exe`.
pub(crate) fn build(root: &Path, sources: &Sources, hmd8: &Path) -> Result<Program> {
    let prefix = compiler_prefix()?;
    let make = paths::program("make").context("a game in C needs GNU Make on the PATH")?;
    write_library(&root.join(RUNTIME_FOLDER), sources)?;
    let mut make = Command::new(make);
    make.current_dir(root)
        .env("HMD8", hmd8)
        .env("CROSS", prefix);
    process::run(make.stdout(std::io::stderr()))?;
    let mut program = Program::new(root.join("build/game.exe"), "");
    program.make_hazard_free()?;
    Ok(program)
}
