//! Runs a section of the face stream in hand-scheduled assembly. `Prepared::run_twin` is its twin.

use core::mem::{MaybeUninit, offset_of};

use super::matrices::RangeMatrices;
use super::outcode::{self, Frustum};
use super::packets::{DEFERRED_WORDS, Deferred, LARGEST_PACKET, Sink};
use super::stream::Prepared;
use super::view::GUARD;
use crate::format::stream::Section;
use crate::gte::op;

/// Set in [`Job::slot_shift`] if vertices need outcodes.
const CLASSIFIES: u32 = 1 << 8;
/// Set there if some vertices are to be read from the morphed copy.
const MORPHS: u32 = 1 << 9;
/// Set there for Gouraud shading.
const SHADES_VERTICES: u32 = 1 << 31;

/// The kernel's arguments. From `packet` on they are its results too, and carry from one section
/// to the next.
#[repr(C)]
struct Job<'a> {
    stream: *const u32,
    slots: u32,
    xy: *const u32,
    z: *const i16,
    /// The same two streams of the morphed copy, if there is one.
    morphed: MaybeUninit<[*const u32; 2]>,
    /// The materials lie below, last first.
    matrices: *const u8,
    table: *mut u32,
    table_slots: usize,
    /// With the flags above, which a shift ignores.
    slot_shift: u32,
    slot_offset: i32,
    /// 1 for flat shading. For Gouraud, what to add to a slot's address to find its colour.
    shading: u32,
    normals: *const u32,
    frustum: Option<&'a Frustum>,
    /// A DMA address, which is also a CPU address.
    packet: u32,
    /// Packets start below this. It moves down as faces are deferred.
    packet_limit: u32,
    /// The bytes by which the packets exceed 20 for each triangle. If bit 1 is given, faces have
    /// their outcodes tested from the start.
    excess: u32,
    dropped: u32,
    /// Every outcode that a vertex was given, together.
    outcodes: u32,
}

core::arch::global_asm!(
    include_str!("stream_kernel.s"),
    include_str!("stream_clipping.s"),
    rtpt = const op::RTPT,
    nclip = const op::NCLIP,
    avsz3 = const op::AVSZ3,
    avsz4 = const op::AVSZ4,
    ncs = const op::NCS,
    transform = const op::TRANSFORM,
    classifies = const CLASSIFIES,
    morphs = const MORPHS,
    morphed = const offset_of!(Job, morphed),
    window = const offset_of!(RangeMatrices, morphed),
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
    frustum = const offset_of!(Job, frustum),
    excess = const offset_of!(Job, excess),
    dropped = const offset_of!(Job, dropped),
    outcodes = const offset_of!(Job, outcodes),
    corner = const offset_of!(Frustum, corner),
    size = const offset_of!(Frustum, size),
    near = const offset_of!(Frustum, near),
    nearest = const offset_of!(Frustum, nearest),
    least_divisor = const offset_of!(Frustum, least_divisor),
    guard_x = const GUARD[0],
    guard_y = const GUARD[1],
    outside = const outcode::OUTSIDE >> 16,
    cut = const outcode::CUT >> 16,
    unprojected = const outcode::UNPROJECTED >> 16,
    // From the limit to the last deferred face.
    slack = const 4 * (LARGEST_PACKET - 1),
    deferred_bytes = const 4 * DEFERRED_WORDS,
    surface = const offset_of!(Deferred, surface),
    screen = const offset_of!(Deferred, screen),
    depth = const offset_of!(Deferred, depth),
    uv = const offset_of!(Deferred, uv),
    colour = const offset_of!(Deferred, colour),
    creases = const offset_of!(Deferred, creases),
);

unsafe extern "C" {
    fn hmd8_draw_stream(job: &mut Job);
}

/// The address of the same memory in the lowest segment, whichever segment `words` is in.
#[inline(always)]
fn physical(words: &mut [u32]) -> u32 {
    words.as_mut_ptr().expose_provenance() as u32 & 0x1FFF_FFFF
}

impl Prepared<'_> {
    /// The sink's memory must lie in main RAM.
    #[inline(always)]
    pub fn run_kernel<'s>(
        &mut self,
        sections: impl Iterator<Item = Section<'s>>,
        sink: &mut Sink,
    ) -> usize {
        let slots = physical(self.slots);
        let mut flags = if self.frustum.is_some() {
            CLASSIFIES
        } else {
            0
        };
        let mut shading = 1;
        if !self.colours.is_empty() {
            flags |= SHADES_VERTICES;
            // With or without its top bit, a physical address is the same RAM. So that bit can be the flag.
            shading = physical(self.colours).wrapping_sub(slots) | 1 << 31;
        }
        // The kernel reaches these through addresses that it works out.
        _ = (
            self.materials.as_ptr().expose_provenance(),
            sink.memory.as_mut_ptr().expose_provenance(),
        );
        let address = |word: usize| sink.address + 4 * word as u32;
        let (start, limit) = (
            address(sink.used),
            address(sink.end) - 4 * (LARGEST_PACKET as u32 - 1),
        );
        let mut job = Job {
            stream: core::ptr::null(),
            slots,
            xy: self.vertices.xy.as_ptr(),
            z: self.vertices.z.as_ptr(),
            morphed: MaybeUninit::uninit(),
            matrices: self.matrices.as_ptr().cast(),
            table: sink.table.as_mut_ptr(),
            table_slots: sink.table.len(),
            slot_shift: sink.depths.shift | flags,
            slot_offset: sink.depths.offset,
            shading,
            normals: self.normals.as_ptr(),
            frustum: self.frustum,
            packet: start,
            packet_limit: limit,
            excess: 0,
            dropped: 0,
            outcodes: 0,
        };
        if let Some(copy) = self.morphed {
            job.morphed
                .write([copy.xy.as_ptr(), copy.z.as_ptr().cast()]);
            job.slot_shift |= MORPHS;
        }
        let mut triangles = 0;
        for section in sections {
            job.excess |= u32::from(self.has_cut_vertices) << 1;
            job.stream = section.words.as_ptr();
            triangles += section.head.triangles as usize;
            // SAFETY: loading checked that the section ends, that its vertices, slots, ranges and
            // materials exist, and that each is set up before it is used; the workspace has one entry for
            // each. Each vertex has a normal, and the vertices have `READ_AHEAD` to spare. The kernel
            // clamps depth slots itself, and writes a packet or a deferred face only where it fits.
            unsafe { hmd8_draw_stream(&mut job) };
        }

        let bytes = job.packet - start;
        sink.used += bytes as usize / 4;
        sink.end -= (limit - job.packet_limit) as usize / 4;
        sink.tally.drawn += (bytes - job.excess) / 20;
        sink.tally.dropped += job.dropped;
        sink.tally.is_clipped |= job.outcodes & outcode::NEAR != 0;
        triangles
    }
}
