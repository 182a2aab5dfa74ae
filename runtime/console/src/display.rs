//! A double-buffered 320x240 screen, in NTSC or PAL.
//!
//! The two frame buffers lie one above the other at the left of VRAM, with the font between them.
//! Everything from x = [`WIDTH`] on is free for textures.

use hmd8::Micros;

use crate::clock::{self, HERTZ};
use crate::hardware::{Dma, Register, is_in_main_ram, wait_for};
use crate::interrupts;

/// In pixels.
pub const WIDTH: u16 = 320;
/// In pixels.
pub const HEIGHT: u16 = 240;

const GP0: Register<u32> = Register::at(0x1810);
/// Reading it gives the GPU's status.
const GP1: Register<u32> = Register::at(0x1814);
const IS_PAL: u32 = 1 << 20;
const IS_BLANKED: u32 = 1 << 23;
const READY_FOR_COMMAND: u32 = 1 << 26;
const READY_FOR_DATA: u32 = 1 << 28;

const BUFFER_TOPS: [u16; 2] = [0, 256];

static mut FIELDS_SHOWN: u32 = 0;

/// A video standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// 60 fields a second, in North America and Japan.
    Ntsc,
    /// 50 fields a second, in Europe and Australia. The picture has a border above and below.
    Pal,
}

impl Standard {
    /// The standard of the region that this console was sold in. A program starts in it.
    pub fn of_console() -> Self {
        /// The last letter of the BIOS's version text.
        const REGION: *const u8 = 0xBFC7_FF52_usize as _;
        // SAFETY: every console has ROM there.
        match unsafe { REGION.read_volatile() } {
            b'E' => Self::Pal,
            _ => Self::Ntsc,
        }
    }

    /// The length of one field, which is the time from one VBlank to the next.
    pub const fn field_time(self) -> Micros {
        match self {
            Self::Ntsc => Micros::NTSC_FRAME,
            Self::Pal => Micros::PAL_FRAME,
        }
    }

    /// 60 or 50.
    pub const fn fields_per_second(self) -> u16 {
        match self {
            Self::Ntsc => 60,
            Self::Pal => 50,
        }
    }

    /// The whole number of fields that is nearest to a number of scanlines.
    pub(crate) const fn fields_in(self, lines: u16) -> u16 {
        let field = match self {
            Self::Ntsc => 263,
            Self::Pal => 314,
        };
        lines.saturating_add(field / 2) / field
    }
}

/// The video standard in use.
pub fn standard() -> Standard {
    match GP1.read() & IS_PAL {
        0 => Standard::Ntsc,
        _ => Standard::Pal,
    }
}

/// Changes the video standard, as an options menu might. It takes about a field.
pub fn set_standard(standard: Standard) {
    set_video_mode(standard);
    clock::start();
}

/// The fields from the first frame that was shown to the latest.
pub(crate) fn fields_shown() -> u32 {
    // SAFETY: a word is read in one instruction.
    unsafe { FIELDS_SHOWN }
}

/// A rectangle of VRAM, in 16-bit pixels.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    /// The left and top.
    pub corner: [u16; 2],
    /// The width and height.
    pub size: [u16; 2],
}

/// The two frame buffers. [`Frames`](crate::frames::Frames) is the safe way to draw in them.
pub struct Display {
    /// The colour that each frame is cleared to.
    pub background: [u8; 3],
    /// The buffer that is being drawn.
    back: usize,
    /// The scanline count at the last flip.
    flipped_at: u16,
    has_drawn: bool,
}

impl Display {
    /// Takes the screen, which stays black until a frame has been drawn.
    pub fn new(background: [u8; 3]) -> Self {
        Self {
            background,
            back: 0,
            flipped_at: clock::lines(),
            has_drawn: false,
        }
    }

    /// Waits for the GPU to finish the frame, and shows it at the first VBlank that is at least
    /// `fields` after the last flip. In NTSC, 1 gives 60 frames a second and 2 gives 30. Returns how
    /// many fields really passed.
    pub fn flip(&mut self, fields: u16) -> u16 {
        finish();
        let passed = loop {
            wait_vblank();
            let lines = clock::lines().wrapping_sub(self.flipped_at);
            let passed = standard().fields_in(lines);
            if passed >= fields {
                break passed;
            }
        };
        self.flipped_at = clock::lines();
        if self.has_drawn {
            if GP1.read() & IS_BLANKED == 0 {
                // SAFETY: a word is written in one instruction.
                unsafe { FIELDS_SHOWN = FIELDS_SHOWN.wrapping_add(passed.into()) };
            }
            gp1(0x05, u32::from(BUFFER_TOPS[self.back]) << 10);
            gp1(0x03, 0);
        }
        self.back ^= 1;
        passed
    }

    /// Clears the hidden buffer and starts the GPU drawing a list into it. It returns at once.
    ///
    /// # Safety
    /// `first` must begin a well-formed packet list in main RAM, such as the far end of an
    /// ordering table, and the list must not change until [`finish`] or [`Self::flip`] returns.
    pub unsafe fn draw(&mut self, first: *const u32) {
        const LINKED_LIST_TO_GPU: u32 = 0x401;
        self.clear();
        // SAFETY: `clear` waited for the channel, and the caller vouches for the list.
        unsafe { Dma::Gpu.start(first, 0, LINKED_LIST_TO_GPU) };
    }

    /// Points drawing at the hidden buffer, and fills that with the background.
    pub(crate) fn clear(&mut self) {
        const DITHER: u32 = 1 << 9;
        finish();
        let top = BUFFER_TOPS[self.back];
        let corner = |x: u16, y: u16| u32::from(y) << 10 | u32::from(x);
        let [red, green, blue] = self.background;
        GP0.write(0xE100_0000 | DITHER);
        GP0.write(0xE300_0000 | corner(0, top));
        GP0.write(0xE400_0000 | corner(WIDTH - 1, top + HEIGHT - 1));
        GP0.write(0xE500_0000 | u32::from(top) << 11);
        GP0.write(u32::from_le_bytes([red, green, blue, 0x02]));
        GP0.write(pair([0, top]));
        GP0.write(pair([WIDTH, HEIGHT]));
        self.has_drawn = true;
    }
}

/// Waits until the GPU has drawn all that it was given.
pub fn finish() {
    const IDLE: u32 = READY_FOR_COMMAND | READY_FOR_DATA;
    assert!(Dma::Gpu.wait(HERTZ), "the GPU's packet list does not end");
    let is_idle = wait_for(HERTZ, || GP1.read() & IDLE == IDLE);
    assert!(is_idle, "the GPU is waiting for the rest of a packet");
}

/// Waits for the next vertical blank to begin.
pub fn wait_vblank() {
    const VBLANK: u16 = 1;
    // A VBlank handler, if the game has one, acknowledges the interrupt before we can see it.
    let taken = interrupts::vblanks();
    interrupts::PENDING.write(!VBLANK);
    let has_come = || interrupts::PENDING.read() & VBLANK != 0 || interrupts::vblanks() != taken;
    assert!(wait_for(HERTZ, has_come), "no VBlank came");
}

/// Copies pixels, row by row, into VRAM. It first waits for the GPU to finish drawing.
///
/// Pixels that are aligned to a word go by DMA, which is several times as fast.
///
/// # Panics
/// Unless there are two bytes for each pixel of the rectangle.
pub fn upload(to: Rect, pixels: &[u8]) {
    const BLOCK_WORDS: usize = 16;
    const BLOCKS_TO_GPU: u32 = 0x201;
    const COPY_TO_VRAM: u32 = 0xA000_0000;
    const CLEAR_TEXTURE_CACHE: u32 = 0x0100_0000;
    assert!(
        pixels.len() == usize::from(to.size[0]) * usize::from(to.size[1]) * 2,
        "the pixels do not match the rectangle"
    );
    if pixels.is_empty() {
        return;
    }
    send(&[COPY_TO_VRAM, pair(to.corner), pair(to.size)]);
    let mut rest = pixels;
    let blocks = pixels.len() / (4 * BLOCK_WORDS);
    if blocks > 0 && pixels.as_ptr().addr() % 4 == 0 && is_in_main_ram(pixels) {
        let count = (blocks << 16 | BLOCK_WORDS) as u32;
        // SAFETY: `send` waited for the channel, and the pixels are borrowed until it has ended.
        unsafe { Dma::Gpu.start(pixels.as_ptr().cast(), count, BLOCKS_TO_GPU) };
        assert!(Dma::Gpu.wait(HERTZ), "the GPU does not take the pixels");
        rest = &pixels[4 * BLOCK_WORDS * blocks..];
    }
    // Half of the GPU's FIFO at a time.
    for burst in rest.chunks(32) {
        wait_for(HERTZ / 1000, || GP1.read() & READY_FOR_DATA != 0);
        for bytes in burst.chunks(4) {
            let word = bytes.iter().rev();
            GP0.write(word.fold(0, |word, &byte| word << 8 | u32::from(byte)));
        }
    }
    GP0.write(CLEAR_TEXTURE_CACHE);
}

/// Empties an ordering table by DMA: each entry links to the one before, and the first ends the
/// list.
///
/// # Panics
/// If the table is empty, has over 65,535 entries, or is not in main RAM.
pub fn clear_ordering_table(table: &mut [u32]) {
    const START_BACKWARDS: u32 = 0x1000_0002;
    assert!(
        (1..=0xFFFF).contains(&table.len()),
        "an ordering table has 1 to 65,535 entries"
    );
    // DMA would take a scratchpad address for one in RAM, and overwrite whatever is there.
    assert!(
        is_in_main_ram(table),
        "an ordering table must be in main RAM"
    );
    let last = table.as_mut_ptr_range().end.wrapping_sub(1);
    // SAFETY: it writes the table alone, and has ended before we return.
    unsafe { Dma::OrderingTable.start(last, table.len() as u32, START_BACKWARDS) };
    let is_cleared = Dma::OrderingTable.wait(HERTZ);
    assert!(is_cleared, "the ordering table was not cleared");
}

/// Waits for the GPU, and sends it a command of up to 16 words.
pub(crate) fn send(words: &[u32]) {
    finish();
    words.iter().for_each(|&word| GP0.write(word));
}

/// Resets the GPU, and leaves the screen off.
pub(crate) fn reset(standard: Standard) {
    const DMA_TO_GP0: u32 = 2;
    Dma::Gpu.reset();
    Dma::OrderingTable.reset();
    gp1(0x00, 0);
    set_video_mode(standard);
    gp1(0x04, DMA_TO_GP0);
}

fn set_video_mode(standard: Standard) {
    /// The video clock at which a picture usually starts. A pixel lasts for 8.
    const LEFT: u32 = 0x260;
    const WIDTH_320: u32 = 1;
    let (mode, top) = match standard {
        Standard::Ntsc => (0, 16),
        Standard::Pal => (8, 43),
    };
    gp1(0x08, mode | WIDTH_320);
    gp1(0x06, (LEFT + u32::from(WIDTH) * 8) << 12 | LEFT);
    gp1(0x07, (top + u32::from(HEIGHT)) << 10 | top);
}

fn gp1(command: u32, value: u32) {
    GP1.write(command << 24 | value);
}

fn pair([low, high]: [u16; 2]) -> u32 {
    u32::from(high) << 16 | u32::from(low)
}
