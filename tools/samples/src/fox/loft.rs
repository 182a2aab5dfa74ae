//! Lofting: stretches a surface over a row of elliptical rings. Every part of the fox is made so.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::paint::{ATLAS_SIDE, Brush};
use super::skeleton::Joint;
use crate::{Mesh, Vertex};

#[derive(Clone, Copy)]
pub struct Ring {
    centre: Vec3,
    /// Across the seam's direction, and along it. A ring of no size closes an end.
    radii: [f32; 2],
    joints: [Joint; 2],
    /// The second joint's weight.
    blend: f32,
    /// How far every other vertex of its lower flanks stands out, as fur does.
    tufts: f32,
}

pub fn ring(centre: [f32; 3], radii: [f32; 2], joint: Joint) -> Ring {
    Ring {
        centre: centre.into(),
        radii,
        joints: [joint; 2],
        blend: 0.0,
        tufts: 0.0,
    }
}

pub fn tip(centre: [f32; 3], joint: Joint) -> Ring {
    ring(centre, [0.0; 2], joint)
}

impl Ring {
    /// Gives another joint a share of the ring.
    pub fn and(self, joint: Joint, blend: f32) -> Self {
        Self {
            joints: [self.joints[0], joint],
            blend,
            ..self
        }
    }

    pub fn tufted(self, tufts: f32) -> Self {
        Self { tufts, ..self }
    }
}

#[derive(Clone)]
pub struct Loft {
    pub rings: Vec<Ring>,
    pub sides: usize,
    /// The way that the rings follow one another, or `None` for a part that bends.
    pub axis: Option<Vec3>,
    /// The side on which the texture's edges meet.
    pub seam: Vec3,
    /// Whether the right side of the body has a copy.
    pub paired: bool,
    /// Its left, top, width and height in the texture.
    pub area: [u32; 4],
    pub brush: Brush,
}

/// Texels around a part that only continue its edge.
const MARGIN: f32 = 1.0;

impl Loft {
    /// The part, and its mirror image if it has one.
    pub fn meshes(&self) -> Vec<Mesh> {
        let mesh = self.mesh(|joint| joint);
        let mirror = self.paired.then(|| {
            let mut mirror = self.mesh(Joint::mirrored);
            for vertex in &mut mirror.vertices {
                vertex.position.y *= -1.0;
                vertex.normal.y *= -1.0;
            }
            mirror
                .triangles
                .iter_mut()
                .for_each(|corners| corners.swap(1, 2));
            mirror
        });
        [mesh].into_iter().chain(mirror).collect()
    }

    /// For a place in the texture, the point of the surface that shows it.
    pub fn surface(&self) -> impl Fn(Vec2) -> Vec3 {
        let (points, rows) = (self.points(), self.rows());
        let [left, top, width, height] = self.area.map(|value| value as f32);
        move |texel| {
            let unit = ((texel - Vec2::new(left, top) - MARGIN)
                / (Vec2::new(width, height) - 2.0 * MARGIN))
                .clamp(Vec2::ZERO, Vec2::splat(0.9999));
            let row = rows.partition_point(|&v| v <= unit.y) - 1;
            let column = (unit.x * self.sides as f32) as usize;
            let across = (unit.x * self.sides as f32).fract();
            let down = (unit.y - rows[row]) / (rows[row + 1] - rows[row]);
            let ([a, b, c, d], flipped) = self.quad(row, column);
            let [a, b, c, d] = [a, b, c, d].map(|index| points[index]);
            let across = if flipped { 1.0 - across } else { across };
            if across > down {
                a + (b - a) * across + (d - b) * down
            } else {
                a + (c - a) * down + (d - c) * across
            }
        }
    }

    /// A quad's corners, with its diagonal from the first to the last. Half of the quads are
    /// flipped, which keeps the part symmetrical.
    fn quad(&self, row: usize, column: usize) -> ([usize; 4], bool) {
        let flipped = column >= self.sides / 2;
        let [near, far] = if flipped {
            [column + 1, column]
        } else {
            [column, column + 1]
        };
        let index = |row: usize, column: usize| row * (self.sides + 1) + column;
        (
            [
                index(row, near),
                index(row, far),
                index(row + 1, near),
                index(row + 1, far),
            ],
            flipped,
        )
    }

    /// Ring by ring, with the seam's vertex at both ends of each.
    fn points(&self) -> Vec<Vec3> {
        let centre = |index: usize| self.rings[index.min(self.rings.len() - 1)].centre;
        let rings = self.rings.iter().enumerate().flat_map(|(index, ring)| {
            let axis = self
                .axis
                .unwrap_or(centre(index + 1) - centre(index.saturating_sub(1)));
            let across = axis.cross(self.seam).normalize();
            let along = across.cross(axis).normalize();
            (0..=self.sides).map(move |side| {
                let (sin, cos) = (TAU * (side % self.sides) as f32 / self.sides as f32).sin_cos();
                let is_tuft = side % 2 == 1 && (0.1..0.5).contains(&cos);
                let width = ring.radii[0] + if is_tuft { ring.tufts } else { 0.0 };
                ring.centre + across * sin * width + along * cos * ring.radii[1]
            })
        });
        rings.collect()
    }

    /// How far down the part's texture each ring lies, in step with the length of its outline.
    fn rows(&self) -> Vec<f32> {
        let girth = |ring: &Ring| ring.radii[0].midpoint(ring.radii[1]);
        let mut rows = vec![0.0];
        for pair in self.rings.windows(2) {
            let step = pair[0]
                .centre
                .distance(pair[1].centre)
                .hypot(girth(&pair[0]) - girth(&pair[1]));
            rows.push(rows[rows.len() - 1] + step);
        }
        rows.iter().map(|row| row / rows[rows.len() - 1]).collect()
    }

    fn mesh(&self, joint: fn(Joint) -> Joint) -> Mesh {
        let (points, rows) = (self.points(), self.rows());
        let quads = (0..self.rings.len() - 1)
            .flat_map(|row| (0..self.sides).map(move |column| self.quad(row, column)));
        let triangles = quads.flat_map(|([a, b, c, d], flipped)| {
            if flipped {
                [[a, d, b], [a, c, d]]
            } else {
                [[a, b, d], [a, d, c]]
            }
        });
        let normal = |&[a, b, c]: &[usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
        let triangles: Vec<_> = triangles
            .filter(|corners| normal(corners).length() > 1e-4)
            .collect();

        let [left, top, width, height] = self.area.map(|value| value as f32);
        let vertices = points.iter().enumerate().map(|(index, &position)| {
            let (row, column) = (index / (self.sides + 1), index % (self.sides + 1));
            let Ring { joints, blend, .. } = self.rings[row];
            let around = triangles
                .iter()
                .filter(|corners| corners.iter().any(|&corner| points[corner] == position));
            let unit = Vec2::new(column as f32 / self.sides as f32, rows[row]);
            let weights = joints
                .map(|of| joint(of) as usize)
                .into_iter()
                .zip([1.0 - blend, blend]);
            Vertex {
                position,
                normal: around
                    .map(|corners| normal(corners).normalize())
                    .sum::<Vec3>()
                    .normalize(),
                uv: (Vec2::new(left, top)
                    + MARGIN
                    + unit * (Vec2::new(width, height) - 2.0 * MARGIN))
                    / ATLAS_SIDE as f32,
                weights: weights.filter(|&(_, weight)| weight > 0.0).collect(),
            }
        });
        Mesh {
            vertices: vertices.collect(),
            triangles: triangles
                .iter()
                .map(|corners| corners.map(|corner| corner as u16))
                .collect(),
            material_index: 0,
        }
    }
}
