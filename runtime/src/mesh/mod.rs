//! A mesh: vertices in bone ranges, and the faces between them. It knows nothing of animation.

mod bodies;
mod face_words;
mod lods;
mod stream;
mod triangles;
mod vertices;

pub(crate) use bodies::Bodies;
pub use bodies::{Body, BodyGroup};
pub(crate) use face_words::index_word;
pub use face_words::{FaceWordError, RenderFacePayload, RenderFaces};
pub(crate) use lods::{Lod, Lods};
pub(crate) use stream::{SectionCheck, Stream};
pub use triangles::Triangle;
pub(crate) use triangles::{Triangles, stride};
pub use vertices::VertexWords;
pub(crate) use vertices::Vertices;

use crate::format::chunks::{MorphOffset, Payloads, Table, require, tag};
use crate::format::stream::Section;
use crate::format::{Items, Layout, LoadError, RangeRecord, Trust, flag, take_all};
use crate::ids::BoneId;

/// Consecutive vertices that one matrix moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoneRange {
    /// The first vertex.
    pub first: usize,
    /// How many there are.
    pub count: usize,
    /// The bone whose frame they are in.
    pub bone: BoneId,
    /// Bit k is set if body variant k shows them.
    pub body_mask: u8,
    /// Whether the mouth transform applies.
    pub mouth: bool,
}

impl From<&RangeRecord> for BoneRange {
    #[inline(always)]
    fn from(record: &RangeRecord) -> Self {
        Self {
            first: record.first.get().into(),
            count: record.count.get().into(),
            bone: BoneId(record.bone.get()),
            body_mask: record.body_mask,
            mouth: record.flags & 1 != 0,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mesh<'a> {
    pub ranges: &'a [RangeRecord],
    pub vertices: Vertices<'a>,
    /// Drawn only if there is no stream.
    pub triangles: Triangles<'a>,
    pub stream: Stream<'a>,
    pub bodies: Bodies<'a>,
    /// The `MRPH` chunk.
    morphs: &'a [u8],
    pub lods: Lods<'a>,
    /// Whether the body masks of ranges and triangles apply.
    pub has_body_masks: bool,
}

impl<'a> Mesh<'a> {
    pub const EMPTY: Self = Self {
        ranges: &[],
        vertices: Vertices::Interleaved(&[]),
        triangles: Triangles::NONE,
        stream: Stream::NONE,
        bodies: Bodies::NONE,
        morphs: &[],
        lods: Lods::NONE,
        has_body_masks: false,
    };

    /// Finds a mesh's arrays, with no triangles and with `sections` for its face stream. Only
    /// [`check`](Self::check) makes it safe to draw.
    ///
    /// # Safety
    /// `layout` must be that of `file`.
    #[inline(always)]
    pub unsafe fn read<U: Trust>(
        trust: U,
        file: &'a [u8],
        layout: &Layout,
        chunks: &Payloads<'a>,
        sections: Items<'a>,
    ) -> Result<Self, U::Error> {
        let header = &layout.header;
        let count = header.vertices.get() as usize;
        let vertices = if header.has(flag::VERTEX_SOA) {
            // With the palette's first bytes, which the projection kernel may read ahead into.
            let bytes = trust.skip(file, layout.vertices.start, LoadError::Misaligned)?;
            Vertices::split(trust, bytes, count)?
        } else {
            // SAFETY: the caller's promise, and the header's own count.
            Vertices::Interleaved(unsafe { Layout::records(file, &layout.vertices, count) })
        };
        // SAFETY: as above.
        let ranges = unsafe { Layout::records(file, &layout.ranges, header.ranges.get().into()) };
        let mut mesh = Self {
            ranges,
            vertices,
            morphs: chunks.get(tag::MORPHS),
            lods: Lods(chunks.get(tag::LODS)),
            has_body_masks: header.has(flag::BODY_MASKS),
            ..Self::EMPTY
        };
        // Without a stream the triangles are drawn, and they know masks, not parts.
        if sections.count() > 0 {
            mesh.stream = Stream {
                sections,
                ranges: chunks.array(trust, tag::RANGES, ranges.len())?,
                normals: chunks.array(trust, tag::NORMALS, count)?,
            };
            mesh.bodies = Bodies::read(trust, chunks.get(tag::BODIES))?;
        }
        Ok(mesh)
    }

    /// Checks all that drawing relies on, for a model with so many bones and materials.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn check(&self, bones: usize, materials: usize) -> Result<(), LoadError> {
        let vertices = self.vertices.len();
        let bad_range = self.ranges.iter().position(|record| {
            let range = BoneRange::from(record);
            range.count == 0 || range.first + range.count > vertices || range.bone.index() >= bones
        });
        if let Some(index) = bad_range {
            return Err(LoadError::Range(index));
        }
        self.triangles.check(vertices)?;

        let exists = |moved: &MorphOffset| usize::from(moved.vertex) < vertices;
        let is_sound = |morph| take_all(morph).is_some_and(|moved| moved.iter().all(exists));
        let morphs = Table::parse(self.morphs);
        require(
            tag::MORPHS,
            morphs.is_some_and(|all| all.iter().all(is_sound)),
        )?;
        if self.stream.sections.count() == 0 && !self.has_stream() {
            return Ok(());
        }
        let Stream {
            ranges, normals, ..
        } = self.stream;
        require(
            tag::RANGES,
            !ranges.is_empty() && ranges.iter().all(|range| range.part < 32),
        )?;
        require(tag::NORMALS, normals.len() == vertices)?;
        let is_split = matches!(self.vertices, Vertices::Split(_));
        require(
            tag::FACES,
            is_split && self.stream.is_sound(vertices, materials),
        )
    }

    #[inline(always)]
    pub fn has_stream(&self) -> bool {
        !self.stream.ranges.is_empty()
    }

    /// The stream's sections that `body` shows.
    #[inline(always)]
    pub fn sections(&self, body: Body) -> impl Iterator<Item = Section<'a>> + use<'a, '_> {
        // SAFETY: a mesh is only used once `check` has passed.
        let all = (0..).map_while(|index| unsafe { self.stream.section(index) });
        all.filter(move |section| body.shows(section.head.part))
    }

    /// A listed variant. A number past the end means the last.
    #[inline(always)]
    pub fn body_variant(&self, variant: usize) -> Body {
        let variants = self.bodies.variants;
        match variants.get(variant).or(variants.last()) {
            Some(&parts) => Body(parts),
            None if self.has_stream() => Body(u32::MAX),
            None => Body(1 << variant.min(7)),
        }
    }

    /// The range that holds a vertex, if the ranges are in order and one does.
    #[inline]
    pub fn range_of(&self, vertex: u16) -> usize {
        let after = (self.ranges).partition_point(|range| range.first.get() <= vertex);
        after.saturating_sub(1)
    }

    /// Whether a range is part of `body`.
    #[inline]
    pub fn shows_range(&self, body: Body, range: usize) -> bool {
        match (self.stream.ranges.get(range), self.ranges.get(range)) {
            (Some(info), _) => body.shows(info.part),
            (None, Some(range)) => !self.has_body_masks || body.0 & range.body_mask as u32 != 0,
            (None, None) => false,
        }
    }

    /// How many triangles `body` has. A quad counts as two.
    #[inline(never)]
    pub fn triangle_count(&self, body: Body) -> usize {
        if !self.has_stream() {
            return self.triangles.count_shown(body.0);
        }
        let counts = self.sections(body).map(|section| section.head.triangles);
        counts.sum::<u32>() as usize
    }

    #[inline(always)]
    pub fn has_morphs(&self) -> bool {
        !self.morphs.is_empty()
    }

    #[inline(always)]
    pub fn morphs(&self) -> Table<'a> {
        Table::read(self.morphs).unwrap_or(Table::EMPTY)
    }

    /// The vertices that a morph moves, and how far.
    #[inline]
    pub fn morph(&self, index: usize) -> &'a [MorphOffset] {
        self.morphs().get(index).and_then(take_all).unwrap_or(&[])
    }
}
