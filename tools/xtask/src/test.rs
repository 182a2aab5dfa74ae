//! `cargo xtask test`: every check, from the quickest to the slowest.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::console::Console;
use crate::emulator::Mednafen;
use crate::{paths, process};

pub fn run() -> Result<()> {
    step("formatting", || {
        cargo(&["fmt", "--all", "--check"])?;
        cargo(&[
            "fmt",
            "--all",
            "--check",
            "--manifest-path",
            "psx-demo/Cargo.toml",
        ])
    })?;
    step("lints", || {
        cargo(&[
            "clippy",
            "--locked",
            "--workspace",
            "--all-targets",
            "--",
            "-D",
            "warnings",
        ])
    })?;
    step("host tests", || cargo(&["test", "--locked", "--workspace"]))?;

    let console = Console::get()?;
    step("console lints", || {
        console.cargo(&[
            "clippy",
            "--locked",
            "--release",
            "--workspace",
            "--",
            "-D",
            "warnings",
        ])
    })?;
    let mednafen = Mednafen::get(console.boot_rom()?)?;
    step("hazard scan", || {
        Console::programs()?
            .iter()
            .try_for_each(|name| console.build(name, &[])?.check_hazards())
    })?;
    eprintln!("\nAll checks passed.");
    Ok(())
}

fn step(name: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
    eprintln!("\n== {name}");
    let started = Instant::now();
    check().with_context(|| format!("{name} failed"))?;
    eprintln!("== {name}: passed in {} s", started.elapsed().as_secs());
    Ok(())
}

fn cargo(arguments: &[&str]) -> Result<()> {
    process::run(
        Command::new(env!("CARGO"))
            .args(arguments)
            .current_dir(paths::root()),
    )
}
