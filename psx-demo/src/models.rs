//! The cooked models that were built into the program.

/// One for each file that `HMD8_MODELS` listed at build time, in that order.
pub static MODELS: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

/// A cooked model in the executable.
pub struct Embedded {
    /// Its file's name, without the extension.
    pub name: &'static str,
    blob: &'static Aligned<[u8]>,
}

impl Embedded {
    /// The whole file, aligned to a word.
    pub fn bytes(&self) -> &'static [u8] {
        &self.blob.0
    }
}

#[repr(C, align(4))]
struct Aligned<T: ?Sized>(T);
