//! Draws a model through the runtime, and rasterises its packets with the software GPU.

use hmd8::hma1::Affine;
use hmd8::math::Unit;
use hmd8::{Instance, Model, MorphWeight, Target, Textures, VramPoint};
use image::RgbImage;

use super::framing::Shot;
use super::{PreviewError, PreviewOptions, Shading};
use crate::gpu::Gpu;
use crate::message::not_among;

const SLOTS: usize = 4096;
/// Far more than a console could spare, so that nothing is ever dropped.
const PACKET_WORDS: usize = 1 << 20;

/// The textures that a pack has uploaded.
pub type Vram = Gpu;

pub struct Console<'a> {
    model: &'a Model<'a>,
    gpu: Gpu,
    instance: Instance<'static>,
    mouth: u8,
    morphs: Vec<MorphWeight>,
    lod: usize,
}

impl<'a> Console<'a> {
    pub fn new(
        model: &'a Model<'a>,
        vram: Option<Vram>,
        options: &PreviewOptions,
    ) -> Result<Self, PreviewError> {
        let is_pooled = vram.is_some();
        let mut gpu = vram.unwrap_or_else(Gpu::new);
        let textures = match is_pooled {
            true => Textures::POOLED,
            false => model.upload_textures(VramPoint::new(0, 0), |rect, pixels| {
                gpu.upload(rect, pixels)
            })?,
        };
        let morphs = options.morph.iter().map(|setting| morph(model, setting));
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
            morphs: morphs
                .collect::<Result<_, _>>()
                .map_err(PreviewError::BadOption)?,
            lod: options.show_lod.into(),
        })
    }

    pub fn draw(&self, shot: &Shot) -> Result<RgbImage, PreviewError> {
        self.draw_lod(shot, self.lod)
    }

    pub fn draw_lod(&self, shot: &Shot, level: usize) -> Result<RgbImage, PreviewError> {
        let mut picture = shot.framing.blank();
        let mut scratch = [Affine::IDENTITY; 256];
        let Some(posture) = self
            .model
            .posture_at(shot.clip, shot.phase, self.mouth, &mut scratch)
        else {
            return Ok(picture);
        };
        let mut morphs = self.morphs.clone();
        morphs.retain(|set| Some(set.morph) != shot.morph);
        morphs.extend(shot.morph.map(|morph| MorphWeight::new(morph, Unit::ONE)));
        let posture = posture.with_morphs(&morphs);
        let mut instance = self.instance;
        instance.placement = shot.placement();
        let (mut table, mut packets) = (vec![0; SLOTS], vec![0; PACKET_WORDS]);
        let mut target = Target::cleared(&mut table, &mut packets);
        shot.framing
            .renderer()
            .draw(&self.model.lod(level), &posture, &instance, &mut target)?;
        target
            .packets()
            .for_each(|packet| self.gpu.draw(packet, &mut picture));
        Ok(picture)
    }
}

/// Reads `NAME[=WEIGHT]`.
fn morph(model: &Model, setting: &str) -> Result<MorphWeight, String> {
    let (name, weight) = setting.rsplit_once('=').unwrap_or((setting, "1"));
    let weight = (weight.parse().ok()).filter(|weight: &f32| (-1.0..=1.0).contains(weight));
    let weight = weight.ok_or(format!(
        "--morph {setting}: the weight must be from -1 to 1"
    ))?;
    let names = (0..=u16::MAX).map_while(|id| model.morph_name(hmd8::MorphId(id)));
    let morph = model
        .find_morph(name)
        .ok_or_else(|| not_among("morph", name, names))?;
    Ok(MorphWeight::new(morph, Unit::from_num(weight)))
}
