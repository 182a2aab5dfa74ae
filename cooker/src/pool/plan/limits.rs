//! Lists the limits on the bytes of each level and transition and on each level's cycles, and the
//! pieces that count against each.

use super::allocate::Use;
use crate::encode::pack::directory_bytes;
use crate::pool::level_model::LevelModel;
use crate::pool::manifest::Manifest;
use crate::pool::model::{BestFit, PoolModel};
use crate::pool::model_set::ModelSet;

/// A mesh is stored as one piece for its vertices, and one for the faces of each of 32 parts.
pub const STORED_PIECES: usize = 33;
/// After those comes one for each level of detail. Its cost is its cycles, listed once for each instance.
pub const MESH_PIECES: usize = STORED_PIECES + hmd8::MAX_LODS;

#[derive(Clone, Copy, Debug)]
pub enum Scope {
    Level(usize),
    Transition(usize, usize),
    /// A level's `max-cycles`.
    Cycles(usize),
    /// One model's `max-bytes`, in one level.
    Model {
        level: usize,
        model: usize,
    },
}

pub struct Limit {
    pub scope: Scope,
    pub budget: usize,
    /// Of the levels' directories, whatever the quality.
    pub fixed: usize,
}

pub struct Limits {
    pub limits: Vec<Limit>,
    /// For each model, and each piece of its mesh.
    pub mesh_uses: Vec<Vec<Vec<Use>>>,
    /// For each model and clip. A clip is one piece.
    pub clip_uses: Vec<Vec<[Vec<Use>; 1]>>,
}

impl Limits {
    pub fn new(manifest: &Manifest, model_set: &ModelSet, best_fits: &[BestFit]) -> Self {
        let clips = |(best_fit, model): (&BestFit, &PoolModel)| {
            vec![[Vec::new()]; model.stored_clips(best_fit)]
        };
        let mut limits = Self {
            limits: Vec::new(),
            mesh_uses: vec![vec![Vec::new(); MESH_PIECES]; best_fits.len()],
            clip_uses: best_fits.iter().zip(&model_set.models).map(clips).collect(),
        };
        let directory = |level: usize| {
            let listed = |level_model: &LevelModel| {
                (
                    &*model_set.models[level_model.model].spec().name,
                    level_model.skins.len(),
                )
            };
            directory_bytes(
                &manifest.levels[level].name,
                model_set.level_models[level].iter().map(listed),
            )
        };
        let mut add =
            |scope, budget, fixed, level_models: &mut dyn Iterator<Item = &LevelModel>| {
                let limit = limits.limits.len();
                limits.limits.push(Limit {
                    scope,
                    budget,
                    fixed,
                });
                for level_model in level_models {
                    limits.list(
                        limit,
                        level_model,
                        &model_set.models[level_model.model],
                        &best_fits[level_model.model],
                    );
                }
            };
        for (level, level_models) in model_set.level_models.iter().enumerate() {
            add(
                Scope::Level(level),
                manifest.budget,
                directory(level),
                &mut level_models.iter(),
            );
            for &next in &manifest.levels[level].next {
                let (scope, fixed) = (
                    Scope::Transition(level, next),
                    directory(level) + directory(next),
                );
                add(
                    scope,
                    manifest.budget,
                    fixed,
                    &mut level_models.iter().chain(&model_set.level_models[next]),
                );
            }
            for level_model @ &LevelModel { model, .. } in level_models {
                if let Some(budget) = model_set.models[model].spec().max_bytes {
                    add(
                        Scope::Model { level, model },
                        budget,
                        0,
                        &mut [level_model].into_iter(),
                    );
                }
            }
        }
        for (level, level_models) in model_set.level_models.iter().enumerate() {
            if let Some(budget) = manifest.levels[level].max_cycles {
                limits.add_cycles(level, budget, level_models);
            }
        }
        limits
    }

    fn add_cycles(&mut self, level: usize, budget: usize, level_models: &[LevelModel]) {
        let limit = self.limits.len();
        self.limits.push(Limit {
            scope: Scope::Cycles(level),
            budget,
            fixed: 0,
        });
        for LevelModel { model, counts, .. } in level_models {
            let lods = self.mesh_uses[*model][STORED_PIECES..]
                .iter_mut()
                .zip(counts);
            for (uses, &listings) in lods.filter(|(_, count)| **count > 0) {
                uses.push(Use { limit, listings });
            }
        }
    }

    fn list(
        &mut self,
        limit: usize,
        level_model: &LevelModel,
        model: &PoolModel,
        best_fit: &BestFit,
    ) {
        let list = |uses: &mut Vec<Use>| match uses.last_mut().filter(|last| last.limit == limit) {
            Some(last) => last.listings += 1,
            None => uses.push(Use { limit, listings: 1 }),
        };
        let pieces = u64::from(model.parts(best_fit, level_model)) << 1 | 1;
        let mesh = self.mesh_uses[level_model.model].iter_mut().enumerate();
        mesh.filter(|(piece, _)| pieces >> piece & 1 != 0)
            .for_each(|(_, uses)| list(uses));
        let owner = model.clips_owner.unwrap_or(level_model.model);
        (level_model.clips.iter()).for_each(|&clip| list(&mut self.clip_uses[owner][clip][0]));
    }

    /// What each leaves for meshes and clips, less a `margin` from 0 to 1 of its budget.
    pub fn headroom(&self, margin: f32) -> Vec<isize> {
        let left = |limit: &Limit| {
            let budget = limit.budget.min(i32::MAX as usize);
            budget as isize - (budget as f32 * margin) as isize - limit.fixed as isize
        };
        self.limits.iter().map(left).collect()
    }
}

impl Scope {
    pub fn describe(self, manifest: &Manifest, model_set: &ModelSet) -> String {
        let name = |level: usize| &manifest.levels[level].name;
        match self {
            Self::Level(level) | Self::Cycles(level) => format!("the level {}", name(level)),
            Self::Transition(from, to) => {
                format!("the transition from {} to {}", name(from), name(to))
            }
            Self::Model { level, model } => {
                format!(
                    "{} in the level {}",
                    model_set.models[model].spec().name,
                    name(level)
                )
            }
        }
    }
}
