//! The small encodings of rotations and positions.

use glam::{Quat, Vec3};
use half::f16;

use crate::import::error::Result;
use crate::import::input::{Input, Record};

const WHAT: &str = "animation data";

/// Reads packed values one after another.
pub struct Values<'a> {
    pub input: &'a Input,
    pub at: usize,
}

impl Values<'_> {
    pub fn take<T: Record + Copy>(&mut self) -> Result<T> {
        let value = *self.input.read::<T>(self.at, WHAT)?;
        self.at += T::SIZE;
        Ok(value)
    }

    pub fn quat48(&mut self) -> Result<Quat> {
        let [x, y, z] = self.take::<[u16; 3]>()?;
        let xyz = Vec3::new(
            f32::from(x) / 32768.0,
            f32::from(y) / 32768.0,
            f32::from(z & 0x7FFF) / 16384.0,
        ) - 1.0;
        Ok(complete(xyz, z >> 15 != 0))
    }

    pub fn quat64(&mut self) -> Result<Quat> {
        let bits = self.take::<u64>()?;
        let field = |shift: u32| (((bits >> shift) & 0x1F_FFFF) as f32 - 1_048_576.0) / 1_048_576.5;
        Ok(complete(
            Vec3::new(field(0), field(21), field(42)),
            bits >> 63 != 0,
        ))
    }

    /// The three smallest components, starting at one that two spare bits name.
    pub fn quat48_smallest(&mut self) -> Result<Quat> {
        let words = self.take::<[u16; 3]>()?;
        let stored = words.map(|word| (f32::from(word & 0x7FFF) - 16384.0) / 23168.0);
        let mut components = complete(stored.into(), words[2] >> 15 != 0).to_array();
        components.rotate_right(usize::from(2 * (words[0] >> 15) + (words[1] >> 15)));
        Ok(Quat::from_array(components))
    }

    pub fn half_vector(&mut self) -> Result<Vec3> {
        Ok(self
            .take::<[u16; 3]>()?
            .map(|bits| f16::from_bits(bits).to_f32())
            .into())
    }

    pub fn vector(&mut self) -> Result<Vec3> {
        Ok(self.take::<[f32; 3]>()?.into())
    }
}

fn complete(xyz: Vec3, negative: bool) -> Quat {
    let w = (1.0 - xyz.length_squared()).max(0.0).sqrt();
    Quat::from_vec4(xyz.extend(if negative { -w } else { w })).normalize()
}
