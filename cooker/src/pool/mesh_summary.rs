//! The sizes of a fitted mesh's pieces, which is all that the planner needs of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::encode::pieces::{MeshPieces, TextureShape};

/// A [`MeshPieces`] without the bytes.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct MeshSummary {
    pub vertices: usize,
    /// The 99th percentile of its surface error, in percent of the model's size.
    pub error: f32,
    pub mesh_bytes: usize,
    /// Predicted, for each level of detail.
    pub cycles: Vec<usize>,
    pub sections: Vec<SectionSummary>,
    pub textures: Vec<TextureShape>,
    skins: Vec<Vec<u16>>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct SectionSummary {
    pub part: u8,
    pub bytes: usize,
    material_indices: Vec<u16>,
}

impl MeshSummary {
    pub fn of(pieces: &MeshPieces, vertices: usize, error: f32, cycles: Vec<usize>) -> Self {
        let sections = pieces.sections.iter().map(|section| SectionSummary {
            part: section.part,
            bytes: section.bytes.len(),
            material_indices: section.material_indices.clone(),
        });
        Self {
            vertices,
            error,
            cycles,
            mesh_bytes: pieces.mesh.len(),
            sections: sections.collect(),
            textures: pieces
                .textures
                .iter()
                .map(|texture| texture.shape)
                .collect(),
            skins: pieces.skins.clone(),
        }
    }

    /// The textures that a set of parts shows in any of `skins`.
    pub fn textures_for(&self, parts: u32, skins: &[usize]) -> BTreeSet<usize> {
        let shown = self
            .sections
            .iter()
            .filter(|section| parts >> section.part & 1 != 0);
        let material_indices = shown.flat_map(|section| &section.material_indices);
        let in_skins = |&material_index: &u16| {
            skins
                .iter()
                .map(move |&skin| self.skins[skin][usize::from(material_index)])
        };
        material_indices
            .flat_map(in_skins)
            .map(usize::from)
            .collect()
    }

    /// A level past the end means the coarsest, as in the runtime.
    pub fn cycles_at(&self, lod: usize) -> usize {
        self.cycles[lod.min(self.cycles.len() - 1)]
    }

    pub fn vram_bytes(&self) -> usize {
        self.textures.iter().map(|texture| texture.bytes()).sum()
    }
}
