//! Scrolling, UV keys and chrome. Each image's red runs from 0 to 1 along U.

use glam::Vec2;
use hmd8::math::Vec3;
use hmd8::{ClipId, Instance, Micros, Player, TextureDepth, VramPoint};
use hmd8_samples::scn::{Clip, Kind, Object};
use hmd8_samples::tiny::{
    self,
    scn::SECOND,
    source::{MDL, VMT, VTF},
};
use image::{Rgba, RgbaImage};

use super::Cooked;
use crate::Project;

fn ramp() -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, _| Rgba([x as u8 * 8 + 4, 99, 0, 255]))
}

/// Checks the red of the texel that the middle of the first triangle shows.
#[track_caller]
fn assert_red(cooked: &Cooked, millis: u32, eye: Vec3, wanted: f32) {
    let (model, mut player) = (cooked.model(), Player::new(ClipId(0)));
    let (time, mut bindings) = (Micros::from_millis(millis), [Default::default(); 4]);
    player.advance(&model, time);
    let instance = Instance::new(model.textures_at(VramPoint::new(320, 0)).unwrap());
    let moved = model.moved_textures(&instance, &player, time, eye, &mut bindings);
    let [moved, still] =
        [moved, instance.textures].map(|own| own.binding(&model, 0).unwrap().corner());
    let (uvs, slide) = (model.triangle(0).uv, (moved - still).to_le_bytes());
    let [u, v] = [0, 1].map(|axis| {
        usize::from(slide[axis]) + uvs.iter().map(|uv| usize::from(uv[axis])).sum::<usize>() / 3
    });
    let image = model.textures().next().unwrap();
    assert!(image.depth == TextureDepth::Eight && u < usize::from(image.width));
    let index = usize::from(image.texels[v * usize::from(image.width) + u]);
    let red = f32::from(image.palette[2 * index] & 31) / 31.0;
    assert!((red - wanted).abs() < 0.06, "{red} is not {wanted}");
}

const FLAGS: &str = "--moving-textures --texture-bits 8";

#[test]
fn a_texture_scrolls_at_its_proxys_rate() {
    let mut files = tiny::source::files(&tiny::source::arm());
    let material = "VertexLitGeneric { $basetexture test/skin $speed 0.25 Proxies { TextureScroll {
        texturescrollvar $basetexturetransform texturescrollrate $speed texturescrollangle 180 } } }";
    files.insert(VMT.into(), material.into());
    files.insert(VTF.into(), hmd8_samples::source::vtf(&ramp()).bytes());
    let project = Project::with_files(&files);
    assert!(
        project.cooked(MDL).report["warnings"]
            .to_string()
            .contains("--moving-textures")
    );
    let cooked = project.cooked(&format!("{MDL} {FLAGS}"));
    for (millis, red) in [(0, 0.33), (1000, 0.08), (2000, 0.83), (400_000, 0.33)] {
        assert_red(&cooked, millis, Vec3::ZERO, red);
    }
}

#[test]
fn uv_keys_follow_their_clip() {
    let key = |slide: f32| {
        Vec::from_iter((0..).zip([Vec2::ZERO, Vec2::X, Vec2::Y].map(|uv| uv + Vec2::X * slide)))
    };
    let keys = Clip {
        morphs: vec![(0, Vec::new()), (SECOND, Vec::new())],
        uvs: vec![(0, key(0.0)), (SECOND, key(0.6))],
        ..Clip::new("flow", SECOND, glam::Vec3::ZERO)
    };
    let flag = Object::new(
        "flag",
        "scene",
        Kind::Mesh(tiny::scn::triangle()),
        vec![keys],
    );
    let files = [
        ("flag.scn".into(), tiny::scn::bytes(vec![flag])),
        ("skin.png".into(), hmd8_samples::png(&ramp())),
    ];
    let cooked = Project::with_files(&files.into()).cooked(&format!("flag.scn {FLAGS}"));
    for (millis, red) in [(0, 0.33), (500, 0.63), (900, 0.87)] {
        assert_red(&cooked, millis, Vec3::ZERO, red);
    }
}

/// The engine's U is (1 - n . right) / 2, for a normal n and the camera's right.
#[test]
fn chrome_follows_the_camera() {
    let mut arm = tiny::goldsrc::arm();
    arm.skins.truncate(1);
    arm.textures[0] = hmd8_samples::goldsrc::Texture {
        flags: 2,
        texels: Vec::from_iter((0..64).map(|texel| texel % 32)),
        colours: Vec::from_iter((0..32).map(|x| [x * 8 + 4, 99, 0])),
    };
    let cooked = Project::with_files(&arm.files()).cooked(&format!("arm.mdl --clips idle {FLAGS}"));
    // From ahead, and from 30 degrees to the model's left and right.
    for (z, red) in [(0, 0.5), (-500, 0.75), (500, 0.25)] {
        assert_red(&cooked, 0, Vec3::from_ints(866, 0, z), red);
    }
}

#[test]
fn chrome_is_not_taken_for_wrong_colours() {
    let cooked =
        Project::with_files(&hmd8_samples::orb::files()).cooked(&format!("orb.mdl {FLAGS}"));
    assert_eq!(cooked.report["warnings"], serde_json::json!([]));
}
