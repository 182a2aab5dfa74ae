//! A level's pack: its models, cut into pieces that levels can share.
//!
//! A pack is a head, a directory, the pieces and the textures. Each of them is followed by its own
//! checksum, so a reader can skip what it holds already. Version 1 has a single checksum after all
//! the pieces and textures.

use twox_hash::XxHash32;

use super::chunks::TextureRecord;
use super::{LoadError, Trust, Untrusted, Validated, VramRect, records};

pub const MAGIC: [u8; 4] = *b"HMDP";
/// The version that the cooker writes. The runtime loads every version from 1 up to this.
pub const VERSION: u32 = 2;
pub const CHECKSUM_BYTES: usize = 4;
/// What a pool spends on a directory or a piece besides its own bytes.
pub const BLOCK_HEAD_BYTES: usize = 8;

/// A hash of some contents, by which equal ones are recognised.
pub type Key = [u32; 2];

records! {
    pub struct PackHead: 16 {
        pub magic: [u8; 4],
        pub version: u32,
        /// A multiple of 4.
        pub directory_bytes: u32,
        pub pack_bytes: u32,
    }

    /// The arrays follow in the order of their counts, with a [`Key`] for each texture after the
    /// textures. The level's name is the first of the names.
    pub struct DirectoryHead: 16 {
        pub pieces: u32,
        pub models: u16,
        pub textures: u16,
        pub skins: u16,
        pub level_name_bytes: u16,
        pub name_bytes: u32,
    }

    pub struct PieceEntry: 20 {
        pub key: Key,
        /// A multiple of 4.
        pub bytes: u32,
        /// Of a clip, its id. A model's clips are in order of it.
        pub clip: u16,
        /// For the pool: whether the load under way has to store it.
        pub is_new: u8,
        /// For the pool: whether it is a clip.
        pub is_clip: u8,
        /// For the pool: where it is.
        pub offset: u32,
    }

    /// Its share of each array follows that of the model before. Its pieces are the mesh, the
    /// sections and then the clips.
    pub struct ModelEntry: 16 {
        /// The parts of the bodies that the level does not list.
        pub absent_parts: u32,
        pub id: u16,
        pub sections: u16,
        pub clips: u16,
        pub textures: u16,
        pub skins: u16,
        pub name_bytes: u16,
    }

    /// Starts a clip's piece. Its item of the `CLIP` chunk follows, and then its keys.
    pub struct ClipPieceHead: 8 {
        pub extras_bytes: u32,
        /// 0 for tracks.
        pub frames: u16,
        pub flags: u16,
    }
}

impl ClipPieceHead {
    pub const MOUTHS: u16 = 1;
    pub const TIMES: u16 = 2;
}

/// The checksum of a pack's head, in every version. Version 1 carries it on through the whole pack.
#[derive(Clone)]
pub struct Checksum(XxHash32);

impl Checksum {
    pub const fn new() -> Self {
        Self(XxHash32::with_seed(0))
    }

    #[inline(never)]
    pub fn add(&mut self, bytes: &[u8]) {
        core::hash::Hasher::write(&mut self.0, bytes);
    }

    pub fn bytes(&self) -> [u8; 4] {
        self.0.finish_32().to_le_bytes()
    }
}

impl Default for Checksum {
    fn default() -> Self {
        Self::new()
    }
}

/// The checksum of a directory, piece or texture from version 2 on. It costs five instructions a
/// word and no multiplication.
///
/// Each step can be undone, so damage within one word always changes the result.
#[derive(Clone, Copy)]
pub struct WordSum(pub u32);

impl WordSum {
    /// Starts the checksum of what lies at `offset` in a pack. `seed` is the directory's checksum,
    /// or for the directory the head's. Bytes from another place or pack then fail too.
    pub const fn new(seed: u32, offset: usize) -> Self {
        Self(seed.wrapping_add(offset as u32))
    }

    #[inline(always)]
    pub fn add(&mut self, word: u32) {
        let mixed = self.0 ^ word;
        let mixed = mixed.wrapping_add(mixed << 5);
        self.0 = mixed ^ (mixed >> 15);
    }

    /// Adds each whole little-endian word of `bytes`.
    pub fn add_bytes(&mut self, bytes: &[u8]) {
        for word in bytes.chunks_exact(4) {
            self.add(u32::from_le_bytes([word[0], word[1], word[2], word[3]]));
        }
    }
}

#[derive(Clone, Copy)]
pub struct Directory<'a> {
    pub name: &'a [u8],
    pub pieces: &'a [PieceEntry],
    pub models: &'a [ModelEntry],
    /// With places in the whole of VRAM. One that the level does not use is all zeros.
    pub textures: &'a [TextureRecord],
    pub texture_keys: &'a [Key],
    skins: &'a [u16],
    model_names: &'a [u8],
}

/// One model's share of a [`Directory`].
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub id: u16,
    pub name: &'a [u8],
    pub mesh: &'a PieceEntry,
    pub sections: &'a [PieceEntry],
    pub clips: &'a [PieceEntry],
    pub textures: &'a [TextureRecord],
    pub skins: &'a [u16],
    pub absent_parts: u32,
}

impl<'a> Directory<'a> {
    /// `None` if it is cut short.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        Self::read(Untrusted, bytes).ok()
    }

    #[inline(always)]
    pub(crate) fn read<U: Trust>(trust: U, mut bytes: &'a [u8]) -> Result<Self, U::Error> {
        let bytes = &mut bytes;
        let head: &DirectoryHead = trust.take_one(bytes, CUT_SHORT)?;
        let pieces = trust.take(bytes, head.pieces as usize, CUT_SHORT)?;
        let models = trust.take(bytes, head.models.into(), CUT_SHORT)?;
        let textures = trust.take(bytes, head.textures.into(), CUT_SHORT)?;
        let texture_keys = trust.take(bytes, head.textures.into(), CUT_SHORT)?;
        let skins = trust.take(bytes, head.skins.into(), CUT_SHORT)?;
        let mut model_names = trust.take(bytes, head.name_bytes as usize, CUT_SHORT)?;
        let name = trust.take(&mut model_names, head.level_name_bytes.into(), CUT_SHORT)?;
        Ok(Self {
            name,
            pieces,
            models,
            textures,
            texture_keys,
            skins,
            model_names,
        })
    }

    /// Whether every model has its share of the arrays.
    pub fn is_whole(&self) -> bool {
        self.listings().count() == self.models.len()
    }

    /// The length of each piece and texture, in the order that version 2 stores them: the meshes and
    /// sections, the clips, and then the textures. What two levels share then lies in long runs.
    pub fn stored_lengths(&self) -> impl Iterator<Item = usize> + use<'a> {
        let geometry =
            (self.listings()).flat_map(|model| [model.mesh].into_iter().chain(model.sections));
        let clips = self.listings().flat_map(|model| model.clips);
        let pieces = geometry.chain(clips).map(|piece| piece.bytes as usize);
        let textures = self.textures.iter().filter(|texture| !texture.is_absent());
        pieces.chain(textures.map(|texture| stored_bytes(texture.rects())))
    }

    pub fn listings(&self) -> impl Iterator<Item = Listing<'a>> + use<'a> {
        let mut rest = *self;
        self.models
            .iter()
            .map_while(move |model| rest.take_listing_checked(model))
    }

    #[inline(never)]
    fn take_listing_checked(&mut self, model: &ModelEntry) -> Option<Listing<'a>> {
        self.take_listing(Untrusted, model).ok()
    }

    /// The listing of the model `id`. `trust` speaks of [`is_whole`](Self::is_whole).
    #[inline(always)]
    pub(crate) fn find(mut self, trust: Validated, id: u16) -> Option<Listing<'a>> {
        for model in self.models {
            let Ok(listing) = self.take_listing(trust, model);
            if model.id == id {
                return Some(listing);
            }
        }
        None
    }

    /// Takes the next model's share off the front of each array.
    #[inline(always)]
    fn take_listing<U: Trust>(
        &mut self,
        trust: U,
        model: &ModelEntry,
    ) -> Result<Listing<'a>, U::Error> {
        #[inline(always)]
        fn share<'a, T, U: Trust>(
            trust: U,
            rest: &mut &'a [T],
            count: u16,
        ) -> Result<&'a [T], U::Error> {
            let (all, count) = (*rest, usize::from(count));
            *rest = trust.part(all, count, all.len().wrapping_sub(count), CUT_SHORT)?;
            trust.part(all, 0, count, CUT_SHORT)
        }
        Ok(Listing {
            id: model.id,
            name: share(trust, &mut self.model_names, model.name_bytes)?,
            mesh: &share(trust, &mut self.pieces, 1)?[0],
            sections: share(trust, &mut self.pieces, model.sections)?,
            clips: share(trust, &mut self.pieces, model.clips)?,
            textures: share(trust, &mut self.textures, model.textures)?,
            skins: share(trust, &mut self.skins, model.skins)?,
            absent_parts: model.absent_parts,
        })
    }
}

const CUT_SHORT: LoadError = LoadError::Truncated {
    section: "directory",
};

/// The bytes of a texture's palette and texels from version 2 on, where each is padded to a word.
pub fn stored_bytes(rects: [VramRect; 2]) -> usize {
    let bytes = |rect: VramRect| 2 * usize::from(rect.width) * usize::from(rect.height);
    bytes(rects[0]).next_multiple_of(4) + bytes(rects[1]).next_multiple_of(4)
}

impl PieceEntry {
    /// Its bytes, in the pool that has placed it.
    #[inline]
    pub fn within<'a>(&self, pool: &'a [u8]) -> Option<&'a [u8]> {
        pool.get(self.offset as usize..)?.get(..self.bytes as usize)
    }
}
