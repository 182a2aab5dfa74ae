//! `hmd8 pool`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use hmd8_devkit::disc;

use super::cargo::{includable, tell_cargo};
use super::depfile::CArgs;
use super::progress::Bar;
use super::{Failure, json, output, tell, warn};
use crate::message::{list, printable};
use crate::{PoolOptions, PoolOutput, constants, cook_pool};

const EXAMPLES: &str = r#"Examples:
  hmd8 pool game.toml -o packs
  hmd8 pool game.toml -o packs --report pool.json --vram-pictures

A manifest:
  budget = 223744
  [models.guard]
  source = "models/guard.mdl"
  [levels.lab]
  models = { guard = { clips = ["idle", "walk"] } }
  next = ["yard"]
  [levels.yard]
  models = { guard = { clips = ["idle", "run"] } }"#;

const EXTENSION: &str = "pack";
const CACHE: &str = ".hmd8-cache";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The game's models and levels, in TOML
    manifest: PathBuf,

    /// The folder to write LEVEL.pack into, for each level
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Also write each level's, transition's and model's figures as JSON
    #[arg(long, value_name = "OUT.json")]
    report: Option<PathBuf>,

    /// Also draw each level's VRAM, as LEVEL.png beside its pack
    #[arg(long)]
    vram_pictures: bool,

    /// Also write Rust source with the packs, and constants for the models and their clips
    #[arg(long, value_name = "OUT.rs")]
    rust: Option<PathBuf>,

    #[command(flatten)]
    c: CArgs,

    /// For a build.rs: tell Cargo the files that were read, and the warnings
    #[arg(long)]
    cargo: bool,

    /// The folder that keeps results for later runs [default: .hmd8-cache beside the manifest]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    /// Neither read nor write a cache
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,

    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    // Found now, a bad path does not cost the wait.
    if args.output.is_file() {
        return Err(Failure::at(&args.output, "this is a file; name a folder"));
    }
    let is_outside = |path: &&PathBuf| path.parent() != Some(&args.output);
    let others = args
        .report
        .iter()
        .chain(&args.rust)
        .chain(args.c.paths())
        .filter(is_outside);
    output::check(others, std::slice::from_ref(&args.manifest))?;

    let cache = (args.cache.clone()).unwrap_or_else(|| args.manifest.with_file_name(CACHE));
    let options = PoolOptions {
        cache: (!args.no_cache).then_some(cache),
        vram_pictures: args.vram_pictures,
    };
    let bar = (!args.quiet).then(Bar::new);
    let cooked = cook_pool(&args.manifest, &options, |progress| {
        bar.iter().for_each(|bar| bar.show(progress));
    });
    drop(bar);
    let mut cooked = cooked?;
    cooked.report.warnings.extend(strays(&args.output, &cooked));
    cooked.report.warnings.extend(clash_on_disc(&cooked));
    warn(&cooked.report.warnings);

    let path = |level: &str, extension: &str| args.output.join(format!("{level}.{extension}"));
    let mut files = Vec::new();
    if let Some(rust) = &args.rust {
        let paths = cooked
            .packs
            .iter()
            .map(|pack| includable(&path(&pack.level, EXTENSION)));
        let source = constants::rust::campaign(&cooked, &paths.collect::<Result<Vec<_>, _>>()?);
        files.push((rust.clone(), source.into_bytes()));
    }
    if let Some(header) = &args.c.header {
        let source = constants::c::campaign(&cooked, header);
        files.push((header.clone(), source.into_bytes()));
    }
    let packs = Vec::from_iter(cooked.packs.iter().map(|pack| path(&pack.level, EXTENSION)));
    files.extend(args.c.depfile(&packs, &cooked.files_read));
    if let Some(report) = &args.report {
        files.push((report.clone(), (json(&cooked.report) + "\n").into_bytes()));
    }
    for pack in cooked.packs {
        files.extend(
            pack.vram_picture
                .map(|picture| (path(&pack.level, "png"), picture)),
        );
        files.push((path(&pack.level, EXTENSION), pack.bytes));
    }
    if args.cargo {
        tell_cargo(&cooked.files_read, &cooked.report.warnings)?;
    }
    output::write_all_creating(Some(&args.output), &files, &cooked.files_read)?;
    if !args.quiet {
        let lines: Vec<_> = cooked.report.to_string().lines().map(printable).collect();
        tell(lines.join("\n"));
    }
    Ok(())
}

/// A warning about packs in the folder that this manifest did not make.
fn strays(folder: &Path, cooked: &PoolOutput) -> Option<String> {
    let levels: HashSet<&str> = cooked.packs.iter().map(|pack| &*pack.level).collect();
    let names = folder
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| entry.file_name());
    let mut strays: Vec<String> = names
        .map(|name| name.to_string_lossy().into_owned())
        .collect();
    strays.retain(|name| {
        let level = name
            .rsplit_once('.')
            .filter(|&(_, extension)| extension == EXTENSION);
        level.is_some_and(|(level, _)| !levels.contains(level))
    });
    strays.sort();
    let line = format!(
        "these packs in {} are of no level; delete them, or a disc made from that folder will hold them too: {}",
        folder.display(),
        list(&strays)
    );
    (!strays.is_empty()).then(|| printable(&line))
}

/// A warning about two levels whose packs could not both go on a disc.
fn clash_on_disc(cooked: &PoolOutput) -> Option<String> {
    let mut levels = HashMap::new();
    cooked.packs.iter().find_map(|pack| {
        let name = disc::name_on_disc(&format!("{}.{EXTENSION}", pack.level));
        let other = levels.insert(name.clone(), &pack.level)?;
        Some(format!(
            "the packs of {other} and {} would both be {name} on a disc; make their first eight characters differ",
            pack.level
        ))
    })
}
