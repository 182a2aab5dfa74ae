//! Builds the viewer once, and attaches models to a copy of it.
//!
//! The attachment follows the executable's last sector. psx-demo/src/bin/viewer/content.rs reads it,
//! and describes its layout.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::disc::Disc;
use crate::toolchain::Toolchain;
use crate::{Program, Sources, cargo, paths};

/// The viewer's stack stays above this address.
const STACK_BOTTOM: usize = 0x801F_0000;
/// Where a PS-EXE's header has the length of the rest.
const LENGTH_FIELD: usize = 0x1C;

/// What the viewer shows.
#[derive(Default)]
pub struct Content {
    /// Each model's name and blob.
    pub models: Vec<(String, Vec<u8>)>,
    /// Each level's name and pack.
    pub levels: Vec<(String, Vec<u8>)>,
    /// The levels in the order of their visits, as indices.
    pub route: Vec<usize>,
    pub pool_bytes: usize,
}

/// Returns the viewer with nothing attached. It is built only if none came with the command,
/// and the cache has none from these sources.
pub fn cached(sources: &Sources) -> Result<Program> {
    if let (Some(exe), Some(map)) = (paths::shipped("viewer.exe"), paths::shipped("viewer.map")) {
        return Ok(Program::new(exe, &fs::read_to_string(map)?));
    }
    let folder = paths::created(paths::cache()?.join("viewer"))?;
    let exe = folder.join(format!("{}.exe", sources.fingerprint()));
    let map = exe.with_extension("map");
    let _lock = paths::lock(&folder.join("lock"))?;
    // The map is written last, so it shows that the build was finished.
    if !map.is_file() || !exe.is_file() {
        let mut cargo = Toolchain::get()?.command("cargo")?;
        eprintln!(
            "Building the viewer in {}. This happens once.",
            folder.display()
        );
        sources.unpack(&folder.join("source"))?;
        cargo.current_dir(folder.join("source/psx-demo"));
        cargo.env("CARGO_TARGET_DIR", folder.join("target"));
        let linked = cargo::link(cargo, Some("viewer"), &folder.join("target/viewer.map"))?;
        paths::write(&exe, paths::read(&linked.exe)?)?;
        Program::new(exe.clone(), &linked.link_map).make_hazard_free()?;
        paths::write(&map, linked.link_map)?;
    }
    Ok(Program::new(exe, &fs::read_to_string(map)?))
}

/// Writes `viewer.exe` with the content into a folder. If there are levels, it also writes
/// `viewer.cue` and `viewer.bin`, a disc with their packs.
pub fn attach(viewer: &Program, content: &Content, folder: &Path) -> Result<Program> {
    let attachment = content.attachment();
    let start = viewer.statics_end().context("the viewer has no link map")?;
    let room = STACK_BOTTOM.saturating_sub(start as usize);
    let needed = attachment.len() + content.pool_bytes;
    ensure!(
        needed <= room,
        "the models and the pool need {needed} bytes of the console's RAM, and the viewer leaves {room}; \
         give fewer, or cook them with --clips or --max-bytes"
    );

    let mut exe = paths::read(&viewer.exe)?;
    let field = exe.get(LENGTH_FIELD..).and_then(<[u8]>::first_chunk);
    let length = u32::from_le_bytes(*field.context("the viewer is cut short")?);
    exe.resize(2048 + length as usize, 0);
    exe.extend(attachment);
    exe.resize(exe.len().next_multiple_of(2048), 0);
    let length = (exe.len() - 2048) as u32;
    exe[LENGTH_FIELD..][..4].copy_from_slice(&length.to_le_bytes());

    let mut program = viewer.clone();
    program.exe = folder.join("viewer.exe");
    paths::write(&program.exe, &exe)?;
    if !content.levels.is_empty() {
        let mut disc = Disc::new(&program.exe)?;
        for (index, (_, pack)) in content.levels.iter().enumerate() {
            disc.add_bytes(&pack_path(index), pack.clone())?;
        }
        disc.write(program.disc.insert(folder.join("viewer.cue")))?;
    }
    Ok(program)
}

/// Packs are numbered, since two levels' names may be the same once cut to eight letters.
fn pack_path(level: usize) -> String {
    format!("packs/{level:05}.pack")
}

impl Content {
    /// Sets a route through all the levels, given the transitions between them by name.
    pub fn plan_route<'a>(&mut self, transitions: impl Iterator<Item = (&'a str, &'a str)>) {
        let names = self.levels.iter().map(|(name, _)| name.as_str());
        let indices: HashMap<&str, usize> = names.zip(0..).collect();
        let transitions =
            Vec::from_iter(transitions.map(|(from, to)| (indices[from], indices[to])));
        self.route = route(self.levels.len(), &transitions);
    }

    fn attachment(&self) -> Vec<u8> {
        let mut items = Vec::new();
        let mut add = |name: &str, data: &[u8]| {
            for field in [name.as_bytes(), data] {
                items.extend((field.len() as u32).to_le_bytes());
                items.extend(field);
                items.resize(items.len().next_multiple_of(4), 0);
            }
        };
        self.models.iter().for_each(|(name, blob)| add(name, blob));
        for &level in &self.route {
            add(&self.levels[level].0, pack_path(level).as_bytes());
        }
        let counts = [
            items.len(),
            self.models.len(),
            self.route.len(),
            self.pool_bytes,
        ];
        let counts = counts.map(|count| (count as u32).to_le_bytes());
        [b"HMD8VIEW", counts.as_flattened(), &items].concat()
    }
}

/// Orders a visit to every level, from the first. It goes along `transitions`, in either direction,
/// to the nearest level that it has not seen. It jumps only where no path is left.
fn route(levels: usize, transitions: &[(usize, usize)]) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); levels];
    transitions
        .iter()
        .for_each(|&(from, to)| neighbours[from].push(to));
    transitions
        .iter()
        .for_each(|&(from, to)| neighbours[to].push(from));
    let (mut route, mut is_seen) = (Vec::new(), vec![false; levels]);
    while let Some(first_unseen) = is_seen.iter().position(|&is_seen| !is_seen) {
        let path = (route.last()).and_then(|&from| path_to_unseen(from, &neighbours, &is_seen));
        route.extend(path.unwrap_or(vec![first_unseen]));
        is_seen[route[route.len() - 1]] = true;
    }
    route
}

/// A breadth-first search. The path leaves out `start`.
fn path_to_unseen(start: usize, neighbours: &[Vec<usize>], is_seen: &[bool]) -> Option<Vec<usize>> {
    let mut came_from = HashMap::from([(start, start)]);
    let mut queue = VecDeque::from([start]);
    let end = loop {
        let level = queue.pop_front()?;
        if !is_seen[level] {
            break level;
        }
        for &next in &neighbours[level] {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                level
            });
        }
    };
    let back = std::iter::successors(Some(end), |level| Some(came_from[level]));
    let mut path = Vec::from_iter(back.take_while(|&level| level != start));
    path.reverse();
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::route;

    #[test]
    fn a_route_comes_back_out_of_a_dead_end_and_jumps_to_an_island() {
        assert_eq!(route(5, &[(0, 1), (0, 2), (2, 4)]), [0, 1, 0, 2, 4, 3]);
        assert_eq!(route(3, &[(0, 1), (1, 2), (1, 0), (2, 0)]), [0, 1, 2]);
    }
}
