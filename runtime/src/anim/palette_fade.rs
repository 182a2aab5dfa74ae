//! Cross-fades bone palettes, which hold each bone's finished matrix and no quaternion.
//!
//! Each bone makes part of the turn from its one matrix to its other, and keeps its distance from
//! its parent. So limbs do not shrink on the way, as they would if the numbers were simply blended.

use core::mem::MaybeUninit;

use crate::clips::InterpolatedModelFrame;
use crate::gte::{Borrowed, Gte, op, pair, reg, transposed};
use crate::hma1::Affine;
use crate::math::scalar::{divide, inverse_root, lerp, magnitude, mul};
use crate::math::transform::ONE;
use crate::model::Model;

type Frames<'a> = [&'a InterpolatedModelFrame<'a>; 2];

/// Fills `bones` with the first frame moved towards the second by a Q12 `weight`. It leaves the
/// GTE's registers as they were.
#[inline(never)]
pub(super) fn cross_fade(model: &Model, frames: Frames, weight: i32, bones: &mut [Affine]) {
    if model.has_scaled_bones() {
        return blend_numbers(frames, weight, bones);
    }
    let gte = &mut Borrowed::new().gte;
    let mut spares = [[MaybeUninit::uninit(); 2]; 2];
    let [mut own, mut other] = spares.each_mut();
    for index in 0..bones.len() {
        let (earlier, [bone, ..]) = bones.split_at_mut(index) else {
            break;
        };
        let ends = unpack(frames, index, own);
        turn_axes(gte, ends, weight, bone);
        let parent = model.rig.parent(index).filter(|&parent| parent < index);
        let (above, parent) = match parent {
            None => ([&Affine::IDENTITY; 2], &Affine::IDENTITY),
            Some(parent) if parent + 1 < index => (unpack(frames, parent, other), &earlier[parent]),
            // SAFETY: the round before this one unpacked its bone there.
            Some(parent) => unsafe {
                let above = [other[0].assume_init_ref(), other[1].assume_init_ref()];
                (above, &earlier[parent])
            },
        };
        bone.t = origin(gte, ends, above, weight, parent);
        core::mem::swap(&mut own, &mut other);
    }
}

#[inline(always)]
fn unpack<'o>(
    frames: Frames,
    bone: usize,
    [from, to]: &'o mut [MaybeUninit<Affine>; 2],
) -> [&'o Affine; 2] {
    [
        frames[0].closed_bone(bone, from),
        frames[1].closed_bone(bone, to),
    ]
}

/// A matrix that scales has no quaternion.
#[cold]
fn blend_numbers([from, to]: Frames, weight: i32, bones: &mut [Affine]) {
    for (index, out) in bones.iter_mut().enumerate() {
        let mut bone = from.bone(index, false, 0);
        bone.blend(&to.bone(index, false, 0), weight);
        *out = bone.into();
    }
}

#[inline(always)]
fn turn_axes(gte: &mut Gte, [from, to]: [&Affine; 2], weight: i32, out: &mut Affine) {
    let words = from.words();
    gte.write_five::<{ reg::ROTATION }>(to.words());
    gte.set_vectors_to_columns(transposed(words));
    let whole = gte.products::<{ op::ROTATE }, { op::ROTATE_V1 }, { op::ROTATE_V2 }>();
    gte.set_vectors_to_columns(words);
    gte.write_five::<{ reg::ROTATION }>(matrix(part_of(whole, weight)));
    let [a, b, c] = gte.products::<{ op::ROTATE }, { op::ROTATE_V1 }, { op::ROTATE_V2 }>();
    let row = |i: usize| [a[i] as i16, b[i] as i16, c[i] as i16];
    out.r = [row(0), row(1), row(2)];
}

/// The quaternion that is `weight` of the way to a turn, given by its columns, along the shorter
/// arc. Its length is from 1.4 to 4, in Q12.
#[inline(always)]
fn part_of([[a, d, g], [b, e, h], [c, f, i]]: [[i32; 3]; 3], weight: i32) -> [i32; 4] {
    // Each row is the turn's quaternion times four times a component of it that is at least a half.
    let (diagonal, [x, y, z, w]) = match (i < 0, a > e, a < -e) {
        (false, _, false) => (ONE + a + e + i, [h - f, c - g, d - b, ONE + a + e + i]),
        (false, _, true) => (ONE - a - e + i, [c + g, f + h, ONE - a - e + i, d - b]),
        (true, true, _) => (ONE + a - e - i, [ONE + a - e - i, b + d, c + g, h - f]),
        (true, false, _) => (ONE - a + e - i, [b + d, ONE - a + e - i, f + h, c - g]),
    };
    let diagonal = diagonal.min(4 * ONE - 1);
    let length = mul(diagonal, inverse_root(diagonal << 16)) >> 13;
    let signed = if w < 0 { -weight } else { weight };
    let part = |c: i32| mul(c, signed).wrapping_add(2048) >> 12;
    [part(x), part(y), part(z), lerp(length, w.abs(), weight)]
}

/// The five words of the rotation matrix of such a quaternion.
#[inline(always)]
fn matrix([x, y, z, w]: [i32; 4]) -> [u32; 5] {
    let square = |c: i32| mul(c, c) as u32 >> 4;
    let norm = (square(x) + square(y) + square(z) + square(w)) >> 8;
    let reciprocal = divide(1 << 31, norm) as i32;
    let over_norm = |c: i32| mul(c, reciprocal) >> 15;
    let twice = |a: i32, b: i32| mul(a, b).wrapping_add(1 << 14) >> 15;
    let (by_x, by_y, by_z) = (over_norm(x), over_norm(y), over_norm(z));
    let (xx, yy, zz) = (twice(x, by_x), twice(y, by_y), twice(z, by_z));
    let (xy, xz, yz) = (twice(x, by_y), twice(x, by_z), twice(y, by_z));
    let (wx, wy, wz) = (twice(w, by_x), twice(w, by_y), twice(w, by_z));
    [
        pair(ONE - yy - zz, xy - wz),
        pair(xz + wy, xy + wz),
        pair(ONE - xx - zz, yz - wx),
        pair(xz - wy, yz + wx),
        (ONE - xx - yy) as u32,
    ]
}

/// Blends a bone's two offsets in the frames `above` it, and hangs the result from `parent`.
#[inline(always)]
fn origin(
    gte: &mut Gte,
    ends: [&Affine; 2],
    above: [&Affine; 2],
    weight: i32,
    parent: &Affine,
) -> [i32; 3] {
    let apart = |end: usize| [0, 1, 2].map(|i| ends[end].t[i] - above[end].t[i]);
    let (from, to) = (apart(0), apart(1));
    // Each must fit the GTE's 16 bits when it is turned.
    let shift = if (magnitude(from) | magnitude(to)) >> 14 == 0 {
        0
    } else {
        4
    };
    let mut turn = |matrix, [x, y, z]: [i32; 3], shift: i32| {
        gte.write_five::<{ reg::ROTATION }>(matrix);
        gte.set_ir([x >> shift, y >> shift, z >> shift]);
        gte.product::<{ op::ROTATE_IR }>()
    };
    let from = turn(transposed(above[0].words()), from, shift);
    let to = turn(transposed(above[1].words()), to, shift);
    // Each of the three steps rounds down, by a half on average.
    let blended = [0, 1, 2].map(|i| lerp(from[i], to[i], weight) + 1);
    let offset = turn(parent.words(), blended, 0);
    [0, 1, 2].map(|i| parent.t[i].wrapping_add(offset[i] << shift))
}
