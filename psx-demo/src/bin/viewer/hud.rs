//! The text and the bar that are drawn over the picture.
//!
//! Text is cut short if the packet memory is full, and there is then no way to say so.

use core::fmt::{Display, Write};

use console::display::{self, WIDTH};
use console::text::{LAST_LINE, LINE_HEIGHT, SAFE_ROWS, Text};
use hmd8::{Pool, Target};

use crate::controls::HELP;
use crate::cost::Cost;
use crate::error::ViewError;

const MARGIN: u16 = 8;
const TOP_LINE: u16 = SAFE_ROWS.start + 3;
const BOTTOM_LINE: u16 = LAST_LINE - 3;
const WHITE: [u8; 3] = [0x80, 0x80, 0x80];
const DIM: [u8; 3] = [0x58, 0x64, 0x70];
const RED: [u8; 3] = [0xA0, 0x38, 0x38];

pub fn status(target: &mut Target, title: &dyn Display, cost: Cost, fields: u16, bytes: usize) {
    _ = write!(Text::new(target, MARGIN, TOP_LINE, WHITE), "{title}");
    let Cost {
        triangles,
        dropped,
        cycles,
    } = cost;
    _ = write!(
        Text::new(target, MARGIN, BOTTOM_LINE, DIM),
        "{} fps  {triangles} tris  {} cycles/tri  {bytes} bytes",
        display::standard().fields_per_second() / fields.max(1),
        cycles / triangles.max(1),
    );
    if dropped > 0 {
        _ = write!(
            Text::new(target, MARGIN, TOP_LINE + 2 * LINE_HEIGHT, RED),
            "{dropped} triangles found no packet memory"
        );
    }
}

/// Draws the pool's use as a bar: green for this level, amber for the one that is loading, and a
/// white mark at the peak.
pub fn pool(target: &mut Target, pool: &Pool, level_bytes: usize) {
    const RECTANGLE: u32 = 0x6000_0000;
    const TOP: u16 = BOTTOM_LINE - 8;
    let length =
        |bytes: usize| (bytes * usize::from(WIDTH - 2 * MARGIN) / pool.capacity().max(1)) as u32;
    let bars = [
        (0xFF_FFFF, length(pool.peak()).saturating_sub(1), 1),
        (0x60_B050, 0, length(level_bytes)),
        (0x30_B0F0, 0, length(pool.used())),
        (0x20_1410, 0, length(pool.capacity())),
    ];
    // What is linked first is drawn last.
    for (colour, left, width) in bars {
        _ = target.push(
            0,
            &[
                RECTANGLE | colour,
                u32::from(TOP) << 16 | (u32::from(MARGIN) + left),
                5 << 16 | width,
            ],
        );
    }
    _ = write!(
        Text::new(target, MARGIN, TOP - LINE_HEIGHT, DIM),
        "pool of {} bytes  peak {}",
        pool.capacity(),
        pool.peak()
    );
}

pub fn error(target: &mut Target, name: &str, error: ViewError) {
    _ = write!(Text::new(target, MARGIN, 100, RED), "{name}: {error}");
}

pub fn help(target: &mut Target) {
    _ = Text::new(target, MARGIN, 40, WHITE).write_str(HELP);
}
