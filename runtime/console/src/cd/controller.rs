//! The registers of the CD-ROM controller.

use crate::clock::HERTZ;
use crate::hardware::{Dma, Register, wait_for};

/// Writing it chooses which bank the other three ports show.
const STATUS: Register<u8> = Register::at(0x1800);
const HAS_RESPONSE: u8 = 1 << 5;
const HAS_DATA: u8 = 1 << 6;
const BUSY: u8 = 1 << 7;

/// Reading it gives the response.
const COMMAND: Register<u8> = Register::at(0x1801);
/// In bank 1, the interrupt mask.
const PARAMETER: Register<u8> = Register::at(0x1802);
/// In bank 1, the interrupt flags.
const REQUEST: Register<u8> = Register::at(0x1803);

/// The sectors before sector 0, which an address in minutes and seconds counts too.
const LEAD_IN: u32 = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    GetStatus = 0x01,
    SetLocation = 0x02,
    Read = 0x06,
    Pause = 0x09,
    SetMode = 0x0E,
}

/// What the drive interrupts with.
pub enum Response {
    SectorReady,
    /// The second response of a command that takes time.
    Completed,
    Accepted {
        status: u8,
    },
    Failed {
        status: u8,
        cause: u8,
    },
}

/// Sets the bus timing as the BIOS's driver does, and lets the drive interrupt.
pub fn reset() {
    Register::<u32>::at(0x1018).write(0x0002_0943);
    Register::<u32>::at(0x1020).write(0x1325);
    Dma::Cd.reset();
    STATUS.write(1);
    REQUEST.write(0x5F);
    PARAMETER.write(0x1F);
}

pub fn send(command: Command, parameters: &[u8]) {
    wait_for(HERTZ / 1000, || STATUS.read() & BUSY == 0);
    STATUS.write(0);
    parameters.iter().for_each(|&byte| PARAMETER.write(byte));
    COMMAND.write(command as u8);
}

/// Takes and acknowledges the drive's response, if it has one.
pub fn receive() -> Option<Response> {
    STATUS.write(1);
    if REQUEST.read() & 7 == 0 {
        return None;
    }
    // The three bits do not all change at once, so only a second read is sure.
    let kind = REQUEST.read() & 7;
    let [status, cause] = [(); 2].map(|()| match STATUS.read() & HAS_RESPONSE {
        0 => 0,
        _ => COMMAND.read(),
    });
    REQUEST.write(0x1F);
    Some(match kind {
        1 => Response::SectorReady,
        2 => Response::Completed,
        3 => Response::Accepted { status },
        _ => Response::Failed { status, cause },
    })
}

/// Reads the header of the sector that is ready, and returns the sector's number. Its data follows.
pub fn open_sector(header: &mut [u32; 3]) -> Option<u32> {
    const WANT_DATA: u8 = 0x80;
    STATUS.write(0);
    REQUEST.write(0);
    REQUEST.write(WANT_DATA);
    wait_for(HERTZ / 1000, || STATUS.read() & HAS_DATA != 0).then_some(())?;
    // The address and mode, and then two copies of the subheader.
    read(header).then_some(())?;
    let decimal = |bcd: u8| u32::from(bcd >> 4) * 10 + u32::from(bcd & 15);
    let [minutes, seconds, sectors, _] = header[0].to_le_bytes().map(decimal);
    ((minutes * 60 + seconds) * 75 + sectors).checked_sub(LEAD_IN)
}

/// Reads the next words of the open sector, and returns whether they came. They must be in main RAM.
pub fn read(words: &mut [u32]) -> bool {
    const START_AT_ONCE: u32 = 0x1000_0000;
    // SAFETY: the transfer has ended, or is stopped, before we return.
    unsafe { Dma::Cd.start(words.as_mut_ptr(), words.len() as u32, START_AT_ONCE) };
    let has_ended = Dma::Cd.wait(HERTZ / 100);
    if !has_ended {
        Dma::Cd.reset();
    }
    has_ended
}

/// A sector's address in minutes, seconds and sectors, each in binary-coded decimal.
pub fn address(sector: u32) -> [u8; 3] {
    let sector = sector.saturating_add(LEAD_IN);
    [sector / 75 / 60, sector / 75 % 60, sector % 75]
        .map(|part| ((part / 10) << 4 | part % 10) as u8)
}
