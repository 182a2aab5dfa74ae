//! Conversions to and from the `psx` crate's types.

use core::ops::Range;

use psx::dma::LinkedList;
use psx::gpu::{Color, Packet, TexColor, Vertex};

use crate::{Rgb, Target, VramPoint};

impl<'a> Target<'a> {
    /// Adds to a table from `psx::gpu::ordering_table`, which the GPU draws from its first entry.
    ///
    /// That function leaves junk in the last entry, so this ends the list there. Put packets of your
    /// own in the last entry only afterwards, with [`push`](Self::push).
    ///
    /// The list [ends with](Self::ending_with_draw_mode) the draw mode of `psx::gpu::DrawEnv`, so
    /// that the crate's text can be drawn after it.
    pub fn from_psx(table: &'a mut [Packet<()>], packets: &'a mut [u32]) -> Self {
        const _: () = assert!(size_of::<Packet<()>>() == 4 && align_of::<Packet<()>>() == 4);
        /// The font's texture page, and drawing to the displayed area allowed.
        const DRAW_MODE: u16 = 1 << 10 | 10;
        // SAFETY: an empty packet is four plain bytes, so it and a word are valid as each other.
        let table: &mut [u32] =
            unsafe { core::slice::from_raw_parts_mut(table.as_mut_ptr().cast(), table.len()) };
        let lent = [table.as_ptr_range(), packets.as_ptr_range()];
        if let Some(last) = table.last_mut().filter(|last| !ends(**last, &lent)) {
            *last = END_OF_LIST;
        }
        Self::forward(table, packets).ending_with_draw_mode(DRAW_MODE)
    }
}

const END_OF_LIST: u32 = 0xFF_FFFF;

/// Whether a link leads to the end of a list through none but a game's own packets, which lie
/// outside what it has `lent`.
fn ends(mut link: u32, lent: &[Range<*const u32>; 2]) -> bool {
    /// The memory above the BIOS's.
    const GAME: Range<usize> = 0x1_0000..0x20_0000;
    let physical = |pointer: *const u32| pointer.addr() & END_OF_LIST as usize;
    // Junk can also lead round in a circle.
    for _ in 0..1024 {
        let address = (link & END_OF_LIST) as usize;
        let is_lent =
            |words: &Range<_>| (physical(words.start)..physical(words.end)).contains(&address);
        if address % 4 != 0 || !GAME.contains(&address) || lent.iter().any(is_lent) {
            break;
        }
        // SAFETY: it is a word of main RAM, which DMA would read too.
        link = unsafe {
            core::ptr::with_exposed_provenance::<u32>(0x8000_0000 | address).read_volatile()
        };
    }
    link & END_OF_LIST == END_OF_LIST
}

/// For `dma::GPU::send_list`.
impl LinkedList for Target<'_> {
    fn address(&self) -> Option<&u32> {
        self.head()
    }
}

/// Both have 128 for a texture's own colour.
impl From<TexColor> for Rgb {
    fn from(colour: TexColor) -> Self {
        Self::new(colour.red, colour.green, colour.blue)
    }
}

/// White leaves a texture as it is.
impl From<Color> for Rgb {
    fn from(colour: Color) -> Self {
        Self::new(
            colour.red.div_ceil(2),
            colour.green.div_ceil(2),
            colour.blue.div_ceil(2),
        )
    }
}

/// A negative coordinate gives a place outside VRAM, which uploading refuses.
impl From<Vertex> for VramPoint {
    fn from(Vertex(x, y): Vertex) -> Self {
        Self::new(x as u16, y as u16)
    }
}
