//! Capitals of 5 by 7 pixels.

use core::fmt;

use console::display::{self, Rect, WIDTH};
use hmd8::{Target, TextureBinding, TextureDepth, VramPoint};

/// From one line to the next.
pub const ROW: u32 = 9;
const COLUMN: u32 = 6;
const CELL: usize = 8;
const CELLS_ACROSS: usize = 32;

/// Between the two frame buffers, where no model's textures go.
const TEXELS: VramPoint = VramPoint::new(0, 240);
const PALETTE: VramPoint = VramPoint::new(64, 240);
const BINDING: TextureBinding = TextureBinding::new(TEXELS, PALETTE, TextureDepth::Four);

/// From the space to the underscore. Each byte is a row, the top one first.
#[rustfmt::skip]
const GLYPHS: [u64; 64] = [
    0x00000000000000, 0x04040404040004, 0x0a0a0000000000, 0x0a0a1f0a1f0a0a, 0x040f140e051e04,
    0x19190204081313, 0x0814140815120d, 0x04040000000000, 0x02040808080402, 0x08040202020408,
    0x00150e1f0e1500, 0x0004041f040400, 0x00000000040408, 0x0000000e000000, 0x00000000000004,
    0x01020204080810, 0x0e11111511110e, 0x040c040404040e, 0x0e11010608101f, 0x1e01010e01011e,
    0x1212121f020202, 0x1f101e0101011e, 0x0e10101e11110e, 0x1f010204040404, 0x0e11110e11110e,
    0x0e11110f01010e, 0x00000400000400, 0x00000400040408, 0x00020408040200, 0x00001f001f0000,
    0x00080402040800, 0x0e110106040004, 0x0e11171517100e, 0x0e11111f111111, 0x1e11111e11111e,
    0x0f10101010100f, 0x1e11111111111e, 0x1f10101c10101f, 0x1f10101c101010, 0x0f10101311110f,
    0x1111111f111111, 0x0e04040404040e, 0x0101010101110e, 0x1112141c121111, 0x1010101010101f,
    0x111b1511111111, 0x11191513111111, 0x0e11111111110e, 0x1e11111e101010, 0x0e11111111120d,
    0x1e11111e111111, 0x0f10100e01011e, 0x1f040404040404, 0x1111111111110e, 0x111111110a0a04,
    0x11111111151b11, 0x11110a040a1111, 0x11110a04040404, 0x1f01020408101f, 0x0e08080808080e,
    0x10080804020201, 0x0e02020202020e, 0x040a1100000000, 0x0000000000001f,
];

pub fn upload() {
    let mut texels = [[[0u8; CELL / 2]; CELLS_ACROSS]; 2 * CELL];
    for (index, glyph) in GLYPHS.iter().enumerate() {
        for (y, bits) in glyph.to_be_bytes()[1..].iter().enumerate() {
            let row = (0..5)
                .map(|x| u32::from(bits >> (4 - x) & 1) << (4 * x))
                .sum::<u32>();
            texels[index / CELLS_ACROSS * CELL + y][index % CELLS_ACROSS] = row.to_le_bytes();
        }
    }
    let at = |point: VramPoint, size| Rect {
        corner: [point.x, point.y],
        size,
    };
    display::upload(at(TEXELS, [64, 16]), texels.as_flattened().as_flattened());
    display::upload(at(PALETTE, [2, 1]), &[0, 0, 0xFF, 0x7F]);
}

/// Writes text on top of a frame, wrapping at the screen's edge.
pub struct Pen<'t, 'a> {
    target: &'t mut Target<'a>,
    left: u32,
    x: u32,
    y: u32,
    colour: u32,
}

impl<'t, 'a> Pen<'t, 'a> {
    pub fn new(target: &'t mut Target<'a>, x: u32, y: u32, colour: u32) -> Self {
        Self {
            target,
            left: x,
            x,
            y,
            colour,
        }
    }
}

impl fmt::Write for Pen<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const DRAW_MODE: u32 = 0xE100_0200;
        const SPRITE_8X8: u32 = 0x7400_0000;
        for letter in text.chars() {
            if letter == '\n' || self.x + COLUMN > u32::from(WIDTH) - self.left {
                (self.x, self.y) = (self.left, self.y + ROW);
            }
            let glyph = match letter.to_ascii_uppercase() {
                '\n' => continue,
                letter @ ' '..='_' => letter as usize - ' ' as usize,
                _ => '?' as usize - ' ' as usize,
            };
            let uv = (glyph % CELLS_ACROSS * CELL) | (glyph / CELLS_ACROSS * CELL) << 8;
            let sprite = [
                DRAW_MODE | u32::from(BINDING.page_attribute()),
                SPRITE_8X8 | self.colour,
                self.y << 16 | self.x,
                u32::from(BINDING.palette_attribute()) << 16
                    | (u32::from(BINDING.corner()) + uv as u32),
            ];
            self.target.push(0, &sprite).map_err(|_| fmt::Error)?;
            self.x += COLUMN;
        }
        Ok(())
    }
}
