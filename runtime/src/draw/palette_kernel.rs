//! Composes the matrices of a palette pose in assembly.

use core::mem::offset_of;

use super::matrices::RangeMatrices;
use crate::clips::InterpolatedModelFrame;
use crate::format::chunks::RangeInfo;
use crate::format::{PaletteRecord, RangeRecord};
use crate::gte::op;
use crate::mesh::Body;
use crate::model::Model;

#[repr(C)]
struct Job {
    weight: i32,
    out: *mut RangeMatrices,
    ranges: *const RangeRecord,
    infos: *const RangeInfo,
    infos_end: *const RangeInfo,
    from: *const PaletteRecord,
    to: *const PaletteRecord,
    parts: u32,
    lit: u32,
}

core::arch::global_asm!(
    include_str!("palette_kernel.s"),
    gpl = const op::GPL,
    rotate = const op::ROTATE,
    illuminate = const op::ILLUMINATE,
    transform = const op::TRANSFORM,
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
}

/// Fills `out` for the shown ranges, with the mouth closed. False if the model is a plain file, or
/// the frames are some other model's and do not fit.
#[inline(always)]
pub(super) fn compose(
    model: &Model,
    frame: &InterpolatedModelFrame,
    body: Body,
    lit: bool,
    out: &mut [RangeMatrices],
) -> bool {
    let (infos, from, to) = (model.mesh.stream.ranges, frame.from.bones, frame.to.bones);
    let alignment = |records: &[PaletteRecord]| records.as_ptr().addr() % 4;
    if infos.is_empty()
        || out.len() < infos.len()
        || from.len().min(to.len()) < model.bone_count()
        || alignment(from) != alignment(to)
        || alignment(from) % 2 != 0
    {
        return false;
    }
    let job = Job {
        weight: frame.weight,
        out: out.as_mut_ptr(),
        ranges: model.mesh.ranges.as_ptr(),
        infos: infos.as_ptr(),
        infos_end: infos.as_ptr_range().end,
        from: from.as_ptr(),
        to: to.as_ptr(),
        parts: body.0,
        lit: lit.into(),
    };
    // SAFETY: a model with infos has as many ranges, which are aligned and name bones that it has.
    // The lengths and alignments of the rest were checked above.
    unsafe { hmd8_compose_palette(&job) };
    true
}
