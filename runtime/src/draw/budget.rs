//! How much a model can draw, known beforehand.

use super::clip::MAX_CORNERS;
use super::painter::{
    FLAT_QUAD_WORDS, FLAT_TRIANGLE_WORDS, GOURAUD_QUAD_WORDS, GOURAUD_TRIANGLE_WORDS,
};
use super::renderer::OWN_SLOTS;
use super::workspace::Needs;
use super::{Instance, Shading, Sorting};
use crate::format::stream::Record;
use crate::{Body, Model};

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
    /// How many triangles `body` has. A quad counts as two.
    #[inline]
    pub fn body_triangle_count(&self, body: Body) -> usize {
        match self.has_stream() {
            true => self
                .shown_sections(body)
                .map(|section| section.head.triangles as usize)
                .sum(),
            false if !self.has_body_masks() && self.faces.indices.is_empty() => {
                self.triangle_count()
            }
            false => {
                let shows = |mask: u8| mask as u32 & body.0 != 0;
                let compacted = self.faces.triangles().filter(|face| shows(face.body_mask));
                self.triangle_masks().filter(|&mask| shows(mask)).count() + compacted.count()
            }
        }
    }

    /// The most packet memory that drawing `instance` can take, wherever it is placed.
    pub fn packet_bytes(&self, instance: &Instance) -> PacketBytes {
        let gouraud = instance.shading == Shading::Gouraud && self.has_stream();
        let (quad, triangle) = match gouraud {
            true => (GOURAUD_QUAD_WORDS, GOURAUD_TRIANGLE_WORDS),
            false => (FLAT_QUAD_WORDS, FLAT_TRIANGLE_WORDS),
        };
        let body = instance.body(self);
        let records = self
            .shown_sections(body)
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
