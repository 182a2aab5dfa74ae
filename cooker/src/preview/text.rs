//! Captions.

use font8x8::legacy::BASIC_LEGACY;
use image::{Rgb, RgbImage};

const MARGIN: u32 = 3;
const INK: Rgb<u8> = Rgb([225, 228, 235]);

/// Writes from the top left. What is not ASCII shows as `?`, and what does not fit is cut off.
pub fn write(picture: &mut RgbImage, text: &str) {
    for (line, text) in (0..).zip(text.lines()) {
        for (column, letter) in (0..picture.width() / 8).zip(text.chars()) {
            let rows = BASIC_LEGACY
                .get(letter as usize)
                .unwrap_or(&BASIC_LEGACY[usize::from(b'?')]);
            for (x, y) in (0..64)
                .map(|at| (at % 8, at / 8))
                .filter(|&(x, y)| rows[y as usize] >> x & 1 != 0)
            {
                if let Some(pixel) =
                    picture.get_pixel_mut_checked(MARGIN + column * 8 + x, MARGIN + line * 10 + y)
                {
                    *pixel = INK;
                }
            }
        }
    }
}
