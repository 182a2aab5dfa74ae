//! The controller in port 1, read straight from the serial port.

mod script;

use crate::clock::{HERTZ, Stopwatch};
use crate::hardware::{Register, wait_for};

const DATA: Register<u8> = Register::at(0x1040);
const STATUS: Register<u16> = Register::at(0x1044);
const MODE: Register<u16> = Register::at(0x1048);
const CONTROL: Register<u16> = Register::at(0x104A);
const BAUD: Register<u16> = Register::at(0x104E);

const RECEIVED: u16 = 1 << 1;
const ACK_LINE_LOW: u16 = 1 << 7;
const ACKNOWLEDGED: u16 = 1 << 9;
/// Transmit, select the pad, and latch its acknowledgements.
const SELECT: u16 = 0x1003;
const CLEAR_LATCH: u16 = 1 << 4;
const RESET: u16 = 1 << 6;
const MICROSECOND: u32 = HERTZ / 1_000_000;

/// A button, as its bit in the pad's reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Button {
    Select = 0,
    Start = 3,
    Up,
    Right,
    Down,
    Left,
    L2,
    R2,
    L1,
    R1,
    Triangle,
    Circle,
    Cross,
    Square,
}

/// The state of the buttons. With no pad plugged in, none is down.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pad {
    down: u16,
    before: u16,
    /// The first video frame that no poll has covered yet, for a script.
    next_frame: u32,
}

impl Pad {
    /// Reads the pad, which takes about 10,000 cycles. Call it once a frame.
    pub fn poll(&mut self) {
        CONTROL.write(RESET);
        // Eight bits at 250 kHz.
        MODE.write(0x0D);
        BAUD.write(0x88);
        CONTROL.write(SELECT);
        // Mednafen receives nothing until a stale byte has been read, as the BIOS does.
        DATA.read();
        // A real pad needs time to notice that it was selected.
        let selected = Stopwatch::start();
        while selected.cycles() < 60 * MICROSECOND {}
        let now = crate::display::fields_shown();
        *self = Self {
            down: buttons().unwrap_or(0) | script::buttons(self.next_frame.min(now), now),
            before: self.down,
            next_frame: now + 1,
        };
        CONTROL.write(0);
    }

    /// Whether the button is down.
    pub fn held(&self, button: Button) -> bool {
        self.down >> button as u16 & 1 != 0
    }

    /// Whether the button went down since the poll before.
    pub fn pressed(&self, button: Button) -> bool {
        (self.down & !self.before) >> button as u16 & 1 != 0
    }
}

fn buttons() -> Option<u16> {
    let mut reply = [0; 5];
    for (index, request) in [0x01, 0x42, 0, 0, 0].into_iter().enumerate() {
        // The pad acknowledges each byte when it is ready for another.
        if index > 0 {
            wait_for(100 * MICROSECOND, || STATUS.read() & ACKNOWLEDGED != 0).then_some(())?;
            wait_for(100 * MICROSECOND, || STATUS.read() & ACK_LINE_LOW == 0);
            CONTROL.write(SELECT | CLEAR_LATCH);
        }
        DATA.write(request);
        wait_for(100 * MICROSECOND, || STATUS.read() & RECEIVED != 0).then_some(())?;
        reply[index] = DATA.read();
    }
    let [_, _, marker, low, high] = reply;
    (marker == 0x5A).then(|| !u16::from_le_bytes([low, high]))
}
