//! The extension chunks of a loaded model, and their checks.

use zerocopy::{FromBytes, Immutable};

use super::{LoadError, Model, names::Names};
use crate::anim::ClipExtras;
use crate::format::chunks::{
    AttachmentRecord, BodiesHead, BodyOption, Chunks, Info, MorphOffset, NO_PARENT, RangeInfo,
    Table, Tag, tag,
};
use crate::format::stream::{Record, SLOTS, Section};
use crate::format::{flag, take, take_one};
use crate::pool::Pieces;
use crate::texture::Sheet;

/// The bytes of each [`Section`].
#[derive(Clone, Copy)]
pub(crate) enum Sections<'a> {
    Listed(Table<'a>),
    Pooled(Pieces<'a>),
}

impl<'a> Sections<'a> {
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Listed(table) => table.count(),
            Self::Pooled(pieces) => pieces.entries.len(),
        }
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&'a [u8]> {
        match self {
            Self::Listed(table) => table.get(index),
            Self::Pooled(pieces) => pieces.get(index),
        }
    }
}

/// Every view is empty in a plain file.
#[derive(Clone, Copy)]
pub(crate) struct Extension<'a> {
    pub info: Option<&'a Info>,
    pub ranges: &'a [RangeInfo],
    pub parents: &'a [u16],
    /// Checked so far that the draw kernel runs them unchecked.
    pub sections: Sections<'a>,
    pub normals: &'a [u32],
    pub sheet: Sheet<'a>,
    pub variants: &'a [u32],
    pub body_options: &'a [BodyOption],
    pub clips: Table<'a>,
    pub morphs: Table<'a>,
    pub attachments: &'a [AttachmentRecord],
    pub hit_groups: &'a [u8],
    pub names: Names<'a>,
}

impl<'a> Extension<'a> {
    pub const NONE: Self = Self {
        info: None,
        ranges: &[],
        parents: &[],
        sections: Sections::Listed(Table::EMPTY),
        normals: &[],
        sheet: Sheet::NONE,
        variants: &[],
        body_options: &[],
        clips: Table::EMPTY,
        morphs: Table::EMPTY,
        attachments: &[],
        hit_groups: &[],
        names: Names::NONE,
    };

    /// Finds each chunk's records. Only [`check`](Self::check) makes them safe to draw.
    pub fn read(chunks: Chunks<'a>, model: &Model) -> Result<Self, LoadError> {
        let mut extension = Self::NONE;
        for (tag, payload) in chunks {
            extension
                .read_chunk(tag, payload, model)
                .ok_or(LoadError::Chunk(tag))?;
        }
        Ok(extension)
    }

    /// `None` if the chunk is damaged. Unknown ones are skipped.
    fn read_chunk(&mut self, tag: Tag, mut payload: &'a [u8], model: &Model) -> Option<()> {
        let bytes = &mut payload;
        match tag {
            tag::INFO => self.info = Some(take_one(bytes)?),
            tag::RANGES => self.ranges = take(bytes, model.bone_range_count())?,
            tag::PARENTS => self.parents = take(bytes, model.bone_count())?,
            tag::CLIPS => {
                self.clips = Table::parse(payload).filter(|t| t.count() == model.clip_count())?;
            }
            tag::MORPHS => self.morphs = Table::parse(payload)?,
            tag::ATTACHMENTS => self.attachments = all(payload)?,
            tag::FACES => self.sections = Sections::Listed(Table::parse(payload)?),
            tag::NORMALS => self.normals = take(bytes, model.vertex_count())?,
            tag::SHEET => self.sheet = self.sheet.with_layout(payload)?,
            tag::PIXELS => self.sheet.pixels = payload,
            tag::HIT_GROUPS => self.hit_groups = take(bytes, model.hitbox_count())?,
            tag::NAMES => self.names = Names::parse(payload)?,
            tag::BODIES => {
                let head: &BodiesHead = take_one(bytes)?;
                self.variants = take(bytes, head.variants.into())?;
                self.body_options = take(bytes, head.options.into())?;
            }
            _ => {}
        }
        Some(())
    }

    pub fn check(&self, model: &Model) -> Result<(), LoadError> {
        let require = |tag, is_sound: bool| is_sound.then_some(()).ok_or(LoadError::Chunk(tag));
        let streamless = self.sections.count() == 0;

        let has_unit = |info: &Info| Info::UNIT_SHIFTS.contains(&info.unit_shift);
        require(tag::INFO, self.info.map_or(streamless, has_unit))?;
        require(tag::RANGES, streamless || !self.ranges.is_empty())?;
        require(tag::RANGES, self.ranges.iter().all(|range| range.part < 32))?;
        let is_earlier = |(bone, &parent)| parent == NO_PARENT || (parent as usize) < bone;
        require(
            tag::PARENTS,
            self.parents.iter().enumerate().all(is_earlier),
        )?;
        let parses = |clip| ClipExtras::parse(clip).is_some();
        require(tag::CLIPS, self.clips.iter().all(parses))?;
        let inside = |moved: &MorphOffset| (moved.vertex as usize) < model.vertex_count();
        let moves_inside = |morph| all(morph).is_some_and(|moved| moved.iter().all(inside));
        require(tag::MORPHS, self.morphs.iter().all(moves_inside))?;
        let has_bone = |record: &AttachmentRecord| (record.bone as usize) < model.bone_count();
        require(tag::ATTACHMENTS, self.attachments.iter().all(has_bone))?;
        require(tag::NAMES, self.names.are_text())?;
        let has_normals = self.normals.len() == model.vertex_count();
        require(tag::NORMALS, streamless || has_normals)?;
        require(tag::FACES, streamless || self.stream_is_sound(model))
    }

    /// Without a stream the triangles are drawn, and they know masks, not parts.
    pub fn drop_parts_without_stream(&mut self) {
        if self.sections.count() == 0 {
            (self.ranges, self.variants, self.body_options) = (&[], &[], &[]);
        }
    }

    fn stream_is_sound(&self, model: &Model) -> bool {
        let sound = |bytes| Section::parse(bytes).is_some_and(|s| self.section_is_sound(s, model));
        let mut sections = (0..self.sections.count()).map(|index| self.sections.get(index));
        model.has(flag::VERTEX_SOA) && sections.all(|bytes| bytes.is_some_and(sound))
    }

    /// Everything that the draw kernel takes on trust.
    fn section_is_sound(&self, section: Section, model: &Model) -> bool {
        let mut triangles = 0;
        for record in section.records() {
            let sound = match record {
                Record::Face(face) => {
                    triangles += 1 + face.is_quad() as u32;
                    true
                }
                Record::Project { first, count, slot } => {
                    let count = count as usize;
                    count > 0
                        && first as usize + count <= model.vertex_count()
                        && slot as usize + count.next_multiple_of(3) <= SLOTS
                }
                // Matrices are only prepared for the parts that show.
                Record::Matrix(range) | Record::Light(range) => {
                    let range = self.ranges.get(range as usize);
                    range.is_some_and(|range| range.part == section.head.part)
                }
                Record::Material(slot) => (slot as usize) < self.sheet.slots(),
                Record::End => {
                    return triangles == section.head.triangles && section.head.part < 32;
                }
            };
            if !sound {
                break;
            }
        }
        false
    }

    #[inline]
    pub fn sections(&self) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let sections = self.sections;
        (0..).map_while(move |index| Section::parse(sections.get(index)?))
    }

    pub fn morph(&self, index: usize) -> &'a [MorphOffset] {
        self.morphs.get(index).and_then(all).unwrap_or(&[])
    }
}

fn all<T: FromBytes + Immutable>(bytes: &[u8]) -> Option<&[T]> {
    FromBytes::ref_from_bytes(bytes).ok()
}
