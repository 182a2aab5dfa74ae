//! What the `CLIP` chunk holds for each clip.

use hmd8::HMD8_AFFINE_BYTES;
use hmd8::format::chunks::{ClipInfo, EventRecord, HiddenKey, MorphKey, RootKey};
use hmd8::format::{ClipRecord, MouthRecord};

use super::{EncodeError, Put, narrow, tracks};
use crate::cooked::{Clip, Keys};

/// The distinct names and option strings of a model's events, in the order first met.
#[derive(Default)]
pub struct EventNames<'a> {
    pub names: Vec<&'a str>,
    pub options: Vec<&'a str>,
}

fn intern<'a>(list: &mut Vec<&'a str>, text: &'a str) -> Result<u16, EncodeError> {
    let index = list
        .iter()
        .position(|listed| *listed == text)
        .unwrap_or_else(|| {
            list.push(text);
            list.len() - 1
        });
    narrow(index, "distinct event strings")
}

pub fn extras<'a>(clip: &'a Clip, names: &mut EventNames<'a>) -> Result<Vec<u8>, EncodeError> {
    let mut morph_keys: Vec<MorphKey> = Vec::new();
    for track in &clip.morph_tracks {
        let morph = track.morph;
        morph_keys.extend(track.keys.iter().map(|&(phase, weight)| MorphKey {
            morph,
            phase,
            weight,
        }));
    }

    let mut bytes = Vec::new();
    bytes.put(&ClipInfo {
        micros: (f64::from(clip.seconds) * 1e6).round() as u32,
        flags: if clip.looping { ClipInfo::LOOPS } else { 0 },
        spare: 0,
        root_keys: narrow(clip.root_motion.len(), "root motion keys in one clip")?,
        hidden_keys: narrow(clip.hidden.len(), "visibility keys in one clip")?,
        events: narrow(clip.events.len(), "events in one clip")?,
        morph_keys: narrow(morph_keys.len(), "morph keys in one clip")?,
    });
    for key in &clip.root_motion {
        bytes.put(&RootKey {
            offset: key.offset,
            yaw: key.yaw,
        });
    }
    for &(phase, parts) in &clip.hidden {
        bytes.put(&HiddenKey {
            parts,
            phase,
            spare: 0,
        });
    }
    for event in &clip.events {
        bytes.put(&EventRecord {
            phase: event.phase,
            name: intern(&mut names.names, &event.name)?,
            options: intern(&mut names.options, &event.options)?,
        });
    }
    bytes.put(morph_keys.as_slice());
    bytes.pad(4);
    Ok(bytes)
}

/// The resident bytes that a clip adds to a file, taking it to be timed and to share nothing with
/// other clips. Padding between sections may add up to three more.
pub fn clip_bytes(clip: &Clip, plain: bool) -> usize {
    let keys = match &clip.keys {
        Keys::Tracks(keys) => size_of::<u32>() + tracks::clip(keys, clip.looping).len(),
        Keys::Palette(frames) => {
            let sizes = frames.iter().map(|frame| {
                let mouth = frame.mouth.map_or(0, |_| size_of::<MouthRecord>());
                1 + frame.bones.len() * HMD8_AFFINE_BYTES + mouth
            });
            sizes.sum()
        }
    };
    let mut names = EventNames::default();
    let extras = extras(clip, &mut names).map_or(0, |bytes| size_of::<u32>() + bytes.len());
    let strings = names
        .names
        .into_iter()
        .chain(names.options)
        .chain([clip.name.as_str()]);
    let chunks = extras + strings.map(|text| text.len() + 1).sum::<usize>();
    size_of::<ClipRecord>() + keys + if plain { 0 } else { chunks }
}
