//! What GoldSrc and Source models have in common: axes, Euler angles and run-length tracks.

use glam::{Quat, Vec3};

use super::error::Result;
use super::files::base_name;
use super::input::Input;
use crate::scene::{Handedness, Space};
use crate::text;

/// A unit is an inch, which makes a person 72 units tall.
pub const SPACE: Space = Space {
    up: Vec3::Z,
    forward: Vec3::X,
    handedness: Handedness::Right,
    metres_per_unit: 0.0254,
};

/// Turns about X, then Y, then Z.
pub fn from_euler(radians: Vec3) -> Quat {
    Quat::from_euler(glam::EulerRot::ZYX, radians.z, radians.y, radians.x)
}

/// The length of a clip. Compilers let a rate of 0 through, which the engine shows as a still.
pub fn seconds(frames: usize, fps: f32) -> f32 {
    let fps = if fps.is_finite() && fps >= 0.01 {
        fps
    } else {
        30.0
    };
    frames.saturating_sub(1) as f32 / fps
}

/// The name of a body group's option, from that of the file it was compiled from.
pub fn option_name(stored: &[u8]) -> String {
    let stored = text::stored_name(stored);
    let file = base_name(&stored);
    let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    if name.is_empty() { "blank" } else { name }.to_owned()
}

/// Decodes a track for each axis. An axis with no track is 0 throughout.
pub fn tracks(input: &Input, starts: [Option<usize>; 3], frames: usize) -> Result<Vec<Vec3>> {
    const WHAT: &str = "an animation track";
    let mut samples = vec![Vec3::ZERO; frames];
    for (axis, start) in starts.into_iter().enumerate() {
        let Some(mut at) = start else { continue };
        let mut frame = 0;
        let mut value = 0.0;
        while frame < frames {
            let [stored, span] = input.read::<[u8; 2]>(at, WHAT)?.map(usize::from);
            let mut values = input.slice(at + 2, stored * 2, WHAT)?.chunks_exact(2);
            // An empty run ends the track, and frames past a run's values repeat its last.
            let span = if span == 0 { frames } else { span };
            for sample in samples[frame..].iter_mut().take(span) {
                value = values.next().map_or(value, |bytes| {
                    i16::from_le_bytes([bytes[0], bytes[1]]).into()
                });
                sample[axis] = value;
            }
            frame += span;
            at += 2 + stored * 2;
        }
    }
    Ok(samples)
}

/// The two neighbours of a place along a row of `len` items, and how far it is towards the second.
pub fn neighbours(place: f32, len: usize) -> (usize, usize, f32) {
    let last = len - 1;
    let place = if place.is_nan() {
        0.0
    } else {
        place.clamp(0.0, last as f32)
    };
    let first = place as usize;
    (first, last.min(first + 1), place - first as f32)
}

/// The clip that a model stands in: the first that is named as an idle, else the first of all.
pub fn idle<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> Option<usize> {
    let rank = |name: &str| match name.to_lowercase() {
        name if name == "idle" => 0,
        name if name.starts_with("idle") => 1,
        name if name.contains("idle") && !name.contains("crouch") && !name.contains("sit") => 2,
        name if name.contains("ragdoll") || name.contains("ref") => 4,
        _ => 3,
    };
    names
        .min_by_key(|&(_, name)| rank(name))
        .map(|(index, _)| index)
}
