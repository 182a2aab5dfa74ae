//! From whatever state a BIOS or loader leaves, to a known one.

use psx::hw::{Register, cop0, irq};

use crate::{barrier, clock, display};

/// Names the program's main function, a `fn() -> !`, and starts the console before it runs.
#[macro_export]
macro_rules! entry {
    ($run:path) => {
        #[unsafe(export_name = "main")]
        fn psx_main() {
            // SAFETY: this is the first thing that the program does.
            unsafe { $crate::start() };
            let run: fn() -> ! = $run;
            run()
        }
    };
}

/// Masks interrupts, turns the GTE on, clears `.bss` and the scratchpad, and resets the GPU.
///
/// # Safety
/// Call it once, before any static is used. [`entry!`](crate::entry) does.
#[inline(never)]
pub unsafe fn start() {
    unsafe extern "C" {
        static mut __bss_start: u32;
        static mut __bss_end: u32;
    }
    const SCRATCHPAD: *mut u32 = 0x1F80_0000 as _;

    // A retail BIOS leaves its handler live, and that would acknowledge the VBlank we poll for.
    // The register is not read first: the `psx` crate leaves `mfc0` without its delay slot.
    cop0::Status::from_bits(0).enable_gte().store();
    irq::Mask::from_bits(0).store();

    // SAFETY: the linker script aligns both ends of .bss to a word, and nothing uses it or the
    // scratchpad yet.
    unsafe {
        clear(&raw mut __bss_start, &raw mut __bss_end);
        clear(SCRATCHPAD, SCRATCHPAD.add(256));
    }
    barrier();
    display::reset();
    clock::start();
}

unsafe fn clear(mut word: *mut u32, end: *mut u32) {
    while word < end {
        // SAFETY: the caller owns the range.
        unsafe { word.write_volatile(0) };
        word = word.wrapping_add(1);
    }
}
