//! Converts `ufbx`'s values to the scene's.

use glam::{Affine3A, DVec3, DVec4, Vec3, Vec4};

use crate::import::keyed;
use crate::scene::Transform;

/// Each node is a bone, in the library's order.
pub fn bone(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

pub fn vector(value: ufbx::Vec3) -> Vec3 {
    DVec3::new(value.x, value.y, value.z).as_vec3()
}

pub fn colour(value: ufbx::Vec4) -> Vec4 {
    DVec4::new(value.x, value.y, value.z, value.w).as_vec4()
}

pub fn transform(value: &ufbx::Transform) -> Transform {
    let ufbx::Quat { x, y, z, w } = value.rotation;
    Transform {
        translation: vector(value.translation),
        rotation: keyed::rotation([x, y, z, w].map(|part| part as f32)),
        scale: vector(value.scale),
    }
}

pub fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns = [
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ];
    Affine3A::from_cols_array(&columns.map(|element| element as f32))
}

/// Zero if the file does not say.
pub fn axis(axis: ufbx::CoordinateAxis) -> Vec3 {
    use ufbx::CoordinateAxis::{
        NegativeX, NegativeY, NegativeZ, PositiveX, PositiveY, PositiveZ, Unknown,
    };
    match axis {
        PositiveX => Vec3::X,
        NegativeX => Vec3::NEG_X,
        PositiveY => Vec3::Y,
        NegativeY => Vec3::NEG_Y,
        PositiveZ => Vec3::Z,
        NegativeZ => Vec3::NEG_Z,
        Unknown => Vec3::ZERO,
    }
}

/// The weight of each of a blend channel's shapes. A channel with in-between shapes passes through
/// each in turn as its own weight rises.
pub fn shape_weights(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f32> {
    let mut weights = vec![0.0; channel.keyframes.len()];
    let stops = channel
        .keyframes
        .iter()
        .enumerate()
        .map(|(index, key)| (key.target_weight, Some(index)));
    let mut stops = Vec::from_iter(stops.chain([(0.0, None)]));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let next = stops
        .partition_point(|stop| stop.0 < weight)
        .clamp(1, stops.len().max(2) - 1);
    if let Some(&[(from, first), (to, second)]) = stops.get(next - 1..=next)
        && to > from
    {
        let along = ((weight - from) / (to - from)) as f32;
        for (shape, share) in [(first, 1.0 - along), (second, along)] {
            shape.into_iter().for_each(|shape| weights[shape] = share);
        }
    }
    weights
}
