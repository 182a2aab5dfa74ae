//! Follows the tutorial as a user would, from `cargo install` to a disc that changes level.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use hmd8_devkit::paths::{created, program, read};
use hmd8_devkit::toolchain::Toolchain;
use hmd8_devkit::{cargo, process};
use serde_json::Value;

use crate::steps::Outcome;
use crate::{emulator, golden, paths};

/// The repository's name, which Cargo also gives to its copies of it.
const REPOSITORY: &str = "hmd8-install-test";

pub fn check() -> Result<Outcome> {
    emulator::mednafen()?;
    let home = tempfile::tempdir()?;
    let home = home.path();
    let hmd8 = install(home)?;
    let run = |folder: &Path, arguments: &[&str]| {
        let mut command = Command::new(&hmd8);
        // Build scripts and macros that the demo has built are not built again.
        command.env("CARGO_TARGET_DIR", paths::output("build")?);
        command.stderr(std::io::stderr());
        let printed = process::output(command.args(arguments).current_dir(folder));
        printed.with_context(|| format!("`hmd8 {}` failed", arguments.join(" ")))
    };

    run(home, &["new", "game"])?;
    check_no_file_names(&home.join("game"), &[home, paths::root()])?;
    // A teammate gets only what is committed, and in another place.
    git(&home.join("game"), &home.join("game"))?;
    let game = paths::output("install")?.join("moved game");
    let _ = fs::remove_dir_all(&game);
    process::run(
        Command::new("git")
            .args(["clone", "--quiet"])
            .arg(home.join("game"))
            .arg(&game),
    )?;
    fs::remove_dir_all(home.join("game"))?;

    let lock_file = read(&game.join("Cargo.lock"))?;
    let built = run(&game, &["build"])?;
    let exe = built
        .lines()
        .last()
        .context("`hmd8 build` printed no path")?;
    ensure!(
        read(&game.join("Cargo.lock"))? == lock_file,
        "psx-demo/template/Cargo.lock is out of date"
    );
    // Under fat LTO its panic handler could not be replaced, and that has a hazard.
    let has_psx = String::from_utf8_lossy(&lock_file).contains("name = \"psx\"");
    ensure!(!has_psx, "a new game must not link the psx crate");
    run(&game, &["check-exe", exe])?;
    run(&game, &["disc", exe, "-o", "game.cue"])?;

    for video in ["ntsc", "pal"] {
        let flags = "run game.cue --pad 20:circle --frames 10,130 --screenshot shot.png --video";
        let printed = run(&game, &Vec::from_iter(flags.split(' ').chain([video])))?;
        let levels = Vec::from_iter(printed.lines().filter(|line| line.starts_with("level")));
        ensure!(
            levels == ["level meadow", "level den"],
            "in {video} the game printed:\n{printed}"
        );
        ensure!(printed.contains("footstep"), "no event was delivered");
        let frame = |count| image::open(game.join(format!("shot-{count}.png")));
        let (before, after) = (frame(10)?.into_rgb8(), frame(130)?.into_rgb8());
        after.save(paths::output("")?.join(format!("template-{video}.png")))?;
        before.save(tenth_frame(video)?)?;
        let shows_fox = [&before, &after].map(|frame| golden::orange_pixels(frame) > 200);
        ensure!(shows_fox == [true; 2], "in {video} the game shows no fox");
        ensure!(before != after, "in {video} the fox does not move");
        // The picture must fill the frame, in PAL too.
        let corners = [(0, 0), (319, 0), (0, 239), (319, 239)];
        let is_lit = corners.map(|(x, y)| after.get_pixel(x, y).0 != [0; 3]);
        ensure!(is_lit == [true; 4], "in {video} the picture is off centre");
    }
    lint(&game)?;
    read_disc_independently(&game, Path::new(exe))
}

/// Where [`check`] leaves the template's tenth frame.
pub fn tenth_frame(video: &str) -> Result<PathBuf> {
    Ok(paths::output("")?.join(format!("template-{video}-10.png")))
}

/// Takes the program and a pack back out of the image, with readers that are not ours.
fn read_disc_independently(game: &Path, exe: &Path) -> Result<Outcome> {
    if let Some(missing) = ["bchunk", "isoinfo"]
        .into_iter()
        .find(|name| program(name).is_none())
    {
        return Ok(Outcome::PartlySkipped(format!(
            "{missing} is not installed"
        )));
    }
    let mut bchunk = Command::new("bchunk");
    process::output(
        bchunk
            .args(["game.bin", "game.cue", "track"])
            .current_dir(game),
    )
    .context("bchunk cannot read the disc")?;
    let pack = exe.with_file_name("disc/den.pack");
    for (name, original) in [("/GAME.EXE;1", exe), ("/DEN.PAC;1", &pack)] {
        let mut isoinfo = Command::new("isoinfo");
        isoinfo
            .args(["-i", "track01.iso", "-x", name])
            .current_dir(game);
        ensure!(
            isoinfo.output()?.stdout == read(original)?,
            "isoinfo reads another {name}"
        );
    }
    Ok(Outcome::Passed)
}

/// Installs the command from a Git repository of the working tree, and then deletes that and
/// Cargo's copies of it.
fn install(home: &Path) -> Result<PathBuf> {
    let repository = paths::output("install")?.join(REPOSITORY);
    let _ = fs::remove_dir_all(&repository);
    git(&created(repository.clone())?, paths::root())?;
    let path = repository.display().to_string().replace('\\', "/");
    let url = format!("file:///{}", path.trim_start_matches('/'));
    let mut install = Command::new(env!("CARGO"));
    install.args([
        "install",
        "--locked",
        "--git",
        &url,
        "hmd8-cooker",
        "--root",
    ]);
    // The dependencies are built already for this profile. Our own crates cannot be reused, and
    // optimising them would take minutes.
    install
        .arg(home)
        .args(["--debug", "--config=profile.dev.opt-level=0"])
        .arg("--config=profile.dev.package.hmd8-cooker.opt-level=0");
    install
        .arg("--target-dir")
        .arg(paths::root().join("target"));
    install.arg("--message-format=json-render-diagnostics");
    let messages = process::output(install.stderr(std::io::stderr()));
    remove_our_libraries(&messages.context("`cargo install` failed")?)?;

    fs::remove_dir_all(repository)?;
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let cargo_home = cargo_home.context("there is no home folder")?;
    for copies in ["git/db", "git/checkouts"] {
        for copy in fs::read_dir(cargo_home.join(copies))? {
            let copy = copy?;
            if copy.file_name().to_string_lossy().starts_with(REPOSITORY) {
                fs::remove_dir_all(copy.path())?;
            }
        }
    }
    Ok(home.join(format!("bin/hmd8{}", env::consts::EXE_SUFFIX)))
}

/// Cargo assumes that files in its own copies of a repository never change, so it would reuse these
/// libraries for another commit. This removes them, and fails if one was reused.
fn remove_our_libraries(cargo_messages: &str) -> Result<()> {
    let messages =
        (cargo_messages.lines()).filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let is_ours = |message: &Value| message["manifest_path"].to_string().contains(REPOSITORY);
    let ours = Vec::from_iter(messages.filter(is_ours));
    let files = ours
        .iter()
        .filter_map(|message| message["filenames"].as_array());
    for file in files.flatten().filter_map(Value::as_str) {
        if file.ends_with(".rlib") {
            fs::remove_file(file)?;
        }
    }
    ensure!(
        !ours.is_empty() && ours.iter().all(|message| message["fresh"] == false),
        "Cargo reused the build of a run that was interrupted; run the test again"
    );
    Ok(())
}

/// Makes `repository` a Git repository, with one commit of the files that `files` does not ignore.
fn git(repository: &Path, files: &Path) -> Result<()> {
    let git = || {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(repository.join(".git"));
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        git.args(["-c", "commit.gpgsign=false", "--work-tree=."])
            .current_dir(files);
        git
    };
    process::run(
        Command::new("git")
            .args(["init", "--quiet"])
            .arg(repository),
    )?;
    process::run(git().args(["add", "--all"]))?;
    process::run(git().args(["commit", "--quiet", "--no-verify", "--message=Test"]))
}

/// Fails if any file below `path` has one of the `folders` in it.
fn check_no_file_names(path: &Path, folders: &[&Path]) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?
            .try_for_each(|entry| check_no_file_names(&entry?.path(), folders));
    }
    let text = String::from_utf8_lossy(&read(path)?).into_owned();
    for folder in folders {
        let folder = folder.to_string_lossy();
        ensure!(
            !text.contains(&*folder),
            "{} holds the path {folder}",
            path.display()
        );
    }
    Ok(())
}

fn lint(game: &Path) -> Result<()> {
    let mut clippy = Toolchain::get()?.command("cargo-clippy")?;
    clippy.args(["clippy", "--locked", "--release", "--", "-D", "warnings"]);
    // The demo's path to the target file, for which `core` has been checked already.
    clippy.env(
        "CARGO_BUILD_TARGET",
        paths::root().join("mipsel-sony-psx.json"),
    );
    clippy.env("CARGO_TARGET_DIR", paths::output("build")?);
    clippy
        .env("HMD8", crate::game::build_command()?)
        .current_dir(game);
    cargo::run(clippy)
}
