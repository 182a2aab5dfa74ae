//! The scenes that the self-test computes on both the console and the host.
//!
//! Each gives a digest of its results, and the two machines' digests must be equal.
#![no_std]

mod acting;
mod clip;
mod damage;
mod digest;
mod memory;
mod poses;
mod queries;
mod random;
mod scenes;

pub use acting::limbs;
pub use clip::opening_clip;
pub use damage::{COPIES, DAMAGED_BYTES, Damage, damaged};
pub use digest::Digest;
pub use memory::Memory;
pub use poses::{at_odd_address, matrix_loads, poses, projections};
pub use queries::{maths, queries};
pub use random::Random;
pub use scenes::{Outcome, Path, SCENES, Scene};
