//! What each of a mesh's materials means for one instance, ready to add into packets.

use super::packets::{POLYGON, SEMI_TRANSPARENT, TEXTURED};
use super::{Instance, Shading};
use crate::format::VramPoint;
use crate::texture::{TextureBinding, TextureDepth, TextureSet};

/// The kernel reads these fields in this order.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Material {
    /// The CLUT attribute above the texture's corner, to add to the first corner's UV.
    pub clut: u32,
    /// The page attribute above the texture's corner, to add to the second's.
    pub page: u32,
    /// The command of a flat triangle, above its colour when unlit.
    pub command: u32,
    /// 1 if lights apply.
    pub lit: u32,
}

impl Material {
    /// Fills `out` with the mesh's materials, last first. Returns whether all have a texture.
    #[inline(never)]
    pub fn prepare(
        textures: &TextureSet,
        instance: &Instance,
        unlit_colour: u32,
        out: &mut [Self],
    ) -> bool {
        let (skin, mut commands) = (textures.sheet.skin(instance.skin.into()), u32::MAX);
        for (&texture, out) in skin.iter().zip(out.iter_mut().rev()) {
            // An assignment in each arm keeps the usual one from going through the stack.
            match textures.sheet_binding(&instance.textures, texture.into()) {
                Some(binding) => *out = Self::bound(&binding, instance, unlit_colour),
                None => *out = Self::new(textures, instance, texture.into(), unlit_colour),
            }
            commands &= out.command;
        }
        commands & TEXTURED != 0
    }

    /// The material of any texture, or of a missing one.
    #[cold]
    #[inline(never)]
    pub fn new(
        textures: &TextureSet,
        instance: &Instance,
        texture: usize,
        unlit_colour: u32,
    ) -> Self {
        let binding = textures.binding(&instance.textures, texture);
        let none = TextureBinding::new(
            VramPoint::default(),
            VramPoint::default(),
            TextureDepth::Four,
        );
        let mut material = Self::bound(&binding.unwrap_or(none), instance, unlit_colour);
        material.command ^= if binding.is_none() { TEXTURED } else { 0 };
        material
    }

    #[inline(always)]
    fn bound(binding: &TextureBinding, instance: &Instance, unlit_colour: u32) -> Self {
        let corner = u32::from(binding.corner);
        let mut material = Self {
            clut: u32::from(binding.clut) << 16 | corner,
            page: u32::from(binding.page) << 16 | corner,
            command: POLYGON | TEXTURED | unlit_colour,
            lit: u32::from(instance.shading != Shading::Unlit) & u32::from(!binding.unlit),
        };
        if let Some(blend) = instance.blend.or(binding.blend) {
            material.command |= SEMI_TRANSPARENT;
            material.page |= (blend as u32) << 21;
        }
        material
    }
}
