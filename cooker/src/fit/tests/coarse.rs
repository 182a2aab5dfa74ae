//! What must survive the budgets that games use: thin limbs, seams, faces and the picture.

use std::collections::HashMap;
use std::f32::consts::TAU;

use glam::{Quat, Vec4};
use image::{Rgba, RgbaImage};

use super::figures::{clip, cubes, limbs, material};
use super::*;
use crate::scene::{Alpha, Material, Mesh};

/// An upright tube on bone 0, whose radius and height are given at each share of the way up.
fn lathe(cells: [u32; 2], profile: impl Fn(f32) -> (f32, f32)) -> Mesh {
    let mut mesh = limbs(1, 1, cells).meshes.remove(0);
    for vertex in &mut mesh.vertices {
        let (radius, height) = profile(vertex.position.z / 60.0);
        vertex.position = (vertex.normal * radius).with_z(height);
    }
    mesh
}

fn of_meshes(meshes: Vec<Mesh>) -> Scene {
    Scene {
        meshes,
        ..limbs(1, 1, [3, 1])
    }
}

/// How wide the model is at a height, from the side that shows it narrowest.
fn narrowest(cooked: &CookOutput, height: f32) -> f32 {
    let edges = cooked.triangles(0, 0.0).into_iter();
    let edges = edges.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let crossing = edges.filter(|(a, b)| a.z < height && height <= b.z);
    let section = Vec::from_iter(crossing.map(|(a, b)| a.lerp(b, (height - a.z) / (b.z - a.z))));
    let width = |step: u8| {
        let across = Vec2::from_angle(f32::from(step) * TAU / 48.0);
        let along = section.iter().map(|point| point.xy().dot(across));
        along.clone().fold(f32::MIN, f32::max) - along.fold(f32::MAX, f32::min)
    };
    (0..24).map(width).fold(f32::MAX, f32::min)
}

#[test]
fn a_thin_limb_between_two_masses_stays_about_a_pixel_thick() {
    // Two balls on a rod of half a pixel, in a model that is 100 inches tall.
    let dumbbell = lathe([16, 50], |up| {
        let from_end = 100.0 * up.min(1.0 - up);
        let rod = if from_end > 15.0 { 0.25 } else { 0.0 };
        let ball = (from_end * (30.0 - from_end)).max(0.0).sqrt();
        (ball.max(rod), 100.0 * up)
    });
    let cooked = cook(&of_meshes(vec![dumbbell]), |o| o.max_vertices = 60);
    for height in [35.0, 50.0, 65.0] {
        let width = narrowest(&cooked, height);
        assert!((0.7..2.5).contains(&width), "{width} at {height}");
    }
}

#[test]
fn meshes_that_only_touch_open_no_crack() {
    // The halves of an egg have different numbers of sides, so few of their points coincide.
    let half = |sides, from: f32| {
        lathe([sides, 12], |up| {
            let (radius, down) = ((from + up / 2.0) * TAU / 2.0).sin_cos();
            (10.0 * radius.max(0.0), 30.0 - 30.0 * down)
        })
    };
    let scene = of_meshes(vec![half(24, 0.0), half(31, 0.5)]);
    let cooked = cook(&scene, |o| o.max_vertices = 50);
    let (model, mut uses) = (cooked.model(), HashMap::<_, u32>::new());
    for [a, b, c] in (0..model.triangle_count()).map(|index| model.triangle(index).idx) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *uses.entry((from.min(to), from.max(to))).or_default() += 1;
        }
    }
    assert!(uses.values().all(|&faces| faces == 2), "{uses:?}");
}

#[test]
fn a_head_gets_more_texels_than_a_limb_like_it() {
    let noise = |x: u32, y: u32| Rgba([(x * y * 37) as u8, (x * 91 + y * y) as u8, 90, 255]);
    let mut scene = limbs(2, 1, [10, 10]);
    scene.materials[0] = material(Some(RgbaImage::from_fn(256, 256, noise)));
    scene.bones[1].name = "Head".into();
    let cooked = cook(&scene, |o| (o.max_vertices, o.max_vram) = (100, Some(4000)));
    let mut texels = [0.0; 2];
    for (index, corners) in cooked.triangles(0, 0.0).into_iter().enumerate() {
        let uv = cooked.model().triangle(index).uv;
        let [a, b, c] = uv.map(|corner| Vec2::from(corner.map(f32::from)));
        texels[usize::from(corners[0].y > 4.5)] += (b - a).perp_dot(c - a).abs();
    }
    assert!(texels[1] > texels[0] * 2.0, "{texels:?}");
}

#[test]
fn a_beam_does_not_set_the_size_but_a_spear_does() {
    let with_rod = |length: f32, alpha: Alpha| {
        let mut scene = limbs(1, 1, [8, 10]);
        scene.materials.push(Material {
            alpha,
            ..material(None)
        });
        scene.skins[0].push(1);
        let mut rod = lathe([4, 1], |up| (0.3, 60.0 + length * up));
        (rod.triangles.iter_mut()).for_each(|triangle| triangle.material_index = 1);
        scene.meshes.push(rod);
        let turn = |_, phase: f32, local: &mut crate::scene::Transform| {
            local.rotation = Quat::from_rotation_x(phase);
        };
        scene.clips.push(clip(&scene, 11, false, turn));
        cook(&scene, |_| {}).report
    };
    let beam = with_rod(1500.0, Alpha::Opaque);
    assert!((beam.size - 60.0).abs() < 0.01, "{}", beam.size);
    assert_eq!((beam.vertices, &beam.warnings[..]), (8 * 11 + 8, &[][..]));
    assert!((with_rod(60.0, Alpha::Additive).size - 60.0).abs() < 0.01);
    assert!((with_rod(60.0, Alpha::Opaque).size - 120.0).abs() < 0.01);
}

#[test]
fn the_picture_is_right_for_a_whole_model_and_tells_of_a_missing_part() {
    let mut scene = cubes(&[Vec3::ZERO, Vec3::Z * 30.0]);
    scene.materials[0].colour = Vec4::new(0.8, 0.2, 0.1, 1.0);
    let whole = cook(&scene, |o| o.max_picture_error = Some(0.5));
    assert!(whole.report.picture.unwrap().wrong < 0.5 && whole.report.warnings.is_empty());

    // Four vertices can be one of the two cubes at most.
    let halved = cook(&scene, |o| o.max_vertices = 4);
    let lost = halved.report.picture.unwrap().lost;
    assert!((50.0..100.0).contains(&lost), "{lost}");
    for part in [
        "a part is missing or out of place near bone bone",
        " of 16 vertices (a larger --max-vertices",
    ] {
        assert!(halved.warns_of(part), "{:?}", halved.report.warnings);
    }
    let message = refusal(&scene, |o| {
        (o.max_vertices, o.max_picture_error) = (4, Some(10.0))
    });
    assert!(
        message.starts_with("--max-picture-error 10 is exceeded"),
        "{message}"
    );
}
