//! One clip's keys and what comes with them.

use super::{InterpolatedModelFrame, Micros, Palette, Phase, Pose};
use crate::format::chunks::{ClipInfo, EventRecord, HiddenKey, MorphKey, NameList, RootKey};
use crate::format::pack::ClipPieceHead;
use crate::format::{take, take_one};
use crate::hma1::{Affine, ClipKeys};
use crate::{ClipId, EventId, LoadError, Model};

/// What the `CLIP` chunk holds for one clip.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClipExtras<'a> {
    pub duration: Micros,
    pub loops: bool,
    pub root_keys: &'a [RootKey],
    pub hidden_keys: &'a [HiddenKey],
    pub events: &'a [EventRecord],
    pub morph_keys: &'a [MorphKey],
}

impl<'a> ClipExtras<'a> {
    #[inline]
    pub fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let bytes = &mut bytes;
        let info: &ClipInfo = take_one(bytes)?;
        Some(Self {
            duration: Micros(info.micros),
            loops: info.flags & ClipInfo::LOOPS != 0,
            root_keys: take(bytes, info.root_keys.into())?,
            hidden_keys: take(bytes, info.hidden_keys.into())?,
            events: take(bytes, info.events.into())?,
            morph_keys: take(bytes, info.morph_keys.into())?,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Keys<'a> {
    Palette(Palette<'a>),
    Tracks(ClipKeys<'a>),
}

/// One of a model's clips.
#[derive(Clone, Copy, Debug)]
pub struct Clip<'a> {
    pub(crate) keys: Keys<'a>,
    pub(crate) extras: ClipExtras<'a>,
}

/// Something that happens at one place in a clip, such as a footstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Its kind. [`Model::event_name`] names it.
    pub id: EventId,
    /// Its place in the clip.
    pub phase: Phase,
    options: u16,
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

impl<'a> Clip<'a> {
    /// A piece of a pack. Only [`check`](Self::check) makes it safe to play.
    pub(crate) fn from_piece(mut piece: &'a [u8], model: &Model) -> Option<Self> {
        let piece = &mut piece;
        let head: &ClipPieceHead = take_one(piece)?;
        let extras = ClipExtras::parse(take(piece, head.extras_bytes as usize)?)?;
        let (bones, frames) = (model.bone_count(), usize::from(head.frames));
        let count_if = |flag: u16| if head.flags & flag != 0 { frames } else { 0 };
        let keys = match &model.tracks {
            Some(tracks) => Keys::Tracks(ClipKeys::parse(piece, 0, tracks.model.bone_count())?),
            None if !(1..=255).contains(&frames) => return None,
            None => Keys::Palette(Palette {
                bones,
                frames,
                records: take(piece, frames * bones)?,
                mouths: take(piece, count_if(ClipPieceHead::MOUTHS))?,
                times: take(piece, count_if(ClipPieceHead::TIMES))?,
            }),
        };
        Some(Self { keys, extras })
    }

    pub(crate) fn check(&self) -> Result<(), LoadError> {
        match &self.keys {
            Keys::Palette(_) => Ok(()),
            Keys::Tracks(keys) => keys.check(),
        }
    }

    /// How long it takes. A plain file rounds this up to a tenth of a second.
    pub fn duration(&self) -> Micros {
        self.extras.duration
    }

    /// Whether its source loops. A plain file of untimed palettes does not say, and is taken to.
    pub fn loops(&self) -> bool {
        self.extras.loops
    }

    /// Its events, in order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + use<'a> {
        self.extras.events.iter().map(Event::from)
    }
}

impl<'a> Palette<'a> {
    /// The format's sampling, but blending in 4096ths rather than sixteenths.
    #[inline]
    pub(crate) fn sample(&self, phase: Phase, loops: bool) -> InterpolatedModelFrame<'a> {
        let last = self.frames.saturating_sub(1);
        let (index, weight) = if self.times.is_empty() {
            let position = phase.q16() * (last + loops as usize) as u32;
            let index = (position as usize >> 16).min(last);
            (index, (position - (index << 16) as u32) >> 4)
        } else {
            let now = (phase.q16() * (255 + loops as u32)) >> 8;
            let time = |byte: &u8| (*byte as u32) << 8;
            let index = self
                .times
                .partition_point(|t| time(t) <= now)
                .saturating_sub(1);
            let start = time(&self.times[index]);
            let end = self
                .times
                .get(index + 1)
                .map_or(time(&self.times[0]) + 0x10000, time);
            let weight = (now.saturating_sub(start) << 12).checked_div(end.saturating_sub(start));
            (index, weight.unwrap_or(0))
        };
        let next = match index < last {
            true => index + 1,
            false if loops => 0,
            false => index,
        };
        self.frame(index).blend(self.frame(next), weight.min(4096))
    }
}

impl<'a> Model<'a> {
    /// A clip, or `None` if the model has no such clip, or its level in a pool does not.
    #[inline]
    pub fn clip(&self, id: impl Into<ClipId>) -> Option<Clip<'a>> {
        self.clip_by_index(id.into().index())
    }

    fn clip_by_index(&self, index: usize) -> Option<Clip<'a>> {
        let record = self.clips.get(index)?;
        if let Some(subset) = &self.subset {
            return subset.clip(self, index);
        }
        let keys = match &self.tracks {
            Some(tracks) => Keys::Tracks(tracks.model.clip(index)?),
            None => Keys::Palette(self.palette.slice(record.first(), record.frames())),
        };
        let extras = match self.extension.clips.get(index) {
            Some(bytes) => ClipExtras::parse(bytes)?,
            None => ClipExtras {
                duration: Micros::from_millis(50 * record.ticks()),
                loops: match &keys {
                    Keys::Tracks(keys) => keys.loops(),
                    // By convention only a clip that plays once has a frame at time 255.
                    Keys::Palette(palette) => palette.times.last() != Some(&255),
                },
                ..ClipExtras::default()
            },
        };
        Some(Clip { keys, extras })
    }

    /// The text that the source gave with an event, such as the name of a sound.
    pub fn event_options(&self, event: Event) -> &'a str {
        let options = self
            .extension
            .names
            .get(NameList::EventOptions, event.options.into());
        options.unwrap_or("")
    }

    /// The pose at any place in a clip, with the jaw of tracks opened by `mouth` 64ths.
    ///
    /// `None` if there is no such clip, or `scratch` is shorter than the tracks' bone count.
    pub fn pose_at<'s>(
        &self,
        clip: impl Into<ClipId>,
        phase: Phase,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Pose<'s>>
    where
        'a: 's,
    {
        self.pose_in(&self.clip(clip)?, phase, mouth, scratch)
    }

    pub(crate) fn pose_in<'s>(
        &self,
        clip: &Clip<'a>,
        phase: Phase,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Pose<'s>>
    where
        'a: 's,
    {
        match clip.keys {
            Keys::Palette(palette) => Some(Pose::Palette(palette.sample(phase, clip.loops()))),
            Keys::Tracks(keys) => {
                let tracks = self.tracks.as_ref()?;
                let (position, jaw) = (keys.position(phase), tracks.jaw_at(mouth));
                let bones = tracks
                    .model
                    .skeleton
                    .evaluate(&keys, position, &jaw, scratch)?;
                Some(Pose::Tracks {
                    bones,
                    map: tracks.map,
                })
            }
        }
    }
}
