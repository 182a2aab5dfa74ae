//! Picks the wanted frames out of a run.

use anyhow::Result;
use image::RgbImage;

use super::movie::Movie;

pub struct Recording {
    movie: Movie,
    /// How many frames have passed, from the first with a picture on.
    seen: usize,
    /// The numbers of the frames to keep, in ascending order.
    wanted: Vec<usize>,
    frames: Vec<RgbImage>,
}

impl Recording {
    pub fn new(movie: Movie, wanted: Vec<usize>) -> Self {
        Self {
            movie,
            seen: 0,
            wanted,
            frames: Vec::new(),
        }
    }

    /// Reads what was written since the last call. Returns whether all frames are in.
    pub fn catch_up(&mut self) -> Result<bool> {
        while let Some(&next) = self.wanted.get(self.frames.len()) {
            if !self.movie.advance()? {
                return Ok(false);
            }
            if self.has_picture() && self.seen != next {
                self.seen += 1;
                continue;
            }
            let screen = self.movie.screen()?;
            if self.has_picture() || screen.iter().any(|&value| value != 0) {
                self.frames.extend((self.seen == next).then_some(screen));
                self.seen += 1;
            }
        }
        Ok(true)
    }

    pub fn has_picture(&self) -> bool {
        self.seen > 0
    }

    pub fn into_frames(self) -> Vec<RgbImage> {
        self.frames
    }
}
