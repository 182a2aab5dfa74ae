//! The .vtf file.

use image::RgbaImage;

use crate::bytes::Bytes;

/// A texture, already in its pixel format.
#[derive(Clone, Debug)]
pub struct Vtf {
    /// The version is 7 and this.
    pub minor: u32,
    pub size: [u16; 2],
    pub format: i32,
    /// The largest first.
    pub levels: Vec<Vec<u8>>,
}

/// An image as BGRA8888, with a smaller level below it.
pub fn vtf(image: &RgbaImage) -> Vtf {
    let (width, height) = image.dimensions();
    let half = image::imageops::thumbnail(image, (width / 2).max(1), (height / 2).max(1));
    let bgra = |image: &RgbaImage| {
        image
            .pixels()
            .flat_map(|pixel| [2, 1, 0, 3].map(|channel| pixel[channel]))
            .collect()
    };
    Vtf {
        minor: 2,
        size: [width as u16, height as u16],
        format: 12,
        levels: vec![bgra(image), bgra(&half)],
    }
}

impl Vtf {
    pub fn bytes(&self) -> Vec<u8> {
        const DXT1: i32 = 13;
        let has_resources = self.minor >= 3;
        let header_len = if has_resources {
            96
        } else if self.minor == 2 {
            80
        } else {
            64
        };
        let mut file = Bytes::default();
        file.push(*b"VTF\0")
            .push([7, self.minor, header_len])
            .push(self.size)
            .push(0_u32)
            .push(1_u16);
        file.record(header_len as usize - file.end());
        file.set(52, self.format);
        file.set(56, self.levels.len() as u8);
        file.set(57, DXT1);
        file.set(61, [4_u8, 4, 1]);
        // The thumbnail.
        file.record(8);
        if has_resources {
            file.int(68, 2);
            file.set(80, [0x01, header_len, 0x30]);
            // Other resources may lie before the pixels.
            file.record(12);
            file.point(0, 92);
        }
        file.0.extend(self.levels.iter().rev().flatten());
        file.0
    }
}
