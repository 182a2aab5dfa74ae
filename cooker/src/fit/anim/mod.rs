//! Compresses one clip as far as its error allows, as bone palettes or as tracks.

mod candidate;
mod curves;
mod extras;
mod joints;
mod palette;
mod pieces;
mod replay;
mod shared;
mod stored;
mod tracks;
mod widths;

use glam::Affine3A;
use hmd8::format::tracks::MAX_INTERVALS;

pub use self::shared::SharedClips;
use super::prepared::{Node, PreparedScene};
use super::{AnimKind, FitError, FittedMesh, fixed};
use crate::cooked::{self, Keys};
use crate::encode::clip_bytes;
use crate::scene::Clip;

/// A result is accepted if it is within this share of the allowed error, less [`NOISE`]. The margin
/// covers the moments between those that are checked.
const ACCEPT: f32 = 0.985;
/// The decoder's own rounding, in percent of the model's size.
const NOISE: f32 = 0.012;
/// Fitting aims at this share of the accepted error.
const AIM: f32 = 0.95;
/// The aim is also at most this share of the clip's largest motion, so that a subtle clip still moves.
const SHARE_OF_MOTION: f32 = 0.15;
/// Below this percentage, what tracks miss by is mostly the decoder's rounding.
const LUCK: f32 = 0.4;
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

/// A source clip as a mesh sees it.
#[derive(Clone, Copy)]
struct Source<'a> {
    prepared: &'a PreparedScene,
    mesh: &'a FittedMesh,
    index: usize,
    clip: &'a Clip,
}

impl<'a> Source<'a> {
    fn new(prepared: &'a PreparedScene, mesh: &'a FittedMesh, index: usize) -> Self {
        let clip = &prepared.scene.clips[index];
        Self {
            prepared,
            mesh,
            index,
            clip,
        }
    }

    /// The morph tracks and their error, and what that leaves of the goal's for the bones.
    fn morphs(self, goal: ClipGoal) -> (Vec<cooked::MorphTrack>, f32, f32) {
        let allowed = goal.error * self.percent();
        let (tracks, error) = extras::morph_tracks(self, allowed * 0.25);
        (tracks, error, (allowed - error).max(allowed * 0.25))
    }

    /// A number of equal steps that land on the source's frames: at least `per_frame` for each,
    /// and `least` in all.
    fn steps(&self, per_frame: usize, least: usize) -> usize {
        let intervals = self.clip.frame_count - 1;
        (intervals * per_frame.max(least.div_ceil(intervals.max(1)))).min(u16::MAX.into())
    }

    /// The phases of those [`steps`](Self::steps).
    fn phases(&self, per_frame: usize, least: usize) -> Vec<u16> {
        let steps = self.steps(per_frame, least);
        if steps == 0 {
            return vec![0];
        }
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
        self.prepared.size * self.mesh.units_per_inch / 100.0
    }

    /// Where nodes are at a phase from 0 to 1, in stored units.
    fn places(&self, nodes: impl Iterator<Item = Node>, phase: f32) -> Vec<Affine3A> {
        let rig = &self.prepared.rig;
        let pose = rig.pose(self.clip, phase);
        nodes
            .map(|node| self.in_units(rig.place(node, &pose)))
            .collect()
    }

    fn bones(&self, phase: f32) -> Vec<Affine3A> {
        self.places(self.mesh.skeleton.bones.iter().copied(), phase)
    }

    fn in_units(&self, place: Affine3A) -> Affine3A {
        Affine3A {
            translation: place.translation * self.mesh.units_per_inch,
            ..place
        }
    }

    /// A clip that only breathes would be within its error if it froze, so it is given less.
    fn first_aim(&self, allowed: f32) -> f32 {
        let first = self.bones(0.0);
        let moved = |step: u8| {
            let pose = self.bones(f32::from(step) / 13.0);
            let bones = self.mesh.probes.iter().zip(first.iter().zip(&pose));
            bones
                .map(|(probes, (a, b))| probes.miss(a, b))
                .fold(0.0, f32::max)
        };
        match (1..=13).map(moved).fold(0.0, f32::max).sqrt() {
            motion if motion < allowed * 0.1 => allowed,
            motion => (motion * SHARE_OF_MOTION).clamp(allowed * 0.25, allowed),
        }
    }

    fn accepted(&self, allowed: f32) -> f32 {
        allowed * ACCEPT - (NOISE * self.percent()).min(allowed * 0.1)
    }

    /// The keys, and their error. Both it and `allowed` are in stored units.
    fn compress(self, goal: ClipGoal, allowed: f32) -> Result<(Keys, f32), FitError> {
        let fit = |per_frame: usize, aim: f32| {
            let keys = match goal.kind {
                AnimKind::Palette => {
                    Keys::Palette(palette::Fitter::new(self, per_frame, goal.plain).fit(aim))
                }
                AnimKind::Tracks => Keys::Tracks(tracks::fit(self, per_frame, aim)),
            };
            self.measure(&keys, goal, per_frame * 2)
                .map(|error| (keys, error))
        };
        // Fitting looks at fewer points and moments than measuring does, and does not round as the
        // decoder does, so it can fall short. A wide miss means that the clip jerks between looks.
        let accepted = self.accepted(allowed);
        let (mut per_frame, mut aim) = (*LOOKS.start(), self.first_aim(accepted * AIM));
        let mut best = fit(per_frame, aim)?;
        let mut error = best.1;
        let can_cut = goal.kind == AnimKind::Tracks && self.gains_from_pieces(goal);
        let has_room = |per_frame: usize| {
            per_frame < *LOOKS.end()
                && self.clip.frame_count * per_frame <= 2 * usize::from(MAX_INTERVALS)
        };
        for attempt in 1..TRIES {
            if error <= accepted || (can_cut && error > accepted * 1.3) {
                break;
            }
            let looks_closer = has_room(per_frame) && (error > accepted * 1.15 || attempt > 1);
            let (looks, lowest) = if looks_closer { (2, 0.92) } else { (1, 0.7) };
            per_frame *= looks;
            aim = (aim + accepted * AIM - error).clamp(aim * lowest, aim * 0.95);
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
        if can_cut && best.1 > allowed {
            let pieces = self.compress_in_pieces(goal, allowed)?;
            if pieces.1 < best.1 {
                return Ok(pieces);
            }
        }
        // Near the decoder's rounding each try is luck. The finest tracks do not depend on the
        // goal, so an error that a refusal offers because of them is sure to be kept.
        if goal.kind == AnimKind::Tracks && allowed < best.1 && best.1 < LUCK * self.percent() {
            while has_room(per_frame) {
                per_frame *= 2;
            }
            return fit(per_frame, NOISE * self.percent());
        }
        Ok(best)
    }
}

pub fn fit_clip(
    prepared: &PreparedScene,
    mesh: &FittedMesh,
    index: usize,
    goal: ClipGoal,
) -> Result<FittedClip, FitError> {
    let source = Source::new(prepared, mesh, index);
    let percent = source.percent();
    let (morph_tracks, morph_error, for_bones) = source.morphs(goal);
    let (keys, error) = source.compress(goal, for_bones)?;
    let clip = cooked::Clip {
        morph_tracks,
        ..extras::complete(source, keys, goal.plain, goal.error * percent)
    };
    Ok(FittedClip {
        bytes: clip_bytes(&clip, goal.plain),
        error: (error + morph_error) / percent,
        clip,
    })
}

/// [`fit_clip`] for a clip that moves the bones just as an `original` does, and has no morphs.
pub fn copy_clip(
    prepared: &PreparedScene,
    mesh: &FittedMesh,
    index: usize,
    goal: ClipGoal,
    original: &FittedClip,
) -> FittedClip {
    let source = Source::new(prepared, mesh, index);
    let keys = original.clip.keys.clone();
    let clip = extras::complete(source, keys, goal.plain, goal.error * source.percent());
    FittedClip {
        bytes: clip_bytes(&clip, goal.plain),
        error: original.error,
        clip,
    }
}

/// What [`fit_clip`] gave for this goal, or tracks that keep it in fewer bytes. They are about a
/// twentieth smaller and take several times as long to find, so this is for a final fit.
pub fn polish_clip(
    prepared: &PreparedScene,
    mesh: &FittedMesh,
    index: usize,
    goal: ClipGoal,
    fitted: FittedClip,
) -> Result<FittedClip, FitError> {
    let source = Source::new(prepared, mesh, index);
    let Keys::Tracks(cooked::TrackClip {
        intervals,
        pieces: None,
        ..
    }) = fitted.clip.keys
    else {
        return Ok(fitted);
    };
    let (_, morph_error, for_bones) = source.morphs(goal);
    let accepted = source.accepted(for_bones);
    let aim = source.first_aim(accepted * AIM);
    for (per_frame, aim) in [(2, aim), (4, aim * 0.97)] {
        let Some(tracks) = tracks::search(source, per_frame, intervals, aim) else {
            break;
        };
        let clip = cooked::Clip {
            keys: Keys::Tracks(tracks),
            ..fitted.clip.clone()
        };
        let bytes = clip_bytes(&clip, goal.plain);
        if bytes >= fitted.bytes {
            break;
        }
        let error = source.measure(&clip.keys, goal, per_frame * 2)?;
        if error <= accepted {
            let error = (error + morph_error) / source.percent();
            return Ok(FittedClip { clip, error, bytes });
        }
    }
    Ok(fitted)
}

/// A fitted clip's error, without its morphs', at many more moments than fitting looked at.
#[cfg(test)]
pub fn closely_measured(
    prepared: &PreparedScene,
    mesh: &FittedMesh,
    index: usize,
    goal: ClipGoal,
    keys: &Keys,
) -> f32 {
    let source = Source::new(prepared, mesh, index);
    source.measure(keys, goal, 37).unwrap() / source.percent()
}

/// The longest clip that the format's own duration field holds, in seconds.
pub const LONGEST_PLAIN_CLIP: f32 = 51.1;
