//! A level's pack: its models, cut into pieces that levels can share.
//!
//! A pack is a head, a directory, the pieces and the textures. Each of them is followed by its own
//! checksum, so a reader can skip what it holds already. Version 1 has a single checksum after all
//! the pieces and textures.

use twox_hash::XxHash32;

use super::chunks::TextureRecord;
use super::{VramRect, records, take, take_one};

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
    pub fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let bytes = &mut bytes;
        let head: &DirectoryHead = take_one(bytes)?;
        let pieces = take(bytes, head.pieces as usize)?;
        let models = take(bytes, head.models.into())?;
        let textures = take(bytes, head.textures.into())?;
        let texture_keys = take(bytes, head.textures.into())?;
        let skins = take(bytes, head.skins.into())?;
        let names: &[u8] = take(bytes, head.name_bytes as usize)?;
        let (name, model_names) = names.split_at_checked(head.level_name_bytes.into())?;
        Some(Self {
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
        fn share<'a, T>(rest: &mut &'a [T], count: u16) -> Option<&'a [T]> {
            let share;
            (share, *rest) = rest.split_at_checked(count.into())?;
            Some(share)
        }
        let mut rest = *self;
        self.models.iter().map_while(move |model| {
            Some(Listing {
                id: model.id,
                name: share(&mut rest.model_names, model.name_bytes)?,
                mesh: share(&mut rest.pieces, 1)?.first()?,
                sections: share(&mut rest.pieces, model.sections)?,
                clips: share(&mut rest.pieces, model.clips)?,
                textures: share(&mut rest.textures, model.textures)?,
                skins: share(&mut rest.skins, model.skins)?,
                absent_parts: model.absent_parts,
            })
        })
    }
}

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
