//! `libhmd8.a`. The headers in `include` are its documentation, and `build.rs` exports each function
//! that they declare.
//!
//! Every function here trusts what C cannot express and the headers ask for: that a pointer which is
//! not null points to what its type says, and that borrowed bytes stay in place.
#![no_std]
#![feature(asm_experimental_arch)]

mod calls;
mod convert;
mod handle;
mod memory;
mod status;

#[allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]
mod c {
    use core::ffi::{c_char, c_void};

    use crate::convert::FromC;
    use crate::status::{Status, status_of};

    pub type hmd8_status = i32;
    pub type hmd8_upload = Option<unsafe extern "C" fn(*mut c_void, *const hmd8_rect, *const u32)>;

    include!(concat!(env!("OUT_DIR"), "/headers.rs"));
}

/// The runtime does not panic, and each call checks what the console crate would panic at. If one
/// still came, the game's exception handler gets a `break`, and nothing unwinds into C.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: it only raises an exception.
    unsafe { core::arch::asm!("1: break", "b 1b", "nop", options(noreturn)) }
}
