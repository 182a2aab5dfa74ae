//! Lists the clips that a model offers, from all of its files and after `--rename` and `--cut`.
//!
//! The list is made before any clip is decoded, so that only the chosen ones need be.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::details::ClipSummary;
use super::error::{ImportError, Result};
use super::files::stem_of;
use super::options::{ImportOptions, parsed};
use super::syntax::{Cut, Rename, UpperBody};
use super::{limits, select};
use crate::{message, text};

/// The clips that one file holds.
#[derive(Clone)]
pub struct ClipFile {
    pub path: PathBuf,
    pub clips: Vec<ClipSummary>,
}

/// A stored clip. File 0 is the model, and the rest are those of `--anims`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClipSource {
    pub file: usize,
    pub index: usize,
}

/// A clip that can be asked for.
#[derive(Clone)]
pub struct Entry {
    pub source: ClipSource,
    /// The phases of the source that are kept, if it is cut.
    pub window: Option<Range<f32>>,
    /// The entry that moves the upper body instead, and the bone that was named as its base.
    pub upper_body: Option<(usize, Option<String>)>,
}

#[derive(Default)]
pub struct Catalogue {
    pub summaries: Vec<ClipSummary>,
    /// One for each summary.
    pub entries: Vec<Entry>,
    /// The entries that `--clips` asks for, in its order.
    pub chosen: Vec<usize>,
    /// The stored clips that those are made from.
    needed: BTreeSet<ClipSource>,
}

impl Catalogue {
    /// The model's own file comes first, and has `bones` bones.
    pub fn new(files: &[ClipFile], bones: usize, options: &ImportOptions) -> Result<Self> {
        let path = &files[0].path;
        let mut catalogue = Self::default();
        for (index, file) in files.iter().enumerate() {
            limits::CLIPS.check(catalogue.entries.len() + file.clips.len(), &file.path)?;
            catalogue.add(index, file);
        }
        select::name_apart(&mut catalogue.summaries);
        for rename in parsed::<Rename>(&options.renames, "--rename", path)? {
            let index = catalogue.one(&rename.old, "--rename", path)?;
            catalogue.summaries[index].name = rename.new;
        }
        catalogue.cut(&parsed(&options.cuts, "--cut", path)?, path)?;
        let mut names = HashSet::new();
        if let Some(clip) = catalogue
            .summaries
            .iter()
            .find(|clip| !names.insert(&clip.name))
        {
            return Err(ImportError::bad_option(
                path,
                format!("--rename and --cut leave two clips named \"{}\"", clip.name),
            ));
        }
        for mix in parsed::<UpperBody>(&options.upper_bodies, "--upper-body", path)? {
            let upper = catalogue.one(&mix.upper, "--upper-body", path)?;
            for legs in select::matching(&catalogue.summaries, &mix.legs, path)? {
                catalogue.entries[legs].upper_body = Some((upper, mix.spine.clone()));
            }
        }

        catalogue.chosen = select::clips(&catalogue.summaries, bones, options, path)?;
        for &index in &catalogue.chosen {
            let entry = &catalogue.entries[index];
            let upper = entry
                .upper_body
                .iter()
                .map(|&(upper, _)| catalogue.entries[upper].source);
            catalogue.needed.extend(upper.chain([entry.source]));
        }
        // A short cut still needs all of its source decoded.
        let stored = catalogue
            .needed
            .iter()
            .map(|source| &files[source.file].clips[source.index]);
        select::check_frames(stored, bones, path)?;
        Ok(catalogue)
    }

    /// The clips of a file that must be decoded, in order.
    pub fn needed_from(&self, file: usize) -> Vec<usize> {
        let sources = self.needed.iter().filter(|source| source.file == file);
        sources.map(|source| source.index).collect()
    }

    fn add(&mut self, file: usize, ClipFile { path, clips }: &ClipFile) {
        let taken: HashSet<String> = self
            .summaries
            .iter()
            .map(|clip| clip.name.clone())
            .collect();
        let of_file = name_from_file(path);
        for (index, clip) in clips.iter().enumerate() {
            let name = match &clip.name {
                name if file > 0 && is_meaningless(name) => of_file.clone(),
                name if taken.contains(name) => format!("{of_file}_{name}"),
                name => name.clone(),
            };
            self.summaries.push(ClipSummary {
                name,
                ..clip.clone()
            });
            self.entries.push(Entry {
                source: ClipSource { file, index },
                window: None,
                upper_body: None,
            });
        }
    }

    /// The one clip that a pattern names.
    fn one(&self, pattern: &str, flag: &str, path: &Path) -> Result<usize> {
        match select::matching(&self.summaries, &[pattern.to_owned()], path)?[..] {
            [index] => Ok(index),
            ref several => {
                let names = message::list(several.iter().map(|&index| &self.summaries[index].name));
                Err(ImportError::bad_option(
                    path,
                    format!("{flag} must name one clip, but could mean {names}"),
                ))
            }
        }
    }

    /// Replaces each clip that is cut with its pieces.
    fn cut(&mut self, cuts: &[Cut], path: &Path) -> Result<()> {
        let mut pieces = vec![Vec::new(); self.entries.len()];
        for cut in cuts {
            let index = self.one(cut.clip.as_deref().unwrap_or("*"), "--cut", path)?;
            let whole = &self.summaries[index];
            let ends = cut
                .times
                .start
                .phase_in(whole)
                .zip(cut.times.end.phase_in(whole));
            let Some((from, to)) = ends.filter(|(from, to)| from <= to) else {
                let message = format!(
                    "--cut {} must run forwards within \"{}\", which ends at {:.2} s or frame {}f",
                    cut.name,
                    whole.name,
                    whole.seconds,
                    whole.frames - 1
                );
                return Err(ImportError::bad_option(path, message));
            };
            let seconds = whole.seconds * (to - from);
            let intervals = ((whole.frames - 1) as f32 * (to - from)).round() as usize;
            let frames = 1 + intervals.max(usize::from(seconds > 0.0));
            let summary = ClipSummary {
                name: cut.name.clone(),
                frames,
                seconds,
                looping: None,
                notes: vec![format!("cut from {}", whole.name)],
            };
            pieces[index].push((
                summary,
                Entry {
                    window: Some(from..to),
                    ..self.entries[index].clone()
                },
            ));
        }
        let wholes = self.summaries.drain(..).zip(self.entries.drain(..));
        let all = wholes.zip(pieces).flat_map(|(whole, pieces)| {
            if pieces.is_empty() {
                vec![whole]
            } else {
                pieces
            }
        });
        (self.summaries, self.entries) = all.unzip();
        Ok(())
    }
}

/// Whether a name is one that a tool gave, such as `mixamo.com`, `Take 001` or `ArmatureAction.003`.
pub fn is_meaningless(name: &str) -> bool {
    const DEFAULTS: [&str; 20] = [
        "action",
        "anim",
        "animation",
        "animations",
        "animstack",
        "armature",
        "armatureaction",
        "base",
        "baselayer",
        "clip",
        "com",
        "default",
        "layer",
        "mixamo",
        "motion",
        "nlatrack",
        "scene",
        "take",
        "unreal",
        "untitled",
    ];
    let name = name.to_lowercase();
    // A name of digits alone is a game's number for the clip.
    let mut words = name
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .peekable();
    name.is_empty() || (words.peek().is_some() && words.all(|word| DEFAULTS.contains(&word)))
}

/// The clip's name that a file's stands for. Unity's convention is `MODEL@CLIP.fbx`.
pub fn name_from_file(path: &Path) -> String {
    let stem = stem_of(path);
    text::name(
        stem.rsplit('@')
            .find(|part| !part.is_empty())
            .unwrap_or(&stem),
    )
}
