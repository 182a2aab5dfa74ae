//! The lines of text.

use core::fmt::{Display, Write};

use console::display::WIDTH;
use hmd8::{Pool, Target};

use crate::controls::HELP;
use crate::cost::Cost;
use crate::fault::Fault;
use crate::font::{Pen, ROW};

const MARGIN: u32 = 8;
const WHITE: u32 = 0x80_8080;
const DIM: u32 = 0x70_6458;
const RED: u32 = 0x38_38A0;

// Text that finds no room in a full packet memory is cut short, and there is nowhere to say so.

pub fn status(target: &mut Target, show: &dyn Display, cost: Cost, fields: u16, bytes: usize) {
    _ = write!(Pen::new(target, MARGIN, 4, WHITE), "{show}");
    let Cost {
        triangles,
        dropped,
        cycles,
    } = cost;
    _ = write!(
        Pen::new(target, MARGIN, 236 - ROW, DIM),
        "{} fps  {triangles} tris  {} cycles/tri  {bytes} bytes",
        60 / fields.max(1),
        cycles / triangles.max(1),
    );
    if dropped > 0 {
        _ = write!(
            Pen::new(target, MARGIN, 4 + ROW, RED),
            "{dropped} triangles found no packet memory"
        );
    }
}

/// A bar of the pool: the level on show, the one that is coming, and a mark at the peak.
pub fn pool(target: &mut Target, pool: &Pool, settled_bytes: usize) {
    const RECTANGLE: u32 = 0x6000_0000;
    const TOP: u32 = 236 - ROW - 8;
    let length = |bytes: usize| {
        (bytes * usize::from(WIDTH - 2 * MARGIN as u16) / pool.capacity().max(1)) as u32
    };
    let bars = [
        (0xFF_FFFF, length(pool.peak()).saturating_sub(1), 1),
        (0x60_B050, 0, length(settled_bytes)),
        (0x30_B0F0, 0, length(pool.used())),
        (0x20_1410, 0, length(pool.capacity())),
    ];
    // What is linked first is drawn last.
    for (colour, left, width) in bars {
        _ = target.push(
            0,
            &[
                RECTANGLE | colour,
                TOP << 16 | (MARGIN + left),
                5 << 16 | width,
            ],
        );
    }
    _ = write!(
        Pen::new(target, MARGIN, TOP - ROW, DIM),
        "pool of {} bytes  peak {}",
        pool.capacity(),
        pool.peak()
    );
}

pub fn fault(target: &mut Target, fault: &Fault) {
    _ = write!(Pen::new(target, MARGIN, 100, RED), "{fault}");
}

pub fn help(target: &mut Target) {
    _ = Pen::new(target, MARGIN, 40, WHITE).write_str(HELP);
}
