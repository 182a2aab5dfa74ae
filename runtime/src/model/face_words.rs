//! Triangles repacked at load time into ten bytes each, as the original engine keeps them.

use core::fmt;

use super::{LoadError, Model, Triangle};
use crate::format::{DEFAULT_MAX_VERTICES, RENDER_FACE_INDEX_MASK};

/// What a face needs besides its index word.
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

/// Face words, as [`Model::fill_render_faces_split_raw`] wrote them.
#[derive(Clone, Copy, Debug)]
pub struct RenderFaces<'a> {
    /// For each face, `a | b << 10 | c << 20`.
    pub indices: &'a [u32],
    /// For each face, its texel coordinates.
    pub payloads: &'a [RenderFacePayload],
    /// For each stretch of like faces, `end | texture << 16 | mask << 24`.
    pub runs: &'a [u32],
}

impl<'a> RenderFaces<'a> {
    pub(crate) const NONE: Self = Self {
        indices: &[],
        payloads: &[],
        runs: &[],
    };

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

    pub(super) fn check(&self, vertices: usize) -> Result<(), LoadError> {
        let missing = |&word: &u32| corners(word).iter().any(|&c| c as usize >= vertices);
        if let Some(face) = self.indices.iter().position(missing) {
            return Err(LoadError::Triangle(face));
        }
        if self.triangles().count() < self.indices.len() {
            let section = "face words";
            return Err(LoadError::Truncated { section });
        }
        Ok(())
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = Triangle> + use<'a> {
        let mut runs = self.runs;
        let faces = self.indices.iter().zip(self.payloads).enumerate();
        faces.map_while(move |(face, (&word, payload))| {
            while *runs.first()? as u16 as usize <= face {
                runs = &runs[1..];
            }
            let [_, _, texture, body_mask] = runs[0].to_le_bytes();
            Some(Triangle {
                idx: corners(word),
                tex: texture.into(),
                uv: zerocopy::transmute!(payload.uv_words),
                normal: [0; 3],
                body_mask,
            })
        })
    }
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

impl Model<'_> {
    /// Each triangle whose mask meets `visible`, and whether it starts a run.
    fn visible_faces(&self, visible: u8) -> impl Iterator<Item = (Triangle, bool)> {
        let mut run = None;
        let kept = self.triangles().filter(move |t| t.body_mask & visible != 0);
        kept.map(move |triangle| {
            let key = (triangle.tex, triangle.body_mask);
            (triangle, run.replace(key) != Some(key))
        })
    }

    /// How many triangles have a mask that meets `visible`.
    pub fn render_face_count(&self, visible: u8) -> usize {
        self.visible_faces(visible).count()
    }

    /// How many stretches of equal texture and mask those triangles form.
    pub fn render_face_run_count(&self, visible: u8) -> usize {
        self.visible_faces(visible).filter(|(_, new)| *new).count()
    }

    /// A bit for each texture below 32 that those triangles use.
    pub fn render_texture_mask(&self, visible: u8) -> u32 {
        let bit = |texture: u16| 1u32.checked_shl(texture.into()).unwrap_or(0);
        self.visible_faces(visible)
            .fold(0, |mask, (t, _)| mask | bit(t.tex))
    }

    /// Repacks those triangles as [`RenderFaces`], and returns how many faces and runs it wrote.
    ///
    /// # Errors
    /// If they do not fit the words or the arrays. Nothing is then written.
    pub fn fill_render_faces_split_raw(
        &self,
        visible: u8,
        indices: &mut [u32],
        payloads: &mut [RenderFacePayload],
        runs: &mut [u32],
    ) -> Result<(usize, usize), FaceWordError> {
        let face_count = self.render_face_count(visible);
        let run_count = self.render_face_run_count(visible);
        if self.vertex_count() > DEFAULT_MAX_VERTICES {
            return Err(FaceWordError::TooManyVertices);
        }
        if face_count > u16::MAX as usize {
            return Err(FaceWordError::TooManyFaces);
        }
        if indices.len().min(payloads.len()) < face_count || runs.len() < run_count {
            return Err(FaceWordError::NoRoom {
                faces: face_count,
                runs: run_count,
            });
        }
        let mut started = 0;
        for (face, (triangle, starts_run)) in self.visible_faces(visible).enumerate() {
            indices[face] = index_word(triangle.idx);
            payloads[face].uv_words = triangle.uv_words();
            started += starts_run as usize;
            runs[started - 1] = (face as u32 + 1)
                | (triangle.tex.min(255) as u32) << 16
                | (triangle.body_mask as u32) << 24;
        }
        Ok((face_count, run_count))
    }
}

fn index_word([a, b, c]: [u16; 3]) -> u32 {
    a as u32 | (b as u32) << 10 | (c as u32) << 20
}

#[inline]
fn corners(word: u32) -> [u16; 3] {
    [0, 10, 20].map(|at| (word >> at & RENDER_FACE_INDEX_MASK) as u16)
}
