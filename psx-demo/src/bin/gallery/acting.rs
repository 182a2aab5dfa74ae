//! The pages of what a game controls: faces, limbs, blends and textures.

use hmd8::math::{Angle, Fixed, Rotation, Unit, Vec3};
use hmd8::{Micros, Mixer, MorphWeight, Shading};

use crate::{Actor, Page};

pub struct Guests {
    /// With flexes and IK chains.
    fox: Actor,
    /// With parameters.
    nimble: Actor,
    fountain: Actor,
}

impl Guests {
    pub fn load() -> Self {
        Self {
            fox: Actor::load("fox-face", 896, 256),
            nimble: Actor::load("fox-nimble", 896, 0),
            fountain: Actor::load("fountain", 704, 256),
        }
    }
}

/// At rest, talking and blinking; then smiling, frowning, and half way into a blink while talking.
pub fn faces(page: &mut Page) {
    let fox = page.guests.fox;
    let set = |name, weight| MorphWeight::new(fox.model.find_morph(name).unwrap(), weight);
    let half_shut = MorphWeight::blinking(set("blink", Unit::ONE).morph, Micros(1532 << 10));
    let looks = [
        (0, set("blink", Unit::ZERO)),
        (64, set("blink", Unit::ZERO)),
        (0, set("blink", Unit::ONE)),
        (0, set("smile", Unit::ONE)),
        (0, set("frown", Unit::ONE)),
        (32, half_shut),
    ];
    for ((mouth, morph), index) in looks.into_iter().zip(0..) {
        // Each has a camera of its own, and the lower row stands in front.
        let camera = &mut page.renderer.camera;
        camera.projection.centre = (54 + index % 3 * 106, 62 + index / 3 * 116);
        camera.projection.focal_length = 400;
        camera.look_at(Vec3::from_ints(90, 50, -25), Vec3::from_ints(2, 45, 0));
        let mut fox = fox;
        (fox.player.mouth, fox.instance.shading) = (mouth, Shading::Gouraud);
        fox.instance.depth_bias = 100 - index / 3 * 100;
        let morphs = [morph];
        let posture = fox.player.posture(&fox.model, page.scratch).unwrap();
        let posture = posture.with_morphs(&morphs);
        (page
            .renderer
            .draw(&fox.model, &posture, &fox.instance, &mut page.target))
        .unwrap();
    }
}

/// Standing across two slopes, each drawn as a line, and then reaching up with both hands.
pub fn limbs(page: &mut Page) {
    const LINE: u32 = 0x40FF_FFFF;
    page.renderer.camera.projection.focal_length = 800;
    let chain = |name| page.guests.fox.model.find_ik_chain(name).unwrap();
    let (feet, hands) = (["lfoot", "rfoot"].map(chain), ["lhand", "rhand"].map(chain));
    for (z, degrees) in [(40, 25), (0, -15), (-40, 0)] {
        let mut fox = page.guests.fox.at(0, -30, z);
        let (centre, slope) = (
            fox.instance.placement.position,
            Angle::from_degrees(degrees),
        );
        let rise = Fixed::from(slope.sin()) / Fixed::from(slope.cos());
        let ground = |at: Vec3| centre.y - (at.z - centre.z) * rise;
        let ends = [18, -18].map(|side| {
            let at = centre + Vec3::Z * Fixed::from_num(side);
            let (x, y) = (page
                .renderer
                .camera
                .to_screen(Vec3::new(at.x, ground(at), at.z)))
            .unwrap();
            (y << 16 | x & 0xFFFF) as u32
        });
        page.target.push(0, &[LINE, ends[0], ends[1]]).unwrap();

        let mut pose = (fox
            .player
            .ik_pose(&fox.model, fox.instance.placement, page.scratch))
        .unwrap();
        let ankles = feet.map(|foot| pose.end(foot).unwrap());
        pose.placement.position.y = ground(ankles[0]).min(ground(ankles[1]));
        for (foot, ankle) in feet.into_iter().zip(ankles) {
            let lift = Vec3::Y * (ground(ankle) - centre.y);
            assert_eq!(pose.reach(foot, ankle + lift), Ok(true));
            pose.turn_end(foot, Rotation::roll(slope)).unwrap();
        }
        for (hand, side) in hands.into_iter().zip([-15, 15]).filter(|_| degrees == 0) {
            pose.reach(hand, centre + Vec3::from_ints(4, 38, side))
                .unwrap();
        }
        fox.instance.placement = pose.placement;
        (page
            .renderer
            .draw(&fox.model, &pose.posture(), &fox.instance, &mut page.target))
        .unwrap();
    }
}

/// Above, one moment of the walk: ahead, to the left, aiming left and up, and aiming right and down.
/// Below: standing, half way to a walk, walking, and walking with a flinch.
pub fn blends(page: &mut Page) {
    let model = page.guests.nimble.model;
    let [idle, walk, flinch] =
        ["idle", "walk", "flinch"].map(|name| model.find_clip(name).unwrap());
    let parameters =
        ["move_yaw", "body_yaw", "body_pitch"].map(|name| model.find_parameter(name).unwrap());
    let steerings = [[0, 0, 0], [90, 0, 0], [0, 45, -30], [0, -45, 30]];
    page.renderer.camera.projection.focal_length = 320;
    for index in 0..8 {
        let mut mixer = Mixer::new(walk);
        for (parameter, value) in parameters
            .into_iter()
            .zip(*steerings.get(index).unwrap_or(&[0; 3]))
        {
            mixer.set_parameter(parameter, Fixed::from_num(value));
        }
        match index {
            4 => mixer.blend(walk, idle, Unit::ONE),
            5 => mixer.blend(walk, idle, Unit::ONE / 2),
            7 => mixer.add(flinch),
            _ => {}
        }
        mixer.advance(&model, Micros::from_millis(70));
        let (camera, index) = (&mut page.renderer.camera, index as i16);
        camera.projection.centre = (42 + index % 4 * 79, 62 + index / 4 * 118);
        let eye = if index < 4 { [180, 0] } else { [60, 170] };
        camera.look_at(
            Vec3::from_ints(eye[0], 45, eye[1]),
            Vec3::from_ints(0, 30, 0),
        );
        let posture = mixer.posture(&model, page.scratch).unwrap();
        let instance = &page.guests.nimble.instance;
        page.renderer
            .draw(&model, &posture, instance, &mut page.target)
            .unwrap();
    }
}

/// The fountain at each half second, in which its water falls a quarter of the way.
pub fn scrolling(page: &mut Page) {
    page.renderer.camera.projection.focal_length = 560;
    for (z, millis) in [(66, 0), (22, 500), (-22, 1000), (-66, 1500)] {
        let Actor {
            model,
            mut instance,
            player,
        } = page.guests.fountain.at(0, -24, z);
        let (clock, bindings) = (Micros::from_millis(millis), &mut [Default::default(); 1]);
        instance.textures = model.moved_textures(&instance, &player, clock, Vec3::ZERO, bindings);
        let posture = player.posture(&model, page.scratch).unwrap();
        page.renderer
            .draw(&model, &posture, &instance, &mut page.target)
            .unwrap();
    }
}
