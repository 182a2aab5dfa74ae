//! Reads model files into a [`Scene`]. Nothing here knows of the PlayStation.

mod anatomy;
mod blends;
mod catalogue;
mod check;
mod context;
mod details;
mod edit;
mod error;
mod fbx;
mod files;
mod flexes;
mod gltf;
mod goldsrc;
mod input;
mod jaw;
mod keyed;
mod limits;
mod options;
mod scn;
mod select;
mod source;
mod studio;
mod syntax;
#[cfg(test)]
pub(crate) mod tests;

mod texture;
mod tidy;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use details::{ClipSummary, Details, Format};
pub use edit::{names_a_mesh, onto_rig_of, rig_mismatch};
pub use error::{ImportError, ImportErrorKind};
pub use options::{BlendValue, ImportOptions, Part};

pub use select::matching as matching_clips;

use crate::message;
use crate::scene::{Clip, Scene};
use catalogue::{ClipFile, ClipSource};
use context::{Context, Purpose};
use error::Result;
use input::Input;

/// A model, and what was learnt in reading it.
#[derive(Clone, Debug)]
pub struct Imported {
    pub scene: Scene,
    /// One line each, safe to print.
    pub warnings: Vec<String>,
    /// Every file on disk that the scene depends on.
    pub files_read: Vec<PathBuf>,
    pub details: Details,
}

/// Reads the model at `path`, whose format is told by its content.
///
/// The path may lead into a VPK archive, or be one that a game folder holds.
pub fn import(path: &Path, options: &ImportOptions) -> Result<Imported> {
    import_for(Purpose::Model(Vec::new()), path, options)
}

/// As [`import`], but the file need have no mesh.
pub fn import_to_inspect(path: &Path, options: &ImportOptions) -> Result<Imported> {
    import_for(Purpose::Inspect(Vec::new()), path, options)
}

fn import_for(purpose: Purpose, path: &Path, options: &ImportOptions) -> Result<Imported> {
    let mut context = Context::new(path, options, purpose);
    let (scene, details) =
        read_model(path, &mut context).map_err(|error| error.noting(context.files.complaint()))?;
    let (warnings, files_read) = context.finish();
    Ok(Imported {
        scene,
        warnings,
        files_read,
        details,
    })
}

fn read_model(path: &Path, context: &mut Context) -> Result<(Scene, Details)> {
    let options = context.options;
    let (input, format) = open(path, context)?;
    for option in options.unused_by(format) {
        context.warn(format!("{option} does nothing for a {format} file"));
    }
    if !matches!(format, Format::Source | Format::GoldSrc) {
        context
            .blends
            .choose(Vec::new(), &options.parameters, path)?;
    }
    let clip_files = list_clip_files(format, context)?;
    if let Purpose::Model(others) | Purpose::Inspect(others) = &mut context.purpose {
        others.clone_from(&clip_files);
    }

    let (mut scene, mut details) = read(input, format, context)?;
    if let Purpose::Model(_) = context.purpose {
        check::has_triangles(&scene, !details.clips.is_empty(), path)?;
    }
    let catalogue = std::mem::take(&mut context.catalogue);
    let mut stored = BTreeMap::new();
    let sources = |file: usize| {
        (catalogue.needed_from(file).into_iter()).map(move |index| ClipSource { file, index })
    };
    stored.extend(sources(0).zip(std::mem::take(&mut scene.clips)));
    for (file, ClipFile { path, .. }) in (1..).zip(&clip_files) {
        let wanted = catalogue.needed_from(file);
        let clips = borrow_clips(path, wanted.clone(), &scene, context)?;
        if clips.len() != wanted.len() {
            return Err(ImportError::new(
                ImportErrorKind::Unreadable,
                path,
                "it changed while it was being read",
            ));
        }
        stored.extend(sources(file).zip(clips));
    }

    edit::clips::assemble(&mut scene, &catalogue, stored, context, path)?;
    if format != Format::Source {
        details.note("morph targets", flexes::target_names(&scene).join(", "));
        flexes::from_targets(&mut scene, context, path)?;
    }
    edit::model(&mut scene, context, path)?;
    scene.jaw = jaw::choose(&scene, options, path)?;
    check::scene(&mut scene, context, path)?;
    details.clips = catalogue.summaries;
    Ok((scene, details))
}

fn read(input: Input, format: Format, context: &mut Context) -> Result<(Scene, Details)> {
    let path = input.path.clone();
    let (mut scene, details) = match format {
        Format::Source => source::import(input, context)?,
        Format::GoldSrc => goldsrc::import(&input, context)?,
        Format::Scn => scn::import(&input, context)?,
        Format::Gltf => gltf::import(input, context)?,
        Format::Fbx | Format::Obj => fbx::import(&input, format, context)?,
    };
    check::scene(&mut scene, context, &path)?;
    Ok((scene, details))
}

/// Lists the clips in the files of `--anims`, but for those that the model's importer joins itself.
fn list_clip_files(format: Format, context: &mut Context) -> Result<Vec<ClipFile>> {
    let options = context.options;
    let mut listed = Vec::new();
    for path in &options.anims {
        let own_options = clip_file_options(options);
        let mut own = Context::new(path, &own_options, Purpose::Clips(Vec::new()));
        let (input, own_format) = open(path, &mut own)?;
        if own_format == format && matches!(format, Format::Source | Format::Scn) {
            context.joined_files.push(path);
            continue;
        }
        let clips = read(input, own_format, &mut own)?.1.clips;
        if clips.is_empty() {
            context.warn(format!("{} holds no clips", path.display()));
        }
        context.absorb(own, path);
        listed.push(ClipFile {
            path: path.clone(),
            clips,
        });
    }
    Ok(listed)
}

/// Decodes some of another file's clips, and moves them onto the model's skeleton.
fn borrow_clips(
    path: &Path,
    wanted: Vec<usize>,
    model: &Scene,
    context: &mut Context,
) -> Result<Vec<Clip>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let options = clip_file_options(context.options);
    let mut own = Context::new(path, &options, Purpose::Clips(wanted));
    let (input, format) = open(path, &mut own)?;
    let (other, _) = read(input, format, &mut own)?;
    context.absorb(own, path);

    let no_match = || {
        let names = |scene: &Scene| {
            message::list(
                scene
                    .bones
                    .iter()
                    .map(|bone| &bone.name)
                    .filter(|name| !name.is_empty()),
            )
        };
        ImportError::bad_option(
            path,
            format!(
                "it moves no bone that the model has; it has {}, and the model has {}",
                names(&other),
                names(model)
            ),
        )
    };
    let mut retargeter = edit::Retargeter::new(&other, model).ok_or_else(no_match)?;
    let mut clips = Vec::new();
    for clip in &other.clips {
        context
            .poses
            .add(clip.frame_count * model.bones.len(), path)?;
        clips.push(retargeter.clip(clip));
    }
    if !retargeter.unmatched.is_empty() && !retargeter.has_moved {
        return Err(no_match());
    } else if !retargeter.unmatched.is_empty() {
        context.warn(format!(
            "{} moves bones that the model lacks: {}",
            path.display(),
            message::list(&retargeter.unmatched)
        ));
    }
    Ok(clips)
}

/// The options that still apply when a file is read only for its clips.
fn clip_file_options(options: &ImportOptions) -> ImportOptions {
    ImportOptions {
        game_dirs: options.game_dirs.clone(),
        sample_rate: options.sample_rate,
        ..ImportOptions::default()
    }
}

fn open(path: &Path, context: &mut Context) -> Result<(Input, Format)> {
    let games = &context.options.game_dirs;
    for game in games {
        context.files.check_game(game)?;
    }
    let in_game = (path.is_relative() && !path.exists())
        .then(|| context.files.find_in_games(games, &path.to_string_lossy()));
    let input = context.load(in_game.flatten().as_deref().unwrap_or(path))?;
    let format = Format::detect(&input.bytes, &input.path).ok_or_else(|| unknown_format(&input))?;
    Ok((input, format))
}

fn unknown_format(input: &Input) -> ImportError {
    const EXPORT: &str = "export it as glTF (.glb), which Blender can do";
    let hint = match input.bytes.as_slice() {
        [] => "the file is empty".to_owned(),
        [b'I', b'D', b'S', b'V', ..] | [b'I', b'D', b'A', b'G', ..] | [7, 0, 0, 0, ..] => {
            "this is one part of a Source model; give its .mdl instead".to_owned()
        }
        bytes if bytes.starts_with(b"HMD8") => "this is already a cooked model".to_owned(),
        bytes if bytes.starts_with(b"HMDP") => "this is a level's pack, not a model".to_owned(),
        bytes if bytes.starts_with(b"version https://git-lfs") => {
            "this is a Git LFS pointer; run `git lfs pull` to get the model".to_owned()
        }
        _ if input.path.extension().is_some_and(|end| end == "toml") => {
            "if this is a manifest, give it to `hmd8 pool`".to_owned()
        }
        [b'P', b'K', 3, 4, ..] => {
            "this is a ZIP archive; unpack it, and give the model inside".to_owned()
        }
        bytes if bytes.starts_with(b"BLENDER") => format!("a .blend file cannot be read; {EXPORT}"),
        _ => format!(
            "not a Source or GoldSrc .mdl, an S4 League .scn, or a glTF, FBX or OBJ file; if it is a model, {EXPORT}"
        ),
    };
    input.error(ImportErrorKind::Unsupported, hint)
}
