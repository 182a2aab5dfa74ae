//! Keeps what a model names within the folders that the user gave, wherever links lead.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::folder_of;

#[derive(Debug, Default)]
pub struct AllowedFolders {
    /// With their links resolved.
    inside: Vec<PathBuf>,
    /// Each file that was turned away, and the folder that it really lies in.
    refused: BTreeMap<PathBuf, PathBuf>,
}

impl AllowedFolders {
    /// Admits a folder, or the one that holds a file: both where it is named and where it leads.
    pub fn admit_around(&mut self, given: &Path) {
        // The path may continue into an archive.
        let Some(real) = given.ancestors().find_map(resolve) else {
            return;
        };
        if real.is_file() {
            self.inside.push(folder_of(&real).to_owned());
            self.inside.extend(resolve(folder_of(given)));
        } else if given.exists() {
            self.inside.push(real);
        }
    }

    /// Admits one entry of a folder, but not where it leads if it is a link.
    pub fn admit_entry(&mut self, entry: &Path) {
        let place = resolve(folder_of(entry)).zip(entry.file_name());
        self.inside
            .extend(place.map(|(folder, name)| folder.join(name)));
    }

    /// Whether a path whose links are resolved lies in an allowed folder.
    pub fn holds(&self, real: &Path) -> bool {
        self.inside.iter().any(|folder| real.starts_with(folder))
    }

    /// Whether this is a file that may be read.
    pub fn passes(&mut self, path: &Path) -> bool {
        let Some(real) = resolve(path).filter(|real| real.is_file()) else {
            return false;
        };
        let is_inside = self.holds(&real);
        if !is_inside {
            self.refused
                .insert(path.to_owned(), folder_of(&real).to_owned());
        }
        is_inside
    }

    /// Says what was turned away, if anything was.
    pub fn complaint(&self) -> Option<String> {
        let (path, folder) = self.refused.first_key_value()?;
        let others = match self.refused.len() - 1 {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        Some(format!(
            "{}{others} lies outside the folders that were given, so it was not read; if you trust it, add --game-dir {}",
            path.display(),
            folder.display()
        ))
    }
}

/// An empty path is the current folder.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    let is_empty = path.as_os_str().is_empty();
    fs::canonicalize(if is_empty { Path::new(".") } else { path }).ok()
}
