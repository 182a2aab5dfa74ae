//! Shares too few bytes between the mesh and the clips.

use super::{Animation, Job};
use crate::fit::{Body, FitError, FitOptions};

/// Fewer vertices than this are not a model, and more error than this is not its animation.
pub const FEWEST_VERTICES: usize = 24;
pub const WORST_ERROR: f32 = 40.0;
/// A mesh of V vertices looks about as wrong as animation that is this over V percent out.
const MESH_ERROR: f32 = 1200.0;
/// The bytes of animation, beyond the least, go about as the error to this power.
const BYTES_POWER: f32 = -0.8;

impl Job<'_> {
    /// Takes vertices away, and adds error unless the user fixed it, until the model fits.
    pub fn shrink(
        &self,
        mut body: Body,
        mut animation: Animation,
    ) -> Result<(Body, Animation), FitError> {
        let (kind, wanted) = (animation.goal.kind, animation.goal.error);
        let (budget, needed) = (self.options.max_bytes, animation.resident());
        let most_error = self.options.anim_error.unwrap_or(WORST_ERROR);
        let largest = animation.largest_clips();
        let mut least = self.animate(&body, kind, most_error)?;
        let mut vertices = balance(body.vertex_count(), &animation, &least, budget);
        loop {
            if vertices < body.vertex_count() {
                body = Body::fit(
                    self.subject,
                    &FitOptions {
                        max_vertices: vertices,
                        ..self.options.clone()
                    },
                    body.skeleton.hierarchy,
                    self.watch,
                )?;
                animation = self.animate(&body, kind, wanted)?;
                if self.fits(&animation) {
                    return Ok((body, animation));
                }
                least = self.animate(&body, kind, most_error)?;
            }
            if self.fits(&least) {
                let filled = self.fill(&body, animation, least)?;
                return Ok((body, filled));
            }
            if body.vertex_count() <= FEWEST_VERTICES {
                let hint = match self.options.anim_error {
                    Some(_) => "a larger --anim-error or fewer --clips would need less",
                    None => "fewer --clips would need less",
                };
                return Err(FitError::OverBudget(format!(
                    "the model cannot fit {budget} bytes; --max-bytes {} would hold it at its coarsest, and {needed} \
                     as it is; {hint}; the largest are {largest}",
                    least.resident(),
                )));
            }
            let mesh = least.resident().saturating_sub(least.bytes()).max(1);
            let share = budget.saturating_sub(least.bytes()) as f32 / mesh as f32;
            vertices = ((body.vertex_count() as f32 * share.min(1.0) * 0.97) as usize)
                .max(FEWEST_VERTICES);
        }
    }

    /// The least error that fits, between one that does not and one that does.
    fn fill(
        &self,
        body: &Body,
        mut over: Animation,
        mut under: Animation,
    ) -> Result<Animation, FitError> {
        let budget = self.options.max_bytes;
        let floor = under.resident() as f32 * 0.98;
        for _ in 0..6 {
            if under.resident() * 100 >= budget * 97 || under.goal.error < over.goal.error * 1.04 {
                break;
            }
            // Bytes above the floor are nearly a power of the error.
            let above = |bytes: usize| (bytes as f32 - floor).max(1.0).ln();
            let along = (above(over.resident()) - above(budget / 200 * 197))
                / (above(over.resident()) - above(under.resident()));
            let error = over.goal.error
                * (under.goal.error / over.goal.error).powf(along.clamp(0.05, 0.95));
            let tried = self.animate(body, over.goal.kind, error)?;
            if self.fits(&tried) {
                under = tried
            } else {
                over = tried
            }
        }
        Ok(under)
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
    let counts = (FEWEST_VERTICES.min(vertices)..=vertices).map(|count| (wrongness(count), count));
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
