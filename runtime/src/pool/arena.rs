//! The pool's memory: blocks laid end to end, with all the free space after the last.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;
use core::slice;

use zerocopy::FromBytes;

use crate::format::pack::{BLOCK_HEAD_BYTES, Directory, DirectoryHead, PieceEntry};
use crate::format::{records, take, take_one};

records! {
    pub struct BlockHead: 8 {
        pub bytes: u32,
        /// During compaction, where the block's contents will be. 0 if nothing needs them.
        pub moves_to: u32,
    }
}
const _: () = assert!(size_of::<BlockHead>() == BLOCK_HEAD_BYTES);

/// A block is named by the offset of its contents, which is a multiple of 4.
pub(super) struct Arena<'a> {
    /// A pointer and not a slice, so that blocks can be added while earlier ones are lent out.
    start: NonNull<u8>,
    capacity: usize,
    used: usize,
    /// The bytes below this may be lent out, and are not written until the next compaction.
    frozen: usize,
    memory: PhantomData<&'a mut [u8]>,
}

// SAFETY: it stands for a `&mut [u8]`.
unsafe impl Send for Arena<'_> {}
// SAFETY: as above.
unsafe impl Sync for Arena<'_> {}

/// A block that holds a directory, and so keeps the directory's pieces alive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root {
    pub block: usize,
    /// How many of its entries have been given their offsets.
    pub placed: usize,
}

impl<'a> Arena<'a> {
    /// `memory` is aligned to 4.
    pub fn new(memory: &'a mut [u8]) -> Self {
        // Offsets are 32 bits.
        let capacity = memory.len().min(i32::MAX as usize);
        Self {
            start: NonNull::from(memory).cast(),
            capacity,
            used: 0,
            frozen: 0,
            memory: PhantomData,
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `used` is within the buffer, which is borrowed for longer than `self`.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.used) }
    }

    /// The room for `T`s after the last block. The next block overwrites it.
    #[inline(always)]
    pub fn free_space<T>(&self) -> *mut [T] {
        let end = self.start.as_ptr().wrapping_add(self.used);
        let padding = end.addr().wrapping_neg() % align_of::<T>();
        let count = (self.capacity - self.used).saturating_sub(padding) / size_of::<T>();
        core::ptr::slice_from_raw_parts_mut(end.wrapping_add(padding).cast(), count)
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn bytes_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        assert!(self.frozen <= range.start && range.start <= range.end && range.end <= self.used);
        // SAFETY: the range is within the buffer, and none of it is lent out.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr().add(range.start), range.len()) }
    }

    /// Lends out the blocks before `loading`, or all of them, while more can still be added.
    ///
    /// # Safety
    /// The result must not be used after the next [`compact`](Self::compact).
    pub unsafe fn freeze(&mut self, loading: Option<Root>) -> &'a [u8] {
        self.frozen = loading.map_or(self.used, |root| root.block - BLOCK_HEAD_BYTES);
        // SAFETY: `bytes_mut` refuses this part until a compaction.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.frozen) }
    }

    /// Frees a directory's block and all later ones, without moving anything.
    pub fn truncate(&mut self, root: Root) {
        self.used = root.block - BLOCK_HEAD_BYTES;
    }

    /// What [`bytes`](Self::bytes) would measure with one more block.
    pub fn grown(used: usize, bytes: u32) -> usize {
        (used.saturating_add(BLOCK_HEAD_BYTES)).saturating_add(bytes as usize)
    }

    /// A new block of `bytes`, a multiple of 4. `None` if there is no room.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn allocate(&mut self, bytes: u32) -> Option<usize> {
        let end = Some(Self::grown(self.used, bytes)).filter(|&end| end <= self.capacity())?;
        let block = self.used + BLOCK_HEAD_BYTES;
        self.used = end;
        *self.head(block) = BlockHead { bytes, moves_to: 0 };
        Some(block)
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn head(&mut self, block: usize) -> &mut BlockHead {
        let head = self.bytes_mut(block - BLOCK_HEAD_BYTES..block);
        BlockHead::mut_from_bytes(head).unwrap_or_else(|_| unreachable!("blocks are aligned"))
    }

    fn span(&self, block: usize) -> Range<usize> {
        span(self.bytes(), block)
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn contents_mut(&mut self, block: usize) -> &mut [u8] {
        let span = self.span(block);
        self.bytes_mut(span)
    }

    pub fn directory(&self, root: Root) -> Option<Directory<'_>> {
        directory(self.bytes(), root)
    }

    /// The pieces of a directory that is known to be whole. It is quicker than parsing it all.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn pieces(&self, root: Root) -> &[PieceEntry] {
        let bytes = &mut &self.bytes()[root.block..];
        let head: Option<&DirectoryHead> = take_one(bytes);
        head.and_then(|head| take(bytes, head.pieces as usize))
            .unwrap_or(&[])
    }

    /// An entry of a directory that is known to have it.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn entry(&mut self, root: Root, index: usize) -> &mut PieceEntry {
        let start = root.block + size_of::<DirectoryHead>() + index * size_of::<PieceEntry>();
        let entry = self.bytes_mut(start..start + size_of::<PieceEntry>());
        PieceEntry::mut_from_bytes(entry).unwrap_or_else(|_| unreachable!("blocks are aligned"))
    }

    /// Frees every block that no root needs, and slides the rest down in order.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn compact(&mut self, roots: &mut [Root]) {
        self.frozen = 0;
        for root in &*roots {
            self.head(root.block).moves_to = 1;
            for index in 0..root.placed {
                let piece = self.entry(*root, index).offset as usize;
                self.head(piece).moves_to = 1;
            }
        }
        let mut end = 0;
        self.each_block(|arena, block| {
            let head = arena.head(block);
            if head.moves_to != 0 {
                head.moves_to = (end + BLOCK_HEAD_BYTES) as u32;
                end = Self::grown(end, head.bytes);
            }
        });
        for root in roots {
            for index in 0..root.placed {
                let piece = self.entry(*root, index).offset as usize;
                self.entry(*root, index).offset = self.head(piece).moves_to;
            }
            root.block = self.head(root.block).moves_to as usize;
        }
        self.each_block(|arena, block| {
            let to = core::mem::take(&mut arena.head(block).moves_to) as usize;
            if to != 0 && to != block {
                let affected = to - BLOCK_HEAD_BYTES..arena.span(block).end;
                arena.bytes_mut(affected).copy_within(block - to.., 0);
            }
        });
        self.used = end;
    }

    /// `visit` may move the block down.
    fn each_block(&mut self, mut visit: impl FnMut(&mut Self, usize)) {
        let mut next = 0;
        while next < self.used {
            let block = next + BLOCK_HEAD_BYTES;
            next = self.span(block).end;
            visit(self, block);
        }
    }
}

/// The directory at `root`, in the bytes of an arena.
#[inline]
pub(super) fn directory(memory: &[u8], root: Root) -> Option<Directory<'_>> {
    Directory::parse(&memory[span(memory, root.block)])
}

#[inline(never)]
fn span(memory: &[u8], block: usize) -> Range<usize> {
    let head = BlockHead::ref_from_bytes(&memory[block - BLOCK_HEAD_BYTES..block]);
    block..block + head.map_or(0, |head| head.bytes as usize)
}
