//! Searches the key rates and bit widths for the smallest track that keeps its error.

use std::cell::OnceCell;

use glam::Vec4;

use super::curves::Grid;
use super::widths::{Lattice, Width, range};

/// Keys whose squared error is this many times the limit are not worth mending.
const HOPELESS: f32 = 3.0;
/// How often the keys of one segment may be pulled, and the share of the limit that a pull aims at.
const MOST_PULLS: u8 = 12;
const PULL_TO: f32 = 0.85;

/// One joint's rotation or translation through a clip.
pub struct Curve<'a, M> {
    /// The best value at each check.
    pub values: &'a [Vec4],
    pub is_rotation: bool,
    pub loops: bool,
    /// The squared error of a value at a check, where 1 is all that is allowed.
    pub miss: M,
}

/// One way to store a curve, and the decoded keys that it has.
#[derive(Clone)]
pub struct Candidate<'g> {
    pub width: Width,
    pub keys: Vec<Vec4>,
    /// `None` for a constant.
    pub grid: Option<&'g Grid>,
}

/// What to do about a curve that no candidate follows closely enough.
#[derive(Clone, Copy, PartialEq)]
pub enum Shortfall {
    GiveUp,
    TakeNearest,
}

/// The candidates for a curve. Each list runs from the smallest.
pub struct CandidateSet<'g> {
    pub constants: Vec<Candidate<'g>>,
    pub grids: &'g [Grid],
    pub widths: &'static [Width],
}

impl Candidate<'_> {
    pub fn at(&self, check: usize) -> Vec4 {
        self.grid
            .map_or(self.keys[0], |grid| grid.sample(&self.keys, check))
    }

    pub fn bytes(&self) -> usize {
        self.width.bytes(self.keys.len())
    }
}

impl<M: Fn(Vec4, usize) -> f32> Curve<'_, M> {
    /// The constant in the middle of the curve.
    pub fn constant(&self, width: Width) -> Candidate<'static> {
        let (min, max) = range(self.values);
        self.rounded(&[self.tidy(min.midpoint(max))], width, None)
    }

    /// The smallest candidate that never misses by more than 1, and true; or the smallest that is
    /// nearly as good as any, and false.
    pub fn cheapest<'g>(
        &self,
        candidate_set: &CandidateSet<'g>,
        shortfall: Shortfall,
    ) -> Option<(Candidate<'g>, bool)> {
        if let Some(found) = self.cheapest_within(candidate_set, 1.0) {
            return Some((found, true));
        } else if shortfall == Shortfall::GiveUp {
            return None;
        }
        let finest = match candidate_set.grids.last() {
            Some(grid) => self.rounded(
                &self.least_squares(grid),
                *candidate_set.widths.last()?,
                Some(grid),
            ),
            None => candidate_set.constants.last()?.clone(),
        };
        let misses = (0..self.values.len()).map(|check| (self.miss)(finest.at(check), check));
        let floor = misses.fold(0.0, f32::max);
        Some((
            self.cheapest_within(candidate_set, floor * 1.05)
                .unwrap_or(finest),
            false,
        ))
    }

    fn cheapest_within<'g>(
        &self,
        candidate_set: &CandidateSet<'g>,
        limit: f32,
    ) -> Option<Candidate<'g>> {
        let checks = 0..self.values.len();
        let holds = |constant: &&Candidate| {
            let mut order = checks.clone().step_by(8).chain(checks.clone());
            order.all(|check| (self.miss)(constant.keys[0], check) <= limit)
        };
        if let Some(constant) = candidate_set.constants.iter().find(holds) {
            return Some(constant.clone());
        }

        let CandidateSet { grids, widths, .. } = *candidate_set;
        let mut keyed: Vec<(usize, Width)> = (0..grids.len())
            .flat_map(|grid| widths.iter().map(move |&width| (grid, width)))
            .collect();
        keyed.sort_by_key(|&(grid, width)| width.bytes(grids[grid].keys));
        let fits = vec![OnceCell::new(); grids.len()];
        // More bits of the same step do not help keys that all had room.
        let mut failed_steps = vec![f32::MAX; grids.len()];
        // Where one candidate failed, the next is likely to.
        let mut hardest = 0;
        for (index, width) in keyed {
            let grid = &grids[index];
            let fit = fits[index].get_or_init(|| self.least_squares(grid));
            if width.step >= failed_steps[index]
                || (self.miss)(grid.sample(fit, hardest), hardest) > limit * HOPELESS
            {
                continue;
            }
            let lattice = Lattice::around(fit, width, self.is_rotation);
            if lattice.is_cramped() {
                continue;
            }
            match self.mended(grid, fit, &lattice, limit) {
                Ok(keys) => {
                    return Some(Candidate {
                        width,
                        keys,
                        grid: Some(grid),
                    });
                }
                Err(check) => hardest = check,
            }
            if lattice.has_room() {
                failed_steps[index] = width.step;
            }
        }
        None
    }

    fn rounded<'g>(&self, keys: &[Vec4], width: Width, grid: Option<&'g Grid>) -> Candidate<'g> {
        let lattice = Lattice::around(keys, width, self.is_rotation);
        let keys = keys.iter().map(|&key| lattice.nearest(key)).collect();
        Candidate { width, keys, grid }
    }

    fn tidy(&self, key: Vec4) -> Vec4 {
        if self.is_rotation {
            key.normalize_or(Vec4::W)
        } else {
            key
        }
    }

    /// What a loop's key at one end is multiplied by at the other: a quaternion that has gone all
    /// the way round is negated.
    fn closing_sign(&self, keys: &[Vec4]) -> f32 {
        if self.is_rotation {
            keys[0].dot(keys[keys.len() - 1]).signum()
        } else {
            1.0
        }
    }

    fn least_squares(&self, grid: &Grid) -> Vec<Vec4> {
        let mut keys = grid.fit(self.values);
        let sign = self.closing_sign(&keys);
        if let ([first, .., last], true) = (&mut keys[..], self.loops) {
            *first = first.midpoint(*last * sign);
            *last = *first * sign;
        }
        keys.into_iter().map(|key| self.tidy(key)).collect()
    }

    /// Rounds the keys, and wherever they miss by more than `limit` pulls the two around that
    /// moment towards it. Least squares leaves its worst miss well above the least that the same
    /// number of keys can have. The error is the check that could not be met.
    fn mended(
        &self,
        grid: &Grid,
        fit: &[Vec4],
        lattice: &Lattice,
        limit: f32,
    ) -> Result<Vec<Vec4>, usize> {
        let (last, sign) = (fit.len() - 1, self.closing_sign(fit));
        let mut exact = fit.to_vec();
        // Most candidates fail early, so keys are rounded as they are reached.
        let mut keys = Vec::with_capacity(fit.len());
        let mut skin = vec![0; last];
        let mut check = 0;
        while let Some(&(key, t)) = grid.places.get(check) {
            while keys.len() < key + 2 {
                keys.push(lattice.nearest(exact[keys.len()]));
            }
            let value = grid.sample(&keys, check);
            let miss = (self.miss)(value, check) / limit;
            if miss <= 1.0 {
                check += 1;
                continue;
            }
            skin[key] += 1;
            if miss > HOPELESS || miss.is_nan() || skin[key] > MOST_PULLS {
                return Err(check);
            }
            let share = (1.0 - PULL_TO / miss.sqrt()) / (t * t + (1.0 - t) * (1.0 - t));
            let pull = (self.values[check] - self.tidy(value)) * share;
            check = grid.first_check(key.saturating_sub(1));
            for (key, weight) in [(key, 1.0 - t), (key + 1, t)] {
                exact[key] = self.tidy(exact[key] + pull * weight);
                keys[key] = lattice.nearest(exact[key]);
                if self.loops && (key == 0 || key == last) {
                    exact[last - key] = exact[key] * sign;
                    if let Some(other_end) = keys.get_mut(last - key) {
                        *other_end = lattice.nearest(exact[last - key]);
                    }
                    check = 0;
                }
            }
        }
        keys.extend(exact[keys.len()..].iter().map(|&key| lattice.nearest(key)));
        Ok(keys)
    }
}
