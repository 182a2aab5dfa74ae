//! Runs the face stream in hand-scheduled assembly. `walk_section` is its twin.

use core::mem::offset_of;

use super::material::Material;
use super::painter::{FLAT_QUAD_WORDS, FLAT_TRIANGLE_WORDS, Painter};
use super::target::Sink;
use super::walk::Mesh;
use crate::format::stream::Section;
use crate::gte::op;
use crate::mesh::Vertices;

/// More would overflow the halves of [`Job::triangles`].
const MOST_TRIANGLES: u32 = 0x7FFF;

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
    /// 1 for flat shading. For Gouraud, what to add to a slot's address to find its colour.
    shading: u32,
    normals: *const u32,
    /// The three-cornered packets written, below the words that Gouraud shading added.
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
    shading = const offset_of!(Job, shading),
    normals = const offset_of!(Job, normals),
    triangles = const offset_of!(Job, triangles),
    dropped = const offset_of!(Job, dropped),
);

unsafe extern "C" {
    fn hmd8_draw_stream(job: &mut Job);
}

impl Painter<'_, '_> {
    /// Draws a section, unless it needs clipping or untextured packets.
    #[inline(always)]
    pub fn run_kernel(&mut self, section: Section, mesh: &Mesh) -> bool {
        let Vertices::Split(vertices) = mesh.vertices else {
            return false;
        };
        let in_main_ram = self.sink.free.as_ptr().addr() & 0x1F80_0000 == 0;
        let textured = mesh.materials.iter().all(Material::is_textured);
        if self.clip_to.is_some()
            || !textured
            || !in_main_ram
            || section.head.triangles > MOST_TRIANGLES
        {
            return false;
        }

        let start = self.sink.address;
        let room = (self.sink.free.len() + 1).saturating_sub(self.largest_packet());
        // With or without its top bit, an address is the same cached RAM. So that bit can be the flag.
        let colours = self
            .points
            .colour
            .as_mut_ptr()
            .expose_provenance()
            .wrapping_sub(self.points.screen.as_ptr().addr()) as u32;
        let gouraud = u32::from(!self.points.colour.is_empty()) << 31;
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
            slot_shift: self.depths.shift | gouraud,
            slot_offset: self.depths.offset,
            packet: start,
            packet_limit: start + 4 * room as u32,
            shading: if gouraud == 0 { 1 } else { colours | gouraud },
            normals: mesh.normals.as_ptr(),
            triangles: 0,
            dropped: 0,
        };
        // SAFETY: loading checked that the section ends, and that its vertices, slots, ranges and
        // materials exist; the workspace has one entry for each. A face's corners cannot name more
        // than the 128 slots. Each vertex has a normal, and the vertices have `READ_AHEAD` to spare. The kernel clamps table
        // slots itself, and starts a packet only where the largest fits.
        unsafe { hmd8_draw_stream(&mut job) };

        let words = (job.packet - start) / 4;
        let (triangles, smooth_words) = (job.triangles & 0xFFFF, job.triangles >> 16);
        let quads = (words - smooth_words - triangles * FLAT_TRIANGLE_WORDS as u32)
            / FLAT_QUAD_WORDS as u32;
        Sink::advance(&mut self.sink.free, words as usize);
        self.sink.address = job.packet;
        self.tally.drawn += 2 * quads + triangles;
        self.tally.dropped += job.dropped;
        true
    }
}
