//! Fixed-point vectors, angles, rotations and transforms.
//!
//! The world is right-handed and its unit is one inch. A model that is not turned faces +X, with
//! +Y up and +Z to its right. Arithmetic saturates.

mod angle;
#[cfg(target_arch = "mips")]
mod kernels;
mod rotation;
pub(crate) mod scalar;
pub(crate) mod transform;
mod vector;

pub use angle::Angle;
pub use rotation::Rotation;
pub(crate) use transform::BoneTransform;
pub use vector::Vec3;

/// A distance in inches, or a scale, to a 4096th.
pub type Fixed = fixed::types::I20F12;
/// A sine or another small factor, to a 4096th.
pub type Unit = fixed::types::I4F12;
/// A ratio that is not negative, such as depth slots to the inch, in 16.16.
pub type Rate = fixed::types::U16F16;

/// A model's transform to the world: it is scaled, then rotated, then moved.
#[doc(alias("Transform", "model_matrix"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Of the model's origin.
    pub position: Vec3,
    /// From the model's axes to the world's.
    pub rotation: Rotation,
    /// 1 for the model's own size.
    pub scale: Fixed,
}

impl Placement {
    /// At the origin, facing +X, at its own size.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// At `position`, facing +X, at its own size.
    pub const fn at(position: Vec3) -> Self {
        Self {
            position,
            rotation: Rotation::IDENTITY,
            scale: Fixed::ONE,
        }
    }

    /// Where a point given in inches along the model's axes lies in the world.
    #[inline]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.apply_to(&point)
    }

    /// [`apply`](Self::apply) without a copy of the point.
    #[inline(always)]
    pub(crate) fn apply_to(&self, point: &Vec3) -> Vec3 {
        if self.scale == Fixed::ONE {
            return self.rotation.transform(point, &self.position);
        }
        self.rotation
            .transform(&(*point * self.scale), &self.position)
    }
}

/// `outer * inner` is `inner`, given along `outer`'s axes, in the world: a hand's attachment times
/// a grip is where the weapon goes.
impl core::ops::Mul for Placement {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self {
            position: self.apply(inner.position),
            rotation: self.rotation.after(&inner.rotation),
            scale: self.scale.saturating_mul(inner.scale),
        }
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The Q12 unit vector along `axis`.
#[inline(never)]
pub(crate) fn unit_length(axis: [i16; 3]) -> [i16; 3] {
    Vec3::from_bits(widen(axis)).normalized().to_q12()
}

#[inline(always)]
pub(crate) fn widen([x, y, z]: [i16; 3]) -> [i32; 3] {
    [x.into(), y.into(), z.into()]
}
