//! The parts of a Source model, on one of three bones.

use std::f32::consts::FRAC_PI_2;

use hmd8_samples::source::{self, Attachment, BodyPart, Hitbox, Model};
pub use hmd8_samples::tiny::source::{MDL, VMT, VTF, arm, files, moving, option};
use hmd8_samples::{Mesh as Shape, fox};

use super::*;

pub fn folder(model: &Model) -> Folder {
    Folder::new(&files(model), &model.path("mdl"))
}

#[test]
fn the_mesh_comes_through() {
    let scene = folder(&arm()).scene(&[]);
    let (mesh, pose) = (&scene.meshes[0], rest_pose(&scene));
    assert_eq!(
        bounds(skinned(mesh, &pose)),
        [Vec3::new(0.0, 0.0, 10.0), Vec3::new(10.0, 2.0, 12.0)]
    );
    assert_eq!(facing(mesh, &pose), Vec3::X);
    assert!(
        mesh.vertices
            .iter()
            .all(|vertex| vertex.uv.x == vertex.position.y.min(1.0))
    );
    assert_eq!(scene.materials[0].image.as_deref(), Some(&swatch()));
}

#[test]
fn how_it_is_stored_makes_no_difference() {
    let clean = folder(&arm()).scene(&[]);
    for version in 44..=49 {
        for (long_strips, fixups) in [(false, true), (version == 49, false)] {
            let storage = source::Storage {
                version,
                long_strips,
                fixups,
                ..Default::default()
            };
            assert_same(&folder(&Model { storage, ..arm() }).scene(&[]), &clean);
        }
    }
}

#[test]
fn unsorted_weights_are_sorted() {
    let mut model = arm();
    model.body_parts[0].options[0].meshes[0].vertices[0].weights =
        vec![(0, 0.25), (2, 0.125), (1, 0.625)];
    let mesh = &folder(&model).scene(&[]).meshes[0];
    let weights = mesh.vertices[0].influences.map(|influence| {
        (
            mesh.joints[usize::from(influence.joint)].bone,
            influence.weight,
        )
    });
    assert_eq!(weights[..3], [(1, 0.625), (0, 0.25), (2, 0.125)]);
}

#[test]
fn a_normal_of_next_to_no_length_is_replaced() {
    let mut model = arm();
    model.body_parts[0].options[0].meshes[0].vertices[0].normal = Vec3::splat(4e-23);
    assert_eq!(
        folder(&model).scene(&[]).meshes[0].vertices[0].normal,
        Vec3::X
    );
}

#[test]
fn every_option_of_every_body_group_is_reachable() {
    let mut model = arm();
    let hat = |size| vec![Shape::triangle(Vec3::ZERO, size, 0)];
    model.body_parts.extend([
        BodyPart {
            name: "hat".into(),
            options: vec![option("", Vec::new()), option("hats\\cap.smd", hat(3.0))],
        },
        BodyPart {
            name: "tool".into(),
            options: vec![option("saw.smd", hat(4.0)), option("axe.dmx", hat(5.0))],
        },
    ]);
    let scene = folder(&model).scene(&[]);
    let groups = Vec::from_iter(
        scene
            .body_groups
            .iter()
            .map(|group| format!("{}: {}", group.name, group.options.join(" "))),
    );
    assert_eq!(groups, ["hat: blank cap", "tool: saw axe"]);
    let size = |mesh: &Mesh| bounds(mesh.vertices.iter().map(|vertex| vertex.position))[1].y;
    let meshes = Vec::from_iter(
        scene
            .meshes
            .iter()
            .map(|mesh| (mesh.body.map(|body| (body.group, body.option)), size(mesh))),
    );
    assert_eq!(
        meshes,
        [
            (None, 2.0),
            (Some((0, 1)), 3.0),
            (Some((1, 0)), 4.0),
            (Some((1, 1)), 5.0)
        ]
    );
}

#[test]
fn a_level_of_detail_can_be_chosen() {
    let mut model = arm();
    model.body_parts[0].options[0].lods = vec![1];
    let folder = folder(&model);
    let sizes = |flags| {
        Vec::from_iter(
            folder
                .scene(flags)
                .meshes
                .iter()
                .map(|mesh| (mesh.lod, mesh.vertices.len())),
        )
    };
    assert_eq!(sizes(&[]), [(0, 6), (1, 3)]);
    assert_eq!(sizes(&["--lod", "1"]), [(0, 3)]);
    folder.assert_refused(
        &["--lod", "2"],
        BadOption,
        &["coarsest level of detail is 1"],
    );
}

#[test]
fn a_prop_stands_as_its_idle_does_unless_it_is_static() {
    let mut model = arm();
    model.animations[0] = moving(
        &model,
        0,
        [Pose::default().turned(Quat::from_rotation_z(FRAC_PI_2))],
    );
    let scene = folder(&model).scene(&["--no-clips"]);
    assert_near(
        facing(&scene.meshes[0], &rest_pose(&scene)),
        Vec3::Y,
        1e-3,
        "skinned",
    );

    let Imported { scene, details, .. } = folder(&Model {
        flags: source::STATIC_PROP | 0x1,
        ..model
    })
    .load(&[]);
    assert_eq!(facing(&scene.meshes[0], &rest_pose(&scene)), Vec3::X);
    assert_eq!(details.flags, ["generated hitboxes", "static prop"]);
    assert!(scene.clips.is_empty());
}

#[test]
fn hitboxes_and_attachments_keep_their_bones() {
    let mut model = arm();
    model.hitboxes.push(Hitbox {
        bone: 1,
        group: 4,
        min: Vec3::NEG_ONE,
        max: Vec3::new(1.0, 2.0, 3.0),
    });
    model.attachments.push(Attachment {
        name: "muzzle".into(),
        bone: 2,
        pose: Pose::at(Vec3::Y).turned(Quat::from_rotation_z(FRAC_PI_2)),
    });
    let scene = folder(&model).scene(&[]);
    let (hitbox, attachment) = (scene.hitboxes[0], &scene.attachments[0]);
    assert_eq!(
        (hitbox.bone, hitbox.group, hitbox.min, hitbox.max),
        (1, 4, Vec3::NEG_ONE, Vec3::new(1.0, 2.0, 3.0))
    );
    assert_eq!((attachment.name.as_str(), attachment.bone), ("muzzle", 2));
    assert_near(
        attachment.to_bone.transform_point3(Vec3::X),
        Vec3::Y * 2.0,
        1e-5,
        "the attachment's +X",
    );
}

#[test]
fn a_jaw_is_found_by_name_or_given_and_opens_downwards() {
    let mut model = arm();
    assert!(folder(&model).scene(&[]).jaw.is_none());
    assert_eq!(
        folder(&model).scene(&["--jaw", "HAND"]).jaw.unwrap().bone,
        2
    );
    folder(&model).assert_refused(&["--jaw", "hnad"], BadOption, &["did you mean \"hand\""]);

    model.bones[1].name = "Upper_Jaw".into();
    model.bones[2].name = "Bip01 LowerJaw".into();
    model.bones[2].bind.rotation = Quat::from_rotation_x(1.0) * Quat::from_rotation_z(2.0);
    model.animations[0] = moving(&model, 0, [Pose::default()]);
    assert!(folder(&model).scene(&["--jaw", "none"]).jaw.is_none());
    let scene = folder(&model).scene(&["--jaw-angle", "30"]);
    let (jaw, closed) = (scene.jaw.unwrap(), model.bones[2].bind.rotation);
    assert_eq!(jaw.bone, 2);
    assert_near(
        closed * jaw.open * closed.inverse() * Vec3::X,
        [0.866, 0.0, -0.5],
        1e-3,
        "the chin",
    );
}

#[test]
fn names_in_other_encodings_are_read() {
    let mut model = arm();
    model.bones[2].name = "hand_______".into();
    let mut files = files(&model);
    patch(files.get_mut(MDL).unwrap(), b"root\0", b"Fu\xDF\x1B");
    patch(
        files.get_mut(MDL).unwrap(),
        b"hand_",
        &encoding_rs::EUC_KR.encode("오른쪽 손목").0,
    );
    let scene = Folder::new(&files, MDL).scene(&[]);
    assert_eq!(
        [&scene.bones[0].name, &scene.bones[2].name],
        ["Fuß\u{FFFD}", "오른쪽 손목"]
    );
}

#[test]
fn a_long_name_comes_from_the_second_header() {
    let name = "folder/".repeat(10) + "arm";
    let facts = folder(&Model {
        name: name.clone(),
        ..arm()
    })
    .load(&[])
    .details
    .facts;
    assert_eq!(facts[0].value, name + ".mdl");
}

#[test]
fn the_sample_character_has_what_the_demo_shows() {
    let scene = Folder::new(&fox::files(), fox::PATH).scene(&["--flexes", "mouth,blink"]);
    let points = scene
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.vertices)
        .map(|vertex| vertex.position.to_array().map(f32::to_bits));
    assert!((500..=900).contains(&std::collections::HashSet::<_>::from_iter(points).len()));
    assert_eq!(clip_names(&scene), ["idle", "walk", "attack"]);
    assert_eq!(
        (scene.skins.len(), scene.body_groups[0].options.len()),
        (2, 2)
    );
    assert_eq!(scene.jaw.unwrap().bone, bone(&scene, "jaw"));
    assert!(outward_share(&scene) > 0.95);

    // A foot that is flat on the ground does not slide.
    let travel = clip(&scene, "walk").root_motion.as_ref().unwrap();
    let foot = |frame: u8| {
        Vec3::from(pose(&scene, "walk", frame.into())[bone(&scene, "foot_l")].translation)
            + travel.frame(frame.into()).offset
    };
    assert_near(foot(4), foot(9), 0.05, "the left foot");
}
