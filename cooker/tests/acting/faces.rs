//! Flexes, morph targets and IK chains.

use glam::Vec3;
use hmd8::math::Unit;
use hmd8::{ClipId, Micros, MorphWeight, Phase, Player};
use hmd8_samples::source::face::{Face, Shape, Step};
use hmd8_samples::tiny::{self, source::MDL};
use serde_json::json;

use super::{Cooked, assert_holds, points, scratch};
use crate::Project;

/// The arm's vertices 0, 1 and 2 lie at (0, 0, 10), (0, 1, 10) and (0, 0, 11).
fn flexing_arm() -> Project {
    use Step::*;
    let mut model = tiny::source::arm();
    let rule = |name: &str, steps: &[Step]| (name.to_owned(), steps.to_vec());
    model.face = Face {
        controllers: ["right_grin", "left_grin", "jaw_drop"]
            .map(String::from)
            .into(),
        flexes: vec![
            rule("AU26", &[Controller(2), Constant(0.5), Multiply]),
            rule("AU12R", &[Controller(0)]),
            // An open jaw suppresses it.
            rule(
                "AU12L",
                &[Controller(1), Constant(1.0), Flex(0), Subtract, Multiply],
            ),
        ],
        shapes: vec![
            Shape {
                flexes: [0, 0],
                offsets: vec![(0, 0, Vec3::NEG_Z * 4.0)],
            },
            Shape {
                flexes: [1, 2],
                offsets: vec![(1, 255, Vec3::X * 2.0), (2, 51, Vec3::X * 5.0)],
            },
        ],
    };
    model.ik_chains.push(("reach".into(), [0, 1, 2]));
    Project::with_source(&model)
}

fn with_morph(cooked: &Cooked, name: &str, weight: f32) -> Vec<Vec3> {
    let (model, mut scratch) = (cooked.model(), scratch());
    let set = [MorphWeight::new(
        model.find_morph(name).unwrap(),
        Unit::from_num(weight),
    )];
    let posture = model
        .posture_at(ClipId(0), Phase::END, 0, &mut scratch)
        .unwrap();
    points(&model, &posture.with_morphs(&set))
}

#[test]
fn flex_controllers_go_through_their_rules() {
    let project = flexing_arm();
    let flexes = "jaw_drop,right_grin,grin,yell=grin+jaw_drop:0.5";
    let cooked = project.cooked(&format!(
        "{MDL} --clips idle --flexes {flexes} --rust ids.rs"
    ));
    assert_eq!(
        cooked.report["morphs"],
        json!(["jaw_drop", "right_grin", "grin", "yell"])
    );
    let expected = [
        (
            "jaw_drop",
            0.5,
            [[0.0, 0.0, 9.0], [0.0, 1.0, 10.0], [0.0, 0.0, 11.0]],
        ),
        (
            "right_grin",
            1.0,
            [[0.0, 0.0, 10.0], [0.0, 1.0, 10.0], [4.0, 0.0, 11.0]],
        ),
        (
            "grin",
            1.0,
            [[0.0, 0.0, 10.0], [2.0, 1.0, 10.0], [5.0, 0.0, 11.0]],
        ),
        (
            "yell",
            1.0,
            [[0.0, 0.0, 9.0], [1.5, 1.0, 10.0], [4.75, 0.0, 11.0]],
        ),
    ];
    for (name, weight, places) in expected {
        let found = with_morph(&cooked, name, weight);
        places
            .into_iter()
            .for_each(|place| assert_holds(&found, place, 0.02));
    }

    let (model, mut player) = (cooked.model(), Player::new(ClipId(0)));
    player.mouth = 64;
    let talking = points(&model, &player.posture(&model, &mut scratch()).unwrap());
    assert_holds(&talking, [0.0, 0.0, 8.0], 0.02);
    let ids = String::from_utf8(project.read("ids.rs")).unwrap();
    assert!(ids.contains("YELL: hmd8::MorphId = hmd8::MorphId(3)"));
    assert!(ids.contains("REACH: hmd8::IkChainId = hmd8::IkChainId(0)"));
}

#[test]
fn a_name_that_the_model_lacks_lists_those_it_has() {
    let project = flexing_arm();
    let cook = |flags: &str, words| project.fails(&format!("cook {MDL} {flags}"), 1, words);
    cook(
        "--flexes blink",
        "no flex \"blink\"; the model has right_grin, left_grin, jaw_drop",
    );
    cook("--ik tail", "the model has reach, root, arm, hand");
    cook("--ik arm", "does not hang from two other bones");
    assert_eq!(project.cooked(MDL).report["morphs"], json!([]));
    let added = project.cooked(&format!("{MDL} --ik grab=root/arm/hand"));
    assert_eq!(added.report["ik_chains"], json!(["reach", "grab"]));
}

#[test]
fn a_game_sets_a_named_target_over_its_clip() {
    let (mut buffer, mut document) = tiny::gltf::triangle();
    let target = |buffer: &mut hmd8_samples::gltf::Buffer, offset: [f32; 3]| json!({ "POSITION": buffer.floats(&[offset, [0.0; 3], [0.0; 3]]) });
    let targets = [[0.0, 0.0, 0.254], [0.0, -0.254, 0.0], [0.0, -0.127, 0.0]];
    tiny::gltf::primitive(&mut document)["targets"] = targets
        .map(|by| target(&mut buffer, by))
        .into_iter()
        .collect();
    document["meshes"][0]["extras"] =
        json!({ "targetNames": ["pout", "eyeBlinkLeft", "eyeBlinkRight"] });
    let keys = [
        buffer.floats(&[[0.0], [1.0]]),
        buffer.floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0].map(|weight| [weight])),
    ];
    document["animations"] = json!([tiny::gltf::animation(0, "weights", "LINEAR", keys)]);
    let project = Project::with_files(&[("face.glb".into(), buffer.glb(document))].into());

    let listing = String::from_utf8(project.run("inspect face.glb", 0).stdout).unwrap();
    assert!(
        listing.contains("pout, eyeBlinkLeft, eyeBlinkRight"),
        "{listing}"
    );

    let cooked = project.cooked("face.glb --flexes pout,blink --once *");
    // The clip ends with the pout, ten inches forwards.
    assert_holds(&with_morph(&cooked, "blink", 1.0), [10.0, 0.0, -15.0], 0.1);
    assert_holds(&with_morph(&cooked, "pout", 0.25), [2.5, 0.0, 0.0], 0.1);
}

#[test]
fn a_simplified_face_in_a_pool_still_blinks() {
    let project = Project::new();
    let manifest = "budget = 40000\n[models.fox]\nsource = 'models/hmd8/fox.mdl'\nclips = 'idle'\n\
        bodies = 'default'\nskins = 0\nmax-vertices = 450\nmax-vram = 2048\nflexes = ['blink']\nik = 'lfoot'\n\
        [levels.den]\nmodels = { fox = {} }\n";
    std::fs::write(project.path("game.toml"), manifest).unwrap();
    project.run("pool game.toml -o packs", 0);
    project.run(
        "preview packs/den.pack --view face --morph blink=0.5 --size 32 -o face.png",
        0,
    );
    project.fails(
        "preview packs/den.pack --model wolf -o face.png",
        1,
        "the pack has fox",
    );

    let mut memory = vec![0_u32; 10_000];
    let mut pool = hmd8::Pool::new(zerocopy::IntoBytes::as_mut_bytes(&mut memory[..])).unwrap();
    let level = pool
        .load(&project.read("packs/den.pack"), |_, _| {})
        .unwrap();
    let (model, mut scratch) = (pool.model(level, hmd8::ModelId(0)).unwrap(), scratch());
    assert!(model.find_ik_chain("lfoot").is_some());
    let open = Player::new(ClipId(0))
        .posture(&model, &mut scratch)
        .unwrap();
    let shut = [MorphWeight::blinking(
        model.find_morph("blink").unwrap(),
        Micros(1600 << 10),
    )];
    let moves = points(&model, &open)
        .into_iter()
        .zip(points(&model, &open.with_morphs(&shut)));
    // Two corners of each lid fall about four inches in the source.
    assert!(moves.filter(|(open, shut)| open.z - shut.z > 2.0).count() >= 2);
}

#[test]
fn an_fbx_blend_shape_is_kept_by_name() {
    let fbx = hmd8_samples::fbx::binary(&tiny::fbx::character());
    let cooked =
        Project::with_files(&tiny::fbx::files(fbx)).cooked("a.fbx --flexes smile --once *");
    // The corner stands 100 centimetres up, and the whole shape lowers it by 8.
    for (weight, height) in [(0.0, 100.0), (0.5, 96.0), (1.0, 92.0)] {
        let posed = with_morph(&cooked, "smile", weight);
        assert_holds(&posed, Vec3::Z * height / 2.54, 0.1);
    }
}
