//! Why a pool refused.

use core::fmt;

use crate::format::{LoadError, VramRect};
use crate::ids::ModelId;

/// Why a pool refused. The levels that were resident still are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoolError {
    /// The buffer's address is not a multiple of 4. See [`Aligned`](crate::Aligned).
    Misaligned,
    /// The bytes do not start with `HMDP`.
    NotAPack,
    /// The pack has this version, which this runtime does not know.
    Version(u32),
    /// The pack ends too soon.
    Truncated,
    /// The pack fails a checksum, or contradicts itself. Reading it again may help.
    Damaged,
    /// The pack passes its checksums, but this model in it is unsound.
    Model(ModelId, LoadError),
    /// The level does not fit beside those that are resident.
    #[non_exhaustive]
    TooLarge {
        /// The size of pool that it would take. If even the pack's directory finds no room, this
        /// counts only that.
        needed: usize,
        /// The size of this one.
        capacity: usize,
    },
    /// The level's textures would overwrite those of a resident level, here.
    VramInUse(VramRect),
    /// [`Pool::MAX_LEVELS`](crate::Pool::MAX_LEVELS) levels are resident already.
    TooManyLevels,
    /// Another pack is partly loaded. Finish it, or [`cancel`](crate::Pool::cancel) it.
    Busy,
    /// The level has been released.
    Released,
    /// The level does not hold this model.
    NoSuchModel(ModelId),
}

impl fmt::Display for PoolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const REMEDY: &str = "release a level first, or list the transition in the manifest";
        match *self {
            Self::Misaligned => {
                f.write_str("the pool's address is not a multiple of 4; use Aligned")
            }
            Self::NotAPack => f.write_str("not a pack from hmd8 pool"),
            Self::Version(version) => {
                write!(f, "pack version {version} needs a newer hmd8 runtime")
            }
            Self::Truncated => f.write_str("the pack is cut short"),
            Self::Damaged => f.write_str("the pack is damaged"),
            Self::Model(id, error) => write!(f, "model {} of the pack: {error}", id.0),
            Self::TooLarge { needed, capacity } => write!(
                f,
                "the level needs a pool of {needed} bytes, not {capacity}; {REMEDY}"
            ),
            Self::VramInUse(VramRect { x, y, .. }) => write!(
                f,
                "a resident level has a texture at ({x}, {y}), where this one wants another; {REMEDY}"
            ),
            Self::TooManyLevels => f.write_str("too many levels are resident; release one"),
            Self::Busy => f.write_str("another pack is partly loaded; finish or cancel it"),
            Self::Released => f.write_str("the level has been released"),
            Self::NoSuchModel(id) => write!(f, "the level does not hold model {}", id.0),
        }
    }
}

impl core::error::Error for PoolError {}
