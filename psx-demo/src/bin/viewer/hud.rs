//! The lines of text.

use core::fmt::Write;

use hmd8::Target;

use crate::controls::HELP;
use crate::font::{Pen, ROW};
use crate::show::{Cost, Fault, Show};

const MARGIN: u32 = 8;
const WHITE: u32 = 0x80_8080;
const DIM: u32 = 0x70_6458;
const RED: u32 = 0x38_38A0;

// Text that finds no room in a full packet memory is cut short, and there is nowhere to say so.

pub fn status(target: &mut Target, show: &Show, cost: Cost, fields: u16) {
    _ = write!(Pen::new(target, MARGIN, 4, WHITE), "{show}");
    let Cost {
        triangles,
        dropped,
        cycles,
    } = cost;
    _ = write!(
        Pen::new(target, MARGIN, 236 - ROW, DIM),
        "{} fps  {triangles} tris  {} cycles/tri  {} bytes",
        60 / fields.max(1),
        cycles / triangles.max(1),
        show.model.resident_bytes(),
    );
    if dropped > 0 {
        _ = write!(
            Pen::new(target, MARGIN, 4 + ROW, RED),
            "{dropped} triangles found no packet memory"
        );
    }
}

pub fn fault(target: &mut Target, fault: &Fault) {
    _ = write!(Pen::new(target, MARGIN, 100, RED), "{fault}");
}

pub fn help(target: &mut Target) {
    _ = Pen::new(target, MARGIN, 40, WHITE).write_str(HELP);
}
