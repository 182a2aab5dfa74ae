//! A game's folder: creating it from the template, and building it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::toolchain::Toolchain;
use crate::{Program, Sources, cargo, paths};

/// The folder in a game that holds the runtime. It is unpacked at each build, and not committed.
pub const RUNTIME_FOLDER: &str = ".hmd8";
const RUNTIME_FILES: [&str; 3] = ["Cargo.toml", "mipsel-sony-psx.json", "runtime/"];

/// What a game is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    C,
}

/// Creates a game in a folder that is new or empty. It still needs its models.
pub fn create(folder: &Path, language: Language, sources: &Sources) -> Result<()> {
    let is_empty = fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none());
    ensure!(
        is_empty || !folder.exists(),
        "{} exists already; name a new or empty folder",
        folder.display()
    );
    if language == Language::C {
        let levels = sources
            .below("psx-demo/template/")
            .filter(|&(path, _)| path == "levels.toml");
        let mut files = sources.below("psx-demo/template-c/").chain(levels);
        return files.try_for_each(|(path, bytes)| paths::write(&folder.join(path), bytes));
    }
    for (path, bytes) in sources.below("psx-demo/template/") {
        // In the repository, the template finds the runtime two folders up.
        let text = str::from_utf8(bytes)?.replace("\"../../", &format!("\"{RUNTIME_FOLDER}/"));
        paths::write(&folder.join(path), text)?;
    }
    unpack_runtime(folder, sources)
}

/// Builds the game in `folder` or above it, and patches its hazards. `hmd8` is the command that its
/// build script will cook with.
pub fn build(folder: &Path, bin: Option<&str>, sources: &Sources, hmd8: &Path) -> Result<Program> {
    let root = find_root(folder)?;
    if !root.join("Cargo.toml").is_file() {
        ensure!(
            bin.is_none(),
            "--bin is for games in Rust; a Makefile makes build/game.exe"
        );
        return crate::c::build(&root, sources, hmd8);
    }
    let manifest = paths::read(&root.join("Cargo.toml"))?;
    // A game may take the runtime from somewhere else.
    if String::from_utf8_lossy(&manifest).contains(&format!("{RUNTIME_FOLDER}/")) {
        unpack_runtime(&root, sources)?;
    }
    let mut cargo = Toolchain::get()?.command("cargo")?;
    cargo.current_dir(&root).env("HMD8", hmd8);
    let target = root.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let map = target.join(format!("{}.map", bin.unwrap_or("link")));
    let linked = cargo::link(cargo, bin, &map)?;
    let mut program = Program::new(linked.exe, &linked.link_map);
    program.make_hazard_free()?;
    Ok(program)
}

fn find_root(folder: &Path) -> Result<PathBuf> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let absolute = std::path::absolute(folder)?;
    let holding = |name| {
        absolute
            .ancestors()
            .find(|folder| folder.join(name).is_file())
    };
    // A game in C may lie below some other Cargo project, and a game in Rust may have Makefiles below it.
    let c_game = holding("psexe.ld").filter(|folder| folder.join("Makefile").is_file());
    let nearest = c_game.into_iter().chain(holding("Cargo.toml")).max();
    let root = nearest.or(holding("Makefile")).with_context(|| {
        let name = absolute.display();
        format!(
            "{name} is not in a game: it has no Cargo.toml or Makefile. `hmd8 new DIR` starts one"
        )
    })?;
    Ok(root.to_owned())
}

fn unpack_runtime(game: &Path, sources: &Sources) -> Result<()> {
    let runtime = sources.only(&RUNTIME_FILES);
    if runtime.unpack(&game.join(RUNTIME_FOLDER))? {
        eprintln!(
            "The game now has this command's runtime, {} ({}).",
            env!("CARGO_PKG_VERSION"),
            runtime.fingerprint()
        );
    }
    Ok(())
}
