//! Animations, in both encodings.

use glam::{Quat, Vec3};
use half::f16;

use super::{Animation, DELTA, Encoding, Model};
use crate::Pose;
use crate::bytes::Bytes;

pub struct Encoder<'a> {
    model: &'a Model,
    /// The size of one step of a position track.
    pub position_scale: f32,
}

impl<'a> Encoder<'a> {
    /// Two angles differ by a full turn at most.
    pub const ANGLE_SCALE: f32 = std::f32::consts::TAU / 32767.0;

    pub fn new(model: &'a Model) -> Self {
        let animated = model
            .animations
            .iter()
            .flat_map(|animation| animation.frames.iter().flatten().copied());
        let poses = animated.chain(model.bones.iter().map(|bone| bone.bind));
        let reach = poses
            .map(|pose| pose.position.abs().max_element())
            .fold(1.0, f32::max);
        Self {
            model,
            position_scale: 2.0 * reach / 32767.0,
        }
    }

    /// Adds the animations to the .mdl, and returns the .ani.
    pub fn write(&self, mdl: &mut Bytes) -> Vec<u8> {
        let storage = self.model.storage;
        let mut ani = Bytes::default();
        ani.push(*b"IDAG").push(storage.version).record(400);
        // Block 0 stands for the .mdl itself.
        let mut blocks = vec![[0_u32; 2]];

        for (at, animation) in mdl.table(0, 180, &self.model.animations, 100) {
            let (frames, each) = (&animation.frames[..], storage.section_frames);
            mdl.set(at, -(at as i32));
            mdl.set(at + 8, animation.fps);
            mdl.set(
                at + 12,
                animation.flags
                    | if storage.encoding == Encoding::RunLength {
                        0
                    } else {
                        0x40
                    },
            );
            mdl.int(at + 16, frames.len());
            for (movement, &(travel, yaw)) in mdl.table(at, 20, animation.movement.as_slice(), 44) {
                mdl.int(movement, frames.len() - 1);
                mdl.set(movement + 8, [travel.length(), travel.length(), yaw]);
                mdl.set(
                    movement + 20,
                    [travel.normalize_or_zero().to_array(), travel.to_array()],
                );
            }

            for (record, &(bone, parent, position)) in
                mdl.table(at, 72, animation.held.as_slice(), 48)
            {
                mdl.set(record, [bone as u32, parent as u32]);
                mdl.set(record + 8, [0.0_f32, 0.0, 1.0, 1.0]);
                let tracks = mdl.point(record, 28).record(36);
                mdl.set(tracks, [0.25_f32; 6]);
                for axis in 0..3 {
                    mdl.set(tracks + 24 + 2 * axis, (mdl.end() - tracks) as u16);
                    mdl.push([1, frames.len() as u8])
                        .push((position[axis] * 4.0) as i16);
                }
            }
            let mut sections = vec![(at + 52, frames)];
            if each > 0 && frames.len() > each {
                mdl.point(at, 80).int(at + 84, each);
                let last = frames.len() - 1;
                let section =
                    |index: usize| &frames[last.min(index * each)..=last.min((index + 1) * each)];
                sections = (0..frames.len() / each + 2)
                    .map(|index| (mdl.record(8), section(index)))
                    .collect();
            }
            for (index, (entry, frames)) in sections.iter().enumerate() {
                // As in real files, the first of several sections stays in the .mdl.
                if storage.ani && (index > 0 || sections.len() == 1) {
                    let start = ani.end();
                    ani.record(16);
                    self.section(&mut ani, animation, frames);
                    mdl.set(*entry, [blocks.len() as u32, 16]);
                    blocks.push([start as u32, ani.end() as u32]);
                } else {
                    mdl.int(entry + 4, mdl.end() - at);
                    self.section(mdl, animation, frames);
                }
            }
        }

        if storage.ani {
            mdl.point(0, 348).text(&self.model.path("ani"));
            for (at, block) in mdl.table(0, 352, &blocks, 8) {
                mdl.set(at, *block);
            }
        }
        ani.0
    }

    fn section(&self, file: &mut Bytes, animation: &Animation, frames: &[Vec<Pose>]) {
        let is_delta = animation.flags & DELTA != 0;
        let tracks = self
            .model
            .bones
            .iter()
            .enumerate()
            .map(|(index, bone)| Track {
                absent: if is_delta { Pose::default() } else { bone.bind },
                poses: frames.iter().map(|frame| frame[index]).collect(),
            });
        let tracks: Vec<_> = tracks.collect();
        match self.model.storage.encoding {
            Encoding::RunLength => self.run_length(file, &tracks, is_delta),
            encoding => frame_major(file, &tracks, encoding == Encoding::WideFrames),
        }
    }

    fn run_length(&self, file: &mut Bytes, tracks: &[Track], is_delta: bool) {
        let mut previous = None;
        for (bone, track) in tracks
            .iter()
            .enumerate()
            .filter(|(_, track)| !track.is_absent())
        {
            let at = file.end();
            if let Some(previous) = previous.replace(at) {
                file.set(previous + 2, (at - previous) as u16);
            }
            let flags =
                if track.is_constant() { 0x21 } else { 0x0C } | if is_delta { 0x10 } else { 0 };
            file.push([bone as u8, flags, 0, 0]);
            if track.is_constant() {
                file.push(quat64(track.poses[0].rotation))
                    .push(halves(track.poses[0].position));
                continue;
            }
            let triples = [file.record(6), file.record(6)];
            let angles = track
                .poses
                .iter()
                .map(|pose| (pose.euler() - track.absent.euler()) / Self::ANGLE_SCALE);
            let offsets = track
                .poses
                .iter()
                .map(|pose| (pose.position - track.absent.position) / self.position_scale);
            for (triple, steps) in triples
                .into_iter()
                .zip([Vec::from_iter(angles), Vec::from_iter(offsets)])
            {
                for axis in 0..3 {
                    let samples: Vec<_> =
                        steps.iter().map(|step| step[axis].round() as i16).collect();
                    file.optional_track(triple, axis, &samples);
                }
            }
        }
        if previous.is_none() {
            file.push([255_u8, 0, 0, 0]);
        }
    }
}

/// One bone through one section.
struct Track {
    /// What a reader takes if nothing is stored.
    absent: Pose,
    poses: Vec<Pose>,
}

impl Track {
    fn is_constant(&self) -> bool {
        self.poses.iter().all(|pose| *pose == self.poses[0])
    }

    fn is_absent(&self) -> bool {
        self.is_constant() && self.poses[0] == self.absent
    }
}

fn frame_major(file: &mut Bytes, tracks: &[Track], wide: bool) {
    let push = |file: &mut Bytes, pose: Pose| {
        if wide {
            file.push(quat48_smallest(pose.rotation))
                .push(pose.position.to_array());
        } else {
            file.push(quat48(pose.rotation)).push(halves(pose.position));
        }
    };
    let (constant, per_frame) = if wide { (0x60_u8, 0x90) } else { (0x03, 0x0C) };
    let at = file.record(24);
    for track in tracks {
        file.push(if track.is_absent() {
            0
        } else if track.is_constant() {
            constant
        } else {
            per_frame
        });
    }
    file.point(at, 0);
    for track in tracks
        .iter()
        .filter(|track| track.is_constant() && !track.is_absent())
    {
        push(file, track.poses[0]);
    }
    file.point(at, 4);
    for frame in 0..tracks[0].poses.len() {
        let start = file.end();
        tracks
            .iter()
            .filter(|track| !track.is_constant())
            .for_each(|track| push(file, track.poses[frame]));
        file.int(at + 8, file.end() - start);
    }
}

fn halves(vector: Vec3) -> [u16; 3] {
    vector
        .to_array()
        .map(|value| f16::from_f32(value).to_bits())
}

/// Stores -1..1 in the numbers around `middle`.
fn biased(value: f32, scale: f32, middle: f32) -> u64 {
    (value * scale + middle)
        .round()
        .clamp(0.0, middle * 2.0 - 1.0) as u64
}

fn quat48(q: Quat) -> [u16; 3] {
    let z = biased(q.z, 16384.0, 16384.0) | u64::from(q.w < 0.0) << 15;
    [
        biased(q.x, 32768.0, 32768.0),
        biased(q.y, 32768.0, 32768.0),
        z,
    ]
    .map(|word| word as u16)
}

fn quat64(q: Quat) -> u64 {
    let field = |value| biased(value, 1_048_576.5, 1_048_576.0);
    field(q.x) | field(q.y) << 21 | field(q.z) << 42 | u64::from(q.w < 0.0) << 63
}

fn quat48_smallest(q: Quat) -> [u16; 3] {
    let components = q.to_array();
    let largest = glam::Vec4::from(q).abs().max_position();
    let first = (largest + 1) % 4;
    let top_bits = [
        first >> 1,
        first & 1,
        usize::from(components[largest] < 0.0),
    ];
    [0, 1, 2].map(|word| {
        biased(components[(first + word) % 4], 23168.0, 16384.0) as u16
            | (top_bits[word] as u16) << 15
    })
}
