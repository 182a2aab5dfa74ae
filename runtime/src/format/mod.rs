//! The file's records, shared with the cooker so that the format has one definition.
//!
//! This module is not part of the stable API. `docs/format.md` describes every field.
#![allow(missing_docs)]

pub mod chunks;
mod error;
pub mod extras;
mod items;
mod layout;
mod names;
pub mod pack;
mod palette;
pub mod stream;
pub mod tracks;
mod trust;
mod vram;

pub use error::LoadError;
pub(crate) use items::{Items, Scattered};
pub use layout::Layout;
pub(crate) use names::Names;
pub use palette::PaletteRecord;
pub(crate) use trust::{Trust, Untrusted, Validated};
pub use vram::{VramPoint, VramRect};

use zerocopy::little_endian::{I16, U16, U32};

use crate::math::BoneTransform;

/// The most vertices that [`Model::from_bytes`](crate::Model::from_bytes) accepts.
pub const DEFAULT_MAX_VERTICES: usize = 1024;
/// The most levels of detail that a model has, counting the finest.
pub const MAX_LODS: usize = 8;
/// One of the three ten-bit vertex indices in a face's index word.
pub const RENDER_FACE_INDEX_MASK: u32 = 0x3FF;
/// The size of one bone in one palette frame.
pub const HMD8_AFFINE_BYTES: usize = 20;

/// A fully open mouth. Openings count 64ths.
pub const MOUTH_OPEN: u8 = 64;

pub const MAGIC: [u8; 4] = *b"HMD8";
pub const WRAPPER_MAGIC: [u8; 4] = *b"HMRG";
pub const TEXTURES_MAGIC: [u8; 4] = *b"HLTX";

/// Declares structs that are read and written as plain bytes.
macro_rules! records {
    ($($(#[$meta:meta])* pub struct $name:ident: $size:literal { $($fields:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[derive(zerocopy::FromBytes, zerocopy::IntoBytes)]
        #[derive(zerocopy::KnownLayout, zerocopy::Immutable)]
        #[repr(C)]
        pub struct $name { $($fields)* }
        const _: () = assert!(size_of::<$name>() == $size);
    )*};
}
pub(crate) use records;

pub mod flag {
    pub const BODY_MASKS: u16 = 1 << 0;
    pub const MOUTH: u16 = 1 << 1;
    pub const PACKED_NORMALS: u16 = 1 << 2;
    pub const BYTE_NORMALS: u16 = 1 << 3;
    pub const HITBOXES: u16 = 1 << 4;
    pub const FRAME_TIMES: u16 = 1 << 5;
    pub const ALIGNED: u16 = 1 << 6;
    pub const VERTEX_SOA: u16 = 1 << 7;
    pub const TRACKS: u16 = 1 << 8;
}

// Any of these may lie at an odd address, hence the unaligned integers.
records! {
    pub struct Header: 36 {
        pub magic: [u8; 4],
        pub vertices: U32,
        pub triangles: U32,
        pub textures: U16,
        pub hitboxes: U16,
        pub frames: U32,
        pub clips: U32,
        /// From the range table to the first triangle.
        pub data_bytes: U32,
        pub local_to_world_q12: U16,
        pub flags: U16,
        pub bones: U16,
        pub ranges: U16,
    }

    pub struct ClipRecord: 4 {
        /// The first frame, below the duration's ninth bit.
        first: U16,
        frames: u8,
        tenths: u8,
    }

    pub struct RangeRecord: 8 {
        pub first: U16,
        pub count: U16,
        pub bone: U16,
        pub body_mask: u8,
        /// Bit 0: the mouth transform applies.
        pub flags: u8,
    }

    pub struct MouthRecord: 24 {
        pub rotation: [[I16; 3]; 3],
        pub translation: [I16; 3],
    }

    pub struct HitboxRecord: 14 {
        pub bone: U16,
        pub min: [I16; 3],
        pub max: [I16; 3],
    }

    /// What all triangles start with. The flags decide the 2 or 6 bytes that follow.
    pub struct TriangleHead: 14 {
        pub corners: [U16; 3],
        pub texture: U16,
        pub uv: [[u8; 2]; 3],
    }

    /// Starts `HMRG` (with the model's length) and `HLTX` (with the texture count).
    pub struct Tagged: 8 {
        pub magic: [u8; 4],
        pub value: U32,
    }

    /// A texture of a plain file. Its 4-bit texels follow.
    pub struct PlainTextureHead: 36 {
        pub width: U16,
        pub height: U16,
        pub palette: [U16; 16],
    }
}

impl Header {
    #[inline]
    pub fn has(&self, flag: u16) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline]
    pub fn frame_count(&self) -> u32 {
        self.frames.get().max(1)
    }

    #[inline]
    pub fn clip_count(&self) -> u32 {
        self.clips.get().max(1)
    }

    pub fn triangle_stride(&self) -> usize {
        if self.has(flag::BYTE_NORMALS) { 20 } else { 16 }
    }
}

impl ClipRecord {
    pub const MAX_FIRST: usize = 0x7FFF;
    pub const MAX_TENTHS: u16 = 511;

    /// `None` if a value does not fit its field.
    pub fn new(first: usize, frames: usize, tenths: u16) -> Option<Self> {
        (first <= Self::MAX_FIRST && tenths <= Self::MAX_TENTHS).then_some(Self {
            first: (first as u16 | (tenths >> 8) << 15).into(),
            frames: u8::try_from(frames).ok()?,
            tenths: tenths as u8,
        })
    }

    #[inline]
    pub fn first(&self) -> usize {
        self.first.get() as usize & Self::MAX_FIRST
    }

    #[inline]
    pub fn frames(&self) -> usize {
        self.frames.max(1) as usize
    }

    /// The duration at 20 Hz.
    pub fn ticks(&self) -> u32 {
        match self.tenths as u32 | (self.first.get() as u32 >> 15) << 8 {
            0 => 40,
            tenths => 2 * tenths,
        }
    }
}

impl From<&MouthRecord> for BoneTransform {
    fn from(record: &MouthRecord) -> Self {
        zerocopy::transmute!(*record)
    }
}

/// The low `bits` of `value` as a signed number.
#[inline(always)]
pub(crate) const fn signed(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}

/// Takes `count` records off the front of `bytes`. `None` if they are not all there, or are
/// misaligned.
#[inline(always)]
pub(crate) fn take<'a, T>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [T]>
where
    T: zerocopy::FromBytes + zerocopy::Immutable,
{
    let (records, rest) = bytes.split_at_checked(count.checked_mul(size_of::<T>())?)?;
    let start = records.as_ptr().cast::<T>();
    *bytes = start.is_aligned().then_some(rest)?;
    // SAFETY: there are bytes for `count`, they are aligned, and any bytes are a `T`. `zerocopy`
    // would do the same, but divides to find the count again, which is slow on the console.
    Some(unsafe { core::slice::from_raw_parts(start, count) })
}

/// [`take`] for a single record.
#[inline(always)]
pub(crate) fn take_one<'a, T>(bytes: &mut &'a [u8]) -> Option<&'a T>
where
    T: zerocopy::FromBytes + zerocopy::Immutable,
{
    take(bytes, 1)?.first()
}

/// All of `bytes` as records. `None` if they are misaligned or end inside one.
#[inline(always)]
pub(crate) fn take_all<T>(bytes: &[u8]) -> Option<&[T]>
where
    T: zerocopy::FromBytes + zerocopy::Immutable,
{
    zerocopy::FromBytes::ref_from_bytes(bytes).ok()
}
