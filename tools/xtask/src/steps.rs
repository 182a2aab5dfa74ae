//! Runs the steps of `cargo xtask test`, and reports which passed and which were skipped.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// How a step ended, if it did not fail.
pub enum Outcome {
    Passed,
    /// It passed, but left out a part for this reason.
    PartlySkipped(String),
    /// It checked nothing, for this reason.
    Skipped(String),
}

impl From<()> for Outcome {
    fn from((): ()) -> Self {
        Self::Passed
    }
}

pub struct Steps<'a> {
    /// A step runs if its name contains one of these, or if there are none.
    filters: &'a [String],
    passed: usize,
    /// A line for each step that was skipped, wholly or partly.
    skips: Vec<String>,
}

impl<'a> Steps<'a> {
    pub fn new(filters: &'a [String]) -> Self {
        Self {
            filters,
            passed: 0,
            skips: Vec::new(),
        }
    }

    pub fn includes(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|part| name.contains(part))
    }

    pub fn run<T: Into<Outcome>>(
        &mut self,
        name: &str,
        check: impl FnOnce() -> Result<T>,
    ) -> Result<()> {
        if !self.includes(name) {
            return Ok(());
        }
        eprintln!("\n== {name}");
        let started = Instant::now();
        let outcome = check().with_context(|| format!("{name} failed"))?.into();
        let seconds = started.elapsed().as_secs();
        let skip = match outcome {
            Outcome::Passed => {
                self.passed += 1;
                eprintln!("== {name}: passed in {seconds} s");
                return Ok(());
            }
            Outcome::PartlySkipped(why) => format!("{name}: partly skipped in {seconds} s: {why}"),
            Outcome::Skipped(why) => format!("{name}: skipped: {why}"),
        };
        eprintln!("== {skip}");
        self.skips.push(skip);
        Ok(())
    }

    /// The closing report. Fails if the filters matched no step.
    pub fn summary(&self) -> Result<String> {
        let (passed, all) = (self.passed, self.passed + self.skips.len());
        ensure!(all > 0, "no step has such a name");
        Ok(match self.skips.is_empty() {
            true => format!("All {all} steps passed."),
            false => format!(
                "{passed} of {all} steps passed in full, and none failed.\n  {}",
                self.skips.join("\n  ")
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Outcome, Steps};

    #[test]
    fn a_skipped_step_is_not_counted_as_passed() {
        let mut steps = Steps::new(&[]);
        steps.run("lints", || Ok(())).unwrap();
        assert_eq!(steps.summary().unwrap(), "All 1 steps passed.");
        let skipped = || Ok(Outcome::Skipped("no Xvfb".into()));
        steps.run("pad", skipped).unwrap();
        let partly = || Ok(Outcome::PartlySkipped("no corpus".into()));
        steps.run("host tests", partly).unwrap();
        let summary = steps.summary().unwrap();
        assert!(summary.starts_with("1 of 3 steps passed"), "{summary}");
        assert!(summary.contains("pad: skipped: no Xvfb"), "{summary}");
        assert!(summary.contains("host tests: partly skipped"), "{summary}");
    }

    #[test]
    fn a_filter_that_matches_no_step_is_an_error() {
        let filters = ["pda".to_owned()];
        let mut steps = Steps::new(&filters);
        steps.run("pad", || Ok(())).unwrap();
        assert!(steps.summary().is_err());
    }
}
