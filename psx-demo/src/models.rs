//! The cooked models and packs that were built into the program.

use hmd8::{LoadError, Model};

/// One for each blob that `HMD8_MODELS` listed at build time, in that order.
pub static MODELS: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/models.rs"));
/// The same for each `.pack`.
pub static PACKS: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));
/// The size of the pool that the packs were cooked for.
pub const POOL_BYTES: usize = include!(concat!(env!("OUT_DIR"), "/pool_bytes.rs"));

/// A cooked file in the executable.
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
