//! Cuts a model into the pieces that a pack holds apart, so that levels can share some of them.

use hmd8::BoneTransform;
use hmd8::format::chunks::{SharingHead, TextureRecord, tag};
use hmd8::format::pack::ClipPieceHead;
use hmd8::format::stream::Record;
use hmd8::format::{PaletteRecord, flag};
use serde::{Deserialize, Serialize};
use zerocopy::IntoBytes;

use super::bounds::{self, Bounds};
use super::clips::{self, EventNames};
use super::{EncodeError, EncodeOptions, Put, arrange, chunks, sharing, textures, tracks};
use crate::cooked::{Clip, Cooked, Keys, Sheet, Texture};
use crate::stream::{self, Section};

/// Everything of a model but its clips. Each piece's length is a multiple of 4.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct MeshPieces {
    /// An HMD8 file without faces, keys or textures.
    pub mesh: Vec<u8>,
    /// In order of part. The first is part 0, which every body shows.
    pub sections: Vec<SectionPiece>,
    pub textures: Vec<TexturePiece>,
    /// `skins[skin][material_index]` indexes `textures`.
    pub skins: Vec<Vec<u16>>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct SectionPiece {
    pub part: u8,
    /// The skin's material indices that its faces use.
    pub material_indices: Vec<u16>,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TexturePiece {
    pub shape: TextureShape,
    /// The palette and then the texels.
    pub pixels: Vec<u8>,
}

/// A [`TextureRecord`] without its places.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct TextureShape {
    /// In VRAM pixels.
    pub size: [u16; 2],
    pub colours: u16,
    flags: u8,
    blend: u8,
}

impl TextureShape {
    pub fn at(self, place: [u16; 2], palette_place: [u16; 2]) -> TextureRecord {
        TextureRecord {
            place,
            size: self.size,
            palette_place,
            colours: self.colours,
            flags: self.flags,
            blend: self.blend,
        }
    }

    /// Of its texels and its palette.
    pub fn bytes(self) -> usize {
        2 * (usize::from(self.size[0]) * usize::from(self.size[1]) + usize::from(self.colours))
    }
}

/// `whole` is the same model as a blob, and gives the bounds. Without it only the pieces' lengths
/// are right, and the clips need no keys.
pub fn mesh(cooked: &Cooked, whole: Option<&hmd8::Model>) -> Result<MeshPieces, EncodeError> {
    let stream = stream::build(cooked);
    let unmeasured = || Bounds {
        reaches: vec![0; stream.ranges.len()],
        ..Bounds::default()
    };
    let bounds = whole.map_or_else(unmeasured, |whole| {
        bounds::measure(cooked, &stream.ranges, whole)
    });

    let mut body = arrange::base(cooked, &stream.ranges, &EncodeOptions::default())?;
    body.flags &= !(flag::FRAME_TIMES | flag::MOUTH);
    body.frames = vec![arrange::first_frame(cooked)];
    body.triangles.clear();
    body.tracks.iter_mut().for_each(|(_, clips)| clips.clear());
    let mut mesh = body.write()?;
    mesh.pad(4);

    let skins_alone = textures::layout(&Sheet {
        skins: cooked.sheet.skins.clone(),
        ..Sheet::default()
    })?;
    let mut kept = chunks::all(cooked, &stream, &bounds)?;
    kept.retain(|(tag, _)| ![tag::FACES, tag::CLIPS, tag::SHEET, tag::PIXELS].contains(tag));
    kept.push((tag::SHEET, skins_alone));
    if cooked
        .sharing
        .as_ref()
        .is_some_and(|sharing| sharing.borrows)
    {
        // Its clips are the owner's pieces, timelines and all.
        kept.retain(|(tag, _)| *tag != tag::SHARING);
        kept.push((
            tag::SHARING,
            sharing::chunk(cooked, SharingHead::FOREIGN_CUES)?,
        ));
    }
    mesh.extend(chunks::extension(kept));

    let mut sections = stream.sections;
    if sections[0].part != 0 {
        let records = vec![Record::End];
        sections.insert(0, Section { part: 0, records });
    }
    let mut pieces = MeshPieces {
        mesh,
        sections: sections.iter().map(section).collect(),
        textures: cooked.sheet.textures.iter().map(texture).collect(),
        skins: cooked.sheet.skins.clone(),
    };
    (cooked.lods.iter()).for_each(|lod| pieces.list_materials(&lod.mesh));
    Ok(pieces)
}

impl MeshPieces {
    /// Counts a coarse level's materials after the others, so that a level which shows a part has
    /// the textures of all its levels of detail.
    fn list_materials(&mut self, coarse: &Cooked) {
        let first = self.skins[0].len() as u16;
        for (all, own) in self.skins.iter_mut().zip(&coarse.sheet.skins) {
            all.extend(own);
        }
        for face in &coarse.faces {
            let part = coarse.vertices[usize::from(face.corners[0])].part;
            // The first section is in every level.
            let own = self
                .sections
                .iter()
                .position(|section| section.part == part);
            let listed = &mut self.sections[own.unwrap_or(0)].material_indices;
            let index = first + face.material_index;
            listed.extend((!listed.contains(&index)).then_some(index));
        }
    }
}

fn section(section: &Section) -> SectionPiece {
    let material_indices = section.records.iter().filter_map(|record| match record {
        Record::Material(material_index) => Some(*material_index),
        _ => None,
    });
    let mut material_indices: Vec<u16> = material_indices.collect();
    material_indices.sort_unstable();
    material_indices.dedup();
    SectionPiece {
        part: section.part,
        material_indices,
        bytes: chunks::section(section),
    }
}

fn texture(texture: &Texture) -> TexturePiece {
    let record = textures::record(texture);
    let mut pixels = texture.clut.as_bytes().to_vec();
    pixels.pad(4);
    pixels.extend(textures::packed_texels(texture));
    TexturePiece {
        shape: TextureShape {
            size: record.size,
            colours: record.colours,
            flags: record.flags,
            blend: record.blend,
        },
        pixels,
    }
}

/// A piece for each clip. Events are numbered as the mesh's names are, so give all of a model's.
pub fn clips<'a>(clips: impl IntoIterator<Item = &'a Clip>) -> Result<Vec<Vec<u8>>, EncodeError> {
    let mut names = EventNames::default();
    let piece = |clip| Ok(self::clip(clip, &clips::extras(clip, &mut names)?));
    clips.into_iter().map(piece).collect()
}

fn clip(clip: &Clip, extras: &[u8]) -> Vec<u8> {
    let mut head = ClipPieceHead {
        extras_bytes: extras.len() as u32,
        ..ClipPieceHead::default()
    };
    let mut keys = Vec::new();
    match &clip.keys {
        Keys::Tracks(track) => {
            keys = tracks::clip(track, clip.looping);
            // Short keys are fetched as whole words.
            keys.put(&0_u32);
        }
        Keys::Palette(frames) => {
            head.frames = frames.len() as u16;
            for bone in frames.iter().flat_map(|frame| &frame.bones) {
                keys.put(&PaletteRecord::pack(bone));
            }
            if frames.iter().any(|frame| frame.mouth.is_some()) {
                head.flags |= ClipPieceHead::MOUTHS;
                for frame in frames {
                    keys.put(&frame.mouth.unwrap_or(BoneTransform::IDENTITY));
                }
            }
            if !arrange::is_even(clip) {
                head.flags |= ClipPieceHead::TIMES;
                keys.extend(frames.iter().map(|frame| frame.time));
            }
        }
    }
    keys.pad(4);
    [head.as_bytes(), extras, &keys].concat()
}
