//! Bakes flex controllers into morphs, through the model's flex rules and its eyelids.

use glam::Vec3;
use half::f16;

use super::flex_rules::{Rules, trapezium};
use super::mdl::Mdl;
use super::records::{self, Eyeball, FlexVertex, header_flag};
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::flexes::{Controls, Flex};
use crate::import::input::{At, Record};
use crate::scene::{Morph, Scene};

/// The flexes that `--flexes` asks for.
#[derive(Default)]
pub struct Face {
    controllers: Vec<String>,
    mouth: Option<usize>,
    chosen: Vec<Flex>,
    /// The weight of each of the file's flexes: at rest, and then for each chosen one.
    weights: Vec<Vec<f32>>,
}

impl Face {
    pub fn read(mdl: &Mdl, context: &mut Context) -> Result<Self> {
        let (input, items) = (&mdl.input, &context.options.flexes);
        if items.is_empty() {
            return Ok(Self::default());
        }
        let table = mdl.header.flex_controllers;
        let records = input.table::<records::FlexController>(0, table, "flex controllers")?;
        let names = records
            .iter()
            .map(|record| input.string(record.at, record.name));
        let controllers = names.collect::<Result<Vec<_>>>()?;
        let rules = Rules::read(mdl, records.iter().map(|record| record.range).collect())?;
        let within = |value: f32, [a, b]: [f32; 2]| value.max(a.min(b)).min(a.max(b));
        let mut weights_for = |terms: &[(usize, Option<f32>)]| {
            context
                .poses
                .add((rules.steps() + rules.ranges.len()) / 16, &input.path)?;
            let mut values = Vec::from_iter(rules.ranges.iter().map(|&range| within(0.0, range)));
            for &(controller, value) in terms {
                values[controller] = within(value.unwrap_or(1.0), rules.ranges[controller]);
            }
            Ok(rules.evaluate(&values))
        };

        let mouths = input.table::<records::Mouth>(0, mdl.header.mouths, "mouths")?;
        let mut widest = (None, 0.0);
        for (controller, mouth) in
            (0..controllers.len()).filter_map(|at| Some((at, mouths.first()?)))
        {
            let opening = weights_for(&[(controller, None)])?
                .get(mouth.flex as usize)
                .copied();
            if opening > Some(widest.1) {
                widest = (Some(controller), opening.unwrap_or(0.0));
            }
        }
        let mut face = Self {
            controllers,
            mouth: widest.0,
            ..Self::default()
        };
        face.chosen = face.controls().choose(items, &input.path)?;
        let terms = face.chosen.iter().map(|flex| &flex.terms[..]);
        face.weights = ([&[][..]].into_iter().chain(terms))
            .map(weights_for)
            .collect::<Result<_>>()?;
        Ok(face)
    }

    fn controls(&self) -> Controls<'_> {
        Controls {
            names: &self.controllers,
            mouth: self.mouth,
        }
    }

    /// A morph with no offsets yet for each chosen flex.
    pub fn morphs(&self) -> Vec<Morph> {
        let empty = |flex: &Flex| Morph {
            name: flex.name.clone(),
            offsets: Vec::new(),
        };
        self.chosen.iter().map(empty).collect()
    }

    /// Adds the offsets of one of a model's meshes to [`morphs`](Self::morphs). `place` gives the
    /// scene's vertex for one of that mesh's, if it has one.
    pub fn add_offsets(
        &self,
        mdl: &Mdl,
        (model, mesh): (&At<records::Model>, &At<records::Mesh>),
        place: impl Fn(u16) -> Option<u32>,
        morphs: &mut [Morph],
        context: &mut Context,
    ) -> Result<()> {
        let input = &mdl.input;
        if self.chosen.is_empty() || mesh.flexes.count == 0 {
            return Ok(());
        }
        let eyes = input.table::<Eyeball>(model.at, model.eyeballs, "eyeballs")?;
        let each = self.weights[0].len() + eyes.len() + mesh.flexes.count.max(0) as usize;
        context
            .poses
            .add(self.weights.len() * each / 16, &input.path)?;
        let weights = Vec::from_iter(self.weights.iter().map(|all| with_eyelids(all, &eyes)));

        let mut sums = vec![std::collections::BTreeMap::<u32, Vec3>::new(); morphs.len()];
        for flex in input.table::<records::Flex>(mesh.at, mesh.flexes, "flexes")? {
            let sides = |weights: &Vec<f32>| {
                let pair = if flex.pair == 0 { flex.flex } else { flex.pair };
                let weight = |flex: i32| weights.get(flex as usize).copied().unwrap_or(0.0);
                glam::Vec2::from([flex.flex, pair].map(|side| trapezium(flex.ramp, weight(side))))
            };
            let changes = weights[1..]
                .iter()
                .map(|set| sides(set) - sides(&weights[0]));
            let changes = changes
                .enumerate()
                .filter(|(_, change)| change.length() > 1e-4);
            let changes = Vec::from_iter(changes);
            if changes.is_empty() {
                continue;
            }
            let stride = FlexVertex::SIZE + 2 * usize::from(flex.has_wrinkles == 1);
            let vertices: Vec<At<FlexVertex>> =
                input.padded_table(flex.at, flex.vertices, stride, "a flex's vertices")?;
            context
                .poses
                .add(vertices.len() * changes.len() / 4, &input.path)?;
            for moved in &vertices {
                let Some(vertex) = place(moved.vertex) else {
                    continue;
                };
                let (offset, side) = (offset(mdl, moved), f32::from(moved.side) / 255.0);
                for &(morph, change) in &changes {
                    *sums[morph].entry(vertex).or_default() +=
                        offset * (change.x + (change.y - change.x) * side);
                }
            }
        }
        for (morph, sums) in morphs.iter_mut().zip(sums) {
            context.morph_offsets.add(sums.len(), &input.path)?;
            let moved = sums.into_iter().filter(|&(_, offset)| offset != Vec3::ZERO);
            morph.offsets.extend(moved);
        }
        Ok(())
    }

    pub fn finish(&self, scene: &mut Scene, context: &mut Context) {
        for mesh in &mut scene.meshes {
            mesh.morphs.retain(|morph| !morph.offsets.is_empty());
        }
        self.controls().finish(&self.chosen, scene, context);
    }
}

fn offset(mdl: &Mdl, moved: &FlexVertex) -> Vec3 {
    let has = |flag| mdl.header.flags & flag != 0;
    let scale = match has(header_flag::FLEX_SCALE) {
        true => mdl.header.flex_scale,
        false => 1.0 / 4096.0,
    };
    Vec3::from(
        moved
            .offset
            .map(|bits| match has(header_flag::FIXED_FLEXES) {
                true => f32::from(bits as i16) * scale,
                false => f16::from_bits(bits).to_f32(),
            }),
    )
}

/// A lid's own flex has no rule. Its weight is the lid's height, which the engine finds by mixing
/// three angles around the eyeball. The eye is taken to look ahead.
fn with_eyelids(weights: &[f32], eyes: &[At<Eyeball>]) -> Vec<f32> {
    let mut weights = weights.to_vec();
    for eye in eyes
        .iter()
        .filter(|eye| eye.has_no_lids == 0 && eye.radius > 0.0)
    {
        for lid in 0..2 {
            let angle = |(flex, height): (i32, f32)| {
                let weight = weights.get(flex as usize).copied().unwrap_or(0.0);
                weight * (height / eye.radius).clamp(-1.0, 1.0).asin()
            };
            let angles = eye.lid_controls[lid].into_iter().zip(eye.lid_heights[lid]);
            let height = angles.map(angle).sum::<f32>().sin() * eye.radius;
            // An eye without lids names flex 0 for everything.
            let is_rigged = eye.lids[0] != eye.lids[1] && height.is_finite();
            if let Some(weight) = weights
                .get_mut(eye.lids[lid] as usize)
                .filter(|_| is_rigged)
            {
                *weight = height;
            }
        }
    }
    weights
}
