//! Where things are kept.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use hmd8_devkit::paths::created;

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("xtask lies in tools/xtask")
}

/// Creates a folder for this run's files, under `target/psx`.
///
/// A run that starts while another is going gets `target/psx/run-2` or the like instead, so that
/// neither overwrites the other's models and programs.
pub fn output(name: &str) -> Result<PathBuf> {
    static FOLDER: OnceLock<Result<LockedFolder>> = OnceLock::new();
    match FOLDER.get_or_init(|| LockedFolder::first_free(&root().join("target").join("psx"))) {
        Ok(folder) => created(folder.path.join(name)),
        Err(error) => anyhow::bail!("{error:#}"),
    }
}

/// A folder that no other process uses while this value lives.
struct LockedFolder {
    path: PathBuf,
    _lock: File,
}

impl LockedFolder {
    fn first_free(base: &Path) -> Result<Self> {
        let (mut path, mut number) = (base.to_owned(), 1);
        loop {
            let lock = File::create(created(path.clone())?.join("xtask.lock"))?;
            match lock.try_lock() {
                Ok(()) => return Ok(Self { path, _lock: lock }),
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => {
                    return Err(error).with_context(|| format!("cannot lock {}", path.display()));
                }
            }
            path = base.join(format!("run-{number}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LockedFolder;

    #[test]
    fn runs_at_the_same_time_get_different_folders() {
        let base = tempfile::tempdir().unwrap();
        let claim = || LockedFolder::first_free(base.path()).unwrap();
        let (first, second, third) = (claim(), claim(), claim());
        assert_eq!(first.path, base.path());
        assert_eq!(second.path, base.path().join("run-2"));
        assert_eq!(third.path, base.path().join("run-3"));
        drop(first);
        assert_eq!(claim().path, base.path());
    }
}
