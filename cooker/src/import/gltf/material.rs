//! Materials, as far as their base colour goes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::document::{self, TextureUse};
use super::file::{File, Resource};
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::input::Input;
use crate::import::limits;
use crate::import::texture::{self, Images, PLACEHOLDER, plain_material};
use crate::scene::{Alpha, Material};
use crate::text;

const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;

/// How a primitive's texture coordinates become the scene's.
#[derive(Clone, Copy, Default)]
pub struct Mapping {
    /// Which `TEXCOORD` attribute holds them.
    pub set: usize,
    transform: Affine2,
    wraps: [u32; 2],
}

impl Mapping {
    pub fn apply(&self, uv: Vec2, context: &mut Context) -> Vec2 {
        let uv = self.transform.transform_point2(uv);
        Vec2::from([0, 1].map(|axis| {
            context.leave_out(
                "mirrored texture repeats",
                self.wraps[axis] == MIRROR && !(-0.01..1.01).contains(&uv[axis]),
            );
            if self.wraps[axis] == CLAMP {
                uv[axis].clamp(0.0, 1.0)
            } else {
                uv[axis]
            }
        }))
    }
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
        let (material, mapping) = match index {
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
        let material = Material {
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
        Ok((material, mapping))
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
            wraps: sampler.map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]),
        };
        let Some(source) = texture.source else {
            context.warn(format!(
                "plain grey stands in for texture {}, which has no PNG or JPEG image",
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
                let name = format!("{} (image {index})", file.path.display());
                texture::or_warn(
                    texture::decode(&Input::new(name.into(), bytes), context),
                    context,
                )
            }
            Resource::File(path) => self.files.load(&path, context),
            Resource::Missing(name) => {
                context.lack(name);
                None
            }
        })
    }
}
