//! What a texture slot means for one instance, ready to add into packets.

use super::{Instance, Shading};
use crate::model::Model;

pub(crate) const POLYGON: u32 = 0x2000_0000;
pub(crate) const GOURAUD: u32 = 0x1000_0000;
pub(crate) const QUAD: u32 = 0x0800_0000;
pub(crate) const TEXTURED: u32 = 0x0400_0000;
const SEMI_TRANSPARENT: u32 = 0x0200_0000;

/// The kernel reads these fields in this order.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Material {
    /// The CLUT attribute above the texture's corner, to add to the first corner's UV.
    pub palette: u32,
    /// The page attribute above the texture's corner, to add to the second's.
    pub page: u32,
    /// The command of a flat triangle, above its colour when unlit.
    pub command: u32,
    /// 1 if lights apply.
    pub lit: u32,
}

impl Material {
    #[inline]
    pub fn new(model: &Model, instance: &Instance, texture: usize, unlit_colour: u32) -> Self {
        let binding = instance.textures.binding(model, texture);
        let blend = instance.blend.or(binding.and_then(|binding| binding.blend));
        let command = POLYGON | unlit_colour | blend.map_or(0, |_| SEMI_TRANSPARENT);
        let lit = instance.shading != Shading::Unlit;
        let Some(binding) = binding else {
            return Self {
                command,
                lit: lit.into(),
                ..Self::default()
            };
        };
        let page = binding.page | blend.map_or(0, |blend| (blend as u16) << 5);
        Self {
            palette: (binding.clut as u32) << 16 | binding.corner as u32,
            page: (page as u32) << 16 | binding.corner as u32,
            command: command | TEXTURED,
            lit: (lit && !binding.unlit).into(),
        }
    }

    #[inline(always)]
    pub fn is_textured(&self) -> bool {
        self.command & TEXTURED != 0
    }
}
