//! Packs charts into textures.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, Vec2, Vec4};

use super::bake::Baker;
use super::chart::{Chart, charts};
use super::quantise::{bits_for, colour_groups};
use super::{Layout, Page, TextureGroup, TextureLimits, raster};
use crate::fit::TextureBits;

/// Sixteen colours go further if a model's charts are sorted by colour into a few textures.
const MOST_COLOUR_GROUPS: usize = 6;

/// A flat colour is one texel, which counts for nothing when a CLUT is fitted to thousands. So the
/// largest go in atlases of their own: up to this many, each with as many as a 4-bit CLUT holds.
const MOST_SWATCH_ATLASES: usize = 3;
const SWATCHES_PER_ATLAS: usize = 15;

pub struct Atlas {
    pieces: Vec<Piece>,
}

struct Piece {
    chart: Chart,
    /// Its density as a multiple of the model's.
    importance: f32,
    /// The density beyond which the source has no more to show.
    finest: f32,
}

/// A chart at one density and turn, with its corner at the origin.
struct RasterChart {
    faces: Vec<(usize, [IVec2; 3])>,
    /// The first touched column of each row, and how many there are from it to the last.
    rows: Vec<(usize, usize)>,
    width: usize,
}

/// An atlas for each render state among the faces.
pub(super) fn texture_groups(
    baker: &Baker,
    faces: &[usize],
    limits: TextureLimits,
) -> Vec<TextureGroup> {
    let (prepared, shape) = (baker.prepared(), baker.shape);
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for &face in faces {
        let render_state = &prepared.layers[shape.faces[face].layer].render_state;
        let first = prepared
            .layers
            .iter()
            .position(|layer| layer.render_state == *render_state);
        groups
            .entry(first.unwrap_or_default())
            .or_default()
            .push(face);
    }

    let mut texture_groups = Vec::new();
    let most_colour_groups = MOST_COLOUR_GROUPS.min(limits.most_textures() / groups.len().max(1));
    for (layer, faces) in groups {
        let skins =
            baker.distinct_skins(&baker.materials_with(&prepared.layers[layer].render_state));
        let mut add = |pieces, bits| {
            texture_groups.push(TextureGroup {
                name: format!("atlas{}", texture_groups.len()),
                layout: Layout::Atlas(Atlas { pieces }),
                bits,
                skins: skins.clone(),
                layer,
            });
        };
        let (mut pieces, mut swatches) = pieces(baker, &faces, limits);
        let affordable = (limits.max_bytes / 2048).max(1);
        let swatch_atlases = (swatches.len().div_ceil(SWATCHES_PER_ATLAS))
            .min(MOST_SWATCH_ATLASES)
            .min(affordable)
            .min(most_colour_groups.saturating_sub(1));
        for _ in 0..swatch_atlases {
            let largest = swatches.drain(..swatches.len().min(SWATCHES_PER_ATLAS));
            add(largest.collect(), limits.bits.unwrap_or(TextureBits::Four));
        }
        pieces.append(&mut swatches);
        if pieces.is_empty() {
            continue;
        }

        let faces = Vec::from_iter(
            pieces
                .iter()
                .flat_map(Piece::faces)
                .collect::<BTreeSet<_>>(),
        );
        let previews = (0..skins.len()).map(|skin| baker.preview(&faces, skin));
        let needed = bits_for(previews);
        let bits = limits.bits.unwrap_or(needed);
        let colours: Vec<(Vec4, f32)> = pieces
            .iter()
            .map(|piece| baker.mean_colour(&piece.chart))
            .collect();
        let is_short = bits == TextureBits::Four && needed == TextureBits::Eight;
        let count = if is_short {
            affordable.min(most_colour_groups - swatch_atlases).max(1)
        } else {
            1
        };
        let mut atlases: BTreeMap<usize, Vec<Piece>> = BTreeMap::new();
        for (piece, group) in pieces.into_iter().zip(colour_groups(&colours, count)) {
            atlases.entry(group).or_default().push(piece);
        }
        for pieces in atlases.into_values() {
            add(pieces, bits);
        }
    }
    texture_groups
}

impl Piece {
    fn faces(&self) -> impl Iterator<Item = usize> {
        self.chart.faces.iter().map(|&(face, _)| face)
    }
}

/// The charts of patterned faces, and the flat colours from the largest in area to the smallest.
fn pieces(baker: &Baker, faces: &[usize], limits: TextureLimits) -> (Vec<Piece>, Vec<Piece>) {
    // All the faces of one flat colour share a single texel.
    let mut swatches: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut patterned = Vec::new();
    for &face in faces {
        match baker.flat_colour(face) {
            Some(colour) => swatches
                .entry(colour)
                .or_default()
                .push((face, [Vec2::ZERO; 3])),
            None => patterned.push(face),
        }
    }
    let swatch = |faces| Piece {
        chart: Chart { faces },
        importance: 0.0,
        finest: 0.0,
    };
    let longest = 0.8 * limits.largest()[0] as f32 / baker.even_density(limits);
    let piece = |chart: Chart| {
        let faces: Vec<usize> = chart.faces.iter().map(|&(face, _)| face).collect();
        let density = baker.source_density(&faces);
        let importance = baker.importance(density) * baker.interest(&faces);
        // Resampling at an angle needs some texels to spare.
        Piece {
            chart,
            importance,
            finest: density * 2.0,
        }
    };
    // A head gets more texels, so no chart runs from it onto the body.
    let (head, body): (Vec<_>, Vec<_>) =
        (patterned.into_iter()).partition(|&face| baker.shape.is_on_head(face, baker.prepared()));
    let charted = [(head, longest / 2.0), (body, longest)]
        .into_iter()
        .flat_map(|(faces, longest)| charts(baker.shape, &faces, longest))
        .map(piece);
    let mut swatches: Vec<Piece> = swatches.into_values().map(swatch).collect();
    // The bits of a positive float sort as it does.
    swatches.sort_by_cached_key(|piece| Reverse(baker.mean_colour(&piece.chart).1.to_bits()));
    (charted.collect(), swatches)
}

impl Atlas {
    /// `None` if it is plainly over the budget.
    pub(super) fn pages(&self, density: f32, limits: TextureLimits) -> Option<Vec<Page>> {
        let [widest, tallest] = limits.largest();
        let raster_chart = |piece: &Piece| RasterChart::new(piece, density, tallest);
        let mut rasters = Vec::with_capacity(self.pieces.len());
        let mut area = 0;
        for piece in &self.pieces {
            let raster_chart = raster_chart(piece);
            area += raster_chart.area();
            if area / 2 > limits.max_bytes {
                return None;
            }
            rasters.push(raster_chart);
        }
        rasters.sort_by_key(|raster_chart| {
            Reverse(raster_chart.area() + raster_chart.rows.len() * raster_chart.width)
        });
        let narrowest = rasters
            .iter()
            .map(|raster_chart| raster_chart.width.min(raster_chart.rows.len()))
            .max()?;
        let width = area
            .isqrt()
            .max(narrowest)
            .next_power_of_two()
            .clamp(8, widest);

        let mut sheets: Vec<Packer> = Vec::new();
        for raster_chart in rasters {
            let turns: Vec<RasterChart> =
                std::iter::successors(Some(raster_chart), |last| Some(last.turned()))
                    .take(4)
                    .collect();
            if !sheets.iter_mut().any(|sheet| sheet.place(&turns)) {
                let mut sheet = Packer::new(width, tallest);
                sheet.place(&turns).then(|| sheets.push(sheet))?;
            }
        }
        let page = |sheet: Packer| Page {
            size: limits.round_up([width, sheet.used]),
            faces: sheet.faces,
        };
        Some(sheets.into_iter().map(page).collect())
    }
}

impl RasterChart {
    fn new(piece: &Piece, density: f32, longest: usize) -> Self {
        let corners = || piece.chart.faces.iter().flat_map(|(_, corners)| *corners);
        let min = corners().fold(Vec2::INFINITY, Vec2::min);
        let extent = corners().fold(Vec2::NEG_INFINITY, Vec2::max) - min;
        let most = (longest - 1) as f32 / extent.max_element();
        let density = (density * piece.importance).min(piece.finest).min(most);
        let last = IVec2::splat(longest as i32 - 1);
        let snap = |&(face, corners): &(usize, [Vec2; 3])| {
            (
                face,
                corners.map(|corner| {
                    ((corner - min) * density)
                        .round()
                        .as_ivec2()
                        .clamp(IVec2::ZERO, last)
                }),
            )
        };
        Self::of_faces(piece.chart.faces.iter().map(snap).collect())
    }

    fn of_faces(faces: Vec<(usize, [IVec2; 3])>) -> Self {
        let last = faces
            .iter()
            .flat_map(|(_, corners)| *corners)
            .fold(IVec2::ZERO, IVec2::max);
        let mut ends = vec![(last.x, 0); last.y as usize + 1];
        for (_, corners) in &faces {
            for (row, left, right) in raster::spans(corners.map(|corner| corner.as_vec2())) {
                let ends = &mut ends[row as usize];
                *ends = (ends.0.min(left), ends.1.max(right));
            }
        }
        let run = |(left, right): (i32, i32)| (left as usize, (right - left + 1).max(0) as usize);
        Self {
            faces,
            rows: ends.into_iter().map(run).collect(),
            width: last.x as usize + 1,
        }
    }

    fn turned(&self) -> Self {
        let turn = |at: IVec2| IVec2::new(self.rows.len() as i32 - 1 - at.y, at.x);
        Self::of_faces(
            self.faces
                .iter()
                .map(|&(face, corners)| (face, corners.map(turn)))
                .collect(),
        )
    }

    fn area(&self) -> usize {
        self.rows.iter().map(|&(_, length)| length).sum()
    }
}

/// Puts each raster chart as near the top as it goes, into gaps as well.
struct Packer {
    width: usize,
    /// For each texel, how many from it rightward are free; or, negated, how many are taken.
    runs: Vec<Vec<i16>>,
    /// The longest free run of each row.
    widest: Vec<usize>,
    used: usize,
    faces: Vec<(usize, [[u8; 2]; 3])>,
}

impl Packer {
    fn new(width: usize, height: usize) -> Self {
        let runs = vec![(1..=width as i16).rev().collect(); height];
        Self {
            width,
            runs,
            widest: vec![width; height],
            used: 0,
            faces: Vec::new(),
        }
    }

    fn place(&mut self, turns: &[RasterChart]) -> bool {
        let mut best = None;
        let mut bottom = self.runs.len();
        for raster_chart in turns
            .iter()
            .filter(|raster_chart| raster_chart.width <= self.width)
        {
            let mut tops = 0..(bottom + 1).saturating_sub(raster_chart.rows.len());
            if let Some((left, top)) =
                tops.find_map(|top| Some((self.gap(raster_chart, top)?, top)))
            {
                (best, bottom) = (
                    Some((raster_chart, left, top)),
                    top + raster_chart.rows.len() - 1,
                );
            }
        }
        let Some((raster_chart, left, top)) = best else {
            return false;
        };
        for (row, &(start, length)) in (top..).zip(&raster_chart.rows) {
            let runs = &mut self.runs[row];
            runs[left + start..][..length].fill(-1);
            let (mut next, mut widest) = (0_i16, 0);
            for run in runs.iter_mut().rev() {
                next = match (*run > 0, next > 0) {
                    (true, true) => next + 1,
                    (true, false) => 1,
                    (false, true) => -1,
                    (false, false) => next - 1,
                };
                if next > widest {
                    widest = next;
                }
                *run = next;
            }
            self.widest[row] = widest as usize;
        }
        self.used = self.used.max(top + raster_chart.rows.len());
        let moved = |at: IVec2| [(at.x as usize + left) as u8, (at.y as usize + top) as u8];
        self.faces.extend(
            raster_chart
                .faces
                .iter()
                .map(|&(face, corners)| (face, corners.map(moved))),
        );
        true
    }

    /// The leftmost place for a raster chart whose first row is at `top`.
    fn gap(&self, raster_chart: &RasterChart, top: usize) -> Option<usize> {
        if raster_chart
            .rows
            .iter()
            .zip(&self.widest[top..])
            .any(|(row, &widest)| row.1 > widest)
        {
            return None;
        }
        let mut left = 0;
        while left + raster_chart.width <= self.width {
            let rows = raster_chart.rows.iter().zip(&self.runs[top..]);
            let mut runs = rows.map(|(&(start, length), runs)| (runs[left + start], length as i16));
            match runs.find(|&(run, length)| run < length) {
                Some((run, _)) => left += usize::from(run.unsigned_abs()),
                None => return Some(left),
            }
        }
        None
    }
}
