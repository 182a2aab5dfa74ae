//! Orders vertices and faces so that drawing works out of the 1 KiB scratchpad.
//!
//! The mesh is swept one range after another. A face is drawn once its last corner is projected,
//! and a vertex gives up its slot after its last face, so only the sweep's front is ever held.

mod normals;
mod order;
mod quads;
mod schedule;

use std::collections::BTreeMap;

use hmd8::format::stream::Record;

use crate::cooked::Cooked;

/// Vertices that share a bone, a part and a mouth flag.
#[derive(Clone, Debug)]
pub struct Range {
    pub bone: u16,
    pub part: u8,
    pub mouth: bool,
    /// The stored index of the first.
    pub first: usize,
    /// Indices into the cooked vertices, in stored order.
    pub vertices: Vec<u16>,
}

/// The face stream of one part.
#[derive(Clone, Debug)]
pub struct Section {
    pub part: u8,
    pub records: Vec<Record>,
}

#[derive(Clone, Debug)]
pub struct Stream {
    pub ranges: Vec<Range>,
    pub sections: Vec<Section>,
    /// For each cooked vertex, in its bone's frame.
    pub vertex_normals: Vec<[i8; 3]>,
}

/// A triangle or a quad, with cooked vertices for corners.
#[derive(Clone, Debug)]
struct Polygon {
    corners: Vec<u16>,
    uv: [[u8; 2]; 4],
    material: u16,
    /// The range in whose bone's frame `normal` is.
    light: u16,
    normal: [i8; 3],
    creases: u8,
}

/// The ranges, in order of bone, with their vertices in cooked order.
pub fn ranges(cooked: &Cooked) -> Vec<Range> {
    let mut groups = BTreeMap::<_, Vec<u16>>::new();
    for (index, vertex) in cooked.vertices.iter().enumerate() {
        let key = (vertex.bone, vertex.part, vertex.mouth);
        groups.entry(key).or_default().push(index as u16);
    }
    let mut next = 0;
    let range = |((bone, part, mouth), vertices): (_, Vec<u16>)| Range {
        bone,
        part,
        mouth,
        first: next,
        vertices: {
            next += vertices.len();
            vertices
        },
    };
    groups.into_iter().map(range).collect()
}

pub fn build(cooked: &Cooked) -> Stream {
    let mut ranges = ranges(cooked);
    let mut range_of = vec![0; cooked.vertices.len()];
    for (index, range) in ranges.iter().enumerate() {
        for &vertex in &range.vertices {
            range_of[vertex as usize] = index as u16;
        }
    }

    let shading = normals::Shading::new(cooked);
    let mut parts = BTreeMap::<u8, Vec<Polygon>>::new();
    for corners in quads::pair(cooked, &shading) {
        let polygon = shading.polygon(&corners, &range_of);
        let part = cooked.vertices[polygon.corners[0] as usize].part;
        parts.entry(part).or_default().push(polygon);
    }
    // A model without faces still gets a stream, which draws nothing.
    if parts.is_empty() {
        parts.insert(0, Vec::new());
    }

    let section = |(part, polygons): (u8, Vec<Polygon>)| Section {
        part,
        records: schedule::schedule(&polygons, &range_of, &mut ranges),
    };
    Stream {
        sections: parts.into_iter().map(section).collect(),
        ranges,
        vertex_normals: shading.vertex_normals(),
    }
}
