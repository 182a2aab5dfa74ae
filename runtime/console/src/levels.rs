//! Loads a level's pack from the disc into a pool, a little in each frame.

use core::fmt;

use hmd8::{Incoming, Level, PoolError};

use crate::cd::{Cd, CdError};
use crate::clock::{self, Stopwatch};
use crate::{display, frames};

/// [`LevelLoader::step`] stops after this many cycles for each field since the last call. That is
/// 7%, which leaves room within 12% for the work that it had begun and for the drive's interrupts.
const CYCLES_PER_FIELD: u32 = 40_000;

/// Why a level did not load. The pool and its resident levels are as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelError {
    /// The pack could not be read.
    Cd(CdError),
    /// The pool refused it.
    Pool(PoolError),
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cd(error) => error.fmt(f),
            Self::Pool(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for LevelError {}

/// Streams packs from the drive into a [split](hmd8::Pool::split) pool.
pub struct LevelLoader {
    /// The drive, which the game may use for other files between loads.
    pub cd: Cd,
    is_loading: bool,
    /// The scanline count at the last step.
    stepped_at: u16,
}

impl LevelLoader {
    /// Takes the drive.
    pub fn new(cd: Cd) -> Self {
        Self {
            cd,
            is_loading: false,
            stepped_at: 0,
        }
    }

    /// Starts loading the pack at `path` on the disc, in place of any load that is under way.
    pub fn start(&mut self, path: &str, incoming: &mut Incoming) {
        incoming.cancel();
        self.cd.open(path);
        self.is_loading = true;
    }

    /// Whether a load has been started, and has neither ended nor failed.
    pub fn is_loading(&self) -> bool {
        self.is_loading
    }

    /// Stops the load that is under way, if there is one.
    pub fn cancel(&mut self, incoming: &mut Incoming) {
        incoming.cancel();
        self.cd.close();
        self.is_loading = false;
    }

    /// Loads what the drive has read, and returns the level once it is whole. It does nothing if no
    /// load is under way.
    ///
    /// Call it once a frame, just before [`Frames::submit`](frames::Frames::submit). Textures can
    /// only be uploaded when the GPU has finished the last frame, and `submit` waits for that anyway.
    ///
    /// # Errors
    /// If the pack cannot be read, is damaged or does not fit. [`start`](Self::start) tries again.
    pub fn step(&mut self, incoming: &mut Incoming) -> Result<Option<Level>, LevelError> {
        let now = clock::lines();
        let lines = now.wrapping_sub(core::mem::replace(&mut self.stepped_at, now));
        let fields = u32::from(display::standard().fields_in(lines));
        if !self.is_loading {
            return Ok(None);
        }
        let loaded = self.load_for(fields.clamp(1, 4), incoming);
        if loaded != Ok(None) {
            self.cancel(incoming);
        }
        loaded
    }

    /// Loads the pack at `path`, and waits until it is there. Use it behind a loading screen.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn load(&mut self, path: &str, incoming: &mut Incoming) -> Result<Level, LevelError> {
        self.start(path, incoming);
        loop {
            if let Some(level) = self.step(incoming)? {
                return Ok(level);
            }
        }
    }

    fn load_for(
        &mut self,
        fields: u32,
        incoming: &mut Incoming,
    ) -> Result<Option<Level>, LevelError> {
        let (watch, mut gpu_wait) = (Stopwatch::start(), None);
        let mut spent = 0;
        while let Some(offset) = incoming.wanted() {
            self.cd.seek(offset);
            let mut bytes = match self.cd.fill_buf().map_err(LevelError::Cd)? {
                Some([]) => return Err(LevelError::Pool(PoolError::Truncated)),
                Some(bytes) => bytes,
                None => return Ok(None),
            };
            let end = offset + bytes.len();
            while !bytes.is_empty() {
                let upload = |rect, pixels: &[u8]| {
                    gpu_wait.get_or_insert_with(wait_for_gpu);
                    frames::upload(rect, pixels);
                };
                // No level comes while bytes are wanted.
                let _ = incoming.step(bytes, upload).map_err(LevelError::Pool)?;
                let left = incoming.wanted().map_or(0, |next| end.saturating_sub(next));
                bytes = &bytes[bytes.len() - left..];
                spent = watch.cycles().saturating_sub(gpu_wait.unwrap_or(0));
                if spent > fields * CYCLES_PER_FIELD {
                    return Ok(None);
                }
            }
        }
        self.cd.close();
        while spent < fields * CYCLES_PER_FIELD {
            let level = incoming.step(&[], |_, _| {}).map_err(LevelError::Pool)?;
            if level.is_some() {
                return Ok(level);
            }
            spent = watch.cycles().saturating_sub(gpu_wait.unwrap_or(0));
        }
        Ok(None)
    }
}

/// Returns the cycles that it took.
fn wait_for_gpu() -> u32 {
    let watch = Stopwatch::start();
    display::finish();
    watch.cycles()
}
