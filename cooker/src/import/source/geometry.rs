//! Joins the mesh tables of a .mdl with its .vvd and .vtx.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::face::Face;
use super::game::Game;
use super::mdl::Mdl;
use super::records::{self, affine, header_flag};
use super::{vtx, vvd};
use crate::import::context::Context;
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{At, Input, Record, Table};
use crate::import::{studio, tidy};
use crate::scene::{BodyGroup, BodyOption, Joint, Mesh, Triangle, Vertex};

const VTX_EXTENSIONS: [&str; 4] = ["dx90.vtx", "vtx", "dx80.vtx", "sw.vtx"];
const EYEBALL_MESH: i32 = 1;

pub struct Geometry {
    pub meshes: Vec<Mesh>,
    pub body_groups: Vec<BodyGroup>,
    pub lod_count: usize,
}

/// One alternative of a body part.
struct Model {
    name: String,
    record: At<records::Model>,
    meshes: Vec<At<records::Mesh>>,
}

pub fn read(mdl: &Mdl, game: &Game, face: &Face, context: &mut Context) -> Result<Geometry> {
    let parts = body_parts(mdl)?;
    let mut models = parts.iter().flat_map(|(_, models)| models);
    if context.wants_only_clips() || models.all(|model| model.meshes.is_empty()) {
        return Ok(Geometry {
            meshes: Vec::new(),
            body_groups: Vec::new(),
            lod_count: 0,
        });
    }
    let vvd = game.companion(&["vvd"], "vertices", context)?;
    let vtx = game.companion(&VTX_EXTENSIONS, "triangles", context)?;
    let sizes = |model: &Model| model.meshes.iter().map(|mesh| mesh.vertex_count).collect();
    let sizes: Vec<Vec<_>> = parts
        .iter()
        .map(|(_, models)| models.iter().map(sizes).collect())
        .collect();
    let triangles = vtx::body_parts(&vtx, mdl, &sizes)?;
    let builder = Builder {
        mdl,
        face,
        vertices: vvd::vertices(&vvd, mdl)?,
        vvd,
    };

    let stored = triangles.iter().flatten().map(Vec::len).max().unwrap_or(0);
    let lod_count =
        stored - usize::from(stored > 1 && mdl.header.flags & header_flag::SHADOW_LOD != 0);
    let lods = wanted_lods(mdl, lod_count, context)?;

    let mut geometry = Geometry {
        meshes: Vec::new(),
        body_groups: Vec::new(),
        lod_count,
    };
    for ((name, models), triangles) in parts.into_iter().zip(triangles) {
        let group = (models.len() > 1).then_some(geometry.body_groups.len());
        for (option, (model, triangles)) in models.iter().zip(triangles).enumerate() {
            for (lod, triangles) in triangles
                .iter()
                .skip(lods.start)
                .take(lods.len())
                .enumerate()
            {
                let mut mesh = builder.mesh(model, triangles, context)?;
                mesh.lod = lod;
                mesh.body = group.map(|group| BodyOption { group, option });
                if tidy::mesh(&mut mesh) {
                    geometry.meshes.push(mesh);
                }
            }
        }
        if group.is_some() {
            geometry.body_groups.push(BodyGroup {
                name,
                options: models.into_iter().map(|model| model.name).collect(),
            });
        }
    }
    Ok(geometry)
}

fn wanted_lods(mdl: &Mdl, count: usize, context: &Context) -> Result<Range<usize>> {
    match context.options.lod {
        None => Ok(0..count),
        Some(lod) if lod < count => Ok(lod..lod + 1),
        Some(lod) => {
            let message = format!(
                "--lod {lod} was asked for, but the coarsest level of detail is {}",
                count.saturating_sub(1)
            );
            Err(mdl.input.error(ImportErrorKind::BadOption, message))
        }
    }
}

fn body_parts(mdl: &Mdl) -> Result<Vec<(String, Vec<Model>)>> {
    let input = &mdl.input;
    let model = |record: At<records::Model>| {
        let name = studio::option_name(&record.name);
        Ok(Model {
            name,
            meshes: input.table(record.at, record.meshes, "meshes")?,
            record,
        })
    };
    let parts = input.table::<records::BodyPart>(0, mdl.header.body_parts, "body parts")?;
    let parts = parts.iter().map(|part| {
        let models = input.table(
            part.at,
            Table {
                count: part.model_count,
                offset: part.models,
            },
            "models",
        )?;
        Ok((
            input.string(part.at, part.name)?,
            models.into_iter().map(model).collect::<Result<_>>()?,
        ))
    });
    parts.collect()
}

struct Builder<'a> {
    mdl: &'a Mdl,
    face: &'a Face,
    vvd: Input,
    vertices: Vec<At<vvd::Vertex>>,
}

impl Builder<'_> {
    fn mesh(
        &self,
        model: &Model,
        triangles: &[vtx::Triangles],
        context: &mut Context,
    ) -> Result<Mesh> {
        let input = &self.mdl.input;
        context.meshes.add(1, &input.path)?;
        // A vertex names its bones in single bytes.
        let joints = self.mdl.bone_records.iter().take(256).enumerate();
        let joints = joints.map(|(bone, record)| Joint {
            bone,
            inverse_bind: affine(&record.model_to_bone),
        });
        let mut mesh = tidy::empty_mesh(model.name.clone(), joints.collect());
        mesh.morphs = self.face.morphs();
        for (record, triangles) in model.meshes.iter().zip(triangles) {
            let material_index = input.index(
                record.at,
                record.material_index,
                self.mdl.header.material_count.max(0) as usize,
                "material",
            )?;
            let first = i64::from(model.record.first_vertex_byte) / vvd::Vertex::SIZE as i64
                + i64::from(record.first_vertex);
            let start = mesh.vertices.len();
            let mut places = HashMap::new();
            for corner in triangles.iter().flatten() {
                if !places.contains_key(corner) {
                    places.insert(corner, mesh.vertices.len() as u32);
                    let index = input.index(
                        record.at,
                        first + i64::from(*corner),
                        self.vertices.len(),
                        ".vvd vertex",
                    )?;
                    mesh.vertices.push(self.vertex(&self.vertices[index])?);
                }
            }
            context.add_triangles(triangles.len(), &input.path)?;
            context.add_vertices(places.len(), &input.path)?;
            mesh.triangles
                .extend(triangles.iter().map(|corners| Triangle {
                    corners: corners.map(|corner| places[&corner]),
                    material_index,
                }));
            let (owner, place) = ((&model.record, record), |vertex| {
                places.get(&vertex).copied()
            });
            (self.face).add_offsets(self.mdl, owner, place, &mut mesh.morphs, context)?;
            if record.kind == EYEBALL_MESH {
                self.project_iris(model, record, &mut mesh.vertices[start..])?;
            }
        }
        Ok(mesh)
    }

    fn vertex(&self, stored: &At<vvd::Vertex>) -> Result<Vertex> {
        let used = stored
            .bones
            .into_iter()
            .zip(stored.weights)
            .take(stored.bone_count.max(1).into());
        for (bone, _) in used.clone() {
            self.vvd
                .index(stored.at, bone, self.mdl.bones.len(), "bone")?;
        }
        let influences = tidy::influences(used.map(|(bone, weight)| (bone.into(), weight)));
        Ok(Vertex {
            position: stored.position.into(),
            normal: stored.normal.into(),
            uv: stored.uv.into(),
            colour: Vec4::ONE,
            influences: influences.unwrap_or(tidy::rigid(stored.bones[0].into())),
        })
    }

    /// The engine projects the iris onto an eye as it draws. This fixes it looking ahead.
    fn project_iris(
        &self,
        model: &Model,
        mesh: &records::Mesh,
        vertices: &mut [Vertex],
    ) -> Result<()> {
        let eyeballs = self.mdl.input.table::<records::Eyeball>(
            model.record.at,
            model.record.eyeballs,
            "eyeballs",
        )?;
        let Some(eye) = eyeballs.get(mesh.eyeball as usize) else {
            return Ok(());
        };
        let to_bone =
            affine(&self.mdl.bone_records[self.mdl.bone(eye.at, eye.bone)?].model_to_bone);
        let up = Vec3::from(eye.up);
        let across = Vec3::from(eye.forward).cross(up);
        for vertex in vertices {
            let from_centre = (to_bone.transform_point3(vertex.position) - Vec3::from(eye.centre))
                * eye.iris_scale;
            vertex.uv = (Vec2::new(from_centre.dot(across), -from_centre.dot(up)) + 0.5)
                .clamp(Vec2::ZERO, Vec2::ONE);
        }
        Ok(())
    }
}
