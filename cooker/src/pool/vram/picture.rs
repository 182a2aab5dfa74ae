//! A picture of VRAM as a level leaves it.

use hmd8::VramRect;
use hmd8::format::chunks::TextureRecord;
use image::{Rgb, RgbImage, imageops};

use super::VramArea;
use crate::preview::text;

/// Picture pixels across each of VRAM's, so that an 8-bit texel is square.
const WIDEN: u32 = 2;
const CAPTION_HEIGHT: u32 = 14;
const FREE: Rgb<u8> = Rgb([28, 30, 36]);
const PAGE_EDGE: Rgb<u8> = Rgb([48, 52, 62]);
const NOT_OURS: Rgb<u8> = Rgb([70, 70, 70]);
const FRAME_BUFFER: Rgb<u8> = Rgb([30, 60, 110]);

/// `textures` has each one's model's name, its record, and its CLUT and texels.
pub fn picture(
    caption: &str,
    area: &VramArea,
    textures: &[(&str, TextureRecord, &[u8])],
) -> RgbImage {
    let mut vram = RgbImage::from_fn(1024 * WIDEN, 512, |x, y| {
        match ((x / WIDEN) as u16, y as u16) {
            (x, y) if !area.is_free(x, y) => NOT_OURS,
            (x, y) if x % 64 == 0 || y % 256 == 0 => PAGE_EDGE,
            _ => FREE,
        }
    });
    for buffer in &area.frame_buffers {
        paint(&mut vram, *buffer, "frame buffers", |_, _| FRAME_BUFFER);
    }
    for &(name, record, pixels) in textures {
        let [clut_rect, texel_rect] = record.rects();
        let (clut, texels) = pixels.split_at(2 * usize::from(record.colours));
        let colour = |index: usize| {
            let bytes = clut.as_chunks().0.get(index).unwrap_or(&[0; 2]);
            Rgb([0, 5, 10].map(|shift| ((u16::from_le_bytes(*bytes) >> shift & 31) << 3) as u8))
        };
        paint(&mut vram, clut_rect, "", |x, _| {
            colour((x / WIDEN) as usize)
        });
        paint(&mut vram, texel_rect, name, |x, y| {
            let byte = texels[(y * u32::from(texel_rect.width) * WIDEN + x) as usize];
            // Every other texel of a 4-bit texture.
            colour(if record.colours > 16 { byte } else { byte & 15 }.into())
        });
    }
    let mut picture = RgbImage::new(vram.width(), vram.height() + CAPTION_HEIGHT);
    text::write(&mut picture, caption);
    imageops::replace(&mut picture, &vram, 0, CAPTION_HEIGHT.into());
    picture
}

fn paint(vram: &mut RgbImage, rect: VramRect, label: &str, pixel: impl Fn(u32, u32) -> Rgb<u8>) {
    let mut tile = RgbImage::from_fn(u32::from(rect.width) * WIDEN, rect.height.into(), pixel);
    if !label.is_empty() && tile.height() > 2 * CAPTION_HEIGHT {
        let plate = RgbImage::new(label.chars().count() as u32 * 8 + 6, CAPTION_HEIGHT);
        imageops::replace(&mut tile, &plate, 0, 0);
        text::write(&mut tile, label);
    }
    imageops::replace(
        vram,
        &tile,
        i64::from(rect.x) * i64::from(WIDEN),
        rect.y.into(),
    );
}
