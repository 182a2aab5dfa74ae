//! Collapses edges and drops objects, the cheapest first, until the mesh is within its budget.
//!
//! This is Garland and Heckbert's method, with what a character of a few hundred vertices needs:
//! errors are those of several poses, a limb is not pinched nor a tip cut off for its thinness, and
//! layers and parts that meet share their vertices, so that no seam can open.

mod objects;
mod quadrics;
mod topology;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3A;
use rayon::prelude::*;

use self::objects::{Object, objects};
use self::quadrics::{Merge, Quadrics, move_alike};
use self::topology::Topology;
use super::{Face, MeshLimits, faces_of};
use crate::fit::bvh::{area_vector, mix, nearest_weights};
use crate::fit::prepared::{Point, PreparedScene, Surface};

/// Greedy choices leave much to chance, so the last collapses are made in each of these ways, for
/// the caller to judge. They begin at this many times the budget.
const MANNERS: [Manner; 3] = [
    Manner {
        forgiven: 0.5,
        tip: 0.4,
    },
    Manner {
        forgiven: 0.2,
        tip: 1.0,
    },
    Manner {
        forgiven: 0.9,
        tip: 0.2,
    },
];
const FORK: usize = 2;
/// With more vertices than this, chance evens out and one way is enough.
const MOST_FORKED: usize = 600;
/// What a pinch or an overturned face costs, as if it were an error of this share of an edge.
const PINCH: f32 = 0.3;
const FOLD: f32 = 0.3;

#[derive(Clone, Copy)]
struct Manner {
    /// The share of the error that two vertices already have which their merger is not charged.
    /// More lowers the mean error, and less the greatest.
    forgiven: f32,
    /// Quadrics measure distance to planes, which is slight along anything thin. So a collapse costs
    /// at least this share of the true squared distance from each old vertex to the new faces.
    tip: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    /// Each vertex with its revision when the step was priced.
    Collapse([(u32, u32); 2]),
    Drop(usize),
}

#[derive(Clone)]
struct Collapser<'a> {
    manner: Manner,
    surface: &'a Surface,
    topology: Topology<'a>,
    vertices: Vec<Quadrics>,
    revisions: Vec<u32>,
    /// Whether an edge at each vertex was put off for what it would do to the faces around it.
    has_waiting: Vec<bool>,
    objects: Vec<Object>,
    /// The bits of a positive float sort as it does.
    queue: BinaryHeap<Reverse<(u32, Step)>>,
}

/// One or a few results: the points, moved to their new places, and any faces over them.
pub fn collapse(
    prepared: &PreparedScene,
    surface: &Surface,
    salience: &[f32],
    limits: MeshLimits,
) -> Vec<(Vec<Point>, Vec<Face>)> {
    let count = surface.points.len();
    let mut collapser = Collapser {
        surface,
        topology: Topology::new(&prepared.layers, count, faces_of(surface)),
        vertices: Quadrics::of_points(prepared, surface, salience),
        revisions: vec![0; count],
        has_waiting: vec![false; count],
        objects: objects(prepared, surface, salience),
        queue: BinaryHeap::new(),
        manner: MANNERS[0],
    };
    collapser.reduce(MeshLimits {
        vertices: limits.vertices.saturating_mul(FORK),
        triangles: limits.triangles.saturating_mul(FORK),
    });
    let is_coarse = limits.vertices.min(limits.triangles / 2) <= MOST_FORKED;
    let finish = |&manner: &Manner| {
        let mut collapser = Collapser {
            manner,
            ..collapser.clone()
        };
        collapser.reduce(limits);
        let mut faces = collapser.topology.into_faces();
        let kept = super::renumber(&mut faces, count);
        let place = |point: usize| collapser.vertices[point].place() * prepared.size;
        let moved = |point: usize| surface.points[point].moved_to(place(point), &prepared.rig);
        (kept.into_iter().map(moved).collect(), faces)
    };
    let manners = &MANNERS[..if is_coarse { MANNERS.len() } else { 1 }];
    manners.par_iter().map(finish).collect()
}

impl Collapser<'_> {
    fn reduce(&mut self, limits: MeshLimits) {
        for vertex in 0..self.vertices.len() {
            self.offer_edges(vertex, |other| other > vertex);
        }
        for object in 0..self.objects.len() {
            self.offer(0.0, Step::Drop(object));
        }
        while !limits.holds(self.topology.used)
            && let Some(Reverse((price, step))) = self.queue.pop()
        {
            self.take(step, f32::from_bits(price));
        }
        self.queue.clear();
    }

    fn offer(&mut self, price: f32, step: Step) {
        self.queue.push(Reverse((price.abs().to_bits(), step)));
    }

    fn offer_edges(&mut self, vertex: usize, wanted: impl Fn(usize) -> bool) {
        for (other, _) in self.topology.neighbours(vertex) {
            if wanted(other) {
                let (mut ends, mut merge) = ([vertex, other], self.merge(vertex, other));
                if !move_alike(&self.surface.points[vertex], &self.surface.points[other]) {
                    let reversed = self.merge(other, vertex);
                    if reversed.error < merge.error {
                        (ends, merge) = ([other, vertex], reversed);
                    }
                }
                let step = Step::Collapse(ends.map(|end| (end as u32, self.revisions[end])));
                self.offer(self.rise(ends, merge), step);
            }
        }
    }

    fn merge(&self, kept: usize, gone: usize) -> Merge {
        self.vertices[kept].merge(&self.vertices[gone])
    }

    fn rise(&self, [a, b]: [usize; 2], merge: Merge) -> f32 {
        (merge.error - self.manner.forgiven * (self.vertices[a].error + self.vertices[b].error))
            .max(0.0)
    }

    /// Takes a step, or puts it back if a closer look makes it dearer than it was `offered` at.
    fn take(&mut self, step: Step, offered: f32) {
        match step {
            Step::Drop(object) => {
                let Object { points, loss } = &mut self.objects[object];
                points.retain(|&point| self.topology.is_used(point));
                let price = *loss / points.len().max(1) as f32;
                if price > offered {
                    return self.offer(price, step);
                }
                for &point in &self.objects[object].points {
                    self.topology.remove_vertex(point);
                    self.revisions[point] += 1;
                }
            }
            Step::Collapse(ends) => {
                let [kept, gone] = ends.map(|(vertex, _)| vertex as usize);
                let is_current = |&(vertex, revision): &(u32, u32)| {
                    self.revisions[vertex as usize] == revision
                        && self.topology.is_used(vertex as usize)
                };
                if !ends.iter().all(is_current) {
                    return;
                }
                let Some((price, merge)) = self.cheapest([kept, gone]) else {
                    return;
                };
                if price > offered {
                    (self.has_waiting[kept], self.has_waiting[gone]) = (true, true);
                    return self.offer(price, step);
                }
                self.collapse(kept, gone, merge);
            }
        }
    }

    /// The full price of a collapse, and where it is to be made. If the quadrics' best place costs
    /// far more than they know, one of the ends may be a tip, which is best left where it is.
    fn cheapest(&self, ends @ [kept, gone]: [usize; 2]) -> Option<(f32, Merge)> {
        let merge = self.merge(kept, gone);
        let mut best = (self.full_price(ends, merge)?, merge);
        for step in [
            Vec3A::ZERO,
            self.vertices[gone].place() - self.vertices[kept].place(),
        ] {
            let at_end = merge.at(step);
            if self.rise(ends, at_end) * 2.0 < best.0 {
                let price = self.full_price(ends, at_end)?;
                best = if price < best.0 {
                    (price, at_end)
                } else {
                    best
                };
            }
        }
        Some(best)
    }

    /// `None` if no face would be left, which is for [`Step::Drop`] to price.
    fn full_price(&self, ends: [usize; 2], merge: Merge) -> Option<f32> {
        let place = |vertex: usize| self.vertices[vertex].place();
        let to = place(ends[0]) + merge.step;
        let (mut gaps, mut longest, mut folds) = ([f32::MAX; 2], 0.0_f32, false);
        for (end, other) in [(ends[0], ends[1]), (ends[1], ends[0])] {
            for face in self.topology.fan(end) {
                if face.corners.contains(&other) {
                    continue;
                }
                let [a, b, c] = face.corners;
                let before = [place(a), place(b), place(c)];
                let moved = |at: usize| {
                    if face.corners[at] == end {
                        to
                    } else {
                        before[at]
                    }
                };
                let after = [moved(0), moved(1), moved(2)];
                folds |= area_vector(before).dot(area_vector(after)) < 0.0;
                for corner in after {
                    longest = longest.max(corner.distance_squared(to));
                }
                for (gap, end) in gaps.iter_mut().zip(ends) {
                    let nearest: Vec3A = mix(after, nearest_weights(after, place(end)));
                    *gap = gap.min(nearest.distance_squared(place(end)));
                }
            }
        }
        if gaps[0] == f32::MAX {
            return None;
        }
        let [a, b] = ends.map(|end| self.vertices[end].weight);
        let mut price = (self.rise(ends, merge)).max(self.manner.tip * (a * gaps[0] + b * gaps[1]));
        if folds {
            price += (a + b) * FOLD * FOLD * place(ends[0]).distance_squared(place(ends[1]));
        }
        if self.topology.would_pinch(ends[0], ends[1]) {
            price += (a + b) * PINCH * PINCH * longest;
        }
        Some(price)
    }

    fn collapse(&mut self, kept: usize, gone: usize, merge: Merge) {
        let other = std::mem::take(&mut self.vertices[gone]);
        self.vertices[kept].absorb(&other, merge);
        self.topology.collapse(gone, kept);
        let mut changed = vec![kept];
        let around = self.topology.neighbours(kept).into_iter();
        changed.extend(around.map(|next| next.0).filter(|&at| self.has_waiting[at]));
        for &vertex in &changed {
            self.revisions[vertex] += 1;
            self.has_waiting[vertex] = false;
        }
        for (index, &vertex) in changed.iter().enumerate() {
            self.offer_edges(vertex, |other| !changed[..index].contains(&other));
        }
    }
}
