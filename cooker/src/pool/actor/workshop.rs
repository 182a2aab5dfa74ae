//! Fits one model, keeping its latest body and that body's clips for the next request.

use std::collections::BTreeMap;

use hmd8::Model;
use rayon::prelude::*;

use super::{ClipFigures, Finished, MeshGoal, Survey, Tolerance};
use crate::cooked::{self, Keys, TrackClip};
use crate::encode::{EncodeError, EncodeOptions, encode, pieces};
use crate::fit::{self, Body, ClipGoal, FitError, FittedClip, Subject, Warnings};
use crate::pool::outline::Outline;
use crate::scene::Scene;
use crate::{AnimKind, FitOptions};

pub struct Workshop {
    subject: Subject,
    options: FitOptions,
    warnings: Warnings,
    bench: Option<Bench>,
}

struct Bench {
    goal: MeshGoal,
    body: Body,
    clips: BTreeMap<(usize, Tolerance), FittedClip>,
}

impl Workshop {
    pub fn new(scene: Scene, options: FitOptions) -> Result<Self, FitError> {
        let mut warnings = Warnings::default();
        Ok(Self {
            subject: Subject::new(scene, &options, &mut warnings)?,
            options,
            warnings,
            bench: None,
        })
    }

    pub fn survey(&mut self) -> Result<Survey, FitError> {
        let (subject, fit) = (&self.subject, best_fit(&self.subject, &self.options)?);
        let mut warnings = self.warnings.0.clone();
        warnings.extend(fit.hierarchy().warning().map(str::to_owned));
        let option_parts = |group: &cooked::BodyGroup| group.options.iter().map(|o| o.1).collect();
        let survey = Survey {
            kind: fit.goal.kind,
            hierarchy: fit.hierarchy(),
            best: MeshGoal {
                vertices: self.options.max_vertices,
                vram: self.options.max_vram.unwrap_or_default(),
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
            warnings,
        };
        self.bench = Some(Bench {
            goal: survey.best,
            body: fit.body,
            clips: BTreeMap::new(),
        });
        Ok(survey)
    }

    pub fn outline(&mut self, survey: &Survey, goal: MeshGoal) -> Result<Outline, FitError> {
        let (subject, Bench { body, .. }) = self.fit(survey, goal, &[])?;
        let keyless = subject.scene.clips.iter().map(keyless).collect();
        let cooked = body.with_clips(subject, survey.kind, keyless);
        let (pieces, error) = rayon::join(
            || pieces::mesh(&cooked, None),
            || fit::mesh_error(subject, body).p99,
        );
        Ok(Outline::of(&pieces?, body.vertex_count(), error))
    }

    pub fn clips(
        &mut self,
        survey: &Survey,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<Vec<ClipFigures>, FitError> {
        let (_, bench) = self.fit(survey, goal, wanted)?;
        let figures = |wanted| {
            let FittedClip { clip, error, .. } = &bench.clips[wanted];
            Ok(ClipFigures {
                bytes: pieces::clips([clip])?[0].len(),
                error: *error,
            })
        };
        wanted.iter().map(figures).collect()
    }

    pub fn finish(
        &mut self,
        survey: &Survey,
        goal: MeshGoal,
        tolerances: &[Tolerance],
    ) -> Result<Finished, FitError> {
        let wanted: Vec<_> = tolerances.iter().copied().enumerate().collect();
        let (subject, bench) = self.fit(survey, goal, &wanted)?;
        let fitted = || wanted.iter().map(|wanted| &bench.clips[wanted]);
        let clips = fitted().map(|fitted| fitted.clip.clone()).collect();
        let cooked = bench.body.with_clips(subject, survey.kind, clips);
        let blob = encode(&cooked, &EncodeOptions::default())?.bytes;
        let whole =
            Model::from_bytes_with_vertex_cap(&blob, usize::MAX).map_err(EncodeError::from)?;
        let error = fit::surface_error(subject, &whole);
        Ok(Finished {
            pieces: pieces::mesh(&cooked, Some(&whole))?,
            clips: pieces::clips(&cooked.clips)?,
            clip_errors: fitted().map(|fitted| fitted.error).collect(),
            clip_loops: cooked.clips.iter().map(|clip| clip.looping).collect(),
            surface_error: [error.mean, error.p99, error.max],
            triangles: whole.triangle_count(),
            warnings: [&survey.warnings[..], &bench.body.warnings.0].concat(),
        })
    }

    /// The body for `goal`, with at least these clips fitted to it.
    fn fit(
        &mut self,
        survey: &Survey,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<(&Subject, &Bench), FitError> {
        let mut bench = match self.bench.take().filter(|bench| bench.goal == goal) {
            Some(bench) => bench,
            None => Bench {
                goal,
                body: self.body(survey, goal)?,
                clips: BTreeMap::new(),
            },
        };
        let new = (wanted.par_iter().with_max_len(1)).filter(|key| !bench.clips.contains_key(key));
        let fit_one = |&(clip, tolerance): &(usize, Tolerance)| {
            let goal = ClipGoal {
                kind: survey.kind,
                error: tolerance.percent(),
                plain: false,
            };
            (
                (clip, tolerance),
                fit::fit_clip(&self.subject, &bench.body, clip, goal),
            )
        };
        for (key, fitted) in new.map(fit_one).collect::<Vec<_>>() {
            bench.clips.insert(key, fitted?);
        }
        Ok((&self.subject, self.bench.insert(bench)))
    }

    fn body(&self, survey: &Survey, goal: MeshGoal) -> Result<Body, FitError> {
        let options = FitOptions {
            max_vertices: goal.vertices,
            max_vram: Some(goal.vram),
            anim: Some(survey.kind),
            ..self.options.clone()
        };
        Body::fit(&self.subject, &options, survey.hierarchy, &|_| {}).map_err(|error| match error {
            FitError::OverBudget(cause) => FitError::OverBudget(format!(
                "its share of the budget and the VRAM area is {} vertices and {} bytes, \
                 which min-vertices and weight can raise: {cause}",
                goal.vertices, goal.vram
            )),
            other => other,
        })
    }
}

/// With tracks, since bytes are what a pool lacks, unless palettes are smaller or much truer.
fn best_fit(subject: &Subject, options: &FitOptions) -> Result<fit::Fit, FitError> {
    let fit_as = |kind| {
        let options = FitOptions {
            anim: Some(kind),
            ..options.clone()
        };
        fit::trial_fit(subject, &options)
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
