//! Textures, in either convention.

use hmd8::format::PlainTextureHead;
use hmd8::format::chunks::{SheetHead, TextureRecord};

use super::{EncodeError, Put, narrow};
use crate::cooked::{Sheet, Texture};

fn is_four_bit(texture: &Texture) -> bool {
    texture.clut.len() <= 16
}

pub fn record(texture: &Texture) -> TextureRecord {
    let [width, height] = texture.size;
    TextureRecord {
        place: texture.place,
        size: [width / if is_four_bit(texture) { 4 } else { 2 }, height],
        palette_place: texture.clut_place,
        colours: texture.clut.len().next_multiple_of(2) as u16,
        flags: if texture.unlit {
            TextureRecord::UNLIT
        } else {
            0
        },
        blend: texture.blend.map_or(0, |blend| blend as u8 + 1),
    }
}

pub fn packed_texels(texture: &Texture) -> Vec<u8> {
    if !is_four_bit(texture) {
        return texture.texels.clone();
    }
    texture
        .texels
        .chunks_exact(2)
        .map(|pair| pair[0] | pair[1] << 4)
        .collect()
}

/// The `TEXS` chunk.
pub fn layout(sheet: &Sheet) -> Result<Vec<u8>, EncodeError> {
    let mut bytes = Vec::new();
    bytes.put(&SheetHead {
        size: sheet.size,
        textures: narrow(sheet.textures.len(), "textures")?,
        skins: narrow(sheet.skins.len().max(1), "skins")?,
        slots: narrow(sheet.skins.first().map_or(0, Vec::len), "materials")?,
        spare: 0,
    });
    for texture in &sheet.textures {
        bytes.put(&record(texture));
    }
    sheet
        .skins
        .iter()
        .for_each(|skin| bytes.put(skin.as_slice()));
    Ok(bytes)
}

/// The `PIXL` chunk.
pub fn pixels(sheet: &Sheet) -> Vec<u8> {
    let mut bytes = Vec::new();
    for texture in &sheet.textures {
        bytes.put(texture.clut.as_slice());
        bytes.pad(4);
        bytes.extend(packed_texels(texture));
        bytes.pad(4);
    }
    bytes
}

/// The original's textures, one after another.
pub fn plain(textures: &[Texture]) -> Result<Vec<u8>, EncodeError> {
    let mut bytes = Vec::new();
    for texture in textures {
        let [width, height] = texture.size;
        if !is_four_bit(texture)
            || texture
                .size
                .iter()
                .any(|side| ![8, 16, 32, 64].contains(side))
        {
            let (name, colours) = (&texture.name, texture.clut.len());
            let what = format!("texture {name:?} of {width}x{height} and {colours} colours");
            return Err(EncodeError::NotPlain(what));
        }
        bytes.put(&PlainTextureHead {
            width: width.into(),
            height: height.into(),
            palette: std::array::from_fn(|i| (*texture.clut.get(i).unwrap_or(&0)).into()),
        });
        bytes.extend(packed_texels(texture));
    }
    Ok(bytes)
}
