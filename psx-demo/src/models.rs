//! The cooked models that were built into the program.

use hmd8::{LoadError, Model};

/// One for each file that `HMD8_MODELS` listed at build time, in that order.
pub static MODELS: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

/// A cooked model in the executable.
pub struct Embedded {
    /// Its file's name, without the extension.
    pub name: &'static str,
    /// The whole file, aligned to a word.
    pub bytes: &'static [u8],
}

impl Embedded {
    /// The model, however many vertices it was cooked with.
    pub fn load(&self) -> Result<Model<'static>, LoadError> {
        Model::from_bytes_with_vertex_cap(self.bytes, usize::MAX)
    }
}
