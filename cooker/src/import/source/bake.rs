//! Plays a sequence as the engine would, with its blends and layers, into whole poses.

use glam::Quat;

use super::animation::{self, Tracks};
use super::library::{Library, LibraryFile, SequenceId};
use super::records::{self, layer_flag, motion_flag};
use super::sequence::Sequence;
use crate::import::error::Result;
use crate::import::limits::{self, Tally};
use crate::import::studio;
use crate::scene::{Channel, Clip, RootMotion, Transform};

/// How far a sequence has played in one frame of the clip, and how much it counts there.
#[derive(Clone, Copy)]
struct Play {
    cycle: f32,
    weight: f32,
}

pub struct Baker<'a> {
    pub library: &'a Library,
    /// Whether layers and bone weights apply.
    pub layered: bool,
    /// The pose that deltas are added to, and that bones of no weight keep.
    pub base: Vec<Transform>,
}

impl Baker<'_> {
    /// Counts what baking a sequence takes, so that too much is refused before any is done.
    pub fn charge(&self, id: SequenceId, poses: &mut Tally) -> Result<()> {
        let frames = self.library.sequence(id).frame_count;
        self.charge_layer(id, frames, &mut Vec::new(), poses)
    }

    fn charge_layer(
        &self,
        id: SequenceId,
        frames: usize,
        stack: &mut Vec<SequenceId>,
        poses: &mut Tally,
    ) -> Result<()> {
        /// What visiting a sequence costs beside its poses.
        const OVERHEAD: usize = 64;
        let (mdl, sequence) = (&self.library.files[id.file].mdl, self.library.sequence(id));
        let frames = frames.max(limits::FRAMES.check(sequence.frame_count, &mdl.input.path)?);
        let bones = self.base.len().max(mdl.bones.len());
        poses.add(
            OVERHEAD + sequence.layers.len() + frames * bones * sequence.cells.len(),
            &mdl.input.path,
        )?;
        stack.push(id);
        for (_, target) in self.layers(id, stack) {
            self.charge_layer(target, frames, stack, poses)?;
        }
        stack.pop();
        Ok(())
    }

    pub fn first_pose(&self, id: SequenceId) -> Result<Vec<Transform>> {
        Ok(self
            .poses(id, 1)?
            .into_iter()
            .map(|track| track[0])
            .collect())
    }

    pub fn clip(&self, id: SequenceId, name: String) -> Result<Clip> {
        let sequence = self.library.sequence(id);
        Ok(Clip {
            name,
            seconds: sequence.seconds,
            frame_count: sequence.frame_count,
            looping: sequence.loops(),
            bones: self
                .poses(id, sequence.frame_count)?
                .into_iter()
                .map(Channel::from_frames)
                .collect(),
            meshes: Vec::new(),
            events: sequence.events.clone(),
            root_motion: root_motion(&self.library.files[id.file], sequence)?,
        })
    }

    fn poses(&self, id: SequenceId, frames: usize) -> Result<Tracks> {
        let sequence = self.library.sequence(id);
        let own_bones = self
            .library
            .model()
            .bones
            .iter()
            .zip(&self.library.files[id.file].bone_map);
        // A bone that a whole pose does not know of stays as it was bound.
        let start = own_bones.zip(&self.base).map(|((bone, known), &base)| {
            if known.is_some() || sequence.is_delta() {
                base
            } else {
                bone.rest
            }
        });
        let mut tracks = start.map(|transform| vec![transform; frames]).collect();
        let plays: Vec<_> = (0..frames)
            .map(|frame| Play {
                cycle: cycle(frame, frames),
                weight: 1.0,
            })
            .collect();
        self.accumulate(id, &plays, &mut tracks, &mut Vec::new())?;
        Ok(tracks)
    }

    fn accumulate(
        &self,
        id: SequenceId,
        plays: &[Play],
        tracks: &mut Tracks,
        stack: &mut Vec<SequenceId>,
    ) -> Result<()> {
        let (file, sequence) = (&self.library.files[id.file], self.library.sequence(id));
        let only_first = plays.iter().all(|play| play.cycle == 0.0);
        let cells = sequence.cells.iter().map(|cell| {
            let record = &file.animations[cell.animation];
            let frames = if only_first {
                1
            } else {
                record.frame_count.max(1) as usize
            };
            Ok((animation::decode(file, record, frames)?, cell.weight))
        });
        let cells = cells.collect::<Result<Vec<_>>>()?;

        for (track, bone) in tracks.iter_mut().zip(&file.bone_map) {
            let Some(bone) = *bone else { continue };
            let bone_weight = if self.layered {
                sequence.bone_weight(bone)
            } else {
                1.0
            };
            for (pose, play) in track.iter_mut().zip(plays) {
                let weight = play.weight * bone_weight;
                if weight > 0.0 {
                    *pose = combine(
                        *pose,
                        blend(&cells, bone, play.cycle),
                        weight,
                        sequence.flags,
                    );
                }
            }
        }
        drop(cells);

        stack.push(id);
        for (layer, target) in self.layers(id, stack) {
            let plays: Vec<_> = plays
                .iter()
                .map(|&play| layer_play(layer, file, play))
                .collect();
            self.accumulate(target, &plays, tracks, stack)?;
        }
        stack.pop();
        Ok(())
    }

    /// A sequence's layers, without any that would lead back to one being played.
    fn layers(&self, id: SequenceId, stack: &[SequenceId]) -> Vec<(&records::Layer, SequenceId)> {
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

fn cycle(frame: usize, frames: usize) -> f32 {
    frame as f32 / (frames - 1).max(1) as f32
}

/// One bone of a sequence's animations, mixed by their weights.
fn blend(cells: &[(Tracks, f32)], bone: usize, cycle: f32) -> Transform {
    let samples = cells
        .iter()
        .map(|(tracks, weight)| (sample(&tracks[bone], cycle), *weight));
    let mixed = samples.reduce(|(mixed, sum), (next, weight)| {
        (mixed.lerp(next, weight / (sum + weight)), sum + weight)
    });
    mixed.map_or(Transform::IDENTITY, |(mixed, _)| mixed)
}

fn sample(track: &[Transform], cycle: f32) -> Transform {
    let place = cycle * (track.len() - 1) as f32;
    // Rounding must not blur a frame that is asked for exactly.
    let place = if (place - place.round()).abs() < 0.01 {
        place.round()
    } else {
        place
    };
    match studio::neighbours(place, track.len()) {
        (first, second, along) if along > 0.0 && track[first] != track[second] => {
            track[first].lerp(track[second], along)
        }
        (first, ..) => track[first],
    }
}

fn combine(under: Transform, over: Transform, weight: f32, flags: u32) -> Transform {
    if flags & motion_flag::DELTA == 0 {
        return if weight >= 1.0 {
            over
        } else {
            under.lerp(over, weight)
        };
    }
    let turn = Quat::IDENTITY.slerp(over.rotation, weight);
    let rotation = if flags & motion_flag::POST != 0 {
        under.rotation * turn
    } else {
        turn * under.rotation
    };
    Transform {
        translation: under.translation + over.translation * weight,
        rotation: rotation.normalize(),
        ..under
    }
}

/// How a layer plays while its sequence does: it fades in and out over a part of the cycle, or
/// of a parameter's range.
fn layer_play(layer: &records::Layer, file: &LibraryFile, parent: Play) -> Play {
    let [start, peak, tail, end] = layer.ramp;
    if start == end {
        return parent;
    }
    let by_parameter = layer.flags & layer_flag::BY_PARAMETER != 0;
    let parameter = || {
        file.parameters
            .get(layer.parameter as usize)
            .map_or(0.0, |parameter| parameter.value())
    };
    let at = if by_parameter {
        parameter()
    } else {
        parent.cycle
    };
    let ramp = match at {
        at if !(start..=end).contains(&at) => 0.0,
        at if at < peak => (at - start) / (peak - start),
        at if at > tail => (end - at) / (end - tail),
        _ => 1.0,
    };
    let ramp = if layer.flags & layer_flag::SPLINE != 0 {
        ramp * ramp * (3.0 - 2.0 * ramp)
    } else {
        ramp
    };
    Play {
        cycle: if by_parameter {
            parent.cycle
        } else {
            (at - start) / (end - start)
        },
        weight: if layer.flags & layer_flag::OWN_WEIGHT != 0 {
            ramp
        } else {
            ramp * parent.weight
        },
    }
}

fn root_motion(file: &LibraryFile, sequence: &Sequence) -> Result<Option<Channel<RootMotion>>> {
    let mut steps = vec![RootMotion::default(); sequence.frame_count];
    for cell in &sequence.cells {
        let record = &file.animations[cell.animation];
        let movements = file
            .mdl
            .input
            .table(record.at, record.movements, "movements")?;
        for (frame, step) in steps.iter_mut().enumerate() {
            let travel = animation::travel(
                &movements,
                cycle(frame, sequence.frame_count) * (record.frame_count.max(1) - 1) as f32,
            );
            step.offset += travel.offset * cell.weight;
            step.yaw += travel.yaw * cell.weight;
        }
    }
    Ok(steps
        .iter()
        .any(|&step| step != RootMotion::default())
        .then_some(Channel(steps)))
}
