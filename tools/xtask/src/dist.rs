//! `cargo xtask dist`: the archive that a release offers. With it, a game in C needs no Rust.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use hmd8_devkit::c::{ARCHIVE, HEADERS};
use hmd8_devkit::emulator::Machine;
use hmd8_devkit::paths::{copy_folder, created, read, write};
use hmd8_devkit::process;

use crate::console::Console;
use crate::{c, paths};

pub fn run() -> Result<()> {
    let target = paths::root().join("target");
    let mut build = Command::new(env!("CARGO"));
    build.args([
        "build",
        "--locked",
        "--release",
        "--package",
        "hmd8-cooker",
        "--target-dir",
    ]);
    process::run(build.arg(&target).current_dir(paths::root()))?;
    let archive = pack(&target.join(format!("release/hmd8{EXE_SUFFIX}")))?;
    println!("{}", archive.display());
    Ok(())
}

/// Makes the archive around a build of the command, and returns its path.
pub fn pack(command: &Path) -> Result<PathBuf> {
    let (root, folder) = (paths::root(), paths::output("dist")?);
    let name = format!("hmd8-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
    let top = folder.join(&name);
    _ = fs::remove_dir_all(&top);
    fs::copy(
        command,
        created(top.join("bin"))?.join(format!("hmd8{EXE_SUFFIX}")),
    )?;
    for header in HEADERS {
        write(
            &top.join("include").join(header),
            read(&c::include().join(header))?,
        )?;
    }
    // The command looks for these here.
    let (shipped, console) = (top.join("lib/hmd8"), Console::get()?);
    write(&shipped.join(ARCHIVE), read(c::archive()?)?)?;
    let viewer = console.build("viewer", &[])?;
    viewer.check_hazards()?;
    write(&shipped.join("viewer.exe"), read(&viewer.exe)?)?;
    write(
        &shipped.join("viewer.map"),
        read(&console.link_map("viewer"))?,
    )?;
    write(
        &shipped.join("boot-rom.bin"),
        Machine::default().bios_image()?,
    )?;
    for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root.join(file), top.join(file))?;
    }
    copy_folder(&root.join("docs"), &top.join("docs"))?;

    let archive = format!("{name}.tar.gz");
    process::run(
        Command::new("tar")
            .args(["-czf", &archive, &name])
            .current_dir(&folder),
    )?;
    Ok(folder.join(archive))
}
