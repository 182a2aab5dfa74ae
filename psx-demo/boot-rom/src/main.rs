//! A stand-in for the BIOS that is just enough for Mednafen to start a PS-EXE.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

core::arch::global_asm!(include_str!("rom.s"), options(raw));

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
