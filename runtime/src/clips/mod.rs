//! A model's clips, and sampling one of them into a pose. It knows nothing of the mesh.

mod clip;
mod palette;
mod pose;
mod posture;
mod sharing;
mod time;
mod timeline;
mod tracks;

pub use clip::Clip;
pub(crate) use clip::Keys;
pub(crate) use palette::Palette;
pub use palette::{InterpolatedModelFrame, ModelFrame};
pub use pose::{BlendedFrame, Pose};
pub use posture::{MorphWeight, Posture};
use sharing::Sharing;
pub use time::{Micros, Phase};
pub use timeline::Event;
pub(crate) use timeline::{Cues, Timeline};
pub use tracks::{Jaw, Tracks};

use crate::format::chunks::{Table, require, tag};
use crate::format::pack::ClipPieceHead;
use crate::format::{
    ClipRecord, Items, Layout, LoadError, Scattered, Trust, Untrusted, Validated, flag,
};
use crate::hma1::{Affine, ClipKeys};

/// The clips of one skeleton.
#[derive(Clone, Copy)]
pub(crate) struct Clips<'a> {
    /// One for each clip, whether or not its keys are in memory.
    pub records: &'a [ClipRecord],
    /// The file's own frames. There is always at least one.
    palette: Palette<'a>,
    pub tracks: Option<Tracks<'a>>,
    /// How many track bones, from the first, sampling one clip evaluates. A coarse level of detail
    /// needs only some. 0 with bone palettes.
    pub posed_bones: usize,
    pub sharing: Sharing<'a>,
    /// Packed: each clip's timeline, with its keys in `palette` or `tracks`. A plain file has none.
    /// Scattered: some of the clips, each whole and by itself.
    items: Items<'a>,
}

impl<'a> Clips<'a> {
    pub const EMPTY: Self = Self {
        records: &[],
        palette: Palette::EMPTY,
        tracks: None,
        posed_bones: 0,
        sharing: Sharing::NONE,
        items: Items::NONE,
    };

    /// Finds the clips of a file, with `items` as the field of that name.
    ///
    /// # Safety
    /// `layout` must be that of `file`. Before any other method is called,
    /// [`check`](Self::check) must have passed on these bytes.
    #[inline(always)]
    pub unsafe fn read<U: Trust>(
        trust: U,
        file: &'a [u8],
        layout: &Layout,
        items: Items<'a>,
    ) -> Result<Self, U::Error> {
        let header = &layout.header;
        let (bones, frames) = (
            usize::from(header.bones.get()),
            header.frame_count() as usize,
        );
        let frames_if = |flag| if header.has(flag) { frames } else { 0 };
        // SAFETY: the caller's promise, and the header's own counts.
        let (records, palette) = unsafe {
            let palette = Palette {
                bones,
                frames,
                records: Layout::records(file, &layout.palette, frames * bones),
                mouths: Layout::records(file, &layout.mouths, frames_if(flag::MOUTH)),
                times: Layout::records(file, &layout.frame_times, frames_if(flag::FRAME_TIMES)),
            };
            (
                Layout::records(file, &layout.clips, header.clip_count() as usize),
                palette,
            )
        };
        let tracks = match header.has(flag::TRACKS) {
            true => Some(Tracks::read(trust, file, layout)?),
            false => None,
        };
        Ok(Self {
            records,
            palette,
            posed_bones: tracks.map_or(0, |tracks| tracks.model.bone_count()),
            sharing: Sharing::NONE,
            tracks,
            items,
        })
    }

    /// Checks that every clip which is in memory parses, and that its keys can all be fetched.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn check(&self) -> Result<(), LoadError> {
        if let Some(tracks) = &self.tracks {
            tracks.check()?;
        }
        match self.items {
            Items::Packed(timelines) => {
                let count = self.records.len();
                if self.tracks.is_some_and(|t| t.model.clip_count() < count) {
                    return Err(LoadError::Tracks("it has fewer clips than the model"));
                }
                require(tag::CLIPS, [0, count].contains(&timelines.count()))?;
                (0..count)
                    .try_for_each(|index| self.packed(Untrusted, &timelines, index).map(|_| ()))
            }
            Items::Scattered(pieces) => {
                let entries = pieces.entries;
                require(tag::CLIPS, entries.is_sorted_by(|a, b| a.clip < b.clip))?;
                entries.iter().enumerate().try_for_each(|(at, entry)| {
                    require(tag::CLIPS, usize::from(entry.clip) < self.records.len())?;
                    match self.separate(Untrusted, &pieces, at)?.keys {
                        Keys::Palette(_) => Ok(()),
                        Keys::Tracks(keys) => keys.check(),
                    }
                })
            }
        }
    }

    /// Whether the file says which clips loop. If not, it is for the game to say.
    #[inline(always)]
    pub fn knows_loops(&self) -> bool {
        !matches!(self.items, Items::Packed(timelines) if timelines.count() == 0)
    }

    /// [`get`](Self::get), out of line.
    #[inline(never)]
    pub fn clip(&self, index: usize) -> Option<Clip<'a>> {
        self.get(index)
    }

    /// A clip, or `None` if there is no such clip or it is not in memory.
    ///
    /// It is inlined so that each caller finds only the fields that it uses.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Clip<'a>> {
        // SAFETY: `check` has read each clip in the same way.
        let trust = unsafe { Validated::new() };
        let Ok(clip) = match &self.items {
            Items::Packed(_) if index >= self.records.len() => return None,
            Items::Packed(timelines) => self.packed(trust, timelines, index),
            Items::Scattered(pieces) => self.separate(trust, pieces, position(pieces, index)?),
        };
        Some(clip)
    }

    #[inline(always)]
    fn packed<U: Trust>(
        &self,
        trust: U,
        timelines: &Table<'a>,
        index: usize,
    ) -> Result<Clip<'a>, U::Error> {
        let blame = LoadError::Chunk(tag::CLIPS);
        let record = trust.item(self.records, index, blame)?;
        let keys = match &self.tracks {
            Some(tracks) => Keys::Tracks(tracks.model.clip(trust, index)?),
            None => Keys::Palette(self.palette.slice(record.first(), record.frames())),
        };
        let timeline = match timelines.count() {
            0 => self.plain_timeline(index),
            _ => Timeline::read(trust, timelines.item(trust, index, blame)?)?,
        };
        Ok(Clip { keys, timeline })
    }

    /// What the original format can tell of a clip.
    #[inline(never)]
    fn plain_timeline(&self, index: usize) -> Timeline<'a> {
        let record = self.records.get(index).copied().unwrap_or_default();
        Timeline {
            duration: Micros::from_millis(50 * record.ticks()),
            loops: match &self.tracks {
                Some(tracks) => tracks
                    .model
                    .clip_or_last(index)
                    .is_some_and(|keys| keys.loops()),
                // By convention only a clip that plays once has a frame at time 255.
                None => {
                    self.palette
                        .slice(record.first(), record.frames())
                        .times
                        .last()
                        != Some(&255)
                }
            },
            cues: Cues::none(),
        }
    }

    #[inline(always)]
    fn separate<U: Trust>(
        &self,
        trust: U,
        pieces: &Scattered<'a>,
        at: usize,
    ) -> Result<Clip<'a>, U::Error> {
        let blame = LoadError::Chunk(tag::CLIPS);
        let piece = &mut pieces.item(trust, at, blame)?;
        let head: &ClipPieceHead = trust.take_one(piece, blame)?;
        let timeline =
            Timeline::read(trust, trust.take(piece, head.extras_bytes as usize, blame)?)?;
        let (bones, frames) = (self.palette.bones, usize::from(head.frames));
        let frames_if = |flag: u16| if head.flags & flag != 0 { frames } else { 0 };
        let keys = match &self.tracks {
            Some(tracks) => Keys::Tracks(ClipKeys::read(
                trust,
                piece,
                0,
                tracks.model.bone_count(),
                blame,
            )?),
            None => {
                trust.require((1..=255).contains(&frames), blame)?;
                Keys::Palette(Palette {
                    bones,
                    frames,
                    records: trust.take(piece, frames * bones, blame)?,
                    mouths: trust.take(piece, frames_if(ClipPieceHead::MOUTHS), blame)?,
                    times: trust.take(piece, frames_if(ClipPieceHead::TIMES), blame)?,
                })
            }
        };
        Ok(Clip { keys, timeline })
    }

    /// The number of palette frames over all clips.
    pub fn frame_count(&self) -> usize {
        match self.items {
            Items::Packed(_) => self.palette.frames,
            Items::Scattered(_) => {
                let ends = self.records.iter().map(|clip| clip.first() + clip.frames());
                ends.fold(1, usize::max)
            }
        }
    }

    /// A palette frame by its number over all clips. One that is not in memory means the first.
    pub fn frame(&self, index: usize) -> ModelFrame<'a> {
        let Items::Scattered(pieces) = &self.items else {
            return self.palette.frame(index);
        };
        let held = pieces.entries.iter().find_map(|entry| {
            let local = index.checked_sub(self.records.get(usize::from(entry.clip))?.first())?;
            match self.clip(usize::from(entry.clip))?.keys {
                Keys::Palette(palette) if local < palette.frames => Some(palette.frame(local)),
                _ => None,
            }
        });
        held.unwrap_or_else(|| self.palette.frame(index))
    }

    /// How many entries of scratch memory posing can need.
    #[inline]
    pub fn scratch_len(&self) -> usize {
        let tracks = self.tracks.as_ref();
        tracks.map_or(self.palette.bones, |tracks| tracks.model.bone_count())
    }

    /// Samples one of these clips, with the jaw of tracks opened by `mouth` 64ths. `None` if
    /// `scratch` is too short.
    #[inline(always)]
    pub fn pose<'s>(
        &self,
        clip: &Clip<'a>,
        phase: Phase,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Pose<'s>>
    where
        'a: 's,
    {
        match &clip.keys {
            Keys::Palette(palette) => Some(Pose::Palette(palette.sample(phase, clip.loops()))),
            Keys::Tracks(keys) => {
                self.pose_tracks(keys, phase.position(keys.intervals()), mouth, scratch)
            }
        }
    }

    /// [`pose`](Self::pose) for tracks, with the bones that a level of detail would skip.
    #[inline(always)]
    pub fn pose_every_track<'s>(
        &self,
        clip: &Clip<'a>,
        phase: Phase,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Pose<'s>>
    where
        'a: 's,
    {
        let (Keys::Tracks(keys), Some(tracks)) = (&clip.keys, &self.tracks) else {
            return None;
        };
        let (position, jaw) = (phase.position(keys.intervals()), tracks.jaw_at(mouth));
        Some(Pose::Tracks {
            bones: (tracks.model.skeleton).evaluate(keys, position, &jaw, scratch)?,
            map: tracks.map,
        })
    }

    /// Evaluates tracks at `position`, in 256ths of a source frame.
    #[inline(always)]
    pub fn pose_tracks<'s>(
        &self,
        keys: &ClipKeys,
        position: u32,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Pose<'s>>
    where
        'a: 's,
    {
        let tracks = self.tracks.as_ref()?;
        let (skeleton, jaw) = (tracks.model.skeleton, tracks.jaw_at(mouth));
        let skeleton = skeleton.first_bones(self.posed_bones);
        Some(Pose::Tracks {
            bones: skeleton.evaluate(keys, position, &jaw, scratch)?,
            map: tracks.map,
        })
    }
}

/// Where clip `index` is among `pieces`. A level holds few enough clips for a plain search.
#[inline(always)]
fn position(pieces: &Scattered, index: usize) -> Option<usize> {
    let mut entries = pieces.entries.iter();
    entries.position(|entry| usize::from(entry.clip) == index)
}
