//! Reads model files into a [`Scene`]. Nothing here knows of the PlayStation.

mod check;
mod context;
mod details;
mod error;
mod files;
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
#[cfg(test)]
pub(crate) mod tests;

mod texture;
mod tidy;

use std::path::{Path, PathBuf};

pub use details::{ClipSummary, Details, Format};
pub use error::{ImportError, ImportErrorKind};
pub use options::{BlendValue, ImportOptions, Part};

pub use select::matching as matching_clips;

use crate::scene::Scene;
use context::Context;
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
    let mut context = Context::new(path, options);
    let (scene, details) =
        read(path, &mut context).map_err(|error| error.noting(context.files.complaint()))?;
    let (warnings, files_read) = context.finish();
    Ok(Imported {
        scene,
        warnings,
        files_read,
        details,
    })
}

fn read(path: &Path, context: &mut Context) -> Result<(Scene, Details)> {
    let options = context.options;
    let input = open(path, context)?;
    let format = Format::detect(&input.bytes).ok_or_else(|| unknown_format(&input))?;
    for option in options.unused_by(format) {
        context.warn(format!("{option} does nothing for a {format} file"));
    }
    let (mut scene, details) = match format {
        Format::Source => source::import(input, context)?,
        Format::GoldSrc => goldsrc::import(&input, context)?,
        Format::Scn => scn::import(&input, context)?,
        Format::Gltf => gltf::import(input, context)?,
    };
    for material in &mut scene.materials {
        material.two_sided &= !options.one_sided;
    }
    scene.jaw = jaw::choose(&scene, options, path)?;
    check::scene(&mut scene, context, path)?;
    for (patterns, looping) in [(&options.looping, true), (&options.once, false)] {
        for index in select::matching(&details.clips, patterns, path)? {
            let named = scene
                .clips
                .iter_mut()
                .filter(|clip| clip.name == details.clips[index].name);
            named.for_each(|clip| clip.looping = looping);
        }
    }
    Ok((scene, details))
}

fn open(path: &Path, context: &mut Context) -> Result<Input> {
    let games = &context.options.game_dirs;
    for game in games {
        context.files.check_game(game)?;
    }
    let in_game = (path.is_relative() && !path.exists())
        .then(|| context.files.find_in_games(games, &path.to_string_lossy()));
    context.load(in_game.flatten().as_deref().unwrap_or(path))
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
        bytes if bytes.starts_with(b"Kaydara FBX") => format!("FBX cannot be read; {EXPORT}"),
        bytes if bytes.starts_with(b"BLENDER") => format!("a .blend file cannot be read; {EXPORT}"),
        _ => format!(
            "not a Source or GoldSrc .mdl, an S4 League .scn or a glTF file; if it is a model, {EXPORT}"
        ),
    };
    input.error(ImportErrorKind::Unsupported, hint)
}
