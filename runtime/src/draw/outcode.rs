//! Outcodes: bits above a projected vertex's depth that say where it lies outside the picture.
//!
//! A face is culled if all its corners share a bit of [`OUTSIDE`], and is cut if any has [`CUT`].

use super::Projection;
use super::view::{GUARD, Screen};
use crate::gte::{Gte, GteVertexWords, op, pair, reg};
use crate::math::scalar::{divide, mul};

pub(super) const LEFT: u32 = 1 << 16;
pub(super) const RIGHT: u32 = 1 << 17;
pub(super) const ABOVE: u32 = 1 << 18;
pub(super) const BELOW: u32 = 1 << 19;
pub(super) const NEAR: u32 = 1 << 20;
pub(super) const OUTSIDE: u32 = LEFT | RIGHT | ABOVE | BELOW | NEAR;
/// The GTE could not project it. Its two words hold its place in view space instead: x and y, and
/// a signed z.
pub(super) const UNPROJECTED: u32 = 1 << 30;
/// It is too near, beyond the guard band or unprojected.
pub(super) const CUT: u32 = 1 << 31;

/// The picture's bounds, as the tests for outcodes want them. The kernel reads these fields too.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Frustum {
    /// The picture's least x and y on screen, with a pixel to spare.
    pub corner: [i32; 2],
    /// Its width and height, with a pixel to spare on each side.
    pub size: [i32; 2],
    pub near: i32,
    /// The greater of `near` and `least_divisor`.
    pub nearest: i32,
    /// The least depth by which the GTE can divide.
    pub least_divisor: i32,
    pub focal: i32,
}

impl Frustum {
    /// `near` is in view units.
    #[inline(never)]
    pub fn new(projection: &Projection, near: i32) -> Self {
        let screen = Screen::of(projection);
        let ([x, y], [width, height]) = (screen.centre, screen.half_size);
        Self {
            corner: [x - width, y - height],
            size: [2 * width + 1, 2 * height + 1],
            near,
            nearest: near.max(screen.least_divisor()),
            least_divisor: screen.least_divisor(),
            focal: screen.focal,
        }
    }

    #[inline(always)]
    pub fn centre(&self, axis: usize) -> i32 {
        self.corner[axis] + (self.size[axis] >> 1)
    }

    /// Where a classified vertex is in view space.
    #[inline]
    pub fn unproject(&self, screen: u32, depth: u32) -> [i32; 3] {
        let (x, y, z) = (
            i32::from(screen as i16),
            screen as i32 >> 16,
            i32::from(depth as i16),
        );
        if depth & UNPROJECTED != 0 {
            return [x, y, z];
        }
        let per_pixel = divide((z as u32) << 8, self.focal as u32) as i32;
        let along = |pixel: i32, axis| mul(pixel - self.centre(axis), per_pixel) >> 8;
        [along(x, 0), along(y, 1), z]
    }

    /// The outcode of a pixel, for the picture's four sides.
    #[inline(always)]
    pub fn sides(&self, [x, y]: [i32; 2]) -> u32 {
        self.sides_from_corner([x - self.corner[0], y - self.corner[1]])
    }

    #[inline(always)]
    fn sides_from_corner(&self, [x, y]: [i32; 2]) -> u32 {
        bit(LEFT, x < 0)
            | bit(RIGHT, x >= self.size[0])
            | bit(ABOVE, y < 0)
            | bit(BELOW, y >= self.size[1])
    }

    /// Adds a vertex's outcode to its depth. `vertex` fetches it again, for the matrix that is loaded.
    #[inline(always)]
    pub fn classify(
        &self,
        gte: &mut Gte,
        screen: &mut u32,
        depth: &mut u32,
        vertex: impl FnOnce() -> GteVertexWords,
    ) {
        let (x, y, z) = (
            i32::from(*screen as i16),
            *screen as i32 >> 16,
            *depth as i32,
        );
        let mut place = [x - self.corner[0], y - self.corner[1]];
        let is_inside = |axis: usize| (place[axis] as u32) < self.size[axis] as u32;
        if is_inside(0) && is_inside(1) && z >= self.nearest {
            return;
        }
        let is_in_band = |axis: usize| (place[axis] - (self.size[axis] >> 1)).abs() <= GUARD[axis];
        if z < self.nearest || !is_in_band(0) || !is_in_band(1) {
            *depth |= CUT;
            let is_saturated = |pixel: i32| !(-1023..1023).contains(&pixel);
            if z < self.least_divisor || is_saturated(x) || is_saturated(y) {
                gte.set_v0(vertex());
                gte.run::<{ op::TRANSFORM }>();
                let [view_x, view_y, view_z] = gte.read_three::<{ reg::IR1 }>();
                *screen = pair(view_x as i32, view_y as i32);
                *depth = view_z & 0xFFFF | CUT | UNPROJECTED;
                // So near, perspective at least doubles an offset, which is enough to tell the side.
                if z < self.least_divisor {
                    place = [
                        2 * view_x as i32 + (self.size[0] >> 1),
                        2 * view_y as i32 + (self.size[1] >> 1),
                    ];
                }
            }
        }
        *depth |= self.sides_from_corner(place) | bit(NEAR, z < self.near);
    }
}

#[inline(always)]
fn bit(bit: u32, is_set: bool) -> u32 {
    if is_set { bit } else { 0 }
}
