//! How a packet names a texture in VRAM.

use crate::format::VramPoint;
use crate::format::chunks::TextureRecord;

/// How the GPU mixes a semi-transparent surface with what lies behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Half of each.
    Average,
    /// The sum.
    Add,
    /// What lies behind, less the surface.
    Subtract,
    /// What lies behind, plus a quarter of the surface.
    AddQuarter,
}

/// What each value of [`TextureRecord::blend`] means.
const BLENDS: [Option<Blend>; 5] = [
    None,
    Some(Blend::Average),
    Some(Blend::Add),
    Some(Blend::Subtract),
    Some(Blend::AddQuarter),
];

/// Bits for each texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureDepth {
    /// 16 colours.
    Four,
    /// 256 colours.
    Eight,
}

impl TextureDepth {
    #[inline]
    pub(super) fn of(record: &TextureRecord) -> Self {
        if record.colours > 16 {
            Self::Eight
        } else {
            Self::Four
        }
    }

    /// How many texels one 16-bit VRAM pixel holds.
    #[inline]
    pub const fn texels_per_pixel(self) -> u16 {
        4 >> self as u16
    }
}

/// Where one texture is in VRAM, and how it is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureBinding {
    /// The GPU's CLUT attribute.
    pub(crate) clut: u16,
    /// The GPU's texture page attribute, without the blend mode.
    pub(crate) page: u16,
    /// The texture's corner in its page, as `u | v << 8`.
    pub(crate) corner: u16,
    /// How it mixes with what lies behind it, or `None` if it is opaque.
    pub blend: Option<Blend>,
    /// Whether lights leave it alone.
    pub unlit: bool,
}

impl TextureBinding {
    /// An opaque, lit texture with its corner at `texels` and its CLUT at `palette`. The texture
    /// must not cross a texture page, and the CLUT's x must be a multiple of 16.
    #[inline]
    pub const fn new(texels: VramPoint, palette: VramPoint, depth: TextureDepth) -> Self {
        Self {
            clut: (palette.y & 511) << 6 | (palette.x & 1023) >> 4,
            page: (texels.x & 1023) >> 6 | (texels.y & 256) >> 4 | (depth as u16) << 7,
            corner: (texels.x & 63) << (2 - depth as u16) | (texels.y & 255) << 8,
            blend: None,
            unlit: false,
        }
    }

    /// The GPU's CLUT attribute.
    #[doc(alias = "clut")]
    pub const fn palette_attribute(&self) -> u16 {
        self.clut
    }

    /// The GPU's texture page attribute, without a blend mode.
    pub const fn page_attribute(&self) -> u16 {
        self.page
    }

    /// The texture's corner in its page, as `u | v << 8`: add it to each texel coordinate.
    pub const fn corner(&self) -> u16 {
        self.corner
    }

    #[inline(always)]
    pub(super) fn of(record: &TextureRecord, origin: VramPoint) -> Self {
        // A load costs the same whatever its width, so x and y are taken and moved together.
        let &[texels, _, clut, kind]: &[u32; 4] = zerocopy::transmute_ref!(record);
        let origin = u32::from(origin.x) | u32::from(origin.y) << 16;
        let (texels, clut) = (texels.wrapping_add(origin), clut.wrapping_add(origin));
        let is_eight_bit = u32::from(kind & 0xFFFF > 16);
        Self {
            clut: (clut >> 10 & 0x7FC0 | clut >> 4 & 63) as u16,
            page: (texels >> 6 & 15 | texels >> 20 & 16 | is_eight_bit << 7) as u16,
            corner: ((texels & 63) << 2 >> is_eight_bit | texels >> 8 & 0xFF00) as u16,
            blend: BLENDS[(kind as usize >> 24).min(4)],
            unlit: kind >> 16 & u32::from(TextureRecord::UNLIT) != 0,
        }
    }
}

/// Whether eight-bit texel coordinates reach all of a texture in a sheet at `origin`.
pub(super) fn fits_page(record: &TextureRecord, origin: VramPoint) -> bool {
    let corner = origin.offset(record.place);
    let [width, height] = record.size.map(u32::from);
    let per_pixel = TextureDepth::of(record).texels_per_pixel() as u32;
    ((corner.x as u32 & 63) + width) * per_pixel <= 256 && (corner.y as u32 & 255) + height <= 256
}
