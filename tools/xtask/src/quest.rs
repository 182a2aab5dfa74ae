//! `cargo xtask quest`: the sample game, on its disc.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hmd8_devkit::disc::Disc;
use hmd8_devkit::emulator::RunOptions;

use crate::console::{Console, Program};
use crate::{emulator, levels, paths};

const LEVELS: [&str; 3] = ["meadow", "ruins", "crypt"];

pub fn play(options: &RunOptions) -> Result<()> {
    if options.wants_mednafen() {
        emulator::mednafen()?;
    }
    let emulator = options.emulator()?;
    let picture = paths::output("")?.join("quest.png");
    emulator.run(&build()?, &picture, &|line| eprintln!("{line}"))
}

/// Left alone, the game must win every level and come back to the first, with no late frame.
pub fn check() -> Result<()> {
    let lines =
        emulator::mednafen()?.run_until(&build()?, "left crypt", Duration::from_secs(300))?;
    let reports = Vec::from_iter(lines.iter().filter(|line| line.starts_with("left")));
    ensure!(reports.len() == LEVELS.len(), "it printed {lines:?}");
    for (report, level) in reports.into_iter().zip(LEVELS) {
        eprintln!("{report}");
        let wanted = format!("left {level}: 0 late frames");
        ensure!(report.starts_with(&wanted), "it should print: {wanted}");
    }
    Ok(())
}

fn build() -> Result<Program> {
    let folder = paths::output("quest")?;
    let (content, report) = levels::cook(&hmd8_samples::quest::write(&folder)?)?;
    let mut program = (Console::get()?.with_pool(report.budget)).build("quest", &[])?;
    program.check_hazards()?;
    let mut disc = Disc::new(&program.exe)?;
    for (level, pack) in content.levels {
        disc.add_bytes(&format!("{level}.pack"), pack)?;
    }
    let cue = program.disc.insert(folder.join("quest.cue"));
    disc.write(cue).context("cannot write the game's disc")?;
    eprintln!("The disc is {}", cue.display());
    Ok(program)
}
