//! Every value of the test vectors, exactly.

use hmd8::hma1::Affine;
use hmd8::{BoneTransform, Model, Pose, RenderFacePayload};
use serde_json::{Value, json};

use crate::support::vectors;

fn list(count: usize, item: impl FnMut(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn each(expected: &Value, item: impl FnMut(&Value) -> Value) -> Value {
    expected.as_array().unwrap().iter().map(item).collect()
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

fn twelve(rotation: [[i16; 3]; 3], translation: [i32; 3]) -> Value {
    let rotation = rotation.as_flattened().iter().map(|&e| i32::from(e));
    rotation.chain(translation).collect()
}

fn transform(bone: BoneTransform) -> Value {
    twelve(bone.rotation, bone.translation.map(i32::from))
}

fn faces(model: &Model, visible: u8) -> Value {
    let count = model.render_face_count(visible);
    let (mut indices, mut payloads) = (vec![0; count], vec![RenderFacePayload::ZERO; count]);
    let mut runs = vec![0; model.render_face_run_count(visible)];
    let written =
        model.fill_render_faces_split_raw(visible, &mut indices, &mut payloads, &mut runs);
    assert_eq!(written, Ok((count, runs.len())));
    json!({
        "visible": visible,
        "texture_mask": model.render_texture_mask(visible),
        "index_words": indices,
        "uv_words": payloads.iter().map(|payload| payload.uv_words).collect::<Vec<_>>(),
        "run_words": runs,
    })
}

fn clip(model: &Model, clip: usize, asked: &Value) -> Value {
    json!({
        "len": model.clip_len(clip),
        "hold_ticks": model.clip_hold_ticks(clip),
        "frames": list(model.clip_len(clip) + 1, |j| json!(model.clip_frame(clip, j))),
        "end_pose": model.clip_end_pose(clip),
        "phases": each(&asked["phases"], |phase| {
            let (duration, elapsed) = (number(&phase["duration"]), number(&phase["elapsed"]));
            json!({
                "duration": duration,
                "elapsed": elapsed,
                "looped": model.looped_clip_phase(clip, duration, elapsed),
                "one_shot": model.one_shot_clip_phase(clip, duration, elapsed),
            })
        }),
    })
}

fn pose(model: &Model, asked: &Value) -> Value {
    let [a, b, k] = [0, 1, 2].map(|i| number(&asked["sample"][i]));
    let mouth = number(&asked["mouth"]) as u8;
    let mut scratch = [Affine::IDENTITY; 16];
    let pose = model.pose(a as usize, b as usize, k, mouth, &mut scratch);
    let mut decoded = json!({
        "sample": [a, b, k],
        "mouth": mouth,
        "ranges": list(model.bone_range_count(), |i| {
            let range = model.bone_range(i);
            transform(pose.bone(range.bone, range.mouth, mouth))
        }),
    });
    if let Pose::Tracks { bones, .. } = pose {
        decoded["track_bones"] = bones.iter().map(|bone| twelve(bone.r, bone.t)).collect();
    }
    decoded
}

/// All of a model's values. `asked` only says which samples to take.
fn decode(model: &Model, asked: &Value) -> Value {
    json!({
        "accepted": true,
        "vertex_count": model.vertex_count(),
        "triangle_count": model.triangle_count(),
        "frame_count": model.frame_count(),
        "clip_count": model.clip_count(),
        "bone_count": model.bone_count(),
        "range_count": model.bone_range_count(),
        "hitbox_count": model.hitbox_count(),
        "local_to_world_q12": model.local_to_world_q12(),
        "frame_section_len": model.frame_section_len(),
        "has_body_masks": model.has_body_masks(),
        "has_tracks": model.has_tracks(),
        "ranges": list(model.bone_range_count(), |i| {
            let r = model.bone_range(i);
            json!({"first": r.first, "count": r.count, "bone": r.bone.0,
                   "body_mask": r.body_mask, "mouth": r.mouth})
        }),
        "vertices": list(model.vertex_count(), |i| json!(model.vertex(i))),
        "triangles": list(model.triangle_count(), |i| {
            let t = model.triangle(i);
            json!({"idx": t.idx, "tex": t.tex, "uv": t.uv, "normal": t.normal,
                   "body_mask": t.body_mask})
        }),
        "hitboxes": list(model.hitbox_count(), |i| {
            let h = model.hitbox(i);
            json!({"bone": h.bone.0, "min": h.bbmin, "max": h.bbmax})
        }),
        "faces": each(&asked["faces"], |f| faces(model, number(&f["visible"]) as u8)),
        "clips": list(model.clip_count(), |i| clip(model, i, &asked["clips"][i])),
        "palette": list(model.frame_count(), |frame| {
            list(model.bone_count(), |bone| transform(model.frame(frame).bone(bone, false, 0)))
        }),
        "tracks": model.tracks().map(|tracks| json!({
            "bone_count": tracks.model.bone_count(),
            "clip_count": tracks.model.clip_count(),
            "intervals": list(tracks.model.clip_count(), |i| json!(tracks.model.clip_intervals(i))),
            "map": tracks.map,
            "jaw": tracks.jaw.map(|j| json!({"bone": j.bone, "post": j.post, "open": j.open})),
        })),
        "poses": each(&asked["poses"], |asked| pose(model, asked)),
    })
}

#[test]
fn every_value_is_reproduced() {
    for (name, bytes, values) in vectors() {
        let expected: Value = serde_json::from_str(values).unwrap();
        let decoded = decode(&Model::from_bytes(bytes).unwrap(), &expected);
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&decoded[key], value, "{name}: {key}");
        }
    }
}

#[test]
fn all_getters_agree() {
    for (name, bytes, _) in vectors() {
        let model = Model::from_bytes(bytes).unwrap();
        let words = model.vertex_words();
        let split = bytes[30] & 0x80 != 0;
        assert_eq!(
            words.len(),
            if split { model.vertex_count() } else { 0 },
            "{name}"
        );
        let (triples, rest) = words.triples();
        let joined: Vec<_> = triples.flatten().chain(rest.iter()).collect();
        let singly: Vec<_> = (0..words.len())
            .map(|i| model.vertex_gte_words(i))
            .collect();
        assert_eq!(joined, singly, "{name}");
        for i in 0..model.vertex_count() {
            // SAFETY: below the count.
            assert_eq!(unsafe { model.vertex_unchecked(i) }, model.vertex(i));
            assert_eq!(
                model.vertex_gte_words(i).z as i32,
                i32::from(model.vertex(i)[2])
            );
        }
        for i in 0..model.triangle_count() {
            let triangle = model.triangle(i);
            assert_eq!(
                model.triangle_uv_words(i),
                triangle.uv.map(u16::from_le_bytes)
            );
            // SAFETY: below the count.
            unsafe {
                assert_eq!(model.triangle_unchecked(i), triangle);
                assert_eq!(model.triangle_normal_unchecked(i), model.triangle_normal(i));
                assert_eq!(
                    model.triangle_uv_words_unchecked(i),
                    model.triangle_uv_words(i)
                );
            }
        }
    }
}
