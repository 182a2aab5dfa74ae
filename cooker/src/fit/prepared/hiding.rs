//! Turns a bone that is switched between its full size and nothing into visibility keys.
//!
//! glTF has no visibility, so artists hide a part by scaling it to zero. The runtime blends between
//! frames, and would show it shrinking.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::scene::{Channel, Mesh, MeshTrack, Scene, Triangle};

/// Artists avoid an exact zero, and use a scale under this share of the full one.
const NOTHING: f32 = 0.002;
/// What is left of the format's 31 parts is for body options.
const MOST_SWITCHES: usize = 24;

pub fn scales_to_visibility(scene: &mut Scene) {
    let switches = (0..scene.bones.len()).filter_map(|bone| Some((bone, full_scale(scene, bone)?)));
    let switches = Vec::from_iter(switches);
    let options: usize = scene
        .body_groups
        .iter()
        .map(|group| group.options.len())
        .sum();
    if switches.len() + options > MOST_SWITCHES {
        return;
    }
    for (bone, full) in switches {
        let is_below = Vec::from_iter(
            (0..scene.bones.len()).map(|other| scene.lineage(other).any(|above| above == bone)),
        );
        let Some(hidden) = separate(scene, &is_below) else {
            continue;
        };
        scene.bones[bone].rest.scale = full;
        for clip in &mut scene.clips {
            let frames = &clip.bones[bone].0;
            let shown =
                Channel::from_frames(frames.iter().map(|frame| !is_nothing(frame.scale, full)));
            clip.bones[bone] =
                Channel::from_frames(frames.iter().map(|&frame| crate::scene::Transform {
                    scale: full,
                    ..frame
                }));
            for &mesh in &hidden {
                if !clip.meshes.iter().any(|track| track.mesh == mesh) {
                    clip.meshes.push(MeshTrack {
                        uv_offset: None,
                        mesh,
                        visible: Channel(vec![true]),
                        morph_weights: Vec::new(),
                    });
                }
                for track in clip.meshes.iter_mut().filter(|track| track.mesh == mesh) {
                    let frames = (0..clip.frame_count)
                        .map(|frame| track.visible.frame(frame) && shown.frame(frame));
                    track.visible = Channel::from_frames(Vec::from_iter(frames));
                }
            }
        }
    }
}

fn is_nothing(scale: Vec3, full: Vec3) -> bool {
    scale.length() < full.length() * NOTHING
}

/// A bone's one scale besides nothing, if its clips give it both and no other.
fn full_scale(scene: &Scene, bone: usize) -> Option<Vec3> {
    let played = || {
        scene
            .clips
            .iter()
            .flat_map(|clip| &clip.bones[bone].0)
            .map(|frame| frame.scale)
    };
    let full = played().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let is_either =
        |scale: Vec3| is_nothing(scale, full) || scale.abs_diff_eq(full, full.length() * 1e-3);
    (played().any(|scale| is_nothing(scale, full)) && played().all(is_either)).then_some(full)
}

/// Gives the triangles that some bones move meshes of their own, and returns those. `None` if a
/// triangle is only partly theirs: scaling stretches that one, and does not hide it.
fn separate(scene: &mut Scene, is_below: &[bool]) -> Option<Vec<usize>> {
    let is_theirs = |mesh: &Mesh, triangle: &Triangle| {
        let influences = triangle
            .corners
            .iter()
            .flat_map(|&corner| mesh.vertices[corner as usize].influences);
        let mut sides = influences
            .filter(|by| by.weight > 0.0)
            .map(|by| is_below[mesh.joints[usize::from(by.joint)].bone]);
        let first = sides.next()?;
        sides.all(|side| side == first).then_some(first)
    };
    let mut theirs = BTreeMap::new();
    for (index, mesh) in scene.meshes.iter().enumerate() {
        let sides: Vec<bool> = mesh
            .triangles
            .iter()
            .map(|triangle| is_theirs(mesh, triangle))
            .collect::<Option<_>>()?;
        theirs.extend(sides.contains(&true).then_some((index, sides)));
    }
    let split = |(index, sides): (usize, Vec<bool>)| {
        if !sides.contains(&false) {
            return index;
        }
        let whole = scene.meshes[index].clone();
        let [rest, hidden] =
            [false, true].map(|side| whole.with_triangles(|triangle| sides[triangle] == side));
        scene.meshes[index] = rest;
        scene.meshes.push(hidden);
        let mesh = scene.meshes.len() - 1;
        for clip in &mut scene.clips {
            let track = clip
                .meshes
                .iter()
                .find(|track| track.mesh == index)
                .cloned();
            clip.meshes
                .extend(track.map(|track| MeshTrack { mesh, ..track }));
        }
        mesh
    };
    Some(theirs.into_iter().map(split).collect())
}
