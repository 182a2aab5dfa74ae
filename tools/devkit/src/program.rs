//! A program to run, and the function names that its link map gives to addresses.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::{hazards, paths};

#[derive(Clone)]
pub struct Program {
    /// The PS-EXE, or the .cue of a disc whose program is not at hand.
    pub exe: PathBuf,
    /// The .cue of the disc to boot it from.
    pub disc: Option<PathBuf>,
    /// The address range and name of each function.
    functions: Vec<(Range<u32>, String)>,
    /// The address after the last static.
    statics_end: Option<u32>,
    /// The instructions that patching added after linking.
    added_instructions: usize,
}

impl Program {
    /// `link_map` is the text that the linker's `-Map` wrote, and may be empty.
    pub fn new(exe: PathBuf, link_map: &str) -> Self {
        let hex = |word: &str| u32::from_str_radix(word, 16).ok();
        let function = |line: &str| {
            let (_, name) = line.strip_suffix(')')?.rsplit_once(":(.text")?;
            let mut numbers = line.split_whitespace().map(hex);
            let (start, len) = (numbers.next()??, numbers.nth(1)??);
            let name = name.trim_start_matches(".unlikely").trim_start_matches('.');
            let name = format!("{:#}", rustc_demangle::demangle(name));
            Some((start..start + len, name))
        };
        let statics_end = link_map.lines().find(|line| line.contains(" __bss_end = "));
        Self {
            exe,
            disc: None,
            functions: link_map.lines().filter_map(function).collect(),
            statics_end: statics_end.and_then(|line| hex(line.split_whitespace().next()?)),
            added_instructions: 0,
        }
    }

    /// The file that an emulator starts: the disc if there is one, or else the executable.
    pub fn path(&self) -> &Path {
        self.disc.as_ref().unwrap_or(&self.exe)
    }

    /// [`path`](Self::path) made absolute, so that no emulator takes it for an option.
    pub fn boot_file(&self) -> Result<PathBuf> {
        Ok(std::path::absolute(self.path())?)
    }

    pub fn statics_end(&self) -> Option<u32> {
        self.statics_end
    }

    /// The bytes of code in a crate's functions. Code that was inlined into another crate is not counted.
    pub fn code_bytes(&self, of_crate: &str) -> usize {
        let supplied = |name: &str| match name.trim_start_matches('<').strip_prefix(of_crate) {
            // An assembly routine has a bare name. With a path, this is another crate's.
            Some(rest) if rest.starts_with('_') => !rest.contains("::"),
            Some(rest) => rest.starts_with("::"),
            None => false,
        };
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

    /// Patches the executable in place, and returns the hazards that are left, one to a line.
    pub fn patch(&mut self) -> Result<Vec<String>> {
        let named = || self.exe.display().to_string();
        let mut bytes = paths::read(&self.exe)?;
        match hazards::mend(&mut bytes) {
            Ok(added) => self.added_instructions += added,
            Err(error @ hazards::MendError::NoSpace(_)) => return Ok(vec![error.to_string()]),
            Err(error) => return Err(error).with_context(named),
        }
        paths::write(&self.exe, &bytes)?;
        Ok(self.describe(&hazards::scan(&bytes)?))
    }

    /// Patches the executable in place, and fails if a hazard is left.
    pub fn make_hazard_free(&mut self) -> Result<()> {
        let left = self.patch()?;
        self.refuse(&left)
    }

    /// Fails if the code has a hazard, or if the scan did not reach nearly all that was linked.
    pub fn check_hazards(&self) -> Result<()> {
        let name = self.exe.display();
        let report = hazards::scan(&paths::read(&self.exe)?).with_context(|| name.to_string())?;
        self.refuse(&self.describe(&report))?;
        let linked = self.functions.iter().map(|(range, _)| range.len() / 4);
        let linked = linked.sum::<usize>() + self.added_instructions;
        let scanned = report.instructions;
        // The rest is unreachable, such as the trap after a call that does not return.
        ensure!(
            (linked * 98 / 100..=linked).contains(&scanned),
            "{name}: {scanned} instructions were scanned, but {linked} were linked"
        );
        eprintln!("{name}: no hazard in {scanned} of {linked} instructions");
        Ok(())
    }

    fn describe(&self, report: &hazards::Report) -> Vec<String> {
        let hazards = report.hazards.iter().map(ToString::to_string);
        hazards.map(|hazard| self.explain(&hazard)).collect()
    }

    fn refuse(&self, hazards: &[String]) -> Result<()> {
        if !hazards.is_empty() {
            let name = self.exe.display();
            bail!(
                "{name} would go wrong on a console:\n{}",
                hazards.join("\n")
            );
        }
        Ok(())
    }
}
