//! Numbered byte strings, whether they lie together or apart.

use super::chunks::Table;
use super::pack::PieceEntry;
use super::{LoadError, Trust};

/// Items that lie anywhere in some memory, each at the offset that its entry gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scattered<'a> {
    pub entries: &'a [PieceEntry],
    pub memory: &'a [u8],
}

impl<'a> Scattered<'a> {
    #[inline(always)]
    pub fn item<U: Trust>(
        &self,
        trust: U,
        index: usize,
        blame: LoadError,
    ) -> Result<&'a [u8], U::Error> {
        let entry = trust.item(self.entries, index, blame)?;
        trust.part(
            self.memory,
            entry.offset as usize,
            entry.bytes as usize,
            blame,
        )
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
    pub fn item<U: Trust>(
        &self,
        trust: U,
        index: usize,
        blame: LoadError,
    ) -> Result<&'a [u8], U::Error> {
        match self {
            Self::Packed(table) => table.item(trust, index, blame),
            Self::Scattered(scattered) => scattered.item(trust, index, blame),
        }
    }
}
