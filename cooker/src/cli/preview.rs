//! `hmd8 preview`.

use std::path::{Path, PathBuf};

use super::progress::Bar;
use super::{Failure, is_blob, is_pack, load, named_after, output, read, tell, warn};
use crate::cook::LoadedModel;
use crate::explain::with_uploaded_level;
use crate::message::{not_found_in, printable};
use crate::preview::{Preview, PreviewOptions, Vram};
use crate::{CookError, CookOptions, cook_with_progress};

const EXAMPLES: &str = "\
The options of `cook` apply when FILE is a source, and to the SOURCE of --compare, which needs
those that changed the blob's size, facing or bodies.

Examples:
  hmd8 preview guard.hmd8 -o guard.png
  hmd8 preview guard.hmd8 -o walk.gif --clip walk --angle 90
  hmd8 preview guard.hmd8 -o error.png --compare guard.mdl
  hmd8 preview hero.glb --max-vertices 300
  hmd8 preview gman.mdl --flexes mouth,blink --view face
  hmd8 preview v_pistol.mdl --view-model 90 --view first-person
  hmd8 preview castle.pack --model guard";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A blob, a pack, or a source to cook first
    file: PathBuf,

    /// A .png contact sheet or an animated .gif [default: FILE's name with .png, in the current
    /// folder, unless that exists]
    #[arg(short, long, value_name = "OUT.png|OUT.gif")]
    output: Option<PathBuf>,

    /// Show this source beside the result, with a map of the distance between them
    #[arg(long, value_name = "SOURCE")]
    compare: Option<PathBuf>,

    /// Which of a pack's models to show [default: its first]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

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

/// Loads a pack as a game would, and calls `draw` with the model that `--model` names.
fn with_packed_model(
    pack: &[u8],
    args: &Args,
    draw: impl FnOnce(&hmd8::Model, Option<Vram>) -> Result<Vec<u8>, Failure>,
) -> Result<Vec<u8>, Failure> {
    if args.compare.is_some() {
        return Err(Failure::usage(format_args!(
            "--compare needs a blob, and not a pack"
        )));
    }
    let vram = std::cell::RefCell::new(Vram::new());
    let upload = |rect, pixels: &[u8]| vram.borrow_mut().upload(rect, pixels);
    let drawn = with_uploaded_level(pack, upload, |pool, level| {
        let models = Vec::from_iter(pool.models(level));
        let names = models.iter().map(|&(_, name)| name);
        let wanted = args
            .model
            .as_deref()
            .or(names.clone().next())
            .unwrap_or_default();
        let Some(id) = pool.find_model(level, wanted) else {
            let message = not_found_in("the pack", "model", wanted, names);
            return Ok(Err(Failure::at(&args.file, message)));
        };
        if args.model.is_none() && models.len() > 1 {
            let all = Vec::from_iter(names).join(", ");
            warn(&[printable(&format!(
                "this shows {wanted}; --model chooses among {all}"
            ))]);
        }
        Ok(draw(
            &pool.model(level, id)?,
            Some(vram.replace(Vram::new())),
        ))
    });
    drawn.map_err(|error| Failure::at(&args.file, error))?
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

    let is_pack = is_pack(&args.file)?;
    if args.model.is_some() && !is_pack {
        return Err(Failure::usage(format_args!("--model is for a pack")));
    }
    let blob = if is_pack || is_blob(&args.file)? {
        // `--view-model` also gives the field of view.
        let mut unused = args.cook.clone();
        unused.fit.view_model = None;
        if args.compare.is_none() && unused != CookOptions::default() {
            warn(&["this is cooked already, so the options of `cook` are not used; give its source instead".into()]);
        }
        read(&args.file)?
    } else {
        let bar = Bar::new();
        let cooked =
            cook_with_progress(&args.file, &args.cook, move |progress| bar.show(progress))?;
        warn(&cooked.report.warnings);
        inputs.extend(cooked.files_read);
        cooked.bytes
    };
    let mut options = args.preview.clone();
    options.fov = (options.fov).or(args.cook.fit.view_model.map(|degrees| degrees as u8));
    let mut draw = |model: &hmd8::Model, vram: Option<Vram>| {
        let source = (args.compare.as_ref())
            .map(|path| read_source(path, &args.cook, model))
            .transpose()?;
        inputs.extend(source.iter().flat_map(|source| source.files_read.clone()));
        let prepared = source.as_ref().map(|source| &source.prepared);
        Preview::new(model, vram, prepared, &options)
            .and_then(|preview| match is("gif") {
                true => preview.animation(),
                false => preview.contact_sheet(),
            })
            .map_err(|error| Failure::at(&args.file, error))
    };
    let picture = match is_pack {
        true => with_packed_model(&blob, args, draw)?,
        false => {
            let model = load(&blob, &args.file)?;
            if model.lacks_shared_clips() {
                warn(&["its clips are in another blob, so it stands still; `hmd8 view` plays the two together".into()]);
            }
            draw(&model, None)?
        }
    };
    output::write_all(&[(path.clone(), picture)], &inputs)?;
    tell(printable(&path.to_string_lossy()));
    Ok(())
}
