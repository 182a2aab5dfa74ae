//! The textures of a plain file, and the grid that we give them in VRAM.
//!
//! Every texture gets a cell of the largest size, so that drawing needs none of their bytes.

use zerocopy::IntoBytes;

use super::{TextureBinding, TextureDepth, TextureImage};
use crate::format::chunks::TextureRecord;
use crate::format::{PlainTextureHead, TEXTURES_MAGIC, Tagged, VramPoint, take, take_one};

const MAX_SIDE: u16 = 64;
const CELL_WIDTH: u16 = MAX_SIDE / 4;
/// Three cells and their CLUTs fit the height of a texture page.
const MAX_ROWS: u16 = 3;

#[derive(Clone, Copy)]
pub(crate) struct PlainTextures<'a> {
    bytes: &'a [u8],
    /// As declared. The bytes may hold fewer.
    pub count: u16,
}

impl<'a> PlainTextures<'a> {
    pub const NONE: Self = Self::new(&[], 0);

    pub const fn new(bytes: &'a [u8], count: u16) -> Self {
        Self { bytes, count }
    }

    pub fn from_chunk(mut chunk: &'a [u8]) -> Option<Self> {
        let head: &Tagged = take_one(&mut chunk)?;
        let count = u16::try_from(head.value.get()).unwrap_or(u16::MAX);
        (head.magic == TEXTURES_MAGIC).then_some(Self::new(chunk, count))
    }

    pub fn images(&self) -> impl Iterator<Item = TextureImage<'a>> + use<'a> {
        let mut rest = self.bytes;
        (0..self.count).map_while(move |_| {
            let head: &PlainTextureHead = take_one(&mut rest)?;
            let side = |side| matches!(side, 8 | 16 | 32 | MAX_SIDE).then_some(side);
            let (width, height) = (side(head.width.get())?, side(head.height.get())?);
            Some(TextureImage {
                width,
                height,
                depth: TextureDepth::Four,
                palette: head.palette.as_bytes(),
                texels: take(&mut rest, width as usize * height as usize / 2)?,
            })
        })
    }
}

pub(super) fn grid_size(count: u16) -> (u16, u16) {
    let width = count.div_ceil(MAX_ROWS).saturating_mul(CELL_WIDTH);
    (width, count.min(MAX_ROWS) * (MAX_SIDE + 1))
}

/// The cell of texture `index` in a grid of `count`.
pub(super) fn cell(index: u16, count: u16) -> TextureRecord {
    let (x, row) = (
        (index / MAX_ROWS).saturating_mul(CELL_WIDTH),
        index % MAX_ROWS,
    );
    TextureRecord {
        place: [x, row * MAX_SIDE],
        size: [CELL_WIDTH, MAX_SIDE],
        palette_place: [x, count.min(MAX_ROWS) * MAX_SIDE + row],
        colours: 16,
        ..TextureRecord::default()
    }
}

/// How to draw with texture `index` in a grid of `count` that has its corner at `origin`.
pub(super) fn binding(index: usize, count: u16, origin: VramPoint) -> Option<TextureBinding> {
    (index < usize::from(count)).then(|| TextureBinding::of(&cell(index as u16, count), origin))
}
