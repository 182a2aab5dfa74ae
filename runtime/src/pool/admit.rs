//! Decides from a pack's directory whether it can join the resident levels, and gives it its places.

use super::PoolError;
use super::arena::{Arena, Root};
use super::levels::Levels;
use crate::format::VramRect;
use crate::format::chunks::TextureRecord;
use crate::format::pack::{Directory, Key, PackHead, PieceEntry};
use crate::texture::is_sound_in_vram;

/// Of the three checksums.
const CHECKSUM_BYTES: u64 = 12;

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
        root.placed += 1;
    }
    Ok(())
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
    let rects = textures(directory).flat_map(|(texture, _)| texture.rects());
    let pixels = rects.map(|rect| 2 * u64::from(rect.width) * u64::from(rect.height));
    let pieces = directory.pieces.iter().map(|piece| u64::from(piece.bytes));
    let before = size_of::<PackHead>() as u64 + u64::from(head.directory_bytes) + CHECKSUM_BYTES;
    directory.is_whole()
        && directory.pieces.iter().all(|piece| piece.bytes % 4 == 0)
        && textures(directory).all(|(texture, _)| is_sound_in_vram(texture))
        && before + pieces.chain(pixels).sum::<u64>() == u64::from(head.pack_bytes)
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
