//! The levels that are resident.

use super::PoolError;
use super::arena::{Arena, Root};

pub(super) const MAX_LEVELS: usize = 4;

/// One loading of a pack into one [`Pool`](crate::Pool).
///
/// Once it is released the pool refuses it, even if the same pack is loaded again. It means nothing
/// to another pool, even one over the same buffer, where it may name some other level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "a level stays resident until it is released"]
pub struct Level(u32);

#[derive(Clone, Copy)]
pub(super) struct Levels {
    /// The first `count` of each are in use. One more root has room for a pack that is loading.
    levels: [Level; MAX_LEVELS],
    roots: [Root; MAX_LEVELS + 1],
    count: usize,
    loads: u32,
}

impl Levels {
    pub const NONE: Self = Self {
        levels: [Level(0); MAX_LEVELS],
        roots: [Root {
            block: 0,
            placed: 0,
        }; MAX_LEVELS + 1],
        count: 0,
        loads: 0,
    };

    pub fn is_full(&self) -> bool {
        self.count >= MAX_LEVELS
    }

    pub fn add(&mut self, root: Root) -> Result<Level, PoolError> {
        if self.is_full() {
            return Err(PoolError::TooManyLevels);
        }
        self.loads = self.loads.wrapping_add(1);
        (self.levels[self.count], self.roots[self.count]) = (Level(self.loads), root);
        self.count += 1;
        Ok(Level(self.loads))
    }

    #[inline(always)]
    fn position(&self, level: Level) -> Option<usize> {
        (0..self.count.min(MAX_LEVELS)).find(|&index| self.levels[index] == level)
    }

    pub fn root(&self, level: Level) -> Option<Root> {
        Some(self.roots[self.position(level)?])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Level, Root)> {
        (self.levels.iter().copied()).zip(self.roots().iter().copied())
    }

    pub fn remove(&mut self, level: Level) {
        if let Some(index) = self.position(level) {
            self.count -= 1;
            self.levels[index] = self.levels[self.count];
            self.roots[index] = self.roots[self.count];
        }
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Out of line, so that the compiler cannot see how few they are and unroll every loop over them.
    #[inline(never)]
    pub fn roots(&self) -> &[Root] {
        &self.roots[..self.count]
    }

    /// Frees all that neither these levels nor a pack that is `loading` need.
    pub fn compact(&mut self, arena: &mut Arena, loading: Option<&mut Root>) {
        let Some(loading) = loading else {
            return arena.compact(&mut self.roots[..self.count]);
        };
        self.roots[self.count] = *loading;
        arena.compact(&mut self.roots[..=self.count]);
        *loading = self.roots[self.count];
    }
}
