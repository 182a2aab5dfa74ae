//! What the console programs share: the hardware, and the models that were built in.
#![no_std]
#![feature(asm_experimental_arch)]

pub mod frames;
pub mod models;
pub mod platform;
pub mod subject;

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
