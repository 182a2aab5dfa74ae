//! Fits one model at the qualities that the planner asks for. It keeps the latest mesh and the
//! clips fitted to it, since the next request is usually for the same mesh.

use std::collections::BTreeMap;
use std::sync::Arc;

use hmd8::Model;
use rayon::prelude::*;

use super::visibility::NearestView;
use super::{BestFit, ClipFigures, EncodedModel, MeshGoal, Tolerance};
use crate::cooked::{self, Keys, TrackClip};
use crate::encode::{EncodeError, EncodeOptions, encode, pieces};
use crate::fit::{
    self, ClipGoal, Fit, FitError, FittedClip, FittedMesh, Hierarchy, PreparedScene, SharedClips,
    Sharer, Warnings,
};
use crate::pool::manifest::ModelSpec;
use crate::pool::mesh_summary::MeshSummary;
use crate::scene::Scene;
use crate::{AnimKind, FitOptions, LodReport};

pub struct ModelFitter {
    pub prepared: Arc<PreparedScene>,
    pub options: FitOptions,
    warnings: Warnings,
    unseen_error: f32,
    latest: Option<LatestMesh>,
    /// The other models that play its clips.
    borrowers: Vec<ClipSharer>,
}

/// A model with the mesh that its clips must suit, whichever model stores them.
#[derive(Clone)]
pub struct ClipSharer {
    goal: MeshGoal,
    prepared: Arc<PreparedScene>,
    mesh: Arc<FittedMesh>,
    options: FitOptions,
    warnings: Vec<String>,
}

struct LatestMesh {
    goal: MeshGoal,
    mesh: Arc<FittedMesh>,
    /// Each as this model has it, and then as each borrower does.
    clips: BTreeMap<(usize, Tolerance), Vec<FittedClip>>,
}

impl ModelFitter {
    pub fn new(scene: Scene, mut options: FitOptions, spec: &ModelSpec) -> Result<Self, FitError> {
        let mut warnings = Warnings::default();
        let prepared = PreparedScene::new(scene, &options, &mut warnings)?;
        let view = NearestView::of(&prepared, spec.view_distance);
        if spec.options.fit.max_vram.is_none() {
            options.max_vram = options.max_vram.map(|most| most.min(view.useful_vram));
        }
        Ok(Self {
            prepared: Arc::new(prepared),
            options,
            warnings,
            unseen_error: view.unseen_error,
            latest: None,
            borrowers: Vec::new(),
        })
    }

    pub fn best_fit(&mut self) -> Result<BestFit, FitError> {
        let (prepared, options) = (&self.prepared, &self.options);
        // Shared clips are always tracks on the source's hierarchy, so they need no trial.
        let trial = options
            .shared_rig
            .is_none()
            .then(|| fit::trial_fit(prepared, options));
        let trial = trial.transpose()?;
        let hierarchy = trial.as_ref().map_or(Hierarchy::Source, Fit::hierarchy);
        let error = options.anim_error.unwrap_or(fit::DEFAULT_ANIM_ERROR);
        let mut warnings = self.warnings.0.clone();
        warnings.extend(hierarchy.warning().map(str::to_owned));
        let option_parts = |group: &cooked::BodyGroup| group.options.iter().map(|o| o.1).collect();
        let best_fit = BestFit {
            kind: trial.as_ref().map_or(AnimKind::Tracks, |fit| fit.goal.kind),
            hierarchy,
            size: prepared.size,
            unseen_error: self.unseen_error,
            best: MeshGoal {
                vertices: self.options.max_vertices,
                vram: self.options.max_vram.unwrap_or_default(),
            },
            tolerance: Tolerance::within(error),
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
        self.latest = trial.map(|fit| LatestMesh {
            goal: best_fit.best,
            mesh: Arc::new(fit.mesh),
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
        let cycles = mesh.cycles(prepared, best_fit.kind, false);
        Ok(MeshSummary::of(
            &pieces?,
            mesh.vertex_count(),
            error,
            cycles,
        ))
    }

    /// This model with the mesh for `goal`, for the owner of its clips.
    pub fn as_sharer(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
    ) -> Result<ClipSharer, FitError> {
        Ok(ClipSharer {
            goal,
            mesh: Arc::clone(&self.fit(best_fit, goal, &[])?.1.mesh),
            prepared: Arc::clone(&self.prepared),
            options: self.options.clone(),
            warnings: best_fit.warnings.clone(),
        })
    }

    /// Fits its clips from now on to suit these too.
    pub fn lend_to(&mut self, borrowers: Vec<ClipSharer>) {
        let goals = |all: &[ClipSharer]| Vec::from_iter(all.iter().map(|borrower| borrower.goal));
        if goals(&borrowers) != goals(&self.borrowers) {
            self.latest
                .iter_mut()
                .for_each(|latest| latest.clips.clear());
        }
        self.borrowers = borrowers;
    }

    pub fn clips(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
        wanted: &[(usize, Tolerance)],
    ) -> Result<Vec<ClipFigures>, FitError> {
        let (_, latest) = self.fit(best_fit, goal, wanted)?;
        let figures = |wanted| {
            let all: &Vec<FittedClip> = &latest.clips[wanted];
            Ok(ClipFigures {
                bytes: pieces::clips([&all[0].clip])?[0].len(),
                error: all.iter().map(|own| own.error).fold(0.0, f32::max),
            })
        };
        wanted.iter().map(figures).collect()
    }

    /// This model, and then each borrower.
    pub fn finish(
        &mut self,
        best_fit: &BestFit,
        goal: MeshGoal,
        tolerances: &[Tolerance],
    ) -> Result<Vec<EncodedModel>, FitError> {
        let wanted: Vec<_> = tolerances.iter().copied().enumerate().collect();
        let family = [
            vec![self.as_sharer(best_fit, goal)?],
            self.borrowers.clone(),
        ]
        .concat();
        let (_, latest) = self.fit(best_fit, goal, &wanted)?;
        let mut finished: Vec<EncodedModel> = Vec::new();
        for (index, model) in family.iter().enumerate() {
            let clips = Vec::from_iter(wanted.iter().map(|wanted| &latest.clips[wanted][index]));
            let mut encoded = Self::encode(model, best_fit.kind, &clips)?;
            if let Some(owner) = finished.first() {
                encoded.clips.clone_from(&owner.clips);
            }
            finished.push(encoded);
        }
        Ok(finished)
    }

    fn encode(
        model: &ClipSharer,
        kind: AnimKind,
        clips: &[&FittedClip],
    ) -> Result<EncodedModel, FitError> {
        let ClipSharer {
            prepared,
            mesh,
            options,
            ..
        } = model;
        let fitted = || clips.iter();
        let cooked = mesh.with_clips(
            prepared,
            kind,
            fitted().map(|fitted| fitted.clip.clone()).collect(),
        );
        let blob = encode(&cooked, &EncodeOptions::default())?.bytes;
        let whole =
            Model::from_bytes_with_vertex_cap(&blob, usize::MAX).map_err(EncodeError::from)?;
        let clip_errors: Vec<f32> = fitted().map(|fitted| fitted.error).collect();
        let mut warnings = fit::Warnings([&model.warnings[..], &mesh.warnings.0].concat());
        let outcome = fit::Outcome {
            prepared,
            mesh,
            model: &whole,
            clip_errors: &clip_errors,
            is_pooled: true,
        };
        let earlier = warnings.0.len();
        let error = outcome.judge(options, &mut warnings)?;
        outcome.judge_picture(options, &mut warnings)?;
        Ok(EncodedModel {
            pieces: pieces::mesh(&cooked, Some(&whole))?,
            clips: pieces::clips(&cooked.clips)?,
            clip_errors,
            clip_loops: cooked.clips.iter().map(|clip| clip.looping).collect(),
            surface_error: [error.mean, error.p99, error.max],
            triangles: whole.triangle_count(),
            lods: LodReport::all(&whole),
            looks_wrong: warnings.0.len() > earlier,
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
                mesh: Arc::new(self.mesh(best_fit, goal)?),
                clips: BTreeMap::new(),
            },
        };
        let new = (wanted.par_iter().with_max_len(1)).filter(|key| !latest.clips.contains_key(key));
        let own = Sharer {
            prepared: &self.prepared,
            mesh: &latest.mesh,
        };
        let others = self
            .borrowers
            .iter()
            .map(|ClipSharer { prepared, mesh, .. }| Sharer { prepared, mesh });
        let shared = (!self.borrowers.is_empty() && !wanted.is_empty())
            .then(|| SharedClips::new([own].into_iter().chain(others).collect()));
        let fit_one = |&(clip, tolerance): &(usize, Tolerance)| {
            let goal = ClipGoal {
                kind: best_fit.kind,
                error: tolerance.percent(),
                plain: false,
            };
            let fitted = match &shared {
                Some(shared) => shared.fit(clip, goal),
                None => {
                    fit::fit_clip(own.prepared, own.mesh, clip, goal).map(|fitted| vec![fitted])
                }
            };
            ((clip, tolerance), fitted)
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
            pieces: None,
            intervals: 1,
            bones: Vec::new(),
        }),
        events: events.collect(),
        root_motion: Vec::new(),
        hidden: Vec::new(),
        morph_tracks: Vec::new(),
    }
}
