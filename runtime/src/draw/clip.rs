//! Cuts a triangle to the near plane, and to the largest polygon that the GPU will draw.

use super::painter::Corner;
use super::view::{GUARD, View};
use crate::math::fraction;

/// Each of the five planes can add a corner.
pub(crate) const MAX_CORNERS: usize = 8;
/// Bits kept below the view unit, so that a cut near the camera stays on its edge.
const FRACTION_BITS: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(crate) struct ClipCorner {
    /// In view space.
    position: [i32; 3],
    corner: Corner,
    /// Whether `corner` has the GTE's projection, which unclipped neighbours use too.
    projected: bool,
}

/// Whether the GTE's result for a vertex is true, and near enough to the picture to draw.
#[inline(always)]
pub(crate) fn is_projected(view: &View, screen: u32, depth: u32) -> bool {
    let place = [screen as i16 as i32, screen as i32 >> 16];
    let within = |axis: usize| (place[axis] - view.screen_centre[axis]).abs() <= GUARD[axis];
    depth as i32 >= view.nearest_projected() && within(0) && within(1)
}

impl ClipCorner {
    pub fn new(view: &View, corner: Corner, position: [i32; 3]) -> Self {
        Self {
            position: position.map(|c| c.clamp(-0x7FFF, 0x7FFF) << FRACTION_BITS),
            corner,
            projected: is_projected(view, corner.screen, corner.depth),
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
                ..Corner::default()
            },
            projected: false,
        }
    }

    fn project(&self, view: &View) -> Corner {
        if self.projected {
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

/// The corners of what is left of `triangle`, in its winding, and their number.
pub(crate) fn clip(view: &View, triangle: [ClipCorner; 3]) -> ([Corner; MAX_CORNERS], usize) {
    let mut polygon = [ClipCorner::default(); MAX_CORNERS];
    polygon[..3].copy_from_slice(&triangle);
    let mut count = 3;
    for plane in 0..5 {
        if polygon[..count]
            .iter()
            .all(|corner| corner.inside(view, plane) >= 0)
        {
            continue;
        }
        let (before, corners) = (polygon, core::mem::take(&mut count));
        let mut keep = |corner| {
            // Rounding can make a sliver concave, and so give it more corners than it should have.
            if let Some(place) = polygon.get_mut(count) {
                (*place, count) = (corner, count + 1);
            }
        };
        for (from, to) in before[..corners]
            .iter()
            .zip(before[..corners].iter().cycle().skip(1))
        {
            let ends = [from, to].map(|end| (end, end.inside(view, plane)));
            if ends[0].1 >= 0 {
                keep(*from);
            }
            // Always from the inside out, so that both faces of an edge cut it at the same point.
            let [(inner, depth), (outer, height)] = if ends[0].1 >= 0 {
                ends
            } else {
                [ends[1], ends[0]]
            };
            if depth >= 0 && height < 0 {
                keep(inner.towards(outer, fraction(depth as u32, depth.abs_diff(height))));
            }
        }
    }
    let mut projected = [Corner::default(); MAX_CORNERS];
    for (out, corner) in projected.iter_mut().zip(&polygon[..count]) {
        *out = corner.project(view);
    }
    (projected, count)
}
