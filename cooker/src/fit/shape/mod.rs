//! Builds the `Shape`: the mesh that will be stored, in the bind pose and not yet bound to bones.

mod buried;
mod collapse;
mod cut;
mod flips;
mod hull;
mod matches;
mod salience;
mod seams;
mod simplify;
mod solve;

use std::collections::HashSet;

use glam::{Affine3A, Mat3, Vec3A};
use rayon::prelude::*;

pub use cut::{Lines, ON_LINE};
pub use matches::{Identity, Match, SourceIndex};
pub use solve::{Quadric, Solver};

use super::bvh::{Corners, area_vector, each, mix};
use super::picture::wrong_pixels;
use super::prepared::{Point, PreparedScene, Surface};
use super::{FitError, FitOptions, Warnings};

/// Rounds of matching the two surfaces and moving the vertices.
const REFINE_ROUNDS: usize = 4;
/// What sliding along the surface costs against leaving it. Textures are baked afterwards, so it
/// does not show.
const SLIDE: f32 = 0.08;
/// Faces that meet at a smaller cosine than this have a hard edge between them.
const CREASE: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshLimits {
    pub vertices: usize,
    pub triangles: usize,
}

pub struct Shape {
    /// The source point that each vertex came from, whose skinning it stands for.
    pub anchors: Vec<Point>,
    pub positions: Vec<Vec3A>,
    pub faces: Vec<Face>,
    /// What each face is of the source, unless the mesh was simplified.
    pub pieces: Option<Vec<Piece>>,
    pub matches: Vec<Match>,
}

/// A source facet, or a triangle within one.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub facet: usize,
    /// Weights of its corners to weights of the facet's.
    pub to_facet: Mat3,
}

impl Piece {
    /// The values at its corners, from those at the facet's.
    pub fn corners<T>(&self, of_facet: [T; 3]) -> [T; 3]
    where
        T: Copy + std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
    {
        [0, 1, 2].map(|corner| mix(of_facet, self.to_facet.col(corner)))
    }
}

/// Its `(b - a) x (c - a)` points outward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Face {
    pub corners: [usize; 3],
    pub layer: usize,
}

impl MeshLimits {
    pub fn of(options: &FitOptions) -> Self {
        Self {
            vertices: options.max_vertices,
            triangles: options.max_triangles.map_or(usize::MAX, Into::into),
        }
    }

    /// What faces would count as: a vertex is stored once for each part that uses it, and a
    /// two-sided face twice.
    pub fn used_by(faces: &[Face], prepared: &PreparedScene) -> Self {
        let layer = |face: &Face| &prepared.layers[face.layer];
        let vertices = faces
            .iter()
            .flat_map(|face| face.corners.map(|at| (at, layer(face).part)));
        Self {
            vertices: vertices.collect::<HashSet<_>>().len(),
            triangles: faces
                .iter()
                .map(|face| 1 + usize::from(layer(face).two_sided))
                .sum(),
        }
    }

    pub fn holds(self, used: Self) -> bool {
        used.vertices <= self.vertices && used.triangles <= self.triangles
    }
}

impl Shape {
    pub fn fit(
        prepared: &PreparedScene,
        limits: MeshLimits,
        warnings: &mut Warnings,
    ) -> Result<Self, FitError> {
        Self::fit_from(prepared, None, limits, warnings)
    }

    /// For a coarse level of detail. It is seen only from afar, so it may start from the hull.
    pub fn fit_coarse(prepared: &PreparedScene, limits: MeshLimits) -> Option<Self> {
        let hull = hull::hull(prepared, limits.vertices.min(limits.triangles / 2));
        Self::fit_from(prepared, hull.as_ref(), limits, &mut Warnings::default()).ok()
    }

    fn fit_from(
        prepared: &PreparedScene,
        hull: Option<&Surface>,
        limits: MeshLimits,
        warnings: &mut Warnings,
    ) -> Result<Self, FitError> {
        let faces = faces_of(&prepared.surface);
        if limits.holds(MeshLimits::used_by(&faces, prepared)) {
            let whole = |facet| Piece {
                facet,
                to_facet: Mat3::IDENTITY,
            };
            let pieces = (0..faces.len()).map(whole).collect();
            return Ok(Self::new(&prepared.surface.points, faces).of_pieces(pieces));
        }

        // A level of detail far under the budget cannot win, and one far over it adds nothing.
        let is_fine = |lod: &&Surface| {
            lod.points.len() * 5 >= limits.vertices * 4 || lod.facets.len() >= limits.triangles
        };
        let level = (prepared.lods.iter().filter(is_fine)).min_by_key(|lod| lod.points.len());
        let salience = salience::of_points(prepared, &prepared.surface);
        let source = SourceIndex::new(prepared).weighted(&salience);
        let others = level.into_iter().chain(hull);
        let others = others.map(|start| (start, salience::of_points(prepared, start)));
        let starts = Vec::from_iter([(&prepared.surface, salience)].into_iter().chain(others));
        let tries: Vec<Self> = (starts.into_par_iter())
            .flat_map(|(start, salience)| simplify::simplify(prepared, start, &salience, limits))
            .filter(|(_, faces)| !faces.is_empty())
            .map(|(points, faces)| Self::new(&points, faces).refined(&source, 1))
            .collect();
        let wrong = match tries.len() {
            1 => vec![0],
            _ => wrong_pixels(prepared, &tries),
        };
        let best = tries.into_iter().zip(wrong).min_by_key(|tried| tried.1);
        let best = best.map(|(shape, _)| shape);
        let best = best.ok_or_else(|| {
            FitError::OverBudget(format!(
                "nothing of the mesh is left at {} vertices and {} triangles; allow more",
                limits.vertices,
                limits.triangles.min(limits.vertices * 2)
            ))
        })?;
        best.warn_of_lost_parts(prepared, warnings);
        best.warn_of_other_bodies(prepared, warnings);
        Ok(best.refined(&source, REFINE_ROUNDS - 1))
    }

    /// `faces` index the points.
    fn new(points: &[Point], mut faces: Vec<Face>) -> Self {
        let used = renumber(&mut faces, points.len()).into_iter();
        let anchors = Vec::from_iter(used.map(|point| points[point].clone()));
        let positions = anchors.iter().map(|point| point.position).collect();
        Self {
            anchors,
            positions,
            faces,
            pieces: None,
            matches: Vec::new(),
        }
    }

    /// A simplified mesh lies inside the curves of its source. This moves it to straddle them.
    fn refined(mut self, source: &SourceIndex, rounds: usize) -> Self {
        let prepared = source.prepared;
        for round in 0..rounds {
            // The vertices have moved since the matches were made, but hardly to other faces.
            if !self.matches.is_empty() && round + 1 < rounds {
                self.flip_edges(prepared);
            }
            self.matches = matches::nearest(&self, source);
            let anchors = self.anchors.iter().map(|point| point.position).collect();
            let mut solver =
                Solver::new(prepared, &self, SLIDE, [(&prepared.rig.bind[..], anchors)]);
            solver.posed[0].clone_from(&self.positions);
            for vertex in (0..2).flat_map(|_| 0..self.positions.len()) {
                let moved = solver.quadric(vertex, 0).minimum();
                if moved.is_finite() && solver.keeps_facing(vertex, 0, moved) {
                    solver.posed[0][vertex] = moved;
                }
            }
            self.positions = solver.posed.swap_remove(0);
        }
        self
    }

    fn warn_of_lost_parts(&self, prepared: &PreparedScene, warnings: &mut Warnings) {
        let with = |parts: u32, layer: usize| parts | 1 << prepared.layers[layer].part;
        let before = prepared
            .surface
            .facets
            .iter()
            .map(|facet| facet.layer)
            .fold(0, with);
        let lost = before & !self.faces.iter().map(|face| face.layer).fold(0, with);
        let meshes = prepared.scene.meshes.iter().zip(&prepared.parts.of_mesh);
        let names: Vec<_> = meshes
            .filter(|(mesh, part)| mesh.lod == 0 && part.is_some_and(|part| lost >> part & 1 != 0))
            .map(|(mesh, _)| &mesh.name)
            .collect();
        if !names.is_empty() {
            warnings.add(format!(
                "too small to keep at this budget: {}",
                super::list(names)
            ));
        }
    }

    fn warn_of_other_bodies(&self, prepared: &PreparedScene, warnings: &mut Warnings) {
        let is_default =
            |face: &Face| prepared.layers[face.layer].is_in(prepared.parts.bodies.variants[0]);
        let default: Vec<Face> = self.faces.iter().copied().filter(is_default).collect();
        let [own, all] =
            [&default, &self.faces].map(|faces| MeshLimits::used_by(faces, prepared).vertices);
        if own * 4 < all * 3 {
            warnings.add(format!(
                "all bodies share the budget, and the default one has {own} of the {all} vertices (--bodies chooses which are cooked)"
            ));
        }
    }

    pub fn corners(&self, face: usize) -> Corners {
        each(self.faces[face].corners, |corner| self.positions[corner])
    }

    pub fn is_on_head(&self, face: usize, prepared: &PreparedScene) -> bool {
        let corners = self.faces[face].corners.into_iter();
        let on_head = |&corner: &usize| prepared.heads[self.anchors[corner].skin[0].bone].is_some();
        corners.filter(on_head).count() >= 2
    }

    /// Where each vertex would be in a pose if it could be smoothly skinned.
    pub fn smoothly_posed(&self, prepared: &PreparedScene, pose: &[Affine3A]) -> Vec<Vec3A> {
        let place = |(anchor, &position): (&Point, &Vec3A)| {
            anchor.posed(pose) + anchor.turned(position - anchor.position, pose, &prepared.rig)
        };
        self.anchors
            .iter()
            .zip(&self.positions)
            .map(place)
            .collect()
    }

    /// The faces at each vertex.
    pub fn fans(&self) -> Vec<Vec<usize>> {
        let mut fans = vec![Vec::new(); self.positions.len()];
        for (index, face) in self.faces.iter().enumerate() {
            face.corners
                .iter()
                .for_each(|&corner| fans[corner].push(index));
        }
        fans
    }

    /// A third of the area of the faces at each vertex.
    pub fn vertex_areas(&self) -> Vec<f32> {
        let third = |&face: &usize| area_vector(self.corners(face)).length() / 3.0;
        self.fans()
            .iter()
            .map(|fan| fan.iter().map(third).sum())
            .collect()
    }

    /// The shading normal at each corner of each face.
    pub fn normals(&self, prepared: &PreparedScene) -> Vec<[Vec3A; 3]> {
        if let Some(pieces) = &self.pieces {
            let normals =
                |piece: &Piece| piece.corners(prepared.surface.facets[piece.facet].normals);
            return pieces.iter().map(normals).collect();
        }
        let areas: Vec<_> = (0..self.faces.len())
            .map(|at| area_vector(self.corners(at)))
            .collect();
        let fans = self.fans();
        let of_face = |(face, area): (&Face, &Vec3A)| {
            let own = area.normalize_or(Vec3A::Y);
            face.corners.map(|corner| {
                let around = fans[corner].iter().map(|&other| areas[other]);
                let smooth = around.filter(|other| other.dot(own) > CREASE * other.length());
                smooth.sum::<Vec3A>().normalize_or(own)
            })
        };
        self.faces.iter().zip(&areas).map(of_face).collect()
    }
}

/// Numbers the points that the faces use, of `count`, in order of use. Gives the old number of each.
fn renumber(faces: &mut [Face], count: usize) -> Vec<usize> {
    let (mut numbers, mut used) = (vec![None; count], Vec::new());
    for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
        *corner = *numbers[*corner].get_or_insert_with(|| {
            used.push(*corner);
            used.len() - 1
        });
    }
    used
}

fn faces_of(surface: &Surface) -> Vec<Face> {
    surface
        .facets
        .iter()
        .map(|facet| Face {
            corners: facet.points,
            layer: facet.layer,
        })
        .collect()
}

/// The vertices and triangles that the source would need unsimplified.
pub fn source_counts(prepared: &PreparedScene) -> MeshLimits {
    MeshLimits::used_by(&faces_of(&prepared.surface), prepared)
}
