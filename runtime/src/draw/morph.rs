//! Applies morphs to a copy of the vertices.
//!
//! Only the bone ranges that a morph moves are copied, and the face stream reads the others from
//! the model. The cooker gives morphed vertices ranges of their own, so the cost follows their count.

use super::matrices::RangeMatrices;
use crate::clips::Posture;
use crate::format::chunks::MorphOffset;
use crate::mesh::{Body, BoneRange, VertexWords};
use crate::model::Model;

/// The copy, with each vertex at its own index.
struct Morphed<'a> {
    xy: &'a mut [u32],
    z: &'a mut [i16],
}

/// Morphs into `memory`, and notes in each range's `matrices` which vertices are there.
#[inline(never)]
pub(super) fn apply<'a, const PORTABLE: bool>(
    (model, posture, body): (&Model, &Posture, Body),
    matrices: &mut [RangeMatrices],
    memory: &'a mut [u32],
) -> VertexWords<'a> {
    let (mesh, stored) = (&model.mesh, model.vertex_words());
    let (xy, z) = memory.split_at_mut(stored.len().min(memory.len()));
    let mut copy = Morphed {
        xy,
        z: bytemuck::cast_slice_mut(z),
    };
    clear(matrices);
    model.each_morph(posture, &mut |morph, weight| {
        let mut offsets = mesh.morph(morph.index());
        while let [next, rest @ ..] = offsets {
            let index = mesh.range_of(next.vertex);
            let (Some(range), Some(noted)) = (mesh.ranges.get(index), matrices.get_mut(index))
            else {
                return;
            };
            let BoneRange { first, count, .. } = range.into();
            let is_within =
                |moved: &MorphOffset| usize::from(moved.vertex).wrapping_sub(first) < count;
            if !is_within(next) || !mesh.shows_range(body, index) {
                offsets = &rest[rest.partition_point(is_within)..];
                continue;
            }
            let window = [first as u32, count as u32];
            if core::mem::replace(&mut noted.morphed, window)[1] == 0 {
                copy.fill::<PORTABLE>(&stored, first, count);
            }
            let done = copy.add::<PORTABLE>(offsets, weight, &noted.morphed);
            offsets = offsets.get(done..).unwrap_or(&[]);
        }
    });
    VertexWords {
        xy: copy.xy,
        z: copy.z,
    }
}

#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn clear(matrices: &mut [RangeMatrices]) {
    matrices.iter_mut().for_each(|range| range.morphed[1] = 0);
}

impl Morphed<'_> {
    /// Copies a range, which loading has checked.
    #[inline(always)]
    fn fill<const PORTABLE: bool>(&mut self, stored: &VertexWords, first: usize, count: usize) {
        #[cfg(target_arch = "mips")]
        if !PORTABLE {
            // SAFETY: the range is not empty and lies within the stored vertices, and the workspace
            // is as long as they are. Both streams of z are aligned to 4.
            return unsafe {
                kernel::hmd8_copy_vertices(
                    &[
                        stored.xy.as_ptr().expose_provenance() as u32,
                        stored.z.as_ptr().expose_provenance() as u32,
                    ],
                    &self.addresses(),
                    first,
                    first + count,
                );
            };
        }
        let range = first..first + count;
        self.xy[range.clone()].copy_from_slice(&stored.xy[range.clone()]);
        self.z[range.clone()].copy_from_slice(&stored.z[range]);
    }

    /// Adds offsets at a Q12 weight until one lies outside `window`, and returns how many it added.
    #[inline(always)]
    fn add<const PORTABLE: bool>(
        &mut self,
        offsets: &[MorphOffset],
        weight: i32,
        window: &[u32; 2],
    ) -> usize {
        #[cfg(target_arch = "mips")]
        if !PORTABLE {
            let ([xy, z], [first, count]) = (self.addresses(), *window);
            let all = offsets.as_ptr_range();
            // SAFETY: there is an offset, and it writes only vertices in the window, which is a range.
            let stop = unsafe {
                kernel::hmd8_add_offsets(all.start, all.end, weight, &[xy, z, first, count])
            };
            return (stop - all.start.addr()) / size_of::<MorphOffset>();
        }
        let [first, count] = *window;
        let is_within = |moved: &&MorphOffset| u32::from(moved.vertex).wrapping_sub(first) < count;
        let pairs: &mut [[i16; 2]] = bytemuck::cast_slice_mut(self.xy);
        let add = |moved: &MorphOffset| {
            let (at, [dx, dy, dz]) = (usize::from(moved.vertex), moved.scaled(weight));
            let ([x, y], z) = (&mut pairs[at], &mut self.z[at]);
            (*x, *y, *z) = (x.wrapping_add(dx), y.wrapping_add(dy), z.wrapping_add(dz));
            1
        };
        offsets.iter().take_while(is_within).map(add).sum()
    }

    #[cfg(target_arch = "mips")]
    #[inline(always)]
    fn addresses(&mut self) -> [u32; 2] {
        [
            self.xy.as_mut_ptr().expose_provenance() as u32,
            self.z.as_mut_ptr().expose_provenance() as u32,
        ]
    }
}

#[cfg(target_arch = "mips")]
mod kernel {
    use crate::format::chunks::MorphOffset;

    core::arch::global_asm!(include_str!("morph_kernel.s"));

    // Vertices are given by the addresses of their xy and their z.
    unsafe extern "C" {
        pub fn hmd8_copy_vertices(from: &[u32; 2], to: &[u32; 2], first: usize, end: usize);
        /// `window` is the vertices, and then the first and the count that may move. Returns the
        /// address of the first offset that it did not add.
        pub fn hmd8_add_offsets(
            offsets: *const MorphOffset,
            end: *const MorphOffset,
            weight: i32,
            window: &[u32; 4],
        ) -> usize;
    }
}
