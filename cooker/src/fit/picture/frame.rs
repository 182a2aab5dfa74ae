//! Draws triangles with a depth buffer, keeping which is nearest at each pixel.

use glam::{UVec2, Vec2, Vec3};

use crate::gpu::raster;

/// A corner's place in the picture and its depth, if it can be drawn.
pub type Projected = Option<(Vec2, f32)>;

#[derive(Clone, Copy)]
pub struct Fragment {
    pub depth: f32,
    pub triangle: usize,
    pub weights: Vec3,
}

#[derive(Clone)]
pub struct Frame {
    pub side: usize,
    /// Row by row.
    pub pixels: Vec<Option<Fragment>>,
}

impl Frame {
    pub fn new(side: u16) -> Self {
        let side = usize::from(side);
        Self {
            side,
            pixels: vec![None; side * side],
        }
    }

    /// `is_solid` is asked at every pixel of the triangle, hidden or not, with its weights there.
    pub fn draw(
        &mut self,
        triangle: usize,
        corners: [Projected; 3],
        two_sided: bool,
        mut is_solid: impl FnMut(Vec3) -> bool,
    ) {
        let [Some(a), Some(b), Some(c)] = corners else {
            return;
        };
        if !two_sided && (b.0 - a.0).perp_dot(c.0 - a.0) < 0.0 {
            return;
        }
        let (size, depths) = (UVec2::splat(self.side as u32), Vec3::new(a.1, b.1, c.1));
        raster::fill([a.0, b.0, c.0], size, |at, weights| {
            let pixel = &mut self.pixels[at.y as usize * self.side + at.x as usize];
            let depth = depths.dot(weights);
            if is_solid(weights) && pixel.is_none_or(|nearest| depth < nearest.depth) {
                *pixel = Some(Fragment {
                    depth,
                    triangle,
                    weights,
                });
            }
        });
    }
}
