//! What glTF files from the web bring: compression, other image formats and extensions.

use hmd8_samples::tiny::gltf::{animation, stock_export, triangle};
use serde_json::json;

use super::*;

fn glb(buffer: &hmd8_samples::gltf::Buffer, document: Value) -> Imported {
    Folder::new(
        &Files::from([("a.glb".into(), buffer.glb(document))]),
        "a.glb",
    )
    .load(&[])
}

#[test]
fn meshopt_and_draco_files_equal_the_plain_one() {
    let plain = stored("gltf-compressed/plain.glb", &[]).scene;
    for name in ["meshopt", "draco"] {
        let scene = stored(&format!("gltf-compressed/{name}.glb"), &[]).scene;
        assert_eq!(
            (
                triangle_count(&scene),
                clip_names(&scene),
                outward_share(&scene)
            ),
            (24, vec!["Walk"], 1.0)
        );
        for time in [0.0, 0.25, 0.7] {
            let [found, expected] =
                [&scene, &plain].map(|scene| posed_bounds(scene, &pose_at(scene, "Walk", time)));
            (0..2).for_each(|end| assert_near(found[end], expected[end], 0.005, name));
        }
    }
}

#[test]
fn webp_and_fast64_materials_have_their_colours() {
    let is_striped = |material: &crate::scene::Material| {
        let image = material.image.as_ref().unwrap();
        [0, image.width() - 1].map(|x| image[(x, 0)].0) == [[255, 0, 0, 255], [0, 0, 255, 255]]
    };
    assert!(is_striped(
        &stored("gltf-webp/webp.glb", &[]).scene.materials[0]
    ));
    let n64 = stored("gltf-fast64-material/n64.glb", &[]);
    assert_warns(&n64, &["Fast64", "extras"]);
    assert!(is_striped(&n64.scene.materials[0]));
    assert_eq!(
        n64.scene.materials[1].colour.to_array(),
        [0.0, 1.0, 0.0, 1.0]
    );
}

#[test]
fn a_vrm_0_avatar_faces_the_way_of_its_nose() {
    let scene = stored("gltf-vrm0-backwards/avatar.vrm", &[]).scene;
    let [min, max] = bounds(skinned(&scene.meshes[1], &rest_pose(&scene)));
    assert!(min.midpoint(max).dot(scene.space.forward) > 0.1);
}

#[test]
fn what_is_not_followed_is_named() {
    let (mut buffer, mut document) = stock_export();
    document["extensionsUsed"] = json!([
        "KHR_materials_sheen",
        "ACME_fur",
        "KHR_texture_transform",
        "KHR_texture_basisu"
    ]);
    document["images"] = json!([{ "bufferView": buffer.view(b"\xABKTX 20\xBB\r\n\x1A\n") }]);
    document["textures"] = json!([{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }]);
    let imported = glb(&buffer, document);
    assert_warns(
        &imported,
        &["not imported: the extension ACME_fur, the extension KHR_materials_sheen"],
    );
    assert_warns(&imported, &["KTX2", "ktxdecompress"]);
}

#[test]
fn a_step_key_is_sampled_to_take_under_a_video_frame() {
    let (mut buffer, mut document) = triangle();
    let keys = [
        buffer.floats(&[[0.0], [0.5], [1.0]]),
        buffer.floats(&[[0.0; 3], [0.0, 1.0, 0.0], [0.0; 3]]),
    ];
    document["animations"] = json!([animation(0, "translation", "STEP", keys)]);
    let target = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": "/nodes/0/translation" } } });
    document["animations"][0]["channels"][0]["target"] = target;
    let scene = glb(&buffer, document).scene;
    assert_eq!(
        [0.49, 0.5, 0.99].map(|time| pose_at(&scene, "STEP", time)[0].translation.y),
        [0.0, 1.0, 1.0]
    );
}
