//! Puts a model together from a pool's pieces.

use crate::format::pack::Listing;
use crate::format::{Items, Scattered};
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

/// The model that `listing` describes.
///
/// # Safety
/// A `ModelCheck` must have passed on this listing, and its pieces must hold the same bytes as then.
#[inline(always)]
pub(super) unsafe fn assemble<'a>(memory: &'a [u8], listing: &Listing<'a>) -> Model<'a> {
    // SAFETY: the check found these parts and checked them. Pieces only move by multiples of 4.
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
