//! Interrupt handlers, and the report of a CPU exception.
//!
//! No interrupt is taken until a handler is set. Drawing with hmd8 is safe while they are.

use core::arch::{asm, global_asm};
use core::fmt;

use crate::halt;
use crate::hardware::{Register, console_flush_cache};

/// A bit for each source that is waiting. Writing 0 to a bit acknowledges it.
pub(crate) const PENDING: Register<u16> = Register::at(0x1070);
const UNMASKED: Register<u16> = Register::at(0x1074);

/// The bits of the CPU's status register.
const GTE_ON: u32 = 1 << 30;
const INTERRUPTS_ON: u32 = 0x401;

const STACK_BYTES: usize = 2048;

/// What can interrupt, numbered as in the interrupt controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Source {
    VBlank,
    Gpu,
    Cd,
    Dma,
    Timer0,
    Timer1,
    Timer2,
    Pad,
    Serial,
    Spu,
}

static mut HANDLERS: [Option<fn()>; 10] = [None; 10];
static mut STACK: [u64; STACK_BYTES / 8] = [0; STACK_BYTES / 8];
/// A copy of the four instructions that were at the exception vector.
static mut BIOS_VECTOR: [u32; 4] = [0; 4];
static mut VBLANKS: u32 = 0;

global_asm!(
    include_str!("interrupts.s"),
    stack = sym STACK,
    stack_bytes = const STACK_BYTES,
    bios_vector = sym BIOS_VECTOR,
    dispatch = sym dispatch,
);

/// Sets the function that runs at each interrupt from `source`, and turns interrupts on. `None`
/// masks the source again. The interrupt controller is acknowledged before the function runs.
///
/// # Safety
/// The handler can run between any two instructions. It must not use the GTE or the scratchpad, and
/// so must not pose or draw. It must not use more than 1.5 KiB of stack, or call this function.
/// Other code must reach the data that they share only inside [`without`].
pub unsafe fn set_handler(source: Source, handler: Option<fn()>) {
    let bit = 1 << source as u16;
    without(|| {
        // SAFETY: `dispatch` cannot run now.
        unsafe { HANDLERS[source as usize] = handler };
        PENDING.write(!bit);
        UNMASKED.write(UNMASKED.read() & !bit | handler.map_or(0, |_| bit));
    });
    set_status(status() | INTERRUPTS_ON);
}

/// Runs `work` with interrupts held back. Any that come meanwhile are taken afterwards.
#[inline(always)]
pub fn without<T>(work: impl FnOnce() -> T) -> T {
    let before = status();
    set_status(before & !1);
    let result = work();
    set_status(before);
    result
}

/// How many VBlank interrupts have been taken. It stands still unless a handler is set for them.
pub(crate) fn vblanks() -> u32 {
    // SAFETY: a word is read in one instruction.
    unsafe { (&raw const VBLANKS).read_volatile() }
}

/// Turns interrupts off and the GTE on, and masks every source.
pub(crate) fn disable() {
    set_status(GTE_ON);
    UNMASKED.write(0);
}

/// Points the exception vector at our handler. The BIOS's would acknowledge interrupts that we poll.
pub(crate) fn install() {
    const VECTOR: *mut [u32; 4] = 0x8000_0080_usize as _;
    const JUMP: u32 = 0x0800_0000;
    unsafe extern "C" {
        fn console_exception();
    }
    let jump = JUMP | (console_exception as usize as u32 & 0x0FFF_FFFF) >> 2;
    // SAFETY: interrupts are off, and no Rust object lies at the vector.
    unsafe {
        BIOS_VECTOR = VECTOR.read_volatile();
        VECTOR.write_volatile([jump, 0, 0, 0]);
        console_flush_cache();
    }
}

#[inline(always)]
fn status() -> u32 {
    let status;
    // SAFETY: it only reads. The `nop` waits for the result.
    unsafe { asm!(".set noat", "mfc0 {}, $12", "nop", out(reg) status, options(nostack)) };
    status
}

#[inline(always)]
fn set_status(status: u32) {
    // SAFETY: callers change only the bits above. The `nop`s let the change take effect.
    unsafe { asm!(".set noat", "mtc0 {}, $12", "nop", "nop", in(reg) status, options(nostack)) };
}

/// Handles an exception, and returns the address to resume at.
extern "C" fn dispatch(cause: u32, address: u32, accessed: u32, return_address: u32) -> u32 {
    let kind = cause >> 2 & 0x1F;
    if kind != 0 {
        // In a branch's delay slot, the CPU reports the branch.
        let address = address + 4 * (cause >> 31);
        halt(&Fault {
            kind,
            address,
            accessed,
            return_address,
        });
    }
    let mut pending = PENDING.read() & UNMASKED.read();
    PENDING.write(!pending);
    // SAFETY: interrupts are off in here, and `address` holds the interrupted instruction.
    unsafe {
        VBLANKS = VBLANKS.wrapping_add(u32::from(pending & 1));
        for handler in (&raw const HANDLERS).as_ref().into_iter().flatten() {
            if pending == 0 {
                break;
            } else if let Some(handler) = handler.filter(|_| pending & 1 != 0) {
                handler();
            }
            pending >>= 1;
        }
        // The CPU has already run an interrupted GTE command. Resuming there would run it twice.
        const GTE_COMMAND: u32 = 0b010_0101;
        if (address as *const u32).read() >> 25 == GTE_COMMAND {
            return address + 4;
        }
    }
    address
}

/// An exception that is no interrupt.
struct Fault {
    kind: u32,
    address: u32,
    accessed: u32,
    return_address: u32,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            4 => "misaligned load or jump",
            5 => "misaligned store",
            6 => "bus error on a jump",
            7 => "bus error on data",
            9 => "breakpoint",
            10 => "unknown instruction",
            11 => "coprocessor is off",
            12 => "overflow",
            _ => "unknown",
        };
        write!(
            f,
            "CPU exception: {name} at {:#010x}, return address {:#010x}",
            self.address, self.return_address
        )?;
        match self.kind {
            4 | 5 => write!(f, ", accessing {:#010x}", self.accessed),
            _ => Ok(()),
        }
    }
}
