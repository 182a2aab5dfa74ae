//! The error of a body alone: what would be left if its clips lost nothing.

use glam::Vec3A;

use super::measure::{Moment, error_of};
use super::{AnimKind, Body, Corners, Subject, SurfaceError, fixed};

/// How far the default body is from the source when the source's own bones move it.
pub fn mesh_error(subject: &Subject, body: &Body) -> SurfaceError {
    let cooked = body.with_clips(subject, AnimKind::Palette, Vec::new());
    let posed = |Moment { clip, phase }: Moment| -> Vec<Corners> {
        let (source, share) = (&subject.scene.clips[clip], fixed::share(phase.0));
        let pose = subject.rig.pose(source, share);
        let bones: Vec<_> = (body.skeleton.bones.iter())
            .map(|&node| subject.rig.place(node, &pose))
            .collect();
        let mut local: Vec<Vec3A> = (cooked.vertices.iter())
            .map(|vertex| fixed::vector(vertex.position))
            .collect();
        for (morph, weight) in cooked.morphs.iter().zip(subject.morph_weights(clip, share)) {
            for &(vertex, offset) in &morph.offsets {
                local[usize::from(vertex)] += fixed::vector(offset) * weight;
            }
        }
        let place = |corner: u16| {
            let bone = cooked.vertices[usize::from(corner)].bone;
            bones[usize::from(bone)]
                .transform_point3a(local[usize::from(corner)] / body.units_per_inch)
        };
        let frame = (share * (source.frame_count - 1) as f32) as usize;
        let shown = cooked.bodies.variants[0] & !subject.parts.hidden(clip, frame);
        let part = |corner: u16| cooked.vertices[usize::from(corner)].part;
        let faces = cooked.faces.iter().map(|face| face.corners);
        faces
            .filter(|&[corner, ..]| shown >> part(corner) & 1 != 0)
            .map(|corners| corners.map(place))
            .collect()
    };
    error_of(subject, posed)
}
