//! Why a blob was refused.

use core::fmt;

/// Why a blob was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
// With a whole word for its kind, no field is copied a byte at a time. That saves kilobytes of code.
#[repr(u32)]
pub enum LoadError {
    /// It starts with neither `HMD8` nor `HMRG`.
    NotHmd8,
    /// It ends too soon.
    Truncated {
        /// The section that it ends in.
        section: &'static str,
    },
    /// It needs an address that is a multiple of 4. See [`include_model!`](crate::include_model).
    Misaligned,
    /// The header's scale is not one of the legal five.
    Scale(u16),
    /// The header's flags combine packed normals with body masks or with byte normals.
    Flags(u16),
    /// It has no bones or no ranges.
    Empty,
    /// It has more vertices than the caller allowed.
    TooManyVertices {
        /// How many it has.
        count: usize,
        /// How many were allowed.
        cap: usize,
    },
    /// The header's data length is not the sum of the sections.
    DataLength {
        /// What the header says.
        stated: usize,
        /// The sum.
        actual: usize,
    },
    /// This range is empty, passes the last vertex or names a missing bone.
    Range(usize),
    /// This hitbox names a missing bone.
    Hitbox(usize),
    /// This triangle names a missing vertex.
    Triangle(usize),
    /// The HMA1 section is damaged, for the reason given.
    Tracks(&'static str),
    /// The extension has this version, which this runtime does not know.
    ExtensionVersion(u32),
    /// The extension chunk with this tag is missing or damaged.
    Chunk([u8; 4]),
    /// What should be a texture chunk does not start with `HLTX`.
    NotTextures,
    /// Only a plain file can be compacted. Cook with `--bodies` instead.
    NotPlain,
    /// The remap table of a compaction needs this many entries.
    RemapTooShort(usize),
    /// The two models were not cooked together to share these clips.
    ClipsNotShared,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotHmd8 => f.write_str("not an HMD8 file"),
            Self::Truncated { section } => write!(f, "the file ends inside its {section}"),
            Self::Misaligned => {
                f.write_str("the model's address is not a multiple of 4; use include_model!")
            }
            Self::Scale(scale) => {
                write!(f, "scale {scale} is not 256, 512, 1024, 2048 or 4096")
            }
            Self::Flags(flags) => write!(
                f,
                "flags {flags:#06x} combine packed normals with body masks or byte normals"
            ),
            Self::Empty => f.write_str("the model has no bones or no bone ranges"),
            Self::TooManyVertices { count, cap } => write!(
                f,
                "{count} vertices are over the cap of {cap}; use from_bytes_with_vertex_cap"
            ),
            Self::DataLength { stated, actual } => write!(
                f,
                "the header states {stated} bytes of model data, but its sections take {actual}"
            ),
            Self::Range(index) => write!(
                f,
                "range {index} is empty, passes the last vertex or names a missing bone"
            ),
            Self::Hitbox(index) => write!(f, "hitbox {index} names a missing bone"),
            Self::Triangle(index) => write!(f, "triangle {index} names a missing vertex"),
            Self::Tracks(reason) => write!(f, "damaged tracks: {reason}"),
            Self::ExtensionVersion(version) => {
                write!(f, "extension version {version} needs a newer hmd8 runtime")
            }
            Self::Chunk(tag) => write!(f, "the {} chunk is missing or damaged", tag.escape_ascii()),
            Self::NotTextures => f.write_str("the texture chunk does not start with HLTX"),
            Self::NotPlain => f.write_str("only a plain file can be compacted; cook with --bodies"),
            Self::RemapTooShort(needed) => write!(f, "the remap table needs {needed} entries"),
            Self::ClipsNotShared => {
                f.write_str("the models were not cooked together with --share-clips")
            }
        }
    }
}

impl core::error::Error for LoadError {}
