//! Finds how deep the stack gets by painting it first.

use core::arch::asm;

const PAINT: u32 = 0xA5C3_5A3C;
const PAINTED_WORDS: usize = 2048;

/// The bytes below the caller's frame that `work` wrote.
#[inline(always)]
pub fn used_by<T>(work: impl FnOnce() -> T) -> (usize, T) {
    let top: *mut u32;
    // SAFETY: it only reads the stack pointer.
    unsafe { asm!(".set noat", "move {}, $sp", out(reg) top, options(nomem, nostack)) };
    let word = |depth: usize| top.wrapping_sub(depth);
    for depth in 1..=PAINTED_WORDS {
        // SAFETY: nothing lives below the stack pointer, and interrupts are off.
        unsafe { word(depth).write_volatile(PAINT) };
    }
    let result = work();
    let mut depth = PAINTED_WORDS;
    // SAFETY: as above.
    while depth > 0 && unsafe { word(depth).read_volatile() } == PAINT {
        depth -= 1;
    }
    (4 * depth, result)
}
