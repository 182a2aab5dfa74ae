//! Points and directions.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use super::Fixed;
use super::scalar::{divide, dot, log2, mul_wide, narrow, scale_by_power, sqrt};

/// A point in inches, or a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[repr(C)]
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
    #[inline]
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
    pub(crate) fn as_bits(&self) -> &[i32; 3] {
        // SAFETY: the fields lie in order, and each is transparently an `i32`.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }

    #[inline(always)]
    pub(crate) fn as_bits_mut(&mut self) -> &mut [i32; 3] {
        // SAFETY: as above.
        unsafe { &mut *core::ptr::from_mut(self).cast() }
    }

    /// The components of a unit vector.
    #[inline(always)]
    pub(crate) fn to_q12(self) -> [i16; 3] {
        let [x, y, z] = self.to_bits();
        [x as i16, y as i16, z as i16]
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
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn dot(self, other: Self) -> Fixed {
        let pairs = self.as_bits().iter().zip(other.as_bits());
        let sum = pairs.fold(0i64, |sum, (&a, &b)| sum.saturating_add(mul_wide(a, b)));
        Fixed::from_bits(narrow(sum >> 12))
    }

    /// The cross product.
    #[inline(never)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.to_bits(), other.to_bits());
        // Two products of 32-bit numbers cannot differ by 2^63.
        let term = |i: usize, j: usize| narrow((mul_wide(a[i], b[j]) - mul_wide(a[j], b[i])) >> 12);
        Self::from_bits([term(1, 2), term(2, 0), term(0, 1)])
    }

    /// The components times the power of two that gives the largest 15 bits, their length, and
    /// that power. `None` for the zero vector.
    #[inline(always)]
    fn mantissas(&self) -> Option<([i32; 3], i32, i32)> {
        let [x, y, z] = self.to_bits();
        let largest = x.unsigned_abs() | y.unsigned_abs() | z.unsigned_abs();
        if largest == 0 {
            return None;
        }
        let exponent = 14 - log2(largest);
        let scaled = match exponent {
            0.. => [x << exponent, y << exponent, z << exponent],
            _ => [x >> -exponent, y >> -exponent, z >> -exponent],
        };
        Some((scaled, sqrt(dot(scaled, scaled) as u32) as i32, exponent))
    }

    /// The length, to about four digits.
    pub fn length(self) -> Fixed {
        let length = self
            .mantissas()
            .map(|(_, length, exponent)| scale_by_power(length, -exponent));
        Fixed::from_bits(length.unwrap_or(0))
    }

    /// The same direction with a length of 1. The zero vector stays as it is.
    #[inline]
    pub fn normalized(self) -> Self {
        self.unit().unwrap_or(self)
    }

    /// The same direction with a length of 1, or `None` for the zero vector.
    #[inline(never)]
    pub(crate) fn unit(&self) -> Option<Self> {
        let ([x, y, z], length, _) = self.mantissas()?;
        let part = |c: i32| {
            let size = divide((c.unsigned_abs() << 12) + length as u32 / 2, length as u32) as i32;
            (size ^ c >> 31) - (c >> 31)
        };
        Some(Self::from_bits([part(x), part(y), part(z)]))
    }

    #[inline(never)]
    fn scaled(&self, factor: Fixed) -> Self {
        let part = |c: Fixed| narrow(mul_wide(factor.to_bits(), c.to_bits()) >> 12);
        Self::from_bits([part(self.x), part(self.y), part(self.z)])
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

    #[inline]
    fn mul(self, factor: Fixed) -> Self {
        self.scaled(factor)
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
