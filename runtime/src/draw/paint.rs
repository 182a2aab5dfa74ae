//! The second half of a draw call: from a GTE that is set up to linked packets.

use super::depth::Depths;
use super::material::Material;
use super::outcode::Frustum;
use super::packets::{Sink, Tally, remove_texturing};
use super::plain::Plain;
use super::scenery::SeenScenery;
use super::stream::Prepared;
use super::workspace::Needs;
use super::{Instance, Shading, Target, clip, matrices, morph, scratchpad};
use crate::clips::Posture;
use crate::gte::Gte;
use crate::mesh::{Body, VertexWords, Vertices};
use crate::model::Model;

/// The slots of [`Sorting::Whole`](super::Sorting::Whole).
pub(super) const OWN_SLOTS: usize = 256;

/// One draw call's arguments, and what its set-up left besides the GTE's registers.
pub(super) struct Call<'a> {
    pub model: &'a Model<'a>,
    pub posture: &'a Posture<'a>,
    pub instance: &'a Instance<'a>,
    pub body: Body,
    /// Set if some faces may need clipping.
    pub frustum: Option<&'a Frustum>,
    pub scenery: Option<SeenScenery<'a>>,
    pub unlit_colour: u32,
    pub may_use_scratchpad: bool,
}

impl Call<'_> {
    /// Writes the packets, and returns the body's triangles and what became of them. `None` if there
    /// is no room even to start. With `nest_in`, they go into a table of their own at that entry.
    #[inline(always)]
    pub fn paint<const PORTABLE: bool>(
        &self,
        gte: &mut Gte,
        depths: Depths,
        nest_in: Option<usize>,
        target: &mut Target,
    ) -> Option<(usize, Tally)> {
        let Self {
            model,
            posture,
            instance,
            body,
            frustum,
            ..
        } = *self;
        let (table, mut memory, address, lent) = target.parts();
        let needs = Needs::new(
            model,
            model.is_morphed(posture),
            instance.shading == Shading::Gouraud,
        );
        let workspace = needs.take_from(&mut memory)?;
        let mut sink = Sink {
            table,
            end: memory.len(),
            memory,
            address,
            used: 0,
            depths,
            tally: Tally::default(),
        };
        let own_table = match nest_in {
            Some(entry) => sink.nest(entry, OWN_SLOTS)?,
            None => 0,
        };
        let slots = match lent {
            Some(lent) => lent,
            // SAFETY: the game has lent it for the call, and nothing that the call uses lies there.
            None if self.may_use_scratchpad => unsafe { scratchpad::take() },
            None => workspace.slots,
        };

        let mesh = &model.mesh;
        let lit = mesh.has_stream() && instance.shading != Shading::Unlit;
        matrices::prepare::<PORTABLE>(gte, (model, posture, body), lit, workspace.matrices);
        let copy;
        let mut morphed = None;
        if !workspace.morphed.is_empty() && mesh.has_stream() {
            let posed = (model, posture, body);
            copy = morph::apply::<PORTABLE>(posed, workspace.matrices, workspace.morphed);
            morphed = Some(&copy);
        }
        let vertices = &mesh.vertices;
        let (colours, plain_memory) = match mesh.has_stream() {
            true => (workspace.extra, &mut [][..]),
            false => (&mut [][..], workspace.extra),
        };
        let mut prepared = Prepared {
            vertices: match vertices {
                Vertices::Split(words) => words,
                Vertices::Interleaved(_) => &VertexWords::EMPTY,
            },
            morphed,
            normals: mesh.stream.normals,
            materials: workspace.materials,
            matrices: workspace.matrices,
            slots,
            colours,
            frustum,
            has_cut_vertices: false,
        };
        let (triangles, are_textured) = if mesh.has_stream() {
            let are_textured = Material::prepare(
                &model.textures,
                instance,
                self.unlit_colour,
                prepared.materials,
            );
            let triangles = match &self.scenery {
                Some(scenery) => scenery.paint(gte, self, &mut prepared, &mut sink),
                None => prepared.run::<PORTABLE>(gte, mesh.sections(body), &mut sink),
            };
            (triangles, are_textured)
        } else {
            let plain = Plain {
                model,
                instance,
                body,
                unlit_colour: self.unlit_colour,
            };
            // Moved, so that the stream's copy can stay in registers.
            plain.draw::<PORTABLE>(
                gte,
                vertices,
                &mut Prepared {
                    slots: prepared.slots,
                    ..prepared
                },
                plain_memory,
                &mut sink,
            )
        };
        if let Some(frustum) = frustum.filter(|_| sink.end < sink.memory.len()) {
            clip::draw_deferred(gte, &mut sink, frustum, slots, &clip::Whole);
        }
        let (used, tally) = (sink.used, sink.tally);
        if !are_textured {
            remove_texturing(&mut sink.memory[..used]);
        }
        target.commit(own_table + used);
        Some((triangles, tally))
    }

    #[inline(always)]
    pub fn drop_all(&self) -> (usize, Tally) {
        let triangles = self.model.mesh.triangle_count(self.body);
        (
            triangles,
            Tally {
                dropped: triangles as u32,
                ..Tally::default()
            },
        )
    }
}
