//! Angles and their sines.

use core::ops::{Add, AddAssign, Neg, Sub, SubAssign};

use super::{Fixed, Unit};

const STEPS: usize = 64;

/// Q15 sines over a quarter turn, and one step more to interpolate towards.
const SINES: [u16; STEPS + 2] = {
    const HALF_PI_Q30: i64 = 1_686_629_713;
    let mut table = [0; STEPS + 2];
    let mut step = 0;
    while step < table.len() {
        let x = HALF_PI_Q30 * step as i64 / STEPS as i64;
        let (mut term, mut sum, mut n) = (x, 0, 1);
        while n < 15 {
            sum += term;
            term = -((((term * x) >> 30) * x) >> 30) / ((n + 1) * (n + 2));
            n += 2;
        }
        table[step] = ((sum + (1 << 14)) >> 15) as u16;
        step += 1;
    }
    table
};

/// An angle in 65536ths of a turn. It wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Angle(pub u16);

impl Angle {
    /// No turn.
    pub const ZERO: Self = Self(0);
    /// 90 degrees.
    pub const QUARTER: Self = Self(0x4000);
    /// 180 degrees.
    pub const HALF: Self = Self(0x8000);

    /// So many degrees.
    pub const fn from_degrees(degrees: i32) -> Self {
        Self(((degrees.rem_euclid(360) * 65536 + 180) / 360) as u16)
    }

    /// The angle whose sine and cosine are in the proportion of `y` to `x`.
    pub fn atan2(y: Fixed, x: Fixed) -> Self {
        let (y, x) = (y.to_bits() as i64, x.to_bits() as i64);
        // Bit by bit: keep each one that does not turn past the direction.
        let mut angle = if y < 0 || (y == 0 && x < 0) {
            Self::HALF
        } else {
            Self::ZERO
        };
        for bit in (0..15).rev() {
            let trial = Self(angle.0 | 1 << bit);
            let (sin, cos) = (
                trial.sin_q15() as i64,
                (trial + Self::QUARTER).sin_q15() as i64,
            );
            if y != 0 && y * cos >= x * sin {
                angle = trial;
            }
        }
        angle
    }

    /// The sine.
    #[inline]
    pub fn sin(self) -> Unit {
        Unit::from_bits(((self.sin_q15() + 4) >> 3) as i16)
    }

    /// The cosine.
    #[inline]
    pub fn cos(self) -> Unit {
        (self + Self::QUARTER).sin()
    }

    #[inline(never)]
    fn sin_q15(self) -> i32 {
        let within_half = self.0 as usize & 0x7FFF;
        let within_quarter = within_half.min(0x8000 - within_half);
        let (step, along) = (within_quarter >> 8, within_quarter as i32 & 255);
        let (from, to) = (SINES[step] as i32, SINES[step + 1] as i32);
        let sine = from + (((to - from) * along + 128) >> 8);
        if self.0 < 0x8000 { sine } else { -sine }
    }
}

impl Add for Angle {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl AddAssign for Angle {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Angle {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
