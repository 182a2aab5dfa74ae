//! Imports the manifest's models, with only the clips, body options and skins that some level uses.

mod sharing;

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::cache::{Cache, Fingerprint};
use super::level_model::LevelModel;
use super::manifest::{LevelModelSpec, Located, Manifest, ModelSpec};
use super::model::PoolModel;
use super::progress::JobCounter;
use crate::fit::{self, Watcher};
use crate::import::{self, ClipSummary, ImportErrorKind, Imported, matching_clips};
use crate::message::list;
use crate::scene::{BodyOption, Scene};
use crate::{CookError, CookErrorKind, FitOptions};

/// The game's models, and what each level uses of them.
pub struct ModelSet<'a> {
    /// The models that some level uses, in the manifest's order.
    pub models: Vec<PoolModel<'a>>,
    /// For each level.
    pub level_models: Vec<Vec<LevelModel>>,
    pub files_read: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// Pairs of models with one rig and some of the same clips, which both store them.
    pub could_share: Vec<[usize; 2]>,
}

/// A model, cut down to what its levels use.
struct Reading {
    imported: Imported,
    options: FitOptions,
    fingerprint: Fingerprint,
    /// With `model` still to be set.
    level_models: Vec<LevelModel>,
    /// The clips that each appearance of another model plays, in the order of models and then levels.
    guest_clips: Vec<Vec<usize>>,
}

impl<'a> ModelSet<'a> {
    pub fn read(
        manifest: &'a Manifest,
        cache: &'a Cache,
        watch: Watcher,
    ) -> Result<Self, CookError> {
        let mut appearances = vec![Vec::new(); manifest.models.len()];
        for (index, level) in manifest.levels.iter().enumerate() {
            for level_model in &level.level_models {
                appearances[level_model.model].push((index, level_model));
            }
        }
        // For each model, where other models that play its clips appear.
        let mut guests = vec![Vec::new(); manifest.models.len()];
        for (spec, appearances) in manifest.models.iter().zip(&appearances) {
            if let Some(owner) = spec.clips_owner {
                guests[owner].extend(appearances.iter().map(|&(_, level_model)| level_model));
            }
        }
        let (used, unused): (Vec<usize>, Vec<usize>) =
            (0..manifest.models.len()).partition(|&spec_index| {
                !(appearances[spec_index].is_empty() && guests[spec_index].is_empty())
            });
        let counter = JobCounter::new(watch, "reading models", used.len());
        let readings: Vec<_> = (used.par_iter().with_max_len(1))
            .map(|&spec_index| {
                let level_models: Vec<_> = appearances[spec_index]
                    .iter()
                    .map(|&(_, level_model)| level_model)
                    .collect();
                counter.count(read(
                    manifest,
                    &manifest.models[spec_index],
                    &level_models,
                    &guests[spec_index],
                ))
            })
            .collect();
        let mut readings = readings.into_iter().collect::<Result<Vec<_>, _>>()?;
        sharing::lend_clips(manifest, &used, &mut readings)?;

        let mut model_set = Self {
            models: Vec::new(),
            level_models: manifest.levels.iter().map(|_| Vec::new()).collect(),
            files_read: vec![manifest.path.clone()],
            warnings: Vec::new(),
            could_share: sharing::could_share(manifest, &used, &readings),
        };
        if !unused.is_empty() {
            let names = list(
                unused
                    .iter()
                    .map(|&spec_index| &manifest.models[spec_index].name),
            );
            model_set.warnings.push(format!(
                "no level uses these, so they are not cooked: {names}"
            ));
        }
        for (&spec_index, reading) in used.iter().zip(readings) {
            let Reading {
                imported,
                options,
                fingerprint,
                level_models,
                ..
            } = reading;
            let (spec, model) = (&manifest.models[spec_index], model_set.models.len());
            for (&(level, _), level_model) in appearances[spec_index].iter().zip(level_models) {
                model_set.level_models[level].push(LevelModel {
                    model,
                    ..level_model
                });
            }
            let named = |line: &String| format!("{}: {line}", spec.name);
            model_set
                .warnings
                .extend(imported.warnings.iter().map(named));
            model_set.files_read.extend(imported.files_read);
            let scene = imported.scene;
            model_set.models.push(PoolModel::new(
                (manifest, spec_index),
                scene,
                options,
                (cache, fingerprint),
            ));
        }
        for model in &mut model_set.models {
            model.clips_owner =
                (model.spec().clips_owner).and_then(|owner| used.binary_search(&owner).ok());
        }
        model_set.files_read.sort();
        model_set.files_read.dedup();
        Ok(model_set)
    }
}

fn read(
    manifest: &Manifest,
    spec: &ModelSpec,
    level_models: &[&LevelModelSpec],
    guests: &[&LevelModelSpec],
) -> Result<Reading, CookError> {
    let fault = |line: usize, cause: &dyn std::fmt::Display| {
        manifest.error(line, format_args!("{}: {cause}", spec.name))
    };
    let path = manifest.folder().join(&spec.source);
    let mut options = spec.options.for_import();
    options.rebase(manifest.folder());
    let borrows = spec.clips_owner.is_some();
    if borrows {
        options.without_clips();
    }
    let import = |options: &_| {
        import::import(&path, options).map_err(|error| match error.kind() {
            ImportErrorKind::Unreadable => {
                fault(spec.line, &error).of_kind(CookErrorKind::Unreadable)
            }
            _ => fault(spec.line, &error),
        })
    };
    let matching = |known: &[ClipSummary], patterns: &[Located<String>]| {
        let mut found = Vec::new();
        for Located { value, line } in patterns {
            let clips = matching_clips(known, std::slice::from_ref(value), &path);
            for clip in clips.map_err(|error| fault(*line, &error.cause()))? {
                found.extend((!found.contains(&clip)).then_some(clip));
            }
        }
        Ok::<_, CookError>(if patterns.is_empty() {
            (0..known.len()).collect()
        } else {
            found
        })
    };

    // Listed first, so that clips which no level plays are never decoded.
    let no_clips = std::mem::replace(&mut options.no_clips, true);
    let mut imported = import(&options)?;
    let listed = &imported.details.clips;
    let offered: Vec<ClipSummary> = match no_clips {
        true => Vec::new(),
        false => matching(listed, &spec.clips)?
            .into_iter()
            .map(|at| listed[at].clone())
            .collect(),
    };
    let among_offered = |patterns: &[Located<String>]| {
        let is_in =
            |clips, name: &Located<String>| matching(clips, std::slice::from_ref(name)).is_ok();
        match (patterns.iter()).find(|name| is_in(listed, name) && !is_in(&offered, name)) {
            Some(Located { value, line }) => {
                let key = if no_clips { "no-clips" } else { "clips" };
                Err(fault(
                    *line,
                    &format_args!("its own {key} key leaves out \"{value}\""),
                ))
            }
            None => matching(&offered, patterns),
        }
    };
    let wanted = level_models.iter().chain(guests).map(|level_model| {
        let own = &manifest.models[level_model.model];
        match (own.clips_owner, &level_model.clips[..]) {
            _ if borrows => Ok(Vec::new()),
            (Some(_), []) => among_offered(&own.clips),
            (_, patterns) => among_offered(patterns),
        }
    });
    let wanted = wanted.collect::<Result<Vec<Vec<usize>>, _>>()?;
    let played: BTreeSet<usize> = wanted.iter().flatten().copied().collect();
    if !played.is_empty() {
        options.no_clips = false;
        options.clips = played.iter().map(|&at| offered[at].name.clone()).collect();
        imported = import(&options)?;
    }
    let unplayed = (0..offered.len()).filter(|at| !played.contains(at));
    let unplayed = list(unplayed.map(|at| &offered[at].name));
    if !spec.clips.is_empty() && !unplayed.is_empty() {
        imported.warnings.push(format!(
            "no level plays these, so they are left out: {unplayed}"
        ));
    }

    let scene = &mut imported.scene;
    fit::select_alternatives(scene, &spec.options.fit).map_err(|error| fault(spec.line, &error))?;
    let id_of = |&at: &usize| {
        scene
            .clips
            .iter()
            .position(|clip| clip.name == offered[at].name)
    };
    let ids: Vec<Option<usize>> = (0..offered.len()).map(|at| id_of(&at)).collect();
    let clip_ids = |wanted: &Vec<usize>| {
        let named = wanted.iter().filter_map(|&at| ids[at]);
        let with_cells = |clip| scene.extras.cells_of(clip).chain([clip]);
        let clips: BTreeSet<usize> = named.flat_map(with_cells).collect();
        // A model with no clip is given one that stands still.
        if clips.is_empty() {
            vec![0]
        } else {
            Vec::from_iter(clips)
        }
    };
    let guest_clips = wanted[level_models.len()..].iter().map(clip_ids).collect();
    let level_model = |(level_model, wanted): (&&LevelModelSpec, &Vec<usize>)| {
        Ok(LevelModel {
            model: 0,
            clips: clip_ids(wanted),
            counts: level_model.counts.clone(),
            bodies: bodies(scene, &level_model.bodies)
                .map_err(|(line, cause)| fault(line, &cause))?,
            skins: skins(scene, &level_model.skins).map_err(|(line, cause)| fault(line, &cause))?,
        })
    };
    let level_models = level_models
        .iter()
        .zip(&wanted)
        .map(level_model)
        .collect::<Result<Vec<_>, CookError>>()?;
    let skins = withhold_skins(scene, &level_models);
    let fit_options = FitOptions {
        bodies: Vec::new(),
        skins: Vec::new(),
        withheld: withhold_bodies(scene, &level_models),
        max_vram: Some(spec.options.fit.vram_budget(skins.len())),
        max_bytes: usize::MAX / 4,
        ..spec.options.fit.clone()
    };

    let mut fingerprint = Fingerprint::of_cooker()
        .with(&format!("{:?} {:?}", spec.source, spec.options))
        .with(&(
            &options.clips,
            skins,
            spec.view_distance,
            format!("{fit_options:?}"),
        ));
    for file in &imported.files_read {
        fingerprint = (fingerprint.with_file(file))
            .map_err(|error| fault(spec.line, &format_args!("{}: {error}", file.display())))?;
    }
    Ok(Reading {
        imported,
        options: fit_options,
        fingerprint,
        level_models,
        guest_clips,
    })
}

/// A fault, and its line.
type Fault = (usize, String);

fn bodies(scene: &Scene, wanted: &[Located<String>]) -> Result<Vec<Vec<usize>>, Fault> {
    let mut chosen = Vec::new();
    // One more at a time, so that a fault gets its own line.
    for count in 0..=wanted.len() {
        let entries: Vec<String> = wanted[..count]
            .iter()
            .map(|entry| entry.value.clone())
            .collect();
        chosen = fit::chosen_bodies(scene, &entries).map_err(|error| {
            (
                wanted[count - 1].line,
                error.to_string().replacen("--bodies ", "", 1),
            )
        })?;
    }
    Ok(chosen)
}

fn skins(scene: &Scene, wanted: &[Located<usize>]) -> Result<Vec<usize>, Fault> {
    let count = scene.skins.len().max(1);
    if let Some(Located { value, line }) = wanted.iter().find(|skin| skin.value >= count) {
        return Err((
            *line,
            format!("there is no skin {value}; the last is {}", count - 1),
        ));
    }
    let is_wanted = |skin: &usize| wanted.is_empty() || wanted.iter().any(|w| w.value == *skin);
    Ok((0..count).filter(is_wanted).collect())
}

/// Empties the bodies that no level shows, and returns them. They keep their numbers, so that the
/// rest do.
fn withhold_bodies(scene: &mut Scene, level_models: &[LevelModel]) -> Vec<BodyOption> {
    // A model that only lends its clips is in no level, and is fitted whole.
    let is_shown = |body: &BodyOption| {
        level_models.is_empty()
            || level_models
                .iter()
                .any(|level_model| level_model.bodies[body.group].contains(&body.option))
    };
    let mut withheld = BTreeSet::new();
    for mesh in scene
        .meshes
        .iter_mut()
        .filter(|mesh| !mesh.triangles.is_empty())
    {
        if let Some(body) = mesh.body.filter(|body| !is_shown(body)) {
            (mesh.vertices, mesh.triangles, mesh.morphs) = Default::default();
            withheld.insert(body);
        }
    }
    withheld.into_iter().collect()
}

/// Makes each skin that no level shows a copy of one that some level does, and returns those.
fn withhold_skins(scene: &mut Scene, level_models: &[LevelModel]) -> BTreeSet<usize> {
    let shown: BTreeSet<usize> = level_models
        .iter()
        .flat_map(|level_model| level_model.skins.clone())
        .collect();
    if let Some(used) = shown
        .first()
        .and_then(|&skin| scene.skins.get(skin))
        .cloned()
    {
        let others = scene
            .skins
            .iter_mut()
            .enumerate()
            .filter(|(skin, _)| !shown.contains(skin));
        others.for_each(|(_, skin)| skin.clone_from(&used));
    }
    shown
}
