use std::collections::HashSet;
use std::num::NonZeroUsize;

use glam::Vec4;
use hmd8::{Blend, TextureDepth, VramPoint};
use image::{Rgba, RgbaImage};

use super::figures::{limbs, material, panel, quarters};
use super::*;
use crate::scene::{Alpha, Material};

const RED: u16 = 0x801F;
const GREEN: u16 = 0x83E0;
const BLUE: u16 = 0xFC00;
const BLACK: u16 = 0x8000;
const QUARTERS: [[f32; 2]; 4] = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];

fn mapped(image: RgbaImage, uv: impl Fn(Vec2) -> Vec2) -> Scene {
    let mut scene = panel(8, material(Some(image)));
    scene.meshes[0]
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex.uv = uv(vertex.uv));
    scene
}

/// With the source's UVs, and simplified and so baked.
fn both_ways(scene: &Scene) -> [CookOutput; 2] {
    [1024, 30].map(|most| cook(scene, |o| o.max_vertices = most))
}

#[test]
fn colours_land_in_their_places_and_black_stays_opaque() {
    let scene = mapped(quarters(), |uv| uv);
    for cooked in both_ways(&scene) {
        assert_eq!(
            QUARTERS.map(|at| cooked.texel(at, 0)),
            [RED, GREEN, BLUE, BLACK]
        );
    }
    let plain = cook(&scene, |o| o.plain = true);
    assert_eq!(
        QUARTERS.map(|at| plain.texel(at, 0)),
        [0x001F, 0x03E0, 0x7C00, BLACK]
    );
}

#[test]
fn uvs_outside_the_image_repeat_it() {
    for cooked in both_ways(&mapped(quarters(), |uv| uv * 3.0 - 7.5)) {
        for (x, y) in (0..36).map(|at| (at % 6, at / 6)) {
            let wanted = [BLACK, BLUE, GREEN, RED][x % 2 + y % 2 * 2];
            assert_eq!(
                cooked.texel([x, y].map(|cell| (cell as f32 + 0.5) / 6.0), 0),
                wanted
            );
        }
    }
}

#[test]
fn repeats_cost_texels_only_within_one_triangle() {
    let tiled = |cells: u32| {
        let mut scene = panel(cells, material(Some(quarters())));
        scene.meshes[0]
            .vertices
            .iter_mut()
            .for_each(|vertex| vertex.uv *= 20.0);
        cook(&scene, |_| {})
    };
    assert_eq!(tiled(20).model().textures().next().unwrap().width, 64);
    assert!(!tiled(20).warns_of("blurred"));
}

/// The length of the edges that have only one triangle.
fn border(cooked: &CookOutput) -> f32 {
    let (model, vertices) = (cooked.model(), cooked.vertices(0, 0.0));
    let corners = (0..model.triangle_count()).map(|index| model.triangle(index).idx);
    let edges: HashSet<_> = corners
        .flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)])
        .collect();
    let open = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a)));
    open.map(|&(a, b)| vertices[usize::from(a)].distance(vertices[usize::from(b)]))
        .sum()
}

#[test]
fn a_floor_is_cut_until_its_tiles_are_sharp() {
    for (repeats, first, plain) in [
        (Vec2::splat(8.0), 0.0, false),
        (Vec2::splat(8.0), 0.0, true),
        (Vec2::splat(32.0), -16.0, false),
        (Vec2::new(-13.3, 7.6), 0.37, false),
        (Vec2::new(50.0, 1.0), 0.0, false),
    ] {
        let mut scene = panel(1, material(Some(quarters())));
        for vertex in &mut scene.meshes[0].vertices {
            vertex.uv = vertex.uv * repeats + first;
        }
        let cooked = cook(&scene, |o| o.plain = plain);
        assert!(!cooked.warns_of("blurred"), "{repeats}");
        assert!(
            (border(&cooked) - 160.0).abs() < 0.1,
            "a crack at {repeats}"
        );
        for share in (0..300).map(|at| (Vec2::new(0.7549, 0.5698) * at as f32 + 0.013).fract()) {
            // In texels of the image. All but the two beside a change of colour must be pure.
            let at = (share * repeats + first).fract_gl() * 64.0;
            if (at % 32.0 - 16.0).abs().max_element() < 14.0 {
                let wanted = [RED, GREEN, BLUE, BLACK][at.x as usize / 32 + at.y as usize / 32 * 2];
                assert_eq!(cooked.texel(share.into(), 0) | 0x8000, wanted, "{repeats}");
            }
        }
    }
}

#[test]
fn cuts_stay_within_the_budgets_and_warn_if_they_are_too_few() {
    let mut scene = panel(1, material(Some(quarters())));
    for vertex in &mut scene.meshes[0].vertices {
        vertex.uv *= 32.0;
    }
    let roomy = cook(&scene, |o| o.max_vertices = 100);
    assert!((50..=100).contains(&roomy.report.vertices) && !roomy.warns_of("blurred"));
    let tight = cook(&scene, |o| o.max_triangles = NonZeroUsize::new(20));
    assert!((3..=20).contains(&tight.report.triangles) && tight.warns_of("blurred"));
    let small = cook(&scene, |o| o.max_bytes = 3000);
    assert!(small.report.bytes.resident <= 3000 && small.report.error.max < 0.05);
}

#[test]
fn a_barrel_is_cut_without_cracks_but_a_rope_that_stretches_is_not_cut() {
    let wrapped = |bones: usize| {
        let mut scene = limbs(1, bones, [6, 1]);
        for vertex in &mut scene.meshes[0].vertices {
            vertex.uv = vertex.uv * Vec2::new(1.0, 20.0) + Vec2::Y * vertex.uv.x * 0.7;
        }
        scene
    };
    let [whole, cut] = [12, 1024].map(|most| cook(&wrapped(1), |o| o.max_vertices = most));
    assert!(whole.warns_of("blurred") && !cut.warns_of("blurred"));
    assert!((border(&cut) - border(&whole)).abs() < 0.1);
    let rope = cook(&wrapped(2), |_| {});
    assert!(rope.report.vertices == 12 && rope.warns_of("blurred"));
}

#[test]
fn a_texture_is_cropped_and_pixel_art_is_kept_texel_for_texel() {
    let level = |x: u32, y: u32| (x * 7 + y * 3) % 13 * 2;
    let art = RgbaImage::from_fn(256, 256, |x, y| {
        Rgba([(level(x, y) * 255).div_ceil(31) as u8, 0, 0, 255])
    });
    let cooked = cook(&mapped(art, |uv| (uv * 16.0 + 32.0) / 256.0), |_| {});
    let image = cooked.model().textures().next().unwrap();
    assert_eq!(
        (image.width, image.height, image.depth),
        (16, 16, TextureDepth::Four)
    );
    for (x, y) in (0..256).map(|at| (at % 16, at / 16)) {
        let index = image.texels[(y * 8 + x / 2) as usize] >> (x % 2 * 4) & 15;
        assert_eq!(
            u32::from(image.palette[usize::from(index) * 2]),
            level(x + 32, y + 32)
        );
    }
}

#[test]
fn shrinking_averages_light_and_not_its_encoding() {
    let stripes = RgbaImage::from_fn(1024, 1024, |x, _| Rgba([(x % 2 * 255) as u8, 0, 0, 255]));
    // Half of full light is 188 in sRGB, which is 23 of 31. Averaging the bytes would give 16.
    assert_eq!(
        cook(&mapped(stripes, |uv| uv), |_| {}).texel([0.5, 0.5], 0) & 31,
        23
    );
}

#[test]
fn alpha_makes_holes_or_blends_as_the_material_says() {
    let alphas = [255, 128, 0, 255];
    let mut image = quarters();
    image
        .enumerate_pixels_mut()
        .for_each(|(x, y, pixel)| pixel[3] = alphas[(x / 32 + y / 32 * 2) as usize]);
    let cases = [
        (Alpha::Opaque, None, [RED, GREEN, BLUE, BLACK]),
        (Alpha::Cutout(0.6), None, [RED, 0, 0, BLACK]),
        (
            Alpha::Blend,
            Some(Blend::Average),
            [0x001F, GREEN, 0, 0x0400],
        ),
        (
            Alpha::Additive,
            Some(Blend::Add),
            [RED, 0x8000 | 23 << 5, 0, 0],
        ),
    ];
    for (alpha, blend, texels) in cases {
        for cooked in both_ways(&panel(
            8,
            Material {
                alpha,
                ..material(Some(image.clone()))
            },
        )) {
            assert_eq!(QUARTERS.map(|at| cooked.texel(at, 0)), texels, "{alpha:?}");
            let model = cooked.model();
            assert_eq!(
                model
                    .textures_at(VramPoint::new(0, 0))
                    .unwrap()
                    .binding(&model, 0)
                    .unwrap()
                    .blend,
                blend
            );
        }
    }
}

#[test]
fn flat_and_vertex_colours_become_textures() {
    let mut scene = panel(
        8,
        Material {
            colour: Vec4::new(1.0, 0.0, 0.0, 1.0),
            ..material(None)
        },
    );
    for cooked in both_ways(&scene) {
        assert!(cooked.texel([0.3, 0.6], 0) == RED && cooked.report.bytes.vram <= 64);
    }
    scene.meshes[0]
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex.colour.x = vertex.uv.x);
    for cooked in both_ways(&scene) {
        // 0.1, 0.5 and 0.9 of full light.
        for (x, wanted) in [(0.1, 11), (0.5, 23), (0.9, 30)] {
            assert!((cooked.texel([x, 0.4], 0) & 31).abs_diff(wanted) <= 1);
        }
    }
}

#[test]
fn each_skin_has_its_own_colours_and_equal_skins_share() {
    let mut scene = mapped(quarters(), |uv| uv);
    scene.materials.push(material(Some(
        image::imageops::flip_horizontal(&quarters()),
    )));
    scene.skins = vec![vec![0], vec![1], vec![0]];
    for cooked in both_ways(&scene) {
        assert_eq!(
            (cooked.model().skin_count(), cooked.report.textures),
            (3, 2)
        );
        assert_eq!(
            [0, 1].map(|skin| cooked.texel(QUARTERS[0], skin)),
            [RED, GREEN]
        );
    }
    assert_eq!(
        cook(&scene, |o| o.skins = vec![1]).texel(QUARTERS[0], 0),
        GREEN
    );
}

#[test]
fn dithering_keeps_a_colour_that_lies_between_two_steps() {
    let ramp = RgbaImage::from_fn(64, 64, |x, _| Rgba([100 + (x / 4) as u8, 0, 0, 255]));
    let scene = mapped(ramp, |uv| uv);
    let miss = |dither: bool| {
        let cooked = cook(&scene, |o| o.dither = dither);
        let column: u16 = (0..40)
            .map(|y| cooked.texel([10.0 / 64.0, (y as f32 + 0.5) / 40.0], 0) & 31)
            .sum();
        (f32::from(column) / 40.0 - 102.0 / 255.0 * 31.0).abs()
    };
    assert!(
        miss(true) < 0.2 && miss(false) > 0.35,
        "{} and {}",
        miss(true),
        miss(false)
    );
}

#[test]
fn a_plain_file_has_no_more_textures_than_the_original_engine_takes() {
    let flat = |index: usize| {
        let texel =
            |x: u32, y: u32| image::Rgba([index as u8 * 5, (x * 4) as u8, (y * 4) as u8, 255]);
        figures::material(Some(image::RgbaImage::from_fn(64, 64, texel)))
    };
    // More materials than that, and one image that would fill more textures than that.
    let mut many = figures::panel(5, flat(0));
    many.materials = (0..50).map(flat).collect();
    many.skins = vec![(0..50).collect()];
    for (index, triangle) in many.meshes[0].triangles.iter_mut().enumerate() {
        triangle.material_index = index;
    }
    let noise = |x: u32, y: u32| image::Rgba([(x * y) as u8, (x ^ y) as u8, 0, 255]);
    let large = figures::panel(
        8,
        figures::material(Some(image::RgbaImage::from_fn(512, 512, noise))),
    );
    for scene in [many, large] {
        let cooked = cook(&scene, |o| (o.plain, o.max_vram) = (true, Some(300_000)));
        assert!(cooked.report.textures <= 32, "{}", cooked.report);
    }
}
