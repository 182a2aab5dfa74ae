//! Materials, as far as their base colour goes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::document::{self, TextureUse};
use super::fast64;
use super::file::{File, Resource};
use crate::import::context::Context;
use crate::import::error::Result;

use crate::import::limits;
use crate::import::texture::{self, Images, PLACEHOLDER, plain_material};
use crate::scene::{Alpha, Material, Wrap};
use crate::text;

const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;

/// How a primitive's texture coordinates become the scene's.
#[derive(Clone, Copy, Default)]
pub struct Mapping {
    /// Which `TEXCOORD` attribute holds them.
    pub set: usize,
    pub transform: Affine2,
    wrap: [Wrap; 2],
}

/// The materials that have been asked for.
#[derive(Default)]
pub struct Materials {
    pub list: Vec<Material>,
    material_indices: HashMap<Option<usize>, (usize, Mapping)>,
    images: HashMap<usize, Option<Arc<RgbaImage>>>,
    files: Images,
}

impl Materials {
    pub fn material_index(
        &mut self,
        file: &File,
        index: Option<usize>,
        context: &mut Context,
    ) -> Result<(usize, Mapping)> {
        if let Some(&known) = self.material_indices.get(&index) {
            return Ok(known);
        }
        let (material, mapping) = match index.filter(|_| !context.wants_only_clips()) {
            Some(index) => self.read(
                file,
                file.get(&file.document.materials, index, "material")?,
                context,
            )?,
            None => (plain_material("default", Vec4::ONE), Mapping::default()),
        };
        let material_index = limits::MATERIALS.check(self.list.len(), &file.path)?;
        self.list.push(material);
        self.material_indices
            .insert(index, (material_index, mapping));
        Ok((material_index, mapping))
    }

    fn read(
        &mut self,
        file: &File,
        stored: &document::Material,
        context: &mut Context,
    ) -> Result<(Material, Mapping)> {
        let surface = stored
            .extensions
            .specular_glossiness
            .as_ref()
            .unwrap_or(&stored.pbr_metallic_roughness);
        let base = surface.base_color_factor.map_or(Vec4::ONE, Vec4::from);
        let glow = Vec3::from(stored.emissive_factor);
        // Blender's Emission shader comes out as a black surface that glows.
        let only_glows = base.truncate() == Vec3::ZERO && glow != Vec3::ZERO;
        let (colour, texture) = if only_glows {
            (glow.extend(base.w), &stored.emissive_texture)
        } else {
            (base, &surface.base_color_texture)
        };
        context.leave_out("emission", glow != Vec3::ZERO && !only_glows);
        context.leave_out("normal maps", stored.normal_texture.is_some());
        context.leave_out(
            "metal and roughness maps",
            surface.metallic_roughness_texture.is_some(),
        );

        let (image, mapping) = texture
            .as_ref()
            .map(|texture| self.texture(file, texture, context))
            .transpose()?
            .unwrap_or_default();
        context.leave_out("occlusion maps", stored.occlusion_texture.is_some());
        let mut material = Material {
            wrap: mapping.wrap,
            motion: None,
            name: text::name(&stored.name),
            colour: if texture.is_some() && image.is_none() {
                colour * PLACEHOLDER
            } else {
                colour
            },
            image,
            alpha: match stored.alpha_mode.as_str() {
                "MASK" => Alpha::Cutout(stored.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 1.0)),
                "BLEND" => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            two_sided: stored.double_sided,
            unlit: only_glows || stored.extensions.unlit.is_some(),
        };
        if texture.is_none() && colour == Vec4::ONE {
            self.read_extras(file, &stored.extras, &mut material, context);
        }
        Ok((material, mapping))
    }

    /// For a material that glTF's own properties leave plain white.
    fn read_extras(
        &mut self,
        file: &File,
        extras: &serde_json::Value,
        material: &mut Material,
        context: &mut Context,
    ) {
        let Some(look) = fast64::look(extras) else {
            let has_extras = extras.as_object().is_some_and(|extras| !extras.is_empty());
            return context.leave_out("what white materials keep in their `extras`", has_extras);
        };
        context.warn("Fast64 keeps its materials in `extras`, of which only the first texture and the primitive and environment colours are followed");
        let path = look
            .image
            .and_then(|name| texture::find(name, &file.path, context));
        material.image = path.and_then(|path| self.files.load(&path, context));
        let is_missing = look.image.is_some() && material.image.is_none();
        material.colour = if is_missing {
            look.colour * PLACEHOLDER
        } else {
            look.colour
        };
    }

    fn texture(
        &mut self,
        file: &File,
        used: &TextureUse,
        context: &mut Context,
    ) -> Result<(Option<Arc<RgbaImage>>, Mapping)> {
        let texture = file.get(&file.document.textures, used.index, "texture")?;
        let sampler = texture
            .sampler
            .and_then(|sampler| file.document.samplers.get(sampler));
        let change = &used.extensions.transform;
        let mapping = Mapping {
            set: change.tex_coord.unwrap_or(used.tex_coord),
            transform: Affine2::from_scale_angle_translation(
                change.scale.map_or(Vec2::ONE, Vec2::from),
                -change.rotation,
                change.offset.into(),
            ),
            wrap: sampler
                .map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t])
                .map(|mode| match mode {
                    CLAMP => Wrap::Clamp,
                    MIRROR => Wrap::Mirror,
                    _ => Wrap::Repeat,
                }),
        };
        // The last two cannot be decoded, but then the warning says how to convert them.
        let offered = [
            "EXT_texture_webp",
            "MSFT_texture_dds",
            "KHR_texture_basisu",
            "EXT_texture_avif",
        ];
        let offered = offered
            .iter()
            .find_map(|name| texture.extensions.get(*name)?["source"].as_u64());
        let Some(source) = texture.source.or(offered.map(|source| source as usize)) else {
            context.warn(format!(
                "plain grey stands in for texture {}, which names no image",
                used.index
            ));
            return Ok((None, mapping));
        };
        if !self.images.contains_key(&source) {
            let image = self.image(file, source, context)?;
            self.images.insert(source, image);
        }
        Ok((self.images[&source].clone(), mapping))
    }

    fn image(
        &mut self,
        file: &File,
        index: usize,
        context: &mut Context,
    ) -> Result<Option<Arc<RgbaImage>>> {
        let image = file.get(&file.document.images, index, "image")?;
        let resource = match image.buffer_view {
            Some(view) => Resource::Inline(file.view(view)?.1.to_vec()),
            None => file.resolve(image.uri.as_deref().unwrap_or_default(), context)?,
        };
        Ok(match resource {
            Resource::Inline(bytes) => {
                file.numbers.borrow_mut().add(bytes.len() / 4, &file.path)?;
                texture::embedded(bytes, &file.path, index, context)
            }
            Resource::File(path) => self.files.load(&path, context),
            Resource::Missing(name) => {
                context.lack(name);
                None
            }
        })
    }
}
