//! Fits a box around the vertices that each bone moves.

use glam::{Affine3A, Vec3};

use crate::import::anatomy;
use crate::scene::{Hitbox, Mesh, Scene};

/// A bone whose box is smaller than this share of the model, such as a finger, joins its parent's.
const SMALLEST_BOX: f32 = 0.06;

pub fn fit(scene: &Scene) -> Vec<Hitbox> {
    let rest = scene.rest_pose();
    // Beside a skinned body, rigid meshes are weapons, hats and capes.
    let is_skinned = |mesh: &Mesh| mesh.joints.len() > 1;
    let has_skin = scene.default_meshes().any(is_skinned);
    let mut points: Vec<Vec<Vec3>> = vec![Vec::new(); rest.len()];
    for mesh in scene
        .default_meshes()
        .filter(|mesh| is_skinned(mesh) || !has_skin)
    {
        for vertex in &mesh.vertices {
            let joint = mesh.joints[usize::from(vertex.influences[0].joint)];
            points[joint.bone].push(joint.inverse_bind.transform_point3(vertex.position));
        }
    }

    let smallest = scene.rest_size() * SMALLEST_BOX;
    let has_own = Vec::from_iter(points.iter().map(|points| !points.is_empty()));
    let mut hitboxes = Vec::new();
    for bone in (0..rest.len()).rev().filter(|&bone| has_own[bone]) {
        let own = std::mem::take(&mut points[bone]);
        let min = own.iter().copied().fold(Vec3::MAX, Vec3::min);
        let max = own.iter().copied().fold(Vec3::MIN, Vec3::max);
        let (scale, ..) = rest[bone].to_scale_rotation_translation();
        let carrier = scene.lineage(bone).skip(1).find(|&above| has_own[above]);
        let to_carrier = carrier.map(|carrier| (carrier, rest[carrier].inverse() * rest[bone]));
        match to_carrier.filter(|(_, matrix): &(usize, Affine3A)| matrix.is_finite()) {
            Some((carrier, matrix)) if ((max - min) * scale.abs()).max_element() < smallest => {
                points[carrier].extend(own.iter().map(|&point| matrix.transform_point3(point)));
            }
            _ => hitboxes.push(Hitbox {
                bone,
                group: anatomy::hit_group(scene, bone),
                min,
                max,
            }),
        }
    }
    hitboxes.reverse();
    hitboxes
}
