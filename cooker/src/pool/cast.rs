//! Reads the manifest's models, and works out what each level wants of each.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::Tally;
use super::actor::Actor;
use super::cache::{Cache, Fingerprint};
use super::manifest::{Located, Manifest, ModelSpec, RoleSpec};
use crate::fit::{self, Watcher};
use crate::import::{self, ClipSummary, ImportErrorKind, Imported, matching_clips};
use crate::message::list;
use crate::scene::{BodyOption, Scene};
use crate::{CookError, CookErrorKind, FitOptions};

/// What one level holds of one model.
pub struct Role {
    /// An index into the actors.
    pub actor: usize,
    /// Ids, in order.
    pub clips: Vec<usize>,
    /// The options of each body group.
    pub bodies: Vec<Vec<usize>>,
    /// In order.
    pub skins: Vec<usize>,
}

pub struct Cast<'a> {
    /// The models that some level uses, in the manifest's order.
    pub actors: Vec<Actor<'a>>,
    /// For each level.
    pub roles: Vec<Vec<Role>>,
    pub files_read: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// A model, cut down to what its levels use.
struct Reading {
    imported: Imported,
    options: FitOptions,
    fingerprint: Fingerprint,
    /// With `actor` still to be set.
    roles: Vec<Role>,
}

impl<'a> Cast<'a> {
    pub fn read(
        manifest: &'a Manifest,
        cache: &'a Cache,
        watch: Watcher,
    ) -> Result<Self, CookError> {
        let mut appearances = vec![Vec::new(); manifest.models.len()];
        for (index, level) in manifest.levels.iter().enumerate() {
            for role in &level.roles {
                appearances[role.model].push((index, role));
            }
        }
        let (used, unused): (Vec<usize>, Vec<usize>) =
            (0..manifest.models.len()).partition(|&model| !appearances[model].is_empty());
        let tally = Tally::new(watch, "reading models", used.len());
        let readings: Vec<_> = (used.par_iter().with_max_len(1))
            .map(|&model| {
                let roles: Vec<_> = appearances[model].iter().map(|&(_, role)| role).collect();
                tally.count(read(manifest, &manifest.models[model], &roles))
            })
            .collect();

        let mut cast = Self {
            actors: Vec::new(),
            roles: manifest.levels.iter().map(|_| Vec::new()).collect(),
            files_read: vec![manifest.path.clone()],
            warnings: Vec::new(),
        };
        if !unused.is_empty() {
            let names = list(unused.iter().map(|&model| &manifest.models[model].name));
            cast.warnings.push(format!(
                "no level uses these, so they are not cooked: {names}"
            ));
        }
        for (model, reading) in used.into_iter().zip(readings) {
            let Reading {
                imported,
                options,
                fingerprint,
                roles,
            } = reading?;
            let (spec, actor) = (&manifest.models[model], cast.actors.len());
            for (&(level, _), role) in appearances[model].iter().zip(roles) {
                cast.roles[level].push(Role { actor, ..role });
            }
            let named = |line: &String| format!("{}: {line}", spec.name);
            cast.warnings.extend(imported.warnings.iter().map(named));
            cast.files_read.extend(imported.files_read);
            let scene = imported.scene;
            cast.actors.push(Actor::new(
                (manifest, model),
                scene,
                options,
                (cache, fingerprint),
            ));
        }
        cast.files_read.sort();
        cast.files_read.dedup();
        Ok(cast)
    }
}

fn read(manifest: &Manifest, spec: &ModelSpec, roles: &[&RoleSpec]) -> Result<Reading, CookError> {
    let fault = |line: usize, cause: &dyn std::fmt::Display| {
        manifest.error(line, format_args!("{}: {cause}", spec.name))
    };
    let path = manifest.folder().join(&spec.source);
    let mut options = spec.options.import.clone();
    options.rebase(manifest.folder());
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
    let wanted = roles.iter().map(|role| matching(&offered, &role.clips));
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
    let role = |(role, wanted): (&&RoleSpec, &Vec<usize>)| {
        let clips: BTreeSet<usize> = wanted.iter().filter_map(|&at| ids[at]).collect();
        Ok(Role {
            actor: 0,
            // A model with no clip is given one that stands still.
            clips: if clips.is_empty() {
                vec![0]
            } else {
                clips.into_iter().collect()
            },
            bodies: bodies(scene, &role.bodies).map_err(|(line, cause)| fault(line, &cause))?,
            skins: skins(scene, &role.skins).map_err(|(line, cause)| fault(line, &cause))?,
        })
    };
    let roles = roles
        .iter()
        .zip(&wanted)
        .map(role)
        .collect::<Result<Vec<_>, CookError>>()?;
    let skins = withhold_skins(scene, &roles);
    let fit_options = FitOptions {
        bodies: Vec::new(),
        skins: Vec::new(),
        withheld: withhold_bodies(scene, &roles),
        max_vram: Some(spec.options.fit.vram_budget(skins.len())),
        max_bytes: usize::MAX / 4,
        ..spec.options.fit.clone()
    };

    let mut fingerprint = Fingerprint::of_cooker()
        .with(&format!("{:?} {:?}", spec.source, spec.options))
        .with(&(&options.clips, skins, format!("{fit_options:?}")));
    for file in &imported.files_read {
        fingerprint = (fingerprint.with_file(file))
            .map_err(|error| fault(spec.line, &format_args!("{}: {error}", file.display())))?;
    }
    Ok(Reading {
        imported,
        options: fit_options,
        fingerprint,
        roles,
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
fn withhold_bodies(scene: &mut Scene, roles: &[Role]) -> Vec<BodyOption> {
    let is_shown = |body: &BodyOption| {
        roles
            .iter()
            .any(|role| role.bodies[body.group].contains(&body.option))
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
fn withhold_skins(scene: &mut Scene, roles: &[Role]) -> BTreeSet<usize> {
    let shown: BTreeSet<usize> = roles.iter().flat_map(|role| role.skins.clone()).collect();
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
