//! HMA1 tracks: compressed keys for each bone, relative to its parent.
//!
//! [`crate::Model`] evaluates them for you. This module is for working with the track bones
//! themselves.

#[cfg(target_arch = "mips")]
mod kernel;
mod keys;
pub(crate) mod quat;
mod skeleton;

pub(crate) use keys::{ClipKeys, Local};
pub use quat::{Jaw, quat_mul};
pub use skeleton::Affine;
pub(crate) use skeleton::Skeleton;

use zerocopy::little_endian::U32;

#[doc(inline)]
pub use crate::format::tracks::RATE_COUNT;
use crate::format::tracks::{BlobHead, NO_BONE};
use crate::format::{LoadError, take, take_one};

/// A skeleton and its clips, borrowed from a track blob.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    pub(crate) skeleton: Skeleton<'a>,
    clip_offsets: &'a [U32],
    blob: &'a [u8],
}

impl<'a> Model<'a> {
    /// Borrows a track blob, having checked every key that decoding could fetch.
    pub fn new(blob: &'a [u8]) -> Result<Self, LoadError> {
        let model = Self::read(blob)?;
        model.check()?;
        Ok(model)
    }

    /// Finds the tables. Only [`check`](Self::check) makes the result safe to decode.
    #[inline(always)]
    pub(crate) fn read(blob: &'a [u8]) -> Result<Self, LoadError> {
        Self::tables(blob).ok_or(LoadError::Tracks("a table leaves the section"))
    }

    pub(crate) fn check(&self) -> Result<(), LoadError> {
        if self.bone_count() == 0 {
            return Err(LoadError::Tracks("there are no bones"));
        }
        let mut parents = self.skeleton.parents.iter().enumerate();
        if parents.any(|(bone, &parent)| parent != NO_BONE && parent as usize >= bone) {
            return Err(LoadError::Tracks("a parent does not come before its child"));
        }
        (0..self.clip_count()).try_for_each(|clip| {
            let keys = self.clip(clip);
            keys.ok_or(LoadError::Tracks("a clip leaves the section"))?
                .check()
        })
    }

    #[inline(always)]
    fn tables(blob: &'a [u8]) -> Option<Self> {
        let mut rest = blob;
        let align = |rest: &[u8], to| blob.get((blob.len() - rest.len()).next_multiple_of(to)..);
        let head: &BlobHead = take_one(&mut rest)?;
        let parents = take(&mut rest, head.bones.get().into())?;
        rest = align(rest, 2)?;
        let binds = take(&mut rest, parents.len())?;
        rest = align(rest, 4)?;
        Some(Self {
            skeleton: Skeleton { parents, binds },
            clip_offsets: take(&mut rest, head.clips.get().into())?,
            blob,
        })
    }

    #[inline(always)]
    pub(crate) fn clip(&self, index: usize) -> Option<ClipKeys<'a>> {
        let offset = self.clip_offsets.get(index)?.get() as usize;
        ClipKeys::parse(self.blob, offset, self.bone_count())
    }

    fn clip_or_last(&self, index: usize) -> Option<ClipKeys<'a>> {
        self.clip(index.min(self.clip_count().checked_sub(1)?))
    }

    /// The number of track bones.
    #[inline]
    pub fn bone_count(&self) -> usize {
        self.skeleton.parents.len()
    }

    /// The number of clips.
    pub fn clip_count(&self) -> usize {
        self.clip_offsets.len()
    }

    /// A clip's source frames less one. A clip past the end means the last.
    pub fn clip_intervals(&self, clip: usize) -> u32 {
        self.clip_or_last(clip).map_or(1, |keys| keys.intervals())
    }

    /// Evaluates a clip at `position`, in 256ths of a source frame, and returns the part of `out`
    /// that it filled. `None` if `out` is shorter than [`bone_count`](Self::bone_count).
    pub fn decode<'o>(
        &self,
        clip: usize,
        position: u32,
        out: &'o mut [Affine],
    ) -> Option<&'o [Affine]> {
        self.decode_with(clip, position, Jaw::NONE, out)
    }

    /// [`decode`](Self::decode) with a jaw turned.
    pub fn decode_with<'o>(
        &self,
        clip: usize,
        position: u32,
        jaw: Jaw,
        out: &'o mut [Affine],
    ) -> Option<&'o [Affine]> {
        self.skeleton
            .evaluate(&self.clip_or_last(clip)?, position, &jaw, out)
    }
}

/// The matrix that the decoder makes of a blended Q12 quaternion. The cooker fits against it.
#[doc(hidden)]
pub fn rotation_matrix(blended: [i32; 4]) -> [[i16; 3]; 3] {
    quat::to_matrix(quat::renormalise(blended))
}
