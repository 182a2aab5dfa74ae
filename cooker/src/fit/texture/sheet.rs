//! Packs textures and their CLUTs into the smallest rectangle of VRAM.

use super::TextureLimits;
use crate::cooked::Texture;
use crate::fit::TextureBits;

/// In 16-bit pixels.
const WIDTHS: [usize; 12] = [16, 32, 48, 64, 96, 128, 192, 256, 320, 384, 512, 640];
const HEIGHT: usize = 256;
const PAGE_STEP: usize = 64;
const CLUT_STEP: usize = 16;
/// The widest sheet is what two frame buffers leave of a row of pages.
pub const MOST_BYTES: usize = WIDTHS[WIDTHS.len() - 1] * HEIGHT * 2;

pub struct Request {
    /// In texels.
    pub size: [usize; 2],
    pub bits: TextureBits,
}

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub texels: [u16; 2],
    pub clut: [u16; 2],
    pub colours: usize,
}

pub struct Layout {
    pub size: [u16; 2],
    pub bytes: usize,
    pub places: Vec<Place>,
}

impl Request {
    fn texels_per_pixel(&self) -> usize {
        if self.bits == TextureBits::Four { 4 } else { 2 }
    }

    fn pixels(&self) -> [usize; 2] {
        [self.size[0] / self.texels_per_pixel(), self.size[1]]
    }

    /// An 8-bit CLUT is only as long as its texture deserves and the sheet allows.
    fn colours(&self, sheet_width: usize) -> usize {
        match self.bits {
            TextureBits::Four => 16,
            TextureBits::Eight => (self.size[0] * self.size[1] / 32)
                .next_power_of_two()
                .min(sheet_width)
                .clamp(32, 256),
        }
    }
}

/// `None` if they do not fit the budget.
pub(super) fn lay_out(requests: &[Request], limits: TextureLimits) -> Option<Layout> {
    let least: usize = requests
        .iter()
        .map(|request| request.pixels())
        .map(|[w, h]| 2 * (w * h + 16))
        .sum();
    if least > limits.max_bytes || requests.len() > limits.most_textures() {
        return None;
    }
    if limits.plain {
        let places = vec![
            Place {
                colours: 16,
                ..Place::default()
            };
            requests.len()
        ];
        return Some(Layout {
            size: [0, 0],
            bytes: least,
            places,
        });
    }
    let widths = WIDTHS
        .into_iter()
        .filter(|width| width * HEIGHT * 2 >= least);
    let layouts = widths.filter_map(|width| pack(requests, width));
    // Fewer texture pages are easier to find room for, so they are worth a little waste.
    let cost =
        |layout: &Layout| layout.bytes + usize::from(layout.size[0]).div_ceil(PAGE_STEP) * 256;
    layouts
        .filter(|layout| layout.bytes <= limits.max_bytes)
        .min_by_key(cost)
}

/// Gives finished 4-bit textures their places, and returns the sheet's size if they fit.
pub fn place_four_bit(textures: &mut [Texture]) -> Option<[u16; 2]> {
    let request = |texture: &Texture| Request {
        size: texture.size.map(usize::from),
        bits: TextureBits::Four,
    };
    let limits = TextureLimits {
        plain: false,
        bits: Some(TextureBits::Four),
        max_bytes: MOST_BYTES,
    };
    let layout = lay_out(&Vec::from_iter(textures.iter().map(request)), limits)?;
    for (texture, place) in textures.iter_mut().zip(layout.places) {
        (texture.place, texture.clut_place) = (place.texels, place.clut);
    }
    Some(layout.size)
}

fn pack(requests: &[Request], width: usize) -> Option<Layout> {
    let mut skyline = vec![0; width];
    let mut places = vec![Place::default(); requests.len()];
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by_key(|&index| {
        let [w, h] = requests[index].pixels();
        std::cmp::Reverse(w.max(h / 2) * 1024 + w.min(h / 2))
    });
    for &index in &order {
        let request = &requests[index];
        let (size, page) = (request.pixels(), 256 / request.texels_per_pixel());
        places[index].texels = settle(&mut skyline, size, |x| x % PAGE_STEP + size[0] <= page)?;
        places[index].colours = request.colours(width);
    }
    order.sort_by_key(|&index| std::cmp::Reverse(places[index].colours));
    for index in order {
        let size = [places[index].colours, 1];
        places[index].clut = settle(&mut skyline, size, |x| x % CLUT_STEP == 0)?;
    }
    let height = skyline.into_iter().max()?;
    Some(Layout {
        size: [width as u16, height as u16],
        bytes: width * height * 2,
        places,
    })
}

/// Puts a rectangle as near the top as it goes, at an x that is allowed.
fn settle(
    skyline: &mut [usize],
    [width, height]: [usize; 2],
    allowed: impl Fn(usize) -> bool,
) -> Option<[u16; 2]> {
    let is_corner = |x: usize| x.is_multiple_of(CLUT_STEP) || skyline[x] != skyline[x - 1];
    let lefts = (0..=skyline.len().checked_sub(width)?).filter(|&x| allowed(x) && is_corner(x));
    let (top, left) = lefts
        .filter_map(|x| Some((*skyline[x..x + width].iter().max()?, x)))
        .min()?;
    skyline[left..left + width].fill(top + height);
    (top + height <= HEIGHT).then_some([left as u16, top as u16])
}
