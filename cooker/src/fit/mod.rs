//! Fits a scene to the console. Every lossy choice is made here.
//!
//! ```text
//! Scene ─> PreparedScene ─> Shape ─┬─ bind ────┬─> FittedMesh ─> clips ─> Cooked
//!                                  └─ texture ─┘
//! ```
//!
//! 1. A [`PreparedScene`] is the source, welded and in HMD8's axes. It depends on no budget.
//! 2. A [`FittedMesh`] is that scene simplified, bound to bones and textured, within the vertex,
//!    bone and VRAM budgets.
//! 3. [`anim::fit_clip`] compresses any clip for that mesh, to any error.
//!
//! [`budget::fit`] repeats the last two steps until the model meets its byte budget.

mod anim;
mod bind;
mod budget;
mod bvh;
mod error;
mod fixed;
mod hierarchy;
mod measure;
mod mesh;
mod mesh_error;
mod options;
mod picture;
mod prepared;
mod probes;
mod shading;
mod shape;
mod skeleton;
mod split;
#[cfg(test)]
mod tests;
mod texture;
mod verdict;

pub use anim::{ClipGoal, FittedClip, SharedClips, fit_clip};
pub use budget::{FEWEST_VERTICES, Fit, WORST_ERROR, fit, trial_fit};
pub use bvh::{Bvh, Corners, area_vector, bounds, mix};
pub use error::{FitError, Warnings};
pub use hierarchy::Hierarchy;
pub use measure::{Moment, SurfaceError, posed_model, posed_source};
pub use mesh::{FittedMesh, SharedRig, Sharer};
pub use mesh_error::mesh_error;
pub use options::{AnimKind, Axis, DEFAULT_ANIM_ERROR, FitOptions, TextureBits};
pub use picture::PictureError;
pub use prepared::{Facet, PreparedScene, REST_CLIP, chosen_bodies, select_alternatives};
pub use shading::shading;
pub use shape::source_counts;
pub use texture::{MaterialSampler, place_four_bit};
pub use verdict::Outcome;

use crate::message::{list, not_found};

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
