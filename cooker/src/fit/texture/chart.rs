//! Cuts a surface into charts: connected patches that can be projected flat without overlap.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::{Vec2, Vec3A};

use crate::fit::bvh::area_vector;
use crate::fit::shape::Shape;

/// The least cosine between a face and its chart's axis, which bounds how far texels stretch.
const LEAST_FACING: f32 = 0.55;
/// The same for a face that would otherwise be a chart alone.
const STRAY_FACING: f32 = 0.3;
/// The least cosine between a face and the model's forward for it to be seen from the front.
const FRONTAL: f32 = 0.9;
/// Bounds the cost of the overlap test.
const MOST_FACES: usize = 400;

/// Connected faces seen along one axis, from which none hides another.
pub struct Chart {
    /// Each face, and its corners in inches.
    pub faces: Vec<(usize, [Vec2; 3])>,
}

struct Patch {
    axis: Vec3A,
    across: [Vec3A; 2],
    faces: Vec<(usize, [Vec2; 3])>,
    min: Vec2,
    max: Vec2,
}

impl Patch {
    fn new(axis: Vec3A) -> Self {
        // Rows stay level on an upright surface, which is how lettering and hems run.
        let up = if axis.y.abs() < 0.9 {
            Vec3A::Y
        } else {
            Vec3A::X
        };
        let down = -up.reject_from_normalized(axis).normalize();
        let across = [axis.cross(down) * -1.0, down];
        Self {
            axis,
            across,
            faces: Vec::new(),
            min: Vec2::INFINITY,
            max: Vec2::NEG_INFINITY,
        }
    }

    /// Takes the face unless it would overlap another or make the patch too large.
    fn take(&mut self, shape: &Shape, face: usize, longest: f32) -> bool {
        let flat = shape
            .corners(face)
            .map(|at| Vec2::from(self.across.map(|axis| axis.dot(at))));
        let (min, max) = flat
            .iter()
            .fold((self.min, self.max), |(a, b), &at| (a.min(at), b.max(at)));
        let fits = self.faces.is_empty()
            || (self.faces.len() < MOST_FACES
                && (max - min).max_element() <= longest
                && !self.faces.iter().any(|(_, other)| overlap(&flat, other)));
        if fits {
            (self.min, self.max) = (min, max);
            self.faces.push((face, flat));
        }
        fits
    }
}

/// Whether two triangles share more than an edge.
fn overlap(a: &[Vec2; 3], b: &[Vec2; 3]) -> bool {
    let parts = |a: &[Vec2; 3], b: &[Vec2; 3]| {
        let winding = (a[1] - a[0]).perp_dot(a[2] - a[0]).signum();
        (0..3).any(|corner| {
            let edge = a[(corner + 1) % 3] - a[corner];
            let slack = edge.length_squared() * 1e-3;
            b.iter()
                .all(|&point| edge.perp_dot(point - a[corner]) * winding <= slack)
        })
    };
    !parts(a, b) && !parts(b, a)
}

struct Cutter<'a> {
    shape: &'a Shape,
    longest: f32,
    neighbours: HashMap<usize, Vec<usize>>,
    /// The patch that each face is in.
    owners: HashMap<usize, usize>,
}

/// Charts of the faces, none of more than one face longer than `longest` inches.
pub fn charts(shape: &Shape, faces: &[usize], longest: f32) -> Vec<Chart> {
    let mut cutter = Cutter {
        shape,
        longest,
        neighbours: neighbours(shape, faces),
        owners: HashMap::new(),
    };
    let area = |face: usize| area_vector(shape.corners(face));
    let mut seeds = faces.to_vec();
    // The front comes first, so that a face or a chest is in one piece.
    let is_frontal = |face: usize| area(face).normalize_or_zero().x > FRONTAL;
    let merit = |face: usize| area(face).length() * if is_frontal(face) { 1e6 } else { 1.0 };
    seeds.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));

    let mut patches = Vec::new();
    for seed in seeds {
        if cutter.owners.contains_key(&seed) {
            continue;
        }
        // Growing twice lets the axis settle in the middle of what it can reach.
        let trial = cutter.grow(seed, cutter.normal(seed));
        let axis = trial
            .faces
            .iter()
            .map(|&(face, _)| area(face))
            .sum::<Vec3A>()
            .normalize_or(trial.axis);
        let patch = if is_frontal(seed) {
            cutter.grow(seed, Vec3A::X)
        } else if axis.dot(trial.axis) > LEAST_FACING {
            cutter.grow(seed, axis)
        } else {
            trial
        };
        cutter
            .owners
            .extend(patch.faces.iter().map(|&(face, _)| (face, patches.len())));
        patches.push(patch);
    }
    cutter.adopt_strays(&mut patches);
    let used = patches.into_iter().filter(|patch| !patch.faces.is_empty());
    used.map(|patch| Chart { faces: patch.faces }).collect()
}

fn neighbours(shape: &Shape, faces: &[usize]) -> HashMap<usize, Vec<usize>> {
    let edges = |face: usize| {
        let [a, b, c] = shape.faces[face].corners;
        [(a, b), (b, c), (c, a)]
    };
    let owners: HashMap<_, _> = faces
        .iter()
        .flat_map(|&face| edges(face).map(|edge| (edge, face)))
        .collect();
    let across = |face| {
        edges(face)
            .into_iter()
            .filter_map(|(a, b)| owners.get(&(b, a)).copied())
    };
    faces
        .iter()
        .map(|&face| (face, across(face).collect()))
        .collect()
}

impl Cutter<'_> {
    fn normal(&self, face: usize) -> Vec3A {
        area_vector(self.shape.corners(face)).normalize_or(Vec3A::Y)
    }

    fn grow(&self, seed: usize, axis: Vec3A) -> Patch {
        let mut patch = Patch::new(axis);
        let mut seen = std::collections::HashSet::from([seed]);
        // The bits of a positive float sort as it does.
        let mut queue = BinaryHeap::from([(0, Reverse(seed))]);
        while let Some((_, Reverse(face))) = queue.pop() {
            if !patch.take(self.shape, face, self.longest) {
                continue;
            }
            for &next in &self.neighbours[&face] {
                let facing = self.normal(next).dot(axis);
                if facing > LEAST_FACING && !self.owners.contains_key(&next) && seen.insert(next) {
                    queue.push((facing.to_bits(), Reverse(next)));
                }
            }
        }
        patch
    }

    /// A tiny chart is mostly border, which wastes texels.
    fn adopt_strays(&mut self, patches: &mut [Patch]) {
        for index in (0..patches.len()).rev() {
            if patches[index].faces.len() > 3 {
                continue;
            }
            let mut strays = std::mem::take(&mut patches[index].faces);
            strays.retain(|&(face, _)| {
                let mut homes = self.neighbours[&face]
                    .iter()
                    .map(|other| self.owners[other]);
                let home = homes.find(|&home| {
                    let patch = &mut patches[home];
                    patch.faces.len() > 3
                        && patch.axis.dot(self.normal(face)) > STRAY_FACING
                        && patch.take(self.shape, face, self.longest)
                });
                self.owners.insert(face, home.unwrap_or(index));
                home.is_none()
            });
            patches[index].faces = strays;
        }
    }
}
