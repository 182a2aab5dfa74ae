//! Writes a level's pack, and counts the bytes that it takes in a pool.

use hmd8::format::chunks::TextureRecord;
use hmd8::format::pack::{
    BLOCK_HEAD_BYTES, CHECKSUM_BYTES, Checksum, DirectoryHead, Key, MAGIC, ModelEntry, PackHead,
    PieceEntry, VERSION, WordSum,
};
use twox_hash::XxHash3_128;
use zerocopy::IntoBytes;

use super::{EncodeError, Put, narrow};

/// What one piece adds to the directory of each level that lists it.
pub const LISTED_PIECE_BYTES: usize = size_of::<PieceEntry>();
/// The same for each of a model's textures, whether or not the level uses it.
pub const LISTED_TEXTURE_BYTES: usize = size_of::<TextureRecord>() + size_of::<Key>();

/// What a level holds of one model.
pub struct PackedModel<'a> {
    pub id: usize,
    pub name: &'a str,
    pub mesh: &'a [u8],
    pub sections: Vec<&'a [u8]>,
    /// In order of id.
    pub clips: Vec<(usize, &'a [u8])>,
    /// Each with its pixels, or `None` where the level does not use it.
    pub textures: Vec<Option<(TextureRecord, &'a [u8])>>,
    pub skins: &'a [usize],
    pub absent_parts: u32,
}

impl<'a> PackedModel<'a> {
    /// Each with its clip's id, or 0.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, &'a [u8])> {
        let mesh = [self.mesh].into_iter().chain(self.sections.iter().copied());
        mesh.map(|piece| (0, piece))
            .chain(self.clips.iter().copied())
    }
}

/// What a piece takes in a pool, however many levels list it.
pub fn held_bytes(piece_bytes: usize) -> usize {
    BLOCK_HEAD_BYTES + piece_bytes
}

/// What a level's directory takes in a pool, but for its pieces and textures. Each model is given
/// as its name and its number of skins.
pub fn directory_bytes<'a>(level: &str, models: impl Iterator<Item = (&'a str, usize)>) -> usize {
    let listed = models.map(|(name, skins)| size_of::<ModelEntry>() + 2 * skins + name.len());
    held_bytes(
        (size_of::<DirectoryHead>() + level.len() + listed.sum::<usize>()).next_multiple_of(4),
    )
}

pub fn key(contents: &[u8]) -> Key {
    let hash = XxHash3_128::oneshot(contents);
    [hash as u32, (hash >> 32) as u32]
}

pub fn write(level: &str, models: &[PackedModel]) -> Result<Vec<u8>, EncodeError> {
    let directory = directory(level, models)?;
    let geometry =
        (models.iter()).flat_map(|model| [&model.mesh].into_iter().chain(&model.sections));
    let clips = (models.iter()).flat_map(|model| model.clips.iter().map(|(_, clip)| clip));
    let textures = (models.iter()).flat_map(|model| model.textures.iter().flatten());
    let pieces = geometry.chain(clips).map(|piece| piece.to_vec());
    let items = Vec::from_iter(pieces.chain(textures.map(padded_pixels)));

    let lengths = [size_of::<PackHead>(), directory.len()].into_iter();
    let lengths = lengths.chain(items.iter().map(Vec::len));
    let head = PackHead {
        magic: MAGIC,
        version: VERSION,
        directory_bytes: directory.len() as u32,
        pack_bytes: lengths.map(|length| length + CHECKSUM_BYTES).sum::<usize>() as u32,
    };
    let mut head_checksum = Checksum::new();
    head_checksum.add(head.as_bytes());
    let mut pack = [head.as_bytes(), &head_checksum.bytes()].concat();
    let mut append = |item: &[u8], seed| {
        let mut sum = WordSum::new(seed, pack.len());
        sum.add_bytes(item);
        pack.extend(item);
        pack.extend(sum.0.to_le_bytes());
        sum.0
    };
    let seed = append(&directory, u32::from_le_bytes(head_checksum.bytes()));
    for item in &items {
        append(item, seed);
    }
    Ok(pack)
}

/// A texture's palette and then its texels, each padded to a word.
fn padded_pixels((record, pixels): &(TextureRecord, &[u8])) -> Vec<u8> {
    let [palette, _] = record.rects();
    let (palette, texels) = pixels.split_at(2 * usize::from(palette.width * palette.height));
    let mut bytes = palette.to_vec();
    bytes.pad(4);
    bytes.extend(texels);
    bytes.pad(4);
    bytes
}

fn directory(level: &str, models: &[PackedModel]) -> Result<Vec<u8>, EncodeError> {
    let (mut pieces, mut entries, mut skins) = (Vec::new(), Vec::new(), Vec::new());
    let (mut records, mut keys) = (Vec::new(), Vec::new());
    let mut names = level.to_owned();
    for model in models {
        entries.push(ModelEntry {
            absent_parts: model.absent_parts,
            id: narrow(model.id, "models")?,
            sections: narrow(model.sections.len(), "parts")?,
            clips: narrow(model.clips.len(), "clips")?,
            textures: narrow(model.textures.len(), "textures")?,
            skins: narrow(model.skins.len(), "skins")?,
            name_bytes: narrow(model.name.len(), "bytes in its name")?,
        });
        pieces.extend(model.pieces().map(|(clip, piece)| PieceEntry {
            key: key(piece),
            bytes: piece.len() as u32,
            clip: clip as u16,
            ..PieceEntry::default()
        }));
        for texture in &model.textures {
            records.push(texture.map_or(TextureRecord::default(), |(record, _)| record));
            keys.push(texture.map_or([0; 2], |(_, pixels)| key(pixels)));
        }
        skins.extend(model.skins.iter().map(|&skin| skin as u16));
        names += model.name;
    }

    let mut bytes = Vec::new();
    bytes.put(&DirectoryHead {
        pieces: pieces.len() as u32,
        models: narrow(entries.len(), "models in one level")?,
        textures: narrow(records.len(), "textures in one level")?,
        skins: narrow(skins.len(), "skins in one level")?,
        level_name_bytes: narrow(level.len(), "bytes in its level's name")?,
        name_bytes: names.len() as u32,
    });
    bytes.put(pieces.as_slice());
    bytes.put(entries.as_slice());
    bytes.put(records.as_slice());
    bytes.put(keys.as_slice());
    bytes.put(skins.as_slice());
    bytes.extend(names.bytes());
    bytes.pad(4);
    Ok(bytes)
}
