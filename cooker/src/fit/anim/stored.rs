//! Converts the chosen candidates into the tracks that are stored.

use glam::{Vec3A, Vec4};

use super::candidate::Candidate;
use super::widths::{BIND, NARROW_STEP, QUARTER, WIDE_STEP};
use crate::cooked::{RotationTrack, TranslationTrack};
use crate::fit::fixed;

/// The translation that a joint has when its clip stores none.
pub fn bind(quarters: [i16; 3]) -> Candidate<'static> {
    Candidate {
        width: BIND,
        keys: vec![(fixed::vector(quarters) * QUARTER).extend(0.0)],
        grid: None,
    }
}

pub fn rotation_track(Candidate { width, keys, grid }: &Candidate) -> RotationTrack {
    let narrow = |key: &Vec4| -> [i8; 4] { (key / NARROW_STEP).as_i8vec4().into() };
    let wide = |key: &Vec4| -> [i16; 4] { (key / WIDE_STEP).as_i16vec4().into() };
    match (grid, width.step == WIDE_STEP) {
        (None, false) => RotationTrack::Constant(narrow(&keys[0])),
        (None, true) => RotationTrack::WideConstant(wide(&keys[0])),
        (Some(grid), false) => RotationTrack::Keyed {
            rate: grid.rate,
            keys: keys.iter().map(narrow).collect(),
        },
        (Some(grid), true) => RotationTrack::WideKeyed {
            rate: grid.rate,
            keys: keys.iter().map(wide).collect(),
        },
    }
}

pub fn translation_track(Candidate { width, keys, grid }: &Candidate) -> TranslationTrack {
    let quarters = |key: &Vec4| fixed::units(Vec3A::from_vec4(key / QUARTER));
    match grid {
        None if *width == BIND => TranslationTrack::Bind,
        None => TranslationTrack::Constant(quarters(&keys[0])),
        Some(grid) => TranslationTrack::Keyed {
            rate: grid.rate,
            keys: keys.iter().map(quarters).collect(),
        },
    }
}
