//! Ranges, triangles, hitboxes and the skeleton.

use zerocopy::FromBytes;

use super::Model;
use crate::format::chunks::NO_PARENT;
use crate::format::{RangeRecord, TriangleHead, flag, signed};
use crate::{AttachmentId, BoneId, BoneTransform};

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

/// A box in a bone's frame, in stored units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StudioHitbox {
    /// The bone that it moves with.
    pub bone: BoneId,
    /// The least corner.
    pub bbmin: [i16; 3],
    /// The greatest corner.
    pub bbmax: [i16; 3],
}

/// A triangle as the file stores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Triangle {
    /// Its vertices, counter-clockwise on screen from the front.
    pub idx: [u16; 3],
    /// Its texture, or in a file with skins its slot in them.
    pub tex: u16,
    /// Texels from the texture's top left.
    pub uv: [[u8; 2]; 3],
    /// In model space as posed in the first frame: inward if stored as bytes, outward if packed,
    /// and zero if the file has none.
    pub normal: [i8; 3],
    /// Bit k is set if body variant k shows it.
    pub body_mask: u8,
}

impl Triangle {
    #[inline(always)]
    pub(crate) fn uv_words(&self) -> [u16; 3] {
        zerocopy::transmute!(self.uv)
    }
}

impl<'a> Model<'a> {
    /// The number of bones.
    #[inline]
    pub fn bone_count(&self) -> usize {
        self.palette.bones
    }

    /// A bone's parent. `None` for a root, and for every bone of a plain file.
    #[inline]
    pub fn bone_parent(&self, bone: BoneId) -> Option<BoneId> {
        let parent = *self.extension.parents.get(bone.index())?;
        (parent != NO_PARENT).then_some(BoneId(parent))
    }

    /// The number of bone ranges.
    #[inline]
    pub fn bone_range_count(&self) -> usize {
        self.ranges.len()
    }

    /// A range. An index past the end means the last.
    #[inline]
    pub fn bone_range(&self, index: usize) -> BoneRange {
        let record = self.ranges.get(index).or(self.ranges.last());
        record.map(BoneRange::from).unwrap_or_default()
    }

    /// The number of hitboxes.
    pub fn hitbox_count(&self) -> usize {
        self.hitboxes.len()
    }

    /// A hitbox. An index past the end means the last, and a model with none gives zeros.
    pub fn hitbox(&self, index: usize) -> StudioHitbox {
        let record = self.hitboxes.get(index).or(self.hitboxes.last());
        record.map_or_else(StudioHitbox::default, |record| StudioHitbox {
            bone: BoneId(record.bone.get()),
            bbmin: record.min.map(Into::into),
            bbmax: record.max.map(Into::into),
        })
    }

    /// The source's hit group of a hitbox (1 is the head), or 0 if the file holds none.
    pub fn hitbox_group(&self, index: usize) -> u8 {
        *self.extension.hit_groups.get(index).unwrap_or(&0)
    }

    /// The number of attachment points.
    pub fn attachment_count(&self) -> usize {
        self.extension.attachments.len()
    }

    /// An attachment point's bone, and its place in that bone's frame.
    pub fn attachment(&self, id: AttachmentId) -> Option<(BoneId, BoneTransform)> {
        let record = self.extension.attachments.get(id.index())?;
        Some((BoneId(record.bone), record.to_bone))
    }

    #[inline(always)]
    fn triangle_stride(&self) -> usize {
        if self.has(flag::BYTE_NORMALS) { 20 } else { 16 }
    }

    /// The number of stored triangles. A [stripped](crate::strip) model has none.
    #[inline]
    pub fn triangle_count(&self) -> usize {
        self.triangles.len() / self.triangle_stride()
    }

    #[inline(always)]
    pub(crate) fn triangles(&self) -> impl Iterator<Item = Triangle> + use<'a> {
        let flags = self.flags;
        let records = self.triangles.chunks_exact(self.triangle_stride());
        records.filter_map(move |record| decode_triangle(record, flags))
    }

    #[inline(always)]
    pub(crate) fn triangle_corners(&self) -> impl Iterator<Item = [u16; 3]> + use<'a> {
        let records = self.triangles.chunks_exact(self.triangle_stride());
        records.map(|record| match <[u16; 3]>::ref_from_prefix(record) {
            Ok((aligned, _)) => *aligned,
            Err(_) => <[u16; 3]>::read_from_prefix(record).map_or([0; 3], |(corners, _)| corners),
        })
    }

    #[inline(always)]
    pub(crate) fn triangle_masks(&self) -> impl Iterator<Item = u8> + use<'a> {
        self.triangles().map(|triangle| triangle.body_mask)
    }

    /// A triangle, or zeros past the end.
    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        // No file has this many, and the product cannot then overflow.
        let start = index.min(usize::MAX / 32) * self.triangle_stride();
        let record = self.triangles.get(start..).unwrap_or(&[]);
        decode_triangle(record, self.flags).unwrap_or_default()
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
        let start = index * self.triangle_stride();
        // SAFETY: by the caller's promise a whole record lies at `start`, and whole records decode.
        unsafe {
            decode_triangle(self.triangles.get_unchecked(start..), self.flags).unwrap_unchecked()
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

#[inline(always)]
fn decode_triangle(record: &[u8], flags: u16) -> Option<Triangle> {
    let (head, tail) = TriangleHead::ref_from_prefix(record).ok()?;
    let (normal, mask) = if flags & flag::BYTE_NORMALS != 0 {
        let &[x, y, z, mask] = tail.first_chunk()?;
        ([x as i8, y as i8, z as i8], mask)
    } else if flags & flag::PACKED_NORMALS != 0 {
        let packed = u16::from_le_bytes(*tail.first_chunk()?) as u32;
        let field = |at: u32| (signed(packed >> at, 5) * 8) as i8;
        ([field(0), field(5), field(10)], 0xFF)
    } else {
        ([0; 3], *tail.first()?)
    };
    let [a, b, c] = &head.corners;
    Some(Triangle {
        idx: [a.get(), b.get(), c.get()],
        tex: head.texture.get(),
        uv: head.uv,
        normal,
        body_mask: if flags & flag::BODY_MASKS != 0 {
            mask
        } else {
            0xFF
        },
    })
}
