//! One clip's keys: checking them, and finding those around a position.

use core::mem::MaybeUninit;

use zerocopy::little_endian::{I16, U32};

use super::{Affine, RATE_COUNT, Skeleton};
use crate::format::tracks::{
    ClipHead, Mode, PIECE_FRAMES, PieceTable, ROTATION_CONSTANT, RotationHead, TRANSLATION_BIND,
    TRANSLATION_CONSTANT, TranslationHead,
};
use crate::format::{LoadError, Trust, Untrusted, take_one};
use crate::math::scalar::mul_wide;

/// Keys of any other size are fetched as one word.
pub(super) const WIDE_KEY_BYTES: usize = 6;
const WORD_BYTES: usize = 4;

const BAD_KEY: LoadError = LoadError::Tracks("a key is too wide or leaves the section");

/// A bone's transform relative to its parent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Local {
    /// A Q12 quaternion x, y, z, w of about unit length.
    pub rotation: [i32; 4],
    /// In quarters of a stored unit.
    pub translation: [i32; 3],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClipKeys<'a> {
    head: &'a ClipHead,
    modes: &'a [Mode],
    /// From the first bone's keys to the end of the blob.
    data: &'a [u8],
}

impl<'a> ClipKeys<'a> {
    #[inline(always)]
    pub fn read<U: Trust>(
        trust: U,
        blob: &'a [u8],
        offset: usize,
        bones: usize,
        blame: LoadError,
    ) -> Result<Self, U::Error> {
        let rest = &mut trust.skip(blob, offset, blame)?;
        let (head, modes) = (
            trust.take_one(rest, blame)?,
            trust.take(rest, bones, blame)?,
        );
        let data = trust.skip(rest, (offset ^ bones) % 2, blame)?;
        Ok(Self { head, modes, data })
    }

    #[inline(always)]
    pub fn intervals(&self) -> u32 {
        self.head.intervals.get().max(1).into()
    }

    pub fn loops(&self) -> bool {
        self.head.flags & 1 != 0
    }

    /// The piece that holds a Q16 phase, and the position in that piece.
    #[cold]
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn piece(&self, phase: u32) -> Option<(Self, u32)> {
        let (table, frames) = self.piece_table()?;
        let at = phase.min(1 << 16) * frames;
        let index = (at >> 16).min(frames.checked_sub(1)?) / u32::from(PIECE_FRAMES);
        let (piece, first) = (
            self.nth_piece(table, index)?,
            index * u32::from(PIECE_FRAMES),
        );
        let length = (frames - first).min(PIECE_FRAMES.into());
        let position = (at - (first << 16)).wrapping_mul(piece.intervals());
        Some((piece, position.checked_div(length)? >> 8))
    }

    /// The bytes from a [`PieceTable`] on, and its frames.
    fn piece_table(&self) -> Option<(&'a [u8], u32)> {
        let table = self
            .data
            .get(usize::from(self.head.factors[0].get()) * 2..)?;
        let head: &PieceTable = take_one(&mut &*table)?;
        Some((table, head.frames.get().into()))
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn nth_piece(&self, table: &'a [u8], index: u32) -> Option<Self> {
        let entry = size_of::<PieceTable>() + index as usize * size_of::<U32>();
        let offset: &U32 = take_one(&mut table.get(entry..)?)?;
        let offset = offset.get().wrapping_mul(2) as usize;
        Self::read(Untrusted, table, offset, self.modes.len(), BAD_KEY).ok()
    }

    /// Checks that every key can be fetched, and those of any pieces.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn check(&self) -> Result<(), LoadError> {
        if self.head.flags & ClipHead::PIECES != 0 {
            let (table, frames) = self.piece_table().ok_or(BAD_KEY)?;
            for index in 0..frames.div_ceil(PIECE_FRAMES.into()) {
                self.nth_piece(table, index).ok_or(BAD_KEY)?.check_keys()?;
            }
        }
        self.check_keys()
    }

    /// Checks that every bone's last keys can be fetched, since they lie furthest into the blob.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn check_keys(&self) -> Result<(), LoadError> {
        let rest = &mut { self.data };
        for &mode in self.modes {
            self.pass_bone(mode, rest).ok_or(BAD_KEY)?;
        }
        Ok(())
    }

    /// Steps `rest` over one bone's tracks.
    #[inline(always)]
    fn pass_bone(&self, mode: Mode, rest: &mut &[u8]) -> Option<()> {
        match (mode.rotation(), mode.wide()) {
            (ROTATION_CONSTANT, false) => *rest = rest.get(WORD_BYTES..)?,
            (ROTATION_CONSTANT, true) => *rest = rest.get(WIDE_KEY_BYTES..)?,
            (rate, true) => self.pass_keys(rate, WIDE_KEY_BYTES, rest)?,
            (rate, false) => {
                let size = usize::from(take_one::<RotationHead>(rest)?.key_bytes);
                self.pass_keys(rate, (size <= WORD_BYTES).then_some(size)?, rest)?;
            }
        }
        match mode.translation() {
            TRANSLATION_BIND => {}
            TRANSLATION_CONSTANT => *rest = rest.get(size_of::<[I16; 3]>()..)?,
            rate => {
                let size = take_one::<TranslationHead>(rest)?.key_bytes;
                self.pass_keys(rate, size.into(), rest)?;
            }
        }
        Some(())
    }

    /// Steps `rest` over a track's keys of `size` bytes.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn pass_keys(&self, rate: u8, size: usize, rest: &mut &[u8]) -> Option<()> {
        let segments = usize::from(self.head.segments.get(usize::from(rate))?.get());
        let fetched = if size == WIDE_KEY_BYTES {
            size
        } else {
            WORD_BYTES
        };
        rest.get(..segments.max(1) * size + fetched)?;
        *rest = rest.get((segments + 1) * size..)?;
        Some(())
    }

    /// A cursor at the first bone, for `position` in 256ths of a source frame.
    #[inline(always)]
    pub fn cursor(&self, skeleton: &Skeleton<'a>, position: u32) -> Cursor<'a> {
        let (keys, position) = match self.head.flags & ClipHead::PIECES {
            0 => (*self, position),
            _ => self.piece(position).unwrap_or((*self, position)),
        };
        Cursor {
            places: places(keys.head, position),
            modes: keys.modes,
            binds: skeleton.binds,
            data: keys.data,
        }
    }
}

#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn places(head: &ClipHead, position: u32) -> Places {
    let mut places = [const { MaybeUninit::uninit() }; RATE_COUNT];
    let position = position.min(i32::MAX as u32) as i32;
    for (rate, place) in places.iter_mut().enumerate() {
        let segments = head.segments[rate].get();
        let scaled = mul_wide(position, head.factors[rate].get().into());
        place.write(match (scaled >> 23) as u32 {
            key if key < u32::from(segments) => Place {
                key: key as u16,
                fraction: (scaled as u32 >> 15) as u16 & 255,
                segments,
            },
            _ => Place::end(segments),
        });
    }
    // SAFETY: the loop wrote each one.
    unsafe { core::mem::transmute::<[MaybeUninit<Place>; RATE_COUNT], Places>(places) }
}

pub(super) type Places = [Place; RATE_COUNT];

/// Where a position falls among the keys of one rate. The kernel reads these fields in this order.
#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
pub(super) struct Place {
    pub key: u16,
    /// 256ths of the way to the next key.
    pub fraction: u16,
    pub segments: u16,
}

impl Place {
    fn end(segments: u16) -> Self {
        Self {
            key: segments.saturating_sub(1),
            fraction: 256,
            segments,
        }
    }
}

/// Walks a clip's bones in order at one position.
pub(crate) struct Cursor<'a> {
    pub(super) places: Places,
    /// Of the bones that are left.
    pub(super) modes: &'a [Mode],
    pub(super) binds: &'a [[I16; 3]],
    pub(super) data: &'a [u8],
}

impl Cursor<'_> {
    /// Leaves the [`local`](Affine::local) transforms of the next bones in `out`.
    #[inline(never)]
    pub fn decode(&mut self, out: &mut [Affine]) {
        let count = out.len().min(self.modes.len()).min(self.binds.len());
        let out = &mut out[..count];
        #[cfg(target_arch = "mips")]
        super::kernel::decode(self, out);
        #[cfg(not(target_arch = "mips"))]
        self.decode_portably(out);
        (self.modes, self.binds) = (&self.modes[count..], &self.binds[count..]);
    }
}
