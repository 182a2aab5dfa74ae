//! Cuts a triangle to the near plane, and to the largest polygon that the GPU will draw.

use super::painter::Corner;
use super::view::{GUARD, View};
use crate::math::fraction;

/// Each of the five planes can add a corner.
pub(crate) const MAX_CORNERS: usize = 8;
/// Bits kept below the view unit, so that a cut near the camera stays on its edge.
const FRACTION_BITS: u32 = 4;

/// Set above a vertex's depth if the GTE's result for it is false, or too far out for the GPU.
pub(crate) const STRAY: u32 = 1 << 16;
/// Set above its depth for each side of the picture that it is beyond, and for being too near.
pub(crate) const OUTSIDE: u32 = 0x1F << 17;

#[derive(Clone, Copy, Default)]
pub(crate) struct ClipCorner {
    /// In view space.
    position: [i32; 3],
    /// Unless it is [`STRAY`], it has the GTE's projection, which unclipped neighbours use too.
    corner: Corner,
}

/// The [`STRAY`] and [`OUTSIDE`] bits of a projected vertex at `position` in view space.
#[inline(always)]
pub(crate) fn outcode(view: &View, screen: u32, position: [i32; 3]) -> u32 {
    let [x, y, z] = position;
    let sides = |axis: usize, offset: i32, edge: i32| {
        u32::from(offset > edge) << (17 + 2 * axis) | u32::from(offset < -edge) << (18 + 2 * axis)
    };
    if z >= view.nearest_projected() {
        let (x, y) = (
            screen as i16 as i32 - view.screen_centre[0],
            (screen as i32 >> 16) - view.screen_centre[1],
        );
        let stray = x.abs() > GUARD[0] || y.abs() > GUARD[1];
        return sides(0, x, view.half_size[0])
            | sides(1, y, view.half_size[1])
            | if stray { STRAY } else { 0 };
    }
    let beyond = |axis: usize, offset: i32| {
        sides(
            axis,
            offset.wrapping_mul(view.focal),
            z.wrapping_mul(view.half_size[axis]),
        )
    };
    STRAY | u32::from(z < view.near) << 21 | beyond(0, x) | beyond(1, y)
}

impl ClipCorner {
    pub fn new(corner: Corner, [x, y, z]: [i32; 3]) -> Self {
        let fine = |coordinate: i32| coordinate.clamp(-0x7FFF, 0x7FFF) << FRACTION_BITS;
        Self {
            position: [fine(x), fine(y), fine(z)],
            corner,
        }
    }

    /// Not negative inside plane 0 (near) to 4.
    fn inside(&self, view: &View, plane: usize) -> i32 {
        let z = self.position[2];
        let Some(side) = plane.checked_sub(1) else {
            return z - (view.near << FRACTION_BITS);
        };
        let offset = self.position[side / 2] * view.focal;
        z * GUARD[side / 2] + if side % 2 == 0 { offset } else { -offset }
    }

    /// The point a Q16 `weight` of the way to `other`.
    #[inline(never)]
    fn towards(&self, other: &Self, weight: u32) -> Self {
        let lerp = |a: i32, b: i32| a + (((b - a) as i64 * weight as i64 + 0x8000) >> 16) as i32;
        let bytes = |a: u32, b: u32| {
            let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
            u32::from_le_bytes(core::array::from_fn(|i| {
                lerp(a[i].into(), b[i].into()) as u8
            }))
        };
        Self {
            position: core::array::from_fn(|i| lerp(self.position[i], other.position[i])),
            corner: Corner {
                uv: bytes(self.corner.uv, other.corner.uv),
                colour: bytes(self.corner.colour, other.corner.colour),
                screen: 0,
                depth: STRAY,
            },
        }
    }

    #[inline(never)]
    fn project(&self, view: &View) -> Corner {
        if self.corner.depth & STRAY == 0 {
            return self.corner;
        }
        let z = self.position[2].max(1);
        let [x, y] = [0, 1].map(|axis| {
            let offset = (self.position[axis] * view.focal + z / 2).div_euclid(z);
            (offset.clamp(-GUARD[axis], GUARD[axis]) + view.screen_centre[axis]) as u32
        });
        Corner {
            screen: x & 0xFFFF | y << 16,
            depth: z as u32 >> FRACTION_BITS,
            ..self.corner
        }
    }
}

/// Calls `piece` with each triangle of a fan over what is left of `triangle`, in its winding.
#[inline(always)]
pub(crate) fn clip(view: &View, triangle: &[ClipCorner; 3], mut piece: impl FnMut(&[Corner; 3])) {
    let mut buffers = [[ClipCorner::default(); MAX_CORNERS]; 2];
    let [mut polygon, mut spare] = buffers.each_mut();
    polygon[..3].copy_from_slice(triangle);
    let mut count = 3;
    for plane in 0..5 {
        if polygon[..count]
            .iter()
            .any(|corner| corner.inside(view, plane) < 0)
        {
            count = cut(view, plane, &polygon[..count], spare);
            core::mem::swap(&mut polygon, &mut spare);
        }
    }
    let mut fan = [Corner::default(); 3];
    for (index, corner) in polygon[..count].iter().enumerate() {
        fan[index.min(2)] = corner.project(view);
        if index >= 2 {
            piece(&fan);
            fan[1] = fan[2];
        }
    }
}

/// Writes what of `polygon` is inside `plane` to `out`, and returns its number of corners.
#[inline(never)]
fn cut(view: &View, plane: usize, polygon: &[ClipCorner], out: &mut [ClipCorner]) -> usize {
    let mut count = 0;
    let mut keep = |corner| {
        // Rounding can make a sliver concave, and so give it more corners than it should have.
        if let Some(place) = out.get_mut(count) {
            (*place, count) = (corner, count + 1);
        }
    };
    for (index, from) in polygon.iter().enumerate() {
        let to = polygon.get(index + 1).unwrap_or(&polygon[0]);
        let (from_depth, to_depth) = (from.inside(view, plane), to.inside(view, plane));
        if from_depth >= 0 {
            keep(*from);
        }
        if (from_depth >= 0) != (to_depth >= 0) {
            // Always from the inside out, so that both faces of an edge cut it at the same point.
            let (inner, outer) = if from_depth >= 0 {
                (from, to)
            } else {
                (to, from)
            };
            let weight = fraction(
                from_depth.max(to_depth) as u32,
                from_depth.abs_diff(to_depth),
            );
            keep(inner.towards(outer, weight));
        }
    }
    count
}
