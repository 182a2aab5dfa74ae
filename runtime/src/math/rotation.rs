//! Turns, as matrices.

use core::ops::Mul;

use super::transform::{dot, saturate};
use super::{Angle, Vec3, narrow};

/// A turn, as a matrix that multiplies column vectors. `a * b` turns by `b` first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rotation(pub(crate) [[i16; 3]; 3]);

impl Rotation {
    /// No turn.
    pub const IDENTITY: Self = Self([[4096, 0, 0], [0, 4096, 0], [0, 0, 4096]]);
    /// Stands a model upright in a world whose +Y is down, as most PlayStation games have it.
    pub const Y_DOWN: Self = Self([[4096, 0, 0], [0, -4096, 0], [0, 0, -4096]]);

    /// From Q12 rows, as the GTE and other SDKs hold them.
    pub const fn from_q12(rows: [[i16; 3]; 3]) -> Self {
        Self(rows)
    }

    /// The Q12 rows.
    pub const fn to_q12(self) -> [[i16; 3]; 3] {
        self.0
    }

    /// Turns axis `from` towards axis `to`.
    fn in_plane(from: usize, to: usize, angle: Angle) -> Self {
        let (sin, cos) = (angle.sin().to_bits(), angle.cos().to_bits());
        let mut rows = Self::IDENTITY.0;
        (rows[from][from], rows[from][to]) = (cos, -sin);
        (rows[to][from], rows[to][to]) = (sin, cos);
        Self(rows)
    }

    /// About +Y: turns a model to its left.
    pub fn yaw(angle: Angle) -> Self {
        Self::in_plane(2, 0, angle)
    }

    /// About +Z: makes a model look up.
    pub fn pitch(angle: Angle) -> Self {
        Self::in_plane(0, 1, angle)
    }

    /// About +X: leans a model to its right.
    pub fn roll(angle: Angle) -> Self {
        Self::in_plane(1, 2, angle)
    }

    /// Makes a model face along `forward`, with its head as near to `up` as that allows.
    pub fn facing(forward: Vec3, up: Vec3) -> Self {
        let forward = if forward == Vec3::ZERO {
            Vec3::X
        } else {
            forward.normalized()
        };
        // Straight along `up` there is no right, and any other axis will do. The scale keeps the
        // bits of a short product.
        let sides = [up.normalized(), Vec3::X, Vec3::Y].into_iter();
        let mut sides = sides.map(|up| forward.cross(up * super::Fixed::const_from_int(4096)));
        let right = sides
            .find(|right| *right != Vec3::ZERO)
            .unwrap_or(Vec3::Z)
            .normalized();
        let axes = [forward, right.cross(forward).normalized(), right];
        Self(axes.map(|axis| axis.to_bits().map(saturate))).inverse()
    }

    /// The same turn seen with z negated: between the world's handedness and the file's.
    pub(crate) fn mirrored(self) -> Self {
        let [[a, b, c], [d, e, f], [g, h, i]] = self.0;
        let [c, f, g, h] = [c, f, g, h].map(i16::saturating_neg);
        Self([[a, b, c], [d, e, f], [g, h, i]])
    }

    /// The turn that undoes this one.
    #[inline]
    pub const fn inverse(self) -> Self {
        let [[a, b, c], [d, e, f], [g, h, i]] = self.0;
        Self([[a, d, g], [b, e, h], [c, f, i]])
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Rotation {
    type Output = Self;

    #[inline(never)]
    fn mul(self, first: Self) -> Self {
        let columns = first.inverse().0;
        let element = |row, column| saturate(dot(row, column).saturating_add(2048) >> 12);
        Self(self.0.map(|row| columns.map(|column| element(row, column))))
    }
}

impl Mul<Vec3> for Rotation {
    type Output = Vec3;

    #[inline(never)]
    fn mul(self, vector: Vec3) -> Vec3 {
        let [x, y, z] = vector.to_bits().map(i64::from);
        let mut turned = [0; 3];
        for (out, [a, b, c]) in turned.iter_mut().zip(self.0) {
            *out = narrow((a as i64 * x + b as i64 * y + c as i64 * z) >> 12);
        }
        Vec3::from_bits(turned)
    }
}
