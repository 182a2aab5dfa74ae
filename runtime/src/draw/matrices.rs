//! Each range's matrices for the GTE, composed on the GTE.

#[cfg(target_arch = "mips")]
use super::matrix_kernels;
use crate::clips::{Pose, Posture};
use crate::gte::{Gte, GteVertexWords, Matrix, op, reg};
use crate::hma1::Affine;
use crate::math::unit_length;
use crate::mesh::{Body, BoneRange};
use crate::model::Model;

/// The kernel reads these fields in this order, and finds a range's by a shift.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct RangeMatrices {
    /// From the bone's frame to view space.
    pub rotation: Matrix,
    pub translation: [i32; 3],
    /// The lights' directions in the bone's frame.
    pub light: Matrix,
    /// The first vertex and the count that are in the morphed copy. Set only if there is one.
    pub morphed: [u32; 2],
    padding: u32,
}

const _: () = assert!(size_of::<RangeMatrices>() == 64);

impl RangeMatrices {
    #[inline(always)]
    pub fn load(&self, gte: &mut Gte) {
        gte.set_matrix::<{ reg::ROTATION }>(&self.rotation);
        gte.write_three::<{ reg::TRANSLATION }>(bytemuck::cast(self.translation));
    }

    /// The twin of the kernels: `bone` under the view and the lights that the GTE holds.
    #[inline]
    fn compose(&mut self, gte: &mut Gte, bone: &Affine, lit: bool) {
        let [a, b, c] = &bone.r;
        for j in 0..3 {
            gte.set_v0(GteVertexWords::new([a[j], b[j], c[j]]));
            set_column(&mut self.rotation, j, gte.product::<{ op::ROTATE }>());
            if lit {
                set_column(&mut self.light, j, gte.product::<{ op::ILLUMINATE }>());
            }
        }
        gte.set_ir(bone.t.map(|quarters| quarters.wrapping_add(2) >> 2));
        self.translation = gte.product::<{ op::TRANSFORM_IR }>();
    }
}

#[inline(always)]
fn set_column(matrix: &mut Matrix, j: usize, column: [i32; 3]) {
    for (row, element) in matrix.rows.iter_mut().zip(column) {
        row[j] = element as i16;
    }
}

/// Fills `out` for each range that `body` shows. The GTE holds the view, and if `lit`, the lights'
/// directions in the model's stored frame.
#[inline(always)]
pub(super) fn prepare<const PORTABLE: bool>(
    gte: &mut Gte,
    (model, posture, body): (&Model, &Posture, Body),
    lit: bool,
    out: &mut [RangeMatrices],
) {
    #[cfg(target_arch = "mips")]
    let closed_are_done =
        !PORTABLE && matrix_kernels::compose(model, &posture.pose, body, lit, out);
    #[cfg(not(target_arch = "mips"))]
    let closed_are_done = false;
    // Tracks have opened their jaw already.
    if !closed_are_done || (posture.mouth > 0 && !matches!(posture.pose, Pose::Tracks { .. })) {
        prepare_singly::<PORTABLE>(gte, (model, posture, body), [lit, closed_are_done], out);
    }
    if lit && model.has_scaled_bones() {
        renormalise_lights(out);
    }
}

/// Through [`Pose::bone`], which serves any pose and any range.
#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn prepare_singly<const PORTABLE: bool>(
    gte: &mut Gte,
    (model, posture, body): (&Model, &Posture, Body),
    [lit, only_mouth]: [bool; 2],
    out: &mut [RangeMatrices],
) {
    for (index, (range, out)) in model.mesh.ranges.iter().zip(out).enumerate() {
        let range = BoneRange::from(range);
        if (only_mouth && !range.mouth) || !model.mesh.shows_range(body, index) {
            continue;
        }
        let bone = match &posture.pose {
            pose @ Pose::Tracks { .. } => *pose.evaluated(range.bone),
            pose @ Pose::Blended(_) if !range.mouth || posture.mouth == 0 => {
                *pose.evaluated(range.bone)
            }
            pose => pose.bone(range.bone, range.mouth, posture.mouth).into(),
        };
        #[cfg(target_arch = "mips")]
        if !PORTABLE {
            matrix_kernels::compose_one(&bone, lit, out);
            continue;
        }
        out.compose(gte, &bone, lit);
    }
}

/// A bone that has shrunk would otherwise dim its faces.
#[cold]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn renormalise_lights(all: &mut [RangeMatrices]) {
    for row in all.iter_mut().flat_map(|matrices| &mut matrices.light.rows) {
        *row = unit_length(*row);
    }
}
