//! Writes the error for a game that cannot fit its RAM, its VRAM or its cycles.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::allocate::{Cost, Use};
use super::limits::Scope;
use super::{Planner, Quality};
use crate::pool::vram::NoRoom;
use crate::{CookError, CookErrorKind};

const ITEMS_SHOWN: usize = 5;

impl Planner<'_, '_> {
    /// `least` has been measured, and is over some limit.
    pub(super) fn shortfall(&self, least: &[Quality]) -> CookError {
        let limits = &self.limits.limits;
        let mut totals: Vec<usize> = limits.iter().map(|limit| limit.fixed).collect();
        self.each_item(least, |_, _, cost, place| {
            totals[place.limit] += cost.at(place)
        });
        let over = |limit: usize| totals[limit].saturating_sub(limits[limit].budget);
        let worst = (0..limits.len())
            .rev()
            .max_by_key(|&limit| over(limit))
            .unwrap_or_default();

        let (limit, total) = (&limits[worst], totals[worst]);
        let bytes = "fewer models or clips, a lower min-vertices or a higher anim-error";
        let (key, unit, remedies) = match limit.scope {
            Scope::Model { .. } => ("max-bytes", "bytes", bytes),
            Scope::Cycles(_) => (
                "max-cycles",
                "cycles",
                "a lower count or min-vertices, lod-count, max-bones or anim = \"palette\"",
            ),
            _ => ("budget", "bytes", bytes),
        };
        let mut message = format!(
            "{}: {} needs {total} {unit} with every model at its coarsest, which is {} over the {key} of {}",
            self.manifest.path.display(),
            limit.scope.describe(self.manifest, self.model_set),
            over(worst),
            limit.budget,
        );
        let items = self.largest_items(least, worst);
        if !items.is_empty() {
            message += &format!("; the largest items are {}", items.join(", "));
        }
        match (0..limits.len())
            .filter(|&limit| limit != worst && over(limit) > 0)
            .count()
        {
            0 => {}
            1 => message += "; one other level or transition is over too",
            count => message += &format!("; {count} other levels and transitions are over too"),
        }
        message += &format!("; {key} = {total} would fit, as might {remedies}");
        CookError::new(CookErrorKind::OverBudget, message)
    }

    pub(super) fn vram_shortfall(&self, no_room: &NoRoom) -> CookError {
        let message = format!(
            "{}: in the level {}, {}'s textures find no room even at their smallest; the VRAM area has {} \
             bytes clear of the frame buffers, so give [vram] a larger area, and one that is at least \
             32 pixels each way",
            self.manifest.path.display(),
            self.manifest.levels[no_room.level].name,
            self.model_set.models[no_room.model].spec().name,
            self.manifest.vram.free_bytes(),
        );
        CookError::new(CookErrorKind::OverBudget, message)
    }

    fn largest_items(&self, qualities: &[Quality], limit: usize) -> Vec<String> {
        let mut items = BTreeMap::<_, usize>::new();
        self.each_item(qualities, |model, clip, cost, place| {
            if place.limit == limit {
                *items.entry((model, clip)).or_default() += cost.at(place);
            }
        });
        let mut items: Vec<_> = items.into_iter().collect();
        items.sort_by_key(|&(_, bytes)| Reverse(bytes));
        let items = items
            .iter()
            .take(ITEMS_SHOWN)
            .map(|&((model, clip), bytes)| {
                let name = &self.model_set.models[model].spec().name;
                match clip {
                    Some(clip) => format!(
                        "{name}'s clip {} ({bytes})",
                        self.best_fits[model].clip_names[clip]
                    ),
                    None => format!("{name}'s mesh ({bytes})"),
                }
            });
        items.collect()
    }

    /// Visits each use of each piece, with its model and, unless it is of the mesh, its clip.
    fn each_item(
        &self,
        qualities: &[Quality],
        mut visit: impl FnMut(usize, Option<usize>, Cost, &Use),
    ) {
        for (model, (curves, quality)) in self.curves.iter().zip(qualities).enumerate() {
            let costs = curves.mesh_costs(quality.mesh.vertices);
            for (uses, cost) in self.limits.mesh_uses[model].iter().zip(costs) {
                uses.iter()
                    .for_each(|place| visit(model, None, cost, place));
            }
            for (clip, [uses]) in self.limits.clip_uses[model].iter().enumerate() {
                let cost = curves.clip_cost(clip, quality.clips[clip]);
                uses.iter()
                    .for_each(|place| visit(model, Some(clip), cost, place));
            }
        }
    }
}
