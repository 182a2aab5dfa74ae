//! Orders vertices and faces so that drawing works out of the 1 KiB scratchpad.
//!
//! Vertices are projected one bone range after another, each into one of the scratchpad's vertex
//! slots. A face is drawn as soon as its last corner is projected, and a vertex frees its slot after
//! its last face. This only changes the order of things, so nothing is lost.

mod order;
mod schedule;

use std::collections::BTreeMap;

use hmd8::format::stream::Record;

use crate::cooked::{Cooked, Polygon};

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
}

/// The ranges, in order of bone, with their vertices in cooked order. Vertices that morphs move are
/// kept apart, since the runtime copies each range that it morphs.
pub fn ranges(cooked: &Cooked) -> Vec<Range> {
    let mut groups = BTreeMap::<_, Vec<u16>>::new();
    let mut is_morphed = vec![false; cooked.vertices.len()];
    for &(vertex, _) in cooked.morphs.iter().flat_map(|morph| &morph.offsets) {
        is_morphed[usize::from(vertex)] = true;
    }
    for (index, vertex) in cooked.vertices.iter().enumerate() {
        let key = (vertex.bone, vertex.part, vertex.mouth, is_morphed[index]);
        groups.entry(key).or_default().push(index as u16);
    }
    let mut next = 0;
    let range = |((bone, part, mouth, _), vertices): (_, Vec<u16>)| Range {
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

    let mut parts = BTreeMap::<u8, Vec<Polygon>>::new();
    for polygon in &cooked.shading.polygons {
        let part = cooked.vertices[polygon.corners[0] as usize].part;
        parts.entry(part).or_default().push(polygon.clone());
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
    }
}
