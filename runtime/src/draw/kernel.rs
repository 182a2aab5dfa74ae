//! Runs the face stream in hand-scheduled assembly. `walk_section` is its twin.

use core::mem::offset_of;

use super::material::Material;
use super::painter::{FLAT_QUAD_WORDS, FLAT_TRIANGLE_WORDS, Painter};
use super::target::Sink;
use super::walk::Mesh;
use crate::format::stream::Section;
use crate::gte::op;
use crate::model::Vertices;

/// The kernel's arguments, and in `packet`, `triangles` and `dropped` its results.
#[repr(C)]
struct Job {
    stream: *const u32,
    slots: *mut u32,
    xy: *const u32,
    z: *const i16,
    /// The materials lie below, last first.
    matrices: *const u8,
    table: *mut u32,
    table_slots: usize,
    slot_shift: u32,
    slot_offset: i32,
    /// A DMA address, which is also a cached CPU address.
    packet: u32,
    /// Packets start below this.
    packet_limit: u32,
    /// Three-cornered packets written.
    triangles: u32,
    dropped: u32,
}

core::arch::global_asm!(
    include_str!("kernel.s"),
    rtpt = const op::RTPT,
    nclip = const op::NCLIP,
    avsz3 = const op::AVSZ3,
    avsz4 = const op::AVSZ4,
    ncs = const op::NCS,
    stream = const offset_of!(Job, stream),
    slots = const offset_of!(Job, slots),
    xy = const offset_of!(Job, xy),
    z = const offset_of!(Job, z),
    matrices = const offset_of!(Job, matrices),
    table = const offset_of!(Job, table),
    table_slots = const offset_of!(Job, table_slots),
    slot_shift = const offset_of!(Job, slot_shift),
    slot_offset = const offset_of!(Job, slot_offset),
    packet = const offset_of!(Job, packet),
    packet_limit = const offset_of!(Job, packet_limit),
    triangles = const offset_of!(Job, triangles),
    dropped = const offset_of!(Job, dropped),
);

unsafe extern "C" {
    fn hmd8_draw_stream(job: &mut Job);
}

impl Painter<'_, '_> {
    /// Draws a section, unless it needs clipping, Gouraud shading or untextured packets.
    #[inline(always)]
    pub fn run_kernel(&mut self, section: Section, mesh: &Mesh) -> bool {
        let Vertices::Split(vertices) = mesh.vertices else {
            return false;
        };
        let in_main_ram = self.sink.free.as_ptr().addr() & 0x1F80_0000 == 0;
        let textured = mesh.materials.iter().all(Material::is_textured);
        if self.clip_to.is_some() || !self.points.colour.is_empty() || !textured || !in_main_ram {
            return false;
        }

        let start = self.sink.address;
        let room = (self.sink.free.len() + 1).saturating_sub(FLAT_QUAD_WORDS);
        // The kernel reaches past these two slices into their neighbours.
        _ = self.points.depth.as_mut_ptr().expose_provenance();
        _ = mesh.materials.as_ptr().expose_provenance();
        let mut job = Job {
            stream: section.words.as_ptr(),
            slots: self.points.screen.as_mut_ptr(),
            xy: vertices.xy.as_ptr(),
            z: vertices.z.as_ptr(),
            matrices: mesh.matrices.as_ptr().cast(),
            table: self.sink.table.as_mut_ptr(),
            table_slots: self.sink.table.len(),
            slot_shift: self.depths.shift,
            slot_offset: self.depths.offset,
            packet: start,
            packet_limit: start + 4 * room as u32,
            triangles: 0,
            dropped: 0,
        };
        // SAFETY: loading checked that the section ends, and that its vertices, slots, ranges and
        // materials exist; the workspace has one entry for each. A face's corners cannot name more
        // than the 128 slots. The vertices have `READ_AHEAD` to spare. The kernel clamps table
        // slots itself, and starts a packet only where the largest fits.
        unsafe { hmd8_draw_stream(&mut job) };

        let words = (job.packet - start) / 4;
        let quads = (words - job.triangles * FLAT_TRIANGLE_WORDS as u32) / FLAT_QUAD_WORDS as u32;
        Sink::advance(&mut self.sink.free, words as usize);
        self.sink.address = job.packet;
        self.tally.drawn += 2 * quads + job.triangles;
        self.tally.dropped += job.dropped;
        true
    }
}
