//! Materials, as far as their base colour and opacity go.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use image::{RgbaImage, imageops};

use super::convert;
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::files::base_name;
use crate::import::limits;
use crate::import::texture::{self, Images, PLACEHOLDER, plain_material};
use crate::scene::{Alpha, Material, Wrap};
use crate::text;

/// How a mesh's texture coordinates become the scene's.
#[derive(Default)]
pub struct Mapping {
    /// The name of the UV set, or empty for the first.
    pub set: String,
    pub transform: Affine3A,
    pub is_textured: bool,
}

/// The materials that have been asked for.
#[derive(Default)]
pub struct Materials {
    pub list: Vec<Material>,
    known: HashMap<Option<u32>, (usize, Mapping)>,
    images: HashMap<u32, Option<Arc<RgbaImage>>>,
    files: Images,
}

impl Materials {
    pub fn index(
        &mut self,
        stored: Option<&ufbx::Material>,
        path: &Path,
        context: &mut Context,
    ) -> Result<(usize, &Mapping)> {
        let stored = stored.filter(|_| !context.wants_only_clips());
        let id = stored.map(|stored| stored.element.element_id);
        if !self.known.contains_key(&id) {
            let (material, mapping) = match stored {
                Some(stored) => self.read(stored, path, context),
                None => (plain_material("default", Vec4::ONE), Mapping::default()),
            };
            self.known.insert(
                id,
                (limits::MATERIALS.check(self.list.len(), path)?, mapping),
            );
            self.list.push(material);
        }
        let (index, mapping) = &self.known[&id];
        Ok((*index, mapping))
    }

    fn read(
        &mut self,
        stored: &ufbx::Material,
        path: &Path,
        context: &mut Context,
    ) -> (Material, Mapping) {
        let (pbr, fbx) = (&stored.pbr, &stored.fbx);
        let glow = value(&pbr.emission_color).unwrap_or_default()
            * value(&pbr.emission_factor).map_or(1.0, |factor| factor.x);
        let base = value(&pbr.base_color).or(value(&fbx.diffuse_color));
        let texture = file_texture(&pbr.base_color).or(file_texture(&fbx.diffuse_color));
        let glow_texture = file_texture(&pbr.emission_color);
        let only_glows = texture.is_none()
            && base == Some(Vec3::ZERO)
            && (glow != Vec3::ZERO || glow_texture.is_some());
        let (base, texture) = if only_glows {
            (Some(glow), glow_texture)
        } else {
            (base, texture)
        };
        report_losses(
            stored,
            !only_glows && (glow != Vec3::ZERO || glow_texture.is_some()),
            context,
        );

        let mut image = texture.and_then(|texture| self.image(texture, path, context));
        // A texture takes the place of the colour, and does not multiply it.
        let colour = match (texture, &image) {
            (Some(_), Some(_)) => Vec3::ONE,
            (None, _) if base.is_some() => base.unwrap_or_default(),
            _ => PLACEHOLDER.truncate(),
        };
        let opacity = opacity(stored);
        let mut alpha = if opacity < 1.0 {
            Alpha::Blend
        } else {
            Alpha::Opaque
        };
        let mask = [
            &pbr.opacity,
            &fbx.transparency_color,
            &fbx.transparency_factor,
        ]
        .into_iter()
        .find_map(file_texture);
        if let Some(mask) = mask.and_then(|mask| self.image(mask, path, context)) {
            image = match image {
                Some(image) if Arc::ptr_eq(&image, &mask) || image == mask => Some(image),
                image => {
                    let admitted = context
                        .texels
                        .add(image.as_ref().unwrap_or(&mask).pixels().len(), path);
                    texture::or_warn(admitted.map(|()| masked(image.as_deref(), &mask)), context)
                }
            };
            alpha = image.as_deref().and_then(alpha_of).unwrap_or(alpha);
        }

        let texture = texture.or(mask);
        let wrap = |mode: ufbx::WrapMode| {
            if mode == ufbx::WrapMode::Clamp {
                Wrap::Clamp
            } else {
                Wrap::Repeat
            }
        };
        let material = Material {
            image,
            alpha,
            wrap: texture
                .map(|texture| [texture.wrap_u, texture.wrap_v].map(wrap))
                .unwrap_or_default(),
            two_sided: stored.features.double_sided.enabled,
            unlit: only_glows || stored.features.unlit.enabled,
            ..plain_material(text::name(&stored.element.name), colour.extend(opacity))
        };
        let mapping = texture.map(|texture| Mapping {
            set: texture.uv_set.to_string(),
            transform: if texture.has_uv_transform {
                convert::affine(&texture.texture_to_uv)
            } else {
                Affine3A::IDENTITY
            },
            is_textured: true,
        });
        (material, mapping.unwrap_or_default())
    }

    fn image(
        &mut self,
        stored: &ufbx::Texture,
        path: &Path,
        context: &mut Context,
    ) -> Option<Arc<RgbaImage>> {
        let names = [
            &stored.relative_filename,
            &stored.filename,
            &stored.absolute_filename,
        ];
        let name = names
            .into_iter()
            .find(|name| !name.is_empty())
            .map_or("", |name| name);
        let read = || {
            if stored.content.is_empty() {
                self.files
                    .load(&texture::find(name, path, context)?, context)
            } else {
                texture::embedded(
                    stored.content.to_vec(),
                    path,
                    text::name(base_name(name)),
                    context,
                )
            }
        };
        // Textures that name one file share an index.
        let key = if stored.has_file {
            stored.file_index
        } else {
            !stored.element.element_id
        };
        self.images.entry(key).or_insert_with(read).clone()
    }
}

fn value(map: &ufbx::MaterialMap) -> Option<Vec3> {
    let value = convert::colour(map.value_vec4).truncate();
    map.has_value.then(|| {
        if map.value_components == 1 {
            Vec3::splat(value.x)
        } else {
            value
        }
    })
}

/// The first image below a map, which may be layered or a network of shader nodes.
fn file_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture
        .as_ref()?
        .file_textures
        .first()
        .map(|texture| &**texture)
}

fn opacity(stored: &ufbx::Material) -> f32 {
    let stated = stored
        .element
        .props
        .props
        .iter()
        .find(|property| &*property.name == "Opacity");
    let clear = value(&stored.fbx.transparency_factor).unwrap_or_default()
        * value(&stored.fbx.transparency_color).unwrap_or(Vec3::ONE);
    let opacity = (value(&stored.pbr.opacity).map(|opacity| opacity.x))
        .or(stated.map(|property| property.value_vec4.x as f32))
        .unwrap_or(1.0 - clear.element_sum() / 3.0);
    // Exporters disagree on which end is clear, and nobody means a model to be invisible.
    if (0.01..0.99).contains(&opacity) {
        opacity
    } else {
        1.0
    }
}

/// An image with the alpha of a separate opacity map, or its brightness if it has no alpha.
fn masked(image: Option<&RgbaImage>, mask: &RgbaImage) -> RgbaImage {
    let channel = if mask.pixels().any(|texel| texel[3] < u8::MAX) {
        3
    } else {
        1
    };
    let mut image = image.cloned().unwrap_or_else(|| {
        RgbaImage::from_pixel(mask.width(), mask.height(), image::Rgba([u8::MAX; 4]))
    });
    let (width, height) = (image.width() as f32, image.height() as f32);
    for (x, y, texel) in image.enumerate_pixels_mut() {
        let over =
            imageops::sample_nearest(mask, (x as f32 + 0.5) / width, (y as f32 + 0.5) / height);
        texel[3] = over.map_or(u8::MAX, |over| over[channel]);
    }
    image
}

/// The formats do not say whether alpha cuts out or blends. Hair and leaves have few texels in between.
fn alpha_of(image: &RgbaImage) -> Option<Alpha> {
    let count = |alphas: std::ops::Range<u8>| {
        image
            .pixels()
            .filter(|texel| alphas.contains(&texel[3]))
            .count()
    };
    let (clear, partly) = (count(0..26), count(26..230));
    (clear + partly > 0).then_some(if partly > clear {
        Alpha::Blend
    } else {
        Alpha::Cutout(0.5)
    })
}

fn report_losses(stored: &ufbx::Material, glows: bool, context: &mut Context) {
    let (pbr, fbx) = (&stored.pbr, &stored.fbx);
    let features: [(&str, &[&ufbx::MaterialMap]); 5] = [
        (
            "normal maps",
            &[&pbr.normal_map, &fbx.normal_map, &fbx.bump],
        ),
        (
            "metal and roughness maps",
            &[
                &pbr.metalness,
                &pbr.roughness,
                &pbr.glossiness,
                &pbr.specular_color,
                &fbx.specular_color,
            ],
        ),
        ("occlusion maps", &[&pbr.ambient_occlusion]),
        (
            "displacement maps",
            &[&pbr.displacement_map, &fbx.displacement],
        ),
        ("reflections", &[&fbx.reflection_color]),
    ];
    for (feature, maps) in features {
        context.leave_out(feature, maps.iter().any(|map| map.texture.is_some()));
    }
    context.leave_out("emission", glows);
    let layers = pbr
        .base_color
        .texture
        .as_ref()
        .map(|texture| texture.file_textures.len());
    context.leave_out(
        "layered and procedural textures",
        layers.is_some_and(|layers| layers != 1),
    );
}
