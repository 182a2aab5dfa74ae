//! Conversions to and from the `psx` crate's types.

use psx::dma::LinkedList;
use psx::gpu::{Color, Packet, TexColor, Vertex};

use crate::{Rgb, Target, VramPoint};

impl<'a> Target<'a> {
    /// Adds to a table from `psx::gpu::ordering_table`, which the GPU draws from its first entry.
    pub fn from_psx(table: &'a mut [Packet<()>], packets: &'a mut [u32]) -> Self {
        const _: () = assert!(size_of::<Packet<()>>() == 4 && align_of::<Packet<()>>() == 4);
        // SAFETY: an empty packet is four plain bytes, so it and a word are valid as each other.
        let table =
            unsafe { core::slice::from_raw_parts_mut(table.as_mut_ptr().cast(), table.len()) };
        Self::forward(table, packets)
    }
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
