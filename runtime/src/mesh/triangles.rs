//! Triangles as the original format has them.

use zerocopy::FromBytes;

use super::{RenderFaces, face_words};
use crate::format::{LoadError, TriangleHead, flag, signed, take_all};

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

    /// Calls `visit` with all the triangles as aligned records, a batch at a time, and with the
    /// flags that say what is in those. Any that are not such records already are converted.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn each_batch(&self, visit: &mut dyn FnMut(&[u16], u16)) {
        if let Self::Records(bytes, flags) = *self {
            if let Some(halves) = take_all(bytes) {
                return visit(halves, flags);
            }
        }
        let (mut batch, mut run) = ([[0; 10]; 16], 0);
        for first in (0..self.count()).step_by(batch.len()) {
            let mut count = 0;
            while let Some(triangle) = self
                .get_slowly(first + count, &mut run)
                .filter(|_| count < batch.len())
            {
                let ([a, b, c], [u, v, w]) = (triangle.idx, triangle.uv_words());
                // Byte normals point inward, and packed ones outward.
                let is_packed =
                    matches!(self, Self::Records(_, flags) if flags & flag::PACKED_NORMALS != 0);
                let flip = if is_packed && triangle.normal != [0; 3] {
                    0xFF
                } else {
                    0
                };
                let byte = |axis: usize| u16::from(triangle.normal[axis] as u8 ^ flip);
                let tail = byte(2) | u16::from(triangle.body_mask) << 8;
                batch[count] = [
                    a,
                    b,
                    c,
                    triangle.tex,
                    u,
                    v,
                    w,
                    byte(0) | byte(1) << 8,
                    tail,
                    0,
                ];
                count += 1;
            }
            visit(
                batch[..count].as_flattened(),
                flag::BYTE_NORMALS | flag::BODY_MASKS,
            );
        }
    }

    #[inline(never)]
    fn get_slowly(&self, index: usize, run: &mut usize) -> Option<Triangle> {
        self.get(index, run)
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
        let shows = |mask: u8| u32::from(mask) & visible != 0;
        match *self {
            Self::Records(_, flags) if flags & flag::BODY_MASKS == 0 => self.count(),
            Self::Records(bytes, flags) => {
                let (stride, mask) = if flags & flag::BYTE_NORMALS != 0 {
                    (20, 17)
                } else {
                    (16, 14)
                };
                let masks = bytes.get(mask..).unwrap_or(&[]).iter().step_by(stride);
                masks.filter(|&&mask| shows(mask)).count()
            }
            Self::Words(words) => words.count_where(shows),
        }
    }

    /// Refuses a triangle that names none of `vertices`.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(super) fn check(&self, vertices: usize) -> Result<(), LoadError> {
        let missing = match *self {
            Self::Records(bytes, flags) => bytes.chunks_exact(stride(flags)).position(|record| {
                let corners = record[..6].chunks_exact(2);
                corners
                    .map(|pair| u16::from_le_bytes([pair[0], pair[1]]))
                    .any(|corner| usize::from(corner) >= vertices)
            }),
            Self::Words(words) => words.indices.iter().position(|&word| {
                face_words::corners(word)
                    .iter()
                    .any(|&corner| usize::from(corner) >= vertices)
            }),
        };
        if let Some(index) = missing {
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

/// The bytes of each record.
#[inline(always)]
pub(crate) fn stride(flags: u16) -> usize {
    if flags & flag::BYTE_NORMALS != 0 {
        20
    } else {
        16
    }
}

/// The bytes from record `index` on.
#[inline(always)]
fn record(bytes: &[u8], flags: u16, index: usize) -> Option<&[u8]> {
    // No file has this many, and the offset cannot then overflow.
    bytes.get(index.min(usize::MAX / 32) * stride(flags)..)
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
