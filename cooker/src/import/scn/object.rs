//! The objects of a scene, as the file holds them.

use std::path::PathBuf;

use glam::{Quat, Vec3};

use crate::scene::{Light, Transform};

pub struct File {
    pub path: PathBuf,
    /// The root group comes first.
    pub objects: Vec<Object>,
    pub version: f32,
    /// Another scene whose clips this one borrows.
    pub animation_scene: String,
}

pub struct Object {
    pub name: String,
    pub parent: String,
    /// Relative to the parent, for an object that has no track.
    pub matrix: [f32; 16],
    pub clips: Vec<ClipRecord>,
    pub kind: Kind,
}

pub enum Kind {
    Group,
    BoneSystem,
    Bone,
    Mesh(Box<Geometry>),
    /// Each segment's start, and the offset of its end.
    Line(Vec<[[f32; 3]; 2]>),
    Box {
        centre: Vec3,
        axes: [Vec3; 3],
        half_size: Vec3,
    },
    Sphere {
        centre: Vec3,
    },
    /// Its bone is still to be set. The second has its ambient colour.
    Light(Box<[Light; 2]>),
}

pub struct Geometry {
    pub flags: u32,
    pub materials: Vec<MaterialRange>,
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[u16; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub skin: Vec<SkinBone>,
}

pub struct MaterialRange {
    pub texture: String,
    pub has_second_texture: bool,
    pub triangles: std::ops::Range<usize>,
}

pub struct SkinBone {
    pub name: String,
    pub inverse_bind: [f32; 16],
    pub weights: Vec<(usize, f32)>,
}

/// What one object does in one clip.
pub struct ClipRecord {
    pub name: String,
    pub content: Content,
}

pub enum Content {
    /// The same as in the clip of this name.
    Alias(String),
    Track(Box<Track>),
}

/// Values in order of their time, in seconds.
pub type Keys<T> = Vec<(f32, T)>;

#[derive(Default)]
pub struct Track {
    pub seconds: f32,
    /// What a channel without keys holds. `None` if the track leaves the object at rest.
    pub defaults: Option<Transform>,
    pub translations: Keys<Vec3>,
    pub rotations: Keys<Quat>,
    pub scales: Keys<Vec3>,
    pub opacities: Keys<f32>,
    /// The new positions of some vertices.
    pub morphs: Keys<Vec<(u32, Vec3)>>,
    /// The same for their UVs, with an entry for each of those keys.
    pub uvs: Vec<Vec<(u32, [f32; 2])>>,
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Group => "group",
            Self::BoneSystem => "bone system",
            Self::Bone => "bone",
            Self::Mesh(_) => "mesh",
            Self::Line(_) => "line",
            Self::Box { .. } => "box",
            Self::Sphere { .. } => "sphere",
            Self::Light(_) => "light",
        }
    }
}

/// The name under which both spellings of the rest clip go.
pub const REST_CLIP: &str = "base";

pub fn clip_key(name: &str) -> &str {
    if name.eq_ignore_ascii_case(REST_CLIP) {
        REST_CLIP
    } else {
        name
    }
}
