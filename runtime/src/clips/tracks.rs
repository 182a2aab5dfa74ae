//! A model's HMA1 section: the tracks, and how they map to its bones.

use crate::format::tracks::{NO_BONE, SectionHead};
use crate::format::{Layout, LoadError, Trust};
use crate::hma1;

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

/// A model's skeletal animation as compressed keys for each bone: the file's HMA1 section.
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
    /// Finds the section's tables. Only [`check`](Self::check) makes them safe to evaluate.
    #[inline(always)]
    pub(super) fn read<U: Trust>(
        trust: U,
        file: &'a [u8],
        layout: &Layout,
    ) -> Result<Self, U::Error> {
        let short = LoadError::Tracks("the section is too short for its header");
        let (start, end) = (layout.tracks.start, layout.tracks.end);
        let rest = &mut trust.part(file, start, end - start, short)?;
        let head: &SectionHead = trust.take_one(rest, short)?;
        let bones = layout.header.bones;
        trust.require(
            head.bones == bones,
            LoadError::Tracks("the bone count differs from the model's"),
        )?;
        let map: &[u8] = trust.take(rest, bones.get().into(), short)?;
        let model = hma1::Model::read(trust, trust.skip(rest, (start ^ map.len()) % 2, short)?)?;
        let jaw = (head.jaw != NO_BONE).then(|| Jaw {
            bone: head.jaw,
            post: head.flags & 1 != 0,
            open: zerocopy::transmute!(head.jaw_open),
        });
        Ok(Self { model, map, jaw })
    }

    pub(super) fn check(&self) -> Result<(), LoadError> {
        self.model.check()?;
        let mut named = self.map.iter().copied().chain(self.jaw.map(|jaw| jaw.bone));
        if named.any(|bone| bone as usize >= self.model.bone_count()) {
            return Err(LoadError::Tracks("the map or the jaw names a missing bone"));
        }
        Ok(())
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
