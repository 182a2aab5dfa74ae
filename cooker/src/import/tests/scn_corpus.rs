//! Real scenes against the values that an independent reader found in them.

use super::*;

#[test]
fn real_scenes_match_their_expected_values() {
    let Some(corpus) = corpus("HMD8_CORPUS") else {
        return;
    };
    let folders = std::fs::read_dir(corpus.join("scn"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let expected = read_json(&folder.join("expected.json"));
        let list = |key: &str| expected[key].as_array().unwrap().iter();
        let scene = load(&folder.join(expected["file"].as_str().unwrap()), &[]).scene;

        assert_eq!(
            scene
                .meshes
                .iter()
                .map(|mesh| mesh.vertices.len())
                .sum::<usize>(),
            expected["vertices"]
        );
        assert_eq!(
            scene
                .meshes
                .iter()
                .map(|mesh| mesh.triangles.len())
                .sum::<usize>(),
            expected["triangles"]
        );
        assert_eq!(scene.hitboxes.len(), expected["counts"]["box"]);
        assert!(
            scene
                .bones
                .iter()
                .map(|bone| &bone.name)
                .eq(list("nodes").map(|node| &node["name"]))
        );
        assert!(
            scene
                .materials
                .iter()
                .all(|material| material.image.is_some())
        );
        assert!(outward_share(&scene) > 0.95);
        let lengths = scene
            .clips
            .iter()
            .map(|clip| (clip.name.as_str(), f64::from(clip.seconds * 4800.0).round()));
        assert!(lengths.eq(list("clips").map(|clip| (
            clip["name"].as_str().unwrap(),
            clip["duration_ticks"].as_f64().unwrap()
        ))));

        for sample in list("samples") {
            let clip = clip(&scene, sample["clip"].as_str().unwrap());
            let phase = sample["tick"].as_f64().unwrap() as f32 / (clip.seconds * 4800.0).max(1.0);
            let pose = pose(&scene, &clip.name, phase * (clip.frame_count - 1) as f32);
            let what = &format!("{} at tick {}", clip.name, sample["tick"]);
            for (name, position) in sample["positions"].as_object().unwrap() {
                assert_near(
                    pose[bone(&scene, name)].translation,
                    vector(position),
                    0.01,
                    what,
                );
            }
            let points = skinned(&scene.meshes[0], &pose);
            for (index, position) in sample["first_mesh_vertices"].as_object().unwrap() {
                assert_near(
                    points[index.parse::<usize>().unwrap()],
                    vector(position),
                    0.01,
                    what,
                );
            }
            for (corner, expected) in posed_bounds(&scene, &pose)
                .into_iter()
                .zip(sample["bbox"].as_array().unwrap())
            {
                assert_near(corner, vector(expected), 0.01, what);
            }
        }
    }
}
