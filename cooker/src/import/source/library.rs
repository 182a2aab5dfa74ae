//! The sequences that a model can play: its own, and those of the models that it includes.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::animation;
use super::file::LibraryFile;
use super::game::Game;
use super::mdl::Mdl;
use super::parameters::Parameter;
use super::records::{self, motion_flag};
use super::sequence::Sequence;
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::files::{base_name, folder_of};
use crate::import::input::offset;
use crate::import::limits;
use crate::message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SequenceId {
    pub file: usize,
    pub index: usize,
}

pub struct Library {
    /// The model itself comes first.
    pub files: Vec<LibraryFile>,
    /// The sequences that can be played, one for each name.
    pub playable: Vec<SequenceId>,
    by_name: HashMap<String, SequenceId>,
    /// The included models that were not found.
    pub missing: Vec<String>,
}

impl Library {
    pub fn load(mdl: Mdl, game: &Game, context: &mut Context) -> Result<Self> {
        let mut loader = Loader {
            game,
            seen: HashSet::from([mdl.input.path.clone()]),
            files: Vec::new(),
            missing: Vec::new(),
        };
        loader.add(mdl, context)?;
        for path in context.joined_files.clone() {
            loader.include(path, context)?;
        }
        let mut library = Self {
            files: loader.files,
            playable: Vec::new(),
            by_name: HashMap::new(),
            missing: loader.missing,
        };
        library.share_parameter_ranges();
        library.list(context)?;
        if !library.missing.is_empty() {
            context.warn(format!("included models were not found, so their clips are missing (--game-dir adds a place to look): {}", message::list(&library.missing)));
        }
        Ok(library)
    }

    pub fn model(&self) -> &Mdl {
        &self.files[0].mdl
    }

    pub fn sequence(&self, id: SequenceId) -> &Sequence {
        &self.files[id.file].sequences[id.index]
    }

    /// The sequence that a layer means. One that was only declared is sought by its name.
    pub fn layer_target(&self, file: usize, index: i16) -> Option<SequenceId> {
        let index = usize::try_from(index).ok()?;
        let sequence = self.files[file].sequences.get(index)?;
        if sequence.is_playable() {
            return Some(SequenceId { file, index });
        }
        self.by_name.get(&sequence.name.to_lowercase()).copied()
    }

    /// A parameter that several files have covers all their ranges.
    fn share_parameter_ranges(&mut self) {
        let mut ranges = HashMap::<String, [f32; 2]>::new();
        for Parameter { name, range, .. } in self.files.iter().flat_map(|file| &file.parameters) {
            let widen = |known: &mut [f32; 2]| {
                let all = glam::Vec4::new(known[0], known[1], range[0], range[1]);
                *known = [all.min_element(), all.max_element()];
            };
            ranges
                .entry(name.to_lowercase())
                .and_modify(widen)
                .or_insert(*range);
        }
        for parameter in self.files.iter_mut().flat_map(|file| &mut file.parameters) {
            parameter.range = ranges[&parameter.name.to_lowercase()];
        }
    }

    fn list(&mut self, context: &mut Context) -> Result<()> {
        for (number, file) in self.files.iter_mut().enumerate() {
            let lost = file.drop_sequences_without_data()?;
            if !lost.is_empty() {
                context.warn(format!(
                    "{} was not found, so these clips are missing: {}",
                    file.ani_name,
                    message::list(lost)
                ));
            }
            for (index, sequence) in file
                .sequences
                .iter()
                .enumerate()
                .filter(|(_, sequence)| sequence.is_playable())
            {
                self.by_name
                    .entry(sequence.name.to_lowercase())
                    .or_insert_with(|| {
                        let id = SequenceId {
                            file: number,
                            index,
                        };
                        self.playable.push(id);
                        id
                    });
            }
        }
        Ok(())
    }
}

impl LibraryFile {
    /// Returns the names of the sequences that need an .ani which is not there.
    fn drop_sequences_without_data(&mut self) -> Result<Vec<String>> {
        if self.ani.is_some() || self.ani_name.is_empty() {
            return Ok(Vec::new());
        }
        let mut frames = limits::Tally::new(limits::POSES);
        let mut outside = Vec::new();
        for record in &self.animations {
            let count = record.frame_count.max(1) as usize;
            frames.add(count, &self.mdl.input.path)?;
            // A fault in the sections is reported if the clip is asked for.
            outside.push(
                animation::sections(self, record, count)
                    .is_ok_and(|all| all.iter().any(|section| section.block > 0)),
            );
        }
        let lost = self
            .sequences
            .iter_mut()
            .filter(|sequence| sequence.grid.iter().any(|&animation| outside[animation]));
        let names = lost.map(|sequence| {
            sequence.flags |= motion_flag::PLACEHOLDER;
            sequence.name.clone()
        });
        Ok(names.collect())
    }
}

struct Loader<'a> {
    game: &'a Game,
    seen: HashSet<std::path::PathBuf>,
    files: Vec<LibraryFile>,
    missing: Vec<String>,
}

impl Loader<'_> {
    fn include(&mut self, path: &Path, context: &mut Context) -> Result<()> {
        if self.seen.insert(path.to_owned()) {
            limits::INCLUDES.check(self.files.len(), path)?;
            self.add(Mdl::parse(context.load(path)?)?, context)?;
        }
        Ok(())
    }

    fn add(&mut self, mdl: Mdl, context: &mut Context) -> Result<()> {
        let (input, header) = (&mdl.input, &mdl.header);
        let includes = input.table::<records::Include>(0, header.includes, "included models")?;
        limits::INCLUDES.check(includes.len(), &input.path)?;
        let includes = includes
            .iter()
            .map(|include| input.string(include.at, include.path))
            .collect::<Result<Vec<_>>>()?;
        let file = self.file(mdl, context)?;
        let folder = folder_of(&file.mdl.input.path).to_owned();
        self.files.push(file);
        for name in includes {
            match self.find(&name, &folder, context) {
                Some(path) => self.include(&path, context)?,
                None => self.missing.push(name),
            }
        }
        Ok(())
    }

    fn find(&self, name: &str, folder: &Path, context: &mut Context) -> Option<std::path::PathBuf> {
        self.game
            .find(name, context)
            .or_else(|| context.files.find(folder, base_name(name)))
    }

    fn file(&self, mdl: Mdl, context: &mut Context) -> Result<LibraryFile> {
        let (input, header) = (&mdl.input, &mdl.header);
        let animations = input.table::<records::Animation>(0, header.animations, "animations")?;
        let parameters = Parameter::read_all(&mdl, context.options)?;
        let sequences = input.table::<records::Sequence>(0, header.sequences, "sequences")?;
        limits::CLIPS.check(sequences.len(), &input.path)?;
        let sequences = sequences
            .iter()
            .map(|record| Sequence::read(&mdl, record, &animations, parameters.len()));
        let sequences = sequences.collect::<Result<_>>()?;

        let blocks = input.values(
            offset(0, header.blocks.offset),
            header.blocks.count,
            "animation blocks",
        )?;
        let ani_name = if blocks.len() > 1 {
            input.string(0, header.ani_path)?
        } else {
            String::new()
        };
        let ani = self
            .find(&ani_name, folder_of(&input.path), context)
            .map(|path| context.load(&path))
            .transpose()?;
        if let Some(ani) = ani.as_ref().filter(|ani| !ani.bytes.starts_with(b"IDAG")) {
            return Err(ani.damaged(0, "it does not start as an .ani file does"));
        }

        let bone_map = match self.files.first() {
            None => (0..mdl.bones.len()).map(Some).collect(),
            Some(model) => {
                let own: HashMap<_, _> = mdl
                    .bones
                    .iter()
                    .enumerate()
                    .rev()
                    .map(|(index, bone)| (bone.name.to_lowercase(), index))
                    .collect();
                let map: Vec<_> = model
                    .mdl
                    .bones
                    .iter()
                    .map(|bone| own.get(&bone.name.to_lowercase()).copied())
                    .collect();
                if !animations.is_empty() && map.iter().all(Option::is_none) {
                    context.warn(format!(
                        "{} shares no bone with the model, so its clips move nothing",
                        input.path.display()
                    ));
                }
                map
            }
        };
        Ok(LibraryFile {
            mdl,
            animations,
            parameters,
            sequences,
            bone_map,
            blocks,
            ani_name,
            ani,
        })
    }
}
