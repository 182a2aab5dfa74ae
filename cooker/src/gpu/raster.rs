//! Fills a triangle.

use glam::{UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};

/// Visits each whole-numbered point of a triangle that is below `size`, with its barycentric
/// weights. As on the GPU, points on the right and bottom edges are left to the neighbours.
pub fn fill([a, b, c]: [Vec2; 3], size: UVec2, mut visit: impl FnMut(UVec2, Vec3)) {
    let area = (b - a).perp_dot(c - a);
    if area == 0.0 || !area.is_finite() {
        return;
    }
    let first = a.min(b).min(c).ceil().max(Vec2::ZERO).as_uvec2();
    let end = (a.max(b).max(c) + 1.0).as_uvec2().min(size);
    if first.x >= end.x || first.y >= end.y {
        return;
    }
    // The three edges side by side.
    let (from_x, from_y) = (Vec3A::new(b.x, c.x, a.x), Vec3A::new(b.y, c.y, a.y));
    let along_x = (from_x.yzx() - from_x) * area.signum();
    let along_y = (from_y.yzx() - from_y) * area.signum();
    let zero = Vec3A::ZERO;
    let owns = along_y.cmplt(zero) | (along_y.cmpeq(zero) & along_x.cmpgt(zero));
    for y in first.y..end.y {
        let row = along_x * (y as f32 - from_y);
        for x in first.x..end.x {
            let sides = row - along_y * (x as f32 - from_x);
            if (sides.cmpgt(zero) | (sides.cmpeq(zero) & owns)).all() {
                visit(UVec2::new(x, y), (sides / area.abs()).into());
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
