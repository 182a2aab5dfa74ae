//! A draw call's working memory. It borrows the far end of the free packet memory, so it costs a
//! game no buffer of its own and sets no limit on a model's size.

use super::material::Material;
use super::matrices::RangeMatrices;
use super::plain;
use crate::format::stream::SLOTS;
use crate::mesh::VertexWords;
use crate::model::Model;

/// The vertex slots: each projected vertex's screen word, and then each one's depth.
pub(super) type Slots = [u32; 2 * SLOTS];

/// How many items of each kind a call needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Needs {
    materials: usize,
    ranges: usize,
    /// Words for each vertex slot's colour with Gouraud shading, or for all of a plain file's
    /// projected vertices and a batch of its faces.
    extra: usize,
    /// Words for a copy of the vertices, of which morphs fill only the ranges that they move.
    morphed: usize,
}

pub(super) struct Workspace<'a> {
    /// Last first and directly before `matrices`, so that the kernel finds both from one address.
    pub materials: &'a mut [Material],
    pub matrices: &'a mut [RangeMatrices],
    /// Set aside even if the scratchpad serves instead, so that lending that never changes which
    /// faces fit.
    pub slots: &'a mut Slots,
    pub extra: &'a mut [u32],
    pub morphed: &'a mut [u32],
}

impl Needs {
    #[inline(always)]
    pub fn new(model: &Model, morphs: bool, gouraud: bool) -> Self {
        let (materials, extra) = match model.mesh.has_stream() {
            true => (
                model.textures.sheet.materials(),
                if gouraud { SLOTS } else { 0 },
            ),
            // Projection works in threes.
            false => (
                plain::MATERIALS,
                plain::STREAM_WORDS + 2 * (model.vertex_count() + 2),
            ),
        };
        let morphed = |count: usize| count + (count + VertexWords::READ_AHEAD).div_ceil(2);
        Self {
            materials,
            ranges: model.bone_range_count(),
            extra,
            morphed: if morphs {
                morphed(model.vertex_count())
            } else {
                0
            },
        }
    }

    #[inline(always)]
    pub fn words(&self) -> usize {
        let bytes =
            self.materials * size_of::<Material>() + self.ranges * size_of::<RangeMatrices>();
        (bytes + size_of::<Slots>()) / 4 + self.extra + self.morphed
    }

    /// Takes the workspace off the end of `memory`. `None` if it is too short.
    #[inline(always)]
    pub fn take_from<'a>(&self, memory: &mut &'a mut [u32]) -> Option<Workspace<'a>> {
        let start = memory.len().checked_sub(self.words())?;
        let own;
        (*memory, own) = core::mem::take(memory).split_at_mut(start);
        let mut next = own.as_mut_ptr();
        // SAFETY: the five arrays follow one another, and add up to the `words` that `own` has. Each
        // type is whole words of plain data.
        unsafe {
            Some(Workspace {
                materials: carve(&mut next, self.materials),
                matrices: carve(&mut next, self.ranges),
                slots: &mut carve(&mut next, 1)[0],
                extra: carve(&mut next, self.extra),
                morphed: carve(&mut next, self.morphed),
            })
        }
    }
}

/// Takes `count` items at `next`, and steps it over them.
///
/// # Safety
/// That memory must be initialised, aligned, and the caller's alone for `'a`.
#[inline(always)]
unsafe fn carve<'a, T: bytemuck::Pod>(next: &mut *mut u32, count: usize) -> &'a mut [T] {
    let items = next.cast::<T>();
    // SAFETY: the caller's promise.
    unsafe {
        *next = items.add(count).cast();
        core::slice::from_raw_parts_mut(items, count)
    }
}
