//! Triangles repacked at load time into ten bytes each, as the original engine keeps them.

use core::fmt;

use super::Triangle;
use crate::format::{LoadError, RENDER_FACE_INDEX_MASK};

/// The texel coordinates of a repacked triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct RenderFacePayload {
    /// Each corner's `u | v << 8`.
    pub uv_words: [u16; 3],
}

impl RenderFacePayload {
    /// For filling arrays.
    pub const ZERO: Self = Self { uv_words: [0; 3] };
}

/// Triangles repacked into "face words" of ten bytes each, as [`Model::fill_render_faces_split_raw`] wrote them.
#[derive(Clone, Copy, Debug)]
pub struct RenderFaces<'a> {
    /// For each face, `a | b << 10 | c << 20`.
    pub indices: &'a [u32],
    /// For each face, its texel coordinates.
    pub payloads: &'a [RenderFacePayload],
    /// For each stretch of like faces, `end | texture << 16 | mask << 24`.
    pub runs: &'a [u32],
}

impl RenderFaces<'_> {
    /// Renumbers index words by the table that
    /// [`compact_visible_bodies`](crate::compact_visible_bodies) filled.
    ///
    /// # Errors
    /// If a face uses a vertex that was dropped. The words are then unchanged.
    pub fn remap(indices: &mut [u32], remap: &[u16]) -> Result<(), LoadError> {
        let renumbered = |word: u32| {
            let [a, b, c] = corners(word).map(|old| {
                let new = remap.get(old as usize).copied();
                new.filter(|&new| new as u32 <= RENDER_FACE_INDEX_MASK)
            });
            Some(index_word([a?, b?, c?]))
        };
        if let Some(face) = indices.iter().position(|&word| renumbered(word).is_none()) {
            return Err(LoadError::Triangle(face));
        }
        for word in indices {
            *word = renumbered(*word).unwrap_or(*word);
        }
        Ok(())
    }

    /// Whether each index word has a payload and lies in a run.
    pub(super) fn is_whole(&self) -> bool {
        let covered = self.runs.iter().map(|&run| run_end(run)).max();
        self.indices.len() <= self.payloads.len().min(covered.unwrap_or(0))
    }

    /// How many faces have a body mask that `shows`.
    #[inline(always)]
    pub(super) fn count_where(&self, shows: impl Fn(u8) -> bool) -> usize {
        let (mut start, mut count) = (0, 0);
        for &run in self.runs {
            let end = run_end(run).min(self.indices.len()).max(start);
            count += if shows((run >> 24) as u8) {
                end - start
            } else {
                0
            };
            start = end;
        }
        count
    }

    /// Face `index`, which lies in the first run that ends after it. That run is looked for from
    /// `run`, and left there for the next face.
    #[inline(always)]
    pub(super) fn triangle(&self, index: usize, run: &mut usize) -> Option<Triangle> {
        while run_end(*self.runs.get(*run)?) <= index {
            *run += 1;
        }
        let [_, _, texture, body_mask] = self.runs[*run].to_le_bytes();
        Some(Triangle {
            idx: corners(*self.indices.get(index)?),
            tex: texture.into(),
            uv: zerocopy::transmute!(self.payloads.get(index)?.uv_words),
            normal: [0; 3],
            body_mask,
        })
    }
}

#[inline(always)]
fn run_end(run: u32) -> usize {
    (run as u16).into()
}

/// Why face words could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaceWordError {
    /// The model has over 1024 vertices, which ten-bit indices cannot name.
    TooManyVertices,
    /// Over 65,535 faces are visible, which a run word cannot count.
    TooManyFaces,
    /// The arrays need room for this many faces and runs.
    NoRoom {
        /// The length needed of `indices` and `payloads`.
        faces: usize,
        /// The length needed of `runs`.
        runs: usize,
    },
}

impl fmt::Display for FaceWordError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyVertices => f.write_str("face words cannot name over 1024 vertices"),
            Self::TooManyFaces => f.write_str("run words cannot count over 65535 faces"),
            Self::NoRoom { faces, runs } => {
                write!(f, "the arrays need room for {faces} faces and {runs} runs")
            }
        }
    }
}

impl core::error::Error for FaceWordError {}

pub(crate) fn index_word([a, b, c]: [u16; 3]) -> u32 {
    a as u32 | (b as u32) << 10 | (c as u32) << 20
}

#[inline(always)]
pub(super) fn corners(word: u32) -> [u16; 3] {
    let corner = |at: u32| (word >> at & RENDER_FACE_INDEX_MASK) as u16;
    [corner(0), corner(10), corner(20)]
}
