//! Unpacks and interpolates keys on a host. It is the twin of the console's kernel.

use zerocopy::little_endian::I16;

use super::keys::{Place, WIDE_KEY_BYTES};
use super::{Affine, Cursor, Local};
use crate::format::tracks::{
    Mode, ROTATION_CONSTANT, RotationHead, TRANSLATION_BIND, TRANSLATION_CONSTANT, TranslationHead,
    translation_field_bits,
};
use crate::format::{signed, take_one};
use crate::math::scalar::mul;

const CHECKED: &str = "loading checked each key";

impl Place {
    #[inline(always)]
    fn blend(self, from: i32, to: i32) -> i32 {
        from + (mul(self.fraction.into(), to - from) >> 8)
    }
}

impl<'a> Cursor<'a> {
    /// The kernel checks nothing, so a key that is missing here is a fault in the checks at load.
    pub(super) fn decode_portably(&mut self, out: &mut [Affine]) {
        for (out, (&mode, [x, y, z])) in out.iter_mut().zip(self.modes.iter().zip(self.binds)) {
            out.set_local(Local {
                rotation: self.rotation(mode).expect(CHECKED),
                translation: match mode.translation() {
                    TRANSLATION_BIND => [x.get().into(), y.get().into(), z.get().into()],
                    _ => self.translation(mode).expect(CHECKED),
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
