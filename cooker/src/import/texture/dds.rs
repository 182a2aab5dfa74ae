//! DirectDraw surfaces.

use super::pixels::Layout;
use super::{Surface, mip_size, useful_level};
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{Input, Record, records};
use crate::import::limits;

const HAS_ALPHA: u32 = 0x1;
const HAS_CODE: u32 = 0x4;
const IS_GREY: u32 = 0x2_0000;
const HAS_LEVELS: u32 = 0x2_0000;
const DX10_HEADER_LEN: usize = 20;

records! {
    Header: 128 {
        8 flags: u32,
        12 height: u32,
        16 width: u32,
        28 levels: u32,
        80 pixel_flags: u32,
        84 code: [u8; 4],
        88 bits: u32,
        92 masks: [u32; 4],
    }
}

/// Finds the first image, at the most useful size.
pub(super) fn locate(input: &Input) -> Result<Surface> {
    let header = input.read::<Header>(0, "the header")?;
    let unsupported = || {
        input.error(
            ImportErrorKind::Unsupported,
            "its pixel format cannot be read; save it as DXT1, DXT5 or PNG",
        )
    };
    let mut start = Header::SIZE;
    let layout = if header.pixel_flags & HAS_CODE == 0 {
        packed(&header).ok_or_else(unsupported)?
    } else {
        match &header.code {
            b"DXT1" => Layout::Bc1,
            b"DXT2" | b"DXT3" => Layout::Bc2,
            b"DXT4" | b"DXT5" => Layout::Bc3,
            b"DX10" => {
                start += DX10_HEADER_LEN;
                dxgi(*input.read::<u32>(Header::SIZE, "the header")?).ok_or_else(unsupported)?
            }
            _ => return Err(unsupported()),
        }
    };
    let size = [header.width as usize, header.height as usize];
    limits::TEXTURE_SIDE.check(size[0].max(size[1]), &input.path)?;
    let levels = if header.flags & HAS_LEVELS == 0 {
        1
    } else {
        header.levels.clamp(1, 17)
    };
    let level = useful_level(size, levels as usize);
    let skipped: usize = (0..level)
        .map(|level| layout.len(mip_size(size, level)))
        .sum();
    Ok(Surface {
        at: start + skipped,
        size: mip_size(size, level),
        layout,
    })
}

fn packed(header: &Header) -> Option<Layout> {
    let [red, green, blue, alpha] = header.masks.map(u64::from);
    let alpha = if header.pixel_flags & HAS_ALPHA == 0 {
        0
    } else {
        alpha
    };
    let masks = if header.pixel_flags & IS_GREY == 0 {
        [red, green, blue, alpha]
    } else {
        [red, red, red, alpha]
    };
    (matches!(header.bits, 8 | 16 | 24 | 32) && masks != [0; 4])
        .then_some(Layout::Packed(header.bits as usize / 8, masks))
}

fn dxgi(format: u32) -> Option<Layout> {
    Some(match format {
        10 => Layout::Half,
        27..=29 => Layout::RGBA,
        70..=72 => Layout::Bc1,
        73..=75 => Layout::Bc2,
        76..=78 => Layout::Bc3,
        87 | 90 | 91 => Layout::BGRA,
        88 | 92 | 93 => Layout::BGRX,
        97..=99 => Layout::Bc7,
        _ => return None,
    })
}
