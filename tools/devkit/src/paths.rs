//! Finding and creating files and folders.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// The folder for downloads and for the viewer, which all games share. `HMD8_CACHE` moves it.
pub fn cache() -> Result<PathBuf> {
    let chosen = env::var_os("HMD8_CACHE").filter(|folder| !folder.is_empty());
    let folder = (chosen.map(PathBuf::from))
        .or_else(|| Some(dirs::cache_dir()?.join("hmd8")))
        .context("there is no home folder; set HMD8_CACHE to a folder for downloads")?;
    created(std::path::absolute(folder)?)
}

/// Finds a program on the `PATH`, or where Debian keeps games.
pub fn program(name: &str) -> Option<PathBuf> {
    let found = which::which(name).or_else(|_| which::which_in(name, Some("/usr/games"), "/"));
    found.ok()
}

/// Creates a folder if it is missing, and returns it.
pub fn created(folder: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

/// Waits until no other process holds a lock file, and holds it until the result is dropped.
pub fn lock(path: &Path) -> Result<fs::File> {
    let locked = fs::File::create(path).and_then(|file| file.lock().map(|()| file));
    locked.with_context(|| format!("cannot lock {}", path.display()))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Reads a file, and names it in any error.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| path.display().to_string())
}

/// Writes a file and the folders above it. A file that has these contents already is left alone, so
/// that Cargo sees no change.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|found| found == contents.as_ref()) {
        return Ok(());
    }
    created(path.with_file_name(""))?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a folder and all that is in it.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in fs::read_dir(from).with_context(|| from.display().to_string())? {
        let name = entry?.file_name();
        let (from, to) = (from.join(&name), to.join(&name));
        match from.is_dir() {
            true => copy_folder(&from, &to)?,
            false => write(&to, read(&from)?)?,
        }
    }
    Ok(())
}

/// A file in the `lib` folder of the release archive that this program came in, if it did.
pub fn shipped(name: &str) -> Option<PathBuf> {
    let program = fs::canonicalize(std::env::current_exe().ok()?).ok()?;
    let top = program.parent()?.parent()?;
    Some(top.join("lib/hmd8").join(name)).filter(|file| file.is_file())
}
