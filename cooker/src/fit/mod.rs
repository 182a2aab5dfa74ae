//! Fits a scene to the console. Every lossy choice is made here.
//!
//! ```text
//! Scene ─> Subject ─> Shape ─┬─ bind ────┬─> Body ─> clips ─> Cooked
//!                            └─ texture ─┘
//! ```
//!
//! A [`Subject`] depends on no budget. A [`Body`] is everything but the clips, and depends on the
//! mesh's budgets. Any clip can then be fitted to a body at any error with [`anim::fit_clip`].
//! [`budget::fit`] drives those three steps until a model meets its bytes.

mod anim;
mod bind;
mod body;
mod budget;
mod bvh;
mod fixed;
mod hierarchy;
mod measure;
mod mesh_error;
mod options;
mod shape;
mod skeleton;
mod subject;
#[cfg(test)]
mod tests;
mod texture;

pub use anim::{ClipGoal, FittedClip, fit_clip};
pub use body::Body;
pub use budget::{FEWEST_VERTICES, Fit, WORST_ERROR, fit, trial_fit};
pub use bvh::{Bvh, Corners, bounds, mix};
pub use hierarchy::Hierarchy;
pub use measure::{Moment, SurfaceError, posed_model, posed_source, surface_error};
pub use mesh_error::mesh_error;
pub use options::{AnimKind, Axis, FitOptions, TextureBits};
pub use shape::source_counts;
pub use subject::{Facet, Subject, chosen_bodies, select_alternatives};
pub use texture::Paint;

use crate::encode::EncodeError;
use crate::message::{list, not_found};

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

/// How far a long piece of work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, such as "fitting clips". A step can come round more than once.
    pub step: &'static str,
    /// How many of `total` units are done.
    pub done: usize,
    /// 0 if the step cannot be counted.
    pub total: usize,
}

impl Progress {
    pub(crate) fn begin(step: &'static str) -> Self {
        Self {
            step,
            done: 0,
            total: 0,
        }
    }
}

/// Told of progress, from any thread.
pub type Watcher<'a> = &'a (dyn Fn(Progress) + Sync);
