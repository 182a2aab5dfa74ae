//! Warnings of what a manifest could do better: clips stored twice, slow levels and tiny models.

use std::collections::BTreeSet;

use super::Campaign;
use crate::message::list;
use crate::pool::model::pixels;

/// The console's cycles in a frame at 30 fps.
const FRAME_CYCLES: usize = 1_132_000;
/// A model that never covers this many pixels was probably exported in the wrong unit.
const TINY_PIXELS: f32 = 12.0;

impl Campaign<'_> {
    pub(super) fn advice(&self) -> Vec<String> {
        let name = |model: usize| &self.model_set.models[model].spec().name;
        let mut lines = Vec::new();
        for &pair @ [model, other] in &self.model_set.could_share {
            let bytes = self.bytes_stored_twice(pair);
            if bytes > 0 {
                let (model, other) = (name(model), name(other));
                lines.push(format!(
                    "{model} and {other} have one rig and some of the same clips; giving {model} clips-of = \"{other}\" would save up to {bytes} bytes"
                ));
            }
        }

        let levels = self.manifest.levels.iter().enumerate();
        let slow = levels.filter(|&(index, level)| {
            level.max_cycles.is_none() && self.cycles(index) > FRAME_CYCLES
        });
        let slow = list(slow.map(|(_, level)| &level.name));
        if !slow.is_empty() {
            lines.push(format!("the models of these levels take more than a frame at 30 fps, which max-cycles prevents: {slow}"));
        }

        let sizes = self
            .plan
            .best_fits
            .iter()
            .map(|best_fit| best_fit.size)
            .enumerate();
        let tiny = sizes.filter(|&(model, size)| {
            pixels(size, self.model_set.models[model].spec().view_distance) < TINY_PIXELS
        });
        let tiny = list(tiny.map(|(model, size)| format!("{} ({size:.1} inches)", name(model))));
        if !tiny.is_empty() {
            lines.push(format!("these are too small to make out; give them a scale, or a nearer view-distance: {tiny}"));
        }
        lines
    }

    /// Of the first model's clips that the second has in other bytes, if the two are ever resident
    /// together.
    fn bytes_stored_twice(&self, [model, other]: [usize; 2]) -> usize {
        let holds = |level: usize, model: usize| {
            self.model_set.level_models[level]
                .iter()
                .any(|used| used.model == model)
        };
        let meet = self
            .manifest
            .levels
            .iter()
            .enumerate()
            .any(|(level, spec)| {
                let mut beside = spec.next.iter().copied().chain([level]);
                beside.any(|next| {
                    (holds(level, model) && holds(next, other))
                        || (holds(level, other) && holds(next, model))
                })
            });
        let others: BTreeSet<&String> = self.plan.best_fits[other].clip_names.iter().collect();
        let clips = self.plan.best_fits[model]
            .clip_names
            .iter()
            .zip(&self.finished[model].clips);
        let twice = clips.filter(|(name, piece)| {
            meet && others.contains(name) && !self.finished[other].clips.contains(piece)
        });
        twice.map(|(_, piece)| piece.len()).sum()
    }
}
