//! Counts CPU cycles.
//!
//! Root counter 2 counts every cycle, but wraps every 2 ms. Root counter 1 counts scanlines, and so
//! tells how often counter 2 wrapped. Nothing has to be polled while the timed code runs. Root
//! counter 0 is left to the game.

use crate::hardware::{Register, barrier, wait_for};

/// CPU cycles in a second.
pub const HERTZ: u32 = 33_868_800;

const LINES: Register<u16> = Register::at(0x1110);
const LINES_MODE: Register<u16> = Register::at(0x1114);
const CYCLES: Register<u16> = Register::at(0x1120);
const CYCLES_MODE: Register<u16> = Register::at(0x1124);

const COUNT_HBLANKS: u16 = 0x100;
const CALIBRATION_LINES: u32 = 256;

/// The cycles in [`CALIBRATION_LINES`] scanlines, which differs between NTSC and PAL consoles.
static mut CALIBRATION: u32 = 0;

/// Sets both counters going, and measures the length of a scanline. That takes 16 ms.
pub(crate) fn start() {
    count_lines();
    CYCLES_MODE.write(0);
    let next_line = || {
        let line = lines();
        wait_for(4000, || lines() != line);
        CYCLES.read()
    };
    let mut last = next_line();
    let each_line = (0..CALIBRATION_LINES).map(|_| {
        let earlier = core::mem::replace(&mut last, next_line());
        u32::from(last.wrapping_sub(earlier))
    });
    let total = each_line.sum();
    // SAFETY: a word is written in one instruction.
    unsafe { CALIBRATION = total };
}

/// Sets root counter 1 counting scanlines, unless it is already.
pub(crate) fn count_lines() {
    if LINES_MODE.read() & COUNT_HBLANKS == 0 {
        LINES_MODE.write(COUNT_HBLANKS);
    }
}

/// Scanlines since the start, wrapping.
#[inline(always)]
pub(crate) fn lines() -> u16 {
    // On a console, a read that meets a tick can give a wrong value.
    loop {
        let lines = LINES.read();
        if lines == LINES.read() {
            return lines;
        }
    }
}

/// Times an interval of up to four seconds.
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
            cycles: CYCLES.read(),
        };
        barrier();
        started
    }

    /// The cycles since the start, including the few that reading the counter takes.
    #[inline(always)]
    pub fn cycles(self) -> u32 {
        barrier();
        let exact = CYCLES.read().wrapping_sub(self.cycles);
        widen(exact, lines().wrapping_sub(self.lines))
    }
}

/// Recovers a 32-bit count from its low 16 bits, `exact`, and the scanlines that passed.
#[inline(never)]
fn widen(exact: u16, lines: u16) -> u32 {
    // SAFETY: a word is read in one instruction.
    let calibration = unsafe { CALIBRATION };
    let [whole, fraction] = [
        calibration / CALIBRATION_LINES,
        calibration % CALIBRATION_LINES,
    ];
    let rough = u32::from(lines) * whole + u32::from(lines) * fraction / CALIBRATION_LINES;
    rough.wrapping_add_signed(i32::from(exact.wrapping_sub(rough as u16) as i16))
}
