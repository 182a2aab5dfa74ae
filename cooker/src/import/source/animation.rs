//! Decodes one animation into the bones of the file that holds it.

use glam::{Quat, Vec3};

use super::file::LibraryFile;
use super::packed::Values;
use super::records::{self, Animation, FrameMajorHeader, motion_flag};
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{At, Input, Record, offset};
use crate::import::studio;
use crate::scene::{RootMotion, Transform};

/// For each bone, its transform in each frame.
pub type Tracks = Vec<Vec<Transform>>;

/// Where some frames of an animation are stored.
pub struct Section {
    /// 0 for the .mdl, -1 for nowhere, and otherwise a block of the .ani.
    pub block: i32,
    offset: i32,
    first_frame: usize,
    frames: usize,
}

/// The sections that hold the first `wanted` of an animation's frames.
pub fn sections(
    file: &LibraryFile,
    animation: &At<Animation>,
    wanted: usize,
) -> Result<Vec<Section>> {
    let input = &file.mdl.input;
    let section = |[block, offset]: [i32; 2], first_frame, frames| Section {
        block,
        offset,
        first_frame,
        frames,
    };
    if animation.section_frames <= 0 {
        return Ok(vec![section(animation.data, 0, wanted)]);
    }
    if file.mdl.header.version < 46 {
        let message = "it has a long clip in the sections of version 45, which cannot be read; compile it again, or leave the clip out with --clips";
        return Err(input.error(ImportErrorKind::Unsupported, message));
    }
    let (total, each) = (
        animation.frame_count as usize,
        animation.section_frames as usize,
    );
    let entry = |index: usize| {
        input.read::<[i32; 2]>(
            offset(animation.at, animation.sections).saturating_add(index * 8),
            "a clip's sections",
        )
    };
    // The last frame of a clip with several sections has one to itself.
    let shared = if total > each {
        wanted.min(total - 1)
    } else {
        wanted
    };
    let mut sections = Vec::new();
    for first in (0..shared).step_by(each) {
        sections.push(section(
            *entry(first / each)?,
            first,
            each.min(shared - first),
        ));
    }
    if shared < wanted {
        sections.push(section(*entry(total / each + 1)?, shared, 1));
    }
    Ok(sections)
}

/// Decodes the first `frames` frames.
pub fn decode(file: &LibraryFile, animation: &At<Animation>, frames: usize) -> Result<Tracks> {
    let is_delta = animation.flags & motion_flag::DELTA != 0;
    let absent = file.mdl.bones.iter().map(|bone| {
        if is_delta {
            Transform::IDENTITY
        } else {
            bone.rest
        }
    });
    let mut tracks: Tracks = absent.map(|transform| vec![transform; frames]).collect();
    if animation.flags & motion_flag::ALL_ZERO != 0 {
        return Ok(tracks);
    }
    for section in sections(file, animation, frames)? {
        let (input, start) = match section.block {
            ..0 => continue,
            0 => (&file.mdl.input, animation.at),
            block => file.block(animation.at, block)?,
        };
        let at = offset(start, section.offset);
        let mut window: Vec<_> = tracks
            .iter_mut()
            .map(|track| &mut track[section.first_frame..][..section.frames])
            .collect();
        if animation.flags & motion_flag::FRAME_MAJOR != 0 {
            frame_major(input, at, &mut window)?;
        } else {
            run_length(input, at, &file.mdl.bone_records, &mut window)?;
        }
    }
    Ok(tracks)
}

/// A chain of records, one for each bone that moves.
fn run_length(
    input: &Input,
    mut at: usize,
    bones: &[At<records::Bone>],
    tracks: &mut [&mut [Transform]],
) -> Result<()> {
    const CONSTANT_POSITION: u8 = 0x01;
    const QUAT48: u8 = 0x02;
    const POSITION_TRACKS: u8 = 0x04;
    const EULER_TRACKS: u8 = 0x08;
    const DELTA: u8 = 0x10;
    const QUAT64: u8 = 0x20;
    const NO_BONE: u8 = 255;

    for _ in bones {
        let mut values = Values { input, at };
        let [bone, flags] = values.take::<[u8; 2]>()?;
        if bone == NO_BONE {
            break;
        }
        let next = values.take::<u16>()?;
        let bone = input.index(at, bone, bones.len(), "bone")?;
        let (record, track) = (&bones[bone], &mut *tracks[bone]);
        let frames = track.len();
        let scaled_tracks = |values: &mut Values, scale: [f32; 3], base: [f32; 3]| -> Result<_> {
            let triple = values.at;
            let starts = values
                .take::<[u16; 3]>()?
                .map(|by| (by != 0).then_some(triple + usize::from(by)));
            let base = if flags & DELTA == 0 {
                base.into()
            } else {
                Vec3::ZERO
            };
            Ok(studio::tracks(input, starts, frames)?
                .into_iter()
                .map(move |sample| sample * Vec3::from(scale) + base))
        };

        if flags & (QUAT48 | QUAT64) != 0 {
            let rotation = if flags & QUAT48 != 0 {
                values.quat48()?
            } else {
                values.quat64()?
            };
            track.iter_mut().for_each(|frame| frame.rotation = rotation);
        } else if flags & EULER_TRACKS != 0 {
            let angles = scaled_tracks(&mut values, record.euler_scale, record.euler)?;
            track
                .iter_mut()
                .zip(angles)
                .for_each(|(frame, angles)| frame.rotation = studio::from_euler(angles));
        }
        if flags & CONSTANT_POSITION != 0 {
            let position = values.half_vector()?;
            track
                .iter_mut()
                .for_each(|frame| frame.translation = position);
        } else if flags & POSITION_TRACKS != 0 {
            let positions = scaled_tracks(&mut values, record.position_scale, record.position)?;
            track
                .iter_mut()
                .zip(positions)
                .for_each(|(frame, position)| frame.translation = position);
        }

        if next == 0 {
            break;
        }
        at += usize::from(next);
    }
    Ok(())
}

/// A run of constants, then whole frames one after another.
fn frame_major(input: &Input, at: usize, tracks: &mut [&mut [Transform]]) -> Result<()> {
    /// The flags that select Quat48, Quat48S, three halves and three floats.
    type Kinds = [u8; 4];
    const CONSTANT: Kinds = [0x02, 0x40, 0x01, 0x20];
    const PER_FRAME: Kinds = [0x08, 0x80, 0x04, 0x10];

    fn read(values: &mut Values, flags: u8, kinds: Kinds, frames: &mut [Transform]) -> Result<()> {
        let [quat48, smallest, halves, floats] = kinds.map(|kind| flags & kind != 0);
        if quat48 || smallest {
            let rotation: Quat = if quat48 {
                values.quat48()?
            } else {
                values.quat48_smallest()?
            };
            frames
                .iter_mut()
                .for_each(|frame| frame.rotation = rotation);
        }
        if halves || floats {
            let position = if halves {
                values.half_vector()?
            } else {
                values.vector()?
            };
            frames
                .iter_mut()
                .for_each(|frame| frame.translation = position);
        }
        Ok(())
    }

    let header = input.read::<FrameMajorHeader>(at, "animation data")?;
    let flags = input.slice(at + FrameMajorHeader::SIZE, tracks.len(), "animation data")?;
    let mut constants = Values {
        input,
        at: offset(at, header.constants),
    };
    for (track, &flags) in tracks.iter_mut().zip(flags) {
        read(&mut constants, flags, CONSTANT, track)?;
    }
    let mut values = Values {
        input,
        at: offset(at, header.frames),
    };
    for frame in 0..tracks.first().map_or(0, |track| track.len()) {
        let start = values.at;
        for (track, &flags) in tracks.iter_mut().zip(flags) {
            read(&mut values, flags, PER_FRAME, &mut track[frame..=frame])?;
        }
        if values.at != offset(start, header.frame_len) {
            return Err(input.damaged(start, "a frame is not as long as its header says"));
        }
    }
    Ok(())
}

/// How far an animation has travelled by a frame, given its movement records.
pub fn travel(movements: &[At<records::Movement>], frame: f32) -> RootMotion {
    let reached = |movement: &records::Movement| RootMotion {
        offset: movement.position.into(),
        yaw: movement.yaw_degrees.to_radians(),
    };
    let done = movements.partition_point(|movement| (movement.end_frame as f32) < frame);
    let previous = movements[..done].last();
    let from = previous.map_or(RootMotion::default(), |movement| reached(movement));
    let Some(movement) = movements.get(done) else {
        return from;
    };
    let start = previous.map_or(0.0, |movement| movement.end_frame as f32);
    let time = (frame - start) / (movement.end_frame as f32 - start).max(1.0);
    // The speed changes evenly from the first value to the second.
    let [first, second] = movement.speeds;
    let along = (2.0 * first + (second - first) * time) * time / (first + second);
    let along = if (0.0..=1.0).contains(&along) {
        along
    } else {
        time
    };
    let to = reached(movement);
    RootMotion {
        offset: from.offset.lerp(to.offset, along),
        yaw: from.yaw + (to.yaw - from.yaw) * time,
    }
}
