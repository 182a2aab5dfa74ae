//! The sample character: a fox with a sword, made entirely by this code.
//!
//! It is modelled facing +X with +Y to its left, and is 61 units tall to the tips of its ears.

mod body;
pub mod cub;
mod face;
mod loft;
mod motion;
mod paint;
mod skeleton;

use std::f32::consts::FRAC_PI_2;
use std::io;
use std::path::{Path, PathBuf};

use glam::{Quat, Vec3};

use crate::source::{Attachment, BodyOption, BodyPart, Hitbox, Model, vtf};
use crate::{Files, Mesh, Pose};
use loft::Loft;
use skeleton::Joint::{self, *};

/// Where the .mdl is among the [`files`].
pub const PATH: &str = "models/hmd8/fox.mdl";

/// Writes the fox into a game folder, and returns the path of its .mdl.
pub fn write(folder: &Path) -> io::Result<PathBuf> {
    crate::write(&files(), folder)?;
    Ok(folder.join(PATH))
}

/// The same for a fox with the pose parameters `move_yaw`, `body_yaw` and `body_pitch`, and a flinch.
pub fn write_nimble(folder: &Path) -> io::Result<PathBuf> {
    let mut nimble = Model {
        name: "hmd8/nimble".into(),
        ..model()
    };
    motion::add_blends(&mut nimble);
    crate::write(&files().into_iter().chain(nimble.files()).collect(), folder)?;
    Ok(folder.join("models/hmd8/nimble.mdl"))
}

/// The model, its materials and its textures.
pub fn files() -> Files {
    let mut files = model().files();
    let lofts = [body::fox(), body::sword_and_shield(), body::mallet()].concat();
    for skin in paint::SKINS {
        let path = format!("models/hmd8/{}", skin.name);
        let material = format!("\"VertexLitGeneric\"\n{{\n\t\"$basetexture\" \"{path}\"\n}}\n");
        files.insert(format!("materials/{path}.vmt"), material.into());
        files.insert(
            format!("materials/{path}.vtf"),
            vtf(&paint::atlas(&lofts, &skin)).bytes(),
        );
    }
    files
}

pub fn model() -> Model {
    // Like most Source characters, it is bound facing -Y and its clips turn it to +X.
    let turn = Quat::from_rotation_z(-FRAC_PI_2);
    let mut bones = skeleton::bones();
    bones[0].bind = Pose::at(turn * bones[0].bind.position).turned(turn);
    let option = |name: &str, lofts: Vec<Loft>| {
        let mut mesh = Mesh::default();
        lofts
            .iter()
            .flat_map(Loft::meshes)
            .for_each(|part| mesh.append(part));
        for vertex in &mut mesh.vertices {
            (vertex.position, vertex.normal) = (turn * vertex.position, turn * vertex.normal);
        }
        BodyOption {
            name: format!("{name}.smd"),
            meshes: vec![mesh],
            lods: Vec::new(),
        }
    };
    let (animations, sequences) = motion::clips();
    let fox = option("fox", body::fox());
    let limb = |name: &str, joints: [Joint; 3]| (name.into(), joints.map(|joint| joint as usize));
    Model {
        name: "hmd8/fox".into(),
        bones,
        face: face::flexes(&fox.meshes[0], turn),
        ik_chains: vec![
            limb("lfoot", [LeftThigh, LeftShin, LeftFoot]),
            limb("rfoot", [RightThigh, RightShin, RightFoot]),
            limb("lhand", [LeftArm, LeftForearm, LeftHand]),
            limb("rhand", [RightArm, RightForearm, RightHand]),
        ],
        body_parts: vec![
            BodyPart {
                name: "body".into(),
                options: vec![fox],
            },
            BodyPart {
                name: "weapon".into(),
                options: vec![
                    option("sword", body::sword_and_shield()),
                    option("mallet", body::mallet()),
                ],
            },
        ],
        material_folder: "models\\hmd8\\".into(),
        materials: paint::SKINS.iter().map(|skin| skin.name.into()).collect(),
        skins: vec![vec![0], vec![1]],
        animations,
        sequences,
        hitboxes: hitboxes(),
        attachments: vec![Attachment {
            name: "weapon_tip".into(),
            bone: RightHand as usize,
            pose: Pose::at(body::SWORD_TIP - RightHand.position()),
        }],
        ..Model::default()
    }
}

fn hitboxes() -> Vec<Hitbox> {
    // Source's hit group, and the box's corners in the model.
    let boxes: [(Joint, usize, [f32; 3], [f32; 3]); 7] = [
        (Head, 1, [-8.0, -9.5, 36.5], [12.0, 9.5, 52.0]),
        (Chest, 2, [-5.0, -6.0, 26.0], [5.0, 6.0, 36.0]),
        (Pelvis, 3, [-5.5, -6.5, 16.5], [5.5, 6.5, 26.0]),
        (LeftForearm, 4, [-2.5, 6.0, 17.0], [2.5, 12.0, 27.0]),
        (RightForearm, 5, [-2.5, -12.0, 17.0], [2.5, -6.0, 27.0]),
        (LeftShin, 6, [-3.0, 0.5, 2.0], [3.0, 6.5, 12.0]),
        (RightShin, 7, [-3.0, -6.5, 2.0], [3.0, -0.5, 12.0]),
    ];
    let hitbox = |(joint, group, min, max): (Joint, _, _, _)| Hitbox {
        bone: joint as usize,
        group,
        min: Vec3::from(min) - joint.position(),
        max: Vec3::from(max) - joint.position(),
    };
    boxes.map(hitbox).into()
}
