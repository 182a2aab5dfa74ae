//! An S4 League scene: a floor and a wall under two lamps, and a banner whose UVs have keys.

use glam::{Mat4, Vec2, Vec3, vec3};
use image::{Rgba, RgbaImage};

use crate::scn::{Clip, Geometry, Kind, Object, Scene, TICKS_PER_SECOND};
use crate::shapes::{joined, surface};
use crate::{Files, png};

pub const PATH: &str = "alcove.scn";
/// Each lamp's place in centimetres, and its colour.
pub const LAMPS: [(Vec3, Vec3); 2] = [
    (vec3(-130.0, 100.0, 0.0), vec3(1.0, 0.3, 0.0)),
    (vec3(130.0, 100.0, 0.0), vec3(0.0, 0.4, 1.0)),
];
pub const LAMP_RANGE: f32 = 300.0;

/// In a second, the banner's stripes rise by half of its height.
pub fn files() -> Files {
    let floor = surface(0, [4, 8], |at| {
        vec3(400.0 * at.y - 200.0, 0.0, 200.0 * at.x - 100.0)
    });
    let wall = surface(0, [4, 8], |at| {
        vec3(400.0 * at.y - 200.0, 200.0 * at.x, 100.0)
    });
    let banner = surface(0, [1, 1], |at| {
        vec3(60.0 * at.y - 30.0, 60.0 + 120.0 * at.x, 60.0)
    });
    let slid = |by: f32| {
        let uvs = banner
            .vertices
            .iter()
            .map(|vertex| vertex.uv - Vec2::X * by);
        Vec::from_iter((0..).zip(uvs))
    };
    let keys = Clip {
        morphs: vec![(0, Vec::new()), (TICKS_PER_SECOND, Vec::new())],
        uvs: vec![(0, slid(0.0)), (TICKS_PER_SECOND, slid(0.5))],
        ..Clip::new("rise", TICKS_PER_SECOND, Vec3::ZERO)
    };

    let mesh = |name, mesh, texture, clips| {
        let geometry = Geometry::new(mesh, texture);
        Object::new(name, "scene", Kind::Mesh(geometry), clips)
    };
    let mut objects = vec![
        mesh("room", joined([floor, wall]), "tiles.png", Vec::new()),
        mesh("banner", banner, "banner.png", vec![keys]),
    ];
    for (name, (place, colour)) in ["warm", "cold"].into_iter().zip(LAMPS) {
        let range = LAMP_RANGE;
        objects.push(Object {
            matrix: Mat4::from_translation(place),
            ..Object::new(name, "scene", Kind::Light { colour, range }, Vec::new())
        });
    }
    let scene = Scene {
        objects,
        ..Scene::default()
    };

    let grey = |level| Rgba([level, level, level, 255]);
    let tiles = RgbaImage::from_fn(32, 32, |x, y| {
        grey([250, 200][(x / 8 + y / 4) as usize % 2])
    });
    let stripe = RgbaImage::from_fn(32, 32, |x, _| grey(if x < 8 { 20 } else { 255 }));
    Files::from([
        (PATH.into(), scene.bytes()),
        ("tiles.png".into(), png(&tiles)),
        ("banner.png".into(), png(&stripe)),
    ])
}
