//! The levels that are resident.

use super::PoolError;
use super::arena::{Arena, Root};
use crate::format::pack::Directory;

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
    slots: [Option<(Level, Root)>; MAX_LEVELS],
    loads: u32,
}

impl Levels {
    pub const NONE: Self = Self {
        slots: [None; MAX_LEVELS],
        loads: 0,
    };

    pub fn is_full(&self) -> bool {
        self.slots.iter().all(Option::is_some)
    }

    pub fn add(&mut self, root: Root) -> Result<Level, PoolError> {
        let free = self.slots.iter_mut().find(|slot| slot.is_none());
        let free = free.ok_or(PoolError::TooManyLevels)?;
        self.loads = self.loads.wrapping_add(1);
        Ok(free.insert((Level(self.loads), root)).0)
    }

    pub fn root(&self, level: Level) -> Option<Root> {
        let mut resident = self.slots.iter().flatten();
        Some(resident.find(|(held, _)| *held == level)?.1)
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(Level) -> bool) {
        for slot in &mut self.slots {
            slot.take_if(|(level, _)| is_unwanted(*level));
        }
    }

    pub fn directories<'a>(&self, arena: &'a Arena) -> impl Iterator<Item = Directory<'a>> {
        self.resident_roots()
            .filter_map(|root| arena.directory(root))
    }

    pub fn resident_roots(&self) -> impl Iterator<Item = Root> {
        self.slots.iter().flatten().map(|&(_, root)| root)
    }

    /// Their roots, and after them that of a pack which is partly loaded.
    pub fn roots<'a>(
        &'a mut self,
        loading: Option<&'a mut Root>,
    ) -> [Option<&'a mut Root>; MAX_LEVELS + 1] {
        let [a, b, c, d] = self
            .slots
            .each_mut()
            .map(|slot| Some(&mut slot.as_mut()?.1));
        [a, b, c, d, loading]
    }
}
