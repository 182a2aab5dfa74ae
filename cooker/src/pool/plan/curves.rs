//! Estimates a model's bytes and error at every quality, from measurements at a few.

use std::collections::BTreeMap;

use super::allocate::{Cost, Setting};
use super::limits::{MESH_PIECES, STORED_PIECES};
use crate::encode::pack::{LISTED_PIECE_BYTES, LISTED_TEXTURE_BYTES, held_bytes};
use crate::fit::{DEFAULT_ANIM_ERROR, FEWEST_VERTICES, WORST_ERROR};
use crate::pool::mesh_summary::MeshSummary;
use crate::pool::model::{BestFit, ClipFigures, MeshGoal, PoolModel, Tolerance};

/// A clip whose worst vertex is this many percent out keeps 99% of the surface within about 1%.
pub const CLIP_ERROR_FOR_ONE_PERCENT: f32 = 3.0;
/// In percent: about the decoder's own rounding, and a quarter of a pixel on a figure 100 tall.
const FINEST_TOLERANCE: f32 = 0.25;
const TOLERANCE_STEP: f32 = 1.189_207_1;
const VERTEX_STEP: f32 = 1.04;
/// Simplifying at all gives up the authored UVs, which a few vertices are not worth.
const FIRST_CUT: f32 = 0.9;
/// A simplified mesh counts as at least this wrong, so that it regains its vertices before any clip
/// is refined beyond `cook`'s default of 1%.
const LEAST_SIMPLIFIED_ERROR: f32 = 1.0 / CLIP_ERROR_FOR_ONE_PERCENT;
/// Until measured, a clip's bytes are taken to go as its tolerance to this power.
const CLIP_POWER: f32 = -0.55;
/// Simplifying from V to v vertices adds an error of about `loss * (1 / v - 1 / V)` percent.
const TYPICAL_LOSS: f32 = 280.0;
const LEAST_LOSS: f32 = 60.0;
const SURPRISE: f32 = 1.25;
/// A position and a normal.
const MESH_BYTES_A_VERTEX: usize = 10;
/// Until measured, this share of a mesh's cycles is taken not to fall with its vertices.
const FIXED_CYCLES: f32 = 0.25;

/// What measuring a mesh showed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// A mesh with this vertex budget had already been measured.
    AlreadyKnown,
    AsExpected,
    /// Error can leap, where simplifying loses some part whole.
    Worse,
}

pub struct CostCurves {
    weight: f32,
    min_vertices: usize,
    /// The manifest's `anim-error`.
    bound: Option<f32>,
    best: MeshGoal,
    /// In percent: the least error that can be seen on the mesh, and on any that plays its clips.
    unseen: f32,
    unseen_in_clips: f32,
    /// By the goal's vertices.
    meshes: BTreeMap<usize, MeshSummary>,
    /// Each with the mesh that it was last measured on, unless a borrower's mesh has changed since.
    clips: Vec<BTreeMap<Tolerance, (Option<MeshGoal>, ClipFigures)>>,
}

impl CostCurves {
    pub fn new(model: &PoolModel, best_fit: &BestFit) -> Self {
        let spec = model.spec();
        Self {
            weight: spec.weight,
            min_vertices: spec.min_vertices,
            bound: spec.options.fit.anim_error,
            best: best_fit.best,
            meshes: BTreeMap::new(),
            clips: vec![BTreeMap::new(); model.stored_clips(best_fit)],
            unseen: best_fit.unseen_error,
            unseen_in_clips: best_fit.unseen_error,
        }
    }

    pub fn clip_count(&self) -> usize {
        self.clips.len()
    }

    /// Has its clips refined as far as they can be seen on another model too.
    pub fn add_borrower(&mut self, borrower: &BestFit) {
        self.unseen_in_clips = self.unseen_in_clips.min(borrower.unseen_error);
    }

    /// Keeps what was measured of its clips only as estimates.
    pub fn outdate_clips(&mut self) {
        let all = self.clips.iter_mut().flat_map(BTreeMap::values_mut);
        all.for_each(|(on, _)| *on = None);
    }

    pub fn add_mesh(&mut self, goal: MeshGoal, summary: MeshSummary) -> Outcome {
        let expected = self
            .meshes
            .contains_key(&self.best.vertices)
            .then(|| self.mesh_error(goal.vertices));
        let is_surprise = expected.is_some_and(|expected| summary.error > expected * SURPRISE);
        match self.meshes.insert(goal.vertices, summary) {
            Some(_) => Outcome::AlreadyKnown,
            None if is_surprise => Outcome::Worse,
            None => Outcome::AsExpected,
        }
    }

    pub fn add_clip(
        &mut self,
        goal: MeshGoal,
        (clip, tolerance): (usize, Tolerance),
        figures: ClipFigures,
    ) {
        self.clips[clip].insert(tolerance, (Some(goal), figures));
    }

    /// Whether each clip has been measured at its tolerance, on this mesh.
    pub fn has_measured(&self, goal: MeshGoal, tolerances: &[Tolerance]) -> bool {
        let mut clips = self.clips.iter().zip(tolerances);
        clips.all(|(known, tolerance)| {
            known
                .get(tolerance)
                .is_some_and(|(on, _)| *on == Some(goal))
        })
    }

    /// Of a mesh that has been measured.
    pub fn summary(&self, vertices: usize) -> &MeshSummary {
        &self.meshes[&vertices]
    }

    /// Of a clip that has been measured.
    pub fn clip_cost(&self, clip: usize, tolerance: Tolerance) -> Cost {
        cost(self.clips[clip][&tolerance].1.bytes)
    }

    fn best(&self) -> &MeshSummary {
        self.summary(self.best.vertices)
    }

    /// Each vertex budget that may be chosen, from the least. They lie on one grid whatever the
    /// campaign, so that a small edit to a manifest finds its meshes in the cache.
    pub fn vertex_steps(&self) -> Vec<usize> {
        // The simplifier may stop a little under its budget, and so under `min-vertices`.
        let too_few = self
            .meshes
            .iter()
            .filter(|(_, summary)| summary.vertices < self.min_vertices);
        let least = too_few
            .map(|(&goal, _)| goal + 1)
            .fold(self.min_vertices, usize::max);
        let grid = std::iter::successors(Some(FEWEST_VERTICES), |&count| {
            Some((count as f32 * VERTEX_STEP).ceil() as usize)
        });
        let most = (self.best().vertices as f32 * FIRST_CUT) as usize;
        let cuts = grid
            .take_while(|&count| count <= most)
            .filter(|&count| count >= least);
        cuts.chain([self.best.vertices]).collect()
    }

    /// The [`vertex_steps`](Self::vertex_steps), up to the first whose error cannot be seen.
    pub fn visible_steps(&self) -> Vec<usize> {
        let mut steps = self.vertex_steps();
        // From the finest, since a coarse mesh can measure well by luck.
        let unseen = steps
            .iter()
            .rev()
            .take_while(|&&vertices| self.mesh_error(vertices) <= self.unseen);
        steps.truncate(steps.len() - unseen.count().saturating_sub(1));
        steps
    }

    /// A setting for each of `steps`.
    pub fn mesh_settings(&self, steps: &[usize]) -> Vec<Setting> {
        let mut error = 0.0_f32;
        let mut settings: Vec<Setting> = (steps.iter().rev())
            .map(|&vertices| {
                // Noise in the measurements must not make fewer vertices look better.
                error = self.mesh_error(vertices).max(error * 1.001);
                if vertices != self.best.vertices {
                    error = error.max(LEAST_SIMPLIFIED_ERROR);
                }
                Setting {
                    error: error * self.weight,
                    costs: self.mesh_costs(vertices),
                }
            })
            .collect();
        settings.reverse();
        settings
    }

    fn mesh_error(&self, vertices: usize) -> f32 {
        let best = self.best();
        let cut = |vertices: usize| (vertices as f32).recip() - (best.vertices as f32).recip();
        let simplified = self.meshes.range(..best.vertices.min(self.best.vertices));
        let losses: Vec<_> = simplified
            .map(|(&goal, summary)| {
                let added = (summary.error.powi(2) - best.error.powi(2)).max(0.0).sqrt();
                (goal as f32, (added / cut(goal)).max(LEAST_LOSS))
            })
            .collect();
        let loss = power_law(&losses, vertices as f32, 0.0).unwrap_or(TYPICAL_LOSS);
        best.error.hypot(loss * cut(vertices).max(0.0))
    }

    pub fn mesh_costs(&self, vertices: usize) -> Vec<Cost> {
        let (&above, finer) = (self.meshes.range(vertices..).next()).expect("the best is measured");
        let finer_costs = costs(finer);
        if above == vertices {
            return finer_costs;
        }
        let (below, coarser_costs) = match self.meshes.range(..vertices).next_back() {
            Some((&below, coarser)) => (below, costs(coarser)),
            None => {
                let mut bare = vec![Cost::default(); MESH_PIECES];
                bare[0].held = finer
                    .mesh_bytes
                    .saturating_sub(MESH_BYTES_A_VERTEX * finer.vertices);
                for (bare, finer) in bare.iter_mut().zip(&finer_costs).skip(STORED_PIECES) {
                    bare.listed = (finer.listed as f32 * FIXED_CYCLES) as usize;
                }
                (0, bare)
            }
        };
        let span = finer.vertices.saturating_sub(below).max(1);
        let along = ((vertices - below) as f32 / span as f32).min(1.0);
        let mix = |a: usize, b: usize| (a as f32 + (b as f32 - a as f32) * along) as usize;
        let pairs = coarser_costs.iter().zip(&finer_costs).enumerate();
        let mixed = pairs.map(|(piece, (a, b))| Cost {
            held: mix(a.held, b.held),
            listed: match piece < STORED_PIECES {
                true => a.listed.max(b.listed),
                false => mix(a.listed, b.listed),
            },
        });
        mixed.collect()
    }

    /// Each tolerance that may be chosen, from the coarsest.
    pub fn tolerance_steps(&self) -> Vec<Tolerance> {
        let coarsest = Tolerance::within(self.bound.unwrap_or(WORST_ERROR));
        let grid =
            (0..).map(|step| Tolerance::nearest(FINEST_TOLERANCE * TOLERANCE_STEP.powi(step)));
        let mut steps: Vec<_> = grid
            .take_while(|&step| step < coarsest)
            .skip_while(|step| {
                step.percent() * TOLERANCE_STEP <= self.unseen_in_clips.min(DEFAULT_ANIM_ERROR)
            })
            .chain([coarsest])
            .collect();
        steps.reverse();
        steps
    }

    /// A clip's settings, each with its tolerance. With `only_on`, just those measured on that mesh.
    ///
    /// A clip that moves little is within far less than its tolerance, but would freeze if that
    /// were raised for it. So its error counts as its tolerance at the least.
    pub fn clip_settings(
        &self,
        clip: usize,
        only_on: Option<MeshGoal>,
    ) -> Vec<(Tolerance, Setting)> {
        let known = &self.clips[clip];
        let points: Vec<_> = (known.iter())
            .map(|(tolerance, (_, figures))| (tolerance.percent(), figures.bytes as f32))
            .collect();
        let is_over_bound = |error: f32| self.bound.is_some_and(|bound| error > bound);
        let mut steps: Vec<(Tolerance, f32, usize)> = Vec::new();
        for tolerance in self.tolerance_steps() {
            let measured = known
                .get(&tolerance)
                .filter(|(on, _)| only_on.is_none_or(|goal| *on == Some(goal)));
            let (error, bytes) = match (measured, only_on) {
                (Some((_, figures)), _) => (figures.error.max(tolerance.percent()), figures.bytes),
                (None, Some(_)) => continue,
                (None, None) => {
                    let bytes = power_law(&points, tolerance.percent(), CLIP_POWER);
                    (tolerance.percent(), bytes.unwrap_or_default() as usize)
                }
            };
            if steps.last().is_none_or(|&(_, coarser, _)| error < coarser) {
                steps.retain(|&(_, error, coarser)| coarser < bytes && !is_over_bound(error));
                steps.push((tolerance, error, bytes));
            }
            // The format can do no better than this.
            if error > tolerance.percent() && !is_over_bound(error) {
                break;
            }
        }
        let setting = |(tolerance, error, bytes): (Tolerance, f32, usize)| {
            let (error, costs) = (
                error / CLIP_ERROR_FOR_ONE_PERCENT * self.weight,
                vec![cost(bytes)],
            );
            (tolerance, Setting { error, costs })
        };
        steps.into_iter().map(setting).collect()
    }
}

fn cost(piece_bytes: usize) -> Cost {
    Cost {
        held: held_bytes(piece_bytes),
        listed: LISTED_PIECE_BYTES,
    }
}

fn costs(summary: &MeshSummary) -> Vec<Cost> {
    let mut costs = vec![Cost::default(); MESH_PIECES];
    costs[0] = cost(summary.mesh_bytes);
    costs[0].listed += summary.textures.len() * LISTED_TEXTURE_BYTES;
    for section in &summary.sections {
        costs[1 + usize::from(section.part)] = cost(section.bytes);
    }
    for (lod, cost) in costs[STORED_PIECES..].iter_mut().enumerate() {
        cost.listed = summary.cycles_at(lod);
    }
    costs
}

/// Joins points, which are in order of x, by powers of x, and goes on past the ends by `power`.
fn power_law(points: &[(f32, f32)], x: f32, power: f32) -> Option<f32> {
    let after = points.partition_point(|point| point.0 < x);
    let (x0, y0) = *points.get(after.saturating_sub(1))?;
    let power = match points.get(after).filter(|_| after > 0) {
        Some(&(x1, y1)) => (y1 / y0).ln() / (x1 / x0).ln(),
        None => power,
    };
    Some(y0 * (x / x0).powf(power))
}
