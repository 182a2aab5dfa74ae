//! Cuts a surface into pieces that each meet the mesh's budgets.

use std::collections::HashMap;

use glam::Vec3A;

use super::prepared::{PreparedScene, Surface};
use crate::fit::bvh::bounds;
use crate::fit::shape::{Face, MeshLimits};
use crate::fit::{FitError, FitOptions};

/// Far more than the console's RAM holds.
const MOST_PIECES: usize = 256;

/// A facet, and the place by which it is sorted into a piece.
type Item = (usize, Vec3A);

impl PreparedScene {
    /// Compact pieces of the surface. An object is cut only if it is too large by itself.
    pub fn split(&self, options: &FitOptions) -> Result<Vec<Surface>, FitError> {
        let limits = MeshLimits::of(options);
        let centre = |facet: usize| {
            self.surface
                .corners(&self.surface.facets[facet])
                .iter()
                .sum::<Vec3A>()
                / 3.0
        };
        let mut items = Vec::new();
        for object in self.surface.objects() {
            let first = items.len();
            items.extend(object.iter().map(|&facet| (facet, centre(facet))));
            if limits.holds(self.used_by(&items[first..])) {
                let (min, max) = bounds(items[first..].iter().map(|item| item.1));
                items[first..]
                    .iter_mut()
                    .for_each(|item| item.1 = min.midpoint(max));
            }
        }

        let (mut pending, mut pieces) = (vec![&mut items[..]], Vec::new());
        while let Some(items) = pending.pop() {
            let used = self.used_by(items);
            if limits.holds(used) || items.len() == 1 {
                pieces.push(self.piece(items));
                continue;
            }
            // Cutting repeats the vertices along the cut.
            let count = (used.vertices * 11 / 10)
                .div_ceil(limits.vertices)
                .max(used.triangles.div_ceil(limits.triangles));
            if pieces.len() + pending.len() + count > MOST_PIECES {
                return Err(FitError::OverBudget(format!(
                    "the model would split into over {MOST_PIECES} blobs; leave out --split to simplify it"
                )));
            }
            let at = cut(items, count / 2, count);
            let (low, high) = items.split_at_mut(at);
            pending.extend([high, low]);
        }
        Ok(pieces)
    }

    fn used_by(&self, items: &[Item]) -> MeshLimits {
        let facets = items.iter().map(|&(facet, _)| &self.surface.facets[facet]);
        let faces: Vec<_> = facets
            .map(|facet| Face {
                corners: facet.points,
                layer: facet.layer,
            })
            .collect();
        MeshLimits::used_by(&faces, self)
    }

    fn piece(&self, items: &mut [Item]) -> Surface {
        items.sort_unstable_by_key(|item| item.0);
        let facets = items
            .iter()
            .map(|&(facet, _)| self.surface.facets[facet].clone());
        Surface::of_facets(facets.collect(), &self.surface.points)
    }
}

/// Sorts the items along their longest side, and returns the gap between objects that is nearest
/// to `share` of `count` of the way along.
fn cut(items: &mut [Item], share: usize, count: usize) -> usize {
    let (min, max) = bounds(items.iter().map(|item| item.1));
    let axis = (max - min).max_position();
    items.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
    let wanted = (items.len() * share / count).clamp(1, items.len() - 1);
    let gaps = (1..items.len()).filter(|&at| items[at - 1].1 != items[at].1);
    gaps.min_by_key(|at| at.abs_diff(wanted)).unwrap_or(wanted)
}

impl Surface {
    /// The facets of each connected piece.
    pub fn objects(&self) -> Vec<Vec<usize>> {
        fn root(links: &mut [usize], mut point: usize) -> usize {
            while links[point] != point {
                links[point] = links[links[point]];
                point = links[point];
            }
            point
        }
        let mut links = Vec::from_iter(0..self.points.len());
        for facet in &self.facets {
            let [a, b, c] = facet.points.map(|point| root(&mut links, point));
            (links[b], links[c]) = (a, a);
        }
        let (mut numbers, mut objects) = (HashMap::new(), Vec::new());
        for (index, facet) in self.facets.iter().enumerate() {
            let number = *numbers
                .entry(root(&mut links, facet.points[0]))
                .or_insert(objects.len());
            objects.resize(objects.len().max(number + 1), Vec::new());
            objects[number].push(index);
        }
        objects
    }
}
