//! Meets the byte budget, giving up quality where it shows least.

mod shrink;
mod storage;

use std::sync::atomic::{AtomicUsize, Ordering};

use hmd8::format::tracks::MAX_INTERVALS;
use rayon::prelude::*;

pub use shrink::{FEWEST_VERTICES, WORST_ERROR};

use self::storage::Preference;
use super::anim::{ClipGoal, FittedClip, LONGEST_PLAIN_CLIP, fit_clip, polish_clip};
use super::hierarchy::Hierarchy;
use super::{
    AnimKind, FitError, FitOptions, FittedMesh, PreparedScene, Progress, Warnings, Watcher, list,
};
use crate::encode::{EncodeError, Encoded, encode};

/// Tracks are polished if that takes a second or so at worst: up to this many bones times frames.
const MOST_POLISHED: usize = 15_000;

/// A model that meets its budgets.
pub struct Fit {
    pub encoded: Encoded,
    pub mesh: FittedMesh,
    pub goal: ClipGoal,
    pub clips: Vec<FittedClip>,
}

impl Fit {
    /// What [`FittedMesh::fit`] needs to keep the same error at other budgets.
    pub fn hierarchy(&self) -> Hierarchy {
        self.mesh.skeleton.hierarchy
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    prepared: &'a PreparedScene,
    options: &'a FitOptions,
    watch: Watcher<'a>,
    preference: Preference,
}

/// Every clip, fitted to one mesh.
struct Animation {
    goal: ClipGoal,
    clips: Vec<FittedClip>,
    /// `None` if there are more frames than the format can number.
    encoded: Option<Encoded>,
    /// See [`FittedMesh::morph_bytes`].
    morph_bytes: usize,
}

impl Animation {
    fn with_mesh(self, mesh: FittedMesh) -> Result<Fit, FitError> {
        let too_many = || FitError::Unfit("there are too many frames; use --anim tracks".into());
        Ok(Fit {
            encoded: self.encoded.ok_or_else(too_many)?,
            mesh,
            goal: self.goal,
            clips: self.clips,
        })
    }

    fn resident(&self) -> usize {
        self.encoded.as_ref().map_or_else(
            || self.bytes().max(1 << 30),
            |encoded| encoded.sizes.resident,
        )
    }

    /// The resident bytes that a larger error can save and fewer vertices cannot.
    fn bytes(&self) -> usize {
        let sum = || self.clips.iter().map(|clip| clip.bytes).sum();
        self.encoded.as_ref().map_or_else(sum, |encoded| {
            encoded.sizes.animation.saturating_sub(self.morph_bytes)
        })
    }

    fn worst_error(&self) -> f32 {
        self.clips.iter().map(|clip| clip.error).fold(0.0, f32::max)
    }

    fn meets_goal(&self) -> bool {
        self.worst_error() <= self.goal.error
    }

    fn largest_clips(&self) -> String {
        let mut clips: Vec<_> = self.clips.iter().collect();
        clips.sort_by_key(|clip| std::cmp::Reverse(clip.bytes));
        list(
            clips
                .iter()
                .take(4)
                .map(|fitted| format!("{} ({} bytes)", fitted.clip.name, fitted.bytes)),
        )
    }

    fn clips_over_goal(&self) -> String {
        let mut over: Vec<_> = self
            .clips
            .iter()
            .filter(|clip| clip.error > self.goal.error)
            .collect();
        over.sort_by(|a, b| b.error.total_cmp(&a.error));
        list(
            over.iter()
                .map(|fitted| format!("{} ({:.2}%)", fitted.clip.name, fitted.error)),
        )
    }
}

pub fn fit(
    prepared: &PreparedScene,
    options: &FitOptions,
    watch: Watcher,
    warnings: &mut Warnings,
) -> Result<Fit, FitError> {
    let job = Job {
        prepared,
        options,
        watch,
        preference: Preference::Speed,
    };
    let (mut mesh, mut animation) = job.unbudgeted()?;
    warnings
        .0
        .extend(mesh.skeleton.hierarchy.warning().map(str::to_owned));
    animation = job.polish(&mesh, animation)?;
    if !job.fits(&animation) {
        let needed = animation.resident();
        (mesh, animation) = job.shrink(mesh, animation)?;
        job.insist_on_error(&mesh, &animation)?;
        let mut line = format!(
            "to fit {} bytes, not {needed}, the model has {} vertices and {:.2}% of animation error",
            options.max_bytes,
            mesh.vertex_count(),
            animation.worst_error(),
        );
        if animation.clips.len() > 1 {
            line += &format!(
                "; the largest clips are {}, and --clips chooses among them",
                animation.largest_clips()
            );
        }
        warnings.add(line);
    }
    warnings.0.extend_from_slice(&mesh.warnings.0);
    if !animation.meets_goal() {
        warnings.add(format!(
            "these clips are over {:.2}% of error, since {}: {}",
            animation.goal.error,
            job.why_short(&mesh, &animation),
            animation.clips_over_goal()
        ));
    }
    let long = list(
        prepared
            .scene
            .clips
            .iter()
            .filter(|clip| clip.seconds > LONGEST_PLAIN_CLIP)
            .map(|clip| &clip.name),
    );
    if !long.is_empty() {
        let player = if options.plain {
            "a plain file"
        } else {
            "the original HMD8 reader"
        };
        warnings.add(format!(
            "{player} plays these in {LONGEST_PLAIN_CLIP} s, which is its longest: {long}"
        ));
    }
    animation.with_mesh(mesh)
}

/// Fits a model for a pool: with no byte budget or polishing, and in the smaller kind of storage.
pub fn trial_fit(prepared: &PreparedScene, options: &FitOptions) -> Result<Fit, FitError> {
    let job = Job {
        prepared,
        options,
        watch: &|_| {},
        preference: Preference::Size,
    };
    let (mesh, animation) = job.unbudgeted()?;
    animation.with_mesh(mesh)
}

/// Three significant figures, rounded up, so that it can be given back as an option.
fn rounded_up(value: f32) -> f32 {
    let scale = 10_f32.powi(2 - value.max(1e-3).log10().floor() as i32);
    (value * scale).ceil() / scale
}

impl Job<'_> {
    /// The model at the error that was asked for, whatever bytes that takes.
    fn unbudgeted(&self) -> Result<(FittedMesh, Animation), FitError> {
        let Self {
            prepared,
            options,
            watch,
            ..
        } = *self;
        let mut mesh = FittedMesh::fit(prepared, options, Hierarchy::Source, watch)?;
        let mut animation = self.choose_storage(&mesh)?;
        // An offset turns a bone's children only if they still hang from it.
        let may_shorten = options.anim_error.is_some()
            && options.anim != Some(AnimKind::Palette)
            && prepared.scene.extras.grids.is_empty();
        for hierarchy in Hierarchy::CUTS {
            if !may_shorten || animation.meets_goal() || mesh.skeleton.joints.is_empty() {
                break;
            }
            let shorter = FittedMesh::fit(prepared, options, hierarchy, watch)?;
            let tracks = self.animate(&shorter, AnimKind::Tracks, animation.goal.error)?;
            if tracks.worst_error() < animation.worst_error() {
                (mesh, animation) = (shorter, tracks);
            }
        }
        self.insist_on_error(&mesh, &animation)?;
        Ok((mesh, animation))
    }

    fn fits(&self, animation: &Animation) -> bool {
        animation.encoded.is_some() && animation.resident() <= self.options.max_bytes
    }

    fn animate(
        &self,
        mesh: &FittedMesh,
        kind: AnimKind,
        error: f32,
    ) -> Result<Animation, FitError> {
        let goal = ClipGoal {
            kind,
            error,
            plain: self.options.plain,
        };
        let sources = &self.prepared.scene.clips;
        let (done, total) = (
            AtomicUsize::new(0),
            sources.iter().map(|clip| clip.frame_count).sum(),
        );
        let fit_one = |index: usize| {
            let fitted = fit_clip(self.prepared, mesh, index, goal);
            let frames = sources[index].frame_count;
            (self.watch)(Progress {
                step: "fitting clips",
                done: done.fetch_add(frames, Ordering::Relaxed) + frames,
                total,
            });
            fitted
        };
        let clips = (0..sources.len())
            .into_par_iter()
            .with_max_len(1)
            .map(fit_one)
            .collect::<Result<_, _>>()?;
        self.encode(mesh, goal, clips)
    }

    /// Makes tracks a little smaller, unless there are very many or they are far over the budget.
    fn polish(&self, mesh: &FittedMesh, animation: Animation) -> Result<Animation, FitError> {
        let frames: usize = self
            .prepared
            .scene
            .clips
            .iter()
            .map(|clip| clip.frame_count)
            .sum();
        if animation.goal.kind != AnimKind::Tracks
            || mesh.skeleton.hierarchy != Hierarchy::Source
            || frames * mesh.skeleton.joints.len() > MOST_POLISHED
            || animation.resident() - animation.bytes() / 8 > self.options.max_bytes
        {
            return Ok(animation);
        }
        (self.watch)(Progress::begin("polishing clips"));
        let Animation { goal, clips, .. } = animation;
        let clips = (clips.into_par_iter().with_max_len(1).enumerate())
            .map(|(index, fitted)| polish_clip(self.prepared, mesh, index, goal, fitted))
            .collect::<Result<_, _>>()?;
        self.encode(mesh, goal, clips)
    }

    fn encode(
        &self,
        mesh: &FittedMesh,
        goal: ClipGoal,
        clips: Vec<FittedClip>,
    ) -> Result<Animation, FitError> {
        let cooked = mesh.with_clips(
            self.prepared,
            goal.kind,
            clips.iter().map(|fitted| fitted.clip.clone()).collect(),
        );
        let encoded = match encode(&cooked, &self.options.encoding()) {
            Err(EncodeError::TooManyFrames { .. }) => None,
            other => Some(other?),
        };
        Ok(Animation {
            goal,
            clips,
            encoded,
            morph_bytes: mesh.morph_bytes(),
        })
    }

    fn scaling_bones(&self, mesh: &FittedMesh) -> Vec<&String> {
        let bones = mesh
            .skeleton
            .bones
            .iter()
            .filter(|node| !self.prepared.rig.rigid[node.bone]);
        bones
            .map(|node| &self.prepared.scene.bones[node.bone].name)
            .collect()
    }

    fn why_short(&self, mesh: &FittedMesh, animation: &Animation) -> String {
        let scaling = self.scaling_bones(mesh);
        let unit = 100.0 / (self.prepared.size * mesh.units_per_inch);
        if animation.goal.kind == AnimKind::Tracks && !scaling.is_empty() {
            format!(
                "tracks cannot scale {} and --anim palette can",
                list(scaling)
            )
        } else if animation.worst_error() < unit * 4.0 {
            format!("a stored unit is {unit:.2}% of the model")
        } else if animation.goal.kind == AnimKind::Palette {
            "palette frames fall on 256ths of a clip, at most 255 of them, and blend in straight lines".into()
        } else {
            let clips = self.prepared.scene.clips.iter().zip(&animation.clips);
            let (long, short): (Vec<_>, Vec<_>) = clips
                .filter(|(_, fitted)| fitted.error > animation.goal.error)
                .map(|(clip, _)| clip)
                .partition(|clip| clip.frame_count - 1 > usize::from(MAX_INTERVALS));
            let too_long = format!(
                "a track has at most {} keys, too few for {} (--cut makes shorter clips)",
                MAX_INTERVALS + 1,
                list(long.iter().map(|clip| &clip.name)),
            );
            let too_abrupt = "tracks cannot follow an abrupt motion or a long chain of bones that closely (--anim palette may)";
            match (long.is_empty(), short.is_empty()) {
                (true, _) => too_abrupt.into(),
                (false, true) => too_long,
                (false, false) => format!("{too_long}, and {too_abrupt}"),
            }
        }
    }

    /// Refuses animation that is over an error which the user gave.
    fn insist_on_error(&self, mesh: &FittedMesh, animation: &Animation) -> Result<(), FitError> {
        match self.options.anim_error {
            Some(error) if !animation.meets_goal() => Err(FitError::OverBudget(format!(
                "--anim-error {error} cannot be kept, since {}; it is exceeded by {}; --anim-error {} would fit",
                self.why_short(mesh, animation),
                animation.clips_over_goal(),
                rounded_up(animation.worst_error() * 1.1),
            ))),
            _ => Ok(()),
        }
    }
}
