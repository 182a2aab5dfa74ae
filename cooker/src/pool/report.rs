//! The report of `hmd8 pool`: the bytes of each level and transition, and each model's error.

use std::fmt;

use serde::Serialize;

use crate::{AnimKind, SurfaceError};

const TIGHTEST_SHOWN: usize = 3;

/// What each level and transition takes of the pool, and what each model lost to fit.
///
/// It serialises as `hmd8 pool --report` writes it, and displays as the tables that `pool` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PoolReport {
    /// The pool's bytes.
    pub budget: usize,
    /// In the manifest's order.
    pub levels: Vec<LevelReport>,
    /// In the manifest's order.
    pub transitions: Vec<TransitionReport>,
    /// Those that some level uses, in the manifest's order.
    pub models: Vec<ModelReport>,
    /// What was lost or changed, one line each, safe to print.
    pub warnings: Vec<String>,
}

/// One level of a [`PoolReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LevelReport {
    /// As in the manifest.
    pub name: String,
    /// What the runtime's pool uses with this level alone.
    pub bytes: usize,
    /// The bytes of its textures and palettes.
    pub vram: usize,
    /// The bytes of its pack.
    pub file: usize,
}

/// One transition of a [`PoolReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TransitionReport {
    /// The level that is left.
    pub from: String,
    /// The level that is entered.
    pub to: String,
    /// What the runtime's pool uses with both.
    pub bytes: usize,
}

/// One model of a [`PoolReport`]. Errors are in percent of its size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModelReport {
    /// As in the manifest.
    pub name: String,
    /// Its `ModelId`.
    pub id: usize,
    /// Over all bodies.
    pub vertices: usize,
    /// Over all bodies.
    pub triangles: usize,
    /// The resident bytes of its mesh, with all bodies.
    pub mesh_bytes: usize,
    /// The bytes of its textures and palettes, over all skins.
    pub vram: usize,
    /// How its animation is stored.
    pub anim: AnimKind,
    /// In order of `ClipId`.
    pub clips: Vec<PooledClipReport>,
    /// The worst of the clips' errors.
    pub anim_error: f32,
    /// How far the default body's posed surface is from the source's, from all causes.
    pub error: SurfaceError,
}

/// One clip of a [`ModelReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PooledClipReport {
    /// As in the source.
    pub name: String,
    /// Whether it loops.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Its resident bytes.
    pub bytes: usize,
    /// The furthest that compression moves a vertex.
    pub error: f32,
}

impl PoolReport {
    pub(super) fn peak(&self) -> usize {
        let levels = self.levels.iter().map(|level| level.bytes);
        levels
            .chain(self.transitions.iter().map(|step| step.bytes))
            .max()
            .unwrap_or(0)
    }

    fn tightest(
        &self,
        f: &mut fmt::Formatter,
        what: &str,
        mut rows: Vec<(String, usize)>,
    ) -> fmt::Result {
        let heading = format!(
            "tightest of {} {what}{}",
            rows.len(),
            if rows.len() == 1 { "" } else { "s" }
        );
        rows.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        rows.truncate(TIGHTEST_SHOWN);
        let width = rows
            .iter()
            .map(|(name, _)| name.chars().count() + 2)
            .fold(30, usize::max);
        if !rows.is_empty() {
            write!(f, "\n{heading:<width$}     peak headroom")?;
        }
        rows.iter().try_for_each(|(name, bytes)| {
            let (left, share) = (
                self.budget.saturating_sub(*bytes),
                *bytes as f32 / self.budget as f32,
            );
            write!(
                f,
                "\n  {name:<0$}{bytes:>9}{left:>9}  {1:.1}% full",
                width - 2,
                share * 100.0
            )
        })
    }
}

impl fmt::Display for PoolReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.models.iter().map(|model| model.name.chars().count());
        let width = names.fold(3, usize::max);
        write!(
            f,
            "{:<1$}  vertices     mesh clips    bytes   within     VRAM  error: mean     p99",
            "model",
            width + 2
        )?;
        for model in &self.models {
            let clip_bytes: usize = model.clips.iter().map(|clip| clip.bytes).sum();
            write!(
                f,
                "\n  {:<width$}{:>10}{:>9}{:>6}{clip_bytes:>9}{:>8.2}%{:>9}{:>12.2}%{:>7.2}%",
                model.name,
                model.vertices,
                model.mesh_bytes,
                model.clips.len(),
                model.anim_error,
                model.vram,
                model.error.mean,
                model.error.p99,
            )?;
        }
        let levels = self
            .levels
            .iter()
            .map(|level| (level.name.clone(), level.bytes));
        self.tightest(f, "level", levels.collect())?;
        let transitions = (self.transitions.iter())
            .map(|step| (format!("{} -> {}", step.from, step.to), step.bytes));
        self.tightest(f, "transition", transitions.collect())
    }
}
