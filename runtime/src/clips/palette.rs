//! Bone palettes: keyframes that store every bone's finished matrix, so that posing is one blend.

use core::mem::MaybeUninit;

use super::Phase;
use crate::format::{MOUTH_OPEN, MouthRecord, PaletteRecord};
use crate::hma1::Affine;
use crate::ids::BoneId;
use crate::math::BoneTransform;
use crate::math::scalar::lerp;

#[cfg(target_arch = "mips")]
core::arch::global_asm!(include_str!("palette_kernel.s"));

#[cfg(target_arch = "mips")]
unsafe extern "C" {
    fn hmd8_blend_records(out: *mut Affine, from: &PaletteRecord, to: &PaletteRecord, weight: i32);
}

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
    #[inline(always)]
    pub fn frame(&self, index: usize) -> ModelFrame<'a> {
        let index = if index < self.frames { index } else { 0 };
        let start = index * self.bones;
        ModelFrame {
            bones: self.records.get(start..start + self.bones).unwrap_or(&[]),
            mouth: self.mouths.get(index),
        }
    }

    /// Up to `count` frames from `first`, and at least the last one.
    #[inline(always)]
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

    /// The format's sampling, but blending in 4096ths rather than sixteenths.
    #[inline(always)]
    pub fn sample(&self, phase: Phase, loops: bool) -> InterpolatedModelFrame<'a> {
        let last = self.frames.saturating_sub(1);
        let (index, weight) = if self.times.is_empty() {
            let position = phase.q16() * (last + loops as usize) as u32;
            let index = (position as usize >> 16).min(last);
            (index, (position - (index << 16) as u32) >> 4)
        } else {
            let now = (phase.q16() * (255 + loops as u32)) >> 8;
            between(self.times, now)
        };
        let next = match index < last {
            true => index + 1,
            false if loops => 0,
            false => index,
        };
        self.frame(index).blend(self.frame(next), weight.min(4096))
    }
}

/// One keyframe of a bone palette: a matrix for every bone, decoded when it is asked for.
#[doc(alias("keyframe", "bone_palette"))]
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

    /// A bone's transform; an index past the end means the last. For a range whose
    /// [`mouth`](crate::BoneRange::mouth) is set, the mouth opens by `mouth` 64ths.
    #[inline]
    pub fn bone(&self, bone: impl Into<BoneId>, mouth_range: bool, mouth: u8) -> BoneTransform {
        self.transform(bone.into(), if mouth_range { mouth } else { 0 })
    }

    #[inline(never)]
    fn transform(&self, bone: BoneId, opening: u8) -> BoneTransform {
        let record = self.bones.get(bone.index()).or(self.bones.last());
        let closed = record.map_or(BoneTransform::IDENTITY, PaletteRecord::unpack);
        match self.mouth {
            Some(open) if opening > 0 => {
                let weight = (opening.min(MOUTH_OPEN) as i32) << 6;
                let mut motion = BoneTransform::IDENTITY;
                motion.blend(&open.into(), weight);
                motion.after(&closed)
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
    #[inline]
    pub fn bone(&self, bone: impl Into<BoneId>, mouth_range: bool, mouth: u8) -> BoneTransform {
        self.transform(bone.into(), if mouth_range { mouth } else { 0 })
    }

    fn transform(&self, bone: BoneId, opening: u8) -> BoneTransform {
        let mut blended = self.from.transform(bone, opening);
        if self.weight != 0 {
            blended.blend(&self.to.transform(bone, opening), self.weight);
        }
        blended
    }

    /// [`bone`](Self::bone) with the mouth closed, in a third of the time.
    #[inline(always)]
    pub(crate) fn closed_bone<'o>(
        &self,
        bone: usize,
        out: &'o mut MaybeUninit<Affine>,
    ) -> &'o Affine {
        #[cfg(target_arch = "mips")]
        if let (Some(from), Some(to)) = (self.from.bones.get(bone), self.to.bones.get(bone)) {
            // SAFETY: it reads only the two records, and writes every field.
            unsafe {
                hmd8_blend_records(out.as_mut_ptr(), from, to, self.weight);
                return out.assume_init_ref();
            }
        }
        self.closed_bone_portably(bone, out)
    }

    #[cold]
    fn closed_bone_portably<'o>(
        &self,
        bone: usize,
        out: &'o mut MaybeUninit<Affine>,
    ) -> &'o Affine {
        out.write(self.bone(bone, false, 0).into())
    }

    /// A bone's translation alone, with the mouth closed.
    #[inline(always)]
    pub(crate) fn origin(&self, bone: BoneId) -> Option<[i32; 3]> {
        let of = |frame: &ModelFrame| Some(frame.bones.get(bone.index())?.translation());
        let (from, to) = (of(&self.from)?, of(&self.to)?);
        let part = |i: usize| lerp(from[i].into(), to[i].into(), self.weight);
        Some([part(0), part(1), part(2)])
    }
}

/// The last of `times` that is not after `now`, and how far `now` is towards the next in Q12. `now`
/// is in 256ths of their units, and `times` is not empty.
#[inline(never)]
fn between(times: &[u8], now: u32) -> (usize, u32) {
    let time = |index: usize| times.get(index).map(|&time| u32::from(time) << 8);
    // Frames are spread fairly evenly, so the search starts where `now` would lie if they were.
    let mut index = ((now as usize * times.len()) >> 16).min(times.len() - 1);
    while index > 0 && time(index) > Some(now) {
        index -= 1;
    }
    let end = loop {
        match time(index + 1) {
            Some(next) if next <= now => index += 1,
            Some(next) => break next,
            None => break time(0).unwrap_or(0) + 0x10000,
        }
    };
    let start = time(index).unwrap_or(0);
    let weight = (now.saturating_sub(start) << 12).checked_div(end.saturating_sub(start));
    (index, weight.unwrap_or(0))
}
