//! A GoldSrc model of three bones.

use glam::Vec3;

use crate::Pose;
use crate::goldsrc::{Model, Sequence, Shape, Texture};
use crate::source::{Attachment, Hitbox};

/// The bones and the swing of the Source tests' arm, with a square on the hand.
pub fn arm() -> Model {
    let source = super::source::arm();
    let corner = |y: i16, z: i16| (2, Vec3::new(0.0, y.into(), z.into()), [y * 2, z]);
    let strip = Shape {
        name: "strip".into(),
        vertices: vec![corner(0, 0), corner(0, 1), corner(1, 0), corner(1, 1)],
        ..Shape::default()
    };
    let fan = Shape {
        name: "fan".into(),
        vertices: vec![corner(0, 0), corner(0, 1), corner(1, 1), corner(1, 0)],
        is_fan: true,
        ..Shape::default()
    };
    let sequence = |name: &str, blends| Sequence {
        name: name.into(),
        fps: 20.0,
        blends,
        ..Sequence::default()
    };
    let still =
        |height: f32| super::source::moving(&source, 1, [Pose::at(Vec3::Z * height)]).frames;
    let texture = |flags| Texture {
        flags,
        texels: vec![0, 1, 1, 255],
        colours: vec![[1, 2, 3], [4, 5, 6]],
    };
    Model {
        name: "arm".into(),
        body_parts: vec![vec![strip], vec![Shape::default(), fan]],
        textures: vec![texture(0), texture(0x40)],
        skins: vec![vec![0], vec![1]],
        sequences: vec![
            Sequence {
                looping: true,
                ..sequence("idle", vec![still(10.0)])
            },
            Sequence {
                external: true,
                travel: Vec3::X * 30.0,
                events: vec![(5, 5004, "swish".into())],
                ..sequence("swing", vec![source.animations[1].frames.clone()])
            },
            sequence("aim", vec![still(2.0), still(6.0)]),
        ],
        hitboxes: vec![Hitbox {
            bone: 1,
            group: 4,
            min: Vec3::NEG_ONE,
            max: Vec3::ONE,
        }],
        attachments: vec![Attachment {
            name: String::new(),
            bone: 2,
            pose: Pose::at(Vec3::Y),
        }],
        mouth: Some((2, 30.0)),
        controller: None,
        external_textures: true,
        bones: source.bones,
    }
}
