//! Compresses one clip until some vertex is about to move further than it may.

mod candidate;
mod curves;
mod extras;
mod palette;
mod probes;
mod tracks;

use std::collections::BTreeSet;

use glam::Affine3A;
use hmd8::format::tracks::MAX_INTERVALS;
use hmd8::{Model, Phase};
use rayon::prelude::*;

pub use probes::Probes;

use super::subject::{Node, Subject};
use super::{AnimKind, Body, FitError, fixed};
use crate::cooked::{self, Keys};
use crate::encode::tracks::segments;
use crate::encode::{EncodeOptions, clip_bytes, encode};
use crate::scene::Clip;

/// The share of the error that the result may have, less this percentage of the model's size for
/// the decoder's rounding. The rest is for the moments between those that are looked at.
const ACCEPT: f32 = 0.99;
const NOISE: f32 = 0.012;
/// The share of that which fitting aims at.
const AIM: f32 = 0.96;
/// Nor does it aim above this share of how far the clip moves anything.
const SHARE_OF_MOTION: f32 = 0.15;
const TRIES: usize = 6;
/// How many times in each of the source's frames fitting may look.
const LOOKS: std::ops::RangeInclusive<usize> = 2..=16;

/// How a clip is to be stored.
#[derive(Clone, Copy, Debug)]
pub struct ClipGoal {
    pub kind: AnimKind,
    /// In percent of the model's size.
    pub error: f32,
    pub plain: bool,
}

pub struct FittedClip {
    pub clip: cooked::Clip,
    /// The furthest that any vertex is from where the source's bones put it, as the runtime plays
    /// the clip, in percent of the model's size. It is above the goal only if the format cannot
    /// do better.
    pub error: f32,
    /// Resident, if it shares nothing with other clips.
    pub bytes: usize,
}

/// A source clip as a body sees it.
#[derive(Clone, Copy)]
struct Source<'a> {
    subject: &'a Subject,
    body: &'a Body,
    index: usize,
    clip: &'a Clip,
}

impl Source<'_> {
    /// Evenly spread phases, at least `per_frame` for each of the source's frames and `least` in
    /// all, which include those frames.
    fn phases(&self, per_frame: usize, least: usize) -> Vec<u16> {
        let intervals = self.clip.frame_count - 1;
        if intervals == 0 {
            return vec![0];
        }
        let steps = (intervals * per_frame.max(least.div_ceil(intervals))).min(u16::MAX.into());
        // The decoder rounds time down, so it lags most just before a round phase.
        let early = |step: usize| {
            if step % 2 == 1 && step < steps && steps < 0x4000 {
                2
            } else {
                0
            }
        };
        (0..=steps)
            .map(|step| fixed::phase(step as f32 / steps as f32) - early(step))
            .collect()
    }

    /// A hundredth of the model's size, in stored units.
    fn percent(&self) -> f32 {
        self.subject.size * self.body.units_per_inch / 100.0
    }

    /// Where nodes are at a phase from 0 to 1, in stored units.
    fn places(&self, nodes: impl Iterator<Item = Node>, phase: f32) -> Vec<Affine3A> {
        let rig = &self.subject.rig;
        let pose = rig.pose(self.clip, phase);
        nodes
            .map(|node| self.in_units(rig.place(node, &pose)))
            .collect()
    }

    fn bones(&self, phase: f32) -> Vec<Affine3A> {
        self.places(self.body.skeleton.bones.iter().copied(), phase)
    }

    fn in_units(&self, place: Affine3A) -> Affine3A {
        Affine3A {
            translation: place.translation * self.body.units_per_inch,
            ..place
        }
    }

    /// A clip that only breathes would be within its error if it froze, so it is given less.
    fn first_aim(&self, allowed: f32) -> f32 {
        let first = self.bones(0.0);
        let moved = |step: u8| {
            let pose = self.bones(f32::from(step) / 13.0);
            let bones = self.body.probes.iter().zip(first.iter().zip(&pose));
            bones
                .map(|(probes, (a, b))| probes.miss(a, b))
                .fold(0.0, f32::max)
        };
        match (1..=13).map(moved).fold(0.0, f32::max).sqrt() {
            motion if motion < allowed * 0.1 => allowed,
            motion => (motion * SHARE_OF_MOTION).clamp(allowed * 0.25, allowed),
        }
    }

    /// The keys, and their error. Both it and `allowed` are in stored units.
    fn compress(self, goal: ClipGoal, allowed: f32) -> Result<(Keys, f32), FitError> {
        let fit = |per_frame: usize, aim: f32| {
            let keys = match goal.kind {
                AnimKind::Palette => {
                    Keys::Palette(palette::Fitter::new(self, per_frame, goal.plain).fit(aim))
                }
                AnimKind::Tracks => Keys::Tracks(tracks::Fitter::new(self, per_frame).fit(aim)),
            };
            self.measure(&keys, goal, per_frame * 2)
                .map(|error| (keys, error))
        };
        // Fitting looks at fewer points and moments than measuring does, and does not round as the
        // decoder does, so it can fall short. A wide miss means that the clip jerks between looks.
        let accepted = allowed * ACCEPT - (NOISE * self.percent()).min(allowed * 0.1);
        let (mut per_frame, mut aim) = (*LOOKS.start(), self.first_aim(accepted * AIM));
        let mut best = fit(per_frame, aim)?;
        let mut error = best.1;
        for attempt in 1..TRIES {
            if error <= accepted {
                break;
            }
            let has_room = per_frame < *LOOKS.end()
                && self.clip.frame_count * per_frame <= 2 * usize::from(MAX_INTERVALS);
            if has_room && (error > accepted * 1.15 || attempt > 1) {
                per_frame *= 2;
            }
            aim = (aim + accepted * AIM - error).clamp(aim * 0.7, aim * 0.95);
            let tried = fit(per_frame, aim)?;
            error = tried.1;
            let is_hopeless = error > (best.1 * 0.95).max(allowed * 1.2);
            if error < best.1 {
                best = tried;
            }
            if is_hopeless && attempt > 1 {
                break;
            }
        }
        Ok(best)
    }

    /// Encodes the keys, plays them through the runtime, and returns the worst displacement.
    fn measure(&self, keys: &Keys, goal: ClipGoal, per_frame: usize) -> Result<f32, FitError> {
        let clip = extras::bare(self.clip, keys.clone(), goal.plain);
        let cooked = self.body.bones_with_clip(self.subject, goal.kind, clip);
        let blob = encode(
            &cooked,
            &EncodeOptions {
                plain: goal.plain,
                ..Default::default()
            },
        )?
        .bytes;
        let model = Model::from_bytes(&blob).map_err(crate::encode::EncodeError::from)?;
        let scratch = || vec![hmd8::hma1::Affine::IDENTITY; self.body.skeleton.joints.len()];
        let mut phases = self.phases(per_frame, 24 * per_frame);
        let corners = key_phases(keys, self.clip.looping).into_iter();
        phases.extend(corners.flat_map(|phase| [phase.saturating_sub(2), phase]));
        phases.sort_unstable();
        phases.dedup();
        let worst =
            phases.into_par_iter().map_init(scratch, |scratch, phase| {
                let Some(pose) = model.pose_at(0_usize, Phase(phase), 0, scratch) else {
                    return f32::INFINITY;
                };
                let wanted = self.bones(fixed::share(phase));
                let misses = self.body.probes.iter().zip(&wanted).enumerate().map(
                    |(bone, (probes, wanted))| {
                        probes.exact_miss(&fixed::affine(&pose.bone(bone, false, 0)), wanted)
                    },
                );
                misses.fold(0.0, f32::max)
            });
        Ok(worst.reduce(|| 0.0, f32::max).sqrt())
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
            let counts: BTreeSet<u16> = tracks::rates(clip)
                .map(|rate| segments(clip.intervals, rate))
                .collect();
            let keys = |count: u16| {
                (0..=count).map(move |key| fixed::phase(f32::from(key) / f32::from(count)))
            };
            counts.into_iter().flat_map(keys).collect()
        }
    }
}

pub fn fit_clip(
    subject: &Subject,
    body: &Body,
    index: usize,
    goal: ClipGoal,
) -> Result<FittedClip, FitError> {
    let source = Source {
        subject,
        body,
        index,
        clip: &subject.scene.clips[index],
    };
    let percent = source.percent();
    let allowed = goal.error * percent;
    let (morph_tracks, morph_error) = extras::morph_tracks(source, allowed * 0.25);
    let for_bones = (allowed - morph_error).max(allowed * 0.25);

    let (keys, error) = source.compress(goal, for_bones)?;
    let clip = cooked::Clip {
        morph_tracks,
        ..extras::complete(source, keys, goal.plain, allowed)
    };
    Ok(FittedClip {
        bytes: clip_bytes(&clip, goal.plain),
        error: (error + morph_error) / percent,
        clip,
    })
}

/// The longest clip that the format's own duration field holds, in seconds.
pub const LONGEST_PLAIN_CLIP: f32 = 51.1;
