//! Builds and runs PlayStation programs: the toolchain, hazard patching, disc images and emulators.
//!
//! The `hmd8` command and `cargo xtask` are its only callers. It knows nothing of models, and its
//! API is not stable, except for [`hazards`], which `hmd8-cooker` exports.
#![allow(missing_docs)]

pub mod c;
pub mod cargo;
pub mod disc;
pub mod emulator;
pub mod game;
#[warn(missing_docs)]
pub mod hazards;
pub mod paths;
pub mod process;
mod program;
mod sources;
pub mod toolchain;
pub mod viewer;

pub use program::Program;
pub use sources::Sources;
