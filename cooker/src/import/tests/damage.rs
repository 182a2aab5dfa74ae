//! Seeded damage to files of every format. Each must give an error or a sound scene.
//!
//! `HMD8_ROUNDS` sets the number of tries for each file.

use std::panic::AssertUnwindSafe;

use hmd8_samples::damage::{Random, mutate};
use hmd8_samples::{plant, tiny, vpk};

use super::*;

fn torment(files: &Files, model: &str) {
    let tries = std::env::var("HMD8_ROUNDS").map_or(300, |text| text.parse().unwrap());
    let folder = Folder::new(files, model);
    assert_sound(&folder.load(&[]).scene);
    let mut refused = 0;
    for (name, clean) in files {
        let path = folder.root.path().join(name);
        for seed in 0..tries {
            let (mut bytes, mut random) = (clean.clone(), Random(seed));
            mutate(&mut bytes, &mut random);
            std::fs::write(&path, bytes).unwrap();
            let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| {
                folder
                    .try_load(&[])
                    .map(|imported| assert_sound(&imported.scene))
            }));
            refused += usize::from(
                outcome
                    .unwrap_or_else(|_| panic!("{name}, seed {seed}"))
                    .is_err(),
            );
        }
        std::fs::write(&path, clean).unwrap();
    }
    assert!(refused > 0);
}

/// Checks each promise that the scene's documentation makes.
fn assert_sound(scene: &Scene) {
    let bones = scene.bones.len();
    assert!(
        scene
            .bones
            .iter()
            .enumerate()
            .all(|(index, bone)| bone.parent.is_none_or(|parent| parent < index))
    );
    assert!(
        !scene.skins.is_empty()
            && scene
                .skins
                .iter()
                .flatten()
                .all(|&material| material < scene.materials.len())
    );
    assert!(
        scene
            .hitboxes
            .iter()
            .all(|hitbox| hitbox.bone < bones && hitbox.min.cmple(hitbox.max).all())
    );
    assert!(
        scene.attachments.iter().all(|point| point.bone < bones)
            && scene.jaw.is_none_or(|jaw| jaw.bone < bones)
    );
    assert!(scene.meshes.iter().any(|mesh| mesh.lod == 0));
    for mesh in &scene.meshes {
        assert!(
            mesh.body
                .is_none_or(|body| body.option < scene.body_groups[body.group].options.len())
        );
        assert!(mesh.triangles.iter().all(|triangle| {
            scene
                .skins
                .iter()
                .all(|skin| triangle.material_index < skin.len())
        }));
        let used = std::collections::BTreeSet::from_iter(
            mesh.triangles.iter().flat_map(|triangle| triangle.corners),
        );
        assert!(used.into_iter().eq(0..mesh.vertices.len() as u32));
        for vertex in &mesh.vertices {
            assert!(vertex.normal.is_normalized() && vertex.uv.is_finite());
            assert!(
                (vertex
                    .influences
                    .iter()
                    .map(|influence| influence.weight)
                    .sum::<f32>()
                    - 1.0)
                    .abs()
                    < 1e-4
            );
        }
        assert!(
            mesh.morphs
                .iter()
                .flat_map(|morph| &morph.offsets)
                .all(|&(vertex, _)| (vertex as usize) < mesh.vertices.len())
        );
    }
    for clip in &scene.clips {
        let fits = |len| len == 1 || len == clip.frame_count;
        assert_eq!(clip.seconds > 0.0, clip.frame_count > 1);
        assert!(
            clip.bones.len() == bones && clip.bones.iter().all(|channel| fits(channel.0.len()))
        );
        assert!(clip.root_motion.iter().all(|channel| fits(channel.0.len())));
        assert!(
            clip.events
                .iter()
                .all(|event| (0.0..=1.0).contains(&event.phase))
        );
        for track in &clip.meshes {
            assert!(
                fits(track.visible.0.len())
                    && track
                        .morph_weights
                        .iter()
                        .all(|channel| fits(channel.0.len()))
            );
            assert_eq!(
                track.morph_weights.len(),
                scene.meshes[track.mesh].morphs.len()
            );
        }
    }
    let last_frames = scene
        .clips
        .iter()
        .map(|clip| model_space(&scene.bones, |bone| clip.bones[bone].frame(usize::MAX)));
    for pose in last_frames.chain([rest_pose(scene)]) {
        assert!(
            scene
                .meshes
                .iter()
                .flat_map(|mesh| skinned(mesh, &pose))
                .all(Vec3::is_finite)
        );
    }
}

#[test]
fn source() {
    for storage in [0, 3].map(|index| tiny::source::storages()[index]) {
        torment(
            &source_model::files(&tiny::source::busy(storage)),
            source_model::MDL,
        );
    }
}

#[test]
fn archives() {
    torment(
        &vpk::pack(&source_model::files(&source_model::arm()), "pak", 2),
        &format!("pak_dir.vpk/{}", source_model::MDL),
    );
}

#[test]
fn goldsrc() {
    torment(&tiny::goldsrc::arm().files(), "arm.mdl");
}

#[test]
fn scenes() {
    let scene = hmd8_samples::scn::Scene {
        objects: scn::everything(),
        ..Default::default()
    };
    torment(
        &Files::from([
            ("a.scn".into(), scene.bytes()),
            ("skin.dds".into(), scn::dds(false)),
        ]),
        "a.scn",
    );
    torment(&plant::files(), plant::PATH);
}

#[test]
fn gltf() {
    let (buffer, document) = tiny::gltf::stock_export();
    torment(
        &Files::from([("a.glb".into(), buffer.glb(document.clone()))]),
        "a.glb",
    );
    torment(
        &Files::from([
            ("a.gltf".into(), buffer.gltf(document, Some("a.bin"))),
            ("a.bin".into(), buffer.data().into()),
        ]),
        "a.gltf",
    );
}

#[test]
fn a_count_of_a_billion_is_refused_before_anything_is_allocated() {
    const BILLION: [u8; 4] = 1_000_000_000_u32.to_le_bytes();
    let source = source_model::files(&source_model::arm());
    let scene = Files::from([("a.scn".into(), plant::scene().bytes())]);
    // The counts of bones, vertices, bones and objects.
    let cases = [
        (&source, source_model::MDL, source_model::MDL, 156),
        (&source, source_model::MDL, "models/test/arm.vvd", 16),
        (&tiny::goldsrc::arm().files(), "arm.mdl", "arm.mdl", 140),
        (&scene, "a.scn", "a.scn", 87),
    ];
    for (files, model, damaged, at) in cases {
        let mut files = files.clone();
        files.get_mut(damaged).unwrap()[at..at + 4].copy_from_slice(&BILLION);
        Folder::new(&files, model).assert_refused(&[], Damaged, &[damaged, "1000000000"]);
    }
    let (mut buffer, document) = tiny::gltf::stock_export();
    buffer.accessors[0]["count"] = 1_000_000_000.into();
    Folder::new(
        &Files::from([("a.glb".into(), buffer.glb(document))]),
        "a.glb",
    )
    .assert_refused(&[], TooLarge, &["1000000000 vertices"]);
}
