//! Samples a material's colour, in linear light.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec4};

use crate::scene::{Alpha, Material};

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    })
});

#[derive(Clone, Copy)]
pub struct MaterialSampler<'a>(pub &'a Material);

impl MaterialSampler<'_> {
    /// From linear light to sRGB, both from 0 to 1.
    pub fn encode(linear: f32) -> f32 {
        match linear.clamp(0.0, 1.0) {
            dark @ ..=0.003_130_8 => dark * 12.92,
            light => 1.055 * light.powf(1.0 / 2.4) - 0.055,
        }
    }

    /// In texels; zero without an image.
    #[inline]
    pub fn size(self) -> Vec2 {
        let size = |image: &Arc<image::RgbaImage>| glam::UVec2::from(image.dimensions()).as_vec2();
        self.0.image.as_ref().map_or(Vec2::ZERO, size)
    }

    /// With premultiplied alpha. `tint` is the vertex colour.
    pub fn at(self, uv: Vec2, tint: Vec4) -> Vec4 {
        let texel = self.0.image.as_ref().and_then(|image| {
            let wrapped = Vec2::new(self.0.wrap[0].apply(uv.x), self.0.wrap[1].apply(uv.y));
            let at = (wrapped * self.size()).min(self.size() - 1.0);
            let [r, g, b, a] = image.get_pixel_checked(at.x as u32, at.y as u32)?.0;
            let linear = |byte: u8| LINEAR[usize::from(byte)];
            Some(Vec4::new(
                linear(r),
                linear(g),
                linear(b),
                f32::from(a) / 255.0,
            ))
        });
        let colour = (texel.unwrap_or(Vec4::ONE) * self.0.colour * tint)
            .max(Vec4::ZERO)
            .min(Vec4::ONE);
        let alpha = match self.0.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Cutout(threshold) => f32::from(colour.w >= threshold),
            Alpha::Blend | Alpha::Additive => colour.w,
        };
        colour.with_w(1.0) * alpha
    }

    /// The mean over a box of UVs that is `extent` across.
    pub fn around(self, uv: Vec2, extent: Vec2, tint: Vec4) -> Vec4 {
        let taps = (extent * self.size() - 0.01)
            .ceil()
            .clamp(Vec2::ONE, Vec2::splat(3.0));
        if taps == Vec2::ONE {
            return self.at(uv, tint);
        }
        let mut sum = Vec4::ZERO;
        for y in 0..taps.y as u8 {
            for x in 0..taps.x as u8 {
                let offset = (Vec2::new(x.into(), y.into()) + 0.5) / taps - 0.5;
                sum += self.at(uv + offset * extent, tint);
            }
        }
        sum / taps.element_product()
    }

    pub fn looks_like(self, other: Self) -> bool {
        let look = |Self(material): Self| {
            let image = material.image.as_ref().map(Arc::as_ptr);
            (
                image,
                material.wrap,
                material.colour,
                material.alpha,
                material.unlit,
            )
        };
        look(self) == look(other)
    }
}
