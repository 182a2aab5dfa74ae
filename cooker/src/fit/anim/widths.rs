//! The bit widths in which HMA1 can store keys, and the values that each can hold.

use glam::Vec4;
use hmd8::format::tracks::{RotationHead, TranslationHead};

pub const NARROW_STEP: f32 = 1.0 / 128.0;
pub const WIDE_STEP: f32 = 1.0 / 2048.0;
pub const QUARTER: f32 = 0.25;
const ROTATION_HEAD: usize = size_of::<RotationHead>();
const TRANSLATION_HEAD: usize = size_of::<TranslationHead>();

/// The decoder restores a quaternion's length, so one of these may round to a truer turn.
const LENGTHS: [f32; 7] = [1.0, 0.997, 1.003, 0.994, 1.006, 0.991, 0.988];
/// Keys that are spread this much wider than their bits reach may still do, if clamped.
const MOST_SQUEEZE: f32 = 1.3;

/// How keys are rounded, and what they then take.
#[derive(Clone, Copy, PartialEq)]
pub struct Width {
    head_bytes: usize,
    key_bytes: usize,
    /// The difference between neighbouring values of a component.
    pub step: f32,
    /// The difference between its least and its greatest within one track.
    span: f32,
}

const fn width(head_bytes: usize, key_bytes: usize, step: f32, bits: u32) -> Width {
    Width {
        head_bytes,
        key_bytes,
        step,
        span: ((1 << bits) - 1) as f32 * step,
    }
}

pub const CONSTANT_ROTATIONS: [Width; 2] =
    [width(0, 4, NARROW_STEP, 8), width(0, 6, WIDE_STEP, 12)];
pub const ROTATIONS: [Width; 4] = [
    width(ROTATION_HEAD, 2, NARROW_STEP, 4),
    width(ROTATION_HEAD, 3, NARROW_STEP, 6),
    width(ROTATION_HEAD, 4, NARROW_STEP, 8),
    width(0, 6, WIDE_STEP, 12),
];
pub const BIND: Width = width(0, 0, QUARTER, 0);
pub const CONSTANT_TRANSLATION: Width = width(0, 6, QUARTER, 16);
pub const TRANSLATIONS: [Width; 4] = [
    width(TRANSLATION_HEAD, 2, QUARTER, 5),
    width(TRANSLATION_HEAD, 3, QUARTER, 8),
    width(TRANSLATION_HEAD, 4, QUARTER, 10),
    width(TRANSLATION_HEAD, 6, QUARTER, 16),
];

impl Width {
    pub fn bytes(self, keys: usize) -> usize {
        self.head_bytes + self.key_bytes * keys
    }
}

/// The values that the keys of one track can take.
pub struct Lattice {
    pub step: f32,
    min: Vec4,
    max: Vec4,
    /// How widely the keys are spread, over how widely they may be.
    squeeze: f32,
}

impl Lattice {
    pub fn around(keys: &[Vec4], Width { step, span, .. }: Width, is_rotation: bool) -> Self {
        let (min, max) = range(keys);
        let limit = if is_rotation { 1.0 } else { 32768.0 * QUARTER };
        let least = ((min.midpoint(max) - span / 2.0) / step).round() * step;
        let least = least
            .min(Vec4::splat(limit - step - span))
            .max(Vec4::splat(-limit));
        Self {
            step,
            // A loop may end on its first key negated.
            min: least.max(Vec4::splat(step - limit)),
            max: least + span,
            squeeze: (max - min).max_element() / span,
        }
    }

    pub fn has_room(&self) -> bool {
        self.squeeze < 0.9
    }

    pub fn is_cramped(&self) -> bool {
        self.squeeze > MOST_SQUEEZE
    }

    pub fn nearest(&self, key: Vec4) -> Vec4 {
        let round = |key: Vec4| {
            // Adding this leaves a float no fraction, and is much faster than `round`.
            const WHOLE: f32 = 12_582_912.0;
            ((key.max(self.min).min(self.max) * self.step.recip() + WHOLE) - WHOLE) * self.step
        };
        if self.step != NARROW_STEP {
            return round(key);
        }
        let mut best = (f32::MAX, round(key));
        for length in LENGTHS {
            let tried = round(key * length);
            let aside = (tried - key * key.dot(tried)).length_squared();
            if aside < best.0 {
                best = (aside, tried);
            }
        }
        best.1
    }
}

/// The least and the greatest of each component.
pub fn range(values: &[Vec4]) -> (Vec4, Vec4) {
    let widen = |(min, max): (Vec4, Vec4), &value| (min.min(value), max.max(value));
    values.iter().fold((Vec4::MAX, Vec4::MIN), widen)
}
