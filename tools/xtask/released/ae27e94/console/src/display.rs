//! A double-buffered 320x240 screen.
//!
//! The two buffers lie one above the other at the left of VRAM, so everything from
//! x = [`WIDTH`] on is free for textures.

use psx::hw::gpu::{GP0, GP1, Status};
use psx::hw::{Register, dma, irq};

use crate::clock::{self, HERTZ};
use crate::{barrier, wait_for};

/// In pixels.
pub const WIDTH: u16 = 320;
/// In pixels.
pub const HEIGHT: u16 = 240;

const LINES_PER_FIELD: u16 = 263;
const BUFFER_TOPS: [u16; 2] = [0, 256];
const DMA_BUSY: u32 = 1 << 24;

/// A rectangle of VRAM, in 16-bit pixels.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    /// The left and top.
    pub corner: [u16; 2],
    /// The width and height.
    pub size: [u16; 2],
}

/// The screen.
pub struct Display {
    /// What each frame is cleared to.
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

    /// Waits for the frame being drawn, and shows it at the first VBlank that is at least
    /// `fields` after the last flip: 1 gives 60 frames a second and 2 gives 30. Returns how many
    /// fields it really was.
    pub fn flip(&mut self, fields: u16) -> u16 {
        finish();
        let passed = loop {
            wait_vblank();
            let passed = clock::lines()
                .wrapping_sub(self.flipped_at)
                .saturating_add(LINES_PER_FIELD / 2)
                / LINES_PER_FIELD;
            if passed >= fields {
                break passed;
            }
        };
        self.flipped_at = clock::lines();
        if self.has_drawn {
            gp1(0x05, u32::from(BUFFER_TOPS[self.back]) << 10);
            gp1(0x03, 0);
        }
        self.back ^= 1;
        passed
    }

    /// Clears the hidden buffer and sets the GPU drawing a list into it, then returns at once.
    ///
    /// # Safety
    /// `first` must begin a well-formed packet list in main RAM, such as the far end of an
    /// ordering table, and the list must not change until [`finish`] or [`Self::flip`] returns.
    pub unsafe fn draw(&mut self, first: *const u32) {
        const DITHER: u32 = 1 << 9;
        const LINKED_LIST_TO_GPU: u32 = 0x401;

        finish();
        let top = BUFFER_TOPS[self.back];
        let corner = |x: u16, y: u16| u32::from(y) << 10 | u32::from(x);
        let [red, green, blue] = self.background;
        gp0(0xE100_0000 | DITHER);
        gp0(0xE300_0000 | corner(0, top));
        gp0(0xE400_0000 | corner(WIDTH - 1, top + HEIGHT - 1));
        gp0(0xE500_0000 | u32::from(top) << 11);
        gp0(u32::from_le_bytes([red, green, blue, 0x02]));
        gp0(pair([0, top]));
        gp0(pair([WIDTH, HEIGHT]));
        self.has_drawn = true;

        barrier();
        dma::gpu::Address::from_bits(first as u32 & 0xFF_FFFF).store();
        dma::gpu::Control::from_bits(DMA_BUSY | LINKED_LIST_TO_GPU).store();
    }
}

/// Waits until the GPU has drawn all that it was given.
pub fn finish() {
    let dma_done = wait_for(HERTZ, || dma::gpu::Control::new().all_clear(DMA_BUSY));
    assert!(dma_done, "the GPU's packet list does not end");
    let idle = wait_for(HERTZ, || {
        let status = Status::new();
        status.cmd_ready() && status.dma_ready()
    });
    assert!(idle, "the GPU is waiting for the rest of a packet");
    barrier();
}

/// Waits for the next vertical blank to begin.
pub fn wait_vblank() {
    const VBLANK: u16 = 1;
    irq::Status::from_bits(!VBLANK).store();
    assert!(
        wait_for(HERTZ, || irq::Status::new().any_set(VBLANK)),
        "no VBlank came"
    );
}

/// Copies pixels, row by row, into VRAM.
pub fn upload(to: Rect, pixels: &[u8]) {
    const FIFO_WORDS: usize = 8;
    assert_eq!(
        pixels.len(),
        usize::from(to.size[0]) * usize::from(to.size[1]) * 2
    );
    if pixels.is_empty() {
        return;
    }
    finish();
    gp0(0xA000_0000);
    gp0(pair(to.corner));
    gp0(pair(to.size));
    for burst in pixels.chunks(FIFO_WORDS * 4) {
        wait_for(HERTZ / 1000, || Status::new().dma_ready());
        for bytes in burst.chunks(4) {
            gp0(bytes
                .iter()
                .rev()
                .fold(0, |word, &byte| word << 8 | u32::from(byte)));
        }
    }
    // Empties the texture cache, which may hold what was there before.
    gp0(0x0100_0000);
}

/// Empties an ordering table by DMA: each entry links to the one before, and the first ends the
/// list. It must lie in main RAM.
pub fn clear_ordering_table(table: &mut [u32]) {
    const START_BACKWARDS: u32 = 0x1000_0002;
    let words = u16::try_from(table.len()).expect("an ordering table has at most 65,535 entries");
    assert!(words > 0, "an ordering table needs an entry");
    let last = table.as_mut_ptr_range().end.wrapping_sub(1);
    barrier();
    dma::otc::Address::from_bits(last as u32 & 0xFF_FFFF).store();
    dma::otc::Block::from_bits(words.into()).store();
    dma::otc::Control::from_bits(DMA_BUSY | START_BACKWARDS).store();
    assert!(
        wait_for(HERTZ, || dma::otc::Control::new().all_clear(DMA_BUSY)),
        "the ordering table was not cleared"
    );
    barrier();
}

/// Sets up 320x240 NTSC with the screen off.
pub(crate) fn reset() {
    const GPU_AND_OTC_ON: u32 = 0x0800_0800;
    dma::gpu::Control::from_bits(0).store();
    dma::GlobalControl::new().set_bits(GPU_AND_OTC_ON).store();
    gp1(0x00, 0);
    gp1(0x08, 1);
    // The usual picture: 8 video clocks a pixel from clock 0x260, and 240 lines from line 16.
    gp1(0x06, (0x260 + u32::from(WIDTH) * 8) << 12 | 0x260);
    gp1(0x07, (16 + u32::from(HEIGHT)) << 10 | 16);
    // DMA feeds the drawing port.
    gp1(0x04, 2);
}

fn gp0(word: u32) {
    GP0::from_bits(word).store();
}

fn gp1(command: u32, value: u32) {
    GP1::from_bits(command << 24 | value).store();
}

fn pair([low, high]: [u16; 2]) -> u32 {
    u32::from(high) << 16 | u32::from(low)
}
