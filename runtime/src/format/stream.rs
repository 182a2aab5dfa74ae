//! The face stream: a program that projects vertices into 128 slots and draws faces from them.
//!
//! The slots fill the 1 KiB scratchpad exactly, so that a face fetches its corners at one cycle
//! each. The low two bits of a record's first word say what it is.

use super::chunks::tag;
use super::{LoadError, Trust, Untrusted, records};

pub const SLOTS: usize = 128;

pub const TAG_QUAD: u32 = 0;
pub const TAG_TRIANGLE: u32 = 1;
pub const TAG_COMMAND: u32 = 2;
pub const TAG_PROJECT: u32 = 3;

// The low four bits of each command.
pub const END: u32 = TAG_COMMAND;
pub const MATRIX: u32 = TAG_COMMAND | 1 << 2;
pub const LIGHT: u32 = TAG_COMMAND | 2 << 2;
pub const MATERIAL: u32 = TAG_COMMAND | 3 << 2;

/// Placed so that a shift and a mask, or a shift alone, gives the slot's byte offset.
const CORNER_SHIFTS: [u32; 4] = [2, 9, 16, 25];

records! {
    /// Starts the records of one body part.
    pub struct SectionHead: 8 {
        pub triangles: u32,
        pub part: u8,
        pub spare: [u8; 3],
    }

    /// A triangle, or a quad made of triangles (0, 1, 2) and (2, 1, 3).
    pub struct Face: 16 {
        corners: u32,
        /// Two corners in each word, as `u | v << 8`.
        uv: [u32; 2],
        /// From the low byte: z, x, the crease bits, y. As it is, this is the GTE's VXY word; shifted
        /// up a byte, its VZ word.
        normal: u32,
    }
}

impl Face {
    /// Three or four `slots`. Bit i of `creases` shades corner i by `normal`, not by its vertex's.
    pub fn new(slots: &[u8], uv: [[u8; 2]; 4], normal: [i8; 3], creases: u8) -> Self {
        let tag = if slots.len() == 4 {
            TAG_QUAD
        } else {
            TAG_TRIANGLE
        };
        let fields = slots.iter().zip(CORNER_SHIFTS);
        Self {
            corners: fields.fold(tag, |word, (&slot, at)| word | (slot as u32 & 0x7F) << at),
            uv: zerocopy::transmute!(uv),
            normal: pack_normal(normal) | (creases as u32) << 16,
        }
    }

    #[inline(always)]
    pub fn is_quad(&self) -> bool {
        self.corners & 3 == TAG_QUAD
    }

    #[inline(always)]
    pub fn slots(&self) -> [usize; 4] {
        let slot = |i: usize| (self.corners >> CORNER_SHIFTS[i] & 0x7F) as usize;
        [slot(0), slot(1), slot(2), slot(3)]
    }

    #[inline(always)]
    pub fn uv(&self) -> [u16; 4] {
        let [low, high] = self.uv;
        [
            low as u16,
            (low >> 16) as u16,
            high as u16,
            (high >> 16) as u16,
        ]
    }

    #[inline(always)]
    pub fn normal(&self) -> u32 {
        self.normal
    }

    #[inline(always)]
    pub fn creases(&self) -> u32 {
        self.normal >> 16 & 0xF
    }
}

/// An outward normal of length 127 as the word that faces and the `NORM` chunk hold.
#[inline]
pub fn pack_normal([x, y, z]: [i8; 3]) -> u32 {
    u32::from_le_bytes([z as u8, x as u8, 0, y as u8])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    Face(Face),
    /// Projects `count` vertices from `first` into the slots from `slot`. It works in threes, so
    /// up to two more slots are overwritten.
    Project {
        first: u16,
        count: u8,
        slot: u8,
    },
    /// Later vertices belong to this range.
    Matrix(u16),
    /// Later normals are in the frame of this range's bone.
    Light(u16),
    /// Later faces use this slot of the skin.
    Material(u16),
    End,
}

impl Record {
    /// Takes one record off the front of `words`.
    #[inline(always)]
    pub fn take(words: &mut &[u32]) -> Option<Self> {
        let (&word, rest) = words.split_first()?;
        if word & 3 <= TAG_TRIANGLE {
            let (&[low, high, normal], rest) = rest.split_first_chunk()?;
            *words = rest;
            return Some(Self::Face(Face {
                corners: word,
                uv: [low, high],
                normal,
            }));
        }
        *words = rest;
        let operand = (word >> 16) as u16;
        Some(match word & 0xF {
            END => Self::End,
            MATRIX => Self::Matrix(operand),
            LIGHT => Self::Light(operand),
            MATERIAL => Self::Material(operand),
            _ => Self::Project {
                first: operand,
                count: (word >> 9 & 0x7F) as u8,
                slot: (word >> 2 & 0x7F) as u8,
            },
        })
    }

    pub fn write(self, out: &mut impl Extend<u32>) {
        out.extend([self.first_word()]);
        if let Self::Face(face) = self {
            out.extend([face.uv[0], face.uv[1], face.normal]);
        }
    }

    /// All of any record but a face.
    #[inline(always)]
    pub(crate) fn first_word(self) -> u32 {
        let (low, operand) = match self {
            Self::Face(face) => return face.corners,
            Self::Project { first, count, slot } => (
                TAG_PROJECT | (slot as u32) << 2 | (count as u32) << 9,
                first,
            ),
            Self::Matrix(range) => (MATRIX, range),
            Self::Light(range) => (LIGHT, range),
            Self::Material(slot) => (MATERIAL, slot),
            Self::End => (END, 0),
        };
        low | (operand as u32) << 16
    }
}

/// One item of the `FACE` chunk's table.
#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    pub head: &'a SectionHead,
    pub words: &'a [u32],
}

impl<'a> Section<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        Self::read(Untrusted, bytes).ok()
    }

    #[inline(always)]
    pub(crate) fn read<U: Trust>(trust: U, mut bytes: &'a [u8]) -> Result<Self, U::Error> {
        let blame = LoadError::Chunk(tag::FACES);
        let (head, words) = (trust.take_one(&mut bytes, blame)?, bytes.len().div_ceil(4));
        Ok(Self {
            head,
            words: trust.take(&mut bytes, words, blame)?,
        })
    }

    pub fn records(&self) -> impl Iterator<Item = Record> + use<'a> {
        let mut words = self.words;
        core::iter::from_fn(move || Record::take(&mut words))
    }
}
