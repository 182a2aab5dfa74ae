//! `hmd8_console.h`: the console crate, for a game with no SDK.

use core::ffi::c_void;
use core::fmt::Write;

use console::cd::{Cd, Sector};
use console::clock::Stopwatch;
use console::frames::{Frames, upload};
use console::levels::LevelLoader;
use console::pad::{Button, Pad};
use console::text::Text;
use console::tty::Tty;
use hmd8::{Rgb, VramRect};

use super::{Pool, into, level_to_c};
use crate::c::*;
use crate::convert::{Nullable, Out, Raw, Work, array};
use crate::handle::Slot;
use crate::status::{BAD_ARGUMENT, Result, Status};

pub struct Console {
    frames: Frames,
    pad: Pad,
    /// The next-primitive pointer of the frame that is being built.
    next: *mut u32,
    packet_words: usize,
}

pub struct Drive(LevelLoader);

/// # Safety
/// As [`array`], for good.
unsafe fn dma_memory(first: Raw<u32>, words: u32) -> Result<&'static mut [u32]> {
    if first.0.addr() & 0x1F80_0000 != 0 {
        return Err(Status(HMD8_NOT_IN_MAIN_RAM));
    }
    // SAFETY: the caller's promise.
    unsafe { array(first.0, words) }
}

pub unsafe fn console_start() -> Result {
    // SAFETY: the header asks for this to come first.
    unsafe { console::start() };
    Ok(())
}

pub unsafe fn console_open(
    out: Slot<Console>,
    memory: Raw<u32>,
    words: u32,
    slots: usize,
    Rgb { r, g, b }: Rgb,
) -> Result {
    // SAFETY: the game gives it up.
    let memory = unsafe { dma_memory(memory, words)? };
    let packet_words = (memory.len() / 2)
        .checked_sub(slots)
        .filter(|_| (1..=0xFFFF).contains(&slots));
    out.set(Console {
        packet_words: packet_words.ok_or(BAD_ARGUMENT)?,
        frames: Frames::new(memory, slots, [r, g, b]),
        pad: Pad::default(),
        next: core::ptr::null_mut(),
    })
}

pub fn console_begin(console: &mut Console, out: Out<hmd8_target>) -> Result {
    let target = console.frames.begin();
    // The table's head is its last entry, and the packets follow it.
    let head: *const u32 = target.head().ok_or(Status(HMD8_EMPTY_TABLE))?;
    let packets = core::ptr::with_exposed_provenance_mut::<u32>(head.expose_provenance() + 4);
    console.next = packets;
    out.set(hmd8_target {
        table: packets.wrapping_sub(target.slots()),
        slots: target.slots() as u32,
        next: (&raw mut console.next).cast(),
        end: packets.wrapping_add(console.packet_words).cast(),
        is_forward: 0,
        lends_scratchpad: 1,
    })
}

pub fn console_submit(console: &mut Console, fields: u16, out: Nullable<Out<u32>>) -> Result {
    console.frames.submit(fields);
    out.0
        .map_or(Ok(()), |out| out.set(console.frames.elapsed().0))
}

pub fn console_read_pad(
    console: &mut Console,
    held: Nullable<Out<u32>>,
    pressed: Nullable<Out<u32>>,
) -> Result {
    use Button::*;
    const ALL: [Button; 14] = [
        Select, Start, Up, Right, Down, Left, L2, R2, L1, R1, Triangle, Circle, Cross, Square,
    ];
    const { assert!(1 << Start as i32 == HMD8_BUTTON_START && 1 << Square as i32 == HMD8_BUTTON_SQUARE) };
    console.pad.poll();
    let bits = |test: fn(&Pad, Button) -> bool| {
        let each = ALL
            .iter()
            .map(|&button| u32::from(test(&console.pad, button)) << button as u32);
        each.sum()
    };
    held.0.map_or(Ok(()), |out| out.set(bits(Pad::held)))?;
    pressed.0.map_or(Ok(()), |out| out.set(bits(Pad::pressed)))
}

pub fn console_text(target: &hmd8_target, x: u16, y: u16, text: &str) -> Result {
    into(target, |target| {
        let written = Text::new(target, x, y, [128; 3]).write_str(text);
        written.map_err(|_| Status(HMD8_PACKETS_FULL))
    })
}

pub unsafe fn console_upload(_: Raw<c_void>, rect: &hmd8_rect, pixels: Raw<u32>) -> Result {
    let rect = VramRect {
        x: rect.x.try_into()?,
        y: rect.y.try_into()?,
        width: rect.w.try_into()?,
        height: rect.h.try_into()?,
    };
    let bytes = 2 * u32::from(rect.width) * u32::from(rect.height);
    // SAFETY: the game lends them.
    upload(rect, unsafe { array(pixels.0.cast(), bytes)? });
    Ok(())
}

pub fn console_print(text: &str) -> Result {
    _ = Tty.write_str(text);
    Ok(())
}

pub fn console_check(status: i32, what: Nullable<&str>) -> Result {
    if status != HMD8_OK {
        let text = STATUS_TEXTS
            .get(status as usize)
            .and_then(|text| text.to_str().ok());
        // The command knows a failed run by this word.
        let (what, text) = (what.0.unwrap_or_default(), text.unwrap_or_default());
        console::halt(&format_args!("panicked at {what}: {text}"));
    }
    Ok(())
}

pub fn console_time(work: Work, user: Raw<c_void>, out: Out<u32>) -> Result {
    let watch = Stopwatch::start();
    // SAFETY: it is the game's function, with the game's pointer.
    unsafe { work(user.0) };
    out.set(watch.cycles())
}

pub unsafe fn drive_open(out: Slot<Drive>, buffer: Raw<u32>, words: u32) -> Result {
    static mut IS_TAKEN: bool = false;
    // SAFETY: the game gives the memory up, any bits are a sector, and there is one thread.
    unsafe {
        let (_, sectors, _) = dma_memory(buffer, words)?.align_to_mut::<Sector>();
        if sectors.is_empty() || (&raw mut IS_TAKEN).replace(true) {
            return Err(BAD_ARGUMENT);
        }
        out.set(Drive(LevelLoader::new(Cd::new(sectors))))
    }
}

pub fn drive_start(drive: &mut Drive, pool: &mut Pool, path: &str) -> Result {
    drive.0.start(path, &mut pool.incoming());
    Ok(())
}

pub fn drive_step(drive: &mut Drive, pool: &mut Pool, out: Out<hmd8_level>) -> Result {
    out.set(level_to_c(drive.0.step(&mut pool.incoming())?))
}
