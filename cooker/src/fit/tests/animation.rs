use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use hmd8::BoneId;

use super::figures::{clip, limbs, material, panel, sway};
use super::*;
use crate::fit::AnimKind;
use crate::scene::{self, Channel, MeshTrack};

const KINDS: [AnimKind; 2] = [AnimKind::Palette, AnimKind::Tracks];

fn swaying(frames: usize) -> Scene {
    let mut scene = limbs(1, 4, [6, 12]);
    sway(&mut scene, frames);
    scene
}

fn cook_as(scene: &Scene, kind: AnimKind, error: f32) -> CookOutput {
    cook(scene, |o| {
        (o.anim, o.anim_error, o.no_helper_bones) = (Some(kind), Some(error), true)
    })
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| a.distance(*b))
        .fold(0.0, f32::max)
}

#[test]
fn both_kinds_keep_the_error_between_keys_and_spend_what_it_allows() {
    let scene = swaying(61);
    for kind in KINDS {
        let mut bytes = usize::MAX;
        for error in [0.2, 0.5, 2.0] {
            let cooked = cook_as(&scene, kind, error);
            let reached = animation_error(&scene, &cooked);
            assert!(
                reached <= error && reached > error * 0.4,
                "{kind:?}: {reached} of {error}"
            );
            let reported = cooked.report.anim_error;
            assert!(
                (reached * 0.9..=error).contains(&reported),
                "{kind:?}: {reported} for {reached}"
            );
            assert!(cooked.report.bytes.animation < bytes);
            bytes = cooked.report.bytes.animation;
        }
    }
}

#[test]
fn a_wheel_that_turns_a_quarter_each_frame_keeps_the_error() {
    let mut scene = panel(1, material(None));
    let spin = clip(&scene, 13, true, |_, phase, local| {
        local.rotation = Quat::from_rotation_x(phase * 3.0 * TAU)
    });
    scene.clips.push(spin);
    for kind in KINDS {
        assert!(
            animation_error(&scene, &cook_as(&scene, kind, 1.0)) <= 1.0,
            "{kind:?}"
        );
    }
}

#[test]
fn a_long_chain_keeps_an_error_below_the_rounding_of_a_hierarchy() {
    let mut scene = limbs(1, 20, [4, 40]);
    let coil = clip(&scene, 41, false, |_, phase, local| {
        local.rotation = Quat::from_rotation_z(2.0 + phase * 0.1) * Quat::from_rotation_x(0.1)
    });
    scene.clips.push(coil);
    let cooked = cook_as(&scene, AnimKind::Tracks, 0.05);
    let error = animation_error(&scene, &cooked);
    assert!(error <= 0.05, "{error}");
    assert!(cooked.warns_of("apart from their parents"));
}

#[test]
fn a_breath_that_is_smaller_than_the_error_still_shows() {
    let mut scene = panel(1, material(None));
    let breath = clip(&scene, 61, true, |_, phase, local| {
        local.translation.x = (phase * TAU).sin() * 0.25
    });
    scene.clips.push(breath);
    for kind in KINDS {
        let cooked = cook_as(&scene, kind, 1.0);
        assert!(
            furthest(&cooked.vertices(0, 0.25), &cooked.vertices(0, 0.75)) > 0.3,
            "{kind:?}"
        );
    }
}

#[test]
fn loops_close_even_if_their_source_does_not() {
    let mut scene = swaying(31);
    let drift = clip(&scene, 31, true, |_, phase, local| {
        local.rotation = Quat::from_rotation_y(phase * 0.1)
    });
    scene.clips.push(drift);
    for kind in KINDS {
        let cooked = cook_as(&scene, kind, 1.0);
        assert!(cooked.warns_of("clip1") && !cooked.warns_of("clip0"));
        for clip in 0..2 {
            assert!(furthest(&cooked.vertices(clip, 0.0), &cooked.vertices(clip, 1.0)) < 0.02);
        }
    }
}

#[test]
fn equal_clips_are_stored_once() {
    let mut scene = swaying(61);
    for kind in KINDS {
        scene.clips.truncate(1);
        let once = cook_as(&scene, kind, 0.5).report.bytes.resident;
        scene.clips.push(scene::Clip {
            name: "again".into(),
            ..scene.clips[0].clone()
        });
        assert!(cook_as(&scene, kind, 0.5).report.bytes.resident < once + 64);
    }
}

#[test]
fn a_clip_too_long_for_one_set_of_tracks_keeps_its_error_in_pieces() {
    let mut scene = limbs(1, 3, [4, 6]);
    scene
        .clips
        .push(clip(&scene, 1400, false, |bone, phase, local| {
            local.rotation =
                Quat::from_rotation_x((phase * 1399.0 * 0.7 + bone as f32).sin() * 0.2);
        }));
    let cooked = cook(&scene, |o| o.no_helper_bones = true);
    let error = animation_error(&scene, &cooked);
    assert!(error <= 1.0 && cooked.report.warnings.is_empty(), "{error}");

    // The pieces' keys are checked at load, as any others are.
    let table = cooked
        .bytes
        .windows(6)
        .position(|at| at == [0x77, 0x05, 23, 0, 0, 0]);
    let mut damaged = cooked.bytes.clone();
    damaged[table.expect("1399 frames, then the first of 11 pieces") + 2 + 4 * 10 + 2] = 0x7F;
    assert!(Model::from_bytes(&damaged).is_err());
}

#[test]
fn a_clip_past_the_formats_limits_is_resampled_or_refused() {
    let scene = swaying(3000);
    for (kind, plain) in [(AnimKind::Palette, false), (AnimKind::Tracks, true)] {
        let cook = |scene, change: &dyn Fn(&mut FitOptions)| {
            try_cook(
                scene,
                &FitOptions {
                    plain,
                    anim: Some(kind),
                    ..options(change)
                },
            )
        };
        let cooked = cook(&scene, &|_| {}).unwrap();
        assert!(
            cooked.warns_of("are over 1.00%") && cooked.warns_of("51.1 s"),
            "{kind:?}"
        );
        assert_eq!(cooked.warns_of("at most 512 keys"), plain);
        let model = cooked.model();
        if plain {
            assert_eq!(model.clip_hold_ticks(0_usize), 1022);
        } else {
            assert_eq!(model.clip(0_usize).unwrap().duration().0 / 1000, 99_966);
        }
        let refused = cook(&scene, &|o| o.anim_error = Some(1.0)).unwrap_err();
        let error: f32 = suggested(&refused.to_string(), "--anim-error");
        let report = cook(&scene, &|o| o.anim_error = Some(error))
            .unwrap()
            .report;
        assert!(report.anim_error <= error);
    }
}

#[test]
fn more_bones_than_tracks_hold_are_reduced() {
    let mut scene = limbs(65, 4, [3, 4]);
    sway(&mut scene, 5);
    let cooked = cook(&scene, |o| o.anim = Some(AnimKind::Tracks));
    assert!(cooked.model().tracks().unwrap().model.bone_count() <= 255);
    let plain = cook(&scene, |o| {
        (o.anim, o.plain) = (Some(AnimKind::Tracks), true)
    });
    assert!(plain.model().tracks().unwrap().model.bone_count() <= 80 && plain.warns_of("80 bones"));
}

#[test]
fn a_bone_that_grows_from_nothing_plays_through_palettes() {
    let mut scene = panel(1, material(None));
    let grow = clip(&scene, 11, false, |_, phase, local| {
        local.scale = Vec3::new(1.0, 1.5, 3.0) * phase
    });
    scene.clips.push(grow);
    let cooked = cook(&scene, |_| {});
    for phase in [0.0, 0.5, 1.0] {
        let far = cooked
            .vertices(0, phase)
            .into_iter()
            .fold(Vec3::ZERO, Vec3::max);
        assert!(
            far.abs_diff_eq(Vec3::new(0.0, 30.0, 120.0) * phase, 0.4),
            "{far} at {phase}"
        );
    }
    assert!(
        refusal(&scene, |o| (o.anim, o.anim_error) =
            (Some(AnimKind::Tracks), Some(1.0)))
        .contains("cannot scale")
    );
}

#[test]
fn a_scaled_and_mirrored_armature_plays_through_tracks() {
    let mut scene = swaying(31);
    let scale = Vec3::new(-0.01, 0.01, 0.01);
    scene.bones[0].rest.scale = scale;
    scene.clips[0].bones[0]
        .0
        .iter_mut()
        .for_each(|frame| (frame.scale, frame.translation) = (scale, Vec3::ZERO));
    let cooked = cook_as(&scene, AnimKind::Tracks, 0.2);
    assert!((cooked.report.size - 0.6).abs() < 1e-3);
    assert!(*distances(&scene, &cooked, &[(0, 0.3)]).last().unwrap() < 0.006);
}

#[test]
fn visibility_and_morph_keys_play() {
    let mut scene = panel(1, material(None));
    scene.meshes[0].morphs.push(scene::Morph {
        name: "bulge".into(),
        offsets: vec![(0, Vec3::X * 10.0)],
    });
    let mut played = clip(&scene, 11, false, |_, _, local| {
        local.rotation = Quat::from_rotation_z(TAU / 4.0)
    });
    played.meshes.push(MeshTrack {
        uv_offset: None,
        mesh: 0,
        visible: Channel::from_frames((0..11).map(|frame| frame < 8)),
        morph_weights: vec![Channel::from_frames(
            (0..11).map(|frame| (frame as f32 / 10.0).powi(2)),
        )],
    });
    scene.clips.push(played);
    for kind in KINDS {
        let cooked = cook_as(&scene, kind, 0.5);
        let bulge = cooked
            .vertices(0, 0.6)
            .iter()
            .map(|at| at.y)
            .fold(0.0, f32::max);
        assert!((bulge - 3.6).abs() < 0.2, "{bulge}");
        assert_eq!(
            [0.79, 0.81].map(|phase| cooked.vertices(0, phase).len()),
            [4, 0]
        );
    }
}

#[test]
fn root_motion_travels_and_turns_as_the_source_does() {
    // Three quarters of a circle to the left, of radius 100, gathering speed and climbing.
    let travel = |phase: f32| {
        let yaw = phase * phase * 0.75 * TAU;
        let offset = Vec3::new(yaw.sin() * 100.0, (1.0 - yaw.cos()) * 100.0, phase * 20.0);
        scene::RootMotion { offset, yaw }
    };
    let mut scene = swaying(121);
    let frames = (0..121).map(|frame| travel(frame as f32 / 120.0));
    scene.clips[0].root_motion = Some(Channel::from_frames(frames));
    let cooked = cook_as(&scene, AnimKind::Tracks, 0.5);
    let (model, mut player) = (cooked.model(), hmd8::Player::new(hmd8::ClipId(0)));
    let (mut offset, mut yaw) = (Vec3::ZERO, 0.0);
    for step in 1..40 {
        let motion = player.advance(&model, hmd8::Micros(100_000)).root_motion();
        let hmd8::math::Vec3 { x, y, z } = motion.offset;
        let [ahead, up, right] = [x, y, z].map(|inches| inches.to_num::<f32>());
        offset += Quat::from_rotation_z(yaw) * Vec3::new(ahead, -right, up);
        yaw += f32::from(motion.yaw.0 as i16) / 65536.0 * TAU;
        // The error is 0.3 inches, which as a turn is 0.01 at half the model's size.
        let wanted = travel(step as f32 / 40.0);
        assert!(
            offset.distance(wanted.offset) < 0.35 && (yaw - wanted.yaw).abs() < 0.01,
            "{offset} and {yaw} for {wanted:?}"
        );
    }
}

#[test]
fn a_jerk_between_two_palette_times_is_shared_by_both() {
    // A palette's times are 255ths, so frame 50 of 100 is halfway between two. A blend of the
    // source's poses at those would miss its peak by 0.196 of the 3.2 inches, or 1.57% of 40.
    let mut scene = panel(1, material(None));
    let jerk = clip(&scene, 101, false, |_, phase, local| {
        local.translation.x = if phase == 0.5 { 3.2 } else { 0.0 }
    });
    scene.clips.push(jerk);
    let cooked = cook_as(&scene, AnimKind::Palette, 1.0);
    assert!(animation_error(&scene, &cooked) <= 1.0);
    assert!(cooked.vertices(0, 0.5)[0].x > 2.8);
}

#[test]
fn the_jaw_opens_as_the_source_says() {
    let mut scene = swaying(40);
    let open = Quat::from_rotation_y(0.4);
    scene.jaw = Some(scene::Jaw { bone: 2, open });
    let mut speaking = scene.clone();
    speaking.clips[0].bones[2]
        .0
        .iter_mut()
        .for_each(|frame| frame.rotation *= open);
    let tip: Vec<Vec3> = source_triangles(&speaking, 0, 0.5)
        .into_iter()
        .flatten()
        .collect();
    for kind in KINDS {
        let cooked = cook_as(&scene, kind, 0.2);
        let miss = |mouth| {
            let played = cooked.vertices_of(cooked.model().body_variant(0), (0, 0.5), mouth);
            played
                .iter()
                .flatten()
                .map(|at| at.distance(tip[0]))
                .fold(f32::MAX, f32::min)
        };
        assert!(
            miss(64) < 0.15 && miss(0) > 2.0,
            "{kind:?}: {} and {}",
            miss(64),
            miss(0)
        );
    }
}

#[test]
fn hitboxes_attachments_and_events_land_where_the_source_has_them() {
    let mut scene = swaying(11);
    scene.hitboxes.push(scene::Hitbox {
        bone: 2,
        group: 1,
        min: Vec3::new(-1.0, -2.0, -3.0),
        max: Vec3::new(4.0, 5.0, 6.0),
    });
    let to_bone =
        Affine3A::from_rotation_translation(Quat::from_rotation_z(1.0), Vec3::new(1.0, 2.0, 3.0));
    scene.attachments.push(scene::Attachment {
        name: "muzzle".into(),
        bone: 3,
        to_bone,
    });
    scene.clips[0].events.push(scene::Event {
        phase: 0.25,
        name: "step".into(),
        options: "left".into(),
    });
    let cooked = cook_as(&scene, AnimKind::Tracks, 0.2);
    let (model, mut scratch) = (cooked.model(), [Affine::IDENTITY; 8]);
    let (pose, wanted) = (
        model
            .pose_at(0_usize, Phase(0x8000), 0, &mut scratch)
            .unwrap(),
        source_pose(&scene, 0, 0.5),
    );
    let place = |bone: BoneId, local: [i16; 3]| {
        cooked
            .to_source()
            .transform_point3(IVec3::from(pose.bone(bone, false, 0).apply(local)).as_vec3())
    };
    let hitbox = model.hitbox(0);
    assert!(
        place(hitbox.bone, hitbox.bbmax)
            .distance(wanted[2].transform_point3(scene.hitboxes[0].max))
            < 0.15
    );
    let (bone, frame) = model
        .attachment(model.find_attachment("muzzle").unwrap())
        .unwrap();
    let ahead = frame
        .apply([1 << model.unit_shift(), 0, 0])
        .map(|value| value as i16);
    assert!(place(bone, ahead).distance((wanted[3] * to_bone).transform_point3(Vec3::X)) < 0.15);
    let event = model.clip(0_usize).unwrap().events().next().unwrap();
    assert_eq!(
        (event.phase, model.event_options(event)),
        (Phase(0x4000), "left")
    );
}

#[test]
fn an_unturned_attachment_holds_things_upright_and_at_their_size_in_any_source_space() {
    use scene::Handedness::{Left, Right};
    for (up, forward, handedness) in [
        (Vec3::Z, Vec3::X, Right),
        (Vec3::Y, Vec3::Z, Right),
        (Vec3::Y, Vec3::NEG_Z, Left),
    ] {
        let mut scene = limbs(1, 4, [6, 12]);
        (scene.space.up, scene.space.forward, scene.space.handedness) = (up, forward, handedness);
        scene.attachments.push(scene::Attachment {
            name: "grip".into(),
            bone: 0,
            to_bone: Affine3A::IDENTITY,
        });
        // Its bone grows, which the stored matrices make room for.
        sway(&mut scene, 2);
        let grown = scene::Transform {
            scale: Vec3::splat(3.0),
            ..scene::Transform::IDENTITY
        };
        scene.clips[0].bones[0] = Channel(vec![scene::Transform::IDENTITY, grown]);
        scene.clips[0].looping = false;

        let cooked = cook_as(&scene, AnimKind::Palette, 1.0);
        let model = cooked.model();
        let posture = model.posture_at(0_usize, Phase::START, 0, &mut []).unwrap();
        let figure = hmd8::Figure::new(&model, &posture, Default::default());
        for held in [figure.attachment(0.into()), figure.bone(BoneId(0))] {
            let rows = held.unwrap().rotation.to_q12();
            let identity = hmd8::math::Rotation::IDENTITY.to_q12();
            assert!(
                rows.as_flattened()
                    .iter()
                    .zip(identity.as_flattened())
                    .all(|(a, b)| a.abs_diff(*b) < 8),
                "{rows:?}"
            );
        }
    }
}

#[test]
fn a_part_that_is_switched_by_its_scale_is_hidden_and_never_shrinks() {
    let scene = crate::import::tests::stored("gltf-scale-to-hide/swap.glb", &[]).scene;
    let cooked = cook(&scene, |_| {});
    for step in 0..=100 {
        let shown = cooked.vertices(0, step as f32 / 100.0);
        let top = shown.iter().map(|vertex| vertex.y).fold(0.0, f32::max);
        assert!(
            (top - 1.5).abs() < 0.005 && shown.len() == 16,
            "{step}: {top} of {}",
            shown.len()
        );
    }
}
