//! Why something cannot be shown.

use core::fmt;

use hmd8::{DrawError, LoadError, PoolError, PoseError, TextureError};
use psx_demo::models::{MODELS, PACKS};

#[derive(Clone, Copy)]
pub struct Fault {
    /// Among the models, or among the packs.
    pub index: usize,
    name: &'static str,
    cause: Cause,
}

#[derive(Clone, Copy)]
pub enum Cause {
    NoModels,
    Load(LoadError),
    Pool(PoolError),
    Textures(TextureError),
    Pose(PoseError),
    Draw(DrawError),
}

impl Fault {
    pub fn of_model(index: usize, cause: Cause) -> Self {
        let name = MODELS.get(index).map_or("", |model| model.name);
        Self { index, name, cause }
    }

    pub fn of_level(index: usize, cause: Cause) -> Self {
        let name = PACKS[index].name;
        Self { index, name, cause }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause: &dyn fmt::Display = match &self.cause {
            Cause::NoModels => return f.write_str("no models were built in: set HMD8_MODELS"),
            Cause::Load(error) => error,
            Cause::Pool(error) => error,
            Cause::Textures(error) => error,
            Cause::Pose(error) => error,
            Cause::Draw(error) => error,
        };
        write!(f, "{}: {cause}", self.name)
    }
}
