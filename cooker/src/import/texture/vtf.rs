//! Valve's textures, versions 7.0 to 7.5.

use super::pixels::Layout;
use super::{Surface, mip_size, useful_level};
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{Input, records};

const CUBE_MAP: u32 = 0x4000;
const PIXELS_TAG: [u8; 3] = [0x30, 0, 0];

records! {
    Header: 63 {
        4 version: [u32; 2],
        12 header_len: u32,
        16 size: [u16; 2],
        20 flags: u32,
        24 frames: u16,
        26 first_frame: u16,
        52 format: i32,
        56 levels: u8,
        57 thumbnail_format: i32,
        61 thumbnail_size: [u8; 2],
    }
    Resource: 8 {
        0 tag: [u8; 3],
        4 offset: u32,
    }
}

/// Finds the first frame, at the most useful size.
pub(super) fn locate(input: &Input) -> Result<Surface> {
    let header = input.read::<Header>(0, "the header")?;
    let unsupported = |what: String| {
        input.error(
            ImportErrorKind::Unsupported,
            format!("{what}; save it as VTF 7.5 or older in DXT1, DXT5 or BGRA8888"),
        )
    };
    let minor = match header.version {
        [7, minor @ 0..=5] => minor,
        [major, minor] => return Err(unsupported(format!("VTF {major}.{minor} cannot be read"))),
    };
    let layout = layout(header.format)
        .ok_or_else(|| unsupported(format!("pixel format {} cannot be read", header.format)))?;

    let start = if minor >= 3 {
        let resources =
            input.values::<Resource>(80, *input.read::<u32>(68, "the header")?, "resources")?;
        let pixels = resources.iter().find(|resource| resource.tag == PIXELS_TAG);
        pixels
            .ok_or_else(|| input.damaged(80, "no resource holds the pixels"))?
            .offset as usize
    } else {
        let thumbnail = self::layout(header.thumbnail_format)
            .map(|layout| layout.len(header.thumbnail_size.map(usize::from)));
        header.header_len as usize + thumbnail.unwrap_or(0)
    };

    let depth = if minor >= 2 {
        usize::from(*input.read::<u16>(63, "the header")?)
    } else {
        1
    };
    let faces = match header.flags & CUBE_MAP {
        0 => 1,
        // Older cube maps end with a sphere map.
        _ if (1..5).contains(&minor) && header.first_frame != 0xFFFF => 7,
        _ => 6,
    };
    let images = usize::from(header.frames.max(1)) * faces;
    let size = header.size.map(usize::from);
    let levels = usize::from(header.levels.clamp(1, 17));
    let level = useful_level(size, levels);
    // The smallest level comes first.
    let lens = (level + 1..levels).map(|level| {
        layout
            .len(mip_size(size, level))
            .saturating_mul(images * (depth >> level).max(1))
    });
    Ok(Surface {
        at: lens.fold(start, usize::saturating_add),
        size: mip_size(size, level),
        layout,
    })
}

fn layout(format: i32) -> Option<Layout> {
    use Layout::Packed;
    Some(match format {
        0 => Layout::RGBA,
        1 => Packed(4, [0xFF00_0000, 0xFF_0000, 0xFF00, 0xFF]),
        2 | 9 => Packed(3, [0xFF, 0xFF00, 0xFF_0000, 0]),
        3 | 10 => Packed(3, [0xFF_0000, 0xFF00, 0xFF, 0]),
        4 => Packed(2, [0x1F, 0x7E0, 0xF800, 0]),
        5 => Packed(1, [0xFF, 0xFF, 0xFF, 0]),
        6 => Packed(2, [0xFF, 0xFF, 0xFF, 0xFF00]),
        8 => Packed(1, [0, 0, 0, 0xFF]),
        11 => Packed(4, [0xFF00, 0xFF_0000, 0xFF00_0000, 0xFF]),
        12 => Layout::BGRA,
        13 | 20 => Layout::Bc1,
        14 => Layout::Bc2,
        15 => Layout::Bc3,
        16 => Layout::BGRX,
        17 => Packed(2, [0xF800, 0x7E0, 0x1F, 0]),
        18 => Packed(2, [0x7C00, 0x3E0, 0x1F, 0]),
        19 => Packed(2, [0xF00, 0xF0, 0xF, 0xF000]),
        21 => Packed(2, [0x7C00, 0x3E0, 0x1F, 0x8000]),
        24 => Layout::Half,
        25 => Packed(8, [0xFFFF, 0xFFFF << 16, 0xFFFF << 32, 0xFFFF << 48]),
        _ => return None,
    })
}
