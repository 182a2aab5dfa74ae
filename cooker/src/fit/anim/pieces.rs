//! Stores a clip that one set of tracks cannot follow as consecutive pieces, each with its own.

use hmd8::format::tracks::PIECE_FRAMES;
use rayon::prelude::*;

use super::{ClipGoal, Source, tracks};
use crate::cooked::{Keys, Pieces, TrackClip};
use crate::fit::FitError;
use crate::scene::{Channel, Clip};

/// The error of the whole clip's tracks, in percent, which only readers that lack pieces play.
const OUTLINE_ERROR: f32 = 10.0;
/// A phase falls on a slightly different moment in a piece, which takes the rest of the error.
const SHARES: [f32; 2] = [0.95, 0.7];

impl Source<'_> {
    /// Whether pieces could have keys closer together than the whole clip can.
    pub(super) fn gains_from_pieces(&self, goal: ClipGoal) -> bool {
        let frames = self.clip.frame_count - 1;
        !goal.plain && frames >= 2 * usize::from(PIECE_FRAMES) && u16::try_from(frames).is_ok()
    }

    /// The keys, and their error. Both it and `allowed` are in stored units.
    pub(super) fn compress_in_pieces(
        self,
        goal: ClipGoal,
        allowed: f32,
    ) -> Result<(Keys, f32), FitError> {
        let frames = self.clip.frame_count - 1;
        let outline = tracks::outline(self, allowed.max(OUTLINE_ERROR * self.percent()));
        let within = |share: f32| -> Result<_, FitError> {
            let piece = |first: usize| {
                let clip = &slice(
                    self.clip,
                    first,
                    frames.min(first + usize::from(PIECE_FRAMES)),
                );
                Source { clip, ..self }.compress(goal, allowed * share)
            };
            let firsts = (0..frames).into_par_iter().step_by(PIECE_FRAMES.into());
            let fitted: Vec<(Keys, f32)> = firsts.map(piece).collect::<Result<_, _>>()?;
            let worst = fitted.iter().map(|piece| piece.1).fold(0.0, f32::max);
            let clips = fitted.into_iter().filter_map(|(keys, _)| match keys {
                Keys::Tracks(tracks) => Some(tracks),
                Keys::Palette(_) => None,
            });
            let keys = Keys::Tracks(TrackClip {
                pieces: Some(Pieces {
                    frames: frames as u16,
                    clips: clips.collect(),
                }),
                ..outline.clone()
            });
            let error = self.measure(&keys, goal, 3)?.max(worst);
            Ok((keys, error, worst <= allowed))
        };
        let (keys, error, can_do_better) = within(SHARES[0])?;
        if error > self.accepted(allowed) && can_do_better {
            let (finer, less, _) = within(SHARES[1])?;
            if less < error {
                return Ok((finer, less));
            }
        }
        Ok((keys, error))
    }
}

/// The bones from one frame to another, as a clip that plays once.
fn slice(clip: &Clip, first: usize, last: usize) -> Clip {
    let channel = |channel: &Channel<_>| {
        Channel::from_frames((first..=last).map(|frame| channel.frame(frame)))
    };
    Clip {
        name: clip.name.clone(),
        seconds: clip.seconds * (last - first) as f32 / (clip.frame_count - 1) as f32,
        frame_count: last - first + 1,
        looping: false,
        bones: clip.bones.iter().map(channel).collect(),
        meshes: Vec::new(),
        events: Vec::new(),
        root_motion: None,
    }
}
