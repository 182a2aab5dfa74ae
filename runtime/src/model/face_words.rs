//! Repacking a model's triangles into face words.

use super::Model;
use crate::format::DEFAULT_MAX_VERTICES;
use crate::mesh::{FaceWordError, RenderFacePayload, Triangle, index_word};

impl Model<'_> {
    /// Each triangle whose mask meets `visible`, and whether it starts a run.
    fn visible_faces(&self, visible: u8) -> impl Iterator<Item = (Triangle, bool)> {
        let mut run = None;
        let kept = (0..self.triangle_count()).map(|index| self.triangle(index));
        let kept = kept.filter(move |t| t.body_mask & visible != 0);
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

    /// Repacks those triangles as [`RenderFaces`](crate::RenderFaces), and returns how many faces and runs it wrote.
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
