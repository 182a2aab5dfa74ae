//! Fits one model at the qualities that the planner asks for. It keeps the latest mesh and the
//! clips fitted to it, since the next request is usually for the same mesh.

use std::collections::BTreeMap;

use hmd8::Model;
use rayon::prelude::*;

use super::{BestFit, ClipFigures, EncodedModel, MeshGoal, Tolerance};
use crate::FitOptions;
use crate::cooked::{self, Keys, TrackClip};
use crate::encode::{EncodeError, EncodeOptions, encode, pieces};
use crate::fit::{self, ClipGoal, FitError, FittedClip, FittedMesh, PreparedScene, Warnings};
use crate::pool::mesh_summary::MeshSummary;
use crate::scene::Scene;

pub struct ModelFitter {
    prepared: PreparedScene,
    options: FitOptions,
    warnings: Warnings,
    latest: Option<LatestMesh>,
}

struct LatestMesh {
    goal: MeshGoal,
    mesh: FittedMesh,
    clips: BTreeMap<(usize, Tolerance), FittedClip>,
}

impl ModelFitter {
    pub fn new(scene: Scene, options: FitOptions) -> Result<Self, FitError> {
        let mut warnings = Warnings::default();
        Ok(Self {
            prepared: PreparedScene::new(scene, &options, &mut warnings)?,
            options,
            warnings,
            latest: None,
        })
    }

    pub fn best_fit(&mut self) -> Result<BestFit, FitError> {
        let (prepared, fit) = (
            &self.prepared,
            fit::trial_fit(&self.prepared, &self.options)?,
        );
        let mut warnings = self.warnings.0.clone();
        warnings.extend(fit.hierarchy().warning().map(str::to_owned));
        let option_parts = |group: &cooked::BodyGroup| group.options.iter().map(|o| o.1).collect();
        let best_fit = BestFit {
            kind: fit.goal.kind,
            hierarchy: fit.hierarchy(),
            best: MeshGoal {
                vertices: self.options.max_vertices,
                vram: self.options.max_vram.unwrap_or_default(),
            },
            tolerance: Tolerance::within(fit.goal.error),
            clip_names: prepared
                .scene
                .clips
                .iter()
                .map(|clip| clip.name.clone())
                .collect(),
            body_parts: prepared
                .parts
                .bodies
                .groups
                .iter()
                .map(option_parts)
                .collect(),
            warnings,
        };
        self.latest = Some(LatestMesh {
            goal: best_fit.best,
            mesh: fit.mesh,
            clips: BTreeMap::new(),
        });
        Ok(best_fit)
    }

    pub fn summary(&mut self, best_fit: &BestFit, goal: MeshGoal) -> Result<MeshSummary, FitError> {
        let (prepared, LatestMesh { mesh, .. }) = self.fit(best_fit, goal, &[])?;
        let keyless = prepared.scene.clips.iter().map(keyless).collect();
        let cooked = mesh.with_clips(prepared, best_fit.kind, keyless);
        let (pieces, error) = rayon::join(
            || pieces::mesh(&cooked, None),
            || fit::mesh_error(prepared, mesh).p99,
        );
        Ok(MeshSummary::of(&pieces?, mesh.vertex_count(), error))
    }

    pub fn clips(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<Vec<ClipFigures>, FitError> {
        let (_, latest) = self.fit(best_fit, goal, wanted)?;
        let figures = |wanted| {
            let FittedClip { clip, error, .. } = &latest.clips[wanted];
            Ok(ClipFigures {
                bytes: pieces::clips([clip])?[0].len(),
                error: *error,
            })
        };
        wanted.iter().map(figures).collect()
    }

    pub fn finish(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
        tolerances: &[Tolerance],
    ) -> Result<EncodedModel, FitError> {
        let wanted: Vec<_> = tolerances.iter().copied().enumerate().collect();
        let options = self.options.clone();
        let (prepared, latest) = self.fit(best_fit, goal, &wanted)?;
        let fitted = || wanted.iter().map(|wanted| &latest.clips[wanted]);
        let clips = fitted().map(|fitted| fitted.clip.clone()).collect();
        let cooked = latest.mesh.with_clips(prepared, best_fit.kind, clips);
        let blob = encode(&cooked, &EncodeOptions::default())?.bytes;
        let whole =
            Model::from_bytes_with_vertex_cap(&blob, usize::MAX).map_err(EncodeError::from)?;
        let clip_errors: Vec<f32> = fitted().map(|fitted| fitted.error).collect();
        let mut warnings =
            fit::Warnings([&best_fit.warnings[..], &latest.mesh.warnings.0].concat());
        let outcome = fit::Outcome {
            prepared,
            mesh: &latest.mesh,
            model: &whole,
            clip_errors: &clip_errors,
        };
        let error = outcome.judge(&options, &mut warnings)?;
        Ok(EncodedModel {
            pieces: pieces::mesh(&cooked, Some(&whole))?,
            clips: pieces::clips(&cooked.clips)?,
            clip_errors,
            clip_loops: cooked.clips.iter().map(|clip| clip.looping).collect(),
            surface_error: [error.mean, error.p99, error.max],
            triangles: whole.triangle_count(),
            warnings: warnings.0,
        })
    }

    /// The mesh for `goal`, with at least these clips fitted to it.
    fn fit(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<(&PreparedScene, &LatestMesh), FitError> {
        let mut latest = match self.latest.take().filter(|latest| latest.goal == goal) {
            Some(latest) => latest,
            None => LatestMesh {
                goal,
                mesh: self.mesh(best_fit, goal)?,
                clips: BTreeMap::new(),
            },
        };
        let new = (wanted.par_iter().with_max_len(1)).filter(|key| !latest.clips.contains_key(key));
        let fit_one = |&(clip, tolerance): &(usize, Tolerance)| {
            let goal = ClipGoal {
                kind: best_fit.kind,
                error: tolerance.percent(),
                plain: false,
            };
            (
                (clip, tolerance),
                fit::fit_clip(&self.prepared, &latest.mesh, clip, goal),
            )
        };
        for (key, fitted) in new.map(fit_one).collect::<Vec<_>>() {
            latest.clips.insert(key, fitted?);
        }
        Ok((&self.prepared, self.latest.insert(latest)))
    }

    fn mesh(&self, best_fit: &BestFit, goal: MeshGoal) -> Result<FittedMesh, FitError> {
        let options = FitOptions {
            max_vertices: goal.vertices,
            max_vram: Some(goal.vram),

            ..self.options.clone()
        };
        FittedMesh::fit(&self.prepared, &options, best_fit.hierarchy, &|_| {}).map_err(|error| {
            match error {
                FitError::OverBudget(cause) => FitError::OverBudget(format!(
                    "its share of the budget and the VRAM area is {} vertices and {} bytes, \
                 which min-vertices and weight can raise: {cause}",
                    goal.vertices, goal.vram
                )),
                other => other,
            }
        })
    }
}

/// A clip without its keys. The mesh piece holds only the names of clips and events.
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
