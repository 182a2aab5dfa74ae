//! The pool's memory: blocks laid end to end, with all the free space after the last.

use core::ops::Range;

use zerocopy::FromBytes;

use crate::format::pack::{BLOCK_HEAD_BYTES, Directory, DirectoryHead, PieceEntry};
use crate::format::records;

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
    memory: &'a mut [u8],
    used: usize,
}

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
            memory: &mut memory[..capacity],
            used: 0,
        }
    }

    pub fn capacity(&self) -> usize {
        self.memory.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.memory[..self.used]
    }

    /// What [`bytes`](Self::bytes) would measure with one more block.
    pub fn grown(used: usize, bytes: u32) -> usize {
        (used.saturating_add(BLOCK_HEAD_BYTES)).saturating_add(bytes as usize)
    }

    /// A new block of `bytes`, a multiple of 4. `None` if there is no room.
    pub fn allocate(&mut self, bytes: u32) -> Option<usize> {
        let end = Some(Self::grown(self.used, bytes)).filter(|&end| end <= self.capacity())?;
        let block = self.used + BLOCK_HEAD_BYTES;
        self.used = end;
        *self.head(block) = BlockHead { bytes, moves_to: 0 };
        Some(block)
    }

    fn head(&mut self, block: usize) -> &mut BlockHead {
        let head = &mut self.memory[block - BLOCK_HEAD_BYTES..block];
        BlockHead::mut_from_bytes(head).unwrap_or_else(|_| unreachable!("blocks are aligned"))
    }

    fn span(&self, block: usize) -> Range<usize> {
        let head = BlockHead::read_from_bytes(&self.memory[block - BLOCK_HEAD_BYTES..block]);
        block..block + head.map_or(0, |head| head.bytes as usize)
    }

    pub fn contents_mut(&mut self, block: usize) -> &mut [u8] {
        let span = self.span(block);
        &mut self.memory[span]
    }

    pub fn directory(&self, root: Root) -> Option<Directory<'_>> {
        Directory::parse(&self.memory[self.span(root.block)])
    }

    /// An entry of a directory that is known to have it.
    pub fn entry(&mut self, root: Root, index: usize) -> &mut PieceEntry {
        let start = root.block + size_of::<DirectoryHead>() + index * size_of::<PieceEntry>();
        let entry = &mut self.memory[start..start + size_of::<PieceEntry>()];
        PieceEntry::mut_from_bytes(entry).unwrap_or_else(|_| unreachable!("blocks are aligned"))
    }

    /// Frees every block that no root needs, and slides the rest down in order.
    pub fn compact(&mut self, roots: &mut [Option<&mut Root>]) {
        for root in roots.iter().flatten() {
            self.head(root.block).moves_to = 1;
            for index in 0..root.placed {
                let piece = self.entry(**root, index).offset as usize;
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
        for root in roots.iter_mut().flatten() {
            for index in 0..root.placed {
                let piece = self.entry(**root, index).offset as usize;
                self.entry(**root, index).offset = self.head(piece).moves_to;
            }
            root.block = self.head(root.block).moves_to as usize;
        }
        self.each_block(|arena, block| {
            let to = core::mem::take(&mut arena.head(block).moves_to) as usize;
            if to != 0 && to != block {
                let whole = block - BLOCK_HEAD_BYTES..arena.span(block).end;
                arena.memory.copy_within(whole, to - BLOCK_HEAD_BYTES);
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
