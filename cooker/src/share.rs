//! Cooks several models to play one set of clips, which only the first stores.

use std::path::Path;

use rayon::prelude::*;

use crate::cook::LoadedModel;
use crate::encode::{encode, without_shared_keys};
use crate::fit::{
    AnimKind, ClipGoal, DEFAULT_ANIM_ERROR, Fit, FitError, FittedClip, FittedMesh, Hierarchy,
    PreparedScene, SharedClips, SharedRig, Sharer, WORST_ERROR, Warnings,
};
use crate::import::{self, ImportOptions, Imported};
use crate::message::list;
use crate::scene::Scene;
use crate::{CookError, CookOptions, CookOutput, FitOptions, Progress, Report};

/// The bytes of clips go about as their error to this power.
const BYTES_POWER: f32 = -0.6;

/// Cooks `owner`, and each of `others` to play its clips without storing them. The results are in
/// that order. A game joins them with `Model::with_clips_of`.
///
/// Bones are matched by name, and each model keeps its own bone lengths. The clips are stored as
/// tracks, and keep their error on every mesh. `options` apply to each model, and those that choose
/// clips to the owner alone.
///
/// # Errors
/// As [`cook`](crate::cook), and if a model's bones are not the owner's.
#[doc(alias("clips_of", "shared_animation"))]
pub fn cook_sharing_clips(
    owner: impl AsRef<Path>,
    others: &[impl AsRef<Path>],
    options: &CookOptions,
    watch: impl Fn(Progress) + Sync,
) -> Result<Vec<CookOutput>, CookError> {
    let paths = Vec::from_iter(
        [owner.as_ref()]
            .into_iter()
            .chain(others.iter().map(AsRef::as_ref)),
    );
    watch(Progress::begin("reading"));
    let models = read(&paths, options)?;
    let blame = |(index, error): (usize, FitError)| CookError::fit(paths[index])(error);

    watch(Progress::begin("fitting the meshes"));
    let trials = Vec::from_iter(models.iter().map(|model| (&model.prepared, &options.fit)));
    let mut meshes = Vec::new();
    for (index, rig) in SharedRig::settle(&trials)
        .map_err(blame)?
        .into_iter()
        .enumerate()
    {
        let mesh = FittedMesh::fit(
            &models[index].prepared,
            &rig.apply(&options.fit),
            Hierarchy::Source,
            &watch,
        );
        meshes.push(mesh.map_err(|error| blame((index, error)))?);
    }
    watch(Progress::begin("fitting clips"));
    let (goal, clips) =
        fit_clips(&models, &meshes, &options.fit).map_err(|error| blame((0, error)))?;

    watch(Progress::begin("measuring"));
    let each = models.into_iter().zip(meshes).zip(clips).enumerate();
    each.map(|(index, ((model, mesh), clips))| {
        finish(model, mesh, (goal, clips), &options.fit).map_err(|error| blame((index, error)))
    })
    .collect()
}

fn read(paths: &[&Path], options: &CookOptions) -> Result<Vec<LoadedModel>, CookError> {
    let owners_fault = || CookError::fit(paths[0]);
    options
        .fit
        .check()
        .and_then(|()| check_sharing(&options.fit))
        .map_err(owners_fault())?;
    let wanted = options_of_each(paths, options.for_import())?;
    let mut all = vec![import::import(paths[0], &wanted[0]).map_err(CookError::import)?];
    for (path, mut wanted) in paths.iter().zip(wanted).skip(1) {
        wanted.without_clips();
        let mut own = import::import(path, &wanted).map_err(CookError::import)?;
        let owners_name = paths[0].display().to_string();
        borrow_clips(&mut own, (&owners_name, &all[0]), 1.0).map_err(CookError::fit(path))?;
        all.push(own);
    }
    let prepare = |(imported, path): (Imported, &&Path)| {
        let mut warnings = Warnings(imported.warnings);
        let prepared = PreparedScene::new(imported.scene, &options.fit, &mut warnings);
        Ok(LoadedModel {
            prepared: prepared.map_err(CookError::fit(path))?,
            warnings,
            files_read: imported.files_read,
        })
    };
    all.into_iter().zip(paths).map(prepare).collect()
}

/// The same options for each model, except that it drops only the meshes that it has.
fn options_of_each(
    paths: &[&Path],
    options: ImportOptions,
) -> Result<Vec<ImportOptions>, CookError> {
    let mut each = vec![options.clone(); paths.len()];
    if options.drop_meshes.is_empty() {
        return Ok(each);
    }
    let mut whole = options.clone();
    whole.without_clips();
    whole.drop_meshes.clear();
    for (path, own) in paths.iter().zip(&mut each) {
        let scene = import::import(path, &whole)
            .map_err(CookError::import)?
            .scene;
        own.drop_meshes
            .retain(|name| import::names_a_mesh(&scene, name));
    }
    // A name that no model has is left for the owner to refuse.
    for name in options.drop_meshes {
        if !each.iter().any(|own| own.drop_meshes.contains(&name)) {
            each[0].drop_meshes.push(name);
        }
    }
    Ok(each)
}

/// Refuses options under which clips cannot be shared.
pub(crate) fn check_sharing(options: &FitOptions) -> Result<(), FitError> {
    let fault = match options {
        FitOptions { plain: true, .. } => "a --plain file cannot share clips",
        FitOptions {
            anim: Some(AnimKind::Palette),
            ..
        } => "shared clips are stored as tracks, so --anim palette cannot be given",
        _ => return Ok(()),
    };
    Err(FitError::Usage(fault.into()))
}

/// Moves a model that was read without clips onto the rig and clips of `owner`.
pub(crate) fn borrow_clips(
    model: &mut Imported,
    (name, owner): (&str, &Imported),
    scale: f32,
) -> Result<(), FitError> {
    if owner.scene.clips.is_empty() {
        return Err(FitError::Unfit(format!("{name} has no clips to share")));
    }
    import::onto_rig_of(&mut model.scene, &owner.scene, scale).map_err(|fault| {
        FitError::Unfit(format!("the rig of {name} does not match, since {fault}"))
    })?;
    let is_lost = |own: &&String| {
        !owner
            .details
            .clips
            .iter()
            .any(|clip| clip.name.eq_ignore_ascii_case(own))
    };
    let lost = list(
        model
            .details
            .clips
            .iter()
            .map(|clip| &clip.name)
            .filter(is_lost),
    );
    if !lost.is_empty() {
        model.warnings.push(format!(
            "it plays the clips of {name}, which lacks these of its own: {lost}"
        ));
    }
    if moves_meshes(&owner.scene) {
        model.warnings.push(format!(
            "the clips of {name} hide or morph its meshes, and not those of this model"
        ));
    }
    Ok(())
}

fn moves_meshes(scene: &Scene) -> bool {
    let mut tracks = scene.clips.iter().flat_map(|clip| &clip.meshes);
    tracks.any(|track| {
        let mut weights = track.morph_weights.iter().flat_map(|channel| &channel.0);
        track.visible.0.contains(&false) || weights.any(|&weight| weight != 0.0)
    })
}

/// Each model's clips, at the least error at which the owner meets the byte budget.
fn fit_clips(
    models: &[LoadedModel],
    meshes: &[FittedMesh],
    options: &FitOptions,
) -> Result<(ClipGoal, Vec<Vec<FittedClip>>), FitError> {
    let sharers = models.iter().zip(meshes).map(|(model, mesh)| Sharer {
        prepared: &model.prepared,
        mesh,
    });
    let (shared, owner) = (SharedClips::new(sharers.collect()), &models[0].prepared);
    let mut goal = ClipGoal {
        kind: AnimKind::Tracks,
        error: options.anim_error.unwrap_or(DEFAULT_ANIM_ERROR),
        plain: false,
    };
    loop {
        let all = (0..owner.scene.clips.len()).into_par_iter().with_max_len(1);
        let mut of_models: Vec<Vec<FittedClip>> = models.iter().map(|_| Vec::new()).collect();
        for clip in all.map(|clip| shared.fit(clip, goal)).collect::<Vec<_>>() {
            (of_models.iter_mut().zip(clip?)).for_each(|(own, fitted)| own.push(fitted));
        }
        let clips = of_models[0]
            .iter()
            .map(|fitted| fitted.clip.clone())
            .collect();
        let sizes = encode(
            &meshes[0].with_clips(owner, goal.kind, clips),
            &options.encoding(),
        )?
        .sizes;
        let Some(over) = sizes.resident.checked_sub(options.max_bytes + 1) else {
            return Ok((goal, of_models));
        };
        if options.anim_error.is_some() || goal.error >= WORST_ERROR || over >= sizes.animation {
            return Err(FitError::OverBudget(format!(
                "with the shared clips it needs {} bytes; allow them with --max-bytes, or use fewer --clips or --max-vertices",
                sizes.resident
            )));
        }
        let share = 1.0 - over as f32 / sizes.animation as f32;
        goal.error = (goal.error * 1.05 * share.powf(BYTES_POWER.recip())).min(WORST_ERROR);
    }
}

fn finish(
    model: LoadedModel,
    mesh: FittedMesh,
    (goal, clips): (ClipGoal, Vec<FittedClip>),
    options: &FitOptions,
) -> Result<CookOutput, FitError> {
    let (prepared, mut warnings) = (&model.prepared, model.warnings);
    warnings.0.extend_from_slice(&mesh.warnings.0);
    let over = clips.iter().filter(|fitted| fitted.error > goal.error);
    let over = list(over.map(|fitted| format!("{} ({:.2}%)", fitted.clip.name, fitted.error)));
    match options.anim_error {
        Some(error) if !over.is_empty() => {
            return Err(FitError::OverBudget(format!(
                "--anim-error {error} cannot be kept by shared tracks; it is exceeded by {over}"
            )));
        }
        None if !over.is_empty() => warnings.add(format!(
            "shared tracks cannot keep these clips within {:.2}%: {over}",
            goal.error
        )),
        None if goal.error > DEFAULT_ANIM_ERROR => warnings.add(format!(
            "to fit {} bytes, the shared clips have {:.2}% of error; --clips chooses among them",
            options.max_bytes, goal.error
        )),
        _ => {}
    }
    let cooked = mesh.with_clips(
        prepared,
        goal.kind,
        clips.iter().map(|fitted| fitted.clip.clone()).collect(),
    );
    let mut fit = Fit {
        encoded: encode(&cooked, &options.encoding())?,
        mesh,
        goal,
        clips,
    };
    let mut report = Report::new(prepared, &fit, options, warnings)?;
    if cooked
        .sharing
        .as_ref()
        .is_some_and(|sharing| sharing.borrows)
    {
        fit.encoded = without_shared_keys(&cooked, &fit.encoded.bytes, &options.encoding())?;
        report.bytes = fit.encoded.sizes;
    }
    if report.bytes.resident > options.max_bytes {
        let needed = report.bytes.resident;
        return Err(FitError::OverBudget(format!(
            "it needs {needed} bytes; allow them with --max-bytes, or use fewer --max-vertices"
        )));
    }
    Ok(CookOutput {
        bytes: fit.encoded.bytes,
        report,
        files_read: model.files_read,
    })
}
