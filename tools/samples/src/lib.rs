//! Writes model files of our own making, for the demo and for tests.
//!
//! The writers share no code with the importers that they test.

pub mod alcove;
pub mod arena;
mod bytes;
pub mod campaign;
pub mod damage;
pub mod exe;
pub mod fbx;
pub mod fountain;
pub mod fox;
pub mod gltf;
pub mod goldsrc;
pub mod orb;
pub mod plant;
pub mod quest;
pub mod scn;
mod shapes;
pub mod source;
pub mod tiny;
pub mod vpk;

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use glam::{Affine3A, Quat, Vec2, Vec3};

/// Files by their relative paths.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Writes files below a folder.
pub fn write(files: &Files, folder: &Path) -> io::Result<()> {
    files.iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)
    })
}

/// A bone's place relative to its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self {
            position: position.into(),
            rotation: Quat::IDENTITY,
        }
    }

    pub fn turned(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The angles about X, Y and Z, applied in that order.
    fn euler(self) -> Vec3 {
        let (z, y, x) = self.rotation.to_euler(glam::EulerRot::ZYX);
        Vec3::new(x, y, z)
    }
}

#[derive(Clone, Debug)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub bind: Pose,
}

/// Each bone's place in model space.
fn model_space(bones: &[Bone], pose: impl Fn(usize) -> Pose) -> Vec<Affine3A> {
    let mut placed: Vec<Affine3A> = Vec::new();
    for (index, bone) in bones.iter().enumerate() {
        let local = Affine3A::from_rotation_translation(pose(index).rotation, pose(index).position);
        placed.push(bone.parent.map_or(local, |parent| placed[parent] * local));
    }
    placed
}

pub fn png(image: &image::RgbaImage) -> Vec<u8> {
    let mut bytes = io::Cursor::new(Vec::new());
    image
        .write_to(&mut bytes, image::ImageFormat::Png)
        .expect("memory can be written");
    bytes.into_inner()
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// Counter-clockwise.
    pub triangles: Vec<[u16; 3]>,
    /// Its material's place in a skin.
    pub material_index: usize,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// Bones and their weights.
    pub weights: Vec<(usize, f32)>,
}

impl Mesh {
    /// A triangle on one bone that faces +X, with legs of `size` along +Y and +Z from `corner`.
    pub fn triangle(corner: impl Into<Vec3>, size: f32, bone: usize) -> Self {
        let corner = corner.into();
        let vertices = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|uv| Vertex {
            position: corner + Vec3::new(0.0, uv.x, uv.y) * size,
            normal: Vec3::X,
            uv,
            weights: vec![(bone, 1.0)],
        });
        Self {
            vertices: vertices.into(),
            triangles: vec![[0, 1, 2]],
            material_index: 0,
        }
    }

    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u16;
        self.triangles.extend(
            other
                .triangles
                .iter()
                .map(|corners| corners.map(|corner| corner + first)),
        );
        self.vertices.extend(other.vertices);
    }
}
