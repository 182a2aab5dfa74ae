//! A campaign whose models are all cooked: its packs, and the audit of them.

use std::collections::HashSet;

use image::RgbImage;

use super::actor::Finished;
use super::cast::{Cast, Role};
use super::manifest::Manifest;
use super::plan::{CLIP_ERROR_FOR_ONE_PERCENT, Plan, each_actor};
use super::report::{LevelReport, ModelReport, PoolReport, PooledClipReport, TransitionReport};
use super::{Pack, vram};
use crate::encode::pack::{self, PackedModel};
use crate::fit::{FitError, Watcher};
use crate::message::{list, printable};
use crate::{CookError, SurfaceError};

/// A model whose surface is more than this many percent out no longer looks like its source.
const UGLY: f32 = 5.0;

pub struct Campaign<'a> {
    manifest: &'a Manifest,
    pub cast: Cast<'a>,
    plan: Plan,
    /// For each actor.
    finished: Vec<Finished>,
}

impl<'a> Campaign<'a> {
    pub fn finish(
        manifest: &'a Manifest,
        mut cast: Cast<'a>,
        plan: Plan,
        watch: Watcher,
    ) -> Result<Self, CookError> {
        let jobs = cast
            .actors
            .iter_mut()
            .zip(plan.surveys.iter().zip(&plan.qualities));
        let finished = each_actor(
            jobs.collect(),
            (watch, "finishing models"),
            |actor, (survey, quality)| {
                let finished = actor.finish(survey, quality.mesh, &quality.clips)?;
                let worst = finished.clip_errors.iter().copied().fold(0.0, f32::max);
                match actor
                    .spec()
                    .options
                    .fit
                    .anim_error
                    .filter(|&bound| worst > bound)
                {
                    Some(bound) => Err(FitError::OverBudget(format!(
                        "anim-error = {bound} cannot be kept on the mesh that fits, which reaches {worst:.3}"
                    ))),
                    None => Ok(finished),
                }
            },
        )?;
        Ok(Self {
            manifest,
            cast,
            plan,
            finished,
        })
    }

    fn contents(&self, level: usize) -> Vec<PackedModel<'_>> {
        self.cast.roles[level]
            .iter()
            .map(|role| self.packed(level, role))
            .collect()
    }

    fn packed<'s>(&'s self, level: usize, role: &'s Role) -> PackedModel<'s> {
        let (actor, finished) = (&self.cast.actors[role.actor], &self.finished[role.actor]);
        let parts = actor.parts(&self.plan.surveys[role.actor], role);
        let sections = finished.pieces.sections.iter();
        let textures = finished
            .pieces
            .textures
            .iter()
            .enumerate()
            .map(|(index, texture)| {
                let places = self.plan.layout[level].get(&(role.actor, index))?;
                Some((
                    texture.shape.at(places.texels, places.palette),
                    &*texture.pixels,
                ))
            });
        PackedModel {
            id: actor.id,
            name: &actor.spec().name,
            mesh: &finished.pieces.mesh,
            sections: (sections.filter(|section| parts >> section.part & 1 != 0))
                .map(|section| &*section.bytes)
                .collect(),
            clips: role
                .clips
                .iter()
                .map(|&clip| (clip, &*finished.clips[clip]))
                .collect(),
            textures: textures.collect(),
            skins: &role.skins,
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

    fn vram_bytes(&self, level: usize) -> usize {
        let textures = self.plan.layout[level].keys();
        textures
            .map(|&(actor, index)| self.finished[actor].pieces.textures[index].shape.bytes())
            .sum()
    }

    pub fn report(&self, packs: &[Pack]) -> PoolReport {
        let levels = &self.manifest.levels;
        let level = |(level, pack): (usize, &Pack)| LevelReport {
            name: pack.level.clone(),
            bytes: self.resident_bytes(&[level]),
            vram: self.vram_bytes(level),
            file: pack.bytes.len(),
        };
        let steps =
            (0..levels.len()).flat_map(|from| levels[from].next.iter().map(move |&to| (from, to)));
        let transitions = steps.map(|(from, to)| TransitionReport {
            from: levels[from].name.clone(),
            to: levels[to].name.clone(),
            bytes: self.resident_bytes(&[from, to]),
        });
        let models: Vec<_> = (0..self.finished.len())
            .map(|actor| self.model_report(actor))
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
        let mut warnings = self.cast.warnings.clone();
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
                    "{}: the format can store these clips no more truly: {over}",
                    model.name
                ));
            }
        }
        let goals = self.plan.qualities.iter().zip(&self.plan.surveys);
        let squeezed = models
            .iter()
            .zip(goals)
            .filter(|(model, (quality, survey))| {
                quality.mesh.vram < survey.best.vram && model.vram * 2 > quality.mesh.vram
            });
        let squeezed = list(squeezed.map(|(model, _)| &model.name));
        if !squeezed.is_empty() {
            warnings.push(format!(
                "to fit the VRAM area, these have smaller textures than they might: {squeezed}"
            ));
        }
        let ugly = models.iter().filter(|model| {
            model
                .error
                .p99
                .max(model.anim_error / CLIP_ERROR_FOR_ONE_PERCENT)
                > UGLY
        });
        let ugly = list(ugly.map(|model| &model.name));
        if !ugly.is_empty() {
            warnings.push(format!(
                "these are over {UGLY}% out and will look it; min-vertices and anim-error set floors: {ugly}"
            ));
        }
        warnings.iter().map(|line| printable(line)).collect()
    }

    fn model_report(&self, actor: usize) -> ModelReport {
        let (finished, survey) = (&self.finished[actor], &self.plan.surveys[actor]);
        let (outline, [mean, p99, max]) = (&self.plan.outlines[actor], finished.surface_error);
        let clips = survey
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
            name: self.cast.actors[actor].spec().name.clone(),
            id: self.cast.actors[actor].id,
            vertices: outline.vertices,
            triangles: finished.triangles,
            mesh_bytes: finished.pieces.mesh.len() + sections.sum::<usize>(),
            vram: outline.vram_bytes(),
            anim: survey.kind,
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
