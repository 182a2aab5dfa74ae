//! S4 League scenes of our own making.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::Mat4;
use hmd8_samples::scn::{self, Clip as Keys, Geometry, Kind, Object};
use hmd8_samples::{Mesh as Shape, plant, png};

use super::*;

const SECOND: u32 = scn::TICKS_PER_SECOND;

fn triangle() -> Geometry {
    Geometry::new(Shape::triangle(Vec3::ZERO, 1.0, 0), "skin.tga")
}

fn mesh(name: &str, parent: &str, geometry: Geometry) -> Object {
    Object::new(name, parent, Kind::Mesh(geometry), Vec::new())
}

/// A bone that rests 10 above its parent, and in `walk` moves 20 along X in a second.
fn walker(name: &str, parent: &str) -> Object {
    let walk = Keys {
        translations: vec![(0, Vec3::Y * 10.0), (SECOND, Vec3::new(20.0, 10.0, 0.0))],
        ..Keys::new("walk", SECOND, Vec3::ZERO)
    };
    // Its own matrix is wrong, as that of a real bone may be.
    Object {
        matrix: Mat4::from_translation(Vec3::splat(99.0)),
        ..Object::new(
            name,
            parent,
            Kind::Bone,
            vec![walk, Keys::new("BASE", 0, Vec3::Y * 10.0)],
        )
    }
}

fn skinned_to(name: &str) -> Object {
    mesh(
        "body",
        "scene",
        Geometry {
            skin: vec![(name.into(), Mat4::from_translation(Vec3::Y * -10.0))],
            ..triangle()
        },
    )
}

fn bytes(objects: Vec<Object>) -> Vec<u8> {
    scn::Scene {
        objects,
        ..Default::default()
    }
    .bytes()
}

fn folder_of(scene: Vec<u8>, others: &[(&str, Vec<u8>)]) -> Folder {
    let files = [("a.scn", scene), ("SKIN.png", png(&swatch()))]
        .into_iter()
        .chain(others.iter().cloned());
    Folder::new(
        &files.map(|(name, bytes)| (name.into(), bytes)).collect(),
        "a.scn",
    )
}

fn folder(objects: Vec<Object>) -> Folder {
    folder_of(bytes(objects), &[])
}

/// Where a mesh's first vertex is at the end of `walk`.
fn walked(scene: &Scene, mesh: usize) -> Vec3 {
    skinned(&scene.meshes[mesh], &pose(scene, "walk", 1e3))[0]
}

/// One of each kind of object.
pub fn everything() -> Vec<Object> {
    let marker = |name, kind| Object {
        matrix: Mat4::from_translation(Vec3::Z),
        ..Object::new(name, "hip", kind, Vec::new())
    };
    let askew = Quat::from_rotation_y(FRAC_PI_4);
    vec![
        Object::new("system", "scene", Kind::BoneSystem, Vec::new()),
        walker("hip", "system"),
        skinned_to("hip"),
        mesh("empty", "hip", Geometry::default()),
        marker(
            "box",
            Kind::Box([
                Vec3::X,
                Vec3::Y,
                Vec3::X,
                Vec3::NEG_Z,
                Vec3::new(1.0, 2.0, 3.0),
            ]),
        ),
        marker(
            "askew",
            Kind::Box([
                Vec3::ZERO,
                askew * Vec3::X,
                Vec3::Y,
                askew * Vec3::Z,
                Vec3::ONE,
            ]),
        ),
        marker("ball", Kind::Sphere(Vec3::X)),
        marker("lamp", Kind::Light),
        marker("blade", Kind::Line([Vec3::Y, Vec3::X * 5.0])),
    ]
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
                    .map(|triangle| materials[triangle.slot].image.is_some())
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

/// The swatch as 32-bit pixels, or a block of pure red.
pub fn dds(compressed: bool) -> Vec<u8> {
    let mut words = [0_u32; 32];
    words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 2, 2]);
    words[19..27].copy_from_slice(&[
        32,
        if compressed { 0x4 } else { 0x41 },
        u32::from_le_bytes(*b"DXT1"),
        32,
        0xFF,
        0xFF00,
        0xFF_0000,
        0xFF00_0000,
    ]);
    let pixels = if compressed {
        vec![0, 0xF8, 0, 0, 0, 0, 0, 0]
    } else {
        swatch().into_raw()
    };
    words
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .chain(pixels)
        .collect()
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
fn aliases_are_followed_and_may_loop() {
    let mut hip = walker("hip", "");
    let aliases = [
        ("run", "jog"),
        ("jog", "walk"),
        ("ping", "pong"),
        ("pong", "ping"),
        ("lost", "nowhere"),
    ];
    hip.clips.extend(aliases.map(|(name, alias)| Keys {
        name: name.into(),
        alias: alias.into(),
        ..Keys::default()
    }));
    let scene = folder(vec![hip, skinned_to("hip")]).scene(&[]);
    assert_eq!(clip(&scene, "run").bones, clip(&scene, "walk").bones);
    for name in ["ping", "lost"] {
        assert_eq!(pose(&scene, name, 0.0), rest_pose(&scene));
    }
}

#[test]
fn duplicate_names_and_forward_parents_make_no_loop() {
    let scene = folder(vec![
        walker("a", "b"),
        walker("b", "a"),
        walker("a", "a"),
        mesh("a", "a", triangle()),
    ])
    .scene(&[]);
    assert_eq!(
        Vec::from_iter(scene.bones.iter().map(|bone| bone.parent)),
        [None, Some(0), Some(1), Some(1), Some(1)]
    );
}

#[test]
fn parts_join_a_rig() {
    let rig = (
        "rig.scn",
        bytes(vec![walker("hip", ""), walker("Bip01 Head", "hip")]),
    );
    let rigid = || bytes(vec![mesh("part", "", triangle())]);
    let others = [
        rig,
        ("01_face.scn", rigid()),
        ("knife@2.scn", rigid()),
        (
            "legs.scn",
            bytes(vec![
                Object::new("hip", "", Kind::Bone, Vec::new()),
                skinned_to("hip"),
            ]),
        ),
    ];
    let mut folder = folder_of(bytes(vec![skinned_to("hip")]), &others);
    let scene = folder.scene(&[
        "--rig=~/rig.scn",
        "--part=~/01_face.scn",
        "--part=~/knife@2.scn@HIP",
        "--part=~/legs.scn",
    ]);
    assert_eq!(
        [0, 1, 2, 3].map(|mesh| walked(&scene, mesh).to_array()),
        [
            [20.0, 0.0, 0.0],
            [40.0, 20.0, 0.0],
            [20.0, 10.0, 0.0],
            [20.0, 0.0, 0.0]
        ]
    );
    folder.assert_refused(
        &["--rig=~/rig.scn", "--part=~/legs.scn@hipp"],
        BadOption,
        &["did you mean \"hip\""],
    );

    let alone = folder.load(&[]);
    assert_warns(&alone, &["--rig", "hip"]);
    assert_eq!(
        skinned(&alone.scene.meshes[0], &rest_pose(&alone.scene))[0],
        Vec3::ZERO
    );
    folder.model.set_file_name("rig.scn");
    folder.assert_refused(&[], Empty, &["--rig"]);
}

#[test]
fn clips_are_borrowed_from_the_scene_that_is_named() {
    let objects = vec![
        Object::new("hip", "", Kind::Bone, Vec::new()),
        skinned_to("hip"),
    ];
    let main = scn::Scene {
        objects,
        old: false,
        animation_scene: "data\\moves.scn".into(),
    }
    .bytes();
    assert_eq!(
        walked(
            &folder_of(
                main.clone(),
                &[("Moves.scn", bytes(vec![walker("hip", "")]))]
            )
            .scene(&[]),
            0
        ),
        Vec3::X * 20.0
    );
    assert_warns(&folder_of(main, &[]).load(&[]), &["moves.scn"]);
}

#[test]
fn rotation_scale_visibility_and_morph_keys_play() {
    let mut object = mesh("a", "", triangle());
    let keys = Keys {
        rotations: vec![
            (0, Quat::IDENTITY),
            (SECOND, -Quat::from_rotation_z(FRAC_PI_2)),
        ],
        scales: vec![(0, Vec3::ONE), (SECOND / 2, Vec3::new(1.0, 3.0, 1.0))],
        opacities: vec![(SECOND / 2, 1.0), (SECOND, 0.0)],
        morphs: vec![
            (0, vec![(2, Vec3::Z)]),
            (SECOND / 2, vec![(2, Vec3::Z * 5.0)]),
            (SECOND, vec![(2, Vec3::X + Vec3::Z)]),
        ],
        ..Keys::new("all", SECOND, Vec3::ZERO)
    };
    object.clips.push(keys);
    let scene = folder(vec![object]).scene(&["--sample-rate", "8"]);
    let (mesh, track) = (&scene.meshes[0], &scene.clips[0].meshes[0]);
    assert_near(
        skinned(mesh, &pose(&scene, "all", 4.0))[1],
        Vec3::new(-1.0, 1.0, 0.0).normalize() * 3.0,
        1e-4,
        "turned and scaled",
    );
    assert_eq!(
        track.visible.0,
        [true, true, true, true, true, true, false, false, false]
    );
    let moved = |frame| {
        mesh.morphs
            .iter()
            .zip(&track.morph_weights)
            .map(|(morph, weight)| morph.offsets[0].1 * weight.frame(frame))
            .sum::<Vec3>()
            .to_array()
    };
    assert_eq!(
        [0, 2, 4, 6, 8].map(moved),
        [
            [0.0; 3],
            [0.0, 0.0, 2.0],
            [0.0, 0.0, 4.0],
            [0.5, 0.0, 2.0],
            [1.0, 0.0, 0.0]
        ]
    );
    assert!(mesh.morphs.iter().all(|morph| morph.offsets[0].0 == 2));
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

#[test]
fn the_sample_plant_scales_hides_and_morphs() {
    let scene = Folder::new(&plant::files(), plant::PATH).scene(&[]);
    let (grow, sway) = (clip(&scene, "grow"), clip(&scene, "sway"));
    assert_eq!((grow.looping, sway.looping), (false, true));
    assert_eq!(
        grow.bones[bone(&scene, "stem")].frame(0).scale,
        Vec3::splat(0.3)
    );
    assert_eq!(
        Vec::from_iter(
            grow.meshes
                .iter()
                .map(|track| [0, usize::MAX].map(|frame| track.visible.frame(frame)))
        ),
        [[true, false], [false, true]]
    );
    assert!(sway.meshes[1].morph_weights[0].0.contains(&1.0));
    assert!(outward_share(&scene) > 0.95);
}
