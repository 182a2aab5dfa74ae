//! Composes the ranges' matrices in assembly, from bone palettes or from evaluated bones.

use core::mem::offset_of;

use super::matrices::RangeMatrices;
use crate::clips::Pose;
use crate::format::chunks::RangeInfo;
use crate::format::{PaletteRecord, RangeRecord};
use crate::gte::op;
use crate::hma1::Affine;
use crate::mesh::Body;
use crate::model::{Aligned, Model};

#[repr(C)]
struct Job {
    out: *mut RangeMatrices,
    ranges: *const RangeRecord,
    /// A range is skipped unless the bit of its info's part is set in `parts`.
    infos: *const RangeInfo,
    infos_end: *const RangeInfo,
    parts: u32,
    lit: u32,
    /// The first palette frame, or the evaluated bones.
    from: *const u8,
    /// The second frame; or which of those bones each of the model's is, null if the same.
    to: *const u8,
    /// The Q12 weight of the second frame, or the number of evaluated bones.
    weight: i32,
}

/// What stands in for a bone that the pose lacks.
static IDENTITY: Affine = Affine::IDENTITY;

core::arch::global_asm!(
    include_str!("palette_kernel.s"),
    include_str!("bone_kernel.s"),
    identity = sym IDENTITY,
    gpl = const op::GPL,
    rotate = const op::ROTATE,
    rotate_v1 = const op::ROTATE_V1,
    rotate_v2 = const op::ROTATE_V2,
    illuminate = const op::ILLUMINATE,
    illuminate_v1 = const op::ILLUMINATE_V1,
    illuminate_v2 = const op::ILLUMINATE_V2,
    transform = const op::TRANSFORM,
    transform_ir = const op::TRANSFORM_IR,
    weight = const offset_of!(Job, weight),
    out = const offset_of!(Job, out),
    ranges = const offset_of!(Job, ranges),
    infos = const offset_of!(Job, infos),
    infos_end = const offset_of!(Job, infos_end),
    from = const offset_of!(Job, from),
    to = const offset_of!(Job, to),
    parts = const offset_of!(Job, parts),
    lit = const offset_of!(Job, lit),
);

unsafe extern "C" {
    fn hmd8_compose_palette(job: &Job);
    fn hmd8_compose_evaluated(job: &Job);
}

/// Fills `out` for the shown ranges, with the mouth of bone palettes closed. False if the data
/// lies at odd addresses, or the pose is some other model's and does not fit.
#[inline(always)]
pub(super) fn compose(
    model: &Model,
    pose: &Pose,
    body: Body,
    lit: bool,
    out: &mut [RangeMatrices],
) -> bool {
    let (ranges, bones) = (model.mesh.ranges, model.bone_count());
    // A plain file has no parts. With every bit set, any readable bytes will do for its infos.
    let (infos, parts) = match model.mesh.stream.ranges {
        [] => (ranges.as_ptr().cast(), u32::MAX),
        infos => (infos.as_ptr(), body.0),
    };
    let (from, to, weight, fits, kernel): (*const u8, *const u8, _, _, unsafe extern "C" fn(&Job)) =
        match pose {
            Pose::Palette(frame) => {
                let (from, to): (&[PaletteRecord], _) = (frame.from.bones, frame.to.bones);
                let [a, b] = [from.as_ptr().addr(), to.as_ptr().addr()];
                let fits = from.len() >= bones && to.len() >= bones && ((a ^ b) & 3 | a & 1) == 0;
                (
                    from.as_ptr().cast(),
                    to.as_ptr().cast(),
                    frame.weight,
                    fits,
                    hmd8_compose_palette,
                )
            }
            // A game can change such a pose's public fields, so the kernel limits each entry of the map.
            Pose::Tracks {
                bones: evaluated,
                map,
            } => {
                let fits = map.len() >= bones && !evaluated.is_empty();
                (
                    evaluated.as_ptr().cast(),
                    map.as_ptr(),
                    evaluated.len() as i32,
                    fits,
                    hmd8_compose_evaluated,
                )
            }
            Pose::Blended(frame) => {
                let count = frame.bones.len();
                (
                    frame.bones.as_ptr().cast(),
                    core::ptr::null(),
                    count as i32,
                    count >= bones,
                    hmd8_compose_evaluated,
                )
            }
        };
    if !fits || ranges.is_empty() || out.len() < ranges.len() || ranges.as_ptr().addr() % 2 != 0 {
        return false;
    }
    let job = Job {
        out: out.as_mut_ptr(),
        ranges: ranges.as_ptr(),
        infos,
        infos_end: infos.wrapping_add(ranges.len()),
        parts,
        lit: lit.into(),
        from,
        to,
        weight,
    };
    // SAFETY: loading checked that each range has an info and names a bone of the model. The
    // lengths and alignments of the rest were checked above.
    unsafe { kernel(&job) };
    true
}

/// Fills `out` from one bone.
#[inline(always)]
pub(super) fn compose_one(bone: &Affine, lit: bool, out: &mut RangeMatrices) {
    /// A range of bone 0, or an info of part 0.
    static ZEROS: Aligned<[u8; size_of::<RangeRecord>()]> = Aligned([0; 8]);
    let infos = ZEROS.0.as_ptr().cast();
    let job = Job {
        out,
        ranges: ZEROS.0.as_ptr().cast(),
        infos,
        infos_end: infos.wrapping_add(1),
        parts: 1,
        lit: lit.into(),
        from: core::ptr::from_ref(bone).cast(),
        to: core::ptr::null(),
        weight: 1,
    };
    // SAFETY: there is one range, which names the one bone.
    unsafe { hmd8_compose_evaluated(&job) };
}
