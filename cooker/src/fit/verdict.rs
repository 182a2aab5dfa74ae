//! Warns of a result that is visibly unlike its source: where, in which clip, why, and what helps.

use hmd8::Model;

use super::measure::{Sample, SurfaceError, posed_source, surface_error};
use super::picture::{Blemish, Flaw, PictureError, picture_error};
use super::prepared::{Node, Point};
use super::{Bvh, FitError, FitOptions, FittedMesh, PreparedScene, Warnings, source_counts};
use crate::cycles::Workload;

/// Errors that show on a model 100 pixels tall, where a percent is a pixel.
const VISIBLE_MAX: f32 = 5.0;
const VISIBLE_MEAN: f32 = 1.5;
/// The percentage of wrong pixels at which a model no longer looks like its source.
const VISIBLE_PICTURE: f32 = 20.0;
/// A gap of this many pixels on one bone, at 100 pixels tall, is a missing part. A hand has 40.
const VISIBLE_GAP: usize = 20;

/// A finished model.
pub struct Outcome<'a> {
    pub prepared: &'a PreparedScene,
    pub mesh: &'a FittedMesh,
    pub model: &'a Model<'a>,
    /// What compression cost each clip, in percent of the model's size.
    pub clip_errors: &'a [f32],
    /// Whether a pool chose the mesh's vertices. Its own warning then says why.
    pub is_pooled: bool,
}

/// A place on the source at which the result is wrong.
struct Fault<'a> {
    clip: usize,
    /// In percent of the model's size.
    distance: f32,
    point: Option<&'a Point>,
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
                let why = self.explain(error, worst, options);
                return Err(FitError::OverBudget(format!(
                    "--max-error {most} is exceeded: {why}"
                )));
            }
            None if error.max > VISIBLE_MAX || error.mean > VISIBLE_MEAN => {
                warnings.add(self.explain(error, worst, options));
            }
            _ => {}
        }
        Ok(error)
    }

    /// Measures the picture. A missing part or many wrong pixels are a warning, and more of those
    /// than `--max-picture-error` a failure.
    pub fn judge_picture(
        &self,
        options: &FitOptions,
        warnings: &mut Warnings,
    ) -> Result<Option<PictureError>, FitError> {
        let Some((error, blemishes)) = picture_error(self.prepared, self.model) else {
            if options.max_picture_error.is_some() {
                warnings
                    .add("--max-picture-error is not checked, since nothing opaque could be drawn");
            }
            return Ok(None);
        };
        let largest = |flaws: &[Flaw]| {
            let wanted = blemishes.iter().filter(|at| flaws.contains(&at.flaw));
            wanted.max_by_key(|blemish| blemish.pixels)
        };
        let explain = || {
            let worst = largest(&[Flaw::Lost, Flaw::Hole, Flaw::Colour]);
            let place = worst.map_or(String::new(), |at| format!(", most {}", self.place(at)));
            let fault = self.fault_at(worst);
            let mut causes = self.causes(&fault, options);
            if error.colour > error.wrong / 2.0 {
                causes.push(self.colour_cause());
            }
            // Pixels that are added can outnumber the source's.
            let share = error.wrong.min(100.0);
            format!(
                "{share:.0}% of the pixels are unlike the source's{place}, since {}",
                reasons(causes)
            )
        };
        match options.max_picture_error {
            Some(most) if error.wrong > most => {
                return Err(FitError::OverBudget(format!(
                    "--max-picture-error {most} is exceeded: {}",
                    explain()
                )));
            }
            None if error.wrong > VISIBLE_PICTURE => warnings.add(explain()),
            _ => {}
        }
        let gap = largest(&[Flaw::Lost, Flaw::Hole]).filter(|gap| gap.pixels >= VISIBLE_GAP);
        if let Some(gap) = gap {
            warnings.add(format!(
                "{} {} ({} pixels, at 100 pixels tall), since {}",
                if gap.flaw == Flaw::Lost {
                    "a part is missing or out of place"
                } else {
                    "there is a crack"
                },
                self.place(gap),
                gap.pixels,
                reasons(self.causes(&self.fault_at(Some(gap)), options)),
            ));
        }
        Ok(Some(error))
    }

    fn place(&self, blemish: &Blemish) -> String {
        let scene = &self.prepared.scene;
        let (bone, clip) = (
            &scene.bones[blemish.bone],
            &scene.clips[blemish.moment.clip],
        );
        format!("near bone {} in clip {}", bone.name, clip.name)
    }

    fn fault_at(&self, blemish: Option<&Blemish>) -> Fault<'_> {
        let gap = blemish.filter(|blemish| blemish.flaw != Flaw::Colour);
        Fault {
            clip: blemish.map_or(0, |blemish| blemish.moment.clip),
            // A picture forgives a pixel, and the default error of animation is one. A large gap
            // takes a longer move.
            distance: (gap.map_or(0, |gap| gap.pixels) as f32 / 4.0)
                .sqrt()
                .max(3.0),
            point: blemish.map(|blemish| &self.prepared.surface.points[blemish.point]),
        }
    }

    fn explain(&self, error: SurfaceError, worst: Sample, options: &FitOptions) -> String {
        let scene = &self.prepared.scene;
        let fault = Fault {
            clip: worst.moment.clip,
            distance: worst.distance,
            point: self.source_point(worst),
        };
        let near = fault.point.map_or(String::new(), |point| {
            format!(" near bone {}", scene.bones[point.skin[0].bone].name)
        });
        format!(
            "the surface is {:.1}% of the model's size from the source's on average, and {:.1}%{near} in clip {}, since {}",
            error.mean,
            error.max,
            scene.clips[fault.clip].name,
            reasons(self.causes(&fault, options)),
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

    fn causes(&self, fault: &Fault, options: &FitOptions) -> Vec<String> {
        let compression = self.clip_errors[fault.clip];
        if compression * 2.0 > fault.distance {
            let room = if self.is_pooled {
                "budget"
            } else {
                "--max-bytes"
            };
            return vec![format!(
                "compression moves that clip by {compression:.1}% (fewer --clips, a larger {room} or a smaller --anim-error help)"
            )];
        }
        let skin = fault.point.map_or(&[][..], |point| &point.skin);
        let is_stored = |bone| self.mesh.skeleton.bones.contains(&Node::bone(bone));
        let mut causes = Vec::from_iter(self.mesh_cause(options));
        match skin {
            [_, second, ..] if second.weight > 0.15 => causes.push(
                "the source blends bones there, while a stored vertex follows one (--clips can leave the clip out)".into(),
            ),
            [first, ..] if !is_stored(first.bone) && (causes.is_empty() || options.max_bones.is_some()) => {
                causes.push("that bone is not stored (--keep-bone or a larger --max-bones help)".into());
            }
            _ => {}
        }
        let unit = 100.0 / (self.prepared.size * self.mesh.units_per_inch);
        if unit * 4.0 > fault.distance {
            causes.push(format!(
                "the model travels so far that a stored unit is {unit:.1}% of it (--root-motion or fewer --clips help)"
            ));
        }
        causes
    }

    /// Names the budget that took the vertices, if any were taken.
    fn mesh_cause(&self, options: &FitOptions) -> Option<String> {
        let kept = self.mesh.vertex_count();
        let all = source_counts(self.prepared).vertices;
        let triangles = self.model.triangle_count();
        // The last step of simplifying can drop a tetrahedron.
        let is_full = |used: usize, most: usize| (used + 4) * 10 >= most * 9;
        let help = if (options.max_triangles).is_some_and(|most| is_full(triangles, most.get())) {
            "a larger --max-triangles"
        } else if is_full(kept, options.max_vertices.min(all)) {
            "a larger --max-vertices"
        } else if (options.max_cycles)
            .is_some_and(|most| is_full(Workload::of(self.model).cycles(), most.get()))
        {
            "a larger --max-cycles"
        } else if self.is_pooled {
            "min-vertices"
        } else {
            "fewer --clips, a larger --max-bytes"
        };
        let groups = &self.prepared.scene.body_groups;
        let has_bodies = groups.iter().any(|group| group.options.len() > 1);
        let bodies = if has_bodies { "--bodies default, " } else { "" };
        (kept < all).then(|| {
            format!(
                "the mesh keeps {kept} of {all} vertices ({bodies}{help} or --drop-meshes help)"
            )
        })
    }

    fn colour_cause(&self) -> String {
        let skins = match self.prepared.scene.skins.len() {
            1 => "",
            _ => "fewer --skins or ",
        };
        format!(
            "fine patterns need more texels ({skins}a larger --max-vram help), or a surface shows through one just above it, as the console has no depth buffer"
        )
    }
}

fn reasons(causes: Vec<String>) -> String {
    if causes.is_empty() {
        return "it moves or overlaps itself in a way that the console cannot draw (`hmd8 preview --compare` shows it)".into();
    }
    causes.join(", and ")
}
