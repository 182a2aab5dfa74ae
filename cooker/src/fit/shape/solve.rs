//! Moves one vertex at a time to its least-squares best position, with its neighbours held still.

use glam::{Affine3A, Mat3A, Vec3A};
use rayon::prelude::*;

use super::Shape;
use crate::fit::bvh::{area_vector, each, mix};
use crate::fit::prepared::PreparedScene;

/// Ties a vertex to its own source point, which holds corners and tips out.
const ANCHOR: f32 = 0.015;
/// A match that a pose parts by this share of the model's size is between things that only coincide
/// at rest, such as debris. It holds the shape where it is.
const APART: f32 = 0.2;

/// The cost `x · A x - 2 b · x` of a place `x`.
#[derive(Clone, Copy)]
pub struct Quadric {
    a: Mat3A,
    b: Vec3A,
}

impl Quadric {
    pub const ZERO: Self = Self {
        a: Mat3A::ZERO,
        b: Vec3A::ZERO,
    };

    /// The squared distance to a point.
    pub fn point(at: Vec3A) -> Self {
        Self {
            a: Mat3A::IDENTITY,
            b: at,
        }
    }

    pub fn add(&mut self, other: Self, weight: f32) {
        self.a += other.a * weight;
        self.b += other.b * weight;
    }

    /// The same cost, of a place in a bone's frame.
    pub fn in_frame(self, bone: &Affine3A) -> Self {
        let back = bone.matrix3.transpose();
        Self {
            a: back * self.a * bone.matrix3,
            b: back * (self.b - self.a * bone.translation),
        }
    }

    /// Not finite if no one place is best.
    pub fn minimum(self) -> Vec3A {
        // Scaling keeps the determinant of a tiny or huge model within range.
        let scale = self.a.diagonal().element_sum().recip();
        (self.a * scale).inverse() * (self.b * scale)
    }

    /// How much more `to` costs than `from`.
    pub fn rise(self, from: Vec3A, to: Vec3A) -> f32 {
        let step = to - from;
        step.dot(self.a * step + 2.0 * (self.a * from - self.b))
    }
}

/// The distance between the shape and the source in some poses.
pub struct Solver<'a> {
    shape: &'a Shape,
    /// Where each vertex is in each pose. The caller moves them.
    pub posed: Vec<Vec<Vec3A>>,
    /// Where each vertex is wanted in each pose.
    anchors: Vec<Vec<Vec3A>>,
    /// The source's point and normal for each pose and match.
    targets: Vec<Vec<(Vec3A, Vec3A)>>,
    /// The match and corner of each that a vertex takes part in.
    matches_of: Vec<Vec<(usize, usize)>>,
    fans: Vec<Vec<usize>>,
    areas: Vec<f32>,
    slide: f32,
}

impl<'a> Solver<'a> {
    /// Takes each pose with the places where the vertices would best be in it. `slide` is what
    /// sliding along the surface costs against leaving it.
    pub fn new<'p>(
        prepared: &PreparedScene,
        shape: &'a Shape,
        slide: f32,
        poses: impl IntoIterator<Item = (&'p [Affine3A], Vec<Vec3A>)>,
    ) -> Self {
        let (poses, anchors): (Vec<_>, Vec<_>) = poses.into_iter().unzip();
        let surface = &prepared.surface;
        let apart = (APART * prepared.size).powi(2);
        let targets = poses
            .par_iter()
            .zip(&anchors)
            .map(|(pose, anchors): (_, &Vec<Vec3A>)| {
                let posed = Vec::from_iter(surface.points.iter().map(|point| point.posed(pose)));
                let target = |found: &super::Match| {
                    let corners = each(surface.facets[found.facet].points, |at| posed[at]);
                    let target = mix(corners, found.on_facet);
                    let own = mix(
                        each(shape.faces[found.face].corners, |at| anchors[at]),
                        found.on_face,
                    );
                    if own.distance_squared(target) > apart {
                        return (own, Vec3A::ZERO);
                    }
                    (target, area_vector(corners).normalize_or_zero())
                };
                shape.matches.iter().map(target).collect()
            });
        let targets = targets.collect();
        let mut matches_of = vec![Vec::new(); shape.positions.len()];
        for (index, found) in shape.matches.iter().enumerate() {
            for (corner, &vertex) in shape.faces[found.face].corners.iter().enumerate() {
                matches_of[vertex].push((index, corner));
            }
        }
        let least = prepared.size * prepared.size * 1e-8;
        Self {
            shape,
            slide,
            posed: anchors.clone(),
            anchors,
            targets,
            matches_of,
            fans: shape.fans(),
            areas: shape
                .vertex_areas()
                .into_iter()
                .map(|area| area.max(least))
                .collect(),
        }
    }

    /// The cost of each place that a vertex might take in a pose.
    pub fn quadric(&self, vertex: usize, pose: usize) -> Quadric {
        let posed = &self.posed[pose];
        let mut sum = Quadric::ZERO;
        sum.add(
            Quadric::point(self.anchors[pose][vertex]),
            ANCHOR * self.areas[vertex],
        );
        let mut isotropic = 0.0;
        for &(index, corner) in &self.matches_of[vertex] {
            let found = &self.shape.matches[index];
            let (target, normal) = self.targets[pose][index];
            let share = found.on_face[corner];
            let [a, b, c] = self.shape.faces[found.face].corners;
            let at = mix([posed[a], posed[b], posed[c]], found.on_face);
            let wanted = target - at + posed[vertex] * share;
            let weight = found.weight * share;
            let across = normal * (weight * share);
            sum.a += Mat3A::from_cols(across * normal.x, across * normal.y, across * normal.z);
            sum.b += (normal * normal.dot(wanted) + wanted * self.slide) * weight;
            isotropic += weight * share * self.slide;
        }
        sum.a += Mat3A::IDENTITY * isotropic;
        sum
    }

    /// Whether a vertex can move without turning one of its faces away from how it was made.
    pub fn keeps_facing(&self, vertex: usize, pose: usize, to: Vec3A) -> bool {
        self.fans[vertex].iter().all(|&face| {
            let corners = self.shape.faces[face].corners;
            let facing = |place: &dyn Fn(usize) -> Vec3A| {
                area_vector(each(corners, place)).normalize_or_zero()
            };
            let made = facing(&|at| self.anchors[pose][at]);
            let before = facing(&|at| self.posed[pose][at]).dot(made);
            let after = facing(&|at| {
                if at == vertex {
                    to
                } else {
                    self.posed[pose][at]
                }
            })
            .dot(made);
            after >= before.min(0.4)
        })
    }
}
