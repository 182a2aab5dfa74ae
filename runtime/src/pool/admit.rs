//! Decides from a pack's directory whether it can join the resident levels, and gives it its places.

use super::PoolError;
use super::arena::{Arena, Root};
use super::levels::Levels;
use crate::format::VramRect;
use crate::format::chunks::TextureRecord;
use crate::format::pack::{CHECKSUM_BYTES, Directory, Key, PackHead, PieceEntry};
use crate::texture::is_sound_in_vram;

/// A texture's place, and the key of its pixels.
type Texture<'a> = (&'a TextureRecord, &'a Key);

/// Gives each of the directory's pieces a block: one that holds it already, or a new one. After an
/// error the load must be abandoned.
#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
pub(super) fn admit(
    arena: &mut Arena,
    levels: &Levels,
    root: &mut Root,
    head: &PackHead,
) -> Result<(), PoolError> {
    let directory = arena.directory(*root);
    let directory = directory.filter(|directory| is_sound(directory, head));
    let count = directory.ok_or(PoolError::Damaged)?.pieces.len();

    // Once a piece has found no room, the rest are only counted.
    let (mut needed, capacity) = (arena.bytes().len(), arena.capacity());
    for index in 0..count {
        let pieces = arena.pieces(*root);
        let (held, bytes) = (
            twin(arena, levels, &pieces[..index], &pieces[index]),
            pieces[index].bytes,
        );
        if held.is_none() {
            needed = Arena::grown(needed, bytes);
        }
        if needed <= capacity {
            let offset = held.or_else(|| Some(arena.allocate(bytes)? as u32));
            let entry = arena.entry(*root, index);
            (entry.offset, entry.is_new) =
                (offset.ok_or(PoolError::Damaged)?, held.is_none().into());
            (entry.is_clip, root.placed) = (0, root.placed + 1);
        }
    }
    if needed > capacity {
        return Err(PoolError::TooLarge { needed, capacity });
    }

    let directory = arena.directory(*root).ok_or(PoolError::Damaged)?;
    for new in textures(&directory) {
        let is_in_the_way = |held: Texture| held != new && overlap(held.0, new.0).is_some();
        let held = find_resident(arena, levels, &is_in_the_way);
        if let Some(rect) = held.and_then(|held| overlap(held, new.0)) {
            return Err(PoolError::VramInUse(rect));
        }
    }
    mark_clips(arena, *root).ok_or(PoolError::Damaged)
}

#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn mark_clips(arena: &mut Arena, root: Root) -> Option<()> {
    let mut end = 0;
    for index in 0..arena.directory(root)?.models.len() {
        let model = arena.directory(root)?.models[index];
        let first = end + 1 + usize::from(model.sections);
        end = first + usize::from(model.clips);
        (first..end).for_each(|piece| arena.entry(root, piece).is_clip = 1);
    }
    Some(())
}

/// Whether a resident level has put this very texture in this place.
pub(super) fn is_in_vram(arena: &Arena, levels: &Levels, texture: Texture) -> bool {
    find_resident(arena, levels, &|held| held == texture).is_some()
}

/// The first texture of a resident level that passes `test`.
#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn find_resident<'a>(
    arena: &'a Arena,
    levels: &Levels,
    test: &dyn Fn(Texture) -> bool,
) -> Option<&'a TextureRecord> {
    for &root in levels.roots() {
        if let Some((texture, _)) = textures(&arena.directory(root)?).find(|&held| test(held)) {
            return Some(texture);
        }
    }
    None
}

/// The rectangle of `held` that `new` would overwrite.
#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn overlap(held: &TextureRecord, new: &TextureRecord) -> Option<VramRect> {
    for rect in &held.rects() {
        for other in &new.rects() {
            if rect.overlaps(other) {
                return Some(*rect);
            }
        }
    }
    None
}

/// Where a piece with the same contents is, in a resident level or among `earlier` ones.
fn twin(arena: &Arena, levels: &Levels, earlier: &[PieceEntry], piece: &PieceEntry) -> Option<u32> {
    for &root in levels.roots() {
        if let Some(offset) = twin_among(arena.pieces(root), piece) {
            return Some(offset);
        }
    }
    twin_among(earlier, piece)
}

#[inline(never)]
fn twin_among(pieces: &[PieceEntry], piece: &PieceEntry) -> Option<u32> {
    // The first word of the key rules nearly all of them out, with one load.
    let mut alike = pieces.iter().filter(|other| other.key[0] == piece.key[0]);
    let twin = alike.find(|other| other.key[1] == piece.key[1] && other.bytes == piece.bytes)?;
    Some(twin.offset)
}

#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn is_sound(directory: &Directory, head: &PackHead) -> bool {
    let listed = (directory.listings()).map(|model| 1 + model.sections.len() + model.clips.len());
    directory.is_whole()
        && listed.sum::<usize>() == directory.pieces.len()
        && directory.pieces.iter().all(|piece| piece.bytes % 4 == 0)
        && textures(directory).all(|(texture, _)| is_sound_in_vram(texture))
        && pack_bytes(directory, head) == u64::from(head.pack_bytes)
}

/// The length that the directory implies for the whole pack.
fn pack_bytes(directory: &Directory, head: &PackHead) -> u64 {
    // Version 1 has one checksum at its end. Later ones pad each rectangle to a word, and have a
    // checksum after each piece and texture.
    let checksum = CHECKSUM_BYTES as u64;
    let (last, each, padding) = if head.version == 1 {
        (checksum, 0, 0)
    } else {
        (0, checksum, 3)
    };
    let mut bytes =
        size_of::<PackHead>() as u64 + u64::from(head.directory_bytes) + 2 * checksum + last;
    for piece in directory.pieces {
        bytes += u64::from(piece.bytes) + each;
    }
    for (texture, _) in textures(directory) {
        let pixels = |rect: VramRect| {
            (2 * u32::from(rect.width) * u32::from(rect.height) + padding) & !padding
        };
        let [palette, texels] = texture.rects().map(pixels);
        bytes += u64::from(palette + texels) + each;
    }
    bytes
}

/// Those that the level uses.
fn textures<'a>(directory: &Directory<'a>) -> impl Iterator<Item = Texture<'a>> + use<'a> {
    let all = directory.textures.iter().zip(directory.texture_keys);
    all.filter(|(texture, _)| !texture.is_absent())
}
