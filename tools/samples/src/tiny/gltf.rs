//! glTF documents of a triangle or two.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use super::swatch;
use crate::gltf::{Buffer, FLOAT, UNSIGNED_BYTE};
use crate::png;

/// One node with a triangle that faces +Z.
pub fn triangle() -> (Buffer, Value) {
    let mut buffer = Buffer::default();
    let positions = buffer.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let uvs = buffer.floats(&[[0.0, 0.0], [2.0, 0.0], [0.0, -1.0]]);
    let primitive = json!({ "attributes": { "POSITION": positions, "TEXCOORD_0": uvs } });
    (
        buffer,
        json!({ "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": [primitive] }] }),
    )
}

pub fn primitive(document: &mut Value) -> &mut Value {
    &mut document["meshes"][0]["primitives"][0]
}

pub fn animation(
    node: usize,
    path: &str,
    interpolation: &str,
    [input, output]: [usize; 2],
) -> Value {
    let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
    json!({ "name": interpolation, "samplers": [sampler], "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }] })
}

/// As Blender writes a character that came from FBX: the armature is turned and a hundredth of
/// its size, a hat and an empty hang from a bone, and the weights do not sum to 1.
pub fn stock_export() -> (Buffer, Value) {
    let (mut buffer, mut document) = triangle();
    let hat = document["meshes"][0].clone();
    let turn = Quat::from_rotation_x(FRAC_PI_2);
    let armature = Mat4::from_scale_rotation_translation(Vec3::splat(0.01), turn, Vec3::ZERO);
    let binds = [
        armature,
        armature * Mat4::from_translation(Vec3::Z * -100.0),
    ]
    .map(|bind| bind.inverse().to_cols_array());
    let attributes = &mut primitive(&mut document)["attributes"];
    attributes["JOINTS_0"] = buffer
        .rows::<u8, 4>(UNSIGNED_BYTE, &[[0; 4], [0, 1, 0, 0], [1, 0, 0, 0]])
        .into();
    attributes["WEIGHTS_0"] = buffer
        .floats(&[
            [1.0, 0.0, 0.0, 0.0],
            [0.3, 0.1, 0.0, 0.0],
            [0.001, 0.0, 0.0, 0.0],
        ])
        .into();
    document["meshes"].as_array_mut().unwrap().push(hat);
    document["skins"] = json!([{ "joints": [2, 1], "inverseBindMatrices": buffer.floats(&binds) }]);
    document["scenes"] = json!([{ "nodes": [5] }]);
    document["nodes"] = json!([
        { "name": "body", "mesh": 0, "skin": 0, "translation": [7, 7, 7] },
        { "name": "head", "translation": [0, 0, -100], "children": [3, 4] },
        { "name": "hips", "children": [1] },
        { "name": "hat", "mesh": 1, "matrix": armature.inverse().to_cols_array() },
        { "name": "halo", "translation": [0, 0, -50] },
        { "name": "Armature", "rotation": turn.to_array(), "scale": [0.01, 0.01, 0.01], "children": [0, 2] },
    ]);
    let keys = [
        buffer.floats(&[[1.0 / 24.0], [2.0 / 24.0], [25.0 / 24.0]]),
        buffer.floats(&[[0.0, 0.0, -100.0], [0.0, 0.0, -100.0], [0.0, 400.0, -100.0]]),
    ];
    document["animations"] = json!([animation(1, "translation", "LINEAR", keys)]);
    document["images"] = json!([{ "bufferView": buffer.view(&png(&swatch())) }]);
    document["textures"] = json!([{ "source": 0 }]);
    document["materials"] =
        json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    primitive(&mut document)["material"] = 0.into();
    (buffer, document)
}

/// The stock export with a sparse morph target, a strip, vertex colours, a cut-out and every
/// interpolation.
pub fn busy() -> (Buffer, Value) {
    let (mut buffer, mut document) = stock_export();
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": buffer.view(&[2_u8]), "componentType": UNSIGNED_BYTE },
        "values": { "bufferView": buffer.view(&[0.0, 1.0, 0.0_f32]) },
    });
    let target = buffer.accessors.len();
    let accessor = json!({ "componentType": FLOAT, "count": 3, "type": "VEC3", "sparse": sparse });
    buffer.accessors.push(accessor);
    document["meshes"][1]["primitives"][0]["targets"] = json!([{ "POSITION": target }]);
    document["meshes"][1]["weights"] = json!([0.25]);

    let body = primitive(&mut document);
    body["mode"] = 5.into();
    body["indices"] = buffer.rows(UNSIGNED_BYTE, &[[0_u8], [1], [2], [0]]).into();
    body["attributes"]["NORMAL"] = buffer.floats(&[[0.0, 0.0, 1.0]; 3]).into();
    body["attributes"]["COLOR_0"] = buffer.floats(&[[1.0; 3], [0.5; 3], [0.0; 3]]).into();
    let material = &mut document["materials"][0];
    (material["alphaMode"], material["doubleSided"]) = ("MASK".into(), true.into());
    material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "offset": [0.5, 0], "rotation": 1, "scale": [2, 3] } });

    let times = buffer.floats(&[[0.0], [0.25]]);
    let turns = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|by| Quat::from_rotation_y(by).to_array());
    let (turns, scales) = (buffer.floats(&turns), buffer.floats(&[[1.0; 3], [2.0; 3]]));
    document["animations"] = json!([
        animation(1, "rotation", "CUBICSPLINE", [times, turns]),
        animation(2, "scale", "STEP", [times, scales]),
        animation(3, "weights", "LINEAR", [times, times]),
    ]);
    (buffer, document)
}
