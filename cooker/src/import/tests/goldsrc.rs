//! GoldSrc models of our own making.

use hmd8_samples::goldsrc::Model;
use hmd8_samples::tiny::goldsrc::arm;

use super::*;

fn folder(files: &Files) -> Folder {
    Folder::new(files, "arm.mdl")
}

#[test]
fn strips_and_fans_face_outwards() {
    let scene = folder(&arm().files()).scene(&[]);
    assert_eq!(outward_share(&scene), 1.0);
    for mesh in &scene.meshes {
        assert_eq!(mesh.triangles.len(), 2);
        assert_eq!(
            bounds(skinned(mesh, &rest_pose(&scene))),
            [Vec3::new(10.0, 0.0, 10.0), Vec3::new(10.0, 1.0, 11.0)]
        );
        assert!(
            mesh.vertices.iter().all(|vertex| vertex.uv.to_array()
                == [vertex.position.y, (vertex.position.z - 10.0) / 2.0])
        );
    }
    assert_eq!(scene.body_groups[0].options, ["blank", "fan"]);
    assert_eq!(scene.meshes[1].body.map(|body| body.option), Some(1));
}

#[test]
fn textures_are_inside_or_beside_the_model() {
    let scene = folder(&arm().files()).scene(&[]);
    assert_same(
        &folder(
            &Model {
                external_textures: false,
                ..arm()
            }
            .files(),
        )
        .scene(&[]),
        &scene,
    );
    assert_eq!(scene.skins, [[0], [1]]);
    let [plain, masked] = [0, 1].map(|index| scene.materials[index].image.as_deref().unwrap());
    assert_eq!(
        [plain[(1, 0)].0, plain[(1, 1)].0, masked[(1, 1)].0],
        [[4, 5, 6, 255], [0, 0, 0, 255], [0; 4]]
    );
    assert_eq!(scene.materials[1].alpha, Alpha::Cutout(0.5));
}

#[test]
fn sequences_play_with_their_events_travel_and_blends() {
    let folder = folder(&arm().files());
    let scene = folder.scene(&[]);
    assert_near(
        pose(&scene, "swing", 5.0)[2].translation,
        [7.071, 7.071, 15.0],
        0.01,
        "the hand",
    );
    let swing = clip(&scene, "swing");
    assert_eq!(
        (swing.seconds, swing.looping, clip(&scene, "idle").looping),
        (0.5, false, true)
    );
    assert_eq!(
        (
            swing.events[0].phase,
            &*swing.events[0].name,
            &*swing.events[0].options
        ),
        (0.5, "5004", "swish")
    );
    assert_eq!(
        swing.root_motion.as_ref().unwrap().frame(5).offset,
        Vec3::X * 15.0
    );
    assert_eq!(pose(&scene, "aim", 0.0)[1].translation.z, 4.0);
    assert_eq!(
        pose(&folder.scene(&["--blend", "x=45"]), "aim", 0.0)[1]
            .translation
            .z,
        6.0
    );
}

#[test]
fn the_mouth_controller_is_the_jaw() {
    let scene = folder(&arm().files()).scene(&[]);
    let jaw = scene.jaw.unwrap();
    assert_eq!(jaw.bone, 2);
    assert_near(jaw.open * Vec3::X, [0.866, 0.0, -0.5], 1e-3, "the chin");
    assert_eq!((scene.hitboxes[0].bone, scene.hitboxes[0].group), (1, 4));
    assert_eq!(
        (
            &*scene.attachments[0].name,
            scene.attachments[0].to_bone.translation.y
        ),
        ("attachment_0", 1.0)
    );
}

#[test]
fn missing_companions_are_warnings_and_are_not_models() {
    let mut files = arm().files();
    Folder::new(&files, "armT.mdl").assert_refused(&[], Empty, &["without the T"]);
    Folder::new(&files, "arm01.mdl").assert_refused(&[], Empty, &["without the number"]);
    files.retain(|name, _| name == "arm.mdl");
    let imported = folder(&files).load(&[]);
    assert_warns(&imported, &["armt.mdl"]);
    assert_warns(&imported, &["arm01.mdl", "swing"]);
    assert_eq!(clip_names(&imported.scene), ["idle", "aim"]);
}

#[test]
fn real_characters_stand_on_the_ground_facing_out() {
    let Some(extra) = corpus("HMD8_CORPUS_EXTRA") else {
        return;
    };
    for name in ["barney.mdl", "bullsquid.mdl"] {
        let scene = load(&extra.join("goldsrc").join(name), &[]).scene;
        let [min, max] = posed_bounds(&scene, &rest_pose(&scene));
        assert!(min.z.abs() < 3.0 && max.z > 60.0, "{name}: {min} {max}");
        assert!(
            outward_share(&scene) > 0.9
                && scene
                    .materials
                    .iter()
                    .all(|material| material.image.is_some()),
            "{name}"
        );
        assert!(
            clip(&scene, "walk")
                .root_motion
                .as_ref()
                .unwrap()
                .frame(usize::MAX)
                .offset
                .x
                > 10.0,
            "{name}"
        );
    }
}
