//! Turns materials into PlayStation textures within a VRAM budget.
//!
//! A face that is still the source's keeps its UVs, on a *crop* of its image. Every other face
//! (simplified, untextured or vertex-coloured) is laid out on an *atlas*, onto which the source
//! is baked. One search then finds the greatest texel density at which everything fits.

mod atlas;
mod bake;
mod chart;
mod crop;
mod paint;
mod quantise;
mod raster;
mod repeats;
mod sheet;

use std::collections::BTreeMap;

use glam::Vec4;
use rayon::prelude::*;

pub use paint::Paint;
pub use repeats::cut_at_repeats;

use self::atlas::Atlas;
use self::bake::Baker;
use self::crop::Crop;
use super::shape::Shape;
use super::subject::Subject;
use super::{FitError, FitOptions, TextureBits, Warnings, list};
use crate::cooked::{Sheet, Texture};

/// Under this many bytes, twice the texels are worth more than the colours that they cost.
const SMALL_BUDGET: usize = 12 * 1024;

/// Where a face is on the model's textures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mapping {
    pub slot: u16,
    pub uv: [[u8; 2]; 3],
}

/// Linear colours with premultiplied alpha, row by row; `None` where no face looks.
type Image = Vec<Option<Vec4>>;

/// What a texture may be.
#[derive(Clone, Copy)]
struct Rules {
    plain: bool,
    /// `None` where the colours decide.
    bits: Option<TextureBits>,
    max_bytes: usize,
}

impl Rules {
    fn new(subject: &Subject, options: &FitOptions) -> Self {
        let budget = options.vram_budget(subject.scene.skins.len());
        let is_tight = options.plain || budget < SMALL_BUDGET;
        Self {
            plain: options.plain,
            bits: options
                .texture_bits
                .or(is_tight.then_some(TextureBits::Four)),
            max_bytes: budget.min(sheet::MOST_BYTES),
        }
    }

    /// A row of the sheet is left for a palette.
    fn largest(self) -> [usize; 2] {
        if self.plain { [64, 64] } else { [256, 255] }
    }

    /// The least size that holds `wanted`.
    fn round_up(self, [width, height]: [usize; 2]) -> [usize; 2] {
        if self.plain {
            [width, height].map(|side| side.next_power_of_two().max(8))
        } else {
            [width.max(1).next_multiple_of(4), height.max(1)]
        }
    }
}

/// Faces that share a texture, or a few.
struct Canvas {
    name: String,
    layout: Layout,
    bits: TextureBits,
    /// For each skin, the first that looks the same here.
    skins: Vec<usize>,
    /// Any one of its faces' layers.
    layer: usize,
}

enum Layout {
    Crop(Crop),
    Atlas(Atlas),
}

/// One texture's layout, the same in every skin.
struct Page {
    size: [usize; 2],
    faces: Vec<(usize, [[u8; 2]; 3])>,
}

/// Everything laid out at one density.
struct Plan<'a> {
    pages: Vec<(&'a Canvas, Page)>,
    /// A place for each page in each of its distinct skins.
    sheet: sheet::Layout,
}

impl Canvas {
    /// A texel costs more where each skin has its own, and only one of them is seen.
    fn share_of(&self, density: f32) -> f32 {
        density * (self.distinct_skins().count() as f32).powf(-0.3)
    }

    fn distinct_skins(&self) -> impl Iterator<Item = usize> {
        (0..self.skins.len()).filter(|&skin| self.skins[skin] == skin)
    }
}

/// The textures, and each face's place on them.
pub fn fit(
    subject: &Subject,
    shape: &Shape,
    options: &FitOptions,
    warnings: &mut Warnings,
) -> Result<(Sheet, Vec<Mapping>), FitError> {
    let rules = Rules::new(subject, options);
    let baker = Baker::new(subject, shape);
    let (mut canvases, baked) = crop::canvases(&baker, rules);
    canvases.extend(atlas::canvases(&baker, &baked, rules));
    let plan = densest_plan(&canvases, rules, baker.even_density(rules))?;

    let blurred = list(
        plan.pages
            .iter()
            .filter_map(|(canvas, page)| match &canvas.layout {
                Layout::Crop(crop) if crop.blurs_repeats(page.size) => Some(&canvas.name),
                _ => None,
            }),
    );
    if !blurred.is_empty() {
        warnings.add(format!(
            "textures that repeat many times across one triangle are blurred (cutting it up keeps them sharp, if it is on one bone and there are vertices and triangles to spare): {blurred}"
        ));
    }

    let mut mappings = vec![Mapping::default(); shape.faces.len()];
    let mut skins = vec![Vec::new(); subject.scene.skins.len()];
    let mut jobs = Vec::new();
    for (slot, (canvas, page)) in plan.pages.iter().enumerate() {
        for &(face, uv) in &page.faces {
            mappings[face] = Mapping {
                slot: slot as u16,
                uv,
            };
        }
        let index: BTreeMap<usize, usize> = canvas.distinct_skins().zip(jobs.len()..).collect();
        skins
            .iter_mut()
            .zip(&canvas.skins)
            .for_each(|(row, like)| row.push(index[like] as u16));
        jobs.extend(canvas.distinct_skins().map(|skin| (*canvas, page, skin)));
    }
    let textures = (jobs.into_par_iter().zip(&plan.sheet.places))
        .map(|((canvas, page, skin), place)| {
            let image = match &canvas.layout {
                Layout::Crop(crop) => crop.paint(&baker, page.size, skin),
                Layout::Atlas(_) => baker.bake(page, skin),
            };
            let looks = &subject.layers[canvas.layer].finish.skins;
            let (blend, unlit) = looks[skin.min(looks.len() - 1)];
            let style = quantise::Style {
                colours: place.colours,
                blend,
                dither: options.dither,
                plain: options.plain,
            };
            let indexed = quantise::quantise(image, page.size[0], style);
            Texture {
                name: canvas.name.clone(),
                size: page.size.map(|side| side as u16),
                texels: indexed.texels,
                palette: indexed.palette,
                place: place.texels,
                palette_place: place.palette,
                blend: blend.filter(|_| indexed.is_translucent),
                unlit,
            }
        })
        .collect();
    Ok((
        Sheet {
            size: plan.sheet.size,
            textures,
            skins,
        },
        mappings,
    ))
}

/// Densities are in texels to the inch.
fn densest_plan(canvases: &[Canvas], rules: Rules, guess: f32) -> Result<Plan<'_>, FitError> {
    let fitting = |density| plan(canvases, density, rules);
    // No canvas goes finer than its source, so a small model leaves the budget unspent.
    let (mut low, mut high) = (guess / 64.0, guess * 64.0);
    if let Some(finest) = fitting(high) {
        return Ok(finest);
    }
    let mut best = None;
    for _ in 0..10 {
        let density = (low * high).sqrt();
        match fitting(density) {
            Some(plan) => (low, best) = (density, Some(plan)),
            None => high = density,
        }
    }
    best.or_else(|| fitting(0.0)).ok_or_else(|| {
        let least = plan(
            canvases,
            0.0,
            Rules {
                max_bytes: sheet::MOST_BYTES,
                ..rules
            },
        );
        FitError::OverBudget(match least {
            Some(least) => format!(
                "the textures cannot fit {} bytes of VRAM; --max-vram {} would hold them at \
                 their smallest",
                rules.max_bytes, least.sheet.bytes
            ),
            None => "there are more textures than VRAM holds; choose some with --skins".into(),
        })
    })
}

fn plan(canvases: &[Canvas], density: f32, rules: Rules) -> Option<Plan<'_>> {
    let laid_out = canvases.par_iter().map(|canvas| match &canvas.layout {
        Layout::Crop(crop) => Some(vec![crop.page(canvas.share_of(density), rules)]),
        Layout::Atlas(atlas) => atlas.pages(canvas.share_of(density), rules),
    });
    let laid_out: Vec<Vec<Page>> = laid_out.collect::<Option<_>>()?;
    let pages: Vec<_> = (canvases.iter().zip(laid_out))
        .flat_map(|(canvas, pages)| pages.into_iter().map(move |page| (canvas, page)))
        .collect();
    let textures = pages.iter().flat_map(|(canvas, page)| {
        canvas.distinct_skins().map(|_| sheet::Request {
            size: page.size,
            bits: canvas.bits,
        })
    });
    let sheet = sheet::lay_out(&textures.collect::<Vec<_>>(), rules)?;
    Some(Plan { pages, sheet })
}
