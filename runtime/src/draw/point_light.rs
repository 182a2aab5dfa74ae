//! Lights that have a place, such as a torch or a muzzle flash.

use super::{Light, Lighting, Rgb};
use crate::math::scalar::{fraction, mul};
use crate::math::{Fixed, Vec3};

/// A light at a place in the world. At distance `d` it gives `colour * (1 - (d / range)^2)`.
///
/// [`Lighting::with_point_light`] shines it on a model, and [`Scenery`](crate::Scenery) takes a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointLight {
    /// Where it is.
    pub position: Vec3,
    /// The distance at which it has faded to nothing.
    pub range: Fixed,
    /// What it adds to a face that is right beside it.
    pub colour: Rgb,
}

impl PointLight {
    /// A light of `colour` that reaches `range` inches from `position`.
    pub const fn new(position: Vec3, range: Fixed, colour: Rgb) -> Self {
        Self {
            position,
            range,
            colour,
        }
    }
}

impl Lighting {
    /// This lighting as a model at `centre` gets it, with `light` added.
    ///
    /// The GTE has three lights. So the dimmest of the four shines from no direction: a quarter of it,
    /// which is its mean over a sphere, joins the ambient colour.
    #[must_use]
    pub fn with_point_light(mut self, light: &PointLight, centre: Vec3) -> Self {
        let (offset, range) = (light.position - centre, light.range.to_bits().max(0) as u32);
        let [x, y, z] = offset.to_bits().map(i32::unsigned_abs);
        if x >= range || y >= range || z >= range {
            return self;
        }
        let distance = offset.length().to_bits() as u32;
        let part = fraction(distance.min(range), range) as i32 >> 4;
        let strength = 4096 - (mul(part, part) >> 12);
        let dimmed = |channel: u8| (mul(channel.into(), strength) >> 12) as u8;
        let Rgb { r, g, b } = light.colour;
        let mut spare = Light::new(offset, Rgb::new(dimmed(r), dimmed(g), dimmed(b)));

        let brightness = |light: &Light| {
            let Rgb { r, g, b } = light.colour;
            u32::from(r) + u32::from(g) + u32::from(b)
        };
        let dimmest = self.lights.iter_mut().min_by_key(|light| brightness(light));
        if let Some(dimmest) = dimmest.filter(|own| brightness(own) < brightness(&spare)) {
            core::mem::swap(dimmest, &mut spare);
        }
        let Rgb { r, g, b } = self.ambient;
        self.ambient = Rgb::new(
            r.saturating_add(spare.colour.r / 4),
            g.saturating_add(spare.colour.g / 4),
            b.saturating_add(spare.colour.b / 4),
        );
        self
    }
}
