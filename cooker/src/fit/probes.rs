//! Picks a few outlying points of each bone. How far they move measures an error in its transform.

use glam::{Affine3A, Vec3A, Vec4};

use crate::cooked::Cooked;
use crate::fit::bvh::box_corners;
use crate::fit::fixed;

/// How long a thing held at an attachment is taken to be, as a share of the model's size.
const HELD_LENGTH: f32 = 0.05;

/// In stored units. Four points are kept side by side, as x, y and z.
pub struct Probes {
    all: Vec<[Vec4; 3]>,
    /// The furthest in each of 26 directions, among which the worst nearly always is.
    outermost: Vec<[Vec4; 3]>,
}

impl Probes {
    /// Each bone's vertices, hitboxes and attachments. `size` is the model's.
    /// A vertex further than `reach` from its bone counts as if it were only that far.
    pub fn of_bones(cooked: &Cooked, size: f32, reach: f32) -> Vec<Self> {
        let mut points = vec![Vec::new(); cooked.bones.len()];
        for vertex in &cooked.vertices {
            points[usize::from(vertex.bone)]
                .push(fixed::vector(vertex.position).clamp_length_max(reach));
        }
        for &(vertex, offset) in cooked.morphs.iter().flat_map(|morph| &morph.offsets) {
            let vertex = cooked.vertices[usize::from(vertex)];
            points[usize::from(vertex.bone)]
                .push(fixed::vector(vertex.position) + fixed::vector(offset));
        }
        for hitbox in &cooked.hitboxes {
            let corners = box_corners(fixed::vector(hitbox.min), fixed::vector(hitbox.max));
            points[usize::from(hitbox.bone)].extend(corners);
        }
        let around = |origin: Vec3A| Vec3A::AXES.map(|axis| origin + axis * size * HELD_LENGTH);
        for attachment in &cooked.attachments {
            points[usize::from(attachment.bone)]
                .extend(around(fixed::vector(attachment.to_bone.translation)));
        }
        let or_origin = |points: Vec<Vec3A>| {
            if points.is_empty() {
                around(Vec3A::ZERO).into()
            } else {
                points
            }
        };
        points
            .into_iter()
            .map(|points| Self::new(&or_origin(points)))
            .collect()
    }

    /// The points of several, each scaled. There is at least one.
    pub fn joined<'a>(all: impl Iterator<Item = (&'a Self, f32)>) -> Self {
        let lanes = |&[x, y, z]: &[Vec4; 3]| [0, 1, 2, 3].map(|at| Vec3A::new(x[at], y[at], z[at]));
        let scaled = |(probes, scale): (&'a Self, f32)| {
            probes
                .all
                .iter()
                .flat_map(lanes)
                .map(move |point| point * scale)
        };
        Self::new(&Vec::from_iter(all.flat_map(scaled)))
    }

    fn new(points: &[Vec3A]) -> Self {
        let furthest = |code: i32| {
            let direction =
                glam::IVec3::new(code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1).as_vec3a();
            (0..points.len()).max_by(|&a, &b| {
                points[a]
                    .dot(direction)
                    .total_cmp(&points[b].dot(direction))
            })
        };
        let chosen: std::collections::BTreeSet<usize> = (0..27)
            .filter(|&code| code != 13)
            .filter_map(furthest)
            .collect();
        let outermost: Vec<Vec3A> = chosen.into_iter().map(|index| points[index]).collect();
        Self {
            all: in_fours(points),
            outermost: in_fours(&outermost),
        }
    }

    pub fn outermost(&self) -> impl Iterator<Item = Vec3A> {
        let lanes = |&[x, y, z]: &[Vec4; 3]| [0, 1, 2, 3].map(|at| Vec3A::new(x[at], y[at], z[at]));
        self.outermost.iter().flat_map(lanes)
    }

    /// About the greatest squared distance between where two transforms put a point.
    pub fn miss(&self, a: &Affine3A, b: &Affine3A) -> f32 {
        worst(&self.outermost, a, b)
    }

    pub fn exact_miss(&self, a: &Affine3A, b: &Affine3A) -> f32 {
        worst(&self.all, a, b)
    }
}

fn in_fours(points: &[Vec3A]) -> Vec<[Vec4; 3]> {
    let lanes = |four: &[Vec3A]| {
        [0, 1, 2]
            .map(|axis| Vec4::from_array(std::array::from_fn(|lane| four[lane % four.len()][axis])))
    };
    points.chunks(4).map(lanes).collect()
}

#[inline(always)]
fn splats(vector: Vec3A) -> [Vec4; 3] {
    let [x, y, z] = vector.to_array();
    [Vec4::splat(x), Vec4::splat(y), Vec4::splat(z)]
}

fn worst(points: &[[Vec4; 3]], a: &Affine3A, b: &Affine3A) -> f32 {
    let (m, t) = (a.matrix3 - b.matrix3, a.translation - b.translation);
    let (along_x, along_y, along_z) = (splats(m.x_axis), splats(m.y_axis), splats(m.z_axis));
    let offset = splats(t);
    let mut worst = Vec4::ZERO;
    for &[x, y, z] in points {
        let dx = along_x[0] * x + along_y[0] * y + along_z[0] * z + offset[0];
        let dy = along_x[1] * x + along_y[1] * y + along_z[1] * z + offset[1];
        let dz = along_x[2] * x + along_y[2] * y + along_z[2] * z + offset[2];
        worst = worst.max(dx * dx + dy * dy + dz * dz);
    }
    worst.max_element()
}
