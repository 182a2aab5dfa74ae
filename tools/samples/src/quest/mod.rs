//! The sample game's three levels. Each is a road that climbs a slope, and a prop to stand beside it.

mod paint;

use std::path::{Path, PathBuf};
use std::{fs, io};

use glam::{Vec2, Vec3, vec2, vec3};
use image::RgbaImage;

use crate::shapes::{joined, prop, surface, textured, tube};
use crate::{Files, Mesh, fox};
use paint::{cobbles, masonry, mottled, streaked};

/// The side of a ground tile, in inches.
const TILE: f32 = 60.0;

pub const MANIFEST: &str = r#"[models.hero]
source = "models/hmd8/fox.mdl"
skins = [0]
flexes = ["blink"]
anim = "tracks"
lod-count = 3
max-vram = 65536

[models.enemy]
source = "models/hmd8/fox.mdl"
bodies = ["weapon=1"]
skins = [1]
anim = "tracks"
max-vertices = 240
lod-count = 3
max-vram = 16384

[models]
meadow = { source = "models/quest/meadow.mdl", min-vertices = 1024 }
ruins = { source = "models/quest/ruins.mdl", min-vertices = 1024 }
crypt = { source = "models/quest/crypt.mdl", min-vertices = 1024 }
tree.source = "models/quest/tree.mdl"
column.source = "models/quest/column.mdl"
brazier.source = "models/quest/brazier.mdl"

[levels.meadow]
models = { hero = {}, enemy = {}, meadow = {}, tree = {} }
next = ["ruins"]

[levels.ruins]
models = { hero = {}, enemy = {}, ruins = {}, column = {} }
next = ["crypt"]

[levels.crypt]
models = { hero = {}, enemy = {}, crypt = {}, brazier = {} }
next = ["meadow"]
"#;

/// Writes the models and the manifest into a folder, and returns the manifest's path.
pub fn write(folder: &Path) -> io::Result<PathBuf> {
    fox::write(folder)?;
    let (sandstone, slate) = (
        [[112, 80, 58], [236, 200, 150]],
        [[40, 42, 54], [168, 170, 186]],
    );
    let meadow = [
        mottled([[52, 104, 36], [146, 192, 72]]),
        cobbles([[98, 76, 50], [214, 194, 156]]),
        mottled([[16, 56, 30], [84, 146, 66]]),
    ];
    let ruins = [
        mottled([[176, 132, 84], [232, 196, 136]]),
        masonry(sandstone, [2, 2]),
        masonry(sandstone, [2, 4]),
    ];
    let crypt = [
        cobbles(slate),
        masonry(slate, [2, 2]),
        masonry(slate, [3, 6]),
    ];

    let bark = streaked([[52, 34, 22], [136, 98, 62]]);
    let needles = mottled([[14, 62, 40], [78, 150, 78]]);
    let fire = streaked([[255, 96, 10], [255, 240, 130]]);
    for files in [
        land("meadow", &meadow, 1),
        land("ruins", &ruins, 1),
        land("crypt", &crypt, 2),
        turned(
            "tree",
            &[
                (&[[7.0, -4.0], [5.0, 34.0]], bark),
                (
                    &[[36.0, 30.0], [13.0, 62.0], [27.0, 63.0], [0.0, 124.0]],
                    needles,
                ),
            ],
        ),
        turned(
            "column",
            &[
                (
                    &[[16.0, -4.0], [16.0, 8.0], [11.0, 11.0]],
                    masonry(sandstone, [6, 2]),
                ),
                (
                    &[[11.0, 11.0], [9.0, 92.0], [16.0, 100.0], [0.0, 102.0]],
                    streaked(sandstone),
                ),
            ],
        ),
        turned(
            "brazier",
            &[
                (
                    &[[11.0, -4.0], [4.0, 10.0], [4.0, 32.0], [13.0, 42.0]],
                    streaked(slate),
                ),
                (&[[13.0, 42.0], [7.0, 45.0], [8.0, 52.0], [0.0, 70.0]], fire),
            ],
        ),
    ] {
        crate::write(&files, folder)?;
    }
    let path = folder.join("quest.toml");
    fs::write(&path, MANIFEST)?;
    Ok(path)
}

/// The ground's height. psx-demo/src/bin/quest/world.rs has the same slope.
fn height(x: f32) -> f32 {
    (x - 120.0).clamp(0.0, 180.0) / 4.0
}

/// Ground that is 20 tiles long and 7 deep, with a road along it and a wall behind. The textures are
/// in that order.
fn land(name: &str, textures: &[RgbaImage; 3], wall_tiles: i32) -> Files {
    // A place is in tiles: along the road, and then back to the wall and up it.
    let point = |place: Vec2| {
        let (x, across) = (place.x * TILE, place.y * TILE);
        let wall = 3.0 * TILE;
        vec3(x, across.min(wall), height(x) + (across - wall).max(0.0))
    };
    let strip = |(material_index, rows): (usize, Vec<i32>)| {
        let corners = rows
            .into_iter()
            .flat_map(|row| (-9..11).map(move |column| [column, row]));
        let tile = |[column, row]: [i32; 2]| {
            let corner = vec2(column as f32, row as f32);
            surface(0, [1, 1], |uv| {
                point(corner + uv.clamp(Vec2::ZERO, Vec2::ONE))
            })
        };
        Mesh {
            material_index,
            ..joined(corners.map(tile))
        }
    };
    let rows = [
        vec![-4, -3, -2, 1, 2],
        vec![-1, 0],
        (3..3 + wall_tiles).collect(),
    ];
    let meshes = rows.into_iter().enumerate().map(strip).collect();
    textured(prop(&format!("quest/{name}"), meshes), textures)
}

/// A prop that is round. Each part is a texture and an outline, as radii and heights.
fn turned(name: &str, parts: &[(&[[f32; 2]], RgbaImage)]) -> Files {
    let part = |(material_index, (outline, _)): (usize, &(&[[f32; 2]], _))| {
        let band = |ends: &[[f32; 2]]| {
            let ([from, bottom], [to, top]) = (ends[0], ends[1]);
            tube(0, [7, 1], [Vec3::Z * bottom, Vec3::Z * top], |along| {
                from + (to - from) * along
            })
        };
        Mesh {
            material_index,
            ..joined(outline.windows(2).map(band))
        }
    };
    let meshes = parts.iter().enumerate().map(part).collect();
    let images = Vec::from_iter(parts.iter().map(|(_, image)| image.clone()));
    textured(prop(&format!("quest/{name}"), meshes), &images)
}
