//! Source sequences: encodings, includes, blends, deltas and layers.

use std::f32::consts::FRAC_PI_2;

use hmd8_samples::source::{
    Animation, DELTA, Encoding, Model, PLACEHOLDER, POST, Sequence, Storage,
};

use super::source_model::{MDL, arm, files, folder, moving};
use super::*;

#[track_caller]
pub fn assert_hand(scene: &Scene, clip: &str, frame: u8, expected: impl Into<Vec3>) {
    assert_near(
        pose(scene, clip, frame.into())[2].translation,
        expected,
        0.02,
        &format!("the hand in frame {frame} of {clip}"),
    );
}

#[track_caller]
fn assert_swings(scene: &Scene, clip: &str) {
    for frame in 0..=10 {
        let (sin, cos) = (f32::from(frame) * 9.0).to_radians().sin_cos();
        assert_hand(
            scene,
            clip,
            frame,
            [10.0 * cos, 10.0 * sin, 10.0 + f32::from(frame)],
        );
    }
}

pub fn arm_at(height: f32) -> Animation {
    moving(&arm(), 1, [Pose::at(Vec3::Z * height)])
}

/// Adds an animation, and a sequence that plays it.
pub fn add<'a>(
    model: &'a mut Model,
    name: &str,
    flags: u32,
    animation: Animation,
) -> &'a mut Sequence {
    model
        .sequences
        .push(Sequence::new(name, model.animations.len() as i16, flags));
    model.animations.push(animation);
    model.sequences.last_mut().unwrap()
}

/// A file with no mesh whose bones are in another order and case, and that lacks the hand.
fn library(name: &str, clip: &str) -> Model {
    let mut model = Model {
        name: name.into(),
        bones: arm().bones[..2].into(),
        ..Model::default()
    };
    model.bones.insert(
        1,
        hmd8_samples::Bone {
            name: "tail".into(),
            parent: Some(0),
            bind: Pose::at(Vec3::NEG_X),
        },
    );
    model.bones[2].name = "ARM".into();
    let swing = moving(
        &model,
        2,
        arm().animations[1].frames.iter().map(|frame| frame[1]),
    );
    add(&mut model, clip, 0, swing);
    model
}

#[test]
fn every_encoding_gives_the_same_motion() {
    for encoding in [Encoding::RunLength, Encoding::Frames, Encoding::WideFrames] {
        for (section_frames, ani) in [
            (0, false),
            (0, true),
            (3, false),
            (4, true),
            (5, true),
            (10, true),
            (11, false),
        ] {
            let storage = Storage {
                version: 49,
                encoding,
                section_frames,
                ani,
                ..Storage::default()
            };
            let scene = folder(&Model { storage, ..arm() }).scene(&[]);
            assert_swings(&scene, "swing");
            assert_eq!(
                Vec::from_iter(scene.clips.iter().map(|clip| (clip.seconds, clip.looping))),
                [(0.0, true), (0.5, false)]
            );
        }
    }
}

#[test]
fn constant_rotations_decode_whichever_component_is_largest() {
    for encoding in [Encoding::RunLength, Encoding::Frames, Encoding::WideFrames] {
        for turn in 0..8 {
            let mut components =
                [0.8, -0.4, 0.2, 0.4].map(|value| if turn < 4 { value } else { -value });
            components.rotate_right(turn % 4);
            let rotation = Quat::from_array(components);
            let mut model = Model {
                storage: Storage {
                    encoding,
                    ..Storage::default()
                },
                ..arm()
            };
            model.animations[0] = moving(&model, 1, [Pose::default().turned(rotation)]);
            assert_hand(
                &folder(&model).scene(&[]),
                "idle",
                0,
                rotation * Vec3::X * 10.0,
            );
        }
    }
}

#[test]
fn a_missing_ani_names_the_clips_that_it_held() {
    let mut model = Model {
        storage: Storage {
            ani: true,
            ..Storage::default()
        },
        ..arm()
    };
    model.includes.push("models/more.mdl".into());
    let mut files = files(&model);
    files.extend(library("more", "wave").files());
    files.remove("models/test/arm.ani");
    let imported = Folder::new(&files, MDL).load(&[]);
    assert_warns(&imported, &["models/test/arm.ani", "idle, swing"]);
    assert_eq!(clip_names(&imported.scene), ["wave"]);
}

#[test]
fn includes_nest_may_form_a_loop_and_match_bones_by_name() {
    let mut model = arm();
    model.includes = vec!["Models\\First.mdl".into(), "models/gone.mdl".into()];
    model.sequences.push(Sequence {
        name: "wave".into(),
        flags: PLACEHOLDER,
        ..Sequence::default()
    });
    let first = Model {
        name: "first".into(),
        includes: vec!["models/second.mdl".into(), "models/third.mdl".into()],
        ..Model::default()
    };
    let second = Model {
        includes: vec!["models/first.mdl".into(), MDL.into()],
        storage: Storage {
            ani: true,
            ..Storage::default()
        },
        ..library("second", "wave")
    };
    let mut files = files(&model);
    files.extend(
        [first, second, library("third", "IDLE")]
            .iter()
            .flat_map(Model::files),
    );
    let imported = Folder::new(&files, MDL).load(&[]);
    assert_eq!(clip_names(&imported.scene), ["idle", "swing", "wave"]);
    assert_swings(&imported.scene, "wave");
    assert_warns(&imported, &["models/gone.mdl"]);
    assert_eq!(imported.files_read.len(), files.len());
}

#[test]
fn a_file_of_animation_alone_says_how_to_use_it() {
    let mut files = files(&arm());
    files.extend(library("extra", "wave").files());
    Folder::new(&files, "models/extra.mdl").assert_refused(&[], Empty, &["extra.mdl", "--anims"]);
    assert_swings(
        &Folder::new(&files, MDL).scene(&["--anims", "~/models/extra.mdl"]),
        "wave",
    );
}

#[test]
fn clips_are_chosen_by_name_and_only_those_are_decoded() {
    let mut model = Model {
        storage: Storage {
            ani: true,
            ..Storage::default()
        },
        ..arm()
    };
    add(&mut model, "swing_low", 0, arm_at(5.0));
    let mut files = files(&model);
    let chosen = Folder::new(&files, MDL).scene(&[
        "--clips",
        "SWING*,idle",
        "--loop",
        "swing",
        "--once",
        "idle",
    ]);
    assert_eq!(
        Vec::from_iter(chosen.clips.iter().map(|clip| (&*clip.name, clip.looping))),
        [("swing", true), ("swing_low", false), ("idle", false)]
    );

    // The last clip is cut short.
    files.get_mut("models/test/arm.ani").unwrap().pop();
    let folder = Folder::new(&files, MDL);
    folder.assert_refused(&[], Damaged, &["arm.ani"]);
    assert_eq!(clip_names(&folder.scene(&["--clips", "swing"])), ["swing"]);
    assert_eq!(folder.load(&["--no-clips"]).details.clips.len(), 3);
    folder.assert_refused(
        &["--clips", "swign"],
        BadOption,
        &["did you mean \"swing\""],
    );
}

#[test]
fn a_blend_has_its_parameters_at_zero_unless_told_otherwise() {
    let mut model = arm();
    model.pose_parameters = vec![
        ("yaw".into(), [-180.0, 180.0]),
        ("pitch".into(), [0.0, 1.0]),
    ];
    model
        .animations
        .extend([1.0, 2.0, 3.0, 11.0, 12.0, 13.0].map(arm_at));
    model.sequences.push(Sequence {
        name: "aim".into(),
        grid: vec![vec![2, 3, 4], vec![5, 6, 7]],
        ..Sequence::default()
    });
    let folder = folder(&model);
    for (flags, height) in [
        (&[][..], 2.0),
        (&["--blend=pitch=0.5"], 7.0),
        (&["--blend=yaw=90", "--blend=pitch=1"], 12.5),
        (&["--blend=yaw=-999"], 1.0),
    ] {
        assert_hand(&folder.scene(flags), "aim", 0, [10.0, 0.0, height]);
    }
    folder.assert_refused(&["--blend=yaww=1"], BadOption, &["did you mean \"yaw\""]);
}

#[test]
fn a_walk_goes_forwards_unless_told_otherwise() {
    let mut model = arm();
    model.pose_parameters = vec![("move_x".into(), [-1.0, 1.0])];
    model.sequences.push(Sequence {
        name: "run".into(),
        grid: vec![vec![1, 0, 1]],
        ..Sequence::default()
    });
    let steered = folder(&model).load(&[]);
    assert_warns(&steered, &["move_x=1", "--blend", "run"]);
    assert_swings(&steered.scene, "run");
    assert_hand(
        &folder(&model).scene(&["--blend=move_x=0"]),
        "run",
        0,
        [10.0, 0.0, 10.0],
    );

    // Under any other name, the movement records tell.
    let mut other = model.clone();
    other.pose_parameters = vec![("speed".into(), [0.0, 80.0])];
    other.sequences[2].grid = vec![vec![0, 1]];
    other.animations[1].movement = Some((Vec3::X * 40.0, 0.0));
    assert_warns(&folder(&other).load(&[]), &["speed=80", "run"]);
    assert_swings(&folder(&model).scene(&["--blend=move_x=1"]), "run");
}

/// Pitches the arm straight up, and raises it by 2.
fn raise() -> Animation {
    let still = Pose::default();
    Animation {
        flags: DELTA,
        frames: vec![vec![
            still,
            Pose::at(Vec3::Z * 2.0).turned(Quat::from_rotation_y(-FRAC_PI_2)),
            still,
        ]],
        ..arm_at(0.0)
    }
}

#[test]
fn a_delta_is_baked_onto_its_base() {
    let mut model = arm();
    let left = moving(
        &model,
        1,
        [Pose::at(Vec3::Z * 10.0).turned(Quat::from_rotation_z(FRAC_PI_2))],
    );
    add(&mut model, "left", 0, left);
    add(&mut model, "post", DELTA | POST, raise());
    // Only its animation says that this one is a delta.
    add(&mut model, "pre", 0, raise());
    let folder = folder(&model);
    assert_hand(&folder.scene(&[]), "post", 0, [0.0, 0.0, 22.0]);
    let scene = folder.scene(&["--delta-base", "left", "--clips", "post,pre"]);
    assert_hand(&scene, "post", 0, [0.0, 0.0, 22.0]);
    assert_hand(&scene, "pre", 0, [0.0, 10.0, 12.0]);
}

#[test]
fn layers_fade_in_and_bone_weights_mask() {
    let mut model = arm();
    add(&mut model, "raise", DELTA | POST, raise());
    add(&mut model, "masked", 0, arm_at(30.0)).bone_weights = vec![1.0, 0.25, 1.0];
    let still = moving(&model, 0, [Pose::default(); 5]);
    // It also lists itself, which must not recurse.
    add(&mut model, "layered", 0, still).layers = vec![(2, [0.0, 0.5, 0.5, 1.0]), (4, [0.0; 4])];
    let scene = folder(&model).scene(&[]);
    assert_hand(&scene, "masked", 0, [10.0, 0.0, 15.0]);
    for (frame, hand) in (0..).zip([
        [10.0, 0.0, 10.0],
        [7.07, 0.0, 18.07],
        [0.0, 0.0, 22.0],
        [7.07, 0.0, 18.07],
        [10.0, 0.0, 10.0],
    ]) {
        assert_hand(&scene, "layered", frame, hand);
    }
    let stored = folder(&model).scene(&["--no-layers"]);
    assert_hand(&stored, "masked", 0, [10.0, 0.0, 30.0]);
    assert_hand(&stored, "layered", 2, [10.0, 0.0, 10.0]);
}

#[test]
fn layers_that_multiply_are_refused() {
    let mut model = arm();
    for level in 0..14 {
        add(&mut model, &format!("level{level}"), 0, arm_at(1.0)).layers =
            vec![(level + 3, [0.0; 4]); 40];
    }
    folder(&model).assert_refused(&[], TooLarge, &["bone poses"]);
}

#[test]
fn events_and_root_motion_are_kept() {
    let mut model = arm();
    model.animations[1].movement = Some((Vec3::new(40.0, 0.0, 0.0), 90.0));
    model.sequences[1].events = vec![
        (1.5, "AE_STEP".into(), "left".into()),
        (0.3, "5004".into(), "swish.wav".into()),
    ];
    let scene = folder(&model).scene(&[]);
    let swing = clip(&scene, "swing");
    let events = Vec::from_iter(
        swing
            .events
            .iter()
            .map(|event| (event.phase, &*event.name, &*event.options)),
    );
    assert_eq!(
        events,
        [(0.3, "5004", "swish.wav"), (1.0, "AE_STEP", "left")]
    );
    let steps = &swing.root_motion.as_ref().unwrap().0;
    assert_eq!(
        [0, 5, 10].map(|frame| (steps[frame].offset.x, steps[frame].yaw)),
        [(0.0, 0.0), (20.0, FRAC_PI_2 / 2.0), (40.0, FRAC_PI_2)]
    );
    assert!(clip(&scene, "idle").root_motion.is_none());
}

#[test]
fn the_sections_of_version_45_are_refused() {
    let storage = Storage {
        version: 45,
        section_frames: 4,
        ..Storage::default()
    };
    folder(&Model { storage, ..arm() }).assert_refused(&[], Unsupported, &["version 45"]);
}
