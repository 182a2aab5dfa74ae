//! Fog and point lights for single corners, on colours that are packed as the GPU takes them.

use super::SeenScenery;
use crate::draw::{Fog, PointLight, Rgb};
use crate::math::scalar::{divide, mul, mul_wide, narrow};

const RED_AND_BLUE: u32 = 0xFF_00FF;
const GREEN: u32 = 0x00_FF00;

/// From `from` towards `to` by `weight` 256ths.
#[inline(always)]
pub(super) fn mix(from: u32, to: u32, weight: u32) -> u32 {
    // A channel that goes below zero borrows from the next, and adding `from` pays that back.
    let channels = |mask: u32| {
        let moved = mul(weight as i32, (to & mask).wrapping_sub(from & mask) as i32);
        ((from & mask) << 8).wrapping_add(moved as u32) >> 8 & mask
    };
    channels(RED_AND_BLUE) | channels(GREEN)
}

/// The sum, with each channel stopping at 255.
#[inline(always)]
pub(super) fn add(a: u32, b: u32) -> u32 {
    let carries = halfway(a, b) & 0x80_8080;
    let full = (carries << 1) - (carries >> 7);
    (a + b - (carries << 1)) | full
}

/// `colour` times a tint, in which 128 changes nothing.
#[inline(always)]
pub(super) fn tinted(colour: u32, tint: Rgb) -> u32 {
    if tint == Rgb::NEUTRAL {
        return colour & 0xFF_FFFF;
    }
    let channel = |at: u32, gain: u8| {
        ((mul(gain.into(), (colour >> at & 0xFF) as i32) >> 7).min(255) as u32) << at
    };
    channel(0, tint.r) | channel(8, tint.g) | channel(16, tint.b)
}

/// The mean of each byte, rounded down.
#[inline(always)]
pub(super) fn halfway(a: u32, b: u32) -> u32 {
    (a & b) + ((a ^ b) >> 1 & 0x7F7F_7F7F)
}

/// Fog by depth in view units.
pub(super) struct DepthFog {
    pub start: i32,
    length: i32,
    /// 2^24 over the length.
    rate: i32,
    colour: u32,
}

impl DepthFog {
    pub fn new(fog: Option<&Fog>, unit: i32) -> Self {
        let Some(fog) = fog else {
            return Self {
                start: i32::MAX,
                length: 1,
                rate: 0,
                colour: 0,
            };
        };
        let end = fog.end.to_bits() >> unit;
        let start = (fog.start.to_bits() >> unit).min(end - 1);
        let length = end.saturating_sub(start);
        Self {
            start,
            length,
            rate: divide(1 << 24, length as u32) as i32,
            colour: fog.colour.word(),
        }
    }

    #[inline(always)]
    pub fn apply(&self, colour: u32, depth: i32) -> u32 {
        match depth.saturating_sub(self.start) {
            ..=0 => colour,
            within if within >= self.length => self.colour,
            within => mix(colour, self.colour, mul(within, self.rate) as u32 >> 16),
        }
    }
}

/// A point light in view units.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Lamp {
    position: [i32; 3],
    /// Its range along each axis, since a projection can stretch x.
    reach: [i32; 3],
    /// 2^24 over each of those.
    rate: [i32; 3],
    colour: u32,
}

impl Lamp {
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn new(light: &PointLight, seen: &SeenScenery) -> Self {
        let camera = &seen.renderer.camera;
        let stretch = camera.projection.stretch.to_bits().clamp(0, 8192).into();
        let in_view = |[x, y, z]: [i32; 3]| {
            [narrow(mul_wide(stretch, x) >> 12), y, z].map(|bits| bits >> seen.unit)
        };
        let reach = in_view([light.range.to_bits().max(0); 3]);
        Self {
            position: in_view(camera.to_view(light.position).to_bits()),
            reach,
            rate: reach.map(|reach| divide(1 << 24, reach.max(1) as u32) as i32),
            colour: light.colour.word(),
        }
    }

    #[inline(always)]
    pub fn reaches_depth(&self, depth: i32) -> bool {
        depth.abs_diff(self.position[2]) < self.reach[2] as u32
    }

    /// What it adds at a place in view space.
    #[inline(always)]
    pub fn glow(&self, place: &[i32; 3]) -> u32 {
        let mut fall = 0;
        for (axis, &at) in place.iter().enumerate() {
            let apart = at.abs_diff(self.position[axis]);
            if apart >= self.reach[axis] as u32 {
                return 0;
            }
            let part = mul(apart as i32, self.rate[axis]) >> 16;
            fall += mul(part, part);
        }
        mix(0, self.colour, (256 - (fall >> 8)).max(0) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_colours_work_channel_by_channel() {
        let colours = [0, 0xFF_FFFF, 0x80_7F81, 0x01_FF00, 0xC8_0537, 0x7F_80FF];
        for (a, b) in colours.iter().flat_map(|&a| colours.map(|b| (a, b))) {
            let each = |f: &dyn Fn(u32, u32) -> u32| {
                let channels = [0, 8, 16].map(|at| f(a >> at & 255, b >> at & 255) << at);
                channels.iter().sum::<u32>()
            };
            assert_eq!(add(a, b), each(&|a, b| (a + b).min(255)));
            assert_eq!(halfway(a, b), each(&|a, b| (a + b) / 2));
            for weight in [0, 1, 100, 256] {
                let mixed = each(&|a, b| (a * (256 - weight) + b * weight) / 256);
                assert_eq!(mix(a, b, weight), mixed);
            }
        }
    }
}
