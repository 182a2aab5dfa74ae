//! The search paths of a game's `gameinfo.txt`.

use std::path::{Path, PathBuf};

use super::keyvalues;
use crate::import::context::Context;
use crate::import::limits;

/// The folders and archives that the game in `folder` searches, in order. They exist, but the user
/// may not have allowed them.
pub fn search_paths(folder: &Path, context: &mut Context) -> Vec<PathBuf> {
    let Some(path) = context.files.find(folder, "gameinfo.txt") else {
        return Vec::new();
    };
    let read = context.files.open(&path).and_then(|input| {
        limits::MATERIAL_BYTES
            .check(input.bytes.len(), &path)
            .map(|_| input)
    });
    let Ok(input) =
        read.map_err(|error| context.warn(format!("search paths were not read: {error}")))
    else {
        return Vec::new();
    };
    let info = keyvalues::parse(&input.bytes);
    let entries = info
        .block("filesystem")
        .and_then(|system| system.block("searchpaths"));
    let entries = entries.iter().flat_map(|entries| &entries.values);
    let mut paths = Vec::new();
    for (_, value) in entries
        .filter(|(uses, _)| uses.split('+').any(|kind| kind == "game"))
        .take(limits::MATERIAL_FOLDERS.most)
    {
        // A path starts at the game's own folder, or else at the engine's, which holds that.
        let value = value.to_lowercase();
        let pattern = match value.strip_prefix("|gameinfo_path|") {
            Some(rest) => rest.to_owned(),
            None => format!(
                "../{}",
                value.trim_start_matches("|all_source_engine_paths|")
            ),
        };
        paths.extend(context.files.expand(folder, &pattern));
        paths.truncate(limits::MATERIAL_FOLDERS.most);
    }
    paths
}
