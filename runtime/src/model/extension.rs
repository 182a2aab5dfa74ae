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
use crate::texture::Sheet;

/// Every view is empty in a plain file.
#[derive(Clone, Copy)]
pub(crate) struct Extension<'a> {
    pub info: Option<&'a Info>,
    pub ranges: &'a [RangeInfo],
    pub parents: &'a [u16],
    /// [`Section`]s. Checked so far that the draw kernel runs them unchecked.
    pub sections: Table<'a>,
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
        sections: Table::EMPTY,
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

    pub fn parse(chunks: Chunks<'a>, model: &Model) -> Result<Self, LoadError> {
        let mut extension = Self::NONE;
        for (tag, payload) in chunks {
            extension
                .read(tag, payload, model)
                .ok_or(LoadError::Chunk(tag))?;
        }
        if extension.sections.count() > 0 {
            let present = [
                (tag::INFO, extension.info.is_some()),
                (tag::RANGES, !extension.ranges.is_empty()),
                (
                    tag::NORMALS,
                    extension.normals.len() == model.vertex_count(),
                ),
                (tag::FACES, extension.stream_is_sound(model)),
            ];
            if let Some((tag, _)) = present.into_iter().find(|(_, present)| !present) {
                return Err(LoadError::Chunk(tag));
            }
        } else {
            // Without a stream the triangles are drawn, and they know masks, not parts.
            extension.ranges = &[];
            extension.variants = &[];
            extension.body_options = &[];
        }
        Ok(extension)
    }

    /// `None` if the chunk is damaged.
    fn read(&mut self, tag: Tag, mut payload: &'a [u8], model: &Model) -> Option<()> {
        let bytes = &mut payload;
        let sound = match tag {
            tag::INFO => {
                let info = self.info.insert(take_one(bytes)?);
                Info::UNIT_SHIFTS.contains(&info.unit_shift)
            }
            tag::RANGES => {
                self.ranges = take(bytes, model.bone_range_count())?;
                self.ranges.iter().all(|range| range.part < 32)
            }
            tag::PARENTS => {
                self.parents = take(bytes, model.bone_count())?;
                let mut parents = self.parents.iter().enumerate();
                parents.all(|(bone, &parent)| parent == NO_PARENT || (parent as usize) < bone)
            }
            tag::CLIPS => {
                self.clips = Table::parse(payload)?;
                let parses = |clip| ClipExtras::parse(clip).is_some();
                self.clips.count() == model.clip_count() && self.clips.iter().all(parses)
            }
            tag::MORPHS => {
                self.morphs = Table::parse(payload)?;
                let inside = |moved: &MorphOffset| (moved.vertex as usize) < model.vertex_count();
                let sound = |morph| all(morph).is_some_and(|moved| moved.iter().all(inside));
                self.morphs.iter().all(sound)
            }
            tag::ATTACHMENTS => {
                self.attachments = all(payload)?;
                let mut bones = self.attachments.iter().map(|record| record.bone as usize);
                bones.all(|bone| bone < model.bone_count())
            }
            other => return self.read_unchecked_kind(other, payload, model),
        };
        sound.then_some(())
    }

    /// The chunks that are sound once they parse. Unknown ones are skipped.
    fn read_unchecked_kind(
        &mut self,
        tag: Tag,
        mut payload: &'a [u8],
        model: &Model,
    ) -> Option<()> {
        let bytes = &mut payload;
        match tag {
            tag::FACES => self.sections = Table::parse(payload)?,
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

    fn stream_is_sound(&self, model: &Model) -> bool {
        let sound = |bytes| Section::parse(bytes).is_some_and(|s| self.section_is_sound(s, model));
        model.has(flag::VERTEX_SOA) && self.sections.iter().all(sound)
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
        self.sections.iter().filter_map(Section::parse)
    }

    pub fn morph(&self, index: usize) -> &'a [MorphOffset] {
        self.morphs.get(index).and_then(all).unwrap_or(&[])
    }
}

fn all<T: FromBytes + Immutable>(bytes: &[u8]) -> Option<&[T]> {
    FromBytes::ref_from_bytes(bytes).ok()
}
