//! Meshes, with their skins and morph targets.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::document::{Node, Primitive};
use super::file::File;
use super::material::Materials;
use super::nodes::Skeleton;
use super::primitive::PrimitiveData;
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::{limits, tidy};
use crate::scene::{Influence, Joint, Mesh, Morph, Triangle, Vertex};
use crate::text;

pub struct Reader<'a, 'b> {
    pub file: &'a File,
    pub skeleton: &'a Skeleton,
    pub materials: Materials,
    pub context: &'a mut Context<'b>,
}

impl Reader<'_, '_> {
    /// The mesh of a node, and the morph weights that are already in its positions.
    pub fn mesh(&mut self, node: &Node, index: usize, bone: usize) -> Result<(Mesh, Vec<f32>)> {
        let file = self.file;
        let stored = file.get(&file.document.meshes, index, "mesh")?;
        // The node has the name that the artist sees. That of its mesh is often `Cube.003`.
        let name = if stored.name.is_empty() || !node.name.is_empty() {
            self.skeleton.bones[bone].name.clone()
        } else {
            text::name(&stored.name)
        };
        // The last joint is the node itself, which the vertices without weights follow.
        let mut joints = node
            .skin
            .map(|skin| self.joints(skin))
            .transpose()?
            .unwrap_or_default();
        joints.push(Joint {
            bone,
            inverse_bind: Affine3A::IDENTITY,
        });
        let mut mesh = tidy::empty_mesh(name, joints);

        let targets = stored
            .primitives
            .iter()
            .map(|primitive| primitive.targets.len())
            .max()
            .unwrap_or(0);
        self.context
            .meshes
            .add(stored.primitives.len(), &file.path)?;
        self.context.morph_offsets.add(targets, &file.path)?;
        let name = |target: usize| {
            stored.extras["targetNames"][target]
                .as_str()
                .map_or_else(|| format!("morph_{target}"), text::name)
        };
        mesh.morphs = (0..targets)
            .map(|target| Morph {
                name: name(target),
                offsets: Vec::new(),
            })
            .collect();
        for primitive in &stored.primitives {
            self.primitive(primitive, &mut mesh)?;
        }

        let defaults = if node.weights.is_empty() {
            &stored.weights
        } else {
            &node.weights
        };
        let defaults =
            Vec::from_iter((0..targets).map(|target| defaults.get(target).copied().unwrap_or(0.0)));
        for (morph, weight) in mesh.morphs.iter().zip(&defaults) {
            morph.offsets.iter().for_each(|&(vertex, offset)| {
                mesh.vertices[vertex as usize].position += offset * weight
            });
        }
        Ok((mesh, defaults))
    }

    fn joints(&self, skin: usize) -> Result<Vec<Joint>> {
        let file = self.file;
        let skin = file.get(&file.document.skins, skin, "skin")?;
        let count = limits::BONES.check(skin.joints.len(), &file.path)?;
        file.numbers.borrow_mut().add(count * 16, &file.path)?;
        let matrices = skin
            .inverse_bind_matrices
            .map(|accessor| file.row_each::<16>(accessor, count))
            .transpose()?;
        let joints = skin.joints.iter().enumerate().map(|(index, &node)| {
            let inverse_bind = matrices
                .as_ref()
                .map_or(Mat4::IDENTITY, |all| Mat4::from_cols_array(&all[index]));
            Ok(Joint {
                bone: self.skeleton.bone(file, node)?,
                inverse_bind: Affine3A::from_mat4(inverse_bind),
            })
        });
        joints.collect()
    }

    fn primitive(&mut self, primitive: &Primitive, mesh: &mut Mesh) -> Result<()> {
        let file = self.file;
        let attribute = |name: &str| primitive.attributes.get(name).copied();
        let (Some(positions), mode @ 4..=6) = (attribute("POSITION"), primitive.mode.unwrap_or(4))
        else {
            self.context.leave_out("points and lines", true);
            return Ok(());
        };
        let data = PrimitiveData::open(file, primitive, positions, self.context)?;
        let count = data.vertices;
        self.context.add_vertices(count, &file.path)?;
        let (material_index, mapping) =
            self.materials
                .material_index(file, primitive.material, self.context)?;

        let positions = data.attribute::<3>("POSITION")?.unwrap_or_default();
        let normals = data.attribute::<3>("NORMAL")?;
        let uvs = data.attribute::<2>(&format!("TEXCOORD_{}", mapping.set))?;
        let colours = data.attribute::<4>("COLOR_0")?;
        let influences = self.influences(&data, mesh.joints.len() - 1)?;
        let first = mesh.vertices.len() as u32;
        mesh.vertices.extend((0..count).map(|index| {
            Vertex {
                position: positions[index].into(),
                normal: normals.as_ref().map_or(Vec3::ZERO, |all| all[index].into()),
                uv: mapping
                    .transform
                    .transform_point2(uvs.as_ref().map_or([0.0; 2], |all| all[index]).into()),
                colour: colours.as_ref().map_or(Vec4::ONE, |all| all[index].into()),
                influences: influences[index],
            }
        }));

        let (corners, mode) = data.corners(mode)?;
        if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= count) {
            return Err(file.damaged(format!(
                "a triangle of \"{}\" uses vertex {corner} of {count}",
                mesh.name
            )));
        }
        self.context
            .add_triangles(corners.len() / if mode == 4 { 3 } else { 1 }, &file.path)?;
        let triangles: Vec<[u32; 3]> = match mode {
            4 => corners.as_chunks().0.to_vec(),
            5 => tidy::strip(&corners).collect(),
            _ => tidy::fan(&corners).collect(),
        };
        mesh.triangles
            .extend(triangles.into_iter().map(|corners| Triangle {
                corners: corners.map(|corner| first + corner),
                material_index,
            }));

        for (morph, target) in mesh.morphs.iter_mut().zip(&primitive.targets) {
            let offsets = target
                .get("POSITION")
                .map(|&accessor| file.row_each::<3>(accessor, count))
                .transpose()?;
            let moved = (first..)
                .zip(offsets.into_iter().flatten().map(Vec3::from))
                .filter(|&(_, offset)| offset != Vec3::ZERO);
            let before = morph.offsets.len();
            morph.offsets.extend(moved);
            self.context
                .morph_offsets
                .add(morph.offsets.len() - before, &file.path)?;
        }
        Ok(())
    }

    fn influences(&mut self, data: &PrimitiveData, joints: usize) -> Result<Vec<[Influence; 4]>> {
        let (file, count) = (self.file, data.vertices);
        let mut sets = Vec::new();
        // Only four weights are kept, and no exporter writes more than sixteen.
        for set in (0..4).take_while(|_| joints > 0) {
            let pair = data
                .attribute::<4>(&format!("JOINTS_{set}"))?
                .zip(data.attribute::<4>(&format!("WEIGHTS_{set}"))?);
            let Some(pair) = pair else { break };
            sets.push(pair);
        }
        let influences = (0..count).map(|vertex| {
            let all = sets
                .iter()
                .flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]))
                .filter(|&(_, weight)| weight > 0.0);
            if let Some((joint, _)) = all.clone().find(|&(joint, _)| joint as usize >= joints) {
                return Err(file.damaged(format!(
                    "a vertex is weighted to joint {joint} of a skin that has {joints}"
                )));
            }
            self.context
                .leave_out(tidy::EXTRA_WEIGHTS, all.clone().count() > 4);
            Ok(
                tidy::influences(all.map(|(joint, weight)| (joint as u16, weight)))
                    .unwrap_or(tidy::rigid(joints as u16)),
            )
        });
        influences.collect()
    }
}
