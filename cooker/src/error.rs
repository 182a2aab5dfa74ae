//! Why a cook failed.

use std::fmt::Display;
use std::path::Path;

use crate::fit::FitError;
use crate::import::{ImportError, ImportErrorKind};
use crate::message::printable;

/// Why a model or a campaign could not be cooked: the file, the cause and, where there is one, what
/// would work. It displays as one line that is safe to print.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct CookError {
    kind: CookErrorKind,
    message: String,
}

/// The broad cause of a [`CookError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CookErrorKind {
    /// The options are wrong whatever the model.
    Usage,
    /// A file is missing or cannot be opened.
    Unreadable,
    /// A model or a manifest is damaged, cannot be stored, or lacks something that is named.
    Input,
    /// A budget or the animation error cannot be met.
    OverBudget,
}

impl CookError {
    pub(crate) fn new(kind: CookErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: printable(&message.to_string()),
        }
    }

    pub(crate) fn import(error: ImportError) -> Self {
        match error.kind() {
            ImportErrorKind::Unreadable => Self::new(CookErrorKind::Unreadable, error),
            _ => Self::new(CookErrorKind::Input, error),
        }
    }

    pub(crate) fn fit(path: &Path) -> impl Fn(FitError) -> Self {
        move |error| {
            let kind = match error {
                FitError::Usage(_) => CookErrorKind::Usage,
                FitError::OverBudget(_) => CookErrorKind::OverBudget,
                _ => CookErrorKind::Input,
            };
            Self::new(kind, format_args!("{}: {error}", path.display()))
        }
    }

    pub(crate) fn of_kind(self, kind: CookErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The broad cause.
    pub fn kind(&self) -> CookErrorKind {
        self.kind
    }
}
