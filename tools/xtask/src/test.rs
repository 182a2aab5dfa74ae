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

/// Those outside the host's workspace.
const CONSOLE_PACKAGES: [&str; 5] = [
    "runtime/c/Cargo.toml",
    "runtime/console/Cargo.toml",
    "psx-demo/Cargo.toml",
    "psx-demo/boot-rom/Cargo.toml",
    "psx-demo/template/Cargo.toml",
];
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
    let start = |name: &'static str, targets: &[&str]| {
        let tests = steps.includes(name).then(|| start_host_tests(targets));
        anyhow::Ok((name, tests.transpose()?))
    };
    let of_programs = start("host tests of programs", &["--bins", "--test=*"])?;
    let of_libraries = start("host tests of libraries", &["--lib"])?;
    let of_examples = start("host tests of examples", &["--doc"])?;

    steps.run("formatting", || {
        cargo(&["fmt", "--all", "--check"])?;
        (CONSOLE_PACKAGES.iter())
            .try_for_each(|manifest| cargo(&["fmt", "--check", "--manifest-path", manifest]))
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
    finish_host_tests(&mut steps, of_programs)?;
    // These replace the `hmd8` command that those tests run.
    steps.run("install, template and disc", install::check)?;
    steps.run("C game from the release archive", c::check_game)?;
    steps.run("released games", released::check)?;
    finish_host_tests(&mut steps, of_examples)?;
    finish_host_tests(&mut steps, of_libraries)?;
    // It presses real keys, and so waits for a quiet machine.
    steps.run("pad", pad::step)?;
    eprintln!("\n{}", steps.summary()?);
    Ok(())
}

/// At a low priority where that can be had, so that they take only the time that other steps leave.
fn start_host_tests(targets: &[&str]) -> Result<Background> {
    let mut command = Command::new(env!("CARGO"));
    if cfg!(unix) {
        command = Command::new("nice");
        command.arg(env!("CARGO"));
    }
    command.args(["test", "--locked", "--workspace"]);
    Background::start(command.args(targets).current_dir(paths::root()))
}

fn finish_host_tests(steps: &mut Steps, (name, tests): (&str, Option<Background>)) -> Result<()> {
    let Some(tests) = tests else {
        return Ok(());
    };
    steps.run(name, || {
        tests.finish()?;
        Ok(outcome_given_corpus())
    })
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
    let mut command = Command::new(env!("CARGO"));
    process::run(command.args(arguments).current_dir(paths::root()))
}
