//! Samples animations.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{Quat, Vec3};

use super::document::{self, Animation};
use super::file::File;
use super::nodes::Skeleton;
use crate::import::context::Context;
use crate::import::details::ClipSummary;
use crate::import::error::Result;
use crate::import::{keyed, limits, select};
use crate::scene::{Channel, Clip, MeshTrack, Transform};
use crate::text;

/// For each node with a mesh, that mesh's index and the morph weights already in its positions.
pub type Morphed = HashMap<usize, (usize, Vec<f32>)>;

/// Every animation's summary, and the chosen ones as clips.
pub fn read(
    file: &File,
    skeleton: &Skeleton,
    morphed: &Morphed,
    context: &mut Context,
) -> Result<(Vec<ClipSummary>, Vec<Clip>)> {
    let animations = &file.document.animations;
    limits::CLIPS.check(animations.len(), &file.path)?;
    // Counted first, because any number of animations may share their keys.
    let mut keys = limits::Tally::new(limits::KEYS);
    for input in animations.iter().flat_map(inputs) {
        let accessor = file.get(&file.document.accessors, input, "accessor")?;
        keys.add(accessor.count, &file.path)?;
    }
    let listed = animations
        .iter()
        .map(|animation| summary(file, animation, context))
        .collect::<Result<Vec<_>>>()?;
    let (mut known, starts): (Vec<_>, Vec<_>) = listed.into_iter().unzip();
    select::name_apart(&mut known);

    let chosen = context.choose_clips(&known, skeleton.bones.len(), &file.path)?;
    let weights: usize = morphed.values().map(|(_, weights)| weights.len()).sum();
    for &index in &chosen {
        let frames = known[index].frames;
        let channels = animations[index].channels.len();
        // A bone has up to three channels.
        let moved = channels.min(skeleton.bones.len()).max(channels / 3);
        context.poses.add(
            skeleton.bones.len() + frames * (moved + weights),
            &file.path,
        )?;
    }
    let sampler = Sampler {
        file,
        skeleton,
        morphed,
    };
    let clips = chosen
        .iter()
        .map(|&index| sampler.clip(&animations[index], &known[index], starts[index], context));
    let clips = clips.collect::<Result<_>>()?;
    Ok((known, clips))
}

/// The accessors of its key times.
fn inputs(animation: &Animation) -> BTreeSet<usize> {
    animation.samplers.iter().map(|curve| curve.input).collect()
}

/// Also returns when the animation starts: Blender's begin at frame 1.
fn summary(
    file: &File,
    animation: &Animation,
    context: &mut Context,
) -> Result<(ClipSummary, f32)> {
    let mut times = Vec::new();
    for input in inputs(animation) {
        let keys = file.rows(input)?.values;
        if !(keys.is_sorted() && keys.iter().all(|time| time.abs() < limits::MAGNITUDE)) {
            return Err(file.damaged(format!(
                "the key times in accessor {input} are out of order"
            )));
        }
        times.extend(keys);
    }
    let [start, end] =
        [f32::min, f32::max].map(|pick| times.iter().copied().reduce(pick).unwrap_or(0.0));
    let mut summary = keyed::summary(
        text::name(&animation.name),
        end - start,
        times.iter().map(|time| time - start),
        context.options,
        &file.path,
    )?;
    if has_steps(
        file,
        animation,
        summary.seconds / summary.frames.max(2).saturating_sub(1) as f32,
    )? {
        let is_sharp = keyed::sharpen_steps(&mut summary, context.options);
        context.leave_out(keyed::BLENDED_STEPS, !is_sharp);
    }
    Ok((summary, start))
}

/// Whether some value is held for longer than a frame, and then jumps.
fn has_steps(file: &File, animation: &Animation, frame_seconds: f32) -> Result<bool> {
    let stepped = animation
        .samplers
        .iter()
        .filter(|curve| curve.interpolation == "STEP");
    for (input, output) in BTreeSet::from_iter(stepped.map(|curve| (curve.input, curve.output))) {
        let (times, values) = (file.rows(input)?.values, file.rows(output)?.values);
        let keys = Vec::from_iter(
            times
                .iter()
                .zip(values.chunks((values.len() / times.len().max(1)).max(1))),
        );
        let mut since = times.first().copied().unwrap_or(0.0);
        for pair in keys.windows(2) {
            let ((_, before), (&time, after)) = (pair[0], pair[1]);
            if before.iter().zip(after).any(|(a, b)| (a - b).abs() > 1e-3)
                && time - std::mem::replace(&mut since, time) > 1.5 * frame_seconds
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

struct Sampler<'a> {
    file: &'a File,
    skeleton: &'a Skeleton,
    morphed: &'a Morphed,
}

impl Sampler<'_> {
    fn clip(
        &self,
        animation: &Animation,
        summary: &ClipSummary,
        start: f32,
        context: &mut Context,
    ) -> Result<Clip> {
        let Self {
            file,
            skeleton,
            morphed,
        } = *self;
        let times = Vec::from_iter(
            keyed::frame_times(summary)
                .into_iter()
                .map(|time| start + time),
        );
        let mut bones: Vec<Vec<Transform>> =
            skeleton.bones.iter().map(|bone| vec![bone.rest]).collect();
        let mut meshes = BTreeMap::new();
        for channel in &animation.channels {
            let stored = file.get(&animation.samplers, channel.sampler, "animation sampler")?;
            let Some((node, path @ ("translation" | "rotation" | "scale" | "weights"))) =
                channel.target.node_and_path()
            else {
                context.leave_out(
                    "animated materials, cameras, lights and node visibility",
                    true,
                );
                continue;
            };
            if path == "weights" {
                let Some((mesh, defaults)) = morphed
                    .get(&node)
                    .filter(|(_, defaults)| !defaults.is_empty())
                else {
                    continue;
                };
                if meshes.contains_key(mesh) {
                    return Err(file.damaged(format!(
                        "\"{}\" animates the weights of node {node} twice",
                        summary.name
                    )));
                }
                let curve = Curve::read(file, stored, defaults.len())?;
                let weights = defaults.iter().enumerate().map(|(morph, default)| {
                    Channel::from_frames(times.iter().map(|&time| curve.at(time, morph) - default))
                });
                meshes.insert(
                    *mesh,
                    MeshTrack {
                        uv_offset: None,
                        mesh: *mesh,
                        visible: Channel(vec![true]),
                        morph_weights: weights.collect(),
                    },
                );
                continue;
            }
            let curve = Curve::read(file, stored, if path == "rotation" { 4 } else { 3 })?;
            let track = &mut bones[skeleton.bone(file, node)?];
            track.resize(times.len(), track[0]);
            for (frame, &time) in track.iter_mut().zip(&times) {
                let vector = || Vec3::from([0, 1, 2].map(|axis| curve.at(time, axis)));
                match path {
                    "translation" => frame.translation = vector(),
                    "scale" => frame.scale = vector(),
                    _ => frame.rotation = curve.rotation_at(time),
                }
            }
        }
        let bones: Vec<_> = bones.into_iter().map(Channel::from_frames).collect();
        Ok(keyed::clip(summary, bones, meshes.into_values().collect()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// Each key holds the tangent before it, its value and the tangent after it.
    Cubic,
}

struct Curve {
    times: Vec<f32>,
    values: Vec<f32>,
    width: usize,
    interpolation: Interpolation,
}

impl Curve {
    fn read(file: &File, stored: &document::Curve, width: usize) -> Result<Self> {
        let (interpolation, per_key) = match stored.interpolation.as_str() {
            "STEP" => (Interpolation::Step, width),
            "CUBICSPLINE" => (Interpolation::Cubic, 3 * width),
            _ => (Interpolation::Linear, width),
        };
        let (times, values) = (
            file.rows(stored.input)?.values,
            file.rows(stored.output)?.values,
        );
        if times.is_empty() || values.len() != times.len() * per_key {
            return Err(file.damaged(format!(
                "accessor {} does not hold a value for each of {} keys",
                stored.output,
                times.len()
            )));
        }
        Ok(Self {
            times,
            values,
            width,
            interpolation,
        })
    }

    fn at(&self, time: f32, column: usize) -> f32 {
        let (first, second, t) = keyed::between(&self.times, |&time| time, time);
        let value = |row: usize| self.values[row * self.width + column];
        match self.interpolation {
            Interpolation::Step => value(first),
            Interpolation::Linear => value(first) + (value(second) - value(first)) * t,
            Interpolation::Cubic => {
                let span = self.times[second] - self.times[first];
                let (from, to) = (value(3 * first + 1), value(3 * second + 1));
                let (leaving, arriving) = (value(3 * first + 2) * span, value(3 * second) * span);
                from + (to - from) * t * t * (3.0 - 2.0 * t)
                    + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
            }
        }
    }

    fn rotation_at(&self, time: f32) -> Quat {
        if self.interpolation != Interpolation::Linear {
            return keyed::rotation([0, 1, 2, 3].map(|column| self.at(time, column)));
        }
        let (first, second, t) = keyed::between(&self.times, |&time| time, time);
        let [from, to] = [first, second].map(|key| keyed::rotation(self.values.as_chunks().0[key]));
        if from == to {
            from
        } else {
            from.slerp(to, t).normalize()
        }
    }
}
