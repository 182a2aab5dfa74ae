//! A model's vertices, ranges, triangles and bodies.

use super::Model;
use crate::gte::GteVertexWords;
use crate::mesh::{Body, BodyGroup, BoneRange, Triangle, Triangles, VertexWords, Vertices};

impl<'a> Model<'a> {
    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.mesh.vertices.len()
    }

    /// A vertex in its bone's frame, or zeros past the end.
    #[inline]
    pub fn vertex(&self, index: usize) -> [i16; 3] {
        self.vertex_gte_words(index).position()
    }

    /// A vertex as the GTE takes it, or zeros past the end.
    #[inline]
    pub fn vertex_gte_words(&self, index: usize) -> GteVertexWords {
        self.mesh.vertices.get(index)
    }

    /// [`vertex`](Self::vertex) without the bounds test.
    ///
    /// # Safety
    /// `index` must be below [`vertex_count`](Self::vertex_count).
    #[inline]
    pub unsafe fn vertex_unchecked(&self, index: usize) -> [i16; 3] {
        // SAFETY: the same contract.
        unsafe { self.vertex_gte_words_unchecked(index) }.position()
    }

    /// [`vertex_gte_words`](Self::vertex_gte_words) without the bounds test.
    ///
    /// # Safety
    /// `index` must be below [`vertex_count`](Self::vertex_count).
    #[inline]
    pub unsafe fn vertex_gte_words_unchecked(&self, index: usize) -> GteVertexWords {
        // SAFETY: the caller's promise, and `z` is never shorter than `xy`.
        unsafe {
            core::hint::assert_unchecked(match self.mesh.vertices {
                Vertices::Interleaved(records) => index < records.len(),
                Vertices::Split(words) => index < words.xy.len() && index < words.z.len(),
            });
        }
        self.mesh.vertices.get(index)
    }

    /// All vertices as streams. Empty if the file interleaves them.
    #[inline]
    pub fn vertex_words(&self) -> VertexWords<'a> {
        match self.mesh.vertices {
            Vertices::Interleaved(_) => VertexWords::EMPTY,
            Vertices::Split(words) => words,
        }
    }

    /// The number of bone ranges.
    #[inline]
    pub fn bone_range_count(&self) -> usize {
        self.mesh.ranges.len()
    }

    /// A range. An index past the end means the last.
    #[inline]
    pub fn bone_range(&self, index: usize) -> BoneRange {
        let all = self.mesh.ranges;
        let record = all.get(index).or(all.last());
        record.map(BoneRange::from).unwrap_or_default()
    }

    /// Whether body masks are to be obeyed.
    #[inline]
    pub fn has_body_masks(&self) -> bool {
        self.mesh.has_body_masks
    }

    /// How many body variants there are: 1 to 8.
    pub fn body_variant_count(&self) -> usize {
        if self.mesh.has_stream() {
            return self.mesh.bodies.variants.len().max(1);
        }
        if !self.has_body_masks() {
            return 1;
        }
        // A mask does not say how many of its bits are meant, so count up to the last variant
        // that differs from the one before.
        let changes = |mask: u8| (mask ^ mask << 1) & !1;
        let ranges = self.mesh.ranges.iter();
        let changes = ranges.fold(1, |all, range| all | changes(range.body_mask));
        changes.ilog2() as usize + 1
    }

    /// One of the variants that the file lists. Variant 0 is the default, and a number past the
    /// end means the last.
    #[inline]
    pub fn body_variant(&self, variant: usize) -> Body {
        self.mesh.body_variant(variant)
    }

    /// The groups to choose in, for combinations that no variant lists. A plain file has none.
    pub fn body_groups(&self) -> impl Iterator<Item = BodyGroup<'a>> + use<'a> {
        self.mesh.bodies.groups(self.names)
    }

    /// How many triangles `body` has. A quad counts as two.
    pub fn body_triangle_count(&self, body: Body) -> usize {
        self.mesh.triangle_count(body)
    }

    /// The file's own records. The face words of a compacted model do not count.
    #[inline(always)]
    fn stored_triangles(&self) -> Triangles<'a> {
        match self.mesh.triangles {
            Triangles::Words(_) => Triangles::NONE,
            records => records,
        }
    }

    /// The number of stored triangles. A [stripped](crate::strip) model has none.
    #[inline]
    pub fn triangle_count(&self) -> usize {
        self.stored_triangles().count()
    }

    /// A triangle, or zeros past the end.
    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        let triangle = self.stored_triangles().get(index, &mut 0);
        triangle.unwrap_or_default()
    }

    /// A triangle's texel coordinates as the GPU takes them: `u | v << 8`.
    #[inline]
    pub fn triangle_uv_words(&self, index: usize) -> [u16; 3] {
        self.triangle(index).uv_words()
    }

    /// A triangle's [`normal`](Triangle::normal).
    #[inline]
    pub fn triangle_normal(&self, index: usize) -> [i8; 3] {
        self.triangle(index).normal
    }

    /// [`triangle`](Self::triangle) without the bounds test.
    ///
    /// # Safety
    /// `index` must be below [`triangle_count`](Self::triangle_count).
    #[inline]
    pub unsafe fn triangle_unchecked(&self, index: usize) -> Triangle {
        // SAFETY: by the caller's promise a whole record lies there, and whole records decode.
        unsafe {
            self.stored_triangles()
                .get(index, &mut 0)
                .unwrap_unchecked()
        }
    }

    /// [`triangle_uv_words`](Self::triangle_uv_words) without the bounds test.
    ///
    /// # Safety
    /// `index` must be below [`triangle_count`](Self::triangle_count).
    #[inline]
    pub unsafe fn triangle_uv_words_unchecked(&self, index: usize) -> [u16; 3] {
        // SAFETY: the same contract.
        unsafe { self.triangle_unchecked(index) }.uv_words()
    }

    /// [`triangle_normal`](Self::triangle_normal) without the bounds test.
    ///
    /// # Safety
    /// `index` must be below [`triangle_count`](Self::triangle_count).
    #[inline]
    pub unsafe fn triangle_normal_unchecked(&self, index: usize) -> [i8; 3] {
        // SAFETY: the same contract.
        unsafe { self.triangle_unchecked(index) }.normal
    }
}
