//! Normals that turn with their bones.

use glam::Vec3;

use super::Corner;
use crate::cooked::{Cooked, Polygon};

/// Corner normals within about 40 degrees of their vertex's are shaded by it.
const SMOOTH_COSINE: f32 = 0.77;
/// Changing the light matrix costs cycles, so another bone must follow a face this much better
/// than the bone that holds most of its corners.
const LIGHT_CHANGE_MARGIN: f32 = 0.01;

pub struct Normals<'a> {
    cooked: &'a Cooked,
    /// In the bone's frame.
    vertex_normals: Vec<Vec3>,
    /// For each face and sample pose, in model space.
    face_normals: Vec<Vec<Vec3>>,
}

impl<'a> Normals<'a> {
    pub fn new(cooked: &'a Cooked) -> Self {
        let mut around = vec![Vec::new(); cooked.vertices.len()];
        for face in &cooked.faces {
            for (&vertex, &normal) in face.corners.iter().zip(&face.normals) {
                around[vertex as usize].push(normal);
            }
        }
        // The mean of the source's normals, not the plane's: a curved surface then looks less
        // faceted, and a flat one the same.
        let face_normals = cooked.faces.iter().map(|face| {
            let posed = cooked.sample_poses.iter().map(|pose| {
                let corners = face.corners.iter().zip(face.normals);
                let turned = corners.map(|(&vertex, normal)| {
                    let bone = cooked.vertices[vertex as usize].bone;
                    pose[bone as usize]
                        .transform_vector3(normal)
                        .normalize_or_zero()
                });
                turned.sum::<Vec3>().normalize_or_zero()
            });
            posed.collect()
        });
        Self {
            cooked,
            vertex_normals: around.iter().map(|normals| dominant(normals)).collect(),
            face_normals: face_normals.collect(),
        }
    }

    pub fn vertex_normals(&self) -> Vec<[i8; 3]> {
        self.vertex_normals.iter().copied().map(quantise).collect()
    }

    /// The mean cosine between two faces' normals.
    pub fn likeness(&self, a: usize, b: usize) -> f32 {
        let pairs = self.face_normals[a].iter().zip(&self.face_normals[b]);
        pairs.map(|(a, b)| a.dot(*b)).sum::<f32>() / self.cooked.sample_poses.len() as f32
    }

    pub fn polygon(&self, corners: &[Corner]) -> Polygon {
        let face = |corner: &Corner| &self.cooked.faces[corner.face];
        let vertices: Vec<u16> = corners.iter().map(|c| face(c).corners[c.index]).collect();
        let mut uv = [[0; 2]; 4];
        let mut creases = 0;
        for (i, corner) in corners.iter().enumerate() {
            uv[i] = face(corner).uv[corner.index];
            let smooth = self.vertex_normals[vertices[i] as usize];
            creases |=
                u8::from(face(corner).normals[corner.index].dot(smooth) < SMOOTH_COSINE) << i;
        }

        // In the frame of the bone that a face follows best, its normal varies least over the
        // poses, so the mean is longest.
        let faces = [corners[0].face, corners[corners.len() - 1].face];
        let range_of = |vertex: u16| {
            let vertex = &self.cooked.vertices[vertex as usize];
            (vertex.bone, vertex.mouth)
        };
        let candidates = vertices.iter().map(|&vertex| {
            let mean = self.mean_normal(faces, self.cooked.vertices[vertex as usize].bone);
            let held = vertices
                .iter()
                .filter(|&&v| range_of(v) == range_of(vertex))
                .count();
            (
                mean.length() + LIGHT_CHANGE_MARGIN * held as f32,
                vertex,
                mean,
            )
        });
        let best = candidates.max_by(|a, b| a.0.total_cmp(&b.0));
        let (_, light_vertex, normal) = best.expect("a polygon has corners");
        Polygon {
            corners: vertices,
            uv,
            material: face(&corners[0]).material_index,
            light_vertex,
            normal: quantise(normal),
            creases,
        }
    }

    fn mean_normal(&self, faces: [usize; 2], bone: u16) -> Vec3 {
        let poses = self.cooked.sample_poses.iter().enumerate();
        let local = poses.map(|(index, pose)| {
            let normal = self.face_normals[faces[0]][index] + self.face_normals[faces[1]][index];
            (pose[bone as usize].matrix3.transpose() * normal).normalize_or_zero()
        });
        local.sum::<Vec3>() / self.cooked.sample_poses.len() as f32
    }
}

/// The mean of the largest group of like normals.
fn dominant(normals: &[Vec3]) -> Vec3 {
    // The hub of a fan can have thousands of corners; a few of them are enough as candidates.
    let candidates = normals.iter().step_by(normals.len() / 16 + 1);
    let groups = candidates.map(|centre| {
        let near = normals
            .iter()
            .filter(|normal| normal.dot(*centre) >= SMOOTH_COSINE);
        near.sum::<Vec3>()
    });
    let largest = groups.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    largest.unwrap_or_default().normalize_or_zero()
}

fn quantise(normal: Vec3) -> [i8; 3] {
    (normal.normalize_or_zero() * 127.0)
        .round()
        .to_array()
        .map(|c| c as i8)
}
