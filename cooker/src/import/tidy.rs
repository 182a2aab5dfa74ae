//! Brings a mesh as a file gives it up to the promises that [`Mesh`] makes.

use glam::Vec3;

use crate::scene::{Influence, Mesh};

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

    mend_normals(mesh);
    !mesh.triangles.is_empty()
}

/// The sum of the normals of the triangles around each vertex, weighted by area.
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
    sums
}

fn mend_normals(mesh: &mut Mesh) {
    let from_faces = face_normals(mesh);
    for (vertex, from_faces) in mesh.vertices.iter_mut().zip(from_faces) {
        vertex.normal = vertex
            .normal
            .try_normalize()
            .unwrap_or(from_faces.normalize_or(Vec3::Z));
    }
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
