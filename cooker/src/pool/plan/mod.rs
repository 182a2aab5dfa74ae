//! Chooses each mesh's vertices and VRAM, and each clip's error.
//!
//! Fitting is too slow to try every quality. So bytes are shared out by estimates, what that chooses
//! is fitted and measured, and the estimates improve. The last sharing uses measurements alone.

mod allocate;
mod curves;
mod limits;
mod shortfall;

use rayon::prelude::*;

pub use curves::CLIP_ERROR_FOR_ONE_PERCENT;

use self::allocate::{Dial, allocate};
use self::curves::{Curves, News};
use self::limits::Limits;
use super::Tally;
use super::actor::{Actor, MeshGoal, Survey, Tolerance};
use super::cast::Cast;
use super::manifest::Manifest;
use super::outline::Outline;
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
    /// This and the next two have an item for each actor.
    pub surveys: Vec<Survey>,
    pub qualities: Vec<Quality>,
    pub outlines: Vec<Outline>,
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
    cast: &'a mut Cast<'c>,
    watch: Watcher<'a>,
    surveys: Vec<Survey>,
    curves: Vec<Curves>,
    limits: Limits,
    shares: Shares,
}

pub fn plan(manifest: &Manifest, cast: &mut Cast, watch: Watcher) -> Result<Plan, CookError> {
    let actors = cast.actors.iter_mut().map(|actor| (actor, ())).collect();
    let surveys = each_actor(actors, (watch, "surveying models"), |actor, ()| {
        actor.survey()
    })?;
    let curves = cast.actors.iter().zip(&surveys);
    let mut planner = Planner {
        manifest,
        watch,
        curves: curves
            .map(|(actor, survey)| Curves::new(actor.spec(), survey))
            .collect(),
        limits: Limits::new(manifest, cast, &surveys),
        shares: Shares::new(cast, &surveys),
        surveys,
        cast,
    };
    let best = planner.surveys.iter().map(|survey| Quality {
        mesh: survey.best,
        clips: vec![survey.tolerance; survey.clip_names.len()],
    });
    let best: Vec<_> = best.collect();
    planner.measure(&best)?;
    planner.lay_out(&best)?;
    planner.search()
}

/// Does some work on every actor at once. The error, if any, is the first actor's.
pub fn each_actor<J: Send, T: Send>(
    jobs: Vec<(&mut Actor, J)>,
    (watch, step): (Watcher, &'static str),
    work: impl Fn(&mut Actor, J) -> Result<T, FitError> + Sync,
) -> Result<Vec<T>, CookError> {
    let tally = Tally::new(watch, step, jobs.len());
    let results: Vec<_> = (jobs.into_par_iter().with_max_len(1))
        .map(|(actor, job)| tally.count(work(actor, job).map_err(|error| actor.error(error))))
        .collect();
    results.into_iter().collect()
}

impl Planner<'_, '_> {
    fn search(mut self) -> Result<Plan, CookError> {
        let (mut round, mut margin) = (0, 0.0_f32);
        loop {
            round += 1;
            let (qualities, _) = self.choose(Choices::Any, margin);
            let rounds = match self.measure(&qualities)? {
                News::None => 0,
                News::AsExpected => MESH_ROUNDS,
                News::Worse => 3 * MESH_ROUNDS,
            };
            let Some(layout) = self.lay_out(&qualities)? else {
                continue;
            };
            let mut meshes = qualities.iter().zip(&self.curves);
            let keep_floors = meshes
                .all(|(quality, curves)| curves.vertex_steps().contains(&quality.mesh.vertices));
            if !keep_floors || round < rounds {
                continue;
            }
            if let Some(qualities) = self.settle_clips(&qualities)? {
                return Ok(Plan {
                    outlines: self.outlines(&qualities).into_iter().cloned().collect(),
                    surveys: self.surveys,
                    qualities,
                    layout,
                });
            }
            if margin == 0.0 {
                self.insist_that_the_least_fits()?;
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
            let mut actors = self.curves.iter().zip(&qualities);
            if actors.all(|(curves, quality)| curves.has_measured(quality.mesh, &quality.clips)) {
                return Ok(fits.then_some(qualities));
            }
            self.measure(&qualities)?;
        }
        // So that a clip which the last round made too large has something to fall back to.
        self.measure(&self.with_coarsest_clips(meshes.iter().map(|quality| quality.mesh)))?;
        let (qualities, fits) = self.choose(Choices::Measured(meshes), 0.0);
        Ok(fits.then_some(qualities))
    }

    fn insist_that_the_least_fits(&mut self) -> Result<(), CookError> {
        // Measuring a mesh can raise its floor.
        while self.measure(&self.least())? != News::None {}
        match self.choose(Choices::Measured(&self.least()), 0.0) {
            (_, true) => Ok(()),
            (least, false) => Err(self.shortfall(&least)),
        }
    }

    /// Every mesh and clip at its floor.
    fn least(&self) -> Vec<Quality> {
        let goal = |(actor, curves): (usize, &Curves)| self.goal(actor, curves.vertex_steps()[0]);
        self.with_coarsest_clips(self.curves.iter().enumerate().map(goal))
    }

    fn with_coarsest_clips(&self, meshes: impl Iterator<Item = MeshGoal>) -> Vec<Quality> {
        let quality = |((mesh, curves), survey): ((_, &Curves), &Survey)| Quality {
            mesh,
            clips: vec![curves.tolerance_steps()[0]; survey.clip_names.len()],
        };
        meshes
            .zip(&self.curves)
            .zip(&self.surveys)
            .map(quality)
            .collect()
    }

    fn goal(&self, actor: usize, vertices: usize) -> MeshGoal {
        MeshGoal {
            vertices,
            vram: self.shares.of(actor),
        }
    }

    /// The best qualities among `choices`, and whether they fit every limit less `margin` of it.
    fn choose(&self, choices: Choices, margin: f32) -> (Vec<Quality>, bool) {
        let (mut dials, mut steps) = (Vec::new(), Vec::new());
        for (actor, curves) in self.curves.iter().enumerate() {
            let (vertices, only_on) = match choices {
                Choices::Any => (curves.vertex_steps(), None),
                Choices::AnyClips(kept) => (vec![kept[actor].mesh.vertices], None),
                Choices::Measured(kept) => {
                    (vec![kept[actor].mesh.vertices], Some(kept[actor].mesh))
                }
            };
            dials.push(Dial {
                uses: &self.limits.mesh_uses[actor],
                settings: curves.mesh_settings(&vertices),
            });
            let mut tolerances: Vec<Vec<Tolerance>> = Vec::new();
            for (clip, uses) in self.limits.clip_uses[actor].iter().enumerate() {
                let (steps, settings) = curves.clip_settings(clip, only_on).into_iter().unzip();
                tolerances.push(steps);
                dials.push(Dial { uses, settings });
            }
            steps.push((vertices, tolerances));
        }

        let allocation = allocate(&dials, self.limits.headroom(margin));
        let mut settings = allocation.settings.into_iter();
        let mut next = || settings.next().expect("each dial has a setting");
        let qualities = steps
            .iter()
            .enumerate()
            .map(|(actor, (vertices, tolerances))| Quality {
                mesh: self.goal(actor, vertices[next()]),
                clips: tolerances.iter().map(|steps| steps[next()]).collect(),
            });
        (
            qualities.collect(),
            allocation.headroom.iter().all(|&left| left >= 0),
        )
    }

    /// Fits all that `qualities` names.
    fn measure(&mut self, qualities: &[Quality]) -> Result<News, CookError> {
        let jobs = self.curves.iter_mut().zip(&self.surveys).zip(qualities);
        let jobs = self.cast.actors.iter_mut().zip(jobs).collect();
        let step = (self.watch, "sharing out the budget");
        let news = each_actor(jobs, step, |actor, ((curves, survey), quality)| {
            let wanted: Vec<_> = quality.clips.iter().copied().enumerate().collect();
            let outline = actor.mesh(survey, quality.mesh)?;
            for (&wanted, figures) in
                wanted
                    .iter()
                    .zip(actor.clips(survey, quality.mesh, &wanted)?)
            {
                curves.add_clip(quality.mesh, wanted, figures);
            }
            Ok(curves.add_mesh(quality.mesh, outline))
        })?;
        Ok(news.into_iter().max().unwrap_or(News::None))
    }

    fn outlines(&self, qualities: &[Quality]) -> Vec<&Outline> {
        let meshes = self.curves.iter().zip(qualities);
        meshes
            .map(|(curves, quality)| curves.outline(quality.mesh.vertices))
            .collect()
    }

    /// Places the textures. If they do not fit, cuts each model's share of VRAM for the next round.
    fn lay_out(&mut self, qualities: &[Quality]) -> Result<Option<Layout>, CookError> {
        let outlines = self.outlines(qualities);
        let demand = Demand::new(self.manifest, self.cast, &self.surveys, &outlines);
        match demand.lay_out() {
            Ok(layout) => Ok(Some(layout)),
            Err(crowded) => {
                let smaller = self.shares.smaller(&demand);
                self.shares = smaller.ok_or_else(|| crowded.error(self.manifest, self.cast))?;
                Ok(None)
            }
        }
    }
}
