//! Q12 quaternions, rounded exactly as the format prescribes.
//!
//! Arithmetic wraps, and factors are cut to the GTE's 16 bits, which matters only to keys
//! far from unit length.

use super::Affine;
use crate::format::MOUTH_OPEN;
use crate::format::tracks::NO_BONE;
use crate::math::scalar::{dot, lerp, mul};
use crate::math::transform::ONE;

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
    #[inline(never)]
    pub(crate) fn turn(&self, bones: &mut [Affine]) {
        if let Some(bone) = bones.get_mut(usize::from(self.bone)) {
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
fn dot4([a, b, c, d]: [i32; 4], [x, y, z, w]: [i32; 4]) -> i32 {
    dot([a, b, c], [x, y, z]).wrapping_add(mul(d, w))
}

/// From Q24 to Q12, to the nearest.
#[inline(always)]
fn round(q24: i32) -> i32 {
    q24.wrapping_add(2048) >> 12
}

/// The Hamilton product of two Q12 quaternions x, y, z, w.
#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
pub fn quat_mul(a: [i32; 4], [x, y, z, w]: [i32; 4]) -> [i32; 4] {
    let minus = i32::wrapping_neg;
    let rows = [
        [w, z, minus(y), x],
        [minus(z), w, x, y],
        [y, minus(x), w, z],
        [minus(x), minus(y), minus(z), w],
    ];
    let mut product = [0; 4];
    for (part, row) in product.iter_mut().zip(&rows) {
        *part = round(dot4(a, *row));
    }
    product
}

/// One step towards unit length, which is enough for a quaternion that is near it.
#[inline(never)]
pub(crate) fn renormalise(q: [i32; 4]) -> [i32; 4] {
    let short = ONE - round(dot4(q, q));
    let gain = (ONE + (short >> 1)).wrapping_add(mul(short, 3 * short) >> 15);
    let part = |i: usize| round(mul(q[i], (gain as i16).into()));
    [part(0), part(1), part(2), part(3)]
}

/// The Q12 matrix, row by row, of a unit quaternion.
#[inline]
pub(crate) fn to_matrix([x, y, z, w]: [i32; 4]) -> [[i16; 3]; 3] {
    let twice = |a: i32, b: i32| (mul((a as i16).into(), (b as i16).into()) + 1024) >> 11;
    let (xx, yy, zz) = (twice(x, x), twice(y, y), twice(z, z));
    let (xy, xz, yz) = (twice(x, y), twice(x, z), twice(y, z));
    let (wx, wy, wz) = (twice(w, x), twice(w, y), twice(w, z));
    [
        [(ONE - yy - zz) as i16, (xy - wz) as i16, (xz + wy) as i16],
        [(xy + wz) as i16, (ONE - xx - zz) as i16, (yz - wx) as i16],
        [(xz - wy) as i16, (yz + wx) as i16, (ONE - xx - yy) as i16],
    ]
}

/// Two quaternions whose Q24 dot product is at least this blend to one that a single
/// [`renormalise`] brings within a unit of the last place.
pub(super) const CLOSE: i32 = 0xDA << 16;

/// A Q12 `weight` of the way from `from` to `to` by the shorter arc, and near enough to unit length
/// for [`renormalise`].
#[inline]
pub(crate) fn blend(from: [i32; 4], to: [i32; 4], weight: i32) -> [i32; 4] {
    let alignment = dot4(from, to);
    let sign = alignment >> 31;
    let part = |i: usize| lerp(from[i], (to[i] ^ sign).wrapping_sub(sign), weight);
    let blended = [part(0), part(1), part(2), part(3)];
    if alignment ^ sign >= CLOSE {
        blended
    } else {
        renormalise(blended)
    }
}
