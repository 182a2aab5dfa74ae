//! Saves the frames of a headless run.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, RgbImage};

use super::Video;
use crate::paths;

/// A GIF counts time in hundredths of a second. Three video frames fill a whole number of them, in
/// NTSC and in PAL.
const GIF_STEP: usize = 3;

/// The numbers of the frames to record. `counts` ascend, and count the first frame as 1.
pub fn frames_for(path: &Path, counts: &[usize]) -> Vec<usize> {
    match paths::has_extension(path, "gif") {
        true => (0..counts[counts.len() - 1]).step_by(GIF_STEP).collect(),
        false => counts.iter().map(|count| count - 1).collect(),
    }
}

/// Saves what [`frames_for`] asked for, and returns the files. Several PNGs get their counts in
/// their names.
pub fn save(
    path: &Path,
    counts: &[usize],
    frames: Vec<RgbImage>,
    video: Video,
) -> Result<Vec<PathBuf>> {
    paths::created(path.with_file_name(""))?;
    let unwritable = |path: &Path| format!("cannot write {}", path.display());
    if paths::has_extension(path, "gif") {
        save_gif(frames, path, video).with_context(|| unwritable(path))?;
        return Ok(vec![path.to_owned()]);
    }
    let stem = path.file_stem().unwrap_or_default().display();
    let save_png = |(count, frame): (&usize, RgbImage)| {
        let path = match counts.len() {
            1 => path.to_owned(),
            _ => path.with_file_name(format!("{stem}-{count}.png")),
        };
        frame.save(&path).with_context(|| unwritable(&path))?;
        Ok(path)
    };
    counts.iter().zip(frames).map(save_png).collect()
}

fn save_gif(frames: Vec<RgbImage>, path: &Path, video: Video) -> Result<()> {
    let mut encoder = GifEncoder::new_with_speed(BufWriter::new(File::create(path)?), 1);
    encoder.set_repeat(Repeat::Infinite)?;
    let delay = Delay::from_numer_denom_ms(GIF_STEP as u32 * 1000, video.frames_per_second());
    let frame = |frame| Frame::from_parts(DynamicImage::from(frame).into_rgba8(), 0, 0, delay);
    Ok(encoder.encode_frames(frames.into_iter().map(frame))?)
}
