//! The state that every importer shares while it reads one model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::error::Result;
use super::files::Files;
use super::input::Input;
use super::limits::{self, Tally};
use super::options::ImportOptions;
use crate::message;

pub struct Context<'a> {
    pub options: &'a ImportOptions,
    pub files: Files,
    pub meshes: Tally,
    pub morph_offsets: Tally,
    pub poses: Tally,
    pub texels: Tally,
    vertices: Tally,
    triangles: Tally,
    geometry: Tally,
    warnings: Vec<String>,
    left_out: BTreeSet<&'static str>,
    /// For each material that got a placeholder, why.
    placeholders: BTreeSet<String>,
}

impl<'a> Context<'a> {
    pub fn new(path: &Path, options: &'a ImportOptions) -> Self {
        Self {
            options,
            files: Files::new(path, options),
            meshes: Tally::new(limits::MESHES),
            vertices: Tally::new(limits::VERTICES),
            triangles: Tally::new(limits::TRIANGLES),
            geometry: Tally::new(limits::UNSTORED_GEOMETRY),
            morph_offsets: Tally::new(limits::MORPH_OFFSETS),
            poses: Tally::new(limits::POSES),
            texels: Tally::new(limits::TEXELS),
            warnings: Vec::new(),
            left_out: BTreeSet::new(),
            placeholders: BTreeSet::new(),
        }
    }

    /// Reads one of the model's own files, as against a material or a texture.
    pub fn load(&mut self, path: &Path) -> Result<Input> {
        let input = self.files.open(path)?;
        self.geometry.raise_limit(input.bytes.len() / 4);
        Ok(input)
    }

    pub fn add_vertices(&mut self, count: usize, path: &Path) -> Result<()> {
        self.vertices.add(count, path)?;
        self.geometry.add(count, path)
    }

    pub fn add_triangles(&mut self, count: usize, path: &Path) -> Result<()> {
        self.triangles.add(count, path)?;
        self.geometry.add(count, path)
    }

    pub fn warn(&mut self, warning: impl AsRef<str>) {
        self.warnings.push(message::printable(warning.as_ref()));
    }

    /// Notes a feature of the file that the scene has no place for.
    pub fn leave_out(&mut self, feature: &'static str, present: bool) {
        if present {
            self.left_out.insert(feature);
        }
    }

    /// Notes a material or texture that is missing or cannot be decoded.
    pub fn lack(&mut self, what: impl ToString) {
        self.placeholders.insert(what.to_string());
    }

    /// The warnings, and the files that were read.
    pub fn finish(mut self) -> (Vec<String>, Vec<PathBuf>) {
        let (read, broken) = self.files.finish();
        let unsearched = broken.map(|error| format!("an archive was not searched: {error}"));
        for warning in Vec::from_iter(unsearched.chain(self.files.complaint())) {
            self.warn(warning);
        }
        if !self.placeholders.is_empty() {
            let names = message::list(&self.placeholders);
            self.warn(format!("plain grey stands in for missing textures (--game-dir adds a place to look): {names}"));
        }
        if !self.left_out.is_empty() {
            let features = Vec::from_iter(self.left_out.iter().copied()).join(", ");
            self.warn(format!("not imported: {features}"));
        }
        let mut seen = BTreeSet::new();
        self.warnings.retain(|warning| seen.insert(warning.clone()));
        (self.warnings, read)
    }
}
