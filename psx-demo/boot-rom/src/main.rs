//! A stand-in for the BIOS, with which emulators start a PS-EXE or a disc.
//!
//! rom.s starts the console, and lets the emulator load a PS-EXE if it has one. Otherwise this file
//! boots the disc. `cargo xtask rom` builds the image that the `hmd8` command carries.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use core::fmt;

use console::cd::{Cd, CdError, SECTOR_BYTES, Sector};
use console::take_static;

core::arch::global_asm!(include_str!("rom.s"), options(raw));

/// The RAM that a program may be loaded into.
const PROGRAM_RAM: core::ops::Range<u32> = 0x1_0000..0x20_0000;
const DEFAULT_STACK: u32 = 0x801F_FF00;

unsafe extern "C" {
    /// Puts back the exception vector that rom.s set up, and jumps to a program.
    fn start_program(entry: u32, global_pointer: u32, stack: u32) -> !;
}

enum BootError {
    Cd(CdError),
    NoBootLine,
    NotAnExe,
}

#[unsafe(no_mangle)]
extern "C" fn boot_disc() -> ! {
    // SAFETY: no static has been used yet.
    unsafe { console::start() };
    let mut cd = Cd::polled(take_static!([Sector; 4] = [Sector::EMPTY; 4]));
    let mut config = [0; SECTOR_BYTES];
    let path = boot_path(&mut cd, &mut config).unwrap_or_else(|error| fail("SYSTEM.CNF", error));
    let [entry, global_pointer, stack] =
        load(&mut cd, path).unwrap_or_else(|error| fail(path, error));
    cd.stop();
    // SAFETY: the program is in RAM, and nothing here is needed again.
    unsafe { start_program(entry, global_pointer, stack) }
}

/// Reads the program's path from a line such as `BOOT = cdrom:\GAME.EXE;1`.
fn boot_path<'a>(cd: &mut Cd, buffer: &'a mut [u8]) -> Result<&'a str, BootError> {
    let config = match cd.read_file("SYSTEM.CNF", buffer) {
        Err(CdError::NotFound) => return Ok("PSX.EXE"),
        read => read?,
    };
    let path = config.split(|&byte| byte == b'\n').find_map(|line| {
        let value = line.trim_ascii().strip_prefix(b"BOOT")?;
        let path = value.split(|&byte| byte == b':').nth(1)?;
        core::str::from_utf8(path.split(u8::is_ascii_whitespace).next()?).ok()
    });
    path.ok_or(BootError::NoBootLine)
}

/// Loads a PS-EXE, and returns its entry point, global pointer and stack pointer.
fn load(cd: &mut Cd, path: &str) -> Result<[u32; 3], BootError> {
    let mut header = [0; 0x38];
    cd.open(path);
    read_exactly(cd, &mut header)?;
    let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| header[at + byte]));
    let (start, length) = (word(0x18) & 0x1FFF_FFFF, word(0x1C));
    let fits = PROGRAM_RAM.contains(&start) && length <= PROGRAM_RAM.end - start;
    if !header.starts_with(b"PS-X EXE") || !fits {
        return Err(BootError::NotAnExe);
    }
    cd.seek(SECTOR_BYTES);
    // SAFETY: the range is RAM, and above our own statics and stack.
    let ram =
        unsafe { core::slice::from_raw_parts_mut((0x8000_0000 | start) as _, length as usize) };
    read_exactly(cd, ram)?;
    let stack = match word(0x30) {
        0 => DEFAULT_STACK,
        base => base.wrapping_add(word(0x34)),
    };
    Ok([word(0x10), word(0x14), stack])
}

fn read_exactly(cd: &mut Cd, mut buffer: &mut [u8]) -> Result<(), BootError> {
    while !buffer.is_empty() {
        let count = match cd.fill_buf()? {
            Some([]) => return Err(BootError::NotAnExe),
            Some(bytes) => {
                let count = bytes.len().min(buffer.len());
                buffer[..count].copy_from_slice(&bytes[..count]);
                count
            }
            None => 0,
        };
        cd.consume(count);
        buffer = &mut buffer[count..];
    }
    Ok(())
}

fn fail(path: &str, error: BootError) -> ! {
    console::halt(&format_args!("Cannot boot: {path}: {error}"))
}

impl From<CdError> for BootError {
    fn from(error: CdError) -> Self {
        Self::Cd(error)
    }
}

impl fmt::Display for BootError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cd(error) => error.fmt(f),
            Self::NoBootLine => f.write_str("it has no BOOT line"),
            Self::NotAnExe => f.write_str("it is not a whole PS-EXE that fits in RAM"),
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    console::halt(&"Cannot boot: the boot ROM panicked")
}
