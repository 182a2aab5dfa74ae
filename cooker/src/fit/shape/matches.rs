//! Finds, for points of the simplified mesh, the corresponding points of the source.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{Piece, Shape};
use crate::fit::bvh::{Bvh, Hit, area_vector, each, mix, sample_by_area};
use crate::fit::prepared::{Point, PreparedScene};

/// On each of the two surfaces.
const SAMPLES_PER_FACE: usize = 4;
/// The share of those on the simplified mesh that are moved onto its edges.
const ON_EDGES: f32 = 0.4;
const MIN_SAMPLES: usize = 4000;
/// Surfaces further apart than this share of the model's size have nothing to do with each other.
const REACH: f32 = 0.08;
/// A surface covers one that is up to this share of the model's size under it, if it is in the way at
/// this slope on every side.
const COVER_DEPTH: f32 = 0.025;
const COVER_SLANT: f32 = 0.7;

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub face: usize,
    pub on_face: Vec3,
    pub facet: usize,
    pub on_facet: Vec3,
    /// In the bind pose.
    pub distance: f32,
    /// About the area that it speaks for.
    pub weight: f32,
}

/// What tells a surface from another that merely lies close to it.
#[derive(Clone, Copy)]
pub struct Identity {
    pub normal: Vec3A,
    layer: usize,
    /// A bit for each bone that moves it.
    bones: u128,
}

/// Bones share bits, but the first few, which are the parents of many, share with none.
fn bit(bone: usize) -> u128 {
    1 << if bone < 8 { bone } else { 8 + bone % 120 }
}

impl Identity {
    fn new(points: [&Point; 3], area: Vec3A, layer: usize) -> Self {
        let skin = points.into_iter().flat_map(|point| &point.skin);
        let bones = skin.fold(0, |bones, pull| bones | bit(pull.bone));
        Self {
            normal: area.normalize_or_zero(),
            layer,
            bones,
        }
    }

    pub fn of_face(shape: &Shape, index: usize) -> Self {
        let face = shape.faces[index];
        let points = face.corners.map(|corner| &shape.anchors[corner]);
        Self::new(points, area_vector(shape.corners(index)), face.layer)
    }

    fn faces_like(&self, other: &Self) -> bool {
        self.layer == other.layer && self.normal.dot(other.normal) > 0.0
    }

    fn is_like(&self, other: &Self) -> bool {
        self.bones & other.bones != 0 && self.faces_like(other)
    }
}

/// The source's surface in the bind pose, ready for queries.
pub struct SourceIndex<'a> {
    pub prepared: &'a PreparedScene,
    bvh: Bvh,
    identities: Vec<Identity>,
    areas: Vec<f32>,
    /// What a unit of each facet's area weighs.
    salience: Vec<f32>,
}

impl<'a> SourceIndex<'a> {
    pub fn new(prepared: &'a PreparedScene) -> Self {
        let surface = &prepared.surface;
        let corners = || surface.facets.iter().map(|facet| surface.corners(facet));
        let identities = surface
            .facets
            .iter()
            .zip(corners())
            .map(|(facet, corners)| {
                let points = each(facet.points, |point| &surface.points[point]);
                let mut identity = Identity::new(points, area_vector(corners), facet.layer);
                // An eye or a finger has a bone of its own, and may end up as paint on its parent.
                let bone = points[0].skin[0].bone;
                identity.bones |= bit(prepared.rig.parents[bone].unwrap_or(bone));
                identity
            });
        Self {
            prepared,
            bvh: Bvh::new(corners()),
            identities: identities.collect(),
            salience: vec![1.0; surface.facets.len()],
            areas: corners()
                .map(|corners| area_vector(corners).length())
                .collect(),
        }
    }

    /// Makes matches count by the salience of the source's points.
    pub(super) fn weighted(self, of_points: &[f32]) -> Self {
        Self {
            salience: super::salience::of_facets(&self.prepared.surface, of_points),
            ..self
        }
    }

    /// Whether solid surface that always shows with the face lies in a direction from it, further
    /// off than `clearance`.
    pub fn is_blocked(&self, face: &Identity, at: Vec3A, direction: Vec3A, clearance: f32) -> bool {
        let layers = &self.prepared.layers;
        let half = self.prepared.size * 0.1;
        let mut is_blocked = false;
        self.bvh.cross(
            at + direction * (clearance + half),
            direction,
            half,
            |hit| {
                let layer = &layers[self.identities[hit.triangle].layer];
                is_blocked |=
                    !layer.has_holes && [0, layers[face.layer].part].contains(&layer.part);
            },
        );
        is_blocked
    }

    /// Whether a facet is solid, always shows with the face, and moves and faces as it does.
    fn can_cover(&self, facet: usize, face: &Identity) -> bool {
        let (cover, layers) = (&self.identities[facet], &self.prepared.layers);
        let (own, other) = (&layers[face.layer], &layers[cover.layer]);
        !other.has_holes
            && !own.has_holes
            && other.render_state == own.render_state
            && [0, own.part].contains(&other.part)
            && cover.bones & face.bones != 0
            && cover.normal.dot(face.normal) > 0.0
    }

    /// The source that is seen at a point of a face: the outermost within `reach` along
    /// `normal`, or else the nearest.
    ///
    /// The console sorts whole faces, so one that lies close under another is often drawn over it.
    /// A point that is covered from all around is therefore given the cover, and does not show.
    pub fn seen_at(&self, face: &Identity, at: Vec3A, normal: Vec3A, reach: f32) -> Option<Hit> {
        let (mut outermost, mut cover): (Option<Hit>, Option<Hit>) = (None, None);
        let depth = reach.max(COVER_DEPTH * self.prepared.size);
        self.bvh.cross(at, normal, depth, |hit| {
            let is_further =
                |best: Option<Hit>| best.is_none_or(|best| hit.distance > best.distance);
            if hit.distance.abs() <= reach && self.identities[hit.triangle].is_like(face) {
                if is_further(outermost) {
                    outermost = Some(hit);
                }
            } else if hit.distance > 0.0 && is_further(cover) && self.can_cover(hit.triangle, face)
            {
                cover = Some(hit);
            }
        });
        if cover.is_some() {
            let (a, b) = normal.any_orthonormal_pair();
            let from = at + normal * outermost.map_or(0.0, |hit| hit.distance + depth * 0.01);
            let is_covered = |aside: Vec3A| {
                let direction = (normal + aside * COVER_SLANT).normalize();
                let covers = |hit: Hit| hit.distance > 0.0 && self.can_cover(hit.triangle, face);
                self.bvh.crosses(from, direction, depth * 2.0, covers)
            };
            if [a, -a, b, -b].into_iter().all(is_covered) {
                return cover;
            }
        }
        let facets = &self.identities;
        outermost
            .or_else(|| {
                self.bvh
                    .nearest(at, reach * 2.0, |facet| facets[facet].faces_like(face))
            })
            .or_else(|| {
                self.bvh
                    .nearest(at, reach * 8.0, |facet| facets[facet].layer == face.layer)
            })
            .or_else(|| self.bvh.nearest(at, f32::MAX, |_| true))
    }
}

/// For a shape that is its source.
pub fn one_for_one(shape: &Shape, pieces: &[Piece]) -> Vec<Match> {
    let on_face = |(face, piece): (usize, &Piece)| {
        let weight = area_vector(shape.corners(face)).length() / 3.0;
        // Three points at which a quadratic's mean over a triangle is exact.
        Vec3::AXES
            .map(|corner| corner * 0.5 + 1.0 / 6.0)
            .map(|on_face| Match {
                face,
                on_face,
                facet: piece.facet,
                on_facet: piece.to_facet * on_face,
                distance: 0.0,
                weight,
            })
    };
    pieces.iter().enumerate().flat_map(on_face).collect()
}

/// Matches from each surface to the other, weighted so that least squares lowers their mean
/// distance and is not led by a few that are far.
pub fn nearest(shape: &Shape, source: &SourceIndex) -> Vec<Match> {
    let mut matches: Vec<Match> = both_ways(shape, source).into_iter().flatten().collect();
    let mean = matches.iter().map(|found| found.distance).sum::<f32>() / matches.len() as f32;
    let knee = (2.0 * mean).max(source.prepared.size * 1e-5);
    for found in &mut matches {
        found.weight *= knee / found.distance.max(knee);
    }
    matches
}

fn both_ways(shape: &Shape, source: &SourceIndex) -> Vec<Option<Match>> {
    let surface = &source.prepared.surface;
    let faces = 0..shape.faces.len();
    let bvh = Bvh::new(faces.clone().map(|face| shape.corners(face)));
    let identities: Vec<_> = faces
        .clone()
        .map(|face| Identity::of_face(shape, face))
        .collect();
    let areas: Vec<_> = faces
        .map(|face| area_vector(shape.corners(face)).length())
        .collect();
    let count = (shape.faces.len() * SAMPLES_PER_FACE).max(MIN_SAMPLES);
    let weight = source.areas.iter().sum::<f32>() / (2 * count) as f32;
    let reach = REACH * source.prepared.size;

    let outward = sample_by_area(&areas, count)
        .into_par_iter()
        .enumerate()
        .map(|(index, (face, on_face))| {
            // The outline is made of edges, which stand further out than the faces between them.
            let on_face = if (index as f32 * 0.618_034).fract() < ON_EDGES {
                let others = on_face * (1.0 - Vec3::AXES[on_face.min_position()]);
                others / others.element_sum()
            } else {
                on_face
            };
            let accept = |facet: usize| source.identities[facet].is_like(&identities[face]);
            let hit = source
                .bvh
                .nearest(mix(shape.corners(face), on_face), reach, accept)?;
            let Hit {
                triangle: facet,
                weights: on_facet,
                distance,
            } = hit;
            Some(Match {
                face,
                on_face,
                facet,
                on_facet,
                distance,
                weight: weight * source.salience[facet],
            })
        });
    let weighted = source.areas.iter().zip(&source.salience);
    let inward = sample_by_area(&Vec::from_iter(weighted.map(|(area, by)| area * by)), count)
        .into_par_iter()
        .map(|(facet, on_facet)| {
            let accept = |face: usize| source.identities[facet].is_like(&identities[face]);
            let at = mix(surface.corners(&surface.facets[facet]), on_facet);
            let Hit {
                triangle: face,
                weights: on_face,
                distance,
            } = bvh.nearest(at, reach, accept)?;
            Some(Match {
                face,
                on_face,
                facet,
                on_facet,
                distance,
                weight,
            })
        });
    outward.chain(inward).collect()
}
