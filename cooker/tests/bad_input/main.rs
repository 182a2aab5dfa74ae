//! The promises of docs/bad-input.md that only the real command can show.

mod limits;
mod names;
mod output;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use hmd8_samples::Files;

/// A folder of files, which is the current one for commands.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new(files: &Files) -> Self {
        let folder = tempfile::tempdir().unwrap();
        hmd8_samples::write(files, folder.path()).unwrap();
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// On Linux it runs under `ulimit` with those arguments.
    fn command(&self, ulimit: &str, line: &str) -> Command {
        const HMD8: &str = env!("CARGO_BIN_EXE_hmd8");
        let mut command = Command::new(HMD8);
        if cfg!(target_os = "linux") && !ulimit.is_empty() {
            command = Command::new("sh");
            command.args([
                "-c",
                &format!("ulimit {ulimit} && exec \"$0\" \"$@\""),
                HMD8,
            ]);
        }
        command.args(line.split(' ')).current_dir(self.0.path());
        // Each thread reserves address space.
        command.env("RAYON_NUM_THREADS", "2");
        command
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Output {
        let output = self.command("", line).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{line}: {said}");
        output
    }

    /// Every entry, with its contents if it is a file.
    fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        fn walk(folder: &Path) -> Vec<PathBuf> {
            let entries = fs::read_dir(folder).into_iter().flatten();
            let paths = entries.map(|entry| entry.unwrap().path());
            let nested = paths.map(|path| [walk(&path), vec![path]].concat());
            nested.flatten().collect()
        }
        let contents = |path: &Path| path.is_file().then(|| fs::read(path).unwrap());
        let paths = walk(self.0.path()).into_iter();
        paths.map(|path| (path.clone(), contents(&path))).collect()
    }
}
