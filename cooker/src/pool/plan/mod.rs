//! Chooses each mesh's vertices and VRAM, and each clip's error.
//!
//! Fitting is too slow to try every quality. So the planner divides the bytes by estimated costs,
//! fits the models at the chosen qualities, corrects the estimates, and repeats. Its final choice
//! uses measured costs alone.

mod allocate;
mod curves;
mod limits;
mod shortfall;

use rayon::prelude::*;

pub use curves::CLIP_ERROR_FOR_ONE_PERCENT;

use self::allocate::{Asset, allocate};
use self::curves::{CostCurves, Outcome};
use self::limits::Limits;
use super::manifest::Manifest;
use super::mesh_summary::MeshSummary;
use super::model::{BestFit, MeshGoal, PoolModel, Tolerance, lend_clips, settle_rigs};
use super::model_set::ModelSet;
use super::progress::JobCounter;
use super::vram::{Demand, Layout, Shares};
use crate::CookError;
use crate::fit::{FitError, Watcher};

/// Meshes are chosen this many times before one choice is kept, or more after a surprise.
const MESH_ROUNDS: usize = 3;
/// Clips are chosen until all that are chosen have been measured, which seldom takes half of these.
const CLIP_ROUNDS: usize = 40;
/// The share of each budget that is held back once meshes have been found not to fit. It doubles
/// each time.
const FIRST_MARGIN: f32 = 0.005;

pub struct Plan {
    /// This and the next three have an item for each model.
    pub best_fits: Vec<BestFit>,
    pub qualities: Vec<Quality>,
    pub summaries: Vec<MeshSummary>,
    /// The vertices beyond which refining a mesh could not be seen.
    pub visible_vertices: Vec<usize>,
    pub layout: Layout,
}

#[derive(Clone, Debug)]
pub struct Quality {
    pub mesh: MeshGoal,
    pub clips: Vec<Tolerance>,
}

/// What an allocation may choose from.
#[derive(Clone, Copy)]
enum Choices<'a> {
    Any,
    /// These meshes, and any clips.
    AnyClips(&'a [Quality]),
    /// These meshes, and clips that were measured on them.
    Measured(&'a [Quality]),
}

struct Planner<'a, 'c> {
    manifest: &'a Manifest,
    model_set: &'a mut ModelSet<'c>,
    watch: Watcher<'a>,
    best_fits: Vec<BestFit>,
    curves: Vec<CostCurves>,
    limits: Limits,
    shares: Shares,
}

pub fn plan(
    manifest: &Manifest,
    model_set: &mut ModelSet,
    watch: Watcher,
) -> Result<Plan, CookError> {
    settle_rigs(&mut model_set.models)?;
    let models = model_set
        .models
        .iter_mut()
        .map(|model| (model, ()))
        .collect();
    let best_fits = each_model(models, (watch, "measuring models"), |model, ()| {
        model.best_fit()
    })?;
    let curves = model_set.models.iter().zip(&best_fits);
    let mut curves =
        Vec::from_iter(curves.map(|(model, best_fit)| CostCurves::new(model, best_fit)));
    for (model, best_fit) in model_set.models.iter().zip(&best_fits) {
        model
            .clips_owner
            .inspect(|&owner| curves[owner].add_borrower(best_fit));
    }
    let mut planner = Planner {
        manifest,
        watch,
        curves,
        limits: Limits::new(manifest, model_set, &best_fits),
        shares: Shares::new(
            (best_fits.iter().zip(&model_set.models))
                .map(|(fit, model)| (fit.best.vram, model.spec().weight)),
        ),
        best_fits,
        model_set,
    };
    let best = planner
        .best_fits
        .iter()
        .zip(&planner.curves)
        .map(|(best_fit, curves)| Quality {
            mesh: best_fit.best,
            clips: vec![best_fit.tolerance; curves.clip_count()],
        });
    let best: Vec<_> = best.collect();
    planner.measure(&best)?;
    planner.lay_out(&best)?;
    planner.search()
}

/// Does some work on every model at once. The error, if any, is the first model's.
pub fn each_model<J: Send, T: Send>(
    jobs: Vec<(&mut PoolModel, J)>,
    (watch, step): (Watcher, &'static str),
    work: impl Fn(&mut PoolModel, J) -> Result<T, FitError> + Sync,
) -> Result<Vec<T>, CookError> {
    let counter = JobCounter::new(watch, step, jobs.len());
    let results: Vec<_> = (jobs.into_par_iter().with_max_len(1))
        .map(|(model, job)| counter.count(work(model, job).map_err(|error| model.error(error))))
        .collect();
    results.into_iter().collect()
}

impl<'a> Planner<'a, '_> {
    fn search(mut self) -> Result<Plan, CookError> {
        let (mut round, mut margin) = (0, 0.0_f32);
        loop {
            round += 1;
            let (qualities, _) = self.choose(Choices::Any, margin);
            let rounds = match self.measure(&qualities)? {
                Outcome::AlreadyKnown => 0,
                Outcome::AsExpected => MESH_ROUNDS,
                Outcome::Worse => 3 * MESH_ROUNDS,
            };
            let Some(layout) = self.lay_out(&qualities)? else {
                continue;
            };
            let mut meshes = qualities.iter().zip(&self.curves);
            let keep_minimums = meshes
                .all(|(quality, curves)| curves.vertex_steps().contains(&quality.mesh.vertices));
            if !keep_minimums || round < rounds {
                continue;
            }
            if let Some(qualities) = self.settle_clips(&qualities)? {
                let finest = |curves: &CostCurves| curves.visible_steps().pop().unwrap_or(0);
                return Ok(Plan {
                    visible_vertices: self.curves.iter().map(finest).collect(),
                    summaries: self.summaries(&qualities).into_iter().cloned().collect(),
                    best_fits: self.best_fits,
                    qualities,
                    layout,
                });
            }
            if margin == 0.0 {
                self.check_that_the_coarsest_fits()?;
            } else if margin >= 1.0 {
                return Err(self.shortfall(&qualities));
            }
            margin = (margin * 2.0).clamp(FIRST_MARGIN, 1.0);
        }
    }

    /// The same meshes with the best clips that fit beside them, if any do.
    fn settle_clips(&mut self, meshes: &[Quality]) -> Result<Option<Vec<Quality>>, CookError> {
        for _ in 0..CLIP_ROUNDS {
            let (qualities, fits) = self.choose(Choices::AnyClips(meshes), 0.0);
            let mut models = self.curves.iter().zip(&qualities);
            if models.all(|(curves, quality)| curves.has_measured(quality.mesh, &quality.clips)) {
                return Ok(fits.then_some(qualities));
            }
            self.measure(&qualities)?;
        }
        // So that a clip which the last round made too large has something to fall back to.
        self.measure(&self.with_coarsest_clips(meshes.iter().map(|quality| quality.mesh)))?;
        let (qualities, fits) = self.choose(Choices::Measured(meshes), 0.0);
        Ok(fits.then_some(qualities))
    }

    fn check_that_the_coarsest_fits(&mut self) -> Result<(), CookError> {
        // Measuring a mesh can raise its least vertex budget.
        while self.measure(&self.least())? != Outcome::AlreadyKnown {}
        match self.choose(Choices::Measured(&self.least()), 0.0) {
            (_, true) => Ok(()),
            (least, false) => Err(self.shortfall(&least)),
        }
    }

    /// Every mesh and clip at the coarsest quality that the manifest allows.
    fn least(&self) -> Vec<Quality> {
        let goal =
            |(model, curves): (usize, &CostCurves)| self.goal(model, curves.vertex_steps()[0]);
        self.with_coarsest_clips(self.curves.iter().enumerate().map(goal))
    }

    fn with_coarsest_clips(&self, meshes: impl Iterator<Item = MeshGoal>) -> Vec<Quality> {
        let quality = |(mesh, curves): (_, &CostCurves)| Quality {
            mesh,
            clips: vec![curves.tolerance_steps()[0]; curves.clip_count()],
        };
        meshes.zip(&self.curves).map(quality).collect()
    }

    fn goal(&self, model: usize, vertices: usize) -> MeshGoal {
        MeshGoal {
            vertices,
            vram: self.shares.of(model),
        }
    }

    /// The best qualities among `choices`, and whether they fit every limit less `margin` of it.
    fn choose(&self, choices: Choices, margin: f32) -> (Vec<Quality>, bool) {
        let (mut assets, mut steps) = (Vec::new(), Vec::new());
        for (model, curves) in self.curves.iter().enumerate() {
            let (vertices, only_on) = match choices {
                Choices::Any => (curves.visible_steps(), None),
                Choices::AnyClips(kept) => (vec![kept[model].mesh.vertices], None),
                Choices::Measured(kept) => {
                    (vec![kept[model].mesh.vertices], Some(kept[model].mesh))
                }
            };
            assets.push(Asset {
                uses: &self.limits.mesh_uses[model],
                settings: curves.mesh_settings(&vertices),
            });
            let mut tolerances: Vec<Vec<Tolerance>> = Vec::new();
            for (clip, uses) in self.limits.clip_uses[model].iter().enumerate() {
                let (steps, settings) = curves.clip_settings(clip, only_on).into_iter().unzip();
                tolerances.push(steps);
                assets.push(Asset { uses, settings });
            }
            steps.push((vertices, tolerances));
        }

        let allocation = allocate(&assets, self.limits.headroom(margin));
        let mut settings = allocation.settings.into_iter();
        let mut next = || settings.next().expect("each asset has a setting");
        let qualities = steps
            .iter()
            .enumerate()
            .map(|(model, (vertices, tolerances))| Quality {
                mesh: self.goal(model, vertices[next()]),
                clips: tolerances.iter().map(|steps| steps[next()]).collect(),
            });
        (
            qualities.collect(),
            allocation.headroom.iter().all(|&left| left >= 0),
        )
    }

    /// Fits all that `qualities` names.
    fn measure(&mut self, qualities: &[Quality]) -> Result<Outcome, CookError> {
        let step = (self.watch, "sharing out the budget");
        // Shared clips are fitted to the borrowers' meshes too, so those come first.
        let jobs = self
            .model_set
            .models
            .iter_mut()
            .zip(self.best_fits.iter().zip(qualities));
        let borrowers = jobs
            .filter(|(model, _)| model.clips_owner.is_some())
            .collect();
        each_model(borrowers, step, |model, (best_fit, quality)| {
            model.mesh(best_fit, quality.mesh)
        })?;
        for owner in lend_clips(
            &mut self.model_set.models,
            &self.best_fits,
            qualities,
            false,
        )? {
            self.curves[owner].outdate_clips();
        }

        let jobs = self.curves.iter_mut().zip(&self.best_fits).zip(qualities);
        let jobs = self.model_set.models.iter_mut().zip(jobs).collect();
        let outcomes = each_model(jobs, step, |model, ((curves, best_fit), quality)| {
            let wanted: Vec<_> = quality.clips.iter().copied().enumerate().collect();
            let summary = model.mesh(best_fit, quality.mesh)?;
            for (&wanted, figures) in
                wanted
                    .iter()
                    .zip(model.clips(best_fit, quality.mesh, &wanted)?)
            {
                curves.add_clip(quality.mesh, wanted, figures);
            }
            Ok(curves.add_mesh(quality.mesh, summary))
        })?;
        Ok(outcomes.into_iter().max().unwrap_or(Outcome::AlreadyKnown))
    }

    fn summaries(&self, qualities: &[Quality]) -> Vec<&MeshSummary> {
        let meshes = self.curves.iter().zip(qualities);
        meshes
            .map(|(curves, quality)| curves.summary(quality.mesh.vertices))
            .collect()
    }

    fn vram_demand(&self, qualities: &[Quality]) -> Demand<'a> {
        let (manifest, summaries) = (self.manifest, self.summaries(qualities));
        let shapes = summaries.iter().map(|summary| summary.textures.clone());
        let mut demand = Demand::new(&manifest.vram, manifest.levels.len(), shapes.collect());
        for (level, level_models) in self.model_set.level_models.iter().enumerate() {
            for &next in &manifest.levels[level].next {
                demand.add_transition(level, next);
            }
            for used in level_models {
                let parts =
                    self.model_set.models[used.model].parts(&self.best_fits[used.model], used);
                for texture in summaries[used.model].textures_for(parts, &used.skins) {
                    demand.add_use(level, (used.model, texture));
                }
            }
        }
        demand
    }

    /// Places the textures. If they do not fit, cuts each model's share of VRAM for the next round.
    fn lay_out(&mut self, qualities: &[Quality]) -> Result<Option<Layout>, CookError> {
        let demand = self.vram_demand(qualities);
        match demand.lay_out() {
            Ok(layout) => Ok(Some(layout)),
            Err(no_room) => {
                let smaller = self.shares.smaller(&demand);
                self.shares = smaller.ok_or_else(|| self.vram_shortfall(&no_room))?;
                Ok(None)
            }
        }
    }
}
