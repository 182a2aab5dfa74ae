//! Finds where the parameters' values fall in a clip's grids.

use crate::format::chunks::Table;
use crate::format::extras::{Grid, MAX_PARAMETERS, ParameterRecord, tag};
use crate::format::take_all;
use crate::ids::ClipId;
use crate::math::scalar::fraction;
use crate::math::transform::ONE;
use crate::model::Model;

/// The values that a game has given the parameters, in 4096ths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Values {
    pub all: [i32; MAX_PARAMETERS],
    /// A bit for each that has been set.
    pub are_set: u16,
}

/// Three cells of a grid, with Q12 weights that sum to 1.
pub(super) type Corners = [(usize, i32); 3];

/// A model's grids, at one game's values.
pub(super) struct Grids<'a> {
    values: &'a Values,
    parameters: &'a [ParameterRecord],
    grids: Table<'a>,
    of_clips: Table<'a>,
}

impl<'a> Grids<'a> {
    #[inline(never)]
    pub fn new(model: &Model<'a>, values: &'a Values) -> Self {
        let mut all = Self {
            values,
            parameters: &[],
            grids: Table::EMPTY,
            of_clips: Table::EMPTY,
        };
        // With nothing set, every clip is as it was cooked.
        if values.are_set != 0 {
            all.parameters = model.parameters();
            all.grids = model.extension.table(tag::GRIDS);
            all.of_clips = model.extension.table(tag::CLIP_GRIDS);
        }
        all
    }

    /// The numbers of a clip's grids. If it has one of clips, that is the first.
    #[inline(never)]
    pub fn of(&self, clip: ClipId) -> &'a [u16] {
        (self.of_clips.get(clip.index()).and_then(take_all)).unwrap_or(&[])
    }

    /// `None` if the game has set neither of its parameters.
    #[inline(never)]
    pub fn get(&self, index: u16) -> Option<Grid<'a>> {
        let grid = Grid::parse(self.grids.get(index.into())?)?;
        let [columns, rows] = grid.head.parameters;
        let own = 1 << (columns & 15) | 1 << (rows & 15);
        (self.values.are_set & own != 0).then_some(grid)
    }

    /// The corners of the triangle that the values fall in. As in Source, each square of the grid is
    /// two triangles, and the squares' diagonals alternate.
    #[inline(never)]
    pub fn corners(&self, grid: &Grid) -> Corners {
        let [(column, s), (row, t)] = [self.place(grid, 0), self.place(grid, 1)];
        let width = grid.keys[0].len();
        let top = row * width + column;
        let bottom = top + width;
        match ((column + row) % 2 == 0, s > t, s + t > ONE) {
            (true, true, _) => [(top, ONE - s), (top + 1, s - t), (bottom + 1, t)],
            (true, false, _) => [(top, ONE - t), (bottom, t - s), (bottom + 1, s)],
            (false, _, true) => [
                (top + 1, ONE - t),
                (bottom, ONE - s),
                (bottom + 1, s + t - ONE),
            ],
            (false, _, false) => [(top, ONE - s - t), (top + 1, s), (bottom, t)],
        }
    }

    /// The key that an axis's value has passed, and how far it is towards the next, in Q12.
    #[inline(never)]
    fn place(&self, grid: &Grid, axis: usize) -> (usize, i32) {
        let keys = grid.keys[axis];
        let &[first, .., last] = keys else {
            return (0, 0);
        };
        // Flipping every bit reverses the order, for keys that fall.
        let flip = -i32::from(last < first);
        let value = self.value(grid, axis) ^ flip;
        for (index, pair) in keys.windows(2).enumerate() {
            let (from, to) = (pair[0] ^ flip, pair[1] ^ flip);
            if value <= from {
                return (index, 0);
            } else if value < to {
                return (
                    index,
                    fraction(value.abs_diff(from), to.abs_diff(from)) as i32 >> 4,
                );
            }
        }
        (keys.len() - 2, ONE)
    }

    #[inline(always)]
    fn value(&self, grid: &Grid, axis: usize) -> i32 {
        let index = usize::from(grid.head.parameters[axis]) % MAX_PARAMETERS;
        if self.values.are_set >> index & 1 == 0 {
            return grid.head.defaults[axis];
        }
        let value = self.values.all[index];
        match self.parameters.get(index) {
            Some(&ParameterRecord {
                range: [least, greatest],
                period,
            }) if value < least || value > greatest => {
                let lowest = ((least >> 1) + (greatest >> 1)).wrapping_sub(period >> 1);
                let wrapped = value.wrapping_sub(lowest).checked_rem_euclid(period);
                (wrapped.map_or(value, |past| lowest.wrapping_add(past)))
                    .max(least)
                    .min(greatest)
            }
            _ => value,
        }
    }
}
