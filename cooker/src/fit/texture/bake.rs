//! Bakes the source's colours onto the simplified mesh, by projecting each texel onto the source.

use glam::{Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::chart::Chart;
use super::{Image, MaterialSampler, Page, TextureLimits, raster};
use crate::fit::TextureBits;
use crate::fit::bvh::{area_vector, mix, nearest_weights, sample_by_area, scatter};
use crate::fit::prepared::{Facet, PreparedScene, RenderState};
use crate::fit::shape::{Identity, Shape, SourceIndex};
use crate::scene::Scene;

/// Where in a texel its samples are: a turned grid, which treats level edges best.
const SAMPLES: [[f32; 2]; 4] = [
    [-0.125, -0.375],
    [0.375, -0.125],
    [0.125, 0.375],
    [-0.375, 0.125],
];
/// Looks at each face before anything is laid out.
const FACE_SAMPLES: usize = 6;
/// The texels along a model's longest side that vertex colours are given.
const UNTEXTURED_TEXELS: f32 = 128.0;
/// Eyes and a mouth are a few texels each, and are what people look at.
const HEAD: f32 = 1.9;

/// A point on the source.
#[derive(Clone, Copy)]
struct SourcePoint {
    facet: usize,
    weights: Vec3,
}

struct FaceStats {
    area: f32,
    points: [SourcePoint; FACE_SAMPLES],
    /// The source's texels to the inch.
    density: f32,
    /// How much its colour varies over short distances.
    detail: f32,
    /// From 1 in the open to 0 inside something else.
    exposure: f32,
    on_head: bool,
}

pub(super) struct Baker<'a> {
    pub shape: &'a Shape,
    /// For each material index, the first that looks the same in every skin.
    pub first_alike: Vec<usize>,
    source: SourceIndex<'a>,
    /// For each face, what it is and how far from it the source may lie.
    faces: Vec<(Identity, f32)>,
    /// A direction for each vertex, so that what is looked at changes smoothly over the shape.
    normals: Vec<[Vec3A; 3]>,
    stats: Vec<FaceStats>,
    /// The area, and the mean density and detail, of the whole.
    area: f32,
    density: f32,
    detail: f32,
}

/// The largest image that any skin gives a material index.
pub(super) fn image_size(scene: &Scene, material_index: usize) -> Vec2 {
    let size = |skin: &Vec<usize>| MaterialSampler(&scene.materials[skin[material_index]]).size();
    scene.skins.iter().map(size).fold(Vec2::ZERO, Vec2::max)
}

pub(super) fn first_alike(scene: &Scene) -> Vec<usize> {
    let paint = |skin: &[usize], material_index: usize| {
        MaterialSampler(&scene.materials[skin[material_index]])
    };
    let alike = |a, b| {
        scene
            .skins
            .iter()
            .all(|skin| paint(skin, a).looks_like(paint(skin, b)))
    };
    let first = |material_index| {
        (0..material_index)
            .find(|&other| alike(other, material_index))
            .unwrap_or(material_index)
    };
    (0..scene.skins[0].len()).map(first).collect()
}

impl<'a> Baker<'a> {
    pub fn new(prepared: &'a PreparedScene, shape: &'a Shape) -> Self {
        let mut reach = vec![0.0_f32; shape.faces.len()];
        for found in &shape.matches {
            reach[found.face] = reach[found.face].max(found.distance);
        }
        let face = |(index, reach): (usize, f32)| {
            let reach = (reach * 1.5 / prepared.size + 0.002).min(0.03);
            (Identity::of_face(shape, index), reach * prepared.size)
        };
        let mut baker = Self {
            shape,
            first_alike: first_alike(&prepared.scene),
            source: SourceIndex::new(prepared),
            faces: reach.into_iter().enumerate().map(face).collect(),
            normals: shape.normals(prepared),
            stats: Vec::new(),
            area: 0.0,
            density: 0.0,
            detail: 0.0,
        };
        let all: Vec<usize> = (0..shape.faces.len()).collect();
        baker.stats = all.par_iter().map(|&face| baker.face_stats(face)).collect();
        baker.area = baker.stats.iter().map(|face_stats| face_stats.area).sum();
        baker.density = baker.source_density(&all);
        baker.detail = baker.mean(&all, |face_stats| face_stats.detail);
        baker
    }

    pub fn prepared(&self) -> &'a PreparedScene {
        self.source.prepared
    }

    pub fn paint(&self, material_index: usize, skin: usize) -> MaterialSampler<'a> {
        let scene = &self.prepared().scene;
        MaterialSampler(&scene.materials[scene.skins[skin][material_index]])
    }

    pub fn image_size(&self, material_index: usize) -> Vec2 {
        image_size(&self.prepared().scene, material_index)
    }

    pub fn materials_with(&self, render_state: &RenderState) -> Vec<usize> {
        let PreparedScene {
            surface, layers, ..
        } = self.prepared();
        let facets = surface
            .facets
            .iter()
            .filter(|facet| layers[facet.layer].render_state == *render_state);
        let slots: std::collections::BTreeSet<usize> =
            facets.map(|facet| facet.material_index).collect();
        slots.into_iter().collect()
    }

    /// For each skin, the first that is the same in these slots.
    pub fn distinct_skins(&self, slots: &[usize]) -> Vec<usize> {
        let alike = |a, b| {
            slots.iter().all(|&material_index| {
                self.paint(material_index, a)
                    .looks_like(self.paint(material_index, b))
            })
        };
        let first = |skin| (0..skin).find(|&other| alike(other, skin)).unwrap_or(skin);
        (0..self.prepared().scene.skins.len()).map(first).collect()
    }

    fn facet(&self, point: SourcePoint) -> &'a Facet {
        &self.prepared().surface.facets[point.facet]
    }

    fn locate(&self, face: usize, weights: Vec3) -> SourcePoint {
        if let Some(pieces) = &self.shape.pieces {
            return SourcePoint {
                facet: pieces[face].facet,
                weights: pieces[face].to_facet * weights,
            };
        }
        let (identity, reach) = &self.faces[face];
        let normal = mix(self.normals[face], weights).normalize_or(Vec3A::Y);
        let hit = self.source.seen_at(
            identity,
            mix(self.shape.corners(face), weights),
            normal,
            *reach,
        );
        hit.map_or(SourcePoint { facet: 0, weights }, |hit| SourcePoint {
            facet: hit.triangle,
            weights: hit.weights,
        })
    }

    /// The source's UVs at a face's corners. Across a seam, those at its middle carry on outwards.
    pub fn source_uvs(&self, face: usize) -> [Vec2; 3] {
        let middle = Vec3::splat(1.0 / 3.0);
        let uv = |weights: Vec3| {
            let point = self.locate(face, weights);
            mix(self.facet(point).uv, point.weights)
        };
        let within = |share: f32| {
            let found = Vec3::AXES.map(|corner| uv(middle.lerp(corner, share)));
            let mean = mix(found, middle);
            found.map(|inner| mean + (inner - mean) / share)
        };
        let [a, b, c] = within(0.9);
        let is_seamless =
            mix([a, b, c], middle).distance(uv(middle)) <= 0.1 * a.distance(b).max(a.distance(c));
        if is_seamless { [a, b, c] } else { within(0.05) }
    }

    /// How far a facet's UVs move in an inch.
    fn uv_per_inch(&self, facet: &Facet) -> f32 {
        let [a, b, c] = facet.uv;
        let area = area_vector(self.prepared().surface.corners(facet)).length();
        ((b - a).perp_dot(c - a).abs() * 0.5 / area.max(1e-12)).sqrt()
    }

    /// The mean over a square that is `inches` across.
    fn colour(&self, point: SourcePoint, inches: f32, skin: usize) -> Vec4 {
        let facet = self.facet(point);
        let extent = Vec2::splat((inches * self.uv_per_inch(facet)).min(0.02));
        let (uv, tint) = (
            mix(facet.uv, point.weights),
            mix(facet.colours, point.weights),
        );
        self.paint(facet.material_index, skin)
            .around(uv, extent, tint)
    }

    fn face_stats(&self, face: usize) -> FaceStats {
        let size = self.prepared().size;
        let points = std::array::from_fn(|at| self.locate(face, scatter(face * FACE_SAMPLES + at)));
        let (mut density, mut detail) = (0.0, 0.0);
        for point in points {
            let facet = self.facet(point);
            let texels = self
                .image_size(facet.material_index)
                .element_product()
                .sqrt()
                * self.uv_per_inch(facet);
            let is_even =
                texels > 0.0 && facet.colours.iter().all(|&tint| tint == facet.colours[0]);
            density += if is_even {
                texels
            } else {
                texels.max(UNTEXTURED_TEXELS / size)
            };
            let [fine, coarse] =
                [0.003, 0.012].map(|share| self.colour(point, share * size, 0).sqrt());
            detail += (fine - coarse).abs().element_sum();
        }
        let area = area_vector(self.shape.corners(face))
            .length()
            .max(size * size * 1e-12);
        FaceStats {
            area,
            points,
            density: density / FACE_SAMPLES as f32,
            detail: detail / FACE_SAMPLES as f32,
            exposure: self.exposure(face),
            on_head: self.shape.is_on_head(face, self.prepared()),
        }
    }

    fn exposure(&self, face: usize) -> f32 {
        let (identity, reach) = &self.faces[face];
        let (at, normal) = (
            mix(self.shape.corners(face), Vec3::splat(1.0 / 3.0)),
            identity.normal.normalize_or(Vec3A::Y),
        );
        let (a, b) = normal.any_orthonormal_pair();
        let directions = [Vec3A::ZERO, a, -a, b, -b].map(|aside| (normal + aside).normalize());
        let open = directions
            .into_iter()
            .filter(|&direction| !self.source.is_blocked(identity, at, direction, *reach));
        (open.count() as f32 / 3.0).min(1.0)
    }

    fn mean(&self, faces: &[usize], value: impl Fn(&FaceStats) -> f32) -> f32 {
        let stats = || faces.iter().map(|&face| &self.stats[face]);
        let total: f32 = stats()
            .map(|face_stats| value(face_stats) * face_stats.area)
            .sum();
        total / stats().map(|face_stats| face_stats.area).sum::<f32>()
    }

    /// The source's texels to the inch.
    pub fn source_density(&self, faces: &[usize]) -> f32 {
        self.mean(faces, |face_stats| face_stats.density.sqrt())
            .powi(2)
    }

    /// Where the artist spent more texels, as on a face, some of that is kept.
    pub fn importance(&self, source_density: f32) -> f32 {
        (source_density / self.density).powf(0.25).clamp(0.25, 2.5)
    }

    /// Plain cloth can spare texels for a badge, and what is seldom seen for what always is.
    pub fn interest(&self, faces: &[usize]) -> f32 {
        let detail = self.mean(faces, |face_stats| face_stats.detail);
        let detail = ((detail + 0.01) / (self.detail + 0.01))
            .powf(0.5)
            .clamp(0.5, 2.0);
        let prepared = self.prepared();
        let is_default = |&face: &usize| {
            prepared.layers[self.shape.faces[face].layer].is_in(prepared.parts.bodies.variants[0])
        };
        let body = if faces.iter().any(is_default) {
            1.0
        } else {
            0.75
        };
        let head = 1.0 + (HEAD - 1.0) * self.mean(faces, |face_stats| face_stats.on_head.into());
        detail * body * head * (0.3 + 0.7 * self.mean(faces, |face_stats| face_stats.exposure))
    }

    /// About the density at which the whole surface would fill the budget.
    pub fn even_density(&self, limits: TextureLimits) -> f32 {
        let texels_per_byte = if limits.bits == Some(TextureBits::Four) {
            2.0
        } else {
            1.0
        };
        (0.6 * limits.max_bytes.max(1) as f32 * texels_per_byte / self.area).sqrt()
    }

    /// For a face that is one colour in every skin, a key that others of that colour share.
    pub fn flat_colour(&self, face: usize) -> Option<(usize, [u32; 4])> {
        let key = |point: SourcePoint| {
            let Facet {
                material_index,
                colours: [a, b, c],
                ..
            } = *self.facet(point);
            let is_flat = a == b && b == c && self.image_size(material_index) == Vec2::ZERO;
            is_flat.then(|| {
                (
                    self.first_alike[material_index],
                    a.to_array().map(f32::to_bits),
                )
            })
        };
        let first = key(self.stats[face].points[0])?;
        let corners = Vec3::AXES.map(|corner| self.locate(face, corner * 0.85 + 0.05));
        let mut points = self.stats[face].points.into_iter().chain(corners);
        points
            .all(|point| key(point) == Some(first))
            .then_some(first)
    }

    /// A chart's colour and area.
    pub fn mean_colour(&self, chart: &Chart) -> (Vec4, f32) {
        let (mut sum, mut area) = (Vec4::ZERO, 0.0);
        for face_stats in chart.faces.iter().map(|&(face, _)| &self.stats[face]) {
            sum += face_stats
                .points
                .iter()
                .map(|&point| self.colour(point, 0.0, 0))
                .sum::<Vec4>()
                * face_stats.area;
            area += face_stats.area;
        }
        (sum / (area * FACE_SAMPLES as f32), area)
    }

    /// A fair sample of the faces' colours.
    pub fn preview(&self, faces: &[usize], skin: usize) -> Image {
        let areas: Vec<f32> = faces.iter().map(|&face| self.stats[face].area).collect();
        let spread = sample_by_area(&areas, 1000)
            .into_iter()
            .map(|(at, on)| self.locate(faces[at], on));
        let points = spread.chain(faces.iter().map(|&face| self.stats[face].points[0]));
        points
            .map(|point| Some(self.colour(point, 0.0, skin)))
            .collect()
    }

    /// Paints every texel that the page's faces touch.
    pub fn bake(&self, page: &Page, skin: usize) -> Image {
        /// The nearest point of any face to one sample.
        #[derive(Clone, Copy)]
        struct Nearest {
            distance: f32,
            face: usize,
            weights: Vec3,
            inches: f32,
        }
        let mut texels = vec![[None::<Nearest>; SAMPLES.len()]; page.size[0] * page.size[1]];
        for &(face, uv) in &page.faces {
            let uv = uv.map(|corner| Vec2::from(corner.map(f32::from)));
            let corners = uv.map(|corner| Vec3A::from(corner.extend(0.0)));
            let texel_area = area_vector(corners).length();
            let inches = (self.stats[face].area / texel_area.max(0.5)).sqrt() / 2.0;
            for (y, left, right) in raster::spans(uv) {
                for x in left..=right {
                    let samples = &mut texels[y as usize * page.size[0] + x as usize];
                    for (index, (nearest, [dx, dy])) in samples.iter_mut().zip(SAMPLES).enumerate()
                    {
                        let at = Vec3A::new(x as f32 + dx, y as f32 + dy, 0.0);
                        let on_a_point = uv[0] == uv[1] && uv[1] == uv[2];
                        let weights = if on_a_point {
                            scatter(index)
                        } else {
                            nearest_weights(corners, at)
                        };
                        let distance = mix(corners, weights).distance_squared(at);
                        if nearest.is_none_or(|nearest| distance < nearest.distance) {
                            // Off the very edge, where the source may already be something else.
                            let weights = weights * 0.97 + 0.01;
                            *nearest = Some(Nearest {
                                distance,
                                face,
                                weights,
                                inches,
                            });
                        }
                    }
                }
            }
        }
        let sample = |at: Nearest| self.colour(self.locate(at.face, at.weights), at.inches, skin);
        let texel = |samples: &[Option<Nearest>; 4]| {
            let sum: Option<Vec4> = samples.iter().map(|nearest| nearest.map(sample)).sum();
            sum.map(|sum| sum / SAMPLES.len() as f32)
        };
        texels.par_iter().map(texel).collect()
    }
}
