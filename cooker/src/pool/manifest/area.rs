//! Reads a manifest's `[vram]` table.

use hmd8::VramRect;
use serde::Deserialize;

use super::document::Entry;
use crate::CookError;
use crate::pool::vram::VramArea;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{ x, y, width, height }")]
struct Rect {
    x: u16,
    y: u16,
    width: u16,
    height: u16,
}

pub fn vram(entry: &Entry) -> Result<VramArea, CookError> {
    let mut vram = VramArea::default();
    for entry in entry.table("[vram]")? {
        let rect = |Rect {
                        x,
                        y,
                        width,
                        height,
                    }| {
            let is_inside =
                |start: u16, length: u16, end| length > 0 && start.saturating_add(length) <= end;
            (is_inside(x, width, 1024) && is_inside(y, height, 512))
                .then_some(VramRect {
                    x,
                    y,
                    width,
                    height,
                })
                .ok_or_else(|| {
                    entry.error(format_args!(
                        "{} is empty or leaves VRAM's 1024x512",
                        entry.key
                    ))
                })
        };
        match &*entry.name() {
            "area" => vram.area = rect(entry.get()?)?,
            "frame-buffers" => {
                let rects = entry.list()?.into_iter().map(|item| rect(item.value));
                vram.frame_buffers = rects.collect::<Result<_, _>>()?;
            }
            _ => return Err(entry.unknown("[vram]", ["area", "frame-buffers"].into_iter())),
        }
    }
    Ok(vram)
}
