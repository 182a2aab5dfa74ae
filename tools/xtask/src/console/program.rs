//! A built PS-EXE, and what its link map says is where.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hmd8_cooker::hazards;

pub struct Program {
    pub exe: PathBuf,
    /// The sections of code, each of which is a function.
    functions: Vec<(Range<u32>, String)>,
    /// Added after linking.
    mended_instructions: usize,
}

impl Program {
    pub fn new(exe: PathBuf, link_map: &str, mended_instructions: usize) -> Self {
        let function = |line: &str| {
            let (_, name) = line.strip_suffix(')')?.rsplit_once(":(.text")?;
            let mut numbers = line
                .split_whitespace()
                .map(|word| u32::from_str_radix(word, 16).ok());
            let (start, len) = (numbers.next()??, numbers.nth(1)??);
            let name = name.trim_start_matches(".unlikely").trim_start_matches('.');
            Some((
                start..start + len,
                format!("{:#}", rustc_demangle::demangle(name)),
            ))
        };
        Self {
            exe,
            mended_instructions,
            functions: link_map.lines().filter_map(function).collect(),
        }
    }

    /// The size of the functions that a crate supplied, less those that were inlined into others.
    pub fn code_bytes(&self, of_crate: &str) -> usize {
        let prefixes = [
            format!("{of_crate}::"),
            format!("<{of_crate}::"),
            format!("{of_crate}_"),
        ];
        let supplied = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let functions = self.functions.iter().filter(|(_, name)| supplied(name));
        functions.map(|(range, _)| range.len()).sum()
    }

    pub fn function_at(&self, address: u32) -> Option<&str> {
        let function = self
            .functions
            .iter()
            .find(|(range, _)| range.contains(&address));
        function.map(|(_, name)| name.as_str())
    }

    /// Adds the function's name after each address in some text that lies in one.
    pub fn explain(&self, text: &str) -> String {
        let mut pieces = text.split("0x");
        let mut explained = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (digits, rest) = piece.split_at_checked(8).unwrap_or((piece, ""));
            let address = u32::from_str_radix(digits, 16).unwrap_or(0);
            let name = self
                .function_at(address)
                .map(|name| format!(" ({name})"))
                .unwrap_or_default();
            explained += &format!("0x{digits}{name}{rest}");
        }
        explained
    }

    /// Fails if the code has a hazard, or if the scan did not see nearly all of it.
    pub fn check_hazards(&self) -> Result<()> {
        let name = self.exe.display();
        let report = hazards::scan(&fs::read(&self.exe)?).with_context(|| name.to_string())?;
        if !report.hazards.is_empty() {
            let lines: Vec<_> = report
                .hazards
                .iter()
                .map(|hazard| self.explain(&hazard.to_string()))
                .collect();
            bail!("{name} would go wrong on a console:\n{}", lines.join("\n"));
        }
        // The rest is traps after calls that do not return, and the like.
        let linked: usize = self
            .functions
            .iter()
            .map(|(range, _)| range.len() / 4)
            .sum();
        let linked = linked + self.mended_instructions;
        let scanned = report.instructions;
        ensure!(
            (linked * 98 / 100..=linked).contains(&scanned),
            "{name}: {scanned} instructions were scanned, but {linked} were linked"
        );
        eprintln!("{name}: no hazard in {scanned} of {linked} instructions");
        Ok(())
    }
}
