//! Builds the programs of psx-demo.

mod program;

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::paths;
use crate::process::Owned;
use crate::toolchain::Toolchain;
pub use program::Program;

pub struct Console {
    toolchain: Toolchain,
    /// Cargo's target folder.
    target: PathBuf,
    pool_bytes: usize,
}

impl Console {
    pub fn get() -> Result<Self> {
        Ok(Self {
            toolchain: Toolchain::get()?,
            target: paths::output("build")?,
            pool_bytes: 0,
        })
    }

    /// Gives the programs that it builds a pool for their packs.
    pub fn with_pool(self, pool_bytes: usize) -> Self {
        Self { pool_bytes, ..self }
    }

    /// Runs Cargo in psx-demo.
    pub fn cargo(&self, arguments: &[impl AsRef<OsStr>]) -> Result<()> {
        run(self.command(arguments)?)
    }

    /// Builds a binary with some cooked models and packs in it, as `target/psx/NAME.exe`.
    pub fn build(&self, name: &str, models: &[PathBuf]) -> Result<Program> {
        let map = self.target.join(format!("{name}.map"));
        let link_map = format!("-Clink-arg=-Map={}", map.display());
        let mut command = self.command(&["rustc", "--release", "--bin", name, "--", &link_map])?;
        let models = models
            .iter()
            .map(std::path::absolute)
            .collect::<Result<Vec<_>, _>>()?;
        command.env(
            "HMD8_MODELS",
            env::join_paths(models)
                .context("a model's path holds the character that separates paths")?,
        );
        command.env("HMD8_POOL_BYTES", self.pool_bytes.to_string());
        run(command)?;
        let exe = paths::output("")?.join(format!("{name}.exe"));
        let mut bytes = fs::read(self.built(name))?;
        let added = hmd8_cooker::hazards::mend(&mut bytes)?;
        fs::write(&exe, bytes)?;
        Ok(Program::new(
            exe,
            &fs::read_to_string(map).unwrap_or_default(),
            added,
        ))
    }

    /// Builds our stand-in for the BIOS.
    pub fn boot_rom(&self) -> Result<PathBuf> {
        self.cargo(&["build", "--release", "--quiet", "--package", "boot-rom"])?;
        Ok(self.built("boot-rom"))
    }

    fn built(&self, name: &str) -> PathBuf {
        self.target
            .join("mipsel-sony-psx/release")
            .join(format!("{name}.exe"))
    }

    fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Command> {
        // `cargo clippy` would find rustup's proxy, and so the wrong clippy.
        let is_clippy = arguments
            .first()
            .is_some_and(|first| first.as_ref() == "clippy");
        let mut command =
            self.toolchain
                .command(if is_clippy { "cargo-clippy" } else { "cargo" })?;
        command
            .args(arguments)
            .current_dir(paths::root().join("psx-demo"))
            .env("CARGO_TARGET_DIR", &self.target);
        Ok(command)
    }
}

/// Runs Cargo, hiding the notice that LLVM prints for every crate.
pub fn run(mut command: Command) -> Result<()> {
    let mut cargo = Owned::spawn(command.stderr(Stdio::piped()))?;
    let lines = BufReader::new(cargo.stderr.take().context("Cargo has no stderr")?).lines();
    let mut too_large = false;
    for line in lines
        .map_while(Result::ok)
        .filter(|line| !line.contains("MIPS-I support is experimental"))
    {
        too_large |= line.contains("will not fit in region 'RAM'");
        eprintln!("{line}");
    }
    ensure!(
        !too_large,
        "the models do not fit in the console's 2 MB; give fewer, or cook them with --clips or --max-bytes"
    );
    ensure!(cargo.wait()?.success(), "Cargo failed for the console");
    Ok(())
}
