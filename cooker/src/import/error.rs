//! Why a model could not be read.

use std::path::{Path, PathBuf};

use crate::message::printable;

/// Why a model could not be read: the file, the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", printable(&path.to_string_lossy()), printable(message))]
pub struct ImportError {
    path: PathBuf,
    kind: ImportErrorKind,
    message: String,
}

/// The broad cause of an [`ImportError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportErrorKind {
    /// A file is missing or cannot be opened.
    Unreadable,
    /// The format, its version or a feature of it is not one that can be read.
    Unsupported,
    /// The file contradicts its format.
    Damaged,
    /// The file exceeds a documented limit.
    TooLarge,
    /// An option names something that the model does not have.
    BadOption,
    /// There is nothing to draw.
    Empty,
}

pub(super) type Result<T, E = ImportError> = std::result::Result<T, E>;

impl ImportError {
    pub(super) fn new(kind: ImportErrorKind, path: &Path, message: impl Into<String>) -> Self {
        Self {
            path: path.to_owned(),
            kind,
            message: message.into(),
        }
    }

    pub(super) fn bad_option(path: &Path, message: impl Into<String>) -> Self {
        Self::new(ImportErrorKind::BadOption, path, message)
    }

    /// Adds what may lie behind the error.
    pub(super) fn noting(mut self, note: Option<String>) -> Self {
        self.message
            .extend(note.map(|note| format!(". Also, {note}")));
        self
    }

    /// The message, without the file.
    pub fn cause(&self) -> &str {
        &self.message
    }

    /// The broad cause.
    pub fn kind(&self) -> ImportErrorKind {
        self.kind
    }
}
