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

/// A triangle or a quad whose corners are projected.
#[derive(Clone, Copy)]
pub(crate) struct Face<const CORNERS: usize> {
    /// Indices into the points.
    pub points: [usize; CORNERS],
    pub uv: [u16; CORNERS],
    /// Packed as in the face stream.
    pub normal: u32,
    /// With Gouraud shading, a bit for each corner that takes the face's shade.
    pub creases: u32,
}

/// What is to become of a triangle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Culled,
    Drawn,
    Clipped,
}

impl Face<4> {
    /// The triangle from corner `first` on. The second half runs the other way round.
    #[inline(always)]
    fn half(&self, first: usize) -> Face<3> {
        Face {
            points: [
                self.points[first],
                self.points[first + 1],
                self.points[first + 2],
            ],
            uv: [self.uv[first], self.uv[first + 1], self.uv[first + 2]],
            normal: self.normal,
            creases: self.creases >> first,
        }
    }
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
    /// `reversed` is for a quad's second half.
    #[inline(always)]
    pub fn fate<const CLIPPING: bool>(&mut self, [a, b, c]: [usize; 3], reversed: bool) -> Fate {
        let of = |array: &[u32]| Some([*array.get(a)?, *array.get(b)?, *array.get(c)?]);
        if CLIPPING {
            let [a, b, c] = of(self.points.depth).unwrap_or_default();
            if a & b & c & clip::OUTSIDE != 0 {
                return Fate::Culled;
            } else if (a | b | c) & clip::STRAY != 0 {
                return Fate::Clipped;
            }
        }
        let area = self.gte.area(of(self.points.screen).unwrap_or_default());
        if (area < 0 && !reversed) || (area > 0 && reversed) {
            Fate::Drawn
        } else {
            Fate::Culled
        }
    }

    /// Paints a face of the stream. A triangle's fourth corner is not used.
    #[inline(always)]
    pub fn paint_polygon<const CLIPPING: bool>(&mut self, face: &Face<4>, quad: bool) {
        let first = self.fate::<CLIPPING>(face.half(0).points, false);
        let second = if quad {
            self.fate::<CLIPPING>(face.half(1).points, true)
        } else {
            Fate::Culled
        };
        if (first, second) == (Fate::Drawn, Fate::Drawn) {
            self.paint(face);
        } else if (first, second) != (Fate::Culled, Fate::Culled) {
            self.paint_triangle(&face.half(0), first, false);
            self.paint_triangle(&face.half(1), second, true);
        }
    }

    #[inline(always)]
    pub fn paint_triangle(&mut self, face: &Face<3>, fate: Fate, reversed: bool) {
        match fate {
            Fate::Culled => {}
            Fate::Drawn => self.paint(face),
            Fate::Clipped => self.paint_clipped(face, reversed),
        }
    }

    #[inline(never)]
    fn paint<const CORNERS: usize>(&mut self, face: &Face<CORNERS>) {
        self.paint_inline(face);
    }

    #[inline(always)]
    pub fn paint_inline<const CORNERS: usize>(&mut self, face: &Face<CORNERS>) {
        let corners = self.corners(face);
        let count = if self.write(&corners) {
            &mut self.tally.drawn
        } else {
            &mut self.tally.dropped
        };
        *count += CORNERS as u32 - 2;
    }

    #[inline(never)]
    fn paint_clipped(&mut self, face: &Face<3>, reversed: bool) {
        let Some(view) = self.clip_to else {
            return;
        };
        let mut triangle = [ClipCorner::default(); 3];
        for ((out, corner), point) in triangle.iter_mut().zip(self.corners(face)).zip(face.points) {
            *out = ClipCorner::new(corner, *self.points.view.get(point).unwrap_or(&[0; 3]));
        }
        if reversed {
            triangle.swap(0, 1);
        }
        let (mut drawn, mut dropped) = (false, false);
        clip::clip(view, &triangle, |piece| {
            if self
                .gte
                .area([piece[0].screen, piece[1].screen, piece[2].screen])
                < 0
            {
                drawn = true;
                dropped |= !self.write(piece);
            }
        });
        self.tally.drawn += u32::from(drawn && !dropped);
        self.tally.dropped += u32::from(dropped);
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
    fn corners<const CORNERS: usize>(&mut self, face: &Face<CORNERS>) -> [Corner; CORNERS] {
        let smooth = if self.is_gouraud() { !face.creases } else { 0 };
        let flat = match self.material.lit {
            0 => self.material.command & 0xFF_FFFF,
            _ => self.gte.shade(face.normal),
        };
        let mut corners = [Corner::default(); CORNERS];
        for (index, corner) in corners.iter_mut().enumerate() {
            let of = |array: &[u32]| array.get(face.points[index]).map_or(0, |word| *word);
            *corner = Corner {
                screen: of(self.points.screen),
                depth: of(self.points.depth),
                uv: face.uv[index].into(),
                colour: if smooth >> index & 1 != 0 {
                    of(self.points.colour)
                } else {
                    flat
                },
            };
        }
        corners
    }

    /// Sorts and writes a packet. False if there is no room.
    #[inline(always)]
    fn write<const CORNERS: usize>(&mut self, corners: &[Corner; CORNERS]) -> bool {
        if self.sink.free.len() < self.largest_packet() {
            return false;
        }
        let mut command = self.material.command & 0xFF00_0000;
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
        // Spelled out so that the commonest layout compiles to straight stores.
        match (self.is_gouraud(), self.material.is_textured()) {
            (false, true) => self.lay_out(slot, command, corners, false, true),
            (true, textured) => self.lay_out(slot, command | GOURAUD, corners, true, textured),
            (false, false) => self.lay_out(slot, command, corners, false, false),
        }
    }

    #[inline(always)]
    fn lay_out(
        &mut self,
        slot: usize,
        command: u32,
        corners: &[Corner],
        gouraud: bool,
        textured: bool,
    ) -> bool {
        let Material { palette, page, .. } = self.material;
        let stride = 1 + usize::from(gouraud) + usize::from(textured);
        let Some(words) = self
            .sink
            .packet(slot, usize::from(!gouraud) + corners.len() * stride)
        else {
            return false;
        };
        for (index, corner) in corners.iter().enumerate() {
            let at = index * stride;
            if index == 0 || gouraud {
                words[at] = corner.colour | if index == 0 { command } else { 0 };
            }
            words[at + 1] = corner.screen;
            if textured {
                // The GPU ignores the upper half of the third and fourth.
                words[at + 2] = corner
                    .uv
                    .wrapping_add(if index == 1 { page } else { palette });
            }
        }
        true
    }
}
