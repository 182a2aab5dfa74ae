//! Kinds of model that are easy to break while the mean error stays small.

use std::f32::consts::TAU;
use std::num::NonZeroUsize;

use glam::{Quat, Vec4};
use image::{Rgba, RgbaImage};

use super::figures::{clip, cubes, limbs, material, panel, sway};
use super::*;
use crate::scene::{Alpha, Channel, Influence, Material, MeshTrack, Morph};

#[test]
fn a_second_layer_on_the_same_triangles_does_not_stop_simplification() {
    let single = limbs(1, 2, [24, 40]);
    let mut layered = single.clone();
    layered.materials.push(Material {
        alpha: Alpha::Blend,
        ..material(None)
    });
    layered.skins[0].push(1);
    let mut layer = layered.meshes[0].clone();
    layer
        .triangles
        .iter_mut()
        .for_each(|triangle| triangle.material_index = 1);
    layered.meshes.push(layer);

    let [single, layered] =
        [single, layered].map(|scene| cook(&scene, |o| o.max_vertices = 300).report);
    assert!(layered.vertices > 280, "{}", layered.vertices);
    assert!(
        layered.error.max < single.error.max * 2.0,
        "{:?}",
        layered.error
    );
}

#[test]
fn debris_that_coincides_at_rest_is_kept() {
    // More bones than matching can tell apart by its bits.
    let mut scene = cubes(&[Vec3::ZERO; 140]);
    scene
        .clips
        .push(clip(&scene, 11, false, |bone, phase, local| {
            let heading = Vec2::from_angle(bone as f32 * 2.4);
            local.translation = heading.extend(bone as f32 / 140.0) * 100.0 * phase;
        }));
    let cooked = cook(&scene, |o| o.max_vertices = 1104);
    let distances = distances(&scene, &cooked, &[(0, 1.0)]);
    // Each of the ten-inch cubes is there, though a few lack a corner.
    assert_eq!((cooked.report.vertices, cooked.report.bones), (1104, 140));
    assert!(distances[distances.len() - 1] < 5.0 && distances[distances.len() / 2] < 0.5);
}

#[test]
fn a_part_between_two_bones_stays_between_them_although_one_spins() {
    let mut scene = cubes(&[Vec3::ZERO; 2]);
    scene.meshes.truncate(1);
    for vertex in &mut scene.meshes[0].vertices {
        vertex.influences[..2]
            .copy_from_slice(&[0, 1].map(|joint| Influence { joint, weight: 0.5 }));
    }
    scene
        .clips
        .push(clip(&scene, 21, false, |bone, phase, local| {
            local.translation =
                [Vec3::new(0.0, -20.0, 10.0), Vec3::new(0.0, 20.0, 30.0)][bone] * phase;
        }));
    scene
        .clips
        .push(clip(&scene, 21, false, |bone, phase, local| {
            local.rotation = Quat::from_rotation_z(bone as f32 * phase * TAU);
        }));
    let cooked = cook(&scene, |_| {});
    for corner in cooked.vertices(0, 0.5) {
        let from_centre = (corner - Vec3::Z * 10.0).abs();
        assert!(from_centre.abs_diff_eq(Vec3::splat(5.0), 0.15), "{corner}");
    }
    // Blending shrinks the cube to a line at half a turn, which no one bone can do.
    assert!(
        cooked.warns_of("in clip clip1, since the source blends bones there"),
        "{:?}",
        cooked.report.warnings
    );
}

#[test]
fn a_joint_that_whirls_in_one_clip_keeps_its_helper_and_the_error() {
    let mut scene = limbs(1, 2, [8, 40]);
    for (frames, from, sweep) in [(9, -1.2, 2.4), (50, 0.0, 3.0 * TAU)] {
        scene
            .clips
            .push(clip(&scene, frames, false, |bone, phase, local| {
                local.rotation = Quat::from_rotation_y(bone as f32 * (from + phase * sweep));
            }));
    }
    let report = cook(&scene, |o| o.anim = Some(crate::AnimKind::Tracks)).report;
    assert_eq!(report.bones, 3);
    assert!(report.anim_error <= 1.0, "{}", report.anim_error);
}

#[test]
fn a_flat_colour_survives_beside_a_texture_of_many() {
    let warm = |x: u32, y: u32| Rgba([128 + x as u8, 60 + y as u8, (x * y % 90) as u8, 255]);
    let mut scene = panel(24, material(Some(RgbaImage::from_fn(128, 128, warm))));
    scene.materials.push(Material {
        colour: Vec4::new(0.0, 0.0, 1.0, 1.0),
        ..material(None)
    });
    scene.skins[0].push(1);
    let mut button = cubes(&[Vec3::Z * 50.0]).meshes.remove(0);
    button
        .triangles
        .iter_mut()
        .for_each(|triangle| triangle.material_index = 1);
    scene.meshes.push(button);

    let cooked = cook(&scene, |o| (o.max_vertices, o.max_vram) = (100, Some(2000)));
    let blue = (0x8000_u16 | 31 << 10).to_le_bytes();
    let has_blue = |image: hmd8::TextureImage| image.palette.chunks(2).any(|colour| colour == blue);
    assert!(cooked.model().textures().any(has_blue));
}

#[test]
fn morphs_count_against_the_vertices() {
    let mut scene = limbs(1, 2, [16, 30]);
    let mesh = &mut scene.meshes[0];
    let vertices = mesh.vertices.len() as u32;
    mesh.morphs.extend((1..=30).map(|morph| {
        Morph {
            name: format!("morph{morph}"),
            offsets: (0..vertices)
                .map(|vertex| (vertex, Vec3::X * morph as f32 / 30.0))
                .collect(),
        }
    }));
    let mut played = clip(&scene, 31, false, |_, _, _| {});
    let pulse = |morph| Channel::from_frames((0..31).map(move |frame| f32::from(frame == morph)));
    played.meshes.push(MeshTrack {
        uv_offset: None,
        mesh: 0,
        visible: Channel::from_frames([true]),
        morph_weights: (0..30).map(pulse).collect(),
    });
    scene.clips.push(played);
    let cooked = cook(&scene, |o| o.max_bytes = 30_000);
    let resident = cooked.report.bytes.resident;
    assert!((25_000..=30_000).contains(&resident), "{resident}");
}

#[test]
fn objects_that_never_move_share_a_bone() {
    let mut scene = cubes(&std::array::from_fn::<_, 20, _>(|at| {
        Vec3::Y * 11.0 * at as f32
    }));
    assert_eq!(cook(&scene, |_| {}).report.bones, 1);

    scene
        .clips
        .push(clip(&scene, 11, false, |bone, phase, local| {
            local.translation.z += if bone == 0 { 30.0 * phase } else { 0.0 };
        }));
    let cooked = cook(&scene, |o| o.keep_bones = vec!["bone7".into()]);
    assert_eq!(cooked.report.bones, 3);
    assert!(cooked.report.error.max < 0.5, "{:?}", cooked.report.error);
}

#[test]
fn a_visible_error_is_explained_and_can_be_made_a_failure() {
    let mut scene = limbs(3, 4, [10, 20]);
    sway(&mut scene, 31);
    let good = cook(&scene, |o| o.max_error = Some(4.0));
    assert!(!good.warns_of("the surface is"));

    let coarse = cook(&scene, |o| o.max_vertices = 12);
    for part in ["near bone bone", "in clip clip0", "of 630 vertices"] {
        assert!(coarse.warns_of(part), "{:?}", coarse.report.warnings);
    }
    let message = refusal(&scene, |o| {
        (o.max_bones, o.max_error) = (NonZeroUsize::new(1), Some(4.0))
    });
    assert!(
        message.starts_with("--max-error 4 is exceeded"),
        "{message}"
    );
}

#[test]
fn the_vram_that_a_refusal_offers_is_the_least_that_works() {
    let scene = cubes(&[Vec3::ZERO]);
    for scene in [scene, limbs(3, 4, [10, 20])] {
        let with = |most| {
            try_cook(
                &scene,
                &options(|o| (o.max_vram, o.max_vertices) = (Some(most), 60)),
            )
        };
        let least: usize = suggested(&with(16).unwrap_err().to_string(), "--max-vram");
        assert!(with(least).is_ok() && with(least - 1).is_err());
    }
}
