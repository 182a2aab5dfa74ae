//! `cargo xtask new` and `play`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use hmd8_devkit::emulator::RunOptions;
use hmd8_devkit::game::RUNTIME_FOLDER;
use hmd8_devkit::paths::created;
use hmd8_devkit::toolchain::Toolchain;
use hmd8_devkit::{Program, process};

use crate::{emulator, paths};

/// Runs `hmd8 new`. The command may not be installed, so the game also gets a copy of it.
pub fn create(folder: &Path) -> Result<()> {
    let (toolchain, command) = (Toolchain::get()?, build_command()?);
    process::run(Command::new(&command).arg("new").arg(folder))?;
    let copy = format!("{RUNTIME_FOLDER}/bin/hmd8{}", env::consts::EXE_SUFFIX);
    created(folder.join(&copy).with_file_name(""))?;
    fs::copy(command, folder.join(&copy))?;
    let config = folder.join(".cargo/config.toml");
    let settings = fs::read_to_string(&config)?.replace("[\"hmd8\",", &format!("[{copy:?},"));
    let variable = format!("[env]\nHMD8 = {{ value = {copy:?}, relative = true }}");
    fs::write(config, format!("{settings}\n{variable}\n"))?;
    eprintln!(
        "\nIf hmd8 is not installed, use `{copy} run`, or:\n\n    PATH=\"{}:$PATH\" RUSTC_BOOTSTRAP=1 cargo run --release",
        toolchain.bin().display()
    );
    Ok(())
}

/// Patches a PS-EXE in place and runs it, unless a hazard is left.
pub fn play(exe: &Path, options: &RunOptions) -> Result<()> {
    if hmd8_devkit::disc::data_folder(exe).is_some() {
        eprintln!("warning: this runs the .exe without its disc; `hmd8 run` makes the disc too");
    }
    let mut program = Program::new(exe.to_owned(), "");
    program.make_hazard_free()?;
    if options.wants_mednafen() {
        emulator::mednafen()?;
    }
    eprintln!("The program is {}", exe.display());
    let picture = paths::output("")?.join(exe.file_name().unwrap_or_default());
    (options.emulator()?).run(&program, &picture.with_extension("png"), &|line| {
        eprintln!("{line}")
    })
}

/// Builds the `hmd8` command beside this one, and returns its path.
pub fn build_command() -> Result<PathBuf> {
    // With xtask, so that their dependencies keep the features that they were built with.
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
    let name = format!("hmd8{}", env::consts::EXE_SUFFIX);
    Ok(env::current_exe()?.with_file_name(name))
}

#[cfg(test)]
mod tests {
    /// `cargo xtask test` compiles and runs the template, and so the tutorial's code.
    #[test]
    fn the_tutorial_quotes_the_template_as_it_is() {
        let lines = |text: &'static str| Vec::from_iter(text.lines().map(str::trim));
        let template = lines(include_str!("../../../psx-demo/template/src/main.rs"));
        let blocks = include_str!("../../../docs/tutorial.md")
            .split("```rust")
            .skip(1);
        let blocks = Vec::from_iter(blocks.filter_map(|block| block.split("```").next()));
        assert!(!blocks.is_empty());
        for line in blocks.into_iter().flat_map(lines) {
            assert!(
                template.contains(&line),
                "the template has no line {line:?}"
            );
        }
    }
}
