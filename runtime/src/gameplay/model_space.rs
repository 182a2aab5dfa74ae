//! Moves a hit test from the world into a figure's model space, and its result back.

use super::Figure;
use crate::math::scalar::{dot, log2, mul_wide, narrow, scale_by_power};
use crate::math::{Fixed, Rotation, Vec3, widen};

/// Model space here is in "fine" units: stored units with this many bits of fraction.
pub(super) const FINE: i32 = 6;
/// No hitbox can be this many stored units from the model's origin, so nothing need reach further.
const HORIZON: i32 = 1 << 19;

/// Converts between world inches and a figure's model space.
pub(super) struct ModelSpace {
    /// The placement's inverse.
    pub axes: Rotation,
    /// A fine unit is `size * 2^exponent` of `Fixed`'s units, with `size` from 2^14 to 2^15.
    size: i32,
    exponent: i32,
}

impl ModelSpace {
    /// `None` if the figure has no size.
    #[inline(never)]
    pub fn of(figure: &Figure) -> Option<Self> {
        let axes = figure.placement.rotation.inverse();
        let scale = figure.placement.scale.to_bits();
        // A matrix from a game may scale too. Its transpose then scales again rather than undoing that.
        let gain = dot(widen(axes.0[0]), widen(axes.0[0])) >> 12;
        let (axes, scale) = match gain {
            4088..=4104 => (axes, scale),
            _ => without_scale(axes, scale),
        };
        let bits = log2(u32::try_from(scale).ok().filter(|&scale| scale > 0)?) - 14;
        Some(Self {
            axes,
            size: scale_by_power(scale, -bits),
            exponent: bits - figure.model.unit_shift() - FINE,
        })
    }

    /// A length in fine units, no further than the horizon.
    #[inline(never)]
    pub fn length_in(&self, inches: i32) -> i32 {
        // Normalising first keeps 15 bits in the quotient, however small the length is.
        let spare = 30 - log2(inches.unsigned_abs()).min(30);
        let quotient = (inches << spare).checked_div(self.size).unwrap_or(0);
        scale_by_power(quotient, -spare - self.exponent).clamp(-HORIZON << FINE, HORIZON << FINE)
    }

    #[inline(never)]
    pub fn length_out(&self, fine: i32) -> Fixed {
        Fixed::from_bits(scale_by_power(
            narrow(mul_wide(self.size, fine) >> 11),
            self.exponent + 11,
        ))
    }

    /// A direction, in the stored, left-handed frame.
    #[inline(never)]
    pub fn turn_in(&self, vector: &Vec3) -> [i32; 3] {
        let [x, y, z] = self.axes.transform(vector, &Vec3::ZERO).to_bits();
        [x, y, z.saturating_neg()]
    }

    /// A point that is given from the figure's position.
    pub fn point_in(&self, offset: &Vec3) -> [i32; 3] {
        let [x, y, z] = self.turn_in(offset);
        [self.length_in(x), self.length_in(y), self.length_in(z)]
    }
}

#[cold]
fn without_scale(axes: Rotation, scale: i32) -> (Rotation, i32) {
    let length = Vec3::from_bits(widen(axes.0[0])).length().to_bits();
    let axes = Rotation(axes.0.map(crate::math::unit_length));
    (axes, narrow(mul_wide(length, scale) >> 12))
}
