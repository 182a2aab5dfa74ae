//! Finds, for points of the simplified mesh, the corresponding points of the source.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{Piece, Shape};
use crate::fit::bvh::{Bvh, Hit, area_vector, mix, sample_by_area};
use crate::fit::prepared::{Point, PreparedScene};

/// On each of the two surfaces.
const SAMPLES_PER_FACE: usize = 4;
const MIN_SAMPLES: usize = 4000;
const JUDGED_POSES: usize = 6;
/// Surfaces further apart than this share of the model's size have nothing to do with each other.
const REACH: f32 = 0.08;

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

impl Identity {
    fn new(points: [&Point; 3], area: Vec3A, layer: usize) -> Self {
        let skin = points.into_iter().flat_map(|point| &point.skin);
        let bones = skin.fold(0, |bones, pull| bones | 1 << (pull.bone % 128));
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
                let points = facet.points.map(|point| &surface.points[point]);
                let mut identity = Identity::new(points, area_vector(corners), facet.layer);
                // An eye or a finger has a bone of its own, and may end up as paint on its parent.
                let bone = points[0].skin[0].bone;
                identity.bones |= 1 << (prepared.rig.parents[bone].unwrap_or(bone) % 128);
                identity
            });
        Self {
            prepared,
            bvh: Bvh::new(corners()),
            identities: identities.collect(),
            areas: corners()
                .map(|corners| area_vector(corners).length())
                .collect(),
        }
    }

    pub fn distance(&self, at: Vec3A) -> f32 {
        let hit = self.bvh.nearest(at, f32::MAX, |_| true);
        hit.map_or(0.0, |hit| hit.distance)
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

    /// The source that is seen at a point of a face: the outermost within `reach` along
    /// `normal`, or else the nearest.
    pub fn seen_at(&self, face: &Identity, at: Vec3A, normal: Vec3A, reach: f32) -> Option<Hit> {
        let mut outermost: Option<Hit> = None;
        self.bvh.cross(at, normal, reach, |hit| {
            if outermost.is_none_or(|best| hit.distance > best.distance)
                && self.identities[hit.triangle].is_like(face)
            {
                outermost = Some(hit);
            }
        });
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

/// Over several poses, since a level of detail is often skinned more crudely than it is shaped.
pub fn mean_distance(shape: &Shape, source: &SourceIndex) -> f32 {
    let (prepared, matches) = (source.prepared, both_ways(shape, source));
    let (surface, lost) = (&prepared.surface, REACH * prepared.size * 0.1);
    let in_pose = |step: usize| {
        let pose = &prepared.poses[step * prepared.poses.len() / JUDGED_POSES].bones;
        let posed = shape.smoothly_posed(prepared, pose);
        let distance = |found: Match| {
            let facet = surface.facets[found.facet]
                .points
                .map(|at| surface.points[at].posed(pose));
            let face = shape.faces[found.face].corners.map(|at| posed[at]);
            let apart = mix(face, found.on_face) - mix(facet, found.on_facet);
            // Sliding along the surface does not show.
            apart
                .dot(area_vector(facet).normalize_or_zero())
                .abs()
                .max(found.distance)
        };
        matches
            .iter()
            .map(|found| found.map_or(lost, distance))
            .sum::<f32>()
    };
    (0..JUDGED_POSES).map(in_pose).sum::<f32>() / (JUDGED_POSES * matches.len()) as f32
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
        .map(|(face, on_face)| {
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
                weight,
            })
        });
    let inward = sample_by_area(&source.areas, count)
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
