//! The little that a program needs of the console. Everything is polled, every wait is bounded,
//! and the only BIOS call is `putchar`.
#![no_std]
#![feature(asm_experimental_arch)]

pub mod clock;
pub mod display;
pub mod frames;
pub mod pad;
mod panic;
mod start;
pub mod tty;

pub use start::start;

/// Keeps the compiler from moving memory accesses across this point. A fence would emit `sync`,
/// which the R3000 lacks.
#[inline(always)]
pub fn barrier() {
    // SAFETY: there is no instruction.
    unsafe { core::arch::asm!("", options(nostack, preserves_flags)) }
}

/// Polls until `done`, for at least `cycles`. Returns whether it came true.
fn wait_for(cycles: u32, mut done: impl FnMut() -> bool) -> bool {
    /// No poll of a hardware register is quicker than this.
    const CYCLES_PER_POLL: u32 = 4;
    (0..=cycles / CYCLES_PER_POLL).any(|_| done())
}

/// The only reference to a static that is too large for the stack. Panics if it is reached twice.
#[macro_export]
macro_rules! take_static {
    ($type:ty = $value:expr) => {{
        static mut TAKEN: bool = false;
        static mut VALUE: $type = $value;
        let (taken, value) = (&raw mut TAKEN, &raw mut VALUE);
        // SAFETY: there is one thread with interrupts off, and `TAKEN` lets it pass only once.
        unsafe {
            assert!(!taken.replace(true), "a static was taken twice");
            &mut *value
        }
    }};
}
