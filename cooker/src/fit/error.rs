//! What fitting reports besides its result: errors and warnings.

use crate::encode::EncodeError;

/// Why a model could not be fitted. Each message says what would work.
#[derive(Debug, thiserror::Error)]
pub enum FitError {
    /// The options are wrong whatever the model.
    #[error("{0}")]
    Usage(String),
    /// An option names something that the model does not have.
    #[error("{0}")]
    BadOption(String),
    #[error("{0}")]
    OverBudget(String),
    /// The format cannot hold the model.
    #[error("{0}")]
    Unfit(String),
    #[error(transparent)]
    Encode(#[from] EncodeError),
}

/// What the user should know was lost or changed, one line each.
#[derive(Clone, Debug, Default)]
pub struct Warnings(pub Vec<String>);

impl Warnings {
    pub fn add(&mut self, line: impl Into<String>) {
        self.0.push(line.into());
    }
}
