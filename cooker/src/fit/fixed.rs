//! Converts between floats and the format's fixed-point numbers.

use glam::{Affine3A, Mat3A, Vec3A};
use hmd8::BoneTransform;

const ONE: f32 = 4096.0;

/// Rounds, and saturates.
pub fn units(vector: Vec3A) -> [i16; 3] {
    vector.round().to_array().map(|value| value as i16)
}

#[inline]
pub fn vector([x, y, z]: [i16; 3]) -> Vec3A {
    Vec3A::new(x.into(), y.into(), z.into())
}

pub fn transform(affine: &Affine3A) -> BoneTransform {
    BoneTransform {
        rotation: [0, 1, 2].map(|row| units(affine.matrix3.row(row) * ONE)),
        translation: units(affine.translation),
    }
}

pub fn affine(transform: &BoneTransform) -> Affine3A {
    let [x, y, z] = transform.rotation;
    Affine3A {
        matrix3: Mat3A::from_cols(vector(x), vector(y), vector(z)).transpose() * ONE.recip(),
        translation: vector(transform.translation),
    }
}

/// From 0 to 1.
pub fn phase(share: f32) -> u16 {
    (share * f32::from(u16::MAX)).round() as u16
}

/// The ends of `count` equal steps.
pub fn even_phases(count: u16) -> impl Iterator<Item = u16> {
    (0..=count).map(move |step| phase(f32::from(step) / f32::from(count)))
}

pub fn share(phase: u16) -> f32 {
    f32::from(phase) / f32::from(u16::MAX)
}

/// Linear light as the level that the GPU multiplies an sRGB texel by, where 128 changes nothing.
pub fn light(linear: glam::Vec3) -> [u8; 3] {
    (linear.powf(1.0 / 2.2) * 128.0)
        .to_array()
        .map(|level| level.round() as u8)
}
