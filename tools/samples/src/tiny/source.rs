//! A Source model of three bones.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::{goldsrc, swatch};
use crate::source::{self, Animation, BodyOption, BodyPart, Encoding, Model, Sequence, Storage};
use crate::{Bone, Files, Mesh as Shape, Pose};

pub const MDL: &str = "models/test/arm.mdl";
pub const VMT: &str = "materials/test/skin.vmt";
pub const VTF: &str = "materials/test/skin.vtf";

/// A root, an arm 10 above it and a hand 10 ahead of that. The arm and the hand each have a
/// triangle at their origin. In `swing` the arm turns 9 degrees left and rises 1 in each frame.
pub fn arm() -> Model {
    let bone = |name: &str, parent, position| Bone {
        name: name.into(),
        parent,
        bind: Pose::at(position),
    };
    let mut model = Model {
        name: "test/arm".into(),
        bones: vec![
            bone("root", None, Vec3::ZERO),
            bone("arm", Some(0), Vec3::Z * 10.0),
            bone("hand", Some(1), Vec3::X * 10.0),
        ],
        material_folder: "test/".into(),
        materials: vec!["skin".into()],
        skins: vec![vec![0]],
        sequences: vec![
            Sequence::new("idle", 0, source::LOOP),
            Sequence::new("swing", 1, 0),
        ],
        ..Model::default()
    };
    let mut shape = Shape::triangle([0.0, 0.0, 10.0], 1.0, 1);
    shape.append(Shape::triangle([10.0, 0.0, 10.0], 2.0, 2));
    model.body_parts = vec![BodyPart {
        name: "body".into(),
        options: vec![option("arm.smd", vec![shape])],
    }];
    let swung = |frame: f32| {
        Pose::at(Vec3::Z * (10.0 + frame)).turned(Quat::from_rotation_z(frame * FRAC_PI_2 / 10.0))
    };
    model.animations = vec![
        moving(&model, 1, [Pose::at(Vec3::Z * 10.0)]),
        moving(&model, 1, (0..=10_u8).map(|frame| swung(frame.into()))),
    ];
    model
}

/// An animation in which only one bone leaves the bind pose.
pub fn moving(model: &Model, bone: usize, poses: impl IntoIterator<Item = Pose>) -> Animation {
    let frame = |pose| {
        model
            .bones
            .iter()
            .enumerate()
            .map(|(index, other)| if index == bone { pose } else { other.bind })
            .collect()
    };
    Animation {
        fps: 20.0,
        frames: poses.into_iter().map(frame).collect(),
        ..Animation::default()
    }
}

pub fn option(name: &str, meshes: Vec<Shape>) -> BodyOption {
    BodyOption {
        name: name.into(),
        meshes,
        lods: Vec::new(),
    }
}

/// A model's files, with its material.
pub fn files(model: &Model) -> Files {
    let mut files = model.files();
    files.insert(
        VMT.into(),
        b"VertexLitGeneric { $basetexture test/skin }".into(),
    );
    files.insert(VTF.into(), source::vtf(&swatch()).bytes());
    files
}

/// The arm with a blend, a layer, an event, a level of detail and itself as an include.
pub fn busy(storage: Storage) -> Model {
    let mut model = Model { storage, ..arm() };
    model.pose_parameters.push(("yaw".into(), [0.0, 1.0]));
    model.animations[1].movement = Some((Vec3::X, 10.0));
    let events = vec![(0.5, "step".into(), String::new())];
    model.sequences.push(Sequence {
        name: "mix".into(),
        grid: vec![vec![0, 1]],
        layers: vec![(1, [0.0, 0.2, 0.8, 1.0])],
        events,
        ..Default::default()
    });
    model.body_parts[0].options[0].lods = vec![1];
    model.sequences.push(Sequence {
        name: "lean".into(),
        flags: source::AUTOPLAY | source::WORLD | source::LOCAL,
        bone_weights: vec![0.0, 0.0, 0.5],
        ..model.sequences[2].clone()
    });
    model.animations[1].held = (!storage.ani).then_some((2, 0, Vec3::Y));
    model.hitboxes = goldsrc::arm().hitboxes;
    model.attachments = goldsrc::arm().attachments;
    model.includes.push(MDL.into());
    model
        .face
        .add("jaw_drop", [(1, Vec3::X), (4, Vec3::Z)].into_iter());
    model.ik_chains.push(("arm".into(), [0, 1, 2]));
    model
}

/// Between them these make each choice that a compiler can.
pub fn storages() -> [Storage; 4] {
    let storage = |version, ani, encoding| Storage {
        version,
        long_strips: version == 49,
        fixups: version == 49,
        ani,
        section_frames: if version == 44 { 0 } else { 4 },
        encoding,
    };
    [
        storage(44, false, Encoding::RunLength),
        storage(48, true, Encoding::RunLength),
        storage(49, false, Encoding::Frames),
        storage(49, true, Encoding::WideFrames),
    ]
}
