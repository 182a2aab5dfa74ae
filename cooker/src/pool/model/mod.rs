//! One model of the game, which the planner can have fitted at any quality. Every result is cached.

mod fitter;
mod results;
mod sharing;
mod visibility;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use results::{BestFit, ClipFigures, EncodedModel, MeshGoal, Tolerance};
pub use sharing::{families, lend_clips, settle_rigs};
pub use visibility::pixels;

use self::fitter::ModelFitter;
use super::cache::{Cache, Fingerprint};
use super::level_model::LevelModel;
use super::manifest::{Manifest, ModelSpec};
use super::mesh_summary::MeshSummary;
use crate::fit::{FitError, SharedRig};
use crate::scene::Scene;
use crate::{CookError, CookErrorKind, FitOptions};

/// Everything measured of one model, in this run or an earlier one.
#[derive(Default, Deserialize, Serialize)]
struct Measurements {
    best_fit: Option<BestFit>,
    meshes: BTreeMap<MeshGoal, MeshSummary>,
    clips: BTreeMap<ClipKey, ClipFigures>,
}

/// The meshes of the model and then of those that borrow its clips, a clip and its tolerance.
type ClipKey = (Vec<MeshGoal>, usize, Tolerance);

pub struct PoolModel<'a> {
    /// Its place in the manifest.
    pub id: usize,
    /// The index in the set of the model whose clips it plays.
    pub clips_owner: Option<usize>,
    /// The meshes of the models that play its clips.
    borrower_goals: Vec<MeshGoal>,
    shared_rig: Option<SharedRig>,
    manifest: &'a Manifest,
    /// For each body group, whether it has a choice.
    has_choice: Vec<bool>,
    cache: &'a Cache,
    fingerprint: Fingerprint,
    measurements: Measurements,
    /// Moves into `fitter` when the first result is missing from the cache.
    source: Option<(Scene, FitOptions)>,
    fitter: Option<ModelFitter>,
}

impl<'a> PoolModel<'a> {
    pub fn new(
        (manifest, id): (&'a Manifest, usize),
        scene: Scene,
        options: FitOptions,
        (cache, fingerprint): (&'a Cache, Fingerprint),
    ) -> Self {
        Self {
            id,
            clips_owner: None,
            borrower_goals: Vec::new(),
            shared_rig: None,
            manifest,
            has_choice: scene
                .body_groups
                .iter()
                .map(|group| group.options.len() > 1)
                .collect(),
            cache,
            fingerprint,
            measurements: cache.get(fingerprint).unwrap_or_default(),
            source: Some((scene, options)),
            fitter: None,
        }
    }

    pub fn spec(&self) -> &'a ModelSpec {
        &self.manifest.models[self.id]
    }

    /// A fault of this model, at its line of the manifest.
    pub fn error(&self, error: FitError) -> CookError {
        let spec = self.spec();
        let kind = match error {
            FitError::OverBudget(_) => CookErrorKind::OverBudget,
            _ => CookErrorKind::Input,
        };
        (self
            .manifest
            .error(spec.line, format_args!("{}: {error}", spec.name)))
        .of_kind(kind)
    }

    /// How many clips it stores: none, if it plays another's.
    pub fn stored_clips(&self, best_fit: &BestFit) -> usize {
        self.clips_owner.map_or(best_fit.clip_names.len(), |_| 0)
    }

    /// The parts that a level shows.
    pub fn parts(&self, best_fit: &BestFit, level_model: &LevelModel) -> u32 {
        let chosen = level_model
            .bodies
            .iter()
            .zip(&self.has_choice)
            .filter(|(_, has)| **has);
        let groups = best_fit.body_parts.iter().zip(chosen);
        groups.fold(u32::MAX, |parts, (options, (chosen, _))| {
            let unwanted = options
                .iter()
                .enumerate()
                .filter(|(at, _)| !chosen.contains(at));
            unwanted.fold(parts, |parts, (_, unwanted)| parts & !unwanted)
        })
    }

    pub fn best_fit(&mut self) -> Result<BestFit, FitError> {
        let best_fit = match self.measurements.best_fit.take() {
            Some(best_fit) => best_fit,
            None => self.fitter()?.best_fit()?,
        };
        Ok(self.measurements.best_fit.insert(best_fit).clone())
    }

    pub fn mesh(&mut self, best_fit: &BestFit, goal: MeshGoal) -> Result<MeshSummary, FitError> {
        if !self.measurements.meshes.contains_key(&goal) {
            let summary = self.fitter()?.summary(best_fit, goal)?;
            self.measurements.meshes.insert(goal, summary);
            self.cache.put(self.fingerprint, &self.measurements);
        }
        Ok(self.measurements.meshes[&goal].clone())
    }

    pub fn clips(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<Vec<ClipFigures>, FitError> {
        let goals = self.goals(goal);
        let key = |&(clip, tolerance): &(usize, Tolerance)| (goals.clone(), clip, tolerance);
        let new = wanted
            .iter()
            .filter(|wanted| !self.measurements.clips.contains_key(&key(wanted)));
        let new: Vec<_> = new.copied().collect();
        if !new.is_empty() {
            let measured = self.fitter()?.clips(best_fit, goal, &new)?;
            self.measurements
                .clips
                .extend(new.iter().map(key).zip(measured));
            self.cache.put(self.fingerprint, &self.measurements);
        }
        Ok(wanted
            .iter()
            .map(|wanted| self.measurements.clips[&key(wanted)])
            .collect())
    }

    fn goals(&self, own: MeshGoal) -> Vec<MeshGoal> {
        [&[own][..], &self.borrower_goals].concat()
    }

    fn has_measured(&self, goal: MeshGoal, tolerances: &[Tolerance]) -> bool {
        let is_known = |(clip, &tolerance)| {
            self.measurements
                .clips
                .contains_key(&(self.goals(goal), clip, tolerance))
        };
        tolerances.iter().enumerate().all(is_known)
    }

    fn finished_key(&self, goal: MeshGoal, tolerances: &[Tolerance]) -> Fingerprint {
        self.fingerprint.with(&(self.goals(goal), tolerances))
    }

    /// This model, and then each that borrows its clips. `tolerances` has one for each clip.
    pub fn finish(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
        tolerances: &[Tolerance],
    ) -> Result<Vec<EncodedModel>, FitError> {
        let key = self.finished_key(goal, tolerances);
        if let Some(finished) = self.cache.get(key) {
            return Ok(finished);
        }
        let finished = self.fitter()?.finish(best_fit, goal, tolerances)?;
        self.cache.put(key, &finished);
        Ok(finished)
    }

    fn fitter(&mut self) -> Result<&mut ModelFitter, FitError> {
        if let Some((scene, options)) = self.source.take() {
            self.fitter = Some(ModelFitter::new(scene, options, self.spec())?);
        }
        let fitter = (self.fitter.as_mut()).expect("a model that has failed is not asked again");
        if let Some(rig) = self.shared_rig.take() {
            fitter.options = rig.apply(&fitter.options);
        }
        Ok(fitter)
    }
}
