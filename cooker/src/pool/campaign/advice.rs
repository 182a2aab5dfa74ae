//! Warnings of what a manifest could do better: coarse meshes, clips stored twice, slow levels and
//! tiny models.

use std::collections::BTreeSet;

use super::Campaign;
use crate::message::list;
use crate::pool::model::pixels;

/// The console's cycles in a frame at 30 fps.
const FRAME_CYCLES: usize = 1_132_000;
/// With more than this share of a budget used, the next finer mesh may not fit.
const FULL_SHARE: f32 = 0.85;
/// A model that never covers this many pixels was probably exported in the wrong unit.
const TINY_PIXELS: f32 = 12.0;

impl Campaign<'_> {
    pub(super) fn advice(&self) -> Vec<String> {
        let name = |model: usize| &self.model_set.models[model].spec().name;
        let wrong = (0..self.finished.len()).filter(|&model| self.finished[model].looks_wrong);
        let mut lines =
            Vec::from_iter(wrong.filter_map(|model| {
                Some(format!("{}: {}", name(model), self.vertex_limit(model)?))
            }));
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

    /// What keeps a model from having more vertices, if it is not one of its own keys.
    fn vertex_limit(&self, model: usize) -> Option<String> {
        let goal = self.plan.qualities[model].mesh.vertices;
        let spec = self.model_set.models[model].spec();
        // A mesh that stops well short of its goal has all that its source has.
        if goal >= spec.options.fit.max_vertices
            || self.plan.summaries[model].vertices * 10 < goal * 9
        {
            return None;
        }
        let mut levels = self.manifest.levels.iter().enumerate();
        let busy = levels.find(|&(index, level)| {
            let shows = (self.model_set.level_models[index].iter()).any(|used| used.model == model);
            let is_full = |most: usize| self.cycles(index) as f32 > most as f32 * FULL_SHARE;
            shows && level.max_cycles.is_some_and(is_full)
        });
        Some(match busy {
            _ if goal >= self.plan.visible_vertices[model] => format!(
                "it is refined only as far as shows from {} inches; a nearer view-distance gives it more vertices",
                spec.view_distance
            ),
            Some((_, level)) => format!(
                "the level {} has no cycles for more of its vertices; a smaller count, lod-count or a larger max-cycles help",
                level.name
            ),
            None => "the pool has no room for more of its vertices; fewer clips, a larger weight or a larger budget help".into(),
        })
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
