//! `cargo xtask test`: every check.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use hmd8_devkit::process;
use hmd8_devkit::toolchain::Toolchain;

use crate::background::Background;
use crate::console::Console;
use crate::steps::{Outcome, Steps};
use crate::{
    bench, c, cd, demo, golden, install, levels, pad, paths, psx_crate, quest, released, selftest,
};

const WORKSPACES: [&str; 5] = [
    "runtime/c/Cargo.toml",
    "Cargo.toml",
    "psx-demo/Cargo.toml",
    "psx-demo/boot-rom/Cargo.toml",
    "psx-demo/template/Cargo.toml",
];
const HOST_TESTS: &str = "host tests";
const CORPUS_MODEL: &str = "source/dclass_v48/models/cpthazama/scp/dclass.mdl";

pub fn run(only: &[String]) -> Result<()> {
    let mut steps = Steps::new(only);
    steps.run("lints", || {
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
    // The console's steps mostly use one core, so the host tests run meanwhile.
    let mut command = cargo_command(&["test", "--locked", "--workspace"]);
    let host_tests = steps
        .includes(HOST_TESTS)
        .then(|| Background::start(&mut command))
        .transpose()?;

    steps.run("formatting", || {
        WORKSPACES.iter().try_for_each(|manifest| {
            cargo(&["fmt", "--all", "--check", "--manifest-path", manifest])
        })
    })?;
    let console = Console::get()?;
    steps.run("console lints", || {
        let lint = |what: &[&str], allowed: &[&str]| {
            console.cargo(
                &[
                    &["clippy", "--locked", "--release"],
                    // With one profile for all, `core` is checked only once.
                    &[
                        "--config=profile.release.codegen-units=1",
                        "--config=profile.release.lto=false",
                        "--config=profile.release.opt-level=3",
                    ][..],
                    what,
                    &["--", "-D", "warnings"],
                    allowed,
                ]
                .concat(),
            )
        };
        lint(&["--workspace"], &[])?;
        lint(&["--manifest-path=boot-rom/Cargo.toml"], &[])?;
        lint(&["--manifest-path=../runtime/console/Cargo.toml"], &[])?;
        lint(&["--manifest-path=../runtime/c/Cargo.toml"], &[])?;
        // Rust 1.85 alone asks for brackets around shifts beside masks.
        lint(
            &[
                "--manifest-path",
                "../runtime/Cargo.toml",
                "--features",
                "psx",
            ],
            &["-A", "clippy::precedence"],
        )
    })?;
    steps.run("self-test", || {
        let mut models = golden::fixtures().to_vec();
        models.push(golden::fixture("fox-lods"));
        models.push(demo::sample()?);
        models.extend(corpus().map(|corpus| corpus.join(CORPUS_MODEL)));
        selftest::run(&models)?;
        Ok(outcome_given_corpus())
    })?;
    steps.run("golden frames", || golden::run(false))?;
    steps.run("levels", levels::check)?;
    steps.run("psx crate", psx_crate::check)?;
    steps.run("C library", c::check_library)?;
    steps.run("quest", quest::check)?;
    steps.run("benchmark and its hazard scan", || {
        bench::run(&bench::Options::default())
    })?;
    steps.run(
        "runtime for the console on the newest Rust",
        runtime_on_newest_rust,
    )?;
    steps.run("cd and streaming", || cd::run(None))?;
    if let Some(host_tests) = host_tests {
        steps.run(HOST_TESTS, || {
            host_tests.finish()?;
            Ok(outcome_given_corpus())
        })?;
    }
    // These build into the host tests' target folder.
    steps.run("install, template and disc", install::check)?;
    steps.run("C game from the release archive", c::check_game)?;
    steps.run("released games", released::check)?;
    // It presses real keys, and so waits for a quiet machine.
    steps.run("pad", pad::step)?;
    eprintln!("\n{}", steps.summary()?);
    Ok(())
}

/// The folder of real models, which may not be redistributed.
fn corpus() -> Option<PathBuf> {
    std::env::var_os("HMD8_CORPUS").map(PathBuf::from)
}

/// The outcome of a step that passed, and that also uses the corpus where there is one.
fn outcome_given_corpus() -> Outcome {
    let why = "HMD8_CORPUS is not set, so no real model was tried";
    corpus().map_or(Outcome::PartlySkipped(why.into()), |_| Outcome::Passed)
}

/// Builds the runtime alone. The `psx` crate keeps the other programs on an older Rust.
fn runtime_on_newest_rust() -> Result<()> {
    let mut command = Toolchain::newest()?.command("cargo")?;
    command.args(["build", "--locked", "--release", "--package", "hmd8"]);
    command.args(["--target", "mipsel-sony-psx", "-Zbuild-std=core"]);
    // Only our own code needs to be optimised, to meet what a game's build would.
    command.arg("--config=profile.release.package.\"*\".opt-level=0");
    command
        .current_dir(paths::root())
        .env("CARGO_TARGET_DIR", paths::output("newest")?);
    hmd8_devkit::cargo::run(command)
}

fn cargo(arguments: &[&str]) -> Result<()> {
    process::run(&mut cargo_command(arguments))
}

fn cargo_command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).current_dir(paths::root());
    command
}
