//! Counts CPU cycles.
//!
//! Root counter 2 counts each cycle but wraps every 2 ms. Root counter 1 counts scanlines, which
//! says how often it wrapped, so that nothing need be polled while the timed code runs.

use psx::hw::Register;
use psx::hw::mmio::MemRegister;

use crate::{barrier, wait_for};

/// CPU cycles in a second.
pub const HERTZ: u32 = 33_868_800;

type Lines = MemRegister<u16, 0x1F80_1110>;
type LinesMode = MemRegister<u16, 0x1F80_1114>;
type Cycles = MemRegister<u16, 0x1F80_1120>;
type CyclesMode = MemRegister<u16, 0x1F80_1124>;

const COUNT_HBLANKS: u16 = 0x100;
const CALIBRATION_LINES: u32 = 256;

/// The cycles in [`CALIBRATION_LINES`] scanlines, which differs between NTSC and PAL consoles.
static mut CALIBRATION: u32 = 0;

pub(crate) fn start() {
    LinesMode::from_bits(COUNT_HBLANKS).store();
    CyclesMode::from_bits(0).store();
    let next_line = || {
        let line = lines();
        wait_for(4000, || lines() != line);
        Cycles::new().to_bits()
    };
    let mut last = next_line();
    let each_line = (0..CALIBRATION_LINES).map(|_| {
        let earlier = core::mem::replace(&mut last, next_line());
        u32::from(last.wrapping_sub(earlier))
    });
    let total = each_line.sum();
    // SAFETY: there is one thread, and interrupts are off.
    unsafe { CALIBRATION = total };
}

/// Scanlines since the start, wrapping.
pub(crate) fn lines() -> u16 {
    Lines::new().to_bits()
}

/// Times a stretch of up to four seconds.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    lines: u16,
    cycles: u16,
}

impl Stopwatch {
    /// Starts timing.
    #[inline(always)]
    pub fn start() -> Self {
        let started = Self {
            lines: lines(),
            cycles: Cycles::new().to_bits(),
        };
        barrier();
        started
    }

    /// The cycles since the start, including the few that reading the counter takes.
    #[inline(always)]
    pub fn cycles(self) -> u32 {
        barrier();
        let exact = Cycles::new().to_bits().wrapping_sub(self.cycles);
        widen(exact, lines().wrapping_sub(self.lines))
    }
}

/// The number nearest to what the lines suggest whose low half is `exact`.
#[inline(never)]
fn widen(exact: u16, lines: u16) -> u32 {
    // SAFETY: it is written only at the start.
    let calibration = u64::from(unsafe { CALIBRATION });
    let rough = (u64::from(lines) * calibration / u64::from(CALIBRATION_LINES)) as u32;
    rough.wrapping_add_signed(i32::from(exact.wrapping_sub(rough as u16) as i16))
}
