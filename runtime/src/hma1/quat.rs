//! Q12 quaternions, rounded exactly as the format prescribes.
//!
//! Arithmetic wraps, and factors are cut to the GTE's 16 bits, which matters only to keys
//! far from unit length.

use core::num::Wrapping;

use super::Affine;
use crate::format::MOUTH_OPEN;
use crate::format::tracks::NO_BONE;
use crate::math::transform::{ONE, lerp};

const IDENTITY: [i32; 4] = [0, 0, 0, ONE];

/// A turn to give one track bone, and so its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jaw {
    /// The track bone, or `0xFF` for none.
    pub bone: u8,
    /// Whether the turn multiplies the bone's rotation on the right.
    pub post: bool,
    /// The turn, a Q12 quaternion x, y, z, w.
    pub q: [i32; 4],
}

impl Jaw {
    /// Turns nothing.
    pub const NONE: Self = Self {
        bone: NO_BONE,
        post: false,
        q: IDENTITY,
    };

    /// `opening` 64ths of the turn `fully_open`.
    #[inline]
    pub fn open(bone: u8, post: bool, fully_open: [i16; 4], opening: u8) -> Self {
        if opening == 0 {
            return Self::NONE;
        }
        let weight = (opening.min(MOUTH_OPEN) as i32) << 6;
        let q = core::array::from_fn(|i| lerp(IDENTITY[i], fully_open[i].into(), weight));
        Self { bone, post, q }
    }

    /// Turns its bone's [`local`](Affine::local) transform.
    #[inline]
    pub(crate) fn turn(&self, bones: &mut [Affine]) {
        if let Some(bone) = bones
            .get_mut(self.bone as usize)
            .filter(|_| self.bone != NO_BONE)
        {
            let mut local = bone.local();
            let (left, right) = if self.post {
                (local.rotation, self.q)
            } else {
                (self.q, local.rotation)
            };
            local.rotation = quat_mul(left, right);
            bone.set_local(local);
        }
    }
}

#[inline(always)]
fn wrapping([x, y, z, w]: [i32; 4]) -> [Wrapping<i32>; 4] {
    [Wrapping(x), Wrapping(y), Wrapping(z), Wrapping(w)]
}

/// From Q24 to Q12, to the nearest.
#[inline(always)]
fn round(q24: Wrapping<i32>) -> i32 {
    q24.0.wrapping_add(2048) >> 12
}

/// The Hamilton product of two Q12 quaternions x, y, z, w.
#[inline(never)]
pub fn quat_mul(a: [i32; 4], b: [i32; 4]) -> [i32; 4] {
    let ([ax, ay, az, aw], [bx, by, bz, bw]) = (wrapping(a), wrapping(b));
    [
        round(aw * bx + ax * bw + ay * bz - az * by),
        round(aw * by - ax * bz + ay * bw + az * bx),
        round(aw * bz + ax * by - ay * bx + az * bw),
        round(aw * bw - ax * bx - ay * by - az * bz),
    ]
}

/// One step towards unit length, which is enough for a quaternion that is near it.
#[inline(never)]
pub(crate) fn renormalise(q: [i32; 4]) -> [i32; 4] {
    let [x, y, z, w] = wrapping(q);
    let short = Wrapping(ONE - round(x * x + y * y + z * z + w * w));
    let gain = Wrapping(ONE) + (short >> 1) + ((Wrapping(3) * short * short) >> 15);
    let gain = Wrapping(gain.0 as i16 as i32);
    [
        round(x * gain),
        round(y * gain),
        round(z * gain),
        round(w * gain),
    ]
}

/// The Q12 matrix, row by row, of a unit quaternion.
#[inline]
pub(crate) fn to_matrix([x, y, z, w]: [i32; 4]) -> [[i16; 3]; 3] {
    let twice = |a: i32, b: i32| (a as i16 as i32 * b as i16 as i32 + 1024) >> 11;
    let (xx, yy, zz) = (twice(x, x), twice(y, y), twice(z, z));
    let (xy, xz, yz) = (twice(x, y), twice(x, z), twice(y, z));
    let (wx, wy, wz) = (twice(w, x), twice(w, y), twice(w, z));
    [
        [(ONE - yy - zz) as i16, (xy - wz) as i16, (xz + wy) as i16],
        [(xy + wz) as i16, (ONE - xx - zz) as i16, (yz - wx) as i16],
        [(xz - wy) as i16, (yz + wx) as i16, (ONE - xx - yy) as i16],
    ]
}

/// A Q12 `weight` of the way from `from` to `to` by the shorter arc, and near enough to unit length
/// for [`renormalise`].
#[inline(never)]
pub(crate) fn blend(from: [i32; 4], to: [i32; 4], weight: i32) -> [i32; 4] {
    let alignment = (0..4).fold(0i32, |sum, i| sum.wrapping_add(from[i].wrapping_mul(to[i])));
    let to = if alignment < 0 {
        to.map(i32::wrapping_neg)
    } else {
        to
    };
    renormalise(core::array::from_fn(|i| lerp(from[i], to[i], weight)))
}

/// The quaternion of a Q12 rotation matrix.
#[inline(never)]
pub(crate) fn from_matrix(matrix: &[[i16; 3]; 3]) -> [i32; 4] {
    let [[a, b, c], [d, e, f], [g, h, i]] = matrix.map(|row| row.map(i32::from));
    // Row k is the quaternion times four times its component k. The largest loses least.
    let rows = [
        [ONE + a - e - i, b + d, c + g, h - f],
        [b + d, ONE - a + e - i, f + h, c - g],
        [c + g, f + h, ONE - a - e + i, d - b],
        [h - f, c - g, d - b, ONE + a + e + i],
    ];
    let k = (0..4).max_by_key(|&k| rows[k][k]).unwrap_or(3);
    // The diagonal sums to 4, so its largest is at least 1.
    let four_times_component = ((rows[k][k] as u32) << 14).isqrt() as i32;
    rows[k].map(|product| product * ONE / four_times_component)
}
