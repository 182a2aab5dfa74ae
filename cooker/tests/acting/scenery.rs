//! Baked light, and view models.

use glam::{Quat, Vec3};
use hmd8::math::{Angle, Fixed, Placement};
use hmd8::{ClipId, Instance, Micros, Player, Textures};
use hmd8_samples::tiny::{self, source::MDL};
use hmd8_samples::{Mesh, Pose, alcove};
use serde_json::json;

use crate::Project;

/// The colours of the one triangle that faces +X, in order of size, when it is drawn as scenery.
fn drawn_colours(model: &hmd8::Model, tint: u8) -> [u32; 3] {
    use hmd8::math::Vec3;
    let mut renderer = hmd8::Renderer::new(hmd8::Camera::new(hmd8::Projection::new(320, 240)));
    renderer
        .camera
        .look_at(Vec3::from_ints(400, 0, 0), Vec3::ZERO);
    let mut instance = hmd8::Instance::new(model.textures_at(Default::default()).unwrap());
    instance.tint = hmd8::Rgb::grey(tint);
    let (mut table, mut packets, mut scratch) = ([0; 4], [0; 2048], [hmd8::Affine::IDENTITY; 4]);
    let posture = hmd8::Player::new(hmd8::ClipId(0))
        .posture(model, &mut scratch)
        .unwrap();
    let target = &mut hmd8::Target::cleared(&mut table, &mut packets);
    (renderer.draw_scenery(model, &posture, &instance, &hmd8::Scenery::DEFAULT, target)).unwrap();
    let packet = target.packets().next().expect("nothing was drawn");
    let mut colours = [0, 3, 6].map(|word| packet[word] & 0xFF_FFFF);
    colours.sort();
    colours
}

#[test]
fn vertex_colours_are_stored_as_the_gpus_levels() {
    let (mut buffer, mut document) = tiny::gltf::triangle();
    // The linear 0.216 is half way up in sRGB.
    let colours = buffer.floats(&[[1.0, 0.0, 0.0], [0.216; 3], [0.0, 0.0, 1.0]]);
    tiny::gltf::primitive(&mut document)["attributes"]["COLOR_0"] = colours.into();
    let project = Project::with_files(&[("wall.glb".into(), buffer.glb(document))].into());
    assert_eq!(project.cooked("wall.glb").model().vertex_colours(), [0; 0]);

    let cooked = project.cooked("wall.glb --vertex-colours");
    let model = cooked.model();
    let colour = |is_it: fn([i16; 3]) -> bool| {
        model.vertex_colours()[(0..3).position(|at| is_it(model.vertex(at))).unwrap()]
    };
    assert_eq!(colour(|at| at == [0; 3]), 0x80);
    assert_eq!(colour(|[_, _, z]| z != 0), 0x40_4040);
    assert_eq!(colour(|[_, y, _]| y != 0), 0x80_0000);
    assert_eq!(drawn_colours(&model, 128), [0x80, 0x40_4040, 0x80_0000]);
    assert_eq!(drawn_colours(&model, 64), [0x40, 0x20_2020, 0x40_0000]);
    // The texture is white, with none of the colours painted in.
    let texture = model.textures().next().unwrap();
    assert!(
        texture
            .palette
            .as_chunks()
            .0
            .iter()
            .all(|&[low, high]| [0, 0x7FFF].contains(&(u16::from_le_bytes([low, high]) & 0x7FFF)))
    );
}

#[test]
fn lights_are_baked_and_can_be_read() {
    use hmd8::math;
    let (buffer, mut document) = tiny::gltf::triangle();
    let lamp = json!({ "type": "point", "color": [1.0, 0.0, 0.0], "range": 2.0 });
    document["extensions"] = json!({ "KHR_lights_punctual": { "lights": [lamp] } });
    let node = json!({ "translation": [0, 0, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    document["nodes"].as_array_mut().unwrap().push(node);
    document["scenes"][0]["nodes"] = json!([0, 1]);
    let project = Project::with_files(&[("wall.glb".into(), buffer.glb(document))].into());
    let cooked = project.cooked("wall.glb --vertex-colours --bake-lights");
    let model = cooked.model();
    let lamp = model.lights(Placement::IDENTITY).next().unwrap();
    assert!((lamp.position - math::Vec3::X * math::Fixed::from_num(39.37)).length() < 0.1);
    assert!(lamp.kind == hmd8::LightKind::Point && lamp.range.abs_diff(lamp.position.x * 2) < 0.1);
    assert_eq!(lamp.colour, hmd8::Rgb::new(128, 0, 0));

    // Half of the range away, it adds 0.75^2.2 to the ambient 0.08: 0.81 and 0.31 in sRGB.
    let nearest = (0..3).position(|at| model.vertex(at) == [0; 3]).unwrap();
    let [red, green, ..] = model.vertex_colours()[nearest].to_le_bytes();
    assert!(
        red.abs_diff(103) <= 1 && green.abs_diff(40) <= 1,
        "{red} {green}"
    );
    assert!(drawn_colours(&model, 128).contains(&model.vertex_colours()[nearest]));
    let lighting = model.lighting_at(Placement::IDENTITY, math::Vec3::ZERO);
    assert!(
        lighting
            .lights
            .iter()
            .any(|light| light.colour.r.abs_diff(96) <= 2)
    );
}

#[test]
fn a_view_model_loses_what_its_camera_never_sees() {
    let mut model = tiny::source::arm();
    let facing_us = |corner: [f32; 3], bone| {
        let mut mesh = Mesh::triangle(corner, 1.0, bone);
        mesh.triangles[0].swap(1, 2);
        mesh
    };
    let mut mesh = facing_us([20.0, 0.0, 0.0], 0);
    // Turned away, behind the camera, and 50 degrees to the side.
    mesh.append(Mesh::triangle([21.0, 0.0, 0.0], 1.0, 0));
    mesh.append(Mesh::triangle([-9.0, 0.0, 0.0], 1.0, 0));
    mesh.append(facing_us([20.0, 24.0, 0.0], 0));
    // Behind it until the last frame of a clip.
    mesh.append(Mesh::triangle([-30.0, 0.0, 10.0], 1.0, 1));
    model.body_parts[0].options[0].meshes = vec![mesh];
    let turned = Pose::at(Vec3::Z * 10.0).turned(Quat::from_rotation_z(3.0));
    model.animations[1] = tiny::source::moving(&model, 1, [Pose::at(Vec3::Z * 10.0), turned]);
    let project = Project::with_source(&model);
    let triangles =
        |flags: &str| project.cooked(&format!("{MDL} {flags}")).report["triangles"].clone();
    assert_eq!(triangles("--view-model 90 --clips idle"), 1);
    assert_eq!(triangles("--view-model 120 --clips idle"), 2);
    assert_eq!(triangles("--view-model 90"), 2);

    project.run(
        "preview out.hmd8 --view first-person --clip idle --size 240 -o eye.png",
        0,
    );
    let picture = image::open(project.path("eye.png")).unwrap().to_rgb8();
    // At 20 inches an inch is 8 pixels, and the triangle runs left and up from the middle.
    assert_ne!(picture[(158, 118)], picture[(300, 200)]);
    assert_eq!(picture[(162, 118)], picture[(300, 200)]);
}

#[test]
fn an_fbx_spot_light_keeps_its_place_colour_and_cone() {
    let fbx = hmd8_samples::fbx::binary(&tiny::fbx::lit_character());
    let cooked = Project::with_files(&tiny::fbx::files(fbx)).cooked("a.fbx");
    let lamp = cooked.model().lights(Placement::IDENTITY).next().unwrap();
    assert_eq!(lamp.kind, hmd8::LightKind::Spot);
    assert_eq!(lamp.colour, hmd8::Rgb::new(0, 128, 0));
    assert!(lamp.position.y.abs_diff(Fixed::from_num(200.0 / 2.54)) < 0.1);
    assert!(lamp.cone.0.abs_diff(Angle::from_degrees(30).0) <= 1);
}

#[test]
fn a_scenes_lamps_and_uv_keys_survive_a_pool() {
    let project = Project::with_files(&alcove::files());
    let manifest = "budget = 40000\n[models.alcove]\nsource = 'alcove.scn'\nvertex-colours = true\n\
        bake-lights = true\nmoving-textures = true\n[levels.den]\nmodels = { alcove = {} }\n";
    project.with_pooled(manifest, |model| {
        let lights = model.lights(Placement::IDENTITY);
        let lamps = Vec::from_iter(lights.filter(|light| light.kind == hmd8::LightKind::Point));
        assert_eq!(lamps.len(), 2);
        for (lamp, (place, colour)) in lamps.into_iter().zip(alcove::LAMPS) {
            let inches = |centimetres: f32| Fixed::from_num(centimetres / 2.54);
            assert!(lamp.position.y.abs_diff(inches(place.y)) < 0.1);
            assert!(lamp.position.z.abs().abs_diff(inches(place.x.abs())) < 0.1);
            assert!(lamp.range.abs_diff(inches(alcove::LAMP_RANGE)) < 0.1);
            assert_eq!(lamp.colour.r > lamp.colour.b, colour.x > colour.z);
            // The baked light is of the lamp's colour on the floor beneath it.
            let beneath = (0..model.vertex_count()).filter(|&at| {
                let [_, y, z] = model.vertex(at);
                y == 0
                    && z.unsigned_abs() >> model.unit_shift() > 50
                    && (z < 0) != (lamp.position.z < 0)
            });
            let baked = Vec::from_iter(beneath.map(|at| model.vertex_colours()[at].to_le_bytes()));
            assert!(!baked.is_empty());
            assert!(
                baked
                    .iter()
                    .all(|[red, _, blue, _]| (red > blue) == (colour.x > colour.z)),
                "{baked:?}"
            );
        }

        let corners = |millis| {
            let (mut player, mut bindings) = (Player::new(ClipId(0)), [Default::default(); 4]);
            player.advance(model, Micros::from_millis(millis));
            let (instance, eye) = (Instance::new(Textures::POOLED), hmd8::math::Vec3::ZERO);
            let moved = model.moved_textures(&instance, &player, Micros(0), eye, &mut bindings);
            Vec::from_iter(
                (0..model.texture_count()).map(|at| moved.binding(model, at).unwrap().corner()),
            )
        };
        // After half a second the banner's 32 texels have slid back by a quarter, and nothing else has.
        let slides = corners(0).into_iter().zip(corners(500));
        let mut slides = Vec::from_iter(slides.map(|(from, to)| to.wrapping_sub(from) % 32));
        slides.sort();
        assert_eq!(slides, [0, 24]);
    });
}
