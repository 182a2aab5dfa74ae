//! Fixed-point places and turns.
//!
//! The world is right-handed and its unit is one inch. A model that is not turned faces +X, with
//! +Y up and +Z to its right. Arithmetic saturates.

mod angle;
mod rotation;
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
/// So many for each of something: 16.16, and not negative.
pub type Rate = fixed::types::U16F16;

/// Where a model is in the world: scaled, then turned, then moved.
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
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.rotation * (point * self.scale) + self.position
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[inline(always)]
pub(crate) fn narrow(value: i64) -> i32 {
    i32::try_from(value).unwrap_or(if value < 0 { i32::MIN } else { i32::MAX })
}

/// `value * 2^exponent`, rounded down and saturated.
#[inline]
pub(crate) fn scale_by_power(value: i32, exponent: i32) -> i32 {
    if exponent <= 0 {
        return value >> (-exponent).min(31);
    }
    let exponent = exponent.min(31);
    let scaled = value << exponent;
    if scaled >> exponent == value {
        scaled
    } else {
        (value >> 31) ^ i32::MAX
    }
}

/// `part / whole` in Q16, for `part <= whole`, without a 64-bit division.
#[inline]
pub(crate) fn fraction(mut part: u32, mut whole: u32) -> u32 {
    while whole > 0xFFFF {
        (part, whole) = (part >> 1, whole >> 1);
    }
    (part << 16).checked_div(whole).unwrap_or(0)
}

/// The Q12 unit vector along `axis`.
pub(crate) fn unit_length(axis: [i16; 3]) -> [i16; 3] {
    Vec3::from_bits(axis.map(i32::from))
        .normalized()
        .to_bits()
        .map(|c| c as i16)
}
