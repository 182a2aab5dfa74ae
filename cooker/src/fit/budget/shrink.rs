//! Brings a model within its byte budget, by trading the mesh's vertices against the clips' error.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::sample::Sample;
use super::{Animation, Job};
use crate::fit::{ClipGoal, FitError, FitOptions, FittedMesh, Hierarchy, list};

/// Fewer vertices than this are not a model, and more error than this is not its animation.
pub const FEWEST_VERTICES: usize = 24;
pub const WORST_ERROR: f32 = 40.0;
/// A mesh of V vertices looks about as wrong as animation that is this over V percent out.
const MESH_ERROR: f32 = 1200.0;
/// The bytes of animation, beyond the least, go about as the error to this power.
const BYTES_POWER: f32 = -0.8;
/// What an estimate from a sample may be out by, as a factor.
const DOUBT: f32 = 1.15;
/// Clips that need this many times the budget would fit only with errors that tear the model apart.
const HOPELESS: usize = 8;
/// What the error of some clips is raised by, when the estimate was a little low.
const COARSER: f32 = 1.15;
/// One step keeps at least this share of the vertices. A coarser mesh has fewer bones, and so
/// smaller clips, which only fitting it shows.
const LEAST_KEPT: f32 = 0.3;
/// With this many clips, leaving some out is the first thing to try.
const MANY_CLIPS: usize = 12;

impl Job<'_> {
    /// The model, and if the budget cost it any quality, about the bytes that it would have taken.
    pub fn within_budget(&self) -> Result<(FittedMesh, Animation, Option<usize>), FitError> {
        let mesh = FittedMesh::fit(self.prepared, self.options, Hierarchy::Source, self.watch)?;
        let clips = &self.prepared.scene.clips;
        let sample = Sample::of(clips, self.originals, mesh.skeleton.bones.len());
        let rough = Job {
            sample: sample.as_ref(),
            ..*self
        };
        let estimate = (sample.is_some()).then(|| rough.estimate(&mesh));
        let is_far_over = |estimate: &Animation| {
            estimate.resident() as f32 > self.options.max_bytes as f32 * DOUBT
        };
        let (mesh, animation) = match estimate.transpose()?.filter(is_far_over) {
            Some(estimate) if estimate.bytes() / HOPELESS > self.options.max_bytes => {
                let needed = estimate.resident();
                return Err(rough.refusal(needed, needed - estimate.bytes()));
            }
            Some(estimate) => (mesh, estimate),
            None => {
                let (mesh, animation) = self.unbudgeted(mesh)?;
                let animation = self.polish(&mesh, animation)?;
                if self.fits(&animation) {
                    return Ok((mesh, animation, None));
                }
                (mesh, animation)
            }
        };
        let (needed, wanted) = (animation.resident(), animation.goal.error);
        let (mut mesh, mut animation) = rough.shrink(mesh, animation, needed)?;
        if sample.is_some() {
            animation = self.complete(&mesh, animation.goal, wanted)?;
            if !self.fits(&animation) {
                (mesh, animation) = self.shrink(mesh, animation, needed)?;
            }
        }
        Ok((mesh, animation, Some(needed)))
    }

    /// Every clip, at about the error which a sample showed to fit, and no less than `wanted`.
    fn complete(
        &self,
        mesh: &FittedMesh,
        goal: ClipGoal,
        wanted: f32,
    ) -> Result<Animation, FitError> {
        let budget = self.options.max_bytes;
        let most_error = self.options.anim_error.unwrap_or(WORST_ERROR);
        let mut animation = self.animate(mesh, goal.kind, goal.error)?;
        let spare = budget as f32 * 0.98 - animation.resident() as f32;
        let growth = 1.0 + spare / animation.bytes() as f32;
        if growth > DOUBT && goal.error > wanted * DOUBT {
            let error = (goal.error * growth.powf(BYTES_POWER.recip())).max(wanted);
            animation = self.animate(mesh, goal.kind, error)?;
        }
        // A few of the largest clips usually make up what is missing.
        while !self.fits(&animation) && animation.goal.error < most_error {
            let excess = animation.resident().saturating_sub(budget) as f32;
            let factor = (1.0 + excess / animation.bytes() as f32)
                .powi(3)
                .max(COARSER);
            let goal = ClipGoal {
                error: (animation.goal.error * factor).min(most_error),
                ..goal
            };
            let is_original = |&(clip, _): &(usize, _)| self.originals[clip] == clip;
            let clips = animation.clips.into_iter().enumerate();
            let mut distinct: BTreeMap<_, _> = clips.filter(is_original).collect();
            let mut largest = Vec::from_iter(distinct.keys().copied());
            largest.sort_by_key(|clip| Reverse(distinct[clip].bytes));
            let mut saved = 0.0;
            for clips in largest.chunks(4) {
                if saved > excess + 16.0 {
                    break;
                }
                for (&clip, coarser) in clips.iter().zip(self.fit_clips(mesh, goal, clips)?) {
                    saved += distinct[&clip].bytes as f32 - coarser.bytes as f32;
                    distinct.insert(clip, coarser);
                }
            }
            animation = self.with_copies(mesh, goal, distinct)?;
        }
        Ok(animation)
    }

    /// The warning for a model that would have taken about `needed` bytes.
    pub fn what_the_budget_cost(
        &self,
        mesh: &FittedMesh,
        animation: &Animation,
        needed: usize,
    ) -> String {
        let mut line = format!(
            "to fit {} bytes, not about {needed}, the model has {} vertices and {:.2}% of animation error",
            self.options.max_bytes,
            mesh.vertex_count(),
            animation.worst_error(),
        );
        if animation.clips.len() > 1 {
            line += &format!(
                "; --clips chooses among its {} clips, and the largest clips are {}",
                animation.clips.len(),
                animation.largest_clips()
            );
        }
        line
    }

    /// Offers only what gives a good model. As it is, it would take about `needed` bytes.
    fn refusal(&self, needed: usize, mesh_bytes: usize) -> FitError {
        let (budget, clips) = (self.options.max_bytes, &self.prepared.scene.clips);
        let doubt = if self.sample.is_some() { DOUBT } else { 1.0 };
        let enough = (needed as f32 * doubt).ceil() as usize;
        let more = format!("--max-bytes {enough} would hold it as it is");
        let each = needed.saturating_sub(mesh_bytes) / clips.len();
        let room = budget.saturating_sub(mesh_bytes) / each.max(1);
        let mut longest = Vec::from_iter(clips);
        longest.sort_by_key(|clip| Reverse(clip.frame_count));
        let longest = list(longest.iter().take(4).map(|clip| &clip.name));
        let count = clips.len();
        let mut advice = match count {
            1 => more,
            MANY_CLIPS.. if room > 0 => format!(
                "choose with --clips among its {count} clips, of which about {room} fit \
                 (`hmd8 inspect` lists them, and the longest are {longest}); or {more}"
            ),
            _ => format!("{more}, and fewer --clips would need less (the longest are {longest})"),
        };
        if self.options.anim_error.is_some() {
            advice += "; a larger --anim-error would need less";
        }
        FitError::OverBudget(format!("the model cannot fit {budget} bytes; {advice}"))
    }

    /// Takes vertices away, and adds error unless the user fixed it, until the model fits.
    fn shrink(
        &self,
        mut mesh: FittedMesh,
        animation: Animation,
        needed: usize,
    ) -> Result<(FittedMesh, Animation), FitError> {
        let (kind, wanted) = (animation.goal.kind, animation.goal.error);
        let budget = self.options.max_bytes;
        let most_error = self.options.anim_error.unwrap_or(WORST_ERROR);
        let mut least = self.animate(&mesh, kind, most_error)?;
        let mesh_bytes = least.resident().saturating_sub(least.bytes());
        // Only a mesh too coarse to have its limbs could make these clips fit.
        if self.sample.is_some() && least.bytes() > budget {
            return Err(self.refusal(needed, mesh_bytes));
        }
        let mut vertices = balance(mesh.vertex_count(), &animation, &least, budget);
        let mut over = Trial::of(&animation);
        loop {
            if vertices < mesh.vertex_count() {
                mesh = FittedMesh::fit(
                    self.prepared,
                    &FitOptions {
                        max_vertices: vertices,
                        ..self.options.clone()
                    },
                    mesh.skeleton.hierarchy,
                    self.watch,
                )?;
                least = self.animate(&mesh, kind, most_error)?;
                over.bytes = least.resident().saturating_sub(least.bytes()) + animation.bytes();
                // Fitting is slow, so skip an error that the last mesh showed to need far too many bytes.
                if wanted < most_error && over.bytes / 3 * 2 < budget {
                    let tried = self.animate(&mesh, kind, wanted)?;
                    if self.fits(&tried) {
                        return Ok((mesh, tried));
                    }
                    over = Trial::of(&tried);
                }
            }
            if self.fits(&least) {
                let filled = self.fill(&mesh, over, least)?;
                return Ok((mesh, filled));
            }
            if mesh.vertex_count() <= FEWEST_VERTICES {
                return Err(self.refusal(needed, mesh_bytes));
            }
            let mesh_bytes = least.resident().saturating_sub(least.bytes()).max(1);
            let share = budget.saturating_sub(least.bytes()) as f32 / mesh_bytes as f32;
            let share = share.clamp(LEAST_KEPT, 1.0);
            vertices = ((mesh.vertex_count() as f32 * share * 0.97) as usize).max(FEWEST_VERTICES);
        }
    }

    /// The least error that fits, between one that does not and one that does.
    fn fill(
        &self,
        mesh: &FittedMesh,
        mut over: Trial,
        mut under: Animation,
    ) -> Result<Animation, FitError> {
        let budget = self.options.max_bytes;
        // Bytes above the floor are nearly a power of the error, which the last two trials give.
        let floor = under.resident() as f32 * 0.98;
        let above = |bytes: usize| (bytes as f32 - floor).max(1.0);
        let (mut last, mut power) = (over, BYTES_POWER);
        for round in 0..6 {
            if under.resident() * 100 >= budget * 97 || under.goal.error < over.error * 1.04 {
                break;
            }
            let error =
                last.error * (above(budget / 200 * 197) / above(last.bytes)).powf(power.recip());
            // The first guess has only a typical power to go by, and can be far too coarse.
            let coarsest = match round {
                0 => (over.error * under.goal.error).sqrt(),
                _ => under.goal.error / 1.01,
            };
            let tried = self.animate(
                mesh,
                under.goal.kind,
                error.clamp(over.error * 1.01, coarsest),
            )?;
            let trial = Trial::of(&tried);
            let seen =
                (above(trial.bytes) / above(last.bytes)).ln() / (trial.error / last.error).ln();
            (last, power) = (trial, if seen < -0.1 { seen } else { power / 2.0 });
            if self.fits(&tried) {
                under = tried
            } else {
                over = trial
            }
        }
        Ok(under)
    }
}

/// The resident bytes at some error.
#[derive(Clone, Copy)]
struct Trial {
    error: f32,
    bytes: usize,
}

impl Trial {
    fn of(animation: &Animation) -> Self {
        let bytes = animation.encoded.as_ref().map(|_| animation.resident());
        Self {
            error: animation.goal.error,
            bytes: bytes.unwrap_or_else(|| animation.bytes()),
        }
    }
}

/// The vertex count at which the mesh and the animation together should look least wrong.
fn balance(vertices: usize, wanted: &Animation, least: &Animation, budget: usize) -> usize {
    let per_vertex = least.resident().saturating_sub(least.bytes()) as f32 / vertices as f32;
    let spare = wanted.bytes().saturating_sub(least.bytes()) as f32;
    let wrongness = |count: usize| {
        let room = budget as f32 - per_vertex * count as f32 - least.bytes() as f32;
        let error = wanted.goal.error * (room / spare.max(1.0)).min(1.0).powf(BYTES_POWER.recip());
        if room > 0.0 {
            MESH_ERROR / count as f32 + error
        } else {
            f32::INFINITY
        }
    };
    let fewest = FEWEST_VERTICES.max((vertices as f32 * LEAST_KEPT) as usize);
    let counts = (fewest.min(vertices)..=vertices).map(|count| (wrongness(count), count));
    let best = counts
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(vertices, |(_, count)| count);
    // Simplifying at all gives up the authored UVs, which a few vertices are not worth.
    if best * 10 > vertices * 9 && wrongness(vertices) < wrongness(best) * 1.2 {
        vertices
    } else {
        best
    }
}
