//! What a game's manifest asks for: its models, its levels and its budgets.

mod area;
mod document;
mod model;
mod names;

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use document::Located;

use self::area::vram;
use self::document::{Document, Entry, error_at};
use self::model::{OptionReader, model};
use self::names::{Names, check_names};
use super::vram::VramArea;
use crate::{CookError, CookErrorKind, CookOptions, FitOptions};

const LARGEST_MANIFEST: u64 = 16 << 20;
/// Models' ids are 16 bits.
const MOST_MODELS: usize = 16_384;
const MOST_LEVELS: usize = 16_384;
/// The most RAM that any PlayStation has, a development board's.
const LARGEST_BUDGET: usize = 8 << 20;

pub struct Manifest {
    pub path: PathBuf,
    pub budget: usize,
    pub vram: VramArea,
    pub models: Vec<ModelSpec>,
    pub levels: Vec<LevelSpec>,
}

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
}

pub struct LevelSpec {
    pub name: String,
    pub roles: Vec<RoleSpec>,
    /// Indices of levels.
    pub next: Vec<usize>,
}

/// A model in a level. A list that is empty asks for everything.
pub struct RoleSpec {
    pub model: usize,
    pub clips: Vec<Located<String>>,
    pub bodies: Vec<Located<String>>,
    pub skins: Vec<Located<usize>>,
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
        let text = document::decode(bytes);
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
            roles: Vec::new(),
            next: Vec::new(),
        };
        for entry in entry.table("[levels.lab]")? {
            match entry.key {
                "models" => {
                    for entry in entry.table("{ guard = { clips = [\"idle\"] }, table = {} }")? {
                        let model = models.find(entry.key).map_err(|fault| entry.error(fault))?;
                        level.roles.push(role(&entry, model)?);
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
                _ => return Err(entry.unknown("a level", ["models", "next"].into_iter())),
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

fn role(entry: &Entry, model: usize) -> Result<RoleSpec, CookError> {
    let mut role = RoleSpec {
        model,
        clips: Vec::new(),
        bodies: Vec::new(),
        skins: Vec::new(),
    };
    for entry in entry.table("{} or { clips = [\"idle\"] }")? {
        match entry.key {
            "clips" => role.clips = some(&entry)?,
            "bodies" => role.bodies = some(&entry)?,
            "skins" => role.skins = some(&entry)?,
            _ => {
                let known = ["clips", "bodies", "skins"];
                return Err(entry.unknown("a level's model", known.into_iter()));
            }
        }
    }
    Ok(role)
}

/// A model with no clip, body or skin could not be drawn.
fn some<T: serde::de::DeserializeOwned>(entry: &Entry) -> Result<Vec<Located<T>>, CookError> {
    let hint = match entry.key {
        "clips" => ", or give the model no-clips = true",
        _ => "",
    };
    Some(entry.list()?)
        .filter(|list| !list.is_empty())
        .ok_or_else(|| {
            entry.error(format_args!(
                "{} is empty; name at least one, leave it out for all{hint}",
                entry.key
            ))
        })
}
