//! Finds where the cycles go, by noting the interrupted address at each tick of a timer.
//!
//! The handler does not step over GTE commands, so what is drawn meanwhile may be wrong.

use core::arch::{asm, global_asm};

use console::println;
use psx::hw::mmio::MemRegister;
use psx::hw::{Register, irq};

/// A prime, so that it keeps in step with no loop.
const PERIOD: u16 = 997;
const CODE_START: usize = 0x8001_0000;
const CODE_WORDS: usize = 0x1_0000;
const EXCEPTION_VECTOR: *mut u32 = 0x8000_0080 as *mut u32;
const TIMER_0: u16 = 1 << 4;

static IS_WANTED: bool = option_env!("HMD8_PROFILE").is_some();
static mut TICKS: [u16; CODE_WORDS] = [0; CODE_WORDS];

global_asm!(
    ".pushsection .text.profile_tick, \"ax\", @progbits",
    ".set push",
    ".set noreorder",
    ".globl profile_tick",
    "profile_tick:",
    "mfc0  $k0, $14",
    "lui   $k1, {start} >> 16",
    "subu  $k0, $k0, $k1",
    "srl   $k0, $k0, 2",
    "andi  $k0, $k0, {words} - 1",
    "sll   $k0, $k0, 1",
    "lui   $k1, %hi({ticks})",
    "addu  $k0, $k0, $k1",
    "lhu   $k1, %lo({ticks})($k0)",
    "nop",
    "addiu $k1, $k1, 1",
    "sh    $k1, %lo({ticks})($k0)",
    "lui   $k1, 0x1F80",
    "addiu $k0, $0, -1 - {timer}",
    "sh    $k0, 0x1070($k1)",
    "mfc0  $k0, $14",
    "nop",
    "jr    $k0",
    ".word 0x42000010", // rfe
    ".set pop",
    ".popsection",
    start = const CODE_START,
    words = const CODE_WORDS,
    timer = const TIMER_0,
    ticks = sym TICKS,
);

unsafe extern "C" {
    fn profile_tick();
}

/// How many times to repeat something for its profile: `rounds`, or none unless one was asked for.
pub fn rounds(rounds: u32) -> core::ops::Range<u32> {
    // Opaque, so that the code that is measured is the same either way.
    0..rounds * u32::from(*core::hint::black_box(&IS_WANTED))
}

/// Counts ticks during `work`.
#[inline(always)]
pub fn during<T>(work: impl FnOnce() -> T) -> T {
    const GTE_AND_INTERRUPTS_ON: u32 = 0x4000_0401;
    const REPEAT_AT_TARGET: u16 = 0x58;
    let jump = 0x0800_0000 | (profile_tick as usize as u32 & 0x0FFF_FFFF) >> 2;
    let status: u32;
    // Left running, so that the ticks do not fall on the same instructions each time.
    if MemRegister::<u16, 0x1F80_1108>::new().to_bits() != PERIOD {
        MemRegister::<u16, 0x1F80_1108>::from_bits(PERIOD).store();
        MemRegister::<u16, 0x1F80_1104>::from_bits(REPEAT_AT_TARGET).store();
    }
    irq::Status::from_bits(!TIMER_0).store();
    irq::Mask::from_bits(TIMER_0).store();
    // SAFETY: nothing else uses the vector, and the handler touches only its own registers and `TICKS`.
    unsafe {
        EXCEPTION_VECTOR.write_volatile(jump);
        EXCEPTION_VECTOR.add(1).write_volatile(0);
        asm!(".set noat", "mfc0 {}, $12", "mtc0 {}, $12", out(reg) status, in(reg) GTE_AND_INTERRUPTS_ON);
    }
    let result = work();
    // SAFETY: it restores what was there.
    unsafe { asm!(".set noat", "mtc0 {}, $12", in(reg) status) };
    result
}

/// Prints the ticks at each address, and forgets them.
pub fn report(name: &str) {
    for index in rounds(CODE_WORDS as u32).map(|index| index as usize) {
        // SAFETY: within the array, and interrupts are off.
        let ticks = unsafe { (&raw mut TICKS).cast::<u16>().add(index).replace(0) };
        if ticks > 0 {
            println!("profile {name} {:x} {ticks}", CODE_START + 4 * index);
        }
    }
}
