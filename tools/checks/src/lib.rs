//! The scenes that the self-test computes on both the console and the host.
//!
//! Each gives a digest of its results, and the two machines' digests must be equal.
#![no_std]

mod clip;
mod digest;
mod poses;
mod scenes;

pub use clip::opening_clip;
pub use digest::Digest;
pub use poses::{matrix_loads, poses, projections};
pub use scenes::{Memory, Outcome, Path, SCENES, Scene};
