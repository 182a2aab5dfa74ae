//! A model's textures: their pixels, and their place in VRAM.

mod binding;
mod plain;
mod sheet;

pub use binding::{Blend, TextureBinding, TextureDepth, VramPoint, VramRect};
pub(crate) use plain::PlainTextures;
pub(crate) use sheet::{Sheet, is_sound_in_vram};

use core::fmt;

use crate::Model;
use crate::format::chunks::{NameList, TextureRecord};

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
    /// Up to 16 or 256 little-endian 15-bit colours.
    pub palette: &'a [u8],
    /// Palette indices row by row, the left texel in the low bits.
    pub texels: &'a [u8],
}

/// Where a model's textures are in VRAM. [`Model::upload_textures`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Textures<'a>(pub(crate) Placement<'a>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement<'a> {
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
    pub const POOLED: Self = Self(Placement::Sheet(VramPoint::new(0, 0)));

    /// Textures that the game has placed itself, in the order of [`Model::textures`].
    pub const fn custom(bindings: &'a [TextureBinding]) -> Self {
        Self(Placement::Custom(bindings))
    }

    /// How to draw with one of `model`'s textures, or `None` if it has no such texture.
    #[inline]
    pub fn binding(&self, model: &Model, texture: usize) -> Option<TextureBinding> {
        match self.0 {
            Placement::Sheet(origin) => {
                let record = model.extension.sheet.textures.get(texture)?;
                (!record.is_absent()).then(|| TextureBinding::of(record, origin))
            }
            Placement::Grid(origin, count) => (texture < count as usize)
                .then(|| TextureBinding::of(&plain::cell(texture as u16, count), origin)),
            Placement::Custom(bindings) => bindings.get(texture).copied(),
        }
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

impl<'a> Model<'a> {
    /// The number of textures that the file declares.
    pub fn texture_count(&self) -> usize {
        self.extension
            .sheet
            .textures
            .len()
            .max(self.plain_textures.count.into())
    }

    /// The number of skins: at least 1.
    pub fn skin_count(&self) -> usize {
        self.extension.sheet.skins().max(1)
    }

    /// The texture that a [`Triangle::tex`](crate::Triangle::tex) stands for in a skin.
    #[inline]
    pub fn skin_texture(&self, skin: usize, slot: usize) -> usize {
        self.extension
            .sheet
            .skin(skin)
            .get(slot)
            .map_or(slot, |&texture| texture.into())
    }

    /// The name of a texture, if the file holds names.
    pub fn texture_name(&self, texture: usize) -> Option<&'a str> {
        self.extension.names.get(NameList::Textures, texture)
    }

    /// The textures whose pixels are in the blob, in order.
    pub fn textures(&self) -> impl Iterator<Item = TextureImage<'a>> + use<'a> {
        self.extension
            .sheet
            .images()
            .chain(self.plain_textures.images())
    }

    /// The width and height, in 16-bit pixels, of the VRAM that
    /// [`upload_textures`](Self::upload_textures) uses.
    pub fn vram_size(&self) -> (u16, u16) {
        match self.extension.sheet.head {
            Some(head) => (head.size[0], head.size[1]),
            None => plain::grid_size(self.plain_textures.count),
        }
    }

    /// Lays the textures out in VRAM from `place`, calling `upload` with each rectangle and its
    /// little-endian pixels. The corner of a texture page (x a multiple of 64, y 0 or 256) always
    /// serves if there is room.
    ///
    /// # Errors
    /// If they cannot be drawn from there. `upload` has then not been called.
    pub fn upload_textures(
        &self,
        place: VramPoint,
        mut upload: impl FnMut(VramRect, &[u8]),
    ) -> Result<Textures<'static>, TextureError> {
        let textures = self.textures_at(place)?;
        let present = self.textures().count();
        if present < self.texture_count() {
            return Err(TextureError::MissingPixels(present));
        }
        for (record, image) in self.texture_records().zip(self.textures()) {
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

    /// What [`upload_textures`](Self::upload_textures) returns, for textures that are at `place`
    /// already. A pool has placed its own models' textures, so for those `place` is ignored.
    pub fn textures_at(&self, place: VramPoint) -> Result<Textures<'static>, TextureError> {
        if self.subset.is_some() {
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
        if let Some(index) = self
            .texture_records()
            .position(|r| !binding::fits_page(&r, place))
        {
            return Err(TextureError::CrossesPage(index));
        }
        Ok(Textures(match self.extension.sheet.head {
            Some(_) => Placement::Sheet(place),
            None => Placement::Grid(place, self.plain_textures.count),
        }))
    }

    fn texture_records(&self) -> impl Iterator<Item = TextureRecord> + use<'a> {
        let sheet = self.extension.sheet;
        let cells = if sheet.head.is_some() {
            0
        } else {
            self.plain_textures.count
        };
        let grid = (0..cells).map(move |index| plain::cell(index, cells));
        sheet.textures.iter().copied().chain(grid)
    }
}
