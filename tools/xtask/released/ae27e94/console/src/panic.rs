//! Says why the program stopped, in the emulator's log and on the screen.

use core::fmt::Write;
use core::panic::PanicInfo;

use psx::Framebuffer;

use crate::display;
use crate::println;

/// The linker calls this in place of the `psx` crate's handler, which needs the BIOS's `printf`
/// and uses the result of an `mfc0` before it arrives.
#[unsafe(export_name = "__wrap_rust_begin_unwind")]
fn panic(info: &PanicInfo) -> ! {
    println!("\n{info}");
    display::reset();
    let mut screen = Framebuffer::default();
    let mut text = screen.load_default_font().new_text_box((8, 16), (304, 208));
    loop {
        text.reset();
        let _ = write!(text, "{info}");
        screen.draw_sync();
        screen.wait_vblank();
        screen.swap();
    }
}
