//! Every bone's transform at one moment, whichever way the model is animated.

use core::mem::MaybeUninit;

use super::InterpolatedModelFrame;
use crate::hma1::Affine;
use crate::ids::BoneId;
use crate::math::{BoneTransform, widen};

/// Every bone's transform at one moment.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pose<'a> {
    /// A blend of two stored frames.
    Palette(InterpolatedModelFrame<'a>),
    /// Evaluated tracks.
    #[non_exhaustive]
    Tracks {
        /// The track bones.
        bones: &'a [Affine],
        /// The track bone of each of the model's bones.
        map: &'a [u8],
    },
    /// Palette frames that a [`Player`](crate::Player) has cross-faded or turned.
    Blended(BlendedFrame<'a>),
}

impl Pose<'_> {
    /// A bone's transform; an index past the end means the last.
    ///
    /// With palettes, a range whose [`mouth`](crate::BoneRange::mouth) is set opens by `mouth`
    /// 64ths. Tracks have opened their jaw already.
    #[inline]
    pub fn bone(&self, bone: impl Into<BoneId>, mouth_range: bool, mouth: u8) -> BoneTransform {
        self.transform(bone.into(), if mouth_range { mouth } else { 0 })
    }

    #[inline(never)]
    fn transform(&self, bone: BoneId, opening: u8) -> BoneTransform {
        if let Self::Palette(frame) = self {
            return frame.bone(bone, true, opening);
        }
        let closed = self.evaluated(bone).to_bone_transform();
        match self {
            Self::Blended(frame) if opening > 0 => closed.after(&frame.jaw(bone, opening)),
            _ => closed,
        }
    }

    /// Whether it has fewer than `count` track bones, as that of a coarse level of detail may.
    #[inline(always)]
    pub(crate) fn lacks_track_bones(&self, count: usize) -> bool {
        matches!(self, Self::Tracks { bones, .. } if bones.len() < count)
    }

    /// Whether a coarse level of detail has left this bone out.
    #[inline(always)]
    pub(crate) fn lacks(&self, bone: BoneId) -> bool {
        let Self::Tracks { bones, map } = self else {
            return false;
        };
        let index = map.get(bone.index());
        index.is_some_and(|&index| usize::from(index) >= bones.len())
    }

    /// A bone of a pose from tracks, unless a level of detail skipped it.
    #[inline(always)]
    pub(crate) fn track_bone(&self, bone: BoneId) -> Option<&Affine> {
        let Self::Tracks { bones, map } = self else {
            return None;
        };
        bones.get(usize::from(*map.get(bone.index())?))
    }

    /// A bone's translation alone, with the mouth closed. `None` if the pose lacks the bone.
    #[inline(always)]
    pub(crate) fn origin(&self, bone: BoneId) -> Option<[i32; 3]> {
        match self {
            Self::Palette(frame) => frame.origin(bone),
            _ => Some(widen(self.evaluated(bone).to_bone_transform().translation)),
        }
    }

    /// A bone with the mouth closed. That of a bone palette is blended into `spare`.
    #[inline(always)]
    pub(crate) fn closed_bone<'p>(
        &'p self,
        bone: BoneId,
        spare: &'p mut MaybeUninit<Affine>,
    ) -> &'p Affine {
        match self {
            Self::Palette(frame) => frame.closed_bone(bone.index(), spare),
            _ => self.evaluated(bone),
        }
    }

    /// A bone of a pose that is held in scratch memory.
    #[inline(always)]
    pub(crate) fn evaluated(&self, bone: BoneId) -> &Affine {
        match *self {
            Self::Palette(_) => None,
            Self::Tracks { bones, map } => {
                let index = map.get(bone.index()).or(map.last());
                index.and_then(|&index| bones.get(index as usize))
            }
            Self::Blended(BlendedFrame { bones, .. }) => bones.get(bone.index()).or(bones.last()),
        }
        .unwrap_or(&Affine::IDENTITY)
    }
}

/// Palette frames that were cross-faded or had a bone turned.
#[derive(Clone, Copy, Debug)]
pub struct BlendedFrame<'a> {
    pub(crate) bones: &'a [Affine],
    /// The leading clip's frame, which says how the mouth opens.
    pub(crate) leader: InterpolatedModelFrame<'a>,
}

impl BlendedFrame<'_> {
    /// How far the mouth moves a bone, in that bone's frame.
    #[cold]
    fn jaw(&self, bone: BoneId, mouth: u8) -> BoneTransform {
        let (closed, open) = (
            self.leader.bone(bone, false, 0),
            self.leader.bone(bone, true, mouth),
        );
        closed.rigid_inverse().after(&open)
    }
}
