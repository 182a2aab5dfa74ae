//! Measures the error of a fitted mesh alone, as if its clips were stored exactly.

use glam::Vec3A;

use super::measure::{Moment, error_of, seen_p99};
use super::{AnimKind, Corners, FittedMesh, PreparedScene, SurfaceError, fixed};
use crate::cooked::Cooked;

/// How far the default body is from the source when the source's own bones move it.
pub fn mesh_error(prepared: &PreparedScene, mesh: &FittedMesh) -> SurfaceError {
    let cooked = mesh.with_clips(prepared, AnimKind::Palette, Vec::new());
    error_of(prepared, poser(prepared, mesh, &cooked))
}

/// The distance from the source that 99% of what can be seen of a coarse level is within.
pub(super) fn level_error(prepared: &PreparedScene, finest: &FittedMesh, level: &Cooked) -> f32 {
    seen_p99(prepared, poser(prepared, finest, level))
}

/// Poses any vertices and faces that are bound to the bones of `mesh`.
fn poser(
    prepared: &PreparedScene,
    mesh: &FittedMesh,
    cooked: &Cooked,
) -> impl Fn(Moment) -> Vec<Corners> + Sync {
    move |Moment { clip, phase }| {
        let (source, share) = (&prepared.scene.clips[clip], fixed::share(phase.0));
        let pose = prepared.rig.pose(source, share);
        let bones: Vec<_> = (mesh.skeleton.bones.iter())
            .map(|&node| prepared.rig.place(node, &pose))
            .collect();
        let mut local: Vec<Vec3A> = (cooked.vertices.iter())
            .map(|vertex| fixed::vector(vertex.position))
            .collect();
        for (morph, weight) in cooked
            .morphs
            .iter()
            .zip(prepared.morph_weights(clip, share))
        {
            for &(vertex, offset) in &morph.offsets {
                local[usize::from(vertex)] += fixed::vector(offset) * weight;
            }
        }
        let place = |corner: u16| {
            let bone = cooked.vertices[usize::from(corner)].bone;
            bones[usize::from(bone)]
                .transform_point3a(local[usize::from(corner)] / mesh.units_per_inch)
        };
        let frame = (share * (source.frame_count - 1) as f32) as usize;
        let shown = cooked.bodies.variants[0] & !prepared.parts.hidden(clip, frame);
        let part = |corner: u16| cooked.vertices[usize::from(corner)].part;
        let faces = cooked.faces.iter().map(|face| face.corners);
        faces
            .filter(|&[corner, ..]| shown >> part(corner) & 1 != 0)
            .map(|corners| corners.map(place))
            .collect()
    }
}
