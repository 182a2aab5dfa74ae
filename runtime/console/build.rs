//! Gives the game a linker script, unless the `psx` crate does.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=link/psexe.ld");
    if env::var_os("CARGO_FEATURE_PSX").is_none() {
        let package = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
        println!("cargo::rustc-link-search={package}/link");
    }
}
