//! Writes scenery's polygons, halving those on which a texture would warp.
//!
//! Whether an edge is halved depends on its two ends alone. Faces that share an edge therefore get
//! the same points on it, and no crack opens between them.

use super::colour::{DepthFog, halfway};
use crate::draw::clip::Writer;
use crate::draw::outcode::{Frustum, NEAR, OUTSIDE};
use crate::draw::packets::{COLOUR, Corner, Sink, Surface};
use crate::gte::{Gte, pair};
use crate::math::scalar::{divide, mul};

/// A bound on the stack. The warp falls to a quarter with each halving, so no picture needs more.
const MAX_HALVINGS: u32 = 14;

/// While a face is halved, u and v each have 7 bits of fraction, in the two halves of a word.
const FINE_UV: u32 = 0x7FFF_7FFF;
const SIDES: u32 = OUTSIDE & !NEAR;

/// What each polygon of one call needs. Lengths are in view units.
pub(super) struct Subdivider<'a> {
    pub frustum: &'a Frustum,
    pub fog: DepthFog,
    pub clearance: u32,
    /// Twice the warp that is allowed, in pixels. 0 allows any.
    pub tolerance: i32,
}

#[inline(always)]
fn depth(corner: &Corner) -> i32 {
    (corner.depth & 0xFFFF) as i32
}

#[inline(always)]
fn place(corner: &Corner) -> [i32; 2] {
    [(corner.screen as i16).into(), corner.screen as i32 >> 16]
}

impl Subdivider<'_> {
    /// Above 0 if the edge must be halved, and the greater the more it warps.
    ///
    /// The GPU puts the texture's middle halfway along on screen. That is wrong by
    /// `length * |near - far| / (2 * (near + far))`.
    #[inline(always)]
    fn excess(&self, a: &Corner, b: &Corner) -> i32 {
        let ([ax, ay], [bx, by]) = (place(a), place(b));
        let length = (ax - bx).abs().max((ay - by).abs());
        mul(length, (depth(a) - depth(b)).abs()) - mul(self.tolerance, depth(a) + depth(b))
    }

    /// Whether no edge among these corners can need halving, by their bounds.
    #[inline(always)]
    fn is_flat_enough(&self, corners: &[Corner; 4], [near, far]: [i32; 2]) -> bool {
        // No edge is longer than twice the greatest distance from one corner.
        let [x, y] = place(&corners[0]);
        let apart = |corner| {
            let [to_x, to_y] = place(corner);
            (to_x - x).abs().max((to_y - y).abs())
        };
        let reach = apart(&corners[1])
            .max(apart(&corners[2]))
            .max(apart(&corners[3]));
        self.tolerance == 0 || mul(reach, far - near) <= mul(self.tolerance, near)
    }

    /// Writes a quad whose halves both show. False if there is no room.
    #[inline(always)]
    pub fn quad(
        &self,
        gte: &mut Gte,
        sink: &mut Sink,
        surface: &Surface,
        corners: &[Corner; 4],
    ) -> bool {
        let [a, b, c, d] = corners;
        let near = depth(a).min(depth(b)).min(depth(c).min(depth(d)));
        let far = depth(a).max(depth(b)).max(depth(c).max(depth(d)));
        if self.is_flat_enough(corners, [near, far]) || !self.warps(corners) {
            return self.polygon(gte, sink, surface, *corners, far);
        }
        self.write(gte, sink, surface, [a, b, c]) & self.write(gte, sink, surface, [c, b, d])
    }

    #[inline(never)]
    fn warps(&self, corners: &[Corner; 4]) -> bool {
        let edges = [[1, 2], [0, 1], [0, 2], [1, 3], [2, 3]];
        let warps = |&[a, b]: &[u8; 2]| {
            self.excess(&corners[usize::from(a & 3)], &corners[usize::from(b & 3)]) > 0
        };
        edges.iter().any(warps)
    }

    /// The point that is halfway between two in space. It is the same in either order.
    #[inline(always)]
    fn middle(&self, a: &Corner, b: &Corner) -> Corner {
        let (near, far) = if depth(a) < depth(b) { (a, b) } else { (b, a) };
        let sum = depth(near) + depth(far);
        let weight = divide((depth(far) as u32) << 12, sum as u32) as i32;
        let (from, to) = (place(near), place(far));
        let along = |axis: usize| from[axis] + ((mul(to[axis] - from[axis], weight) + 2048) >> 12);
        let screen = [along(0), along(1)];
        Corner {
            screen: pair(screen[0], screen[1]),
            depth: sum as u32 >> 1 | self.frustum.sides(screen),
            uv: (a.uv + b.uv) >> 1 & FINE_UV,
            colour: halfway(a.colour, b.colour),
        }
    }

    /// Fogs a polygon, and writes it behind its corner at depth `far`.
    #[inline(always)]
    fn polygon<const CORNERS: usize>(
        &self,
        gte: &mut Gte,
        sink: &mut Sink,
        surface: &Surface,
        mut corners: [Corner; CORNERS],
        far: i32,
    ) -> bool {
        let sorted = (far as u32 + self.clearance).min(0xFFFF);
        if far > self.fog.start {
            for corner in &mut corners {
                corner.colour = self.fogged(corner.colour, depth(corner));
            }
        }
        for corner in &mut corners {
            corner.depth = sorted;
        }
        // One colour takes the GPU half as long.
        let colour = corners[0].colour;
        let differences = corners
            .iter()
            .fold(0, |all, corner| all | corner.colour ^ colour);
        let surface = Surface {
            command: surface.command & !COLOUR | colour,
            ..*surface
        };
        match differences {
            0 => sink.write(gte, &surface, corners.each_ref(), false),
            _ => sink.write(gte, &surface, corners.each_ref(), true),
        }
    }

    #[inline(never)]
    fn fogged(&self, colour: u32, depth: i32) -> u32 {
        self.fog.apply(colour, depth)
    }
}

impl Writer for Subdivider<'_> {
    #[inline(never)]
    fn write(
        &self,
        gte: &mut Gte,
        sink: &mut Sink,
        surface: &Surface,
        [a, b, c]: [&Corner; 3],
    ) -> bool {
        let fine = |corner: &Corner| Corner {
            // A corner that cutting made has no outcode yet.
            depth: depth(corner) as u32 | self.frustum.sides(place(corner)),
            uv: (corner.uv & 0xFF) << 7 | (corner.uv & 0xFF00) << 15,
            ..*corner
        };
        let (a, b, c) = (&fine(a), &fine(b), &fine(c));
        let excesses = match self.tolerance {
            0 => (0, 0, 0),
            _ => (self.excess(a, b), self.excess(b, c), self.excess(c, a)),
        };
        let mut face = Pieces {
            rules: self,
            gte,
            sink,
            surface,
            halvings: 0,
            has_room: true,
        };
        face.add([a, b, c], excesses);
        face.has_room
    }
}

/// One face while it is halved.
struct Pieces<'a, 's> {
    rules: &'a Subdivider<'a>,
    gte: &'a mut Gte,
    sink: &'a mut Sink<'s>,
    surface: &'a Surface,
    halvings: u32,
    has_room: bool,
}

impl Pieces<'_, '_> {
    /// Takes a triangle, and the [excess](Subdivider::excess) of the edge that leaves each corner.
    #[inline(always)]
    fn add(&mut self, [a, b, c]: [&Corner; 3], (ab, bc, ca): (i32, i32, i32)) {
        if a.depth & b.depth & c.depth & SIDES != 0 {
            return;
        }
        if ab.max(bc).max(ca) <= 0 || self.halvings >= MAX_HALVINGS {
            self.write(a, b, c);
        } else if ab >= bc && ab >= ca {
            self.halve(a, b, c, bc, ca);
        } else if bc >= ca {
            self.halve(b, c, a, ca, ab);
        } else {
            self.halve(c, a, b, ab, bc);
        }
    }

    /// Halves the edge from `a` to `b`, given the other edges' excesses.
    #[inline(never)]
    fn halve(&mut self, a: &Corner, b: &Corner, c: &Corner, bc: i32, ca: i32) {
        let rules = self.rules;
        let middle = &rules.middle(a, b);
        let across = rules.excess(middle, c);
        let (first, second) = (rules.excess(a, middle), rules.excess(middle, b));
        self.halvings += 1;
        self.add([a, middle, c], (first, across, ca));
        self.add([middle, b, c], (second, bc, across));
        self.halvings -= 1;
    }

    #[inline(never)]
    fn write(&mut self, a: &Corner, b: &Corner, c: &Corner) {
        let rounded = |corner: &Corner| {
            let uv = corner.uv + 0x40_0040;
            Corner {
                uv: uv >> 7 & 0xFF | uv >> 15 & 0xFF00,
                ..*corner
            }
        };
        let far = depth(a).max(depth(b)).max(depth(c));
        let corners = [rounded(a), rounded(b), rounded(c)];
        if !(self.rules).polygon(self.gte, self.sink, self.surface, corners, far) {
            self.has_room = false;
        }
    }
}
