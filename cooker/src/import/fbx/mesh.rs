//! Meshes, with their skins and blend shapes.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::convert;
use super::material::{Mapping, Materials};
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::{limits, tidy};
use crate::scene::{Influence, Joint, Mesh, Morph, Triangle, Vertex};
use crate::text;

pub struct Reader<'a> {
    rest: &'a [Affine3A],
    path: &'a Path,
    /// The ids of the nodes whose visibility some take animates.
    blinking: HashSet<u32>,
    pub meshes: Vec<Mesh>,
    /// For each mesh, its node.
    pub sources: Vec<&'a ufbx::Node>,
    pub materials: Materials,
}

/// A mesh's blend channels. Its morphs are their shapes, in this order.
pub fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers
        .iter()
        .flat_map(|deformer| &deformer.channels)
}

impl<'a> Reader<'a> {
    pub fn new(file: &ufbx::Scene, rest: &'a [Affine3A], path: &'a Path) -> Self {
        let properties = file.anim_layers.iter().flat_map(|layer| &layer.anim_props);
        let blinking = properties
            .filter(|property| &*property.prop_name == "Visibility")
            .map(|property| property.element.element_id);
        Self {
            rest,
            path,
            blinking: blinking.collect(),
            meshes: Vec::new(),
            sources: Vec::new(),
            materials: Materials::default(),
        }
    }

    pub fn add(&mut self, node: &'a ufbx::Node, context: &mut Context) -> Result<()> {
        let Some(stored) = node
            .mesh
            .as_deref()
            .filter(|_| self.is_drawn(node, context))
        else {
            return Ok(());
        };
        context.meshes.add(1, self.path)?;
        // Binary arrays are deflated, so the file's length says too little of what it stores.
        if stored
            .element
            .instances
            .first()
            .is_some_and(|first| std::ptr::eq::<ufbx::Node>(&**first, node))
        {
            context.allow_geometry(stored.num_indices + stored.num_triangles);
        }
        context.add_triangles(stored.num_triangles, self.path)?;
        context.leave_out(
            "points and lines",
            stored.num_point_faces + stored.num_line_faces > 0,
        );

        let name = if node.element.name.is_empty() {
            &stored.element.name
        } else {
            &node.element.name
        };
        let mut mesh = tidy::empty_mesh(text::name(name), self.joints(node, stored, context)?);
        let copies = self.add_faces(node, stored, &mut mesh, context)?;
        self.add_morphs(stored, &copies, &mut mesh, context)?;
        if tidy::mesh(&mut mesh) {
            tidy::keep_facing_out(&mut mesh, self.rest);
            self.meshes.push(mesh);
            self.sources.push(node);
        }
        Ok(())
    }

    fn is_drawn(&self, node: &ufbx::Node, context: &mut Context) -> bool {
        let lineage = || std::iter::successors(Some(node), |node| node.parent.as_deref());
        let is_coarser = |node: &ufbx::Node| {
            let group = node
                .parent
                .as_ref()
                .filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
            group
                .and_then(|group| group.children.first())
                .is_some_and(|finest| !std::ptr::eq::<ufbx::Node>(&**finest, node))
        };
        let reasons = [
            (
                "hidden meshes",
                !node.visible && !self.blinking.contains(&node.element.element_id),
            ),
            ("coarser levels of detail", lineage().any(is_coarser)),
            (
                "collision meshes",
                ["UCX_", "UBX_", "USP_", "UCP_"]
                    .iter()
                    .any(|start| node.element.name.starts_with(start)),
            ),
        ];
        reasons
            .iter()
            .for_each(|&(reason, applies)| context.leave_out(reason, applies));
        reasons.iter().all(|&(_, applies)| !applies)
    }

    /// The last joint is the node itself, which the vertices without weights follow.
    fn joints(
        &self,
        node: &ufbx::Node,
        stored: &ufbx::Mesh,
        context: &mut Context,
    ) -> Result<Vec<Joint>> {
        let own = Joint {
            bone: Some(convert::bone(node))
                .filter(|&bone| bone < self.rest.len())
                .unwrap_or(0),
            inverse_bind: convert::affine(&node.geometry_to_node),
        };
        let Some(skin) = stored.skin_deformers.first() else {
            return Ok(vec![own]);
        };
        context.leave_out("a mesh's further skins", stored.skin_deformers.len() > 1);
        context.leave_out(
            "dual-quaternion skinning",
            matches!(
                skin.skinning_method,
                ufbx::SkinningMethod::DualQuaternion | ufbx::SkinningMethod::BlendedDqLinear
            ),
        );
        context.leave_out(tidy::EXTRA_WEIGHTS, skin.max_weights_per_vertex > 4);
        context.poses.add(
            limits::BONES.check(skin.clusters.len(), self.path)?,
            self.path,
        )?;
        let joints = skin
            .clusters
            .iter()
            .map(|cluster| match &cluster.bone_node {
                Some(bone) => Joint {
                    bone: convert::bone(bone),
                    inverse_bind: convert::affine(&cluster.geometry_to_bone),
                },
                None => own,
            });
        Ok(joints.chain([own]).collect())
    }

    /// Returns, for each of the file's vertices, the copies of it that the corners needed.
    fn add_faces(
        &mut self,
        node: &ufbx::Node,
        stored: &ufbx::Mesh,
        mesh: &mut Mesh,
        context: &mut Context,
    ) -> Result<HashMap<u32, Vec<u32>>> {
        let (mut copies, mut places, mut corners) =
            (HashMap::<_, Vec<_>>::new(), HashMap::new(), Vec::new());
        let own_joint = mesh.joints.len() as u16 - 1;
        for (index, &face) in stored
            .faces
            .iter()
            .enumerate()
            .filter(|(_, face)| face.num_indices >= 3)
        {
            limits::POLYGON_CORNERS.check(face.num_indices as usize, self.path)?;
            let material = node.materials.get(
                stored
                    .face_material
                    .get(index)
                    .map_or(0, |&material| material as usize),
            );
            let (material_index, mapping) =
                self.materials
                    .index(material.map(|material| &**material), self.path, context)?;
            let count = ufbx::triangulate_face_vec(&mut corners, stored, face) as usize;
            for triangle in corners.as_chunks::<3>().0.iter().take(count) {
                let before = mesh.vertices.len();
                let corners = triangle.map(|corner| {
                    let (point, (normal, uv, colour)) = (
                        stored.vertex_indices[corner as usize],
                        attributes(stored, corner as usize, mapping, context),
                    );
                    let key = (
                        point,
                        normal.to_array().map(f32::to_bits),
                        uv.to_array().map(f32::to_bits),
                        colour.to_array().map(f32::to_bits),
                    );
                    *places.entry(key).or_insert_with(|| {
                        let influences =
                            influences(stored, point).unwrap_or(tidy::rigid(own_joint));
                        let position = convert::vector(stored.vertex_position[corner as usize]);
                        copies
                            .entry(point)
                            .or_default()
                            .push(mesh.vertices.len() as u32);
                        mesh.vertices.push(Vertex {
                            position,
                            normal,
                            uv,
                            colour,
                            influences,
                        });
                        mesh.vertices.len() as u32 - 1
                    })
                });
                context.add_vertices(mesh.vertices.len() - before, self.path)?;
                mesh.triangles.push(Triangle {
                    corners,
                    material_index,
                });
            }
        }
        Ok(copies)
    }

    /// A channel's weight at rest goes into the positions.
    fn add_morphs(
        &self,
        stored: &ufbx::Mesh,
        copies: &HashMap<u32, Vec<u32>>,
        mesh: &mut Mesh,
        context: &mut Context,
    ) -> Result<()> {
        for channel in blend_channels(stored) {
            for (key, at_rest) in channel
                .keyframes
                .iter()
                .zip(convert::shape_weights(channel, channel.weight))
            {
                let shape = &key.shape;
                let mut offsets = Vec::new();
                for (index, (point, &offset)) in shape
                    .offset_vertices
                    .iter()
                    .zip(&shape.position_offsets)
                    .enumerate()
                {
                    let offset = convert::vector(offset)
                        * shape
                            .offset_weights
                            .get(index)
                            .map_or(1.0, |&weight| weight as f32);
                    let moved = copies
                        .get(point)
                        .filter(|_| offset != Vec3::ZERO)
                        .map_or(&[][..], Vec::as_slice);
                    context.morph_offsets.add(moved.len(), self.path)?;
                    offsets.extend(moved.iter().map(|&vertex| (vertex, offset)));
                }
                context.poses.add(1 + shape.num_offsets / 16, self.path)?;
                offsets.iter().for_each(|&(vertex, offset)| {
                    mesh.vertices[vertex as usize].position += offset * at_rest
                });
                let name = if channel.keyframes.len() == 1 {
                    &channel.element.name
                } else {
                    &shape.element.name
                };
                mesh.morphs.push(Morph {
                    name: text::name(name),
                    offsets,
                });
            }
        }
        Ok(())
    }
}

/// A corner's normal, UV and colour.
fn attributes(
    mesh: &ufbx::Mesh,
    corner: usize,
    mapping: &Mapping,
    context: &mut Context,
) -> (Vec3, Vec2, Vec4) {
    let set = mesh
        .uv_sets
        .iter()
        .find(|set| !mapping.set.is_empty() && *set.name == *mapping.set);
    let uvs = set.map_or(&mesh.vertex_uv, |set| &set.vertex_uv);
    let uv = if uvs.exists {
        Vec3::new(uvs[corner].x as f32, uvs[corner].y as f32, 0.0)
    } else {
        Vec3::ZERO
    };
    let uv = mapping.transform.transform_point3(uv);
    let normal = if mesh.vertex_normal.exists {
        convert::vector(mesh.vertex_normal[corner])
    } else {
        Vec3::ZERO
    };
    let colour = if mesh.vertex_color.exists {
        convert::colour(mesh.vertex_color[corner])
    } else {
        Vec4::ONE
    };
    // Beside a texture they are usually masks for a game's shader, and the authoring tool ignores them.
    context.leave_out(
        "the vertex colours of textured surfaces",
        mapping.is_textured && colour.truncate().min_element() < 0.98,
    );
    let colour = if mapping.is_textured {
        Vec4::ONE
    } else {
        colour.truncate().max(Vec3::ZERO).powf(2.2).extend(1.0)
    };
    // V runs upwards in both formats.
    (normal, Vec2::new(uv.x, 1.0 - uv.y), colour)
}

fn influences(mesh: &ufbx::Mesh, point: u32) -> Option<[Influence; 4]> {
    let skin = mesh.skin_deformers.first()?;
    let vertex = skin.vertices.get(point as usize)?;
    // They are sorted, heaviest first.
    let weights = skin
        .weights
        .get(vertex.weight_begin as usize..)?
        .iter()
        .take(vertex.num_weights.min(16) as usize);
    tidy::influences(weights.map(|weight| (weight.cluster_index as u16, weight.weight as f32)))
}
