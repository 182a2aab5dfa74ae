//! S4 League scenes of a triangle.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat4, Quat, Vec3};

use super::swatch;
use crate::Mesh as Shape;
use crate::scn::{self, Clip as Keys, Geometry, Kind, Object};

pub const SECOND: u32 = scn::TICKS_PER_SECOND;

pub fn triangle() -> Geometry {
    Geometry::new(Shape::triangle(Vec3::ZERO, 1.0, 0), "skin.tga")
}

pub fn mesh(name: &str, parent: &str, geometry: Geometry) -> Object {
    Object::new(name, parent, Kind::Mesh(geometry), Vec::new())
}

/// A bone that rests 10 above its parent, and in `walk` moves 20 along X in a second.
pub fn walker(name: &str, parent: &str) -> Object {
    let walk = Keys {
        translations: vec![(0, Vec3::Y * 10.0), (SECOND, Vec3::new(20.0, 10.0, 0.0))],
        ..Keys::new("walk", SECOND, Vec3::ZERO)
    };
    // Its own matrix is wrong, as that of a real bone may be.
    Object {
        matrix: Mat4::from_translation(Vec3::splat(99.0)),
        ..Object::new(
            name,
            parent,
            Kind::Bone,
            vec![walk, Keys::new("BASE", 0, Vec3::Y * 10.0)],
        )
    }
}

pub fn skinned_to(name: &str) -> Object {
    mesh(
        "body",
        "scene",
        Geometry {
            skin: vec![(name.into(), Mat4::from_translation(Vec3::Y * -10.0))],
            ..triangle()
        },
    )
}

pub fn bytes(objects: Vec<Object>) -> Vec<u8> {
    scn::Scene {
        objects,
        ..Default::default()
    }
    .bytes()
}

/// One of each kind of object.
pub fn everything() -> Vec<Object> {
    let marker = |name, kind| Object {
        matrix: Mat4::from_translation(Vec3::Z),
        ..Object::new(name, "hip", kind, Vec::new())
    };
    let askew = Quat::from_rotation_y(FRAC_PI_4);
    vec![
        Object::new("system", "scene", Kind::BoneSystem, Vec::new()),
        walker("hip", "system"),
        skinned_to("hip"),
        mesh("empty", "hip", Geometry::default()),
        marker(
            "box",
            Kind::Box([
                Vec3::X,
                Vec3::Y,
                Vec3::X,
                Vec3::NEG_Z,
                Vec3::new(1.0, 2.0, 3.0),
            ]),
        ),
        marker(
            "askew",
            Kind::Box([
                Vec3::ZERO,
                askew * Vec3::X,
                Vec3::Y,
                askew * Vec3::Z,
                Vec3::ONE,
            ]),
        ),
        marker("ball", Kind::Sphere(Vec3::X)),
        marker(
            "lamp",
            Kind::Light {
                colour: Vec3::ONE,
                range: 5.0,
            },
        ),
        marker("blade", Kind::Line([Vec3::Y, Vec3::X * 5.0])),
    ]
}

/// The swatch as 32-bit pixels, or a block of pure red.
pub fn dds(compressed: bool) -> Vec<u8> {
    let mut words = [0_u32; 32];
    words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 2, 2]);
    words[19..27].copy_from_slice(&[
        32,
        if compressed { 0x4 } else { 0x41 },
        u32::from_le_bytes(*b"DXT1"),
        32,
        0xFF,
        0xFF00,
        0xFF_0000,
        0xFF00_0000,
    ]);
    let pixels = if compressed {
        vec![0, 0xF8, 0, 0, 0, 0, 0, 0]
    } else {
        swatch().into_raw()
    };
    words
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .chain(pixels)
        .collect()
}

/// A mesh with each kind of key, a second material and second texture coordinates.
pub fn every_key() -> Vec<Object> {
    let keys = Keys {
        rotations: vec![
            (0, Quat::IDENTITY),
            (SECOND / 4, Quat::from_rotation_x(1.0)),
        ],
        scales: vec![(0, Vec3::ONE), (SECOND / 4, Vec3::new(1.0, 2.0, 0.5))],
        opacities: vec![(0, 1.0), (SECOND / 5, 0.0)],
        morphs: vec![(0, vec![(1, Vec3::Y)]), (SECOND / 4, vec![(1, Vec3::ONE)])],
        uvs: vec![(SECOND / 4, vec![(0, glam::Vec2::ONE / 4.0)])],
        ..Keys::new("wilt", SECOND / 4, Vec3::ZERO)
    };
    let mut geometry = Geometry {
        vertex_type: 1,
        ..triangle()
    };
    geometry.mesh.append(Shape::triangle(Vec3::X, 1.0, 0));
    geometry.materials.push(("other.tga".into(), [1, 1]));
    let alias = Keys {
        alias: "walk".into(),
        ..Keys::new("run", 0, Vec3::ZERO)
    };
    let mut hip = walker("hip", "scene");
    hip.clips.push(alias);
    vec![
        hip,
        Object::new("leaf", "hip", Kind::Mesh(geometry), vec![keys]),
    ]
}
