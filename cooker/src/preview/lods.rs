//! The rows of a contact sheet that show where one level of detail gives way to the next.

use image::RgbImage;
use image::imageops::{self, FilterType};

use super::framing::Shot;
use super::{Preview, PreviewError, phase, text};
use crate::LodReport;

const SMALLEST: u16 = 8;

impl Preview<'_> {
    /// For each switch, both levels at the size where it happens, with their pixels enlarged, and
    /// then the coarser close up. Blank pictures fill the last row.
    pub(super) fn lod_switches(&self, columns: usize) -> Result<Vec<RgbImage>, PreviewError> {
        let (framing, full) = (self.framing(self.clip), self.options.size);
        let lods = LodReport::all(self.model);
        let picture = |level: usize, size: u16, caption: String| {
            let shot = Shot {
                framing: framing.with_size(size),
                clip: self.clip,
                phase: phase(0.3),
                angle: self.options.angle.into(),
                morph: None,
            };
            let side = u32::from(full / size * size);
            let drawn = imageops::resize(
                &self.console.draw_lod(&shot, level)?,
                side,
                side,
                FilterType::Nearest,
            );
            let (mut picture, margin) = (framing.blank(), (i64::from(full) - i64::from(side)) / 2);
            imageops::replace(&mut picture, &drawn, margin, margin);
            text::write(&mut picture, &format!("LOD {level}{caption}"));
            Ok::<_, PreviewError>(picture)
        };
        let mut pictures = Vec::new();
        for (level, lod) in lods.iter().enumerate().skip(1) {
            let size = (lod.pixels_at_switch(framing.inches()) as u16).clamp(SMALLEST, full);
            let pixels = f32::from(size) * framing.span / framing.inches();
            for shown in [level - 1, level] {
                pictures.push(picture(shown, size, format!(" at {pixels:.0} pixels"))?);
            }
            let counts = format!(
                " close up\n{} triangles\n{} bones",
                lod.triangles, lod.bones
            );
            pictures.push(picture(level, full, counts)?);
        }
        pictures.resize(pictures.len().next_multiple_of(columns), framing.blank());
        Ok(pictures)
    }
}
