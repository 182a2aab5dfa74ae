//! Meets the byte budget, giving up quality where it shows least.

mod sample;
mod shrink;
mod storage;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use hmd8::format::tracks::MAX_INTERVALS;
use rayon::prelude::*;

pub use shrink::{FEWEST_VERTICES, WORST_ERROR};

use self::sample::Sample;
use self::storage::Preference;
use super::anim::{ClipGoal, FittedClip, LONGEST_PLAIN_CLIP, copy_clip, fit_clip, polish_clip};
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
    /// See [`sample::originals`].
    originals: &'a [usize],
    /// If set, only these clips are fitted, and every count of bytes is an estimate.
    sample: Option<&'a Sample>,
}

/// Every clip, or a sample, fitted to one mesh.
struct Animation {
    goal: ClipGoal,
    clips: Vec<FittedClip>,
    /// `None` if there are more frames than the format can number.
    encoded: Option<Encoded>,
    /// See [`FittedMesh::morph_bytes`].
    morph_bytes: usize,
    /// An estimate for the clips that a sample leaves out.
    unfitted_bytes: usize,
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
            |encoded| encoded.sizes.resident + self.unfitted_bytes,
        )
    }

    /// The resident bytes that a larger error can save and fewer vertices cannot.
    fn bytes(&self) -> usize {
        let sum = || self.clips.iter().map(|clip| clip.bytes).sum();
        let fitted = self.encoded.as_ref().map_or_else(sum, |encoded| {
            encoded.sizes.animation.saturating_sub(self.morph_bytes)
        });
        fitted + self.unfitted_bytes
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
        originals: &sample::originals(&prepared.scene.clips),
        sample: None,
    };
    let (mesh, animation, needed) = job.within_budget()?;
    warnings
        .0
        .extend(mesh.skeleton.hierarchy.warning().map(str::to_owned));
    if let Some(needed) = needed {
        job.insist_on_error(&mesh, &animation)?;
        warnings.add(job.what_the_budget_cost(&mesh, &animation, needed));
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
        originals: &sample::originals(&prepared.scene.clips),
        sample: None,
    };
    let mesh = FittedMesh::fit(prepared, options, Hierarchy::Source, job.watch)?;
    let (mesh, animation) = job.unbudgeted(mesh)?;
    animation.with_mesh(mesh)
}

/// Three significant figures, rounded up, so that it can be given back as an option.
fn rounded_up(value: f32) -> f32 {
    let scale = 10_f32.powi(2 - value.max(1e-3).log10().floor() as i32);
    (value * scale).ceil() / scale
}

impl Job<'_> {
    /// The model at the error that was asked for, whatever bytes that takes.
    fn unbudgeted(&self, mut mesh: FittedMesh) -> Result<(FittedMesh, Animation), FitError> {
        let Self {
            prepared,
            options,
            watch,
            ..
        } = *self;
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
        let distinct = (0..sources.len()).filter(|&clip| self.originals[clip] == clip);
        let wanted: Vec<usize> = match self.sample {
            Some(Sample(taken)) => taken.iter().map(|&(clip, _)| clip).collect(),
            None => distinct.collect(),
        };
        let fitted = self.fit_clips(mesh, goal, &wanted)?;
        let Some(Sample(taken)) = self.sample else {
            return self.with_copies(mesh, goal, wanted.into_iter().zip(fitted).collect());
        };
        let others = |(fitted, (_, count)): (&FittedClip, &(usize, f32))| {
            (fitted.bytes as f32 * (count - 1.0)) as usize
        };
        Ok(Animation {
            unfitted_bytes: fitted.iter().zip(taken).map(others).sum(),
            ..self.encode(mesh, goal, fitted)?
        })
    }

    fn fit_clips(
        &self,
        mesh: &FittedMesh,
        goal: ClipGoal,
        clips: &[usize],
    ) -> Result<Vec<FittedClip>, FitError> {
        let frames = |&clip: &usize| self.prepared.scene.clips[clip].frame_count;
        let (done, total) = (AtomicUsize::new(0), clips.iter().map(frames).sum());
        let fit_one = |clip: &usize| {
            let fitted = fit_clip(self.prepared, mesh, *clip, goal);
            (self.watch)(Progress {
                step: "fitting clips",
                done: done.fetch_add(frames(clip), Ordering::Relaxed) + frames(clip),
                total,
            });
            fitted
        };
        clips.par_iter().with_max_len(1).map(fit_one).collect()
    }

    /// Every clip, from those that copy no other.
    fn with_copies(
        &self,
        mesh: &FittedMesh,
        goal: ClipGoal,
        mut distinct: BTreeMap<usize, FittedClip>,
    ) -> Result<Animation, FitError> {
        let mut clips: Vec<FittedClip> = Vec::new();
        for (index, &original) in self.originals.iter().enumerate() {
            let copy = || copy_clip(self.prepared, mesh, index, goal, &clips[original]);
            clips.push(distinct.remove(&index).unwrap_or_else(copy));
        }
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
            unfitted_bytes: 0,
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
                .partition(|clip| {
                    self.options.plain && clip.frame_count - 1 > usize::from(MAX_INTERVALS)
                });
            let too_long = format!(
                "a track of a --plain file has at most {} keys, too few for {} (--cut makes shorter clips)",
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
