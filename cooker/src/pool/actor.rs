//! One model of a campaign, which can be fitted at any quality. Every result is cached.

use std::collections::BTreeMap;

use hmd8::Model;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Fingerprint};
use super::cast::Role;
use super::manifest::{Manifest, ModelSpec};
use super::outline::Outline;
use crate::cooked::{self, Keys, TrackClip};
use crate::encode::pieces::{self, MeshPieces};
use crate::encode::{EncodeError, EncodeOptions, encode};
use crate::fit::{self, Body, ClipGoal, FitError, FittedClip, Hierarchy, Subject, Warnings};
use crate::scene::Scene;
use crate::{AnimKind, CookError, CookErrorKind, FitOptions};

/// The budgets that decide a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct MeshGoal {
    pub vertices: usize,
    pub vram: usize,
}

/// The animation error that a clip is fitted to, in thousandths of a percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Tolerance(pub u32);

impl Tolerance {
    /// Rounded down, so that it keeps a bound.
    pub fn within(percent: f32) -> Self {
        Self(((f64::from(percent) * 1000.0 + 1e-4) as u32).max(1))
    }

    pub fn nearest(percent: f32) -> Self {
        Self((percent * 1000.0).round() as u32)
    }

    pub fn percent(self) -> f32 {
        self.0 as f32 / 1000.0
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct ClipFigures {
    /// Of its piece.
    pub bytes: usize,
    /// Over the tolerance only if the format cannot keep that.
    pub error: f32,
}

/// What is learnt by fitting a model once at its best.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Survey {
    pub kind: AnimKind,
    hierarchy: Hierarchy,
    pub best: MeshGoal,
    pub tolerance: Tolerance,
    pub clip_names: Vec<String>,
    /// The parts of each option of each body group that has a choice.
    body_parts: Vec<Vec<u32>>,
    warnings: Vec<String>,
}

/// A model as its packs hold it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Finished {
    pub pieces: MeshPieces,
    pub clips: Vec<Vec<u8>>,
    pub clip_errors: Vec<f32>,
    pub clip_loops: Vec<bool>,
    /// The mean, 99th percentile and greatest.
    pub surface_error: [f32; 3],
    pub triangles: usize,
    pub warnings: Vec<String>,
}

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
    options: FitOptions,
    /// For each body group, whether it has a choice.
    has_choice: Vec<bool>,
    cache: &'a Cache,
    fingerprint: Fingerprint,
    notes: Notes,
    /// Until some result is not in the cache.
    scene: Option<Scene>,
    subject: Option<(Subject, Warnings)>,
    /// The latest body, and the clips that have been fitted to it.
    bench: Option<Bench>,
}

struct Bench {
    goal: MeshGoal,
    body: Body,
    clips: BTreeMap<(usize, Tolerance), FittedClip>,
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
            options,
            has_choice: scene
                .body_groups
                .iter()
                .map(|group| group.options.len() > 1)
                .collect(),
            cache,
            fingerprint,
            notes: cache.get(fingerprint).unwrap_or_default(),
            scene: Some(scene),
            subject: None,
            bench: None,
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

    /// Its mesh and its clips at the survey's goals are measured too.
    pub fn survey(&mut self) -> Result<Survey, FitError> {
        if let Some(survey) = &self.notes.survey {
            return Ok(survey.clone());
        }
        let options = self.options.clone();
        let (subject, warnings) = self.subject()?;
        let fit = best_fit(subject, &options)?;
        let option_parts = |group: &cooked::BodyGroup| group.options.iter().map(|o| o.1).collect();
        let survey = Survey {
            kind: fit.goal.kind,
            hierarchy: fit.hierarchy(),
            best: MeshGoal {
                vertices: options.max_vertices,
                vram: options.max_vram.unwrap_or_default(),
            },
            tolerance: Tolerance::within(fit.goal.error),
            clip_names: subject
                .scene
                .clips
                .iter()
                .map(|clip| clip.name.clone())
                .collect(),
            body_parts: subject
                .parts
                .bodies
                .groups
                .iter()
                .map(option_parts)
                .collect(),
            warnings: warnings.0.clone(),
        };
        let all: Vec<_> = (0..fit.clips.len())
            .map(|clip| (clip, survey.tolerance))
            .collect();
        self.bench = Some(Bench {
            goal: survey.best,
            clips: all.iter().copied().zip(fit.clips).collect(),
            body: fit.body,
        });
        self.notes.survey = Some(survey.clone());
        self.mesh(&survey, survey.best)?;
        self.clips(&survey, survey.best, &all)?;
        Ok(survey)
    }

    pub fn mesh(&mut self, survey: &Survey, goal: MeshGoal) -> Result<Outline, FitError> {
        if !self.notes.meshes.contains_key(&goal) {
            let (subject, Bench { body, .. }) = self.bench(survey, goal)?;
            let keyless = subject.scene.clips.iter().map(keyless).collect();
            let cooked = body.with_clips(subject, survey.kind, keyless);
            let (pieces, error) = rayon::join(
                || pieces::mesh(&cooked, None),
                || fit::mesh_error(subject, body).p99,
            );
            let outline = Outline::of(&pieces?, body.vertex_count(), error);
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
            let (_, bench) = self.fit_clips(survey, goal, &new)?;
            let measure = |wanted| {
                let fitted = &bench.clips[wanted];
                let bytes = pieces::clips([&fitted.clip])?[0].len();
                Ok((
                    key(wanted),
                    ClipFigures {
                        bytes,
                        error: fitted.error,
                    },
                ))
            };
            let measured = new
                .iter()
                .map(measure)
                .collect::<Result<Vec<_>, EncodeError>>()?;
            self.notes.clips.extend(measured);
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
        let wanted: Vec<_> = tolerances.iter().copied().enumerate().collect();
        let (subject, bench) = self.fit_clips(survey, goal, &wanted)?;
        let fitted = || wanted.iter().map(|wanted| &bench.clips[wanted]);
        let clips = fitted().map(|fitted| fitted.clip.clone()).collect();
        let cooked = bench.body.with_clips(subject, survey.kind, clips);
        let blob = encode(&cooked, &EncodeOptions::default())?.bytes;
        let whole =
            Model::from_bytes_with_vertex_cap(&blob, usize::MAX).map_err(EncodeError::from)?;
        let error = fit::surface_error(subject, &whole);
        let finished = Finished {
            pieces: pieces::mesh(&cooked, Some(&whole))?,
            clips: pieces::clips(&cooked.clips)?,
            clip_errors: fitted().map(|fitted| fitted.error).collect(),
            clip_loops: cooked.clips.iter().map(|clip| clip.looping).collect(),
            surface_error: [error.mean, error.p99, error.max],
            triangles: whole.triangle_count(),
            warnings: [&survey.warnings[..], &bench.body.warnings.0].concat(),
        };
        self.cache.put(key, &finished);
        (self.bench, self.subject) = (None, None);
        Ok(finished)
    }

    fn subject(&mut self) -> Result<&(Subject, Warnings), FitError> {
        if let Some(scene) = self.scene.take() {
            let mut warnings = Warnings::default();
            self.subject = Some((Subject::new(scene, &self.options, &mut warnings)?, warnings));
        }
        Ok(self
            .subject
            .as_ref()
            .expect("a model is not used once it has failed or is finished"))
    }

    fn bench(
        &mut self,
        survey: &Survey,
        goal: MeshGoal,
    ) -> Result<(&Subject, &mut Bench), FitError> {
        self.subject()?;
        let (subject, _) = self.subject.as_ref().expect("it was just made");
        let bench = match self.bench.take().filter(|bench| bench.goal == goal) {
            Some(bench) => bench,
            None => {
                let options = FitOptions {
                    max_vertices: goal.vertices,
                    max_vram: Some(goal.vram),
                    anim: Some(survey.kind),
                    ..self.options.clone()
                };
                let body = Body::fit(subject, &options, survey.hierarchy, &|_| {});
                Bench {
                    goal,
                    body: body.map_err(|error| match error {
                        FitError::OverBudget(cause) => FitError::OverBudget(format!(
                            "its share of the budget and the VRAM area is {} vertices and {} bytes, \
                             which min-vertices and weight can raise: {cause}",
                            goal.vertices, goal.vram
                        )),
                        other => other,
                    })?,
                    clips: BTreeMap::new(),
                }
            }
        };
        Ok((subject, self.bench.insert(bench)))
    }

    fn fit_clips(
        &mut self,
        survey: &Survey,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<(&Subject, &Bench), FitError> {
        let (subject, bench) = self.bench(survey, goal)?;
        let new = (wanted.par_iter().with_max_len(1)).filter(|key| !bench.clips.contains_key(key));
        let fitted: Vec<_> = new
            .map(|&(clip, tolerance)| {
                let goal = ClipGoal {
                    kind: survey.kind,
                    error: tolerance.percent(),
                    plain: false,
                };
                fit::fit_clip(subject, &bench.body, clip, goal).map(|f| ((clip, tolerance), f))
            })
            .collect();
        for fitted in fitted {
            let (key, fitted) = fitted?;
            bench.clips.insert(key, fitted);
        }
        Ok((subject, bench))
    }
}

/// With tracks, since bytes are what a pool lacks, unless palettes are smaller or much truer.
fn best_fit(subject: &Subject, options: &FitOptions) -> Result<fit::Fit, FitError> {
    let fit_as = |kind| {
        let options = FitOptions {
            anim: Some(kind),
            ..options.clone()
        };
        fit::fit(subject, &options, &|_| {}, &mut Warnings::default())
    };
    if let Some(kind) = options.anim {
        return fit_as(kind);
    }
    let worst = |fit: &fit::Fit| fit.clips.iter().map(|clip| clip.error).fold(0.0, f32::max);
    let is_still = subject.scene.clips.iter().all(|clip| clip.frame_count == 1);
    let scales = subject.rig.rigid.contains(&false);
    match fit_as(AnimKind::Tracks) {
        Ok(tracks) if is_still || (scales && worst(&tracks) > tracks.goal.error) => {
            let is_better =
                |palettes: &fit::Fit| match is_still && worst(&tracks) <= tracks.goal.error {
                    true => palettes.encoded.sizes.resident < tracks.encoded.sizes.resident,
                    false => worst(palettes) < worst(&tracks) * 0.7,
                };
            Ok(fit_as(AnimKind::Palette)
                .ok()
                .filter(is_better)
                .unwrap_or(tracks))
        }
        Ok(tracks) => Ok(tracks),
        Err(error) => fit_as(AnimKind::Palette).map_err(|_| error),
    }
}

/// All of a clip that its model's mesh depends on: its name and its events'.
fn keyless(clip: &crate::scene::Clip) -> cooked::Clip {
    let events = clip.events.iter().map(|event| cooked::Event {
        phase: 0,
        name: event.name.clone(),
        options: event.options.clone(),
    });
    cooked::Clip {
        name: clip.name.clone(),
        seconds: clip.seconds,
        looping: clip.looping,
        keys: Keys::Tracks(TrackClip {
            intervals: 1,
            bones: Vec::new(),
        }),
        events: events.collect(),
        root_motion: Vec::new(),
        hidden: Vec::new(),
        morph_tracks: Vec::new(),
    }
}
