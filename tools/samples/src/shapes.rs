//! Simple meshes, and Source models made of them.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, vec3};
use image::RgbaImage;

use crate::source::{Animation, BodyOption, BodyPart, LOOP, Model, Sequence, vtf};
use crate::{Bone, Files, Mesh, Pose, Vertex};

/// A model's files, with one texture for each material index.
pub fn textured(mut model: Model, images: &[RgbaImage]) -> Files {
    let name = |index| match index {
        0 => model.name.clone(),
        _ => format!("{}{index}", model.name),
    };
    model.materials = (0..images.len()).map(name).collect();
    model.skins = vec![(0..images.len() as i16).collect()];
    let mut files = model.files();
    for (material, image) in model.materials.iter().zip(images) {
        let vmt = format!("VertexLitGeneric {{ $basetexture \"{material}\" }}");
        files.insert(format!("materials/{material}.vmt"), vmt.into());
        files.insert(format!("materials/{material}.vtf"), vtf(image).bytes());
    }
    files
}

/// A surface of `columns` by `rows` quads on one bone. `point` maps the unit square onto it, and
/// it faces the side from which u turns towards v counter-clockwise.
pub fn surface(bone: usize, [columns, rows]: [u16; 2], point: impl Fn(Vec2) -> Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let uv = Vec2::new(column.into(), row.into()) / Vec2::new(columns.into(), rows.into());
        let slope = |along: Vec2| point(uv + along / 256.0) - point(uv - along / 256.0);
        mesh.vertices.push(Vertex {
            position: point(uv),
            normal: slope(Vec2::X).cross(slope(Vec2::Y)).normalize_or(Vec3::Z),
            uv,
            weights: vec![(bone, 1.0)],
        });
        if row > 0 && column > 0 {
            let last = row * (columns + 1) + column;
            let [a, b, c, d] = [last - columns - 2, last - columns - 1, last - 1, last];
            mesh.triangles.extend([[a, b, c], [c, b, d]]);
        }
    }
    mesh
}

/// A tube from `from` to `to`, whose `radius` is given along its length.
pub fn tube(
    bone: usize,
    size: [u16; 2],
    [from, to]: [Vec3; 2],
    radius: impl Fn(f32) -> f32,
) -> Mesh {
    let turn = Quat::from_rotation_arc(Vec3::Z, (to - from).normalize());
    surface(bone, size, |uv| {
        let around = Vec2::from_angle(uv.x.fract() * TAU) * radius(uv.y.clamp(0.0, 1.0));
        from.lerp(to, uv.y) + turn * around.extend(0.0)
    })
}

pub fn joined(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::default();
    meshes.into_iter().for_each(|mesh| all.append(mesh));
    all
}

pub fn bone(index: usize, parent: Option<usize>, offset: Vec3) -> Bone {
    Bone {
        name: format!("bone{index}"),
        parent,
        bind: Pose::at(offset),
    }
}

/// A model with a looping clip for each of `swings`, in which every bone rocks by that angle.
pub fn rigged(name: &str, bones: Vec<Bone>, meshes: Vec<Mesh>, swings: &[f32]) -> Model {
    let clip = |&swing: &f32| {
        let frame = |frame: u16| {
            let pose = |(index, bone): (usize, &Bone)| {
                let angle = swing * (f32::from(frame) / 30.0 * TAU + index as f32).sin();
                let axis = vec3(1.0, index as f32 % 3.0, 0.5).normalize();
                bone.bind.turned(Quat::from_axis_angle(axis, angle))
            };
            bones.iter().enumerate().map(pose).collect()
        };
        Animation {
            held: None,
            fps: 30.0,
            flags: LOOP,
            frames: (0..=30).map(frame).collect(),
            movement: None,
        }
    };
    let sequence = |index| Sequence::new(&format!("sway{index}"), index, LOOP);
    Model {
        name: name.into(),
        animations: swings.iter().map(clip).collect(),
        sequences: (0..swings.len() as i16).map(sequence).collect(),
        bones,
        body_parts: vec![BodyPart {
            name: name.into(),
            options: vec![BodyOption {
                name: name.into(),
                meshes,
                lods: Vec::new(),
            }],
        }],
        ..Model::default()
    }
}

pub fn prop(name: &str, meshes: Vec<Mesh>) -> Model {
    rigged(name, vec![bone(0, None, Vec3::ZERO)], meshes, &[0.0])
}
