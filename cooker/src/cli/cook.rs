//! `hmd8 cook`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::cargo::{includable, tell_cargo};
use super::depfile::CArgs;
use super::progress::Bar;
use super::{Failure, is_blob, json, load, named_after, output, tell, tim, warn};
use crate::message::printable;
use crate::{
    CookOptions, CookOutput, constants, cook_sharing_clips, cook_split, cook_with_progress,
};

const EXAMPLES: &str = "\
Examples:
  hmd8 cook models/guard.mdl -o guard.hmd8 --clips 'idle,walk*'
  hmd8 cook hero.glb --max-vertices 400 --max-bytes 40000 --max-vram 16384
  hmd8 cook boss.mdl --anim tracks --anim-error 0.5 --report boss.json
  hmd8 cook guard.mdl --bodies default,gun=0,gun=2 --skins 0
  hmd8 cook soldier.glb --max-vertices 450 --lod-count 3
  hmd8 cook knight.glb --share-clips mage.glb,rogue.glb";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model: .glb, .gltf, .vrm, .fbx, .obj, .mdl or .scn
    input: PathBuf,

    /// The blob to write [default: the input's name with .hmd8, in the current folder]
    #[arg(short, long, value_name = "OUT.hmd8")]
    output: Option<PathBuf>,

    /// Also write the counts, bytes, errors and warnings as JSON
    #[arg(long, value_name = "OUT.json")]
    report: Option<PathBuf>,

    /// Also write each texture into this folder as a TIM file
    #[arg(long, value_name = "DIR")]
    tim: Option<PathBuf>,

    /// Cut the model into OUT.0.hmd8, OUT.1.hmd8 and so on instead of simplifying it
    #[arg(long, conflicts_with = "header")]
    split: bool,

    /// Also cook these models to play the input's clips, which only its blob then stores. Each blob
    /// is named after its source, beside the input's
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        conflicts_with = "split"
    )]
    share_clips: Vec<PathBuf>,

    /// Also write Rust source with the blob and constants for its clips, bones, attachments and events
    #[arg(long, value_name = "OUT.rs", conflicts_with = "split")]
    rust: Option<PathBuf>,

    #[command(flatten)]
    c: CArgs,

    /// For a build.rs: tell Cargo the files that were read, and the warnings
    #[arg(long)]
    cargo: bool,

    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    options: CookOptions,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let path = args
        .output
        .clone()
        .unwrap_or_else(|| named_after(&args.input, "hmd8"));
    if args.split && is_blob(&args.input)? {
        return Err(Failure::at(
            &args.input,
            "this is already cooked and cannot be split; split its source",
        ));
    }
    let beside =
        |path: &Path, source: &Path, extension| path.with_file_name(named_after(source, extension));
    let sharers = Vec::from_iter(
        args.share_clips
            .iter()
            .map(|source| beside(&path, source, "hmd8")),
    );
    // Found now, a bad path does not cost the wait.
    output::check(
        [&path]
            .into_iter()
            .chain(&sharers)
            .chain(&args.report)
            .chain(&args.rust)
            .chain(args.c.paths()),
        std::slice::from_ref(&args.input),
    )?;

    let bar = (!args.quiet).then(Bar::new);
    let watch = |progress| bar.iter().for_each(|bar| bar.show(progress));
    let cooked = if args.split {
        cook_split(&args.input, &args.options, watch)
    } else if !sharers.is_empty() {
        cook_sharing_clips(&args.input, &args.share_clips, &args.options, watch)
    } else {
        cook_with_progress(&args.input, &args.options, watch).map(|whole| vec![whole])
    };
    drop(bar);
    let cooked = cooked?;
    let mut told = HashSet::new();
    let named = |(index, piece): (usize, &CookOutput)| {
        let source = index
            .checked_sub(1)
            .and_then(|index| args.share_clips.get(index));
        let name = source.map_or(String::new(), |source| {
            printable(&format!("{}: ", source.display()))
        });
        Vec::from_iter(
            piece
                .report
                .warnings
                .iter()
                .map(|line| format!("{name}{line}")),
        )
    };
    let warnings = cooked.iter().enumerate().flat_map(named);
    let warnings = Vec::from_iter(warnings.filter(|line| told.insert(line.clone())));
    let files_read = Vec::from_iter(BTreeSet::from_iter(
        cooked.iter().flat_map(|piece| piece.files_read.clone()),
    ));
    warn(&warnings);

    let numbered = |index| {
        if args.split {
            path.with_extension(format!("{index}.hmd8"))
        } else {
            [&path]
                .into_iter()
                .chain(&sharers)
                .nth(index)
                .unwrap_or(&path)
                .clone()
        }
    };
    let mut files = Vec::new();
    for (index, piece) in cooked.iter().enumerate() {
        if let Some(folder) = &args.tim {
            files.extend(tims(&piece.bytes, &numbered(index), folder)?);
        }
        files.push((numbered(index), piece.bytes.clone()));
    }
    let reports: Vec<_> = cooked.iter().map(|piece| &piece.report).collect();
    if let Some(path) = &args.report {
        let text = if args.split || !sharers.is_empty() {
            json(&reports)
        } else {
            json(&reports[0])
        };
        files.push((path.clone(), (text + "\n").into_bytes()));
    }
    // Each blob's constants go in a file of their own.
    let each = |first: &PathBuf, extension| {
        let others = args
            .share_clips
            .iter()
            .map(|source| beside(first, source, extension));
        Vec::from_iter([first.clone()].into_iter().chain(others).zip(0..))
    };
    for (rust, index) in args.rust.iter().flat_map(|first| each(first, "rs")) {
        let blob = numbered(index);
        let source =
            constants::rust::blob(&load(&cooked[index].bytes, &blob)?, &includable(&blob)?);
        files.push((rust, source.into_bytes()));
    }
    for (header, index) in args.c.header.iter().flat_map(|first| each(first, "h")) {
        let source = constants::c::blob(&load(&cooked[index].bytes, &numbered(index))?, &header);
        files.push((header, source.into_bytes()));
    }
    let blobs = Vec::from_iter((0..cooked.len()).map(numbered));
    files.extend(args.c.depfile(&blobs, &files_read));
    if args.cargo {
        tell_cargo(&files_read, &warnings)?;
    }
    output::write_all_creating(args.tim.as_deref(), &files, &files_read)?;
    if args.split {
        remove_blobs((cooked.len()..).map(numbered))?;
    }
    for (index, report) in reports.iter().enumerate().filter(|_| !args.quiet) {
        tell(format_args!(
            "{}\n{report}",
            printable(&numbered(index).to_string_lossy())
        ));
    }
    Ok(())
}

/// Removes what an earlier cook into more parts left, up to the first path that is not a blob.
fn remove_blobs(paths: impl Iterator<Item = PathBuf>) -> Result<(), Failure> {
    paths
        .take_while(|path| path.is_file() && is_blob(path).unwrap_or(false))
        .try_for_each(|path| std::fs::remove_file(&path).map_err(|error| Failure::at(&path, error)))
}

/// Named after the blob and numbered, so that no name from the model becomes a path.
fn tims(blob: &[u8], blob_path: &Path, folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Failure> {
    let model = load(blob, blob_path)?;
    let path = |index: usize| folder.join(named_after(blob_path, &format!("{index}.tim")));
    Ok(model
        .textures()
        .enumerate()
        .map(|(index, image)| (path(index), tim::tim(&image)))
        .collect())
}
