//! The pixel layouts that VTF and DDS files share.

use image::{Rgba, RgbaImage};

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Bc1,
    Bc2,
    Bc3,
    Bc7,
    /// Little-endian integers of so many bytes, with the masks of red, green, blue and alpha.
    Packed(usize, [u64; 4]),
    /// Four half floats of linear light.
    Half,
}

impl Layout {
    pub const RGBA: Self = Self::Packed(4, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000]);
    pub const BGRA: Self = Self::Packed(4, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]);
    pub const BGRX: Self = Self::Packed(4, [0xFF_0000, 0xFF00, 0xFF, 0]);

    /// The bytes that an image takes.
    pub fn len(self, [width, height]: [usize; 2]) -> usize {
        let blocks = width.div_ceil(4) * height.div_ceil(4);
        match self {
            Self::Bc1 => blocks * 8,
            Self::Bc2 | Self::Bc3 | Self::Bc7 => blocks * 16,
            Self::Packed(bytes, _) => (width * height).saturating_mul(bytes),
            Self::Half => (width * height).saturating_mul(8),
        }
    }

    /// `bytes` must be as long as [`Self::len`] says.
    pub fn decode(self, bytes: &[u8], size: [usize; 2]) -> RgbaImage {
        let mut image = RgbaImage::new(size[0] as u32, size[1] as u32);
        match self {
            Self::Bc1 => decode_blocks(&mut image, bytes.chunks_exact(8), bcdec_rs::bc1),
            Self::Bc2 => decode_blocks(&mut image, bytes.chunks_exact(16), bcdec_rs::bc2),
            Self::Bc3 => decode_blocks(&mut image, bytes.chunks_exact(16), bcdec_rs::bc3),
            Self::Bc7 => decode_blocks(&mut image, bytes.chunks_exact(16), bcdec_rs::bc7),
            Self::Packed(len, masks) => {
                for (pixel, stored) in image.pixels_mut().zip(bytes.chunks_exact(len)) {
                    let value = stored
                        .iter()
                        .rev()
                        .fold(0, |value, &byte| value << 8 | u64::from(byte));
                    *pixel = Rgba(masks.map(|mask| channel(value, mask)));
                }
            }
            Self::Half => {
                for (index, (channel, stored)) in
                    image.iter_mut().zip(bytes.chunks_exact(2)).enumerate()
                {
                    let value = half::f16::from_le_bytes([stored[0], stored[1]]).to_f32();
                    let gamma = if index % 4 == 3 { 1.0 } else { 2.2 };
                    *channel = (value.powf(1.0 / gamma) * 255.0).round() as u8;
                }
            }
        }
        image
    }
}

/// A field of a pixel, widened to 8 bits. One that is absent reads as full.
fn channel(value: u64, mask: u64) -> u8 {
    if mask == 0 {
        return u8::MAX;
    }
    let most = mask >> mask.trailing_zeros();
    ((((value & mask) >> mask.trailing_zeros()) * 255 + most / 2) / most) as u8
}

fn decode_blocks<'a>(
    image: &mut RgbaImage,
    blocks: impl Iterator<Item = &'a [u8]>,
    decode: fn(&[u8], &mut [u8], usize),
) {
    let across = image.width().div_ceil(4);
    for (block, index) in blocks.zip(0..) {
        let mut texels = [0; 64];
        decode(block, &mut texels, 16);
        for (texel, at) in texels.chunks_exact(4).zip(0..) {
            if let Some(pixel) = image
                .get_pixel_mut_checked(index % across * 4 + at % 4, index / across * 4 + at / 4)
            {
                pixel.0.copy_from_slice(texel);
            }
        }
    }
}
