//! Evaluates tracks in assembly.

use core::mem::offset_of;

use zerocopy::little_endian::I16;

use super::keys::Places;
use super::{Affine, ClipKeys, Skeleton};
use crate::format::tracks::Mode;
use crate::gte::Gte;

// GTE commands that keep all their fractional bits, since the format rounds and the GTE does not.
/// MAC = `IR * IR`. 5 cycles.
const SQUARE: u32 = 0x28;
/// MAC = `IR0 * IR`. 5 cycles.
const GPF: u32 = 0x3D;
/// MAC = `ROTATION * IR`. 8 cycles.
const ROTATE_IR: u32 = 0x12 | 3 << 15 | 3 << 13;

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
    square = const SQUARE,
    gpf = const GPF,
    rotate_ir = const ROTATE_IR,
    data = const offset_of!(Job, data),
    modes = const offset_of!(Job, modes),
    modes_end = const offset_of!(Job, modes_end),
    places = const offset_of!(Job, places),
    binds = const offset_of!(Job, binds),
    out = const offset_of!(Job, out),
);

unsafe extern "C" {
    fn hmd8_decode_keys(job: &Job);
    fn hmd8_compose_bones(bones: *mut Affine, parents: *const u8, parents_end: *const u8);
}

/// Leaves each bone's local transform in `out`. False if the blob lies at an odd address.
#[inline(always)]
pub(super) fn decode(
    keys: &ClipKeys,
    skeleton: &Skeleton,
    places: &Places,
    out: &mut [Affine],
) -> bool {
    let count = keys.modes.len();
    if count == 0
        || out.len().min(skeleton.binds.len()) < count
        || skeleton.binds.as_ptr().addr() % 2 != 0
    {
        return false;
    }
    let job = Job {
        data: keys.data.as_ptr(),
        modes: keys.modes.as_ptr(),
        modes_end: keys.modes.as_ptr_range().end,
        places,
        binds: skeleton.binds.as_ptr(),
        out: out.as_mut_ptr(),
    };
    // SAFETY: loading fetched each track's last keys, and no place lies beyond those. The lengths
    // were checked above.
    unsafe { hmd8_decode_keys(&job) };
    true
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
