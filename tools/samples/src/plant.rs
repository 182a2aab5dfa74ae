//! A potted flower as an S4 League scene, which uses every kind of key.
//!
//! In `grow` the stem scales up and the blossom takes the bud's place. In `sway` the stem turns
//! and the petals morph.

use std::f32::consts::TAU;
use std::io;
use std::path::{Path, PathBuf};

use glam::{Quat, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use crate::scn::{Clip, Geometry, Kind, Object, Scene, TICKS_PER_SECOND};
use crate::{Files, Mesh, Vertex, png};

/// Where the scene is among the [`files`].
pub const PATH: &str = "plant.scn";

const SIDES: usize = 12;
/// The texture is a stripe of each.
const COLOURS: [[u8; 3]; 4] = [
    [200, 104, 60],
    [70, 170, 70],
    [245, 110, 170],
    [255, 214, 70],
];
const CLAY: usize = 0;
const LEAF: usize = 1;
const PETAL: usize = 2;
const POLLEN: usize = 3;

/// Writes the plant into a folder, and returns the path of its scene.
pub fn write(folder: &Path) -> io::Result<PathBuf> {
    crate::write(&files(), folder)?;
    Ok(folder.join(PATH))
}

pub fn files() -> Files {
    let texture = RgbaImage::from_fn(32, 32, |x, y| {
        let [red, green, blue] =
            COLOURS[y as usize / 8].map(|value| value - (x % 8 / 4 * 16) as u8);
        Rgba([red, green, blue, 255])
    });
    Files::from([
        (PATH.into(), scene().bytes()),
        ("plant.png".into(), png(&texture)),
    ])
}

pub fn scene() -> Scene {
    const END: u32 = 2 * TICKS_PER_SECOND;
    let clips = |height: f32| ["grow", "sway"].map(|name| Clip::new(name, END, [0.0, height, 0.0]));
    let part = |name, parent, mesh, clips: [Clip; 2]| {
        Object::new(
            name,
            parent,
            Kind::Mesh(Geometry::new(mesh, "plant.png")),
            clips.into(),
        )
    };

    let mut stem = clips(40.0);
    stem[0].scales = vec![
        (0, Vec3::splat(0.3)),
        (END / 2, Vec3::new(1.0, 1.2, 1.0)),
        (END * 3 / 4, Vec3::ONE),
    ];
    stem[1].rotations = (0..=8)
        .map(|key| {
            (
                END * key / 8,
                Quat::from_rotation_z(0.25 * (TAU * key as f32 / 8.0).sin()),
            )
        })
        .collect();

    let (mut bud, mut blossom) = (clips(60.0), clips(60.0));
    bud[0].opacities = vec![(END / 2, 1.0), (END / 2 + 160, 0.0)];
    bud[1].opacities = vec![(0, 0.0)];
    blossom[0].opacities = vec![(END / 2, 0.0), (END / 2 + 160, 1.0)];

    let mut flower = lathe(
        &[
            [2.0, 0.0],
            [14.0, 5.0],
            [32.0, 14.0],
            [14.0, 10.0],
            [8.0, 9.0],
        ],
        PETAL,
    );
    let rim = 2 * (SIDES + 1)..3 * (SIDES + 1);
    for vertex in flower.vertices[rim.clone()].iter_mut().step_by(2) {
        vertex.position *= Vec3::new(0.65, 0.85, 0.65);
    }
    let rim_at = |scale: Vec3| {
        Vec::from_iter(
            rim.clone()
                .map(|index| (index as u32, flower.vertices[index].position * scale)),
        )
    };
    blossom[1].morphs = vec![
        (0, rim_at(Vec3::ONE)),
        (END / 2, rim_at(Vec3::new(0.55, 2.4, 0.55))),
        (END, rim_at(Vec3::ONE)),
    ];
    flower.append(lathe(&[[8.0, 9.0], [6.0, 15.0], [0.0, 17.0]], POLLEN));

    let pot = lathe(
        &[
            [0.0, 0.0],
            [16.0, 0.0],
            [22.0, 32.0],
            [26.0, 33.0],
            [26.0, 42.0],
            [20.0, 42.0],
            [0.0, 40.0],
        ],
        CLAY,
    );
    let objects = vec![
        part("pot", "scene", pot, clips(0.0)),
        part(
            "stem",
            "pot",
            lathe(&[[3.5, 0.0], [2.5, 30.0], [2.0, 60.0]], LEAF),
            stem,
        ),
        part(
            "bud",
            "stem",
            lathe(&[[2.0, 0.0], [10.0, 8.0], [8.0, 18.0], [0.0, 28.0]], LEAF),
            bud,
        ),
        part("blossom", "stem", flower, blossom),
        Object::new(
            "pot_box",
            "pot",
            Kind::Box([
                Vec3::Y * 21.0,
                Vec3::X,
                Vec3::Y,
                Vec3::Z,
                Vec3::new(26.0, 21.0, 26.0),
            ]),
            Vec::new(),
        ),
        Object::new("perch", "blossom", Kind::Sphere(Vec3::Y * 17.0), Vec::new()),
    ];
    Scene {
        objects,
        ..Scene::default()
    }
}

/// Spins an outline of radii and heights about Y.
fn lathe(outline: &[[f32; 2]], colour: usize) -> Mesh {
    let mut mesh = Mesh::default();
    for (row, &[radius, height]) in outline.iter().enumerate() {
        let along = Vec2::from(outline[(row + 1).min(outline.len() - 1)])
            - Vec2::from(outline[row.saturating_sub(1)]);
        for side in 0..=SIDES {
            let turn = Quat::from_rotation_y(TAU * (side % SIDES) as f32 / SIDES as f32);
            mesh.vertices.push(Vertex {
                position: turn * Vec3::new(radius, height, 0.0),
                normal: turn * Vec3::new(along.y, -along.x, 0.0).normalize(),
                uv: Vec2::new(
                    side as f32 / SIDES as f32,
                    (colour as f32 + 0.2 + 0.6 * row as f32 / outline.len() as f32) / 4.0,
                ),
                weights: Vec::new(),
            });
            if row > 0 && side > 0 {
                let here = mesh.vertices.len() as u16 - 1;
                let below = here - SIDES as u16 - 1;
                mesh.triangles
                    .extend((outline[row - 1][0] > 0.0).then_some([below - 1, below, here]));
                mesh.triangles
                    .extend((radius > 0.0).then_some([below - 1, here, here - 1]));
            }
        }
    }
    mesh
}
