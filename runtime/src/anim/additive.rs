//! Adds to a pose: the offsets of a grid, or a clip's change from a reference pose. Both work on
//! each track bone's own transform, before the hierarchy is composed.

use super::grids::Corners;
use crate::format::extras::{Grid, GridHead};
use crate::hma1::{Affine, Cursor, quat};
use crate::math::scalar::mul;
use crate::math::transform::ONE;

/// How many bones are decoded at a time, on the stack.
const BATCH: usize = 8;

/// Adds a Q12 `share` of the blend of some cells.
#[inline(never)]
pub(super) fn add_offsets(grid: &Grid, corners: &Corners, share: i32, bones: &mut [Affine]) {
    let count = usize::from(grid.head.bones);
    let (mut cells, mut used) = ([(grid.offsets, 0); 3], 0);
    for &(cell, weight) in corners.iter().filter(|corner| corner.1 > 0) {
        let Some(offsets) = grid.offsets.get(cell * count..(cell + 1) * count) else {
            return;
        };
        cells[used % 3] = (offsets, mul(weight, share) >> 12);
        used += 1;
    }
    let in_parent = grid.head.flags & GridHead::IN_PARENT != 0;
    for (index, first) in cells[0].0.iter().enumerate().take(count) {
        let Some(bone) = bones.get_mut(usize::from(first.bone)) else {
            continue;
        };
        let [mut x, mut y, mut z, mut w] = [2048, 2048, 2048, 2048 + ((ONE - share) << 12)];
        for &(offsets, weight) in cells.iter().take(used) {
            let Some(offset) = offsets.get(index) else {
                return;
            };
            // A load costs the same whatever its width.
            let &[xy, zw, across, rest]: &[i32; 4] = zerocopy::transmute_ref!(offset);
            let (low, high) = (
                |word: i32| mul(word << 16 >> 16, weight),
                |word: i32| mul(word >> 16, weight),
            );
            (x, y, z, w) = (x + low(xy), y + high(xy), z + low(zw), w + high(zw));
            if across | rest << 16 != 0 {
                shift(bone, [low(across), high(across), low(rest)]);
            }
        }
        let (own, turn) = (rotation(bone), [x >> 12, y >> 12, z >> 12, w >> 12]);
        let (left, right) = if in_parent { (turn, own) } else { (own, turn) };
        set_rotation(bone, product(left, right));
    }
}

/// Adds a Q12 `weight` of the change from `reference` to `moved`, about each bone's own axes.
#[inline(never)]
pub(super) fn add_change(
    reference: &mut Cursor,
    moved: &mut Cursor,
    weight: i32,
    bones: &mut [Affine],
) {
    let [mut from, mut to] = [[Affine::IDENTITY; BATCH]; 2];
    for bones in bones.chunks_mut(BATCH) {
        reference.decode(&mut from);
        moved.decode(&mut to);
        for (bone, (from, to)) in bones.iter_mut().zip(from.iter().zip(&to)) {
            let ([a, b, ..], [c, d, ..]) = (from.words(), to.words());
            // A flinch leaves most bones alone.
            if (a, b) != (c, d) {
                turn_by_change(bone, from, to, weight);
            }
            let part = |axis: usize| to.t[axis].wrapping_sub(from.t[axis]);
            if part(0) | part(1) | part(2) != 0 {
                shift(
                    bone,
                    [
                        mul(part(0), weight),
                        mul(part(1), weight),
                        mul(part(2), weight),
                    ],
                );
            }
        }
    }
}

#[inline(always)]
fn turn_by_change(bone: &mut Affine, from: &Affine, to: &Affine, weight: i32) {
    let [x, y, z, w] = rotation(from);
    let mut change = [[-x, -y, -z, w], rotation(to)];
    let [x, y, z, w] = multiplied(&change);
    // The shorter way round.
    let part = if w < 0 { -weight } else { weight };
    change = [
        rotation(bone),
        [
            mul(x, part) >> 12,
            mul(y, part) >> 12,
            mul(z, part) >> 12,
            ONE - weight + (mul(w, part) >> 12),
        ],
    ];
    // No key is quite of unit length, and three of them are too far off for composing to mend.
    set_rotation(bone, quat::renormalise(multiplied(&change)));
}

#[inline(never)]
fn multiplied(&[left, right]: &[[i32; 4]; 2]) -> [i32; 4] {
    product(left, right)
}

/// The Hamilton product of two Q12 quaternions.
#[inline(always)]
fn product([a, b, c, d]: [i32; 4], [x, y, z, w]: [i32; 4]) -> [i32; 4] {
    let sum = |p: i32, q: i32, r: i32, less: i32| {
        (p.wrapping_add(q).wrapping_add(r).wrapping_sub(less)).wrapping_add(2048) >> 12
    };
    [
        sum(mul(x, d), mul(a, w), mul(z, b), mul(y, c)),
        sum(mul(y, d), mul(b, w), mul(x, c), mul(z, a)),
        sum(mul(z, d), mul(c, w), mul(y, a), mul(x, b)),
        sum(mul(d, w), mul(-x, a), mul(-y, b), mul(z, c)),
    ]
}

#[inline(always)]
fn rotation(bone: &Affine) -> [i32; 4] {
    let [xy, zw, ..] = bone.words();
    let (xy, zw) = (xy as i32, zw as i32);
    [xy << 16 >> 16, xy >> 16, zw << 16 >> 16, zw >> 16]
}

#[inline(always)]
fn set_rotation(bone: &mut Affine, [x, y, z, w]: [i32; 4]) {
    (bone.r[0], bone.r[1][0]) = ([x as i16, y as i16, z as i16], w as i16);
}

/// By 4096ths of the translation's unit.
#[inline(always)]
fn shift(bone: &mut Affine, by: [i32; 3]) {
    for (own, by) in bone.t.iter_mut().zip(by) {
        *own = own.wrapping_add(by.wrapping_add(2048) >> 12);
    }
}
