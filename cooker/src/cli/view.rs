//! `hmd8 view`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;
use hmd8_devkit::emulator::RunOptions;
use hmd8_devkit::viewer::{self, Content};
use hmd8_devkit::{Sources, paths};

use super::game::{print_line, temporary_folder};
use super::progress::Bar;
use super::{Failure, cook, is_blob, is_pack, load, read, tell, warn};
use crate::message::printable;
use crate::{PoolOptions, cook_pool};

const EXAMPLES: &str = "\
Examples:
  hmd8 view guard.mdl hero.glb -- --max-vertices 500
  hmd8 view game.toml --emulator duckstation
  hmd8 view guard.hmd8 --frames 90 --screenshot guard.png

In the viewer, hold Select and press Triangle (Tab and S) for the controls.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Anything that `hmd8 cook` reads, cooked .hmd8 files, and at most one .toml manifest
    /// [default: our samples]
    #[arg(value_name = "MODEL|MANIFEST")]
    inputs: Vec<PathBuf>,

    /// Keep the result in this folder: viewer.exe, and for a manifest viewer.cue and viewer.bin
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    #[command(flatten)]
    options: RunOptions,

    /// Options for `hmd8 cook`, as in `-- --clips walk`
    #[arg(last = true, value_name = "COOK OPTIONS")]
    cook: Vec<OsString>,
}

#[derive(Parser)]
#[command(name = "hmd8 cook", no_binary_name = true)]
struct CookLine {
    #[command(flatten)]
    args: cook::Args,
}

pub fn run(args: &Args, sources: &Sources) -> Result<(), Failure> {
    let emulator = args.options.emulator()?;
    let scratch = temporary_folder()?;
    let inputs = match args.inputs.is_empty() {
        true => samples(scratch.path()).map_err(|error| Failure::at(scratch.path(), error))?,
        false => args.inputs.clone(),
    };
    let (manifests, models): (Vec<_>, Vec<_>) =
        (inputs.iter()).partition(|path| paths::has_extension(path, "toml"));
    if manifests.len() > 1 {
        return Err(Failure::usage("give only one manifest"));
    }

    let (mut content, mut has_cooked) = (Content::default(), false);
    for model in models {
        let name = model.file_stem().unwrap_or_default().to_string_lossy();
        let blob = if is_pack(model)? {
            return Err(Failure::at(model, "this is a pack; view its manifest"));
        } else if is_blob(model)? {
            read(model)?
        } else {
            has_cooked = true;
            cook_model(model, &args.cook, scratch.path())?
        };
        load(&blob, model)?;
        content.models.push((name.into_owned(), blob));
    }
    if !has_cooked && !args.cook.is_empty() {
        warn(&["the options after -- are not used, since no single model is cooked".into()]);
    }
    if let Some(manifest) = manifests.first() {
        cook_levels(manifest, &mut content)?;
    }

    let folder = args.output.as_deref().unwrap_or(scratch.path());
    let program = viewer::attach(&viewer::cached(sources)?, &content, folder)?;
    if args.output.is_some() {
        tell(format_args!("The program is {}", program.path().display()));
    }
    let picture = args.output.clone().unwrap_or_default().join("viewer.png");
    Ok(emulator.run(&program, &picture, &print_line)?)
}

fn samples(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    Ok(vec![
        hmd8_samples::fox::write(folder)?,
        hmd8_samples::plant::write(&folder.join("plant"))?,
        hmd8_samples::campaign::write(folder)?,
    ])
}

fn cook_model(model: &Path, options: &[OsString], folder: &Path) -> Result<Vec<u8>, Failure> {
    let blob = folder
        .join(model.file_name().unwrap_or("model".as_ref()))
        .with_extension("hmd8");
    let files = [
        "-o".as_ref(),
        blob.as_os_str(),
        "--".as_ref(),
        model.as_os_str(),
    ];
    let line = CookLine::try_parse_from(options.iter().map(OsString::as_os_str).chain(files));
    let line = line.map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default();
        Failure::usage(format_args!(
            "after --: {}",
            cause.trim_start_matches("error: ")
        ))
    })?;
    cook::run(&line.args)?;
    read(&blob)
}

fn cook_levels(manifest: &Path, content: &mut Content) -> Result<(), Failure> {
    let options = PoolOptions {
        cache: Some(paths::cache()?.join("pool")),
        ..PoolOptions::default()
    };
    let bar = Bar::new();
    let cooked = cook_pool(manifest, &options, |progress| bar.show(progress));
    drop(bar);
    let cooked = cooked?;
    warn(&cooked.report.warnings);
    (cooked.report.to_string().lines()).for_each(|line| tell(printable(line)));

    content.pool_bytes = cooked.report.budget;
    content.levels = (cooked
        .packs
        .into_iter()
        .map(|pack| (pack.level, pack.bytes)))
    .collect();
    content.plan_route(
        cooked
            .report
            .transitions
            .iter()
            .map(|step| (&*step.from, &*step.to)),
    );
    Ok(())
}
