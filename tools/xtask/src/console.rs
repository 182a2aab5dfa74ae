//! Builds the programs of psx-demo.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
pub use hmd8_devkit::Program;
use hmd8_devkit::toolchain::Toolchain;
use hmd8_devkit::viewer::{self, Content};
use hmd8_devkit::{cargo, paths::read, paths::write};

use crate::paths;

pub struct Console {
    toolchain: Toolchain,
    /// Cargo's target folder.
    target: PathBuf,
    pool_bytes: usize,
    profiles: bool,
}

impl Console {
    pub fn get() -> Result<Self> {
        Ok(Self {
            toolchain: Toolchain::get()?,
            target: paths::output("build")?,
            pool_bytes: 0,
            profiles: false,
        })
    }

    /// Sets the size of the pool that programs get for their packs.
    pub fn with_pool(self, pool_bytes: usize) -> Self {
        Self { pool_bytes, ..self }
    }

    /// Whether the benchmark's programs also find where their cycles go, which takes as long again.
    pub fn with_profiles(self, profiles: bool) -> Self {
        Self { profiles, ..self }
    }

    pub fn pool_bytes(&self) -> usize {
        self.pool_bytes
    }

    /// Runs Cargo in psx-demo.
    pub fn cargo(&self, arguments: &[impl AsRef<OsStr>]) -> Result<()> {
        // `cargo clippy` would find rustup's proxy, and so the wrong clippy.
        let is_clippy = arguments
            .first()
            .is_some_and(|first| first.as_ref() == "clippy");
        let mut command = self.command(if is_clippy { "cargo-clippy" } else { "cargo" })?;
        command.args(arguments);
        cargo::run(command)
    }

    /// Builds a binary with some cooked models and packs in it, as `target/psx/NAME.exe`.
    pub fn build(&self, name: &str, models: &[PathBuf]) -> Result<Program> {
        let mut command = self.command("cargo")?;
        let models = models.iter().map(std::path::absolute);
        let models = env::join_paths(models.collect::<Result<Vec<_>, _>>()?)
            .context("a model's path holds the character that separates paths")?;
        command.env("HMD8_MODELS", models);
        command.env("HMD8_POOL_BYTES", self.pool_bytes.to_string());
        command.envs(self.profiles.then_some(("HMD8_PROFILE", "1")));
        let linked = cargo::link(command, Some(name), &self.link_map(name))?;
        // Patched in a copy, so that each run counts the same added instructions.
        let exe = paths::output("")?.join(format!("{name}.exe"));
        write(&exe, read(&linked.exe)?)?;
        let mut program = Program::new(exe, &linked.link_map);
        for hazard in program.patch()? {
            eprintln!("warning: {name}: {hazard}");
        }
        Ok(program)
    }

    /// Where [`build`](Self::build) leaves a program's link map.
    pub fn link_map(&self, name: &str) -> PathBuf {
        self.target.join(format!("{name}.map"))
    }

    /// Builds the viewer, checks it for hazards, and attaches models and levels to it.
    pub fn viewer(&self, content: &Content) -> Result<Program> {
        let empty = self.build("viewer", &[])?;
        empty.check_hazards()?;
        viewer::attach(&empty, content, &paths::output("viewer")?)
    }

    /// Prepares one of the toolchain's programs to run in psx-demo.
    pub fn command(&self, program: &str) -> Result<Command> {
        let mut command = self.toolchain.command(program)?;
        command.current_dir(paths::root().join("psx-demo"));
        command.env("CARGO_TARGET_DIR", &self.target);
        // It changes the code, and so the benchmark's counts.
        command.env("CARGO_INCREMENTAL", "0");
        Ok(command)
    }
}

/// Reads files for the viewer, each named after its file.
pub fn named_files(files: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
    let name = |file: &PathBuf| file.file_stem().unwrap_or_default().display().to_string();
    files
        .iter()
        .map(|file| Ok((name(file), read(file)?)))
        .collect()
}
