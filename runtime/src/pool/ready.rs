//! Keeps the resident models ready-made in the buffer's free space, so that getting one is a copy.
//!
//! They take no room from a level: a load overwrites them, and a model that is not here is put
//! together from its pieces.

use core::mem::MaybeUninit;

use super::arena::Arena;
use super::levels::Levels;
use super::{Level, PoolError, view};
use crate::ids::ModelId;
use crate::model::Model;

type Found<'a> = Result<Model<'a>, PoolError>;

#[repr(C)]
struct Entry<'a> {
    level: Level,
    id: ModelId,
    model: Found<'a>,
}

/// Some entries at the start of an arena's free space.
#[derive(Clone, Copy)]
pub(super) struct ReadyModels {
    count: usize,
}

impl ReadyModels {
    pub const NONE: Self = Self { count: 0 };

    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    /// As many of the levels' models as there is room for.
    ///
    /// # Safety
    /// `levels` must be those of `arena`, each checked as [`view::assemble`] requires.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub unsafe fn make(arena: &mut Arena, levels: &Levels) -> Self {
        let (entries, mut count) = (arena.free_space::<Entry>(), 0);
        for (level, root) in levels.iter() {
            let Some(directory) = arena.directory(root) else {
                continue;
            };
            for listing in directory.listings().take(entries.len() - count) {
                let id = ModelId(listing.id);
                // SAFETY: the caller's promise. The entry is in the free space, which nothing borrows.
                unsafe {
                    let model = view::assemble(arena.bytes(), root, id);
                    let entry = entries.cast::<Entry>().add(count);
                    entry.write(Entry { level, id, model });
                }
                count += 1;
            }
        }
        Self { count }
    }

    /// # Safety
    /// These must have been made from `arena`, which must not have changed since.
    #[inline(always)]
    pub unsafe fn find<'a>(
        self,
        arena: &'a Arena,
        level: Level,
        id: ModelId,
    ) -> Option<&'a Found<'a>> {
        let first = arena.free_space::<Entry>().cast::<Entry>();
        // SAFETY: the caller's promise.
        let mut entries = (0..self.count).map(|index| unsafe { &*first.add(index) });
        let entry = entries.find(|entry| entry.id == id && entry.level == level)?;
        Some(&entry.model)
    }
}

/// A plain copy would call `memcpy`, which takes half as long again.
#[inline(always)]
pub(super) fn copy<'a>(found: &Found<'a>) -> Found<'a> {
    type Word = MaybeUninit<usize>;
    const WORDS: usize = size_of::<Found>() / size_of::<Word>();

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    unsafe fn copy_words(from: *const Word, to: *mut Word) {
        let mut at = 0;
        // SAFETY: each word is within both. Volatile reads keep this from becoming `memcpy`.
        unsafe {
            while at + 4 <= WORDS {
                let words = [0, 1, 2, 3].map(|next| from.add(at + next).read_volatile());
                to.add(at).cast::<[Word; 4]>().write(words);
                at += 4;
            }
            to.add(at).copy_from_nonoverlapping(from.add(at), WORDS % 4);
        }
    }

    let mut out = MaybeUninit::<Found>::uninit();
    // SAFETY: it holds pointers, so it is whole words, and all are copied. Both variants are `Copy`.
    unsafe {
        copy_words(core::ptr::from_ref(found).cast(), out.as_mut_ptr().cast());
        out.assume_init()
    }
}
