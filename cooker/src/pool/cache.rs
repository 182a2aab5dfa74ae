//! Keeps fitted models on disk between runs, each under a hash of everything that it depends on.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash3_128;

const EXTENSION: &str = "cached";
/// An entry that no run has used for this long is removed.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

/// A hash of the inputs to some work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(u128);

impl Fingerprint {
    /// Of the running program, since another build may cook differently under one version number.
    pub fn of_cooker() -> Self {
        static OWN: OnceLock<Fingerprint> = OnceLock::new();
        *OWN.get_or_init(|| {
            let version = Self(0).with(env!("CARGO_PKG_VERSION"));
            let program = std::env::current_exe().and_then(|path| version.with_file(&path));
            program.unwrap_or(version)
        })
    }

    pub fn with(self, input: &(impl Serialize + ?Sized)) -> Self {
        let bytes = postcard::to_stdvec(&(self.0, input)).expect("inputs are plain data");
        Self(XxHash3_128::oneshot(&bytes))
    }

    pub fn and(self, other: Self) -> Self {
        self.with(&other.0)
    }

    pub fn with_file(self, path: &Path) -> io::Result<Self> {
        struct Sink(XxHash3_128);
        impl Write for Sink {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.0.write(bytes);
                Ok(bytes.len())
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let mut sink = Sink(XxHash3_128::new());
        io::copy(
            &mut io::BufReader::with_capacity(1 << 18, fs::File::open(path)?),
            &mut sink,
        )?;
        Ok(self.with(&sink.0.finish_128()))
    }
}

/// It only ever saves time: an entry that is missing, damaged or cannot be written is made again.
pub struct Cache {
    folder: Option<PathBuf>,
    failure: OnceLock<String>,
}

impl Cache {
    /// With no folder, it keeps nothing.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            failure: OnceLock::new(),
        }
    }

    fn path(&self, key: Fingerprint) -> Option<PathBuf> {
        Some(
            self.folder
                .as_ref()?
                .join(format!("{:032x}.{EXTENSION}", key.0)),
        )
    }

    pub fn get<T: DeserializeOwned>(&self, key: Fingerprint) -> Option<T> {
        let path = self.path(key)?;
        let bytes = fs::read(&path).ok()?;
        let (payload, hash) = bytes.split_last_chunk()?;
        if checksum(key, payload) != *hash {
            return None;
        }
        // Marks it as used. A cache that is read-only still serves.
        let file = fs::File::options().append(true).open(&path);
        _ = file.and_then(|file| file.set_modified(std::time::SystemTime::now()));
        postcard::from_bytes(payload).ok()
    }

    pub fn put<T: Serialize>(&self, key: Fingerprint, value: &T) {
        let (Some(folder), Some(path)) = (&self.folder, self.path(key)) else {
            return;
        };
        let mut bytes = postcard::to_stdvec(value).expect("results are plain data");
        bytes.extend(checksum(key, &bytes));
        // Written in place: the hash catches an entry that was cut short.
        if let Err(error) = make_folder(folder).and_then(|()| fs::write(path, bytes)) {
            let line = format!("{}: cannot keep a cache here: {error}", folder.display());
            _ = self.failure.set(line);
        }
    }

    /// Removes old entries, and says if any could not be written.
    pub fn close(self) -> Option<String> {
        let entries = self.folder.and_then(|folder| fs::read_dir(folder).ok());
        for entry in entries.into_iter().flatten().flatten() {
            let (path, modified) = (
                entry.path(),
                entry.metadata().and_then(|file| file.modified()),
            );
            let is_old = modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME));
            let is_ours = path
                .extension()
                .is_some_and(|extension| extension == EXTENSION)
                && path.file_stem().is_some_and(|stem| stem.len() == 32);
            if is_old && is_ours {
                _ = fs::remove_file(path);
            }
        }
        self.failure.into_inner()
    }
}

/// Covers the key too, so that an entry which was copied or renamed to another key is refused.
fn checksum(key: Fingerprint, payload: &[u8]) -> [u8; 16] {
    key.with(&XxHash3_128::oneshot(payload)).0.to_le_bytes()
}

fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join(".gitignore"), "*\n")
}
