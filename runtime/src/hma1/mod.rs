//! HMA1 tracks: compressed keys for each bone, relative to its parent.
//!
//! [`crate::Model`] evaluates them for you. This module is for working with the track bones
//! themselves.

#[cfg(not(target_arch = "mips"))]
mod decode;
#[cfg(target_arch = "mips")]
mod kernel;
mod keys;
pub(crate) mod quat;
mod skeleton;

pub(crate) use keys::{ClipKeys, Cursor, Local};
pub use quat::{Jaw, quat_mul};
pub use skeleton::Affine;
pub(crate) use skeleton::Skeleton;

use zerocopy::little_endian::U32;

#[doc(inline)]
pub use crate::format::tracks::RATE_COUNT;
use crate::format::tracks::{BlobHead, NO_BONE};
use crate::format::{LoadError, Trust, Untrusted};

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
        let model = Self::read(Untrusted, blob)?;
        model.check()?;
        Ok(model)
    }

    /// Finds the tables. Only [`check`](Self::check) makes the result safe to decode.
    #[inline(always)]
    pub(crate) fn read<U: Trust>(trust: U, blob: &'a [u8]) -> Result<Self, U::Error> {
        let blame = LoadError::Tracks("a table leaves the section");
        let rest = &mut &*blob;
        let head: &BlobHead = trust.take_one(rest, blame)?;
        let bones = usize::from(head.bones.get());
        let parents = trust.take(rest, bones, blame)?;
        *rest = trust.skip(rest, bones % 2, blame)?;
        let binds = trust.take(rest, bones, blame)?;
        *rest = trust.skip(rest, rest.len().wrapping_sub(blob.len()) % 4, blame)?;
        Ok(Self {
            skeleton: Skeleton {
                parents,
                binds,
                offsets: &[],
            },
            clip_offsets: trust.take(rest, head.clips.get().into(), blame)?,
            blob,
        })
    }

    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(crate) fn check(&self) -> Result<(), LoadError> {
        if self.bone_count() == 0 {
            return Err(LoadError::Tracks("there are no bones"));
        }
        let mut parents = self.skeleton.parents.iter().enumerate();
        if parents.any(|(bone, &parent)| parent != NO_BONE && parent as usize >= bone) {
            return Err(LoadError::Tracks("a parent does not come before its child"));
        }
        (0..self.clip_count()).try_for_each(|clip| self.clip(Untrusted, clip)?.check())
    }

    #[inline(always)]
    pub(crate) fn clip<U: Trust>(&self, trust: U, index: usize) -> Result<ClipKeys<'a>, U::Error> {
        let blame = LoadError::Tracks("a clip leaves the section");
        let offset = trust.item(self.clip_offsets, index, blame)?.get() as usize;
        ClipKeys::read(trust, self.blob, offset, self.bone_count(), blame)
    }

    pub(crate) fn clip_or_last(&self, index: usize) -> Option<ClipKeys<'a>> {
        self.clip(Untrusted, index.min(self.clip_count().checked_sub(1)?))
            .ok()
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
