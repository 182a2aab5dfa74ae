//! Cooks a whole game's models into a pack for each level, so that all fit one pool.
//!
//! 1. [`manifest`] says which levels use which models.
//! 2. [`model_set`] reads those models. Each is a [`model::PoolModel`], which can be fitted at any
//!    quality and keeps its results in the [`cache`].
//! 3. [`plan`] chooses each model's quality, and has [`vram`] place the textures.
//! 4. [`campaign`] writes the packs and the report.

mod cache;
mod campaign;
mod level_model;
mod manifest;
mod mesh_summary;
mod model;
mod model_set;
mod plan;
mod progress;
mod report;
#[cfg(test)]
mod tests;
mod vram;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use campaign::Pack;
pub use report::{LevelReport, ModelReport, PoolReport, PooledClipReport, TransitionReport};

use self::cache::Cache;
use self::campaign::Campaign;
use self::manifest::Manifest;
use self::model_set::ModelSet;
use self::progress::JobCounter;
use crate::message::printable;
use crate::{CookError, Progress};

/// What [`cook_pool`] does besides what the manifest says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolOptions {
    /// A folder in which to keep results for later runs. It changes no byte of the output.
    pub cache: Option<PathBuf>,
    /// Whether to draw each level's VRAM.
    pub vram_pictures: bool,
}

/// The packs of all of a game's levels, and the report on them.
#[doc(alias = "campaign")]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PoolOutput {
    /// One for each level, in the manifest's order.
    pub packs: Vec<Pack>,
    /// What they cost, and what was lost.
    pub report: PoolReport,
    /// Every file that they were made from, for a build script to watch.
    pub files_read: Vec<PathBuf>,
}

/// Cooks the campaign that a manifest describes, calling `watch` as the work goes on, from any
/// thread. Nothing is written but the cache.
///
/// ```no_run
/// let campaign = hmd8_cooker::cook_pool("game.toml", &Default::default(), |_| {})?;
/// for pack in &campaign.packs {
///     std::fs::write(format!("{}.pack", pack.level), &pack.bytes)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the manifest or a model cannot be read, or some level or transition cannot be made to fit.
pub fn cook_pool(
    manifest: impl AsRef<Path>,
    options: &PoolOptions,
    watch: impl Fn(Progress) + Sync,
) -> Result<PoolOutput, CookError> {
    let manifest = Manifest::read(manifest.as_ref())?;
    let cache = Cache::new(options.cache.clone());
    let mut model_set = ModelSet::read(&manifest, &cache, &watch)?;
    let plan = plan::plan(&manifest, &mut model_set, &watch)?;
    let campaign = Campaign::finish(&manifest, model_set, plan, &watch)?;

    let levels = (0..manifest.levels.len()).into_par_iter();
    let counter = JobCounter::new(&watch, "packing levels", manifest.levels.len());
    let packs: Vec<_> = levels
        .map(|level| counter.count(campaign.pack(level, options.vram_pictures)))
        .collect();
    let packs = packs.into_iter().collect::<Result<Vec<_>, _>>()?;
    packs.par_iter().for_each(|pack| {
        let loaded = crate::explain::with_level(&pack.bytes, |_, _| Ok(()));
        loaded.unwrap_or_else(|error| panic!("the runtime refuses {}: {error}", pack.level));
    });
    let mut report = campaign.report(&packs);
    // The plan went by sizes measured along the way. These are of the packs themselves.
    assert!(
        report.peak() <= report.budget,
        "the packs are over the budget that they were planned for"
    );
    let files_read = campaign.model_set.files_read;
    report
        .warnings
        .extend(cache.close().as_deref().map(printable));
    Ok(PoolOutput {
        packs,
        report,
        files_read,
    })
}
