//! Textures for faces that keep the source's UVs: the used part of an image, resized.

use std::collections::{BTreeMap, HashMap};

use glam::{BVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::bake::Baker;
use super::quantise::bits_for;
use super::{Image, Layout, Page, TextureGroup, TextureLimits, raster};
use crate::fit::TextureBits;
use crate::fit::prepared::Facet;
use crate::scene::Wrap;

/// A texel is the mean of this many samples squared, less those that no face covers.
const SAMPLES: usize = 4;
/// A plain file's textures are 64 texels across, and a crop may be squeezed this far into one.
const MOST_PLAIN_TEXELS: f32 = 96.0;
/// An atlas has a copy of a texel for each face that shows it.
const MOST_BAKED_COPIES: f32 = 8.0;

pub struct Crop {
    material_index: usize,
    faces: Vec<CropFace>,
    /// The box of UVs that is kept. Where it is wider than 1 the image is repeated within it.
    origin: Vec2,
    extent: Vec2,
    /// Its size in source texels.
    native: Vec2,
    /// The share of that size that it gets for each unit of the model's density.
    scale_per_density: f32,
}

struct CropFace {
    index: usize,
    /// From 0 to 1 across the crop.
    uv: [Vec2; 3],
    /// The way into the surface from each corner, to settle a corner that is between two texels.
    inward: [Vec2; 3],
}

/// The crops, and the faces that must be baked instead.
pub(super) fn texture_groups(
    baker: &Baker,
    faces: Vec<usize>,
    limits: TextureLimits,
) -> (Vec<TextureGroup>, Vec<usize>) {
    let (prepared, shape) = (baker.prepared(), baker.shape);
    let Some(pieces) = &shape.pieces else {
        return (Vec::new(), faces);
    };
    let facet = |face: usize| &prepared.surface.facets[pieces[face].facet];
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for face in faces {
        groups
            .entry(baker.first_alike[facet(face).material_index])
            .or_default()
            .push(face);
    }

    let (mut texture_groups, mut baked) = (Vec::new(), Vec::new());
    for (material_index, faces) in groups {
        if faces.iter().map(|&face| facet(face)).any(is_tinted)
            || baker.image_size(material_index) == Vec2::ZERO
        {
            baked.extend(faces);
            continue;
        }
        let uvs = faces
            .iter()
            .map(|&face| pieces[face].corners(facet(face).uv));
        let crop = Crop::new(baker, material_index, &faces, uvs.collect());
        let looks = baker.distinct_skins(&[material_index]);
        let previews = (0..looks.len()).map(|skin| crop.paint(baker, [48, 48], skin));
        let needed = bits_for(previews);
        // One texture would be too small or have too few colours, where an atlas can be several.
        let is_shrunk = crop.native.element_product() > 2.0 * limits.max_bytes as f32;
        let lacks_colours = limits.bits == Some(TextureBits::Four) && needed == TextureBits::Eight;
        let is_too_large = limits.plain && crop.native.max_element() > MOST_PLAIN_TEXELS;
        if (is_too_large || (is_shrunk && lacks_colours)) && !crop.is_tiled() {
            baked.extend(faces);
            continue;
        }
        texture_groups.push(TextureGroup {
            name: baker.paint(material_index, 0).0.name.clone(),
            bits: limits.bits.unwrap_or(needed),
            layout: Layout::Crop(crop),
            skins: looks,
            layer: shape.faces[faces[0]].layer,
        });
    }
    (texture_groups, baked)
}

/// Whether its vertex colours change an image enough that they must be baked in.
pub(super) fn is_tinted(facet: &Facet) -> bool {
    let is_white = |colour: &Vec4| colour.abs_diff_eq(Vec4::ONE, 0.02);
    !facet.colours.iter().all(is_white)
}

pub(super) fn bounds(triangles: &[[Vec2; 3]]) -> (Vec2, Vec2) {
    let empty = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    triangles
        .iter()
        .flatten()
        .fold(empty, |(min, max), &uv| (min.min(uv), max.max(uv)))
}

/// Brings triangles near the first repeat of their image, on each axis where that saves room.
/// They show the same texels as before.
pub(super) fn gathered(triangles: Vec<[Vec2; 3]>, wrap: [Wrap; 2]) -> Vec<[Vec2; 3]> {
    let moved = |corners: [f32; 3], wrap: Wrap| {
        let (min, max) = (
            Vec3::from(corners).min_element(),
            Vec3::from(corners).max_element(),
        );
        corners.map(|corner| match wrap {
            Wrap::Repeat => corner - (min + 0.01).floor(),
            Wrap::Mirror => corner - ((min + 0.01) / 2.0).floor() * 2.0,
            Wrap::Clamp if min >= 1.0 || max <= 0.0 => corner.clamp(0.0, 1.0),
            Wrap::Clamp => corner,
        })
    };
    let shift = |axes: BVec2| -> Vec<[Vec2; 3]> {
        let triangle = |uv: &[Vec2; 3]| {
            let [u, v] = [0, 1].map(|axis| moved(uv.map(|corner| corner[axis]), wrap[axis]));
            [0, 1, 2].map(|corner| Vec2::select(axes, Vec2::new(u[corner], v[corner]), uv[corner]))
        };
        triangles.iter().map(triangle).collect()
    };
    let extent = |(min, max): (Vec2, Vec2)| max - min;
    let saves = extent(bounds(&shift(BVec2::TRUE))).cmplt(extent(bounds(&triangles)) * 0.9);
    shift(saves)
}

impl Crop {
    fn new(baker: &Baker, material_index: usize, faces: &[usize], uvs: Vec<[Vec2; 3]>) -> Self {
        let uvs = gathered(uvs, baker.paint(material_index, 0).0.wrap);
        let source = baker.image_size(material_index);
        // On whole source texels, so that a texture at its own size comes through unchanged.
        let (min, max) = bounds(&uvs);
        let first = (min * source + 0.01).floor();
        let native = ((max * source - 0.01).ceil() - first).max(Vec2::ONE);
        let (origin, extent) = (first / source, native / source);

        let key = |face: usize, uv: &[Vec2; 3], corner: usize| {
            (
                baker.shape.faces[face].corners[corner],
                uv[corner].to_array().map(f32::to_bits),
            )
        };
        let mut inward: HashMap<_, Vec2> = HashMap::new();
        for (&face, uv) in faces.iter().zip(&uvs) {
            for corner in 0..3 {
                *inward.entry(key(face, uv, corner)).or_default() +=
                    uv[0] + uv[1] + uv[2] - uv[corner] * 3.0;
            }
        }
        let density = baker.source_density(faces);
        let scale_per_density =
            baker.importance(density) * baker.interest(faces) / density.max(1e-6);
        let faces = faces.iter().zip(&uvs).map(|(&index, uv)| CropFace {
            index,
            uv: uv.map(|corner| (corner - origin) / extent),
            inward: [0, 1, 2].map(|corner| inward[&key(index, uv, corner)].signum()),
        });
        Self {
            material_index,
            faces: faces.collect(),
            origin,
            extent,
            native,
            scale_per_density,
        }
    }

    pub(super) fn page(&self, density: f32, limits: TextureLimits) -> Page {
        let wanted = self.native * (density * self.scale_per_density).min(1.0);
        let side = |axis: usize| (wanted[axis].round() as usize).clamp(1, limits.largest()[axis]);
        let size = limits.round_up([side(0), side(1)]);
        let (content, last) = (self.content(size), self.content(size) - 1.0);
        let place = |face: &CropFace| {
            let corner = |corner: usize| {
                let texel = (face.uv[corner] * content + face.inward[corner] * 0.02).floor();
                texel
                    .clamp(Vec2::ZERO, last)
                    .to_array()
                    .map(|value| value as u8)
            };
            (face.index, [0, 1, 2].map(corner))
        };
        Page {
            size,
            faces: self.faces.iter().map(place).collect(),
        }
    }

    /// Whether its faces show the same texels so often that an atlas would be coarser still.
    fn is_tiled(&self) -> bool {
        let area = |&CropFace { uv: [a, b, c], .. }: &CropFace| (b - a).perp_dot(c - a).abs() / 2.0;
        self.faces.iter().map(area).sum::<f32>() > MOST_BAKED_COPIES
    }

    /// Whether there are so many repeats that each has few texels, and far fewer than the source's.
    pub(super) fn blurs_repeats(&self, size: [usize; 2]) -> bool {
        let each = self.content(size) / self.extent;
        let is_blurred = each.cmplt((self.native / self.extent / 2.0).min(Vec2::splat(32.0)));
        (is_blurred & self.extent.cmpgt(Vec2::splat(4.0))).any()
    }

    /// How much of a texture the crop fills: it is never enlarged.
    fn content(&self, size: [usize; 2]) -> Vec2 {
        Vec2::from(size.map(|side| side as f32)).min(self.native)
    }

    /// What lies between the faces in the source is left out, so that it cannot bleed in.
    pub(super) fn paint(&self, baker: &Baker, size: [usize; 2], skin: usize) -> Image {
        let grid = self.content(size) * SAMPLES as f32;
        let [columns, rows] = size.map(|side| side * SAMPLES);
        let mut covered = vec![false; columns * rows];
        for face in &self.faces {
            // Drawn a hair smaller, so that an edge on a texel's side does not claim its neighbour.
            let centre = (face.uv[0] + face.uv[1] + face.uv[2]) / 3.0;
            let corners = face
                .uv
                .map(|uv| uv * grid - 0.5 + (centre - uv).signum() * 0.1);
            for (row, first, last) in raster::spans(corners) {
                let clamp = |value: i32, end: usize| (value.max(0) as usize).min(end - 1);
                let row = &mut covered[clamp(row, rows) * columns..];
                row[clamp(first, columns)..=clamp(last, columns)].fill(true);
            }
        }
        let paint = baker.paint(self.material_index, skin);
        let step = self.extent / grid;
        let texel = |index: usize| {
            let (left, top) = (index % size[0] * SAMPLES, index / size[0] * SAMPLES);
            let samples =
                (0..SAMPLES * SAMPLES).map(|at| (left + at % SAMPLES, top + at / SAMPLES));
            let (mut sum, mut count) = (Vec4::ZERO, 0.0);
            for (x, y) in samples.filter(|(x, y)| covered[y * columns + x]) {
                let uv = self.origin + (Vec2::new(x as f32, y as f32) + 0.5) * step;
                (sum, count) = (sum + paint.around(uv, step, Vec4::ONE), count + 1.0);
            }
            (count > 0.0).then(|| sum / count)
        };
        (0..size[0] * size[1]).into_par_iter().map(texel).collect()
    }
}
