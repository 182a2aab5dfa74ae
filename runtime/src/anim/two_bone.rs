//! Bends a limb of two bones by the law of cosines, with no angles.
//!
//! The limb lies in a plane, with one axis from its root to its end and another towards its knee.
//! That plane swings to the target by the shortest arc, and each bone turns within it.
//!
//! Those three steps stay apart, in the GTE's three matrices, so that no product of them is needed:
//! LIGHT takes a vector into the plane, COLOUR turns it there, and ROTATION takes it out again.

use crate::gte::{Gte, op, pair, reg};
use crate::hma1::Affine;
use crate::math::scalar::magnitude;
use crate::math::transform::ONE;

pub(super) type Vector = [i32; 3];

/// A knee that stands out by less than this share of the limb, as a shift, has no clear side.
pub(super) const STRAIGHT: i32 = 5;
/// A swing whose cosine is within this of -1 has no clear axis.
pub(super) const HALF_TURN: i32 = 32;

/// A limb to bend. The kernel uses these fields too.
#[repr(C)]
pub(super) struct Limb<'a> {
    /// Given: the indices of the upper bone, the lower bone and the end.
    pub joints: [usize; 3],
    /// Given: the side to which a straight limb bends, in the upper bone's frame.
    pub knee: &'a [i16; 3],
    /// Given: where it is to end.
    pub target: Vector,
    /// Where the lower bone and the end were.
    pub origins: [Vector; 2],
    /// The cosine and sine of each bone's turn in the plane.
    pub turns: [[i16; 2]; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[cfg_attr(
    target_arch = "mips",
    expect(dead_code, reason = "the kernel makes these")
)]
pub(super) enum Outcome {
    /// The limb has no length, or no side to bend to. Nothing has moved.
    Unbendable,
    Short,
    Reached,
}

impl Limb<'_> {
    /// Turns the two bones and moves the two joints after them. It leaves the plane in LIGHT and
    /// ROTATION.
    #[inline(always)]
    pub fn bend(&mut self, gte: &mut Gte, bones: &mut [Affine]) -> Outcome {
        if self.joints.iter().any(|&joint| joint >= bones.len()) {
            return Outcome::Unbendable;
        }
        #[cfg(not(target_arch = "mips"))]
        return super::two_bone_twin::bend(gte, self, bones);
        // SAFETY: the GTE is on. Of `bones` it touches only the three joints, and it returns only
        // values of `Outcome`.
        #[cfg(target_arch = "mips")]
        unsafe {
            _ = gte;
            kernel::hmd8_bend_limb(bones.as_mut_ptr(), self)
        }
    }

    /// Once it is bent, moves bone `index` as one of the three joints has moved.
    #[inline(always)]
    pub fn carry(&self, gte: &mut Gte, joint: usize, bones: &mut [Affine], index: usize) {
        let Some(&Affine { t: origin, .. }) = bones.get(self.joints[joint]) else {
            return;
        };
        let Some(bone) = bones.get_mut(index) else {
            return;
        };
        let was = joint.checked_sub(1).map_or(origin, |at| self.origins[at]);
        let mut offset = towards(&was, &bone.t);
        if joint < 2 {
            self.select(gte, joint);
            offset = turn(gte, offset);
        }
        bone.t = sum(&origin, &offset);
        if joint < 2 {
            turn_axes(gte, bone);
        }
    }

    /// Makes [`turn`] and [`turn_axes`] follow the upper bone, for 0, or the lower.
    #[inline(always)]
    pub fn select(&self, gte: &mut Gte, bone: usize) {
        let [cos, sin] = self.turns[bone & 1].map(i32::from);
        let words = [pair(cos, -sin), pair(0, sin), pair(cos, 0), 0, ONE as u32];
        gte.write_five::<{ reg::COLOUR }>(words);
    }
}

#[cfg(target_arch = "mips")]
mod kernel {
    use core::mem::offset_of;

    use super::{Affine, HALF_TURN, Limb, Outcome, STRAIGHT, op};

    core::arch::global_asm!(
        include_str!("two_bone_kernel.s"),
        chords = sym crate::math::scalar::INVERSE_ROOT_CHORDS,
        cross = const op::CROSS,
        square = const op::SQUARE,
        gpf = const op::GPF,
        gpl = const op::GPL,
        scale = const op::SCALE,
        rotate_ir = const op::ROTATE_IR,
        illuminate_ir = const op::ILLUMINATE_IR,
        colour_ir = const op::COLOUR_IR,
        straight = const STRAIGHT,
        half_turn = const HALF_TURN,
        unbendable = const Outcome::Unbendable as u32,
        reached = const Outcome::Reached as u32,
        joints = const offset_of!(Limb, joints),
        knee = const offset_of!(Limb, knee),
        target = const offset_of!(Limb, target),
        origins = const offset_of!(Limb, origins),
        turns = const offset_of!(Limb, turns),
    );

    unsafe extern "C" {
        pub fn hmd8_bend_limb(bones: *mut Affine, limb: &mut Limb) -> Outcome;
        pub fn hmd8_turn_axes(bone: &mut Affine);
    }
}

#[inline(always)]
pub(super) fn towards(from: &Vector, to: &Vector) -> Vector {
    [0, 1, 2].map(|i| to[i].wrapping_sub(from[i]))
}

#[inline(always)]
pub(super) fn sum(a: &Vector, b: &Vector) -> Vector {
    [0, 1, 2].map(|i| a[i].wrapping_add(b[i]))
}

/// `ROTATION * COLOUR * LIGHT * vector`.
#[inline(always)]
fn through_matrices(gte: &mut Gte, vector: Vector) -> Vector {
    gte.set_ir(vector);
    gte.run::<{ op::ILLUMINATE_IR }>();
    gte.run::<{ op::COLOUR_IR }>();
    gte.product::<{ op::ROTATE_IR }>()
}

/// Turns a bone's axes by the GTE's three matrices.
#[inline(always)]
pub(super) fn turn_axes(gte: &mut Gte, bone: &mut Affine) {
    #[cfg(not(target_arch = "mips"))]
    for column in 0..3 {
        let axis = through_matrices(gte, bone.r.map(|row| row[column].into()));
        (0..3).for_each(|row| bone.r[row][column] = axis[row] as i16);
    }
    // SAFETY: the GTE is on, and it touches only the bone's matrix.
    #[cfg(target_arch = "mips")]
    unsafe {
        _ = gte;
        kernel::hmd8_turn_axes(bone);
    }
}

/// Turns an offset of up to 18 bits by the GTE's three matrices.
#[inline(always)]
pub(super) fn turn(gte: &mut Gte, offset: Vector) -> Vector {
    let shift = if magnitude(offset) >> 14 == 0 { 0 } else { 4 };
    let turned = through_matrices(gte, [0, 1, 2].map(|i| offset[i] >> shift));
    [0, 1, 2].map(|i| turned[i] << shift)
}
