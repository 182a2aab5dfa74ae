//! Real Source models against the values that an independent reader found in them.

use super::*;

#[test]
fn real_models_match_their_expected_values() {
    let Some(corpus) = corpus("HMD8_CORPUS") else {
        return;
    };
    let games = std::fs::read_dir(corpus.join("source"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let games: Vec<_> = games.filter(|path| path.is_dir()).collect();
    assert!(!games.is_empty());
    for game in games {
        check(&game, &read_json(&game.join("expected.json")));
    }
}

#[test]
fn real_characters_with_lods_and_includes_match_their_expected_values() {
    let (Some(corpus), Some(extra)) = (corpus("HMD8_CORPUS"), corpus("HMD8_CORPUS_EXTRA")) else {
        return;
    };
    let mut checked = 0;
    for entry in std::fs::read_dir(corpus.join("elsewhere"))
        .unwrap()
        .map(Result::unwrap)
    {
        if let Some(name) = entry
            .file_name()
            .to_str()
            .unwrap()
            .strip_suffix(".expected.json")
        {
            check(&extra.join(name), &read_json(&entry.path()));
            checked += 1;
        }
    }
    assert!(checked > 0);
}

fn check(game: &Path, expected: &Value) {
    let path = game.join(expected["mdl"].as_str().unwrap());
    let name = &path.display().to_string();
    let Imported { scene, details, .. } = load(&path, &[]);
    let list = |key: &str| expected[key].as_array().unwrap().iter();
    let counts = &expected["counts"];

    assert_eq!(details.version, expected["version"].to_string(), "{name}");
    assert!(
        scene
            .bones
            .iter()
            .map(|bone| &bone.name)
            .eq(list("bone_names")),
        "{name}"
    );
    let parents = scene
        .bones
        .iter()
        .map(|bone| bone.parent.map_or(-1, |parent| parent as i64));
    assert!(
        parents.eq(list("bone_parents").map(|parent| parent.as_i64().unwrap())),
        "{name}"
    );
    assert!(
        scene
            .attachments
            .iter()
            .map(|point| &point.name)
            .eq(list("attachment_names")),
        "{name}"
    );
    assert_eq!(scene.hitboxes.len(), counts["hitboxes"], "{name}");
    assert_eq!(scene.skins.len(), counts["skin_families"], "{name}");
    assert_eq!(
        shown(&scene, 0)
            .map(|mesh| mesh.vertices.len())
            .sum::<usize>(),
        counts["default_vertices_used"],
        "{name}"
    );
    let lods = scene.meshes.iter().map(|mesh| mesh.lod + 1).max().unwrap();
    let has_shadow_lod = details.flags.iter().any(|flag| flag == "shadow LOD");
    assert_eq!(lods + usize::from(has_shadow_lod), counts["lods"], "{name}");
    for lod in 0..lods {
        let triangles: usize = shown(&scene, lod).map(|mesh| mesh.triangles.len()).sum();
        assert_eq!(
            triangles, counts["default_triangles_by_lod"][lod],
            "{name} LOD {lod}"
        );
    }
    assert!(outward_share(&scene) > 0.9, "{name}");
    assert_box(
        bounds(
            shown(&scene, 0)
                .flat_map(|mesh| &mesh.vertices)
                .map(|vertex| vertex.position),
        ),
        &expected["bind_bbox"],
        name,
    );

    for material in &scene.materials {
        let texture = &list("materials")
            .find(|found| found["name"] == material.name)
            .unwrap()["vtf"];
        // An eye shows its iris, not its base texture.
        if texture.is_object() && !material.name.to_lowercase().contains("eyeball") {
            let image = material.image.as_ref().unwrap();
            let sum: glam::DVec3 = image
                .pixels()
                .map(|pixel| glam::DVec3::from_array([0, 1, 2].map(|i| pixel[i].into())))
                .sum();
            let mean = sum.as_vec3() / image.pixels().len() as f32;
            assert_near(
                mean,
                vector(&texture["mean_rgba"]),
                1.5,
                &format!("{name} {}", material.name),
            );
        }
    }

    if details.flags.iter().any(|flag| flag == "static prop") {
        assert_box(
            posed_bounds(&scene, &rest_pose(&scene)),
            &expected["bind_bbox"],
            name,
        );
        return;
    }
    for sequence in list("sequences").filter(|sequence| sequence["frames"].is_number()) {
        let clip = scene
            .clips
            .iter()
            .find(|clip| sequence["name"] == clip.name)
            .expect(name);
        assert_eq!(clip.looping, sequence["loop"], "{name} {}", clip.name);
        if sequence["blends"].is_null() {
            assert_eq!(clip.frame_count, sequence["frames"], "{name} {}", clip.name);
            let seconds = (clip.frame_count - 1) as f64 / sequence["fps"].as_f64().unwrap();
            assert!(
                (f64::from(clip.seconds) - seconds).abs() < 1e-2,
                "{name} {}",
                clip.name
            );
        }
    }
    for sample in list("samples") {
        let clip = sample["sequence"].as_str().unwrap();
        let what = &format!("{name} {clip} frame {}", sample["frame"]);
        let scene = load(&path, &["--no-layers", "--clips", clip]).scene;
        let pose = pose(&scene, clip, sample["frame"].as_f64().unwrap() as f32);
        for (bone, expected) in pose
            .iter()
            .zip(sample["bone_positions"].as_array().unwrap())
        {
            assert_near(bone.translation, vector(expected), 0.005, what);
        }
        assert_box(posed_bounds(&scene, &pose), &sample["bbox"], what);
    }
}

#[track_caller]
fn assert_box([min, max]: [Vec3; 2], expected: &Value, what: &str) {
    assert_near(min, vector(&expected["min"]), 0.005, what);
    assert_near(max, vector(&expected["max"]), 0.005, what);
}
