//! Packs a plain file's textures into a sheet.

use std::collections::{BTreeMap, BTreeSet};

use hmd8::{Model, TextureImage, Triangle};

use crate::cooked::{Sheet, Texture};
use crate::fit::{self, FitError, Warnings};

/// The shade that leaves a face's own colour as it is.
const NEUTRAL_GREY: u16 = 0x4210;
const LARGEST_SIDE: u16 = 64;
/// Missing textures from this index on share one entry, as every entry costs each draw call time.
const LAST_MISSING: u16 = 64;

/// The file's textures under their own indices, and then a second entry for each that is drawn both
/// lit and unlit. The two share their place in VRAM.
pub struct Materials {
    pub sheet: Sheet,
    /// From the file's texture, and whether a face is unlit.
    indices: BTreeMap<(u16, bool), u16>,
}

/// A zero normal asks for no directional light.
fn material(model: &Model, triangle: &Triangle) -> (u16, bool) {
    let last = LAST_MISSING.max(model.texture_count() as u16);
    (triangle.tex.min(last), triangle.normal == [0; 3])
}

impl Materials {
    pub fn new(
        model: &Model,
        triangles: &[Triangle],
        warnings: &mut Warnings,
    ) -> Result<Self, FitError> {
        let used: BTreeSet<_> = triangles.iter().map(|face| material(model, face)).collect();
        let needed = used.last().map_or(0, |&(last, _)| usize::from(last) + 1);
        let mut textures: Vec<_> = model.textures().map(|image| texture(&image)).collect();
        let held = textures.len();
        if held < needed {
            warnings.add(format!(
                "it holds {held} textures and its faces name more, which are drawn grey"
            ));
            textures.push(grey());
        }
        let size = fit::place_four_bit(&mut textures)
            .ok_or_else(|| FitError::Unfit("its textures do not fit one sheet of VRAM".into()))?;
        if held < needed {
            textures.resize(needed, textures[held].clone());
        }

        let mut indices = BTreeMap::new();
        for &(texture, unlit) in &used {
            let mut index = usize::from(texture);
            if unlit && used.contains(&(texture, false)) {
                textures.push(textures[index].clone());
                index = textures.len() - 1;
            }
            textures[index].unlit = unlit;
            indices.insert((texture, unlit), index as u16);
        }
        let skins = vec![(0..textures.len() as u16).collect()];
        Ok(Self {
            sheet: Sheet {
                size,
                textures,
                skins,
            },
            indices,
        })
    }

    pub fn index_of(&self, model: &Model, triangle: &Triangle) -> u16 {
        self.indices[&material(model, triangle)]
    }
}

fn texture(image: &TextureImage) -> Texture {
    let colours = image.palette.chunks_exact(2);
    Texture {
        size: [image.width, image.height],
        texels: image
            .texels
            .iter()
            .flat_map(|pair| [pair & 15, pair >> 4])
            .collect(),
        clut: colours
            .map(|bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
            .collect(),
        ..grey()
    }
}

fn grey() -> Texture {
    Texture {
        name: String::new(),
        size: [LARGEST_SIDE; 2],
        texels: vec![0; usize::from(LARGEST_SIDE).pow(2)],
        clut: vec![NEUTRAL_GREY; 16],
        place: [0; 2],
        clut_place: [0; 2],
        blend: None,
        unlit: false,
        motions: Vec::new(),
    }
}
