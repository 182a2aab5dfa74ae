//! The face stream of a cooked mesh, and the checks that let the draw kernel trust it.

use crate::format::chunks::{RangeInfo, tag};
use crate::format::stream::{Record, SLOTS, Section};
use crate::format::{Items, LoadError, Trust, Untrusted, Validated};

/// What a cooked mesh is drawn from. Every view is empty in a plain file.
#[derive(Clone, Copy)]
pub(crate) struct Stream<'a> {
    /// The bytes of each [`Section`].
    pub sections: Items<'a>,
    /// One for each bone range.
    pub ranges: &'a [RangeInfo],
    /// One for each vertex.
    pub normals: &'a [u32],
}

impl<'a> Stream<'a> {
    pub const NONE: Self = Self {
        sections: Items::NONE,
        ranges: &[],
        normals: &[],
    };

    /// # Safety
    /// [`is_sound`](Self::is_sound) must hold.
    #[inline(always)]
    pub(super) unsafe fn section(&self, index: usize) -> Option<Section<'a>> {
        // SAFETY: `is_sound` has read each section.
        let trust = unsafe { Validated::new() };
        (index < self.sections.count()).then(|| {
            let Ok(section) = self.read(trust, index);
            section
        })
    }

    #[inline(always)]
    fn read<U: Trust>(&self, trust: U, index: usize) -> Result<Section<'a>, U::Error> {
        Section::read(
            trust,
            self.sections
                .item(trust, index, LoadError::Chunk(tag::FACES))?,
        )
    }

    /// Whether every section is one that the kernel can run without a check of its own.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(super) fn is_sound(&self, vertices: usize, materials: usize) -> bool {
        (0..self.sections.count()).all(|index| {
            let section = self.read(Untrusted, index);
            section.is_ok_and(|section| self.section_is_sound(section, vertices, materials))
        })
    }

    /// A section must end, name only what exists, and set up all that a record uses before that
    /// record. Otherwise the kernel would draw from stale registers or scratchpad words.
    fn section_is_sound(&self, section: Section, vertices: usize, materials: usize) -> bool {
        let check = &mut SectionCheck::new();
        self.continue_check(check, section, [vertices, materials], usize::MAX) == Some(true)
    }

    /// Checks up to `records` more of a section, and returns the verdict if that settles it. A pool
    /// spreads a long section over several frames in this way.
    #[inline(never)]
    pub fn continue_check(
        &self,
        check: &mut SectionCheck,
        section: Section,
        [vertices, materials]: [usize; 2],
        records: usize,
    ) -> Option<bool> {
        let (mut has_matrix, mut has_light, mut has_material) = check.has_set_up;
        let (is_projected, mut triangles) = (&mut check.is_projected, check.triangles);
        let mut words = section.words.get(check.words_done..).unwrap_or(&[]);
        // Matrices are only prepared for the parts that show.
        let is_own = |range: u16| {
            let range = self.ranges.get(usize::from(range));
            range.is_some_and(|range| range.part == section.head.part)
        };
        for _ in 0..records {
            let Some(record) = Record::take(&mut words) else {
                return Some(false);
            };
            let is_sound = match record {
                Record::Face(face) => {
                    let [a, b, c, d] = face.slots();
                    triangles += 1 + u32::from(face.is_quad());
                    has_light
                        && has_material
                        && is_projected[a] & is_projected[b] & is_projected[c]
                        && (!face.is_quad() || is_projected[d])
                }
                Record::Project { first, count, slot } => {
                    let (count, slot) = (usize::from(count), usize::from(slot));
                    // Projection works in threes, and leaves junk in the slots that it rounds up to.
                    let written = is_projected.get_mut(slot..slot + count.next_multiple_of(3));
                    let Some(written) = written else {
                        return Some(false);
                    };
                    for (index, is_projected) in written.iter_mut().enumerate() {
                        *is_projected = index < count;
                    }
                    has_matrix && count > 0 && usize::from(first) + count <= vertices
                }
                Record::Matrix(range) => {
                    has_matrix = true;
                    is_own(range)
                }
                Record::Light(range) => {
                    has_light = true;
                    is_own(range)
                }
                Record::Material(index) => {
                    has_material = true;
                    usize::from(index) < materials
                }
                Record::End => {
                    return Some(triangles == section.head.triangles && section.head.part < 32);
                }
            };
            if !is_sound {
                return Some(false);
            }
        }
        check.has_set_up = (has_matrix, has_light, has_material);
        (check.triangles, check.words_done) = (triangles, section.words.len() - words.len());
        None
    }
}

/// How far the check of a section has come.
pub(crate) struct SectionCheck {
    words_done: usize,
    triangles: u32,
    /// Whether there has been a matrix, a light and a material.
    has_set_up: (bool, bool, bool),
    is_projected: [bool; SLOTS],
}

impl SectionCheck {
    pub const fn new() -> Self {
        Self {
            words_done: 0,
            triangles: 0,
            has_set_up: (false, false, false),
            is_projected: [false; SLOTS],
        }
    }
}
