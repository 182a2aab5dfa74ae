//! Warns of a result that is visibly unlike its source: where, in which clip, why, and what helps.

use hmd8::Model;

use super::measure::{Sample, SurfaceError, posed_source, surface_error};
use super::prepared::{Node, Point};
use super::{Bvh, FitError, FitOptions, FittedMesh, PreparedScene, Warnings, source_counts};

/// Errors that show on a model 100 pixels tall, where a percent is a pixel.
const VISIBLE_MAX: f32 = 5.0;
const VISIBLE_MEAN: f32 = 1.5;

/// A finished model.
pub struct Outcome<'a> {
    pub prepared: &'a PreparedScene,
    pub mesh: &'a FittedMesh,
    pub model: &'a Model<'a>,
    /// What compression cost each clip, in percent of the model's size.
    pub clip_errors: &'a [f32],
}

impl Outcome<'_> {
    /// Measures the error. A visible one is a warning, and one over `--max-error` is a failure.
    pub fn judge(
        &self,
        options: &FitOptions,
        warnings: &mut Warnings,
    ) -> Result<SurfaceError, FitError> {
        let (error, Some(worst)) = surface_error(self.prepared, self.model) else {
            return Ok(SurfaceError::default());
        };
        match options.max_error {
            Some(most) if error.max > most => {
                let why = self.explain(error, worst);
                return Err(FitError::OverBudget(format!(
                    "--max-error {most} is exceeded: {why}"
                )));
            }
            None if error.max > VISIBLE_MAX || error.mean > VISIBLE_MEAN => {
                warnings.add(self.explain(error, worst));
            }
            _ => {}
        }
        Ok(error)
    }

    fn explain(&self, error: SurfaceError, worst: Sample) -> String {
        let scene = &self.prepared.scene;
        let point = self.source_point(worst);
        let near = point.map_or(String::new(), |point| {
            format!(" near bone {}", scene.bones[point.skin[0].bone].name)
        });
        format!(
            "the surface is {:.1}% of the model's size from the source's on average, and {:.1}%{near} in clip {}, since {}",
            error.mean,
            error.max,
            scene.clips[worst.moment.clip].name,
            self.causes(worst, point).join(", and "),
        )
    }

    /// The corner nearest to the sample of the source's nearest facet.
    fn source_point(&self, sample: Sample) -> Option<&Point> {
        let facets = posed_source(self.prepared, sample.moment, 0);
        let bvh = Bvh::new(facets.iter().map(|&(_, corners)| corners));
        let hit = bvh.nearest(sample.place, f32::MAX, |_| true)?;
        let corner = facets[hit.triangle].0.points[hit.weights.max_position()];
        Some(&self.prepared.surface.points[corner])
    }

    fn causes(&self, worst: Sample, point: Option<&Point>) -> Vec<String> {
        let compression = self.clip_errors[worst.moment.clip];
        if compression * 2.0 > worst.distance {
            return vec![format!(
                "compression moves that clip by {compression:.1}% (fewer --clips or a smaller --anim-error help)"
            )];
        }
        let skin = point.map_or(&[][..], |point| &point.skin);
        let is_stored = |bone| self.mesh.skeleton.bones.contains(&Node::bone(bone));
        let (kept, all) = (
            self.mesh.vertex_count(),
            source_counts(self.prepared).vertices,
        );

        let mut causes = Vec::new();
        if kept < all {
            causes.push(format!(
                "the mesh keeps {kept} of {all} vertices (larger budgets, --split or --drop-meshes help)"
            ));
        }
        match skin {
            [_, second, ..] if second.weight > 0.15 => causes.push(
                "the source blends bones there, while a stored vertex follows one (--clips can leave the clip out)".into(),
            ),
            [first, ..] if !is_stored(first.bone) && causes.is_empty() => {
                causes.push("that bone is not stored (--keep-bone or a larger --max-bones help)".into());
            }
            _ => {}
        }
        if causes.is_empty() {
            causes.push(
                "it moves in a way that HMD8 cannot store (`hmd8 preview --compare` shows it)"
                    .into(),
            );
        }
        causes
    }
}
