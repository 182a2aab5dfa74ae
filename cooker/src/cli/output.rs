//! Writes files whole or not at all.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempPath;

use super::Failure;
use super::interrupts::Held;

/// The file that a path would write to, with links followed.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|error| {
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        Ok(fs::canonicalize(folder.unwrap_or(".".as_ref()))?.join(path.file_name().ok_or(error)?))
    })
}

/// Refuses an output that cannot be written, is an input, or is named twice.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), Failure> {
    let inputs: Vec<_> = inputs
        .iter()
        .filter_map(|input| fs::canonicalize(input).ok())
        .collect();
    let mut seen = Vec::new();
    for output in outputs.into_iter().filter(|output| !is_device(output)) {
        let target = resolve(output)
            .map_err(|error| Failure::at(output, format_args!("cannot write here: {error}")))?;
        if inputs.contains(&target) {
            return Err(Failure::at(
                output,
                "this is an input; choose another name for the output",
            ));
        } else if target.is_dir() {
            return Err(Failure::at(output, "this is a folder; name a file"));
        } else if seen.contains(&target) {
            return Err(Failure::usage(format_args!(
                "{} is named for two outputs",
                output.display()
            )));
        }
        seen.push(target);
    }
    Ok(())
}

/// Such as `/dev/null` or a pipe, which must be written to and not replaced.
fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// Writes every file beside its place, and only then moves each in.
pub fn write_all(files: &[(PathBuf, Vec<u8>)], inputs: &[PathBuf]) -> Result<(), Failure> {
    write_all_creating(None, files, inputs)
}

/// [`write_all`], first creating a folder that some of the files go in. A failure removes it again.
pub fn write_all_creating(
    folder: Option<&Path>,
    files: &[(PathBuf, Vec<u8>)],
    inputs: &[PathBuf],
) -> Result<(), Failure> {
    let (devices, files): (Vec<_>, Vec<_>) = files.iter().partition(|(path, _)| is_device(path));
    // First, because a pipe can block for ever, and Ctrl-C must still work then.
    for (path, bytes) in devices {
        let failure = fs::write(path, bytes)
            .err()
            .filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        failure.map_or(Ok(()), |error| Err(Failure::at(path, error)))?;
    }

    // Dropped last, once what follows has cleared itself away.
    let interrupt = Held::new();
    let created = folder.map(NewFolders::create).transpose()?;
    check(files.iter().map(|(path, _)| path), inputs)?;
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let file = stage(path, bytes).map_err(|error| Failure::at(path, error))?;
        if interrupt.has_come() {
            return Err(Failure::new("interrupted"));
        }
        staged.push((path, file));
    }
    for (path, (file, target)) in staged {
        file.persist(target)
            .map_err(|failure| Failure::at(path, failure.error))?;
    }
    created.into_iter().for_each(NewFolders::keep);
    Ok(())
}

/// Folders that did not exist, innermost first. They are removed when this is dropped.
struct NewFolders<'a>(Vec<&'a Path>);

impl<'a> NewFolders<'a> {
    fn create(folder: &'a Path) -> Result<Self, Failure> {
        let missing = folder.ancestors().take_while(|path| !path.exists());
        let created = Self(missing.collect());
        fs::create_dir_all(folder).map_err(|error| Failure::at(folder, error))?;
        Ok(created)
    }

    fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for NewFolders<'_> {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<(TempPath, PathBuf)> {
    let target = resolve(path)?;
    let folder = target.parent().unwrap_or(&target);
    // Made as any other file is, so that it has the usual permissions and not a temporary file's.
    let mut file = tempfile::Builder::new()
        .prefix(".hmd8-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(earlier) = fs::metadata(&target) {
        // Not every file system has permissions to set.
        _ = file.as_file().set_permissions(earlier.permissions());
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    // Closed, since a campaign has more packs than a process may have open files.
    Ok((file.into_temp_path(), target))
}
