//! Takes in a pack, a few bytes or a whole one at a time.

use zerocopy::FromBytes;

use super::PoolError;
use super::admit::{admit, is_in_vram};
use super::arena::{Arena, Root};
use super::check::ModelCheck;
use super::levels::Levels;
use crate::format::VramRect;
use crate::format::pack::{
    CHECKSUM_BYTES, Checksum, MAGIC, PackHead, VERSION, WordSum, stored_bytes,
};
use crate::ids::ModelId;
use crate::model::Aligned;

/// Holds the longest palette, or two of the longest rows of texels.
const STAGE_BYTES: usize = 512;
/// The most that one step takes, which bounds its time.
const STEP_BYTES: usize = 2048;

pub(super) type Upload<'a> = &'a mut dyn FnMut(VramRect, &[u8]);

/// The part of a pack that is being loaded.
#[derive(Clone, Copy)]
enum Item {
    Head,
    Directory,
    Piece {
        index: usize,
        is_clip: bool,
    },
    /// `strip` is the part of `rects[rect]` that is being filled.
    Texture {
        index: usize,
        rects: [VramRect; 2],
        rect: usize,
        strip: VramRect,
    },
    /// Version 1's last checksum.
    End,
    /// All bytes have come, and the models are checked in turn.
    Check {
        model: usize,
    },
}

pub(super) struct Loader {
    item: Item,
    /// Whether the pool holds the item already.
    is_resident: bool,
    /// Whether the item's bytes have all come, and its checksum is next.
    at_checksum: bool,
    /// The length of what is being filled, and how much of it has come: the item, one strip of a
    /// texture, or a checksum.
    length: usize,
    filled: usize,
    /// How many of the pack's bytes have come or been skipped.
    offset: usize,
    head: PackHead,
    /// The checksum of the head, and of all of a version 1 pack.
    running: Checksum,
    /// The checksum of the item in a later version, and the seed of the next item's.
    sum: WordSum,
    seed: u32,
    /// The directory's block, once it has one.
    pub root: Option<Root>,
    workspace: Workspace,
}

/// The two are never needed at once, and sharing their memory keeps a `Pool` under 1 KiB.
#[allow(clippy::large_enum_variant)]
enum Workspace {
    /// Holds whatever bytes do not go into a block.
    Stage(Aligned<[u8; STAGE_BYTES]>),
    Check(ModelCheck),
}

impl Workspace {
    fn stage(&mut self) -> &mut [u8] {
        match self {
            Self::Stage(stage) => &mut stage.0,
            Self::Check(_) => &mut [],
        }
    }
}

impl Loader {
    pub fn new() -> Self {
        Self {
            item: Item::Head,
            is_resident: false,
            at_checksum: false,
            length: size_of::<PackHead>(),
            filled: 0,
            offset: 0,
            head: PackHead::default(),
            running: Checksum::new(),
            sum: WordSum(0),
            seed: 0,
            root: None,
            workspace: Workspace::Stage(Aligned([0; STAGE_BYTES])),
        }
    }

    /// The offset in the pack of the next byte, or `None` if all have come.
    pub fn offset(&self) -> Option<usize> {
        (!matches!(self.item, Item::Check { .. })).then_some(self.offset)
    }

    /// Takes some of `bytes`, or makes one check. Returns the directory once the level is whole.
    pub fn step(
        &mut self,
        arena: &mut Arena,
        levels: &Levels,
        bytes: &mut &[u8],
        upload: Upload,
    ) -> Result<Option<Root>, PoolError> {
        if let Item::Check { model } = self.item {
            return self.check(arena, levels, model);
        }
        self.take(arena, bytes);
        if self.filled < self.length {
            return Ok(None);
        }
        self.filled = 0;
        if self.at_checksum {
            self.verify()?;
        } else {
            if self.upload_strip(upload) {
                return Ok(None);
            }
            let is_data = matches!(self.item, Item::Piece { .. } | Item::Texture { .. });
            if let Item::Head = self.item {
                let head = PackHead::read_from_prefix(self.workspace.stage());
                self.head = head.map_or(PackHead::default(), |(head, _)| head);
                if self.head.magic != MAGIC {
                    return Err(PoolError::NotAPack);
                }
            }
            if self.has_item_checksums() || !is_data {
                (self.at_checksum, self.length) = (true, CHECKSUM_BYTES);
                return Ok(None);
            }
        }
        self.next_item(arena, levels)?;
        Ok(None)
    }

    /// Moves past the items that the pool holds already, if the pack's version allows that.
    pub fn skip_resident(&mut self, arena: &mut Arena, levels: &Levels) {
        while self.is_resident && self.has_item_checksums() && self.filled == 0 && !self.at_checksum
        {
            self.offset += CHECKSUM_BYTES
                + match self.item {
                    Item::Texture {
                        rects,
                        rect: 0,
                        strip,
                        ..
                    } if strip.y == rects[0].y => stored_bytes(rects),
                    // It has been begun.
                    Item::Texture { .. } => return,
                    _ => self.length,
                };
            self.next_data(arena, levels);
        }
    }

    fn has_item_checksums(&self) -> bool {
        self.head.version >= 2
    }

    /// Moves bytes to their place, and adds them to the checksum.
    fn take(&mut self, arena: &mut Arena, bytes: &mut &[u8]) {
        let uses_word_sum = self.has_item_checksums() && !self.at_checksum;
        // Looked up each time, since a release between two steps moves blocks.
        let block = match (self.item, self.root) {
            _ if self.at_checksum || self.is_resident => None,
            (Item::Directory, Some(root)) => Some(root.block),
            (Item::Piece { index, .. }, Some(root)) => {
                Some(arena.entry(root, index).offset as usize)
            }
            _ => None,
        };
        let (place, start) = match block {
            Some(block) => (arena.contents_mut(block), self.filled),
            None => (self.workspace.stage(), self.filled % STAGE_BYTES),
        };
        let most = (self.length - self.filled)
            .min(place.len() - start)
            .min(STEP_BYTES);
        let taken;
        (taken, *bytes) = bytes.split_at(bytes.len().min(most));
        if uses_word_sum {
            copy_and_sum(place, start, taken, &mut self.sum);
        } else {
            place[start..][..taken.len()].copy_from_slice(taken);
            if !self.at_checksum {
                self.running.add(taken);
            }
        }
        self.filled += taken.len();
        self.offset += taken.len();
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn verify(&mut self) -> Result<(), PoolError> {
        let expected = match self.item {
            Item::Head => self.running.bytes(),
            _ if !self.has_item_checksums() => self.running.bytes(),
            _ => self.sum.0.to_le_bytes(),
        };
        if let Item::Head | Item::Directory = self.item {
            self.seed = u32::from_le_bytes(expected);
        }
        let is_right = self.workspace.stage().starts_with(&expected);
        is_right.then_some(()).ok_or(PoolError::Damaged)
    }

    /// If a strip of a texture has come, uploads it. Returns whether another strip follows.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn upload_strip(&mut self, upload: Upload) -> bool {
        let Item::Texture {
            rects, rect, strip, ..
        } = &mut self.item
        else {
            return false;
        };
        if !self.is_resident {
            upload(*strip, &self.workspace.stage()[..pixel_bytes(*strip)]);
        }
        let mut top = strip.y + strip.height;
        if top == rects[*rect].y + rects[*rect].height {
            if *rect == 1 {
                return false;
            }
            (*rect, top) = (1, rects[1].y);
        }
        *strip = strip_at(rects[*rect], top);
        let strip = *strip;
        self.length = self.stored_length(strip);
        true
    }

    fn stored_length(&self, strip: VramRect) -> usize {
        match self.has_item_checksums() {
            true => pixel_bytes(strip).next_multiple_of(4),
            false => pixel_bytes(strip),
        }
    }

    /// Acts on the item that has just been completed, and starts the next.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn next_item(&mut self, arena: &mut Arena, levels: &Levels) -> Result<(), PoolError> {
        match self.item {
            Item::Head => {
                self.root = Some(self.make_room_for_directory(arena, levels)?);
                self.start(Item::Directory, self.head.directory_bytes as usize, false);
            }
            Item::End => self.start_checks(),
            item => {
                if let (Item::Directory, Some(root)) = (item, &mut self.root) {
                    admit(arena, levels, root, &self.head)?;
                }
                self.next_data(arena, levels);
            }
        }
        Ok(())
    }

    /// Starts the piece or texture after the current item, or whatever follows the last.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn next_data(&mut self, arena: &Arena, levels: &Levels) {
        let Some(directory) = self.root.and_then(|root| arena.directory(root)) else {
            return;
        };
        let (mut first, mut is_clip, first_texture) = match self.item {
            Item::Piece { index, is_clip } => (index + 1, is_clip, 0),
            Item::Texture { index, .. } => (usize::MAX, true, index + 1),
            _ => (0, false, 0),
        };
        // Version 1 stores the pieces in the directory's order. Later ones put the clips last.
        let in_one_pass = !self.has_item_checksums();
        loop {
            let mut pieces = directory.pieces.iter().enumerate().skip(first);
            let next = pieces.find(|(_, piece)| in_one_pass || is_clip == (piece.is_clip != 0));
            if let Some((index, piece)) = next {
                let item = Item::Piece { index, is_clip };
                return self.start(item, piece.bytes as usize, piece.is_new == 0);
            } else if in_one_pass || is_clip {
                break;
            }
            (first, is_clip) = (0, true);
        }

        let textures = directory.textures.iter().zip(directory.texture_keys);
        let mut textures = textures.enumerate().skip(first_texture);
        if let Some((index, texture)) = textures.find(|(_, (texture, _))| !texture.is_absent()) {
            let rects = texture.0.rects();
            let strip = strip_at(rects[0], rects[0].y);
            let item = Item::Texture {
                index,
                rects,
                rect: 0,
                strip,
            };
            self.start(
                item,
                self.stored_length(strip),
                is_in_vram(arena, levels, texture),
            );
        } else if self.has_item_checksums() {
            self.start_checks();
        } else {
            self.start(Item::End, CHECKSUM_BYTES, false);
            self.at_checksum = true;
        }
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn start(&mut self, item: Item, length: usize, is_resident: bool) {
        (self.item, self.length, self.is_resident) = (item, length, is_resident);
        (self.at_checksum, self.sum) = (false, WordSum::new(self.seed, self.offset));
    }

    fn start_checks(&mut self) {
        self.start(Item::Check { model: 0 }, 0, false);
        self.workspace = Workspace::Check(ModelCheck::new());
    }

    /// Takes one step of a model's check. Returns the directory once all models have passed.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn check(
        &mut self,
        arena: &Arena,
        levels: &Levels,
        model: usize,
    ) -> Result<Option<Root>, PoolError> {
        let directory = self.root.and_then(|root| arena.directory(root));
        let Some(listing) = directory.ok_or(PoolError::Damaged)?.listings().nth(model) else {
            return Ok(self.root);
        };
        let Workspace::Check(check) = &mut self.workspace else {
            unreachable!("`start_checks` sets both");
        };
        let has_passed = (check.step(arena, levels, &listing))
            .map_err(|error| PoolError::Model(ModelId(listing.id), error))?;
        self.item = Item::Check {
            model: model + usize::from(has_passed),
        };
        Ok(None)
    }

    fn make_room_for_directory(
        &self,
        arena: &mut Arena,
        levels: &Levels,
    ) -> Result<Root, PoolError> {
        let bytes = self.head.directory_bytes;
        if !(1..=VERSION).contains(&self.head.version) {
            return Err(PoolError::Version(self.head.version));
        } else if bytes % 4 != 0 {
            return Err(PoolError::Damaged);
        } else if levels.is_full() {
            return Err(PoolError::TooManyLevels);
        }
        let too_large = PoolError::TooLarge {
            needed: Arena::grown(arena.bytes().len(), bytes),
            capacity: arena.capacity(),
        };
        let block = arena.allocate(bytes).ok_or(too_large)?;
        Ok(Root { block, placed: 0 })
    }
}

/// Copies `bytes` to `place[start..]`, and adds to `sum` each word of `place` that they complete.
#[inline(never)]
fn copy_and_sum(place: &mut [u8], mut start: usize, mut bytes: &[u8], sum: &mut WordSum) {
    // Loads are what the console waits for, so aligned words are loaded only once.
    let whole = bytes.len() & !15;
    let from = bytemuck::try_cast_slice::<u8, [u32; 4]>(&bytes[..whole]);
    let to = bytemuck::try_cast_slice_mut::<u8, [u32; 4]>(&mut place[start..][..whole]);
    if let (Ok(from), Ok(to)) = (from, to) {
        let mut local = *sum;
        for (to, &[a, b, c, d]) in to.iter_mut().zip(from) {
            *to = [a, b, c, d];
            for word in [a, b, c, d] {
                local.add(u32::from_le(word));
            }
        }
        (*sum, start, bytes) = (local, start + whole, &bytes[whole..]);
    }
    let end = start + bytes.len();
    place[start..end].copy_from_slice(bytes);
    sum.add_bytes(&place[start & !3..end]);
}

fn pixel_bytes(rect: VramRect) -> usize {
    2 * usize::from(rect.width) * usize::from(rect.height)
}

/// As many of a rectangle's rows, from `top`, as the stage holds. Every strip but the last is a
/// whole number of words.
fn strip_at(whole: VramRect, top: u16) -> VramRect {
    let rows = STAGE_BYTES as u16 / 2 / whole.width.max(1);
    let rows = (rows & !(whole.width & 1)).max(1);
    VramRect {
        y: top,
        height: rows.min(whole.y + whole.height - top),
        ..whole
    }
}
