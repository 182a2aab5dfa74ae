//! Places an instance in view in assembly. `View::locate_portably` is its twin.
//!
//! This runs once for each instance, from a cold instruction cache, where an instruction costs
//! nearly three cycles and a spilled register eight. Compiled, it takes over twice as long.

use core::mem::offset_of;

use super::Camera;
use super::view::{GUARD, Sight, Sphere, VIEW_LIMIT, View};
use crate::gte::op;
use crate::math::Placement;

/// What the kernel returns for arguments that are outside the ranges that it handles.
const DECLINED: u32 = 4;

core::arch::global_asm!(
    include_str!("view_kernel.s"),
    gpf = const op::GPF,
    cross = const op::CROSS,
    rotate = const op::ROTATE,
    rotate_v1 = const op::ROTATE_V1,
    rotate_v2 = const op::ROTATE_V2,
    rotate_ir = const op::ROTATE_IR,
    rotate_ir_wide = const op::ROTATE_IR_WIDE,
    illuminate_ir = const op::ILLUMINATE_IR,
    view_limit = const VIEW_LIMIT,
    guard_x = const GUARD[0],
    guard_y = const GUARD[1],
    outside = const Sight::Outside as u32,
    near_sight = const Sight::Near as u32,
    mirrored = const Sight::Mirrored as u32,
    declined = const DECLINED,
    unit_shift = const offset_of!(View, unit_shift),
    will_draw = const offset_of!(View, will_draw),
    depth = const offset_of!(View, depth),
    distance = const offset_of!(View, distance),
    radius = const offset_of!(View, radius),
    unit = const offset_of!(View, unit),
    near = const offset_of!(View, near),
    camera_rotation = const offset_of!(Camera, rotation),
    camera_translation = const offset_of!(Camera, translation),
    camera_near = const offset_of!(Camera, near),
    camera_far = const offset_of!(Camera, far),
    width = const offset_of!(Camera, projection.size.0),
    height = const offset_of!(Camera, projection.size.1),
    centre_x = const offset_of!(Camera, projection.centre.0),
    centre_y = const offset_of!(Camera, projection.centre.1),
    focal = const offset_of!(Camera, projection.focal_length),
    stretch = const offset_of!(Camera, projection.stretch),
    position = const offset_of!(Placement, position),
    rotation = const offset_of!(Placement, rotation),
    scale = const offset_of!(Placement, scale),
);

#[expect(improper_ctypes, reason = "the kernel is given each field's offset")]
unsafe extern "C" {
    fn hmd8_locate(view: &mut View, camera: &Camera, placement: &Placement, bounds: &Sphere)
    -> u32;
}

/// `None` for an instance over 65,536 inches from the origin, a picture beyond the GPU's limits,
/// or bounds or a scale that are far out of the ordinary. The GTE must be on.
#[inline(always)]
pub(super) fn locate(
    view: &mut View,
    camera: &Camera,
    placement: &Placement,
    bounds: &Sphere,
) -> Option<Sight> {
    // SAFETY: it reads and writes only fields of its arguments, and below `DECLINED` it returns
    // only values of `Sight`.
    unsafe {
        let sight = hmd8_locate(view, camera, placement, bounds);
        (sight < DECLINED).then(|| core::mem::transmute::<u32, Sight>(sight))
    }
}
