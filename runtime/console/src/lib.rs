//! What a game needs of the PlayStation besides hmd8: start-up, the display, the pad, a clock,
//! interrupts, text and the CD-ROM drive. The runtime does not depend on it.
//!
//! It drives the hardware directly, and every wait has a time limit. Its only BIOS calls are
//! `putchar` and `FlushCache`.
#![no_std]
#![feature(asm_experimental_arch)]

pub mod cd;
pub mod clock;
pub mod display;
pub mod frames;
mod halt;
mod hardware;
pub mod interrupts;
pub mod levels;
pub mod pad;
mod start;
pub mod text;
pub mod tty;

pub use halt::halt;
pub use hardware::barrier;
pub use start::start;

// Links its entry point, even if the game names nothing from it.
#[cfg(feature = "psx")]
use psx as _;

/// Declares a static and returns the only reference to it. Use it for what is too large for the
/// stack.
///
/// # Panics
/// If the same call runs twice.
#[macro_export]
macro_rules! take_static {
    ($type:ty = $value:expr) => {{
        static mut TAKEN: bool = false;
        static mut VALUE: $type = $value;
        let (taken, value) = (&raw mut TAKEN, &raw mut VALUE);
        // SAFETY: there is one thread, and `TAKEN` lets it pass only once.
        unsafe {
            let was_taken = $crate::interrupts::without(|| taken.replace(true));
            assert!(!was_taken, "a static was taken twice");
            &mut *value
        }
    }};
}
