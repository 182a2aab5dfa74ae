//! `cargo xtask new` and `play`: a game of one's own, from the template.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hmd8_cooker::hazards;

use crate::console::Program;
use crate::{paths, process};

/// Copies the template to a new folder, with the sample for its model.
pub fn create(folder: &Path) -> Result<()> {
    ensure!(!folder.exists(), "{} exists already", folder.display());
    copy_tree(&paths::root().join("psx-demo/template"), folder)?;
    hmd8_samples::fox::write(&folder.join("assets"))?;

    let manifest = folder.join("Cargo.toml");
    let runtime = format!("{:?}", paths::root().join("runtime"));
    fs::write(
        &manifest,
        fs::read_to_string(&manifest)?.replace("\"../../runtime\"", &runtime),
    )?;
    let config = folder.join(".cargo/config.toml");
    let (cooker, runner) = (build_cooker()?, std::env::current_exe()?);
    let local = format!(
        "\n# These two point into the checkout that made this game.\n[env]\nHMD8 = {cooker:?}\n\n\
         [target.mipsel-sony-psx]\nrunner = [{runner:?}, \"play\"]\n"
    );
    fs::write(&config, fs::read_to_string(&config)? + &local)?;
    Ok(())
}

/// The path of the `hmd8` command, which lies beside this one.
pub fn build_cooker() -> Result<PathBuf> {
    // Together, so that their dependencies keep the features that they were built with.
    let build = [
        "build",
        "--quiet",
        "--package",
        "hmd8-cooker",
        "--package",
        "xtask",
    ];
    process::run(
        Command::new(env!("CARGO"))
            .args(build)
            .current_dir(paths::root()),
    )?;
    let name = format!("hmd8{}", std::env::consts::EXE_SUFFIX);
    Ok(std::env::current_exe()?.with_file_name(name))
}

pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).with_context(|| format!("cannot create {}", to.display()))?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        } else if entry.file_name() != "target" {
            copy_tree(&entry.path(), &to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Mends a game in place, and makes sure that no hazard is left.
pub fn mended(exe: &Path) -> Result<Program> {
    let named = || exe.display().to_string();
    let mut bytes = fs::read(exe).with_context(named)?;
    if hazards::mend(&mut bytes).with_context(named)? > 0 {
        fs::write(exe, &bytes)?;
    }
    let hazards = hazards::scan(&bytes)?.hazards;
    let list: Vec<String> = hazards.iter().map(ToString::to_string).collect();
    ensure!(
        list.is_empty(),
        "{} would go wrong on a console:\n{}",
        named(),
        list.join("\n")
    );
    Ok(Program::new(exe.to_owned(), "", 0))
}

#[cfg(test)]
mod tests {
    /// `cargo xtask test` compiles and runs the template, and so the tutorial's code.
    #[test]
    fn the_tutorial_shows_the_template_as_it_is() {
        let tutorial = include_str!("../../../docs/tutorial.md");
        assert!(tutorial.contains(include_str!("../../../psx-demo/template/src/main.rs")));
    }
}
