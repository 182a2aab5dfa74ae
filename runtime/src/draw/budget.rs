//! How much a model can draw, known beforehand.

use super::clip::MAX_CORNERS;
use super::painter::{
    FLAT_QUAD_WORDS, FLAT_TRIANGLE_WORDS, GOURAUD_QUAD_WORDS, GOURAUD_TRIANGLE_WORDS,
};
use super::renderer::OWN_SLOTS;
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
    pub fn packet_bytes(&self, instance: &Instance) -> PacketBytes {
        let gouraud = instance.shading == Shading::Gouraud && self.mesh.has_stream();
        let (quad, triangle) = match gouraud {
            true => (GOURAUD_QUAD_WORDS, GOURAUD_TRIANGLE_WORDS),
            false => (FLAT_QUAD_WORDS, FLAT_TRIANGLE_WORDS),
        };
        let body = instance.body(self);
        let records = self
            .mesh
            .sections(body)
            .flat_map(|section| section.records());
        let quads = records
            .filter(|r| matches!(r, Record::Face(face) if face.is_quad()))
            .count();
        let triangles = self.body_triangle_count(body);
        // The last face is only written if a quad would fit.
        let besides = quad - triangle
            + if instance.sorting == Sorting::Whole {
                OWN_SLOTS
            } else {
                0
            };
        PacketBytes {
            unclipped: 4
                * (quads * quad + triangles.saturating_sub(2 * quads) * triangle + besides),
            clipped: 4 * (triangles * (MAX_CORNERS - 2) * triangle + besides),
            workspace: 4 * Needs::worst(self, gouraud).words(),
        }
    }
}
