//! The smallest models that use each part of a format, for tests and as seeds for fuzzing.

pub mod fbx;
pub mod gltf;
pub mod goldsrc;
pub mod scn;
pub mod source;

use image::{Rgba, RgbaImage};

/// Each texel differs, and the last is clear.
pub fn swatch() -> RgbaImage {
    RgbaImage::from_fn(2, 2, |x, y| {
        Rgba([
            x as u8 * 255,
            y as u8 * 255,
            51,
            if x + y == 2 { 0 } else { 255 },
        ])
    })
}
