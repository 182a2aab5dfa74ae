//! Textures and skins, which lie in the model or in its NAMEt.mdl.

use std::sync::Arc;

use glam::{Vec2, Vec4};
use image::{Rgba, RgbaImage};

use super::records::{Header, Texture};
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::files::stem_of;
use crate::import::input::{Input, offset};
use crate::import::limits;
use crate::import::texture::{self, PLACEHOLDER, plain_material};
use crate::scene::{Alpha, Material, TextureMotion};
use crate::text;

const CHROME: u32 = 0x2;
const FULL_BRIGHT: u32 = 0x4;
const ADDITIVE: u32 = 0x20;
const MASKED: u32 = 0x40;
const FLAT_SHADED: u32 = 0x1;
/// Xash3D's: texture coordinates are half floats from 0 to 1, and not texels.
const HALF_FLOAT_UVS: u32 = 1 << 31;

pub struct Skins {
    pub materials: Vec<Material>,
    pub table: Vec<Vec<usize>>,
    /// Empty if the textures are missing, and everything has the one placeholder.
    pub default_textures: Vec<DefaultTexture>,
}

/// What a mesh needs to know of its texture in the default skin.
#[derive(Clone, Copy)]
pub struct DefaultTexture {
    pub size: Vec2,
    pub is_chrome: bool,
    pub has_half_float_uvs: bool,
}

impl Skins {
    pub fn read(model: &Input, header: &Header, context: &mut Context) -> Result<Self> {
        if header.textures.count != 0 {
            return Self::read_from(model, header, context);
        }
        let name = format!("{}t.mdl", stem_of(&model.path));
        let Some(input) = super::companion(model, &name, context)? else {
            context.lack(name);
            return Ok(Self {
                materials: vec![plain_material("missing", PLACEHOLDER)],
                table: vec![vec![0]],
                default_textures: Vec::new(),
            });
        };
        Self::read_from(&input, &*super::header(&input)?, context)
    }

    fn read_from(input: &Input, header: &Header, context: &mut Context) -> Result<Self> {
        let textures = input.table::<Texture>(0, header.textures, "textures")?;
        limits::MATERIALS.check(textures.len(), &input.path)?;
        let at = offset(0, header.skins);
        let material_count =
            limits::MATERIALS.check(header.material_count.max(1) as usize, &input.path)?;
        let skin_count = limits::SKINS.check(header.skin_count.max(1) as usize, &input.path)?;
        let entries =
            input.values::<i16>(at, (skin_count * material_count) as i64, "skin entries")?;
        let entries = entries
            .into_iter()
            .map(|entry| input.index(at, entry, textures.len(), "texture"))
            .collect::<Result<Vec<_>>>()?;
        let table: Vec<Vec<usize>> = entries.chunks(material_count).map(Vec::from).collect();

        let material_index = |texture: &Texture| DefaultTexture {
            size: texture.size.map(|side| side as f32).into(),
            is_chrome: texture.flags & CHROME != 0,
            has_half_float_uvs: texture.flags & HALF_FLOAT_UVS != 0,
        };
        let default_textures: Vec<_> = table[0]
            .iter()
            .map(|&texture| material_index(&textures[texture]))
            .collect();
        let materials = textures
            .iter()
            .map(|texture| material(input, texture, context))
            .collect::<Result<_>>()?;
        Ok(Self {
            materials,
            table,
            default_textures,
        })
    }
}

fn material(input: &Input, stored: &Texture, context: &mut Context) -> Result<Material> {
    let [width, height] = stored.size;
    texture::admit(input, [width as usize, height as usize], context)?;
    let len = (width * height) as usize;
    let (texels, palette) = input
        .slice(offset(0, stored.texels), len + 256 * 3, "a texture")?
        .split_at(len);
    let has = |flag| stored.flags & flag != 0;
    /// Only says that the texture has no smaller copies.
    const NO_MIPS: u32 = 0x8;
    context.leave_out("flat shading", has(FLAT_SHADED) && !has(FULL_BRIGHT));
    let unknown = stored.flags
        & !(FLAT_SHADED | CHROME | FULL_BRIGHT | NO_MIPS | ADDITIVE | MASKED | HALF_FLOAT_UVS);
    for flag in (0..32)
        .map(|bit| unknown & 1 << bit)
        .filter(|&flag| flag != 0)
    {
        context.leave_out(&format!("the texture flag {flag:#x}"), true);
    }
    let image = RgbaImage::from_fn(width, height, |x, y| {
        let index = texels[(y * width + x) as usize];
        let [red, green, blue] = palette.as_chunks().0[usize::from(index)];
        if has(MASKED) && index == 255 {
            Rgba([0; 4])
        } else {
            Rgba([red, green, blue, 255])
        }
    });
    Ok(Material {
        image: Some(Arc::new(image)),
        alpha: match (has(ADDITIVE), has(MASKED)) {
            (true, _) => Alpha::Additive,
            (_, true) => Alpha::Cutout(0.5),
            _ => Alpha::Opaque,
        },
        unlit: has(FULL_BRIGHT),
        motion: has(CHROME).then_some(TextureMotion::Chrome),
        ..plain_material(text::stored_name(&stored.name), Vec4::ONE)
    })
}
