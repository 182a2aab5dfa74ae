//! The controller in port 1, read straight from the serial port.

use psx::hw::Register;
use psx::hw::mmio::MemRegister;

use crate::clock::{HERTZ, Stopwatch};
use crate::wait_for;

type Data = MemRegister<u8, 0x1F80_1040>;
type Status = MemRegister<u16, 0x1F80_1044>;
type Mode = MemRegister<u16, 0x1F80_1048>;
type Control = MemRegister<u16, 0x1F80_104A>;
type Baud = MemRegister<u16, 0x1F80_104E>;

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
}

impl Pad {
    /// Reads the pad, which takes about 10,000 cycles. Call it once a frame.
    pub fn poll(&mut self) {
        Control::from_bits(RESET).store();
        // Eight bits at 250 kHz.
        Mode::from_bits(0x0D).store();
        Baud::from_bits(0x88).store();
        Control::from_bits(SELECT).store();
        // Mednafen receives nothing until a stale byte has been read, as the BIOS does.
        Data::new();
        // A real pad needs time to notice that it was selected.
        let selected = Stopwatch::start();
        while selected.cycles() < 60 * MICROSECOND {}
        *self = Self {
            down: buttons().unwrap_or(0),
            before: self.down,
        };
        Control::from_bits(0).store();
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
            wait_for(100 * MICROSECOND, || Status::new().any_set(ACKNOWLEDGED)).then_some(())?;
            wait_for(100 * MICROSECOND, || Status::new().all_clear(ACK_LINE_LOW));
            Control::from_bits(SELECT | CLEAR_LATCH).store();
        }
        Data::from_bits(request).store();
        wait_for(100 * MICROSECOND, || Status::new().any_set(RECEIVED)).then_some(())?;
        reply[index] = Data::new().to_bits();
    }
    let [_, _, marker, low, high] = reply;
    (marker == 0x5A).then(|| !u16::from_le_bytes([low, high]))
}
