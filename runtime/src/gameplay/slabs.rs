//! One hitbox against a line or a point, in the frame of the box's bone.

use super::model_space::FINE;
use crate::gte::{Gte, op, pair, reg};
use crate::hma1::Affine;
use crate::math::scalar::{dot, mul, mul_wide, scale_by_power};
use crate::math::{Rotation, Vec3, widen};
use crate::rig::StudioHitbox;

/// A distance along a ray, left undivided since division is slow on the console.
#[derive(Clone, Copy)]
pub(super) struct Distance {
    pub fine: i32,
    /// Above 0. It is 4096 for a distance that is simply `fine`.
    pub over: i32,
}

impl Distance {
    #[inline(always)]
    pub fn is_below(self, other: Self) -> bool {
        mul_wide(other.over, self.fine) < mul_wide(self.over, other.fine)
    }

    #[inline(never)]
    pub fn divided(self) -> i32 {
        let (whole, rest) = (self.fine / self.over, self.fine % self.over);
        scale_by_power(whole, 12).saturating_add((rest << 12) / self.over)
    }
}

/// A box as the space between two planes on each of its axes, seen from a point on a line.
#[derive(Clone, Copy)]
pub(super) struct Slabs {
    /// From the point to the least and the greatest face, in fine units.
    faces: [[i32; 2]; 3],
    /// The line's Q12 direction.
    speeds: [i32; 3],
}

impl Slabs {
    /// For a bone that does not scale. `point` and `heading` are in model space.
    #[inline(always)]
    pub fn new(
        gte: &mut Gte,
        hitbox: &StudioHitbox,
        bone: &Affine,
        point: &[i32; 3],
        heading: &[i32; 3],
    ) -> Self {
        // The GTE cannot multiply by a transpose. So the vectors go into the matrix's rows, the
        // point's in two halves, and the bone's axes are what is multiplied.
        let from_bone =
            |axis: usize| point[axis].wrapping_sub((bone.t[axis].wrapping_add(2) >> 2) << FINE);
        let (x, y, z) = (from_bone(0), from_bone(1), from_bone(2));
        gte.write_five::<{ reg::ROTATION }>([
            pair(x >> 12, y >> 12),
            pair(z >> 12, x & 0xFFF),
            pair(y & 0xFFF, z & 0xFFF),
            pair(heading[0], heading[1]),
            heading[2] as u32,
        ]);
        gte.set_vectors_to_columns(bone.words());
        let products =
            gte.products::<{ op::ROTATE_WIDE }, { op::ROTATE_V1_WIDE }, { op::ROTATE_V2_WIDE }>();
        let faces = |axis: usize| {
            let along = products[axis][0].wrapping_add(products[axis][1] >> 12);
            let ahead = |face: i16| (i32::from(face) << FINE).wrapping_sub(along);
            [ahead(hitbox.bbmin[axis]), ahead(hitbox.bbmax[axis])]
        };
        Self {
            faces: [faces(0), faces(1), faces(2)],
            speeds: [
                products[0][2] >> 12,
                products[1][2] >> 12,
                products[2][2] >> 12,
            ],
        }
    }

    /// The same for a bone that may scale. Along such an axis, both the box and the measure are
    /// scaled. `None` if the bone has shrunk to nothing.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn scaled(mut self, hitbox: &StudioHitbox, bone: &Affine) -> Option<Self> {
        for (index, faces) in self.faces.iter_mut().enumerate() {
            let growth = Some(squared_length(bone, index)).filter(|&gain| gain > 0)? - 4096;
            faces[0] =
                faces[0].wrapping_add(mul(growth, hitbox.bbmin[index].into()) >> (12 - FINE));
            faces[1] =
                faces[1].wrapping_add(mul(growth, hitbox.bbmax[index].into()) >> (12 - FINE));
        }
        Some(self)
    }

    /// Whether the line is sure to miss, since it passes the box's outline as seen along one of the
    /// axes. This takes a third of the multiplications of [`entry`](Self::entry), and 32-bit ones.
    #[inline(always)]
    pub fn is_passed_by(&self) -> bool {
        // The centre and the half size, in fours of stored units so that the products fit a word.
        let coarse = |[least, greatest]: [i32; 2]| {
            (
                least.wrapping_add(greatest) >> (FINE + 3),
                (greatest.wrapping_sub(least) >> (FINE + 3)) + 3,
            )
        };
        let is_outside = |i: usize, j: usize| {
            let ((centre_i, size_i), (centre_j, size_j)) =
                (coarse(self.faces[i]), coarse(self.faces[j]));
            let (speed_i, speed_j) = (self.speeds[i], self.speeds[j]);
            let apart = mul(speed_j, centre_i).wrapping_sub(mul(speed_i, centre_j));
            apart.wrapping_abs()
                > mul(size_i, speed_j.abs()).wrapping_add(mul(size_j, speed_i.abs()))
        };
        is_outside(0, 1) || is_outside(1, 2) || is_outside(2, 0)
    }

    /// The slab test: where the line enters, between two distances.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn entry(&self, [mut entry, mut exit]: [Distance; 2]) -> Option<Distance> {
        for (&speed, &[least, greatest]) in self.speeds.iter().zip(&self.faces) {
            let (near, far) = match speed {
                0 if least <= 0 && greatest >= 0 => continue,
                0 => return None,
                1.. => (least, greatest),
                _ => (greatest.wrapping_neg(), least.wrapping_neg()),
            };
            let over = speed.abs();
            let (near, far) = (Distance { fine: near, over }, Distance { fine: far, over });
            entry = if entry.is_below(near) { near } else { entry };
            exit = if far.is_below(exit) { far } else { exit };
        }
        (!exit.is_below(entry)).then_some(entry)
    }

    /// Whether the point is within `reach` of the box along every axis.
    #[inline(always)]
    pub fn is_within(&self, reach: i32) -> bool {
        let mut all = self.faces.iter();
        all.all(|&[least, greatest]| least <= reach && greatest >= -reach)
    }

    /// From the point to the nearest point of the box, in model space.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn gap(&self, bone: &Affine) -> Vec3 {
        let mut along = Vec3::ZERO;
        for (index, along) in along.as_bits_mut().iter_mut().enumerate() {
            let ([least, greatest], over) = (self.faces[index], squared_length(bone, index).max(1));
            *along = Distance {
                fine: least.max(greatest.min(0)),
                over,
            }
            .divided();
        }
        Rotation(bone.r) * along
    }
}

/// Of one of a bone's axes, in Q12.
#[inline(never)]
fn squared_length(bone: &Affine, axis: usize) -> i32 {
    let axis = widen([bone.r[0][axis], bone.r[1][axis], bone.r[2][axis]]);
    (dot(axis, axis) as u32 >> 12).min(0xFFFF) as i32
}
