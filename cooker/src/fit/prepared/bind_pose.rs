//! Recovers the pose that a mesh was modelled in.
//!
//! A scene's rest pose is often a frame of its idle, with the hands on the thighs. Matching two
//! surfaces by nearness is far safer with the limbs apart, and a model's size is defined there.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::scene::{Mesh, Scene, Transform, model_space};

/// Each bone's place in source coordinates. No bone has a scale of zero.
pub fn bind_pose(scene: &Scene) -> Vec<Affine3A> {
    let locals: Vec<Transform> = (0..scene.bones.len())
        .map(|bone| solid_rest(scene, bone))
        .collect();
    let rest = model_space(&scene.bones, |bone| locals[bone]);
    let keeps_the_shape = |bind: &Vec<Affine3A>| {
        (0.8..1.25).contains(&(edge_length(scene, bind) / edge_length(scene, &rest)))
    };
    from_inverse_binds(scene, &locals, &rest)
        .filter(keeps_the_shape)
        .unwrap_or(rest)
}

/// A bone that rests at scale zero is one that some clip reveals.
fn solid_rest(scene: &Scene, bone: usize) -> Transform {
    let rest = scene.bones[bone].rest;
    let is_solid = |scale: &Vec3| scale.abs().min_element() > 1e-5;
    if is_solid(&rest.scale) {
        return rest;
    }
    let scales = scene
        .clips
        .iter()
        .flat_map(|clip| &clip.bones[bone].0)
        .map(|frame| frame.scale);
    let largest = scales
        .filter(is_solid)
        .max_by(|a, b| a.length().total_cmp(&b.length()));
    Transform {
        scale: largest.unwrap_or(Vec3::ONE),
        ..rest
    }
}

/// `None` unless the skinned meshes agree on one pose.
fn from_inverse_binds(
    scene: &Scene,
    locals: &[Transform],
    rest: &[Affine3A],
) -> Option<Vec<Affine3A>> {
    let mut modelled: Vec<Option<Affine3A>> = vec![None; rest.len()];
    let mut load = vec![0.0_f32; rest.len()];
    for mesh in finest(scene).filter(|mesh| mesh.joints.len() > 1) {
        for influence in mesh.vertices.iter().flat_map(|vertex| vertex.influences) {
            load[mesh.joints[usize::from(influence.joint)].bone] += influence.weight;
        }
        for joint in &mesh.joints {
            let place = joint.inverse_bind.inverse();
            let known = *modelled[joint.bone].get_or_insert(place);
            let noise = 1e-3 * place.translation.length().max(1.0);
            // A bone that grew from nothing is still in place here, but with no inverse.
            if !(place.is_finite() && known.abs_diff_eq(place, noise)) {
                return None;
            }
        }
    }
    let heaviest = (0..load.len()).max_by(|&a, &b| load[a].total_cmp(&load[b]))?;
    let stand = squared_up(rest[heaviest] * modelled[heaviest]?.inverse());
    let mut pose: Vec<Affine3A> = Vec::with_capacity(rest.len());
    for (index, bone) in scene.bones.iter().enumerate() {
        let parent = bone
            .parent
            .map_or(Affine3A::IDENTITY, |parent| pose[parent]);
        pose.push(
            modelled[index].map_or(parent * locals[index].to_affine(), |place| stand * place),
        );
    }
    Some(pose)
}

/// The nearest transform that only scales evenly and exchanges axes.
fn squared_up(transform: Affine3A) -> Affine3A {
    let nearest_axis = |v: Vec3A| {
        let axis = v.abs().max_position();
        Vec3A::AXES[axis] * v[axis].signum()
    };
    let m = transform.matrix3;
    let x = nearest_axis(m.x_axis);
    let y = nearest_axis(m.y_axis.reject_from_normalized(x));
    let z = x.cross(y) * m.determinant().signum();
    Affine3A {
        matrix3: Mat3A::from_cols(x, y, z) * m.determinant().abs().cbrt(),
        ..transform
    }
}

fn finest(scene: &Scene) -> impl Iterator<Item = &Mesh> {
    scene.meshes.iter().filter(|mesh| mesh.lod == 0)
}

/// The total length of the meshes' edges in a pose.
fn edge_length(scene: &Scene, pose: &[Affine3A]) -> f32 {
    let of_mesh = |mesh: &Mesh| {
        let posed = |corner: u32| -> Vec3 {
            let vertex = &mesh.vertices[corner as usize];
            let skin = vertex.influences.iter().map(|influence| {
                let joint = mesh.joints[usize::from(influence.joint)];
                let local = joint.inverse_bind.transform_point3(vertex.position);
                pose[joint.bone].transform_point3(local) * influence.weight
            });
            skin.sum()
        };
        let triangles = mesh
            .triangles
            .iter()
            .map(|triangle| triangle.corners.map(posed));
        triangles
            .map(|[a, b, c]| a.distance(b) + b.distance(c) + c.distance(a))
            .sum::<f32>()
    };
    finest(scene).map(of_mesh).sum()
}
