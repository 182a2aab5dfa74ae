//! One model of a campaign, which can be fitted at any quality. Every result is cached.

mod results;
mod workshop;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use results::{ClipFigures, Finished, MeshGoal, Survey, Tolerance};

use self::workshop::Workshop;
use super::cache::{Cache, Fingerprint};
use super::cast::Role;
use super::manifest::{Manifest, ModelSpec};
use super::outline::Outline;
use crate::fit::FitError;
use crate::scene::Scene;
use crate::{CookError, CookErrorKind, FitOptions};

/// Everything measured of one model, in this run or an earlier one.
#[derive(Default, Deserialize, Serialize)]
struct Notes {
    survey: Option<Survey>,
    meshes: BTreeMap<MeshGoal, Outline>,
    clips: BTreeMap<(MeshGoal, usize, Tolerance), ClipFigures>,
}

pub struct Actor<'a> {
    /// Its place in the manifest.
    pub id: usize,
    manifest: &'a Manifest,
    /// For each body group, whether it has a choice.
    has_choice: Vec<bool>,
    cache: &'a Cache,
    fingerprint: Fingerprint,
    notes: Notes,
    /// Until some result is not in the cache.
    source: Option<(Scene, FitOptions)>,
    workshop: Option<Workshop>,
}

impl<'a> Actor<'a> {
    pub fn new(
        (manifest, id): (&'a Manifest, usize),
        scene: Scene,
        options: FitOptions,
        (cache, fingerprint): (&'a Cache, Fingerprint),
    ) -> Self {
        Self {
            id,
            manifest,
            has_choice: scene
                .body_groups
                .iter()
                .map(|group| group.options.len() > 1)
                .collect(),
            cache,
            fingerprint,
            notes: cache.get(fingerprint).unwrap_or_default(),
            source: Some((scene, options)),
            workshop: None,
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

    /// The parts that a level shows.
    pub fn parts(&self, survey: &Survey, role: &Role) -> u32 {
        let chosen = role
            .bodies
            .iter()
            .zip(&self.has_choice)
            .filter(|(_, has)| **has);
        let groups = survey.body_parts.iter().zip(chosen);
        groups.fold(u32::MAX, |parts, (options, (chosen, _))| {
            let unwanted = options
                .iter()
                .enumerate()
                .filter(|(at, _)| !chosen.contains(at));
            unwanted.fold(parts, |parts, (_, unwanted)| parts & !unwanted)
        })
    }

    pub fn survey(&mut self) -> Result<Survey, FitError> {
        let survey = match self.notes.survey.take() {
            Some(survey) => survey,
            None => self.workshop()?.survey()?,
        };
        Ok(self.notes.survey.insert(survey).clone())
    }

    pub fn mesh(&mut self, survey: &Survey, goal: MeshGoal) -> Result<Outline, FitError> {
        if !self.notes.meshes.contains_key(&goal) {
            let outline = self.workshop()?.outline(survey, goal)?;
            self.notes.meshes.insert(goal, outline);
            self.cache.put(self.fingerprint, &self.notes);
        }
        Ok(self.notes.meshes[&goal].clone())
    }

    pub fn clips(
        &mut self,
        survey: &Survey,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<Vec<ClipFigures>, FitError> {
        let key = |&(clip, tolerance): &(usize, Tolerance)| (goal, clip, tolerance);
        let new = wanted
            .iter()
            .filter(|wanted| !self.notes.clips.contains_key(&key(wanted)));
        let new: Vec<_> = new.copied().collect();
        if !new.is_empty() {
            let measured = self.workshop()?.clips(survey, goal, &new)?;
            self.notes.clips.extend(new.iter().map(key).zip(measured));
            self.cache.put(self.fingerprint, &self.notes);
        }
        Ok(wanted
            .iter()
            .map(|wanted| self.notes.clips[&key(wanted)])
            .collect())
    }

    /// `tolerances` has one for each clip.
    pub fn finish(
        &mut self,
        survey: &Survey,
        goal: MeshGoal,
        tolerances: &[Tolerance],
    ) -> Result<Finished, FitError> {
        let key = self.fingerprint.with(&(goal, tolerances));
        if let Some(finished) = self.cache.get(key) {
            return Ok(finished);
        }
        let finished = self.workshop()?.finish(survey, goal, tolerances)?;
        self.cache.put(key, &finished);
        Ok(finished)
    }

    fn workshop(&mut self) -> Result<&mut Workshop, FitError> {
        if let Some((scene, options)) = self.source.take() {
            self.workshop = Some(Workshop::new(scene, options)?);
        }
        Ok(self
            .workshop
            .as_mut()
            .expect("a model that has failed is not asked again"))
    }
}
