//! Compresses one clip for several models, so that it keeps its error on each.

use super::{ClipGoal, FittedClip, Source, extras, fit_clip};
use crate::cooked;
use crate::encode::clip_bytes;
use crate::fit::{FitError, FittedMesh, Sharer};

/// Models of other proportions can be further out than the owner, and the clip is then fitted again.
const TRIES: usize = 4;
/// How many times in each of the source's frames the error is measured.
const LOOKS: usize = 4;

/// Fits the clips of models that have one [`SharedRig`](crate::fit::SharedRig).
pub struct SharedClips<'a> {
    /// The owner is first.
    sharers: Vec<Sharer<'a>>,
    all: FittedMesh,
}

impl<'a> SharedClips<'a> {
    pub fn new(sharers: Vec<Sharer<'a>>) -> Self {
        Self {
            all: FittedMesh::standing_for(&sharers),
            sharers,
        }
    }

    /// The clip as each model has it: the same keys, with its own timeline and its own error.
    pub fn fit(&self, index: usize, goal: ClipGoal) -> Result<Vec<FittedClip>, FitError> {
        let worst = |fitted: &[FittedClip]| fitted.iter().map(|own| own.error).fold(0.0, f32::max);
        let (mut aim, mut best) = (goal.error, self.fit_once(index, goal, goal.error)?);
        let mut error = worst(&best);
        for _ in 1..TRIES {
            if error <= goal.error {
                break;
            }
            aim *= (0.95 * goal.error / error).max(0.5);
            let tried = self.fit_once(index, goal, aim)?;
            error = worst(&tried);
            // Bones that scale, for one, keep their error however finely the rest are stored.
            if error < worst(&best) * 0.98 || error <= goal.error {
                best = tried;
            }
        }
        Ok(best)
    }

    fn fit_once(
        &self,
        index: usize,
        goal: ClipGoal,
        aim: f32,
    ) -> Result<Vec<FittedClip>, FitError> {
        let finer = ClipGoal { error: aim, ..goal };
        let keys = fit_clip(self.sharers[0].prepared, &self.all, index, finer)?
            .clip
            .keys;
        let own = |sharer: &Sharer| {
            let source = Source::new(sharer.prepared, sharer.mesh, index);
            let (morph_tracks, morph_error, _) = source.morphs(finer);
            let error = (source.measure(&keys, goal, LOOKS)? + morph_error) / source.percent();
            let clip = cooked::Clip {
                morph_tracks,
                ..extras::complete(source, keys.clone(), false, goal.error * source.percent())
            };
            Ok(FittedClip {
                bytes: clip_bytes(&clip, false),
                error,
                clip,
            })
        };
        self.sharers.iter().map(own).collect()
    }
}
