//! Finds the files that a model names, ignoring case, in folders and in VPK archives.
//!
//! A name from a model is only ever matched against the entries of a folder, and what that
//! finds must pass the [`AllowedFolders`].

mod allowed;
mod vpk;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::error::{ImportError, ImportErrorKind, Result};
use super::input::Input;
use super::limits::{self, Tally};
use super::options::ImportOptions;
use allowed::AllowedFolders;
use vpk::Archive;

/// Where a file is, or would be: on disk, or inside an archive that is part of its path.
#[derive(Debug)]
pub struct Files {
    allowed: AllowedFolders,
    bytes_read: Tally,
    archive_entries: Tally,
    /// For each game folder, the archives in it that could be opened.
    archives_in: HashMap<PathBuf, Vec<PathBuf>>,
    /// For each folder, its entries under their names in lower case.
    listings: HashMap<PathBuf, BTreeMap<String, Vec<PathBuf>>>,
    archives: BTreeMap<PathBuf, Archive>,
    read: BTreeSet<PathBuf>,
    /// Archives that were met in a game folder and could not be opened.
    broken: BTreeMap<PathBuf, ImportError>,
}

impl Files {
    /// For a model at `path`. Only what lies around it and the options' paths can be found.
    pub fn new(path: &Path, options: &ImportOptions) -> Self {
        let mut allowed = AllowedFolders::default();
        (options.paths().chain([path])).for_each(|given| allowed.admit_around(given));
        Self {
            allowed,
            bytes_read: Tally::new(limits::READ_BYTES),
            archive_entries: Tally::new(limits::ARCHIVE_ENTRIES),
            archives_in: HashMap::new(),
            listings: HashMap::new(),
            archives: BTreeMap::new(),
            read: BTreeSet::new(),
            broken: BTreeMap::new(),
        }
    }

    /// Admits a game's part of a folder that the user did not name, and which may be a home folder.
    pub fn admit_game_in(&mut self, root: &Path) {
        let is_of_a_game = |name: &str| {
            matches!(name, "models" | "materials" | "gameinfo.txt") || vpk::is_index_name(name)
        };
        let entries = self.entries(root, is_of_a_game);
        (entries.iter()).for_each(|entry| self.allowed.admit_entry(entry));
    }

    /// Whether a search path of the game at `root` may be searched. One inside the game's own folder
    /// is admitted as that is. `path` has its links resolved.
    pub fn admit_search_path(&mut self, root: &Path, path: &Path) -> bool {
        let is_the_games = allowed::resolve(root).is_some_and(|root| path.starts_with(root));
        match is_the_games {
            true if path.is_dir() => self.admit_game_in(path),
            true => self.allowed.admit_entry(path),
            false => {}
        }
        is_the_games || self.allowed.holds(path)
    }

    /// The folders and archives that a search path names, with their links resolved. It may hold `..`
    /// and end in `*`, and `name.vpk` stands for `name_dir.vpk` too. Nothing is opened.
    pub fn expand(&mut self, root: &Path, pattern: &str) -> Vec<PathBuf> {
        let mut reached = Vec::from_iter(allowed::resolve(root));
        let mut parts = pattern
            .split(['/', '\\'])
            .filter(|part| !["", "."].contains(part))
            .peekable();
        while let Some(part) = parts.next() {
            let is_last = parts.peek().is_none();
            let index = part
                .strip_suffix(".vpk")
                .map(|stem| format!("{stem}_dir.vpk"));
            let is_meant = |name: &str| {
                name == part || Some(name) == index.as_deref() || (part == "*" && is_last)
            };
            let mut next = BTreeSet::new();
            for folder in reached {
                if part == ".." {
                    next.extend(folder.parent().map(Path::to_owned));
                    continue;
                }
                let entries = self
                    .listing(&folder)
                    .iter()
                    .filter(|(name, _)| is_meant(name));
                let entries = entries.flat_map(|(name, paths)| {
                    paths
                        .iter()
                        .filter(|path| path.is_dir() || vpk::is_index_name(name))
                });
                next.extend(entries.filter_map(|path| allowed::resolve(path)));
            }
            reached = Vec::from_iter(next);
        }
        reached.retain(|path| path.is_dir() || split_archive(path).is_some());
        reached
    }

    /// Says which files were found but lay outside, if any did.
    pub fn complaint(&self) -> Option<String> {
        self.allowed.complaint()
    }

    /// Reads a file. The path may continue into an archive, as `pak01_dir.vpk/models/a.mdl` does.
    pub fn open(&mut self, path: &Path) -> Result<Input> {
        if let Some((archive, inner)) = split_archive(path) {
            self.archive(archive)?;
            let (bytes, part) = self.archives[archive].read(&inner, &mut self.bytes_read)?;
            self.read.insert(part);
            return Ok(Input::new(path.to_owned(), bytes));
        }
        let unreadable = |cause: &dyn std::fmt::Display| {
            ImportError::new(
                ImportErrorKind::Unreadable,
                path,
                format!("cannot be read: {cause}"),
            )
        };
        let metadata = fs::metadata(path).map_err(|error| unreadable(&error))?;
        if !metadata.is_file() {
            return Err(unreadable(&"it is not a file"));
        }
        let len =
            limits::FILE_BYTES.check(metadata.len().try_into().unwrap_or(usize::MAX), path)?;
        self.bytes_read.add(len, path)?;
        let bytes = fs::read(path).map_err(|error| unreadable(&error))?;
        self.read.insert(path.to_owned());
        Ok(Input::new(path.to_owned(), bytes))
    }

    /// Looks for `name` below `root`, which is a folder, an archive or a folder in an archive.
    pub fn find(&mut self, root: &Path, name: &str) -> Option<PathBuf> {
        let parts = components(name)?;
        if let Some((archive, folder)) = split_archive(root) {
            let inner = components(&format!("{folder}/{name}"))?
                .join("/")
                .to_lowercase();
            return self
                .archive(archive)
                .ok()?
                .contains(&inner)
                .then(|| archive.join(inner));
        }
        self.descend(root, &parts)
    }

    /// Looks in each game folder in turn, and then in the archives that those hold.
    pub fn find_in_games(&mut self, games: &[PathBuf], name: &str) -> Option<PathBuf> {
        if let Some(found) = games.iter().find_map(|game| self.find(game, name)) {
            return Some(found);
        }
        let archives: Vec<_> = games
            .iter()
            .flat_map(|game| self.archives_in(game))
            .collect();
        archives.iter().find_map(|archive| self.find(archive, name))
    }

    /// Opens an archive that the user named, so that a fault in it is an error.
    pub fn check_game(&mut self, game: &Path) -> Result<()> {
        match split_archive(game) {
            Some((archive, _)) => self.archive(archive).map(drop),
            None if game.is_dir() => Ok(()),
            None => Err(ImportError::new(
                ImportErrorKind::BadOption,
                game,
                "--game-dir needs a folder or a .vpk archive, and this is neither",
            )),
        }
    }

    /// The files on disk that were read, and the archives that were passed over.
    pub fn finish(&self) -> (Vec<PathBuf>, impl Iterator<Item = &ImportError>) {
        (self.read.iter().cloned().collect(), self.broken.values())
    }

    fn archive(&mut self, path: &Path) -> Result<&Archive> {
        if !self.archives.contains_key(path) {
            self.read.insert(path.to_owned());
            let archive = Archive::open(path, &mut self.bytes_read, &mut self.archive_entries)?;
            self.archives.insert(path.to_owned(), archive);
        }
        Ok(&self.archives[path])
    }

    fn archives_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        if let Some(known) = self.archives_in.get(folder) {
            return known.clone();
        }
        let mut found = self.entries(folder, vpk::is_index_name);
        found.retain(|path| {
            if !self.allowed.passes(path) {
                return false;
            }
            let error = self.archive(path).err();
            error
                .map(|error| self.broken.insert(path.clone(), error))
                .is_none()
        });
        self.archives_in.insert(folder.to_owned(), found.clone());
        found
    }

    /// Those whose names, in lower case, are `wanted`.
    fn entries(&mut self, folder: &Path, wanted: fn(&str) -> bool) -> Vec<PathBuf> {
        let entries = self.listing(folder).iter().filter(|(name, _)| wanted(name));
        entries.flat_map(|(_, paths)| paths.clone()).collect()
    }

    /// Folders that differ only in case are all searched: mods unpacked on Linux have such.
    fn descend(&mut self, root: &Path, parts: &[&str]) -> Option<PathBuf> {
        let mut reached = vec![root.to_owned()];
        for part in parts {
            let (folders, name) = (std::mem::take(&mut reached), part.to_lowercase());
            for folder in folders {
                let mut matches = self
                    .listing(&folder)
                    .get(&name)
                    .cloned()
                    .unwrap_or_default();
                matches.sort_by_key(|path| !path.ends_with(part));
                reached.extend(matches);
            }
            match reached.len() {
                0 => return None,
                1 => {}
                // Links that lead back to their own folder would double the work at each step.
                _ => {
                    let mut seen = HashSet::new();
                    reached.retain(|path| seen.insert(allowed::resolve(path)));
                }
            }
        }
        reached.into_iter().find(|path| self.allowed.passes(path))
    }

    fn listing(&mut self, folder: &Path) -> &BTreeMap<String, Vec<PathBuf>> {
        self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let on_disk = if folder.as_os_str().is_empty() {
                Path::new(".")
            } else {
                folder
            };
            let mut listing = BTreeMap::<_, Vec<_>>::new();
            for entry in fs::read_dir(on_disk).into_iter().flatten().flatten() {
                let name = entry.file_name();
                listing
                    .entry(name.to_string_lossy().to_lowercase())
                    .or_default()
                    .push(folder.join(name));
            }
            listing.values_mut().for_each(|paths| paths.sort());
            listing
        })
    }
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A file's name without its extension.
pub fn stem_of(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The last part of a stored path.
pub fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// Splits a stored path at either separator. `None` if it climbs above where it starts.
fn components(name: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts)
}

/// Splits a path that leads to or into an archive.
fn split_archive(path: &Path) -> Option<(&Path, String)> {
    let is_archive = |path: &&Path| {
        path.extension()
            .is_some_and(|e| e.eq_ignore_ascii_case("vpk"))
            && path.is_file()
    };
    let archive = path.ancestors().find(is_archive)?;
    let inner = path.strip_prefix(archive).ok()?.to_string_lossy();
    Some((archive, components(&inner)?.join("/").to_lowercase()))
}
