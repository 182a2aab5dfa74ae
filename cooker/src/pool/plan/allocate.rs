//! Divides bytes among meshes and clips so as to minimise the worst error, then the next worst, and so on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What one piece costs wherever it is resident.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Once, however many levels share it.
    pub held: usize,
    /// Again for each level that lists it.
    pub listed: usize,
}

/// A piece's place in one limit.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub limit: usize,
    /// How many of that limit's levels list it.
    pub listings: usize,
}

/// A mesh or a clip, which can be made finer a step at a time.
pub struct Asset<'a> {
    /// For each of its pieces.
    pub uses: &'a [Vec<Use>],
    /// From the coarsest to the finest. There is at least one.
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug)]
pub struct Setting {
    /// Not negative, and weighted so that it compares with any other asset's.
    pub error: f32,
    /// Of each of the asset's pieces.
    pub costs: Vec<Cost>,
}

pub struct Allocation {
    /// For each asset.
    pub settings: Vec<usize>,
    /// What is left of each limit: below zero if even the coarsest settings are over it.
    pub headroom: Vec<isize>,
}

impl Cost {
    pub fn at(self, place: &Use) -> usize {
        self.held + self.listed * place.listings
    }
}

impl Asset<'_> {
    /// Adds the setting's bytes to `headroom`, times `sign`.
    fn book(&self, setting: usize, sign: isize, headroom: &mut [isize]) {
        for (uses, cost) in self.uses.iter().zip(&self.settings[setting].costs) {
            for place in uses {
                headroom[place.limit] += sign * cost.at(place) as isize;
            }
        }
    }
}

/// Refines the asset with the worst error, again and again, until a limit stops it. Assets that share
/// no limit with it then go on, so a level with room to spare is not held to a full one's quality.
pub fn allocate(assets: &[Asset], mut headroom: Vec<isize>) -> Allocation {
    assets
        .iter()
        .for_each(|asset| asset.book(0, -1, &mut headroom));
    let mut settings = vec![0; assets.len()];
    // Floats that are not negative sort as their bits do.
    let turn = |asset: usize, setting: usize| {
        (
            assets[asset].settings[setting].error.to_bits(),
            Reverse(asset),
        )
    };
    let mut queue: BinaryHeap<_> = (0..assets.len()).map(|asset| turn(asset, 0)).collect();
    while let Some((_, Reverse(index))) = queue.pop() {
        let (asset, now) = (&assets[index], settings[index]);
        if now + 1 == asset.settings.len() {
            continue;
        }
        asset.book(now, 1, &mut headroom);
        asset.book(now + 1, -1, &mut headroom);
        if asset
            .uses
            .iter()
            .flatten()
            .all(|place| headroom[place.limit] >= 0)
        {
            settings[index] += 1;
            queue.push(turn(index, now + 1));
        } else {
            asset.book(now + 1, 1, &mut headroom);
            asset.book(now, -1, &mut headroom);
        }
    }
    Allocation { settings, headroom }
}

#[cfg(test)]
mod tests {
    use hmd8_samples::damage::Random;

    use super::*;

    #[test]
    fn no_other_choice_has_a_smaller_worst_error() {
        let mut random = Random(8);
        for _ in 0..300 {
            let limits: Vec<isize> = (0..3).map(|_| random.below(150) as isize).collect();
            let mut some_limits = || {
                let under = (0..3).filter(|_| random.below(2) == 0);
                [under.map(|limit| Use { limit, listings: 1 }).collect()]
            };
            let uses: [[Vec<Use>; 1]; 4] = std::array::from_fn(|_| some_limits());
            let assets = uses.each_ref().map(|uses| {
                let (mut held, mut error) = (0, 100.0);
                let mut setting = |step: usize| {
                    held += step.min(1) * (1 + random.below(40));
                    error -= 1.0 + random.below(24) as f32;
                    Setting {
                        error,
                        costs: vec![Cost { held, listed: 0 }],
                    }
                };
                Asset {
                    uses,
                    settings: (0..4).map(&mut setting).collect(),
                }
            });

            let worst_error = |settings: &[usize]| {
                let chosen = || {
                    assets
                        .iter()
                        .zip(settings)
                        .map(|(asset, &at)| (asset, &asset.settings[at]))
                };
                let spent = |limit: usize| {
                    let under = chosen()
                        .filter(|(asset, _)| asset.uses[0].iter().any(|u| u.limit == limit));
                    under
                        .map(|(_, setting)| setting.costs[0].held as isize)
                        .sum::<isize>()
                };
                let fits = (0..3).all(|limit| spent(limit) <= limits[limit]);
                fits.then(|| {
                    chosen()
                        .map(|(_, setting)| setting.error)
                        .fold(0.0, f32::max)
                })
            };
            let every =
                (0..256).filter_map(|all| worst_error(&[0, 2, 4, 6].map(|shift| all >> shift & 3)));
            let least = every.reduce(f32::min).unwrap();
            assert_eq!(
                worst_error(&allocate(&assets, limits.clone()).settings),
                Some(least)
            );
        }
    }
}
