//! Vertices in either layout.

use core::ops::Range;

use zerocopy::little_endian::I16;

use crate::format::{LoadError, Trust};
use crate::gte::GteVertexWords;
use crate::math::scalar::dot;
use crate::math::widen;

/// Vertices stored as a stream of VXY words and a stream of z.
#[derive(Clone, Copy, Debug, Default)]
pub struct VertexWords<'a> {
    pub(crate) xy: &'a [u32],
    /// At least as long as `xy`. A whole model's has [`READ_AHEAD`](Self::READ_AHEAD) more.
    pub(crate) z: &'a [i16],
}

impl<'a> VertexWords<'a> {
    /// No vertices.
    pub const EMPTY: Self = Self { xy: &[], z: &[] };

    /// How far past the last z the projection kernel may read.
    pub(crate) const READ_AHEAD: usize = 10;

    /// The number of vertices.
    #[inline]
    pub fn len(&self) -> usize {
        self.xy.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.xy.is_empty()
    }

    /// One vertex.
    #[inline]
    pub fn get(&self, index: usize) -> Option<GteVertexWords> {
        Some(GteVertexWords {
            xy: *self.xy.get(index)?,
            z: *self.z.get(index)? as u32,
        })
    }

    /// Some of the vertices, or `None` if the range passes the end.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        Some(Self {
            xy: self.xy.get(range.clone())?,
            z: self.z.get(range)?,
        })
    }

    /// Each vertex in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = GteVertexWords> + use<'a> {
        let pairs = self.xy.iter().zip(self.z);
        pairs.map(|(&xy, &z)| GteVertexWords { xy, z: z as u32 })
    }

    /// The vertices in threes for RTPT, and the one or two that are left over.
    pub fn triples(
        &self,
    ) -> (
        impl ExactSizeIterator<Item = [GteVertexWords; 3]> + use<'a>,
        Self,
    ) {
        let triples = self.xy.chunks_exact(3).zip(self.z.chunks_exact(3));
        let whole = triples.len() * 3;
        let words = |(xy, z): (&[u32], &[i16])| {
            core::array::from_fn(|i| GteVertexWords {
                xy: xy[i],
                z: z[i] as u32,
            })
        };
        (
            triples.map(words),
            self.slice(whole..self.len()).unwrap_or_default(),
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Vertices<'a> {
    Interleaved(&'a [[I16; 3]]),
    Split(VertexWords<'a>),
}

impl<'a> Vertices<'a> {
    /// `bytes` must be aligned, and leave something to read ahead into.
    #[inline(always)]
    pub fn split<U: Trust>(trust: U, mut bytes: &'a [u8], count: usize) -> Result<Self, U::Error> {
        Ok(Self::Split(VertexWords {
            xy: trust.take(&mut bytes, count, LoadError::Misaligned)?,
            z: trust.take(
                &mut bytes,
                count + VertexWords::READ_AHEAD,
                LoadError::Misaligned,
            )?,
        }))
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Interleaved(records) => records.len(),
            Self::Split(words) => words.len(),
        }
    }

    /// Zeros past the end.
    #[inline(always)]
    pub fn get(&self, index: usize) -> GteVertexWords {
        match self {
            Self::Interleaved(records) => records
                .get(index)
                .map(|[x, y, z]| GteVertexWords::new([x.get(), y.get(), z.get()])),
            Self::Split(words) => words.get(index),
        }
        .unwrap_or_default()
    }

    /// The greatest distance of a vertex from its bone's origin, rounded up.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn reach(&self) -> u16 {
        let mut furthest = 0;
        for index in 0..self.len() {
            let position = widen(self.get(index).position());
            furthest = furthest.max(dot(position, position) as u32);
        }
        // Bit by bit, since `isqrt` is a kilobyte of code on the console.
        let keep = |root: u32, bit: u32| match root | 1 << bit {
            more if more * more <= furthest => more,
            _ => root,
        };
        (0..16).rev().fold(0, keep) as u16 + 1
    }
}
