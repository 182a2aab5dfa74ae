//! Every bone's transform at one moment, whichever way the model is animated.

use super::clip::Keys;
use super::{BlendedFrame, InterpolatedModelFrame};
use crate::hma1::Affine;
use crate::{BoneId, BoneTransform, Model};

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
    /// A bone's transform; one past the end means the last.
    ///
    /// With palettes, a range whose [`mouth`](crate::BoneRange::mouth) is set opens by `mouth`
    /// 64ths. Tracks have opened their jaw already.
    pub fn bone(&self, bone: impl Into<BoneId>, mouth_range: bool, mouth: u8) -> BoneTransform {
        let bone = bone.into();
        match self {
            Self::Palette(frame) => frame.bone(bone, mouth_range, mouth),
            Self::Blended(frame) if mouth_range && mouth > 0 => self
                .evaluated(bone)
                .to_bone_transform()
                .after(&frame.jaw(bone, mouth)),
            _ => self.evaluated(bone).to_bone_transform(),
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

impl<'a> Model<'a> {
    /// The pose of a [`Sample`](crate::Sample) `(a, b, k)`, with the jaw of tracks opened by `mouth`
    /// 64ths.
    ///
    /// Tracks are evaluated into `scratch`. If that is shorter than their
    /// [`bone_count`](crate::hma1::Model::bone_count), or a pool's level lacks the clip, the pose
    /// is palette frame 0.
    pub fn pose<'s>(
        &self,
        a: usize,
        b: usize,
        k: u32,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Pose<'s>
    where
        'a: 's,
    {
        let Some(tracks) = &self.tracks else {
            return Pose::Palette(self.frame(a).interpolate(self.frame(b), k));
        };
        let Some(Keys::Tracks(keys)) = self
            .clip(a.min(self.clip_count() - 1))
            .map(|clip| clip.keys)
        else {
            return self.first_pose();
        };
        let skeleton = &tracks.model.skeleton;
        match skeleton.evaluate(&keys, k, &tracks.jaw_at(mouth), scratch) {
            Some(bones) => Pose::Tracks {
                bones,
                map: tracks.map,
            },
            None => self.first_pose(),
        }
    }

    /// Palette frame 0, which every model has.
    pub(crate) fn first_pose(&self) -> Pose<'a> {
        Pose::Palette(self.frame(0).blend(self.frame(0), 0))
    }
}
