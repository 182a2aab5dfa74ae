//! Runs one of the benchmark's programs, and reads what it printed.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::console::{Console, Program};
use crate::{demo, emulator, paths};

pub struct Run {
    pub program: Program,
    /// From lines of a name and `key=number` pairs.
    pub counts: BTreeMap<String, HashMap<String, f64>>,
    lines: Vec<String>,
}

impl Run {
    pub fn of(console: &Console, name: &str, files: &[PathBuf]) -> Result<Self> {
        let program = console.build(name, files)?;
        program.check_hazards()?;
        Self::of_program(program, name)
    }

    pub fn of_program(program: Program, name: &str) -> Result<Self> {
        let lines = emulator::mednafen()?.run_until(&program, "done", Duration::from_secs(600))?;
        fs::write(
            paths::output("")?.join(name).with_extension("log"),
            lines.join("\n"),
        )?;
        let pair = |text: &str| {
            let (key, number) = text.split_once('=')?;
            Some((key.to_owned(), number.parse().ok()?))
        };
        let counts = lines.iter().filter_map(|line| {
            let (name, pairs) = line.split_once(' ')?;
            Some((
                name.to_owned(),
                pairs.split(' ').map(pair).collect::<Option<_>>()?,
            ))
        });
        Ok(Self {
            program,
            counts: counts.collect(),
            lines,
        })
    }

    pub fn get(&self, name: &str, key: &str) -> Result<f64> {
        let count = self.counts.get(name).and_then(|counts| counts.get(key));
        count
            .copied()
            .with_context(|| format!("the console did not print {name} {key}"))
    }

    pub fn whole(&self, name: &str, key: &str) -> Result<u64> {
        self.get(name, key).map(|count| count as u64)
    }

    /// Prints nothing if this program does not profile `scene`.
    pub fn print_profile(&self, scene: &str) {
        // Each is `profile SCENE ADDRESS TICKS`.
        let prefix = format!("profile {scene} ");
        let mut functions = HashMap::<&str, u32>::new();
        for line in self.lines.iter().filter_map(|l| l.strip_prefix(&prefix)) {
            let (address, ticks) = line.split_once(' ').unwrap_or_default();
            let address = u32::from_str_radix(address, 16).unwrap_or(0);
            let function = self.program.function_at(address).unwrap_or("?");
            *functions.entry(function).or_default() += ticks.parse().unwrap_or(0);
        }
        if functions.is_empty() {
            return;
        }
        let total: u32 = functions.values().sum();
        let mut functions: Vec<_> = functions.into_iter().collect();
        functions.sort_by_key(|&(name, ticks)| (std::cmp::Reverse(ticks), name));
        println!("\nWhere the cycles of {scene} go:");
        for (name, ticks) in functions
            .into_iter()
            .filter(|(_, ticks)| ticks * 500 >= total)
        {
            println!(
                "{:>6.1}%  {name}",
                100.0 * f64::from(ticks) / f64::from(total)
            );
        }
    }
}

/// Cooks into a folder of the benchmark's own. `flags` are separated by spaces.
pub fn cook(model: &Path, folder: &str, flags: &str, clips: Option<&str>) -> Result<PathBuf> {
    let clips = clips.into_iter().flat_map(|clips| ["--clips", clips]);
    let flags = flags.split_whitespace().chain(clips).map(OsString::from);
    demo::cook(model, &format!("bench/{folder}"), &Vec::from_iter(flags))
}

pub fn tenths(figure: f64) -> f64 {
    (figure * 10.0).round() / 10.0
}
