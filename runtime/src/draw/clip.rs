//! Cuts deferred faces to the near plane, and to the largest polygon that the GPU will draw.
//!
//! They are cut together after all other faces, so that this code and the kernel do not keep
//! evicting each other from the instruction cache, and the scratchpad is free for the polygons.

use super::outcode::{CUT, Frustum, OUTSIDE, UNPROJECTED};
use super::packets::{COLOUR, Corner, DEFERRED_WORDS, Deferred, GOURAUD, QUAD, Sink, Surface};
use super::view::GUARD;
use super::workspace::Slots;
use crate::gte::{Gte, pair};
use crate::math::scalar::{mul, mul_wide};

/// Each of the five planes can add a corner.
pub(super) const MAX_CORNERS: usize = 8;
/// Bits kept below the view unit, so that a cut near the camera stays on its edge.
const FRACTION_BITS: u32 = 3;

/// A corner in clip space.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    /// Pixels from the centre times depth, for x and y, and then the depth.
    position: [i32; 3],
    /// Not negative inside each plane: near, left, right, top and bottom.
    inside: [i32; 5],
    /// Unless it is [`UNPROJECTED`], it keeps the GTE's projection, which its uncut neighbours use.
    corner: Corner,
    /// A bit for each plane that it is outside.
    planes: u32,
    padding: [u32; 3],
}

/// All that cutting works on. It lies in the vertex slots, and so usually in the scratchpad.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Memory {
    /// The face's four corners, and then two for each plane.
    vertices: [Vertex; 14],
    surface: Surface,
    near: i32,
    focal: i32,
    centre: [i32; 2],
    padding: [u32; 25],
}

/// Up to eight indices of [`Memory::vertices`], in four bits each, the first lowest.
#[derive(Clone, Copy)]
struct Polygon {
    indices: u32,
    corners: u32,
}

impl Polygon {
    #[inline(always)]
    fn index(self, corner: u32) -> usize {
        (self.indices >> (4 * corner) & 15).min(13) as usize
    }

    /// Rounding can make a sliver concave, and so offer it more corners than it should have.
    #[inline(always)]
    fn push(&mut self, index: usize) {
        if self.corners < MAX_CORNERS as u32 {
            self.indices |= (index as u32) << (4 * self.corners);
            self.corners += 1;
        }
    }
}

/// Writes the triangles that cutting leaves.
pub(super) trait Writer {
    /// False if there is no room.
    fn write(
        &self,
        gte: &mut Gte,
        sink: &mut Sink,
        surface: &Surface,
        corners: [&Corner; 3],
    ) -> bool;
}

/// Writes each as one packet.
pub(super) struct Whole;

impl Writer for Whole {
    #[inline(always)]
    fn write(
        &self,
        gte: &mut Gte,
        sink: &mut Sink,
        surface: &Surface,
        corners: [&Corner; 3],
    ) -> bool {
        match surface.command & GOURAUD {
            0 => sink.write(gte, surface, corners, false),
            _ => write_gouraud(gte, sink, surface, corners),
        }
    }
}

/// Cuts and writes every face that `sink` has put aside.
#[inline(never)]
pub(super) fn draw_deferred(
    gte: &mut Gte,
    sink: &mut Sink,
    frustum: &Frustum,
    slots: &mut Slots,
    writer: &impl Writer,
) {
    let memory: &mut Memory = bytemuck::cast_mut(slots);
    (memory.near, memory.focal) = (frustum.near << FRACTION_BITS, frustum.focal);
    memory.centre = [frustum.centre(0), frustum.centre(1)];
    while let Some(words) = sink
        .memory
        .get(sink.end..)
        .and_then(<[u32]>::first_chunk::<DEFERRED_WORDS>)
    {
        let halves = memory.take(gte, bytemuck::cast_ref(words));
        sink.end += DEFERRED_WORDS;
        // A quad's triangles are (0, 1, 2) and (2, 1, 3).
        for (half, indices) in [0x210, 0x312].into_iter().enumerate() {
            if halves >> half & 1 != 0 {
                memory.draw(
                    gte,
                    sink,
                    Polygon {
                        indices,
                        corners: 3,
                    },
                    writer,
                );
            }
        }
    }
}

impl Memory {
    /// Takes in a face, and returns a bit for each of its triangles that may show.
    #[inline(always)]
    fn take(&mut self, gte: &mut Gte, face: &Deferred) -> u32 {
        let ([a, b, c, d], [p, q, r, s]) = (face.depth, face.screen);
        let mut may_show = |[a, b, c]: [u32; 3], screen: [u32; 3]| {
            a & b & c & OUTSIDE == 0 && ((a | b | c) & UNPROJECTED != 0 || gte.area(screen) < 0)
        };
        let command = face.surface.command;
        let is_quad = command & QUAD != 0;
        let halves = u32::from(may_show([a, b, c], [p, q, r]))
            | u32::from(is_quad && may_show([c, b, d], [r, q, s])) << 1;
        if halves == 0 {
            return 0;
        }
        self.surface = face.surface;
        for index in usize::from(halves == 2)..3 + (halves as usize >> 1) {
            let is_smooth = command & GOURAUD != 0 && face.creases >> index & 1 == 0;
            let corner = Corner {
                screen: face.screen[index],
                depth: face.depth[index],
                uv: face.uv[index].into(),
                colour: if is_smooth {
                    face.colour[index]
                } else {
                    command & COLOUR
                },
            };
            let (mut x, mut y) = (i32::from(corner.screen as i16), corner.screen as i32 >> 16);
            let (z, factor);
            if corner.depth & UNPROJECTED != 0 {
                (z, factor) = (i32::from(corner.depth as i16), self.focal);
            } else {
                z = (corner.depth & 0xFFFF) as i32;
                (x, y, factor) = (x - self.centre[0], y - self.centre[1], z);
            }
            let position = [
                mul(x, factor) << FRACTION_BITS,
                mul(y, factor) << FRACTION_BITS,
                z << FRACTION_BITS,
            ];
            self.vertices[index].corner = corner;
            self.vertices[index].place(position, self.near);
        }
        halves
    }

    /// Cuts one triangle, and writes what is left of it as a fan.
    #[inline(always)]
    fn draw(&mut self, gte: &mut Gte, sink: &mut Sink, mut polygon: Polygon, writer: &impl Writer) {
        let corner = |corner| &self.vertices[polygon.index(corner)];
        let (a, b, c) = (corner(0), corner(1), corner(2));
        if a.planes & b.planes & c.planes != 0 {
            return;
        }
        let mut planes = a.planes | b.planes | c.planes;
        sink.tally.is_clipped |= (a.corner.depth | b.corner.depth | c.corner.depth) & CUT != 0;
        let mut plane = 0;
        while planes >> plane != 0 {
            if planes >> plane & 1 != 0 {
                (polygon, planes) = self.cut(gte, polygon, plane.min(4));
            }
            plane += 1;
        }

        let (mut is_drawn, mut is_dropped) = (false, false);
        for last in 0..polygon.corners {
            self.vertices[polygon.index(last)].project(self.centre);
            if last < 2 {
                continue;
            }
            let corner = |corner| &self.vertices[polygon.index(corner)].corner;
            let piece = [corner(0), corner(last - 1), corner(last)];
            if gte.area([piece[0].screen, piece[1].screen, piece[2].screen]) < 0 {
                is_drawn = true;
                is_dropped |= !writer.write(gte, sink, &self.surface, piece);
            }
        }
        sink.count(is_drawn.into(), !is_dropped);
    }

    /// What of `polygon` is inside `plane`, and the planes that any of that is outside.
    #[inline(always)]
    fn cut(&mut self, gte: &mut Gte, polygon: Polygon, plane: usize) -> (Polygon, u32) {
        let (mut kept, mut planes) = (
            Polygon {
                indices: 0,
                corners: 0,
            },
            0,
        );
        let mut from = polygon.index(polygon.corners.wrapping_sub(1) & 7);
        for corner in 0..polygon.corners {
            let to = polygon.index(corner);
            let is_inside = self.vertices[to].inside[plane] >= 0;
            if is_inside != (self.vertices[from].inside[plane] >= 0) {
                // Always from the inside out, so that both faces of an edge cut it at the same point.
                let edge = if is_inside { [to, from] } else { [from, to] };
                let new = 4 + 2 * plane + usize::from(is_inside);
                self.intersect(gte, edge, plane, new);
                planes |= self.vertices[new].planes;
                kept.push(new);
            }
            if is_inside {
                planes |= self.vertices[to].planes;
                kept.push(to);
            }
            from = to;
        }
        (kept, planes)
    }

    /// Makes vertex `new` where an edge leaves `plane`.
    #[inline(always)]
    fn intersect(&mut self, gte: &mut Gte, [inner, outer]: [usize; 2], plane: usize, new: usize) {
        let (inner, outer) = (&self.vertices[inner], &self.vertices[outer]);
        let part = inner.inside[plane] as u32;
        let whole = part.wrapping_sub(outer.inside[plane] as u32);
        let spare = (gte.log2((whole >> 1) as i32 | 1) - 14).max(0);
        let weight = (part >> spare << 16)
            .checked_div(whole >> spare)
            .unwrap_or(0) as i32;

        let along = |a: i32, b: i32| {
            a.wrapping_add(((mul_wide(weight, b.wrapping_sub(a)) + 0x8000) >> 16) as i32)
        };
        let between = |axis: usize| along(inner.position[axis], outer.position[axis]);
        let position = [
            between(0),
            between(1),
            if plane == 0 { self.near } else { between(2) },
        ];
        let (a, b) = (&inner.corner, &outer.corner);
        let corner = Corner {
            screen: 0,
            depth: UNPROJECTED,
            uv: blend_byte(a.uv, b.uv, 0, weight) | blend_byte(a.uv, b.uv, 8, weight),
            colour: if a.colour == b.colour {
                a.colour
            } else {
                blend_colour(a.colour, b.colour, weight)
            },
        };
        self.vertices[new].corner = corner;
        self.vertices[new].place(position, self.near);
    }
}

impl Vertex {
    #[inline(always)]
    fn place(&mut self, position: [i32; 3], near: i32) {
        let [x, y, z] = position;
        let (width, height) = (z.wrapping_mul(GUARD[0]), z.wrapping_mul(GUARD[1]));
        let inside = [
            z - near,
            width.wrapping_add(x),
            width.wrapping_sub(x),
            height.wrapping_add(y),
            height.wrapping_sub(y),
        ];
        let outside = |plane: usize| inside[plane] as u32 >> 31 << plane;
        (self.position, self.inside) = (position, inside);
        self.planes = outside(0) | outside(1) | outside(2) | outside(3) | outside(4);
    }

    /// Gives it a place on screen, if it has none yet.
    #[inline(always)]
    fn project(&mut self, centre: [i32; 2]) {
        if self.corner.depth & UNPROJECTED == 0 {
            return;
        }
        let z = self.position[2].max(1);
        let pixel = |axis: usize| {
            // From the guard band's edge, which makes it positive and so rounds it to the nearest.
            let from_edge = self.inside[1 + 2 * axis].max(0) as u32 + (z as u32 >> 1);
            (from_edge / z as u32).min(2 * GUARD[axis] as u32) as i32 - GUARD[axis] + centre[axis]
        };
        self.corner.screen = pair(pixel(0), pixel(1));
        self.corner.depth = z as u32 >> FRACTION_BITS;
    }
}

/// The byte at bit `at`, a Q16 `weight` of the way from `a`'s to `b`'s, in its place.
#[inline(always)]
fn blend_byte(a: u32, b: u32, at: u32, weight: i32) -> u32 {
    let (a, b) = ((a >> at & 0xFF) as i32, (b >> at & 0xFF) as i32);
    ((a + ((mul(b - a, weight) + 0x8000) >> 16)) as u32) << at
}

#[inline(never)]
fn blend_colour(a: u32, b: u32, weight: i32) -> u32 {
    blend_byte(a, b, 0, weight) | blend_byte(a, b, 8, weight) | blend_byte(a, b, 16, weight)
}

#[inline(never)]
fn write_gouraud(gte: &mut Gte, sink: &mut Sink, surface: &Surface, corners: [&Corner; 3]) -> bool {
    sink.write(gte, surface, corners, true)
}
