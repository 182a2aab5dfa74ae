//! Packs more textures around those that a sheet has.

use std::cmp::Reverse;

use crate::cooked::{Sheet, Texture};
use crate::encode::texture_record;

/// In 16-bit pixels.
const HEIGHT: usize = 256;
const PAGE_STEP: usize = 64;
const CLUT_STEP: usize = 16;
/// What two frame buffers leave of a row of pages.
const WIDEST: usize = 640;

/// Where a texture goes.
#[derive(Clone, Copy, Default)]
struct Place {
    texels: [u16; 2],
    clut: [u16; 2],
    is_transposed: bool,
}

/// The height that is taken in each column.
struct Skyline(Vec<usize>);

pub fn bytes([width, height]: [u16; 2]) -> usize {
    2 * usize::from(width) * usize::from(height)
}

/// Places the textures from `first` on, in the smallest sheet that leaves the others where they
/// are. Returns whether each texture was transposed to fit, or `None` if it takes over `most` bytes.
pub fn place_after(sheet: &mut Sheet, first: usize, most: usize) -> Option<Vec<bool>> {
    let (placed, new) = sheet.textures.split_at_mut(first);
    let widths = (usize::from(sheet.size[0])..=WIDEST).step_by(2);
    let widths = widths.take_while(|width| 2 * width * usize::from(sheet.size[1]) <= most);
    let layouts = widths.filter_map(|width| pack(placed, new, width));
    let (size, places) = layouts.min_by_key(|&(size, _)| bytes(size))?;
    if bytes(size) > most {
        return None;
    }
    sheet.size = size;
    for (texture, place) in new.iter_mut().zip(&places) {
        if place.is_transposed {
            transpose(texture);
        }
        (texture.place, texture.clut_place) = (place.texels, place.clut);
    }
    let kept = std::iter::repeat_n(false, first);
    Some(
        kept.chain(places.iter().map(|place| place.is_transposed))
            .collect(),
    )
}

fn pack(placed: &[Texture], new: &[Texture], width: usize) -> Option<([u16; 2], Vec<Place>)> {
    let mut skyline = Skyline(vec![0; width]);
    for rect in placed
        .iter()
        .flat_map(|texture| texture_record(texture).rects())
    {
        skyline.cover([rect.x, rect.y], [rect.width, rect.height].map(usize::from));
    }
    let mut places = vec![Place::default(); new.len()];
    let mut order = Vec::from_iter(0..new.len());
    order.sort_by_key(|&index| Reverse(new[index].size[0].max(new[index].size[1])));
    // The skins of one page share their UVs, so textures of one size all lie the same way.
    let mut turns: Vec<([u16; 2], bool)> = Vec::new();
    for index in order {
        let texture = &new[index];
        let per_pixel = usize::from(texture.size[0] / texture_record(texture).size[0]);
        let settled = turns
            .iter()
            .find(|(size, _)| *size == texture.size)
            .map(|turn| turn.1);
        let tries = [false, true]
            .into_iter()
            .filter(|&turn| settled.is_none_or(|settled| settled == turn));
        let tries = tries.filter_map(|is_transposed| {
            let [width, height] = if is_transposed {
                transposed_size(texture)
            } else {
                texture.size
            };
            let size = [usize::from(width) / per_pixel, height.into()];
            let corner = skyline.lowest(size, |x| x % PAGE_STEP + size[0] <= 256 / per_pixel)?;
            Some((
                usize::from(corner[1]) + size[1],
                is_transposed,
                corner,
                size,
            ))
        });
        let (_, is_transposed, corner, size) = tries.min()?;
        skyline.cover(corner, size);
        turns.push((texture.size, is_transposed));
        (places[index].texels, places[index].is_transposed) = (corner, is_transposed);
    }
    for (texture, place) in new.iter().zip(&mut places) {
        let size = [texture_record(texture).colours.into(), 1];
        place.clut = skyline.lowest(size, |x| x % CLUT_STEP == 0)?;
        skyline.cover(place.clut, size);
    }
    let height = skyline.0.into_iter().max()?;
    Some(([width as u16, height as u16], places))
}

impl Skyline {
    fn cover(&mut self, [x, y]: [u16; 2], [width, height]: [usize; 2]) {
        for top in &mut self.0[usize::from(x)..][..width] {
            *top = (usize::from(y) + height).max(*top);
        }
    }

    /// The corner nearest the top for a rectangle, at an x that is allowed.
    fn lowest(
        &self,
        [width, height]: [usize; 2],
        allowed: impl Fn(usize) -> bool,
    ) -> Option<[u16; 2]> {
        let windows = self
            .0
            .windows(width)
            .enumerate()
            .filter(|&(x, _)| allowed(x));
        let (top, left) = windows
            .filter_map(|(x, tops)| Some((*tops.iter().max()?, x)))
            .min()?;
        (top + height <= HEIGHT).then_some([left as u16, top as u16])
    }
}

/// A width must fill whole VRAM pixels.
fn transposed_size(texture: &Texture) -> [u16; 2] {
    [texture.size[1].next_multiple_of(4), texture.size[0]]
}

fn transpose(texture: &mut Texture) {
    let [width, height] = texture.size.map(usize::from);
    texture.size = transposed_size(texture);
    let rows = (0..width).flat_map(|x| (0..texture.size[0]).map(move |y| (x, usize::from(y))));
    let texels = rows.map(|(x, y)| texture.texels[y.min(height - 1) * width + x]);
    texture.texels = texels.collect();
    for motion in &mut texture.motions {
        motion.period.reverse();
        motion.rate.reverse();
        motion.keys.iter_mut().for_each(|key| key.reverse());
    }
}
