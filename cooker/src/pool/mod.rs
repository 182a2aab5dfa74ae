//! Cooks a whole game's models into a pack for each level, so that all fit one pool.
//!
//! ```text
//! manifest ─> cast ─> plan ─> campaign ─> packs, report
//!               └─ actors, fitted many times over through the cache
//! ```

mod actor;
mod cache;
mod campaign;
mod cast;
mod manifest;
mod outline;
mod plan;
mod report;
#[cfg(test)]
mod tests;
mod vram;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use report::{LevelReport, ModelReport, PoolReport, PooledClipReport, TransitionReport};

use self::cache::Cache;
use self::campaign::Campaign;
use self::cast::Cast;
use self::manifest::Manifest;
use crate::fit::Watcher;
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

/// A cooked campaign.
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

/// One level's models, for the runtime's `Pool`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pack {
    /// The level's name, which is safe as a file's.
    pub level: String,
    /// The pack.
    pub bytes: Vec<u8>,
    /// A PNG file of the level's VRAM, if that was asked for.
    pub vram_picture: Option<Vec<u8>>,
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
    let mut cast = Cast::read(&manifest, &cache, &watch)?;
    let plan = plan::plan(&manifest, &mut cast, &watch)?;
    let campaign = Campaign::finish(&manifest, cast, plan, &watch)?;

    let levels = (0..manifest.levels.len()).into_par_iter();
    let tally = Tally::new(&watch, "packing levels", manifest.levels.len());
    let packs: Vec<_> = levels
        .map(|level| tally.count(campaign.pack(level, options.vram_pictures)))
        .collect();
    let packs = packs.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut report = campaign.report(&packs);
    // The plan went by sizes measured along the way. These are of the packs themselves.
    assert!(
        report.peak() <= report.budget,
        "the packs are over the budget that they were planned for"
    );
    let files_read = campaign.cast.files_read;
    report
        .warnings
        .extend(cache.close().as_deref().map(printable));
    Ok(PoolOutput {
        packs,
        report,
        files_read,
    })
}

/// Counts the jobs of one step as they end, for the progress bar.
struct Tally<'a> {
    watch: Watcher<'a>,
    step: &'static str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Tally<'a> {
    fn new(watch: Watcher<'a>, step: &'static str, total: usize) -> Self {
        watch(Progress {
            step,
            done: 0,
            total,
        });
        Self {
            watch,
            step,
            done: AtomicUsize::new(0),
            total,
        }
    }

    fn count<T>(&self, result: T) -> T {
        (self.watch)(Progress {
            step: self.step,
            done: self.done.fetch_add(1, Ordering::Relaxed) + 1,
            total: self.total,
        });
        result
    }
}
