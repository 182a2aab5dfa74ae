//! The options that edit a model: meshes, cuts, names, events, root motion and hitboxes.

use std::f32::consts::FRAC_PI_2;

use hmd8_samples::tiny::gltf::{animation, triangle};
use serde_json::json;

use super::*;

const KNIGHT: &str = "gltf-all-props-shown/knight.glb";
const TAKE: &str = "gltf-one-timeline/take.glb";
const WALK: &str = "gltf-walk-travels/walk.glb";

fn refusal(name: &str, flags: &[&str]) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/models")
        .join(name);
    try_load(&path, flags).map(drop).unwrap_err().to_string()
}

#[test]
fn meshes_are_left_out_or_grouped_by_name() {
    assert_warns(
        &stored(KNIGHT, &[]),
        &["handslot.r", "Sword, Axe", "--drop-meshes"],
    );
    let one = stored(KNIGHT, &["--drop-meshes=axe"]);
    assert_eq!((triangle_count(&one.scene), one.warnings.len()), (24, 0));
    assert_eq!(
        triangle_count(&stored(KNIGHT, &["--drop-meshes=handslot.r"]).scene),
        12
    );

    let scene = stored(KNIGHT, &["--body-group=weapon=Axe,S*,none"]).scene;
    assert_eq!(scene.body_groups[0].options, ["Axe", "Sword", "none"]);
    assert_eq!(
        Vec::from_iter(
            scene
                .meshes
                .iter()
                .map(|mesh| mesh.body.map(|body| body.option))
        ),
        [None, Some(1), Some(0)]
    );
    assert_eq!(
        triangle_count(&stored(KNIGHT, &["--body-group=arms=Axe+Sword,none"]).scene),
        36
    );

    assert!(refusal(KNIGHT, &["--drop-meshes=Swrod"]).contains("did you mean \"Sword\""));
    assert!(refusal(KNIGHT, &["--drop-meshes=*"]).contains("nothing to draw"));
    assert!(
        refusal(
            KNIGHT,
            &["--body-group=a=Axe,none", "--body-group=b=Axe,none"]
        )
        .contains("already an option of a")
    );
}

#[test]
fn one_timeline_is_cut_into_named_clips_with_events() {
    let whole = stored(TAKE, &[]).scene;
    let flags = [
        "--rename=Take 001=all",
        "--cut=hop=all@0..1",
        "--cut=turn=50%..",
        "--event=hop@0.25=jump:left",
        "--clips=turn,hop",
    ];
    let scene = stored(TAKE, &flags).scene;
    assert_eq!(clip_names(&scene), ["turn", "hop"]);
    for (name, start) in [("hop", 0.0), ("turn", 1.0)] {
        assert_eq!(clip(&scene, name).seconds, 1.0);
        for time in [0.0, 0.5, 1.0] {
            assert!(
                pose_at(&scene, name, time)[0]
                    .abs_diff_eq(pose_at(&whole, "Take 001", start + time)[0], 1e-5)
            );
        }
    }
    let event = crate::scene::Event {
        phase: 0.25,
        name: "jump".into(),
        options: "left".into(),
    };
    assert_eq!(clip(&scene, "hop").events, [event]);

    assert!(refusal(TAKE, &["--cut=late=1..3"]).contains("ends at 2.00 s"));
    assert!(refusal(TAKE, &["--cut=a=0..1", "--cut=a=1..2"]).contains("two clips named \"a\""));
    assert!(refusal(TAKE, &["--event=Take*@9=late"]).contains("after the end"));
}

#[test]
fn a_walk_that_travels_becomes_a_loop_with_root_motion() {
    let travelling = stored(WALK, &[]);
    assert_warns(&travelling, &["--root-motion", "Walk"]);
    let imported = stored(WALK, &["--root-motion=Walk"]);
    let (scene, walk) = (&imported.scene, clip(&imported.scene, "Walk"));
    assert!(walk.looping && imported.warnings.is_empty());
    let steps = walk.root_motion.as_ref().unwrap();
    assert_near(
        steps.frame(usize::MAX).offset,
        [0.0, 0.0, 1.5],
        1e-4,
        "the travel",
    );
    for frame in 0..walk.frame_count {
        let [now, before] = [scene, &travelling.scene]
            .map(|scene| Vec3::from(pose(scene, "Walk", frame as f32)[1].translation));
        assert_near(now + steps.frame(frame).offset, before, 1e-4, "the leg");
        assert!(now.z.abs() < 0.1);
    }
    assert_warns(
        &stored(TAKE, &["--cut=hop=0..1", "--root-motion=*"]),
        &["no travel", "hop"],
    );
}

#[test]
fn root_motion_takes_a_turn_from_under_a_scaled_armature() {
    let (mut buffer, mut document) = triangle();
    let lying = Quat::from_rotation_x(FRAC_PI_2);
    document["nodes"] = json!([{ "rotation": lying.to_array(), "scale": [0.01, 0.01, 0.01], "children": [1] }, { "name": "Hips", "mesh": 0 }]);
    // The armature's Y is the world's Z, and its Z is down.
    let times = buffer.floats(&[[0.0], [1.0]]);
    let places = buffer.floats(&[[0.0, 0.0, -100.0], [100.0, 200.0, -100.0]]);
    let turns = buffer
        .floats(&[Quat::IDENTITY, Quat::from_rotation_z(-FRAC_PI_2)].map(|turn| turn.to_array()));
    let mut turn = animation(1, "translation", "LINEAR", [times, places]);
    turn["samplers"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "input": times, "output": turns }));
    turn["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "sampler": 1, "target": { "node": 1, "path": "rotation" } }));
    document["animations"] = json!([turn]);
    let scene = Folder::new(
        &Files::from([("a.glb".into(), buffer.glb(document))]),
        "a.glb",
    )
    .scene(&["--root-motion=*"]);
    let end = scene.clips[0]
        .root_motion
        .as_ref()
        .unwrap()
        .frame(usize::MAX);
    assert_near(end.offset, [1.0, 0.0, 2.0], 1e-4, "the travel");
    assert!((end.yaw - FRAC_PI_2).abs() < 1e-4, "{}", end.yaw);
    assert!(pose_at(&scene, "LINEAR", 1.0)[1].abs_diff_eq(pose_at(&scene, "LINEAR", 0.0)[1], 1e-4));
}

#[test]
fn bones_become_attachments_and_get_hitboxes() {
    let scene = stored(
        WALK,
        &[
            "--attachment=foot=leg",
            "--attachment=Hips",
            "--fit-hitboxes",
        ],
    )
    .scene;
    let points = scene
        .attachments
        .iter()
        .map(|point| (point.name.as_str(), point.bone));
    assert_eq!(Vec::from_iter(points), [("foot", 1), ("Hips", 0)]);
    assert_eq!(
        Vec::from_iter(
            scene
                .hitboxes
                .iter()
                .map(|hitbox| (hitbox.bone, hitbox.group))
        ),
        [(0, 3), (1, 6)]
    );
    for (hitbox, mesh) in scene.hitboxes.iter().zip(&scene.meshes) {
        assert_eq!(
            [hitbox.min, hitbox.max],
            bounds(mesh.vertices.iter().map(|vertex| vertex.position))
        );
    }
    assert!(refusal(WALK, &["--attachment=Lag"]).contains("did you mean \"Leg\""));
}
