//! A campaign's packs in the viewer.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hmd8_cooker::{PoolOptions, PoolReport, cook_pool};

use crate::console::Console;
use crate::emulator::Mednafen;
use crate::{golden, paths};

/// What the viewer leaves of the console's RAM, for the pool and the packs.
const ROOM: usize = 1_100_000;

/// Some levels that follow one another.
pub struct Route {
    pub packs: Vec<PathBuf>,
    pub report: PoolReport,
}

/// Writes the sample campaign, and returns the path of its manifest.
pub fn sample() -> Result<PathBuf> {
    Ok(hmd8_samples::campaign::write(&paths::output("sample")?)?)
}

/// Cooks a campaign, and follows its transitions from the first level while the packs fit in RAM.
pub fn cook(manifest: &Path) -> Result<Route> {
    let folder = paths::output("levels")?;
    let mut options = PoolOptions::default();
    options.cache = Some(folder.join("cache"));
    eprintln!("Cooking {}", manifest.display());
    let cooked = cook_pool(manifest, &options, |_| {})?;
    let report = cooked.report;
    report
        .warnings
        .iter()
        .for_each(|line| eprintln!("warning: {line}"));
    eprintln!("{report}");

    let (mut unvisited, mut packs) = (cooked.packs, Vec::new());
    let (mut next, mut room) = (0, ROOM.saturating_sub(report.budget));
    while unvisited
        .get(next)
        .is_some_and(|pack| pack.bytes.len() <= room)
    {
        let pack = unvisited.remove(next);
        room -= pack.bytes.len();
        let path = folder.join(format!("{}.pack", pack.level));
        fs::write(&path, &pack.bytes)?;
        packs.push(path);
        let mut onward = report
            .transitions
            .iter()
            .filter(|step| step.from == pack.level);
        next = (onward.find_map(|step| unvisited.iter().position(|pack| pack.level == step.to)))
            .unwrap_or(0);
    }
    ensure!(
        !packs.is_empty(),
        "the pool and the first level's pack do not fit in the console's RAM"
    );
    if !unvisited.is_empty() {
        eprintln!(
            "Packs go in the executable, so only {} of the levels are shown.",
            packs.len()
        );
    }
    Ok(Route { packs, report })
}

/// The viewer goes round the sample's levels, and its pool must use what the cooker said.
pub fn check() -> Result<()> {
    let Route { packs, report } = cook(&sample()?)?;
    let console = Console::get()?.with_pool(report.budget);
    let program = console.build("viewer", &packs)?;
    program.check_hazards()?;
    // Once a second, for a round of the three and a little more.
    let seen = Mednafen::get(console.boot_rom()?)?.record(&program, 30..1000, 60)?;

    let mut lines = seen.lines.iter().filter(|line| line.starts_with("Level"));
    let mut from = None;
    for to in ["meadow", "den", "ridge", "meadow"] {
        let alone = report.levels.iter().find(|level| level.name == to);
        let alone = alone.context("the sample has lost a level")?.bytes;
        let step =
            (report.transitions.iter()).find(|step| Some(&*step.from) == from && step.to == to);
        let expected = format!(
            "Level {to}: peak {}, then {alone};",
            step.map_or(alone, |step| step.bytes)
        );
        let line = lines
            .next()
            .with_context(|| format!("the viewer never reached {to}"))?;
        eprintln!("{line}");
        ensure!(
            line.starts_with(&expected),
            "the console should have said: {expected}"
        );
        from = Some(to);
    }
    for (second, frame) in seen.frames.iter().enumerate() {
        let path = paths::output("levels")?.join(format!("{second}.png"));
        frame.save(&path)?;
        ensure!(
            golden::orange_pixels(frame) > 50,
            "{} shows no orange fox",
            path.display()
        );
    }
    Ok(())
}
