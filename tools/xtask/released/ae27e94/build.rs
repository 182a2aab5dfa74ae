//! Cooks the model, and generates constants for its clips, bones, attachments and events.

use std::env;
use std::path::PathBuf;
use std::process::Command;

const MODEL: &str = "assets/models/hmd8/fox.mdl";

fn main() {
    // Replaces the `psx` crate's panic handler: see console/src/panic.rs.
    println!("cargo::rustc-link-arg=--wrap=rust_begin_unwind");
    println!("cargo::rerun-if-env-changed=HMD8");

    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let status = Command::new(env::var_os("HMD8").unwrap_or("hmd8".into()))
        .args(["cook", MODEL, "--anim", "tracks", "--cargo"])
        .arg("-o")
        .arg(out.join("hero.hmd8"))
        .arg("--rust")
        .arg(out.join("hero.rs"))
        .status()
        .expect("cannot run `hmd8`: install hmd8-cooker, or set HMD8 to its path");
    assert!(status.success(), "cooking {MODEL} failed");
}
