//! What a game's manifest asks for: its models, its levels and its budgets.

mod document;
mod options;

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use hmd8::VramRect;
use serde::Deserialize;

pub use document::Located;

use self::document::{Document, Entry, error_at};
use self::options::{OptionReader, portable_path};
use super::vram::VramArea;
use crate::import::text::not_found_in;
use crate::{CookError, CookErrorKind, CookOptions, FitOptions};

const LARGEST_MANIFEST: u64 = 16 << 20;
/// Models' ids are 16 bits.
const MOST_MODELS: usize = 16_384;
const MOST_LEVELS: usize = 16_384;
const LONGEST_NAME: usize = 64;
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

struct Names<'a> {
    what: &'static str,
    in_order: Vec<&'a str>,
    indices: std::collections::HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    fn new(what: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        let in_order: Vec<_> = names.collect();
        Self {
            what,
            indices: in_order.iter().copied().zip(0..).collect(),
            in_order,
        }
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        let unknown = || {
            not_found_in(
                "the manifest",
                self.what,
                name,
                self.in_order.iter().copied(),
            )
        };
        self.indices.get(name).copied().ok_or_else(unknown)
    }
}

/// A level's name becomes a file's, on any system. Models keep the same rule.
fn check_names(entries: &[Entry], what: &str, most: usize) -> Result<(), CookError> {
    if let Some(entry) = entries.get(most) {
        return Err(entry.error(format_args!("a manifest has at most {most} {what}s")));
    }
    let mut seen = std::collections::HashSet::new();
    for entry in entries {
        let (name, lower) = (entry.key, entry.key.to_lowercase());
        let is_plain = |c: char| c.is_alphanumeric() || "_-. ".contains(c);
        let stem = lower.split('.').next().unwrap_or_default().trim_end();
        let is_device = matches!(
            stem.as_bytes(),
            b"con"
                | b"prn"
                | b"aux"
                | b"nul"
                | [b'c', b'o', b'm', b'0'..=b'9']
                | [b'l', b'p', b't', b'0'..=b'9']
        );
        let fault = if stem.is_empty() || name.len() > LONGEST_NAME || !name.chars().all(is_plain) {
            format!(
                "must be up to {LONGEST_NAME} letters, digits, spaces and _-. that do not start with a dot"
            )
        } else if is_device && what == "level" {
            "cannot be a file's on Windows".to_owned()
        } else if !seen.insert(lower) {
            "differs from an earlier one only in its letter case".to_owned()
        } else {
            continue;
        };
        return Err(entry.error(format_args!("the {what}'s name {name:?} {fault}")));
    }
    Ok(())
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

fn model(entry: &Entry, reader: &OptionReader) -> Result<ModelSpec, CookError> {
    const OWN_KEYS: [&str; 3] = ["source", "weight", "min-vertices"];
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
        clips: find("clips").map_or(Ok(Vec::new()), some)?,
        max_bytes: find("max-bytes").map(|_| options.fit.max_bytes),
        options,
        weight: 1.0,
        min_vertices: 0,
    };
    if let Some(entry) = find("weight") {
        model.weight = entry.get()?;
        if !(0.001..=1000.0).contains(&model.weight) {
            return Err(entry.error("weight must be from 0.001 to 1000"));
        }
    }
    if let Some(entry) = find("min-vertices") {
        model.min_vertices = entry.get()?;
        let most = model.options.fit.max_vertices;
        if model.min_vertices > most {
            return Err(entry.error(format_args!("min-vertices is over max-vertices, {most}")));
        }
    }
    Ok(model)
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{ x, y, width, height }")]
struct Rect {
    x: u16,
    y: u16,
    width: u16,
    height: u16,
}

fn vram(entry: &Entry) -> Result<VramArea, CookError> {
    let mut vram = VramArea::default();
    for entry in entry.table("[vram]")? {
        let rect = |Rect {
                        x,
                        y,
                        width,
                        height,
                    }| {
            let is_inside =
                |start: u16, length: u16, end| length > 0 && start.saturating_add(length) <= end;
            (is_inside(x, width, 1024) && is_inside(y, height, 512))
                .then_some(VramRect {
                    x,
                    y,
                    width,
                    height,
                })
                .ok_or_else(|| {
                    entry.error(format_args!(
                        "{} is empty or leaves VRAM's 1024x512",
                        entry.key
                    ))
                })
        };
        match &*entry.name() {
            "area" => vram.area = rect(entry.get()?)?,
            "frame-buffers" => {
                let rects = entry.list()?.into_iter().map(|item| rect(item.value));
                vram.frame_buffers = rects.collect::<Result<_, _>>()?;
            }
            _ => return Err(entry.unknown("[vram]", ["area", "frame-buffers"].into_iter())),
        }
    }
    Ok(vram)
}
