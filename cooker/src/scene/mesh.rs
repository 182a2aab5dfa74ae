//! Skinned triangle meshes.

use glam::{Affine3A, Vec2, Vec3, Vec4};

/// Triangles that are shown or hidden together.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub name: String,
    /// Every vertex is used by a triangle.
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    /// A rigid mesh has one.
    pub joints: Vec<Joint>,
    pub morphs: Vec<Morph>,
    /// `None` for a mesh that is always shown.
    pub body: Option<BodyOption>,
    /// The authored level of detail, 0 being the finest. Each level is a whole model.
    pub lod: usize,
}

impl Mesh {
    /// A copy with only the triangles whose indices are kept, and the vertices that those use.
    pub fn with_triangles(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let (mut vertices, mut places) = (Vec::new(), vec![None; self.vertices.len()]);
        let mut place = |corner: u32| {
            *places[corner as usize].get_or_insert_with(|| {
                vertices.push(self.vertices[corner as usize].clone());
                vertices.len() as u32 - 1
            })
        };
        let kept = self
            .triangles
            .iter()
            .enumerate()
            .filter(|&(index, _)| is_kept(index));
        let triangles = kept
            .map(|(_, triangle)| Triangle {
                corners: triangle.corners.map(&mut place),
                ..*triangle
            })
            .collect();
        let morph = |morph: &Morph| Morph {
            name: morph.name.clone(),
            offsets: (morph.offsets.iter())
                .filter_map(|&(vertex, offset)| Some((places[vertex as usize]?, offset)))
                .collect(),
        };
        Self {
            name: self.name.clone(),
            vertices,
            triangles,
            joints: self.joints.clone(),
            morphs: self.morphs.iter().map(morph).collect(),
            ..*self
        }
    }
}

/// Posed, a vertex is at the weighted sum of `bone * inverse_bind * position`.
#[derive(Clone, Debug)]
pub struct Vertex {
    pub position: Vec3,
    /// Outward and of unit length.
    pub normal: Vec3,
    /// (0, 0) is the image's top left. The material says what lies outside 0 to 1.
    pub uv: Vec2,
    /// Linear RGBA that multiplies the material.
    pub colour: Vec4,
    /// Heaviest first, summing to 1. Unused entries weigh 0.
    pub influences: [Influence; 4],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// Indexes the mesh's joints.
    pub joint: u16,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub bone: usize,
    pub inverse_bind: Affine3A,
}

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Ordered so that, once posed, `(b - a) x (c - a)` points out of the surface.
    pub corners: [u32; 3],
    /// Indexes a row of the scene's skins.
    pub material_index: usize,
}

/// Vertex displacements that are added, times a weight, before skinning.
#[derive(Clone, Debug)]
pub struct Morph {
    pub name: String,
    pub offsets: Vec<(u32, Vec3)>,
}

/// One alternative of one body group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyOption {
    pub group: usize,
    pub option: usize,
}
