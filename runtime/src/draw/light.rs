//! Lights, tint and fog, all folded into the GTE's colour matrix so that they cost a face nothing.

use crate::gte::{Gte, pair, reg};
use crate::math::scalar::{fraction, mul};
use crate::math::{Fixed, Vec3, widen};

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
    pub(super) fn word(self) -> u32 {
        u32::from_le_bytes([self.r, self.g, self.b, 0])
    }

    #[inline(always)]
    fn channel(&self, index: usize) -> u32 {
        (*[&self.r, &self.g, &self.b][index]).into()
    }
}

/// A distant light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Light {
    /// Q12 and of unit length.
    pub(super) towards: [i16; 3],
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
            towards: towards.normalized().to_q12(),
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

    /// The GTE's matrix with one light's direction in each row.
    #[inline(always)]
    pub(super) fn directions(&self) -> [u32; 5] {
        let towards = |light: usize| widen(self.lights[light].towards);
        let [[a, b, c], [d, e, f], [g, h, i]] = [towards(0), towards(1), towards(2)];
        [pair(a, b), pair(c, d), pair(e, f), pair(g, h), i as u32]
    }

    /// Loads the colour matrix and the ambient colour as they are. The GTE counts 16 to a colour
    /// step. Normals are 8 times unit length, so it is 2 for the lights.
    #[inline(always)]
    fn load(&self, gte: &mut Gte) {
        let [a, b, c] = [
            self.lights[0].colour,
            self.lights[1].colour,
            self.lights[2].colour,
        ];
        let both = |low: u8, high: u8| u32::from(low) << 1 | u32::from(high) << 17;
        gte.write_five::<{ reg::COLOUR }>([
            both(a.r, b.r),
            both(c.r, a.g),
            both(b.g, c.g),
            both(a.b, b.b),
            both(c.b, 0),
        ]);
        let ambient = |channel| self.ambient.channel(channel) << 4;
        gte.write_three::<{ reg::AMBIENT }>([ambient(0), ambient(1), ambient(2)]);
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self::DAYLIGHT
    }
}

/// Fades each model as a whole by the distance of its centre, and
/// [scenery](crate::Renderer::draw_scenery) by that of each corner.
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

    /// How much of its colour there is at `distance`, in 256ths.
    #[inline(always)]
    fn density(&self, distance: Fixed) -> u32 {
        let span = |to: Fixed| to.to_bits().abs_diff(self.start.to_bits());
        if distance >= self.end {
            256
        } else if distance > self.start {
            fraction(span(distance), span(self.end)) >> 8
        } else {
            0
        }
    }
}

/// Loads the GTE's colours for an instance at `distance`, and returns the 24-bit colour of its
/// unlit faces.
#[inline(always)]
pub(super) fn load_colours(
    gte: &mut Gte,
    lighting: &Lighting,
    tint: &Rgb,
    fog: Option<&Fog>,
    distance: Fixed,
) -> u32 {
    if fog.is_some() || (tint.r ^ 128) | (tint.g ^ 128) | (tint.b ^ 128) != 0 {
        return load_filtered(gte, lighting, tint, fog, distance);
    }
    lighting.load(gte);
    0x80_8080
}

/// Tint and fog make each channel `channel * gain / 32768 + haze / 256`.
#[inline(never)]
fn load_filtered(
    gte: &mut Gte,
    lighting: &Lighting,
    tint: &Rgb,
    fog: Option<&Fog>,
    distance: Fixed,
) -> u32 {
    let (density, fog) = fog.map_or((0, Rgb::BLACK), |fog| (fog.density(distance), fog.colour));
    let (mut colours, mut ambient, mut unlit) = (crate::gte::Matrix::default(), [0; 3], 0);
    for (i, (row, ambient)) in colours.rows.iter_mut().zip(&mut ambient).enumerate() {
        let times = |colour: &Rgb, factor: u32| mul(colour.channel(i) as i32, factor as i32) as u32;
        let (gain, haze) = (times(tint, 256 - density), times(&fog, density));
        for (element, light) in row.iter_mut().zip(&lighting.lights) {
            *element = (times(&light.colour, gain) >> 14) as i16;
        }
        *ambient = (times(&lighting.ambient, gain) >> 11) + (haze >> 4);
        unlit |= (gain + haze) >> 8 << (8 * i);
    }
    gte.set_matrix::<{ reg::COLOUR }>(&colours);
    gte.write_three::<{ reg::AMBIENT }>(ambient);
    unlit
}
