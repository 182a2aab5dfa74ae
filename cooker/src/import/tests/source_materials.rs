//! Skins, VMT files and VTF files.

use hmd8_samples::source::{Model, Vtf, vtf};

use super::source_model::{MDL, VMT, VTF, arm, files};
use super::*;
use crate::scene::Material;

fn with(changes: &[(&str, &[u8])]) -> Imported {
    let mut files = files(&arm());
    files.extend(
        changes
            .iter()
            .map(|&(name, bytes)| (name.into(), bytes.into())),
    );
    Folder::new(&files, MDL).load(&[])
}

fn material(keys: &str) -> Material {
    with(&[(
        VMT,
        format!("VertexLitGeneric {{ $basetexture test/skin\n{keys}\n}}").as_bytes(),
    )])
    .scene
    .materials
    .remove(0)
}

fn texture(vtf: &Vtf) -> RgbaImage {
    RgbaImage::clone(
        with(&[(VTF, &vtf.bytes())]).scene.materials[0]
            .image
            .as_ref()
            .unwrap(),
    )
}

#[test]
fn skins_share_their_materials_and_images() {
    let model = Model {
        materials: vec!["unused".into(), "skin".into(), "alt".into()],
        skins: vec![vec![1], vec![2], vec![1]],
        ..arm()
    };
    let mut files = files(&model);
    files.insert("materials/test/alt.vmt".into(), files[VMT].clone());
    let scene = Folder::new(&files, MDL).scene(&[]);
    assert_eq!(scene.skins, [[0], [1], [0]]);
    let [skin, alt] = [0, 1].map(|index| scene.materials[index].image.as_ref().unwrap());
    assert!(std::sync::Arc::ptr_eq(skin, alt));
}

#[test]
fn sloppy_text_is_read() {
    let utf16 = Vec::from_iter(
        "\u{FEFF}a\r\n{\r\n$basetexture test/skin\r\n}"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let texts: [&[u8]; 10] = [
        b"\"a\"\n{\n\"$basetexture\" \"test/skin\"}",
        b"a\n{\n$basetexture test/skin}",
        b"a{\"$basetexture\" \"test\\skin\"",
        b"\xEF\xBB\xBF// caf\xC3\xA9\r\n\"a\"\r\n{\r\n\t\"$basetexture\"\t\"test\\skin\" // }\r\n}\r\n\0",
        b"a { // caf\xE9\r$basetexture \"test/skin\r$nocull 0 }",
        b"a { $envmaptint [1 1 1] $basetexture test/skin }",
        b"a { \"<dx90\" { $basetexture old } $basetexture test/skin }",
        b"a { a_dx9 { $basetexture test/skin } }",
        b"a { $basetexture test/skin [!$X360]\n$basetexture xbox [$X360] }",
        &utf16,
    ];
    let clean = with(&[]).scene;
    for text in texts {
        assert_same(&with(&[(VMT, text)]).scene, &clean);
    }
}

#[test]
fn keys_choose_alpha_sides_and_tint() {
    assert_eq!(material("").alpha, Alpha::Opaque);
    assert_eq!(material("$translucent 0").alpha, Alpha::Opaque);
    assert_eq!(material("$translucent 1").alpha, Alpha::Blend);
    assert_eq!(material("$alphatest 1").alpha, Alpha::Cutout(0.5));
    assert_eq!(
        material("$AlphaTest 1 $alphatestreference .25").alpha,
        Alpha::Cutout(0.25)
    );
    assert_eq!(material("$additive 1").alpha, Alpha::Additive);
    assert!(material("$nocull 1").two_sided && !material("").two_sided);
    assert_eq!(
        material("$color \"{255 0 255}\" $alpha 0.5")
            .colour
            .to_array(),
        [1.0, 0.0, 1.0, 0.5]
    );
    assert!(
        with(&[(VMT, b"UnlitGeneric { $basetexture test/skin }")])
            .scene
            .materials[0]
            .unlit
    );
}

#[test]
fn a_patch_changes_the_material_that_it_includes() {
    let base = (
        "materials/base.vmt",
        &b"a { $basetexture gone $nocull 1 }"[..],
    );
    let patch = br#"Patch { include "materials\base.vmt" replace { $basetexture test/skin } insert { $alphatest 1 } }"#;
    let material = with(&[base, (VMT, patch)]).scene.materials.remove(0);
    assert_eq!(
        (
            material.image.as_deref(),
            material.two_sided,
            material.alpha
        ),
        (Some(&swatch()), true, Alpha::Cutout(0.5))
    );
    assert_warns(
        &with(&[(VMT, b"patch { include materials/test/skin.vmt }")]),
        &[VMT],
    );
}

#[test]
fn a_texture_that_cannot_be_decoded_leaves_a_placeholder() {
    let good = vtf(&swatch());
    let cases = [
        (good.bytes()[..90].to_vec(), "cut short"),
        (
            Vtf {
                minor: 6,
                ..good.clone()
            }
            .bytes(),
            "VTF 7.6",
        ),
        (
            Vtf {
                format: 7,
                ..good.clone()
            }
            .bytes(),
            "pixel format 7",
        ),
        (
            Vtf {
                size: [65535; 2],
                ..good
            }
            .bytes(),
            "no room",
        ),
    ];
    for (bytes, cause) in cases {
        let imported = with(&[(VTF, &bytes)]);
        assert_warns(&imported, &["skin.vtf", cause]);
        assert!(imported.scene.materials[0].image.is_none());
    }
}

#[test]
fn every_version_of_vtf_is_read() {
    for minor in 0..=5 {
        assert_eq!(
            texture(&Vtf {
                minor,
                ..vtf(&swatch())
            }),
            swatch(),
            "7.{minor}"
        );
    }
}

#[test]
fn every_pixel_format_gives_orange() {
    // Full red, 40% green and no blue, as near as the format comes; then the alpha.
    let block = [0x20, 0xFB, 0, 0, 0, 0, 0, 0];
    let formats: [(i32, &[u8], u8); 13] = [
        (0, &[255, 102, 0, 51], 51),
        (1, &[51, 0, 102, 255], 51),
        (2, &[255, 102, 0], 255),
        (3, &[0, 102, 255], 255),
        (4, &[0x3F, 0x03], 255),
        (12, &[0, 102, 255, 51], 51),
        (13, &block, 255),
        (14, &[[0x33; 8], block].concat(), 51),
        (15, &[[51, 0, 0, 0, 0, 0, 0, 0], block].concat(), 51),
        (16, &[0, 102, 255, 51], 255),
        (17, &[0x20, 0xFB], 255),
        (19, &[0x60, 0x3F], 51),
        (21, &[0x80, 0x7D], 0),
    ];
    for (format, bytes, alpha) in formats {
        let [red, green, blue, found] = texture(&Vtf {
            minor: 5,
            size: [1, 1],
            format,
            levels: vec![bytes.into()],
        })[(0, 0)]
            .0;
        assert_eq!(
            (red, green.abs_diff(102) < 4, blue, found),
            (255, true, 0, alpha),
            "format {format}"
        );
    }
}

#[test]
fn a_large_texture_is_read_at_a_smaller_level() {
    const GREY: i32 = 5;
    let levels = vec![vec![1; 4096], vec![2; 2048], vec![3; 1024], vec![4; 512]];
    assert_eq!(
        texture(&Vtf {
            minor: 2,
            size: [4096, 1],
            format: GREY,
            levels
        }),
        RgbaImage::from_pixel(1024, 1, Rgba([3, 3, 3, 255]))
    );
}
