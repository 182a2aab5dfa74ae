//! Cooks one model from end to end: imports, fits and encodes it.

use std::mem::take;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::CookError;
use crate::fit::{
    self, AnimKind, FitError, FitOptions, PreparedScene, Progress, Warnings, Watcher,
};
use crate::import::{self, ImportOptions};
use crate::report::Report;
use crate::upgrade;

/// Everything that can be asked of [`cook`]. The default cooks any model.
///
/// The command line's flags and a manifest's keys are these fields, by the same names.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[non_exhaustive]
pub struct CookOptions {
    /// The budgets, and how the model is stored.
    #[command(flatten)]
    #[serde(flatten)]
    pub fit: FitOptions,
    /// What to take from the file, and where the files that it refers to are.
    #[command(flatten)]
    #[serde(flatten)]
    pub import: ImportOptions,
}

impl CookOptions {
    /// The importers' options, with the one fitting option that they need.
    pub(crate) fn for_import(&self) -> ImportOptions {
        ImportOptions {
            up_axis: self.fit.up.map(crate::Axis::vector),
            ..self.import.clone()
        }
    }
}

/// A cooked model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CookOutput {
    /// The HMD8 file.
    pub bytes: Vec<u8>,
    /// What it holds, what it costs and what was lost.
    pub report: Report,
    /// Every file that it was made from, for a build script to watch.
    pub files_read: Vec<PathBuf>,
}

/// Converts a model file into the bytes of an HMD8 file, within the budgets of `options`.
///
/// The format is recognised by the file's content. A plain HMD8 file is given a face stream and
/// otherwise kept as it is. Nothing is written.
///
/// The same files and options always give the same bytes.
///
/// ```no_run
/// let mut options = hmd8_cooker::CookOptions::default();
/// options.fit.max_vertices = 500;
/// options.import.clips = vec!["idle".into(), "walk".into()];
/// let guard = hmd8_cooker::cook("models/guard.mdl", &options)?;
/// std::fs::write("guard.hmd8", &guard.bytes)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the model cannot be read, or cannot be made to meet the budgets.
#[doc(alias("convert", "compile", "export"))]
pub fn cook(path: impl AsRef<Path>, options: &CookOptions) -> Result<CookOutput, CookError> {
    cook_with_progress(path, options, |_| {})
}

/// [`cook`], calling `watch` as the work goes on, from any thread.
///
/// # Errors
/// As [`cook`].
pub fn cook_with_progress(
    path: impl AsRef<Path>,
    options: &CookOptions,
    watch: impl Fn(Progress) + Sync,
) -> Result<CookOutput, CookError> {
    let path = path.as_ref();
    watch(Progress::begin("reading"));
    if upgrade::takes(path) {
        return upgrade::cook(path, options);
    }
    LoadedModel::read(path, options)?
        .cook(&options.fit, &watch)
        .map_err(CookError::fit(path))
}

/// Cuts a model into several HMD8 files that each meet the vertex and triangle budgets unsimplified.
///
/// They share an origin and a unit. Each has the other budgets to itself, and every clip. The first
/// has the hitboxes and attachments.
///
/// # Errors
/// As [`cook`].
pub fn cook_split(
    path: impl AsRef<Path>,
    options: &CookOptions,
    watch: impl Fn(Progress) + Sync,
) -> Result<Vec<CookOutput>, CookError> {
    let path = path.as_ref();
    watch(Progress::begin("reading"));
    LoadedModel::read(path, options)?
        .cook_pieces(&options.fit, &watch)
        .map_err(CookError::fit(path))
}

/// A model that has been read, and can be fitted any number of times.
pub(crate) struct LoadedModel {
    pub prepared: PreparedScene,
    pub warnings: Warnings,
    pub files_read: Vec<PathBuf>,
}

impl LoadedModel {
    pub fn read(path: &Path, options: &CookOptions) -> Result<Self, CookError> {
        options.fit.check().map_err(CookError::fit(path))?;
        let imported = import::import(path, &options.for_import()).map_err(CookError::import)?;
        let mut warnings = Warnings(imported.warnings);
        let prepared = PreparedScene::new(imported.scene, &options.fit, &mut warnings)
            .map_err(CookError::fit(path))?;
        Ok(Self {
            prepared,
            warnings,
            files_read: imported.files_read,
        })
    }

    pub fn cook_pieces(
        mut self,
        options: &FitOptions,
        watch: Watcher,
    ) -> Result<Vec<CookOutput>, FitError> {
        let pieces = self.prepared.split(options)?;
        self.prepared.lods.clear();
        let mut cook_piece = |index: usize, finest_unit: i8| {
            let scene = &mut self.prepared.scene;
            let extras =
                (index > 0).then(|| (take(&mut scene.hitboxes), take(&mut scene.attachments)));
            self.prepared.surface.clone_from(&pieces[index]);
            self.prepared.finest_unit = finest_unit;
            let cooked = self.cook(options, watch);
            if let Some(extras) = extras {
                (
                    self.prepared.scene.hitboxes,
                    self.prepared.scene.attachments,
                ) = extras;
            }
            cooked
        };
        let first_try = (0..pieces.len()).map(|index| cook_piece(index, i8::MAX));
        let mut cooked = first_try.collect::<Result<Vec<_>, _>>()?;
        // Pieces meet without cracks only if they round their shared vertices alike.
        let coarsest = cooked
            .iter()
            .map(|piece| piece.report.unit_shift)
            .min()
            .unwrap_or(0);
        for (index, piece) in cooked.iter_mut().enumerate() {
            if piece.report.unit_shift != coarsest {
                *piece = cook_piece(index, coarsest)?;
            }
        }
        Ok(cooked)
    }

    pub fn cook(&self, options: &FitOptions, watch: Watcher) -> Result<CookOutput, FitError> {
        let mut warnings = self.warnings.clone();
        let mut fit = fit::fit(&self.prepared, options, watch, &mut warnings)?;
        // The mesh left cycles for tracks, which bone palettes can spend on vertices.
        if options.max_cycles.is_some()
            && options.anim.is_none()
            && fit.goal.kind == AnimKind::Palette
        {
            let palettes = FitOptions {
                anim: Some(AnimKind::Palette),
                ..options.clone()
            };
            warnings = self.warnings.clone();
            fit = fit::fit(&self.prepared, &palettes, watch, &mut warnings)?;
        }
        watch(Progress::begin("measuring"));
        let report = Report::new(&self.prepared, &fit, options, warnings)?;
        Ok(CookOutput {
            bytes: fit.encoded.bytes,
            report,
            files_read: self.files_read.clone(),
        })
    }
}
