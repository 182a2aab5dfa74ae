//! Each limit is met with a message, within 2 GB. `--nocapture` shows how long that takes.

use std::fs::File;
use std::time::Instant;

use glam::Vec3;
use hmd8_samples::gltf::{Buffer, FLOAT, UNSIGNED_BYTE};
use hmd8_samples::source::{self, Vtf};
use hmd8_samples::tiny::gltf::{animation, primitive};
use hmd8_samples::tiny::source::{MDL, VMT, VTF};
use hmd8_samples::{Files, scn, tiny, vpk};
use serde_json::{Value, json};

use crate::Folder;

/// An error ends the command, and a warning leaves a plain grey surface.
#[derive(Clone, Copy)]
enum Verdict {
    Error = 1,
    Warning = 0,
}
use Verdict::{Error, Warning};

#[track_caller]
fn expect(verdict: Verdict, words: &str, (folder, model): (Folder, &str)) {
    let mut command = folder.command("-v 2000000", &format!("cook {model} -q"));
    let started = Instant::now();
    let output = command.output().unwrap();
    println!("{:5.2} s  {words}", started.elapsed().as_secs_f32());
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(verdict as i32), "{said}");
    assert!(said.contains(words), "{said}");
}

/// Lengthens files with zeros, which take no room on most disks.
fn padded<'a>(model: (Folder, &'a str), names: &[&str], mib: u64) -> (Folder, &'a str) {
    for name in names {
        let mut options = File::options();
        let file = options.create(true).append(true).open(model.0.path(name));
        file.unwrap().set_len(mib << 20).unwrap();
    }
    model
}

fn single(bytes: Vec<u8>) -> (Folder, &'static str) {
    (Folder::new(&Files::from([("a".into(), bytes)])), "a")
}

/// A triangle, after a change.
fn gltf(change: impl FnOnce(&mut Buffer, &mut Value)) -> (Folder, &'static str) {
    let (mut buffer, mut document) = tiny::gltf::triangle();
    document["scenes"] = json!([]);
    change(&mut buffer, &mut document);
    single(buffer.glb(document))
}

fn json_with(members: &str) -> (Folder, &'static str) {
    single(format!(r#"{{"asset":{{"version":"2.0"}},{members}}}"#).into())
}

fn arm(change: impl FnOnce(&mut source::Model)) -> (Folder, &'static str) {
    let mut model = tiny::source::arm();
    change(&mut model);
    (Folder::new(&tiny::source::files(&model)), MDL)
}

fn arm_with(name: &str, bytes: impl Into<Vec<u8>>) -> (Folder, &'static str) {
    let model = arm(|_| ());
    std::fs::write(model.0.path(name), bytes.into()).unwrap();
    model
}

fn copies(value: &Value, count: usize) -> Value {
    vec![value.clone(); count].into()
}

/// An accessor that has no data.
fn zeros(buffer: &mut Buffer, count: usize) -> usize {
    let accessor = json!({ "componentType": FLOAT, "count": count, "type": "VEC3" });
    buffer.accessors.push(accessor);
    buffer.accessors.len() - 1
}

/// Clips that each move so many nodes of a crowd, for so many seconds at 30 frames a second.
fn clips(count: usize, seconds: f32, [moved, nodes]: [usize; 2]) -> (Folder, &'static str) {
    gltf(|buffer, document| {
        let times = buffer.floats(&[[0.0], [seconds]]);
        let places = buffer.floats(&[[0.0; 3], [1.0; 3]]);
        let mut clip = animation(0, "translation", "LINEAR", [times, places]);
        let channel = |node| json!({ "target": { "node": node, "path": "translation" } });
        clip["channels"] = (0..moved).map(channel).collect();
        document["animations"] = copies(&clip, count);
        document["nodes"] = copies(&json!({ "mesh": 0 }), nodes);
    })
}

/// A triangle for each image, each with a material of its own.
fn textured(images: Vec<Value>, document: &mut Value) {
    let all = || 0..images.len();
    let plain = primitive(document).clone();
    let with = |index| json!({ "attributes": plain["attributes"], "material": index });
    let material = |index: usize| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": index } } });
    document["meshes"][0]["primitives"] = all().map(with).collect();
    document["materials"] = all().map(material).collect();
    document["textures"] = all().map(|i| json!({ "source": i })).collect();
    document["images"] = images.into();
}

#[test]
fn bytes() {
    expect(
        Error,
        "bytes in one file",
        padded(gltf(|_, _| ()), &["a"], 257),
    );
    expect(
        Error,
        "bytes of JSON",
        padded(json_with(r#""a":0"#), &["a"], 129),
    );
    let buffers = json_with(r#""buffers":[{"uri":"b"},{"uri":"b"},{"uri":"b"}]"#);
    expect(Error, "bytes read in all", padded(buffers, &["b"], 171));
    expect(
        Warning,
        "bytes of materials",
        padded(arm(|_| ()), &[VMT], 5),
    );
    let name = arm(|model| model.bones[0].name = "a".repeat(1025));
    expect(Error, "a name has no end", name);
}

#[test]
fn nesting_and_json() {
    let array = |item: &str, count| json_with(&format!(r#""a":[{}0]"#, item.repeat(count)));
    expect(Error, "JSON objects and arrays", array("{},", 1_000_000));
    expect(Error, "items of JSON", array("0,", 8_000_000));
    let deep = format!(
        r#""meshes":[{{"extras":{}0{}}}]"#,
        "[".repeat(500_000),
        "]".repeat(500_000)
    );
    expect(Error, "recursion limit", json_with(&deep));
    expect(
        Warning,
        "no $basetexture",
        arm_with(VMT, "a { ".repeat(500_000)),
    );
    let patch = format!("patch {{ include {VMT} }}");
    expect(Warning, "plain grey", arm_with(VMT, patch));
    // Each sequence has every other as a layer.
    let layers = arm(|model| {
        let mut sequence = model.sequences[1].clone();
        sequence.layers = (0..30).map(|layer| (layer, [0.0; 4])).collect();
        model.sequences = vec![sequence; 30];
    });
    expect(Error, "bone poses", layers);
}

#[test]
fn geometry() {
    let nodes = |node: Value, count| gltf(|_, document| document["nodes"] = copies(&node, count));
    expect(Error, "16385 bones", nodes(json!({}), 16_385));
    expect(
        Error,
        "above 1e9",
        nodes(json!({ "mesh": 0, "scale": [2e9, 1, 1] }), 1),
    );
    let chain = gltf(|_, document| {
        let links = (1..1025).map(|next| json!({ "children": [next] }));
        document["nodes"] = links.chain([json!({ "mesh": 0 })]).collect();
    });
    expect(Error, "1025 bones in one chain", chain);
    let meshes = gltf(|_, document| {
        document["meshes"][0]["primitives"] = copies(primitive(document), 16_385);
    });
    expect(Error, "16385 meshes", meshes);
    let vertices = gltf(|buffer, _| buffer.accessors[0]["count"] = 2_000_001.into());
    expect(Error, "2000001 vertices", vertices);
    let strips = |corners, instances| {
        gltf(|buffer, document| {
            let indices = buffer.rows(UNSIGNED_BYTE, &vec![[0_u8]; corners]);
            primitive(document)["indices"] = indices.into();
            primitive(document)["mode"] = 5.into();
            document["nodes"] = copies(&json!({ "mesh": 0 }), instances);
        })
    };
    expect(Error, "4000001 triangles", strips(4_000_001, 1));
    expect(Error, "repeats of the same data", strips(1000, 1000));
    let morphs = |is_still: bool, count| {
        gltf(|buffer, document| {
            let places = buffer.floats(&[[1.0; 3]; 3000]);
            let target = if is_still {
                zeros(buffer, 2_000_000)
            } else {
                places
            };
            primitive(document)["attributes"] = json!({ "POSITION": places });
            primitive(document)["targets"] = copies(&json!({ "POSITION": target }), count);
        })
    };
    expect(Error, "morph offsets", morphs(false, 1400));
    expect(Error, "numbers read", morphs(true, 20));
    let fan = gltf(|buffer, document| {
        let rim = (0..4098).map(|step| [step as f32 * 1e-3, 1.0, 0.0]);
        let places = Vec::from_iter([[0.0; 3]].into_iter().chain(rim));
        *primitive(document) =
            json!({ "mode": 6, "attributes": { "POSITION": buffer.floats(&places) } });
    });
    expect(Error, "4097 triangles meet", fan);
}

#[test]
fn animation_sizes() {
    expect(Error, "16385 clips", clips(16_385, 1.0, [1, 1]));
    expect(Error, "frames in one clip", clips(1, 2200.0, [1, 1]));
    expect(
        Error,
        " frames in the chosen clips",
        clips(17, 2000.0, [1, 1]),
    );
    expect(Error, "bones times frames", clips(1, 2000.0, [1, 900]));
    expect(Error, "bone poses", clips(1, 2000.0, [201, 201]));
    let keys = gltf(|buffer, document| {
        let times = buffer.floats(&[[0.0]; 10_000]);
        document["animations"] = copies(&animation(0, "scale", "STEP", [times; 2]), 3001);
    });
    expect(Error, "keys in a scene's clips", keys);
    let mut bone = tiny::scn::walker("a", "");
    bone.clips = vec![scn::Clip::default(); 1_000_001];
    expect(Error, "tracks", single(tiny::scn::bytes(vec![bone])));
    let includes = arm(|model| model.includes = vec!["a".into(); 257]);
    expect(Error, "257 included models", includes);
    let far = arm(|model| {
        model.hitboxes = vec![source::Hitbox {
            max: Vec3::NAN,
            ..tiny::goldsrc::arm().hitboxes[0].clone()
        }]
    });
    expect(Error, "undefined", far);
}

#[test]
fn materials() {
    let materials = arm(|model| model.materials = vec!["skin".into(); 4097]);
    expect(Error, "4097 materials", materials);
    expect(
        Error,
        "1025 skins",
        arm(|model| model.skins = vec![vec![0]; 1025]),
    );
    let mut mdl = tiny::source::arm().files()[MDL].clone();
    mdl[212..216].copy_from_slice(&257_u32.to_le_bytes());
    mdl.extend([0; 1028]);
    expect(Error, "257 material folders", arm_with(MDL, mdl));

    let dxt1 = |size: [u16; 2]| {
        let levels = vec![vec![0; usize::from(size[0]) * usize::from(size[1]) / 2]];
        Vtf {
            minor: 2,
            size,
            format: 13,
            levels,
        }
        .bytes()
    };
    expect(
        Warning,
        "along a texture's side",
        arm_with(VTF, dxt1([8196, 4])),
    );
    // A header that claims 8192 by 8192. It is counted before its missing pixels are noticed.
    let tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 0, 32, 24, 0_u8];
    let texels = gltf(|buffer, document| {
        let image = json!({ "bufferView": buffer.view(&tga) });
        textured(vec![image; 3], document);
    });
    expect(Warning, "texels in all", texels);
}

#[test]
fn archives() {
    let archive = |tree_len: usize, tree: &[u8]| {
        let header = &vpk::pack(&Files::new(), "a", 1)["a_dir.vpk"][..8];
        let bytes = [header, &(tree_len as u32).to_le_bytes(), tree].concat();
        (
            Folder::new(&Files::from([("a.vpk".into(), bytes)])),
            "a.vpk/a.mdl",
        )
    };
    expect(Error, "archive's index", archive(65 << 20, &[]));
    let tree = [&b"a\0"[..], &b"b\0\0".repeat(1_000_001)].concat();
    expect(
        Error,
        "files and folders in archives",
        archive(tree.len(), &tree),
    );
}
