//! glTF files of our own making.

use std::f32::consts::FRAC_PI_2;

use base64::Engine;
use hmd8_samples::gltf::{Buffer, FLOAT, UNSIGNED_BYTE, UNSIGNED_SHORT};
use hmd8_samples::tiny::gltf::{animation, primitive, stock_export, triangle};
use serde_json::json;

use super::*;

fn folder(buffer: &Buffer, document: &Value) -> Folder {
    Folder::new(
        &Files::from([("a.glb".into(), buffer.glb(document.clone()))]),
        "a.glb",
    )
}

#[test]
fn a_stock_export_stands_upright_and_plays() {
    let (buffer, document) = stock_export();
    let scene = folder(&buffer, &document).scene(&[]);
    let assert_points = |mesh: usize, frame, expected: [[f32; 3]; 3]| {
        for (point, expected) in skinned(&scene.meshes[mesh], &pose(&scene, "LINEAR", frame))
            .into_iter()
            .zip(expected)
        {
            assert_near(point, expected, 1e-4, &scene.meshes[mesh].name);
        }
    };
    assert_points(0, 0.0, [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    assert_points(0, 24.0, [[0.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 4.0]]);
    assert_points(1, 24.0, [[0.0, 1.0, 4.0], [1.0, 1.0, 4.0], [0.0, 2.0, 4.0]]);
    // It keeps the 24 frames a second that it was made at, from its first key on.
    assert_eq!(
        (scene.clips[0].frame_count, scene.clips[0].looping),
        (25, false)
    );
    assert_eq!(scene.meshes[0].vertices[0].normal, Vec3::Z);
    assert_eq!(scene.materials[0].image.as_deref(), Some(&swatch()));
    let [halo] = &scene.attachments[..] else {
        panic!()
    };
    assert_near(
        (rest_pose(&scene)[halo.bone] * halo.to_bone).translation,
        Vec3::Y * 1.5,
        1e-4,
        &halo.name,
    );
}

#[test]
fn a_buffer_may_be_inline_or_beside_the_file() {
    let (buffer, document) = stock_export();
    let inline = format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(buffer.data())
    );
    let gltf = |uri| {
        [
            b"\xEF\xBB\xBF\r\n",
            &buffer.gltf(document.clone(), Some(uri))[..],
        ]
        .concat()
    };
    let with = |uri| {
        Folder::new(
            &Files::from([
                ("in/a.gltf".into(), gltf(uri)),
                ("in/My Data.bin".into(), buffer.data().into()),
                ("out.bin".into(), buffer.data().into()),
            ]),
            "in/a.gltf",
        )
    };
    let binary = folder(&buffer, &document).scene(&[]);
    assert_same(&with(&inline).scene(&[]), &binary);
    assert_same(&with("my%20data.bin").scene(&[]), &binary);
    with("../out.bin").assert_refused(&[], Unreadable, &["../out.bin", "--game-dir"]);
    assert_same(&with("../out.bin").scene(&["--game-dir=~"]), &binary);
}

#[test]
fn all_three_interpolations_are_followed() {
    let (mut buffer, mut document) = triangle();
    let times = buffer.floats(&[[0.0], [2.0]]);
    let values = buffer.floats(&[[0.0; 3], [8.0, 0.0, 0.0]]);
    // It leaves 0 at 4 a second, and arrives at 8 at rest.
    let spline = buffer.floats(&[0.0, 0.0, 4.0, 0.0, 8.0, 0.0].map(|x| [x, 0.0, 0.0]));
    let turns = buffer.floats(&[
        Quat::IDENTITY.to_array(),
        (-Quat::from_rotation_z(FRAC_PI_2)).to_array(),
    ]);
    let clips = [
        ("STEP", values),
        ("LINEAR", values),
        ("CUBICSPLINE", spline),
    ]
    .map(|(kind, values)| animation(0, "translation", kind, [times, values]));
    document["animations"] = [&clips[..], &[animation(0, "rotation", "", [times, turns])]]
        .concat()
        .into();
    let scene = folder(&buffer, &document).scene(&["--sample-rate=2"]);
    let xs = |name| {
        Vec::from_iter(
            clip(&scene, name).bones[0]
                .0
                .iter()
                .map(|frame| frame.translation.x),
        )
    };
    assert_eq!(xs("STEP"), [0.0, 0.0, 0.0, 0.0, 8.0]);
    assert_eq!(xs("LINEAR"), [0.0, 2.0, 4.0, 6.0, 8.0]);
    assert_eq!(xs("CUBICSPLINE"), [0.0, 2.375, 5.0, 7.125, 8.0]);
    assert_near(
        pose(&scene, "clip_3", 1.0)[0].transform_point3(Vec3::X),
        [0.9239, 0.3827, 0.0],
        1e-3,
        "a quarter of the short arc",
    );
}

#[test]
fn a_clip_that_ends_as_it_began_loops_unless_named_otherwise() {
    let (mut buffer, mut document) = triangle();
    let keys = [
        buffer.floats(&[[0.0], [0.5], [1.0]]),
        buffer.floats(&[[1.0; 3], [2.0; 3], [1.0; 3]]),
    ];
    document["animations"] = ["Breathe", "Rig|Attack2"]
        .map(|name| animation(0, "scale", name, keys))
        .into();
    assert_eq!(
        Vec::from_iter(
            folder(&buffer, &document)
                .scene(&[])
                .clips
                .iter()
                .map(|clip| clip.looping)
        ),
        [true, false]
    );
}

#[test]
fn morph_targets_may_be_sparse_and_have_a_default_weight() {
    let (mut buffer, mut document) = triangle();
    let sparse = json!({ "count": 1, "indices": { "bufferView": buffer.view(&[2_u16]), "componentType": UNSIGNED_SHORT }, "values": { "bufferView": buffer.view(&[0.0, 4.0, 0.0_f32]) } });
    buffer
        .accessors
        .push(json!({ "componentType": FLOAT, "count": 3, "type": "VEC3", "sparse": sparse }));
    primitive(&mut document)["targets"] = json!([{ "POSITION": buffer.accessors.len() - 1 }]);
    document["meshes"][0]["weights"] = json!([0.25]);
    document["meshes"][0]["extras"] = json!({ "targetNames": ["smile"] });
    let keys = [
        buffer.floats(&[[0.0], [1.0]]),
        buffer.floats(&[[0.0], [1.0]]),
    ];
    document["animations"] = json!([animation(0, "weights", "LINEAR", keys)]);
    let scene = folder(&buffer, &document).scene(&["--sample-rate=2"]);
    let mesh = &scene.meshes[0];
    assert_eq!(
        (
            mesh.vertices[2].position.y,
            &*mesh.morphs[0].name,
            &mesh.morphs[0].offsets[..]
        ),
        (2.0, "smile", &[(2, Vec3::Y * 4.0)][..])
    );
    assert_eq!(
        scene.clips[0].meshes[0].morph_weights[0].0,
        [-0.25, 0.25, 0.75]
    );
}

#[test]
fn colour_comes_from_a_factor_vertices_or_a_glow() {
    let (mut buffer, mut document) = triangle();
    // Rows of three bytes, four apart.
    let colours = buffer.rows::<u8, 4>(UNSIGNED_BYTE, &[[255, 0, 51, 9], [0, 255, 0, 9], [0; 4]]);
    buffer.views.last_mut().unwrap()["byteStride"] = 4.into();
    buffer.accessors[colours]["type"] = "VEC3".into();
    buffer.accessors[colours]["normalized"] = true.into();
    primitive(&mut document)["attributes"]["COLOR_0"] = colours.into();
    primitive(&mut document)["material"] = 0.into();
    let mut scene = |material: Value| {
        document["materials"] = json!([material]);
        folder(&buffer, &document).scene(&[])
    };
    let blended = scene(
        json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.5, 0, 0.25] }, "alphaMode": "BLEND", "doubleSided": true }),
    );
    assert_eq!(
        [0, 1].map(|index| blended.meshes[0].vertices[index].colour.to_array()),
        [[1.0, 0.0, 0.2, 1.0], [0.0, 1.0, 0.0, 1.0]]
    );
    let material = &blended.materials[0];
    assert_eq!(
        (
            material.colour.to_array(),
            material.alpha,
            material.two_sided
        ),
        ([1.0, 0.5, 0.0, 0.25], Alpha::Blend, true)
    );
    let material = &scene(json!({ "alphaMode": "MASK", "alphaCutoff": 0.75, "extensions": { "KHR_materials_unlit": {} } })).materials[0];
    assert_eq!(
        (material.alpha, material.unlit),
        (Alpha::Cutout(0.75), true)
    );
    let material = &scene(json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] }, "emissiveFactor": [0, 1, 0] })).materials[0];
    assert_eq!(
        (material.colour.to_array(), material.unlit),
        ([0.0, 1.0, 0.0, 1.0], true)
    );
}

#[test]
fn two_sided_solids_are_warned_of_and_can_be_made_one_sided() {
    let (buffer, mut document) = triangle();
    primitive(&mut document)["material"] = 0.into();
    document["materials"] = json!([{ "doubleSided": true }]);
    let folder = folder(&buffer, &document);

    let stock = folder.load(&[]);
    assert!(stock.scene.materials[0].two_sided);
    assert_warns(&stock, &["--one-sided"]);
    let culled = folder.load(&["--one-sided"]);
    assert!(!culled.scene.materials[0].two_sided && culled.warnings.is_empty());
}

#[test]
fn texture_coordinates_repeat_clamp_and_transform() {
    let (buffer, mut document) = stock_export();
    let uvs = |document: &Value| {
        Vec::from_iter(
            folder(&buffer, document).scene(&[]).meshes[0]
                .vertices
                .iter()
                .map(|vertex| vertex.uv.to_array()),
        )
    };
    assert_eq!(uvs(&document), [[0.0, 0.0], [2.0, 0.0], [0.0, -1.0]]);
    let transform = json!({ "KHR_texture_transform": { "offset": [0.5, 0], "scale": [2, 3] } });
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = transform;
    document["samplers"] = json!([{ "wrapS": 33071 }]);
    document["textures"][0]["sampler"] = 0.into();
    assert_eq!(uvs(&document), [[0.5, 0.0], [4.5, 0.0], [0.5, -3.0]]);
    let wrap = folder(&buffer, &document).scene(&[]).materials[0].wrap;
    assert_eq!(
        wrap,
        [crate::scene::Wrap::Clamp, crate::scene::Wrap::Repeat]
    );

    document["images"] = json!([{ "uri": "gone.png" }]);
    assert_warns(&folder(&buffer, &document).load(&[]), &["gone.png"]);
}

#[test]
fn a_mirrored_node_still_faces_out() {
    let (buffer, mut document) = triangle();
    document["nodes"][0]["scale"] = json!([-1, 1, 1]);
    let scene = folder(&buffer, &document).scene(&[]);
    assert_eq!(facing(&scene.meshes[0], &rest_pose(&scene)), Vec3::Z);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let (buffer, document) = triangle();
    let cases = [
        (
            "extensionsRequired",
            json!(["ACME_mesh_packing"]),
            Unsupported,
            "ACME_mesh_packing",
        ),
        (
            "nodes",
            json!([{ "mesh": 0, "children": [1] }, { "children": [0] }]),
            Damaged,
            "own ancestors",
        ),
        ("nodes", json!([{ "mesh": 7 }]), Damaged, "mesh 7"),
        (
            "nodes",
            json!([{ "mesh": 0, "scale": [1e30, 1, 1] }]),
            Damaged,
            "infinite",
        ),
        ("nodes", json!([{}]), Empty, "no triangles"),
    ];
    for (key, value, kind, words) in cases {
        let mut document = document.clone();
        document[key] = value;
        folder(&buffer, &document).assert_refused(&[], kind, &[words]);
    }
    let old = Files::from([(
        "a.gltf".into(),
        br#"{ "asset": { "version": "1.0" }, "nodes": {} }"#.into(),
    )]);
    Folder::new(&old, "a.gltf").assert_refused(&[], Unsupported, &["version 1.0"]);
}

#[test]
fn the_khronos_samples_stand_on_the_ground() {
    let Some(corpus) = corpus("HMD8_CORPUS") else {
        return;
    };
    for (name, height, clips) in [
        ("CesiumMan.glb", 1.5, 1),
        ("RiggedFigure.glb", 1.45, 1),
        ("Fox.glb", 79.0, 3),
    ] {
        let scene = load(&corpus.join("gltf").join(name), &[]).scene;
        let [min, max] = posed_bounds(&scene, &rest_pose(&scene));
        assert!(
            min.y.abs() < 0.02 * height && (max.y / height - 1.0).abs() < 0.02,
            "{name}: {min} {max}"
        );
        assert_eq!(scene.clips.len(), clips);
        assert!(outward_share(&scene) > 0.95, "{name}");
    }
}
