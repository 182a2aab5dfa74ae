//! Stops the program and says why.

use core::fmt::{Display, Write};

use crate::display;
use crate::text::{self, Cursor};
use crate::{interrupts, println};

/// Stops the program for good, with a message in the emulator's log and on the screen. Panics and
/// CPU exceptions end here.
pub fn halt(message: &dyn Display) -> ! {
    static mut HALTING: bool = false;
    interrupts::disable();
    println!("\n{message}");
    // A fault in the display code must not bring us round again.
    // SAFETY: interrupts are off.
    if !unsafe { (&raw mut HALTING).replace(true) } {
        display::reset(display::standard());
        text::upload_font();
        let mut screen = display::Display::new([96, 0, 0]);
        screen.clear();
        let _ = write!(Direct(Cursor::new(8, 16, [128; 3])), "{message}");
        screen.flip(0);
    }
    loop {
        crate::barrier();
    }
}

/// Sends text straight to the GPU, since the game's ordering table may be what went wrong.
struct Direct(Cursor);

impl Write for Direct {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.0.write(text, |sprite| {
            display::send(sprite);
            Ok(())
        })
    }
}
