//! Brings a surface down to a budget: drops what is buried, sews seams, thins a huge mesh quickly with
//! `meshopt`, and leaves the rest to [`collapse`].
//!
//! UV seams play no part, because a simplified mesh gets its textures baked afresh.

use std::collections::{HashMap, HashSet};

use glam::Vec3A;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::buried::buried;
use super::collapse::collapse;
use super::seams::sew;
use super::{Face, MeshLimits, faces_of, renumber, salience};
use crate::fit::prepared::{Facet, Point, PreparedScene, Surface};

/// `meshopt` takes a mesh down to this many times the budget, or to this many faces if that is more.
const ROUGH_FACTOR: usize = 6;
const FEWEST_ROUGH: usize = 8000;
/// The most that it may move the surface, as a share of the mesh's size.
const ROUGH_ERROR: f32 = 0.006;

/// Each vertex carries its place in some poses as attributes, so that joints keep their loops.
const POSES: usize = 7;
const ATTRIBUTES: usize = POSES * 3;
/// How much all the poses together weigh against the bind pose. `meshopt` averages the error of
/// position but sums that of attributes by area, in a unit cube. So they count for nothing unless
/// this is about the number of vertices.
const POSE_WEIGHT: f32 = 150.0;

/// Enough to make two positions differ, as a share of the model's size.
const NUDGE: f32 = 1e-6;

/// The mesh as `meshopt` wants it: a vertex for each point in each layer.
struct Input {
    points: Vec<usize>,
    layers: Vec<usize>,
    positions: Vec<[f32; 3]>,
    attributes: Vec<f32>,
    indices: Vec<u32>,
}

/// A few candidates within the limits, each as points and any faces over them. `salience` is for
/// each of the surface's points.
pub fn simplify(
    prepared: &PreparedScene,
    surface: &Surface,
    salience: &[f32],
    limits: MeshLimits,
) -> Vec<(Vec<Point>, Vec<Face>)> {
    let all = faces_of(surface).into_iter().zip(buried(prepared, surface));
    let seen = all.filter(|face| !face.1).map(|face| face.0);
    let mut faces = sew(prepared, surface, seen.collect());
    let rough = (limits.triangles.min(limits.vertices * 2) * ROUGH_FACTOR).max(FEWEST_ROUGH);
    if faces.len() > rough * 3 / 2 {
        faces = Input::new(prepared, surface, &faces).reduced(rough);
    }
    if faces.is_empty() {
        return Default::default();
    }
    let kept = renumber(&mut faces, surface.points.len());
    // Only a facet's points and layer matter from here on.
    let facet = |face: Face| Facet {
        points: face.corners,
        layer: face.layer,
        ..surface.facets[0].clone()
    };
    let rest = Surface {
        facets: faces.into_iter().map(facet).collect(),
        points: kept.iter().map(|&at| surface.points[at].clone()).collect(),
    };
    let salience = Vec::from_iter(kept.iter().map(|&point| salience[point]));
    collapse(
        prepared,
        &rest,
        &salience::of_facets(&rest, &salience),
        limits,
    )
}

impl Input {
    fn new(prepared: &PreparedScene, surface: &Surface, faces: &[Face]) -> Self {
        let mut known = HashMap::new();
        let (mut points, mut layers, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        // `meshopt` cannot collapse an edge that four faces share, so each further copy of a face,
        // such as a second layer of hair, gets vertices of its own.
        let (mut times_seen, mut copies) = (HashMap::new(), Vec::new());
        for face in faces {
            let copy = times_seen.entry(lowest_first(face.corners));
            let copy = *copy.and_modify(|copy| *copy += 1).or_insert(0_u32);
            indices.extend(face.corners.map(|point| {
                *known.entry((point, face.layer, copy)).or_insert_with(|| {
                    copies.push(copy);
                    points.push(point);
                    layers.push(face.layer);
                    points.len() as u32 - 1
                })
            }));
        }
        let places = distinct_positions(surface, prepared);
        let apart = |(&point, copy): (&usize, u32)| {
            let [x, y, z] = places[point];
            [x + copy as f32 * prepared.size * NUDGE, y, z]
        };
        let positions: Vec<_> = points.iter().zip(copies).map(apart).collect();

        // `meshopt` scales positions into a unit cube, and attributes must match.
        let scale = meshopt::simplify_scale_decoder(&positions).recip();
        let mut attributes = vec![0.0; points.len() * ATTRIBUTES];
        for slot in 0..POSES {
            let pose = &prepared.poses[slot * prepared.poses.len() / POSES].bones;
            let morphs = 0..prepared.morphs.len();
            let weights: Vec<f32> = morphs
                .map(|morph| f32::from(morph % POSES == slot))
                .collect();
            let posed = |point: usize| surface.points[point].morphed(&weights, pose, &prepared.rig);
            let origin = posed(0);
            for (row, &point) in attributes.chunks_exact_mut(ATTRIBUTES).zip(&points) {
                ((posed(point) - origin) * scale).write_to_slice(&mut row[slot * 3..][..3]);
            }
        }
        Self {
            points,
            layers,
            positions,
            attributes,
            indices,
        }
    }

    /// About so many faces.
    fn reduced(&self, triangles: usize) -> Vec<Face> {
        let mut indices = self.collapse(triangles);
        // A cloud of loose triangles has no edges to collapse.
        if indices.len() / 3 > triangles * 8 {
            indices =
                meshopt::simplify_sloppy(&indices, &self.adapter(), triangles * 3 * 8, 1.0, None);
        }
        self.faces(&indices)
    }

    fn collapse(&self, triangles: usize) -> Vec<u32> {
        meshopt::simplify_with_attributes_and_locks(
            &self.indices,
            &self.adapter(),
            &self.attributes,
            &[(POSE_WEIGHT / POSES as f32).sqrt(); ATTRIBUTES],
            ATTRIBUTES * size_of::<f32>(),
            &vec![false; self.positions.len()],
            (triangles * 3).min(self.indices.len()),
            ROUGH_ERROR,
            SimplifyOptions::RegularizeLight,
            None,
        )
    }

    fn adapter(&self) -> VertexDataAdapter<'_> {
        let bytes = meshopt::typed_to_bytes(&self.positions);
        VertexDataAdapter::new(bytes, size_of::<[f32; 3]>(), 0)
            .expect("the stride is the element's")
    }

    fn faces(&self, indices: &[u32]) -> Vec<Face> {
        let mut seen = HashSet::new();
        let faces = indices.chunks_exact(3).map(|triangle| Face {
            corners: [0, 1, 2].map(|corner| self.points[triangle[corner] as usize]),
            layer: self.layers[triangle[0] as usize],
        });
        faces
            .filter(
                |&Face {
                     corners: [a, b, c],
                     layer,
                 }| {
                    a != b && b != c && c != a && seen.insert((lowest_first([a, b, c]), layer))
                },
            )
            .collect()
    }
}

/// The same triangle, whichever corner it was listed from.
fn lowest_first([a, b, c]: [usize; 3]) -> [usize; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}

/// `meshopt` joins vertices whose positions are equal, but points that only touch, such as two
/// lips, must stay apart. Each is nudged until it is alone.
fn distinct_positions(surface: &Surface, prepared: &PreparedScene) -> Vec<[f32; 3]> {
    let mut repeats: HashMap<[u32; 3], f32> = HashMap::new();
    let origin = surface.points[0].position;
    let place = |point: &Point| {
        // Adding zero makes a negative zero positive.
        let position = point.position - origin + Vec3A::ZERO;
        let count = repeats
            .entry(position.to_array().map(f32::to_bits))
            .or_insert(-1.0);
        *count += 1.0;
        (position + Vec3A::splat(*count * prepared.size * NUDGE)).to_array()
    };
    surface.points.iter().map(place).collect()
}
