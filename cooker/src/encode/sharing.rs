//! The `SHAR` chunk, and the blob of a model whose keys are in another.

use hmd8::format::Layout;
use hmd8::format::chunks::{Chunks, SharingHead, tag};
use zerocopy::IntoBytes;

use super::{EncodeError, EncodeOptions, Encoded, Put, Sizes, arrange, chunks, pack, tracks};
use crate::cooked::{BoneTracks, Cooked, Keys, RotationTrack, TrackClip, TranslationTrack};
use crate::stream;

/// Empty if the model shares nothing.
pub fn chunk(cooked: &Cooked, flags: u32) -> Result<Vec<u8>, EncodeError> {
    let Some((sharing, skeleton)) = cooked.sharing.as_ref().zip(cooked.skeleton.as_ref()) else {
        return Ok(Vec::new());
    };
    let clips = Vec::from_iter(track_clips(cooked));
    let key = pack::key(&tracks::blob(skeleton, &clips)?);
    Ok([
        SharingHead { key, flags }.as_bytes(),
        sharing.offsets.as_bytes(),
    ]
    .concat())
}

fn track_clips(cooked: &Cooked) -> impl Iterator<Item = (&TrackClip, bool)> {
    cooked.clips.iter().filter_map(|clip| match &clip.keys {
        Keys::Tracks(keys) => Some((keys, clip.looping)),
        Keys::Palette(_) => None,
    })
}

/// `whole`, which is `cooked` encoded, with one still pose in place of every clip's keys. The bounds
/// stay those of the real clips.
pub fn without_shared_keys(
    cooked: &Cooked,
    whole: &[u8],
    options: &EncodeOptions,
) -> Result<Encoded, EncodeError> {
    let still = first_pose(cooked);
    let mut base = arrange::base(cooked, &stream::build(cooked).ranges, options)?;
    for (keys, _) in base.tracks.iter_mut().flat_map(|(_, clips)| clips) {
        *keys = still.as_ref().unwrap_or(keys);
    }
    let mut file = base.write()?;
    file.pad(4);

    let triangles = Layout::of(whole)?.triangles(whole.len())?;
    let sharing = chunk(cooked, SharingHead::STAND_IN)?;
    let kept = Chunks::find(whole, triangles.end)?.into_iter().flatten();
    file.extend(chunks::extension(kept.map(|(tag, payload)| match tag {
        tag::SHARING => (tag, sharing.clone()),
        _ => (tag, payload.to_vec()),
    })));
    Ok(Encoded {
        sizes: Sizes::of(&file)?,
        bytes: file,
    })
}

/// The first clip's first frame, with the model's own bone lengths.
fn first_pose(cooked: &Cooked) -> Option<TrackClip> {
    let ((first, _), skeleton) = (track_clips(cooked).next()?, cooked.skeleton.as_ref()?);
    let offsets = &cooked.sharing.as_ref()?.offsets;
    let bone = |(index, tracks): (usize, &BoneTracks)| {
        let place = match &tracks.translation {
            TranslationTrack::Bind => skeleton.bones[index].bind,
            TranslationTrack::Constant(key) => *key,
            TranslationTrack::Keyed { keys, .. } => keys[0],
        };
        let offset = offsets.get(index).unwrap_or(&[0; 3]);
        BoneTracks {
            rotation: match &tracks.rotation {
                RotationTrack::Keyed { keys, .. } => RotationTrack::Constant(keys[0]),
                RotationTrack::WideKeyed { keys, .. } => RotationTrack::WideConstant(keys[0]),
                constant => constant.clone(),
            },
            translation: TranslationTrack::Constant(
                [0, 1, 2].map(|axis| place[axis].saturating_add(offset[axis])),
            ),
        }
    };
    Some(TrackClip {
        pieces: None,
        intervals: 1,
        bones: first.bones.iter().enumerate().map(bone).collect(),
    })
}
