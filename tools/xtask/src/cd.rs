//! `cargo xtask cd`: tests the CD driver on a disc with faults, and measures streaming.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hmd8_devkit::disc::Disc;
use hmd8_devkit::paths::{read, write};

use crate::console::Console;
use crate::{emulator, golden, levels, paths};

/// 12% of a frame at 30 fps.
const MOST_CYCLES: u32 = 135_600;
/// The most levels of a route that are loaded.
const LEVELS: usize = 12;
/// It marks the sector that is made unreadable.
const SCRATCH: &[u8] = b"the scratch is here";

/// What psx-demo/src/bin/cd-test.rs must print before it measures anything.
const EXPECTED: [&str; 13] = [
    "whole file: Ok(true)",
    "too large: Err(TooLarge(150001))",
    "empty: Ok(0)",
    "missing: Err(NotFound) Err(NotFound) Err(NotFound)",
    "last of many: Ok(2)",
    "seeks: Ok(true)",
    "a long gap is not read through: Ok(true)",
    "slow reader: Ok(true)",
    "lost interrupts: Ok(true)",
    "scratched: bad sector true, pool unchanged true",
    "damaged: Err(Pool(Damaged)), pool unchanged true",
    "cut short: Err(Pool(Truncated)), pool unchanged true",
    "again, version 1: den",
];

pub fn run(manifest: Option<&Path>) -> Result<()> {
    let manifest = manifest.map_or_else(levels::sample, |path| Ok(path.to_owned()))?;
    let (content, report) = levels::cook(&manifest)?;
    let console = Console::get()?.with_pool(report.budget.max(golden::POOL_BYTES));
    let mut program = console.build("cd-test", &[])?;
    program.check_hazards()?;
    let mednafen = emulator::mednafen()?;
    let timeout = Duration::from_secs(300);
    let lines = mednafen.run_until(&program, "whole file", timeout)?;
    ensure!(
        lines == ["whole file: Err(LidOpen)"],
        "with no disc it printed {lines:?}"
    );

    let mut disc = Disc::new(&program.exe)?;
    add_test_files(&mut disc)?;
    let route = &content.route[..content.route.len().min(LEVELS)];
    for (index, &level) in route.iter().enumerate() {
        disc.add_bytes(
            &format!("route/{index}.pack"),
            content.levels[level].1.clone(),
        )?;
    }
    let cue = program.disc.insert(paths::output("cd")?.join("test.cue"));
    disc.write(cue)?;
    scratch(&cue.with_extension("bin"))?;

    let lines = mednafen.run_until(&program, "done", timeout)?;
    lines.iter().for_each(|line| eprintln!("{line}"));
    for (index, expected) in EXPECTED.into_iter().enumerate() {
        ensure!(
            lines.get(index).is_some_and(|line| line == expected),
            "it should print: {expected}"
        );
    }
    let loads = Vec::from_iter(lines.iter().filter(|line| line.starts_with("load")));
    ensure!(loads.len() == route.len() + 1, "not every level was loaded");
    let figure = |line: &str, key: &str| {
        let value = line
            .split(' ')
            .find_map(|pair| pair.strip_prefix(key)?.parse::<u32>().ok());
        value.with_context(|| format!("no {key} in {line:?}"))
    };
    for line in &loads {
        ensure!(
            figure(line, "worst_frame=")? <= MOST_CYCLES,
            "over 12% of a frame: {line}"
        );
    }
    Ok(())
}

fn add_test_files(disc: &mut Disc) -> Result<()> {
    let pattern = (0..150_001_u32).map(|index| (index ^ (index >> 8) ^ (index >> 16)) as u8);
    disc.add_bytes("data/deep/a long name.data", pattern.collect())?;
    disc.add_bytes("empty", Vec::new())?;
    // Enough for a directory of several sectors.
    (0..100).try_for_each(|index| disc.add_bytes(&format!("many/{index:02}"), vec![0; 2]))?;

    let [meadow, den, _] = golden::packs().map(|path| read(&path));
    let den = den?;
    let (mut scratched, mut damaged) = (den.clone(), den.clone());
    scratched[20_480..][..SCRATCH.len()].copy_from_slice(SCRATCH);
    damaged[20_000] ^= 1;
    disc.add_bytes("scratched.pack", scratched)?;
    disc.add_bytes("damaged.pack", damaged)?;
    disc.add_bytes("short.pack", den[..20_000].to_vec())?;
    disc.add_bytes("meadow.pack", meadow?)?;
    disc.add_bytes("den.pack", den)
}

/// Wipes the address of the marked sector, so that a drive never finds it.
fn scratch(bin: &Path) -> Result<()> {
    let mut image = read(bin)?;
    let sector = image
        .chunks_mut(2352)
        .find(|sector| sector[24..].starts_with(SCRATCH));
    sector.context("no sector is marked")?[12..15].fill(0);
    write(bin, image)
}
