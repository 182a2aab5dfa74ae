//! A manifest's TOML, with the line of everything in it.

use std::fmt::Display;
use std::path::Path;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::message::not_found_in;
use crate::{CookError, CookErrorKind};

/// A value, and the line of the manifest that it is on.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub line: usize,
}

pub struct Document<'a> {
    path: &'a Path,
    text: &'a str,
    line_starts: Vec<usize>,
}

/// A key and its value.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    document: &'a Document<'a>,
    pub key: &'a str,
    pub line: usize,
    value: &'a Spanned<DeValue<'a>>,
}

pub fn error_at(path: &Path, line: usize, message: impl Display) -> CookError {
    let place = format_args!("{}:{line}", path.display());
    CookError::new(CookErrorKind::Input, format_args!("{place}: {message}"))
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self {
            path,
            text,
            line_starts: [0].into_iter().chain(after_breaks).collect(),
        }
    }

    fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn parse(&self) -> Result<DeTable<'a>, CookError> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let line = self.line(error.span().map_or(0, |span| span.start));
            let has_backslash = self
                .text
                .lines()
                .nth(line - 1)
                .is_some_and(|l| l.contains('\\'));
            let hint = if has_backslash { BACKSLASH_HINT } else { "" };
            error_at(self.path, line, format_args!("{}{hint}", error.message()))
        })?;
        Ok(table.into_inner())
    }

    /// In the order written.
    pub fn entries(&'a self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        let mut pairs: Vec<_> = table.iter().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        let entry = |(key, value): (&'a Spanned<toml::de::DeString<'a>>, _)| Entry {
            document: self,
            key: key.get_ref(),
            line: self.line(key.span().start),
            value,
        };
        pairs.into_iter().map(entry).collect()
    }
}

/// Serde names the type that it expected as Rust does.
pub fn plainly(message: &str) -> String {
    let kinds = [
        ("i64", "a whole number"),
        ("usize", "a count"),
        ("u16", "a count"),
        ("f32", "a number"),
    ];
    let plain = |(kind, words)| {
        Some(format!(
            "{}expected {words}",
            message
                .trim_end()
                .strip_suffix(kind)?
                .strip_suffix("expected ")?
        ))
    };
    kinds
        .into_iter()
        .find_map(plain)
        .unwrap_or_else(|| message.to_owned())
}

pub const BACKSLASH_HINT: &str = "; write a path with / or in 'single quotes'";

impl<'a> Entry<'a> {
    pub fn error(&self, message: impl Display) -> CookError {
        error_at(self.document.path, self.line, message)
    }

    /// The key with `-` for `_`, since people write both.
    pub fn name(&self) -> String {
        self.key.replace('_', "-")
    }

    pub fn unknown<'k>(
        &self,
        owner: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> CookError {
        self.error(not_found_in(owner, "key", self.key, known))
    }

    /// `example` shows what the table should look like.
    pub fn table(&self, example: &str) -> Result<Vec<Entry<'a>>, CookError> {
        match self.value.get_ref() {
            DeValue::Table(table) => Ok(self.document.entries(table)),
            _ => Err(self.error(format_args!(
                "{} must be a table, such as {example}",
                self.key
            ))),
        }
    }

    pub fn get<T: DeserializeOwned>(&self) -> Result<T, CookError> {
        Ok(self.read(self.value)?.value)
    }

    /// One value counts as a list of it.
    pub fn list<T: DeserializeOwned>(&self) -> Result<Vec<Located<T>>, CookError> {
        match self.value.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| self.read(item)).collect(),
            _ => Ok(vec![self.read(self.value)?]),
        }
    }

    /// A list of clips, bodies or skins. A model with none of one could not be drawn.
    pub fn non_empty_list<T: DeserializeOwned>(&self) -> Result<Vec<Located<T>>, CookError> {
        let hint = match self.key {
            "clips" => ", or give the model no-clips = true",
            _ => "",
        };
        Some(self.list()?)
            .filter(|list| !list.is_empty())
            .ok_or_else(|| {
                self.error(format_args!(
                    "{} is empty; name at least one, leave it out for all{hint}",
                    self.key
                ))
            })
    }

    fn read<T: DeserializeOwned>(&self, value: &Spanned<DeValue>) -> Result<Located<T>, CookError> {
        let line = self.document.line(value.span().start);
        match T::deserialize(value.clone().into_deserializer()) {
            Ok(value) => Ok(Located { value, line }),
            Err(error) => Err(error_at(
                self.document.path,
                line,
                format_args!("{}: {}", self.key, plainly(error.message())),
            )),
        }
    }
}
