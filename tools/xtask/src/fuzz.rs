//! `cargo xtask fuzz`: seeds each target's corpus, and runs cargo-fuzz on it.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use hmd8_devkit::process;
use hmd8_fuzz::{TARGETS, Target};

use crate::paths;

#[derive(clap::Args)]
pub struct Options {
    /// What to fuzz [default: everything]
    #[arg(value_parser = PossibleValuesParser::new(TARGETS.iter().map(|target| target.name)))]
    targets: Vec<String>,

    /// How long each target runs; 0 only writes the seeds
    #[arg(long, default_value_t = 5)]
    minutes: u32,
}

pub fn run(Options { targets, minutes }: &Options) -> Result<()> {
    let is_chosen = |target: &&Target| targets.is_empty() || targets.contains(&target.name.into());
    for target in TARGETS.iter().filter(is_chosen) {
        let corpus = paths::root().join("tools/fuzz/corpus").join(target.name);
        fs::create_dir_all(&corpus)?;
        for (index, seed) in target.seeds().into_iter().enumerate() {
            fs::write(corpus.join(format!("seed-{index}")), seed)?;
        }
        if *minutes > 0 {
            fuzz(target, *minutes).with_context(|| format!("fuzzing {} failed", target.name))?;
        }
    }
    Ok(())
}

fn fuzz(target: &Target, minutes: u32) -> Result<()> {
    ensure!(
        process::output(Command::new("cargo").args(["fuzz", "--version"])).is_some(),
        "cargo-fuzz is missing; get it with `cargo install cargo-fuzz`"
    );
    // Safe code gains nothing from a sanitizer, which is slow and needs a nightly Rust.
    let (toolchain, sanitizer) = if target.is_about_unsafe_code {
        (Some("+nightly"), "address")
    } else {
        (None, "none")
    };
    let mut command = Command::new("cargo");
    command
        .args(toolchain)
        .args(["fuzz", "run", "--fuzz-dir=tools/fuzz", "--dev", target.name])
        .arg(format!("--sanitizer={sanitizer}"))
        .arg(format!("--target-dir=target/fuzz/{sanitizer}"))
        .args(["--", "-timeout=20", "-rss_limit_mb=2048"])
        .arg(format!("-max_total_time={}", minutes * 60))
        .env("RAYON_NUM_THREADS", "1")
        .current_dir(paths::root());
    process::run(&mut command)
}
