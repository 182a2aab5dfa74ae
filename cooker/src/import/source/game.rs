//! Finds the files of a Source model in the game's folders.

use std::path::{Path, PathBuf};

use crate::import::context::Context;
use crate::import::error::{ImportError, ImportErrorKind, Result};
use crate::import::files::{base_name, folder_of, stem_of};
use crate::import::input::Input;

/// The folders that stand for the game's root, in the order in which they are searched.
pub struct Game {
    roots: Vec<PathBuf>,
    /// Search paths of a `gameinfo.txt` that lie outside the folders that the user has allowed.
    forbidden: Vec<PathBuf>,
    model: PathBuf,
    /// The model's folder, from the game's root.
    model_folder: Option<String>,
}

impl Game {
    pub fn around(model: &Path, context: &mut Context) -> Self {
        // A path such as `a.mdl` or `../a.mdl` shows its `models` folder only once resolved.
        let given = folder_of(model);
        let resolved = std::fs::canonicalize(given.join(".")).unwrap_or_default();
        let folder = if roots_above(given).next().is_some() {
            given
        } else {
            &resolved
        };
        let model_folder = roots_above(folder).find_map(|root| folder.strip_prefix(root).ok());
        let mut roots: Vec<_> = roots_above(folder).map(Path::to_owned).collect();
        (roots.iter()).for_each(|root| context.files.admit_game_in(root));
        roots.extend(context.options.game_dirs.iter().cloned());
        let (mut searched, mut forbidden) = (Vec::new(), Vec::new());
        for root in roots {
            let paths = super::gameinfo::search_paths(&root, context);
            let real_root = std::fs::canonicalize(root.join(".")).ok();
            for path in paths {
                if Some(&path) == real_root.as_ref() {
                    searched.push(root.clone());
                } else if context.files.admit_search_path(&root, &path) {
                    searched.push(path);
                } else {
                    forbidden.push(path);
                }
            }
            searched.push(root);
        }
        searched.push(given.to_owned());
        let mut seen = std::collections::HashSet::new();
        searched.retain(|root| seen.insert(root.clone()));
        Self {
            roots: searched,
            forbidden,
            model: model.to_owned(),
            model_folder: model_folder.map(|folder| folder.to_string_lossy().into_owned()),
        }
    }

    /// If anything is missing, says where the game would have looked for it.
    pub fn report(&self, lacks_models: bool, context: &mut Context) {
        if !self.forbidden.is_empty() && (lacks_models || context.lacks_textures()) {
            let paths =
                crate::message::list(self.forbidden.iter().map(|path| path.to_string_lossy()));
            context.warn(format!("gameinfo.txt also searches these, which lie outside the folders that were given; if you trust them, add each or a folder that holds them as a --game-dir: {paths}"));
        }
    }

    /// Finds a file by its path from the game's root.
    pub fn find(&self, name: &str, context: &mut Context) -> Option<PathBuf> {
        context.files.find_in_games(&self.roots, name)
    }

    /// Finds a file that was copied beside the model, without its folders.
    pub fn find_loose(&self, name: &str, context: &mut Context) -> Option<PathBuf> {
        context.files.find(folder_of(&self.model), base_name(name))
    }

    pub fn find_anywhere(&self, name: &str, context: &mut Context) -> Option<PathBuf> {
        self.find(name, context)
            .or_else(|| self.find_loose(name, context))
    }

    /// Reads the file that has the model's name and the first of these extensions that exists.
    pub fn companion(
        &self,
        extensions: &[&str],
        holds: &str,
        context: &mut Context,
    ) -> Result<Input> {
        let stem = stem_of(&self.model);
        let names: Vec<_> = extensions
            .iter()
            .map(|extension| format!("{stem}.{extension}"))
            .collect();
        let beside = names.iter().find_map(|name| self.find_loose(name, context));
        let found = beside.or_else(|| {
            let folder = self.model_folder.as_ref()?;
            names
                .iter()
                .find_map(|name| self.find(&format!("{folder}/{name}"), context))
        });
        let Some(path) = found else {
            let message = format!(
                "not found, and it holds the model's {holds}; {} was sought beside the .mdl and in each --game-dir, so copy it there",
                names.join(" or ")
            );
            return Err(ImportError::new(
                ImportErrorKind::Unreadable,
                &self.model.with_file_name(&names[0]),
                message,
            ));
        };
        context.load(&path)
    }
}

/// The folder that holds each `models` folder on a path, nearest first.
fn roots_above(folder: &Path) -> impl Iterator<Item = &Path> {
    let is_models = |path: &&Path| {
        path.file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case("models"))
    };
    folder.ancestors().filter(is_models).map(folder_of)
}
