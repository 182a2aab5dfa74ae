//! Splits the source's triangles along lines of constant U or V, without leaving T-junctions.

use std::collections::HashMap;

use glam::{Mat3, Vec2, Vec3, Vec3A};

use super::{Face, MeshLimits, Piece, Shape, matches};
use crate::fit::bvh::mix;
use crate::fit::prepared::{Facet, Point, PreparedScene};

/// A corner this near a line, in repeats of the image, is on it.
pub const ON_LINE: f32 = 2e-3;

/// Lines of equal U and of equal V. An axis with an infinite step has none.
#[derive(Clone, Copy, Debug)]
pub struct Lines {
    pub origin: Vec2,
    pub step: Vec2,
}

#[derive(Clone, Copy)]
struct Corner {
    point: usize,
    on_facet: Vec3,
}

/// Convex, and within one facet.
type Polygon = Vec<Corner>;

struct Cutter {
    points: Vec<Point>,
    most_points: usize,
    /// For each edge that was cut, in both directions: the new point, and how far along it is.
    middles: HashMap<(usize, usize), (usize, f32)>,
}

impl Shape {
    /// The source, with each facet cut along its lines, unless that is over the limits.
    pub fn cut(
        prepared: &PreparedScene,
        limits: MeshLimits,
        lines: impl Fn(&Facet) -> Option<Lines>,
    ) -> Option<Self> {
        let surface = &prepared.surface;
        let mut cutter = Cutter {
            points: surface.points.clone(),
            most_points: limits.vertices,
            middles: HashMap::new(),
        };
        let mut cells = Vec::new();
        for (index, facet) in surface.facets.iter().enumerate() {
            let corner = |(point, on_facet)| Corner { point, on_facet };
            let whole = facet.points.into_iter().zip(Vec3::AXES).map(corner);
            let mut pending: Vec<Polygon> = vec![whole.collect()];
            let lines = lines(facet);
            while let Some(polygon) = pending.pop() {
                match lines.and_then(|lines| lines.middle_one(facet, &polygon)) {
                    Some(line) => pending.extend(cutter.halve(facet, &polygon, line)?),
                    None => cells.push((index, polygon)),
                }
            }
        }

        let (mut faces, mut pieces) = (Vec::new(), Vec::new());
        for (facet, polygon) in cells {
            for corners in cutter.triangles(&polygon) {
                faces.push(Face {
                    corners: corners.map(|corner| corner.point),
                    layer: surface.facets[facet].layer,
                });
                let [a, b, c] = corners.map(|corner| corner.on_facet);
                let to_facet = Mat3::from_cols(a, b, c);
                pieces.push(Piece { facet, to_facet });
            }
        }
        limits
            .holds(MeshLimits::used_by(&faces, prepared))
            .then(|| Self::new(&cutter.points, faces).of_pieces(pieces))
    }

    /// For a shape whose faces are these pieces of the source.
    pub(super) fn of_pieces(mut self, pieces: Vec<Piece>) -> Self {
        self.matches = matches::one_for_one(&self, &pieces);
        self.pieces = Some(pieces);
        self
    }
}

impl Lines {
    /// The axis and value of the middle line among those that cross a polygon.
    fn middle_one(self, facet: &Facet, polygon: &[Corner]) -> Option<(usize, f32)> {
        let uvs = || polygon.iter().map(|corner| mix(facet.uv, corner.on_facet));
        let (min, max) = (uvs().reduce(Vec2::min)?, uvs().reduce(Vec2::max)?);
        let middle = ((min.midpoint(max) - self.origin) / self.step).round();
        let line = self.origin + middle * self.step;
        let crosses =
            |&axis: &usize| min[axis] - line[axis] < -ON_LINE && max[axis] - line[axis] > ON_LINE;
        (0..2).find(crosses).map(|axis| (axis, line[axis]))
    }
}

impl Cutter {
    /// A polygon's corners, and the points that cuts have put on its edges.
    fn outline(&self, polygon: &[Corner]) -> Polygon {
        let mut outline = vec![polygon[0]];
        let mut ahead: Polygon = polygon[..1]
            .iter()
            .chain(polygon[1..].iter().rev())
            .copied()
            .collect();
        while let (Some(&from), Some(&to)) = (outline.last(), ahead.last()) {
            match self.middles.get(&(from.point, to.point)) {
                Some(&(point, along)) => ahead.push(Corner {
                    point,
                    on_facet: from.on_facet.lerp(to.on_facet, along),
                }),
                None => outline.extend(ahead.pop()),
            }
        }
        outline.pop();
        outline
    }

    /// The parts on each side of a line. `None` if there are too many points.
    fn halve(
        &mut self,
        facet: &Facet,
        polygon: &[Corner],
        (axis, line): (usize, f32),
    ) -> Option<[Polygon; 2]> {
        let side = |corner: Corner| match mix(facet.uv, corner.on_facet)[axis] - line {
            near if near.abs() <= ON_LINE => 0.0,
            far => far,
        };
        let outline = self.outline(polygon);
        let (mut low, mut high) = (Vec::new(), Vec::new());
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            low.extend((side(from) <= 0.0).then_some(from));
            high.extend((side(from) >= 0.0).then_some(from));
            if side(from) * side(to) < 0.0 {
                let along = side(from) / (side(from) - side(to));
                let (a, b, point) = (from.point, to.point, self.points.len());
                self.points
                    .push(self.points[a].towards(&self.points[b], along));
                self.middles.insert((a, b), (point, along));
                self.middles.insert((b, a), (point, 1.0 - along));
                let on_facet = from.on_facet.lerp(to.on_facet, along);
                low.push(Corner { point, on_facet });
                high.push(Corner { point, on_facet });
            }
        }
        (self.points.len() <= self.most_points).then_some([low, high])
    }

    /// Takes off the corner with the shortest cut each time, but none that would leave a sliver.
    fn triangles(&self, polygon: &[Corner]) -> Vec<[Corner; 3]> {
        let area = |[a, b, c]: [Corner; 3]| {
            let [ab, ac] = [b, c].map(|to| (to.on_facet - a.on_facet).truncate());
            ab.perp_dot(ac)
        };
        let place = |corner: Corner| -> Vec3A { self.points[corner.point].position };
        let mut outline = self.outline(polygon);
        let fan = outline[1..].windows(2);
        let mut left: f32 = fan.map(|edge| area([outline[0], edge[0], edge[1]])).sum();
        let mut triangles = Vec::new();
        while outline.len() > 3 {
            let count = outline.len();
            let ear = |at: usize| [at + count - 1, at, at + 1].map(|at| outline[at % count]);
            let rank = |&at: &usize| {
                let [before, _, after] = ear(at);
                let is_sliver = area(ear(at)).min(left - area(ear(at))) < left * 1e-3;
                (is_sliver, place(before).distance(place(after)).to_bits())
            };
            let best = (0..count).min_by_key(rank).unwrap_or(0);
            left -= area(ear(best));
            triangles.push(ear(best));
            outline.remove(best);
        }
        triangles.extend(outline.first_chunk());
        triangles
    }
}
