//! Where things are kept.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("xtask lies in tools/xtask")
}

/// A folder for things that are made, under `target/psx`.
pub fn output(name: &str) -> Result<PathBuf> {
    created(root().join("target").join("psx").join(name))
}

/// A folder for things that are fetched, which all checkouts share. `HMD8_CACHE` moves it.
pub fn cache() -> Result<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let user = || {
        variable("XDG_CACHE_HOME")
            .or_else(|| variable("LOCALAPPDATA"))
            .or_else(|| Some(env::home_dir()?.join(".cache")))
    };
    let folder = variable("HMD8_CACHE").or_else(|| Some(user()?.join("hmd8")));
    created(std::path::absolute(folder.context(
        "there is no home folder; set HMD8_CACHE to a folder for downloads",
    )?)?)
}

/// Finds a program on the `PATH`, or where Debian keeps games.
pub fn program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/usr/games".into()]);
    folders
        .map(|folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)))
        .find(|path| path.is_file())
}

fn created(folder: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}
