//! The state that every importer shares while it reads one model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::blends::Blends;
use super::catalogue::{Catalogue, ClipFile};
use super::details::ClipSummary;
use super::error::Result;
use super::files::Files;
use super::input::Input;
use super::limits::{self, Tally};
use super::options::ImportOptions;
use crate::message;

/// Why a file is being read.
pub enum Purpose {
    /// To cook it. The other files of clips have been listed.
    Model(Vec<ClipFile>),
    /// To describe it, which needs no mesh.
    Inspect(Vec<ClipFile>),
    /// For its skeleton and these of its clips. Materials are not read.
    Clips(Vec<usize>),
}

pub struct Context<'a> {
    pub purpose: Purpose,
    /// The files of `--anims` that the importer joins to the model by its own format's rules.
    pub joined_files: Vec<&'a Path>,
    /// Set by [`Self::choose_clips`].
    pub catalogue: Catalogue,
    /// Filled by the importers whose files have parameters.
    pub blends: Blends,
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
    left_out: BTreeSet<String>,
    read_elsewhere: Vec<PathBuf>,
    /// For each material that got a placeholder, why.
    placeholders: BTreeSet<String>,
}

impl<'a> Context<'a> {
    pub fn new(path: &Path, options: &'a ImportOptions, purpose: Purpose) -> Self {
        Self {
            purpose,
            joined_files: Vec::new(),
            catalogue: Catalogue::default(),
            blends: Blends::default(),
            read_elsewhere: Vec::new(),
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

    pub fn wants_only_clips(&self) -> bool {
        matches!(self.purpose, Purpose::Clips(_))
    }

    /// Given the clips that a file lists, returns those to decode. The importer must return its
    /// clips in that order.
    pub fn choose_clips(
        &mut self,
        known: &[ClipSummary],
        bones: usize,
        path: &Path,
    ) -> Result<Vec<usize>> {
        match &self.purpose {
            Purpose::Clips(wanted) => {
                let wanted =
                    Vec::from_iter(wanted.iter().copied().filter(|&index| index < known.len()));
                super::select::check_frames(
                    wanted.iter().map(|&index| &known[index]),
                    bones,
                    path,
                )?;
                Ok(wanted)
            }
            Purpose::Model(others) | Purpose::Inspect(others) => {
                let own = ClipFile {
                    path: path.to_owned(),
                    clips: known.to_vec(),
                };
                self.catalogue =
                    Catalogue::new(&[&[own], &others[..]].concat(), bones, self.options)?;
                Ok(self.catalogue.needed_from(0))
            }
        }
    }

    /// Takes over what was learnt in reading a file of clips.
    pub fn absorb(&mut self, other: Context, path: &Path) {
        let (warnings, read) = other.finish();
        warnings
            .iter()
            .for_each(|warning| self.warn(format!("{}: {warning}", path.display())));
        self.read_elsewhere.extend(read);
    }

    /// Reads one of the model's own files, as against a material or a texture.
    pub fn load(&mut self, path: &Path) -> Result<Input> {
        let input = self.files.open(path)?;
        self.allow_geometry(input.bytes.len() / 4);
        Ok(input)
    }

    /// Raises the limit on vertices and triangles by so many that the file really stores.
    pub fn allow_geometry(&mut self, count: usize) {
        self.geometry.raise_limit(count);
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
    pub fn leave_out(&mut self, feature: &str, present: bool) {
        if present && !self.left_out.contains(feature) {
            self.left_out.insert(feature.to_owned());
        }
    }

    /// Notes a material or texture that is missing or cannot be decoded.
    pub fn lack(&mut self, what: impl ToString) {
        self.placeholders.insert(what.to_string());
    }

    pub fn lacks_textures(&self) -> bool {
        !self.placeholders.is_empty()
    }

    /// The warnings, and the files that were read.
    pub fn finish(mut self) -> (Vec<String>, Vec<PathBuf>) {
        let (mut read, broken) = self.files.finish();
        read.append(&mut self.read_elsewhere);
        read.sort();
        read.dedup();
        let unsearched = broken.map(|error| format!("an archive was not searched: {error}"));
        for warning in Vec::from_iter(unsearched.chain(self.files.complaint())) {
            self.warn(warning);
        }
        if !self.placeholders.is_empty() {
            let names = message::list(&self.placeholders);
            self.warn(format!("plain grey stands in for missing textures (--game-dir adds a place to look): {names}"));
        }
        if !self.left_out.is_empty() {
            let features = Vec::from_iter(self.left_out.iter().map(String::as_str)).join(", ");
            self.warn(format!("not imported: {features}"));
        }
        let mut seen = BTreeSet::new();
        self.warnings.retain(|warning| seen.insert(warning.clone()));
        (self.warnings, read)
    }
}
