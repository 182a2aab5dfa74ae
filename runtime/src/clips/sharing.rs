//! Clips that several models play: the `SHAR` chunk.

use super::{Clip, Clips, Cues};
use crate::format::chunks::{SharingHead, tag};
use crate::format::{LoadError, Trust, Untrusted};

const BLAME: LoadError = LoadError::Chunk(tag::SHARING);

/// A model's part in sharing clips.
#[derive(Clone, Copy)]
pub(crate) struct Sharing<'a> {
    /// The chunk, which is empty if the model shares nothing.
    chunk: &'a [u8],
    /// Those of [`SharingHead`] that still hold.
    flags: u32,
}

impl<'a> Sharing<'a> {
    pub const NONE: Self = Self {
        chunk: &[],
        flags: 0,
    };

    pub fn is_stand_in(&self) -> bool {
        self.flags & SharingHead::STAND_IN != 0
    }

    /// The head, and an offset for each of `bones` or for none.
    #[inline(always)]
    fn parse<U: Trust>(
        trust: U,
        mut chunk: &'a [u8],
        bones: usize,
    ) -> Result<(&'a SharingHead, &'a [[i16; 3]]), U::Error> {
        let head = trust.take_one(&mut chunk, BLAME)?;
        let count = if chunk.is_empty() { 0 } else { bones };
        Ok((head, trust.take(&mut chunk, count, BLAME)?))
    }
}

impl<'a> Clips<'a> {
    /// Takes note of a `SHAR` chunk, which needs tracks.
    #[inline(always)]
    pub fn read_sharing<U: Trust>(&mut self, trust: U, chunk: &'a [u8]) -> Result<(), U::Error> {
        if chunk.is_empty() {
            return Ok(());
        }
        let Some(tracks) = &mut self.tracks else {
            return trust.require(false, BLAME);
        };
        let (head, offsets) = Sharing::parse(trust, chunk, tracks.model.bone_count())?;
        let flags = head.flags;
        self.sharing = Sharing { chunk, flags };
        // A stand-in has the model's own proportions already, for the original reader's sake.
        if !self.sharing.is_stand_in() {
            tracks.model.skeleton.offsets = offsets;
        }
        Ok(())
    }

    /// Plays the tracks of `owner` from now on. `None` unless the two were cooked together.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn take_tracks_of(&mut self, owner: &Self) -> Option<()> {
        let (own, shared) = (self.tracks.as_mut()?, owner.tracks?.model);
        let bones = own.model.bone_count();
        let parse = |clips: Sharing<'a>| Sharing::parse(Untrusted, clips.chunk, bones).ok();
        let ((head, offsets), (owners, _)) = (parse(self.sharing)?, parse(owner.sharing)?);
        // The counts are all that loading relied on, whatever the keys claim.
        let is_match = head.key == owners.key
            && !owner.sharing.is_stand_in()
            && shared.bone_count() == bones
            && shared.clip_count() >= self.records.len();
        is_match.then(|| {
            own.model = shared;
            own.model.skeleton.offsets = offsets;
            self.sharing.flags &= !SharingHead::STAND_IN;
        })
    }

    /// The visibility and morph keys of a clip, if they are for this model's mesh.
    #[inline(always)]
    pub fn mesh_cues(&self, clip: &Clip<'a>) -> Cues<'a> {
        match self.sharing.flags & SharingHead::FOREIGN_CUES {
            0 => clip.timeline.cues,
            _ => Cues::none(),
        }
    }
}
