//! A software GPU, with as much as a model's packets use: polygons, textures and blending.
//!
//! The picture keeps eight bits a channel, where the console would dither to five.

pub mod raster;

use glam::{UVec2, Vec2, Vec3};
use hmd8::VramRect;
use image::{Rgb, RgbImage};

use crate::fit::mix;

const WIDTH: usize = 1024;
const HEIGHT: usize = 512;

const POLYGON: u32 = 1;
const GOURAUD: u32 = 1 << 28;
const QUAD: u32 = 1 << 27;
const TEXTURED: u32 = 1 << 26;
const SEMI_TRANSPARENT: u32 = 1 << 25;

pub struct Gpu {
    vram: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Corner {
    place: Vec2,
    colour: Vec3,
    uv: Vec2,
    /// The palette's place for the first corner, and the page's for the second.
    attribute: usize,
}

impl Gpu {
    pub fn new() -> Self {
        Self {
            vram: vec![0; WIDTH * HEIGHT],
        }
    }

    pub fn upload(&mut self, rect: VramRect, pixels: &[u8]) {
        let [left, top, width] = [rect.x, rect.y, rect.width.max(1)].map(usize::from);
        for (index, pixel) in pixels.chunks_exact(2).enumerate() {
            self.vram[address(left + index % width, top + index / width)] =
                u16::from_le_bytes([pixel[0], pixel[1]]);
        }
    }

    /// Any other command than a polygon is ignored.
    pub fn draw(&self, packet: &[u32], picture: &mut RgbImage) {
        self.shade(packet, picture.dimensions().into(), |at, colour, blend| {
            let pixel = picture.get_pixel_mut(at.x, at.y);
            let behind = Vec3::from(pixel.0.map(f32::from));
            let result = match blend {
                None => colour,
                Some(0) => (behind + colour) / 2.0,
                Some(1) => behind + colour,
                Some(2) => behind - colour,
                Some(_) => behind + colour / 4.0,
            };
            *pixel = Rgb(result.to_array().map(|channel| channel.round() as u8));
        });
    }

    /// Visits each pixel below `size` that a polygon draws, with its colour and any blend mode.
    pub fn shade(
        &self,
        packet: &[u32],
        size: UVec2,
        mut visit: impl FnMut(UVec2, Vec3, Option<usize>),
    ) {
        let Some(corners) = corners(packet) else {
            return;
        };
        let (command, palette, page) = (packet[0], corners[0].attribute, corners[1].attribute);
        for triangle in corners.windows(3) {
            let [a, b, c] = [triangle[0], triangle[1], triangle[2]];
            raster::fill([a.place, b.place, c.place], size, |at, weights| {
                let mut colour = mix([a.colour, b.colour, c.colour], weights);
                let mut blends = command & SEMI_TRANSPARENT != 0;
                if command & TEXTURED != 0 {
                    let texel = self.texel(mix([a.uv, b.uv, c.uv], weights), page, palette);
                    if texel == 0 {
                        return;
                    }
                    colour *= Vec3::from([0, 5, 10].map(|shift| f32::from(texel >> shift & 31)))
                        * (255.0 / 31.0 / 128.0);
                    blends &= texel >> 15 != 0;
                }
                let blend = blends.then_some(page >> 5 & 3);
                visit(at, colour.min(Vec3::splat(255.0)), blend);
            });
        }
    }

    fn texel(&self, uv: Vec2, page: usize, palette: usize) -> u16 {
        let [u, v] = (uv + 0.5).to_array().map(|value| value as usize & 255);
        let bits = 4 << (page >> 7 & 3).min(2);
        let pixel = self.vram[address((page & 15) * 64 + u * bits / 16, (page >> 4 & 1) * 256 + v)];
        if bits == 16 {
            return pixel;
        }
        let index = usize::from(pixel) >> (u * bits % 16) & ((1 << bits) - 1);
        self.vram[address((palette & 63) * 16 + index, palette >> 6)]
    }
}

fn address(x: usize, y: usize) -> usize {
    y % HEIGHT * WIDTH + x % WIDTH
}

fn corners(packet: &[u32]) -> Option<Vec<Corner>> {
    let command = *packet.first().filter(|&command| command >> 29 == POLYGON)?;
    let mut words = packet[1..].iter().copied();
    let corner = |index: usize| {
        let [r, g, b, _] = if index > 0 && command & GOURAUD != 0 {
            words.next()?
        } else {
            command
        }
        .to_le_bytes();
        let place = words.next()?;
        let texture = if command & TEXTURED != 0 {
            words.next()?
        } else {
            0
        };
        // Coordinates have eleven bits and a sign among them.
        let [x, y] = [place, place >> 16].map(|half| f32::from((half as i16) << 5 >> 5));
        Some(Corner {
            place: Vec2::new(x, y),
            colour: [r, g, b].map(f32::from).into(),
            uv: [texture as u8, (texture >> 8) as u8].map(f32::from).into(),
            attribute: (texture >> 16) as usize,
        })
    };
    (0..if command & QUAD != 0 { 4 } else { 3 })
        .map(corner)
        .collect()
}
