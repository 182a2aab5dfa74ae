//! A model's textures: their pixels, and their place in VRAM.

mod binding;
mod plain;
mod sheet;

pub use binding::{Blend, TextureBinding, TextureDepth};
pub(crate) use plain::PlainTextures;
pub(crate) use sheet::{Sheet, is_sound_in_vram};

use core::fmt;

use crate::format::chunks::TextureRecord;
use crate::format::{VramPoint, VramRect};

/// One texture's pixels, as the GPU takes them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextureImage<'a> {
    /// In texels.
    pub width: u16,
    /// In texels.
    pub height: u16,
    /// Bits for each texel.
    pub depth: TextureDepth,
    /// The CLUT: up to 16 or 256 little-endian 15-bit colours.
    #[doc(alias = "clut")]
    pub palette: &'a [u8],
    /// Indices into the CLUT, row by row, the left texel in the low bits.
    pub texels: &'a [u8],
}

/// A handle that says where a model's textures are in VRAM. [`Model::upload_textures`](crate::Model::upload_textures)
/// makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Textures<'a>(pub(crate) Location<'a>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location<'a> {
    /// A cooked file's sheet, with its corner here.
    Sheet(VramPoint),
    /// So many of a plain file's textures, in a grid with its corner here.
    Grid(VramPoint, u16),
    Custom(&'a [TextureBinding]),
}

impl<'a> Textures<'a> {
    /// No textures: faces are drawn in plain grey. Such a packet cannot name a blend mode, so if it
    /// is semi-transparent it takes the one that the GPU used last.
    pub const NONE: Self = Self::custom(&[]);

    /// Those of any model from a [`Pool`](crate::Pool), in any level.
    pub const POOLED: Self = Self(Location::Sheet(VramPoint::new(0, 0)));

    /// Textures that the game has placed itself, in the order of
    /// [`Model::textures`](crate::Model::textures).
    pub const fn custom(bindings: &'a [TextureBinding]) -> Self {
        Self(Location::Custom(bindings))
    }
}

/// Why textures could not be uploaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureError {
    /// The place's x is not a multiple of 16, as palettes need.
    Misaligned,
    /// The textures need this rectangle, which leaves VRAM.
    OutsideVram(VramRect),
    /// This texture would cross the edge of a texture page.
    CrossesPage(usize),
    /// This texture's pixels are not in the blob: it is cut short, was [stripped](crate::strip),
    /// or is a pool's, which uploads them itself.
    MissingPixels(usize),
}

impl fmt::Display for TextureError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misaligned => f.write_str("the textures' x in VRAM must be a multiple of 16"),
            Self::OutsideVram(VramRect {
                x,
                y,
                width,
                height,
            }) => {
                write!(f, "textures of {width}x{height} at ({x}, {y}) leave VRAM")
            }
            Self::CrossesPage(index) => write!(
                f,
                "texture {index} would cross a texture page; try an x that is a multiple of 64 \
                 and a y of 0 or 256"
            ),
            Self::MissingPixels(index) => write!(f, "the blob has no pixels for texture {index}"),
        }
    }
}

impl core::error::Error for TextureError {}

/// A model's textures and skins, wherever their pixels are.
#[derive(Clone, Copy)]
pub(crate) struct TextureSet<'a> {
    /// Those of a cooked file.
    pub sheet: Sheet<'a>,
    /// Those of a plain file.
    pub plain: PlainTextures<'a>,
    /// Set if the textures have been put in VRAM already, at places that count from its corner. It
    /// lists the skins whose textures those are.
    pub placed_skins: Option<&'a [u16]>,
}

impl<'a> TextureSet<'a> {
    pub const NONE: Self = Self {
        sheet: Sheet::NONE,
        plain: PlainTextures::NONE,
        placed_skins: None,
    };

    /// Takes `textures` in place of the sheet's own. They are in VRAM, and serve `skins`.
    #[inline(always)]
    pub fn place(&mut self, textures: &'a [TextureRecord], skins: &'a [u16]) {
        (self.sheet.textures, self.sheet.pixels) = (textures, &[]);
        self.placed_skins = Some(skins);
    }

    pub fn count(&self) -> usize {
        self.sheet.textures.len().max(self.plain.count.into())
    }

    #[inline(always)]
    pub fn skin_count(&self) -> usize {
        self.sheet.skins().max(1)
    }

    #[inline(always)]
    pub fn holds_skin(&self, skin: usize) -> bool {
        let is_listed = |skins: &[u16]| skins.iter().any(|&held| usize::from(held) == skin);
        self.placed_skins.is_none_or(is_listed)
    }

    /// Whether a skin is held, where an index past the end means the last.
    #[inline(always)]
    pub fn can_draw_skin(&self, skin: usize) -> bool {
        self.placed_skins.is_none() || self.holds_skin(skin.min(self.skin_count() - 1))
    }

    /// How to draw with a texture that `textures` has placed, or `None` if there is no such texture.
    pub fn binding(&self, textures: &Textures, texture: usize) -> Option<TextureBinding> {
        match textures.0 {
            Location::Sheet(_) => self.sheet_binding(textures, texture),
            Location::Grid(origin, count) => plain::binding(texture, count, origin),
            Location::Custom(bindings) => bindings.get(texture).copied(),
        }
    }

    /// [`binding`](Self::binding) for the usual case alone, that of a cooked file's sheet.
    #[inline(always)]
    pub fn sheet_binding(&self, textures: &Textures, texture: usize) -> Option<TextureBinding> {
        let (Location::Sheet(origin), Some(record)) =
            (textures.0, self.sheet.textures.get(texture))
        else {
            return None;
        };
        (!record.is_absent()).then(|| TextureBinding::of(record, origin))
    }

    pub fn images(&self) -> impl Iterator<Item = TextureImage<'a>> + use<'a> {
        self.sheet.images().chain(self.plain.images())
    }

    pub fn vram_size(&self) -> (u16, u16) {
        match self.sheet.head {
            Some(head) => (head.size[0], head.size[1]),
            None => plain::grid_size(self.plain.count),
        }
    }

    pub fn upload(
        &self,
        place: VramPoint,
        upload: &mut dyn FnMut(VramRect, &[u8]),
    ) -> Result<Textures<'static>, TextureError> {
        let textures = self.at(place)?;
        let present = self.images().count();
        if present < self.count() {
            return Err(TextureError::MissingPixels(present));
        }
        for (record, image) in self.records().zip(self.images()) {
            let rect = |[x, y]: [u16; 2], width, height| VramRect {
                x: place.x + x,
                y: place.y + y,
                width,
                height,
            };
            upload(rect(record.palette_place, record.colours, 1), image.palette);
            let width = image.width / image.depth.texels_per_pixel();
            upload(rect(record.place, width, image.height), image.texels);
        }
        Ok(textures)
    }

    /// The handle to these textures with their corner at `place`, if they can be drawn from there.
    pub fn at(&self, place: VramPoint) -> Result<Textures<'static>, TextureError> {
        if self.placed_skins.is_some() {
            return Ok(Textures::POOLED);
        }
        let (width, height) = self.vram_size();
        let VramPoint { x, y } = place;
        if x % 16 != 0 {
            return Err(TextureError::Misaligned);
        }
        if x.saturating_add(width) > 1024 || y.saturating_add(height) > 512 {
            return Err(TextureError::OutsideVram(VramRect {
                x,
                y,
                width,
                height,
            }));
        }
        if let Some(index) = self.records().position(|r| !binding::fits_page(&r, place)) {
            return Err(TextureError::CrossesPage(index));
        }
        Ok(Textures(match self.sheet.head {
            Some(_) => Location::Sheet(place),
            None => Location::Grid(place, self.plain.count),
        }))
    }

    fn records(&self) -> impl Iterator<Item = TextureRecord> + use<'a> {
        let (listed, cells) = match self.sheet.head {
            Some(_) => (self.sheet.textures, 0),
            None => (&[][..], self.plain.count),
        };
        let grid = (0..cells).map(move |index| plain::cell(index, cells));
        listed.iter().copied().chain(grid)
    }
}
