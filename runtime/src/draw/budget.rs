//! How much a model can draw, known beforehand.

use super::clip::MAX_CORNERS;
use super::packets::{DEFERRED_WORDS, LARGEST_PACKET, packet_words};
use super::paint::OWN_SLOTS;
use super::workspace::Needs;
use super::{Instance, Shading, Sorting};
use crate::format::stream::Record;
use crate::model::Model;

/// The packet memory that is sure to be enough for one draw call, in bytes.
///
/// A closed mesh turns about half its faces away, so it typically takes half of `unclipped`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PacketBytes {
    /// If every face is drawn and none is clipped.
    pub unclipped: usize,
    /// If every face is drawn and clipped into as many pieces as it can be.
    pub clipped: usize,
    /// Must be free as well during the call, and is free again after it.
    pub workspace: usize,
}

impl Model<'_> {
    /// The most packet memory that drawing `instance` can take, wherever it is placed.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn packet_bytes(&self, instance: &Instance) -> PacketBytes {
        let gouraud = instance.shading == Shading::Gouraud && self.mesh.has_stream();
        let (quad, triangle) = (packet_words(4, gouraud), packet_words(3, gouraud));
        let body = instance.body(self);
        let records = self
            .mesh
            .sections(body)
            .flat_map(|section| section.records());
        let quads = records
            .filter(|r| matches!(r, Record::Face(face) if face.is_quad()))
            .count();
        let triangles = self.body_triangle_count(body);
        // The last face is only written if the largest packet would fit.
        let besides = LARGEST_PACKET - triangle
            + if instance.sorting != Sorting::Faces {
                OWN_SLOTS
            } else {
                0
            };
        PacketBytes {
            unclipped: 4
                * (quads * quad + triangles.saturating_sub(2 * quads) * triangle + besides),
            clipped: 4 * (triangles * (MAX_CORNERS - 2) * triangle + besides + DEFERRED_WORDS),
            workspace: 4 * Needs::new(self, self.mesh.has_morphs(), gouraud).words(),
        }
    }
}
