//! Compresses one clip until some vertex is about to move further than it may.

mod curves;
mod extras;
mod palette;
mod probes;
mod tracks;

use glam::Affine3A;
use hmd8::{Model, Phase};
use rayon::prelude::*;

pub use probes::Probes;

use super::subject::{Node, Subject};
use super::{AnimKind, Body, FitError, fixed};
use crate::cooked::{self, Keys};
use crate::encode::{EncodeOptions, clip_bytes, encode};
use crate::scene::Clip;

/// The share of the error that fitting aims at, and the share that the result may have. The rest
/// is for the moments between those that are looked at.
const AIM: f32 = 0.96;
const ACCEPT: f32 = 0.985;
const TRIES: usize = 4;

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
        (0..=steps)
            .map(|step| fixed::phase(step as f32 / steps as f32))
            .collect()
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

    /// Encodes the keys, plays them through the runtime, and returns the worst displacement.
    fn measure(&self, keys: &Keys, goal: ClipGoal) -> Result<f32, FitError> {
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
        let worst = self
            .phases(4, 96)
            .into_par_iter()
            .map_init(scratch, |scratch, phase| {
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
    let percent = subject.size * body.units_per_inch / 100.0;
    let allowed = goal.error * percent;
    let (morph_tracks, morph_error) = extras::morph_tracks(source, allowed * 0.25);
    let for_bones = (allowed - morph_error).max(allowed * 0.25);

    let fit: Box<dyn Fn(f32) -> Keys> = match goal.kind {
        AnimKind::Palette => {
            let fitter = palette::Fitter::new(source);
            Box::new(move |aim| Keys::Palette(fitter.fit(aim)))
        }
        AnimKind::Tracks => {
            let fitter = tracks::Fitter::new(source);
            Box::new(move |aim| Keys::Tracks(fitter.fit(aim)))
        }
    };
    // Fitting looks at fewer points and moments than measuring does, so it can fall short.
    let mut aim = for_bones * AIM;
    let mut keys = fit(aim);
    let mut error = source.measure(&keys, goal)?;
    for _ in 1..TRIES {
        if error <= for_bones * ACCEPT || error > for_bones * 2.0 {
            break;
        }
        aim *= (for_bones * AIM / error).min(0.95);
        let tighter = fit(aim);
        let reached = source.measure(&tighter, goal)?;
        if reached < error {
            (keys, error) = (tighter, reached);
        }
    }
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
