//! Turns Source, GoldSrc, S4 League and glTF models into HMD8 for the original PlayStation.
#![forbid(unsafe_code)]

pub mod cli;
mod constants;
mod cook;
mod cooked;
mod encode;
mod error;
mod explain;
mod fit;
pub mod hazards;
mod import;
mod pool;
mod preview;
mod report;
mod scene;
mod stream;

pub use cook::{CookOptions, CookOutput, cook, cook_split, cook_with_progress};
pub use encode::{Normals, Sizes};
pub use error::{CookError, CookErrorKind};
pub use fit::{AnimKind, Axis, FitOptions, Progress, SurfaceError, TextureBits};
pub use import::{BlendValue, ImportOptions, Part};
pub use pool::{
    LevelReport, ModelReport, Pack, PoolOptions, PoolOutput, PoolReport, PooledClipReport,
    TransitionReport, cook_pool,
};
pub use report::{ClipReport, Report, SourceCounts};
