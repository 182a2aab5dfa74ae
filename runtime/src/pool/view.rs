//! A model put together from a pool's pieces.

use crate::anim::Clip;
use crate::format::Layout;
use crate::format::chunks::{Chunks, tag};
use crate::format::pack::{Listing, PieceEntry};
use crate::model::extension::{Extension, Sections};
use crate::{Body, ClipId, DrawError, LoadError, Model};

/// Pieces that lie anywhere in a pool.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pieces<'a> {
    pub entries: &'a [PieceEntry],
    pool: &'a [u8],
}

impl<'a> Pieces<'a> {
    #[inline]
    pub fn get(&self, index: usize) -> Option<&'a [u8]> {
        self.entries.get(index)?.within(self.pool)
    }
}

/// What a level holds of a model, where a blob would hold it all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subset<'a> {
    clips: Pieces<'a>,
    skins: &'a [u16],
    pub absent_parts: u32,
}

impl<'a> Subset<'a> {
    fn holds_skin(&self, skin: usize) -> bool {
        self.skins.iter().any(|&held| usize::from(held) == skin)
    }

    #[inline(never)]
    pub fn clip(&self, model: &Model, index: usize) -> Option<Clip<'a>> {
        let entries = self.clips.entries;
        let at = entries.binary_search_by_key(&index, |entry| entry.clip.into());
        Clip::from_piece(self.clips.get(at.ok()?)?, model)
    }

    pub fn clip_ids(&self) -> impl Iterator<Item = ClipId> + use<'a> {
        self.clips.entries.iter().map(|entry| ClipId(entry.clip))
    }

    #[inline(never)]
    pub fn check_drawable(&self, model: &Model, body: Body, skin: u8) -> Result<(), DrawError> {
        let skin = usize::from(skin).min(model.skin_count() - 1);
        if body.0 & self.absent_parts != 0 {
            Err(DrawError::BodyNotInLevel)
        } else if !self.holds_skin(skin) {
            Err(DrawError::SkinNotInLevel)
        } else {
            Ok(())
        }
    }
}

/// Finds a model's parts without looking inside them. Only [`check`] makes that safe to draw.
pub(super) fn assemble<'a>(pool: &'a [u8], listing: &Listing<'a>) -> Result<Model<'a>, LoadError> {
    let mesh = listing.mesh.within(pool).ok_or(LoadError::Empty)?;
    let layout = Layout::of(mesh)?;
    let mut model = Model::without_triangles(mesh, &layout, usize::MAX)?;
    let chunks = Chunks::find(mesh, layout.tracks.end)?.ok_or(LoadError::Chunk(tag::INFO))?;
    let pieces = |entries| Pieces { entries, pool };
    model.extension = Extension::read(chunks, &model)?;
    model.extension.sections = Sections::Pooled(pieces(listing.sections));
    model.extension.sheet.place(listing.textures);
    model.subset = Some(Subset {
        clips: pieces(listing.clips),
        skins: listing.skins,
        absent_parts: listing.absent_parts,
    });
    let all = [listing.mesh]
        .into_iter()
        .chain(listing.sections)
        .chain(listing.clips);
    model.resident_bytes = all.fold(0, |sum, piece| sum.saturating_add(piece.bytes as usize));
    Ok(model)
}

/// Everything that loading a blob would check.
pub(super) fn check(pool: &[u8], listing: &Listing) -> Result<(), LoadError> {
    let model = assemble(pool, listing)?;
    if !model.has_stream() {
        return Err(LoadError::Chunk(tag::FACES));
    }
    model.extension.check(&model)?;
    let in_order = listing.clips.is_sorted_by(|a, b| a.clip < b.clip);
    listing.clips.iter().try_for_each(|entry| {
        let clip = model.clip(ClipId(entry.clip)).filter(|_| in_order);
        clip.ok_or(LoadError::Chunk(tag::CLIPS))?.check()
    })
}

impl Model<'_> {
    /// Whether a skin can be drawn. Only a level in a pool can lack one that the model has.
    pub fn holds_skin(&self, skin: usize) -> bool {
        skin < self.skin_count() && self.subset.is_none_or(|subset| subset.holds_skin(skin))
    }
}
