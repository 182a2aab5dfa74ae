//! A model's textures and skins.

use super::Model;
use crate::format::{VramPoint, VramRect};
use crate::texture::{TextureBinding, TextureError, TextureImage, Textures};

impl<'a> Model<'a> {
    /// The number of textures that the file declares.
    pub fn texture_count(&self) -> usize {
        self.textures.count()
    }

    /// The number of skins, or sets of textures: at least 1.
    #[inline]
    pub fn skin_count(&self) -> usize {
        self.textures.skin_count()
    }

    /// Whether a skin can be drawn. Only a level in a pool can lack one that the model has.
    pub fn holds_skin(&self, skin: usize) -> bool {
        skin < self.skin_count() && self.textures.holds_skin(skin)
    }

    /// The texture that a skin gives to the material `slot`, which is a
    /// [`Triangle::tex`](crate::Triangle::tex).
    #[inline]
    pub fn skin_texture(&self, skin: usize, slot: usize) -> usize {
        let texture = self.textures.sheet.skin(skin).get(slot);
        texture.map_or(slot, |&texture| texture.into())
    }

    /// The textures whose pixels are in the blob, in order.
    pub fn textures(&self) -> impl Iterator<Item = TextureImage<'a>> + use<'a> {
        self.textures.images()
    }

    /// The width and height, in 16-bit pixels, of the VRAM that
    /// [`upload_textures`](Self::upload_textures) uses.
    pub fn vram_size(&self) -> (u16, u16) {
        self.textures.vram_size()
    }

    /// Lays the textures out in VRAM from `place`, calling `upload` with each rectangle and its
    /// little-endian pixels. Any texture page's corner (x a multiple of 64, y 0 or 256) is a valid
    /// place, if [`vram_size`](Self::vram_size) fits there.
    ///
    /// # Errors
    /// If they cannot be drawn from there. `upload` has then not been called.
    pub fn upload_textures(
        &self,
        place: VramPoint,
        mut upload: impl FnMut(VramRect, &[u8]),
    ) -> Result<Textures<'static>, TextureError> {
        self.textures.upload(place, &mut upload)
    }

    /// What [`upload_textures`](Self::upload_textures) returns, for textures that are at `place`
    /// already. A pool has placed its own models' textures, so for those `place` is ignored.
    pub fn textures_at(&self, place: VramPoint) -> Result<Textures<'static>, TextureError> {
        self.textures.at(place)
    }
}

impl Textures<'_> {
    /// How to draw with one of `model`'s textures, or `None` if it has no such texture.
    pub fn binding(&self, model: &Model, texture: usize) -> Option<TextureBinding> {
        model.textures.binding(self, texture)
    }
}
