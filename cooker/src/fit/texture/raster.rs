//! Which texels a triangle touches. Whole coordinates are texel centres, as they are on the GPU.

use glam::Vec2;

/// A texel is touched if the triangle comes this near its centre on both axes: half a texel, and
/// a little for the rounding of the GPU's slopes.
const REACH: f32 = 0.55;

/// Each touched row, with its first and last touched column.
pub fn spans(corners: [Vec2; 3]) -> impl Iterator<Item = (i32, i32, i32)> {
    let [a, b, c] = corners;
    let (top, bottom) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
    ((top - REACH).ceil() as i32..=(bottom + REACH).floor() as i32).filter_map(move |row| {
        let (above, below) = (row as f32 - REACH, row as f32 + REACH);
        let (mut left, mut right) = (f32::MAX, f32::MIN);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if from.y.max(to.y) < above || from.y.min(to.y) > below {
                continue;
            }
            for end in [from, to] {
                let y = end.y.clamp(above, below);
                let along = (y - from.y) / (to.y - from.y);
                let x = if y == end.y {
                    end.x
                } else {
                    from.x + (to.x - from.x) * along
                };
                (left, right) = (left.min(x), right.max(x));
            }
        }
        (left <= right).then(|| {
            (
                row,
                (left - REACH).ceil() as i32,
                (right + REACH).floor() as i32,
            )
        })
    })
}
