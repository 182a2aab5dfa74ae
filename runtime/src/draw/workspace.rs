//! A draw call's working memory. It borrows the far end of the free packet memory, so it costs a
//! game no buffer of its own and sets no limit on a model's size.

use bytemuck::Pod;

use super::material::Material;
use super::matrices::RangeMatrices;
use super::target::Sink;
use crate::clips::Posture;
use crate::format::stream::SLOTS;
use crate::mesh::VertexWords;
use crate::mesh::Vertices;
use crate::model::Model;

/// Projected vertices: all their screen words, then all their depths.
pub(crate) type Slots = [u32; 2 * SLOTS];

/// How many items of each kind a call needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    materials: usize,
    ranges: usize,
    /// Vertices that are projected at once.
    points: usize,
    /// Whether the scratchpad holds their screen words and depths.
    scratchpad: bool,
    clipping: bool,
    gouraud: bool,
    morphed_vertices: usize,
}

pub(crate) struct Workspace<'a> {
    /// Directly before `matrices`, where the kernel finds them.
    pub materials: &'a mut [Material],
    pub matrices: &'a mut [RangeMatrices],
    pub points: Points<'a>,
    morphed: &'a mut [u32],
}

/// Projected vertices. An array that the call does not need is empty.
pub(crate) struct Points<'a> {
    pub screen: &'a mut [u32],
    /// Directly after `screen`.
    pub depth: &'a mut [u32],
    pub view: &'a mut [[i32; 3]],
    pub colour: &'a mut [u32],
}

impl Needs {
    /// The most that any call on `model` needs.
    pub fn worst(model: &Model, gouraud: bool) -> Self {
        Self::new(model, model.mesh.has_morphs(), false, true, gouraud)
    }

    #[inline]
    pub fn new(
        model: &Model,
        morphs: bool,
        scratchpad: bool,
        clipping: bool,
        gouraud: bool,
    ) -> Self {
        let streamed = model.mesh.has_stream();
        Self {
            materials: if streamed {
                model.textures.sheet.materials()
            } else {
                0
            },
            ranges: model.bone_range_count(),
            points: if streamed {
                SLOTS
            } else {
                model.vertex_count()
            },
            scratchpad: scratchpad && streamed && cfg!(target_arch = "mips"),
            clipping,
            gouraud,
            morphed_vertices: if morphs { model.vertex_count() } else { 0 },
        }
    }

    /// The words of each array, in the order that they are laid out.
    #[inline]
    fn lengths(&self) -> [usize; 6] {
        let points_if = |needed: bool| if needed { self.points } else { 0 };
        let morphed = match self.morphed_vertices {
            0 => 0,
            count => count + (count + VertexWords::READ_AHEAD).div_ceil(2),
        };
        [
            self.materials * size_of::<Material>() / 4,
            self.ranges * size_of::<RangeMatrices>() / 4,
            // Even with the scratchpad, so that lending it never changes which faces fit.
            2 * self.points,
            3 * points_if(self.clipping),
            points_if(self.gouraud),
            morphed,
        ]
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.lengths().iter().sum()
    }
}

impl<'a> Workspace<'a> {
    /// `memory` is [`Needs::words`] long.
    #[inline]
    pub fn new(needs: &Needs, mut memory: &'a mut [u32]) -> Self {
        let [materials, matrices, slots, view, colour, morphed] = needs.lengths();
        let (materials, matrices) = (carve(&mut memory, materials), carve(&mut memory, matrices));
        let slots = carve(&mut memory, slots);
        let slots: &mut [u32] = match needs.scratchpad {
            // SAFETY: this is the console, where the scratchpad is this size at this address. The
            // game has lent it for the call, which makes one workspace.
            true => unsafe { &mut *core::ptr::with_exposed_provenance_mut::<Slots>(0x1F80_0000) },
            false => slots,
        };
        let (screen, depth) = slots.split_at_mut(slots.len() / 2);
        Self {
            materials,
            matrices,
            points: Points {
                screen,
                depth,
                view: carve(&mut memory, view),
                colour: carve(&mut memory, colour),
            },
            morphed: carve(&mut memory, morphed),
        }
    }

    /// The model's vertices, or a copy of them that the posture's morphs have moved.
    #[inline]
    pub fn vertices<'v>(&mut self, model: &Model<'v>, posture: &Posture) -> Vertices<'v>
    where
        'a: 'v,
    {
        match core::mem::take(&mut self.morphed) {
            [] => model.mesh.vertices,
            memory => Vertices::Split(morph(model, posture, memory)),
        }
    }
}

#[inline(always)]
fn carve<'a, T: Pod>(memory: &mut &'a mut [u32], words: usize) -> &'a mut [T] {
    let words = Sink::advance(memory, words).unwrap_or_default();
    bytemuck::try_cast_slice_mut(words).unwrap_or_default()
}

#[cold]
fn morph<'a>(model: &Model, posture: &Posture, memory: &'a mut [u32]) -> VertexWords<'a> {
    let (xy, z) = memory.split_at_mut(model.vertex_count());
    let z: &mut [i16] = bytemuck::cast_slice_mut(z);
    for (index, (xy, z)) in xy.iter_mut().zip(&mut *z).enumerate() {
        let words = model.vertex_gte_words(index);
        (*xy, *z) = (words.xy, words.z as i16);
    }
    let pairs: &mut [[i16; 2]] = bytemuck::cast_slice_mut(xy);
    model.morph(posture, |vertex, offset| {
        if let (Some([x, y]), Some(z)) = (pairs.get_mut(vertex), z.get_mut(vertex)) {
            for (coordinate, offset) in [x, y, z].into_iter().zip(offset) {
                *coordinate = coordinate.wrapping_add(offset);
            }
        }
    });
    VertexWords { xy, z }
}
