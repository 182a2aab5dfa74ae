//! Random models under every legal set of flags.

use glam::{Affine3A, Quat, Vec3, Vec4};
use hmd8::format::{ClipRecord, flag};
use hmd8::hma1::Affine;
use hmd8::{BoneRange, BoneTransform, Jaw, Model, StudioHitbox, Triangle};

use super::Random;
use crate::cooked::{
    BoneTracks, PaletteFrame, RotationTrack, Skeleton, TrackBone, TrackClip, TranslationTrack,
};
use crate::encode::base::BaseSections;
use crate::encode::tracks::segments;

/// One that a palette record holds exactly.
fn transform(random: &mut Random) -> BoneTransform {
    let element = |half: i16| {
        if half == 2047 {
            4096
        } else {
            2 * half.min(2046)
        }
    };
    BoneTransform {
        rotation: [0; 3].map(|_| random.within(2048).map(element)),
        translation: random.within(i16::MAX),
    }
}

fn triangle(random: &mut Random, flags: u16, vertices: usize) -> Triangle {
    let normal = random.within(127).map(|c| c as i8);
    Triangle {
        idx: [0; 3].map(|_| random.below(vertices) as u16),
        tex: random.bits() as u16,
        uv: [0; 3].map(|_| (random.bits() as u16).to_le_bytes()),
        normal: match flags & (flag::PACKED_NORMALS | flag::BYTE_NORMALS) {
            0 => [0; 3],
            flag::PACKED_NORMALS => normal.map(|c| c & !7),
            _ => normal,
        },
        body_mask: if flags & flag::BODY_MASKS != 0 {
            random.bits() as u8
        } else {
            0xFF
        },
    }
}

fn body<'a>(
    random: &mut Random,
    flags: u16,
    bones: usize,
    clips: &[(usize, usize, u16)],
) -> BaseSections<'a> {
    let vertices = random.some(40, |random| random.within(i16::MAX));
    BaseSections {
        flags,
        local_to_world_q12: 256 << random.below(5),
        texture_count: 0,
        clips: clips
            .iter()
            .map(|&(first, frames, tenths)| ClipRecord::new(first, frames, tenths).unwrap())
            .collect(),
        ranges: random.some(6, |random| {
            let first = random.below(vertices.len());
            BoneRange {
                first,
                count: 1 + random.below(vertices.len() - first),
                bone: random.below(bones).into(),
                body_mask: random.bits() as u8,
                mouth: random.below(2) == 0,
            }
        }),
        frames: random.some(5, |random| PaletteFrame {
            time: random.bits() as u8,
            bones: random.many(bones, transform),
            mouth: Some(BoneTransform {
                translation: random.within(100),
                ..BoneTransform::IDENTITY
            }),
        }),
        hitboxes: random.some(3, |random| StudioHitbox {
            bone: random.below(bones).into(),
            bbmin: random.within(i16::MAX),
            bbmax: random.within(i16::MAX),
        }),
        tracks: None,
        triangles: random.some(9, |random| triangle(random, flags, vertices.len())),
        vertices,
    }
}

fn skeleton(random: &mut Random, bones: usize) -> Skeleton {
    let count = 1 + random.below(4);
    let bone = |index: usize| TrackBone {
        parent: random
            .below(index + 1)
            .checked_sub(1)
            .map(|parent| parent as u8),
        bind: random.within(4000),
    };
    Skeleton {
        bones: (0..count).map(bone).collect(),
        map: random.many(bones, |random| random.below(count) as u8),
        jaw: (random.below(2) == 0).then(|| Jaw {
            bone: random.below(count) as u8,
            post: random.below(2) == 0,
            open: random.within(4096),
        }),
    }
}

/// Every mode and key size. The intervals divide by every rate, so each key is on a source frame.
fn track_clip(random: &mut Random, bones: usize) -> TrackClip {
    const INTERVALS: u16 = 48;
    let bone = |random: &mut Random| {
        let (centre, spread) = (
            Vec4::from(random.within(99).map(f32::from)) + 0.1,
            0.02 * 3f32.powi(random.below(5) as i32),
        );
        let turn = |random: &mut Random, one: f32| {
            let key =
                centre.normalize() + Vec4::from(random.within(99).map(f32::from)) / 99.0 * spread;
            (key.normalize() * one).round().to_array()
        };
        let (rate, reach) = (random.below(7) as u8, [10, 100, 400, 7000][random.below(4)]);
        let keys = |rate| usize::from(segments(INTERVALS, rate)) + 1;
        BoneTracks {
            rotation: match random.below(4) {
                0 => RotationTrack::Constant(turn(random, 127.0).map(|c| c as i8)),
                1 => RotationTrack::WideConstant(turn(random, 2047.0).map(|c| c as i16)),
                2 => RotationTrack::Keyed {
                    rate,
                    keys: random.many(keys(rate), |r| turn(r, 127.0).map(|c| c as i8)),
                },
                _ => RotationTrack::WideKeyed {
                    rate,
                    keys: random.many(keys(rate), |r| turn(r, 2047.0).map(|c| c as i16)),
                },
            },
            translation: match (random.below(4), random.below(6) as u8) {
                (0, _) => TranslationTrack::Bind,
                (1, _) => TranslationTrack::Constant(random.within(7000)),
                (_, rate) => TranslationTrack::Keyed {
                    rate,
                    keys: random.many(keys(rate), |r| r.within(reach)),
                },
            },
        }
    };
    TrackClip {
        pieces: None,
        intervals: INTERVALS,
        bones: random.many(bones, bone),
    }
}

/// The bones at the start, the middle or the end, which every rate but the slowest has a key at.
fn evaluate(skeleton: &Skeleton, clip: &TrackClip, halves: usize) -> Option<Vec<Affine3A>> {
    fn key<T: Copy>(keys: &[T], halves: usize) -> Option<T> {
        ((keys.len() - 1) * halves)
            .is_multiple_of(2)
            .then(|| keys[(keys.len() - 1) * halves / 2])
    }
    let mut bones: Vec<Affine3A> = Vec::new();
    for (bone, tracks) in skeleton.bones.iter().zip(&clip.bones) {
        let rotation = match &tracks.rotation {
            RotationTrack::Constant(key) => key.map(f32::from),
            RotationTrack::WideConstant(key) => key.map(f32::from),
            RotationTrack::Keyed { keys, .. } => key(keys, halves)?.map(f32::from),
            RotationTrack::WideKeyed { keys, .. } => key(keys, halves)?.map(f32::from),
        };
        let translation = match &tracks.translation {
            TranslationTrack::Bind => bone.bind,
            TranslationTrack::Constant(key) => *key,
            TranslationTrack::Keyed { keys, .. } => key(keys, halves)?,
        };
        let local = Affine3A::from_rotation_translation(
            Quat::from_array(rotation).normalize(),
            translation.map(f32::from).into(),
        );
        bones.push(
            bone.parent
                .map_or(local, |parent| bones[parent as usize] * local),
        );
    }
    Some(bones)
}

fn assert_tracks(model: &Model, skeleton: &Skeleton, clips: &[TrackClip]) {
    let tracks = model.tracks().unwrap();
    assert_eq!(
        (tracks.map, tracks.jaw),
        (skeleton.map.as_slice(), skeleton.jaw)
    );
    for (index, clip) in clips.iter().enumerate() {
        assert_eq!(model.clip(index).unwrap().loops(), index == 0);
        for halves in 0..3 {
            let mut scratch = [Affine::IDENTITY; 4];
            // A hair further, since the format's factors round some keys to just after their frames.
            let position = [0, 24 * 256 + 1, 49 * 256][halves];
            let decoded = tracks.model.decode(index, position, &mut scratch).unwrap();
            for (got, wanted) in decoded
                .iter()
                .zip(evaluate(skeleton, clip, halves).unwrap_or_default())
            {
                let slack = if halves == 1 { 8.0 } else { 1.0 };
                let rows = wanted.matrix3.transpose().to_cols_array();
                assert!(
                    got.r
                        .as_flattened()
                        .iter()
                        .zip(rows)
                        .all(|(&got, wanted)| (f32::from(got) - wanted * 4096.0).abs()
                            < 12.0 * slack)
                );
                assert!(
                    Vec3::from(got.t.map(|c| c as f32)).distance(wanted.translation.into())
                        < 25.0 * slack
                );
            }
        }
    }
}

fn assert_body(model: &Model, body: &BaseSections) {
    fn all<T>(count: usize, item: impl Fn(usize) -> T) -> Vec<T> {
        (0..count).map(item).collect()
    }
    let has = |flag| body.flags & flag != 0;
    assert_eq!(model.local_to_world_q12(), body.local_to_world_q12);
    assert_eq!(
        all(model.vertex_count(), |i| model.vertex(i)),
        body.vertices
    );
    assert_eq!(
        all(model.bone_range_count(), |i| model.bone_range(i)),
        body.ranges
    );
    assert_eq!(
        all(model.triangle_count(), |i| model.triangle(i)),
        body.triangles
    );
    assert_eq!(
        all(model.hitbox_count(), |i| model.hitbox(i)),
        if has(flag::HITBOXES) {
            &body.hitboxes[..]
        } else {
            &[]
        }
    );
    assert_eq!(model.frame_count(), body.frames.len());
    for (index, frame) in body.frames.iter().enumerate() {
        assert_eq!(
            all(model.bone_count(), |bone| model
                .frame(index)
                .bone(bone, false, 0)),
            frame.bones
        );
        let opened = if has(flag::MOUTH) {
            frame.mouth.unwrap().translation[0]
        } else {
            0
        };
        assert_eq!(
            model.frame(index).bone(0, true, 64).translation[0],
            frame.bones[0].translation[0].saturating_add(opened)
        );
    }
}

#[test]
fn what_is_written_is_read_under_every_legal_set_of_flags() {
    let legal = |flags: &u16| {
        flags & flag::PACKED_NORMALS == 0 || flags & (flag::BODY_MASKS | flag::BYTE_NORMALS) == 0
    };
    let mut random = Random(8);
    for flags in (0..1 << 9).filter(legal).flat_map(|flags| [flags; 4]) {
        let bones = 1 + random.below(5);
        let clips = random.some(3, |random| {
            (
                random.below(5),
                1 + random.below(255),
                1 + random.below(511) as u16,
            )
        });
        let skeleton = skeleton(&mut random, bones);
        let keys = random.many(clips.len(), |random| {
            track_clip(random, skeleton.bones.len())
        });
        let mut body = body(&mut random, flags, bones, &clips);
        body.tracks = Some((
            &skeleton,
            keys.iter()
                .zip(0..)
                .map(|(keys, index)| (keys, index == 0))
                .collect(),
        ));

        let file = body.write().unwrap();
        let model = Model::from_bytes(&file).unwrap();
        assert_body(&model, &body);
        for (index, &(first, frames, tenths)) in clips.iter().enumerate() {
            let read = (
                model.clip_frame(index, 0),
                model.clip_len(index),
                model.clip_hold_ticks(index),
            );
            assert_eq!(
                read,
                (
                    first.min(body.frames.len() - 1),
                    frames,
                    2 * u32::from(tenths)
                )
            );
        }
        if flags & flag::FRAME_TIMES != 0 {
            let times = file[36 + 4 * clips.len()..].iter().copied();
            assert!(
                times
                    .zip(&body.frames)
                    .all(|(time, frame)| time == frame.time)
            );
        }
        assert_eq!(model.has_tracks(), flags & flag::TRACKS != 0);
        if model.has_tracks() {
            assert_tracks(&model, &skeleton, &keys);
        }
    }
}

#[test]
fn a_clip_past_the_formats_limits_never_wraps() {
    assert!(ClipRecord::new(0x7FFF, 255, 511).is_some());
    assert_eq!(
        [
            ClipRecord::new(0x8000, 1, 1),
            ClipRecord::new(0, 256, 1),
            ClipRecord::new(0, 1, 512)
        ],
        [None; 3]
    );
}
