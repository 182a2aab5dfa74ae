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

/// Posed, a vertex is at the weighted sum of `bone * inverse_bind * position`.
#[derive(Clone, Debug)]
pub struct Vertex {
    pub position: Vec3,
    /// Outward and of unit length.
    pub normal: Vec3,
    /// (0, 0) is the image's top left. The image repeats outside 0..1.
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
