//! Start-up: puts the console into a known state, whatever a BIOS or loader left.

use crate::display::{self, Standard};
use crate::{barrier, clock, interrupts};

/// Names the program's main function, a `fn() -> !`. [`start`] runs before it, and a panic shows
/// its message through [`halt`](crate::halt).
#[macro_export]
macro_rules! entry {
    ($run:path) => {
        $crate::entry_points!({
            // SAFETY: this is the first thing that the program does.
            unsafe { $crate::start() };
            let run: fn() -> ! = $run;
            run()
        });
    };
}

/// Defines the symbols that the linker needs: the entry point, and the panic handler.
#[cfg(not(feature = "psx"))]
#[doc(hidden)]
#[macro_export]
macro_rules! entry_points {
    ($body:block) => {
        #[unsafe(export_name = "_start")]
        extern "C" fn console_entry() -> ! {
            $body
        }

        #[panic_handler]
        fn console_panic(info: &::core::panic::PanicInfo) -> ! {
            $crate::halt(info)
        }
    };
}

/// The `psx` crate has the entry point, which calls `main`, and a panic handler. Ours takes that
/// one's place where the game links with `--wrap=rust_begin_unwind`.
#[cfg(feature = "psx")]
#[doc(hidden)]
#[macro_export]
macro_rules! entry_points {
    ($body:block) => {
        #[unsafe(export_name = "main")]
        fn console_entry() {
            $body
        }

        #[unsafe(export_name = "__wrap_rust_begin_unwind")]
        fn console_panic(info: &::core::panic::PanicInfo) -> ! {
            $crate::halt(info)
        }
    };
}

/// Turns the GTE on, clears `.bss` and the scratchpad, takes over interrupts from the BIOS, and
/// resets the GPU to the console's own video standard.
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

    interrupts::disable();
    // SAFETY: the linker script aligns both ends of .bss to a word, and nothing uses it or the
    // scratchpad yet.
    unsafe {
        clear(&raw mut __bss_start, &raw mut __bss_end);
        clear(SCRATCHPAD, SCRATCHPAD.add(256));
    }
    barrier();
    interrupts::install();
    display::reset(Standard::of_console());
    clock::start();
}

unsafe fn clear(mut word: *mut u32, end: *mut u32) {
    while word < end {
        // SAFETY: the caller owns the range.
        unsafe { word.write_volatile(0) };
        word = word.wrapping_add(1);
    }
}
