//! Text on the screen, in capitals of 5 by 7 pixels.

use core::fmt;
use core::ops::Range;

use hmd8::Target;

use crate::display::{self, Rect, WIDTH};

/// The rows that text may cover. Most televisions, and DuckStation, crop the others.
pub const SAFE_ROWS: Range<u16> = 8..232;
/// The pixels from one line of text to the next.
pub const LINE_HEIGHT: u16 = 9;
/// The pixels from one letter to the next.
pub const LETTER_WIDTH: u16 = 6;
/// The top row of the lowest line that fits.
pub const LAST_LINE: u16 = SAFE_ROWS.end - 7;

/// Each glyph has a cell of 8 by 8 texels, at 4 bits each.
const CELL: u16 = 8;
const CELLS_ACROSS: u16 = 32;
/// The font lies in VRAM between the two frame buffers, with its CLUT to its right.
const FONT_TOP: u16 = 240;
const CLUT_LEFT: u16 = 64;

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

/// Writes text over a frame, through `write!`. Lines wrap at the right margin, which is as wide as
/// the left.
///
/// Writing fails if the packet memory is full, or if the text would go below [`SAFE_ROWS`].
pub struct Text<'t, 'a> {
    target: &'t mut Target<'a>,
    cursor: Cursor,
}

impl<'t, 'a> Text<'t, 'a> {
    /// Starts text with its top left corner at `x` and `y`, moved into [`SAFE_ROWS`] if need be. A
    /// colour of `[128; 3]` is white.
    pub fn new(target: &'t mut Target<'a>, x: u16, y: u16, colour: [u8; 3]) -> Self {
        let cursor = Cursor::new(x, y, colour);
        Self { target, cursor }
    }
}

impl fmt::Write for Text<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let push = |sprite: &[u32]| self.target.push(0, sprite).map_err(|_| fmt::Error);
        self.cursor.write(text, push)
    }
}

/// Lays text out as sprites.
pub(crate) struct Cursor {
    left: u16,
    x: u16,
    y: u16,
    colour: [u8; 3],
}

impl Cursor {
    pub fn new(x: u16, y: u16, colour: [u8; 3]) -> Self {
        let (x, y) = (x.min(WIDTH), y.clamp(SAFE_ROWS.start, LAST_LINE));
        let left = x;
        Self { left, x, y, colour }
    }

    /// Calls `draw` with the GPU commands for each letter.
    pub fn write(
        &mut self,
        text: &str,
        mut draw: impl FnMut(&[u32]) -> fmt::Result,
    ) -> fmt::Result {
        /// The first texture page at 4 bits, with dithering left on.
        const DRAW_MODE: u32 = 0xE100_0200;
        const SPRITE_8X8: u8 = 0x74;
        const CLUT: u32 = (FONT_TOP as u32) << 6 | CLUT_LEFT as u32 >> 4;
        // Text that starts far to the right runs to the usual margin.
        let right = WIDTH - if self.left < WIDTH / 4 { self.left } else { 8 };
        let [red, green, blue] = self.colour;
        for letter in text.chars() {
            if letter == '\n' || self.x + LETTER_WIDTH > right {
                (self.x, self.y) = (self.left, self.y.saturating_add(LINE_HEIGHT));
            }
            let glyph = match letter.to_ascii_uppercase() {
                '\n' => continue,
                letter @ ' '..='_' => letter as u16 - ' ' as u16,
                _ => '?' as u16 - ' ' as u16,
            };
            if self.y > LAST_LINE {
                return Err(fmt::Error);
            }
            let (u, v) = (glyph % CELLS_ACROSS * CELL, glyph / CELLS_ACROSS * CELL);
            if glyph != 0 {
                draw(&[
                    DRAW_MODE,
                    u32::from_le_bytes([red, green, blue, SPRITE_8X8]),
                    u32::from(self.y) << 16 | u32::from(self.x),
                    CLUT << 16 | u32::from((FONT_TOP + v) << 8 | u),
                ])?;
            }
            self.x += LETTER_WIDTH;
        }
        Ok(())
    }
}

pub(crate) fn upload_font() {
    for (index, glyph) in (0..).zip(&GLYPHS) {
        let mut texels = [[0; 4]; CELL as usize];
        for (row, bits) in texels.iter_mut().zip(&glyph.to_be_bytes()[1..]) {
            let texel = |x: u32| u32::from(bits >> (4 - x) & 1) << (4 * x);
            *row = (0..5).map(texel).sum::<u32>().to_le_bytes();
        }
        let (column, row) = (index % CELLS_ACROSS, index / CELLS_ACROSS);
        // Four texels make a pixel of VRAM.
        let cell = Rect {
            corner: [column * CELL / 4, FONT_TOP + row * CELL],
            size: [CELL / 4, CELL],
        };
        display::upload(cell, texels.as_flattened());
    }
    let clut = Rect {
        corner: [CLUT_LEFT, FONT_TOP],
        size: [2, 1],
    };
    display::upload(clut, &[0, 0, 0xFF, 0x7F]);
}
