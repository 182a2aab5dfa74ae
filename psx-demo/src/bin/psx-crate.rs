//! hmd8 in a game that uses the `psx` crate for everything else: its start-up, frame buffers,
//! ordering table, DMA, text and panic handler.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use hmd8::math::Vec3;
use hmd8::{Affine, Camera, Instance, Micros, Model, Player, Projection, Renderer, Target};
use hmd8::{VramPoint, VramRect};
use psx::gpu::{Color, VideoMode, ordering_table};
use psx::hw::Register;
use psx::hw::gpu::GP0;
use psx::{Framebuffer, dma, dprintln};

/// The blobs that were built in. A game of your own would use `hmd8::include_model!`.
static MODELS: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

#[allow(dead_code)]
struct Embedded {
    name: &'static str,
    bytes: &'static [u8],
}

// Room for `hmd8 check-exe --patch`, which `hmd8 build` and `hmd8 run` also do.
hmd8::mend_space!(12288);

#[unsafe(no_mangle)]
fn main() {
    let background = Some(Color::new(32, 40, 64));
    let mut fb =
        Framebuffer::new((0, 0), (0, 240), (320, 240), VideoMode::NTSC, background).unwrap();
    let mut text = fb.load_default_font().new_text_box((8, 16), (320, 240));
    let mut gpu_dma = dma::GPU::new();

    let model = Model::from_bytes(MODELS[0].bytes).unwrap();
    let textures = model.upload_textures(VramPoint::new(320, 0), |rect, pixels| {
        fb.draw_sync();
        upload(rect, pixels);
    });
    let instance = Instance::new(textures.unwrap());
    let mut player = Player::new(model.find_clip("walk").unwrap());
    let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
    (renderer.camera).look_at(Vec3::from_ints(90, 40, 30), Vec3::from_ints(0, 28, 0));
    let (mut table, mut packets, mut scratch) = ([0; 1024], [0; 8192], [Affine::IDENTITY; 32]);

    loop {
        player.advance(&model, Micros::NTSC_FRAME);
        let posture = player.posture(&model, &mut scratch).unwrap();
        let mut target = Target::from_psx(ordering_table::<()>(&mut table), &mut packets);
        renderer
            .draw(&model, &posture, &instance, &mut target)
            .unwrap();
        gpu_dma.send_list(&target);

        text.reset();
        dprintln!(text, "hmd8 and psx");
        fb.draw_sync();
        fb.wait_vblank();
        fb.swap();
    }
}

/// The crate can upload only a TIM, so this sends the GPU's own command.
fn upload(rect: VramRect, pixels: &[u8]) {
    let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
    let command = [
        0xA000_0000,
        pair(rect.x, rect.y),
        pair(rect.width, rect.height),
    ];
    let word = |bytes: &[u8]| {
        bytes
            .iter()
            .rev()
            .fold(0, |word, &byte| word << 8 | u32::from(byte))
    };
    for word in command.into_iter().chain(pixels.chunks(4).map(word)) {
        GP0::skip_load().assign(word).store();
    }
}
