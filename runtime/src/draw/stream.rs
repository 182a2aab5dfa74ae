//! Runs the face stream, in portable code that is the twin of `stream_kernel`.

use super::material::Material;
use super::matrices::RangeMatrices;
use super::outcode::{CUT, Frustum, NEAR, OUTSIDE};
use super::packets::{COLOUR, Corner, Deferred, GOURAUD, QUAD, Sink, Surface};
use super::workspace::Slots;
use crate::format::stream::{Face, Record, SLOTS, Section};
use crate::gte::{Gte, GteVertexWords, reg};
use crate::mesh::VertexWords;

/// What a draw call has prepared for the face stream.
pub(super) struct Prepared<'a> {
    pub vertices: &'a VertexWords<'a>,
    /// Holds the vertices that [`RangeMatrices::morphed`] names.
    pub morphed: Option<&'a VertexWords<'a>>,
    pub normals: &'a [u32],
    /// Last first, and directly before `matrices`.
    pub materials: &'a mut [Material],
    pub matrices: &'a [RangeMatrices],
    pub slots: &'a mut Slots,
    /// One for each vertex slot with Gouraud shading, and otherwise none.
    pub colours: &'a mut [u32],
    /// Set if some faces may need clipping.
    pub frustum: Option<&'a Frustum>,
    /// Whether the slots hold vertices that need cutting from the start.
    pub has_cut_vertices: bool,
}

impl<'a> Prepared<'a> {
    /// Draws `sections`, and returns how many triangles they have.
    #[inline(always)]
    pub fn run<'s, const PORTABLE: bool>(
        &mut self,
        gte: &mut Gte,
        sections: impl Iterator<Item = Section<'s>>,
        sink: &mut Sink,
    ) -> usize {
        #[cfg(target_arch = "mips")]
        if !PORTABLE {
            return self.run_kernel(sections, sink);
        }
        let triangles = sections.map(|section| {
            self.run_twin(gte, section, sink);
            section.head.triangles as usize
        });
        triangles.sum()
    }

    #[inline]
    fn run_twin(&mut self, gte: &mut Gte, section: Section, sink: &mut Sink) {
        let (mut range, mut light, mut material) = (None, None, Material::default());
        // Until some vertex needs cutting, no face is worth testing.
        let mut outcodes = if self.has_cut_vertices { CUT } else { 0 };
        for record in section.records() {
            match record {
                Record::Face(face) => self.face(gte, &face, &material, outcodes & CUT != 0, sink),
                Record::Project { first, count, slot } => {
                    let (first, slot) = (usize::from(first), usize::from(slot));
                    let vertices = self.source(range, first as u32, count.into());
                    for index in 0..count.into() {
                        let vertex = vertices.get(first + index).unwrap_or_default();
                        outcodes |= self.project(gte, vertex, slot + index);
                    }
                    if !self.colours.is_empty() {
                        load_light(gte, range);
                        let normals = self.normals.iter().skip(first).take(count.into());
                        for (&normal, out) in normals.zip(self.colours.iter_mut().skip(slot)) {
                            *out = gte.shade(normal);
                        }
                        load_light(gte, light);
                    }
                }
                Record::Matrix(index) => {
                    range = self.matrices.get(usize::from(index));
                    range.inspect(|matrices| matrices.load(gte));
                }
                Record::Light(index) => {
                    light = self.matrices.get(usize::from(index));
                    load_light(gte, light);
                }
                Record::Material(index) => {
                    let from_last = self.materials.iter().rev().nth(index.into());
                    material = from_last.copied().unwrap_or_default();
                }
                Record::End => break,
            }
        }
        sink.tally.is_clipped |= outcodes & NEAR != 0;
    }

    /// Where to read some of a range's vertices.
    #[inline]
    fn source(&self, range: Option<&RangeMatrices>, first: u32, count: u32) -> VertexWords<'a> {
        let is_copied = |range: &RangeMatrices| {
            let [start, len] = range.morphed;
            len > 0 && first >= start && first - start + count <= len
        };
        let morphed = self.morphed.filter(|_| range.is_some_and(is_copied));
        *morphed.unwrap_or(self.vertices)
    }

    /// Projects a vertex into a slot, and returns its depth word.
    #[inline]
    fn project(&mut self, gte: &mut Gte, vertex: GteVertexWords, slot: usize) -> u32 {
        gte.set_v0(vertex);
        gte.run::<{ crate::gte::op::RTPS }>();
        let (mut screen, mut depth) = (gte.read::<{ reg::SXY2 }>(), gte.read::<{ reg::SZ3 }>());
        if let Some(frustum) = self.frustum {
            frustum.classify(gte, &mut screen, &mut depth, || vertex);
        }
        (self.slots[slot], self.slots[SLOTS + slot]) = (screen, depth);
        depth
    }

    #[inline]
    fn face(
        &self,
        gte: &mut Gte,
        face: &Face,
        material: &Material,
        is_tested: bool,
        sink: &mut Sink,
    ) {
        let (mut slots, uv, is_quad) = (face.slots(), face.uv(), face.is_quad());
        if !is_quad {
            slots[3] = slots[2];
        }
        let (screen, depth) = (
            slots.map(|at| self.slots[at]),
            slots.map(|at| self.slots[SLOTS + at]),
        );
        let [a, b, c, d] = depth;
        if is_tested && a & b & c & d & OUTSIDE != 0 {
            return;
        }
        let gouraud = !self.colours.is_empty() && material.lit != 0;
        let colour = slots.map(|at| self.colours.get(at).copied().unwrap_or(0));
        if (a | b | c | d) & CUT != 0 {
            let mut surface = Surface::new(gte, material, face.normal());
            surface.command |= if is_quad { QUAD } else { 0 } | if gouraud { GOURAUD } else { 0 };
            let creases = face.creases();
            return sink.defer(&Deferred {
                surface,
                screen,
                depth,
                uv,
                colour,
                creases,
            });
        }

        // A quad's second half runs the other way round.
        let first = gte.area([screen[0], screen[1], screen[2]]) < 0;
        let second = is_quad && gte.area([screen[1], screen[2], screen[3]]) > 0;
        if !first && !second {
            return;
        }
        let surface = Surface::new(gte, material, face.normal());
        let [a, b, c, d] = &[0, 1, 2, 3].map(|index| Corner {
            screen: screen[index],
            depth: depth[index],
            uv: uv[index].into(),
            colour: if face.creases() >> index & 1 != 0 {
                surface.command & COLOUR
            } else {
                colour[index]
            },
        });
        let is_drawn = match (first, second) {
            (true, true) => sink.write(gte, &surface, [a, b, c, d], gouraud),
            (true, false) => sink.write(gte, &surface, [a, b, c], gouraud),
            _ => sink.write(gte, &surface, [b, c, d], gouraud),
        };
        sink.count(u32::from(first) + u32::from(second), is_drawn);
    }
}

#[inline]
pub(super) fn load_light(gte: &mut Gte, matrices: Option<&RangeMatrices>) {
    if let Some(matrices) = matrices {
        gte.set_matrix::<{ reg::LIGHT }>(&matrices.light);
    }
}
