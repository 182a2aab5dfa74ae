//! The calls by which a game controls faces, limbs and blends.

use core::hint::black_box;

use console::frames::Frames;
use hmd8::math::{Angle, Fixed, Rotation, Unit, Vec3};
use hmd8::{
    Affine, ClipId, Instance, Micros, Mixer, Model, MorphWeight, Player, Textures, VramPoint,
};
use psx_demo::models::MODELS;

use crate::calls::{placed, renderer};
use crate::timing::{cold, report};

fn load(name: &str) -> Model<'static> {
    let file = MODELS.iter().find(|file| file.name == name);
    file.expect("a model is missing").load().unwrap()
}

fn playing(model: &Model, angle: Angle) -> Player {
    let mut player = Player::new(ClipId(0));
    player.advance(model, Micros(15 * u32::from(angle.0)));
    player
}

pub fn all(frames: &mut Frames, scratch: &mut [Affine]) {
    let fox = load("nimble");
    face(&fox, frames, scratch);
    limbs(&fox, scratch);
    blends(&fox, scratch);
    let (fountain, player) = (load("fountain"), Player::new(ClipId(0)));
    let instance = Instance::new(fountain.textures_at(VramPoint::new(320, 0)).unwrap());
    report("moved_textures", &mut |angle| {
        let (clock, bindings) = (Micros(angle.0.into()), &mut [Default::default(); 1]);
        cold(|| {
            _ = black_box(fountain.moved_textures(
                black_box(&instance),
                &player,
                clock,
                Vec3::X,
                bindings,
            ))
        })
    });
}

/// What talking and blinking add to a draw call.
fn face(model: &Model, frames: &mut Frames, scratch: &mut [Affine]) {
    let textures = model.textures_at(VramPoint::new(320, 0));
    let (renderer, mut instance) = (
        renderer(),
        Instance::new(textures.unwrap_or(Textures::NONE)),
    );
    let moving = [model.mouth_morph(), model.find_morph("blink")];
    let morphs = moving.map(|morph| MorphWeight::new(morph.unwrap(), Unit::from_bits(3000)));
    report("face_morphs", &mut |angle| {
        instance.placement = placed(angle);
        let still = playing(model, angle).posture(model, scratch).unwrap();
        let [with, without] = [still.with_morphs(&morphs), still].map(|posture| {
            let target = &mut frames.begin();
            cold(|| renderer.draw(model, black_box(&posture), &instance, target))
        });
        with.saturating_sub(without)
    });
}

fn limbs(model: &Model, scratch: &mut [Affine]) {
    let foot = model.find_ik_chain("lfoot").unwrap();
    report("ik_pose_over_posture", &mut |angle| {
        let (player, placement) = (playing(model, angle), placed(angle));
        let with = cold(|| {
            (black_box(&player).ik_pose(model, placement, scratch))
                .map(|pose| _ = black_box(pose.posture()))
        });
        with.saturating_sub(cold(|| black_box(&player).posture(model, scratch).is_ok()))
    });
    for (name, call) in ["ik_end", "ik_reach", "ik_reach_too_far", "ik_turn_end"]
        .into_iter()
        .zip(0..)
    {
        report(name, &mut |angle| {
            let mut pose = (playing(model, angle).ik_pose(model, placed(angle), scratch)).unwrap();
            let lift = Vec3::from_ints(1, if call == 1 { 3 } else { -9 }, 1);
            let (target, slope) = (pose.end(foot).unwrap() + lift, Rotation::pitch(angle));
            match call {
                0 => cold(|| black_box(&pose).end(foot)),
                3 => cold(|| black_box(&mut pose).turn_end(foot, *black_box(&slope))),
                _ => cold(|| black_box(&mut pose).reach(foot, *black_box(&target))),
            }
        });
    }
}

fn blends(model: &Model, scratch: &mut [Affine]) {
    let [idle, walk, flinch] =
        ["idle", "walk", "flinch"].map(|name| model.find_clip(name).unwrap());
    let walking = |angle: Angle, settings: &[(&str, i32)]| {
        let mut mixer = Mixer::new(walk);
        for &(name, value) in settings {
            mixer.set_parameter(model.find_parameter(name).unwrap(), Fixed::from_num(value));
        }
        mixer.advance(model, Micros(15 * u32::from(angle.0)));
        mixer
    };
    let all = [("move_yaw", 40), ("body_yaw", 30), ("body_pitch", -10)];
    report("mix_one_clip", &mut |angle| {
        let player = walking(angle, &[]).player;
        cold(|| black_box(&player).posture(model, scratch).is_ok())
    });
    let names = [
        "mix_aiming",
        "mix_steering",
        "mix_aiming_and_steering",
        "mix_two_clips",
        "mix_added_clip",
    ];
    for (index, name) in names.into_iter().enumerate() {
        report(name, &mut |angle| {
            let mut mixer = walking(angle, [&all[1..], &all[..1], &all, &[], &[]][index]);
            if index == 3 {
                mixer.blend(walk, idle, Unit::ONE / 3);
            } else if index == 4 {
                mixer.add(flinch);
                mixer.advance(model, Micros(5 * u32::from(angle.0)));
            }
            cold(|| black_box(&mixer).posture(model, scratch).is_ok())
        });
    }
    report("mix_advance", &mut |angle| {
        let mut mixer = walking(angle, &all);
        cold(|| {
            black_box(&mut mixer)
                .advance(model, Micros::NTSC_FRAME * 2)
                .root_motion()
        })
    });
}
