//! The layout that chunks use for lists.

use crate::format::{LoadError, Trust, take, take_one};

/// Items of varying length: a count, the end of each item, then the items.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    ends: &'a [u32],
    items: &'a [u8],
}

impl<'a> Table<'a> {
    pub const EMPTY: Self = Self {
        ends: &[],
        items: &[],
    };

    /// `None` unless every item is there.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        Self::read(bytes).filter(Self::is_whole)
    }

    /// [`parse`](Self::parse) without looking at the items. An absent chunk is an empty table.
    pub(crate) fn read(mut bytes: &'a [u8]) -> Option<Self> {
        if bytes.is_empty() {
            return Some(Self::EMPTY);
        }
        let count: u32 = *take_one(&mut bytes)?;
        Some(Self {
            ends: take(&mut bytes, count as usize)?,
            items: bytes,
        })
    }

    /// A table that must be there, without looking at its items.
    #[inline(always)]
    pub(crate) fn take<U: Trust>(
        trust: U,
        mut bytes: &'a [u8],
        blame: LoadError,
    ) -> Result<Self, U::Error> {
        let count: u32 = *trust.take_one(&mut bytes, blame)?;
        Ok(Self {
            ends: trust.take(&mut bytes, count as usize, blame)?,
            items: bytes,
        })
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.iter().count() == self.ends.len()
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> Option<&'a [u8]> {
        let end = *self.ends.get(index)?;
        let start = *self.ends.get(index.wrapping_sub(1)).unwrap_or(&0);
        self.items.get(start as usize..end as usize)
    }

    /// An item that must be there.
    #[inline(always)]
    pub(crate) fn item<U: Trust>(
        &self,
        trust: U,
        index: usize,
        blame: LoadError,
    ) -> Result<&'a [u8], U::Error> {
        let end = *trust.item(self.ends, index, blame)?;
        let start = if index == 0 {
            0
        } else {
            *trust.item(self.ends, index - 1, blame)?
        };
        trust.part(
            self.items,
            start as usize,
            end.wrapping_sub(start) as usize,
            blame,
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let table = *self;
        (0..).map_while(move |index| table.get(index))
    }
}
