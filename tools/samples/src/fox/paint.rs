//! The fox's texture. Each brush gives the colour at a point of the model's surface.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use image::{Rgba, RgbaImage};

use super::loft::Loft;

pub const ATLAS_SIDE: u32 = 256;
pub const SHIELD_CENTRE: Vec3 = Vec3::new(0.0, 14.0, 22.5);

pub type Brush = fn(Vec3, &Skin) -> Colour;
/// sRGB, from 0 to 255.
type Colour = Vec3;

const fn rgb(hex: u32) -> Colour {
    Vec3::new(
        (hex >> 16) as f32,
        (hex >> 8 & 0xFF) as f32,
        (hex & 0xFF) as f32,
    )
}

const CREAM: Colour = rgb(0xFFF3DC);
const INK: Colour = rgb(0x281A20);
const WHITE: Colour = rgb(0xFFFFFF);
const GOLD: Colour = rgb(0xF6C244);
const LEATHER: Colour = rgb(0x80502E);
const TAN: Colour = rgb(0xC8935A);
const STEEL: Colour = rgb(0xDCE6F2);
const MOUTH: Colour = rgb(0x7A2030);
const PINK: Colour = rgb(0xF0968C);

pub struct Skin {
    pub name: &'static str,
    fur: Colour,
    /// The tips of the ears, and the brows.
    dark_fur: Colour,
    iris: Colour,
    cloth: Colour,
    scarf: Colour,
}

pub const SKINS: [Skin; 2] = [
    Skin {
        name: "fox_red",
        fur: rgb(0xF58426),
        dark_fur: rgb(0x52301F),
        iris: rgb(0x2E9E58),
        cloth: rgb(0x2A8FB8),
        scarf: rgb(0xDC3A38),
    },
    Skin {
        name: "fox_arctic",
        fur: rgb(0xBCCBE4),
        dark_fur: rgb(0x49557C),
        iris: rgb(0x3586E0),
        cloth: rgb(0x8A3FB0),
        scarf: rgb(0x46BE78),
    },
];

pub fn atlas(lofts: &[Loft], skin: &Skin) -> RgbaImage {
    const SAMPLES: [Vec2; 4] = [
        vec2(0.375, 0.125),
        vec2(0.875, 0.375),
        vec2(0.125, 0.625),
        vec2(0.625, 0.875),
    ];
    let mut image = RgbaImage::from_pixel(ATLAS_SIDE, ATLAS_SIDE, Rgba([0, 0, 0, 255]));
    for loft in lofts {
        let (surface, [left, top, width, height]) = (loft.surface(), loft.area);
        for (x, y) in (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))) {
            let sum: Colour = SAMPLES
                .iter()
                .map(|sample| (loft.brush)(surface(vec2(x as f32, y as f32) + sample), skin))
                .sum();
            image.put_pixel(
                x,
                y,
                Rgba(
                    (sum / 4.0)
                        .extend(255.0)
                        .to_array()
                        .map(|value| value.round() as u8),
                ),
            );
        }
    }
    image
}

/// Goes from 0 at `from` to 1 at `to`.
fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// Teeth from 0 to 1 and back in each unit.
fn zigzag(value: f32) -> f32 {
    (value.rem_euclid(1.0) * 2.0 - 1.0).abs()
}

fn inside(point: Vec2, centre: [f32; 2], radii: [f32; 2]) -> bool {
    ((point - Vec2::from(centre)) / Vec2::from(radii)).length() < 1.0
}

/// Shade leans to purple, which keeps it from looking dirty.
fn shaded(colour: Colour, amount: f32) -> Colour {
    colour.lerp(colour * Vec3::new(0.62, 0.52, 0.62), amount)
}

/// A figure 8 of the given height, centred on the origin.
fn is_eight(point: Vec2, height: f32) -> bool {
    let point = point / height;
    let loops = [([0.0, 0.22], [0.29, 0.28]), ([0.0, -0.2], [0.34, 0.3])];
    loops
        .iter()
        .any(|&(centre, radii)| inside(point, centre, radii))
        && !loops
            .iter()
            .any(|&(centre, radii)| inside(point, centre, radii.map(|radius| radius - 0.17)))
}

pub fn head(point: Vec3, skin: &Skin) -> Colour {
    let face = vec2(point.y.abs(), point.z);
    if point.x > 12.1 && point.z > 41.9 {
        return if inside(point.yz(), [0.3, 43.3], [0.5, 0.25]) {
            STEEL
        } else {
            INK
        };
    }
    if point.x > 7.6 && point.x < 12.0 && face.x < 2.1 - (point.x - 8.0) * 0.35 && point.z < 41.2 {
        return MOUTH;
    }
    if let Some(colour) = eye(point, skin).filter(|_| point.x > 3.0) {
        return colour;
    }
    let smile = 40.55 + (face.x - 2.4).max(0.0).powi(2) * 0.2;
    if point.x > 5.0 && (2.2..4.9).contains(&face.x) && (point.z - smile).abs() < 0.22 {
        return INK;
    }
    let cheek = 42.2 + ramp(face.x, 2.0, 6.0) * 1.2 - ramp(point.x, 0.0, -5.0) * 6.0
        + zigzag(face.x * 0.6) * ramp(face.x, 5.0, 7.0) * 0.7;
    let coat = if point.z < cheek {
        CREAM
    } else {
        skin.fur.lerp(CREAM, ramp(point.z, 47.0, 53.0) * 0.12)
    };
    shaded(
        coat,
        ramp(point.z, 40.0, 36.0) * 0.5 + ramp(point.x, -2.0, -8.0) * 0.2,
    )
}

fn eye(point: Vec3, skin: &Skin) -> Option<Colour> {
    let face = vec2(point.y.abs(), point.z);
    // Both eyes catch the light on the same side.
    let glint = vec2(point.y - 3.65 * point.y.signum(), point.z);
    let layers = [
        (inside(glint, [-0.4, 47.0], [0.48, 0.55]), WHITE),
        (inside(face, [3.65, 46.35], [0.95, 1.4]), INK),
        (
            inside(face, [3.7, 46.3], [1.45, 2.0]),
            skin.iris * (0.7 + 0.6 * ramp(point.z, 47.0, 44.5)),
        ),
        (inside(face, [4.0, 46.25], [1.85, 2.05]), WHITE),
        (inside(face, [4.08, 46.5], [2.05, 2.3]), INK),
        (
            (2.2..5.0).contains(&face.x)
                && (point.z - 49.9 + (face.x - 3.8).powi(2) * 0.14).abs() < 0.28,
            skin.dark_fur,
        ),
    ];
    layers
        .into_iter()
        .find_map(|(hit, colour)| hit.then_some(colour))
}

pub fn jaw(point: Vec3, _: &Skin) -> Colour {
    let inward = 2.3 - (point.x - 8.0) * 0.38 - point.y.abs();
    match point.z > 40.2 + ramp(point.x, 9.0, 12.0) * 0.6 {
        true if inward > 1.0 => PINK,
        true if inward > 0.2 => MOUTH,
        _ => shaded(CREAM, 0.15),
    }
}

pub fn ear(point: Vec3, skin: &Skin) -> Colour {
    let from_middle = (point.y - 5.3 - (point.z - 49.3) * 0.3).abs();
    let hollow = 2.2 * ramp(point.z, 58.6, 53.5) * ramp(point.z, 49.5, 52.0) - from_middle;
    if point.x > -0.8 && hollow > 0.0 {
        if point.z < 52.4 + zigzag(point.y * 0.9) * 1.3 {
            CREAM
        } else {
            shaded(PINK, ramp(hollow, 0.3, 1.8) * 0.5)
        }
    } else if point.z > 56.4 + zigzag(point.y * 0.7) * 0.9 {
        skin.dark_fur
    } else {
        skin.fur
    }
}

pub fn scarf(point: Vec3, skin: &Skin) -> Colour {
    let fold = zigzag(point.z * 0.6 + point.y * 0.08 + point.x * 0.05);
    shaded(skin.scarf, ramp(fold, 0.6, 1.0) * 0.6)
}

pub fn tunic(point: Vec3, skin: &Skin) -> Colour {
    let is_front = point.x > 0.0;
    let around = point.y.atan2(point.x.abs());
    if (point.xy() / vec2(7.0, 7.8)).length() < 0.9 && point.z < 18.8 - point.xy().length() * 0.1 {
        return shaded(skin.cloth, 1.0) * 0.6;
    }
    if is_front && point.y.abs() < 1.6 && (21.3..24.3).contains(&point.z) {
        return if point.y.abs() < 0.8 && (22.1..23.5).contains(&point.z) {
            shaded(LEATHER, 0.7)
        } else {
            GOLD
        };
    }
    if (21.7..23.9).contains(&point.z) {
        return shaded(LEATHER, ramp((point.z - 22.8).abs(), 0.6, 1.1));
    }
    let is_marked = if is_front {
        is_eight(point.yz() - vec2(0.0, 28.8), 6.2)
    } else {
        is_lettering(vec2(-point.y, point.z))
    };
    if is_marked || point.z < 18.6 {
        return if is_marked && !is_front { CREAM } else { GOLD };
    }
    let pleats = ramp(zigzag(around * 1.9), 0.6, 1.0) * ramp(point.z, 22.0, 21.0);
    shaded(
        skin.cloth,
        pleats * 0.5
            + ramp(point.z, 31.5, 34.0) * 0.6
            + ramp((point.z - 22.8).abs(), 2.6, 1.0) * 0.35,
    )
}

/// "HMD8" across the back, where x runs to the reader's right.
fn is_lettering(point: Vec2) -> bool {
    const ROWS: [&[u8; 17]; 5] = [
        b"# # #   # ##  ###",
        b"# # ## ## # # # #",
        b"### # # # # # ###",
        b"# # #   # # # # #",
        b"# # #   # ##  ###",
    ];
    let cell = (vec2(point.x + 4.25, 31.0 - point.y) / vec2(0.5, 0.7)).floor();
    cell.min_element() >= 0.0
        && ROWS
            .get(cell.y as usize)
            .and_then(|row| row.get(cell.x as usize))
            == Some(&b'#')
}

pub fn arm(point: Vec3, skin: &Skin) -> Colour {
    match point.z {
        29.7.. => skin.cloth,
        28.55.. => GOLD,
        24.3.. => shaded(skin.fur, ramp(point.z, 27.0, 28.5) * 0.6),
        23.3.. => TAN,
        _ => shaded(
            LEATHER,
            if point.z < 19.0 && zigzag(point.x * 0.75) > 0.75 {
                0.9
            } else {
                ramp(point.z, 20.5, 21.5) * 0.4
            },
        ),
    }
}

pub fn leg(point: Vec3, _: &Skin) -> Colour {
    match point.z {
        9.8.. => shaded(CREAM, 0.2 + ramp(point.z, 13.5, 17.5) * 0.7),
        7.15.. => TAN,
        _ => shaded(LEATHER, ramp(point.z, 5.5, 7.0) * 0.7),
    }
}

pub fn foot(point: Vec3, _: &Skin) -> Colour {
    match point {
        Vec3 { z: ..0.8, .. } => shaded(LEATHER, 1.0) * 0.7,
        Vec3 { x: 1.9..3.0, .. } => TAN,
        _ => LEATHER.lerp(TAN, ramp(point.x + point.z, 6.0, 9.0) * 0.5),
    }
}

pub fn tail(point: Vec3, skin: &Skin) -> Colour {
    let from_ring = point - Vec3::new(-18.4, 0.0, 25.2);
    let (along, across) = (
        from_ring.dot(Vec3::new(-0.45, 0.0, 0.89)),
        from_ring.dot(Vec3::new(0.89, 0.0, 0.45)),
    );
    let teeth = zigzag(point.y.atan2(across) * 8.0 / std::f32::consts::TAU);
    if along > teeth * 2.2 - 1.0 {
        CREAM
    } else {
        shaded(skin.fur, ramp(point.x, -10.0, -4.0) * 0.5)
    }
}

pub fn sword(point: Vec3, _: &Skin) -> Colour {
    match point.x > 3.82 {
        true if point.z > 19.0 => STEEL,
        true => STEEL * Vec3::new(0.68, 0.74, 0.84),
        false => GOLD,
    }
}

pub fn shield(point: Vec3, skin: &Skin) -> Colour {
    // The arm carries it with +X upwards.
    let on_face = (point - SHIELD_CENTRE).zx();
    match on_face.length() {
        _ if point.y < 12.19 => shaded(LEATHER, ramp(zigzag(on_face.y * 0.4), 0.7, 1.0)),
        4.9.. => STEEL * 0.85,
        4.5.. => shaded(skin.scarf, 0.9),
        _ if is_eight(on_face, 6.8) => GOLD,
        _ => skin.scarf,
    }
}

pub fn handle(point: Vec3, _: &Skin) -> Colour {
    if point.x < 6.0 && zigzag(point.x * 0.7) > 0.4 {
        LEATHER
    } else {
        TAN
    }
}

pub fn mallet(point: Vec3, _: &Skin) -> Colour {
    let from_axis = point.xy() - vec2(17.2, -9.8);
    match (point.z - 19.0).abs() {
        5.21.. => shaded(
            TAN.lerp(CREAM, 0.4),
            ramp(zigzag(from_axis.length() * 0.8), 0.6, 1.0) * 0.5,
        ),
        2.9..4.3 => STEEL * 0.7,
        _ => shaded(
            TAN,
            ramp(zigzag(from_axis.to_angle() * 1.9), 0.6, 1.0) * 0.6,
        ),
    }
}
