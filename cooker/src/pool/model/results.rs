//! The qualities at which a model can be fitted, and the results that the cache keeps.

use serde::{Deserialize, Serialize};

use crate::encode::pieces::MeshPieces;
use crate::fit::Hierarchy;
use crate::{AnimKind, LodReport};

/// The budgets that decide a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct MeshGoal {
    pub vertices: usize,
    pub vram: usize,
}

/// The animation error that a clip is fitted to, in thousandths of a percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Tolerance(pub u32);

impl Tolerance {
    /// Rounded down, so that it keeps a bound.
    pub fn within(percent: f32) -> Self {
        Self(((f64::from(percent) * 1000.0 + 1e-4) as u32).max(1))
    }

    pub fn nearest(percent: f32) -> Self {
        Self((percent * 1000.0).round() as u32)
    }

    pub fn percent(self) -> f32 {
        self.0 as f32 / 1000.0
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct ClipFigures {
    /// Of its piece.
    pub bytes: usize,
    /// Over the tolerance only if the format cannot keep that.
    pub error: f32,
}

/// What is learnt by fitting a model once at its best.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct BestFit {
    pub kind: AnimKind,
    pub(super) hierarchy: Hierarchy,
    pub best: MeshGoal,
    pub tolerance: Tolerance,
    pub clip_names: Vec<String>,
    /// The longest side of its box, in inches.
    pub size: f32,
    /// The error that is too small to see, in percent of its size.
    pub unseen_error: f32,
    /// The parts of each option of each body group that has a choice.
    pub(super) body_parts: Vec<Vec<u32>>,
    pub(super) warnings: Vec<String>,
}

/// A model as its packs hold it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct EncodedModel {
    pub pieces: MeshPieces,
    /// Of a model that plays another's clips, that one's pieces.
    pub clips: Vec<Vec<u8>>,
    pub clip_errors: Vec<f32>,
    pub clip_loops: Vec<bool>,
    /// The mean, 99th percentile and greatest.
    pub surface_error: [f32; 3],
    pub triangles: usize,
    pub lods: Vec<LodReport>,
    /// Whether some of the warnings are of how it looks.
    pub looks_wrong: bool,
    pub warnings: Vec<String>,
}
