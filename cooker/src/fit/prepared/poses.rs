//! Picks a few dozen poses that represent all of a model's animation, for fitting the mesh to.

use glam::{Affine3A, Vec3A};

use super::{Pose, Rig};
use crate::scene::{Cells, Scene};

/// Spread evenly over the clips.
const COMMON: usize = 24;
/// Those least like the others, so that a joint which bends in one clip alone is seen to bend.
const EXTREME: usize = 12;
/// The extreme ones are picked from about this many.
const CANDIDATES: usize = 2000;

pub struct TypicalPose {
    pub bones: Pose,
    /// The weights sum to 1.
    pub weight: f32,
}

pub fn typical(scene: &Scene, rig: &Rig) -> Vec<TypicalPose> {
    let clips = &scene.clips;
    let common = if clips.iter().all(|clip| clip.frame_count == 1) {
        COMMON.min(clips.len())
    } else {
        COMMON
    };
    // A clip of one frame, such as a ragdoll's, is seldom on show.
    let moving: Vec<_> = clips.iter().filter(|clip| clip.frame_count > 1).collect();
    let shown = if moving.is_empty() {
        clips.iter().collect()
    } else {
        moving
    };
    let mut poses = vec![rig.pose(&clips[0], 0.0)];
    poses.extend((1..common).map(|index| {
        rig.pose(
            shown[index * shown.len() / common],
            (index as f32 * 0.618_034).fract(),
        )
    }));
    add_extremes(scene, rig, &mut poses);
    // A bone that only a parameter turns must be seen to turn. These are a grid's far corners.
    for grid in scene.extras.grids.iter().take(EXTREME) {
        if let Cells::Offsets { poses: cells, .. } = &grid.cells {
            let first = 1.0 / (cells.frame_count - 1) as f32;
            poses.extend([first, 1.0].map(|phase| rig.pose(cells, phase)));
        }
    }

    let mut poses: Vec<_> = (poses.into_iter().enumerate())
        .map(|(index, bones)| TypicalPose {
            bones,
            weight: if index < common { 1.0 } else { 0.5 },
        })
        .collect();
    if rig.jaw.is_some() {
        let speaking = |pose: &TypicalPose| {
            let motion = rig.mouth_motion(&pose.bones).unwrap_or_default();
            let opened = |(bone, &place)| {
                if rig.moves_with_jaw(bone) {
                    motion * place
                } else {
                    place
                }
            };
            TypicalPose {
                bones: pose.bones.iter().enumerate().map(opened).collect(),
                ..*pose
            }
        };
        let open: Vec<_> = poses.iter().step_by(8).map(speaking).collect();
        poses.extend(open);
    }
    let total: f32 = poses.iter().map(|pose| pose.weight).sum();
    poses.iter_mut().for_each(|pose| pose.weight /= total);
    poses
}

/// Farthest-point sampling, where two poses are as far apart as their most different joint.
fn add_extremes(scene: &Scene, rig: &Rig, poses: &mut Vec<Pose>) {
    let frames: usize = scene.clips.iter().map(|clip| clip.frame_count).sum();
    let candidates: Vec<_> = (scene.clips.iter())
        .flat_map(|clip| {
            let last = (clip.frame_count - 1).max(1) as f32;
            (0..clip.frame_count).map(move |frame| (clip, frame as f32 / last))
        })
        .step_by(frames.div_ceil(CANDIDATES.min(CANDIDATES * 256 / rig.bind.len()).max(1)))
        .collect();
    let span = rig
        .bind
        .iter()
        .map(|bone| bone.translation.distance(rig.bind[0].translation));
    let span = span.fold(1e-3, f32::max);
    let joints = |pose: &Pose| -> Vec<Vec3A> {
        let relative = |(bone, parent): (&Affine3A, &Option<usize>)| {
            let parent = parent.map_or(Affine3A::IDENTITY, |parent| pose[parent]);
            let into_parent = parent.matrix3.transpose();
            let offset = (bone.translation - parent.translation) * (4.0 / span);
            [bone.matrix3.x_axis, bone.matrix3.y_axis, offset].map(|axis| into_parent * axis)
        };
        pose.iter().zip(&rig.parents).flat_map(relative).collect()
    };
    let features: Vec<_> = candidates
        .iter()
        .map(|&(clip, phase)| joints(&rig.pose(clip, phase)))
        .collect();

    let mut distances = vec![f32::MAX; features.len()];
    let note = |distances: &mut [f32], chosen: &[Vec3A]| {
        for (distance, feature) in distances.iter_mut().zip(&features) {
            let apart = feature
                .iter()
                .zip(chosen)
                .map(|(a, b)| a.distance_squared(*b));
            *distance = distance.min(apart.fold(0.0, f32::max));
        }
    };
    poses
        .iter()
        .for_each(|pose| note(&mut distances, &joints(pose)));
    for _ in 0..EXTREME {
        let furthest = (0..distances.len()).max_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        let Some(furthest) = furthest.filter(|&at| distances[at] > 1e-4) else {
            break;
        };
        note(&mut distances, &features[furthest]);
        let (clip, phase) = candidates[furthest];
        poses.push(rig.pose(clip, phase));
    }
}
