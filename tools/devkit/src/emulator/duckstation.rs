//! Runs programs in DuckStation, with our ROM and with settings apart from the user's own.
//!
//! No flag names a BIOS or a settings file, so DuckStation has to be led to another data folder.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{Machine, Video, keyboard};
use crate::{Program, paths, process};

/// What its packages and downloads call the program.
const NAMES: [&str; 7] = [
    "duckstation-qt",
    "duckstation",
    "DuckStation",
    "DuckStation-x64.AppImage",
    "DuckStation-arm64.AppImage",
    "duckstation-qt-x64-ReleaseLTCG",
    "duckstation-qt-ARM64-ReleaseLTCG",
];
/// If either is beside the program, it keeps its data there and ignores the environment.
const PORTABLE_MARKERS: [&str; 2] = ["portable.txt", "settings.ini"];
/// The folders beside the program that belong to it, and not to its user.
const PROGRAM_FOLDERS: [&str; 5] = ["resources", "translations", "QtPlugins", "plugins", "lib"];

pub struct DuckStation {
    pub program: PathBuf,
    pub machine: Machine,
}

impl DuckStation {
    /// Looks on the `PATH`, and where its installer and its users put it.
    pub fn find() -> Result<PathBuf> {
        let home = dirs::home_dir().unwrap_or_default();
        let bundle = "Applications/DuckStation.app/Contents/MacOS";
        let folders = [
            (dirs::data_local_dir().unwrap_or_default()).join("Programs/DuckStation"),
            home.join("Applications"),
            home.join(".local/bin"),
            home.join(bundle),
            Path::new("/").join(bundle),
        ];
        let folders = env::join_paths(folders).ok();
        let installed = |name| which::which_in(name, folders.as_ref(), &home).ok();
        let found = NAMES.into_iter().find_map(paths::program);
        found.or_else(|| NAMES.into_iter().find_map(installed)).context(
            "DuckStation was not found. Get it from https://www.duckstation.org, and put it on the \
             PATH or give its path to --emulator",
        )
    }

    /// Runs a program in a window until the user closes it.
    pub fn play(&self, program: &Program) -> Result<()> {
        // Each video standard has its own settings, so that they never have to be edited.
        let name = format!("duckstation-{:?}", self.machine.video).to_lowercase();
        let mut command = self.command(&paths::cache()?.join(name))?;
        eprintln!("{}", keyboard::help());
        process::run(command.args(["-batch", "--"]).arg(program.boot_file()?))
    }

    /// Sets up a data folder below `home`, and returns the command that uses it.
    fn command(&self, home: &Path) -> Result<Command> {
        let real = fs::canonicalize(&self.program)?;
        let is_portable = (PORTABLE_MARKERS.iter()).any(|name| real.with_file_name(name).exists());
        let mut command;
        let data = if cfg!(windows) || is_portable {
            // Only portable mode can be redirected here, so it runs from a portable copy.
            let folder = home.join("portable");
            command = Command::new(copy_program(&real, &folder)?);
            paths::write(&folder.join(PORTABLE_MARKERS[0]), "")?;
            folder
        } else if cfg!(target_os = "macos") {
            command = Command::new(&self.program);
            command.env("HOME", home);
            home.join("Library/Application Support/DuckStation")
        } else {
            command = Command::new(&self.program);
            command.env("XDG_CONFIG_HOME", home);
            home.join("duckstation")
        };
        paths::write(&data.join("bios/hmd8.bin"), self.machine.bios_image()?)?;
        // Whatever the user changes there, such as the renderer or a gamepad, is kept.
        if !data.join("settings.ini").exists() {
            paths::write(&data.join("settings.ini"), settings(self.machine.video))?;
        }
        Ok(command)
    }
}

/// Copies the program and its libraries, but none of the user's files. Returns the copy's path.
fn copy_program(program: &Path, to: &Path) -> Result<PathBuf> {
    paths::created(to.to_owned())?;
    for entry in fs::read_dir(program.with_file_name(""))? {
        let (from, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if from.is_dir() && PROGRAM_FOLDERS.iter().any(|folder| name == *folder) {
            paths::copy_folder(&from, &to.join(name))?;
        } else if from == program || name == "qt.conf" || paths::has_extension(&from, "dll") {
            paths::write(&to.join(&name), paths::read(&from)?)?;
            fs::set_permissions(to.join(name), fs::metadata(from)?.permissions())?;
        }
    }
    Ok(to.join(program.file_name().unwrap_or_default()))
}

fn settings(video: Video) -> String {
    let region = match video {
        Video::Ntsc => "NTSC-U",
        Video::Pal => "PAL",
    };
    let mut settings = format!(
        "[Main]\nSettingsVersion = 3\nSetupWizardIncomplete = false\nConfirmPowerOff = false\n\
         SaveStateOnExit = false\n\n\
         [AutoUpdater]\nCheckAtStartup = false\n\n\
         [Console]\nRegion = {region}\n\n\
         [BIOS]\nPathNTSCU = hmd8.bin\nPathNTSCJ = hmd8.bin\nPathPAL = hmd8.bin\n\
         PatchFastBoot = false\nTTYLogging = true\n\n\
         [Logging]\nLogToConsole = true\n\n\
         [Hotkeys]\nPowerOff = Keyboard/Escape\n\n\
         [Pad1]\nType = DigitalController\n"
    );
    for binding in keyboard::BINDINGS {
        let _ = writeln!(settings, "{} = Keyboard/{}", binding.button, binding.key);
    }
    settings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_portable_installation_is_left_as_it_was() {
        let (theirs, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let files = [
            "duckstation.exe",
            "Qt6.dll",
            "resources/a",
            "settings.ini",
            "bios/sony.bin",
        ];
        for name in files {
            paths::write(&theirs.path().join(name), name).unwrap();
        }
        let duckstation = DuckStation {
            program: theirs.path().join(files[0]),
            machine: Machine::default(),
        };
        let command = duckstation.command(home.path()).unwrap();

        let copy = Path::new(command.get_program());
        assert!(copy.starts_with(home.path()));
        let read = |name| fs::read_to_string(copy.with_file_name(name)).unwrap_or_default();
        assert!(files[..3].iter().all(|name| read(*name) == *name));
        assert!(read("settings.ini").contains("PathNTSCU = hmd8.bin"));
        assert_eq!(read("bios/sony.bin"), "");
        let bios = fs::metadata(copy.with_file_name("bios/hmd8.bin")).unwrap();
        assert_eq!(bios.len(), 512 * 1024);
        for name in files {
            assert_eq!(fs::read_to_string(theirs.path().join(name)).unwrap(), name);
        }
        assert_eq!(fs::read_dir(theirs.path()).unwrap().count(), files.len());
    }
}
