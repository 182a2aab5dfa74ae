//! Text output, which emulators show in their log.

use core::fmt;

use crate::hardware::console_putchar;
use crate::interrupts;

/// Writes through the BIOS's `putchar`.
pub struct Tty;

impl fmt::Write for Tty {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            // An emulator prints when the CPU reaches the call, and again if an interrupt returns there.
            interrupts::without(|| console_putchar(byte.into()));
        }
        Ok(())
    }
}

/// Prints to the [`Tty`].
#[macro_export]
macro_rules! print {
    ($($argument:tt)*) => {{
        let _ = core::fmt::Write::write_fmt(&mut $crate::tty::Tty, format_args!($($argument)*));
    }};
}

/// Prints a line to the [`Tty`].
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($argument:tt)*) => { $crate::print!("{}\n", format_args!($($argument)*)) };
}
