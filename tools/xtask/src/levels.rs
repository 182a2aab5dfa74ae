//! `cargo xtask levels`: plays through a game's levels from a disc, and compares the pool's figures
//! with the cooker's.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hmd8_cooker::{PoolOptions, PoolReport, cook_pool};
use hmd8_devkit::emulator::Press;
use hmd8_devkit::viewer::Content;

use crate::console::Console;
use crate::{emulator, golden, paths};

const CIRCLE: u16 = 1 << 13;

/// Writes the sample campaign, and returns the path of its manifest.
pub fn sample() -> Result<PathBuf> {
    Ok(hmd8_samples::campaign::write(&paths::output("sample")?)?)
}

/// Cooks a manifest, with a route through all its levels.
pub fn cook(manifest: &Path) -> Result<(Content, PoolReport)> {
    let mut options = PoolOptions::default();
    options.cache = Some(paths::output("levels")?.join("cache"));
    eprintln!("Cooking {}", manifest.display());
    let cooked = cook_pool(manifest, &options, |_| {})?;
    let report = cooked.report;
    let mut content = Content {
        levels: (cooked
            .packs
            .into_iter()
            .map(|pack| (pack.level, pack.bytes)))
        .collect(),
        pool_bytes: report.budget,
        ..Content::default()
    };
    content.plan_route(
        report
            .transitions
            .iter()
            .map(|step| (&*step.from, &*step.to)),
    );
    Ok((content, report))
}

/// Goes through every level, pressing Circle as soon as each has loaded.
pub fn run(manifest: &Path) -> Result<()> {
    let (content, report) = cook(manifest)?;
    let program = Console::get()?.viewer(&content)?;
    let mut mednafen = emulator::mednafen()?;
    let press = |frame| Press {
        first: frame,
        last: frame,
        buttons: CIRCLE,
    };
    mednafen.machine.presses = (1..5000).map(|index| press(16 * index)).collect();
    // The last level of a route is one that it has not visited before.
    let last = content.route.last().context("the manifest has no level")?;
    let marker = format!("Level {}:", content.levels[*last].0);
    let timeout = Duration::from_secs(60 + 20 * content.route.len() as u64);
    let lines = mednafen.run_until(&program, &marker, timeout)?;
    compare(&lines, &content, &report)
}

/// The viewer tours the sample's levels by itself, and must show a fox all the while.
pub fn check() -> Result<()> {
    let (content, report) = cook(&sample()?)?;
    let program = Console::get()?.viewer(&content)?;
    // Once a second, from when the first level is there until the third is.
    let seen = emulator::mednafen()?.record(&program, 120..780, 60)?;
    compare(&seen.lines, &content, &report)?;
    for (second, frame) in seen.frames.iter().enumerate() {
        let path = paths::output("levels")?.join(format!("{second}.png"));
        frame.save(&path)?;
        ensure!(
            golden::orange_pixels(frame) > 50,
            "{} shows no fox",
            path.display()
        );
    }
    Ok(())
}

/// Compares what the viewer printed for each level of the route with the report.
fn compare(lines: &[String], content: &Content, report: &PoolReport) -> Result<()> {
    let mut lines = lines.iter().filter(|line| line.starts_with("Level"));
    let (mut from, mut transitions) = ("", 0);
    for to in content.route.iter().map(|&index| &report.levels[index]) {
        let line = lines
            .next()
            .with_context(|| format!("the viewer never reached {}", to.name))?;
        eprintln!("{line}");
        let joins = |ends: [&str; 2]| ends == [from, &to.name] || ends == [&to.name, from];
        let step = report
            .transitions
            .iter()
            .find(|step| joins([&step.from, &step.to]));
        // The report has no figure for a jump between levels that no transition joins.
        let peak = step
            .map(|step| step.bytes)
            .or(from.is_empty().then_some(to.bytes));
        let peak = peak.map_or(String::new(), |peak| format!("peak {peak}"));
        let figures = format!("{peak}, then {};", to.bytes);
        ensure!(
            line.starts_with(&format!("Level {}:", to.name)) && line.contains(&figures),
            "the report has, for {}: {figures}",
            to.name
        );
        (from, transitions) = (&to.name, transitions + usize::from(step.is_some()));
    }
    eprintln!(
        "The pool's figures equal the report's in {} levels and {transitions} transitions.",
        report.levels.len()
    );
    Ok(())
}
