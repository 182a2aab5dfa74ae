//! Reduces an image to a CLUT of the console's 15-bit colours.
//!
//! The colours are rounded to 15 bits while they are being fitted. Fitting in 24 bits and rounding
//! afterwards would waste entries on colours that become equal.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use hmd8::Blend;
use rayon::prelude::*;

use super::{Image, MaterialSampler};
use crate::fit::TextureBits;

/// How much the eye minds an error in red, green and blue. The fourth keeps texels that blend
/// apart from those that do not.
const WEIGHTS: Vec4 = Vec4::new(0.9, 1.2, 0.7, 100.0);
/// The RMS error, in 15-bit steps, that sixteen colours may have before more are used.
const FOUR_BIT_ERROR: f32 = 0.8;
/// The GPU draws nothing for this colour.
const HOLE: u16 = 0;
/// On a semi-transparent face, a colour with this bit blends. On any other the bit only tells
/// black from a hole.
const STP: u16 = 0x8000;

#[derive(Clone, Copy)]
pub struct Style {
    pub colours: usize,
    pub blend: Option<Blend>,
    pub dither: bool,
    pub plain: bool,
}

pub struct Indexed {
    pub texels: Vec<u8>,
    pub clut: Vec<u16>,
    pub is_translucent: bool,
}

/// A texel in weighted 15-bit steps, or `None` for a hole.
fn point(colour: Vec4, blend: Option<Blend>) -> Option<Vec4> {
    let alpha = colour.w;
    let (light, blends) = match blend {
        None => (alpha >= 0.45).then(|| (colour / alpha, false))?,
        // The GPU has one level of translucency, a half.
        Some(Blend::Average) => (alpha >= 0.15).then(|| (colour / alpha, alpha < 0.8))?,
        Some(_) => (colour, true),
    };
    let steps = light.truncate().map(MaterialSampler::encode) * 31.0;
    let adds_nothing = blends && blend != Some(Blend::Average) && steps.max_element() < 0.5;
    (!adds_nothing).then(|| steps.extend(f32::from(blends)) * WEIGHTS)
}

fn snapped(point: Vec4) -> Vec4 {
    (point / WEIGHTS).round() * WEIGHTS
}

fn pack(point: Vec4, is_translucent: bool, plain: bool) -> u16 {
    let [r, g, b, blends] = (point / WEIGHTS).round().to_array().map(|step| step as u16);
    // A game can fade an opaque model as a whole only if all its colours can blend.
    let can_blend = blends != 0 || !(is_translucent || plain);
    match r | g << 5 | b << 10 {
        colour if can_blend => colour | STP,
        // Black that must neither vanish nor blend is as near to black as can be.
        HOLE if is_translucent => 1 << 10,
        HOLE => STP,
        colour => colour,
    }
}

pub fn quantise(mut image: Image, width: usize, style: Style) -> Indexed {
    let to_point = |texel: &Option<Vec4>| texel.and_then(|colour| point(colour, style.blend));
    let has_holes = image
        .iter()
        .any(|texel| texel.is_some() && to_point(texel).is_none());
    let first = usize::from(has_holes);
    let centres = fit_palette(
        &histogram(image.iter().filter_map(to_point)),
        style.colours - first,
    );
    let is_translucent = centres.iter().any(|centre| centre.w > 0.0);
    let mut clut = vec![HOLE; first];
    clut.extend(
        centres
            .iter()
            .map(|&centre| pack(centre, is_translucent, style.plain)),
    );
    clut.resize(style.colours, HOLE);

    // Rounding a face's UVs can take it a texel past what it covered.
    (0..2).for_each(|_| spread(&mut image, width));
    let mut points: Vec<Option<Vec4>> = image.par_iter().map(to_point).collect();
    if style.dither {
        dither(&mut points, width, &centres);
    }
    let index =
        |point: &Option<Vec4>| point.map_or(0, |point| (first + nearest(&centres, point)) as u8);
    Indexed {
        texels: points.par_iter().map(index).collect(),
        clut,
        is_translucent,
    }
}

/// Four bits if sixteen colours do every image justice.
pub fn bits_for(mut images: impl Iterator<Item = Image>) -> TextureBits {
    let is_simple = |image: Image| {
        let points: Vec<Vec4> = image
            .iter()
            .flatten()
            .filter_map(|&at| point(at, None))
            .map(snapped)
            .collect();
        let centres = fit_palette(&histogram(points.iter().copied()), 15);
        let miss = |&point: &Vec4| centres[nearest(&centres, point)].distance_squared(point);
        points.iter().map(miss).sum::<f32>() <= FOUR_BIT_ERROR.powi(2) * points.len() as f32
    };
    if images.all(is_simple) {
        TextureBits::Four
    } else {
        TextureBits::Eight
    }
}

/// Sorts weighted linear colours into at most `count` groups of like ones.
pub fn colour_groups(colours: &[(Vec4, f32)], count: usize) -> Vec<usize> {
    let solid = |colour: Vec4| point(colour.with_w(1.0), None).unwrap_or_default();
    let points: Vec<_> = colours
        .iter()
        .map(|&(colour, weight)| (solid(colour), weight))
        .collect();
    let centres = fit_palette(&points, count);
    points
        .iter()
        .map(|&(point, _)| nearest(&centres, point))
        .collect()
}

/// The mean of the points that round to each colour. Rare colours, such as an eye's, weigh more
/// than their count.
fn histogram(points: impl Iterator<Item = Vec4>) -> Vec<(Vec4, f32)> {
    let mut cells: BTreeMap<u32, (Vec4, f32)> = BTreeMap::new();
    for point in points {
        let (sum, count) = cells
            .entry(u32::from_be_bytes(
                (point / WEIGHTS).round().as_u8vec4().into(),
            ))
            .or_default();
        (*sum, *count) = (*sum + point, *count + 1.0);
    }
    cells
        .into_values()
        .map(|(sum, count)| (sum / count, count.powf(0.6)))
        .collect()
}

fn nearest(centres: &[Vec4], to: Vec4) -> usize {
    let mut best = (0, f32::MAX);
    for (index, centre) in centres.iter().enumerate() {
        let distance = centre.distance_squared(to);
        if distance < best.1 {
            best = (index, distance);
        }
    }
    best.0
}

fn mean(points: &[(Vec4, f32)]) -> Vec4 {
    let sum: Vec4 = points.iter().map(|&(point, weight)| point * weight).sum();
    sum / points.iter().map(|(_, weight)| weight).sum::<f32>()
}

/// Splits the most varied group until there are `count`, then settles them by k-means.
fn fit_palette(points: &[(Vec4, f32)], count: usize) -> Vec<Vec4> {
    if points.len() <= count {
        return points.iter().map(|&(point, _)| snapped(point)).collect();
    }
    let with_variance = |group: Vec<(Vec4, f32)>| {
        let centre = mean(&group);
        let squares = group
            .iter()
            .map(|&(point, weight)| (point - centre) * (point - centre) * weight);
        (
            if group.len() > 1 {
                squares.sum()
            } else {
                Vec4::ZERO
            },
            group,
        )
    };
    let mut groups = vec![with_variance(points.to_vec())];
    for _ in 1..count {
        groups.sort_by(|a, b| a.0.element_sum().total_cmp(&b.0.element_sum()));
        let Some((variance, group)) = groups.pop() else {
            break;
        };
        let (axis, centre) = (variance.max_position(), mean(&group));
        let halves: (Vec<_>, Vec<_>) = group
            .iter()
            .partition(|(point, _)| point[axis] < centre[axis]);
        groups.extend(
            [halves.0, halves.1]
                .into_iter()
                .filter(|half| !half.is_empty())
                .map(with_variance),
        );
    }
    let mut centres: Vec<Vec4> = groups.iter().map(|(_, group)| mean(group)).collect();
    for round in 0..8 {
        let mut members = vec![Vec::new(); centres.len()];
        points
            .iter()
            .for_each(|&entry| members[nearest(&centres, entry.0)].push(entry));
        let miss = |&(point, weight): &(Vec4, f32), centres: &[Vec4]| {
            centres[nearest(centres, point)].distance_squared(point) * weight
        };
        for (index, members) in members.iter().enumerate() {
            // An entry that nothing chose goes to the colour that is worst served.
            let centre = if members.is_empty() {
                let misses = points.iter().map(|entry| (miss(entry, &centres), entry.0));
                misses
                    .max_by(|a, b| a.0.total_cmp(&b.0))
                    .unwrap_or_default()
                    .1
            } else {
                mean(members)
            };
            centres[index] = if round >= 4 { snapped(centre) } else { centre };
        }
    }
    centres
}

/// Gives each unused texel the colour of a used neighbour.
fn spread(image: &mut Image, width: usize) {
    let before = image.clone();
    for (index, texel) in image
        .iter_mut()
        .enumerate()
        .filter(|(_, texel)| texel.is_none())
    {
        let x = index % width;
        let beside = [
            (x > 0).then(|| index - 1),
            (x + 1 < width).then_some(index + 1),
        ];
        let around = beside
            .into_iter()
            .chain([index.checked_sub(width), Some(index + width)]);
        *texel = around.flatten().find_map(|other| *before.get(other)?);
    }
}

/// Floyd and Steinberg's error diffusion, damped so that flat colour stays flat.
fn dither(points: &mut [Option<Vec4>], width: usize, centres: &[Vec4]) {
    for index in 0..points.len() {
        let Some(wanted) = points[index] else {
            continue;
        };
        let Some(&chosen) = centres.get(nearest(centres, wanted)) else {
            continue;
        };
        let error = (wanted - chosen)
            .truncate()
            .clamp(Vec3::splat(-3.0), Vec3::splat(3.0))
            * 0.8;
        for (dx, dy, share) in [(1, 0, 7.0), (-1, 1, 3.0), (0, 1, 5.0), (1, 1, 1.0)] {
            let x = (index % width)
                .checked_add_signed(dx)
                .filter(|&x| x < width);
            if let Some(Some(point)) =
                x.and_then(|x| points.get_mut((index / width + dy) * width + x))
            {
                *point += (error * (share / 16.0)).extend(0.0);
            }
        }
    }
}
