//! Textures as TIM files, which the PlayStation's own tools and most editors read.

use hmd8::{TextureDepth, TextureImage};

const MAGIC: u32 = 0x10;
const HAS_PALETTE: u32 = 8;
/// Where the file asks to be loaded: beside and below two 320 by 240 frame buffers.
const TEXELS_PLACE: [u16; 2] = [320, 0];
const PALETTE_PLACE: [u16; 2] = [0, 480];

pub fn tim(image: &TextureImage) -> Vec<u8> {
    let (mode, colours) = if image.depth == TextureDepth::Four {
        (0, 16)
    } else {
        (1, 256)
    };
    let mut palette = image.palette.to_vec();
    palette.resize(usize::from(colours) * 2, 0);

    let mut file = [MAGIC, HAS_PALETTE | mode].map(u32::to_le_bytes).concat();
    let width = image.width / image.depth.texels_per_pixel();
    let blocks = [
        (PALETTE_PLACE, [colours, 1], &palette[..]),
        (TEXELS_PLACE, [width, image.height], image.texels),
    ];
    for (place, size, pixels) in blocks {
        let length = usize::from(size[0]) * usize::from(size[1]) * 2;
        file.extend((12 + length as u32).to_le_bytes());
        file.extend(place.into_iter().chain(size).flat_map(u16::to_le_bytes));
        file.extend(pixels.iter().take(length));
    }
    file
}
