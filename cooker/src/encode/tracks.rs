//! The HMA1 section.

use std::collections::HashMap;

use hmd8::format::tracks::{
    BlobHead, ClipHead, KEY_FORMAT, MAX_INTERVALS, Mode, NO_BONE, PieceTable, RATE_STEPS,
    ROTATION_CONSTANT, RotationHead, SectionHead, TRANSLATION_BIND, TRANSLATION_CONSTANT,
    TranslationHead, translation_field_bits,
};

use super::{EncodeError, Put, at_most, narrow};
use crate::cooked::{BoneTracks, Pieces, RotationTrack, Skeleton, TrackClip, TranslationTrack};

/// How many segments a track of `rate` has. It holds one key more.
pub fn segments(intervals: u16, rate: u8) -> u16 {
    intervals.div_ceil(RATE_STEPS[rate as usize])
}

/// The Q15 number by which the decoder turns source frames into segments.
pub fn factor(intervals: u16, rate: u8) -> u16 {
    let (segments, intervals) = (
        u32::from(segments(intervals, rate)),
        u32::from(intervals.max(1)),
    );
    ((32768 * segments + intervals / 2) / intervals) as u16
}

pub(super) fn write_section(
    file: &mut Vec<u8>,
    skeleton: &Skeleton,
    clips: &[(&TrackClip, bool)],
) -> Result<(), EncodeError> {
    let blob = blob(skeleton, clips)?;
    let padding = (file.len() + skeleton.map.len()) % 2;
    // Short keys are fetched as whole words, so zeros follow the last.
    let after_length_word = size_of::<SectionHead>() - 4 + skeleton.map.len() + padding;
    let length = (after_length_word + blob.len() + 4).next_multiple_of(4);
    let end = file.len() + 4 + length;
    file.put(&SectionHead {
        length: (length as u32).into(),
        bones: narrow(skeleton.map.len(), "bones")?.into(),
        jaw: skeleton.jaw.map_or(NO_BONE, |jaw| jaw.bone),
        flags: skeleton.jaw.is_some_and(|jaw| jaw.post).into(),
        jaw_open: skeleton
            .jaw
            .map_or([0, 0, 0, 4096], |jaw| jaw.open)
            .map(Into::into),
    });
    file.extend(&skeleton.map);
    file.pad(2);
    file.extend(blob);
    file.resize(end, 0);
    Ok(())
}

pub(super) fn blob(
    skeleton: &Skeleton,
    clips: &[(&TrackClip, bool)],
) -> Result<Vec<u8>, EncodeError> {
    let mut blob = Vec::new();
    blob.put(&BlobHead {
        bones: (at_most(NO_BONE.into(), skeleton.bones.len(), "track bones")? as u16).into(),
        clips: narrow(clips.len(), "clips")?.into(),
    });
    blob.extend(
        skeleton
            .bones
            .iter()
            .map(|bone| bone.parent.unwrap_or(NO_BONE)),
    );
    blob.pad(2);
    skeleton.bones.iter().for_each(|bone| blob.put(&bone.bind));
    blob.pad(4);

    let data_start = blob.len() + 4 * clips.len();
    let (mut data, mut offsets) = (Vec::new(), HashMap::new());
    for &(keys, looping) in clips {
        at_most(
            MAX_INTERVALS.into(),
            keys.intervals.into(),
            "intervals in one clip",
        )?;
        let offset = offsets
            .entry(clip(keys, looping))
            .or_insert_with_key(|bytes| {
                data.extend_from_slice(bytes);
                (data_start + data.len() - bytes.len()) as u32
            });
        blob.put(offset);
    }
    blob.extend(data);
    Ok(blob)
}

/// Of even length, which keeps the next clip even.
pub(super) fn clip(keys: &TrackClip, looping: bool) -> Vec<u8> {
    let table =
        |of: fn(u16, u8) -> u16| std::array::from_fn(|r| of(keys.intervals, r as u8).into());
    let mut data = Vec::new();
    for bone in &keys.bones {
        write_rotation(&mut data, &bone.rotation);
        write_translation(&mut data, &bone.translation);
    }
    data.pad(2);
    let mut head = ClipHead {
        intervals: keys.intervals.into(),
        flags: looping.into(),
        key_format: KEY_FORMAT,
        segments: table(segments),
        factors: table(factor),
    };
    if let Some(pieces) = &keys.pieces {
        head.flags |= ClipHead::PIECES;
        head.factors[0] = ((data.len() / 2) as u16).into();
        write_pieces(&mut data, pieces);
    }
    let mut bytes = Vec::new();
    bytes.put(&head);
    keys.bones.iter().for_each(|bone| bytes.put(&mode(bone)));
    bytes.pad(2);
    bytes.extend(data);
    bytes
}

fn write_pieces(out: &mut Vec<u8>, Pieces { frames, clips }: &Pieces) {
    let pieces = Vec::from_iter(clips.iter().map(|piece| clip(piece, false)));
    out.put(&PieceTable {
        frames: (*frames).into(),
    });
    let mut offset = size_of::<PieceTable>() + size_of::<u32>() * pieces.len();
    for piece in &pieces {
        out.put(&(offset as u32 / 2));
        offset += piece.len();
    }
    out.extend(pieces.concat());
}

fn mode(bone: &BoneTracks) -> Mode {
    let (rotation, wide) = match bone.rotation {
        RotationTrack::Constant(_) => (ROTATION_CONSTANT, false),
        RotationTrack::WideConstant(_) => (ROTATION_CONSTANT, true),
        RotationTrack::Keyed { rate, .. } => (rate, false),
        RotationTrack::WideKeyed { rate, .. } => (rate, true),
    };
    let translation = match bone.translation {
        TranslationTrack::Bind => TRANSLATION_BIND,
        TranslationTrack::Constant(_) => TRANSLATION_CONSTANT,
        TranslationTrack::Keyed { rate, .. } => rate,
    };
    Mode::new(rotation, translation, wide)
}

fn write_rotation(out: &mut Vec<u8>, track: &RotationTrack) {
    let mut wide = |key: &[i16; 4]| write_fields(out, key.map(i32::from), 12, 6);
    match track {
        RotationTrack::WideConstant(key) => wide(key),
        RotationTrack::WideKeyed { keys, .. } => keys.iter().for_each(wide),
        RotationTrack::Constant(key) => out.put(key),
        RotationTrack::Keyed { keys, .. } => {
            let (base, spread) = base_and_spread(keys);
            let key_bytes = [2, 3]
                .into_iter()
                .find(|size| spread >> (2 * size) == 0)
                .unwrap_or(4);
            out.put(&RotationHead {
                base,
                key_bytes,
                spare: 0,
            });
            for key in keys {
                write_fields(out, above(key, base), 2 * u32::from(key_bytes), key_bytes);
            }
        }
    }
}

fn write_translation(out: &mut Vec<u8>, track: &TranslationTrack) {
    match track {
        TranslationTrack::Bind => {}
        TranslationTrack::Constant(key) => out.put(key),
        TranslationTrack::Keyed { keys, .. } => {
            let (base, spread) = base_and_spread(keys);
            let fits = |size: &u8| spread >> translation_field_bits(*size) == 0;
            let key_bytes = [2, 3, 4].into_iter().find(fits).unwrap_or(6);
            out.put(&TranslationHead {
                base: base.map(Into::into),
                key_bytes,
                spare: 0,
            });
            for key in keys {
                write_fields(
                    out,
                    above(key, base),
                    translation_field_bits(key_bytes),
                    key_bytes,
                );
            }
        }
    }
}

/// The least of each component, and the furthest that any lies above its least.
fn base_and_spread<T, const N: usize>(keys: &[[T; N]]) -> ([T; N], i32)
where
    T: Copy + Default + Ord + Into<i32>,
{
    let base = std::array::from_fn(|i| keys.iter().map(|key| key[i]).min().unwrap_or_default());
    (
        base,
        keys.iter()
            .flat_map(|key| above(key, base))
            .max()
            .unwrap_or(0),
    )
}

fn above<T: Copy + Into<i32>, const N: usize>(key: &[T; N], base: [T; N]) -> [i32; N] {
    std::array::from_fn(|i| key[i].into() - base[i].into())
}

fn write_fields<const N: usize>(out: &mut Vec<u8>, fields: [i32; N], bits: u32, bytes: u8) {
    let pack = |packed: u64, &field: &i32| packed << bits | field as u64 & ((1 << bits) - 1);
    out.extend(&fields.iter().rev().fold(0, pack).to_le_bytes()[..bytes.into()]);
}
