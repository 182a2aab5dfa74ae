//! `hmd8 preview`.

use std::path::{Path, PathBuf};

use super::progress::Bar;
use super::{Failure, is_blob, load, named_after, output, read, tell, warn};
use crate::cook::LoadedModel;
use crate::message::printable;
use crate::preview::{Preview, PreviewOptions};
use crate::{CookError, CookOptions, cook_with_progress};

const EXAMPLES: &str = "\
The options of `cook` apply when FILE is a source, and to the SOURCE of --compare, which needs
those that changed the blob's size, facing or bodies.

Examples:
  hmd8 preview guard.hmd8 -o guard.png
  hmd8 preview guard.hmd8 -o walk.gif --clip walk --angle 90
  hmd8 preview guard.hmd8 -o error.png --compare guard.mdl
  hmd8 preview hero.glb --max-vertices 300";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A blob, or a source to cook first
    file: PathBuf,

    /// A .png contact sheet or an animated .gif [default: FILE's name with .png, in the current
    /// folder, unless that exists]
    #[arg(short, long, value_name = "OUT.png|OUT.gif")]
    output: Option<PathBuf>,

    /// Show this source beside the result, with a map of the distance between them
    #[arg(long, value_name = "SOURCE")]
    compare: Option<PathBuf>,

    #[command(flatten)]
    preview: PreviewOptions,

    #[command(flatten)]
    cook: CookOptions,
}

/// A blob that was cooked with no clips has one of its own, `rest`, which its source lacks.
fn read_source(
    path: &Path,
    options: &CookOptions,
    blob: &hmd8::Model,
) -> Result<LoadedModel, CookError> {
    let source = LoadedModel::read(path, options)?;
    let is_rest = |name: &str| name == crate::fit::REST_CLIP;
    let stands_still =
        blob.clip_count() == 1 && blob.clip_name(hmd8::ClipId(0)).is_some_and(is_rest);
    if !stands_still
        || source
            .prepared
            .scene
            .clips
            .iter()
            .any(|clip| is_rest(&clip.name))
    {
        return Ok(source);
    }
    let mut options = options.clone();
    options.import.no_clips = true;
    LoadedModel::read(path, &options)
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let path = args
        .output
        .clone()
        .unwrap_or_else(|| named_after(&args.file, "png"));
    // A model's texture often has just that name.
    if args.output.is_none() && path.exists() {
        return Err(Failure::at(&path, "this exists; name the picture with -o"));
    }
    let is = |extension: &str| {
        path.extension()
            .is_some_and(|given| given.eq_ignore_ascii_case(extension))
    };
    if !is("png") && !is("gif") {
        return Err(Failure::usage(format_args!(
            "{} must end in .png or .gif",
            path.display()
        )));
    }
    let mut inputs = vec![args.file.clone()];
    output::check([&path], &inputs)?;

    let blob = if is_blob(&args.file)? {
        read(&args.file)?
    } else {
        let bar = Bar::new();
        let cooked =
            cook_with_progress(&args.file, &args.cook, move |progress| bar.show(progress))?;
        warn(&cooked.report.warnings);
        inputs.extend(cooked.files_read);
        cooked.bytes
    };
    let model = load(&blob, &args.file)?;
    let source = args
        .compare
        .as_ref()
        .map(|path| read_source(path, &args.cook, &model))
        .transpose()?;
    inputs.extend(source.iter().flat_map(|source| source.files_read.clone()));

    let prepared = source.as_ref().map(|source| &source.prepared);
    let picture = Preview::new(&model, prepared, &args.preview)
        .and_then(|preview| {
            if is("gif") {
                preview.animation()
            } else {
                preview.contact_sheet()
            }
        })
        .map_err(|error| Failure::at(&args.file, error))?;
    output::write_all(&[(path.clone(), picture)], &inputs)?;
    tell(printable(&path.to_string_lossy()));
    Ok(())
}
