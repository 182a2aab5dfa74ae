//! Text output, which emulators show in their log.

use core::fmt;

/// Writes through the BIOS's `putchar`.
pub struct Tty;

impl fmt::Write for Tty {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            // SAFETY: every BIOS has this call, and it touches none of our memory.
            unsafe { psx::sys::kernel::psx_std_out_putchar(byte) };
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
