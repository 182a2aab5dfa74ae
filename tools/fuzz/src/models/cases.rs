//! The models that each target starts from.

use std::io::Cursor;

use hmd8_samples::source::{self, Vtf};
use hmd8_samples::tiny::source::{MDL, VMT, VTF};
use hmd8_samples::tiny::{self, swatch};
use hmd8_samples::{Files, fbx, png, scn};
use image::{DynamicImage, ImageFormat};

use super::Case;

fn source_part(extension: &str) -> Vec<Case> {
    let models = tiny::source::storages().map(tiny::source::busy);
    let cases = models
        .iter()
        .map(|model| Case::new(tiny::source::files(model), MDL, &model.path(extension)));
    cases
        .filter(|case| case.files.contains_key(&case.replaced))
        .collect()
}

/// The arm, with other contents in one of its files.
fn arm_with(name: &str, contents: impl Into<Vec<u8>>) -> Case {
    let mut files = tiny::source::files(&tiny::source::arm());
    files.insert("materials/test/base.vmt".into(), files[VMT].clone());
    files.insert(name.into(), contents.into());
    Case::new(files, MDL, name)
}

/// A case for each of a model's files that has an extension.
fn each_file(files: Files, model: &str, extension: &str) -> Vec<Case> {
    let names = files.keys().filter(|name| name.ends_with(extension));
    names
        .map(|name| Case::new(files.clone(), model, name))
        .collect()
}

pub fn mdl() -> Vec<Case> {
    let mut cases = source_part("mdl");
    let mut model = tiny::source::arm();
    let mut library = model.clone();
    library.name = "test/clips".into();
    library.body_parts.clear();
    library.animations[1].flags = source::DELTA;
    library.sequences[1] = source::Sequence::new("lean", 1, source::DELTA | source::POST);
    model.includes.push(library.path("mdl"));
    let mut files = tiny::source::files(&model);
    files.extend(library.files());
    cases.extend(each_file(files, MDL, "mdl"));
    cases
}

pub fn vvd() -> Vec<Case> {
    source_part("vvd")
}

pub fn vtx() -> Vec<Case> {
    source_part("dx90.vtx")
}

pub fn ani() -> Vec<Case> {
    source_part("ani")
}

pub fn goldsrc() -> Vec<Case> {
    let mut whole = tiny::goldsrc::arm();
    let mut cases = each_file(whole.files(), "arm.mdl", "mdl");
    whole.external_textures = false;
    whole.sequences[1].external = false;
    cases.extend(each_file(whole.files(), "arm.mdl", "mdl"));
    cases
}

pub fn scn() -> Vec<Case> {
    let scene = |objects, old| scn::Scene {
        objects,
        old,
        animation_scene: "lender".into(),
    };
    let scenes = [
        scene(tiny::scn::everything(), false),
        scene(tiny::scn::everything(), true),
        scene(tiny::scn::every_key(), false),
    ];
    let cases = scenes.iter().flat_map(|scene| {
        let files = Files::from([
            ("a.scn".into(), scene.bytes()),
            ("lender.scn".into(), scenes[2].bytes()),
            ("skin.png".into(), png(&swatch())),
            ("other.png".into(), png(&swatch())),
        ]);
        each_file(files, "a.scn", "scn")
    });
    cases.collect()
}

pub fn gltf() -> Vec<Case> {
    let models = [tiny::gltf::stock_export(), tiny::gltf::busy()];
    let cases = models.into_iter().flat_map(|(buffer, document)| {
        let glb = Files::from([("a".into(), buffer.glb(document.clone()))]);
        let apart = Files::from([
            ("a".into(), buffer.gltf(document, Some("a.bin"))),
            ("a.bin".into(), buffer.data().into()),
        ]);
        [glb, apart].map(|files| each_file(files, "a", ""))
    });
    let mut cases = Vec::from_iter(cases.flatten());
    let packed: [&[u8]; 2] = [
        include_bytes!("../../../../cooker/tests/models/gltf-compressed/draco.glb"),
        include_bytes!("../../../../cooker/tests/models/gltf-compressed/meshopt.glb"),
    ];
    cases.extend(packed.map(|file| Case::new(Files::from([("a".into(), file.into())]), "a", "a")));
    cases
}

pub fn fbx() -> Vec<Case> {
    let records = tiny::fbx::character();
    let files = [fbx::text(&records), fbx::binary(&records)];
    files
        .map(|file| Case::new(tiny::fbx::files(file), "a.fbx", "a.fbx"))
        .into()
}

pub fn obj() -> Vec<Case> {
    ["obj", "mtl"]
        .into_iter()
        .flat_map(|extension| each_file(tiny::fbx::obj(), "a.obj", extension))
        .collect()
}

pub fn vmt() -> Vec<Case> {
    const TEXTS: [&str; 4] = [
        "\"UnlitGeneric\"\r\n{ // c\r\n\"$basetexture\" \"test\\skin\" [$WIN32||!$X360]\r\n\
         $alphatest 1 $alphatestreference .3 $nocull 1 Proxies { a { b c } } }",
        "Patch { include materials/test/base.vmt insert { $color \"{9 99 200}\" $alpha .5 } }",
        "Eyes { $iris test/skin $color2 [1 .5 0] $blendtintbybasealpha 0 $additive 1 }",
        "a { a_dx9 { $basetexture test/skin.tga } $translucent 1 $bumpmap b $envmap e }",
    ];
    let utf16 = "\u{FEFF}".encode_utf16().chain(TEXTS[0].encode_utf16());
    let utf16 = Vec::from_iter(utf16.flat_map(u16::to_le_bytes));
    let texts = TEXTS.map(Vec::from).into_iter().chain([utf16]);
    let info = "GameInfo { FileSystem { SearchPaths { game+mod |gameinfo_path|materials/* game |gameinfo_path|. } } }";
    texts
        .map(|text| arm_with(VMT, text))
        .chain([arm_with("gameinfo.txt", info)])
        .collect()
}

/// An image's format is told by its content, so any can stand as the arm's VTF.
pub fn texture() -> Vec<Case> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tga, WebP};
    let vtfs = [(0, 12), (2, 13), (3, 15), (4, 24), (5, 3)].map(|(minor, format)| {
        let levels = [128, 32].map(|len| (0..len).collect()).into();
        let vtf = Vtf {
            minor,
            size: [4, 4],
            format,
            levels,
        };
        vtf.bytes()
    });
    let mut bc7 = tiny::scn::dds(true);
    bc7[84..88].copy_from_slice(b"DX10");
    bc7.splice(128..128, [98, 0, 0, 0].into_iter().chain(0..32));
    let common = [Png, Jpeg, Tga, Bmp, Gif, WebP].map(|format| {
        let mut file = Cursor::new(Vec::new());
        let image = DynamicImage::from(swatch()).into_rgb8();
        image.write_to(&mut file, format).unwrap();
        file.into_inner()
    });
    let surfaces = [tiny::scn::dds(false), tiny::scn::dds(true), bc7];
    let files = vtfs.into_iter().chain(surfaces).chain(common);
    files.map(|file| arm_with(VTF, file)).collect()
}

pub fn vpk() -> Vec<Case> {
    let mut files = tiny::source::files(&tiny::source::arm());
    // Damage to these is harmless.
    files.extend(["sound/a.wav", "sound/b", "c.txt"].map(|name| (name.into(), vec![1; 40])));
    let whole = hmd8_samples::vpk::pack(&files, "pak", 1);
    let (mut loose, materials): (Files, Files) =
        (files.into_iter()).partition(|(name, _)| name.starts_with("models"));
    loose.extend(hmd8_samples::vpk::pack(&materials, "pak", 2));
    vec![
        Case::new(whole, &format!("pak_dir.vpk/{MDL}"), "pak_dir.vpk"),
        Case::new(loose, MDL, "pak_dir.vpk"),
    ]
}
