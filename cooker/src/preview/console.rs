//! Draws a model through the runtime, and rasterises its packets with the software GPU.

use hmd8::hma1::Affine;
use hmd8::{Instance, Model, Target, VramPoint};
use image::RgbImage;

use super::framing::Shot;
use super::gpu::Gpu;
use super::{PreviewError, PreviewOptions, Shading};

const SLOTS: usize = 4096;
/// Far more than a console could spare, so that nothing is ever dropped.
const PACKET_WORDS: usize = 1 << 20;

pub struct Console<'a> {
    model: &'a Model<'a>,
    gpu: Gpu,
    instance: Instance<'static>,
    mouth: u8,
}

impl<'a> Console<'a> {
    pub fn new(model: &'a Model<'a>, options: &PreviewOptions) -> Result<Self, PreviewError> {
        let mut gpu = Gpu::new();
        let textures = model.upload_textures(VramPoint::new(0, 0), |rect, pixels| {
            gpu.upload(rect, pixels)
        })?;
        let mut instance = Instance::new(textures);
        instance.body = Some(model.body_variant(options.body.into()));
        instance.skin = options.skin;
        instance.shading = match options.shading {
            Shading::Unlit => hmd8::Shading::Unlit,
            Shading::Flat => hmd8::Shading::Flat,
            Shading::Gouraud => hmd8::Shading::Gouraud,
        };
        Ok(Self {
            model,
            gpu,
            instance,
            mouth: options.mouth,
        })
    }

    pub fn draw(&self, shot: &Shot) -> Result<RgbImage, PreviewError> {
        let mut picture = shot.framing.blank();
        let mut scratch = [Affine::IDENTITY; 256];
        let Some(posture) = self
            .model
            .posture_at(shot.clip, shot.phase, self.mouth, &mut scratch)
        else {
            return Ok(picture);
        };
        let mut instance = self.instance;
        instance.placement = shot.placement();
        let (mut table, mut packets) = (vec![0; SLOTS], vec![0; PACKET_WORDS]);
        let mut target = Target::cleared(&mut table, &mut packets);
        shot.framing
            .renderer()
            .draw(self.model, &posture, &instance, &mut target)?;
        target
            .packets()
            .for_each(|packet| self.gpu.draw(packet, &mut picture));
        Ok(picture)
    }
}
