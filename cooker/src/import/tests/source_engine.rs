//! The rules by which the Source and GoldSrc engines play a model. Expected values are worked out
//! by hand from those rules.

use std::f32::consts::FRAC_PI_2;

use hmd8_samples::source::{
    AUTOPLAY, Attachment, CYCLE_POSE, DELTA, LOCAL, Model, Sequence, WORLD,
};

use super::source_animation::{add, arm_at, assert_hand};
use super::source_model::{MDL, VMT, VTF, arm, files, folder, moving};
use super::*;

/// A delta that moves only the arm.
fn arm_delta(pose: Pose) -> hmd8_samples::source::Animation {
    let frames = vec![vec![Pose::default(), pose, Pose::default()]];
    hmd8_samples::source::Animation {
        frames,
        flags: DELTA,
        ..arm_at(0.0)
    }
}

#[test]
fn autoplay_deltas_are_added_once_to_every_clip_and_to_the_rest_pose() {
    let mut model = arm();
    add(
        &mut model,
        "taller",
        DELTA | AUTOPLAY,
        arm_delta(Pose::at(Vec3::Z * 5.0)),
    );
    add(&mut model, "reach", DELTA, arm_delta(Pose::at(Vec3::X)));
    let scene = folder(&model).scene(&[]);
    assert_hand(&scene, "idle", 0, [10.0, 0.0, 15.0]);
    assert_hand(&scene, "swing", 10, [0.0, 10.0, 25.0]);
    assert_hand(&scene, "reach", 0, [11.0, 0.0, 15.0]);
    assert_hand(&scene, "taller", 0, [10.0, 0.0, 15.0]);
    assert_near(
        rest_pose(&scene)[2].translation,
        [10.0, 0.0, 15.0],
        0.02,
        "rest",
    );
    assert_hand(
        &folder(&model).scene(&["--no-layers"]),
        "idle",
        0,
        [10.0, 0.0, 10.0],
    );

    let short = stored("source-proportion-trick/models/short.mdl", &[]).scene;
    let [min, max] = posed_bounds(&short, &pose(&short, "idle", 0.0));
    assert_near(
        [min.z, max.z, 0.0],
        [0.0, 38.0, 0.0],
        0.1,
        "the proportion trick",
    );
}

#[test]
fn a_world_space_layer_aims_a_bone_whatever_its_parent_does() {
    let mut model = arm();
    let ahead = arm_at(10.0);
    add(&mut model, "aim", WORLD, ahead).bone_weights = vec![0.0, 1.0, 1.0];
    let twisted = moving(
        &model,
        0,
        [Pose::default().turned(Quat::from_rotation_z(FRAC_PI_2))],
    );
    add(&mut model, "twist", 0, twisted).layers = vec![(2, [0.0; 4])];
    assert_hand(&folder(&model).scene(&[]), "twist", 0, [10.0, 0.0, 10.0]);
    model.sequences[2].flags = 0;
    assert_hand(&folder(&model).scene(&[]), "twist", 0, [0.0, 10.0, 10.0]);
}

#[test]
fn a_local_layer_applies_before_its_sequence_is_weighed() {
    let mut model = arm();
    add(
        &mut model,
        "raise",
        DELTA,
        arm_delta(Pose::at(Vec3::Z * 8.0)),
    );
    let half = add(&mut model, "half", LOCAL, arm_at(20.0));
    (half.bone_weights, half.layers) = (vec![1.0, 0.5, 1.0], vec![(2, [0.0; 4])]);
    // Halfway from the idle's 10 to 28. As an ordinary layer it would be 15 and then 8 more.
    assert_hand(&folder(&model).scene(&[]), "half", 0, [10.0, 0.0, 19.0]);
    model.sequences[3].flags = 0;
    assert_hand(&folder(&model).scene(&[]), "half", 0, [10.0, 0.0, 23.0]);
}

#[test]
fn a_local_hierarchy_hangs_a_bone_from_another() {
    let mut model = arm();
    model.animations[1].held = Some((2, 0, Vec3::new(1.0, 2.0, 3.0)));
    let scene = folder(&model).scene(&[]);
    (0..=10).for_each(|frame| assert_hand(&scene, "swing", frame, [1.0, 2.0, 3.0]));
}

#[test]
fn a_cycle_pose_holds_the_frame_that_its_parameter_names() {
    let mut model = arm();
    model.pose_parameters = vec![("lift".into(), [-1.0, 1.0])];
    model.sequences[1].flags = CYCLE_POSE;
    let half = 50.0_f32.sqrt();
    for frame in [0, 10] {
        assert_hand(
            &folder(&model).scene(&[]),
            "swing",
            frame,
            [half, half, 15.0],
        );
        assert_hand(
            &folder(&model).scene(&["--blend=lift=1"]),
            "swing",
            frame,
            [0.0, 10.0, 20.0],
        );
    }
}

#[test]
fn inside_a_square_of_a_blend_only_three_corners_count() {
    let mut model = arm();
    model.pose_parameters = vec![("x".into(), [0.0, 1.0]), ("y".into(), [0.0, 1.0])];
    model.animations.extend([0.0, 8.0, 100.0, 16.0].map(arm_at));
    model.sequences.push(Sequence {
        name: "aim".into(),
        grid: vec![vec![2, 3], vec![4, 5]],
        ..Sequence::default()
    });
    // A quarter of 0, a half of 8 and a quarter of 16.
    assert_hand(
        &folder(&model).scene(&["--blend=x=0.75", "--blend=y=0.25"]),
        "aim",
        0,
        [10.0, 0.0, 8.0],
    );
}

#[test]
fn included_models_add_their_attachments() {
    let point = |name: &str, bone| Attachment {
        name: name.into(),
        bone,
        pose: Pose::default(),
    };
    let mut clips = Model {
        name: "test/clips".into(),
        body_parts: Vec::new(),
        attachments: vec![point("EYES", 0), point("gun", 2), point("tail", 1)],
        ..arm()
    };
    clips.bones[1].name = "tail".into();
    let model = Model {
        includes: vec![clips.path("mdl")],
        attachments: vec![point("eyes", 1)],
        ..arm()
    };
    let mut files = files(&model);
    files.extend(clips.files());
    let scene = Folder::new(&files, MDL).scene(&[]);
    let found = scene
        .attachments
        .iter()
        .map(|point| (point.name.as_str(), point.bone));
    assert_eq!(Vec::from_iter(found), [("eyes", 1), ("gun", 2)]);
}

#[test]
fn a_player_model_without_its_includes_is_stood_right() {
    let mut model = Model {
        includes: vec!["models/m_anm.mdl".into()],
        sequences: Vec::new(),
        ..arm()
    };
    model.bones[1].name = "ValveBiped.Bip01_R_Thigh".into();
    model.bones[2].name = "ValveBiped.Bip01_L_Thigh".into();
    let imported = folder(&model).load(&[]);
    assert_warns(&imported, &["facing -Y"]);
    assert_eq!(imported.scene.space.forward, Vec3::NEG_Y);
    model.bones[2].bind = Pose::at(Vec3::Y * 10.0);
    assert_eq!(folder(&model).load(&[]).scene.space.forward, Vec3::X);
}

fn with_material(text: &str) -> Imported {
    let mut files = files(&arm());
    files.insert(
        VMT.into(),
        format!("VertexLitGeneric {{\n{text}\n}}").into(),
    );
    Folder::new(&files, MDL).load(&[])
}

#[test]
fn materials_are_read_as_people_write_them() {
    let texts = [
        "$basetexture test/skin\nsrgb?$color2 \"[1 0 0]\"\n$color2 \"[0 1 0]\"\n360?$nocull 0\n$nocull 1",
        "$basetexture test/skin\n$color2 \"[0 1 0]\"\n!lowfill?$color2 \"[1 0 0]\"\n$nocull 1",
        "$basetexture test/skin\n$color2 \"[1, 0, 0]\"\n$nocull 1",
        "\"$basetexture\" \"test/skin\";\n$color2 \"{255,0,0}\" ;\n$nocull 1;",
        "$basetexture test/skin//skin\n$nocull 1// both sides\n$color2 \"[1 0 0]\"//red",
        "$basetexture test//skin\n$model\n$nocull 1\n$color2 [1 0 0]\n$nodecal",
        "$basetexture test/skin\n$basetexture gone\n$nocull 1\n$nocull 0\n$color2 [1 0 0]\n$color2 [0 0 1]",
        "$basetexture gone\n$nocull 1\n\">=dx90\" { $basetexture test/skin $color [1 0 0] }\n\"<dx90\" { $nocull 0 }",
    ];
    for text in texts {
        let imported = with_material(text);
        let material = &imported.scene.materials[0];
        assert_eq!(imported.warnings, [""; 0], "{text}");
        assert!(material.image.is_some() && material.two_sided, "{text}");
        assert_eq!(material.colour.to_array(), [1.0, 0.0, 0.0, 1.0], "{text}");
    }
}

#[test]
fn material_parameters_that_are_not_followed_are_named() {
    let imported = with_material(
        "$basetexture test/skin $phong 1 $phongboost 2 $selfillum 0 $flesh 1 $translucent 1 $surfaceprop flesh",
    );
    assert_eq!(
        imported.warnings,
        ["these material parameters are not followed: $flesh, $phong"]
    );
}

#[test]
fn no_draw_hides_a_material_and_a_masked_tint_colours_only_its_mask() {
    let scene = stored("source-no-draw/models/m.mdl", &[]).scene;
    assert_eq!((triangle_count(&scene), scene.rest_size()), (12, 10.0));
    let scene = stored("source-masked-tint/models/hat.mdl", &[]).scene;
    let image = scene.materials[0].image.as_ref().unwrap();
    let count = |colour: [u8; 4]| image.pixels().filter(|texel| texel.0 == colour).count() * 2;
    assert_eq!(
        [count([255, 0, 0, 255]), count([255; 4])],
        [image.pixels().len(); 2]
    );
}

#[test]
fn gameinfo_adds_search_paths_within_the_allowed_folders() {
    let (loose, packed): (Files, Files) =
        files(&arm()).into_iter().partition(|(name, _)| name != VTF);
    let place = |name: String| {
        if name == VMT {
            format!("mod/custom/hd/{name}")
        } else {
            format!("mod/{name}")
        }
    };
    let mut files: Files = loose
        .into_iter()
        .map(|(name, bytes)| (place(name), bytes))
        .collect();
    files.extend(hmd8_samples::vpk::pack(&packed, "HL2/textures", 1));
    let info = "\"GameInfo\" { FileSystem { SearchPaths {\ngame+mod mod/custom/*\ngame |all_source_engine_paths|hl2/textures.vpk\nGame |gameinfo_path|.\n} } }";
    files.insert("mod/gameinfo.txt".into(), info.into());
    let folder = Folder::new(&files, &format!("mod/{MDL}"));
    let confined = folder.load(&[]);
    assert_warns(
        &confined,
        &["gameinfo.txt", "textures_dir.vpk", "--game-dir"],
    );
    assert!(
        confined
            .files_read
            .iter()
            .all(|file| !file.to_string_lossy().contains("HL2"))
    );
    assert_warns(&confined, &["skin.vtf"]);
    assert!(folder.scene(&["--game-dir=~"]).materials[0].image.is_some());
}

#[test]
fn a_goldsrc_gait_goes_under_another_clips_body() {
    let walk = |imported: &Imported| {
        let frames = (0..5).map(|frame| {
            posed_bounds(
                &imported.scene,
                &pose(&imported.scene, "walk", frame as f32),
            )[1]
        });
        frames.fold(Vec3::MIN, Vec3::max)
    };
    let alone = stored("goldsrc-gait/player.mdl", &[]);
    assert_warns(&alone, &["--upper-body walk=ref_aim_ak47"]);
    let joined = stored(
        "goldsrc-gait/player.mdl",
        &["--upper-body=walk=ref_aim_ak47", "--clips=walk"],
    );
    assert_eq!(joined.warnings, [""; 0]);
    assert_near(
        [walk(&joined).x, walk(&joined).y, walk(&alone).y],
        [30.0, 6.0, 30.0],
        0.5,
        "reach",
    );
    let thigh = bone(&alone.scene, "Bip01 L Thigh");
    assert_eq!(
        clip(&joined.scene, "walk").bones[thigh],
        clip(&alone.scene, "walk").bones[thigh]
    );
}

#[test]
fn goldsrc_blends_start_at_zero_and_uvs_may_be_half_floats() {
    let mut files = hmd8_samples::tiny::goldsrc::arm().files();
    let range = |start: f32, end: f32| [start, 0.0, end, 0.0].map(f32::to_le_bytes).concat();
    // The third sequence blends heights of 2 and 6.
    (0..3).for_each(|_| {
        patch(
            files.get_mut("arm.mdl").unwrap(),
            &range(-45.0, 45.0),
            &range(-10.0, 30.0),
        )
    });
    assert_hand(
        &Folder::new(&files, "arm.mdl").scene(&[]),
        "aim",
        0,
        [10.0, 0.0, 3.0],
    );

    let uvs = |name: &str| {
        let scene = stored(&format!("goldsrc-half-float-uv/{name}.mdl"), &[]).scene;
        let mesh = &scene.meshes[0];
        Vec::from_iter(mesh.triangles.iter().map(|triangle| {
            triangle
                .corners
                .map(|corner| mesh.vertices[corner as usize].uv)
        }))
    };
    assert_eq!(uvs("half"), uvs("control"));
}

#[test]
fn real_headers_are_listed_and_the_boomer_holds_his_head_as_in_the_game() {
    let Some(folder) = corpus("HMD8_CORPUS_EXTRA") else {
        return;
    };
    let gman = load(&folder.join("gman_v44/models/gman.mdl"), &["--no-clips"]);
    for (name, word) in [
        ("flex controllers", "blink"),
        ("IK chains", "rhand"),
        ("mouths", "Head"),
        ("flexes", "AU"),
    ] {
        assert!(
            gman.details
                .facts
                .iter()
                .any(|fact| fact.name == name && fact.value.contains(word)),
            "{name}"
        );
    }
    let head = |flags: &[&str]| {
        let scene = load(
            &folder.join("boomer_v49/models/infected/boomer.mdl"),
            &[&["--no-clips"], flags].concat(),
        )
        .scene;
        rest_pose(&scene)[bone(&scene, "ValveBiped.Bip01_Head1")]
    };
    assert_eq!(
        head(&[]),
        head(&["--blend=body_pitch=0", "--blend=body_yaw=0"])
    );
    assert_ne!(head(&[]), head(&["--blend=body_pitch=20"]));
}
