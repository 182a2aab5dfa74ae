//! The button presses of `hmd8 run --pad`, which it writes into our boot ROM.
//!
//! The script starts with [`SIGNATURE`]. Each press is three words: the first and last video frame,
//! and the buttons. A press with no buttons ends the list.

const SCRIPT: *const [u32; 2] = 0xBFC7_0000_usize as _;

/// `hmd8 run` also looks for this in the program, to tell whether it can be scripted. The alignment
/// keeps it within one sector of a disc.
static SIGNATURE: u64 = u64::from_le_bytes(*b"HMD8PADS");

/// The buttons that the script holds at any time from video frame `from` to `to`.
pub fn buttons(from: u32, to: u32) -> u16 {
    let mut buttons = 0;
    // SAFETY: every console has ROM there, and ours ends the list.
    unsafe {
        let signature = (&raw const SIGNATURE).cast::<[u32; 2]>().read_volatile();
        if SCRIPT.read_volatile() != signature {
            return 0;
        }
        let mut press = SCRIPT.add(1).cast::<[u32; 3]>();
        while let [first, last, held @ (1..)] = press.read_volatile() {
            if first <= to && from <= last {
                buttons |= held as u16;
            }
            press = press.add(1);
        }
    }
    buttons
}
