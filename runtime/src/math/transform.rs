//! A bone's place in model space.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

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
    pub fn apply(&self, point: [i16; 3]) -> [i32; 3] {
        core::array::from_fn(|i| (dot(self.rotation[i], point) >> 12) + self.translation[i] as i32)
    }

    /// The transform that applies `inner` first and then this one. Saturates.
    #[inline(never)]
    pub(crate) fn after(&self, inner: &Self) -> Self {
        let column = |j: usize| inner.rotation.map(|row| row[j]);
        Self {
            rotation: self
                .rotation
                .map(|row| core::array::from_fn(|j| saturate(dot(row, column(j)) >> 12))),
            translation: self.apply(inner.translation).map(saturate),
        }
    }

    /// The inverse, if the matrix is a rotation.
    pub(crate) fn rigid_inverse(&self) -> Self {
        let mut inverse = Self {
            rotation: super::Rotation(self.rotation).inverse().0,
            translation: [0; 3],
        };
        inverse.translation = inverse.apply(self.translation).map(|c| saturate(-c));
        inverse
    }

    /// Each number moved towards `other`'s by a Q12 `weight`, rounding down.
    #[inline(never)]
    pub(crate) fn lerp(&self, other: &Self, weight: i32) -> Self {
        let row = |a: [i16; 3], b: [i16; 3]| {
            core::array::from_fn(|i| lerp(a[i] as i32, b[i] as i32, weight) as i16)
        };
        Self {
            rotation: core::array::from_fn(|i| row(self.rotation[i], other.rotation[i])),
            translation: row(self.translation, other.translation),
        }
    }
}

impl Default for BoneTransform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Wraps only if the vectors are far longer than any rotation's row.
#[inline(always)]
pub(crate) fn dot(a: [i16; 3], b: [i16; 3]) -> i32 {
    (a[0] as i32 * b[0] as i32)
        .wrapping_add(a[1] as i32 * b[1] as i32)
        .wrapping_add(a[2] as i32 * b[2] as i32)
}

/// From `a` towards `b` by a Q12 `weight`, rounding down.
#[inline(always)]
pub(crate) fn lerp(a: i32, b: i32, weight: i32) -> i32 {
    a.wrapping_add(b.wrapping_sub(a).wrapping_mul(weight) >> 12)
}

#[inline(always)]
pub(crate) fn saturate(value: i32) -> i16 {
    value.clamp(i16::MIN as i32, i16::MAX as i32) as i16
}
