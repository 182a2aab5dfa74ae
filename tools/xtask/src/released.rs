//! Checks that a game made by an earlier release still builds and runs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hmd8_devkit::paths::{copy_folder, read};

use crate::console::Console;
use crate::{game, golden, paths};

/// Builds the template of ae27e94 and runs it with `cargo run`, as its users do.
pub fn check() -> Result<()> {
    let folder = paths::output("released")?;
    // Another package called `game` shares the target folder. Cargo tells them apart only by the
    // times of their files, so these must be new.
    fs::remove_dir_all(&folder)?;
    create_as_ae27e94_did(&folder)?;
    let picture = folder.join("game.png");

    let mut cargo = Console::get()?.command("cargo")?;
    // Cargo builds `core` again for each path of a target file, even if their contents are equal.
    let [theirs, ours] = [&folder, paths::root()].map(|top| top.join("mipsel-sony-psx.json"));
    if read(&theirs)? == read(&ours)? {
        cargo.env("CARGO_BUILD_TARGET", ours);
    }
    cargo.args(["run", "--release", "--", "--frames", "90", "--screenshot"]);
    cargo.arg(&picture).current_dir(&folder);
    let output = cargo.output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the game failed:\n{printed}");
    ensure!(
        printed.lines().any(|line| line == "footstep"),
        "no event was delivered:\n{printed}"
    );
    let frame = image::open(&picture).context("the game left no picture")?;
    ensure!(
        golden::orange_pixels(&frame.into_rgb8()) > 200,
        "{} shows no fox",
        picture.display()
    );
    Ok(())
}

/// That release's `xtask new` pointed each game at this checkout's runtime, `hmd8` and `xtask play`.
fn create_as_ae27e94_did(folder: &Path) -> Result<()> {
    copy_folder(&paths::root().join("tools/xtask/released/ae27e94"), folder)?;
    hmd8_samples::fox::write(&folder.join("assets"))?;

    let manifest = folder.join("Cargo.toml");
    let runtime = format!("{:?}", paths::root().join("runtime"));
    let text = fs::read_to_string(&manifest)?.replace("\"../../runtime\"", &runtime);
    fs::write(&manifest, text)?;

    let config = folder.join(".cargo/config.toml");
    let (cooker, runner) = (game::build_command()?, std::env::current_exe()?);
    let added = format!(
        "[env]\nHMD8 = {cooker:?}\n[target.mipsel-sony-psx]\nrunner = [{runner:?}, \"play\"]\n"
    );
    Ok(fs::write(&config, fs::read_to_string(&config)? + &added)?)
}
