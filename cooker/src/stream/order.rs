//! The order in which to project vertices so that few are held at once.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Polygon;

/// Which vertices share a polygon.
pub struct Neighbours(Vec<Vec<u16>>);

impl Neighbours {
    pub fn new(polygons: &[Polygon], vertex_count: usize) -> Self {
        let mut neighbours = vec![Vec::new(); vertex_count];
        for polygon in polygons {
            for &corner in &polygon.corners {
                neighbours[corner as usize].extend(&polygon.corners);
            }
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self(neighbours)
    }

    /// With the vertex itself, unless no polygon uses it.
    pub fn of(&self, vertex: u16) -> impl Iterator<Item = usize> {
        self.0[vertex as usize].iter().map(|&other| other as usize)
    }
}

/// Each range that the polygons use, with its vertices, in the order to project them.
pub fn sweep(neighbours: &Neighbours, range_of: &[u16]) -> Vec<(u16, Vec<u16>)> {
    let mut waiting = BTreeMap::<u16, Vec<u16>>::new();
    for vertex in (0..range_of.len() as u16).filter(|&v| neighbours.of(v).next().is_some()) {
        waiting
            .entry(range_of[vertex as usize])
            .or_default()
            .push(vertex);
    }
    // For each vertex, the ranges not yet swept that its polygons need.
    let needs = |vertex| neighbours.of(vertex as u16).map(|v| range_of[v]).collect();
    let mut needs: Vec<BTreeSet<u16>> = (0..range_of.len()).map(needs).collect();

    let mut held: Vec<u16> = Vec::new();
    let mut sweep = Vec::new();
    loop {
        let adjacent: BTreeSet<u16> = held
            .iter()
            .flat_map(|&v| &needs[v as usize])
            .copied()
            .collect();
        let held_after = |range: u16| {
            let vertices = held.iter().chain(&waiting[&range]);
            vertices
                .filter(|&&v| needs[v as usize].iter().any(|&r| r != range))
                .count()
        };
        let candidates = waiting
            .keys()
            .filter(|r| adjacent.is_empty() || adjacent.contains(r));
        let Some(range) = candidates.copied().min_by_key(|&range| held_after(range)) else {
            return sweep;
        };
        let vertices = waiting.remove(&range).unwrap_or_default();
        for &vertex in &vertices {
            for other in neighbours.of(vertex) {
                needs[other].remove(&range);
            }
        }
        let vertices = spread(neighbours, &held, vertices);
        held.extend(&vertices);
        held.retain(|&vertex| !needs[vertex as usize].is_empty());
        sweep.push((range, vertices));
    }
}

/// `vertices` breadth first from those that are `held`, so that the front is a ring.
fn spread(neighbours: &Neighbours, held: &[u16], vertices: Vec<u16>) -> Vec<u16> {
    let mut left: BTreeSet<u16> = vertices.into_iter().collect();
    let mut order = flood(neighbours, held, &mut left);
    while let Some(&any) = left.first() {
        // From an extremity the ring is at its smallest.
        let piece = flood(neighbours, &[any], &mut left);
        left.extend(&piece);
        order.extend(flood(neighbours, &piece[piece.len() - 1..], &mut left));
    }
    order
}

/// Takes from `left` all that can be reached from `seeds`, nearest first.
fn flood(neighbours: &Neighbours, seeds: &[u16], left: &mut BTreeSet<u16>) -> Vec<u16> {
    let mut queue: VecDeque<u16> = seeds.iter().copied().collect();
    let mut reached = Vec::new();
    while let Some(vertex) = queue.pop_front() {
        for other in neighbours.of(vertex).map(|other| other as u16) {
            if left.remove(&other) {
                reached.push(other);
                queue.push_back(other);
            }
        }
    }
    reached
}
