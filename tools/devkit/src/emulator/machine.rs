//! The console to emulate: its region, its BIOS, and what is pressed on its pad.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Press;
use crate::{Program, paths};

/// Built from psx-demo/boot-rom by `cargo xtask rom`, without the zeros at its end.
pub const BOOT_ROM: &[u8] = include_bytes!("boot-rom.bin");

const BIOS_BYTES: usize = 512 * 1024;
/// Where a BIOS has the letter of its region.
const REGION_LETTER: usize = 0x7_FF52;
/// runtime/console/src/pad/script.rs reads the presses from here, and describes their layout.
const PAD_SCRIPT: usize = 0x7_0000;
const PAD_SIGNATURE: &[u8] = b"HMD8PADS";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Video {
    /// A North American console, with 60 video frames a second
    #[default]
    Ntsc,
    /// A European console, with 50
    Pal,
}

impl Video {
    pub fn frames_per_second(self) -> u32 {
        match self {
            Self::Ntsc => 60,
            Self::Pal => 50,
        }
    }
}

#[derive(Clone, Default)]
pub struct Machine {
    pub video: Video,
    /// A BIOS to boot from in place of our ROM.
    pub bios: Option<PathBuf>,
    pub presses: Vec<Press>,
}

impl Machine {
    /// The image to boot from: the user's BIOS, or our ROM set up for this machine.
    pub fn bios_image(&self) -> Result<Vec<u8>> {
        if let Some(path) = &self.bios {
            let bytes = fs::metadata(path).map_or(0, |metadata| metadata.len());
            let name = path.display();
            ensure!(
                bytes == BIOS_BYTES as u64,
                "{name} is not a BIOS image of 512 KiB"
            );
            return paths::read(path);
        }
        let mut rom = BOOT_ROM.to_vec();
        if !self.presses.is_empty() {
            rom.resize(PAD_SCRIPT, 0);
            rom.extend(PAD_SIGNATURE);
            for press in &self.presses {
                let words = [press.first, press.last, press.buttons.into()];
                rom.extend(words.map(u32::to_le_bytes).as_flattened());
            }
            // An empty press must follow the last.
            ensure!(
                rom.len() + 12 <= REGION_LETTER,
                "--pad has too many presses"
            );
        }
        rom.resize(BIOS_BYTES, 0);
        rom[REGION_LETTER] = match self.video {
            Video::Ntsc => b'A',
            Video::Pal => b'E',
        };
        Ok(rom)
    }

    /// Fails if there are presses, and the program would not see them.
    pub fn check_scriptable(&self, program: &Program) -> Result<()> {
        if self.presses.is_empty() {
            return Ok(());
        }
        let files = match paths::has_extension(&program.exe, "cue") {
            true => tracks(&program.exe)?,
            false => vec![program.exe.clone()],
        };
        for file in files {
            let bytes = paths::read(&file)?;
            if bytes
                .chunks(PAD_SIGNATURE.len())
                .any(|word| word == PAD_SIGNATURE)
            {
                return Ok(());
            }
        }
        let name = program.exe.display();
        anyhow::bail!("--pad cannot reach {name}, which does not read the pad with hmd8-console")
    }
}

/// The files that a cue sheet names.
pub fn tracks(cue: &Path) -> Result<Vec<PathBuf>> {
    let sheet = paths::read(cue)?;
    let track = |line: &str| {
        let (name, _kind) = line.trim().strip_prefix("FILE ")?.rsplit_once(' ')?;
        Some(cue.with_file_name(name.trim().trim_matches('"')))
    };
    let tracks = Vec::from_iter(String::from_utf8_lossy(&sheet).lines().filter_map(track));
    ensure!(
        !tracks.is_empty(),
        "{} is no cue sheet: it names no FILE",
        cue.display()
    );
    for track in &tracks {
        let (cue, name) = (cue.display(), track.display());
        ensure!(track.is_file(), "{cue} names {name}, which is missing");
    }
    Ok(tracks)
}
