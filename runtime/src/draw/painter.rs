//! Culls, sorts and writes one face at a time: the kernel's portable twin, and all that it leaves.

use super::clip::{self, ClipCorner};
use super::material::{GOURAUD, Material, QUAD};
use super::target::Sink;
use super::view::{Depths, View};
use super::workspace::Points;
use crate::gte::{Gte, op, reg};

/// A face is left out unless the largest packet of its shading would fit, which spares the kernel
/// a second limit.
pub(crate) const FLAT_QUAD_WORDS: usize = 10;
pub(crate) const FLAT_TRIANGLE_WORDS: usize = 8;
pub(crate) const GOURAUD_QUAD_WORDS: usize = 13;
pub(crate) const GOURAUD_TRIANGLE_WORDS: usize = 10;

/// A face's corner on screen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Corner {
    pub screen: u32,
    pub depth: u32,
    pub uv: u32,
    pub colour: u32,
}

/// A face whose corners are projected.
pub(crate) struct Face {
    /// Indices into the points. A triangle's fourth is not used.
    pub points: [usize; 4],
    pub quad: bool,
    pub uv: [u16; 4],
    /// Packed as in the face stream.
    pub normal: u32,
    /// With Gouraud shading, the corners that take the face's shade.
    pub creases: u32,
}

/// Triangles that were drawn, and that were left out for lack of room.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub drawn: u32,
    pub dropped: u32,
}

pub(crate) struct Painter<'a, 'm> {
    pub gte: &'a mut Gte,
    pub sink: Sink<'m>,
    pub points: Points<'m>,
    pub depths: Depths,
    /// Set if faces must be clipped.
    pub clip_to: Option<&'a View>,
    pub material: Material,
    pub tally: Tally,
}

impl Painter<'_, '_> {
    #[inline(always)]
    pub fn paint(&mut self, face: &Face) {
        let screen = |corner: usize| *self.points.screen.get(face.points[corner]).unwrap_or(&0);
        let (a, b, c) = (screen(0), screen(1), screen(2));
        let d = if face.quad { screen(3) } else { 0 };
        if let Some(view) = self.clip_to {
            if self.paint_if_it_strays(face, view) {
                return;
            }
        }
        // A quad's second half runs the other way round.
        let first = self.gte.area([a, b, c]) < 0;
        let second = face.quad && self.gte.area([b, c, d]) > 0;
        if first || second {
            self.paint_halves(face, first, second);
        }
    }

    #[inline(never)]
    fn paint_halves(&mut self, face: &Face, first: bool, second: bool) {
        let corners = self.corners(face);
        let shown = &corners[usize::from(!first)..3 + usize::from(second)];
        let count = if self.write(shown) {
            &mut self.tally.drawn
        } else {
            &mut self.tally.dropped
        };
        *count += shown.len() as u32 - 2;
    }

    #[inline(always)]
    pub fn largest_packet(&self) -> usize {
        if self.points.colour.is_empty() {
            FLAT_QUAD_WORDS
        } else {
            GOURAUD_QUAD_WORDS
        }
    }

    #[inline(always)]
    fn is_gouraud(&self) -> bool {
        !self.points.colour.is_empty() && self.material.lit != 0
    }

    #[inline(always)]
    fn corners(&mut self, face: &Face) -> [Corner; 4] {
        let smooth = if self.is_gouraud() {
            !face.creases & 0xF
        } else {
            0
        };
        let flat = match self.material.lit {
            0 => self.material.command & 0xFF_FFFF,
            _ if smooth == 0xF => 0,
            _ => self.gte.shade(face.normal),
        };
        let corner = |index: usize| {
            let of = |array: &[u32]| *array.get(face.points[index]).unwrap_or(&0);
            Corner {
                screen: of(self.points.screen),
                depth: of(self.points.depth),
                uv: face.uv[index].into(),
                colour: if smooth >> index & 1 != 0 {
                    of(self.points.colour)
                } else {
                    flat
                },
            }
        };
        [corner(0), corner(1), corner(2), corner(3)]
    }

    /// Clips and paints a face that the GTE or the GPU cannot take whole. False for any other.
    #[inline(never)]
    fn paint_if_it_strays(&mut self, face: &Face, view: &View) -> bool {
        let strays = |&point: &usize| {
            let of = |array: &[u32]| *array.get(point).unwrap_or(&0);
            !clip::is_projected(view, of(self.points.screen), of(self.points.depth))
        };
        if !face.points[..3 + usize::from(face.quad)].iter().any(strays) {
            return false;
        }
        let corners = self.corners(face);
        for half in &[[0, 1, 2], [2, 1, 3]][..1 + usize::from(face.quad)] {
            let triangle = half.map(|index| {
                let position = *self.points.view.get(face.points[index]).unwrap_or(&[0; 3]);
                ClipCorner::new(view, corners[index], position)
            });
            self.paint_clipped(view, triangle);
        }
        true
    }

    fn paint_clipped(&mut self, view: &View, triangle: [ClipCorner; 3]) {
        let (polygon, count) = clip::clip(view, triangle);
        let (mut drawn, mut dropped) = (false, false);
        for last in 2..count {
            let piece = [polygon[0], polygon[last - 1], polygon[last]];
            if self.gte.area(piece.map(|corner| corner.screen)) < 0 {
                drawn = true;
                dropped |= !self.write(&piece);
            }
        }
        self.tally.drawn += u32::from(drawn && !dropped);
        self.tally.dropped += u32::from(dropped);
    }

    /// Sorts and writes a packet of three or four corners. False if there is no room.
    #[inline(always)]
    fn write(&mut self, corners: &[Corner]) -> bool {
        let (gouraud, textured) = (self.is_gouraud(), self.material.is_textured());
        if self.sink.free.len() < self.largest_packet() {
            return false;
        }
        let mut command = self.material.command & 0xFF00_0000 | if gouraud { GOURAUD } else { 0 };
        self.gte.write::<{ reg::SZ1 }>(corners[0].depth);
        self.gte.write::<{ reg::SZ2 }>(corners[1].depth);
        self.gte.write::<{ reg::SZ3 }>(corners[2].depth);
        if let Some(fourth) = corners.get(3) {
            command |= QUAD;
            self.gte.write::<{ reg::SZ0 }>(fourth.depth);
            self.gte.run::<{ op::AVSZ4 }>();
        } else {
            self.gte.run::<{ op::AVSZ3 }>();
        }
        let slot = self
            .depths
            .slot(self.gte.read::<{ reg::MAC0 }>(), self.sink.table.len());

        let per_corner = 1 + usize::from(gouraud) + usize::from(textured);
        let length = usize::from(!gouraud) + corners.len() * per_corner;
        let Some(words) = self.sink.packet(slot, length) else {
            return false;
        };
        let mut words = words.iter_mut();
        let mut put = |value| words.next().map(|word| *word = value);
        for (index, corner) in corners.iter().enumerate() {
            if index == 0 {
                put(command | corner.colour);
            } else if gouraud {
                put(corner.colour);
            }
            put(corner.screen);
            if textured {
                // The GPU ignores the upper half of the third and fourth.
                let attribute = if index == 1 {
                    self.material.page
                } else {
                    self.material.palette
                };
                put(corner.uv.wrapping_add(attribute));
            }
        }
        true
    }
}
