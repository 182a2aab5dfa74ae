//! Brings a model within its byte budget, by trading the mesh's vertices against the clips' error.

use super::{Animation, Job};
use crate::fit::{FitError, FitOptions, FittedMesh};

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
        mut mesh: FittedMesh,
        animation: Animation,
    ) -> Result<(FittedMesh, Animation), FitError> {
        let (kind, wanted) = (animation.goal.kind, animation.goal.error);
        let (budget, needed) = (self.options.max_bytes, animation.resident());
        let most_error = self.options.anim_error.unwrap_or(WORST_ERROR);
        let largest = animation.largest_clips();
        let mut least = self.animate(&mesh, kind, most_error)?;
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
            let mesh_bytes = least.resident().saturating_sub(least.bytes()).max(1);
            let share = budget.saturating_sub(least.bytes()) as f32 / mesh_bytes as f32;
            vertices = ((mesh.vertex_count() as f32 * share.min(1.0) * 0.97) as usize)
                .max(FEWEST_VERTICES);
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
        let bytes = animation
            .encoded
            .as_ref()
            .map(|encoded| encoded.sizes.resident);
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
