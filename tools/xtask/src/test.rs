//! `cargo xtask test`: every check, from the quickest to the slowest.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::console::{self, Console};
use crate::emulator::Mednafen;
use crate::steps::{Outcome, Steps};
use crate::toolchain::Toolchain;
use crate::{demo, game, golden, levels, pad, paths, process, released, selftest};

const WORKSPACES: [&str; 3] = [
    "Cargo.toml",
    "psx-demo/Cargo.toml",
    "psx-demo/template/Cargo.toml",
];
const CORPUS_MODEL: &str = "source/dclass_v48/models/cpthazama/scp/dclass.mdl";

pub fn run(only: &[String]) -> Result<()> {
    let mut steps = Steps::new(only);
    steps.run("formatting", || {
        WORKSPACES.iter().try_for_each(|manifest| {
            cargo(&["fmt", "--all", "--check", "--manifest-path", manifest])
        })
    })?;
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
    steps.run("host tests", || {
        cargo(&["test", "--locked", "--workspace"])?;
        Ok(outcome_given_corpus())
    })?;

    let console = Console::get()?;
    steps.run("console lints", || {
        let lint = |what: &[&str], allowed: &[&str]| {
            console.cargo(
                &[
                    &["clippy", "--locked", "--release"],
                    what,
                    &["--", "-D", "warnings"],
                    allowed,
                ]
                .concat(),
            )
        };
        lint(&["--workspace"], &[])?;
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
        models.push(demo::sample()?);
        models.extend(corpus().map(|corpus| corpus.join(CORPUS_MODEL)));
        selftest::run(&models)?;
        Ok(outcome_given_corpus())
    })?;
    steps.run("golden frames", || golden::run(false))?;
    steps.run("pad", pad::step)?;
    steps.run("levels", levels::check)?;
    steps.run("hazard scan of the benchmark", || {
        console.build("bench", &golden::fixtures())?.check_hazards()
    })?;
    steps.run("template", || template(&console))?;
    steps.run("released games", released::check)?;
    steps.run(
        "runtime for the console on the newest Rust",
        runtime_on_newest_rust,
    )?;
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

/// Copies it out of the repository and builds it as a user would: with Rust 1.85 and nothing else.
fn template(console: &Console) -> Result<()> {
    let target = |folder: &str| fs::read(paths::root().join(folder).join("mipsel-sony-psx.json"));
    ensure!(
        target("")? == target("psx-demo/template")?,
        "the template's target file is out of date"
    );
    let outside = tempfile::tempdir()?;
    let folder = outside.path().join("game");
    game::create(&folder)?;

    let toolchain = Toolchain::get()?;
    let clippy = [
        "clippy",
        "--locked",
        "--release",
        "--workspace",
        "--",
        "-D",
        "warnings",
    ];
    for (program, arguments) in [
        ("cargo-clippy", &clippy[..]),
        ("cargo", &["build", "--locked", "--release"]),
    ] {
        let mut command = toolchain.command(program)?;
        command.args(arguments).current_dir(&folder);
        command.env_remove("CARGO_TARGET_DIR");
        console::run(command)?;
    }
    let program = game::mended(&folder.join("target/mipsel-sony-psx/release/game.exe"))?;
    let seen = Mednafen::get(console.boot_rom()?)?.record(&program, 30..121, 90)?;
    seen.frames[1].save(paths::output("")?.join("template.png"))?;
    ensure!(
        seen.frames
            .iter()
            .all(|frame| golden::orange_pixels(frame) > 200),
        "the game shows no fox"
    );
    ensure!(seen.frames[0] != seen.frames[1], "the fox does not move");
    ensure!(
        seen.lines.iter().any(|line| line == "footstep"),
        "no event was delivered"
    );
    Ok(())
}

/// Without the `psx` crate, which holds the other programs to an older one.
fn runtime_on_newest_rust() -> Result<()> {
    let mut command = Toolchain::newest()?.command("cargo")?;
    command.args(["build", "--locked", "--release", "--package", "hmd8"]);
    command.args(["--target", "mipsel-sony-psx", "-Zbuild-std=core"]);
    command
        .current_dir(paths::root())
        .env("CARGO_TARGET_DIR", paths::output("newest")?);
    console::run(command)
}

fn cargo(arguments: &[&str]) -> Result<()> {
    process::run(
        Command::new(env!("CARGO"))
            .args(arguments)
            .current_dir(paths::root()),
    )
}
