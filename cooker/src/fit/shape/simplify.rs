//! Edge collapse down to a budget, by `meshopt`.
//!
//! UV seams play no part, because a simplified mesh gets its textures baked afresh. Each vertex
//! carries its place in several poses as attributes, so a collapse costs what it would cost in
//! those poses too, and joints keep the vertices that they need to bend.

use std::collections::{HashMap, HashSet};

use glam::Vec3A;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::buried::buried;
use super::emphasis::Emphasis;
use super::thin_objects::thin_objects;
use super::{Face, MeshLimits};
use crate::fit::prepared::{Point, PreparedScene, Surface};

/// `meshopt` takes 32 attributes.
const POSES: usize = 10;
const ATTRIBUTES: usize = POSES * 3;
/// How much all the poses together weigh against the bind pose. `meshopt` averages the error of
/// position but sums that of attributes by area, in a unit cube. So they count for nothing unless
/// this is about the number of vertices, and they then also spare large faces before small ones.
const POSE_WEIGHT: f32 = 150.0;

/// As a share of the mesh's size. With no such limit, `meshopt` meets a target that it cannot
/// collapse to by pruning pieces however large.
const CAREFUL_ERROR: f32 = 0.06;
const CAREFUL: SimplifyOptions = SimplifyOptions::Prune.union(SimplifyOptions::RegularizeLight);
/// Stand-ins for lost objects take up to an eighth of the budget.
const VERTICES_PER_STAND_IN: usize = 32;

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

/// Faces over the surface's points that stay within the limits. There may be none.
pub fn simplify(prepared: &PreparedScene, surface: &Surface, limits: MeshLimits) -> Vec<Face> {
    let is_buried = buried(prepared, surface);
    let mut input = Input::new(prepared, surface, &is_buried);
    if input.indices.is_empty() {
        return Vec::new();
    }
    let wanted = limits.triangles.min(limits.vertices * 2);
    // The search runs many times, so a huge mesh is brought within its reach first.
    if surface.facets.len() > wanted * 16 {
        input.indices = input.collapse(wanted * 8, CAREFUL, CAREFUL_ERROR / 10.0);
    }
    let faces = reduce(prepared, &input, limits);

    let missed = |faces: &[Face]| -> Vec<Face> {
        let most = limits.vertices.min(limits.triangles / 2) / VERTICES_PER_STAND_IN;
        let thin_objects = thin_objects(prepared, surface, &is_buried, faces);
        thin_objects.into_iter().take(most).flatten().collect()
    };
    let needed = MeshLimits::used_by(&missed(&faces), prepared);
    if needed.triangles == 0 {
        return faces;
    }
    let rest = MeshLimits {
        vertices: limits.vertices - needed.vertices,
        triangles: limits.triangles - needed.triangles,
    };
    let mut fewer = reduce(prepared, &input, rest);
    if fewer.is_empty() {
        return faces;
    }
    for stand_in in missed(&fewer).chunks(4) {
        let more = [&fewer, stand_in].concat();
        if limits.holds(MeshLimits::used_by(&more, prepared)) {
            fewer = more;
        }
    }
    fewer
}

fn reduce(prepared: &PreparedScene, input: &Input, limits: MeshLimits) -> Vec<Face> {
    let loose = SimplifyOptions::Prune | SimplifyOptions::Permissive;
    let search = |reduce: &dyn Fn(usize) -> Vec<u32>| {
        largest_within(limits, prepared, input.indices.len() / 3, |target| {
            input.faces(&reduce(target))
        })
    };
    // Each fallback gives up more of the mesh's topology.
    search(&|target| input.collapse(target, CAREFUL, CAREFUL_ERROR))
        .or_else(|| search(&|target| input.collapse(target, SimplifyOptions::None, 1.0)))
        .or_else(|| search(&|target| input.collapse(target, loose, CAREFUL_ERROR * 3.0)))
        .or_else(|| search(&|target| input.collapse(target, SimplifyOptions::Permissive, 1.0)))
        // The error of poses has no upper bound: debris flies many times its own size.
        .or_else(|| search(&|target| input.collapse(target, SimplifyOptions::Permissive, f32::MAX)))
        .or_else(|| search(&|target| input.cluster(target)))
        .unwrap_or_default()
}

/// Searches for the triangle target that gives the most faces within the limits.
fn largest_within(
    limits: MeshLimits,
    prepared: &PreparedScene,
    most: usize,
    reduce: impl Fn(usize) -> Vec<Face>,
) -> Option<Vec<Face>> {
    let (mut low, mut high) = (0, most + 1);
    let mut target = limits.triangles.min(limits.vertices * 2).min(most);
    let mut best: Option<Vec<Face>> = None;
    for _ in 0..10 {
        let faces = reduce(target);
        let used = MeshLimits::used_by(&faces, prepared);
        let room = f64::min(
            limits.vertices as f64 / used.vertices.max(1) as f64,
            limits.triangles as f64 / used.triangles.max(1) as f64,
        );
        if limits.holds(used) {
            low = target;
            if faces.len() > best.as_ref().map_or(0, Vec::len) {
                best = Some(faces);
            }
        } else {
            high = target;
        }
        if high - low <= 1 || (1.0..1.002).contains(&room) {
            break;
        }
        let guess = (target as f64 * room) as usize;
        target = if low < guess && guess < high {
            guess
        } else {
            low.midpoint(high)
        };
    }
    best
}

impl Input {
    fn new(prepared: &PreparedScene, surface: &Surface, is_buried: &[bool]) -> Self {
        let mut known = HashMap::new();
        let (mut points, mut layers, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        // `meshopt` cannot collapse an edge that four faces share, so each further copy of a face,
        // such as a second layer of hair, gets vertices of its own.
        let (mut times_seen, mut copies) = (HashMap::new(), Vec::new());
        let seen = surface
            .facets
            .iter()
            .zip(is_buried)
            .filter(|&(_, is_buried)| !is_buried);
        for (facet, _) in seen {
            let copy = times_seen.entry(lowest_first(facet.points));
            let copy = *copy.and_modify(|copy| *copy += 1).or_insert(0_u32);
            indices.extend(facet.points.map(|point| {
                *known.entry((point, facet.layer, copy)).or_insert_with(|| {
                    copies.push(copy);
                    points.push(point);
                    layers.push(facet.layer);
                    points.len() as u32 - 1
                })
            }));
        }
        let emphasis = Emphasis::new(prepared, surface);
        let places = distinct_positions(surface, prepared, &emphasis);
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
            let posed = |point: usize| {
                emphasis.apply(
                    point,
                    surface.points[point].morphed(&weights, pose, &prepared.rig),
                    pose,
                )
            };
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

    fn collapse(&self, triangles: usize, options: SimplifyOptions, most_error: f32) -> Vec<u32> {
        meshopt::simplify_with_attributes_and_locks(
            &self.indices,
            &self.adapter(),
            &self.attributes,
            &[(POSE_WEIGHT / POSES as f32).sqrt(); ATTRIBUTES],
            ATTRIBUTES * size_of::<f32>(),
            &vec![false; self.positions.len()],
            (triangles * 3).min(self.indices.len()),
            most_error,
            options,
            None,
        )
    }

    fn cluster(&self, triangles: usize) -> Vec<u32> {
        let target = (triangles * 3).min(self.indices.len());
        meshopt::simplify_sloppy(&self.indices, &self.adapter(), target, 1.0, None)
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
fn distinct_positions(
    surface: &Surface,
    prepared: &PreparedScene,
    emphasis: &Emphasis,
) -> Vec<[f32; 3]> {
    let mut repeats: HashMap<[u32; 3], f32> = HashMap::new();
    let origin = surface.points[0].position;
    let place = |(index, point): (usize, &Point)| {
        // Adding zero makes a negative zero positive.
        let position =
            emphasis.apply(index, point.position, &prepared.rig.bind) - origin + Vec3A::ZERO;
        let count = repeats
            .entry(position.to_array().map(f32::to_bits))
            .or_insert(-1.0);
        *count += 1.0;
        (position + Vec3A::splat(*count * prepared.size * NUDGE)).to_array()
    };
    surface.points.iter().enumerate().map(place).collect()
}
