//! The report of `hmd8 pool`: the bytes of each level and transition, and each model's error.

use std::fmt;

use serde::Serialize;

use crate::{AnimKind, LodReport, SurfaceError};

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
    /// The predicted cycles to pose and draw as many of each model as it shows.
    pub cycles: usize,
    /// The manifest's limit on those.
    pub max_cycles: Option<usize>,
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
    /// The longest side of the bind pose's box, in inches.
    pub size: f32,
    /// Its levels of detail, from the finest. There is at least one.
    pub lods: Vec<LodReport>,
    /// The model that stores its clips, if that is another. Their bytes are then resident once.
    pub clips_of: Option<String>,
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

    /// The levels that are nearest their `max-cycles`, and then those with the most cycles.
    fn slowest(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut levels = Vec::from_iter(&self.levels);
        levels.sort_by_key(|level| {
            let left = level
                .max_cycles
                .map_or(usize::MAX, |most| most.saturating_sub(level.cycles));
            (left, std::cmp::Reverse(level.cycles))
        });
        levels.truncate(TIGHTEST_SHOWN);
        let names = levels.iter().map(|level| level.name.chars().count());
        let width = names.fold(28, usize::max);
        write!(f, "\n{:<1$}   cycles headroom", "slowest levels", width + 2)?;
        levels.iter().try_for_each(
            |LevelReport {
                 name,
                 cycles,
                 max_cycles,
                 ..
             }| {
                write!(f, "\n  {name:<width$}{cycles:>9}")?;
                max_cycles.map_or(Ok(()), |most| {
                    let share = 100.0 * *cycles as f32 / most as f32;
                    write!(f, "{:>9}  {share:.1}% full", most.saturating_sub(*cycles))
                })
            },
        )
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
            "{:<1$}   inches  vertices   cycles     mesh clips    bytes   within     VRAM  error: mean     p99",
            "model",
            width + 2
        )?;
        for model in &self.models {
            let clip_bytes = match model.clips_of {
                Some(_) => "shared".to_owned(),
                None => (model.clips.iter().map(|clip| clip.bytes).sum::<usize>()).to_string(),
            };
            write!(
                f,
                "\n  {:<width$}{:>9.1}{:>10}{:>9}{:>9}{:>6}{clip_bytes:>9}{:>8.2}%{:>9}{:>12.2}%{:>7.2}%",
                model.name,
                model.size,
                model.vertices,
                model.lods[0].cycles,
                model.mesh_bytes,
                model.clips.len(),
                model.anim_error,
                model.vram,
                model.error.mean,
                model.error.p99,
            )?;
            for lod in &model.lods[1..] {
                write!(f, "\n  {:<width$}{:>19}{:>9}", "", lod.vertices, lod.cycles)?;
            }
        }
        let levels = self
            .levels
            .iter()
            .map(|level| (level.name.clone(), level.bytes));
        self.tightest(f, "level", levels.collect())?;
        let transitions = (self.transitions.iter())
            .map(|step| (format!("{} -> {}", step.from, step.to), step.bytes));
        self.tightest(f, "transition", transitions.collect())?;
        self.slowest(f)
    }
}
