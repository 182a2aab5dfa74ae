//! A GoldSrc ball of chrome, which mirrors a red light on one side and a blue one on the other.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::goldsrc::{Model, Sequence, Shape, Texture};
use crate::{Files, Pose, shapes};

const CHROME: u32 = 2;
const RADIUS: f32 = 12.0;
const BANDS: u8 = 6;
const SIDES: u8 = 12;

/// The model, as `orb.mdl`.
pub fn files() -> Files {
    let normal = |ring: u8, side: u8| {
        let (across, up) = (PI * f32::from(ring) / f32::from(BANDS)).sin_cos();
        let round = TAU * f32::from(side % SIDES) / f32::from(SIDES);
        (Vec2::from_angle(-round) * across).extend(up)
    };
    let band = |ring: u8| {
        let pairs = (0..=SIDES).flat_map(|side| [normal(ring, side), normal(ring + 1, side)]);
        let normals = Vec::from_iter(pairs);
        vec![Shape {
            name: format!("band{ring}"),
            vertices: Vec::from_iter(normals.iter().map(|&out| (0, out * RADIUS, [0, 0]))),
            normals,
            ..Shape::default()
        }]
    };
    let sheen = |column: u8| match column {
        6..10 => [255, 60, 40],
        22..26 => [40, 110, 255],
        _ => [230 - 9 * column.abs_diff(16); 3],
    };
    Model {
        name: "orb".into(),
        bones: vec![shapes::bone(0, None, Vec3::ZERO)],
        body_parts: (0..BANDS).map(band).collect(),
        textures: vec![Texture {
            flags: CHROME,
            texels: (0..64).map(|texel| texel % 32).collect(),
            colours: (0..32).map(sheen).collect(),
        }],
        skins: vec![vec![0]],
        sequences: vec![Sequence {
            name: "idle".into(),
            fps: 20.0,
            blends: vec![vec![vec![Pose::at(Vec3::ZERO)]]],
            ..Sequence::default()
        }],
        ..Model::default()
    }
    .files()
}
