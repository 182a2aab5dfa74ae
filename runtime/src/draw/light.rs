//! Lights, tint and fog, all folded into the GTE's colour matrix so that they cost a face nothing.

use crate::gte::{Gte, Matrix, reg};
use crate::math::{Fixed, Rotation, Vec3, fraction};

/// A colour that multiplies a texture, as on the GPU: 128 leaves it as it is and 255 doubles it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Rgb {
    pub r: u8,
    pub g: u8,
    pub b: u8,
}

impl Rgb {
    /// No light.
    pub const BLACK: Self = Self::grey(0);
    /// Leaves a texture as it is.
    pub const NEUTRAL: Self = Self::grey(128);

    /// The colour (`r`, `g`, `b`).
    pub const fn new(r: u8, g: u8, b: u8) -> Self {
        Self { r, g, b }
    }

    /// The same in each channel.
    pub const fn grey(level: u8) -> Self {
        Self::new(level, level, level)
    }

    #[inline(always)]
    fn channel(self, index: usize) -> u32 {
        [self.r, self.g, self.b][index].into()
    }
}

/// A distant light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Light {
    /// Q12 and of unit length.
    towards: [i16; 3],
    /// What it adds to a face that is turned full to it.
    pub colour: Rgb,
}

impl Light {
    /// Adds nothing.
    pub const OFF: Self = Self {
        towards: [0; 3],
        colour: Rgb::BLACK,
    };

    /// A light that lies in the world direction `towards`, which may have any length.
    pub fn new(towards: Vec3, colour: Rgb) -> Self {
        Self {
            towards: towards.normalized().to_bits().map(|c| c as i16),
            colour,
        }
    }

    /// The unit direction in which it lies.
    pub fn towards(&self) -> Vec3 {
        Vec3::from_bits(self.towards.map(i32::from))
    }
}

/// The GTE's three lights, and the light that falls on everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lighting {
    /// What a face gets from no direction.
    pub ambient: Rgb,
    /// What faces get from three directions.
    pub lights: [Light; 3],
}

impl Lighting {
    /// Use [`Light::OFF`] for lights that are not needed.
    pub const fn new(ambient: Rgb, lights: [Light; 3]) -> Self {
        Self { ambient, lights }
    }

    /// A warm light from above, a cool one from behind, and a faint one from below, for a world
    /// whose +Y is up.
    pub const DAYLIGHT: Self = Self {
        ambient: Rgb::new(66, 66, 72),
        lights: [
            Light {
                towards: [2731, 2731, 1365],
                colour: Rgb::new(76, 72, 62),
            },
            Light {
                towards: [-2731, 1365, -2731],
                colour: Rgb::new(48, 54, 66),
            },
            Light {
                towards: [-1365, -2731, 2731],
                colour: Rgb::new(24, 22, 20),
            },
        ],
    };

    /// One light's direction in each row.
    #[inline]
    pub(crate) fn directions(&self) -> Rotation {
        let [a, b, c] = &self.lights;
        Rotation([a.towards, b.towards, c.towards])
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self::DAYLIGHT
    }
}

/// Fades each model as a whole by the distance of its centre.
///
/// The GPU can only multiply a texture, so black fog hides a model entirely and any other tints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fog {
    /// The distance at which it begins.
    pub start: Fixed,
    /// The distance at which only `colour` is left.
    pub end: Fixed,
    /// What the lights give way to.
    pub colour: Rgb,
}

impl Fog {
    /// From none at `start` to nothing but `colour` at `end`.
    pub const fn new(start: Fixed, end: Fixed, colour: Rgb) -> Self {
        Self { start, end, colour }
    }
}

/// What an instance's tint and fog do to each channel: `channel * gain / 32768 + haze / 256`.
#[derive(Clone, Copy)]
pub(crate) struct Filter {
    gain: [u32; 3],
    haze: [u32; 3],
}

impl Filter {
    #[inline]
    pub fn new(tint: Rgb, fog: Option<&Fog>, distance: Fixed) -> Self {
        let (density, colour) = match fog {
            Some(fog) if distance >= fog.end => (256, fog.colour),
            Some(fog) if distance > fog.start => {
                let span = |to: Fixed| to.to_bits().abs_diff(fog.start.to_bits());
                (fraction(span(distance), span(fog.end)) >> 8, fog.colour)
            }
            _ => (0, Rgb::BLACK),
        };
        Self {
            gain: core::array::from_fn(|i| tint.channel(i) * (256 - density)),
            haze: core::array::from_fn(|i| colour.channel(i) * density),
        }
    }

    /// The 24-bit colour of an unlit face.
    #[inline]
    pub fn unlit(&self) -> u32 {
        (0..3)
            .map(|i| ((self.gain[i] + self.haze[i]) >> 8) << (8 * i))
            .sum()
    }

    #[inline]
    pub fn load(&self, gte: &mut Gte, lighting: &Lighting) {
        // The GTE counts 16 to a colour step. Normals are 8 times unit length, so 2 for the lights.
        let mut colours = Matrix::default();
        let mut ambient = [0; 3];
        for (i, row) in colours.rows.iter_mut().enumerate() {
            for (element, light) in row.iter_mut().zip(&lighting.lights) {
                *element = ((light.colour.channel(i) * self.gain[i]) >> 14) as i16;
            }
            ambient[i] = ((lighting.ambient.channel(i) * self.gain[i]) >> 11) + (self.haze[i] >> 4);
        }
        gte.set_matrix::<{ reg::COLOUR }>(&colours);
        gte.write_three::<{ reg::AMBIENT }>(ambient);
    }
}
