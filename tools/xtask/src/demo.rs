//! `cargo xtask demo`, and the cooking of models for other tasks.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use hmd8_devkit::emulator::RunOptions;
use hmd8_devkit::process;

use crate::{emulator, game, paths};

#[derive(clap::Args)]
pub struct Options {
    /// Models to show: anything that `hmd8 cook` reads, cooked .hmd8 files, or one .toml manifest
    /// whose levels to go through [default: the samples]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    /// Options for `hmd8 cook`, as in `-- --clips walk`
    #[arg(last = true, value_name = "COOK OPTIONS")]
    cook: Vec<OsString>,
}

/// Passes the command line on to `hmd8 view`.
pub fn run(options: &Options) -> Result<()> {
    if options.run.wants_mednafen() {
        emulator::mednafen()?;
    }
    let mut view = Command::new(game::build_command()?);
    view.args(["view", "--output"]).arg(paths::output("")?);
    process::run(
        view.args(std::env::args_os().skip(2))
            .stdout(std::io::stderr()),
    )
}

/// Writes the sample character as Source files, and returns the path of its .mdl.
pub fn sample() -> Result<PathBuf> {
    Ok(hmd8_samples::fox::write(&paths::output("sample")?)?)
}

/// Cooks a model into a folder under `target/psx`, unless it is cooked already.
pub fn cook(model: &Path, folder: &str, flags: &[OsString]) -> Result<PathBuf> {
    let mut magic = [0; 4];
    if File::open(model)
        .and_then(|mut file| file.read_exact(&mut magic))
        .is_ok()
        && matches!(&magic, b"HMD8" | b"HMRG")
    {
        return Ok(model.to_owned());
    }
    let name = model
        .file_name()
        .with_context(|| format!("{} is not a file", model.display()))?;
    let cooked = paths::output(folder)?.join(name).with_extension("hmd8");
    let line = [
        "hmd8".into(),
        "cook".into(),
        model.into(),
        "-o".into(),
        OsString::from(&cooked),
    ];
    let status = hmd8_cooker::cli::run(line.iter().chain(flags));
    ensure!(
        status == ExitCode::SUCCESS,
        "{} was not cooked",
        model.display()
    );
    Ok(cooked)
}
