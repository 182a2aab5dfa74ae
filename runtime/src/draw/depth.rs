//! From distances to depth slots in the ordering table.

use crate::gte::{Gte, reg};
use crate::math::scalar::{divide, fraction, scale_by_power};
use crate::math::{Fixed, Rate};

/// The rule that turns a face's mean distance into its depth slot in the ordering table:
/// `distance * slots_per_inch + offset`.
///
/// Faces that fall outside the table go to its first or last slot. With under about one slot to the
/// inch a person's limbs sort badly; see [`Sorting::Whole`](crate::Sorting::Whole).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DepthMap {
    /// How fast the slot grows with distance.
    pub slots_per_inch: Rate,
    /// The slot of distance 0.
    pub offset: i32,
}

impl DepthMap {
    /// A game's own rule.
    pub const fn new(slots_per_inch: Rate, offset: i32) -> Self {
        Self {
            slots_per_inch,
            offset,
        }
    }

    /// Spreads the distances from 0 to `far` over `slots`.
    #[inline(always)]
    pub fn spanning(far: Fixed, slots: usize) -> Self {
        // Sixteenths of an inch keep the divisions in 32 bits for any table that fits in RAM.
        let sixteenths = far.to_bits() >> 8;
        let rate = match (sixteenths, slots) {
            (1..=0xFFFF, ..0x1000) => divide((slots as u32) << 20, sixteenths as u32),
            _ => wide_rate(sixteenths.max(1) as u32, slots.min(0x3FFFF) as u32 * 16),
        };
        Self::new(Rate::from_bits(rate), 0)
    }

    #[inline(never)]
    pub(crate) fn slot(&self, distance: Fixed, slots: usize) -> usize {
        let slot = (i64::from(distance.to_bits()) * i64::from(self.slots_per_inch.to_bits())) >> 28;
        (slot + self.offset as i64).clamp(0, slots.saturating_sub(1) as i64) as usize
    }
}

/// `scaled / sixteenths` in Q16.
#[inline(never)]
fn wide_rate(sixteenths: u32, scaled: u32) -> u32 {
    let whole = divide(scaled, sixteenths);
    whole.min(0xFFFF) << 16 | fraction(scaled - whole * sixteenths, sixteenths).min(0xFFFF)
}

/// The factor and the shift of [`Depths`] for a map so steep or so flat that `shift` is no shift.
#[cold]
fn beyond_shifts(half: i32, fraction_bits: i32, shift: i32) -> (u32, i32) {
    let shift = shift.clamp(2, 31);
    (
        scale_by_power(half, shift - fraction_bits - 1).min(0x3FFF) as u32,
        shift,
    )
}

/// A depth map for the GTE, from a sum of four depths to a slot:
/// `(sum * quad_factor >> shift) + offset`.
///
/// The GTE's own fixed shift of 12 would leave the factors so few bits that quads and triangles
/// would disagree by several slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Depths {
    quad_factor: i32,
    pub shift: u32,
    pub offset: i32,
}

impl Depths {
    /// For `slots / 2^fraction_bits` slots to a view unit.
    #[inline(always)]
    pub fn new(gte: &mut Gte, slots: u32, fraction_bits: i32, offset: i32) -> Self {
        let half = (slots >> 1) as i32;
        // The factor gets 14 bits, and two more bits of shift divide by the four corners.
        let up = 13 - gte.log2(half | 1);
        let shift = fraction_bits + 1 + up;
        let (factor, shift) = match shift {
            2..=31 => ((half as u32) << (18 + up) >> 18, shift),
            _ => beyond_shifts(half, fraction_bits, shift),
        };
        Self {
            quad_factor: factor as i32,
            shift: shift as u32,
            offset,
        }
    }

    /// Counting from the other end of a table of `slots`.
    #[inline(always)]
    pub fn reversed(self, slots: usize) -> Self {
        Self {
            quad_factor: -self.quad_factor,
            offset: (slots as i32).wrapping_sub(self.offset),
            ..self
        }
    }

    #[inline(always)]
    pub fn load(&self, gte: &mut Gte) {
        gte.write::<{ reg::ZSF3 }>((self.quad_factor * 4 / 3) as u32);
        gte.write::<{ reg::ZSF4 }>(self.quad_factor as u32);
    }

    /// The slot of the sum that AVSZ3 or AVSZ4 left in MAC0.
    #[inline(always)]
    pub fn slot(&self, mac0: u32, slots: usize) -> usize {
        match (mac0 as i32 >> self.shift).wrapping_add(self.offset) {
            slot if (slot as usize) < slots => slot as usize,
            ..0 => 0,
            _ => slots - 1,
        }
    }
}
