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
    /// Along U and V.
    pub wrap: [Wrap; 2],
    pub alpha: Alpha,
    pub two_sided: bool,
    pub unlit: bool,
    pub motion: Option<TextureMotion>,
}

/// How an image slides over its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextureMotion {
    /// What is added to UVs each second.
    Scroll(glam::Vec2),
    /// By the clips' tracks for the one mesh that uses it.
    Keys,
    /// It is a picture of a ball, and is mapped by the normal as the camera sees it.
    Chrome,
}

/// What an image shows outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    #[default]
    Repeat,
    /// Every other repeat is mirrored.
    Mirror,
    /// The edge goes on for ever.
    Clamp,
}

impl Wrap {
    /// The coordinate from 0 to 1 that shows at this one.
    pub fn apply(self, coordinate: f32) -> f32 {
        match self {
            Self::Repeat => coordinate - coordinate.floor(),
            Self::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp => coordinate.clamp(0.0, 1.0),
        }
    }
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
