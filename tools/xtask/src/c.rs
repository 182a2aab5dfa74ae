//! The C library's checks, and building the programs of psx-demo/c.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use hmd8_devkit::c::{ARCHIVE, build_archive, compiler_prefix};
use hmd8_devkit::paths::{program, read, write};
use hmd8_devkit::{Program, hazards, process};

use crate::steps::Outcome;
use crate::{demo, dist, emulator, game, golden, install, paths};

const FLAGS: &str = "-march=r3000 -mabi=32 -mno-abicalls -fno-pic -G0 -ffreestanding -nostdlib -O2 \
    -fno-stack-protector -Wall -Wextra -pedantic -Werror";

pub fn include() -> PathBuf {
    paths::root().join("runtime/c/include")
}

/// Builds the library, once in a run, and returns its path.
pub fn archive() -> Result<&'static Path> {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    if BUILT.get().is_none() {
        let path = paths::output("c")?.join(ARCHIVE);
        write(
            &path,
            build_archive(paths::root(), &paths::output("build")?)?,
        )?;
        _ = BUILT.set(path);
    }
    Ok(BUILT.wait())
}

pub fn define_path(name: &str, path: &Path) -> String {
    format!("-D{name}={:?}", path.to_string_lossy().replace('\\', "/"))
}

fn tool(name: &str) -> Result<Command> {
    Ok(Command::new(format!("{}{name}", compiler_prefix()?)))
}

/// Builds `psx-demo/c/NAME.c` with the template's start-up code. It must need no patch.
pub fn compile(name: &str, flags: &[String]) -> Result<Program> {
    let (demo, elf) = (
        paths::root().join("psx-demo"),
        paths::output("c")?.join(name),
    );
    let mut gcc = tool("gcc")?;
    gcc.args(FLAGS.split_whitespace())
        .args(["-std=c99", "-msoft-float", "-static"])
        .args(flags);
    gcc.args([
        "-Wl,--gc-sections,--fatal-warnings,--build-id=none",
        "-T",
        "template-c/psexe.ld",
    ]);
    gcc.args([&format!("c/{name}.c"), "template-c/src/start.c"]);
    gcc.arg(archive()?)
        .arg("-I")
        .arg(include())
        .arg("-o")
        .arg(&elf);
    process::run(gcc.current_dir(demo))?;
    let exe = elf.with_extension("exe");
    process::run(tool("objcopy")?.args(["-O", "binary"]).args([&elf, &exe]))?;
    let report = hazards::scan(&read(&exe)?)?;
    let hazards = Vec::from_iter(report.hazards.iter().map(ToString::to_string));
    ensure!(
        hazards.is_empty(),
        "{name} has hazards:\n{}",
        hazards.join("\n")
    );
    Ok(Program::new(exe, ""))
}

fn without_compiler() -> Option<Outcome> {
    let skipped = |_| Outcome::Skipped("no MIPS GCC is installed".into());
    compiler_prefix().err().map(skipped)
}

pub fn check_library() -> Result<Outcome> {
    if let Some(skipped) = without_compiler() {
        return Ok(skipped);
    }
    let symbols = |flags: &[&str], file: &Path| {
        let listed = process::output(tool("nm")?.args(flags).arg(file)).context("nm failed")?;
        let names = listed.lines().filter(|line| line.contains(' '));
        anyhow::Ok(Vec::from_iter(
            names.filter_map(|line| Some(line.rsplit(' ').next()?.to_owned())),
        ))
    };
    let exported = symbols(&["--extern-only", "--defined-only"], archive()?)?;
    let are_ours = exported.iter().all(|name| name.starts_with("hmd8_"));
    ensure!(
        are_ours && exported.len() > 60,
        "the library exports {exported:?}"
    );
    let needed = symbols(&["--undefined-only"], archive()?)?;
    ensure!(
        needed == ["__bss_end", "__bss_start"],
        "the library needs {needed:?}"
    );

    let mut cpp = Command::new("c++");
    cpp.args([
        "-fsyntax-only",
        "-std=c++11",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "-xc++",
    ]);
    process::run(cpp.arg(include().join("hmd8_console.h")))?;

    let flags = "--anim tracks --flexes smile --lod-count 2 --max-vertices 400 --max-vram 8192";
    let flags = Vec::from_iter(flags.split(' ').map(OsString::from));
    let fox = demo::cook(&demo::sample()?, "c", &flags)?;
    let mut flags = vec![
        define_path("FOX", &fox),
        define_path("PACK", &golden::packs()[0]),
    ];
    let checks = compile("checks", &flags)?;
    emulator::mednafen()?.run_until(&checks, "done", Duration::from_secs(60))?;
    let linked = symbols(&[], &checks.exe.with_extension(""))?;
    let has = |name: &str| linked.iter().any(|linked| linked == name);
    ensure!(
        has("hmd8_draw") && !has("hmd8_drive_step"),
        "what is not called must be dropped"
    );

    // With every function kept, the scan covers the whole library. psyqo builds for hard floats.
    let pointers = exported
        .iter()
        .map(|name| format!("(void (*)(void)){name},"));
    flags.push(format!("-DEVERY_FUNCTION={}", String::from_iter(pointers)));
    flags.extend(["-mhard-float".into(), "-mfp32".into()]);
    compile("checks", &flags)?;
    Ok(Outcome::Passed)
}

/// Follows the manual from the release archive, with no Rust to be found.
pub fn check_game() -> Result<Outcome> {
    if let Some(skipped) = without_compiler() {
        return Ok(skipped);
    }
    let wanted = install::tenth_frame("ntsc")?;
    let wanted = image::open(&wanted).context("the install step must run before this one")?;
    let (archive, home) = (dist::pack(&game::build_command()?)?, tempfile::tempdir()?);
    let mut unpack = Command::new("tar");
    process::run(
        unpack
            .arg("--strip-components=1")
            .arg("-xzf")
            .arg(archive)
            .current_dir(&home),
    )?;

    let has_rust = |folder: &PathBuf| {
        ["cargo", "rustc", "rustup", "micromamba"]
            .iter()
            .any(|name| folder.join(name).exists())
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).filter(|folder| !has_rust(folder)))?;
    if program("make").is_none() {
        return Ok(Outcome::Skipped("Make is not installed".into()));
    }
    let run = |line: &str| {
        let mut hmd8 = Command::new(home.path().join("bin/hmd8"));
        hmd8.env_clear().env("PATH", &path).env("HOME", home.path());
        hmd8.args(line.split(' '))
            .current_dir(&home)
            .stderr(std::io::stderr());
        process::output(&mut hmd8).with_context(|| format!("`hmd8 {line}` failed"))
    };
    run("new --c game")?;
    let built = run("build game")?;
    ensure!(
        built.trim_end().ends_with("game.exe"),
        "`hmd8 build` printed {built}"
    );
    run("check-exe game/build/game.exe")?;
    run("disc game/build/game.exe -o game.cue")?;
    let printed = run("run game.cue --pad 20:circle --frames 10,130 --screenshot shot.png")?;
    let has_all = ["meadow.pack", "footstep", "den.pack"].map(|line| printed.contains(line));
    ensure!(has_all == [true; 3], "the game printed:\n{printed}");
    let seen = paths::output("")?.join("template-c.png");
    fs::copy(home.path().join("shot-10.png"), &seen)?;
    let is_same = image::open(&seen)?.into_rgb8() == wanted.into_rgb8();
    ensure!(
        is_same,
        "{} differs from the Rust template's frame",
        seen.display()
    );

    // The depfile has Make cook again after a texture changes, and only then.
    let cooked = || anyhow::Ok(fs::metadata(home.path().join("game/build/hero.h"))?.modified()?);
    let before = cooked()?;
    run("build game")?;
    ensure!(cooked()? == before, "the hero was cooked again for nothing");
    let material = home.path().join("game/assets/materials/models/hmd8");
    let material = fs::read_dir(material)?
        .next()
        .context("it has no materials")??
        .path();
    fs::write(&material, read(&material)?)?;
    run("build game")?;
    ensure!(
        cooked()? > before,
        "a change to {} was missed",
        material.display()
    );
    run("view game/build/hero.hmd8 --frames 1")?;
    Ok(Outcome::Passed)
}
