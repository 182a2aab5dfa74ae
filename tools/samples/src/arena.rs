//! The benchmark's small action game: a yard, a barrel, two weapons, and the fox as hero and enemy.
//! Also a mannequin with as many bones and hitboxes as a detailed character has.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::{fs, io};

use glam::{Quat, Vec2, Vec3, vec3};
use image::{Rgba, RgbaImage};

use crate::shapes::{bone, joined, prop, rigged, surface, textured, tube};
use crate::source::{Hitbox, Model};
use crate::{Files, Mesh, fox};

/// The budget has room for each mesh to be as large as its own limit allows.
pub const MANIFEST: &str = r#"budget = 65536

[models.hero]
source = "models/hmd8/fox.mdl"
bodies = ["default"]
skins = [0]
anim = "tracks"
max-triangles = 715
max-vram = 32768

[models.enemy]
source = "models/hmd8/fox.mdl"
bodies = ["weapon=1"]
skins = [1]
anim = "tracks"
max-triangles = 560
max-vram = 32768

[models.yard]
source = "models/arena/yard.mdl"
[models.barrel]
source = "models/arena/barrel.mdl"
[models.knife]
source = "models/arena/knife.mdl"
[models.shotgun]
source = "models/arena/shotgun.mdl"

[levels.arena]
models = { hero = {}, enemy = {}, yard = {}, barrel = {}, knife = {}, shotgun = {} }
"#;

/// Writes the models and the manifest into a folder, and returns the manifest's path.
pub fn write(folder: &Path) -> io::Result<PathBuf> {
    fox::write(folder)?;
    for (model, colour) in [
        (yard(), [112, 124, 96]),
        (prop("barrel", vec![barrel()]), [150, 96, 48]),
        (prop("knife", vec![knife()]), [190, 196, 204]),
        (shotgun(), [96, 100, 116]),
        (mannequin(), [196, 170, 130]),
    ] {
        crate::write(&painted(model, colour), folder)?;
    }
    let path = folder.join("arena.toml");
    fs::write(&path, MANIFEST)?;
    Ok(path)
}

/// Where [`write`] puts a model, below its folder.
pub fn path(name: &str) -> String {
    format!("models/arena/{name}.mdl")
}

/// A model's files, with a chequered texture that shows any warping.
fn painted(mut model: Model, colour: [u8; 3]) -> Files {
    model.name.insert_str(0, "arena/");
    let image = RgbaImage::from_fn(64, 64, |x, y| {
        let [r, g, b] = colour.map(|c| {
            if (x / 4 + y / 4) % 2 == 0 {
                c
            } else {
                c - c / 4
            }
        });
        Rgba([r, g, b, 255])
    });
    textured(model, &[image])
}

/// A floor 720 inches square inside four walls: 480 triangles.
fn yard() -> Model {
    let floor = surface(0, [12, 12], |uv| (uv * 720.0 - 360.0).extend(0.0));
    let wall = |side: u8| {
        let turn = Quat::from_rotation_z(f32::from(side) * TAU / 4.0);
        surface(0, [12, 2], move |uv| {
            turn * vec3(uv.x * 720.0 - 360.0, 360.0, uv.y * 100.0)
        })
    };
    prop(
        "yard",
        vec![joined([floor].into_iter().chain((0..4).map(wall)))],
    )
}

/// 76 triangles.
fn barrel() -> Mesh {
    let ends = [Vec3::ZERO, Vec3::Z * 36.0];
    let mut mesh = tube(0, [10, 3], ends, |along| {
        11.0 + 10.0 * along * (1.0 - along)
    });
    for corner in 1..9 {
        mesh.triangles
            .extend([[0, corner + 1, corner], [33, 33 + corner, 34 + corner]]);
    }
    mesh
}

fn knife() -> Mesh {
    tube(0, [4, 5], [Vec3::X * -3.0, Vec3::X * 12.0], |along| {
        0.1 + 0.9 * (1.0 - along * along)
    })
}

/// A first-person weapon of 480 triangles. The eye is at its origin, looking along +X, so its stock
/// and the arms that hold it reach behind the camera.
fn shotgun() -> Model {
    let offsets = [
        vec3(10.0, -5.0, -6.0),
        vec3(10.0, 0.0, -1.0),
        vec3(-8.0, -3.0, -2.0),
        vec3(2.0, 8.0, -3.0),
    ];
    let bones = offsets.into_iter().enumerate();
    let bones = bones.map(|(index, offset)| bone(index, (index > 0).then_some(0), offset));
    let parts = [
        (
            0,
            [8, 8],
            [vec3(10.0, -5.0, -5.0), vec3(36.0, -5.0, -5.0)],
            0.7,
        ),
        (
            0,
            [8, 7],
            [vec3(-8.0, -5.0, -7.0), vec3(12.0, -5.0, -5.5)],
            1.4,
        ),
        (
            1,
            [8, 3],
            [vec3(16.0, -5.0, -6.6), vec3(24.0, -5.0, -6.6)],
            1.1,
        ),
        (
            2,
            [8, 6],
            [vec3(-6.0, -10.0, -10.0), vec3(9.0, -6.0, -7.5)],
            1.7,
        ),
        (
            3,
            [8, 6],
            [vec3(-2.0, 7.0, -11.0), vec3(19.0, -4.0, -8.0)],
            1.7,
        ),
    ];
    let mesh = joined(parts.map(|(bone, size, ends, radius)| tube(bone, size, ends, |_| radius)));
    rigged("shotgun", bones.collect(), vec![mesh], &[0.02])
}

/// A hub with six limbs of six bones each: 37 bones, 39 hitboxes and three clips.
fn mannequin() -> Model {
    let hub = Vec3::Z * 36.0;
    let mut bones = vec![bone(0, None, hub)];
    let mut meshes = vec![tube(
        0,
        [6, 1],
        [hub - Vec3::Z * 4.0, hub + Vec3::Z * 4.0],
        |_| 5.0,
    )];
    let hitbox = |bone, min, max| Hitbox {
        bone,
        group: bone % 8,
        min,
        max,
    };
    let slab = |z: f32| hitbox(0, vec3(-5.0, -5.0, z), vec3(5.0, 5.0, z + 3.0));
    let mut hitboxes = Vec::from([-4.5, -1.5, 1.5].map(slab));
    for limb in 0..6u8 {
        let rise = if limb % 2 == 0 { 4.5 } else { -4.5 };
        let step = (Vec2::from_angle(f32::from(limb) * TAU / 6.0) * 2.5).extend(rise);
        for joint in 1..=6u8 {
            let (index, start) = (bones.len(), hub + step * f32::from(joint));
            bones.push(bone(
                index,
                Some(if joint == 1 { 0 } else { index - 1 }),
                step,
            ));
            meshes.push(tube(index, [4, 1], [start, start + step], |_| 2.0));
            hitboxes.push(hitbox(
                index,
                step.min(Vec3::ZERO) - 1.5,
                step.max(Vec3::ZERO) + 1.5,
            ));
        }
    }
    Model {
        hitboxes,
        ..rigged("mannequin", bones, vec![joined(meshes)], &[0.2, 0.35, 0.5])
    }
}
