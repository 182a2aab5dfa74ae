//! Reads a game's manifest: its models, its levels and its budgets.

mod area;
mod document;
mod model;
mod names;
mod sharing;

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use document::Located;
pub use model::ModelSpec;

use self::area::vram;
use self::document::{Document, Entry, error_at};
use self::model::{OptionReader, model};
use self::names::{Names, check_names};
use super::vram::VramArea;
use crate::{CookError, CookErrorKind, FitOptions};

const LARGEST_MANIFEST: u64 = 16 << 20;
/// Models' ids are 16 bits.
const MOST_MODELS: usize = 16_384;
const MOST_LEVELS: usize = 16_384;
/// The most RAM that any PlayStation has, a development board's.
const LARGEST_BUDGET: usize = 8 << 20;
/// A second of the console's time.
const MOST_CYCLES: usize = 33_868_800;
const MOST_INSTANCES: usize = 10_000;

pub struct Manifest {
    pub path: PathBuf,
    pub budget: usize,
    pub vram: VramArea,
    pub models: Vec<ModelSpec>,
    pub levels: Vec<LevelSpec>,
}

pub struct LevelSpec {
    pub name: String,
    pub level_models: Vec<LevelModelSpec>,
    /// Indices of levels.
    pub next: Vec<usize>,
    /// For posing and drawing its models, in one frame.
    pub max_cycles: Option<usize>,
}

/// A model in a level. A list that is empty asks for everything.
pub struct LevelModelSpec {
    pub model: usize,
    pub clips: Vec<Located<String>>,
    pub bodies: Vec<Located<String>>,
    pub skins: Vec<Located<usize>>,
    /// How many are in view at once, at each level of detail from the finest.
    pub counts: Vec<usize>,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self, CookError> {
        let fail = |kind, cause: &dyn Display| {
            CookError::new(kind, format_args!("{}: {cause}", path.display()))
        };
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(LARGEST_MANIFEST + 1).read_to_end(&mut bytes))
            .map_err(|error| fail(CookErrorKind::Unreadable, &error))?;
        if bytes.len() as u64 > LARGEST_MANIFEST {
            return Err(fail(CookErrorKind::Input, &"a manifest is at most 16 MiB"));
        }
        Self::parse(path, &bytes)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, CookError> {
        let text = crate::text::decode(bytes);
        if text.contains('\0') {
            return Err(error_at(path, 1, "this is not text; give a TOML manifest"));
        }
        let document = Document::new(path, &text);
        let table = document.parse()?;
        let mut manifest = Self {
            path: path.to_owned(),
            budget: FitOptions::default().max_bytes,
            vram: VramArea::default(),
            models: Vec::new(),
            levels: Vec::new(),
        };
        let mut levels = Vec::new();
        for entry in document.entries(&table) {
            match entry.key {
                "budget" => manifest.budget = budget(&entry)?,
                "vram" => manifest.vram = vram(&entry)?,
                "models" => {
                    let (reader, models) = (OptionReader::new(), entry.table("[models.guard]")?);
                    check_names(&models, "model", MOST_MODELS)?;
                    let models = models.iter().map(|entry| model(entry, &reader));
                    manifest.models = models.collect::<Result<_, _>>()?;
                }
                "levels" => levels = entry.table("[levels.lab]")?,
                _ => {
                    let known = ["budget", "vram", "models", "levels"];
                    return Err(entry.unknown("a manifest", known.into_iter()));
                }
            }
        }
        if levels.is_empty() {
            return Err(error_at(
                path,
                1,
                "there is no level; add one, such as [levels.lab]",
            ));
        }
        check_names(&levels, "level", MOST_LEVELS)?;
        let level_names = Names::new("level", levels.iter().map(|level| level.key));
        let model_names = Names::new("model", manifest.models.iter().map(|model| &*model.name));
        let levels = levels
            .iter()
            .map(|entry| manifest.level(entry, &model_names, &level_names));
        manifest.levels = levels.collect::<Result<_, _>>()?;
        manifest.find_clip_owners()?;
        Ok(manifest)
    }

    /// Where relative paths start.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn error(&self, line: usize, message: impl Display) -> CookError {
        error_at(&self.path, line, message)
    }

    fn level(&self, entry: &Entry, models: &Names, levels: &Names) -> Result<LevelSpec, CookError> {
        let mut level = LevelSpec {
            name: entry.key.to_owned(),
            level_models: Vec::new(),
            next: Vec::new(),
            max_cycles: None,
        };
        for entry in entry.table("[levels.lab]")? {
            match entry.key {
                "models" => {
                    for entry in entry.table("{ guard = { clips = [\"idle\"] }, table = {} }")? {
                        let model = models.find(entry.key).map_err(|fault| entry.error(fault))?;
                        let lod_count = self.models[model].options.fit.lod_count;
                        level
                            .level_models
                            .push(level_model(&entry, model, lod_count)?);
                    }
                }
                "next" => {
                    for Located { value, line } in entry.list::<String>()? {
                        let next = levels
                            .find(&value)
                            .map_err(|fault| self.error(line, fault))?;
                        if !level.next.contains(&next) {
                            level.next.push(next);
                        }
                    }
                }
                "max-cycles" | "max_cycles" => level.max_cycles = Some(max_cycles(&entry)?),
                _ => {
                    return Err(
                        entry.unknown("a level", ["models", "next", "max-cycles"].into_iter())
                    );
                }
            }
        }
        Ok(level)
    }
}

fn budget(entry: &Entry) -> Result<usize, CookError> {
    let budget = entry.get::<i64>()?.try_into().ok();
    budget
        .filter(|bytes| (1..=LARGEST_BUDGET).contains(bytes))
        .ok_or_else(|| {
            entry.error(format_args!(
                "budget must be from 1 to {LARGEST_BUDGET} bytes"
            ))
        })
}

fn max_cycles(entry: &Entry) -> Result<usize, CookError> {
    let cycles = Some(entry.get()?).filter(|cycles| (1..=MOST_CYCLES).contains(cycles));
    cycles.ok_or_else(|| entry.error(format_args!("max-cycles must be from 1 to {MOST_CYCLES}")))
}

fn counts(entry: &Entry, lod_count: usize) -> Result<Vec<usize>, CookError> {
    let counts = Vec::from_iter(entry.list::<usize>()?.into_iter().map(|count| count.value));
    if counts.is_empty() || counts.iter().any(|&count| count > MOST_INSTANCES) {
        Err(entry.error(format_args!(
            "count must be a number up to {MOST_INSTANCES}, or one for each level of detail"
        )))
    } else if counts.len() > lod_count {
        let given = counts.len();
        Err(entry.error(format_args!(
            "count has {given} numbers, so the model needs lod-count = {given}"
        )))
    } else {
        Ok(counts)
    }
}

fn level_model(entry: &Entry, model: usize, lod_count: usize) -> Result<LevelModelSpec, CookError> {
    let mut level_model = LevelModelSpec {
        model,
        clips: Vec::new(),
        bodies: Vec::new(),
        skins: Vec::new(),
        counts: vec![1],
    };
    for entry in entry.table("{} or { clips = [\"idle\"] }")? {
        match entry.key {
            "clips" => level_model.clips = entry.non_empty_list()?,
            "bodies" => level_model.bodies = entry.non_empty_list()?,
            "skins" => level_model.skins = entry.non_empty_list()?,
            "count" => level_model.counts = counts(&entry, lod_count)?,
            _ => {
                let known = ["clips", "bodies", "skins", "count"];
                return Err(entry.unknown("a level's model", known.into_iter()));
            }
        }
    }
    Ok(level_model)
}
