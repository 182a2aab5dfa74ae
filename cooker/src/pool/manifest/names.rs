//! The names of a manifest's models and levels.

use std::collections::{HashMap, HashSet};

use super::document::Entry;
use crate::CookError;
use crate::message::not_found_in;

const LONGEST_NAME: usize = 64;

pub struct Names<'a> {
    what: &'static str,
    in_order: Vec<&'a str>,
    indices: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn new(what: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        let in_order: Vec<_> = names.collect();
        Self {
            what,
            indices: in_order.iter().copied().zip(0..).collect(),
            in_order,
        }
    }

    pub fn find(&self, name: &str) -> Result<usize, String> {
        let unknown = || {
            not_found_in(
                "the manifest",
                self.what,
                name,
                self.in_order.iter().copied(),
            )
        };
        self.indices.get(name).copied().ok_or_else(unknown)
    }
}

/// A level's name becomes a file's, on any system. Models keep the same rule.
pub fn check_names(entries: &[Entry], what: &str, most: usize) -> Result<(), CookError> {
    if let Some(entry) = entries.get(most) {
        return Err(entry.error(format_args!("a manifest has at most {most} {what}s")));
    }
    let mut seen = HashSet::new();
    for entry in entries {
        let (name, lower) = (entry.key, entry.key.to_lowercase());
        let is_plain = |c: char| c.is_alphanumeric() || "_-. ".contains(c);
        let stem = lower.split('.').next().unwrap_or_default().trim_end();
        let is_device = matches!(
            stem.as_bytes(),
            b"con"
                | b"prn"
                | b"aux"
                | b"nul"
                | [b'c', b'o', b'm', b'0'..=b'9']
                | [b'l', b'p', b't', b'0'..=b'9']
        );
        let fault = if stem.is_empty() || name.len() > LONGEST_NAME || !name.chars().all(is_plain) {
            format!(
                "must be up to {LONGEST_NAME} letters, digits, spaces and _-. that do not start with a dot"
            )
        } else if is_device && what == "level" {
            "cannot be a file's on Windows".to_owned()
        } else if !seen.insert(lower) {
            "differs from an earlier one only in its letter case".to_owned()
        } else {
            continue;
        };
        return Err(entry.error(format_args!("the {what}'s name {name:?} {fault}")));
    }
    Ok(())
}
