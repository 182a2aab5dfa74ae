//! Prints what Cargo needs from a `build.rs`: the files to watch, and warnings.

use std::path::{Path, PathBuf};

use super::{Failure, print};
use crate::message::printable;

/// A path that generated Rust can include from anywhere.
pub fn includable(path: &Path) -> Result<String, Failure> {
    let absolute = std::path::absolute(path).map_err(|error| Failure::at(path, error))?;
    (absolute.into_os_string().into_string())
        .map_err(|_| Failure::at(path, "Rust cannot include a path that is not Unicode"))
}

pub fn tell_cargo(files_read: &[PathBuf], warnings: &[String]) -> Result<(), Failure> {
    let read = files_read
        .iter()
        .map(|file| ("rerun-if-changed", file.to_string_lossy()));
    let mut lines = read.chain(warnings.iter().map(|warning| ("warning", warning.into())));
    lines.try_for_each(|(key, value)| print(format_args!("cargo::{key}={}", printable(&value))))
}
