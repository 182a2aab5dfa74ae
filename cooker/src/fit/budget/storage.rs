//! Chooses whether a model's animation is stored as bone palettes or as tracks.
//!
//! Palettes are faster to play and can scale bones. Tracks are several times smaller.

use super::{Animation, Job};
use crate::fit::options::DEFAULT_ANIM_ERROR;
use crate::fit::{AnimKind, FitError, FittedMesh};

/// For speed, palettes may take up to one part in this many of the byte budget.
const PALETTE_SHARE: usize = 4;
/// Palettes replace tracks that miss their goal if they have less than this share of their error.
const CLEARLY_BETTER: f32 = 0.7;

/// What decides when both kinds of storage keep the error.
#[derive(Clone, Copy, PartialEq)]
pub enum Preference {
    /// For a single blob, which has a byte budget of its own.
    Speed,
    /// For a pool, where every byte that one model saves can go to another.
    Size,
}

impl Job<'_> {
    /// [`choose_storage`](Self::choose_storage) for clips that may be far over the budget, which
    /// rules out palettes unless they are needed.
    pub(super) fn estimate(&self, mesh: &FittedMesh) -> Result<Animation, FitError> {
        let has_tracks = !mesh.skeleton.joints.is_empty() && self.scaling_bones(mesh).is_empty();
        if self.options.anim.is_some() || !has_tracks {
            return self.choose_storage(mesh);
        }
        let error = self.options.anim_error.unwrap_or(DEFAULT_ANIM_ERROR);
        self.animate(mesh, AnimKind::Tracks, error)
    }

    /// Fits the clips at the error that was asked for, in the kind of storage that suits them.
    pub(super) fn choose_storage(&self, mesh: &FittedMesh) -> Result<Animation, FitError> {
        let error = self.options.anim_error.unwrap_or(DEFAULT_ANIM_ERROR);
        let animate = |kind| self.animate(mesh, kind, error);
        if let Some(kind) = self.options.anim {
            return animate(kind);
        }
        if !self.prepared.scene.extras.parameters.is_empty() {
            return animate(AnimKind::Tracks);
        }
        if mesh.skeleton.joints.is_empty() {
            return animate(AnimKind::Palette);
        }
        let clips = &self.prepared.scene.clips;
        let wants_speed = self.preference == Preference::Speed;

        // Palettes seldom keep under a sixteenth of the frames, so a long list need not be tried.
        let room = self.options.max_bytes / PALETTE_SHARE;
        let fewest_frames: usize = clips.iter().map(|clip| clip.frame_count.div_ceil(16)).sum();
        let fewest_bytes = fewest_frames * mesh.skeleton.bones.len() * hmd8::HMD8_AFFINE_BYTES;
        let palettes = (wants_speed && fewest_bytes <= room).then(|| animate(AnimKind::Palette));
        let palettes = match palettes.transpose()? {
            Some(small) if small.meets_goal() && small.bytes() <= room && self.fits(&small) => {
                return Ok(small);
            }
            other => other,
        };

        let tracks = animate(AnimKind::Tracks)?;
        // A file with tracks holds one palette frame too, which is all that a still model needs.
        let is_still = clips.iter().all(|clip| clip.frame_count == 1);
        if tracks.meets_goal() && (wants_speed || !is_still) {
            return Ok(tracks);
        }

        let palettes = palettes.map_or_else(|| animate(AnimKind::Palette), Ok)?;
        let takes_palettes = if tracks.meets_goal() {
            palettes.resident() < tracks.resident()
        } else {
            let is_needed = self.options.anim_error.is_some() && palettes.meets_goal();
            let is_worth_its_bytes = !self.scaling_bones(mesh).is_empty()
                || is_still
                || (wants_speed && self.fits(&palettes));
            is_needed
                || (is_worth_its_bytes
                    && palettes.worst_error() < tracks.worst_error() * CLEARLY_BETTER)
        };
        Ok(if takes_palettes { palettes } else { tracks })
    }
}
