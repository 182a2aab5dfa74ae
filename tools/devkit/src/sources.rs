//! The source files that the `hmd8` command carries, so that it needs no checkout and no registry.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::paths;

/// Files by their path in the repository, with `/` between folders.
#[derive(Clone, Default)]
pub struct Sources(Vec<(String, &'static [u8])>);

impl Sources {
    pub fn new(mut files: Vec<(String, &'static [u8])>) -> Self {
        files.sort();
        Self(files)
    }

    /// The files whose paths start with any of `prefixes`.
    pub fn only(&self, prefixes: &[&str]) -> Self {
        let is_wanted = |path: &str| prefixes.iter().any(|prefix| path.starts_with(prefix));
        Self(Vec::from_iter(
            self.0.iter().filter(|(path, _)| is_wanted(path)).cloned(),
        ))
    }

    /// The files below `folder`, which ends in `/`, with their paths from there.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &'static [u8])> {
        (self.0.iter()).filter_map(move |(path, bytes)| Some((path.strip_prefix(folder)?, *bytes)))
    }

    /// Eight hexadecimal digits that change whenever a file does.
    pub fn fingerprint(&self) -> String {
        let mut hasher = crc32fast::Hasher::new();
        for (path, bytes) in &self.0 {
            hasher.update(path.as_bytes());
            hasher.update(bytes);
        }
        format!("{:08x}", hasher.finalize())
    }

    /// Writes the files below a folder, and removes those that only an earlier call wrote. Returns
    /// whether they replace a different set.
    pub fn unpack(&self, folder: &Path) -> Result<bool> {
        let list_file = folder.join("files.txt");
        let earlier = fs::read_to_string(&list_file).unwrap_or_default();
        let mut list = self.fingerprint() + "\n";
        for (path, bytes) in &self.0 {
            paths::write(&folder.join(path), bytes)?;
            list += &format!("{path}\n");
        }
        let is_stale = |path: &&str| !list.lines().any(|listed| listed == *path);
        let is_inside = |path: &&str| Path::new(path).is_relative() && !path.contains("..");
        for path in earlier.lines().skip(1).filter(is_stale).filter(is_inside) {
            let _ = fs::remove_file(folder.join(path));
        }
        paths::write(&list_file, &list)?;
        Ok(!earlier.is_empty() && earlier != list)
    }
}

#[cfg(test)]
mod tests {
    use super::Sources;

    #[test]
    fn a_newer_set_replaces_an_older_one_and_leaves_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| std::fs::read(folder.path().join(name)).ok();
        let old = Sources::new(vec![("a/x.rs".into(), b"1"), ("b.rs".into(), b"2")]);
        let new = Sources::new(vec![("a/x/mod.rs".into(), b"1"), ("b.rs".into(), b"3")]);
        std::fs::write(folder.path().join("mine"), "4").unwrap();
        assert!(!old.unpack(folder.path()).unwrap());
        assert!(!old.unpack(folder.path()).unwrap());
        assert!(new.unpack(folder.path()).unwrap());
        assert_eq!(read("a/x.rs"), None);
        assert_eq!(read("b.rs").unwrap(), b"3");
        assert_eq!(read("mine").unwrap(), b"4");
    }
}
