//! A model's HMA1 section: the tracks, and how they map to its bones.

use crate::format::tracks::{NO_BONE, SectionHead};
use crate::format::{Layout, take, take_one};
use crate::{LoadError, Model, hma1};

/// The track bone that opens the mouth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jaw {
    /// Its index among the track bones.
    pub bone: u8,
    /// Whether the turn multiplies the bone's rotation on the right.
    pub post: bool,
    /// The fully open turn, a Q12 quaternion x, y, z, w.
    pub open: [i16; 4],
}

/// A model's HMA1 section.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Tracks<'a> {
    /// The skeleton and its clips. Of a model from a pool, the skeleton alone.
    pub model: hma1::Model<'a>,
    /// The track bone of each of the model's bones.
    pub map: &'a [u8],
    /// The jaw, if there is one.
    pub jaw: Option<Jaw>,
}

impl<'a> Tracks<'a> {
    pub(crate) fn parse(file: &'a [u8], layout: &Layout) -> Result<Self, LoadError> {
        let short = LoadError::Tracks("the section is too short for its header");
        let mut rest = &file[layout.tracks.clone()];
        let head: &SectionHead = take_one(&mut rest).ok_or(short)?;
        if head.bones != layout.header.bones {
            return Err(LoadError::Tracks("the bone count differs from the model's"));
        }
        let map: &[u8] = take(&mut rest, head.bones.get().into()).ok_or(short)?;
        let padding = (layout.tracks.end - rest.len()) % 2;
        let model = hma1::Model::new(rest.get(padding..).ok_or(short)?)?;
        let jaw = (head.jaw != NO_BONE).then(|| Jaw {
            bone: head.jaw,
            post: head.flags & 1 != 0,
            open: head.jaw_open.map(Into::into),
        });
        let mut named = map.iter().copied().chain(jaw.map(|jaw| jaw.bone));
        if named.any(|bone| bone as usize >= model.bone_count()) {
            return Err(LoadError::Tracks("the map or the jaw names a missing bone"));
        }
        Ok(Self { model, map, jaw })
    }

    /// The jaw, opened by `mouth` 64ths.
    #[inline]
    pub(crate) fn jaw_at(&self, mouth: u8) -> hma1::Jaw {
        match self.jaw {
            Some(jaw) => hma1::Jaw::open(jaw.bone, jaw.post, jaw.open, mouth),
            None => hma1::Jaw::NONE,
        }
    }
}

impl<'a> Model<'a> {
    /// Whether HMA1 tracks, not palettes, animate this model.
    pub fn has_tracks(&self) -> bool {
        self.tracks.is_some()
    }

    /// The HMA1 section, if there is one.
    pub fn tracks(&self) -> Option<Tracks<'a>> {
        self.tracks
    }
}
