//! Takes in a pack, a few bytes or a whole one at a time.

use zerocopy::FromBytes;

use super::PoolError;
use super::admit::{admit, is_in_vram};
use super::arena::{Arena, Root};
use super::levels::Levels;
use crate::format::VramRect;
use crate::format::pack::{Checksum, MAGIC, PackHead, VERSION};
use crate::model::Aligned;

/// Holds the longest palette, or two of the longest rows of texels.
const STAGE_BYTES: usize = 512;

pub(super) type Upload<'a> = &'a mut dyn FnMut(VramRect, &[u8]);

/// The stretches of a pack, in order.
#[derive(Clone, Copy)]
enum Stretch {
    Head,
    HeadChecksum,
    Directory,
    DirectoryChecksum,
    Piece(usize),
    /// Some rows of a rectangle. Each texture has two: its palette's and its texels'.
    Rows {
        rect: usize,
        first: u16,
    },
    LastChecksum,
}

/// Where a stretch's bytes go.
#[derive(Clone, Copy)]
enum Sink {
    Stage,
    /// To the stage, to be compared with the checksum so far.
    Checksum,
    Block(usize),
    /// Through the stage.
    Vram(VramRect),
    /// The pool holds them already.
    Nowhere,
}

pub(super) struct Loader {
    stretch: Stretch,
    /// How much of the stretch has come.
    filled: usize,
    head: PackHead,
    checksum: Checksum,
    /// The directory's block, once it has one.
    pub root: Option<Root>,
    stage: Aligned<[u8; STAGE_BYTES]>,
}

impl Loader {
    pub fn new() -> Self {
        Self {
            stretch: Stretch::Head,
            filled: 0,
            head: PackHead::default(),
            checksum: Checksum::new(),
            root: None,
            stage: Aligned([0; STAGE_BYTES]),
        }
    }

    /// The directory, once the whole pack has come and passed its checksums.
    pub fn feed(
        &mut self,
        arena: &mut Arena,
        levels: &Levels,
        mut bytes: &[u8],
        upload: Upload,
    ) -> Result<Option<Root>, PoolError> {
        loop {
            // Worked out anew each time, since a release between two calls moves blocks.
            let Some((length, sink)) = self.destination(arena, levels) else {
                self.stretch = match self.stretch {
                    Stretch::Piece(_) => Stretch::Rows { rect: 0, first: 0 },
                    _ => Stretch::LastChecksum,
                };
                continue;
            };
            let taken;
            (taken, bytes) = bytes.split_at(bytes.len().min(length - self.filled));
            let span = self.filled..self.filled + taken.len();
            self.filled = span.end;
            match sink {
                Sink::Block(block) => arena.contents_mut(block)[span].copy_from_slice(taken),
                Sink::Nowhere => {}
                _ => self.stage.0[span].copy_from_slice(taken),
            }
            if !matches!(sink, Sink::Checksum) {
                self.checksum.add(taken);
            }
            if self.filled < length {
                return Ok(None);
            }

            self.filled = 0;
            let staged = &self.stage.0[..length.min(STAGE_BYTES)];
            match sink {
                Sink::Checksum if staged != self.checksum.bytes() => {
                    return Err(PoolError::Damaged);
                }
                Sink::Vram(rect) => upload(rect, staged),
                _ => {}
            }
            match self.next_stretch(arena, levels)? {
                Some(next) => self.stretch = next,
                None => return Ok(self.root),
            }
        }
    }

    /// The current stretch's length and sink. `None` past the last piece or the last rectangle.
    fn destination(&self, arena: &Arena, levels: &Levels) -> Option<(usize, Sink)> {
        Some(match self.stretch {
            Stretch::Head => (size_of::<PackHead>(), Sink::Stage),
            Stretch::HeadChecksum | Stretch::DirectoryChecksum | Stretch::LastChecksum => {
                (4, Sink::Checksum)
            }
            Stretch::Directory => (
                self.head.directory_bytes as usize,
                Sink::Block(self.root?.block),
            ),
            Stretch::Piece(index) => {
                let piece = arena.directory(self.root?)?.pieces.get(index)?;
                let sink = match piece.is_new {
                    0 => Sink::Nowhere,
                    _ => Sink::Block(piece.offset as usize),
                };
                (piece.bytes as usize, sink)
            }
            Stretch::Rows { rect, first } => {
                let directory = arena.directory(self.root?)?;
                let texture = directory.textures.get(rect / 2)?;
                let strip = strip(texture.rects()[rect % 2], first);
                let key = directory.texture_keys.get(rect / 2)?;
                let is_held = texture.is_absent() || is_in_vram(arena, levels, (texture, key));
                let length = 2 * usize::from(strip.width) * usize::from(strip.height);
                // Staged even if held, in case their level is released before the rest come.
                (
                    length,
                    if is_held {
                        Sink::Stage
                    } else {
                        Sink::Vram(strip)
                    },
                )
            }
        })
    }

    /// Acts on the stretch that has just been filled. `None` after the last.
    fn next_stretch(
        &mut self,
        arena: &mut Arena,
        levels: &Levels,
    ) -> Result<Option<Stretch>, PoolError> {
        Ok(Some(match self.stretch {
            Stretch::Head => {
                let head = PackHead::read_from_prefix(&self.stage.0);
                self.head = head.map_or(PackHead::default(), |(head, _)| head);
                if self.head.magic != MAGIC {
                    return Err(PoolError::NotAPack);
                }
                Stretch::HeadChecksum
            }
            Stretch::HeadChecksum => {
                self.root = Some(self.make_room_for_directory(arena, levels)?);
                Stretch::Directory
            }
            Stretch::Directory => Stretch::DirectoryChecksum,
            Stretch::DirectoryChecksum => {
                let root = self.root.as_mut().ok_or(PoolError::Damaged)?;
                admit(arena, levels, root, &self.head)?;
                Stretch::Piece(0)
            }
            Stretch::Piece(index) => Stretch::Piece(index + 1),
            Stretch::Rows { rect, first } => {
                let directory = self.root.and_then(|root| arena.directory(root));
                let texture = directory.and_then(|directory| directory.textures.get(rect / 2));
                let whole = texture.ok_or(PoolError::Damaged)?.rects()[rect % 2];
                match first + strip(whole, first).height {
                    first if first < whole.height => Stretch::Rows { rect, first },
                    _ => Stretch::Rows {
                        rect: rect + 1,
                        first: 0,
                    },
                }
            }
            Stretch::LastChecksum => return Ok(None),
        }))
    }

    fn make_room_for_directory(
        &self,
        arena: &mut Arena,
        levels: &Levels,
    ) -> Result<Root, PoolError> {
        let bytes = self.head.directory_bytes;
        if self.head.version != VERSION {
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

/// As many of a rectangle's rows, from `first`, as the stage holds.
fn strip(whole: VramRect, first: u16) -> VramRect {
    let rows = STAGE_BYTES as u16 / 2 / whole.width.max(1);
    VramRect {
        y: whole.y + first,
        height: rows.min(whole.height - first),
        ..whole
    }
}
