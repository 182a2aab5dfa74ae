//! Each range's matrices for the GTE, composed on the GTE.

use super::view::View;
use crate::clips::Pose;
use crate::clips::Posture;
use crate::gte::GteVertexWords;
use crate::gte::{Gte, Matrix, op, reg};
use crate::math::BoneTransform;
use crate::math::{Rotation, unit_length};
use crate::mesh::Body;
use crate::mesh::BoneRange;
use crate::model::Model;

/// The kernel reads these fields in this order, and finds a range's by a shift.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct RangeMatrices {
    /// From the bone's frame to view space.
    pub rotation: Matrix,
    pub translation: [i32; 3],
    /// The lights' directions in the bone's frame.
    pub light: Matrix,
    padding: [u32; 3],
}

const _: () = assert!(size_of::<RangeMatrices>() == 64);

impl RangeMatrices {
    #[inline(always)]
    pub fn load(&self, gte: &mut Gte) {
        gte.set_matrix::<{ reg::ROTATION }>(&self.rotation);
        gte.write_three::<{ reg::TRANSLATION }>(bytemuck::cast(self.translation));
    }

    #[inline(always)]
    fn compose(&mut self, gte: &mut Gte, bone: &BoneTransform, lit: bool) {
        for j in 0..3 {
            let [a, b, c] = &bone.rotation;
            gte.set_v0(GteVertexWords::new([a[j], b[j], c[j]]));
            set_column(&mut self.rotation, j, gte.product::<{ op::ROTATE }>());
            if lit {
                set_column(&mut self.light, j, gte.product::<{ op::ILLUMINATE }>());
            }
        }
        gte.set_v0(GteVertexWords::new(bone.translation));
        self.translation = gte.product::<{ op::TRANSFORM }>();
    }
}

#[inline(always)]
fn set_column(matrix: &mut Matrix, j: usize, column: [i32; 3]) {
    for (row, element) in matrix.rows.iter_mut().zip(column) {
        row[j] = element as i16;
    }
}

/// Fills `out` for each range that `body` shows. `lights` are in the model's stored frame.
#[inline(never)]
pub(crate) fn prepare(
    gte: &mut Gte,
    (model, posture, body): (&Model, &Posture, Body),
    view: &View,
    lights: Option<&Rotation>,
    out: &mut [RangeMatrices],
    #[cfg_attr(not(target_arch = "mips"), expect(unused_variables))] portable: bool,
) {
    gte.set_matrix::<{ reg::ROTATION }>(&view.matrix);
    gte.write_three::<{ reg::TRANSLATION }>(bytemuck::cast(view.translation));
    if let Some(lights) = lights {
        gte.set_matrix::<{ reg::LIGHT }>(&Matrix::new(lights.0));
    }
    let lit = lights.is_some();
    let mouth = posture.mouth;
    let closed_are_done = match &posture.pose {
        #[cfg(target_arch = "mips")]
        Pose::Palette(frame) if !portable => {
            super::palette_kernel::compose(model, frame, body, lit, out)
        }
        _ => false,
    };
    if !closed_are_done || mouth > 0 {
        for (index, (range, out)) in model.mesh.ranges.iter().zip(&mut *out).enumerate() {
            let range = BoneRange::from(range);
            let open = range.mouth && mouth > 0;
            if (closed_are_done && !open) || !model.mesh.shows_range(body, index) {
                continue;
            }
            let bone = match &posture.pose {
                pose if open || matches!(pose, Pose::Palette(_)) => decode(pose, &range, mouth),
                pose => pose.evaluated(range.bone).to_bone_transform(),
            };
            out.compose(gte, &bone, lit);
        }
    }
    if lit && model.has_scaled_bones() {
        out.iter_mut().for_each(renormalise_lights);
    }
}

/// Out of line, to keep the loop around it in the instruction cache.
#[inline(never)]
fn decode(pose: &Pose, range: &BoneRange, mouth: u8) -> BoneTransform {
    pose.bone(range.bone, range.mouth, mouth)
}

/// A bone that has shrunk would otherwise dim its faces.
#[cold]
fn renormalise_lights(matrices: &mut RangeMatrices) {
    matrices.light.rows = matrices.light.rows.map(unit_length);
}

/// A closer look than the model's bounding sphere gives: a sphere for each range as posed.
pub(crate) fn need_no_clipping(
    model: &Model,
    body: Body,
    view: &View,
    all: &[RangeMatrices],
) -> bool {
    let mut shown = all
        .iter()
        .enumerate()
        .filter(|&(index, _)| model.mesh.shows_range(body, index));
    shown.all(|(index, matrices)| {
        let reach = model
            .mesh
            .stream
            .ranges
            .get(index)
            .map_or(model.reach, |range| range.reach);
        let centre = matrices.translation.map(|c| c.clamp(-0xFFFF, 0xFFFF));
        view.needs_no_clipping(centre, (reach as i32 * view.gain) / 4096 + 2)
    })
}
