//! The files and folders of a disc, under their 8.3 names.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::short_name::ShortName;

#[derive(Default)]
pub struct Folder {
    pub entries: BTreeMap<ShortName, Node>,
}

pub struct Node {
    /// What it was made from, for messages.
    pub origin: String,
    pub contents: Contents,
}

pub enum Contents {
    Folder(Folder),
    Bytes(Vec<u8>),
    /// It is read only when the disc is written.
    File {
        path: PathBuf,
        bytes: u64,
    },
}

impl Contents {
    /// A file's length. It is 0 for a folder.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Folder(_) => 0,
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File { bytes, .. } => *bytes,
        }
    }
}

impl Folder {
    /// Adds a node, unless its short name is taken. A file that is added twice counts once, and
    /// folders of the same name are merged.
    pub fn add(&mut self, name: &str, node: Node) -> Result<()> {
        let short = ShortName::of(name.as_bytes());
        let present = match self.entries.entry(short) {
            Entry::Vacant(place) => {
                place.insert(node);
                return Ok(());
            }
            Entry::Occupied(present) => present.into_mut(),
        };
        let has_same_name = last_part(&present.origin) == name;
        match (&mut present.contents, node.contents) {
            (Contents::Folder(present), Contents::Folder(new)) if has_same_name => {
                let mut nodes = new.entries.into_values();
                nodes.try_for_each(|node| present.add(&last_part(&node.origin), node))
            }
            (Contents::File { path, .. }, Contents::File { path: new, .. }) if *path == new => {
                Ok(())
            }
            _ => bail!(
                "{} and {} would both be {short} on the disc, where a name has 8 letters and an \
                 extension 3; rename one",
                present.origin,
                node.origin
            ),
        }
    }

    /// Calls `visit` with each file below this folder, and its path on the disc.
    pub fn each_file<'a>(&'a self, prefix: &str, visit: &mut impl FnMut(String, &'a Node)) {
        for (name, node) in &self.entries {
            match &node.contents {
                Contents::Folder(folder) => folder.each_file(&format!("{prefix}{name}/"), visit),
                _ => visit(format!("{prefix}{name}"), node),
            }
        }
    }
}

fn last_part(origin: &str) -> String {
    let name = std::path::Path::new(origin).file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

impl fmt::Display for ShortName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [stem, extension] = [&self.stem[..], &self.extension].map(<[u8]>::trim_ascii_end);
        let dot = if extension.is_empty() { "" } else { "." };
        write!(
            f,
            "{}{dot}{}",
            stem.escape_ascii(),
            extension.escape_ascii()
        )
    }
}
