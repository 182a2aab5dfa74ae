//! What a game can control or read of a model besides its clips. Most models have none of it.

use glam::{Affine3A, Vec3};

use super::Clip;

#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The morphs whose weights a game sets. Each stands for those of its name in every mesh.
    pub flexes: Vec<String>,
    /// The one of them that opens the mouth.
    pub mouth: Option<usize>,
    pub ik_chains: Vec<IkChain>,
    /// Whether vertex colours are stored as light, and not painted into the textures.
    pub vertex_colours: bool,
    pub parameters: Vec<Parameter>,
    pub grids: Vec<Grid>,
    /// For each of the first clips, the grids that steer it. One of clips comes first.
    pub clip_grids: Vec<Vec<usize>>,
    pub lights: Vec<Light>,
}

/// A limb that inverse kinematics can bend.
#[derive(Clone, Debug, PartialEq)]
pub struct IkChain {
    pub name: String,
    /// Such as a thigh, a shin and a foot. Each hangs from the one before, perhaps not directly.
    pub bones: [usize; 3],
    /// Whether an option named it. One that only the file has gives way to a bone budget.
    pub is_required: bool,
}

impl Extras {
    /// The clips that steering a clip blends.
    pub fn cells_of(&self, clip: usize) -> impl Iterator<Item = usize> {
        let grids = self.clip_grids.get(clip).into_iter().flatten();
        grids.flat_map(|&grid| match &self.grids[grid].cells {
            Cells::Clips(clips) => clips.clone(),
            Cells::Offsets { .. } => Vec::new(),
        })
    }
}

/// A number by which a game steers clips.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// The least and the greatest.
    pub range: [f32; 2],
    /// Of one that wraps round, such as 360. Otherwise 0.
    pub period: f32,
}

/// Poses over the values of one or two parameters.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The columns, and perhaps the rows.
    pub axes: Vec<GridAxis>,
    /// Row by row.
    pub cells: Cells,
}

#[derive(Clone, Debug)]
pub struct GridAxis {
    pub parameter: usize,
    /// The parameter's value at each column or row. There are at least two, rising or falling.
    pub keys: Vec<f32>,
    /// The value that the steered clip was baked at.
    pub default: f32,
}

#[derive(Clone, Debug)]
pub enum Cells {
    /// Whole clips, which play in step in place of the steered one.
    Clips(Vec<usize>),
    /// Still poses, whose difference from a reference is added to the steered clip.
    Offsets {
        /// The reference is the first frame, and each cell a further one.
        poses: Clip,
        /// Whether the difference turns about the parent's axes, and not the bone's own.
        in_parent: bool,
    },
}

/// A light that moves with a bone, and shines along its frame's +Z.
#[derive(Clone, Debug)]
pub struct Light {
    pub kind: LightKind,
    pub bone: usize,
    pub to_bone: Affine3A,
    /// Linear, from 0 to 1.
    pub colour: Vec3,
    /// In whatever unit the file has, so it counts only against other lights.
    pub intensity: f32,
    /// In the source's units. Importing gives one to a light that has none.
    pub range: Option<f32>,
    /// Radians from its axis to the edge of its cone.
    pub cone: f32,
}

/// In the order of the format's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightKind {
    Ambient,
    Directional,
    Point,
    Spot,
}

impl Light {
    /// The frame of a light that shines along `direction`.
    pub fn pointing(direction: Vec3) -> Affine3A {
        Affine3A::from_quat(glam::Quat::from_rotation_arc(
            Vec3::Z,
            direction.normalize_or(Vec3::Z),
        ))
    }
}
