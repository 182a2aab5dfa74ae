//! Memory-mapped registers, DMA channels and BIOS calls, which the drivers share.

use core::arch::asm;
use core::marker::PhantomData;

/// A memory-mapped I/O register.
#[derive(Clone, Copy)]
pub(crate) struct Register<T>(usize, PhantomData<T>);

impl<T: Copy> Register<T> {
    /// `offset` counts from 0x1F800000, as in the hardware's documentation.
    pub const fn at(offset: usize) -> Self {
        Self(0x1F80_0000 + offset, PhantomData)
    }

    #[inline(always)]
    pub fn read(self) -> T {
        // SAFETY: the address is a register's, and no Rust object lies there.
        unsafe { (self.0 as *const T).read_volatile() }
    }

    #[inline(always)]
    pub fn write(self, value: T) {
        // SAFETY: as in `read`.
        unsafe { (self.0 as *mut T).write_volatile(value) }
    }
}

/// A DMA channel, by its number.
#[derive(Clone, Copy)]
pub(crate) enum Dma {
    Gpu = 2,
    Cd = 3,
    OrderingTable = 6,
}

impl Dma {
    const BUSY: u32 = 1 << 24;

    fn register(self, offset: usize) -> Register<u32> {
        Register::at(0x1080 + 16 * self as usize + offset)
    }

    /// Stops any transfer, and switches the channel on.
    pub fn reset(self) {
        const ENABLED: Register<u32> = Register::at(0x10F0);
        self.register(8).write(0);
        ENABLED.write(ENABLED.read() | 8 << (4 * self as u32));
    }

    /// Starts a transfer.
    ///
    /// # Safety
    /// The channel must be idle. The memory that the transfer covers must be in main RAM, and left
    /// to it until it ends.
    #[inline(always)]
    pub unsafe fn start(self, address: *const u32, blocks: u32, mode: u32) {
        barrier();
        self.register(0).write(address as u32 & 0xFF_FFFF);
        self.register(4).write(blocks);
        self.register(8).write(Self::BUSY | mode);
    }

    /// Waits for the transfer to end. Returns `false` if it had not after `cycles`.
    #[inline(always)]
    pub fn wait(self, cycles: u32) -> bool {
        let ended = wait_for(cycles, || self.register(8).read() & Self::BUSY == 0);
        barrier();
        ended
    }
}

/// Whether DMA can reach all of a slice. It cannot reach the scratchpad or the ROM.
pub(crate) fn is_in_main_ram<T>(items: &[T]) -> bool {
    (items.as_ptr() as usize & 0x1FFF_FFFF) + size_of_val(items) <= 2 << 20
}

/// Keeps the compiler from moving memory accesses across this point. A fence would emit `sync`,
/// which the R3000 lacks.
#[inline(always)]
pub fn barrier() {
    // SAFETY: there is no instruction.
    unsafe { asm!("", options(nostack, preserves_flags)) }
}

/// Polls `done` for at least `cycles`, and returns whether it came true.
#[inline(always)]
pub(crate) fn wait_for(cycles: u32, mut done: impl FnMut() -> bool) -> bool {
    /// No poll of a hardware register is quicker than this.
    const CYCLES_PER_POLL: u32 = 4;
    (0..cycles / CYCLES_PER_POLL + 1).any(|_| done())
}

// A BIOS call jumps to its table, with the function's number in t1.
core::arch::global_asm!(
    ".set push",
    ".set noreorder",
    ".macro bios_call name, table, number",
    ".pushsection .text.\\name, \"ax\", @progbits",
    ".globl \\name",
    "\\name:",
    "li $t2, \\table",
    "jr $t2",
    "li $t1, \\number",
    ".popsection",
    ".endm",
    "bios_call console_putchar, 0xB0, 0x3D",
    "bios_call console_flush_cache, 0xA0, 0x44",
    ".set pop",
);

unsafe extern "C" {
    /// Prints a character in an emulator's log.
    pub(crate) safe fn console_putchar(character: u32);
    /// Empties the instruction cache. Interrupts must be off.
    pub(crate) fn console_flush_cache();
}
