//! Composing bones down their hierarchy.

use zerocopy::little_endian::I16;

use super::{Local, quat};
use crate::BoneTransform;
use crate::format::tracks::NO_BONE;
use crate::transform::{dot, saturate};

/// A track bone's place in model space. An array of these is the scratch memory for posing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Affine {
    /// Q12, row by row.
    pub r: [[i16; 3]; 3],
    /// In quarters of a stored unit.
    pub t: [i32; 3],
}

const _: () = assert!(size_of::<Affine>() == 32);

impl Affine {
    /// Moves nothing.
    pub const IDENTITY: Self = Self {
        r: BoneTransform::IDENTITY.rotation,
        t: [0; 3],
    };

    #[inline(always)]
    pub(crate) fn to_bone_transform(self) -> BoneTransform {
        let whole = |quarters: i32| saturate(quarters.wrapping_add(2) >> 2);
        BoneTransform {
            rotation: self.r,
            translation: [whole(self.t[0]), whole(self.t[1]), whole(self.t[2])],
        }
    }

    /// A child's place, given its matrix and translation relative to this bone.
    #[inline(always)]
    fn child(&self, matrix: [[i16; 3]; 3], offset: [i16; 3]) -> Self {
        let turn = |vector| self.r.map(|row| dot(row, vector).wrapping_add(2048) >> 12);
        let columns = [0, 1, 2].map(|j| turn(matrix.map(|row| row[j])));
        let offset = turn(offset);
        Self {
            r: [0, 1, 2].map(|i| columns.map(|column| column[i] as i16)),
            t: [0, 1, 2].map(|i| offset[i].wrapping_add(self.t[i])),
        }
    }
}

impl From<BoneTransform> for Affine {
    fn from(bone: BoneTransform) -> Self {
        Self {
            r: bone.rotation,
            t: bone.translation.map(|whole| 4 * i32::from(whole)),
        }
    }
}

impl Default for Affine {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Skeleton<'a> {
    pub parents: &'a [u8],
    pub binds: &'a [[I16; 3]],
}

impl Skeleton<'_> {
    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.parents
            .get(bone)
            .filter(|&&parent| parent != NO_BONE)
            .map(|&parent| parent.into())
    }

    /// Fills the start of `out` from each bone's `local` transform. `None` if it is too short.
    #[inline(always)]
    pub fn compose<'o>(
        &self,
        out: &'o mut [Affine],
        mut local: impl FnMut(usize) -> Local,
    ) -> Option<&'o [Affine]> {
        let out = out.get_mut(..self.parents.len())?;
        for (bone, &parent) in self.parents.iter().enumerate() {
            let Local {
                rotation,
                translation: t,
            } = local(bone);
            let r = quat::to_matrix(quat::renormalise(rotation));
            out[bone] = match out.get(parent as usize) {
                Some(above) if parent != NO_BONE => {
                    above.child(r, [t[0] as i16, t[1] as i16, t[2] as i16])
                }
                _ => Affine { r, t },
            };
        }
        Some(out)
    }
}
