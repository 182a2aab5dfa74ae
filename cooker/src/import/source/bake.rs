//! Bakes sequences into clips of whole poses, with the autoplay sequences added to each.

use super::animation;
use super::file::LibraryFile;
use super::library::{Library, SequenceId};
use super::parameters::Steering;
use super::playback::{Clock, Settings};
use super::records::motion_flag;
use super::sequence::Sequence;
use crate::import::details::ClipSummary;
use crate::import::error::Result;
use crate::import::limits::Tally;
use crate::scene::{Channel, Clip, RootMotion, Transform};

/// A sequence that can be asked for, and how it is steered.
pub struct Playable {
    pub id: SequenceId,
    pub steering: Steering,
}

pub struct Baker<'a> {
    library: &'a Library,
    /// Whether layers, bone weights and autoplay apply.
    layered: bool,
    pub autoplay: Vec<SequenceId>,
    /// The pose that deltas are added to, and that bones of no weight keep.
    pub base: Vec<Transform>,
}

impl Playable {
    pub fn summary(&self, library: &Library) -> ClipSummary {
        let (file, sequence) = (&library.files[self.id.file], library.sequence(self.id));
        ClipSummary {
            name: sequence.name.clone(),
            frames: file.frame_count(sequence, &self.steering),
            seconds: file.seconds(sequence, &self.steering),
            looping: Some(sequence.loops()),
            notes: sequence.notes(),
        }
    }
}

impl<'a> Baker<'a> {
    pub fn new(library: &'a Library, playables: &[Playable], layered: bool) -> Self {
        let is_autoplay =
            |id: &SequenceId| layered && library.sequence(*id).has(motion_flag::AUTOPLAY);
        Self {
            library,
            layered,
            autoplay: playables
                .iter()
                .map(|playable| playable.id)
                .filter(is_autoplay)
                .collect(),
            base: library.model().bones.iter().map(|bone| bone.rest).collect(),
        }
    }

    pub fn settings<'s>(&'s self, steering: &'s Steering) -> Settings<'s> {
        Settings {
            library: self.library,
            steering,
            layered: self.layered,
        }
    }

    /// Counts the poses of a clip, and apart from them those of the autoplay sequences in it.
    pub fn charge(
        &self,
        playable: &Playable,
        poses: &mut Tally,
        autoplay_poses: &mut Tally,
    ) -> Result<()> {
        let (settings, frames) = (
            self.settings(&playable.steering),
            playable.summary(self.library).frames,
        );
        settings.charge(playable.id, frames, &mut Vec::new(), poses)?;
        (self.autoplay.iter())
            .try_for_each(|&id| settings.charge(id, frames, &mut Vec::new(), autoplay_poses))
    }

    /// Counts the autoplay sequences themselves, which are all in memory at once.
    pub fn charge_autoplay(&self, poses: &mut Tally) -> Result<()> {
        let steering = Steering::default();
        (self.autoplay.iter()).try_for_each(|&id| {
            self.settings(&steering)
                .charge(id, 1, &mut Vec::new(), poses)
        })
    }

    /// Without the autoplay sequences, so that it can be a base.
    pub fn first_pose(&self, playable: &Playable) -> Result<Vec<Transform>> {
        let mut pose = self.start(playable.id);
        let playback = self
            .settings(&playable.steering)
            .decode(playable.id, &mut Vec::new())?;
        playback.accumulate(&mut pose, 0.0, 1.0, STILL);
        Ok(pose)
    }

    /// The base pose as the game shows it, with the autoplay sequences.
    pub fn rest(&self) -> Result<Vec<Transform>> {
        let (mut pose, steering) = (self.base.clone(), Steering::default());
        for &id in &self.autoplay {
            self.settings(&steering)
                .decode(id, &mut Vec::new())?
                .autoplay(&mut pose, STILL);
        }
        Ok(pose)
    }

    pub fn clip(&self, playable: &Playable, summary: &ClipSummary) -> Result<Clip> {
        let (id, settings) = (playable.id, self.settings(&playable.steering));
        let sequence = self.library.sequence(id);
        // An autoplay sequence that is baked as a clip is added once, in its turn.
        let first = (!self.autoplay.contains(&id)).then_some(id);
        let ids = first.into_iter().chain(self.autoplay.iter().copied());
        let playbacks = ids
            .map(|id| Ok((id, settings.decode(id, &mut Vec::new())?)))
            .collect::<Result<Vec<_>>>()?;

        let start = self.start(id);
        let mut tracks = vec![Vec::with_capacity(summary.frames); start.len()];
        for frame in 0..summary.frames {
            let clock = Clock {
                phase: cycle(frame, summary.frames),
                seconds: summary.seconds,
                looping: sequence.loops(),
            };
            let mut pose = start.clone();
            for (played, playback) in &playbacks {
                match *played == id {
                    true => playback.accumulate(&mut pose, clock.phase, 1.0, clock),
                    false => playback.autoplay(&mut pose, clock),
                }
            }
            tracks
                .iter_mut()
                .zip(pose)
                .for_each(|(track, bone)| track.push(bone));
        }
        Ok(Clip {
            name: summary.name.clone(),
            seconds: summary.seconds,
            frame_count: summary.frames,
            looping: sequence.loops(),
            bones: tracks.into_iter().map(Channel::from_frames).collect(),
            meshes: Vec::new(),
            events: sequence.events.clone(),
            root_motion: root_motion(
                &self.library.files[id.file],
                sequence,
                &playable.steering,
                summary.frames,
            )?,
        })
    }

    /// The base, except that a bone which a whole pose does not know of stays as it was bound.
    fn start(&self, id: SequenceId) -> Vec<Transform> {
        let is_delta = self.library.sequence(id).is_delta();
        let bones = self
            .library
            .model()
            .bones
            .iter()
            .zip(&self.library.files[id.file].bone_map);
        bones
            .zip(&self.base)
            .map(|((bone, known), &base)| {
                if known.is_some() || is_delta {
                    base
                } else {
                    bone.rest
                }
            })
            .collect()
    }
}

const STILL: Clock = Clock {
    phase: 0.0,
    seconds: 0.0,
    looping: false,
};

fn cycle(frame: usize, frames: usize) -> f32 {
    frame as f32 / (frames - 1).max(1) as f32
}

fn root_motion(
    file: &LibraryFile,
    sequence: &Sequence,
    steering: &Steering,
    frames: usize,
) -> Result<Option<Channel<RootMotion>>> {
    let mut steps = vec![RootMotion::default(); frames];
    for cell in sequence.timed_cells(&file.parameters, steering) {
        let record = &file.animations[cell.animation];
        let movements = file
            .mdl
            .input
            .table(record.at, record.movements, "movements")?;
        for (frame, step) in steps.iter_mut().enumerate() {
            let travel = animation::travel(
                &movements,
                cycle(frame, frames) * (record.frame_count.max(1) - 1) as f32,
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
