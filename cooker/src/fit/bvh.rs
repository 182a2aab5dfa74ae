//! Nearest-point and line queries on a set of triangles.

use glam::{Vec3, Vec3A};

pub type Corners = [Vec3A; 3];

const LEAF_SIZE: usize = 4;

/// A bounding volume hierarchy.
pub struct Bvh {
    nodes: Vec<Node>,
    /// Each with its index in the order given.
    triangles: Vec<(Corners, usize)>,
}

/// A leaf holds `count` triangles from `first`. A branch has no count; one child follows it, and
/// the other is at `first`.
struct Node {
    min: Vec3A,
    max: Vec3A,
    first: usize,
    count: usize,
}

/// A point on a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub triangle: usize,
    pub weights: Vec3,
    /// Signed, for a point along a line.
    pub distance: f32,
}

impl Node {
    /// The squared distance from a point to the box.
    #[inline(always)]
    fn gap(&self, to: Vec3A) -> f32 {
        to.max(self.min).min(self.max).distance_squared(to)
    }
}

impl Bvh {
    pub fn new(triangles: impl IntoIterator<Item = Corners>) -> Self {
        let corners = Vec::from_iter(triangles);
        let centre = |(index, &[a, b, c]): (usize, &Corners)| ((a + b + c).to_array(), index);
        let mut order = Vec::from_iter(corners.iter().enumerate().map(centre));
        let mut nodes = Vec::with_capacity(corners.len());
        if !corners.is_empty() {
            split(&corners, &mut order, 0, &mut nodes);
        }
        Self {
            nodes,
            triangles: order.iter().map(|&(_, at)| (corners[at], at)).collect(),
        }
    }

    /// The nearest point within `reach` on a triangle that `accept` takes.
    pub fn nearest(&self, to: Vec3A, reach: f32, accept: impl Fn(usize) -> bool) -> Option<Hit> {
        let mut best = Hit {
            triangle: usize::MAX,
            weights: Vec3::ZERO,
            distance: reach * reach,
        };
        if !self.nodes.is_empty() {
            self.search(0, to, &accept, &mut best);
        }
        (best.triangle != usize::MAX).then(|| Hit {
            distance: best.distance.sqrt(),
            ..best
        })
    }

    /// `best.distance` is squared here.
    fn search(&self, index: usize, to: Vec3A, accept: &impl Fn(usize) -> bool, best: &mut Hit) {
        let node = &self.nodes[index];
        if node.count > 0 {
            for &(corners, triangle) in &self.triangles[node.first..][..node.count] {
                if accept(triangle) {
                    let weights = nearest_weights(corners, to);
                    let distance = mix(corners, weights).distance_squared(to);
                    if distance < best.distance {
                        *best = Hit {
                            triangle,
                            weights,
                            distance,
                        };
                    }
                }
            }
            return;
        }
        let (mut near, mut far) = (index + 1, node.first);
        let (mut to_near, mut to_far) = (self.nodes[near].gap(to), self.nodes[far].gap(to));
        if to_far < to_near {
            (near, far, to_near, to_far) = (far, near, to_far, to_near);
        }
        if to_near < best.distance {
            self.search(near, to, accept, best);
        }
        if to_far < best.distance {
            self.search(far, to, accept, best);
        }
    }

    /// Visits each triangle that crosses the line within `reach` of `origin`, on either side.
    pub fn cross(&self, origin: Vec3A, direction: Vec3A, reach: f32, mut visit: impl FnMut(Hit)) {
        self.crosses(origin, direction, reach, |hit| {
            visit(hit);
            false
        });
    }

    /// Whether one of those triangles is `sought`. The rest are not visited.
    pub fn crosses(
        &self,
        origin: Vec3A,
        direction: Vec3A,
        reach: f32,
        mut sought: impl FnMut(Hit) -> bool,
    ) -> bool {
        let inverse = direction
            .recip()
            .clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        // Each level leaves at most four fifths of the triangles, so this is enough for billions.
        let mut stack = [0_u32; 96];
        let mut depth = usize::from(!self.nodes.is_empty());
        while depth > 0 {
            depth -= 1;
            let index = stack[depth] as usize;
            let node = &self.nodes[index];
            let (a, b) = ((node.min - origin) * inverse, (node.max - origin) * inverse);
            if a.min(b).max_element().max(-reach) > a.max(b).min_element().min(reach) {
                continue;
            }
            if node.count == 0 {
                (stack[depth], stack[depth + 1]) = (index as u32 + 1, node.first as u32);
                depth += 2;
                continue;
            }
            for &(corners, triangle) in &self.triangles[node.first..node.first + node.count] {
                if let Some((weights, distance)) = intersect(corners, origin, direction)
                    && distance.abs() <= reach
                    && sought(Hit {
                        triangle,
                        weights,
                        distance,
                    })
                {
                    return true;
                }
            }
        }
        false
    }
}

/// Adds the nodes for some triangles, each given as three times its centre and its index.
fn split(
    corners: &[Corners],
    order: &mut [([f32; 3], usize)],
    first: usize,
    nodes: &mut Vec<Node>,
) {
    let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    let (index, count) = (nodes.len(), order.len());
    if count <= LEAF_SIZE {
        for &(_, triangle) in &*order {
            let [a, b, c] = corners[triangle];
            (min, max) = (min.min(a).min(b).min(c), max.max(a).max(b).max(c));
        }
        return nodes.push(Node {
            min,
            max,
            first,
            count,
        });
    }
    for &(centre, _) in &*order {
        (min, max) = (min.min(centre.into()), max.max(centre.into()));
    }
    let axis = (max - min).max_position();
    let (middle, mut half) = (min[axis].midpoint(max[axis]), 0);
    for at in 0..count {
        if order[at].0[axis] < middle {
            (order[at], order[half]) = (order[half], order[at]);
            half += 1;
        }
    }
    if half.min(count - half) * 5 < count {
        half = count / 2;
        order.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    }
    let (low, high) = order.split_at_mut(half);
    nodes.push(Node {
        min,
        max,
        first,
        count: 0,
    });
    split(corners, low, first, nodes);
    let second = nodes.len();
    split(corners, high, first + half, nodes);
    nodes[index] = Node {
        min: nodes[index + 1].min.min(nodes[second].min),
        max: nodes[index + 1].max.max(nodes[second].max),
        first: second,
        count: 0,
    };
}

/// The least and the greatest of each coordinate.
pub fn bounds(points: impl IntoIterator<Item = Vec3A>) -> (Vec3A, Vec3A) {
    let empty = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    points
        .into_iter()
        .fold(empty, |(min, max), point| (min.min(point), max.max(point)))
}

pub fn box_corners(min: Vec3A, max: Vec3A) -> [Vec3A; 8] {
    std::array::from_fn(|at| {
        Vec3A::select(
            glam::BVec3A::new(at & 1 > 0, at & 2 > 0, at & 4 > 0),
            max,
            min,
        )
    })
}

/// `array::map` for a triangle's corners. That one is a chain of calls unless the build is fully
/// optimised, which in inner loops doubles the time that tests take.
#[inline(always)]
pub fn each<T, U>([a, b, c]: [T; 3], mut change: impl FnMut(T) -> U) -> [U; 3] {
    [change(a), change(b), change(c)]
}

/// The weighted sum of three values at a triangle's corners.
#[inline(always)]
pub fn mix<T>([a, b, c]: [T; 3], weights: Vec3) -> T
where
    T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
{
    a * weights.x + b * weights.y + c * weights.z
}

/// The normal, as long as the triangle's area.
#[inline]
pub fn area_vector([a, b, c]: Corners) -> Vec3A {
    (b - a).cross(c - a) * 0.5
}

/// The barycentric weights of the triangle's nearest point. The triangle may be degenerate.
#[inline]
pub fn nearest_weights([a, b, c]: Corners, to: Vec3A) -> Vec3 {
    let (ab, ac, ap) = (b - a, c - a, to - a);
    let normal = ab.cross(ac);
    let scale = normal.length_squared().recip();
    let (v, w) = (
        ap.cross(ac).dot(normal) * scale,
        ab.cross(ap).dot(normal) * scale,
    );
    if v >= 0.0 && w >= 0.0 && v + w <= 1.0 {
        return Vec3::new(1.0 - v - w, v, w);
    }
    let on_edge = |start: Vec3A, edge: Vec3A| {
        let t = (to - start).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        let t = t.clamp(0.0, 1.0);
        (t, (start + edge * t).distance_squared(to))
    };
    let ((t, to_ab), (u, to_ac), (s, to_bc)) = (on_edge(a, ab), on_edge(a, ac), on_edge(b, c - b));
    if to_ab <= to_ac && to_ab <= to_bc {
        Vec3::new(1.0 - t, t, 0.0)
    } else if to_ac <= to_bc {
        Vec3::new(1.0 - u, 0.0, u)
    } else {
        Vec3::new(0.0, 1.0 - s, s)
    }
}

#[inline]
fn intersect([a, b, c]: Corners, origin: Vec3A, direction: Vec3A) -> Option<(Vec3, f32)> {
    // Keeps a line from slipping between two triangles.
    const SLACK: f32 = 1e-4;
    let (ab, ac, from) = (b - a, c - a, origin - a);
    let (p, q) = (direction.cross(ac), from.cross(ab));
    let scale = ab.dot(p).recip();
    let (v, w) = (from.dot(p) * scale, direction.dot(q) * scale);
    let inside = v >= -SLACK && w >= -SLACK && v + w <= 1.0 + SLACK;
    inside.then(|| (Vec3::new(1.0 - v - w, v, w), ac.dot(q) * scale))
}

/// The `index`th of an endless, evenly spread sequence of barycentric weights.
pub fn scatter(index: usize) -> Vec3 {
    // The R2 low-discrepancy sequence, folded into a triangle.
    let step = |ratio: f64| (0.3 + index as f64 * ratio).fract() as f32;
    let (u, v) = (step(0.754_877_666_246_692_7), step(0.569_840_290_998_053_2));
    let (u, v) = if u + v > 1.0 {
        (1.0 - u, 1.0 - v)
    } else {
        (u, v)
    };
    Vec3::new(1.0 - u - v, u, v)
}

/// `count` points spread by area, each as a triangle and its weights; none if there is no area.
pub fn sample_by_area(areas: &[f32], count: usize) -> Vec<(usize, Vec3)> {
    let total: f64 = areas.iter().map(|&area| f64::from(area)).sum();
    let mut samples = Vec::with_capacity(count);
    let mut covered = 0.0;
    for (triangle, &area) in areas.iter().enumerate() {
        covered += f64::from(area);
        while (samples.len() as f64 + 0.5) * total < covered * count as f64 {
            samples.push((triangle, scatter(samples.len())));
        }
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::*;

    fn soup() -> Vec<Corners> {
        let point = |index: usize| Vec3A::from(scatter(index * index)) * (index % 7 + 1) as f32;
        (0..200)
            .map(|at| [point(3 * at), point(3 * at + 1), point(3 * at + 2)])
            .collect()
    }

    #[test]
    fn nearest_is_no_further_than_any_point_of_any_triangle() {
        let triangles = soup();
        let bvh = Bvh::new(triangles.clone());
        for query in 0..20 {
            let to = Vec3A::from(scatter(query)) * 12.0 - 2.0;
            let hit = bvh.nearest(to, f32::MAX, |_| true).unwrap();
            let found = mix(triangles[hit.triangle], hit.weights).distance(to);
            assert!((found - hit.distance).abs() < 1e-4 && hit.weights.min_element() >= 0.0);
            for &corners in &triangles {
                assert!((0..50).all(|at| mix(corners, scatter(at)).distance(to) > found - 1e-4));
            }
        }
    }

    #[test]
    fn a_line_meets_triangles_on_both_sides_of_its_origin() {
        let at = |z| {
            [
                Vec3A::new(0.0, 0.0, z),
                Vec3A::new(4.0, 0.0, z),
                Vec3A::new(0.0, 4.0, z),
            ]
        };
        let bvh = Bvh::new([-9.0, -2.0, 1.0, 3.0, 7.0, 8.0].map(at));
        let mut distances = Vec::new();
        bvh.cross(Vec3A::new(1.0, 1.0, 0.0), Vec3A::Z, 5.0, |hit| {
            distances.push(hit.distance)
        });
        distances.sort_by(f32::total_cmp);
        assert_eq!(distances, [-2.0, 1.0, 3.0]);
    }
}
