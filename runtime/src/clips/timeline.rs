//! What a clip holds besides its keys: its length, events, root motion, visibility and morphs.

use super::{Micros, Phase};
use crate::format::chunks::{ClipInfo, EventRecord, HiddenKey, MorphKey, RootKey, tag};
use crate::format::{LoadError, Trust, Validated};
use crate::ids::EventId;

/// Something that happens at one place in a clip, such as a footstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Its kind. [`Model::event_name`](crate::Model::event_name) names it.
    pub id: EventId,
    /// Its place in the clip.
    pub phase: Phase,
    pub(crate) options: u16,
}

impl From<&EventRecord> for Event {
    fn from(record: &EventRecord) -> Self {
        Self {
            id: EventId(record.name),
            phase: Phase(record.phase),
            options: record.options,
        }
    }
}

/// A clip's length, and what happens along it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeline<'a> {
    pub duration: Micros,
    pub loops: bool,
    pub cues: Cues<'a>,
}

impl<'a> Timeline<'a> {
    /// From an item of the `CLIP` chunk.
    #[inline(always)]
    pub fn read<U: Trust>(trust: U, item: &'a [u8]) -> Result<Self, U::Error> {
        let info = Arrays::read(trust, item)?.info;
        Ok(Self {
            duration: Micros(info.micros),
            loops: info.flags & ClipInfo::LOOPS != 0,
            cues: Cues(item),
        })
    }
}

/// An item of the `CLIP` chunk that is known to parse. Its arrays are found when they are asked
/// for, since most frames need none of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cues<'a>(&'a [u8]);

struct Arrays<'a> {
    info: &'a ClipInfo,
    root_keys: &'a [RootKey],
    hidden_keys: &'a [HiddenKey],
    events: &'a [EventRecord],
    morph_keys: &'a [MorphKey],
}

impl<'a> Arrays<'a> {
    #[inline(always)]
    fn read<U: Trust>(trust: U, mut item: &'a [u8]) -> Result<Self, U::Error> {
        let (item, blame) = (&mut item, LoadError::Chunk(tag::CLIPS));
        let info: &ClipInfo = trust.take_one(item, blame)?;
        Ok(Self {
            info,
            root_keys: trust.take(item, info.root_keys.into(), blame)?,
            hidden_keys: trust.take(item, info.hidden_keys.into(), blame)?,
            events: trust.take(item, info.events.into(), blame)?,
            morph_keys: trust.take(item, info.morph_keys.into(), blame)?,
        })
    }
}

impl<'a> Cues<'a> {
    /// Those of a plain file's clip.
    #[inline(always)]
    pub fn none() -> Self {
        static EMPTY: [u32; size_of::<ClipInfo>() / 4] = [0; 4];
        Self(bytemuck::bytes_of(&EMPTY))
    }

    #[inline(always)]
    fn arrays(&self) -> Arrays<'a> {
        // SAFETY: `Timeline::read` has read these bytes, and those of `none` are an aligned
        // head whose counts are 0.
        let Ok(arrays) = Arrays::read(unsafe { Validated::new() }, self.0);
        arrays
    }

    #[inline(always)]
    pub fn root_keys(&self) -> &'a [RootKey] {
        self.arrays().root_keys
    }

    #[inline(always)]
    pub fn hidden_keys(&self) -> &'a [HiddenKey] {
        self.arrays().hidden_keys
    }

    #[inline(always)]
    pub fn events(&self) -> &'a [EventRecord] {
        self.arrays().events
    }

    #[inline(always)]
    pub fn morph_keys(&self) -> &'a [MorphKey] {
        self.arrays().morph_keys
    }
}
