//! Valve's VPK archives, versions 1 and 2.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::allowed;
use crate::import::error::{ImportError, ImportErrorKind, Result};
use crate::import::input::{Input, Record, records};
use crate::import::limits::{self, Tally};
use crate::text;

const SIGNATURE: u32 = 0x55AA_1234;
/// The part number of data that follows the tree in the index file itself.
const IN_INDEX: u16 = 0x7FFF;

records! {
    Header: 12 {
        0 signature: u32,
        4 version: u32,
        8 tree_len: u32,
    }
    Entry: 18 {
        0 crc: u32,
        4 preload_len: u16,
        6 part: u16,
        8 offset: u32,
        12 len: u32,
    }
}

/// Whether a name is that of an index, and not of a numbered part such as `pak01_003.vpk`.
pub fn is_index_name(lower_case: &str) -> bool {
    let is_part = |stem: &str| {
        stem.rsplit_once('_')
            .is_some_and(|(_, n)| n.len() == 3 && n.bytes().all(|b| b.is_ascii_digit()))
    };
    lower_case
        .strip_suffix(".vpk")
        .is_some_and(|stem| !is_part(stem))
}

#[derive(Debug)]
pub struct Archive {
    /// The header and the tree.
    index: Input,
    /// Keyed by extension and folder, as the tree is, and then by name.
    folders: HashMap<(String, String), HashMap<String, Stored>>,
    /// The paths that are not all ASCII, by their [`ascii_part`]. `None` where two share one.
    by_ascii_part: HashMap<String, Option<String>>,
}

/// An entry, and where the file's first bytes lie in the tree.
type Stored = (Entry, Range<usize>);

impl Archive {
    pub fn open(path: &Path, bytes_read: &mut Tally, entries: &mut Tally) -> Result<Self> {
        let start = Input::new(path.to_owned(), read_range(path, 0, Header::SIZE)?);
        let header = start.read::<Header>(0, "the header")?;
        let tree = match (header.signature, header.version) {
            (SIGNATURE, 1) => 12,
            (SIGNATURE, 2) => 28,
            _ => return Err(start.error(
                ImportErrorKind::Unsupported,
                "not the index of a VPK archive of version 1 or 2 (of a set, name the _dir.vpk)",
            )),
        };
        let len = limits::ARCHIVE_INDEX_BYTES.check(header.tree_len as usize, path)?;
        bytes_read.add(len, path)?;
        let index = Input::new(path.to_owned(), read_range(path, 0, tree + len)?);

        // Each level of the tree ends with an empty name, and a blank stands for none.
        let next_name = |at: &mut usize| -> Result<Option<String>> {
            let raw = index.raw_string(*at)?;
            *at += raw.len() + 1;
            Ok((!raw.is_empty()).then(|| text::stored_name(raw).trim().to_lowercase()))
        };
        let mut folders = HashMap::<_, HashMap<_, _>>::new();
        let mut by_ascii_part = HashMap::new();
        let mut at = tree;
        while let Some(extension) = next_name(&mut at)? {
            while let Some(folder) = next_name(&mut at)? {
                entries.add(1, path)?;
                let files = folders
                    .entry((
                        extension.chars().take(16).collect(),
                        folder.replace('\\', "/"),
                    ))
                    .or_default();
                while let Some(name) = next_name(&mut at)? {
                    entries.add(1, path)?;
                    let entry = index.read::<Entry>(at, "an entry")?.into_inner();
                    let preload =
                        at + Entry::SIZE..at + Entry::SIZE + usize::from(entry.preload_len);
                    at = preload.end;
                    if !(folder.is_ascii() && name.is_ascii()) {
                        let path = format!("{folder}/{name}.{extension}").replace('\\', "/");
                        bytes_read.add(path.len(), &index.path)?;
                        (by_ascii_part.entry(ascii_part(&path)))
                            .and_modify(|known| *known = None)
                            .or_insert(Some(path));
                    }
                    files.insert(name, (entry, preload));
                }
            }
        }
        Ok(Self {
            index,
            folders,
            by_ascii_part,
        })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    /// A file's bytes, and the part of the archive that held them.
    pub fn read(&self, name: &str, bytes_read: &mut Tally) -> Result<(Vec<u8>, PathBuf)> {
        let index = &self.index;
        let Some((entry, preload)) = self.entry(name) else {
            let message = format!(
                "holds no \"{name}\"; name a model in an archive as ARCHIVE.vpk/models/NAME.mdl"
            );
            return Err(index.error(ImportErrorKind::Unreadable, message));
        };
        let len = limits::FILE_BYTES.check(entry.len as usize, &index.path)?;
        bytes_read.add(len + preload.len(), &index.path)?;
        let (part, start) = match entry.part {
            number if number != IN_INDEX && len > 0 => (self.part_path(number)?, 0),
            _ => (index.path.clone(), index.bytes.len() as u64),
        };
        let mut bytes = index.slice(preload.start, preload.len(), name)?.to_vec();
        bytes.extend(read_range(&part, start + u64::from(entry.offset), len)?);
        if crc32fast::hash(&bytes) != entry.crc {
            let message =
                format!("\"{name}\" fails its checksum; the archive is damaged, so copy it again");
            return Err(ImportError::new(ImportErrorKind::Damaged, &part, message));
        }
        Ok((bytes, part))
    }

    /// The engine compares bytes. A material and an archive do not state their code page, so the same
    /// bytes may have been decoded as different letters in each.
    fn entry(&self, path: &str) -> Option<&Stored> {
        let respelt = || {
            self.by_ascii_part
                .get(&ascii_part(path))?
                .as_deref()
                .filter(|_| !path.is_ascii())
        };
        self.exact_entry(path)
            .or_else(|| self.exact_entry(respelt()?))
    }

    fn exact_entry(&self, path: &str) -> Option<&Stored> {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        // Packers disagree on whether `a.dx90.vtx` has the extension `vtx` or `dx90.vtx`.
        [
            file.rsplit_once('.'),
            file.split_once('.'),
            Some((file, "")),
        ]
        .into_iter()
        .flatten()
        .find_map(|(name, extension)| {
            self.folders
                .get(&(extension.to_owned(), folder.to_owned()))?
                .get(name)
        })
    }

    fn part_path(&self, number: u16) -> Result<PathBuf> {
        let index = &self.index.path;
        let stem = super::stem_of(index);
        let base = stem.rsplit_once('_').map_or(&*stem, |(base, _)| base);
        let part = index.with_file_name(format!("{base}_{number:03}.vpk"));
        let real_folder = |path: &Path| Some(allowed::resolve(path)?.parent()?.to_owned());
        if part.is_file() && real_folder(&part) == real_folder(index) {
            return Ok(part);
        }
        let message = "cannot be read: each part of an archive must be a file beside its index";
        Err(ImportError::new(
            ImportErrorKind::Unreadable,
            &part,
            message,
        ))
    }
}

fn ascii_part(path: &str) -> String {
    path.trim_start_matches('/')
        .replace(|c: char| !c.is_ascii(), "")
}

/// Reads up to `len` bytes, allocating only for those that are there.
fn read_range(path: &Path, start: u64, len: usize) -> Result<Vec<u8>> {
    let read = || -> io::Result<_> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        file.take(len as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| {
        ImportError::new(
            ImportErrorKind::Unreadable,
            path,
            format!("cannot be read: {error}"),
        )
    })
}
