//! The faces of a mesh while its edges collapse, and what they count against the budget.

use crate::fit::prepared::Layer;
use crate::fit::shape::{Face, MeshLimits};

#[derive(Clone)]
pub struct Topology<'a> {
    layers: &'a [Layer],
    faces: Vec<Option<Face>>,
    /// The faces at each vertex.
    fans: Vec<Vec<usize>>,
    pub used: MeshLimits,
}

impl<'a> Topology<'a> {
    pub fn new(layers: &'a [Layer], vertices: usize, faces: Vec<Face>) -> Self {
        let mut topology = Self {
            layers,
            faces: vec![None; faces.len()],
            fans: vec![Vec::new(); vertices],
            used: MeshLimits {
                vertices: 0,
                triangles: 0,
            },
        };
        for (index, face) in faces.into_iter().enumerate() {
            topology.insert(index, face);
        }
        topology
    }

    pub fn into_faces(self) -> Vec<Face> {
        self.faces.into_iter().flatten().collect()
    }

    pub fn fan(&self, vertex: usize) -> impl Iterator<Item = &Face> + Clone {
        (self.fans[vertex].iter()).filter_map(|&face| self.faces[face].as_ref())
    }

    pub fn is_used(&self, vertex: usize) -> bool {
        !self.fans[vertex].is_empty()
    }

    /// In order, each with the number of faces on the edge to it.
    pub fn neighbours(&self, vertex: usize) -> Vec<(usize, usize)> {
        let mut corners = Vec::with_capacity(self.fans[vertex].len() * 3);
        self.fan(vertex)
            .for_each(|face| corners.extend(face.corners));
        corners.sort_unstable();
        let runs = corners.chunk_by(|a, b| a == b);
        runs.filter(|run| run[0] != vertex)
            .map(|run| (run[0], run.len()))
            .collect()
    }

    /// Whether collapsing an edge would flatten a tube or a solid, or narrow a sheet to a point.
    pub fn would_pinch(&self, a: usize, b: usize) -> bool {
        let (of_a, of_b) = (self.neighbours(a), self.neighbours(b));
        let faces_to = |of: &[(usize, usize)], vertex: usize| {
            let found = of.iter().find(|neighbour| neighbour.0 == vertex);
            found.map_or(0, |neighbour| neighbour.1)
        };
        let on_border = |of: &[(usize, usize)]| of.iter().any(|neighbour| neighbour.1 == 1);
        let is_border = faces_to(&of_a, b) == 1;
        let is_ring = |&(third, faces): &(usize, usize)| {
            let has = |face: &Face| face.corners.contains(&b) && face.corners.contains(&third);
            let closes_a_hole = is_border && faces == 1 && faces_to(&of_b, third) == 1;
            faces_to(&of_b, third) > 0 && !self.fan(a).any(has) && !closes_a_hole
        };
        let is_tetrahedron = of_a.len() <= 3 && of_b.len() <= 3 && !on_border(&of_a);
        is_tetrahedron
            || (!is_border && on_border(&of_a) && on_border(&of_b))
            || of_a.iter().any(is_ring)
    }

    pub fn collapse(&mut self, gone: usize, kept: usize) {
        for index in self.fans[gone].clone() {
            let Some(mut face) = self.remove(index) else {
                continue;
            };
            if face.corners.contains(&kept) {
                continue;
            }
            face.corners = face.corners.map(|at| if at == gone { kept } else { at });
            let [a, b, c] = face.corners;
            let is_same = |other: &Face| {
                other.layer == face.layer
                    && [[a, b, c], [b, c, a], [c, a, b]].contains(&other.corners)
            };
            if !self.fan(kept).any(is_same) {
                self.insert(index, face);
            }
        }
    }

    pub fn remove_vertex(&mut self, vertex: usize) {
        for index in self.fans[vertex].clone() {
            self.remove(index);
        }
    }

    /// A vertex is stored once for each part that uses it.
    fn is_in_part(&self, vertex: usize, layer: &Layer) -> bool {
        self.fan(vertex)
            .any(|face| self.layers[face.layer].part == layer.part)
    }

    fn insert(&mut self, index: usize, face: Face) {
        let layer = &self.layers[face.layer];
        for corner in face.corners {
            self.used.vertices += usize::from(!self.is_in_part(corner, layer));
            self.fans[corner].push(index);
        }
        self.used.triangles += 1 + usize::from(layer.two_sided);
        self.faces[index] = Some(face);
    }

    fn remove(&mut self, index: usize) -> Option<Face> {
        let face = self.faces[index].take()?;
        let layer = &self.layers[face.layer];
        for corner in face.corners {
            self.fans[corner].retain(|&other| other != index);
            self.used.vertices -= usize::from(!self.is_in_part(corner, layer));
        }
        self.used.triangles -= 1 + usize::from(layer.two_sided);
        Some(face)
    }
}
