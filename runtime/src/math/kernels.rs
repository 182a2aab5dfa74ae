//! The matrix products in assembly, where they take half the cycles of compiled code.

use core::mem::MaybeUninit;

use super::{Rotation, Vec3};

core::arch::global_asm!(include_str!("kernels.s"));

unsafe extern "C" {
    fn hmd8_transform(out: *mut Vec3, rotation: &Rotation, point: &Vec3, offset: &Vec3);
    fn hmd8_multiply(out: *mut Rotation, second: &Rotation, first: &Rotation);
}

#[inline(always)]
pub(super) fn transform(rotation: &Rotation, point: &Vec3, offset: &Vec3) -> Vec3 {
    let mut out = MaybeUninit::uninit();
    // SAFETY: it reads only within its arguments, and writes all three components.
    unsafe {
        hmd8_transform(out.as_mut_ptr(), rotation, point, offset);
        out.assume_init()
    }
}

#[inline(always)]
pub(super) fn multiply(second: &Rotation, first: &Rotation) -> Rotation {
    let mut out = MaybeUninit::uninit();
    // SAFETY: it reads only within its arguments, and writes all nine elements.
    unsafe {
        hmd8_multiply(out.as_mut_ptr(), second, first);
        out.assume_init()
    }
}
