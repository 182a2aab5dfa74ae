//! Picks a few of a model's many clips, from whose bytes those of all can be estimated.
//!
//! The search for an error that fits the budget compresses clips a dozen times over. On a sample
//! that costs less than compressing them all once.

use std::collections::HashMap;

use crate::scene::Clip;

/// A sample has about this many bones times frames, and at least this many clips.
const SAMPLED_WORK: usize = 60_000;
const FEWEST_CLIPS: usize = 8;
/// A clip's first key and its header take as many bytes as this many frames do.
const FRAMES_OF_OVERHEAD: usize = 24;

/// Clips to compress, each with how many clips like it it stands for.
pub struct Sample(pub Vec<(usize, f32)>);

impl Sample {
    /// `None` if it would not be much less work than all the clips. `originals` is as
    /// [`originals`] gives it.
    pub fn of(clips: &[Clip], originals: &[usize], bones: usize) -> Option<Self> {
        let size = |clip: usize| (clips[clip].frame_count + FRAMES_OF_OVERHEAD) as f32;
        let mut by_length =
            Vec::from_iter((0..clips.len()).filter(|&clip| originals[clip] == clip));
        by_length.sort_by_key(|&clip| clips[clip].frame_count);
        let distinct = || by_length.iter().copied();
        let total: f32 = distinct().map(size).sum();
        let chance = |clip: usize, rate: f32| (size(clip) * rate).min(1.0);
        let work = |rate: f32| -> f32 { distinct().map(|at| chance(at, rate) * size(at)).sum() };
        let rates =
            std::iter::successors(Some(FEWEST_CLIPS as f32 / total), |rate| Some(rate * 1.2));
        let wanted = (SAMPLED_WORK as f32 / bones.max(1) as f32).min(total / 2.0);
        let rate = rates.take(100).find(|&rate| work(rate) >= wanted)?;
        if work(rate) >= total / 2.0 {
            return None;
        }

        // Each stands for a group of about its length. That gets both the number of clips right, which
        // decides the bytes at a large error, and the number of frames, which does at a small one.
        let mut carried = 0.0;
        let groups = by_length.split_inclusive(|&clip| {
            carried += chance(clip, rate);
            let is_full = carried >= 1.0;
            if is_full {
                carried = 0.0;
            }
            is_full
        });
        let middle = |group: &[usize]| {
            let clip = group[group.len() / 2];
            let all: f32 = group.iter().copied().map(size).sum();
            (clip, (all / size(clip)).max(1.0))
        };
        Some(Self(groups.map(middle).collect()))
    }
}

/// For each clip, the first that moves the bones just as it does. Games give one motion many names.
pub fn originals(clips: &[Clip]) -> Vec<usize> {
    let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
    let original = |(index, clip): (usize, &Clip)| {
        let middle = clip
            .bones
            .iter()
            .map(|bone| bone.frame(clip.frame_count / 2));
        let digest: f32 = middle.map(|local| local.rotation.x).sum();
        let earlier = alike
            .entry((clip.frame_count, clip.looping, digest.to_bits()))
            .or_default();
        // Morphs take a share of the error, so the bones' keys depend on them.
        let is_same = |&other: &usize| {
            clips[other].bones == clip.bones
                && clips[other].meshes.is_empty()
                && clip.meshes.is_empty()
        };
        earlier.iter().copied().find(is_same).unwrap_or_else(|| {
            earlier.push(index);
            index
        })
    };
    clips.iter().enumerate().map(original).collect()
}
