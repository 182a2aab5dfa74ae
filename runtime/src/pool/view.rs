//! Puts a model together from a pool's pieces.

use crate::format::chunks::tag;
use crate::format::pack::{Listing, PieceEntry};
use crate::format::{Items, LoadError, Scattered};
use crate::model::{Apart, Model};

#[inline(always)]
fn parts<'a>(memory: &'a [u8], listing: &Listing<'a>) -> Option<(&'a [u8], Apart<'a>)> {
    let scattered = |entries| Items::Scattered(Scattered { entries, memory });
    let apart = Apart {
        sections: scattered(listing.sections),
        clips: scattered(listing.clips),
    };
    Some((listing.mesh.within(memory)?, apart))
}

/// Makes one part of the checks that loading a blob would, and returns whether more parts follow.
/// Call it with each `part` in turn, from 0.
///
/// A part is the mesh with one section, or one clip, so that none takes long. A piece needs no check
/// if one of the `resident` models has it with the same mesh.
pub(super) fn check<'a>(
    memory: &[u8],
    listing: &Listing,
    part: usize,
    resident: impl Iterator<Item = Listing<'a>>,
) -> Result<bool, LoadError> {
    if listing.sections.is_empty() {
        return Err(LoadError::Chunk(tag::FACES));
    } else if part == 0 && !listing.clips.is_sorted_by(|a, b| a.clip < b.clip) {
        return Err(LoadError::Chunk(tag::CLIPS));
    }
    let (sections, clips) = match part.checked_sub(listing.sections.len()) {
        None => (&listing.sections[part..=part], &[][..]),
        Some(clip) => (&listing.sections[..1], &listing.clips[clip..=clip]),
    };
    let is_among = |all: &[PieceEntry], piece: &PieceEntry| {
        (all.iter()).any(|other| (other.offset, other.clip) == (piece.offset, piece.clip))
    };
    let mut twins = resident.filter(|twin| twin.mesh.offset == listing.mesh.offset);
    let alone = Listing {
        sections,
        clips,
        ..*listing
    };
    let (file, apart) = parts(memory, &alone).ok_or(LoadError::Empty)?;
    match clips {
        [] if !twins.any(|twin| is_among(twin.sections, &sections[0])) => {
            Model::check_parts(file, apart)?;
        }
        [clip] if !twins.any(|twin| is_among(twin.clips, clip)) => {
            // SAFETY: part 0 passed on this mesh and section, and only the clip's check is called.
            unsafe { Model::from_checked_parts(file, apart) }
                .clips
                .check()?;
        }
        _ => {}
    }
    Ok(part + 1 < listing.sections.len() + listing.clips.len())
}

/// The model that `listing` describes.
///
/// # Safety
/// Every part of [`check`] must have passed on this listing, and its pieces must hold the same bytes as then.
#[inline(always)]
pub(super) unsafe fn assemble<'a>(memory: &'a [u8], listing: &Listing<'a>) -> Model<'a> {
    // SAFETY: `check` found these parts and checked them. Pieces only move by multiples of 4.
    let mut model = unsafe {
        let (file, apart) = parts(memory, listing).unwrap_unchecked();
        Model::from_checked_parts(file, apart)
    };
    model.mesh.bodies.absent_parts = listing.absent_parts;
    model.textures.place(listing.textures, listing.skins);
    let pieces = listing.sections.iter().chain(listing.clips);
    model.resident_bytes = pieces.fold(listing.mesh.bytes as usize, |sum, piece| {
        sum.saturating_add(piece.bytes as usize)
    });
    model
}
