//! A bell of falling water, whose texture scrolls.

use std::f32::consts::TAU;

use glam::Vec3;
use image::{Rgba, RgbaImage};

use crate::{Files, shapes};

/// The model and its material. The water falls half a repeat each second.
pub fn files() -> Files {
    let bell = shapes::surface(0, [12, 4], |at| {
        let (sine, cosine) = (-at.x * TAU).sin_cos();
        let radius = 3.0 + 16.0 * at.y.max(0.0).sqrt();
        Vec3::new(radius * cosine, radius * sine, 48.0 * (1.0 - at.y))
    });
    let water = RgbaImage::from_fn(32, 32, |x, y| match (y + (x % 8).abs_diff(4)) % 32 {
        0..4 => Rgba([235, 245, 255, 255]),
        depth => Rgba([30, 190 - 4 * depth as u8, 230, 255]),
    });
    let mut files = shapes::textured(shapes::prop("fountain", vec![bell]), &[water]);
    for (_, text) in files.iter_mut().filter(|(path, _)| path.ends_with(".vmt")) {
        text.truncate(text.iter().rposition(|&byte| byte == b'}').unwrap_or(0));
        text.extend(SCROLLS.bytes());
    }
    files
}

const SCROLLS: &str = " Proxies { TextureScroll {
    textureScrollVar $baseTextureTransform textureScrollRate 0.5 textureScrollAngle -90 } } }";
