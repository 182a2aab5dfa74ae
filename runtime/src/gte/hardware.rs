//! The console's GTE. Each method is safe against the hardware's hazards by itself.
//!
//! The assembler knows neither `ctc2` and `cfc2` nor the commands, so those are written as words,
//! with fixed CPU registers. Elsewhere the compiler may pick `$at`, hence `.set noat`.

use core::arch::asm;

use super::op;
use super::reg::{ALL, CONTROL, DATA, LZCR, LZCS, assert_registers};

const CTC2: u32 = 0x48C0_0000;
const CFC2: u32 = 0x4840_0000;
const COP2: u32 = 0x4A00_0000;
const STATUS_GTE_ENABLED: u32 = 1 << 30;

/// The word that moves between CPU register `cpu` and control register `register`.
const fn control(instruction: u32, cpu: u32, register: u32) -> u32 {
    instruction | cpu << 16 | (register & 31) << 11
}

/// Proof that the GTE is switched on.
#[derive(Debug)]
pub struct Gte(());

// SAFETY, for each block below: it touches only GTE registers and its operands, since the constant
// assertions refuse numbers that would spell another instruction. No Rust value lives in a GTE
// register, and `asm!` blocks keep their order.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Gte {
    /// Switches the GTE on, since neither the BIOS nor every SDK does.
    #[inline(always)]
    pub fn new() -> Self {
        let status: u32;
        unsafe {
            asm!(".set noat", "mfc0 {}, $12", "nop", out(reg) status, options(nomem, nostack))
        };
        if status & STATUS_GTE_ENABLED == 0 {
            let status = status | STATUS_GTE_ENABLED;
            unsafe {
                asm!(".set noat", "mtc0 {}, $12", "nop", "nop", in(reg) status, options(nomem, nostack))
            };
        }
        Self(())
    }

    #[inline(always)]
    pub fn write<const REGISTER: u32>(&mut self, value: u32) {
        const { assert_registers(REGISTER, 1, ALL) };
        if REGISTER < 32 {
            unsafe {
                asm!(".set noat", "mtc2 {}, ${}", in(reg) value, const REGISTER & 31, options(nomem, nostack))
            };
        } else {
            unsafe {
                asm!(".word {}", const control(CTC2, 2, REGISTER), in("$2") value, options(nomem, nostack))
            };
        }
    }

    /// Three consecutive control registers.
    #[inline(always)]
    pub fn write_three<const FIRST: u32>(&mut self, [a, b, c]: [u32; 3]) {
        const { assert_registers(FIRST, 3, CONTROL) };
        unsafe {
            asm!(
                ".word {}, {}, {}",
                const control(CTC2, 2, FIRST),
                const control(CTC2, 3, FIRST + 1),
                const control(CTC2, 8, FIRST + 2),
                in("$2") a, in("$3") b, in("$8") c,
                options(nomem, nostack),
            );
        }
    }

    /// Five consecutive control registers.
    #[inline(always)]
    pub fn write_five<const FIRST: u32>(&mut self, [a, b, c, d, e]: [u32; 5]) {
        const { assert_registers(FIRST, 5, CONTROL) };
        unsafe {
            asm!(
                ".word {}, {}, {}, {}, {}",
                const control(CTC2, 2, FIRST),
                const control(CTC2, 3, FIRST + 1),
                const control(CTC2, 8, FIRST + 2),
                const control(CTC2, 9, FIRST + 3),
                const control(CTC2, 10, FIRST + 4),
                in("$2") a, in("$3") b, in("$8") c, in("$9") d, in("$10") e,
                options(nomem, nostack),
            );
        }
    }

    /// The value arrives one instruction late, and the compiler does not know that.
    #[inline(always)]
    pub fn read<const REGISTER: u32>(&mut self) -> u32 {
        const { assert_registers(REGISTER, 1, ALL) };
        let value;
        if REGISTER < 32 {
            unsafe {
                asm!(".set noat", "mfc2 {}, ${}", "nop", out(reg) value, const REGISTER & 31, options(nomem, nostack))
            };
        } else {
            unsafe {
                asm!(".word {}", "nop", const control(CFC2, 2, REGISTER), out("$2") value, options(nomem, nostack))
            };
        }
        value
    }

    /// Three consecutive data registers.
    #[inline(always)]
    pub fn read_three<const FIRST: u32>(&mut self) -> [u32; 3] {
        const { assert_registers(FIRST, 3, DATA) };
        let (a, b, c);
        unsafe {
            asm!(
                ".set noat", "mfc2 {}, ${}", "mfc2 {}, ${}", "mfc2 {}, ${}", "nop",
                out(reg) a, const FIRST, out(reg) b, const FIRST + 1, out(reg) c, const FIRST + 2,
                options(nomem, nostack),
            );
        }
        [a, b, c]
    }

    /// The index of the highest set bit of a positive number. The CPU has no such instruction.
    #[inline(always)]
    pub fn log2(&mut self, value: i32) -> i32 {
        let zeros: i32;
        unsafe {
            asm!(
                ".set noat", "mtc2 {}, ${}", "nop", "nop", "mfc2 {}, ${}", "nop",
                in(reg) value, const LZCS, lateout(reg) zeros, const LZCR,
                options(nomem, nostack),
            );
        }
        31 - zeros
    }

    /// Starts a command. The next read waits for it.
    #[inline(always)]
    pub fn run<const COMMAND: u32>(&mut self) {
        const { op::assert_command(COMMAND) };
        // A write takes two instructions to arrive. They also keep the command out of a delay slot.
        unsafe { asm!("nop", "nop", ".word {}", const COP2 | COMMAND, options(nomem, nostack)) };
        if COMMAND == op::NCLIP {
            // MAC0 is stale if it is read at once. These fit inside the command's eight cycles.
            unsafe { asm!(".rept 7", "nop", ".endr", options(nomem, nostack)) };
        }
    }
}
