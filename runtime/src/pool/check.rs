//! Makes the checks that loading a blob would on a pool's model, in steps that are each short.

use zerocopy::IntoBytes;

use super::arena::Arena;
use super::levels::Levels;
use crate::format::chunks::{require, tag};
use crate::format::pack::{Listing, PieceEntry};
use crate::format::stream::{END, Section};
use crate::format::{Items, LoadError, Scattered, Untrusted};
use crate::mesh::SectionCheck;
use crate::model::{Apart, Model};

/// The records of a section that one step checks. They take about 15,000 cycles.
const STEP_RECORDS: usize = 128;

/// A section with no faces. It stands in for a model's own, so that the mesh can be checked alone.
static EMPTY_SECTION: [u32; 3] = [0, 0, END];
static EMPTY_SECTION_ENTRY: [PieceEntry; 1] = [PieceEntry {
    key: [0; 2],
    bytes: 12,
    clip: 0,
    is_new: 0,
    is_clip: 0,
    offset: 0,
}];

/// How far the check of a model has come.
pub(super) struct ModelCheck {
    /// The index among the model's pieces: the mesh, the sections and then the clips.
    piece: usize,
    /// While the mesh is being checked, the level of detail and its section that have been reached.
    lod: (usize, usize),
    section: SectionCheck,
}

impl ModelCheck {
    pub const fn new() -> Self {
        Self {
            piece: 0,
            lod: (0, 0),
            section: SectionCheck::new(),
        }
    }

    /// Takes the next step, and returns whether the model has passed. It is then ready for another
    /// model. A piece needs no check if a resident model has it, with the same mesh.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn step(
        &mut self,
        arena: &Arena,
        levels: &Levels,
        listing: &Listing,
    ) -> Result<bool, LoadError> {
        let memory = arena.bytes();
        let file = listing.mesh.within(memory).ok_or(LoadError::Empty)?;
        let apart = |entries| Apart {
            sections: Items::Scattered(Scattered {
                entries: &EMPTY_SECTION_ENTRY,
                memory: EMPTY_SECTION.as_bytes(),
            }),
            clips: Items::Scattered(Scattered { entries, memory }),
        };
        let any_twin = |test: &dyn Fn(&Listing) -> bool| any_twin(arena, levels, listing, test);
        let is_among = |all: &[PieceEntry], piece: &PieceEntry| {
            (all.iter()).any(|other| (other.offset, other.clip) == (piece.offset, piece.clip))
        };

        if let Some(index) = self.piece.checked_sub(1) {
            let clip = index.checked_sub(listing.sections.len());
            let clips = clip.map_or(&[][..], |clip| &listing.clips[clip..=clip]);
            let is_known = any_twin(&|twin| match clips {
                [clip] => is_among(twin.clips, clip),
                _ => is_among(twin.sections, &listing.sections[index]),
            });
            if !is_known {
                // SAFETY: the first step passed on this mesh, and the clip is used only by its check.
                let model = unsafe { Model::from_checked_parts(file, apart(clips)) };
                if clip.is_some() {
                    model.clips.check()?;
                } else if !self.continue_section(&model, listing.sections[index].within(memory))? {
                    return Ok(false);
                }
            }
        } else {
            require(tag::FACES, !listing.sections.is_empty())?;
            require(
                tag::CLIPS,
                listing.clips.is_sorted_by(|a, b| a.clip < b.clip),
            )?;
            if !any_twin(&|_| true) {
                if self.lod.0 == 0 {
                    Model::check_parts(file, apart(&[]))?;
                }
                // SAFETY: that has passed on this mesh, in this step or an earlier one.
                if !self.continue_lods(&unsafe { Model::from_checked_parts(file, apart(&[])) })? {
                    return Ok(false);
                }
            }
        }
        self.piece = (self.piece + 1) % (1 + listing.sections.len() + listing.clips.len());
        Ok(self.piece == 0)
    }

    /// Checks some more of the coarse levels' sections, and returns whether all have passed.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn continue_lods(&mut self, model: &Model) -> Result<bool, LoadError> {
        let (level, index) = self.lod;
        let (lod, blame) = (model.lod(level), LoadError::Chunk(tag::LODS));
        let sections = lod.mesh.stream.sections;
        if level > 0 && index < sections.count() {
            let bytes = sections.item(Untrusted, index, blame).ok();
            self.lod.1 += usize::from(self.continue_section(&lod, bytes).map_err(|_| blame)?);
        } else {
            self.lod = (level + 1, 0);
        }
        let has_passed = self.lod.0 == model.lod_count();
        self.lod.0 *= usize::from(!has_passed);
        Ok(has_passed)
    }

    /// Checks some more of a section, and returns whether all of it has passed.
    fn continue_section(&mut self, model: &Model, bytes: Option<&[u8]>) -> Result<bool, LoadError> {
        let section = bytes
            .and_then(Section::parse)
            .ok_or(LoadError::Chunk(tag::FACES))?;
        let counts = [model.mesh.vertices.len(), model.textures.sheet.materials()];
        let stream = &model.mesh.stream;
        let Some(is_sound) =
            stream.continue_check(&mut self.section, section, counts, STEP_RECORDS)
        else {
            return Ok(false);
        };
        self.section = SectionCheck::new();
        require(tag::FACES, is_sound).map(|()| true)
    }
}

/// Whether some resident model with the same mesh as `listing` passes `test`.
#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn any_twin(
    arena: &Arena,
    levels: &Levels,
    listing: &Listing,
    test: &dyn Fn(&Listing) -> bool,
) -> bool {
    for &root in levels.roots() {
        let Some(directory) = arena.directory(root) else {
            continue;
        };
        for twin in directory.listings() {
            if twin.mesh.offset == listing.mesh.offset && test(&twin) {
                return true;
            }
        }
    }
    false
}
