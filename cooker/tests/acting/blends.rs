//! Parameters, bone controllers, and the blends that a game makes.

use glam::{Quat, Vec3};
use hmd8::math::{Fixed, Placement, Unit};
use hmd8::{ClipId, Figure, Micros, Mixer, Model, Player};
use hmd8_samples::tiny::{self, source::MDL};
use serde_json::json;

use super::{assert_holds, points, scratch};
use crate::Project;

fn steered(model: &Model, clip: &str, settings: &[(&str, f32)]) -> Mixer {
    let mut mixer = Mixer::new(model.find_clip(clip).unwrap());
    for &(name, value) in settings {
        mixer.set_parameter(model.find_parameter(name).unwrap(), Fixed::from_num(value));
    }
    mixer
}

fn posed(model: &Model, mixer: &Mixer) -> Vec<Vec3> {
    points(model, &mixer.posture(model, &mut scratch()).unwrap())
}

/// `--blend` goes through the importer's copy of the engine's rules, and none of the runtime's.
#[test]
fn steering_gives_what_cooking_at_those_values_does() {
    let project = Project::with_files(&Default::default());
    hmd8_samples::fox::write_nimble(&project.path("")).unwrap();
    let fox = "models/hmd8/nimble.mdl --clips walk --anim tracks --anim-error 0.2 --bodies default --skins 0 --max-vram 2048 --max-vertices 200";
    let cooked = project.cooked(&format!("{fox} --parameters *"));
    assert_eq!(
        cooked.report["parameters"],
        json!(["move_yaw", "body_yaw", "body_pitch"])
    );
    let values = [
        ("move_yaw", 130.0),
        ("body_yaw", -30.0),
        ("body_pitch", 8.0),
    ];
    let flags = values
        .map(|(name, value)| format!("--blend {name}={value}"))
        .join(" ");
    let baked = project.cooked(&format!("{fox} {flags}"));
    let (model, baked) = (cooked.model(), baked.model());
    let (mut mixer, mut player) = (steered(&model, "walk", &values), Player::new(ClipId(0)));
    for _ in 0..4 {
        let step = mixer.advance(&model, Micros::from_millis(300));
        let wanted = player.advance(&baked, Micros::from_millis(300));
        assert!((step.root_motion().offset - wanted.root_motion().offset).length() < 0.1);
        assert_eq!(step.events().count(), wanted.events().count());
        let [mut own, mut other] = [scratch(); 2];
        let found = mixer.posture(&model, &mut own).unwrap();
        let wanted = player.posture(&baked, &mut other).unwrap();
        for name in ["head", "hand_l", "hand_r", "foot_l", "foot_r"] {
            let [found, wanted] = [(&model, &found), (&baked, &wanted)].map(|(model, posture)| {
                let figure = Figure::new(model, posture, Placement::IDENTITY);
                figure
                    .bone(model.find_bone(name).unwrap())
                    .unwrap()
                    .position
            });
            assert!(
                (found - wanted).length() < 0.3,
                "{name}: {found:?} {wanted:?}"
            );
        }
    }
}

#[test]
fn goldsrc_blends_and_controllers_are_parameters_in_a_pool() {
    let mut arm = tiny::goldsrc::arm();
    arm.controller = Some((1, 90.0));
    let project = Project::with_files(&arm.files());
    project.fails("cook arm.mdl --parameters z", 1, "x, controller0");
    let manifest = "budget = 40000\n[models.arm]\nsource = 'arm.mdl'\nparameters = ['*']\n\
        [levels.den]\nmodels = { arm = { clips = ['aim'] } }\n";
    project.with_pooled(manifest, |model| {
        // The arm is 2 high at -45 and 6 at 45, and its hand is 10 ahead.
        let pitched = Vec3::Z * 5.0 + Quat::from_rotation_y(60_f32.to_radians()) * Vec3::X * 10.0;
        for (x, pitch, hand) in [
            (-90.0, 0.0, Vec3::new(10.0, 0.0, 2.0)),
            (22.5, 60.0, pitched),
        ] {
            let mixer = steered(model, "aim", &[("x", x), ("controller0", pitch)]);
            assert_holds(&posed(model, &mixer), hand, 0.15);
        }
    });
}

#[test]
fn clips_blend_in_step_and_add_their_change() {
    let project = Project::with_source(&tiny::source::arm());
    // After half of `swing`, the arm has turned 45 degrees and risen 5.
    let hand = |share: f32| {
        Vec3::Z * (10.0 + 5.0 * share)
            + Quat::from_rotation_z((45.0 * share).to_radians()) * Vec3::X * 10.0
    };
    let cooked = project.cooked(&format!("{MDL} --anim tracks --anim-error 0.2"));
    let (model, [idle, swing]) = (cooked.model(), [0, 1].map(ClipId));
    let mut mixer = Mixer::new(swing);
    mixer.advance(&model, Micros::from_millis(250));
    mixer.blend(swing, idle, Unit::from_num(0.25));
    assert_holds(&posed(&model, &mixer), hand(0.75), 0.1);

    let mut mixer = Mixer::new(swing);
    mixer.add(swing);
    mixer.advance(&model, Micros::from_millis(250));
    assert_holds(&posed(&model, &mixer), hand(2.0), 0.1);
    mixer.added_weight = Unit::ONE / 2;
    assert_holds(&posed(&model, &mixer), hand(1.5), 0.1);
    mixer.advance(&model, Micros::from_millis(300));
    assert_eq!(mixer.added(), None);
}

#[test]
fn a_source_bone_controller_is_a_parameter() {
    let mut arm = tiny::source::arm();
    arm.controller = Some((1, 90.0));
    let cooked = Project::with_source(&arm).cooked(&format!("{MDL} --parameters controller0"));
    let model = cooked.model();
    let hand = Vec3::Z * 10.0 + Quat::from_rotation_y(60_f32.to_radians()) * Vec3::X * 10.0;
    let mixer = steered(&model, "idle", &[("controller0", 60.0)]);
    assert_holds(&posed(&model, &mixer), hand, 0.15);
}

#[test]
fn a_coarse_level_that_borrows_its_clips_is_steered_like_their_owner() {
    let project = Project::with_files(&Default::default());
    hmd8_samples::fox::write_nimble(&project.path("")).unwrap();
    let fox = "source = 'models/hmd8/nimble.mdl'\nbodies = 'default'\nskins = 0\nmax-vram = 2048\nmax-vertices = 150";
    let manifest = format!(
        "budget = 100000\n[models.a]\n{fox}\nclips = 'walk'\nparameters = ['*']\n\
        [models.b]\n{fox}\nclips-of = 'a'\nlod-count = 2\n[levels.den]\nmodels.b = {{ clips = 'walk' }}\n"
    );
    project.with_pooled(&manifest, |model| {
        let coarse = model.lod(1);
        assert!(coarse.vertex_count() < model.vertex_count());
        let top = |model: &Model, pitch: f32| {
            let settings = [("move_yaw", 90.0), ("body_pitch", pitch)];
            let points = posed(model, &steered(model, "walk", &settings));
            let head = Vec::from_iter(points.into_iter().filter(|point| point.z > 36.0));
            head.iter().sum::<Vec3>() / head.len() as f32
        };
        let [fine, coarse] = [model, &coarse].map(|level| top(level, 30.0).x - top(level, -30.0).x);
        assert!(
            fine.abs() > 5.0 && (fine - coarse).abs() < fine.abs() / 3.0,
            "{fine} {coarse}"
        );
        let mut sideways = steered(model, "walk", &[("move_yaw", 90.0)]);
        let step = sideways
            .advance(model, Micros::from_millis(500))
            .root_motion()
            .offset;
        assert!(step.z.abs() > 3 && step.x.abs() < 0.1, "{step:?}");
    });
}
