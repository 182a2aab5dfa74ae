//! Unpacking and interpolating one clip's keys.

use core::mem::MaybeUninit;

use zerocopy::little_endian::{I16, U32};

use super::{Affine, RATE_COUNT, Skeleton};
use crate::format::tracks::{
    ClipHead, Mode, PIECE_FRAMES, PieceTable, ROTATION_CONSTANT, RotationHead, TRANSLATION_BIND,
    TRANSLATION_CONSTANT, TranslationHead, translation_field_bits,
};
use crate::format::{LoadError, Trust, Untrusted, signed, take_one};
use crate::math::scalar::{mul, mul_wide};

/// Keys under this size are fetched as one word.
const WIDE_KEY_BYTES: usize = 6;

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

    /// Fetches every bone's last keys, which lie furthest into the blob.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn check_keys(&self) -> Result<(), LoadError> {
        let mut cursor = Cursor {
            places: self
                .head
                .segments
                .map(|segments| Place::end(segments.get())),
            modes: &[],
            binds: &[],
            data: self.data,
        };
        for &mode in self.modes {
            let sound = cursor.rotation(mode).is_some()
                && (mode.translation() == TRANSLATION_BIND || cursor.translation(mode).is_some());
            if !sound {
                return Err(BAD_KEY);
            }
        }
        Ok(())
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
    key: u16,
    /// 256ths of the way to the next key.
    fraction: u16,
    segments: u16,
}

impl Place {
    fn end(segments: u16) -> Self {
        Self {
            key: segments.saturating_sub(1),
            fraction: 256,
            segments,
        }
    }

    #[inline(always)]
    fn blend(self, from: i32, to: i32) -> i32 {
        from + (mul(self.fraction.into(), to - from) >> 8)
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

impl<'a> Cursor<'a> {
    /// Leaves the [`local`](Affine::local) transforms of the next bones in `out`.
    #[inline(never)]
    pub fn decode(&mut self, out: &mut [Affine]) {
        let count = out.len().min(self.modes.len()).min(self.binds.len());
        let out = &mut out[..count];
        #[cfg(target_arch = "mips")]
        let is_done = super::kernel::decode(self, out);
        #[cfg(not(target_arch = "mips"))]
        let is_done = false;
        if !is_done {
            self.decode_portably(out);
        }
        (self.modes, self.binds) = (&self.modes[count..], &self.binds[count..]);
    }

    /// The clip was checked at load, so the fallbacks here are never taken.
    #[inline(never)]
    fn decode_portably(&mut self, out: &mut [Affine]) {
        for (out, (&mode, [x, y, z])) in out.iter_mut().zip(self.modes.iter().zip(self.binds)) {
            out.set_local(Local {
                rotation: self.rotation(mode).unwrap_or_default(),
                translation: match mode.translation() {
                    TRANSLATION_BIND => [x.get().into(), y.get().into(), z.get().into()],
                    _ => self.translation(mode).unwrap_or_default(),
                },
            });
        }
    }

    /// Steps over a track, giving the first `N` bytes of the two keys around the position.
    #[inline(always)]
    fn keys<const N: usize>(&mut self, rate: u8, size: usize) -> Option<(Place, [&'a [u8; N]; 2])> {
        let place = *self.places.get(rate as usize)?;
        let from = self.data.get(place.key as usize * size..)?;
        let to = from.get(size..)?;
        self.data = self.data.get((place.segments as usize + 1) * size..)?;
        Some((place, [from.first_chunk()?, to.first_chunk()?]))
    }

    #[inline(never)]
    fn rotation(&mut self, mode: Mode) -> Option<[i32; 4]> {
        match (mode.rotation(), mode.wide()) {
            (ROTATION_CONSTANT, false) => {
                let [x, y, z, w] = *take_one::<[i8; 4]>(&mut self.data)?;
                Some([x as i32 * 32, y as i32 * 32, z as i32 * 32, w as i32 * 32])
            }
            (ROTATION_CONSTANT, true) => Some(wide_quaternion(take_one(&mut self.data)?)),
            (rate, true) => {
                let (place, [from, to]) = self.keys(rate, WIDE_KEY_BYTES)?;
                let (from, to) = (wide_quaternion(from), wide_quaternion(to));
                let part = |i: usize| place.blend(from[i], to[i]);
                Some([part(0), part(1), part(2), part(3)])
            }
            (rate, false) => {
                let head: &RotationHead = take_one(&mut self.data)?;
                let size = Some(head.key_bytes as u32).filter(|&size| size <= 4)?;
                let (place, [from, to]) = self.keys(rate, size as usize)?;
                let (from, to) = (u32::from_le_bytes(*from), u32::from_le_bytes(*to));
                let part = |i: usize| {
                    let field = |key| field(key, i as u32, 2 * size) * 32;
                    head.base[i] as i32 * 32 + place.blend(field(from), field(to))
                };
                Some([part(0), part(1), part(2), part(3)])
            }
        }
    }

    /// For any mode but [`TRANSLATION_BIND`].
    #[inline(never)]
    fn translation(&mut self, mode: Mode) -> Option<[i32; 3]> {
        if mode.translation() == TRANSLATION_CONSTANT {
            let [x, y, z] = take_one::<[I16; 3]>(&mut self.data)?;
            return Some([x.get().into(), y.get().into(), z.get().into()]);
        }
        let head: &TranslationHead = take_one(&mut self.data)?;
        let (rate, size) = (mode.translation(), head.key_bytes as usize);
        let (place, from, to) = if size == WIDE_KEY_BYTES {
            let fields = |key: &[u8; WIDE_KEY_BYTES]| {
                let [x, y, z]: [u16; 3] = zerocopy::transmute!(*key);
                [x as i32, y as i32, z as i32]
            };
            let (place, [from, to]) = self.keys(rate, size)?;
            (place, fields(from), fields(to))
        } else {
            let bits = translation_field_bits(head.key_bytes);
            let fields = |key: &[u8; 4]| {
                let key = u32::from_le_bytes(*key);
                [
                    field(key, 0, bits),
                    field(key, 1, bits),
                    field(key, 2, bits),
                ]
            };
            let (place, [from, to]) = self.keys(rate, size)?;
            (place, fields(from), fields(to))
        };
        let part = |i: usize| head.base[i].get() as i32 + place.blend(from[i], to[i]);
        Some([part(0), part(1), part(2)])
    }
}

#[inline(always)]
fn field(key: u32, index: u32, bits: u32) -> i32 {
    (key >> (index * bits) & ((1 << bits) - 1)) as i32
}

#[inline(always)]
fn wide_quaternion(&[a, b, c, d, e, f]: &[u8; WIDE_KEY_BYTES]) -> [i32; 4] {
    let (low, high) = (
        u32::from_le_bytes([a, b, c, d]),
        u32::from_le_bytes([c, d, e, f]),
    );
    let part = |bits| signed(bits, 12) * 2;
    [
        part(low),
        part(low >> 12),
        part(high >> 8),
        part(high >> 20),
    ]
}
