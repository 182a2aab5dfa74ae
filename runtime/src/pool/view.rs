//! Puts a model together from a pool's pieces.

use super::PoolError;
use super::arena::Root;
use crate::format::pack::Directory;
use crate::format::{Items, LoadError, Scattered, Trust, Validated};
use crate::ids::ModelId;
use crate::model::{Apart, Model};

/// The model `id` of the level whose directory is at `root`.
///
/// # Safety
/// That directory must be whole, and a `ModelCheck` must have passed on each listing. Their
/// pieces must hold the same bytes as then.
#[inline(never)]
pub(super) unsafe fn assemble(
    memory: &[u8],
    root: Root,
    id: ModelId,
) -> Result<Model<'_>, PoolError> {
    // SAFETY: the caller's promise. Blocks only move by multiples of 4.
    let trust = unsafe { Validated::new() };
    let Ok(bytes) = trust.skip(memory, root.block, LoadError::Empty);
    let Ok(directory) = Directory::read(trust, bytes);
    let listing = directory
        .find(trust, id.0)
        .ok_or(PoolError::NoSuchModel(id))?;
    let scattered = |entries| Items::Scattered(Scattered { entries, memory });
    let apart = Apart {
        sections: scattered(listing.sections),
        clips: scattered(listing.clips),
    };
    let (start, bytes) = (listing.mesh.offset as usize, listing.mesh.bytes as usize);
    let Ok(file) = trust.part(memory, start, bytes, LoadError::Empty);
    let pieces = listing.sections.iter().chain(listing.clips);
    let resident_bytes = pieces.fold(file.len(), |sum, piece| {
        sum.wrapping_add(piece.bytes as usize)
    });
    // SAFETY: as above.
    let mut model = unsafe { Model::from_checked_parts(file, apart) };
    model.mesh.bodies.absent_parts = listing.absent_parts;
    model.textures.place(listing.textures, listing.skins);
    model.resident_bytes = resident_bytes;
    Ok(model)
}
