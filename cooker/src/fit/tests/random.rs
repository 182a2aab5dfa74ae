//! Cooks random valid scenes with random options.

use std::num::NonZeroUsize;

use glam::Quat;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::figures::{limbs, material, sway};
use super::*;
use crate::fit::AnimKind;
use crate::scene::{self, Alpha};

/// A kind of damage, where it is done, and how much.
type Change = (u8, usize, [f32; 3]);

fn apply(scene: &mut Scene, (kind, at, amount): Change) {
    let (amount, bone) = (Vec3::from(amount), at % scene.bones.len());
    let mesh = &mut scene.meshes[at % 2];
    let vertex = at % mesh.vertices.len();
    let frames = &mut scene.clips[0].bones[bone].0;
    let frame = at % frames.len();
    match kind {
        0 => mesh.vertices[vertex].position = amount,
        1 => mesh
            .vertices
            .iter_mut()
            .for_each(|vertex| vertex.position *= amount),
        2 => mesh.vertices[vertex].uv = amount.xy(),
        3 => mesh.vertices[vertex].colour = amount.extend(amount.x),
        4 => mesh.triangles.extend((0..30).map(|step| scene::Triangle {
            corners: [1, 2, 5].map(|stride| ((at + step * stride) % mesh.vertices.len()) as u32),
            material_index: 1,
        })),
        5 => scene.bones[bone].rest.scale = amount,
        6 => frames.iter_mut().for_each(|frame| frame.scale = amount),
        7 => frames[frame].scale = amount,
        8 => frames[frame].translation = amount,
        9 => frames[frame].rotation = Quat::from_rotation_x(amount.x),
        10 => mesh.joints[bone].inverse_bind = Affine3A::from_scale(amount),
        11 => {
            scene.jaw = Some(scene::Jaw {
                bone,
                open: Quat::from_rotation_y(amount.x),
            })
        }
        12 => scene.hitboxes.push(scene::Hitbox {
            bone,
            group: 0,
            min: -amount.abs(),
            max: amount.abs(),
        }),
        13 => scene.attachments.push(scene::Attachment {
            name: "at".into(),
            bone,
            to_bone: Affine3A::from_scale(amount),
        }),
        14 => {
            scene.materials[at % 2].alpha =
                [Alpha::Cutout(amount.x), Alpha::Blend, Alpha::Additive][at % 3]
        }
        _ => scene.materials[at % 2].two_sided = true,
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(60, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_scene_is_refused_or_meets_its_budgets(
        changes in prop::collection::vec(
            (0..16_u8, 0..1000_usize, prop::array::uniform3(prop::sample::select(
                vec![0.0, 0.0, 1.0, 1.0, -1.0, 0.3, 3.0, 1e-7, -2e3, 1e12, 3e38_f32],
            ))),
            1..5,
        ),
        (vertices, bones, bytes, vram) in (3..150_usize, 0..8_usize, 500..9000_usize, 100..9000_usize),
        (anim, plain) in (prop::sample::select(vec![None, Some(AnimKind::Palette), Some(AnimKind::Tracks)]), any::<bool>()),
    ) {
        let mut scene = limbs(2, 3, [5, 7]);
        sway(&mut scene, 6);
        scene.materials.push(material(None));
        scene.skins = vec![vec![0, 1], vec![1, 1]];
        changes.into_iter().for_each(|change| apply(&mut scene, change));
        let options = options(|o| {
            (o.max_vertices, o.max_bones, o.max_bytes) = (vertices, NonZeroUsize::new(bones), bytes);
            (o.max_vram, o.anim, o.plain) = (Some(vram), anim, plain);
        });
        match try_cook(&scene, &options) {
            Ok(CookOutput { report, .. }) => {
                prop_assert!(report.vertices <= vertices && (bones == 0 || report.bones <= bones), "{report}");
                prop_assert!(report.bytes.resident <= bytes && report.bytes.vram <= vram, "{report}");
                prop_assert!(report.error.max.is_finite() && report.anim_error.is_finite(), "{report}");
            }
            Err(error) => prop_assert!(matches!(error, FitError::Unfit(_) | FitError::OverBudget(_)), "{error}"),
        }
    }
}
