//! Reads frames from the QuickTime movie that Mednafen is still writing.
//!
//! The movie gets its index only when it is closed, so frames are found by their own length.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use image::{ImageFormat, Rgb, RgbImage};

use crate::emulator::Video;

/// A frame has a column for each video clock, and two rows for each scanline.
const WIDTH: u32 = 2800;
const PNG_START: &[u8] = b"\x89PNG\r\n\x1A\n";
const PNG_END: &[u8] = b"IEND\xAE\x42\x60\x82";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    /// Mednafen runs three times as fast with it, but a frame takes 4 MB.
    Raw,
    Png,
}

impl Codec {
    /// Raw, where the frames that have been read can be freed from the file.
    pub const BEST: Self = if cfg!(target_os = "linux") {
        Self::Raw
    } else {
        Self::Png
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Png => "png",
        }
    }
}

pub struct Movie {
    path: PathBuf,
    codec: Codec,
    video: Video,
    file: Option<File>,
    /// Where the current frame lies in the file.
    frame: Range<u64>,
}

impl Movie {
    pub fn new(path: PathBuf, codec: Codec, video: Video) -> Self {
        Self {
            path,
            codec,
            video,
            file: None,
            frame: 0..0,
        }
    }

    /// Moves on to the next frame, and returns `false` if that has not been written yet.
    pub fn advance(&mut self) -> Result<bool> {
        let start = self.frame.end;
        let next = match self.codec {
            Codec::Raw => self.raw_frame_after(start)?,
            Codec::Png => self.png_frame_after(start)?,
        };
        let Some(next) = next else {
            return Ok(false);
        };
        #[cfg(target_os = "linux")]
        if let Some(file) = &self.file {
            use rustix::fs::{FallocateFlags as Flags, fallocate};
            // A file system that cannot do this only uses more space.
            let _ = fallocate(file, Flags::PUNCH_HOLE | Flags::KEEP_SIZE, 0, start);
        }
        self.frame = next;
        Ok(true)
    }

    /// The console's 320x240 pixels in the current frame.
    pub fn screen(&mut self) -> Result<RgbImage> {
        let Range { start, end } = self.frame;
        let mut pixels = self.read(start, end - start)?;
        if self.codec == Codec::Png {
            pixels = image::load_from_memory_with_format(&pixels, ImageFormat::Png)?
                .into_rgb8()
                .into_raw();
        }
        ensure!(
            pixels.len() as u64 == self.frame_bytes(),
            "this Mednafen records frames of another size; version 1.29 is known to work"
        );
        // A picture usually starts at video clock 0x260, and is centred from top to bottom.
        let (left, top) = match self.video {
            Video::Ntsc => (144, 0),
            Video::Pal => (104, 23),
        };
        Ok(RgbImage::from_fn(320, 240, |x, y| {
            let index = (top + y) * 2 * WIDTH + left + x * 8 + 4;
            Rgb(pixels.as_chunks().0[index as usize])
        }))
    }

    fn frame_bytes(&self) -> u64 {
        let height = match self.video {
            Video::Ntsc => 480,
            Video::Pal => 576,
        };
        u64::from(3 * WIDTH * height)
    }

    fn raw_frame_after(&mut self, mut start: u64) -> Result<Option<Range<u64>>> {
        if start == 0 {
            // The frames follow this tag and a 64-bit length.
            let Some(tag) = find(&self.read(0, 256)?, b"mdat") else {
                return Ok(None);
            };
            start = tag + 12;
        }
        let end = start + self.frame_bytes();
        Ok((!self.read(end - 1, 1)?.is_empty()).then_some(start..end))
    }

    fn png_frame_after(&mut self, start: u64) -> Result<Option<Range<u64>>> {
        // Most frames are small, so the search starts small.
        for length in [1 << 16, 1 << 19, 1 << 23] {
            let bytes = self.read(start, length)?;
            if let Some((first, last)) = find(&bytes, PNG_START).zip(find(&bytes, PNG_END)) {
                return Ok(Some(start + first..start + last + PNG_END.len() as u64));
            }
        }
        Ok(None)
    }

    /// Reads as much of a range as has been written.
    fn read(&mut self, start: u64, length: u64) -> Result<Vec<u8>> {
        let open = || {
            File::options()
                .read(true)
                .write(cfg!(target_os = "linux"))
                .open(&self.path)
        };
        self.file = self.file.take().or_else(|| open().ok());
        let mut bytes = Vec::with_capacity(length as usize);
        if let Some(file) = &mut self.file {
            file.seek(SeekFrom::Start(start))?;
            file.take(length).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }
}

fn find(bytes: &[u8], pattern: &[u8]) -> Option<u64> {
    let position = bytes
        .windows(pattern.len())
        .position(|window| window == pattern);
    position.map(|position| position as u64)
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    #[test]
    fn a_frame_is_read_once_it_is_whole() {
        let frame = RgbImage::from_fn(WIDTH, 480, |x, y| Rgb([(x / 8) as u8, (y / 2) as u8, 7]));
        let mut png = Cursor::new(Vec::new());
        frame.write_to(&mut png, ImageFormat::Png).unwrap();
        for (codec, stored) in [(Codec::Raw, frame.as_raw()), (Codec::Png, png.get_ref())] {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            let mut movie = Movie::new(file.path().to_owned(), codec, Video::Ntsc);
            file.write_all(b"\0\0\0\x01mdat\0\0\0\0\0\0\0\0").unwrap();
            for _ in 0..2 {
                let (most, last) = stored.split_at(stored.len() - 1);
                file.write_all(most).unwrap();
                assert!(!movie.advance().unwrap());
                file.write_all(last).unwrap();
                assert!(movie.advance().unwrap());
                assert_eq!(movie.screen().unwrap().get_pixel(100, 239).0, [118, 239, 7]);
            }
        }
    }
}
