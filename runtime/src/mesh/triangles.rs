//! Triangles as the original format has them.

use zerocopy::FromBytes;

use super::{RenderFaces, face_words};
use crate::format::{LoadError, TriangleHead, flag, signed};

/// A triangle as the file stores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Triangle {
    /// Its vertices, counter-clockwise on screen from the front.
    pub idx: [u16; 3],
    /// Its texture, or in a file with skins its material index.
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

/// Triangles in the original format, which name vertices rather than vertex slots.
#[derive(Clone, Copy)]
pub(crate) enum Triangles<'a> {
    /// The file's own records, and the header's flags, which say what is in them.
    Records(&'a [u8], u16),
    /// What stands in for those in a compacted model.
    Words(RenderFaces<'a>),
}

impl Triangles<'_> {
    pub const NONE: Self = Self::Records(&[], 0);

    #[inline(always)]
    pub fn count(&self) -> usize {
        match *self {
            Self::Records(bytes, flags) if flags & flag::BYTE_NORMALS != 0 => bytes.len() / 20,
            Self::Records(bytes, _) => bytes.len() / 16,
            Self::Words(words) => words.indices.len(),
        }
    }

    /// The vertices of a triangle. This is all that culling needs, and so is cheaper than
    /// [`get`](Self::get).
    #[inline(always)]
    pub fn corners(&self, index: usize) -> Option<[u16; 3]> {
        match *self {
            Self::Records(bytes, flags) => {
                let corners = record(bytes, flags, index)?.first_chunk::<6>()?;
                Some(match <[u16; 3]>::ref_from_bytes(corners) {
                    Ok(aligned) => *aligned,
                    Err(_) => zerocopy::transmute!(*corners),
                })
            }
            Self::Words(words) => Some(face_words::corners(*words.indices.get(index)?)),
        }
    }

    /// A whole triangle. `run` starts at 0, and is kept between calls in rising order of `index`.
    #[inline(always)]
    pub fn get(&self, index: usize, run: &mut usize) -> Option<Triangle> {
        match *self {
            Self::Records(bytes, flags) => decode_triangle(record(bytes, flags, index)?, flags),
            Self::Words(words) => words.triangle(index, run),
        }
    }

    /// How many have a body mask that meets `visible`.
    #[inline(never)]
    pub fn count_shown(&self, visible: u32) -> usize {
        if matches!(*self, Self::Records(_, flags) if flags & flag::BODY_MASKS == 0) {
            return self.count();
        }
        let mut run = 0;
        let all = (0..).map_while(|index| self.get(index, &mut run));
        all.filter(|triangle| u32::from(triangle.body_mask) & visible != 0)
            .count()
    }

    /// Whether normals point into the model.
    #[inline(always)]
    pub fn has_inward_normals(&self) -> bool {
        matches!(*self, Self::Records(_, flags) if flags & flag::BYTE_NORMALS != 0)
    }

    /// Refuses a triangle that names none of `vertices`.
    pub(super) fn check(&self, vertices: usize) -> Result<(), LoadError> {
        let is_missing = |corner: &u16| usize::from(*corner) >= vertices;
        let mut all = (0..).map_while(|index| self.corners(index));
        if let Some(index) = all.position(|corners| corners.iter().any(is_missing)) {
            return Err(LoadError::Triangle(index));
        }
        match self {
            Self::Words(words) if !words.is_whole() => Err(LoadError::Truncated {
                section: "face words",
            }),
            _ => Ok(()),
        }
    }
}

/// The bytes from record `index` on.
#[inline(always)]
fn record(bytes: &[u8], flags: u16, index: usize) -> Option<&[u8]> {
    // No file has this many, and the offset cannot then overflow.
    let index = index.min(usize::MAX / 32);
    let extra = if flags & flag::BYTE_NORMALS != 0 {
        4 * index
    } else {
        0
    };
    bytes.get(16 * index + extra..)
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
