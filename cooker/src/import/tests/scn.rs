//! The objects and meshes of S4 League scenes.

use glam::Mat4;
use hmd8_samples::scn::{self, Geometry, Object};
pub use hmd8_samples::tiny::scn::*;
use hmd8_samples::{Mesh as Shape, png};

use super::*;

pub fn folder_of(scene: Vec<u8>, others: &[(&str, Vec<u8>)]) -> Folder {
    let files = [("a.scn", scene), ("SKIN.png", png(&swatch()))]
        .into_iter()
        .chain(others.iter().cloned());
    Folder::new(
        &files.map(|(name, bytes)| (name.into(), bytes)).collect(),
        "a.scn",
    )
}

pub fn folder(objects: Vec<Object>) -> Folder {
    folder_of(bytes(objects), &[])
}

/// Where a mesh's first vertex is at the end of `walk`.
pub fn walked(scene: &Scene, mesh: usize) -> Vec3 {
    skinned(&scene.meshes[mesh], &pose(scene, "walk", 1e3))[0]
}

#[test]
fn every_kind_of_object_is_read_in_both_versions() {
    for old in [true, false] {
        let scene = folder_of(
            scn::Scene {
                objects: everything(),
                old,
                ..Default::default()
            }
            .bytes(),
            &[],
        )
        .scene(&[]);
        assert_eq!((scene.meshes.len(), walked(&scene, 0)), (1, Vec3::X * 20.0));
        assert_eq!(facing(&scene.meshes[0], &rest_pose(&scene)), Vec3::X);
        assert_eq!(scene.materials[0].image.as_deref(), Some(&swatch()));

        let pose = rest_pose(&scene);
        let points = scene.attachments.iter().map(|point| {
            (
                &*point.name,
                (pose[point.bone] * point.to_bone).translation.to_array(),
            )
        });
        let expected = [
            ("ball", [1.0, 10.0, 1.0]),
            ("lamp", [0.0, 10.0, 1.0]),
            ("blade", [0.0, 11.0, 1.0]),
            ("blade_end", [5.0, 11.0, 1.0]),
        ];
        assert_eq!(Vec::from_iter(points), expected);
        let [square, askew] = scene.hitboxes[..] else {
            panic!()
        };
        assert_eq!(
            (square.bone, square.min, square.max),
            (
                bone(&scene, "hip"),
                Vec3::new(-1.0, -1.0, -2.0),
                Vec3::new(3.0, 1.0, 4.0)
            )
        );
        assert_near(
            pose[askew.bone].transform_point3(askew.max),
            [2_f32.sqrt(), 11.0, 1.0],
            1e-4,
            "the askew box",
        );
    }
}

#[test]
fn second_uvs_tangents_and_several_materials_are_read() {
    for vertex_type in [1, 2] {
        let mut geometry = Geometry {
            vertex_type,
            flags: 0x1 | 0x4 | 0x8,
            ..triangle()
        };
        geometry.mesh.append(Shape::triangle(Vec3::X, 1.0, 0));
        geometry
            .materials
            .push(("c:\\art\\gone.tga".into(), [1, 1]));
        let imported = folder(vec![mesh("a", "", geometry), walker("after", "")]).load(&[]);
        assert_warns(&imported, &["gone.tga"]);
        assert_warns(&imported, &["lightmaps"]);
        let Scene {
            meshes, materials, ..
        } = imported.scene;
        assert_eq!(
            Vec::from_iter(
                meshes[0]
                    .triangles
                    .iter()
                    .map(|triangle| materials[triangle.material_index].image.is_some())
            ),
            [true, false]
        );
        assert_eq!(
            (
                materials[0].unlit,
                materials[0].two_sided,
                materials[0].alpha
            ),
            (true, true, Alpha::Cutout(0.5))
        );
    }
}

#[test]
fn textures_are_dds_or_tga_and_a_bad_one_is_a_warning() {
    let mut tga = std::io::Cursor::new(Vec::new());
    swatch()
        .write_to(&mut tga, image::ImageFormat::Tga)
        .unwrap();
    let load = |name, texture| {
        folder_of(bytes(vec![mesh("a", "", triangle())]), &[(name, texture)]).load(&[])
    };
    let image = |name, texture| {
        RgbaImage::clone(
            load(name, texture).scene.materials[0]
                .image
                .as_ref()
                .unwrap(),
        )
    };
    assert_eq!(image("skin.tga", tga.into_inner()), swatch());
    assert_eq!(image("skin.dds", dds(false)), swatch());
    assert_eq!(
        image("skin.dds", dds(true)),
        RgbaImage::from_pixel(2, 2, Rgba([255, 0, 0, 255]))
    );
    assert_warns(&load("skin.tga", b"not an image".into()), &["skin.tga"]);
}

#[test]
fn five_unsorted_weights_keep_the_four_heaviest() {
    let names = ["a", "b", "c", "d", "e"];
    let mut geometry = Geometry {
        skin: names.map(|name| (name.into(), Mat4::IDENTITY)).into(),
        ..triangle()
    };
    geometry.mesh.vertices[0].weights = vec![(0, 1.0), (1, 8.0), (2, 0.5), (3, 4.0), (4, 3.0)];
    let imported = folder(
        names
            .map(|name| walker(name, ""))
            .into_iter()
            .chain([mesh("body", "", geometry)])
            .collect(),
    )
    .load(&[]);
    assert_warns(&imported, &["four heaviest"]);
    let (scene, mesh) = (&imported.scene, &imported.scene.meshes[0]);
    let weights = mesh.vertices[0].influences.map(|by| {
        (
            &*scene.bones[mesh.joints[usize::from(by.joint)].bone].name,
            by.weight,
        )
    });
    assert_eq!(
        weights,
        [("b", 0.5), ("d", 0.25), ("e", 0.1875), ("a", 0.0625)]
    );
}

#[test]
fn normals_that_point_inwards_are_made_again() {
    let mut geometry = triangle();
    geometry
        .mesh
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex.normal = Vec3::NEG_X);
    let imported = folder(vec![mesh("a", "", geometry)]).load(&[]);
    assert_warns(&imported, &["normals"]);
    assert_eq!(imported.scene.meshes[0].vertices[0].normal, Vec3::X);
}

#[test]
fn variants_of_the_file_are_told_apart() {
    let plain = bytes(everything());
    let long = [
        &[2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0][..],
        &[0; 8],
        &plain[4..],
    ]
    .concat();
    assert_same(
        &folder_of(long, &[]).scene(&[]),
        &folder_of(plain.clone(), &[]).scene(&[]),
    );
    folder_of([&[1, 0xCC, 0, 0], &plain[4..]].concat(), &[]).assert_refused(
        &[],
        Unsupported,
        &["encrypted"],
    );
    folder_of([&plain[..], &[0]].concat(), &[]).assert_refused(&[], Damaged, &["1 bytes follow"]);
    let mut newer = plain;
    patch(&mut newer, &0.2_f32.to_le_bytes(), &0.3_f32.to_le_bytes());
    folder_of(newer, &[]).assert_refused(&[], Unsupported, &["version 0.3"]);
}

#[test]
fn korean_names_are_read() {
    let mut scene = bytes(vec![walker("XXXX", ""), mesh("YY", "", triangle())]);
    patch(&mut scene, b"XXXX", b"\xB8\xF6\xC5\xEB");
    // This one is valid UTF-8 too.
    patch(&mut scene, b"YY", b"\xC3\xA2");
    let scene = folder_of(scene, &[]).scene(&[]);
    assert_eq!([&scene.bones[1].name, &scene.bones[2].name], ["몸통", "창"]);
}
