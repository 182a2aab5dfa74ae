//! Turns materials into PlayStation textures within a VRAM budget.
//!
//! A face that is still the source's keeps its UVs, on a *crop* of its image. Every other face
//! (simplified, untextured or vertex-coloured) is laid out on an *atlas*, onto which the source
//! is baked. One search then finds the greatest texel density at which everything fits.

mod atlas;
mod bake;
mod chart;
mod crop;
mod moving;
mod quantise;
mod raster;
mod repeats;
mod sampler;
mod sheet;

use std::collections::BTreeMap;

use glam::Vec4;
use rayon::prelude::*;

pub use repeats::cut_at_repeats;
pub use sampler::MaterialSampler;
pub use sheet::place_four_bit;

use self::atlas::Atlas;
use self::bake::Baker;
use self::crop::Crop;
use super::prepared::PreparedScene;
use super::shape::Shape;
use super::{FitError, FitOptions, TextureBits, Warnings, list};
use crate::cooked::{Sheet, Texture};

/// Under this many bytes, twice the texels are worth more than the colours that they cost.
const SMALL_BUDGET: usize = 12 * 1024;

/// The most textures that the original engine takes from one model.
const MOST_PLAIN_TEXTURES: usize = 32;

/// Where a face is on the model's textures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mapping {
    pub material_index: u16,
    pub uv: [[u8; 2]; 3],
}

/// Linear colours with premultiplied alpha, row by row; `None` where no face looks.
type Image = Vec<Option<Vec4>>;

/// What a texture may be.
#[derive(Clone, Copy)]
struct TextureLimits {
    plain: bool,
    /// `None` where the colours decide.
    bits: Option<TextureBits>,
    max_bytes: usize,
}

impl TextureLimits {
    fn new(prepared: &PreparedScene, options: &FitOptions) -> Self {
        Self::within(options.vram_budget(prepared.scene.skins.len()), options)
    }

    fn within(budget: usize, options: &FitOptions) -> Self {
        let is_tight = options.plain || budget < SMALL_BUDGET;
        Self {
            plain: options.plain,
            bits: options
                .texture_bits
                .or(is_tight.then_some(TextureBits::Four)),
            max_bytes: budget.min(sheet::MOST_BYTES),
        }
    }

    /// A row of the sheet is left for a CLUT.
    fn largest(self) -> [usize; 2] {
        if self.plain { [64, 64] } else { [256, 255] }
    }

    fn most_textures(self) -> usize {
        if self.plain {
            MOST_PLAIN_TEXTURES
        } else {
            usize::MAX
        }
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
struct TextureGroup {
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
    Moving(moving::Tiling),
}

/// One texture's layout, the same in every skin.
struct Page {
    size: [usize; 2],
    faces: Vec<(usize, [[u8; 2]; 3])>,
}

/// Everything laid out at one density.
struct Plan<'a> {
    pages: Vec<(&'a TextureGroup, Page)>,
    /// A place for each page in each of its distinct skins.
    sheet: sheet::Layout,
}

impl TextureGroup {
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
    prepared: &PreparedScene,
    shape: &Shape,
    options: &FitOptions,
    warnings: &mut Warnings,
) -> Result<(Sheet, Vec<Mapping>), FitError> {
    let limits = TextureLimits::new(prepared, options);
    let baker = Baker::new(prepared, shape);
    let texture_groups = texture_groups(&baker, limits);
    let plan = densest_plan(&texture_groups, limits, baker.even_density(limits));
    let plan = plan.ok_or_else(|| {
        FitError::OverBudget(match smallest_budget(&baker, options, limits.max_bytes) {
            Some(least) => format!(
                "the textures cannot fit {} bytes of VRAM; --max-vram {least} would hold them at \
                 their smallest",
                limits.max_bytes
            ),
            None => "there are more textures than VRAM holds; choose some with --skins".into(),
        })
    })?;

    let blurred = list(
        plan.pages
            .iter()
            .filter_map(|(group, page)| match &group.layout {
                Layout::Crop(crop) if crop.blurs_repeats(page.size) => Some(&group.name),
                _ => None,
            }),
    );
    if !blurred.is_empty() {
        warnings.add(format!(
            "textures that repeat many times across one triangle are blurred (cutting it up keeps them sharp, if it is on one bone and there are vertices and triangles to spare): {blurred}"
        ));
    }

    let mut mappings = vec![Mapping::default(); shape.faces.len()];
    let mut skins = vec![Vec::new(); prepared.scene.skins.len()];
    let mut jobs = Vec::new();
    for (material_index, (group, page)) in plan.pages.iter().enumerate() {
        for &(face, uv) in &page.faces {
            mappings[face] = Mapping {
                material_index: material_index as u16,
                uv,
            };
        }
        let index: BTreeMap<usize, usize> = group.distinct_skins().zip(jobs.len()..).collect();
        skins
            .iter_mut()
            .zip(&group.skins)
            .for_each(|(row, like)| row.push(index[like] as u16));
        jobs.extend(group.distinct_skins().map(|skin| (*group, page, skin)));
    }
    let textures = (jobs.into_par_iter().zip(&plan.sheet.places))
        .map(|((group, page, skin), place)| {
            let image = match &group.layout {
                Layout::Crop(crop) => crop.paint(&baker, page.size, skin),
                Layout::Atlas(_) => baker.bake(page, skin),
                Layout::Moving(tiling) => tiling.paint(&baker, page.size, skin),
            };
            let looks = &prepared.layers[group.layer].render_state.skins;
            let (blend, unlit) = looks[skin.min(looks.len() - 1)];
            let style = quantise::Style {
                colours: place.colours,
                blend,
                dither: options.dither,
                plain: options.plain,
            };
            let indexed = quantise::quantise(image, page.size[0], style);
            Texture {
                name: group.name.clone(),
                size: page.size.map(|side| side as u16),
                texels: indexed.texels,
                clut: indexed.clut,
                place: place.texels,
                clut_place: place.clut,
                blend: blend.filter(|_| indexed.is_translucent),
                unlit,
                motions: match &group.layout {
                    Layout::Moving(tiling) => tiling.motions(page.size),
                    _ => Vec::new(),
                },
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

fn texture_groups(baker: &Baker, limits: TextureLimits) -> Vec<TextureGroup> {
    let (moving, still) = moving::texture_groups(baker, limits);
    let (mut groups, baked) = crop::texture_groups(baker, still, limits);
    groups.extend(moving);
    groups.extend(atlas::texture_groups(baker, &baked, limits));
    if groups.len() > limits.most_textures() {
        let all = Vec::from_iter(0..baker.shape.faces.len());
        return atlas::texture_groups(baker, &all, limits);
    }
    groups
}

/// The least budget, from this one up, that holds the textures.
fn smallest_budget(baker: &Baker, options: &FitOptions, mut budget: usize) -> Option<usize> {
    // The budget decides how faces are grouped, so each new one is tried afresh.
    loop {
        let limits = TextureLimits::within(budget, options);
        let groups = texture_groups(baker, limits);
        let bytes_within = |max_bytes| {
            let smallest = plan(
                &groups,
                0.0,
                TextureLimits {
                    max_bytes,
                    ..limits
                },
            );
            smallest.map(|plan| plan.sheet.bytes)
        };
        let fewer = |bytes: &usize| bytes_within(bytes.checked_sub(1)?);
        let least = std::iter::successors(bytes_within(sheet::MOST_BYTES), fewer).last()?;
        if least <= budget {
            return Some(budget);
        }
        budget = least;
    }
}

/// Densities are in texels to the inch.
fn densest_plan(
    texture_groups: &[TextureGroup],
    limits: TextureLimits,
    guess: f32,
) -> Option<Plan<'_>> {
    let fitting = |density| plan(texture_groups, density, limits);
    // No group goes finer than its source, so a small model leaves the budget unspent.
    let (mut low, mut high) = (guess / 64.0, guess * 64.0);
    if let Some(finest) = fitting(high) {
        return Some(finest);
    }
    let mut best = None;
    for _ in 0..10 {
        let density = (low * high).sqrt();
        match fitting(density) {
            Some(plan) => (low, best) = (density, Some(plan)),
            None => high = density,
        }
    }
    best.or_else(|| fitting(0.0))
}

fn plan(texture_groups: &[TextureGroup], density: f32, limits: TextureLimits) -> Option<Plan<'_>> {
    let laid_out = texture_groups.par_iter().map(|group| match &group.layout {
        Layout::Crop(crop) => Some(vec![crop.page(group.share_of(density), limits)]),
        Layout::Moving(tiling) => Some(vec![tiling.page(group.share_of(density), limits)]),
        Layout::Atlas(atlas) => atlas.pages(group.share_of(density), limits),
    });
    let laid_out: Vec<Vec<Page>> = laid_out.collect::<Option<_>>()?;
    let pages: Vec<_> = (texture_groups.iter().zip(laid_out))
        .flat_map(|(group, pages)| pages.into_iter().map(move |page| (group, page)))
        .collect();
    let textures = pages.iter().flat_map(|(group, page)| {
        group.distinct_skins().map(|_| sheet::Request {
            size: page.size,
            bits: group.bits,
        })
    });
    let sheet = sheet::lay_out(&textures.collect::<Vec<_>>(), limits)?;
    Some(Plan { pages, sheet })
}
