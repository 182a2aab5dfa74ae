//! Wraps objects that overlap, such as a head, its helmet and a collar, in one closed surface.
//!
//! Simplified apart, each needs a dozen vertices to be a solid at all, and they come loose or show
//! through one another. Their hull spends every vertex on what is seen.

use std::collections::{BTreeMap, HashMap};

use glam::{IVec3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::fit::bvh::{Bvh, Corners, bounds, each, mix};
use crate::fit::prepared::{Facet, Point, PreparedScene, Surface};

/// With more vertices than this, each object has enough of its own.
const MOST_VERTICES: usize = 200;
/// The cells along the model's size, for each square root of a vertex in the budget.
const CELLS_A_ROOT: f32 = 5.0;
const FEWEST_CELLS: f32 = 40.0;
/// A cell is outside if so many of the six ways along the axes lead out. With fewer it is a recess.
const OPEN_WAYS: usize = 2;
/// In cells: a point this near to the source is moved onto it, but for the clearance, which keeps the
/// two sides of a sheet apart.
const SNAP: f32 = 1.6;
const CLEARANCE: f32 = 0.1;

/// The surface with the solid facets of each part replaced by their hull, fine enough to simplify
/// to so many vertices. There is none if it could not help.
pub fn hull(prepared: &PreparedScene, vertices: usize) -> Option<Surface> {
    let surface = &prepared.surface;
    if vertices > MOST_VERTICES || surface.objects().len() < 2 {
        return None;
    }
    let cells = (CELLS_A_ROOT * (vertices as f32).sqrt()).max(FEWEST_CELLS);
    let (mut solids, mut facets) = (BTreeMap::<u8, Vec<&Facet>>::new(), Vec::new());
    for facet in &surface.facets {
        let layer = &prepared.layers[facet.layer];
        match layer.has_holes || layer.moving.is_some() || facet.is_stray {
            true => facets.push(facet.clone()),
            false => solids.entry(layer.part).or_default().push(facet),
        }
    }
    let mut points = surface.points.clone();
    for solid in solids.into_values() {
        let corners = Vec::from_iter(solid.iter().map(|facet| surface.corners(facet)));
        let grid = Grid::around(&corners, prepared.size, cells);
        let (places, triangles) = grid.boundary();
        let source = Source {
            prepared,
            bvh: Bvh::new(corners),
            facets: solid,
            cell: grid.cell,
        };
        let places = smoothed(places, &triangles);
        let first = points.len();
        points.par_extend(places.par_iter().map(|&place| source.point_near(place)));
        facets.par_extend(triangles.par_iter().map(|&corners| {
            let middle = mix(each(corners, |at| places[at]), Vec3::splat(1.0 / 3.0));
            source.facet_near(middle, each(corners, |at| first + at))
        }));
    }
    Some(Surface::of_facets(facets, &points))
}

/// The facets that one hull stands for.
struct Source<'a> {
    prepared: &'a PreparedScene,
    facets: Vec<&'a Facet>,
    bvh: Bvh,
    cell: f32,
}

impl Source<'_> {
    fn nearest(&self, place: Vec3A) -> (&Facet, Vec3) {
        let hit = self.bvh.nearest(place, f32::MAX, |_| true);
        hit.map_or((self.facets[0], Vec3::X), |hit| {
            (self.facets[hit.triangle], hit.weights)
        })
    }

    /// It is skinned as the nearest of the source's points is.
    fn point_near(&self, place: Vec3A) -> Point {
        let ((facet, weights), surface) = (self.nearest(place), &self.prepared.surface);
        let on_source = mix(surface.corners(facet), weights);
        let place = match place.distance(on_source) < SNAP * self.cell {
            true => on_source.move_towards(place, CLEARANCE * self.cell),
            false => place,
        };
        surface.points[facet.points[weights.max_position()]].moved_to(place, &self.prepared.rig)
    }

    /// It has one colour, that of the source beside it.
    fn facet_near(&self, place: Vec3A, points: [usize; 3]) -> Facet {
        let (facet, weights) = self.nearest(place);
        Facet {
            points,
            uv: [mix(facet.uv, weights); 3],
            colours: [mix(facet.colours, weights); 3],
            ..facet.clone()
        }
    }
}

/// Which cubic cells are inside. The outermost never are.
struct Grid {
    origin: Vec3A,
    cell: f32,
    size: IVec3,
    is_inside: Vec<bool>,
}

impl Grid {
    /// With so many `cells` along the model's `size`, or along the triangles' box if that is longer.
    fn around(triangles: &[Corners], size: f32, cells: f32) -> Self {
        let (min, max) = bounds(triangles.iter().flatten().copied());
        let cell = size.max((max - min).max_element()) / cells;
        let size = ((max - min) / cell).as_ivec3() + 4;
        let mut grid = Self {
            origin: min - 1.5 * cell,
            cell,
            size,
            is_inside: vec![false; size.element_product() as usize],
        };
        triangles.iter().for_each(|&corners| grid.mark(corners));
        grid.fill();
        while grid.join_diagonals() {}
        grid
    }

    fn index(&self, at: IVec3) -> usize {
        ((at.z * self.size.y + at.y) * self.size.x + at.x) as usize
    }

    fn holds(&self, at: IVec3) -> bool {
        self.is_inside[self.index(at)]
    }

    /// All but the last along each axis, so that each has its next.
    fn cells(&self) -> impl Iterator<Item = IVec3> + use<> {
        let IVec3 { x, y, z } = self.size - 1;
        (0..z).flat_map(move |k| (0..y).flat_map(move |j| (0..x).map(move |i| IVec3::new(i, j, k))))
    }

    fn mark(&mut self, [a, b, c]: Corners) {
        let steps = |length: f32| (2.0 * length / self.cell) as usize + 1;
        let rows = steps(a.distance(b).max(a.distance(c)));
        for row in 0..=rows {
            let [from, to] = [b, c].map(|end| a.lerp(end, row as f32 / rows as f32));
            let columns = steps(from.distance(to));
            for column in 0..=columns {
                let place = from.lerp(to, column as f32 / columns as f32);
                let at = ((place - self.origin) / self.cell).as_ivec3();
                let index = self.index(at.clamp(IVec3::ONE, self.size - 2));
                self.is_inside[index] = true;
            }
        }
    }

    /// Meshes have open borders, through which a flood from outside would leak.
    fn fill(&mut self) {
        let mut open_ways = vec![0_u8; self.is_inside.len()];
        for (axis, step) in IVec3::AXES.into_iter().enumerate() {
            for start in self.cells().filter(|at| at[axis] == 0) {
                let line = (0..self.size[axis]).map(|along| self.index(start + step * along));
                let is_clear = |index: &usize| !self.is_inside[*index];
                let from_ends =
                    (line.clone().take_while(is_clear)).chain(line.rev().take_while(is_clear));
                from_ends.for_each(|index| open_ways[index] += 1);
            }
        }
        for at in self.cells() {
            let index = self.index(at);
            self.is_inside[index] = usize::from(open_ways[index]) < OPEN_WAYS;
        }
    }

    /// Four faces would meet where two cells share only an edge. Returns whether any did.
    fn join_diagonals(&mut self) -> bool {
        let mut has_joined = false;
        for at in self.cells() {
            for axis in 0..3 {
                let (u, v) = (IVec3::AXES[axis], IVec3::AXES[(axis + 1) % 3]);
                let square = [at, at + u, at + u + v, at + v];
                let [a, b, c, d] = square.map(|at| self.holds(at));
                if a == c && b == d && a != b {
                    let index = self.index(square[usize::from(a)]);
                    (self.is_inside[index], has_joined) = (true, true);
                }
            }
        }
        has_joined
    }

    /// The sides between inside and outside, as corners and triangles that face out.
    fn boundary(&self) -> (Vec<Vec3A>, Vec<[usize; 3]>) {
        let (mut numbers, mut places, mut triangles) = (HashMap::new(), Vec::new(), Vec::new());
        for at in self.cells() {
            for axis in 0..3 {
                let [out, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                if self.holds(at) == self.holds(at + out) {
                    continue;
                }
                let (u, v) = if self.holds(at) { (u, v) } else { (v, u) };
                let [a, b, c, d] = [IVec3::ZERO, u, u + v, v].map(|aside| {
                    let corner = at + out + aside;
                    *numbers.entry(corner).or_insert_with(|| {
                        places.push(self.origin + corner.as_vec3a() * self.cell);
                        places.len() - 1
                    })
                });
                triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        (places, triangles)
    }
}

/// Each place moved to the middle of its triangles, which rounds off the cells' corners.
fn smoothed(places: Vec<Vec3A>, triangles: &[[usize; 3]]) -> Vec<Vec3A> {
    let mut sums = vec![(Vec3A::ZERO, 0.0); places.len()];
    for &corners in triangles {
        let total: Vec3A = each(corners, |at| places[at]).into_iter().sum();
        for at in corners {
            sums[at] = (sums[at].0 + total, sums[at].1 + 3.0);
        }
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}
