//! The textures of a cooked file, which the cooker has packed into one rectangle.

use super::binding::fits_page;
use super::{TextureDepth, TextureImage};
use crate::format::chunks::{SheetHead, TextureRecord, tag};
use crate::format::{LoadError, Trust, VramPoint, take};

#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
    pub head: Option<&'a SheetHead>,
    pub textures: &'a [TextureRecord],
    /// The length of each row of `skin_table`.
    materials: usize,
    skin_table: &'a [u16],
    pub pixels: &'a [u8],
}

impl<'a> Sheet<'a> {
    pub const NONE: Self = Self {
        head: None,
        textures: &[],
        materials: 0,
        skin_table: &[],
        pixels: &[],
    };

    /// From the `TEXS` and `PIXL` chunks, if there are any.
    #[inline(always)]
    pub fn read<U: Trust>(
        trust: U,
        mut layout: &'a [u8],
        pixels: &'a [u8],
    ) -> Result<Self, U::Error> {
        if layout.is_empty() {
            return Ok(Self::NONE);
        }
        let blame = LoadError::Chunk(tag::SHEET);
        let head: &SheetHead = trust.take_one(&mut layout, blame)?;
        Ok(Self {
            head: Some(head),
            textures: trust.take(&mut layout, head.textures.into(), blame)?,
            materials: head.slots.into(),
            skin_table: trust.take(
                &mut layout,
                head.skins as usize * head.slots as usize,
                blame,
            )?,
            pixels,
        })
    }

    /// Whether there is a skin, and each texture lies within the sheet.
    pub fn is_sound(&self) -> bool {
        self.head.is_none_or(|head| {
            let is_within = |texture| is_sound_within(texture, head.size);
            head.skins > 0 && self.textures.iter().all(is_within)
        })
    }

    #[inline(always)]
    pub fn materials(&self) -> usize {
        self.materials
    }

    /// Takes the materials of another level of detail.
    #[inline(always)]
    pub fn set_materials(&mut self, materials: usize, skin_table: &'a [u16]) {
        (self.materials, self.skin_table) = (materials, skin_table);
    }

    #[inline(always)]
    pub fn skins(&self) -> usize {
        self.head.map_or(0, |head| head.skins.into())
    }

    /// The texture of each material. A skin past the end means the last.
    #[inline(always)]
    pub fn skin(&self, skin: usize) -> &'a [u16] {
        let (count, last) = (self.materials(), self.skins().saturating_sub(1));
        let start = if skin == 0 { 0 } else { skin.min(last) * count };
        self.skin_table.get(start..start + count).unwrap_or(&[])
    }

    pub fn images(&self) -> impl Iterator<Item = TextureImage<'a>> + use<'a> {
        let mut pixels = self.pixels;
        self.textures.iter().map_while(move |record| {
            if pixels.is_empty() {
                return None;
            }
            let depth = TextureDepth::of(record);
            let [width, height] = record.size;
            let bytes = 2 * width as usize * height as usize;
            Some(TextureImage {
                width: width * depth.texels_per_pixel(),
                height,
                depth,
                palette: take(&mut pixels, 2 * record.colours as usize)?,
                texels: &take(&mut pixels, bytes.next_multiple_of(4))?[..bytes],
            })
        })
    }
}

fn is_sound_within(texture: &TextureRecord, bounds: [u16; 2]) -> bool {
    let inside = |place: [u16; 2], size: [u16; 2]| {
        (0..2).all(|i| size[i] > 0 && place[i] as u32 + size[i] as u32 <= bounds[i] as u32)
    };
    inside(texture.place, texture.size)
        && inside(texture.palette_place, [texture.colours, 1])
        && texture.colours % 2 == 0
        && texture.colours <= 256
        && texture.palette_place[0] % 16 == 0
        && texture.size[0] <= 128
}

/// Whether a texture whose places count from the corner of VRAM can be uploaded and drawn.
pub(crate) fn is_sound_in_vram(texture: &TextureRecord) -> bool {
    is_sound_within(texture, [1024, 512]) && fits_page(texture, VramPoint::new(0, 0))
}
