//! Draws a mesh that has no face stream: a plain file or a compacted one.
//!
//! All its vertices are projected first. The triangles that survive the cull are then written out
//! as a face stream, a batch at a time, so that every kind of file is drawn by the same face loop.

use super::Instance;
use super::material::Material;
use super::matrices::RangeMatrices;
use super::outcode::{CUT, NEAR, OUTSIDE};
use super::packets::{Sink, TEXTURED};
use super::stream::Prepared;
use crate::format::stream::{END, MATERIAL, SLOTS, Section, SectionHead, TAG_TRIANGLE};
use crate::format::{flag, signed};
use crate::gte::{Gte, reg};
use crate::mesh::{Body, BoneRange, Vertices, stride};
use crate::model::Model;

/// The texture in hand, lit and unlit.
pub(super) const MATERIALS: usize = 2;
/// Each triangle of a batch has three vertex slots to itself.
const BATCH: usize = SLOTS / 3;
/// A material and a face for each, and the end.
pub(super) const STREAM_WORDS: usize = 5 * BATCH + 1;

/// A projected vertex's screen word and its depth.
type Point = [u32; 2];

/// One draw call on such a mesh.
pub(super) struct Plain<'a> {
    pub model: &'a Model<'a>,
    pub instance: &'a Instance<'a>,
    pub body: Body,
    pub unlit_colour: u32,
}

/// What carries from one batch to the next.
struct Progress {
    /// The texture of the batch.
    texture: u16,
    /// How many triangles the body has shown so far.
    shown: usize,
}

impl Plain<'_> {
    /// The GTE holds the lights in model space, where such a file's normals are. `memory` has
    /// [`STREAM_WORDS`], and two words for each vertex and for two more. Returns how many triangles
    /// the body has, and whether all that were drawn have a texture.
    #[inline(never)]
    pub fn draw<const PORTABLE: bool>(
        &self,
        gte: &mut Gte,
        vertices: &Vertices,
        prepared: &mut Prepared,
        memory: &mut [u32],
        sink: &mut Sink,
    ) -> (usize, bool) {
        let Some((stream, points)) = memory.split_first_chunk_mut() else {
            return (0, true);
        };
        let points: &mut [Point] = bytemuck::cast_slice_mut(points);
        let outcodes = self.project_all(gte, vertices, prepared, points);
        sink.tally.is_clipped |= outcodes & NEAR != 0;
        prepared.has_cut_vertices = outcodes & CUT != 0;

        let (mut progress, mut are_textured) = (
            Progress {
                texture: 0,
                shown: 0,
            },
            true,
        );
        let mut prepared_texture = None;
        self.model
            .mesh
            .triangles
            .each_batch(&mut |mut records, flags| {
                while !records.is_empty() {
                    let source = Source {
                        points,
                        flags,
                        visible: self.body.0,
                        is_tested: prepared.has_cut_vertices,
                    };
                    if !source.translate(gte, &mut records, &mut progress, prepared.slots, stream) {
                        continue;
                    }
                    if prepared_texture.replace(progress.texture) != Some(progress.texture) {
                        let lit = Material::new(
                            &self.model.textures,
                            self.instance,
                            progress.texture.into(),
                            self.unlit_colour,
                        );
                        prepared
                            .materials
                            .copy_from_slice(&[Material { lit: 0, ..lit }, lit]);
                        are_textured &= lit.command & TEXTURED != 0;
                    }
                    let section = Section {
                        head: &SectionHead::default(),
                        words: stream,
                    };
                    prepared.run::<PORTABLE>(gte, [section].into_iter(), sink);
                }
            });
        (progress.shown, are_textured)
    }

    /// Returns all the outcodes together.
    #[inline(never)]
    fn project_all(
        &self,
        gte: &mut Gte,
        vertices: &Vertices,
        prepared: &Prepared,
        points: &mut [Point],
    ) -> u32 {
        // The format lets a triangle use a vertex that no shown range covers.
        points.fill([0; 2]);
        let (mesh, mut outcodes) = (&self.model.mesh, 0);
        for (index, (range, matrices)) in mesh.ranges.iter().zip(prepared.matrices).enumerate() {
            let BoneRange { first, count, .. } = range.into();
            let Some(points) = points
                .get_mut(first..first + count + 2)
                .filter(|_| mesh.shows_range(self.body, index))
            else {
                continue;
            };
            RangeMatrices::load(matrices, gte);
            project(gte, vertices, first, points);
            let Some(frustum) = prepared.frustum else {
                continue;
            };
            for (vertex, [screen, depth]) in (first..).zip(&mut points[..count]) {
                frustum.classify(gte, screen, depth, || vertices.get(vertex));
                outcodes |= *depth;
            }
        }
        outcodes
    }
}

/// What is needed to read a run of triangle records.
#[derive(Clone, Copy)]
struct Source<'a> {
    points: &'a [Point],
    /// The header's, which say what is in a record.
    flags: u16,
    /// A triangle shows if its mask meets this.
    visible: u32,
    /// Whether outcodes must be tested.
    is_tested: bool,
}

impl Source<'_> {
    /// Takes records until the batch is full or the texture changes, and writes those that may show
    /// to `stream`, with their corners in `slots`. Returns whether there were any.
    #[inline(never)]
    fn translate(
        self,
        gte: &mut Gte,
        records: &mut &[u16],
        progress: &mut Progress,
        slots: &mut [u32; 2 * SLOTS],
        stream: &mut [u32; STREAM_WORDS],
    ) -> bool {
        let step = stride(self.flags) / 2;
        let mut record = records.as_ptr();
        let end = record.wrapping_add(records.len() / step * step);
        let (mut out, mut slot, mut shown) = (stream.as_mut_ptr(), 0, progress.shown);
        let (mut texture, mut material) = (u32::MAX, u32::MAX);
        // The mask is the last field of a record but for spare bytes.
        let mask_at = if step == 10 { 17 } else { 14 };
        let (mask, is_masked) = (self.visible as u8, self.flags & flag::BODY_MASKS != 0);
        while record != end {
            // SAFETY: a whole record lies at `record`. Loading checked that each corner is a vertex,
            // and each of those has a point. A batch ends before `slots` or `stream` is full.
            unsafe {
                let (field, this) = (move |index: usize| u32::from(*record.add(index)), record);
                record = record.add(step);
                if is_masked && *this.cast::<u8>().add(mask_at) & mask == 0 {
                    continue;
                }
                shown += 1;
                let point = |corner: usize| self.points.as_ptr().add(field(corner) as usize);
                let (a, b, c) = (&*point(0), &*point(1), &*point(2));
                let screen = [a[0], b[0], c[0]];
                let is_front = gte.area(screen) < 0;
                if !is_front && (!self.is_tested || (a[1] | b[1] | c[1]) & CUT == 0) {
                    continue;
                }
                let depth = [a[1], b[1], c[1]];
                if self.is_tested && depth[0] & depth[1] & depth[2] & OUTSIDE != 0 {
                    continue;
                }
                if slot == 0 {
                    texture = field(3);
                } else if field(3) != texture || slot == 3 * BATCH {
                    (record, shown) = (this, shown - 1);
                    break;
                }
                // A zero normal asks for no directional light.
                let normal = match self.flags & (flag::BYTE_NORMALS | flag::PACKED_NORMALS) {
                    0 => 0,
                    flag::BYTE_NORMALS => from_inward_bytes(field(7), field(8)),
                    _ => from_packed(field(7)),
                };
                if u32::from(normal == 0) != material {
                    material = u32::from(normal == 0);
                    *out = MATERIAL | material << 16;
                    out = out.add(1);
                }
                let at = slots.as_mut_ptr().add(slot);
                *at.cast() = screen;
                *at.add(SLOTS).cast() = depth;
                // Slots n, n + 1 and n + 2, at bits 2, 9 and 16.
                let corners =
                    slot as u32 * (1 << 2 | 1 << 9 | 1 << 16) + (1 << 9 | 2 << 16 | TAG_TRIANGLE);
                *out.cast() = [corners, field(4) | field(5) << 16, field(6), normal];
                (out, slot) = (out.add(4), slot + 3);
            }
        }
        // SAFETY: the stream has room for its end, and `record` lies within `records`.
        unsafe {
            *out = END;
            *records = core::slice::from_raw_parts(record, end.offset_from(record) as usize);
        }
        (progress.texture, progress.shown) = (texture as u16, shown);
        slot > 0
    }
}

/// The stream's normal word for inward bytes x, y and z. Zero stays zero.
#[inline(always)]
fn from_inward_bytes(x_and_y: u32, z: u32) -> u32 {
    let word = z & 0xFF | (x_and_y & 0xFF) << 8 | x_and_y >> 8 << 24;
    if word == 0 { 0 } else { !word }
}

/// The stream's normal word for three outward fields of five bits.
#[inline(always)]
fn from_packed(fields: u32) -> u32 {
    let byte = |at: u32| (signed(fields >> at, 5) << 3) as u32 & 0xFF;
    byte(10) | byte(0) << 8 | byte(5) << 24
}

/// Projects vertices from `first` into all but the last two of `points`, which it leaves as they are.
#[inline(never)]
fn project(gte: &mut Gte, vertices: &Vertices, first: usize, points: &mut [Point]) {
    let Some(&spare) = points.last_chunk::<2>() else {
        return;
    };
    let vertices = *vertices;
    let triple = |at: usize| [vertices.get(at), vertices.get(at + 1), vertices.get(at + 2)];
    let (mut at, mut next) = (first, triple(first));
    for out in points.chunks_exact_mut(3) {
        gte.project_three(next);
        // Fetched while RTPT runs.
        at += 3;
        next = triple(at);
        let [a, b, c] = gte.read_three::<{ reg::SXY0 }>();
        let [x, y, z] = gte.read_three::<{ reg::SZ1 }>();
        (out[0], out[1], out[2]) = ([a, x], [b, y], [c, z]);
    }
    if let Some(last) = points.last_chunk_mut() {
        *last = spare;
    }
}
