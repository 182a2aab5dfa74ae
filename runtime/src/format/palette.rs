//! A bone's transform in 20 bytes: nine twelve-bit codes and a translation.

use zerocopy::FromBytes;

use super::{records, signed};
use crate::math::BoneTransform;

/// The code that stands for 1.0, which twice a twelve-bit number cannot reach.
const CODE_FOR_ONE: i32 = 0x7FF;

records! {
    pub struct PaletteRecord: 20 {
        bytes: [u8; 20],
    }
}

impl PaletteRecord {
    /// Elements are rounded to Q11 and clamped to ±1.
    pub fn pack(transform: &BoneTransform) -> Self {
        let mut codes = 0u128;
        for (k, &value) in transform.rotation.as_flattened().iter().enumerate() {
            let value = value as i32;
            let halved = ((value + value.signum()) / 2).clamp(-2048, 2046);
            let one_is_nearer = (4096 - value).abs() < (2 * halved - value).abs();
            let code = if one_is_nearer { CODE_FOR_ONE } else { halved };
            codes |= (code as u128 & 0xFFF) << (12 * k);
        }
        let mut bytes = [0; 20];
        bytes[..14].copy_from_slice(&codes.to_le_bytes()[..14]);
        bytes[14..].copy_from_slice(zerocopy::IntoBytes::as_bytes(&transform.translation));
        Self { bytes }
    }

    #[inline(always)]
    pub fn unpack(&self) -> BoneTransform {
        let [a, b, c, d, e] = self.words();
        let element = |bits: u32| {
            let code = signed(bits, 12);
            ((code + (code == CODE_FOR_ONE) as i32) * 2) as i16
        };
        BoneTransform {
            rotation: [
                [element(a), element(a >> 12), element(a >> 24 | b << 8)],
                [element(b >> 4), element(b >> 16), element(b >> 28 | c << 4)],
                [element(c >> 8), element(c >> 20), element(d)],
            ],
            translation: [(d >> 16) as i16, e as i16, (e >> 16) as i16],
        }
    }

    #[inline(always)]
    pub fn translation(&self) -> [i16; 3] {
        let [.., a, b, c, d, e, f] = &self.bytes;
        match <[i16; 3]>::ref_from_bytes(&self.bytes[14..]) {
            Ok(aligned) => *aligned,
            Err(_) => zerocopy::transmute!([*a, *b, *c, *d, *e, *f]),
        }
    }

    /// A load costs the same whatever its width, so use the widest that the address allows.
    #[inline(always)]
    fn words(&self) -> [u32; 5] {
        if let Ok(words) = <[u32; 5]>::ref_from_bytes(&self.bytes) {
            return *words;
        }
        zerocopy::transmute!(self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_round_as_the_format_says() {
        let cases = [
            (4096, 4096),
            (4095, 4096),
            (4094, 4092),
            (5000, 4096),
            (-4096, -4096),
            (-5000, -4096),
            (3, 4),
            (-3, -4),
            (0, 0),
        ];
        let mut transform = BoneTransform::IDENTITY;
        transform.translation = [-32768, 7, 32767];
        let mut expected = transform;
        for (k, (value, stored)) in cases.into_iter().enumerate() {
            transform.rotation[k / 3][k % 3] = value;
            expected.rotation[k / 3][k % 3] = stored;
        }
        assert_eq!(PaletteRecord::pack(&transform).unpack(), expected);
    }
}
