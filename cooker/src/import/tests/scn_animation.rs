//! The skeletons and clips of S4 League scenes.

use std::f32::consts::FRAC_PI_2;

use hmd8_samples::plant;
use hmd8_samples::scn::{self, Clip as Keys, Kind, Object};

use super::scn::{SECOND, bytes, folder, folder_of, mesh, skinned_to, triangle, walked, walker};
use super::*;

#[test]
fn aliases_are_followed_and_may_loop() {
    let mut hip = walker("hip", "");
    let aliases = [
        ("run", "jog"),
        ("jog", "walk"),
        ("ping", "pong"),
        ("pong", "ping"),
        ("lost", "nowhere"),
    ];
    hip.clips.extend(aliases.map(|(name, alias)| Keys {
        name: name.into(),
        alias: alias.into(),
        ..Keys::default()
    }));
    let scene = folder(vec![hip, skinned_to("hip")]).scene(&[]);
    assert_eq!(clip(&scene, "run").bones, clip(&scene, "walk").bones);
    for name in ["ping", "lost"] {
        assert_eq!(pose(&scene, name, 0.0), rest_pose(&scene));
    }
}

#[test]
fn duplicate_names_and_forward_parents_make_no_loop() {
    let scene = folder(vec![
        walker("a", "b"),
        walker("b", "a"),
        walker("a", "a"),
        mesh("a", "a", triangle()),
    ])
    .scene(&[]);
    assert_eq!(
        Vec::from_iter(scene.bones.iter().map(|bone| bone.parent)),
        [None, Some(0), Some(1), Some(1), Some(1)]
    );
}

#[test]
fn parts_join_a_rig() {
    let rig = (
        "rig.scn",
        bytes(vec![walker("hip", ""), walker("Bip01 Head", "hip")]),
    );
    let rigid = || bytes(vec![mesh("part", "", triangle())]);
    let others = [
        rig,
        ("01_face.scn", rigid()),
        ("knife@2.scn", rigid()),
        (
            "legs.scn",
            bytes(vec![
                Object::new("hip", "", Kind::Bone, Vec::new()),
                skinned_to("hip"),
            ]),
        ),
    ];
    let mut folder = folder_of(bytes(vec![skinned_to("hip")]), &others);
    let scene = folder.scene(&[
        "--rig=~/rig.scn",
        "--part=~/01_face.scn",
        "--part=~/knife@2.scn@HIP",
        "--part=~/legs.scn",
    ]);
    assert_eq!(
        [0, 1, 2, 3].map(|mesh| walked(&scene, mesh).to_array()),
        [
            [20.0, 0.0, 0.0],
            [40.0, 20.0, 0.0],
            [20.0, 10.0, 0.0],
            [20.0, 0.0, 0.0]
        ]
    );
    folder.assert_refused(
        &["--rig=~/rig.scn", "--part=~/legs.scn@hipp"],
        BadOption,
        &["did you mean \"hip\""],
    );

    let alone = folder.load(&[]);
    assert_warns(&alone, &["--rig", "hip"]);
    assert_eq!(
        skinned(&alone.scene.meshes[0], &rest_pose(&alone.scene))[0],
        Vec3::ZERO
    );
    folder.model.set_file_name("rig.scn");
    folder.assert_refused(&[], Empty, &["--rig"]);
}

#[test]
fn clips_are_borrowed_from_the_scene_that_is_named() {
    let objects = vec![
        Object::new("hip", "", Kind::Bone, Vec::new()),
        skinned_to("hip"),
    ];
    let main = scn::Scene {
        objects,
        old: false,
        animation_scene: "data\\moves.scn".into(),
    }
    .bytes();
    assert_eq!(
        walked(
            &folder_of(
                main.clone(),
                &[("Moves.scn", bytes(vec![walker("hip", "")]))]
            )
            .scene(&[]),
            0
        ),
        Vec3::X * 20.0
    );
    assert_warns(&folder_of(main, &[]).load(&[]), &["moves.scn"]);
}

#[test]
fn rotation_scale_visibility_and_morph_keys_play() {
    let mut object = mesh("a", "", triangle());
    let keys = Keys {
        rotations: vec![
            (0, Quat::IDENTITY),
            (SECOND, -Quat::from_rotation_z(FRAC_PI_2)),
        ],
        scales: vec![(0, Vec3::ONE), (SECOND / 2, Vec3::new(1.0, 3.0, 1.0))],
        opacities: vec![(SECOND / 2, 1.0), (SECOND, 0.0)],
        morphs: vec![
            (0, vec![(2, Vec3::Z)]),
            (SECOND / 2, vec![(2, Vec3::Z * 5.0)]),
            (SECOND, vec![(2, Vec3::X + Vec3::Z)]),
        ],
        ..Keys::new("all", SECOND, Vec3::ZERO)
    };
    object.clips.push(keys);
    let scene = folder(vec![object]).scene(&["--sample-rate", "8"]);
    let (mesh, track) = (&scene.meshes[0], &scene.clips[0].meshes[0]);
    assert_near(
        skinned(mesh, &pose(&scene, "all", 4.0))[1],
        Vec3::new(-1.0, 1.0, 0.0).normalize() * 3.0,
        1e-4,
        "turned and scaled",
    );
    assert_eq!(
        track.visible.0,
        [true, true, true, true, true, true, false, false, false]
    );
    let moved = |frame| {
        mesh.morphs
            .iter()
            .zip(&track.morph_weights)
            .map(|(morph, weight)| morph.offsets[0].1 * weight.frame(frame))
            .sum::<Vec3>()
            .to_array()
    };
    assert_eq!(
        [0, 2, 4, 6, 8].map(moved),
        [
            [0.0; 3],
            [0.0, 0.0, 2.0],
            [0.0, 0.0, 4.0],
            [0.5, 0.0, 2.0],
            [1.0, 0.0, 0.0]
        ]
    );
    assert!(mesh.morphs.iter().all(|morph| morph.offsets[0].0 == 2));
}

#[test]
fn the_sample_plant_scales_hides_and_morphs() {
    let scene = Folder::new(&plant::files(), plant::PATH).scene(&[]);
    let (grow, sway) = (clip(&scene, "grow"), clip(&scene, "sway"));
    assert_eq!((grow.looping, sway.looping), (false, true));
    assert_eq!(
        grow.bones[bone(&scene, "stem")].frame(0).scale,
        Vec3::splat(0.3)
    );
    assert_eq!(
        Vec::from_iter(
            grow.meshes
                .iter()
                .map(|track| [0, usize::MAX].map(|frame| track.visible.frame(frame)))
        ),
        [[true, false], [false, true]]
    );
    assert!(sway.meshes[1].morph_weights[0].0.contains(&1.0));
    assert!(outward_share(&scene) > 0.95);
}
