//! Finds or installs the Rust toolchain that builds for the console.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, iter};

use anyhow::{Context, Result, bail, ensure};

use crate::{paths, process};

/// The version that games are built with. It is the newest that compiles the `psx` crate.
const FOR_GAMES: &str = "1.85.1";
/// The newest version that the runtime is tested on.
const NEWEST: &str = "1.95.0";

pub struct Toolchain {
    sysroot: PathBuf,
}

impl Toolchain {
    /// Returns the toolchain that `HMD8_TOOLCHAIN` names, or one that is installed already. Failing
    /// that, it installs one with rustup, or from conda-forge where rustup cannot download.
    pub fn get() -> Result<Self> {
        let Some(folder) = env::var_os("HMD8_TOOLCHAIN") else {
            return Self::find_or_install(FOR_GAMES);
        };
        let found = Self::at(std::path::absolute(folder)?, FOR_GAMES);
        found.with_context(|| {
            format!("HMD8_TOOLCHAIN is not a Rust {FOR_GAMES} with rust-src and clippy")
        })
    }

    pub fn newest() -> Result<Self> {
        Self::find_or_install(NEWEST)
    }

    /// The folder of its programs.
    pub fn bin(&self) -> PathBuf {
        self.sysroot.join("bin")
    }

    fn find_or_install(version: &str) -> Result<Self> {
        let cache = paths::cache()?;
        let prefix = cache.join(format!("rust-{version}"));
        // Another process may be installing it just now.
        let _lock = paths::lock(&cache.join("toolchain.lock"))?;
        if let Some(found) =
            Self::from_rustup(version).or_else(|| Self::from_conda(&prefix, version))
        {
            return Ok(found);
        }

        eprintln!(
            "Fetching Rust {version} for the console, with rust-src and clippy. Your default toolchain stays as it is."
        );
        // Installing again would replace every component of a toolchain that may be the user's own.
        let which = ["which", "rustc", "--toolchain", version];
        let exists = process::output(
            Command::new("rustup")
                .args(which)
                .env("RUSTUP_AUTO_INSTALL", "0"),
        )
        .is_some();
        let install: &[&str] = match exists {
            true => &[
                "component",
                "add",
                "--toolchain",
                version,
                "rust-src",
                "clippy",
            ],
            false => &[
                "toolchain",
                "install",
                version,
                "--profile",
                "minimal",
                "--component",
                "rust-src,clippy",
                "--no-self-update",
            ],
        };
        if process::run(
            Command::new("rustup")
                .args(install)
                .env("RUSTUP_MAX_RETRIES", "1"),
        )
        .is_ok()
        {
            return Self::from_rustup(version).context("rustup installed an incomplete toolchain");
        }
        let Some(conda) = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find_map(paths::program)
        else {
            bail!(
                "rustup could not install Rust {version}. Run `rustup {}` where it can download, or put micromamba on the PATH and try again",
                install.join(" ")
            );
        };
        eprintln!(
            "rustup cannot download it, so it comes from conda-forge, into {}.",
            prefix.display()
        );
        install_with_conda(&conda, &prefix, version)?;
        Self::from_conda(&prefix, version).context("conda-forge's toolchain is incomplete")
    }

    /// Prepares to run one of the toolchain's programs, without the settings of any Cargo above us.
    pub fn command(&self, program: &str) -> Result<Command> {
        let bin = self.bin();
        let executable = |name: &str| bin.join(format!("{name}{}", env::consts::EXE_SUFFIX));
        let mut command = Command::new(executable(program));
        for name in [
            "RUSTUP_TOOLCHAIN",
            "RUSTC_WORKSPACE_WRAPPER",
            "RUSTFLAGS",
            "CARGO_ENCODED_RUSTFLAGS",
            "CARGO_BUILD_TARGET",
        ] {
            command.env_remove(name);
        }
        let path = env::var_os("PATH").unwrap_or_default();
        command.env(
            "PATH",
            env::join_paths(iter::once(bin.clone()).chain(env::split_paths(&path)))?,
        );
        command
            .env("CARGO", executable("cargo"))
            .env("RUSTC", executable("rustc"));
        // Building `core` and assembling for MIPS are both unstable.
        command.env("RUSTC_BOOTSTRAP", "1");
        Ok(command)
    }

    fn at(sysroot: PathBuf, version: &str) -> Option<Self> {
        let found = process::output(Command::new(sysroot.join("bin/rustc")).arg("--version"))?;
        let clippy = sysroot.join(format!("bin/cargo-clippy{}", env::consts::EXE_SUFFIX));
        let complete =
            clippy.is_file() && sysroot.join("lib/rustlib/src/rust/library/core").is_dir();
        (complete && found.starts_with(&format!("rustc {version}"))).then_some(Self { sysroot })
    }

    fn from_rustup(version: &str) -> Option<Self> {
        let sysroot = process::output(
            Command::new("rustup")
                .args(["run", version, "rustc", "--print", "sysroot"])
                .env("RUSTUP_AUTO_INSTALL", "0"),
        )?;
        Self::at(sysroot.into(), version)
    }

    fn from_conda(prefix: &Path, version: &str) -> Option<Self> {
        let finished = prefix.join(FINISHED).exists();
        [prefix.to_owned(), prefix.join("Library")]
            .into_iter()
            .filter(|_| finished)
            .find_map(|sysroot| Self::at(sysroot, version))
    }
}

/// Marks an installation that was not interrupted.
const FINISHED: &str = "hmd8-installed";

fn install_with_conda(conda: &Path, prefix: &Path, version: &str) -> Result<()> {
    let rustc = process::output(Command::new("rustc").arg("-vV")).unwrap_or_default();
    let host = rustc
        .lines()
        .find_map(|line| line.strip_prefix("host: "))
        .unwrap_or_default();
    ensure!(
        !host.is_empty(),
        "`rustc -vV` does not name this machine's target"
    );
    if prefix.exists() {
        fs::remove_dir_all(prefix)?;
    }
    // The dependencies are a C toolchain, which a machine that runs Cargo already has.
    let mut command = Command::new(conda);
    command
        .args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--no-deps",
            "--prefix",
        ])
        .arg(prefix);
    command.args(
        ["rust", "rust-src", &format!("rust-std-{host}")]
            .map(|package| format!("{package}={version}")),
    );
    process::run(&mut command)?;
    Ok(fs::write(prefix.join(FINISHED), "")?)
}
