//! Reads one model of a manifest. Most of its keys are `cook`'s flags.

use std::path::PathBuf;

use clap::{ArgAction, Args};
use toml::{Table, Value};

use super::document::{BACKSLASH_HINT, Entry, Located, plainly};
use crate::fit::FEWEST_VERTICES;
use crate::{CookError, CookOptions};

/// The flags that name files.
const PATHS: [&str; 4] = ["game-dir", "anims", "rig", "part"];
/// A pack has no place for what these choose.
const BLOB_ONLY: [&str; 3] = ["plain", "wrap", "normals"];
/// Flags of `cook` that write several files, and what a manifest has in their place.
const REPLACED: [(&str, &str); 2] = [
    (
        "split",
        "a pool's model is one mesh, so raise max-vertices instead",
    ),
    (
        "share-clips",
        "give each of the other models clips-of instead",
    ),
];
/// In inches: a little beyond arm's length, where a person fills the screen.
const DEFAULT_VIEW_DISTANCE: f32 = 48.0;

pub struct ModelSpec {
    pub name: String,
    pub line: usize,
    /// As written. It and the paths in `options` start at the manifest's folder.
    pub source: PathBuf,
    pub options: CookOptions,
    /// The lines of `options.import.clips`.
    pub clips: Vec<Located<String>>,
    /// `options.fit.max_bytes`, if it was given.
    pub max_bytes: Option<usize>,
    pub weight: f32,
    pub min_vertices: usize,
    /// The nearest that the camera comes, in inches.
    pub view_distance: f32,
    /// The name of the model whose clips it plays.
    pub clips_of: Option<Located<String>>,
    /// The index of the model that stores those, at the end of any chain of `clips_of`.
    pub clips_owner: Option<usize>,
}

pub fn model(entry: &Entry, reader: &OptionReader) -> Result<ModelSpec, CookError> {
    const OWN_KEYS: [&str; 5] = [
        "source",
        "weight",
        "min-vertices",
        "view-distance",
        "clips-of",
    ];
    let entries = entry.table("{ source = \"models/guard.mdl\" }")?;
    let find = |name: &str| entries.iter().find(|entry| entry.name() == name);
    let is_cooks = |entry: &&Entry| !OWN_KEYS.contains(&&*entry.name());
    let options = reader.read(
        &entries.iter().filter(is_cooks).copied().collect::<Vec<_>>(),
        &OWN_KEYS,
    )?;

    let source = find("source")
        .ok_or_else(|| entry.error(format_args!("{} needs a source = \"FILE\"", entry.key)))?;
    let mut model = ModelSpec {
        name: entry.key.to_owned(),
        line: source.line,
        source: portable_path(&source.get::<String>()?, source)?.into(),
        clips: find("clips").map_or(Ok(Vec::new()), Entry::non_empty_list)?,
        max_bytes: find("max-bytes").map(|_| options.fit.max_bytes),
        options,
        weight: 1.0,
        min_vertices: 0,
        view_distance: DEFAULT_VIEW_DISTANCE,
        clips_of: None,
        clips_owner: None,
    };
    if let Some(entry) = find("clips-of") {
        let (value, line) = (entry.get()?, entry.line);
        model.clips_of = Some(Located { value, line });
    }
    if let Some(entry) = find("view-distance") {
        model.view_distance = entry.get()?;
        if !(0.0..=1e6).contains(&model.view_distance) {
            return Err(entry.error("view-distance must be from 0 to 1000000 inches"));
        }
    }
    if let Some(entry) = find("clips").filter(|_| model.options.import.no_clips) {
        return Err(entry.error("clips and no-clips contradict each other"));
    }
    if let Some(entry) = find("weight") {
        model.weight = entry.get()?;
        if !(0.001..=1000.0).contains(&model.weight) {
            return Err(entry.error("weight must be from 0.001 to 1000"));
        }
    }
    if let Some(entry) = find("min-vertices") {
        model.min_vertices = entry.get()?;
        let most = model.options.fit.max_vertices;
        if model.min_vertices < FEWEST_VERTICES {
            return Err(entry.error(format_args!(
                "min-vertices must be at least {FEWEST_VERTICES}"
            )));
        }
        if model.min_vertices > most {
            return Err(entry.error(format_args!("min-vertices is over max-vertices, {most}")));
        }
    }
    Ok(model)
}

/// Gathers cook's options, a key at a time.
pub struct OptionReader {
    /// Each flag, and whether it takes a list.
    flags: Vec<(String, bool)>,
}

impl OptionReader {
    pub fn new() -> Self {
        let command = CookOptions::augment_args(clap::Command::new("cook"));
        let flags = command.get_arguments().filter_map(|flag| {
            let is_list = matches!(flag.get_action(), ArgAction::Append);
            Some((flag.get_long()?.to_owned(), is_list))
        });
        Self {
            flags: flags.collect(),
        }
    }

    /// `own_keys` are those that a model has besides, for suggestions.
    fn read(&self, entries: &[Entry], own_keys: &[&str]) -> Result<CookOptions, CookError> {
        let mut table = Table::new();
        let mut options = CookOptions::default();
        for entry in entries {
            // The command takes either spelling too.
            let name = entry.name().replace("colors", "colours");
            if let Some((_, instead)) = REPLACED.iter().find(|(flag, _)| *flag == name) {
                return Err(entry.error(format_args!(
                    "{name} is for blobs, and not for a pool; {instead}"
                )));
            }
            let is_named = |(flag, is_list): &&(String, bool)| {
                name == *flag || (*is_list && name.strip_suffix('s') == Some(flag))
            };
            let Some((flag, is_list)) = self.flags.iter().find(is_named) else {
                let flags = self.flags.iter().map(|(flag, _)| flag.as_str());
                return Err(entry.unknown("a model", own_keys.iter().copied().chain(flags)));
            };
            if BLOB_ONLY.contains(&flag.as_str()) {
                return Err(entry.error(format_args!("{flag} is for blobs, and not for a pool")));
            }

            let mut values: Vec<Value> = match is_list {
                true => entry.list()?.into_iter().map(|item| item.value).collect(),
                false => vec![entry.get()?],
            };
            for value in values.iter_mut().filter(|_| PATHS.contains(&flag.as_str())) {
                if let Value::String(text) = value {
                    *text = portable_path(text, entry)?;
                }
            }
            let value = if *is_list {
                Value::Array(values)
            } else {
                values.remove(0)
            };
            if table.insert(flag.clone(), value).is_some() {
                return Err(entry.error(format_args!("{flag} is given twice")));
            }
            // Read again after each key, so that a fault gets the line of the key that made it.
            let fault = |message: &str| entry.error(format_args!("{}: {message}", entry.key));
            options = (table.clone().try_into())
                .map_err(|e: toml::de::Error| fault(&plainly(e.message())))?;
            (options.fit.check())
                .map_err(|error| entry.error(error.to_string().replace("--", "")))?;
        }
        Ok(options)
    }
}

/// With `/`, which every system takes.
fn portable_path(text: &str, entry: &Entry) -> Result<String, CookError> {
    // In double quotes TOML has made a tab of the `\t` in "models\table.mdl".
    if text.contains(char::is_control) {
        return Err(entry.error(format_args!(
            "{} has a backslash that TOML reads as an escape{BACKSLASH_HINT}",
            entry.key
        )));
    }
    Ok(text.replace('\\', "/"))
}
