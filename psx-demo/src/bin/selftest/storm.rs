//! A storm of timer interrupts, under which the self-test must give the same results.

use console::interrupts::{self, Source};
use psx::hw::Register;
use psx::hw::mmio::MemRegister;

/// In cycles. It is prime, so that it keeps in step with no loop.
const PERIOD: u16 = 1499;
const REPEAT_AT_TARGET: u16 = 0x58;

static mut TICKS: u32 = 0;

pub fn start() {
    MemRegister::<u16, 0x1F80_1108>::from_bits(PERIOD).store();
    MemRegister::<u16, 0x1F80_1104>::from_bits(REPEAT_AT_TARGET).store();
    // SAFETY: it uses neither the GTE nor the scratchpad, and `stop` reads its count afterwards.
    unsafe { interrupts::set_handler(Source::Timer0, Some(tick)) };
}

/// Panics if too few interrupts came to show anything.
pub fn stop() {
    // SAFETY: no handler is left to change the count.
    let ticks = unsafe {
        interrupts::set_handler(Source::Timer0, None);
        TICKS
    };
    assert!(ticks > 10_000, "only {ticks} interrupts came");
}

/// Changes every register that a function may, so that any which is not restored shows.
fn tick() {
    // SAFETY: only the handler writes the count, and each register that changes is declared.
    unsafe {
        TICKS += 1;
        core::arch::asm!(
            ".set noat",
            ".irp register, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 24, 25",
            "li $\\register, -0x2153",
            ".endr",
            "mult $2, $3",
            out("$2") _, out("$3") _, out("$4") _, out("$5") _, out("$6") _, out("$7") _,
            out("$8") _, out("$9") _, out("$10") _, out("$11") _, out("$12") _, out("$13") _,
            out("$14") _, out("$15") _, out("$24") _, out("$25") _,
        );
    }
}
