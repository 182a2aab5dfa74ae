//! Measures a clip's error by encoding it and playing it through the runtime.

use std::collections::BTreeSet;

use glam::Affine3A;
use hmd8::hma1::Affine;
use hmd8::{Model, Phase};
use rayon::prelude::*;

use super::{ClipGoal, Source, extras, tracks};
use crate::cooked::Keys;
use crate::encode::tracks::segments;
use crate::encode::{EncodeError, EncodeOptions, encode};
use crate::fit::{FitError, fixed};

/// Between two moments the error can exceed theirs by about these shares: of how far the model
/// moves, and of their own, since coarser keys also have coarser steps of time.
const HIDDEN_IN_MOTION: f32 = 0.05;
const HIDDEN_IN_TIME: f32 = 0.06;
/// How often the gap between two moments may be halved to find that.
const HALVINGS: u32 = 3;
/// The moments that one thread takes at a time.
const RUN: usize = 64;

struct Moment {
    phase: u16,
    wanted: Vec<Affine3A>,
    error: f32,
}

struct Replay<'a> {
    source: Source<'a>,
    model: &'a Model<'a>,
    scratch: Vec<Affine>,
    worst: f32,
    /// An error below this need not be found exactly.
    harmless: f32,
}

impl Source<'_> {
    /// The worst displacement in stored units, looking at least `per_frame` times in each frame.
    pub(super) fn measure(
        &self,
        keys: &Keys,
        goal: ClipGoal,
        per_frame: usize,
    ) -> Result<f32, FitError> {
        let clip = extras::bare(self.clip, keys.clone(), goal.plain);
        let cooked = self.mesh.bones_with_clip(self.prepared, goal.kind, clip);
        let options = EncodeOptions {
            plain: goal.plain,
            ..Default::default()
        };
        let blob = encode(&cooked, &options)?.bytes;
        let model = Model::from_bytes(&blob).map_err(EncodeError::from)?;

        let mut phases = self.phases(per_frame, 24 * per_frame);
        let corners = key_phases(keys, self.clip.looping).into_iter();
        phases.extend(corners.flat_map(|phase| [phase.saturating_sub(2), phase]));
        phases.sort_unstable();
        phases.dedup();
        let run = |first: usize| {
            let mut replay = Replay {
                source: *self,
                model: &model,
                scratch: vec![Affine::IDENTITY; self.mesh.skeleton.joints.len()],
                worst: 0.0,
                harmless: self.accepted(goal.error * self.percent()),
            };
            let mut before = replay.look(phases[first]);
            for &phase in phases[first + 1..].iter().take(RUN) {
                let after = replay.look(phase);
                replay.look_between(&before, &after, HALVINGS);
                before = after;
            }
            replay.worst
        };
        let firsts = (0..phases.len()).into_par_iter().step_by(RUN);
        Ok(firsts.map(run).reduce(|| 0.0, f32::max))
    }
}

impl Replay<'_> {
    fn look(&mut self, phase: u16) -> Moment {
        let wanted = self.source.bones(fixed::share(phase));
        let pose = self
            .model
            .pose_at(0_usize, Phase(phase), 0, &mut self.scratch);
        let error = pose.map_or(f32::INFINITY, |pose| {
            let bones = self.source.mesh.probes.iter().zip(&wanted).enumerate();
            let misses = bones.map(|(bone, (probes, wanted))| {
                probes.exact_miss(&fixed::affine(&pose.bone(bone, false, 0)), wanted)
            });
            misses.fold(0.0, f32::max).sqrt()
        });
        self.worst = self.worst.max(error);
        Moment {
            phase,
            wanted,
            error,
        }
    }

    fn look_between(&mut self, before: &Moment, after: &Moment, halvings: u32) {
        if after.phase - before.phase <= 2 {
            return;
        }
        let bones = self
            .source
            .mesh
            .probes
            .iter()
            .zip(before.wanted.iter().zip(&after.wanted));
        let moved = bones
            .map(|(probes, (a, b))| probes.miss(a, b))
            .fold(0.0, f32::max)
            .sqrt();
        let (seen, hidden) = (before.error.max(after.error), moved * HIDDEN_IN_MOTION);
        if halvings == 0 {
            // Looking no closer, it has to allow for what it may have missed.
            self.worst = self.worst.max(seen + hidden);
        } else if seen * (1.0 + HIDDEN_IN_TIME) + hidden > self.worst.max(self.harmless) {
            // Off the middle, where the decoder's time would often be exact.
            let ahead = (f32::from(after.phase - before.phase) * 0.46) as u16;
            let middle = self.look(before.phase + ahead);
            self.look_between(before, &middle, halvings - 1);
            self.look_between(&middle, after, halvings - 1);
        }
    }
}

/// Where keys are, which is where a blend of them turns a corner and is often furthest out.
fn key_phases(keys: &Keys, looping: bool) -> Vec<u16> {
    match keys {
        Keys::Palette(frames) => {
            let end = if looping { 256.0 } else { 255.0 };
            frames
                .iter()
                .map(|frame| fixed::phase(f32::from(frame.time) / end))
                .collect()
        }
        Keys::Tracks(clip) => {
            let counts: BTreeSet<u16> = (clip.bones.iter().flat_map(tracks::rates))
                .map(|rate| segments(clip.intervals, rate))
                .collect();
            counts.into_iter().flat_map(fixed::even_phases).collect()
        }
    }
}
