//! Decides from a pack's directory whether it can join the resident levels, and gives it its places.

use super::PoolError;
use super::arena::{Arena, Root};
use super::levels::Levels;
use crate::format::VramRect;
use crate::format::chunks::TextureRecord;
use crate::format::pack::{CHECKSUM_BYTES, Directory, Key, PackHead, PieceEntry};
use crate::texture::is_sound_in_vram;

/// Gives each of the directory's pieces a block: one that holds it already, or a new one.
pub(super) fn admit(
    arena: &mut Arena,
    levels: &Levels,
    root: &mut Root,
    head: &PackHead,
) -> Result<(), PoolError> {
    let directory = arena.directory(*root);
    let directory = directory.filter(|directory| is_sound(directory, head));
    let directory = directory.ok_or(PoolError::Damaged)?;
    let count = directory.pieces.len();

    let mut needed = arena.bytes().len();
    for (index, piece) in directory.pieces.iter().enumerate() {
        if twin(arena, levels, &directory.pieces[..index], piece).is_none() {
            needed = Arena::grown(needed, piece.bytes);
        }
    }
    let capacity = arena.capacity();
    let too_large = PoolError::TooLarge { needed, capacity };
    if needed > capacity {
        return Err(too_large);
    }
    for (new, key) in textures(&directory) {
        let held = levels.directories(arena).flat_map(|held| textures(&held));
        let mut others = held.filter(|&held| held != (new, key));
        if let Some(rect) = others.find_map(|(held, _)| collision(held, new)) {
            return Err(PoolError::VramInUse(rect));
        }
    }

    for index in 0..count {
        let pieces = arena.directory(*root).ok_or(PoolError::Damaged)?.pieces;
        let held = twin(arena, levels, &pieces[..index], &pieces[index]);
        let bytes = pieces[index].bytes;
        let offset = held.or_else(|| Some(arena.allocate(bytes)? as u32));
        let entry = arena.entry(*root, index);
        (entry.offset, entry.is_new) = (offset.ok_or(too_large)?, held.is_none().into());
        (entry.is_clip, root.placed) = (0, root.placed + 1);
    }
    mark_clips(arena, *root).ok_or(PoolError::Damaged)
}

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
pub(super) fn is_in_vram(arena: &Arena, levels: &Levels, texture: (&TextureRecord, &Key)) -> bool {
    let mut held = levels.directories(arena).flat_map(|held| textures(&held));
    held.any(|held| held == texture)
}

/// Where a piece with the same contents is, in a resident level or among `earlier` ones.
fn twin(arena: &Arena, levels: &Levels, earlier: &[PieceEntry], piece: &PieceEntry) -> Option<u32> {
    let find = |pieces: &[PieceEntry]| {
        let is_same = |other: &&PieceEntry| other.key == piece.key && other.bytes == piece.bytes;
        Some(pieces.iter().find(is_same)?.offset)
    };
    let mut held = levels.directories(arena);
    held.find_map(|held| find(held.pieces))
        .or_else(|| find(earlier))
}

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
fn textures<'a>(
    directory: &Directory<'a>,
) -> impl Iterator<Item = (&'a TextureRecord, &'a Key)> + use<'a> {
    let all = directory.textures.iter().zip(directory.texture_keys);
    all.filter(|(texture, _)| !texture.is_absent())
}

/// A rectangle of `held` that `new` overlaps.
fn collision(held: &TextureRecord, new: &TextureRecord) -> Option<VramRect> {
    let is_hit = |rect: &VramRect| new.rects().iter().any(|new| new.overlaps(rect));
    held.rects().into_iter().find(is_hit)
}
