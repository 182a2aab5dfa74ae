//! Chooses a clip's number of intervals, and shares its error among the joints.

use std::collections::BTreeMap;

use hmd8::format::tracks::{MAX_INTERVALS, PIECED_INTERVALS, RATE_STEPS};

use super::Source;
use super::candidate::Shortfall;
use super::curves::Grid;
use super::joints::{COARSEST_TRANSLATION, FitSettings, FittedJoint, Targets};
use crate::cooked::{BoneTracks, RotationTrack, TrackClip, TranslationTrack};
use crate::fit::fixed;

/// The source frames between keys at the coarsest rates, once the intervals have been halved.
const HALVED_STEPS: [u16; 2] = [12, 32];
/// What a joint's share of the error is multiplied by in a trade.
const SLACKS: [f32; 3] = [1.5, 0.7, 0.85];
/// A search tries as many numbers of intervals as this many frames allow, within these counts.
const SEARCHED_FRAMES: usize = 400;
const SEARCHED_COUNTS: [usize; 2] = [2, 12];
/// Those whose bytes are within this factor of the least go on to trades.
const PROMISING: f32 = 1.08;

/// With 33 keys a track, even 255 bones end within the reach of the offset to the pieces.
const OUTLINE_RATE: u8 = 5;

/// A whole clip's tracks at one number of intervals.
struct Attempt {
    intervals: u16,
    settings: FitSettings,
    joints: Vec<FittedJoint>,
}

/// It looks at the clip `per_frame` times in each of the source's frames. `allowed` is in stored
/// units.
pub(super) fn fit(source: Source, per_frame: usize, allowed: f32) -> TrackClip {
    let frames = (source.clip.frame_count - 1).clamp(1, MAX_INTERVALS.into()) as u16;
    let fitter = Fitter::new(source, per_frame, frames, allowed);
    // A fast turn needs keys between the source's frames, as well as on them.
    let most = (source.steps(per_frame, 24 * per_frame) / 2).min(MAX_INTERVALS.into()) as u16;
    let most = (most / frames).max(1) * frames;
    let mut counts = std::iter::successors(Some(frames), |count| Some(count * 2))
        .take_while(|&count| count < most);
    let mut best = counts
        .find_map(|count| fitter.attempt(count, Shortfall::GiveUp))
        .or_else(|| fitter.attempt(most, Shortfall::TakeNearest))
        .expect("there is always a nearest candidate");
    // A slow clip wants keys further apart than the coarsest rate, which fewer intervals give.
    while best.could_be_coarser() {
        match fitter.attempt(best.intervals.div_ceil(2), Shortfall::GiveUp) {
            Some(coarser) if coarser.bytes() < best.bytes() => best = coarser,
            _ => break,
        }
    }
    best.into_clip()
}

/// Rough tracks for a clip that is played from pieces, as [`TrackClip::pieces`] needs them.
pub(super) fn outline(source: Source, allowed: f32) -> TrackClip {
    let mut fitter = Fitter::new(source, 1, PIECED_INTERVALS, allowed);
    fitter.finest_rate = OUTLINE_RATE;
    let attempt = fitter.attempt(PIECED_INTERVALS, Shortfall::TakeNearest);
    (attempt.expect("there is always a nearest candidate")).into_clip()
}

/// Slowly finds tracks that are a little smaller than [`fit`]'s, which had `intervals`.
///
/// The rates are far apart, and fewer intervals give those between. They can also put keys back
/// where a resampled clip had its own.
pub(super) fn search(
    source: Source,
    per_frame: usize,
    intervals: u16,
    allowed: f32,
) -> Option<TrackClip> {
    let [fewest, most] = SEARCHED_COUNTS;
    let tries = (SEARCHED_FRAMES / source.clip.frame_count).clamp(fewest, most);
    let count =
        |step: usize| (f32::from(intervals) * (-(step as f32) / tries as f32).exp2()).ceil() as u16;
    let mut counts: Vec<u16> = (0..tries).map(count).collect();
    counts.dedup();
    let attempt = |count: u16| {
        let fitter = Fitter::new(source, per_frame, count, allowed);
        Some((fitter.attempt(count, Shortfall::GiveUp)?, fitter))
    };
    let attempts: Vec<_> = counts.into_iter().filter_map(attempt).collect();
    let least = attempts.iter().map(|(attempt, _)| attempt.bytes()).min()?;
    (attempts.into_iter())
        .filter(|(attempt, _)| attempt.bytes() as f32 <= least as f32 * PROMISING)
        .map(|(attempt, fitter)| fitter.traded(attempt))
        .min_by_key(Attempt::bytes)
        .map(Attempt::into_clip)
}

struct Fitter<'a> {
    source: Source<'a>,
    targets: Targets<'a>,
    allowed: f32,
    finest_rate: u8,
}

impl<'a> Fitter<'a> {
    fn new(source: Source<'a>, per_frame: usize, intervals: u16, allowed: f32) -> Self {
        let mut phases = source.phases(per_frame, 24 * per_frame);
        if phases.len() > 1 {
            // A blend turns a corner at a key, and is often furthest out there.
            let steps = RATE_STEPS.into_iter().chain(HALVED_STEPS);
            phases.extend(steps.flat_map(|step| fixed::even_phases(intervals.div_ceil(step))));
            phases.sort_unstable();
            phases.dedup_by(|later, kept| *later - *kept <= 2);
        }
        Self {
            source,
            targets: Targets::new(source, phases),
            allowed,
            finest_rate: 0,
        }
    }

    /// Parents first, each joint takes the cheapest tracks that its usual share allows.
    fn attempt(&self, intervals: u16, shortfall: Shortfall) -> Option<Attempt> {
        let phases = &self.targets.phases;
        let rates = (self.finest_rate..RATE_STEPS.len() as u8)
            .rev()
            .filter(|_| phases.len() > 1);
        let settings = FitSettings {
            grids: rates
                .map(|rate| Grid::new(intervals, rate, phases))
                .collect(),
            allowed: self.allowed,
            shortfall,
        };
        let mut joints = Vec::new();
        for (index, joint) in self.source.mesh.skeleton.joints.iter().enumerate() {
            let parent = joint.parent.map(|parent| &joints[parent]);
            joints.push(self.targets.fit(index, parent, 1.0, &settings)?);
        }
        Some(Attempt {
            intervals,
            settings,
            joints,
        })
    }

    /// Moves error between each joint and those below it, wherever that saves bytes.
    fn traded(&self, mut attempt: Attempt) -> Attempt {
        for top in (0..attempt.joints.len()).filter(|&top| self.targets.has_children(top)) {
            for slack in SLACKS {
                for (index, joint) in self.trade(&attempt, top, slack).unwrap_or_default() {
                    attempt.joints[index] = joint;
                }
            }
        }
        attempt
    }

    /// A joint with another slack and all below it fitted anew, if they are smaller.
    fn trade(
        &self,
        attempt: &Attempt,
        top: usize,
        slack: f32,
    ) -> Option<BTreeMap<usize, FittedJoint>> {
        let (joints, old) = (&self.source.mesh.skeleton.joints, &attempt.joints);
        let parent = joints[top].parent.map(|parent| &old[parent]);
        let first = self.targets.fit(top, parent, slack, &attempt.settings)?;
        if first.bytes == old[top].bytes {
            return None;
        }
        let mut new = BTreeMap::from([(top, first)]);
        for (index, joint) in joints.iter().enumerate().skip(top + 1) {
            if let Some(parent) = joint.parent.and_then(|parent| new.get(&parent)) {
                let fitted =
                    self.targets
                        .fit(index, Some(parent), old[index].slack, &attempt.settings)?;
                new.insert(index, fitted);
            }
        }
        let before: usize = new.keys().map(|&index| old[index].bytes).sum();
        (new.values().map(|joint| joint.bytes).sum::<usize>() < before).then_some(new)
    }
}

impl Attempt {
    fn bytes(&self) -> usize {
        self.joints.iter().map(|joint| joint.bytes).sum()
    }

    fn could_be_coarser(&self) -> bool {
        let rates = || self.joints.iter().flat_map(|joint| rates(&joint.tracks));
        self.intervals > 16
            && rates().min() > Some(0)
            && rates().max() >= Some(COARSEST_TRANSLATION)
            && !self.joints.iter().any(|joint| joint.falls_short)
    }

    fn into_clip(self) -> TrackClip {
        TrackClip {
            pieces: None,
            intervals: self.intervals,
            bones: self.joints.into_iter().map(|joint| joint.tracks).collect(),
        }
    }
}

/// The rate of each keyed track.
pub fn rates(bone: &BoneTracks) -> impl Iterator<Item = u8> + use<> {
    let rotation = match bone.rotation {
        RotationTrack::Keyed { rate, .. } | RotationTrack::WideKeyed { rate, .. } => Some(rate),
        _ => None,
    };
    let translation = match bone.translation {
        TranslationTrack::Keyed { rate, .. } => Some(rate),
        _ => None,
    };
    rotation.into_iter().chain(translation)
}
