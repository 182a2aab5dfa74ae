//! What it costs to move or merge vertices: quadric error, summed over several poses.
//!
//! A vertex is skinned as one of the source's points is, so its place in each pose is an affine
//! function of its place in the bind pose, and the sum over the poses is still a quadric.

use std::collections::HashMap;

use glam::{Affine3A, Mat3A, Vec3A};

use crate::fit::bvh::area_vector;
use crate::fit::prepared::{Point, PreparedScene, Surface};

/// Counting the bind pose.
const POSES: usize = 8;
/// An open border weighs as much as a strip of surface this wide, as a share of the model's size;
/// and so does one between two layers.
const OPEN_BORDER: f32 = 0.025;
const LAYER_BORDER: f32 = 0.01;
/// What sliding along the surface costs against leaving it: enough to keep flat areas even.
const SLIDE: f32 = 2e-5;
/// Draws a merged vertex to the middle of its edge, in directions that the error leaves free.
const DAMPING: f32 = 1e-3;

/// The error of one vertex. Lengths are in model sizes.
#[derive(Clone, Default)]
pub struct Quadrics {
    /// The bind pose first.
    poses: Vec<Posed>,
    /// Where it is now.
    pub error: f32,
    /// The weighted area that it stands for.
    pub weight: f32,
}

/// A step `y` from `place` adds `y · A y + 2 b · y` to the error. Staying relative to the vertex
/// keeps that exact enough in single precision.
#[derive(Clone, Copy)]
struct Posed {
    place: Vec3A,
    /// Takes a step in the bind pose to this one.
    turn: Mat3A,
    a: Mat3A,
    b: Vec3A,
}

/// Where a merged vertex is best, and its error there.
#[derive(Clone, Copy)]
pub struct Merge {
    /// From the vertex that stays, in the bind pose.
    pub step: Vec3A,
    pub error: f32,
    /// How the error grows from there, as in [`Posed`].
    a: Mat3A,
    b: Vec3A,
}

impl Merge {
    /// The same merger at another place.
    pub fn at(self, step: Vec3A) -> Self {
        let further = step - self.step;
        Self {
            step,
            error: (self.error + further.dot(self.a * further + self.b * 2.0)).max(0.0),
            b: self.b + self.a * further,
            ..self
        }
    }
}

impl Quadrics {
    /// One for each point. `salience` is for each facet.
    pub fn of_points(prepared: &PreparedScene, surface: &Surface, salience: &[f32]) -> Vec<Self> {
        let mut points = vec![Self::default(); surface.points.len()];
        let moves = prepared.poses.len() > 1 || !prepared.morphs.is_empty();
        let count = if moves { POSES } else { 1 };
        for slot in 0..count {
            let pose = match slot {
                0 => &prepared.rig.bind,
                _ => &prepared.poses[(2 * slot - 1) * prepared.poses.len() / (2 * count - 2)].bones,
            };
            // Each morph is at full weight in one pose, so that what it moves is kept.
            let weights = Vec::from_iter(
                (0..prepared.morphs.len()).map(|morph| f32::from(1 + morph % (POSES - 1) == slot)),
            );
            let turn = |(bone, bind): (&Affine3A, &Affine3A)| bone.matrix3 * bind.matrix3.inverse();
            let turns = Vec::from_iter(pose.iter().zip(&prepared.rig.bind).map(turn));
            for (quadrics, point) in points.iter_mut().zip(&surface.points) {
                let turns = point.skin.iter().map(|pull| turns[pull.bone] * pull.weight);
                quadrics.poses.push(Posed {
                    place: point.morphed(&weights, pose, &prepared.rig) / prepared.size,
                    turn: turns.sum(),
                    a: Mat3A::ZERO,
                    b: Vec3A::ZERO,
                });
            }
        }

        let mut uses: HashMap<[usize; 2], Vec<usize>> = HashMap::new();
        let edge = |from: usize, to: usize| [from.min(to), from.max(to)];
        for facet in &surface.facets {
            for corner in 0..3 {
                let edge = edge(facet.points[corner], facet.points[(corner + 1) % 3]);
                uses.entry(edge).or_default().push(facet.layer);
            }
        }
        for (facet, &salience) in surface.facets.iter().zip(salience) {
            let area = area_vector(facet.points.map(|point| points[point].place())).length();
            let borders = [0, 1, 2].map(|corner| {
                let [from, to] = [corner, (corner + 1) % 3].map(|at| facet.points[at]);
                let layers = &uses[&edge(from, to)];
                let width = match layers.iter().filter(|&&at| at == facet.layer).count() {
                    // A covered border must not creep out into the open.
                    1 if layers.len() == 1 => OPEN_BORDER * salience.max(0.5),
                    1 => LAYER_BORDER * salience,
                    _ => 0.0,
                };
                (
                    from,
                    to,
                    width * points[from].place().distance(points[to].place()),
                )
            });
            for point in facet.points {
                points[point].weight += area * salience / 3.0;
            }
            for pose in 0..count {
                let place = |points: &[Self], point: usize| points[point].poses[pose].place;
                let normal = area_vector(facet.points.map(|point| place(&points, point)));
                let normal = normal.normalize_or_zero();
                let plane = |normal: Vec3A, weight: f32| {
                    let scaled = normal * (weight / count as f32);
                    Mat3A::from_cols(scaled * normal.x, scaled * normal.y, scaled * normal.z)
                };
                let weight = area * salience / 3.0;
                let a = plane(normal, weight) + Mat3A::IDENTITY * (SLIDE * weight / count as f32);
                for point in facet.points {
                    points[point].poses[pose].a += a;
                }
                for (from, to, weight) in borders.into_iter().filter(|border| border.2 > 0.0) {
                    let along = place(&points, to) - place(&points, from);
                    let a = plane(along.cross(normal).normalize_or_zero(), weight / 2.0);
                    points[from].poses[pose].a += a;
                    points[to].poses[pose].a += a;
                }
            }
        }
        points
    }

    /// In the bind pose.
    pub fn place(&self) -> Vec3A {
        self.poses[0].place
    }

    /// The best place for one vertex that stands for both, and is skinned as this one is.
    pub fn merge(&self, other: &Self) -> Merge {
        let (mut a, mut b, mut error) = (Mat3A::ZERO, Vec3A::ZERO, self.error + other.error);
        for (own, other) in self.poses.iter().zip(&other.poses) {
            let apart = own.place - other.place;
            let slope = other.a * apart + other.b;
            error += apart.dot(slope + other.b);
            let back = own.turn.transpose();
            a += back * ((own.a + other.a) * own.turn);
            b += back * (own.b + slope);
        }
        let scale = a.diagonal().element_sum().recip();
        let middle = (other.place() - self.place()) / 2.0;
        let step =
            (a * scale + Mat3A::IDENTITY * DAMPING).inverse() * (middle * DAMPING - b * scale);
        let step = if step.is_finite() { step } else { middle };
        let unmoved = Merge {
            step: Vec3A::ZERO,
            error,
            a,
            b,
        };
        unmoved.at(step)
    }

    pub fn absorb(&mut self, other: &Self, merge: Merge) {
        for (own, other) in self.poses.iter_mut().zip(&other.poses) {
            let step = own.turn * merge.step;
            own.place += step;
            own.b += own.a * step + other.a * (own.place - other.place) + other.b;
            own.a += other.a;
        }
        self.error = merge.error;
        self.weight += other.weight;
    }
}

/// Whether either of two points could stand for the other's skinning.
pub fn move_alike(a: &Point, b: &Point) -> bool {
    let bone = |point: &Point| {
        (point.skin.len() == 1 && point.morphs.is_empty()).then(|| point.skin[0].bone)
    };
    bone(a).is_some() && bone(a) == bone(b)
}
