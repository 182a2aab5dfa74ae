//! Gives each vertex a scratchpad slot for as long as its faces need it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use hmd8::format::stream::{Face, Record, SLOTS};

use super::order::{self, Neighbours};
use super::{Polygon, Range};

/// The most vertices that one projection can take, since it works in threes.
const LONGEST_SPAN: usize = SLOTS / 3 * 3;
/// With less room than this, projecting in scraps costs more than evicting.
const SHORTEST_SPAN: usize = 6;
const EVICTED_SLOTS: usize = 18;

/// The records that draw `polygons`. Reorders the vertices of the ranges that they use.
pub fn schedule(polygons: &[Polygon], range_of: &[u16], ranges: &mut [Range]) -> Vec<Record> {
    let neighbours = Neighbours::new(polygons, range_of.len());
    let sweep = order::sweep(&neighbours, range_of);
    let mut turn = vec![0; range_of.len()];
    for (index, &vertex) in sweep.iter().flat_map(|(_, vertices)| vertices).enumerate() {
        turn[vertex as usize] = index;
    }
    let last_needed = |vertex| {
        neighbours
            .of(vertex as u16)
            .map(|v| turn[v])
            .max()
            .unwrap_or(0)
    };
    let last_needed: Vec<usize> = (0..range_of.len()).map(last_needed).collect();

    // Drawing after every range keeps the free slots together; drawing only when they run out
    // makes longer runs of like faces. Which is cheaper depends on the mesh.
    let plans = [true, false].map(|eager| {
        let mut plan = Plan::new(polygons, range_of, &last_needed);
        for (range, vertices) in &sweep {
            plan.project_range(*range, ranges[*range as usize].first, vertices);
            if eager {
                plan.draw_ready();
            }
        }
        plan.draw_ready();
        plan.draw_evicted();
        plan
    });
    let plan = plans
        .into_iter()
        .min_by_key(|plan| plan.records.iter().map(cycles).sum::<usize>());
    let mut plan = plan.expect("there are two plans");

    // Vertices that no face uses go last.
    for (range, _) in &sweep {
        let stored = |vertex: &u16| plan.stored.get(vertex).copied().unwrap_or(usize::MAX);
        ranges[*range as usize].vertices.sort_by_key(stored);
    }
    plan.records.push(Record::End);
    plan.records
}

/// Roughly what a record costs the console, besides the faces that every plan has.
fn cycles(record: &Record) -> usize {
    match record {
        Record::Project { count, .. } => 50 + 40 * usize::from(*count).div_ceil(3),
        Record::Matrix(_) => 70,
        Record::Light(_) | Record::Material(_) => 60,
        Record::Face(_) | Record::End => 0,
    }
}

struct Plan<'a> {
    polygons: &'a [Polygon],
    range_of: &'a [u16],
    last_needed: &'a [usize],
    /// For each vertex, its polygons that are not yet drawn.
    undrawn: Vec<BTreeSet<usize>>,
    /// Polygons that lost a corner to eviction, and wait for a second pass.
    evicted: BTreeSet<usize>,
    slots: [Option<u16>; SLOTS],
    /// The index that each projected vertex is stored at.
    stored: HashMap<u16, usize>,
    matrix: Option<u16>,
    light: Option<u16>,
    material: Option<u16>,
    records: Vec<Record>,
}

impl<'a> Plan<'a> {
    fn new(polygons: &'a [Polygon], range_of: &'a [u16], last_needed: &'a [usize]) -> Self {
        let mut undrawn = vec![BTreeSet::new(); last_needed.len()];
        for (index, polygon) in polygons.iter().enumerate() {
            for &corner in &polygon.corners {
                undrawn[corner as usize].insert(index);
            }
        }
        Self {
            polygons,
            range_of,
            last_needed,
            undrawn,
            evicted: BTreeSet::new(),
            slots: [None; SLOTS],
            stored: HashMap::new(),
            matrix: None,
            light: None,
            material: None,
            records: Vec::new(),
        }
    }

    fn project_range(&mut self, range: u16, mut first: usize, mut vertices: &[u16]) {
        while !vertices.is_empty() {
            if self.room_for(vertices.len()).1 < vertices.len() {
                self.draw_ready();
            }
            if self.room_for(vertices.len()).1 < vertices.len().min(SHORTEST_SPAN) {
                self.evict();
            }
            let (slot, count) = self.room_for(vertices.len());
            let mut span = vertices[..count].to_vec();
            // The long-lived at one end, so that the rest leave one gap.
            span.sort_by_key(|&vertex| Reverse(self.last_needed[vertex as usize]));
            self.stored.extend(span.iter().copied().zip(first..));
            self.project(range, &span, slot);
            (first, vertices) = (first + count, &vertices[count..]);
        }
    }

    /// The tightest gap that takes `wanted` vertices, or else the largest, and how many it takes.
    fn room_for(&self, wanted: usize) -> (usize, usize) {
        let mut end = 0;
        let gaps = self
            .slots
            .chunk_by(|a, b| a.is_some() == b.is_some())
            .filter_map(|run| {
                end += run.len();
                run[0]
                    .is_none()
                    .then(|| (end - run.len(), run.len() / 3 * 3))
            });
        let best = gaps.min_by_key(|&(_, room)| (Reverse(room.min(wanted)), room));
        best.map_or((0, 0), |(slot, room)| (slot, room.min(wanted)))
    }

    /// `span` holds vertices that are stored one after another.
    fn project(&mut self, range: u16, span: &[u16], slot: usize) {
        if self.matrix.replace(range) != Some(range) {
            self.records.push(Record::Matrix(range));
        }
        self.records.push(Record::Project {
            first: self.stored[&span[0]] as u16,
            count: span.len() as u8,
            slot: slot as u8,
        });
        for (slot, &vertex) in self.slots[slot..].iter_mut().zip(span) {
            *slot = Some(vertex);
        }
    }

    /// Draws each polygon whose corners are all held, and frees the slots that are done with.
    fn draw_ready(&mut self) {
        let held = self.slots.iter().zip(0..);
        let slot_of: HashMap<u16, u8> = held.filter_map(|(&v, slot)| Some((v?, slot))).collect();
        let touched = slot_of
            .keys()
            .flat_map(|&vertex| &self.undrawn[vertex as usize]);
        let is_ready = |&&index: &&usize| {
            self.polygons[index]
                .corners
                .iter()
                .all(|c| slot_of.contains_key(c))
        };
        let mut ready: Vec<usize> = touched.filter(is_ready).copied().collect();
        ready.sort_by_key(|&index| {
            let Polygon {
                light_vertex,
                material,
                corners,
                ..
            } = &self.polygons[index];
            let light = &self.range_of[*light_vertex as usize];
            let changes = (Some(*light) != self.light, Some(*material) != self.material);
            (
                changes.0,
                *light,
                changes.1,
                *material,
                corners.len(),
                index,
            )
        });
        ready.dedup();

        for index in ready {
            let polygon = &self.polygons[index];
            let light = self.range_of[polygon.light_vertex as usize];
            if self.light.replace(light) != Some(light) {
                self.records.push(Record::Light(light));
            }
            if self.material.replace(polygon.material) != Some(polygon.material) {
                self.records.push(Record::Material(polygon.material));
            }
            let slots: Vec<u8> = polygon
                .corners
                .iter()
                .map(|corner| slot_of[corner])
                .collect();
            let face = Face::new(&slots, polygon.uv, polygon.normal, polygon.creases);
            self.records.push(Record::Face(face));
            self.forget(index);
        }
        self.free_unneeded();
    }

    fn forget(&mut self, polygon: usize) {
        for &corner in &self.polygons[polygon].corners {
            self.undrawn[corner as usize].remove(&polygon);
        }
    }

    fn free_unneeded(&mut self) {
        for slot in &mut self.slots {
            slot.take_if(|vertex| self.undrawn[*vertex as usize].is_empty());
        }
    }

    /// Empties the run of slots that the fewest polygons depend on.
    fn evict(&mut self) {
        let dependants = |window: &[Option<u16>]| -> BTreeSet<usize> {
            let vertices = window.iter().flatten();
            vertices
                .flat_map(|&vertex| &self.undrawn[vertex as usize])
                .copied()
                .collect()
        };
        let fewest = self
            .slots
            .windows(EVICTED_SLOTS)
            .map(dependants)
            .min_by_key(BTreeSet::len);
        for polygon in fewest.unwrap_or_default() {
            self.forget(polygon);
            self.evicted.insert(polygon);
        }
        self.free_unneeded();
    }

    /// Projects the corners of evicted polygons again, a scratchpad at a time.
    fn draw_evicted(&mut self) {
        let range_of = self.range_of;
        let mut waiting: Vec<usize> = std::mem::take(&mut self.evicted).into_iter().collect();
        waiting.sort_by_key(|&index| {
            self.polygons[index]
                .corners
                .iter()
                .map(|c| self.stored[c])
                .min()
        });
        let mut waiting = waiting.into_iter().peekable();
        while waiting.peek().is_some() {
            let mut batch = BTreeMap::new();
            while let Some(index) = waiting.next_if(|_| batch.len() + 4 <= LONGEST_SPAN) {
                for &corner in &self.polygons[index].corners {
                    batch.insert(self.stored[&corner], corner);
                    self.undrawn[corner as usize].insert(index);
                }
            }
            let batch: Vec<(usize, u16)> = batch.into_iter().collect();
            let range = |&(_, vertex): &(usize, u16)| range_of[vertex as usize];
            let mut slot = 0;
            for span in batch.chunk_by(|a, b| a.0 + 1 == b.0 && range(a) == range(b)) {
                let vertices: Vec<u16> = span.iter().map(|&(_, vertex)| vertex).collect();
                self.project(range(&span[0]), &vertices, slot);
                slot += span.len();
            }
            self.draw_ready();
        }
    }
}
