//! A character that walks in a circle, and attacks when Cross is pressed.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use console::frames::{Frames, upload_textures};
use console::pad::{Button, Pad};
use hmd8::math::{Angle, Rotation, Vec3};
use hmd8::{Affine, Camera, Instance, Micros, Model, Play, Player, Projection, Renderer};

mod hero {
    include!(concat!(env!("OUT_DIR"), "/hero.rs"));
}

hmd8::mend_space!(12288);
console::entry!(run);

fn run() -> ! {
    let mut frames = Frames::take([32, 40, 64]);
    let model = Model::from_bytes(hero::BYTES).unwrap();
    let mut instance = Instance::new(upload_textures(&model).unwrap());
    let mut player = Player::new(hero::clip::WALK);
    let mut scratch = [Affine::IDENTITY; hero::SCRATCH_LEN];

    let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
    renderer
        .camera
        .look_at(Vec3::from_ints(130, 60, -30), Vec3::from_ints(0, 26, -30));
    renderer.lend_scratchpad = true;

    let (mut pad, mut heading, mut fields) = (Pad::default(), Angle::ZERO, 2);
    loop {
        pad.poll();
        if pad.pressed(Button::Cross) {
            let attack = Play::new(hero::clip::ATTACK).fading(Micros::from_millis(150));
            player.play_layer(hero::bone::CHEST, attack);
        }

        let step = player.advance(&model, Micros::NTSC_FRAME * fields);
        for _ in step
            .events()
            .filter(|event| event.id == hero::event::FOOTSTEP)
        {
            console::println!("footstep");
        }
        heading += Angle(200 * fields as u16);
        instance.placement.position = instance.placement.apply(step.root_motion().offset);
        instance.placement.rotation = Rotation::yaw(heading);

        let posture = player.posture(&model, &mut scratch).unwrap();
        renderer
            .draw(&model, &posture, &instance, &mut frames.begin())
            .unwrap();
        fields = frames.submit(2).into();
    }
}
