//! Palette frames: every bone's finished transform, stored.

use super::MOUTH_OPEN;
use super::clip::Keys;
use crate::format::{MouthRecord, PaletteRecord};
use crate::{BoneId, BoneTransform, Model};

/// Consecutive frames: a whole model's, or one clip's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Palette<'a> {
    pub bones: usize,
    pub frames: usize,
    pub records: &'a [PaletteRecord],
    /// One for each frame, or none.
    pub mouths: &'a [MouthRecord],
    /// One for each frame, or none.
    pub times: &'a [u8],
}

impl<'a> Palette<'a> {
    pub const EMPTY: Self = Self {
        bones: 0,
        frames: 0,
        records: &[],
        mouths: &[],
        times: &[],
    };

    /// A frame past the end is taken as the first.
    #[inline]
    pub fn frame(&self, index: usize) -> ModelFrame<'a> {
        let index = if index < self.frames { index } else { 0 };
        let start = index * self.bones;
        ModelFrame {
            bones: self.records.get(start..start + self.bones).unwrap_or(&[]),
            mouth: self.mouths.get(index),
        }
    }

    /// Up to `count` frames from `first`, and at least the last one.
    #[inline]
    pub fn slice(&self, first: usize, count: usize) -> Self {
        let first = first.min(self.frames.saturating_sub(1));
        let end = (first + count).min(self.frames);
        Self {
            bones: self.bones,
            frames: end - first,
            records: self.records.get(first * self.bones..).unwrap_or(&[]),
            mouths: self.mouths.get(first..end).unwrap_or(&[]),
            times: self.times.get(first..end).unwrap_or(&[]),
        }
    }
}

/// One palette frame. Bones are decoded when asked for.
#[derive(Clone, Copy, Debug)]
pub struct ModelFrame<'a> {
    pub(crate) bones: &'a [PaletteRecord],
    mouth: Option<&'a MouthRecord>,
}

impl<'a> ModelFrame<'a> {
    /// This frame blended towards `other` by `sixteenths`, of which 16 or more give `other`.
    pub fn interpolate(self, other: Self, sixteenths: u32) -> InterpolatedModelFrame<'a> {
        self.blend(other, sixteenths.min(16) << 8)
    }

    #[inline]
    pub(crate) fn blend(self, other: Self, weight_q12: u32) -> InterpolatedModelFrame<'a> {
        InterpolatedModelFrame {
            from: self,
            to: other,
            weight: weight_q12 as i32,
        }
    }

    /// A bone's transform; one past the end means the last. For a range whose
    /// [`mouth`](crate::BoneRange::mouth) is set, the mouth opens by `mouth` 64ths.
    pub fn bone(&self, bone: impl Into<BoneId>, mouth_range: bool, mouth: u8) -> BoneTransform {
        self.transform(bone.into(), if mouth_range { mouth } else { 0 })
    }

    fn transform(&self, bone: BoneId, opening: u8) -> BoneTransform {
        let record = self.bones.get(bone.index()).or(self.bones.last());
        let closed = record.map_or(BoneTransform::IDENTITY, PaletteRecord::unpack);
        match self.mouth {
            Some(open) if opening > 0 => {
                let weight = (opening.min(MOUTH_OPEN) as i32) << 6;
                BoneTransform::IDENTITY
                    .lerp(&open.into(), weight)
                    .after(&closed)
            }
            _ => closed,
        }
    }
}

/// A blend of two palette frames. Bones are decoded when asked for.
#[derive(Clone, Copy, Debug)]
pub struct InterpolatedModelFrame<'a> {
    pub(crate) from: ModelFrame<'a>,
    pub(crate) to: ModelFrame<'a>,
    /// Q12, from 0 to 1.
    pub(crate) weight: i32,
}

impl InterpolatedModelFrame<'_> {
    /// As [`ModelFrame::bone`].
    pub fn bone(&self, bone: impl Into<BoneId>, mouth_range: bool, mouth: u8) -> BoneTransform {
        self.transform(bone.into(), if mouth_range { mouth } else { 0 })
    }

    fn transform(&self, bone: BoneId, opening: u8) -> BoneTransform {
        let from = self.from.transform(bone, opening);
        if self.weight == 0 {
            return from;
        }
        from.lerp(&self.to.transform(bone, opening), self.weight)
    }
}

impl<'a> Model<'a> {
    /// The number of palette frames over all clips.
    pub fn frame_count(&self) -> usize {
        match self.subset {
            None => self.palette.frames,
            Some(_) => {
                (self.clips.iter().map(|clip| clip.first() + clip.frames())).fold(1, usize::max)
            }
        }
    }

    /// A palette frame. One past the end, or one that a pool's level lacks, means the first.
    pub fn frame(&self, index: usize) -> ModelFrame<'a> {
        let pooled = self.subset.and_then(|subset| {
            subset.clip_ids().find_map(|id| {
                let local = index.checked_sub(self.clips.get(id.index())?.first())?;
                match self.clip(id)?.keys {
                    Keys::Palette(palette) if local < palette.frames => Some(palette.frame(local)),
                    _ => None,
                }
            })
        });
        pooled.unwrap_or_else(|| self.palette.frame(index))
    }
}
