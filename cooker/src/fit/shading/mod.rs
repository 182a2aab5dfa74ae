//! Pairs triangles into quads, and reduces the corners' normals to one for each polygon and vertex.
//!
//! Both lose some shading: a quad's two triangles share a normal, and so do the corners at a vertex
//! that point nearly the same way.

mod normals;
mod quads;

use crate::cooked::{Cooked, Shading};
use normals::Normals;

/// One corner of one face.
#[derive(Clone, Copy, Debug)]
struct Corner {
    face: usize,
    index: usize,
}

/// Works from the model's vertices, faces and sample poses.
pub fn shading(cooked: &Cooked) -> Shading {
    let normals = Normals::new(cooked);
    let polygons = quads::pair(cooked, &normals);
    Shading {
        polygons: polygons
            .iter()
            .map(|corners| normals.polygon(corners))
            .collect(),
        vertex_normals: normals.vertex_normals(),
    }
}
