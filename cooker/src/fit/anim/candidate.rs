//! The ways to store one track, and the search for the smallest that will do.

use glam::Vec4;

use super::curves::Grid;
use crate::cooked::RotationTrack;
use crate::encode::tracks::rotation_bytes;

/// One way to store a track, and the decoded keys that it has.
pub struct Candidate<'g, T> {
    pub track: T,
    pub bytes: usize,
    pub keys: Vec<Vec4>,
    pub grid: Option<&'g Grid>,
}

impl<T> Candidate<'_, T> {
    pub fn at(&self, check: usize) -> Vec4 {
        self.grid
            .map_or(self.keys[0], |grid| grid.sample(&self.keys, check))
    }
}

/// The smallest candidate whose `miss` is never above 1, and true; or, if there is none, the
/// smallest that is nearly as good as any. `grids` run from coarse to fine.
pub fn cheapest<'g, T>(
    checks: usize,
    steady: Vec<Candidate<'g, T>>,
    grids: &'g [Grid],
    keyed: impl Fn(&'g Grid) -> Vec<Candidate<'g, T>>,
    miss: impl Fn(Vec4, usize) -> f32,
) -> (Candidate<'g, T>, bool) {
    let checks = 0..checks;
    // Where one candidate failed, the next is likely to.
    let mut hardest = 0;
    let mut passes = |candidate: &Candidate<T>, limit: f32| {
        let mut order = std::iter::once(hardest).chain(checks.clone());
        let failure = order.find(|&check| miss(candidate.at(check), check) > limit);
        hardest = failure.unwrap_or(hardest);
        failure.is_none()
    };
    let mut best: Option<Candidate<T>> = None;
    let mut failed = Vec::new();
    let (mut offers, mut finer) = (steady, grids.iter());
    loop {
        for offer in offers {
            if best.as_ref().is_none_or(|best| offer.bytes < best.bytes) {
                if passes(&offer, 1.0) {
                    best = Some(offer)
                } else {
                    failed.push(offer)
                }
            }
        }
        let could_win = |grid: &&Grid| {
            best.as_ref()
                .is_none_or(|best| 6 + 2 * grid.keys < best.bytes)
        };
        let Some(grid) = finer.next().filter(could_win) else {
            break;
        };
        offers = keyed(grid);
    }
    if let Some(best) = best {
        return (best, true);
    }
    let finest = failed.swap_remove(failed.len() - 1);
    let floor = checks
        .clone()
        .map(|check| miss(finest.at(check), check))
        .fold(0.0, f32::max);
    failed.sort_by_key(|candidate| candidate.bytes);
    (
        failed
            .into_iter()
            .find(|candidate| passes(candidate, floor * 1.05))
            .unwrap_or(finest),
        false,
    )
}

/// The narrow and the wide track with these keys.
pub fn both_widths<'g>(keys: &[Vec4], grid: Option<&'g Grid>) -> Vec<Candidate<'g, RotationTrack>> {
    let rounded = |one: f32| -> Vec<Vec4> {
        let limit = Vec4::splat(one - 1.0);
        keys.iter()
            .map(|key| {
                (key.normalize_or(Vec4::W) * one)
                    .round()
                    .clamp(-limit, limit)
            })
            .collect()
    };
    let candidate = |track: RotationTrack, keys: Vec<Vec4>, one: f32| Candidate {
        bytes: rotation_bytes(&track),
        track,
        keys: keys.into_iter().map(|key| key / one).collect(),
        grid,
    };
    let (narrow, wide) = (rounded(128.0), rounded(2048.0));
    let bytes: Vec<[i8; 4]> = narrow.iter().map(|key| key.as_i8vec4().into()).collect();
    let shorts: Vec<[i16; 4]> = wide.iter().map(|key| key.as_i16vec4().into()).collect();
    let (narrow_track, wide_track) = match grid {
        Some(&Grid { rate, .. }) => (
            RotationTrack::Keyed { rate, keys: bytes },
            RotationTrack::WideKeyed { rate, keys: shorts },
        ),
        None => (
            RotationTrack::Constant(bytes[0]),
            RotationTrack::WideConstant(shorts[0]),
        ),
    };
    vec![
        candidate(narrow_track, narrow, 128.0),
        candidate(wide_track, wide, 2048.0),
    ]
}
