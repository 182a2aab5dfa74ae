//! Poses a model by one sequence as the engine does, with its blends and layers.

use super::animation::{self, Tracks};
use super::blend;
use super::file::LibraryFile;
use super::hierarchy::{self, Reparenting};
use super::library::{Library, SequenceId};
use super::parameters::Steering;
use super::records::{Layer, layer_flag, motion_flag};
use super::sequence::Sequence;
use crate::import::error::Result;
use crate::import::limits::{self, Tally};
use crate::scene::{Bone, Transform};

/// What a sequence is played with.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub library: &'a Library,
    pub steering: &'a Steering,
    /// Whether layers and bone weights apply.
    pub layered: bool,
}

/// A moment in the clip that is being baked.
#[derive(Clone, Copy)]
pub struct Clock {
    pub phase: f32,
    pub seconds: f32,
    pub looping: bool,
}

/// A sequence and its layers, decoded.
pub struct Playback<'a> {
    settings: Settings<'a>,
    file: &'a LibraryFile,
    sequence: &'a Sequence,
    seconds: f32,
    /// Empty if its animation is all zeros, which the engine skips.
    cells: Vec<DecodedCell>,
    layers: Vec<(&'a Layer, Playback<'a>)>,
}

struct DecodedCell {
    tracks: Tracks,
    reparentings: Vec<Reparenting>,
    weight: f32,
}

impl Clock {
    /// The cycle of a sequence that runs by the clock. In a loop it must come round a whole number
    /// of times, so one that is much longer than the loop holds still.
    fn cycle_of(self, seconds: f32) -> f32 {
        let cycles = if seconds > 0.0 {
            self.seconds / seconds
        } else {
            0.0
        };
        (self.phase * if self.looping { cycles.round() } else { cycles }).fract()
    }
}

impl<'a> Settings<'a> {
    /// Counts what playing a sequence for so many frames takes, so that too much is refused before
    /// any is done. `stack` has the sequences that it is a layer of.
    pub fn charge(
        self,
        id: SequenceId,
        frames: usize,
        stack: &mut Vec<SequenceId>,
        poses: &mut Tally,
    ) -> Result<()> {
        /// What visiting a sequence costs beside its poses.
        const OVERHEAD: usize = 64;
        let (file, sequence) = (&self.library.files[id.file], self.library.sequence(id));
        let path = &file.mdl.input.path;
        let frames =
            frames.max(limits::FRAMES.check(file.frame_count(sequence, self.steering), path)?);
        let bones = file.bone_map.len().max(file.mdl.bones.len());
        poses.add(OVERHEAD + sequence.layers.len(), path)?;
        for cell in sequence.posed_cells(&file.parameters, self.steering) {
            limits::FRAMES.check(file.frames(cell.animation), path)?;
            let reparentings = file.animations[cell.animation]
                .local_hierarchies
                .count
                .clamp(0, 256) as usize;
            poses.add(frames * (bones + reparentings * bones.min(64) / 4), path)?;
        }
        stack.push(id);
        for (_, target) in self.layers(id, stack) {
            self.charge(target, frames, stack, poses)?;
        }
        stack.pop();
        Ok(())
    }

    pub fn decode(self, id: SequenceId, stack: &mut Vec<SequenceId>) -> Result<Playback<'a>> {
        let (file, sequence) = (&self.library.files[id.file], self.library.sequence(id));
        let mut cells = sequence.posed_cells(&file.parameters, self.steering);
        let is_zero =
            |animation: usize| file.animations[animation].flags & motion_flag::ALL_ZERO != 0;
        // A whole pose of zeros that is played by itself leaves the bind pose, and not the idle.
        if matches!(cells[..], [only] if is_zero(only.animation))
            && (sequence.is_delta() || !stack.is_empty())
        {
            cells.clear();
        }
        let cells = cells.iter().map(|cell| {
            let record = &file.animations[cell.animation];
            Ok(DecodedCell {
                tracks: animation::decode(file, record, file.frames(cell.animation))?,
                reparentings: if self.layered {
                    hierarchy::read(file, record)?
                } else {
                    Vec::new()
                },
                weight: cell.weight,
            })
        });
        let cells = cells.collect::<Result<_>>()?;
        stack.push(id);
        let layers = self
            .layers(id, stack)
            .into_iter()
            .map(|(layer, target)| Ok((layer, self.decode(target, stack)?)));
        let layers = layers.collect::<Result<_>>()?;
        stack.pop();
        Ok(Playback {
            settings: self,
            file,
            sequence,
            seconds: file.seconds(sequence, self.steering),
            cells,
            layers,
        })
    }

    /// A sequence's layers, without any that would lead back to one being played.
    pub fn layers(self, id: SequenceId, stack: &[SequenceId]) -> Vec<(&'a Layer, SequenceId)> {
        if !self.layered || stack.len() > limits::NESTING {
            return Vec::new();
        }
        let layers = self.library.sequence(id).layers.iter();
        let targets = layers.filter_map(|layer| {
            Some((
                &**layer,
                self.library.layer_target(id.file, layer.sequence)?,
            ))
        });
        targets
            .filter(|(_, target)| !stack.contains(target))
            .collect()
    }
}

impl Playback<'_> {
    /// Blends an autoplay sequence into a pose, at the cycle that the clock gives it.
    pub fn autoplay(&self, pose: &mut [Transform], clock: Clock) {
        self.accumulate(pose, clock.cycle_of(self.seconds), 1.0, clock);
    }

    /// Blends the sequence into a pose, and then its layers.
    pub fn accumulate(&self, pose: &mut [Transform], cycle: f32, weight: f32, clock: Clock) {
        let layers = |local: bool| {
            (self.layers.iter())
                .filter(move |(layer, _)| (layer.flags & layer_flag::LOCAL != 0) == local)
        };
        let play = |(layer, playback): &(&Layer, Playback), pose: &mut [Transform], weight: f32| {
            if let Some((cycle, weight)) = playback.as_layer(layer, cycle, weight) {
                playback.accumulate(pose, cycle, weight.clamp(0.0, 1.0), clock);
            }
        };
        if !self.cells.is_empty() && weight > 0.0 {
            let weights = self.bone_weights();
            let mut own = self.own_pose(self.own_cycle(cycle, clock), &weights);
            if self.sequence.has(motion_flag::LOCAL) {
                layers(true).for_each(|layer| play(layer, &mut own, 1.0));
            }
            self.blend_in(
                pose,
                &own,
                &Vec::from_iter(weights.iter().map(|own| own * weight)),
            );
        }
        layers(false).for_each(|layer| play(layer, pose, weight));
    }

    fn bones(&self) -> &[Bone] {
        &self.settings.library.model().bones
    }

    /// For each bone of the model.
    fn bone_weights(&self) -> Vec<f32> {
        let weight = |bone| {
            if self.settings.layered {
                self.sequence.bone_weight(bone)
            } else {
                1.0
            }
        };
        self.file
            .bone_map
            .iter()
            .map(|bone| bone.map_or(0.0, weight))
            .collect()
    }

    fn own_cycle(&self, cycle: f32, clock: Clock) -> f32 {
        match () {
            () if !self.settings.layered => cycle,
            // A clip that is itself such a sequence keeps its closing frame.
            () if self.sequence.has(motion_flag::REAL_TIME) && self.seconds != clock.seconds => {
                clock.cycle_of(self.seconds)
            }
            () if self.sequence.has(motion_flag::CYCLE_POSE) => {
                let parameter = self.file.parameters.get(self.sequence.cycle_parameter);
                parameter.map_or(0.0, |parameter| parameter.share(self.settings.steering))
            }
            () => cycle,
        }
    }

    /// The blend of its animations. Bones that it has no weight on are in the bind pose.
    fn own_pose(&self, cycle: f32, weights: &[f32]) -> Vec<Transform> {
        let posed = self.cells.iter().map(|cell| {
            let needs_parents =
                !cell.reparentings.is_empty() || self.sequence.has(motion_flag::WORLD);
            let bone = |((bone, own), &weight): ((&Bone, &Option<usize>), &f32)| match own
                .filter(|_| weight > 0.0 || needs_parents)
            {
                Some(own) => blend::sample(
                    &cell.tracks[own],
                    cycle * (cell.tracks[own].len() - 1) as f32,
                ),
                None => bone.rest,
            };
            let mut pose = Vec::from_iter(
                self.bones()
                    .iter()
                    .zip(&self.file.bone_map)
                    .zip(weights)
                    .map(bone),
            );
            cell.reparentings
                .iter()
                .for_each(|held| held.apply(self.bones(), &mut pose, cycle));
            (pose, cell.weight)
        });
        let mixed = posed.reduce(|(mixed, sum), (next, weight)| {
            let bones = mixed
                .into_iter()
                .zip(next)
                .map(|(from, to)| blend::mix(from, to, weight / (sum + weight)));
            (bones.collect(), sum + weight)
        });
        mixed.map_or_else(Vec::new, |(pose, _)| pose)
    }

    fn blend_in(&self, pose: &mut [Transform], own: &[Transform], weights: &[f32]) {
        let sequence = self.sequence;
        if sequence.has(motion_flag::WORLD) && !sequence.is_delta() && self.settings.layered {
            return blend::in_model_space(self.bones(), pose, own, weights);
        }
        for ((under, &over), &weight) in pose
            .iter_mut()
            .zip(own)
            .zip(weights)
            .filter(|(_, weight)| **weight > 0.0)
        {
            *under = match () {
                () if sequence.is_delta() => {
                    blend::add(*under, over, weight, sequence.has(motion_flag::POST))
                }
                () if weight >= 1.0 => over,
                () => under.lerp(over, weight),
            };
        }
    }

    /// Its cycle and weight as a layer, which fades in and out over a part of its parent's cycle or
    /// of a parameter's range.
    fn as_layer(&self, layer: &Layer, cycle: f32, weight: f32) -> Option<(f32, f32)> {
        let [start, _, tail, end] = layer.ramp;
        if start == end {
            return Some((cycle, weight));
        }
        let has = |flag| layer.flags & flag != 0;
        let by_parameter = has(layer_flag::BY_PARAMETER) && !has(layer_flag::LOCAL);
        let parameter = self.file.parameters.get(layer.parameter as usize);
        let at = if by_parameter {
            parameter.map_or(0.0, |parameter| parameter.value(self.settings.steering))
        } else {
            cycle
        };
        // The engine stops just short of the end. A clip's last frame is the limit of those before it.
        let faded =
            blend::ramp(layer.ramp, at).filter(|_| at < end || (!by_parameter && cycle >= 1.0))?;
        let faded = if has(layer_flag::SPLINE) {
            blend::smooth(faded)
        } else {
            faded
        };
        let weight = match () {
            () if has(layer_flag::CROSS_FADE) && at > tail => {
                faded * weight / (1.0 - weight + faded * weight).max(f32::EPSILON)
            }
            () if has(layer_flag::OWN_WEIGHT) => faded,
            () => faded * weight,
        };
        Some((
            if by_parameter {
                cycle
            } else {
                (cycle - start) / (end - start)
            },
            weight,
        ))
    }
}
