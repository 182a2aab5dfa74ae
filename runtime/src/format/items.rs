//! Numbered byte strings, whether they lie together or apart.

use super::chunks::Table;
use super::pack::PieceEntry;

/// Items that lie anywhere in some memory, each at the offset that its entry gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scattered<'a> {
    pub entries: &'a [PieceEntry],
    pub memory: &'a [u8],
}

impl<'a> Scattered<'a> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&'a [u8]> {
        self.entries.get(index)?.within(self.memory)
    }
}

/// Numbered byte strings.
#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    Packed(Table<'a>),
    Scattered(Scattered<'a>),
}

impl<'a> Items<'a> {
    pub const NONE: Self = Self::Packed(Table::EMPTY);

    #[inline(always)]
    pub fn count(&self) -> usize {
        match self {
            Self::Packed(table) => table.count(),
            Self::Scattered(scattered) => scattered.entries.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&'a [u8]> {
        match self {
            Self::Packed(table) => table.get(index),
            Self::Scattered(scattered) => scattered.get(index),
        }
    }
}
