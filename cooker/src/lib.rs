//! Turns glTF, FBX, OBJ, Source, GoldSrc and S4 League models into HMD8 for the original PlayStation.
//!
//! This is the library behind the `hmd8` command. [`cook`] makes one model's blob, [`cook_pool`] a
//! pack for each of a game's levels, and [`hazards`] checks a linked game for faults that emulators
//! forgive. None of them writes its output or prints.
//!
//! The options implement `clap`'s traits for the command's own use. That is not part of the stable
//! API, and nor is anything hidden from this documentation.
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod cli;
mod constants;
mod cook;
mod cooked;
#[doc(hidden)]
pub mod cycles;
mod encode;
mod error;
mod explain;
mod fit;
mod gpu;
mod import;
mod message;
mod pool;
mod preview;
mod report;
mod scene;
mod share;
mod stream;
mod text;
mod upgrade;

pub use cook::{CookOptions, CookOutput, cook, cook_split, cook_with_progress};
pub use encode::{Normals, Sizes};
pub use error::{CookError, CookErrorKind};
pub use fit::{AnimKind, Axis, FitOptions, PictureError, Progress, SurfaceError, TextureBits};
#[doc(inline)]
pub use hmd8_devkit::hazards;
pub use import::{BlendValue, ImportOptions, Part};
pub use pool::{
    LevelReport, ModelReport, Pack, PoolOptions, PoolOutput, PoolReport, PooledClipReport,
    TransitionReport, cook_pool,
};
pub use report::{ClipReport, LodReport, Report, SourceCounts};
pub use share::cook_sharing_clips;
