//! Takes frames out of the movie that Mednafen is still writing.
//!
//! The movie gets its index only when it is closed, but each frame is a whole PNG file.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use image::{ImageFormat, RgbImage};

const PNG_START: &[u8] = b"\x89PNG\r\n\x1A\n";
const PNG_END: &[u8] = b"IEND\xAE\x42\x60\x82";

pub struct Recording {
    path: PathBuf,
    file: Option<File>,
    unread: Vec<u8>,
    /// The last frame that was all black, as it is stored.
    black: Vec<u8>,
    /// Frames since the first with a picture.
    seen: usize,
    wanted: Range<usize>,
    step: usize,
    frames: Vec<RgbImage>,
}

impl Recording {
    pub fn new(path: PathBuf, wanted: Range<usize>, step: usize) -> Self {
        Self {
            path,
            file: None,
            unread: Vec::new(),
            black: Vec::new(),
            seen: 0,
            wanted,
            step,
            frames: Vec::new(),
        }
    }

    /// Reads what was written since the last call. Returns whether all frames are in.
    pub fn catch_up(&mut self) -> Result<bool> {
        self.file = self.file.take().or_else(|| File::open(&self.path).ok());
        if let Some(file) = &mut self.file {
            file.read_to_end(&mut self.unread)?;
        }
        while let Some(end) = find(&self.unread, PNG_END).filter(|_| self.seen < self.wanted.end) {
            let stored: Vec<u8> = self.unread.drain(..end + PNG_END.len()).collect();
            self.take(&stored[find(&stored, PNG_START).unwrap_or(0)..])?;
        }
        Ok(self.seen >= self.wanted.end)
    }

    pub fn has_picture(&self) -> bool {
        self.seen > 0
    }

    pub fn into_frames(self) -> Vec<RgbImage> {
        self.frames
    }

    fn take(&mut self, png: &[u8]) -> Result<()> {
        if !self.has_picture()
            && (png == self.black || screen(png)?.iter().all(|&value| value == 0))
        {
            self.black = png.to_vec();
            return Ok(());
        }
        if self
            .seen
            .checked_sub(self.wanted.start)
            .is_some_and(|nth| nth % self.step == 0)
        {
            self.frames.push(screen(png)?);
        }
        self.seen += 1;
        Ok(())
    }
}

fn find(bytes: &[u8], pattern: &[u8]) -> Option<usize> {
    bytes
        .windows(pattern.len())
        .position(|window| window == pattern)
}

/// Picks the console's own pixels out of a frame, which has a column for each video clock.
fn screen(png: &[u8]) -> Result<RgbImage> {
    /// The column of video clock 0x260, where a picture usually starts.
    const LEFT: u32 = 144;
    let frame = image::load_from_memory_with_format(png, ImageFormat::Png)?.into_rgb8();
    ensure!(
        frame.dimensions() == (2800, 480),
        "this Mednafen records frames of {:?}; version 1.29 is known to work",
        frame.dimensions()
    );
    Ok(RgbImage::from_fn(320, 240, |x, y| {
        *frame.get_pixel(LEFT + x * 8 + 4, y * 2)
    }))
}
