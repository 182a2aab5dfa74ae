//! Resamples animation whose keys lie at any times into evenly spaced frames.

use std::collections::BTreeSet;
use std::path::Path;

use glam::{Mat4, Quat, Vec3};

use super::details::ClipSummary;
use super::error::{ImportError, ImportErrorKind, Result};
use super::options::ImportOptions;
use crate::scene::{Channel, Clip, MeshTrack, Transform};

const DEFAULT_RATE: f32 = 30.0;
/// The rates at which keys are taken to be the frames that they were made on.
const OWN_RATES: [f32; 2] = [20.0, 60.0];

/// Describes a clip, choosing its frames so that they fall on its keys if they can.
pub fn summary(
    name: String,
    seconds: f32,
    key_times: impl Iterator<Item = f32>,
    options: &ImportOptions,
    path: &Path,
) -> Result<ClipSummary> {
    let intervals = match options.sample_rate {
        Some(rate @ 1.0..=240.0) => (seconds * rate).round() as usize,
        Some(rate) => {
            return Err(ImportError::new(
                ImportErrorKind::BadOption,
                path,
                format!("--sample-rate is {rate}, but must lie between 1 and 240"),
            ));
        }
        None => {
            own_intervals(seconds, key_times).unwrap_or((seconds * DEFAULT_RATE).round() as usize)
        }
    };
    let frames = if seconds > 0.0 {
        intervals.max(1).saturating_add(1)
    } else {
        1
    };
    Ok(ClipSummary {
        name,
        frames,
        seconds,
        looping: None,
        notes: Vec::new(),
    })
}

/// Samples a clip more finely so that its step keys, which the runtime must blend across, take less
/// than a video frame. Returns whether the clip is short enough for that.
pub fn sharpen_steps(clip: &mut ClipSummary, options: &ImportOptions) -> bool {
    const SHARP_RATE: f32 = 120.0;
    /// What the format holds without resampling.
    const MOST_INTERVALS: usize = 511;
    let intervals = clip.frames - 1;
    if intervals == 0 || options.sample_rate.is_some() {
        return true;
    }
    let wanted = (clip.seconds * SHARP_RATE / intervals as f32 - 0.01).ceil() as usize;
    let factor = wanted.min(MOST_INTERVALS / intervals).max(1);
    clip.frames = intervals * factor + 1;
    (intervals * factor) as f32 >= clip.seconds * SHARP_RATE * 0.49
}

/// What [`sharpen_steps`] loses where it fails, for a warning.
pub const BLENDED_STEPS: &str = "the suddenness of step keys in clips over 8 s long";

fn own_intervals(seconds: f32, key_times: impl Iterator<Item = f32>) -> Option<usize> {
    const LONGEST_SECONDS: f32 = 60.0;
    const STEPS_PER_SECOND: f32 = 4800.0;
    let steps: BTreeSet<u32> = key_times
        .map(|time| (time.min(seconds) * STEPS_PER_SECOND).round() as u32)
        .collect();
    let [fewest, most] = OWN_RATES.map(|rate| (seconds * rate).round() as usize);
    let mut candidates = (fewest.max(1)..=most).take_while(|_| seconds <= LONGEST_SECONDS);
    candidates.find(|&intervals| {
        let mut frames = steps
            .iter()
            .map(|&step| step as f32 / STEPS_PER_SECOND / seconds * intervals as f32);
        frames.all(|frame| (frame - frame.round()).abs() < 0.02)
    })
}

/// The time of each frame, in seconds.
pub fn frame_times(clip: &ClipSummary) -> Vec<f32> {
    (0..clip.frames)
        .map(|frame| clip.seconds * (frame as f32 / (clip.frames - 1).max(1) as f32))
        .collect()
}

/// The keys on either side of a time, and how far it is towards the second. The ends hold.
pub fn between<T>(keys: &[T], time_of: impl Fn(&T) -> f32, time: f32) -> (usize, usize, f32) {
    // A frame that rounding puts just before a key is on it.
    let next = keys.partition_point(|key| time_of(key) <= time + 1e-5);
    let (first, second) = (next.saturating_sub(1), next.min(keys.len() - 1));
    let (start, end) = (time_of(&keys[first]), time_of(&keys[second]));
    (
        first,
        second,
        if end > start && time - start > 1e-5 {
            (time - start) / (end - start)
        } else {
            0.0
        },
    )
}

/// Makes a clip of sampled frames.
pub fn clip(summary: &ClipSummary, bones: Vec<Channel<Transform>>, meshes: Vec<MeshTrack>) -> Clip {
    Clip {
        name: summary.name.clone(),
        seconds: summary.seconds,
        frame_count: summary.frames,
        looping: seems_to_loop(&summary.name, &bones),
        bones,
        meshes,
        events: Vec::new(),
        root_motion: None,
    }
}

/// Guesses whether a clip loops, in a format that does not say: it does if it ends about where
/// it began, unless it is named as something that happens once.
pub fn seems_to_loop(name: &str, bones: &[Channel<Transform>]) -> bool {
    const ONCE: [&str; 9] = [
        "attack", "death", "die", "fire", "hit", "jump", "kick", "punch", "shoot",
    ];
    let name = name.to_lowercase();
    if name.contains("loop") || name.contains("cycle") {
        return true;
    }
    let measures: [fn(&Transform, &Transform) -> f32; 3] = [
        |a, b| a.rotation.angle_between(b.rotation),
        |a, b| a.translation.distance(b.translation),
        |a, b| a.scale.distance(b.scale),
    ];
    // The step from the last frame to the first must be like one that the clip takes anyway.
    let closes = measures.iter().all(|measure| {
        let steps = bones
            .iter()
            .flat_map(|bone| bone.0.windows(2))
            .map(|pair| measure(&pair[0], &pair[1]));
        let gaps = bones
            .iter()
            .map(|bone| measure(&bone.frame(0), &bone.frame(usize::MAX)));
        gaps.fold(0.0, f32::max) <= 1.5 * steps.fold(0.0, f32::max) + 2e-3
    });
    closes
        && !name
            .split(|c: char| !c.is_alphabetic())
            .any(|word| ONCE.iter().any(|once| word.starts_with(once)))
}

/// A stored quaternion at unit length. Exporters write zeros for no rotation.
pub fn rotation(stored: [f32; 4]) -> Quat {
    if stored == [0.0; 4] {
        Quat::IDENTITY
    } else {
        Quat::from_array(stored).normalize()
    }
}

/// Splits a matrix into its parts. One that flattens space has no rotation to speak of.
pub fn decompose(columns: &[f32; 16]) -> Transform {
    let matrix = Mat4::from_cols_array(columns);
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let is_flat = scale.cmpeq(Vec3::ZERO).any();
    Transform {
        translation,
        rotation: if is_flat {
            Quat::IDENTITY
        } else {
            rotation.normalize()
        },
        scale,
    }
}
