//! Names from files stay text, and text saved on Windows reads the same.

use std::fs;

use hmd8_samples::source::Attachment;
use hmd8_samples::tiny::source::{MDL, VMT};
use hmd8_samples::{Pose, tiny};
use serde_json::json;

use crate::Folder;

/// It would clear a terminal, reverse a line, command Cargo, climb out of a folder, and end a
/// string, a comment and a span of code.
const HOSTILE: &str = "x\x1B[2J\u{9B}\u{202E}\r\ncargo::x=1\n/../../\"*/`<b>";

fn hostile_models() -> Folder {
    let mut model = tiny::source::arm();
    model.bones[2].name = HOSTILE.into();
    model.sequences[1].name = HOSTILE.into();
    model.sequences[1].events = vec![(0.5, HOSTILE.into(), HOSTILE.into())];
    model.materials[0] = format!("{HOSTILE}/skin");
    model.includes.push(HOSTILE.into());
    model.attachments.push(Attachment {
        name: HOSTILE.into(),
        bone: 2,
        pose: Pose::default(),
    });
    let mut files = tiny::source::files(&model);
    // Found by the last part of its name.
    files.insert("models/test/skin.vmt".into(), files[VMT].clone());

    let (buffer, mut document) = tiny::gltf::stock_export();
    for (list, index) in [
        ("nodes", 1),
        ("nodes", 4),
        ("animations", 0),
        ("materials", 0),
    ] {
        document[list][index]["name"] = HOSTILE.into();
    }
    document["extensionsUsed"] = json!([HOSTILE]);
    files.insert("a.glb".into(), buffer.glb(document.clone()));
    files.insert(
        "lost.gltf".into(),
        buffer.gltf(document.clone(), Some(HOSTILE)),
    );
    document["extensionsRequired"] = json!([HOSTILE]);
    files.insert("needy.glb".into(), buffer.glb(document));
    Folder::new(&files)
}

#[track_caller]
fn assert_harmless(text: &[u8]) {
    let text = str::from_utf8(text).unwrap();
    let is_harmful = |c: char| c.is_control() && c != '\n' || c == '\u{202E}';
    assert!(!text.contains(is_harmful), "{text:?}");
    assert!(!text.lines().any(|line| line.starts_with("cargo::x")));
}

/// Runs a command that must show the hostile name in some form.
#[track_caller]
fn assert_shown_safely(folder: &Folder, line: &str, status: i32) {
    let output = folder.run(line, status);
    let all = [output.stdout, output.stderr].concat();
    assert_harmless(&all);
    assert!(String::from_utf8_lossy(&all).contains("[2J"), "{line}");
}

#[test]
fn no_name_reaches_a_terminal_or_cargo_or_becomes_a_path() {
    let folder = hostile_models();
    let before = folder.snapshot();
    for model in ["a.glb", MDL] {
        assert_shown_safely(&folder, &format!("inspect {model}"), 0);
        assert_shown_safely(&folder, &format!("inspect {model} --json"), 0);
        assert_shown_safely(&folder, &format!("cook {model} --clips none"), 1);
    }
    let line = format!("cook {MDL} -o a.hmd8 --cargo --tim tim --report a.json");
    assert_shown_safely(&folder, &line, 0);
    assert_harmless(&folder.read("a.json"));
    assert_shown_safely(&folder, "cook lost.gltf", 1);
    assert_shown_safely(&folder, "cook needy.glb", 1);
    let made = folder.snapshot().into_keys();
    let made = Vec::from_iter(made.filter(|path| !before.contains_key(path)));
    assert_eq!(
        made,
        ["a.hmd8", "a.json", "tim", "tim/a.0.tim"].map(|name| folder.path(name))
    );

    // The cooker writes no such name, but a blob may come from anywhere.
    let mut blob = folder.read("a.hmd8");
    let replacement = "\u{FFFD}".as_bytes();
    while let Some(at) = blob.windows(3).position(|bytes| bytes == replacement) {
        blob[at..at + 3].copy_from_slice(b"\n\x07\x1B");
    }
    fs::write(folder.path("a.hmd8"), blob).unwrap();
    assert_shown_safely(&folder, "inspect a.hmd8", 0);
    assert_shown_safely(&folder, "inspect a.hmd8 --json", 0);
    assert_shown_safely(&folder, "preview a.hmd8 --clip none", 1);
}

#[cfg(unix)]
#[test]
fn nor_does_a_files_own_name() {
    let (buffer, document) = tiny::gltf::stock_export();
    let name = "x\x1B[2J\ncargo::x=1";
    let folder = Folder::new(&[(name.into(), buffer.glb(document))].into());
    for (command, status) in [
        ("inspect", 0),
        ("cook --cargo", 0),
        ("preview --size=32", 0),
        ("check-exe", 1),
    ] {
        assert_shown_safely(&folder, &format!("{command} {name}"), status);
    }
}

#[test]
fn no_name_becomes_code() {
    let folder = hostile_models();
    folder.run(&format!("cook {MDL} --rust a.rs"), 0);
    let source = folder.read("a.rs");
    assert_harmless(&source);
    let source = String::from_utf8(source).unwrap();
    let named = Vec::from_iter(source.lines().filter(|line| line.contains("2J")));
    // A clip, a bone, an attachment and an event, each with its documentation.
    assert_eq!(named.len(), 8);
    for lines in named.chunks(2) {
        let expected = "    #[doc = \"Named `\\\"x\u{FFFD}[2J\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}cargo::x=1\u{FFFD}/../../\\\\\\\"*/'<b>\\\"`.\"]";
        assert_eq!(lines[0], expected);
        assert!(lines[1].starts_with("    pub const X_2J_CARGO_X_1_B: hmd8::"));
    }
}

#[test]
fn a_material_saved_on_windows_gives_the_same_blob() {
    const CLEAN: &str = "// Skin\nUnlitGeneric\n{\n\t$basetexture \"test/skin\"\n\t$nocull 1\n}\n";
    let folder = Folder::new(&tiny::source::files(&tiny::source::arm()));
    let cooked = |text: &[u8]| {
        fs::write(folder.path(VMT), text).unwrap();
        let said = folder.run(&format!("cook {MDL} -q"), 0).stderr;
        assert_eq!(String::from_utf8_lossy(&said), "");
        folder.read("arm.hmd8")
    };
    let windows = CLEAN.replace('\n', "\r\n").replace("test/", ".\\Test\\");
    let marked = format!("\u{FEFF}{windows}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let variants: [Vec<u8>; 6] = [
        windows.clone().into(),
        windows.replace('\\', "\\\\").into(),
        CLEAN.replace('\n', "\r").into(),
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let expected = cooked(CLEAN.as_bytes());
    assert!(cooked(b"VertexLitGeneric { $basetexture test/skin }") != expected);
    for (index, text) in variants.iter().enumerate() {
        assert!(cooked(text) == expected, "{index}");
    }
}
