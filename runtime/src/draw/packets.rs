//! Writes polygons as GPU packets, and keeps the faces that wait to be clipped.

use super::depth::Depths;
use super::material::Material;
use super::target::chain;
use crate::gte::{Gte, op, reg};

pub(super) const POLYGON: u32 = 0x2000_0000;
pub(super) const GOURAUD: u32 = 0x1000_0000;
pub(super) const QUAD: u32 = 0x0800_0000;
pub(super) const TEXTURED: u32 = 0x0400_0000;
pub(super) const SEMI_TRANSPARENT: u32 = 0x0200_0000;
pub(super) const COLOUR: u32 = 0xFF_FFFF;

/// The words of a textured packet, with its link.
pub(super) const fn packet_words(corners: usize, gouraud: bool) -> usize {
    if gouraud {
        1 + 3 * corners
    } else {
        2 + 2 * corners
    }
}

/// A face is left out unless the largest packet would fit, which spares the kernel a second limit.
pub(super) const LARGEST_PACKET: usize = packet_words(4, true);
pub(super) const DEFERRED_WORDS: usize = size_of::<Deferred>() / 4;

/// A polygon's corner on screen.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Corner {
    pub screen: u32,
    /// With its outcode above.
    pub depth: u32,
    pub uv: u32,
    /// Only used with Gouraud shading.
    pub colour: u32,
}

/// What all of a polygon shares.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Surface {
    /// The GPU's command, above the face's own shade.
    pub command: u32,
    pub clut: u32,
    pub page: u32,
}

impl Surface {
    /// Lights a face whose normal is packed as in the face stream.
    #[inline(always)]
    pub fn new(gte: &mut Gte, material: &Material, normal: u32) -> Self {
        Self {
            command: match material.lit {
                0 => material.command,
                _ => material.command & !COLOUR | gte.shade(normal),
            },
            clut: material.clut,
            page: material.page,
        }
    }
}

/// A face that waits to be clipped. The kernel writes these fields too.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Deferred {
    /// Its command says whether it is a quad, and whether it is Gouraud-shaded.
    pub surface: Surface,
    pub screen: [u32; 4],
    pub depth: [u32; 4],
    pub uv: [u16; 4],
    /// With Gouraud shading, each vertex's colour, and a bit for each corner that takes the face's.
    pub colour: [u32; 4],
    pub creases: u32,
}

/// What became of the triangles so far. A quad counts as two.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub drawn: u32,
    /// Left out for lack of room.
    pub dropped: u32,
    /// Whether a vertex was nearer than the near plane, or a face had to be cut.
    pub is_clipped: bool,
}

/// Where one draw call's packets go. They fill `memory` from its start, and deferred faces from
/// its end.
pub(super) struct Sink<'a> {
    /// Not empty.
    pub table: &'a mut [u32],
    pub memory: &'a mut [u32],
    /// What DMA calls the start of `memory`.
    pub address: u32,
    /// The words that packets have taken.
    pub used: usize,
    /// Where the last face to be deferred starts.
    pub end: usize,
    pub depths: Depths,
    pub tally: Tally,
}

impl Sink<'_> {
    /// Sorts a polygon and writes its packet. False if there is no room.
    ///
    /// The packet is laid out as a textured one in any case: see [`remove_texturing`].
    #[inline(always)]
    pub fn write<const CORNERS: usize>(
        &mut self,
        gte: &mut Gte,
        surface: &Surface,
        corners: [&Corner; CORNERS],
        gouraud: bool,
    ) -> bool {
        gte.write::<{ reg::SZ1 }>(corners[0].depth);
        gte.write::<{ reg::SZ2 }>(corners[1].depth);
        gte.write::<{ reg::SZ3 }>(corners[2].depth);
        let mut command = surface.command & !(QUAD | GOURAUD);
        if let Some(fourth) = corners.get(3) {
            command |= QUAD;
            gte.write::<{ reg::SZ0 }>(fourth.depth);
            gte.run::<{ op::AVSZ4 }>();
        } else {
            gte.run::<{ op::AVSZ3 }>();
        }
        let free = self.memory.get_mut(self.used..self.end);
        let Some(words) = free.and_then(|free| free.first_chunk_mut::<LARGEST_PACKET>()) else {
            return false;
        };
        let slot = self
            .depths
            .slot(gte.read::<{ reg::MAC0 }>(), self.table.len());
        let Some(entry) = self.table.get_mut(slot) else {
            return false;
        };
        let length = packet_words(CORNERS, gouraud);
        let address = self.address + 4 * self.used as u32;
        words[0] = core::mem::replace(entry, address) | (length as u32 - 1) << 24;
        self.used += length;

        let stride = 2 + usize::from(gouraud);
        for (index, corner) in corners.into_iter().enumerate() {
            let at = 1 + index * stride;
            if gouraud {
                words[at] = corner.colour;
            }
            words[at + 1] = corner.screen;
            // The GPU ignores the upper half of the third and fourth.
            words[at + 2] = corner.uv.wrapping_add(if index == 1 {
                surface.page
            } else {
                surface.clut
            });
        }
        words[1] = if gouraud {
            command & !COLOUR | GOURAUD | corners[0].colour
        } else {
            command
        };
        true
    }

    /// From here on, packets go into a table of `slots` that is itself linked in at `entry`. It is
    /// taken from the start of the memory, before any packet. Returns its words.
    #[inline(never)]
    pub fn nest(&mut self, entry: usize, slots: usize) -> Option<usize> {
        let entry = self.table.get_mut(entry)?;
        let (nested, rest) = core::mem::take(&mut self.memory).split_at_mut_checked(slots)?;
        let last = self.address + 4 * (slots as u32 - 1);
        chain(nested, self.address, core::mem::replace(entry, last));
        (self.table, self.end, self.memory, self.address) = (nested, rest.len(), rest, last + 4);
        Some(slots)
    }

    /// Counts `triangles` as drawn or as dropped.
    #[inline(always)]
    pub fn count(&mut self, triangles: u32, is_drawn: bool) {
        match is_drawn {
            true => self.tally.drawn += triangles,
            false => self.tally.dropped += triangles,
        }
    }

    /// Puts a face aside for clipping, or drops it if that would leave no room for a packet.
    #[inline]
    pub fn defer(&mut self, face: &Deferred) {
        if self.used + LARGEST_PACKET + DEFERRED_WORDS > self.end {
            return self.count(1 + u32::from(face.surface.command & QUAD != 0), false);
        }
        self.end -= DEFERRED_WORDS;
        self.memory[self.end..][..DEFERRED_WORDS]
            .copy_from_slice(bytemuck::cast_slice(core::slice::from_ref(face)));
    }
}

/// Takes the texel coordinates out of each of `packets` whose command has no texture. That is rare,
/// so it is done afterwards rather than asked of every face. The words that it frees stay unused.
#[cold]
#[cfg_attr(target_arch = "mips", optimize(size))]
pub(super) fn remove_texturing(mut packets: &mut [u32]) {
    while let [link, command, ..] = *packets {
        let Some((packet, rest)) = packets.split_at_mut_checked(1 + (link >> 24) as usize) else {
            return;
        };
        packets = rest;
        if command & TEXTURED != 0 {
            continue;
        }
        let stride = if command & GOURAUD != 0 { 3 } else { 2 };
        let mut kept = 2;
        for index in 3..packet.len() {
            if (index - 3) % stride != 0 {
                kept += 1;
                packet[kept] = packet[index];
            }
        }
        packet[0] = link & 0xFF_FFFF | (kept as u32) << 24;
    }
}
