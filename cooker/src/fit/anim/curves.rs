//! Fits evenly spaced keys to a sampled curve, and interpolates them as the runtime does.

use glam::{Mat3A, Quat, Vec4};

use crate::encode::tracks::{factor, segments};
use crate::fit::fixed;

/// Where each moment that is looked at falls among the keys of one rate.
pub struct Grid {
    pub rate: u8,
    pub keys: usize,
    /// The key before, and how far it is to the next.
    pub places: Vec<(usize, f32)>,
    /// The normal equations' tridiagonal matrix, factored: the reciprocal of each pivot, and each
    /// key's coupling to the next.
    pivots: Vec<(f32, f32)>,
}

impl Grid {
    /// There must be a few phases for each interval.
    pub fn new(intervals: u16, rate: u8, phases: &[u16]) -> Self {
        let last = usize::from(segments(intervals, rate)) - 1;
        let pace = f64::from(factor(intervals, rate)) / 32768.0;
        // The decoder rounds time down to 256ths of an interval, and then of a segment. Keys that
        // are fitted to its mean lag are half as far out as the worst.
        let lag = if rate == 0 { 0.5 } else { 0.5 * pace + 0.5 } / 256.0;
        let place = |&phase: &u16| {
            let at = f64::from(phase) / f64::from(u16::MAX) * f64::from(intervals) * pace;
            let at = (at - lag).max(0.0);
            let key = last.min(at as usize);
            (key, (at - key as f64).min(1.0) as f32)
        };
        let places: Vec<_> = phases.iter().map(place).collect();
        let mut pivots = vec![(1e-6, 0.0); last + 2];
        for &(key, t) in &places {
            pivots[key].0 += (1.0 - t) * (1.0 - t);
            pivots[key].1 += (1.0 - t) * t;
            pivots[key + 1].0 += t * t;
        }
        let mut carried = 0.0;
        for (pivot, coupling) in &mut pivots {
            *pivot = (*pivot - carried).recip();
            carried = *coupling * *coupling * *pivot;
        }
        Self {
            rate,
            keys: last + 2,
            places,
            pivots,
        }
    }

    /// The keys whose blends are nearest to the values, by least squares. Such keys lie outside
    /// the curve's bends, and miss it by half as much as keys on it would.
    pub fn fit(&self, values: &[Vec4]) -> Vec<Vec4> {
        let mut keys = vec![Vec4::ZERO; self.keys];
        for (&(key, t), &value) in self.places.iter().zip(values) {
            keys[key] += value * (1.0 - t);
            keys[key + 1] += value * t;
        }
        for key in 1..self.keys {
            let (pivot, coupling) = self.pivots[key - 1];
            let before = keys[key - 1];
            keys[key] -= before * (pivot * coupling);
        }
        let mut next = Vec4::ZERO;
        for (key, &(pivot, coupling)) in keys.iter_mut().zip(&self.pivots).rev() {
            *key = (*key - next * coupling) * pivot;
            next = *key;
        }
        keys
    }

    /// The first check that comes after a key.
    pub fn first_check(&self, key: usize) -> usize {
        self.places.partition_point(|place| place.0 < key)
    }

    #[inline(always)]
    pub fn sample(&self, keys: &[Vec4], check: usize) -> Vec4 {
        let (key, t) = self.places[check];
        keys[key] + (keys[key + 1] - keys[key]) * t
    }
}

/// The decoder's matrix for a blend of quaternions, which it only roughly renormalises.
#[inline(always)]
pub fn decoded_rotation(q: Vec4) -> Mat3A {
    let short = 1.0 - q.length_squared();
    Mat3A::from_quat(Quat::from_vec4(q * (1.0 + short * (0.5 + short * 0.375))))
}

/// [`decoded_rotation`] with the decoder's own rounding. That shrinks each bone a little, which
/// adds up along a limb unless the children's translations make up for it.
pub fn exactly_decoded_rotation(q: Vec4) -> Mat3A {
    let rotation = hmd8::hma1::rotation_matrix((q * 4096.0).floor().as_ivec4().into());
    fixed::affine(&hmd8::BoneTransform {
        rotation,
        translation: [0; 3],
    })
    .matrix3
}
