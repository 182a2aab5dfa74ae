//! What a C game's build needs from `cook` and `pool`: `--header`, and `--depfile` for Make and CMake.

use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct CArgs {
    /// Also write a C header with constants for the clips, bones and so on, named after the header
    #[arg(long, value_name = "OUT.h")]
    pub header: Option<PathBuf>,

    /// Also write a Make rule that lists the files that were read. Its target is the header if there
    /// is one, and otherwise what was cooked
    #[arg(long, value_name = "OUT.d")]
    depfile: Option<PathBuf>,
}

impl CArgs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.header.iter().chain(&self.depfile)
    }

    /// The depfile, if one is wanted.
    pub fn depfile(&self, cooked: &[PathBuf], read: &[PathBuf]) -> Option<(PathBuf, Vec<u8>)> {
        let targets = self.header.as_ref().map_or(cooked, std::slice::from_ref);
        Some((self.depfile.clone()?, rule(targets, read).into_bytes()))
    }
}

fn rule(targets: &[PathBuf], read: &[PathBuf]) -> String {
    let list = |paths: &[PathBuf], between| {
        Vec::from_iter(paths.iter().map(|path| escaped(path))).join(between)
    };
    // A rule for each source lets Make carry on when one has been removed.
    format!(
        "{}: \\\n  {}\n\n{}:\n",
        list(targets, " "),
        list(read, " \\\n  "),
        list(read, ":\n")
    )
}

fn escaped(path: &Path) -> String {
    let text = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    text.replace(' ', "\\ ")
        .replace('#', "\\#")
        .replace('$', "$$")
        .replace(['\n', '\r'], "?")
}

#[cfg(test)]
mod tests {
    #[test]
    fn awkward_names_are_escaped_as_gcc_does() {
        let read = ["my models/a#1.mdl".into(), "$b.vtf".into()];
        assert_eq!(
            super::rule(&["x.h".into()], &read),
            "x.h: \\\n  my\\ models/a\\#1.mdl \\\n  $$b.vtf\n\nmy\\ models/a\\#1.mdl:\n$$b.vtf:\n"
        );
    }
}
