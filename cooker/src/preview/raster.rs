//! Fills a triangle.

use glam::{UVec2, Vec2, Vec3};

/// Visits each whole-numbered point of a triangle that is below `size`, with its barycentric
/// weights. As on the GPU, points on the right and bottom edges are left to the neighbours.
pub fn fill([a, b, c]: [Vec2; 3], size: UVec2, mut visit: impl FnMut(UVec2, Vec3)) {
    let area = (b - a).perp_dot(c - a);
    if area == 0.0 || !area.is_finite() {
        return;
    }
    let first = a.min(b).min(c).ceil().max(Vec2::ZERO).as_uvec2();
    let end = (a.max(b).max(c) + 1.0).as_uvec2().min(size);
    let edges = [(b, c), (c, a), (a, b)].map(|(from, to)| (from, (to - from) * area.signum()));
    let owns = edges.map(|(_, along)| along.y < 0.0 || (along.y == 0.0 && along.x > 0.0));
    for y in first.y..end.y {
        for x in first.x..end.x {
            let at = UVec2::new(x, y);
            let sides = edges.map(|(from, along)| along.perp_dot(at.as_vec2() - from));
            if sides
                .iter()
                .zip(owns)
                .all(|(&side, owns)| side > 0.0 || (side == 0.0 && owns))
            {
                visit(at, Vec3::from(sides) / area.abs());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_halves_of_a_square_cover_each_of_its_pixels_once() {
        let [a, b, c, d] = [[1.0, 1.0], [5.0, 1.0], [1.0, 5.0], [5.0, 5.0]].map(Vec2::from);
        let mut visited = Vec::new();
        for half in [[a, b, c], [b, c, d]] {
            fill(half, UVec2::splat(8), |at, _| visited.push([at.y, at.x]));
        }
        visited.sort_unstable();
        assert_eq!(
            visited,
            Vec::from_iter((1..5).flat_map(|y| (1..5).map(move |x| [y, x])))
        );
    }
}
