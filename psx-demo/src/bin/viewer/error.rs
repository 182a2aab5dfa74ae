//! Why a model or a level cannot be shown.

use core::fmt;

use console::levels::LevelError;
use hmd8::{DrawError, LoadError, PoolError, PoseError, TextureError};

#[derive(Clone, Copy)]
pub enum ViewError {
    NoModels,
    Load(LoadError),
    Level(LevelError),
    Pool(PoolError),
    Textures(TextureError),
    Pose(PoseError),
    Draw(DrawError),
}

impl fmt::Display for ViewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoModels => f.write_str("no model is attached; start the viewer with hmd8 view"),
            Self::Load(error) => error.fmt(f),
            Self::Level(error) => error.fmt(f),
            Self::Pool(error) => error.fmt(f),
            Self::Textures(error) => error.fmt(f),
            Self::Pose(error) => error.fmt(f),
            Self::Draw(error) => error.fmt(f),
        }
    }
}
