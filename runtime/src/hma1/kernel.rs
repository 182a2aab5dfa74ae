//! Evaluates tracks in assembly.

use core::mem::offset_of;

use zerocopy::little_endian::I16;

use super::keys::{Cursor, Places};
use super::{Affine, Skeleton};
use crate::format::tracks::Mode;
use crate::gte::{Gte, op};

#[repr(C)]
struct Job<'a> {
    data: *const u8,
    modes: *const Mode,
    modes_end: *const Mode,
    places: &'a Places,
    binds: *const [I16; 3],
    out: *mut Affine,
}

core::arch::global_asm!(
    include_str!("kernel.s"),
    close = const super::quat::CLOSE >> 16,
    // These keep all their fractional bits, since the format rounds and the GTE does not.
    square = const op::SQUARE,
    gpf = const op::GPF,
    rotate_ir = const op::ROTATE_IR_WIDE,
    data = const offset_of!(Job, data),
    modes = const offset_of!(Job, modes),
    modes_end = const offset_of!(Job, modes_end),
    places = const offset_of!(Job, places),
    binds = const offset_of!(Job, binds),
    out = const offset_of!(Job, out),
);

unsafe extern "C" {
    /// Returns the address at which the keys end.
    fn hmd8_decode_keys(job: &Job) -> usize;
    fn hmd8_blend_bones(
        bones: *mut Affine,
        overlays: *const Affine,
        end: *mut Affine,
        weight: i32,
    ) -> usize;
    fn hmd8_compose_bones(bones: *mut Affine, parents: *const u8, parents_end: *const u8);
}

/// Leaves the next bones' local transforms in `out`, and steps the cursor's data over them.
#[inline(always)]
pub(super) fn decode(cursor: &mut Cursor, out: &mut [Affine]) {
    let (Some(modes @ [_, ..]), Some(binds)) =
        (cursor.modes.get(..out.len()), cursor.binds.get(..out.len()))
    else {
        return;
    };
    let job = Job {
        data: cursor.data.as_ptr(),
        modes: modes.as_ptr(),
        modes_end: modes.as_ptr_range().end,
        places: &cursor.places,
        binds: binds.as_ptr(),
        out: out.as_mut_ptr(),
    };
    // SAFETY: loading checked each track's last keys, and no place lies beyond those. The lengths
    // were checked above.
    let end = unsafe { hmd8_decode_keys(&job) };
    cursor.data = cursor.data.get(end - job.data.addr()..).unwrap_or(&[]);
}

/// Turns local transforms into model-space ones, for as many bones as both arrays have.
#[inline(always)]
pub(super) fn compose(skeleton: &Skeleton, bones: &mut [Affine]) {
    let parents = &skeleton.parents[..skeleton.parents.len().min(bones.len())];
    if !parents.is_empty() {
        let _enabled = Gte::new();
        // SAFETY: each of these bones is in `bones`, and loading checked that its parent is before it.
        unsafe {
            hmd8_compose_bones(
                bones.as_mut_ptr(),
                parents.as_ptr(),
                parents.as_ptr_range().end,
            )
        };
    }
}

/// Blends `overlays` over the first of `bones` until it meets one that takes more work, and returns
/// how many it has done.
#[inline(always)]
pub(super) fn blend(bones: &mut [Affine], overlays: &[Affine], weight: i32) -> usize {
    let count = bones.len().min(overlays.len());
    if count == 0 {
        return 0;
    }
    let range = bones[..count].as_mut_ptr_range();
    // SAFETY: both arrays have that many.
    let stop = unsafe { hmd8_blend_bones(range.start, overlays.as_ptr(), range.end, weight) };
    (stop - range.start.addr()) / size_of::<Affine>()
}
