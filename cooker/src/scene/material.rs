//! Materials: a colour, an image, and how they blend.

use std::sync::Arc;

use glam::Vec4;
use image::RgbaImage;

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// sRGB. Materials that use the same image share the allocation.
    pub image: Option<Arc<RgbaImage>>,
    /// Linear RGBA that multiplies the image, or stands alone without one.
    pub colour: Vec4,
    pub alpha: Alpha,
    pub two_sided: bool,
    pub unlit: bool,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing: it is often a gloss mask.
    Opaque,
    /// Texels below this value are holes.
    Cutout(f32),
    Blend,
    Additive,
}
