//! The extension that follows the triangles: what the original format has no place for.
//!
//! Everything here is aligned, so records use native integers.

mod records;
mod table;
mod walk;

pub use records::*;
pub use table::Table;
pub use walk::Chunks;
pub(crate) use walk::{Extension, Payloads};

use super::LoadError;

pub const MAGIC: [u8; 4] = *b"HMDX";
pub const VERSION: u32 = 1;
pub const NO_PARENT: u16 = 0xFFFF;

pub type Tag = [u8; 4];

pub mod tag {
    use super::Tag;

    pub const INFO: Tag = *b"INFO";
    pub const RANGES: Tag = *b"RANG";
    pub const PARENTS: Tag = *b"BONE";
    pub const FACES: Tag = *b"FACE";
    pub const NORMALS: Tag = *b"NORM";
    pub const SHEET: Tag = *b"TEXS";
    pub const BODIES: Tag = *b"BODY";
    pub const CLIPS: Tag = *b"CLIP";
    pub const MORPHS: Tag = *b"MRPH";
    pub const ATTACHMENTS: Tag = *b"ATCH";
    pub const HIT_GROUPS: Tag = *b"HITG";
    pub const NAMES: Tag = *b"NAME";
    pub const PIXELS: Tag = *b"PIXL";
    pub const LODS: Tag = *b"LODS";
    pub const SHARING: Tag = *b"SHAR";
}

/// The lists of the `NAME` chunk, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameList {
    Clips,
    Bones,
    Attachments,
    Events,
    EventOptions,
    BodyGroups,
    BodyOptions,
    Textures,
    Morphs,
    IkChains,
    Parameters,
}

pub const NAME_LISTS: usize = 11;

/// Blames the chunk `tag` unless `is_sound`.
#[inline]
pub(crate) fn require(tag: Tag, is_sound: bool) -> Result<(), LoadError> {
    is_sound.then_some(()).ok_or(LoadError::Chunk(tag))
}
