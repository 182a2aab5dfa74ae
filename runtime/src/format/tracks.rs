//! The records of the HMA1 section.

use zerocopy::little_endian::{I16, U16, U32};

use super::records;

/// How many key rates there are.
pub const RATE_COUNT: usize = 7;
/// Stands for no parent, and for no jaw.
pub const NO_BONE: u8 = 0xFF;
/// Source frames between keys at each rate.
pub const RATE_STEPS: [u16; RATE_COUNT] = [1, 2, 3, 4, 6, 8, 16];
pub const MAX_INTERVALS: u16 = 511;
/// The source frames in each piece of a long clip but the last.
pub const PIECE_FRAMES: u16 = 128;
/// Those of a clip that has pieces. A position among them is then a phase.
pub const PIECED_INTERVALS: u16 = 256;
pub const KEY_FORMAT: u8 = 3;

pub const ROTATION_CONSTANT: u8 = 7;
pub const TRANSLATION_CONSTANT: u8 = 6;
pub const TRANSLATION_BIND: u8 = 7;

records! {
    /// The map from bones to track bones follows.
    pub struct SectionHead: 16 {
        pub length: U32,
        pub bones: U16,
        pub jaw: u8,
        /// Bit 0: the jaw's turn multiplies on the right.
        pub flags: u8,
        pub jaw_open: [I16; 4],
    }

    pub struct BlobHead: 4 {
        pub bones: U16,
        pub clips: U16,
    }

    /// A [`Mode`] for each bone follows.
    pub struct ClipHead: 32 {
        pub intervals: U16,
        /// Bit 0: the source loops. See also [`Self::PIECES`].
        pub flags: u8,
        pub key_format: u8,
        pub segments: [U16; RATE_COUNT],
        /// Q15 segments for each source frame.
        pub factors: [U16; RATE_COUNT],
    }

    /// For each piece a `U32` follows: the offset of its [`ClipHead`] from here, in pairs of bytes.
    pub struct PieceTable: 2 {
        /// The whole clip's source frames, less one.
        pub frames: U16,
    }

    /// How one bone's keys are stored in one clip.
    pub struct Mode: 1 {
        bits: u8,
    }

    /// Starts a keyed 8-bit rotation.
    pub struct RotationHead: 6 {
        pub base: [i8; 4],
        pub key_bytes: u8,
        pub spare: u8,
    }

    /// Starts a keyed translation.
    pub struct TranslationHead: 8 {
        pub base: [I16; 3],
        pub key_bytes: u8,
        pub spare: u8,
    }
}

impl ClipHead {
    /// The clip's own tracks are a rough copy, and a [`PieceTable`] leads to those that are played.
    /// It has no track of rate 0, and that rate's factor is the table's offset from its first keys,
    /// in pairs of bytes.
    pub const PIECES: u8 = 2;
}

impl Mode {
    pub fn new(rotation: u8, translation: u8, wide: bool) -> Self {
        Self {
            bits: rotation | translation << 3 | (wide as u8) << 6,
        }
    }

    /// A rate, or [`ROTATION_CONSTANT`].
    #[inline]
    pub fn rotation(self) -> u8 {
        self.bits & 7
    }

    /// A rate, [`TRANSLATION_CONSTANT`] or [`TRANSLATION_BIND`].
    #[inline]
    pub fn translation(self) -> u8 {
        self.bits >> 3 & 7
    }

    #[inline]
    pub fn wide(self) -> bool {
        self.bits & 0x40 != 0
    }
}

/// The width of each of a translation key's three fields.
#[inline]
pub fn translation_field_bits(key_bytes: u8) -> u32 {
    match key_bytes {
        2 => 5,
        3 => 8,
        6 => 16,
        _ => 10,
    }
}
