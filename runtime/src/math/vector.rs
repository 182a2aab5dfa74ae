//! Points and directions.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use super::{Fixed, narrow, scale_by_power};

/// A point in inches, or a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Vec3 {
    pub x: Fixed,
    pub y: Fixed,
    pub z: Fixed,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::from_ints(0, 0, 0);
    /// A model's forward.
    pub const X: Self = Self::from_ints(1, 0, 0);
    /// A model's up.
    pub const Y: Self = Self::from_ints(0, 1, 0);
    /// A model's right.
    pub const Z: Self = Self::from_ints(0, 0, 1);

    /// The vector (`x`, `y`, `z`).
    pub const fn new(x: Fixed, y: Fixed, z: Fixed) -> Self {
        Self { x, y, z }
    }

    /// From whole inches.
    pub const fn from_ints(x: i32, y: i32, z: i32) -> Self {
        Self::from_bits([
            x.saturating_mul(4096),
            y.saturating_mul(4096),
            z.saturating_mul(4096),
        ])
    }

    #[inline(always)]
    pub(crate) const fn from_bits([x, y, z]: [i32; 3]) -> Self {
        Self::new(
            Fixed::from_bits(x),
            Fixed::from_bits(y),
            Fixed::from_bits(z),
        )
    }

    #[inline(always)]
    pub(crate) const fn to_bits(self) -> [i32; 3] {
        [self.x.to_bits(), self.y.to_bits(), self.z.to_bits()]
    }

    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(Fixed, Fixed) -> Fixed) -> Self {
        Self::new(
            combine(self.x, other.x),
            combine(self.y, other.y),
            combine(self.z, other.z),
        )
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> Fixed {
        let (a, b) = (self.to_bits(), other.to_bits());
        let sum = (0..3).fold(0i64, |sum, i| sum.saturating_add(a[i] as i64 * b[i] as i64));
        Fixed::from_bits(narrow(sum >> 12))
    }

    /// The cross product.
    #[inline(never)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (
            self.to_bits().map(i64::from),
            other.to_bits().map(i64::from),
        );
        let term = |i: usize, j: usize| narrow((a[i] * b[j]).saturating_sub(a[j] * b[i]) >> 12);
        Self::from_bits([term(1, 2), term(2, 0), term(0, 1)])
    }

    /// The components times the power of two that gives the largest 15 bits, their length, and
    /// that power. `None` for the zero vector.
    #[inline(never)]
    fn mantissas(self) -> Option<([i32; 3], i32, i32)> {
        let largest = self
            .to_bits()
            .iter()
            .fold(0, |all, c| all | c.unsigned_abs());
        let exponent = 14 - largest.checked_ilog2()? as i32;
        let scaled = self.to_bits().map(|c| scale_by_power(c, exponent));
        let squared: u32 = scaled.iter().map(|c| (c * c) as u32).sum();
        Some((scaled, squared.isqrt() as i32, exponent))
    }

    /// The length, to about four digits.
    pub fn length(self) -> Fixed {
        let length = self
            .mantissas()
            .map(|(_, length, exponent)| scale_by_power(length, -exponent));
        Fixed::from_bits(length.unwrap_or(0))
    }

    /// The same direction with a length of 1. The zero vector stays as it is.
    #[inline(never)]
    pub fn normalized(self) -> Self {
        self.mantissas().map_or(self, |(scaled, length, _)| {
            Self::from_bits(scaled.map(|c| (c * 4096 + c.signum() * (length / 2)) / length))
        })
    }
}

impl Add for Vec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, Fixed::saturating_add)
    }
}

impl Sub for Vec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Fixed::saturating_sub)
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul<Fixed> for Vec3 {
    type Output = Self;

    #[inline(never)]
    fn mul(self, factor: Fixed) -> Self {
        self.zip(self, |component, _| component.saturating_mul(factor))
    }
}

impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
