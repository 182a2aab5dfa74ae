//! Encodes every model at its planned quality, writes each level's pack, and reports their sizes.

mod advice;

use std::collections::{BTreeMap, HashSet};

use image::RgbImage;

use super::level_model::LevelModel;
use super::manifest::Manifest;
use super::model::{EncodedModel, families, lend_clips};
use super::model_set::ModelSet;
use super::plan::{CLIP_ERROR_FOR_ONE_PERCENT, Plan, each_model};
use super::report::{LevelReport, ModelReport, PoolReport, PooledClipReport, TransitionReport};
use super::vram;
use crate::encode::pack::{self, PackedModel};
use crate::fit::{FitError, Watcher};
use crate::message::{list, printable};
use crate::{CookError, SurfaceError};

/// A model whose surface is more than this many percent out no longer looks like its source.
const VISIBLY_WRONG: f32 = 5.0;

/// One level's models in a file that the runtime's `Pool` loads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "level archive")]
pub struct Pack {
    /// The level's name, which is safe to use as a file name.
    pub level: String,
    /// The contents of the `.pack` file.
    pub bytes: Vec<u8>,
    /// A PNG file of the level's VRAM, if that was asked for.
    pub vram_picture: Option<Vec<u8>>,
}

/// A whole game's models, cooked.
pub struct Campaign<'a> {
    manifest: &'a Manifest,
    pub model_set: ModelSet<'a>,
    plan: Plan,
    /// For each model.
    finished: Vec<EncodedModel>,
}

impl<'a> Campaign<'a> {
    pub fn finish(
        manifest: &'a Manifest,
        mut model_set: ModelSet<'a>,
        plan: Plan,
        watch: Watcher,
    ) -> Result<Self, CookError> {
        lend_clips(
            &mut model_set.models,
            &plan.best_fits,
            &plan.qualities,
            true,
        )?;
        let mut borrowers = families(&model_set.models);
        let jobs = (model_set.models.iter_mut())
            .zip(plan.best_fits.iter().zip(&plan.qualities).enumerate());
        let owners = jobs.filter(|(model, _)| model.clips_owner.is_none());
        let step = (watch, "finishing models");
        let families = each_model(
            owners.collect(),
            step,
            |model, (index, (best_fit, quality))| {
                let finished = model.finish(best_fit, quality.mesh, &quality.clips)?;
                let errors = finished.iter().flat_map(|own| &own.clip_errors);
                let worst = errors.copied().fold(0.0, f32::max);
                match model
                    .spec()
                    .options
                    .fit
                    .anim_error
                    .filter(|&bound| worst > bound)
                {
                    Some(bound) => Err(FitError::OverBudget(format!(
                        "anim-error = {bound} cannot be kept on the mesh that fits, which reaches {worst:.3}"
                    ))),
                    None => Ok((index, finished)),
                }
            },
        )?;
        let numbered = families.into_iter().flat_map(|(owner, finished)| {
            let members = [owner]
                .into_iter()
                .chain(borrowers.remove(&owner).unwrap_or_default());
            members.zip(finished)
        });
        let finished = BTreeMap::from_iter(numbered).into_values().collect();
        Ok(Self {
            manifest,
            model_set,
            plan,
            finished,
        })
    }

    fn contents(&self, level: usize) -> Vec<PackedModel<'_>> {
        self.model_set.level_models[level]
            .iter()
            .map(|level_model| self.packed(level, level_model))
            .collect()
    }

    fn packed<'s>(&'s self, level: usize, level_model: &'s LevelModel) -> PackedModel<'s> {
        let (model, finished) = (
            &self.model_set.models[level_model.model],
            &self.finished[level_model.model],
        );
        let parts = model.parts(&self.plan.best_fits[level_model.model], level_model);
        let sections = finished.pieces.sections.iter();
        let textures = finished
            .pieces
            .textures
            .iter()
            .enumerate()
            .map(|(index, texture)| {
                let places = self.plan.layout[level].get(&(level_model.model, index))?;
                Some((
                    texture.shape.at(places.texels, places.clut),
                    &*texture.pixels,
                ))
            });
        PackedModel {
            id: model.id,
            name: &model.spec().name,
            mesh: &finished.pieces.mesh,
            sections: (sections.filter(|section| parts >> section.part & 1 != 0))
                .map(|section| &*section.bytes)
                .collect(),
            clips: level_model
                .clips
                .iter()
                .map(|&clip| (clip, &*finished.clips[clip]))
                .collect(),
            textures: textures.collect(),
            skins: &level_model.skins,
            absent_parts: !parts,
        }
    }

    pub fn pack(&self, level: usize, with_picture: bool) -> Result<Pack, CookError> {
        let name = &self.manifest.levels[level].name;
        let bytes = pack::write(name, &self.contents(level));
        Ok(Pack {
            level: name.clone(),
            vram_picture: with_picture.then(|| png(&self.vram_picture(level))),
            bytes: bytes
                .map_err(FitError::from)
                .map_err(CookError::fit(&self.manifest.path))?,
        })
    }

    /// What a pool uses while these levels are resident.
    fn resident_bytes(&self, levels: &[usize]) -> usize {
        let (mut pieces, mut directories) = (HashSet::new(), 0);
        for &level in levels {
            let models = self.contents(level);
            let listed = models.iter().map(|model| (model.name, model.skins.len()));
            directories += pack::directory_bytes(&self.manifest.levels[level].name, listed);
            for model in &models {
                directories += model.textures.len() * pack::LISTED_TEXTURE_BYTES
                    + model.pieces().count() * pack::LISTED_PIECE_BYTES;
                pieces.extend(
                    model
                        .pieces()
                        .map(|(_, piece)| (pack::key(piece), piece.len())),
                );
            }
        }
        directories
            + pieces
                .into_iter()
                .map(|(_, bytes)| pack::held_bytes(bytes))
                .sum::<usize>()
    }

    /// Predicted, for as many of each model as the level shows.
    fn cycles(&self, level: usize) -> usize {
        let of_model = |LevelModel { model, counts, .. }: &LevelModel| {
            let lods = counts.iter().enumerate();
            lods.map(|(lod, count)| count * self.plan.summaries[*model].cycles_at(lod))
                .sum::<usize>()
        };
        self.model_set.level_models[level]
            .iter()
            .map(of_model)
            .sum()
    }

    fn vram_bytes(&self, level: usize) -> usize {
        let textures = self.plan.layout[level].keys();
        textures
            .map(|&(model, index)| self.finished[model].pieces.textures[index].shape.bytes())
            .sum()
    }

    pub fn report(&self, packs: &[Pack]) -> PoolReport {
        let levels = &self.manifest.levels;
        let level = |(level, pack): (usize, &Pack)| LevelReport {
            name: pack.level.clone(),
            bytes: self.resident_bytes(&[level]),
            vram: self.vram_bytes(level),
            file: pack.bytes.len(),
            cycles: self.cycles(level),
            max_cycles: levels[level].max_cycles,
        };
        let steps =
            (0..levels.len()).flat_map(|from| levels[from].next.iter().map(move |&to| (from, to)));
        let transitions = steps.map(|(from, to)| TransitionReport {
            from: levels[from].name.clone(),
            to: levels[to].name.clone(),
            bytes: self.resident_bytes(&[from, to]),
        });
        let models: Vec<_> = (0..self.finished.len())
            .map(|model| self.model_report(model))
            .collect();

        PoolReport {
            budget: self.manifest.budget,
            levels: packs.iter().enumerate().map(level).collect(),
            transitions: transitions.collect(),
            warnings: self.warnings(&models),
            models,
        }
    }

    fn warnings(&self, models: &[ModelReport]) -> Vec<String> {
        let mut warnings = self.model_set.warnings.clone();
        for (model, finished) in models.iter().zip(&self.finished) {
            warnings.extend(
                finished
                    .warnings
                    .iter()
                    .map(|line| format!("{}: {line}", model.name)),
            );
        }
        for (model, quality) in models.iter().zip(&self.plan.qualities) {
            let clips = model.clips.iter().zip(&quality.clips);
            let over = clips.filter(|(clip, tolerance)| clip.error > tolerance.percent().max(1.0));
            let over = list(over.map(|(clip, _)| format!("{} ({:.2}%)", clip.name, clip.error)));
            if !over.is_empty() {
                warnings.push(format!(
                    "{}: the format cannot store these clips any more accurately: {over}",
                    model.name
                ));
            }
        }
        let goals = self.plan.qualities.iter().zip(&self.plan.best_fits);
        let squeezed = models
            .iter()
            .zip(goals)
            .filter(|(model, (quality, best_fit))| {
                quality.mesh.vram < best_fit.best.vram && model.vram * 2 > quality.mesh.vram
            });
        let squeezed = list(squeezed.map(|(model, _)| &model.name));
        if !squeezed.is_empty() {
            warnings.push(format!(
                "to fit the VRAM area, these have smaller textures than they might: {squeezed}"
            ));
        }
        let wrong = models.iter().filter(|model| {
            model
                .error
                .p99
                .max(model.anim_error / CLIP_ERROR_FOR_ONE_PERCENT)
                > VISIBLY_WRONG
        });
        let wrong = list(wrong.map(|model| &model.name));
        if !wrong.is_empty() {
            warnings.push(format!(
                "these are over {VISIBLY_WRONG}% out, which will show; min-vertices and anim-error protect a model's quality: {wrong}"
            ));
        }
        warnings.extend(self.advice());
        warnings.iter().map(|line| printable(line)).collect()
    }

    fn model_report(&self, model: usize) -> ModelReport {
        let (finished, best_fit) = (&self.finished[model], &self.plan.best_fits[model]);
        let (summary, [mean, p99, max]) = (&self.plan.summaries[model], finished.surface_error);
        let clips = best_fit
            .clip_names
            .iter()
            .enumerate()
            .map(|(clip, name)| PooledClipReport {
                name: name.clone(),
                looping: finished.clip_loops[clip],
                bytes: finished.clips[clip].len(),
                error: finished.clip_errors[clip],
            });
        let sections = finished
            .pieces
            .sections
            .iter()
            .map(|section| section.bytes.len());
        ModelReport {
            name: self.model_set.models[model].spec().name.clone(),
            id: self.model_set.models[model].id,
            size: best_fit.size,
            lods: finished.lods.clone(),
            clips_of: (self.model_set.models[model].clips_owner)
                .map(|owner| self.model_set.models[owner].spec().name.clone()),
            vertices: summary.vertices,
            triangles: finished.triangles,
            mesh_bytes: finished.pieces.mesh.len() + sections.sum::<usize>(),
            vram: summary.vram_bytes(),
            anim: best_fit.kind,
            clips: clips.collect(),
            anim_error: finished.clip_errors.iter().copied().fold(0.0, f32::max),
            error: SurfaceError { mean, p99, max },
        }
    }

    fn vram_picture(&self, level: usize) -> RgbImage {
        let models = self.contents(level);
        let textures = models.iter().flat_map(|model| {
            (model.textures.iter().flatten()).map(|&(record, pixels)| (model.name, record, pixels))
        });
        let (name, bytes) = (&self.manifest.levels[level].name, self.vram_bytes(level));
        let caption = format!("{name}: {bytes} bytes of VRAM");
        vram::picture(&caption, &self.manifest.vram, &textures.collect::<Vec<_>>())
    }
}

fn png(picture: &RgbImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = image::codecs::png::PngEncoder::new(&mut bytes);
    picture
        .write_with_encoder(encoder)
        .expect("memory takes any picture");
    bytes
}
