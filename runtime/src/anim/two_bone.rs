//! Solves a limb of two bones by the law of cosines, with no angles.
//!
//! The limb lies in a plane, with one axis from its root to its end and another towards its knee.
//! That plane swings to the target by the shortest arc, and each bone turns within it.

use crate::gte::{Gte, op, reg};
use crate::hma1::Affine;
use crate::math::scalar::{dot, mul, saturate, sqrt};
use crate::math::transform::ONE;
use crate::math::{Rotation, widen};

pub(super) type Vector = [i32; 3];

/// A limb is scaled until the largest component of its bones has this many bits.
const LIMB_BITS: i32 = 12;
/// A knee that stands out by less than this share of the limb, as a shift, has no clear side.
const STRAIGHT: i32 = 5;

pub(super) struct Bend {
    /// Of the upper and the lower bone, about the model's axes.
    pub turns: [Rotation; 2],
    pub reaches: bool,
}

/// `knee` is the upper bone's matrix, and the side in its frame to which a straight limb bends.
/// `None` if the limb has no length.
#[inline(always)]
pub(super) fn solve(
    gte: &mut Gte,
    [root, joint, end]: &[Vector; 3],
    knee: (&[[i16; 3]; 3], &[i16; 3]),
    target: Vector,
) -> Option<Bend> {
    let (upper, whole) = (towards(root, joint), towards(root, end));
    let excess = bits(gte, magnitude(&upper) | magnitude(&whole))? - LIMB_BITS;
    let (upper, whole) = (shifted(&upper, excess), shifted(&whole, excess));

    let (along, length) = normalised(gte, &whole)?;
    let x = dot(upper, along) >> 12;
    let mut aside = with(&upper, &along, -x);
    let mut side = normalised(gte, &aside).filter(|&(_, y)| y > length >> STRAIGHT);
    if side.is_none() {
        aside = straight_knee(knee, &along);
        side = normalised(gte, &aside).map(|(side, _)| (side, dot(upper, side) >> 12));
    }
    let (side, y) = side?;

    // A target far out of reach needs only its direction.
    let wanted = towards(root, &target);
    let scale = excess.max(bits(gte, magnitude(&wanted)).unwrap_or(0) - LIMB_BITS - 2);
    let (aim, distance) = normalised(gte, &shifted(&wanted, scale)).unwrap_or((along, 0));

    let squares = [square(x, y), square(length - x, y)];
    let (mut distance, mut reaches) = (distance.max(1), true);
    let mut new_x = knee_along(squares, distance);
    if new_x.abs() > 1 << (LIMB_BITS + 1) || mul(new_x, new_x) > squares[0] {
        let [a, b] = squares.map(|square| root_of(gte, square));
        let limited = distance.clamp((a - b).abs().max(1), (a + b).max(1));
        (reaches, distance) = ((limited - distance).abs() <= 2, limited);
        new_x = knee_along(squares, distance).clamp(-a, a);
    }
    let new_y = root_of(gte, squares[0] - mul(new_x, new_x));

    let before = plane(&along, &side);
    let after = plane(&aim, &swung(gte, &side, &along, &aim)).inverse();
    let mut turn = |from, to, square| {
        let within = product(gte, &in_plane(from, to, square), &before);
        product(gte, &after, &within)
    };
    Some(Bend {
        turns: [
            turn([x, y], [new_x, new_y], squares[0]),
            turn([length - x, -y], [distance - new_x, -new_y], squares[1]),
        ],
        reaches,
    })
}

/// How far along a limb of this length its knee is, given the squares of its bones' lengths.
#[inline(always)]
fn knee_along([upper, lower]: [i32; 2], length: i32) -> i32 {
    (quotient(upper - lower, length) + length) >> 1
}

/// The turn about the plane's normal between two vectors whose length has this square.
#[inline(never)]
fn in_plane([x, y]: [i32; 2], [new_x, new_y]: [i32; 2], square: i32) -> Rotation {
    let divisor = (square + 2048) >> 12;
    if divisor == 0 {
        return Rotation::IDENTITY;
    }
    let cos = quotient(mul(x, new_x) + mul(y, new_y), divisor) as i16;
    let sin = quotient(mul(x, new_y) - mul(y, new_x), divisor) as i16;
    Rotation([
        [cos, sin.wrapping_neg(), 0],
        [sin, cos, 0],
        [0, 0, ONE as i16],
    ])
}

/// `side`, which is at right angles to `from`, after the shortest arc from there to `to`.
#[inline(always)]
fn swung(gte: &mut Gte, side: &Vector, from: &Vector, to: &Vector) -> Vector {
    let divisor = ONE + (dot(*from, *to) >> 12);
    let swung = with(
        side,
        &sum(from, to),
        -quotient(dot(*side, *to), divisor.max(64)),
    );
    if divisor > ONE / 2 {
        return swung;
    }
    // Towards half a turn, the division has lost too many bits.
    let across = with(&swung, to, -(dot(swung, *to) >> 12));
    normalised(gte, &across).map_or(*side, |(unit, _)| unit)
}

#[cold]
fn straight_knee((axes, knee): (&[[i16; 3]; 3], &[i16; 3]), along: &Vector) -> Vector {
    let knee = axes.map(|row| (dot(widen(row), widen(*knee)) >> 12).clamp(-ONE, ONE));
    with(&knee, along, -(dot(knee, *along) >> 12))
}

/// The rows are two unit vectors at right angles, and their cross product.
#[inline(never)]
fn plane(&[a, b, c]: &Vector, &[d, e, f]: &Vector) -> Rotation {
    let term = |p, q, r, s| (mul(p, q).wrapping_sub(mul(r, s)).wrapping_add(2048) >> 12) as i16;
    Rotation([
        [a as i16, b as i16, c as i16],
        [d as i16, e as i16, f as i16],
        [term(b, f, c, e), term(c, d, a, f), term(a, e, b, d)],
    ])
}

/// The Q12 direction and the length of a vector whose components have up to 14 bits.
#[inline(never)]
fn normalised(gte: &mut Gte, &[x, y, z]: &Vector) -> Option<(Vector, i32)> {
    let (root, shift) = scaled_root(gte, dot([x, y, z], [x, y, z]))?;
    let reciprocal = quotient(1 << 30, root);
    let part = |c: i32| mul(c << shift, reciprocal).wrapping_add(1 << 17) >> 18;
    Some(([part(x), part(y), part(z)], root >> shift))
}

/// The square root times the power of two that gives it 15 or 16 bits, and that power.
#[inline(never)]
fn scaled_root(gte: &mut Gte, square: i32) -> Option<(i32, i32)> {
    let shift = (31 - bits(gte, square)?) >> 1;
    Some((sqrt((square << (2 * shift)) as u32) as i32, shift))
}

#[inline(always)]
fn root_of(gte: &mut Gte, square: i32) -> i32 {
    scaled_root(gte, square).map_or(0, |(root, shift)| root >> shift)
}

/// How many bits a number has. `None` unless it is positive.
#[inline(always)]
fn bits(gte: &mut Gte, value: i32) -> Option<i32> {
    (value > 0).then(|| gte.log2(value) + 1)
}

/// A number with as many bits as the largest component.
#[inline(always)]
fn magnitude(&[x, y, z]: &Vector) -> i32 {
    (x ^ x >> 31) | (y ^ y >> 31) | (z ^ z >> 31)
}

#[inline(always)]
fn square(x: i32, y: i32) -> i32 {
    mul(x, x) + mul(y, y)
}

/// For a positive divisor.
#[inline(always)]
fn quotient(dividend: i32, divisor: i32) -> i32 {
    let sign = dividend >> 31;
    let size = crate::math::scalar::divide(dividend.unsigned_abs(), divisor as u32) as i32;
    (size ^ sign).wrapping_sub(sign)
}

/// Down by so many bits, or up if that is negative.
#[inline(always)]
fn shifted(vector: &Vector, bits: i32) -> Vector {
    let (up, down) = ((-bits).max(0), bits.max(0));
    [0, 1, 2].map(|i| vector[i] << up >> down)
}

/// `base` plus a unit vector times `length`.
#[inline(never)]
fn with(base: &Vector, unit: &Vector, length: i32) -> Vector {
    [0, 1, 2].map(|i| base[i].wrapping_add(mul(length, unit[i]).wrapping_add(2048) >> 12))
}

#[inline(always)]
pub(super) fn towards(from: &Vector, to: &Vector) -> Vector {
    [0, 1, 2].map(|i| to[i].wrapping_sub(from[i]))
}

#[inline(always)]
pub(super) fn sum(a: &Vector, b: &Vector) -> Vector {
    [0, 1, 2].map(|i| a[i].wrapping_add(b[i]))
}

/// `second * first`, on the GTE.
#[inline(always)]
fn product(gte: &mut Gte, second: &Rotation, first: &Rotation) -> Rotation {
    let mut both = Rotation::IDENTITY;
    multiply(gte, second, first.words(), &mut both.0);
    both
}

#[inline(always)]
pub(super) fn turn_axes(gte: &mut Gte, turn: &Rotation, bone: &mut Affine) {
    multiply(gte, turn, bone.words(), &mut bone.r);
}

#[inline(always)]
fn multiply(gte: &mut Gte, second: &Rotation, first: [u32; 5], out: &mut [[i16; 3]; 3]) {
    gte.set_vectors_to_columns(first);
    turn_columns(gte, second, out);
}

#[inline(never)]
fn turn_columns(gte: &mut Gte, turn: &Rotation, out: &mut [[i16; 3]; 3]) {
    gte.write_five::<{ reg::ROTATION }>(turn.words());
    let columns = gte.products::<{ op::ROTATE }, { op::ROTATE_V1 }, { op::ROTATE_V2 }>();
    *out = [0, 1, 2].map(|row| columns.map(|column| column[row] as i16));
}

/// `turn * vector`, for a vector of up to 17 bits.
#[inline(never)]
pub(super) fn turn(gte: &mut Gte, turn: &Rotation, vector: Vector) -> Vector {
    gte.write_five::<{ reg::ROTATION }>(turn.words());
    let shift = if magnitude(&vector) >> 15 == 0 { 0 } else { 2 };
    gte.set_ir(vector.map(|c| saturate(c >> shift).into()));
    gte.product::<{ op::ROTATE_IR }>().map(|c| c << shift)
}
