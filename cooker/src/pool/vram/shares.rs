//! How many bytes of VRAM each model may have.

use super::Demand;
use crate::encode::pieces::TextureShape;

/// Each step leaves this much of a share.
const STEP: f32 = 0.917;
/// Under this a model's textures are a few dozen texels a side.
const LEAST_SHARE: usize = 1024;

#[derive(Clone)]
pub struct Shares {
    /// Each model's own budget, and its weight as a multiple of the lightest's.
    models: Vec<(usize, f32)>,
    steps: i32,
}

impl Shares {
    /// Takes each model's own VRAM budget and its weight.
    pub fn new(models: impl Iterator<Item = (usize, f32)> + Clone) -> Self {
        let lightest = models
            .clone()
            .map(|(_, weight)| weight)
            .fold(f32::MAX, f32::min);
        let scaled = |(budget, weight): (usize, f32)| (budget.min(1 << 20), weight / lightest);
        Self {
            models: models.map(scaled).collect(),
            steps: 0,
        }
    }

    pub fn of(&self, model: usize) -> usize {
        let (own, weight) = self.models[model];
        let share = own as f32 * weight * STEP.powi(self.steps);
        (share as usize).max(LEAST_SHARE).min(own)
    }

    /// The largest shares under these at which textures like those of `demand` should fit. `None`
    /// if these are the least.
    pub fn smaller(&self, demand: &Demand) -> Option<Self> {
        let is_least =
            |shares: &Self| (0..self.models.len()).all(|at| shares.of(at) <= LEAST_SHARE);
        let mut shares = self.clone();
        while !is_least(&shares) {
            shares.steps += 1;
            let mut shrunk = demand.clone();
            for (model, shapes) in shrunk.shapes.iter_mut().enumerate() {
                let bytes: usize = shapes.iter().map(|shape| shape.bytes()).sum();
                let ratio = (shares.of(model) as f32 / bytes as f32).min(1.0);
                shapes.iter_mut().for_each(|shape| shrink(shape, ratio));
            }
            if is_least(&shares) || shrunk.lay_out().is_ok() {
                return Some(shares);
            }
        }
        None
    }
}

/// As the fitting would: atlases halve their width now and then, and lose rows in between.
fn shrink(shape: &mut TextureShape, ratio: f32) {
    let [width, height] = shape.size.map(f32::from);
    let narrower = (width / (-ratio.log2() / 2.0).floor().exp2()).ceil();
    shape.size = [
        narrower as u16,
        (height * ratio * width / narrower).ceil() as u16,
    ];
    shape.colours = shape
        .colours
        .min((narrower as u16).next_power_of_two().max(32));
}
