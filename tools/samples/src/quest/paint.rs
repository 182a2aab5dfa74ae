//! The sample game's textures. Each is 64 texels square, and repeats without a seam.

use glam::{Vec2, Vec3, vec2};
use image::{Rgba, RgbaImage};

/// A number from 0 to 1 for each cell of a grid.
fn random(x: i32, y: i32, seed: u32) -> f32 {
    let mixed = (x as u32).wrapping_mul(0x9E37_79B1) ^ (y as u32).wrapping_mul(0x85EB_CA6B) ^ seed;
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2C1B_3C6D);
    ((mixed ^ mixed >> 12).wrapping_mul(0x297A_2D39) >> 16) as f32 / 65536.0
}

/// Smooth noise from 0 to 1, with so many cells across and down the texture.
fn noise(at: Vec2, [columns, rows]: [i32; 2]) -> f32 {
    let at = at * vec2(columns as f32, rows as f32);
    let (cell, part) = (at.floor().as_ivec2(), at.fract_gl());
    let value =
        |x: i32, y: i32| random((cell.x + x) % columns, (cell.y + y) % rows, columns as u32);
    let row = |y| value(0, y) + (value(1, y) - value(0, y)) * part.x;
    row(0) + (row(1) - row(0)) * part.y
}

/// From one colour to another, by a `shade` of each place from 0 to 1.
fn painted(colours: [[u8; 3]; 2], shade: impl Fn(Vec2) -> f32) -> RgbaImage {
    let [dark, light] = colours.map(|colour| Vec3::from(colour.map(f32::from)));
    RgbaImage::from_fn(64, 64, |x, y| {
        let shade = shade((vec2(x as f32, y as f32) + 0.5) / 64.0).clamp(0.0, 1.0);
        let [r, g, b] = dark.lerp(light, shade).to_array().map(|c| c as u8);
        Rgba([r, g, b, 255])
    })
}

/// Grass, leaves or sand.
pub fn mottled(colours: [[u8; 3]; 2]) -> RgbaImage {
    painted(colours, |at| {
        0.35 * noise(at, [4, 4]) + 0.45 * noise(at, [12, 12]) + 0.4 * noise(at, [32, 24]) - 0.1
    })
}

/// Bark, or the flutes of a column.
pub fn streaked(colours: [[u8; 3]; 2]) -> RgbaImage {
    painted(colours, |at| {
        0.9 * noise(at, [16, 1]) + 0.25 * noise(at, [16, 16]) - 0.05
    })
}

/// Courses of blocks, each shifted by half a block.
pub fn masonry(colours: [[u8; 3]; 2], [columns, rows]: [i32; 2]) -> RgbaImage {
    painted(colours, |at| {
        let size = vec2(columns as f32, rows as f32);
        let row = (at.y * size.y) as i32;
        let place = at * size + vec2(0.5 * (row % 2) as f32, 0.0);
        let texels = place.fract() / size * 64.0;
        match texels.min_element() {
            ..1.5 => 0.05,
            ..3.0 => 0.95,
            _ => 0.3 + 0.3 * random(place.x as i32 % columns, row, 5) + 0.3 * noise(at, [16, 16]),
        }
    })
}

/// Round stones with earth between them.
pub fn cobbles(colours: [[u8; 3]; 2]) -> RgbaImage {
    const CELLS: i32 = 5;
    painted(colours, |at| {
        let place = at * CELLS as f32;
        let mut stones = Vec::from_iter((0..9).map(|index| {
            let cell = place.as_ivec2() + glam::ivec2(index % 3 - 1, index / 3 - 1);
            let own = |seed| random(cell.x.rem_euclid(CELLS), cell.y.rem_euclid(CELLS), seed);
            let centre = cell.as_vec2() + 0.2 + 0.6 * vec2(own(1), own(2));
            (centre.distance(place), own(3))
        }));
        stones.sort_by(|a, b| a.0.total_cmp(&b.0));
        let inside = ((stones[1].0 - stones[0].0) * 4.0).min(1.0);
        inside * (0.5 + 0.35 * stones[0].1) + 0.2 * noise(at, [32, 32])
    })
}
