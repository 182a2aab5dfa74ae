//! Cooks the hero into the program, and the levels into packs for the disc.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const MODEL: &str = "assets/models/hmd8/fox.mdl";

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    // `hmd8 run` and `hmd8 disc` take the disc's files from `disc`, beside the executable.
    let disc = out.ancestors().nth(3).unwrap().join("disc");

    let hero = ["cook", MODEL, "--anim", "tracks", "--flexes", "blink"];
    hmd8(&hero, &out.join("hero.hmd8"), &out.join("hero.rs"));
    hmd8(&["pool", "levels.toml"], &disc, &out.join("levels.rs"));
}

/// Runs the cooker. It writes `output`, and Rust constants for what is in it.
fn hmd8(arguments: &[&str], output: &Path, constants: &Path) {
    let program = env::var_os("HMD8").unwrap_or("hmd8".into());
    println!("cargo::rerun-if-env-changed=HMD8");
    // A newer runtime comes with a newer cooker.
    println!("cargo::rerun-if-changed=.hmd8/files.txt");
    let mut command = Command::new(program);
    command.args(arguments).args(["--cargo", "--quiet"]);
    command.arg("-o").arg(output).arg("--rust").arg(constants);
    let status = command.status();
    let status = status.expect("cannot run `hmd8`: build with `hmd8 build`, or put it on the PATH");
    assert!(status.success(), "cooking {} failed", arguments[1]);
}
