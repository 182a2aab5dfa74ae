//! Rotation matrices.

use core::ops::Mul;

#[cfg(target_arch = "mips")]
use super::kernels::{multiply, transform};
use super::scalar::{dot, mul};
use super::{Angle, Vec3};

/// A rotation matrix that multiplies column vectors. `a * b` turns by `b` first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// Aligned so that it is copied, and loaded into the GTE, a word at a time.
#[repr(C, align(4))]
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
    #[inline(always)]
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
    #[inline]
    pub fn facing(forward: Vec3, up: Vec3) -> Self {
        Self::from_axes(&forward, &up).inverse()
    }

    /// The rows are the unit vectors forward, up and right.
    #[inline(never)]
    pub(crate) fn from_axes(forward: &Vec3, up: &Vec3) -> Self {
        let forward = forward.unit().unwrap_or(Vec3::X).to_bits();
        let [x, _, z] = forward;
        let across = match up.to_bits() {
            [0, 4096, 0] => [-z << 12, 0, x << 12],
            _ => cross(&forward, up.normalized().as_bits()),
        };
        let right = match Vec3::from_bits(across).unit() {
            Some(right) => right.to_bits(),
            None => any_side(&forward),
        };
        // They are at right angles, so their product needs only a first-order step to unit length.
        let [x, y, z] = cross(&right, &forward);
        let up = [x >> 10, y >> 10, z >> 10];
        let gain = ((3 << 28) - dot(up, up)) >> 14;
        let part = |i: usize| ((mul(up[i], gain) + (1 << 16)) >> 17) as i16;
        let q12 = |[x, y, z]: [i32; 3]| [x as i16, y as i16, z as i16];
        Self([q12(forward), [part(0), part(1), part(2)], q12(right)])
    }

    /// The same turn seen with z negated: between the world's handedness and the file's.
    #[inline(always)]
    pub(crate) fn mirrored(self) -> Self {
        let [[a, b, c], [d, e, f], [g, h, i]] = self.0;
        let minus = i16::wrapping_neg;
        Self([[a, b, minus(c)], [d, e, minus(f)], [minus(g), minus(h), i]])
    }

    /// The five words that the GTE takes.
    #[inline(always)]
    pub(crate) fn words(&self) -> [u32; 5] {
        // SAFETY: the type is aligned to 4, and its first 16 bytes are elements.
        let [a, b, c, d] = unsafe { core::ptr::from_ref(self).cast::<[u32; 4]>().read() };
        [a, b, c, d, self.0[2][2] as u32]
    }

    /// `self * point + offset`.
    #[inline(always)]
    pub(crate) fn transform(&self, point: &Vec3, offset: &Vec3) -> Vec3 {
        transform(self, point, offset)
    }

    /// `self * first`, without copying either.
    #[inline(always)]
    pub(crate) fn after(&self, first: &Self) -> Self {
        multiply(self, first)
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

/// The Q24 cross product of two Q12 unit vectors.
#[inline(always)]
fn cross(a: &[i32; 3], b: &[i32; 3]) -> [i32; 3] {
    let term = |i: usize, j: usize| mul(b[j], a[i]) - mul(b[i], a[j]);
    [term(1, 2), term(2, 0), term(0, 1)]
}

/// Straight along `up` there is no right, and any other axis will do.
#[cold]
fn any_side(&[x, y, z]: &[i32; 3]) -> [i32; 3] {
    let side = if y != 0 || z != 0 {
        [0, z, -y]
    } else {
        [0, 0, x]
    };
    Vec3::from_bits(side).normalized().to_bits()
}

/// The twin of the console's kernel.
#[cfg(not(target_arch = "mips"))]
fn transform(rotation: &Rotation, point: &Vec3, offset: &Vec3) -> Vec3 {
    use super::scalar::{dot_wide, narrow};
    let along = |row| narrow(dot_wide(super::widen(row), point.to_bits()) >> 12);
    Vec3::from_bits(rotation.0.map(along)) + *offset
}

/// The twin of the console's kernel.
#[cfg(not(target_arch = "mips"))]
fn multiply(second: &Rotation, first: &Rotation) -> Rotation {
    use super::scalar::saturate;
    let columns = first.inverse().0.map(super::widen);
    let element = |row, column| saturate(dot(super::widen(row), column).wrapping_add(2048) >> 12);
    Rotation(
        second
            .0
            .map(|row| columns.map(|column| element(row, column))),
    )
}

impl Mul for Rotation {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        multiply(&self, &first)
    }
}

impl Mul<Vec3> for Rotation {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        self.transform(&vector, &Vec3::ZERO)
    }
}
