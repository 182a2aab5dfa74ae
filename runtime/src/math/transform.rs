//! A bone's place in model space.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::scalar::{dot, lerp, saturate};
use super::widen;

/// 1.0 in Q12.
pub(crate) const ONE: i32 = 4096;

/// A bone's place in model space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub struct BoneTransform {
    /// Q12, row by row.
    pub rotation: [[i16; 3]; 3],
    /// In stored units.
    pub translation: [i16; 3],
}

impl BoneTransform {
    /// Moves nothing.
    pub const IDENTITY: Self = Self {
        rotation: [[4096, 0, 0], [0, 4096, 0], [0, 0, 4096]],
        translation: [0; 3],
    };

    /// Where a point in the bone's frame lies in model space.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn apply(&self, point: [i16; 3]) -> [i32; 3] {
        let mut moved = widen(self.translation);
        for (moved, row) in moved.iter_mut().zip(&self.rotation) {
            *moved += dot(widen(*row), widen(point)) >> 12;
        }
        moved
    }

    /// The transform that applies `inner` first and then this one. Saturates.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(crate) fn after(&self, inner: &Self) -> Self {
        let mut both = Self::IDENTITY;
        let [a, b, c] = &inner.rotation;
        for (i, row) in self.rotation.iter().enumerate() {
            let row = widen(*row);
            for j in 0..3 {
                both.rotation[i][j] = saturate(dot(row, widen([a[j], b[j], c[j]])) >> 12);
            }
            let moved = dot(row, widen(inner.translation)) >> 12;
            both.translation[i] = saturate(moved + i32::from(self.translation[i]));
        }
        both
    }

    /// The inverse, if the matrix is a rotation.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(crate) fn rigid_inverse(&self) -> Self {
        let mut inverse = Self {
            rotation: super::Rotation(self.rotation).inverse().0,
            translation: [0; 3],
        };
        inverse.translation = inverse.apply(self.translation).map(|c| saturate(-c));
        inverse
    }

    /// Moves each number towards `other`'s by a Q12 `weight`, rounding down.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(crate) fn blend(&mut self, other: &Self, weight: i32) {
        let own: &mut [i16; 12] = zerocopy::transmute_mut!(self);
        let others: &[i16; 12] = zerocopy::transmute_ref!(other);
        for (own, &other) in own.iter_mut().zip(others) {
            *own = lerp((*own).into(), other.into(), weight) as i16;
        }
    }
}

impl Default for BoneTransform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
