//! Body parts and their triangles.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::records::{self, Header};
use super::skins::DefaultTexture;
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::input::{At, Input, Table, offset};
use crate::import::{studio, tidy};
use crate::scene::{BodyGroup, BodyOption, Joint, Mesh, Triangle, Vertex};
use crate::text;

/// A vertex, a normal, and a texel's column and row.
type Corner = [i16; 4];

pub struct Reader<'a> {
    pub input: &'a Input,
    pub default_textures: &'a [DefaultTexture],
    /// The file keeps each vertex in its bone's space. This pose brings them together.
    pub bind: Vec<Affine3A>,
}

impl Reader<'_> {
    pub fn body_parts(
        &self,
        header: &Header,
        context: &mut Context,
    ) -> Result<(Vec<Mesh>, Vec<BodyGroup>)> {
        let (mut meshes, mut groups) = (Vec::new(), Vec::new());
        for part in self
            .input
            .table::<records::BodyPart>(0, header.body_parts, "body parts")?
        {
            let models = self.input.table::<records::Model>(
                0,
                Table {
                    count: part.model_count,
                    offset: part.models,
                },
                "models",
            )?;
            context.meshes.add(models.len(), &self.input.path)?;
            let group = (models.len() > 1).then_some(groups.len());
            for (option, model) in models.iter().enumerate() {
                let mut mesh = self.mesh(model, context)?;
                mesh.body = group.map(|group| BodyOption { group, option });
                if tidy::mesh(&mut mesh) {
                    meshes.push(mesh);
                }
            }
            if group.is_some() {
                groups.push(BodyGroup {
                    name: text::stored_name(&part.name),
                    options: models
                        .iter()
                        .map(|model| studio::option_name(&model.name))
                        .collect(),
                });
            }
        }
        Ok((meshes, groups))
    }

    fn mesh(&self, model: &At<records::Model>, context: &mut Context) -> Result<Mesh> {
        let input = self.input;
        let positions =
            input.values::<[f32; 3]>(offset(0, model.vertices), model.vertex_count, "vertices")?;
        let bones = input.values::<u8>(
            offset(0, model.vertex_bones),
            model.vertex_count,
            "vertices",
        )?;
        let normals =
            input.values::<[f32; 3]>(offset(0, model.normals), model.normal_count, "normals")?;
        let joints = self
            .bind
            .iter()
            .take(256)
            .enumerate()
            .map(|(bone, bind)| Joint {
                bone,
                inverse_bind: bind.inverse(),
            });
        let mut mesh = tidy::empty_mesh(studio::option_name(&model.name), joints.collect());

        for record in input.table::<records::Mesh>(0, model.meshes, "meshes")? {
            let material_index = if self.default_textures.is_empty() {
                0
            } else {
                input.index(
                    record.at,
                    record.material_index,
                    self.default_textures.len(),
                    "material",
                )?
            };
            let DefaultTexture {
                size,
                is_chrome,
                has_half_float_uvs,
            } = self
                .default_textures
                .get(material_index)
                .copied()
                .unwrap_or(DefaultTexture {
                    size: Vec2::splat(256.0),
                    is_chrome: false,
                    has_half_float_uvs: false,
                });
            let vertex = |[position, normal, s, t]: Corner| -> Result<Vertex> {
                let position = input.index(record.at, position, positions.len(), "vertex")?;
                let bone = input.index(model.at, bones[position], self.bind.len(), "bone")?;
                let normal = self.bind[bone].transform_vector3(
                    normals[input.index(record.at, normal, normals.len(), "normal")?].into(),
                );
                // Chrome is mapped by the normal as seen from the camera; this looks from the front.
                let uv = if is_chrome {
                    Vec2::new(normal.x, -normal.z) * 0.49 + 0.5
                } else if has_half_float_uvs {
                    [s, t]
                        .map(|bits| half::f16::from_bits(bits as u16).to_f32())
                        .into()
                } else {
                    Vec2::new(s.into(), t.into()) / size
                };
                let position = self.bind[bone].transform_point3(Vec3::from(positions[position]));
                Ok(Vertex {
                    position,
                    normal,
                    uv,
                    colour: Vec4::ONE,
                    influences: tidy::rigid(bone as u16),
                })
            };
            let mut places = HashMap::new();
            for [a, b, c] in self.triangles(offset(0, record.commands), context)? {
                for corner in [a, b, c] {
                    if let Entry::Vacant(place) = places.entry(corner) {
                        context.add_vertices(1, &input.path)?;
                        place.insert(mesh.vertices.len() as u32);
                        mesh.vertices.push(vertex(corner)?);
                    }
                }
                // GoldSrc's front faces are clockwise.
                mesh.triangles.push(Triangle {
                    corners: [a, c, b].map(|corner| places[&corner]),
                    material_index,
                });
            }
        }
        Ok(mesh)
    }

    /// Each command is a count of corners: positive for a strip, negative for a fan, 0 at the end.
    fn triangles(&self, mut at: usize, context: &mut Context) -> Result<Vec<[Corner; 3]>> {
        let mut triangles = Vec::new();
        loop {
            let count = *self.input.read::<i16>(at, "triangles")?;
            let corners = self
                .input
                .values::<Corner>(at + 2, count.unsigned_abs(), "corners")?;
            context.add_triangles(corners.len().saturating_sub(2), &self.input.path)?;
            match count {
                0 => return Ok(triangles),
                1.. => triangles.extend(tidy::strip(&corners)),
                _ => triangles.extend(tidy::fan(&corners)),
            }
            at += 2 + corners.len() * 8;
        }
    }
}
