//! Packs charts into textures.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec4};

use super::bake::Baker;
use super::chart::{Chart, charts};
use super::quantise::{bits_for, colour_groups};
use super::{Canvas, Layout, Page, Rules, raster};
use crate::fit::TextureBits;

/// Sixteen colours go further if a model's charts are sorted by colour into a few textures.
const MOST_COLOUR_GROUPS: usize = 6;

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
struct Stamp {
    faces: Vec<(usize, [IVec2; 3])>,
    /// The first touched column of each row, and how many there are from it to the last.
    rows: Vec<(usize, usize)>,
    width: usize,
}

/// An atlas for each finish among the faces.
pub(super) fn canvases(baker: &Baker, faces: &[usize], rules: Rules) -> Vec<Canvas> {
    let (subject, shape) = (baker.subject(), baker.shape);
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for &face in faces {
        let finish = &subject.layers[shape.faces[face].layer].finish;
        let first = subject
            .layers
            .iter()
            .position(|layer| layer.finish == *finish);
        groups
            .entry(first.unwrap_or_default())
            .or_default()
            .push(face);
    }

    let mut canvases = Vec::new();
    for (layer, faces) in groups {
        let skins = baker.distinct_skins(&baker.slots_with(&subject.layers[layer].finish));
        let pieces = pieces(baker, &faces, rules);
        let previews = (0..skins.len()).map(|skin| baker.preview(&faces, skin));
        let needed = bits_for(previews);
        let bits = rules.bits.unwrap_or(needed);
        let colours: Vec<(Vec4, f32)> = pieces
            .iter()
            .map(|piece| baker.mean_colour(&piece.chart))
            .collect();
        let is_short = bits == TextureBits::Four && needed == TextureBits::Eight;
        let count = if is_short {
            (rules.max_bytes / 2048).clamp(1, MOST_COLOUR_GROUPS)
        } else {
            1
        };
        let mut atlases: BTreeMap<usize, Vec<Piece>> = BTreeMap::new();
        for (piece, group) in pieces.into_iter().zip(colour_groups(&colours, count)) {
            atlases.entry(group).or_default().push(piece);
        }
        for pieces in atlases.into_values() {
            let name = format!("atlas{}", canvases.len());
            let layout = Layout::Atlas(Atlas { pieces });
            canvases.push(Canvas {
                name,
                layout,
                bits,
                skins: skins.clone(),
                layer,
            });
        }
    }
    canvases
}

fn pieces(baker: &Baker, faces: &[usize], rules: Rules) -> Vec<Piece> {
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
    let longest = 0.8 * rules.largest()[0] as f32 / baker.even_density(rules);
    let piece = |chart: Chart| {
        let faces: Vec<usize> = chart.faces.iter().map(|&(face, _)| face).collect();
        let density = baker.source_density(&faces);
        let importance = baker.importance(density) * baker.interest(&faces);
        // Resampling at an angle needs some texels to spare.
        Piece {
            chart,
            importance,
            finest: density * 1.5,
        }
    };
    let charted = charts(baker.shape, &patterned, longest)
        .into_iter()
        .map(piece);
    charted.chain(swatches.into_values().map(swatch)).collect()
}

impl Atlas {
    /// `None` if it is plainly over the budget.
    pub(super) fn pages(&self, density: f32, rules: Rules) -> Option<Vec<Page>> {
        let [widest, tallest] = rules.largest();
        let stamp = |piece: &Piece| Stamp::new(piece, density, tallest);
        let mut stamps = Vec::with_capacity(self.pieces.len());
        let mut area = 0;
        for piece in &self.pieces {
            let stamp = stamp(piece);
            area += stamp.area();
            if area / 2 > rules.max_bytes {
                return None;
            }
            stamps.push(stamp);
        }
        stamps
            .sort_by_key(|stamp| std::cmp::Reverse(stamp.area() + stamp.rows.len() * stamp.width));
        let narrowest = stamps
            .iter()
            .map(|stamp| stamp.width.min(stamp.rows.len()))
            .max()?;
        let width = area
            .isqrt()
            .max(narrowest)
            .next_power_of_two()
            .clamp(8, widest);

        let mut sheets: Vec<Packer> = Vec::new();
        for stamp in stamps {
            let turns: Vec<Stamp> = std::iter::successors(Some(stamp), |last| Some(last.turned()))
                .take(4)
                .collect();
            if !sheets.iter_mut().any(|sheet| sheet.place(&turns)) {
                let mut sheet = Packer::new(width, tallest);
                sheet.place(&turns).then(|| sheets.push(sheet))?;
            }
        }
        let page = |sheet: Packer| Page {
            size: rules.round_up([width, sheet.used]),
            faces: sheet.faces,
        };
        Some(sheets.into_iter().map(page).collect())
    }
}

impl Stamp {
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

/// Puts each stamp as near the top as it goes, into gaps as well.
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

    fn place(&mut self, turns: &[Stamp]) -> bool {
        let mut best = None;
        let mut bottom = self.runs.len();
        for stamp in turns.iter().filter(|stamp| stamp.width <= self.width) {
            let mut tops = 0..(bottom + 1).saturating_sub(stamp.rows.len());
            if let Some((left, top)) = tops.find_map(|top| Some((self.gap(stamp, top)?, top))) {
                (best, bottom) = (Some((stamp, left, top)), top + stamp.rows.len() - 1);
            }
        }
        let Some((stamp, left, top)) = best else {
            return false;
        };
        for (row, &(start, length)) in (top..).zip(&stamp.rows) {
            let runs = &mut self.runs[row];
            runs[left + start..][..length].fill(-1);
            let mut next = 0_i16;
            for run in runs.iter_mut().rev() {
                next = if *run > 0 {
                    next.max(0) + 1
                } else {
                    next.min(0) - 1
                };
                *run = next;
            }
            self.widest[row] = runs.iter().fold(0, |widest, &run| run.max(widest)) as usize;
        }
        self.used = self.used.max(top + stamp.rows.len());
        let moved = |at: IVec2| [(at.x as usize + left) as u8, (at.y as usize + top) as u8];
        self.faces.extend(
            stamp
                .faces
                .iter()
                .map(|&(face, corners)| (face, corners.map(moved))),
        );
        true
    }

    /// The leftmost place for a stamp whose first row is at `top`.
    fn gap(&self, stamp: &Stamp, top: usize) -> Option<usize> {
        if stamp
            .rows
            .iter()
            .zip(&self.widest[top..])
            .any(|(row, &widest)| row.1 > widest)
        {
            return None;
        }
        let mut left = 0;
        while left + stamp.width <= self.width {
            let rows = stamp.rows.iter().zip(&self.runs[top..]);
            let mut runs = rows.map(|(&(start, length), runs)| (runs[left + start], length as i16));
            match runs.find(|&(run, length)| run < length) {
                Some((run, _)) => left += usize::from(run.unsigned_abs()),
                None => return Some(left),
            }
        }
        None
    }
}
