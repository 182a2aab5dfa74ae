//! How a packet names a texture in VRAM.

use crate::format::chunks::TextureRecord;

/// A place in VRAM, in 16-bit pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VramPoint {
    /// From 0 to 1023.
    pub x: u16,
    /// From 0 to 511.
    pub y: u16,
}

impl VramPoint {
    /// The place (`x`, `y`).
    pub const fn new(x: u16, y: u16) -> Self {
        Self { x, y }
    }

    #[inline]
    fn offset(self, [x, y]: [u16; 2]) -> Self {
        Self::new(self.x.wrapping_add(x), self.y.wrapping_add(y))
    }
}

/// A rectangle of VRAM, in 16-bit pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VramRect {
    /// Its left edge.
    pub x: u16,
    /// Its top edge.
    pub y: u16,
    /// Its width.
    pub width: u16,
    /// Its height.
    pub height: u16,
}

impl VramRect {
    /// Whether the two have a pixel in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: u16, a_length: u16, b: u16, b_length: u16| {
            let end = |start: u16, length: u16| u32::from(start) + u32::from(length);
            u32::from(a.max(b)) < end(a, a_length).min(end(b, b_length))
        };
        meet(self.x, self.width, other.x, other.width)
            && meet(self.y, self.height, other.y, other.height)
    }
}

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureBinding {
    /// The GPU's CLUT attribute.
    pub(crate) palette: u16,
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
    /// An opaque, lit texture with its corner at `texels`. It must not cross a texture page, and
    /// the x of `palette` must be a multiple of 16.
    #[inline]
    pub const fn new(texels: VramPoint, palette: VramPoint, depth: TextureDepth) -> Self {
        Self {
            palette: (palette.y & 511) << 6 | (palette.x & 1023) >> 4,
            page: (texels.x & 1023) >> 6 | (texels.y & 256) >> 4 | (depth as u16) << 7,
            corner: (texels.x & 63) << (2 - depth as u16) | (texels.y & 255) << 8,
            blend: None,
            unlit: false,
        }
    }

    /// The GPU's CLUT attribute.
    pub const fn palette_attribute(&self) -> u16 {
        self.palette
    }

    /// The GPU's texture page attribute, without a blend mode.
    pub const fn page_attribute(&self) -> u16 {
        self.page
    }

    /// The texture's corner in its page, as `u | v << 8`: add it to each texel coordinate.
    pub const fn corner(&self) -> u16 {
        self.corner
    }

    #[inline]
    pub(super) fn of(record: &TextureRecord, origin: VramPoint) -> Self {
        Self {
            blend: match record.blend {
                0 => None,
                1 => Some(Blend::Average),
                2 => Some(Blend::Add),
                3 => Some(Blend::Subtract),
                _ => Some(Blend::AddQuarter),
            },
            unlit: record.flags & TextureRecord::UNLIT != 0,
            ..Self::new(
                origin.offset(record.place),
                origin.offset(record.palette_place),
                TextureDepth::of(record),
            )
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
