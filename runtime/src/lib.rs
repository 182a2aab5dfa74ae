//! Animated 3D characters on the original PlayStation.
#![no_std]

/// A bone's place in model space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoneTransform {
    /// Q12, row by row.
    pub rotation: [[i16; 3]; 3],
    /// In stored units.
    pub translation: [i16; 3],
}

/// The track bone that opens the mouth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jaw {
    /// Its index among the track bones.
    pub bone: u8,
    /// Whether the turn multiplies the bone's rotation on the right.
    pub post: bool,
    /// The fully open turn, a Q12 quaternion x, y, z, w.
    pub open: [i16; 4],
}

/// How the GPU mixes a semi-transparent surface with what lies behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Half of each.
    Average,
    /// The sum.
    Add,
    /// What lies behind, less the surface.
    Subtract,
    /// What lies behind, plus a quarter of the surface.
    AddQuarter,
}
