//! Cleans up imported meshes: normalises weights, drops what is unused and makes missing normals.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use crate::scene::{Influence, Joint, Mesh, Scene, Vertex};

/// What [`influences`] leaves out, for a warning.
pub const EXTRA_WEIGHTS: &str = "weights beyond a vertex's four heaviest";

/// Merges, sorts and normalises weights, keeping the four heaviest. `None` if none is positive.
pub fn influences(weights: impl IntoIterator<Item = (u16, f32)>) -> Option<[Influence; 4]> {
    let mut all: Vec<_> = (weights.into_iter())
        .filter(|&(_, weight)| weight.is_normal() && weight > 0.0)
        .map(|(joint, weight)| Influence {
            joint,
            weight: weight.min(1e30),
        })
        .collect();
    all.sort_by_key(|influence| influence.joint);
    all.dedup_by(|next, kept| {
        if next.joint == kept.joint {
            kept.weight += next.weight;
        }
        next.joint == kept.joint
    });
    all.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    all.truncate(4);
    let sum: f32 = all.iter().map(|influence| influence.weight).sum();
    let entry = |index| {
        all.get(index)
            .map_or(Influence::default(), |found: &Influence| Influence {
                weight: found.weight / sum,
                ..*found
            })
    };
    (sum > 0.0).then(|| std::array::from_fn(entry))
}

/// The influences of a vertex that follows one joint.
pub fn rigid(joint: u16) -> [Influence; 4] {
    let none = Influence::default();
    [Influence { joint, weight: 1.0 }, none, none, none]
}

/// Drops triangles without area and whatever no triangle uses, and mends unusable normals.
/// Returns whether anything is left.
pub fn mesh(mesh: &mut Mesh) -> bool {
    mesh.triangles.retain(|triangle| {
        let [a, b, c] = triangle.corners;
        a != b && b != c && a != c
    });

    let corners = mesh.triangles.iter().flat_map(|triangle| triangle.corners);
    let vertices = keep_used(&mut mesh.vertices, corners.map(|corner| corner as usize));
    for corner in mesh
        .triangles
        .iter_mut()
        .flat_map(|triangle| &mut triangle.corners)
    {
        *corner = vertices[*corner as usize].unwrap_or_default();
    }
    for morph in &mut mesh.morphs {
        morph.offsets.retain_mut(|(vertex, _)| {
            vertices[*vertex as usize]
                .map(|new| *vertex = new)
                .is_some()
        });
    }

    let weighted = mesh
        .vertices
        .iter()
        .flat_map(|vertex| vertex.influences)
        .filter(|influence| influence.weight > 0.0);
    let joints = keep_used(
        &mut mesh.joints,
        weighted.map(|influence| influence.joint.into()),
    );
    for influence in mesh
        .vertices
        .iter_mut()
        .flat_map(|vertex| &mut vertex.influences)
    {
        influence.joint = joints[usize::from(influence.joint)].unwrap_or_default() as u16;
    }

    repair_normals(mesh);
    !mesh.triangles.is_empty()
}

/// Removes the meshes that have no triangles, and their tracks.
pub fn remove_empty_meshes(scene: &mut Scene) {
    let kept = Vec::from_iter(
        (0..scene.meshes.len()).filter(|&mesh| !scene.meshes[mesh].triangles.is_empty()),
    );
    let places = keep_used(&mut scene.meshes, kept.into_iter());
    for clip in &mut scene.clips {
        clip.meshes.retain_mut(|track| {
            places[track.mesh]
                .map(|place| track.mesh = place as usize)
                .is_some()
        });
    }
}

/// For each vertex, the direction of the triangles that use it.
pub fn face_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.vertices.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle
            .corners
            .map(|corner| mesh.vertices[corner as usize].position);
        for corner in triangle.corners {
            sums[corner as usize] += (b - a).cross(c - a);
        }
    }
    sums.into_iter().map(unit_or_zero).collect()
}

/// A vector so short that its square loses precision does not come out at unit length.
fn unit_or_zero(vector: Vec3) -> Vec3 {
    Some(vector.normalize_or_zero())
        .filter(|unit| unit.is_normalized())
        .unwrap_or_default()
}

/// Gives each vertex that has no normal one that is smooth across all but sharp edges.
fn repair_normals(mesh: &mut Mesh) {
    const SHARP_COSINE: f32 = 0.4;
    /// No real point has more copies, and this bounds the work.
    const MOST_COPIES: usize = 32;
    for vertex in &mut mesh.vertices {
        vertex.normal = unit_or_zero(vertex.normal);
    }
    if mesh
        .vertices
        .iter()
        .all(|vertex| vertex.normal != Vec3::ZERO)
    {
        return;
    }
    let own = face_normals(mesh);
    let mut at_point = HashMap::<_, Vec<Vec3>>::new();
    let point = |vertex: &Vertex| (vertex.position + 0.0).to_array().map(f32::to_bits);
    for (vertex, &own) in mesh.vertices.iter().zip(&own) {
        at_point.entry(point(vertex)).or_default().push(own);
    }
    for (vertex, own) in mesh
        .vertices
        .iter_mut()
        .zip(own)
        .filter(|(vertex, _)| vertex.normal == Vec3::ZERO)
    {
        let alike = at_point[&point(vertex)]
            .iter()
            .take(MOST_COPIES)
            .filter(|other| other.dot(own) > SHARP_COSINE);
        vertex.normal = alike.sum::<Vec3>().normalize_or(own.normalize_or(Vec3::Z));
    }
}

/// Turns a mesh's triangles over if its first vertex's joint mirrors it in the given pose.
pub fn keep_facing_out(mesh: &mut Mesh, pose: &[Affine3A]) {
    let joint = mesh.joints[usize::from(mesh.vertices[0].influences[0].joint)];
    if (pose[joint.bone] * joint.inverse_bind)
        .matrix3
        .determinant()
        < 0.0
    {
        mesh.triangles
            .iter_mut()
            .for_each(|triangle| triangle.corners.swap(1, 2));
    }
}

/// A mesh with nothing in it yet.
pub fn empty_mesh(name: String, joints: Vec<Joint>) -> Mesh {
    Mesh {
        name,
        vertices: Vec::new(),
        triangles: Vec::new(),
        joints,
        morphs: Vec::new(),
        body: None,
        lod: 0,
    }
}

/// The triangles of a strip, wound as its first is.
pub fn strip<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners
        .windows(3)
        .enumerate()
        .map(|(index, run)| [run[0], run[1 + index % 2], run[2 - index % 2]])
}

pub fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners
        .windows(2)
        .skip(1)
        .map(|pair| [corners[0], pair[0], pair[1]])
}

/// Removes the items that no index names, and returns where each of the others went.
fn keep_used<T>(items: &mut Vec<T>, used: impl Iterator<Item = usize>) -> Vec<Option<u32>> {
    let mut places = vec![None; items.len()];
    used.for_each(|index| places[index] = Some(0));
    places
        .iter_mut()
        .flatten()
        .zip(0..)
        .for_each(|(place, new)| *place = new);
    let mut kept = places.iter().map(Option::is_some);
    items.retain(|_| kept.next() == Some(true));
    items.shrink_to_fit();
    places
}
