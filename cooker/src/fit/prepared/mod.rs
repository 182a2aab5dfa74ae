//! Prepares a scene for fitting: keeps what was asked for, converts it to HMD8's axes and to inches,
//! and welds its vertices. Nothing here depends on a budget.

mod bind_pose;
mod hiding;
mod morphs;
mod parts;
mod poses;
mod rig;
mod select;
mod strays;
mod surface;
mod view_model;

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

pub use parts::Parts;
pub use poses::TypicalPose;
pub use rig::{Node, Pose, Rig, rigid_part};
pub use select::{REST_CLIP, chosen_bodies, select_alternatives};
#[cfg(test)]
pub use surface::SkinWeight;
pub use surface::{Facet, Layer, Point, RenderState, Surface};

use super::bvh::bounds;
use super::{FitError, FitOptions, Warnings};
use crate::scene::Scene;

/// In inches: as far as the runtime's camera sees unless it is told otherwise.
const LARGEST_LIKELY: f32 = 1024.0;
/// In inches: about where the format's coarsest unit ends.
const FURTHEST: f32 = 1e8;

/// At one point. Simplifying takes the square of their number in time.
const MOST_FACETS_MEETING: usize = 4096;

/// A model that can be fitted to any number of budgets.
pub struct PreparedScene {
    /// It has at least one clip, and its loops are closed.
    pub scene: Scene,
    pub rig: Rig,
    pub parts: Parts,
    /// For each bone, the head that it is part of.
    pub heads: Vec<Option<usize>>,
    /// What the result is measured against.
    pub surface: Surface,
    /// The coarser authored levels of detail.
    pub lods: Vec<Surface>,
    pub layers: Vec<Layer>,
    /// The meshes' morphs that each of [`Point::morphs`] stands for. The scene's flexes come first.
    pub morphs: Vec<Vec<morphs::MeshMorph>>,
    /// The first is the first clip's first frame.
    pub poses: Vec<TypicalPose>,
    /// The longest side of the default body's box in the bind pose, in inches, without strays.
    pub size: f32,
    /// The greatest `unit_shift` to use, which the pieces of a split model must agree on.
    pub finest_unit: i8,
}

impl PreparedScene {
    pub fn new(
        mut scene: Scene,
        options: &FitOptions,
        warnings: &mut Warnings,
    ) -> Result<Self, FitError> {
        select::select(&mut scene, options, warnings)?;
        // A plain file has no visibility keys, so there the bones must go on scaling.
        if !options.plain {
            hiding::scales_to_visibility(&mut scene);
        }
        let rig = Rig::new(&scene, options)?;
        let parts = Parts::new(&scene, options, warnings);
        let morphs = morphs::stored(&scene, options.plain, warnings);

        let mut layers = Vec::new();
        let mut weld = |lod| Surface::weld(&scene, lod, (&rig, &parts, &morphs), &mut layers);
        let mut surface = weld(0);
        let coarsest = scene.meshes.iter().map(|mesh| mesh.lod).max().unwrap_or(0);
        let lods = (1..=coarsest)
            .map(weld)
            .filter(|lod| !lod.facets.is_empty())
            .collect();
        if surface.facets.is_empty() {
            return Err(FitError::Unfit(
                "there is no triangle with any area to draw".into(),
            ));
        }

        surface.mark_strays(&layers, parts.bodies.variants[0]);
        let size_of = |parts: u32| {
            let shown = surface
                .facets
                .iter()
                .filter(|facet| layers[facet.layer].is_in(parts) && !facet.is_stray);
            let (min, max) = bounds(shown.flat_map(|facet| surface.corners(facet)));
            Some((max - min).max_element()).filter(|size| (1e-4..FURTHEST).contains(size))
        };
        let size = size_of(parts.bodies.variants[0]).or_else(|| size_of(u32::MAX));
        let size = size.ok_or_else(|| {
            FitError::Unfit("the model is too small or too large to store; use --scale".into())
        })?;

        if size > LARGEST_LIKELY {
            warnings.add(format!(
                "the model is {:.0} m across; if that is a mistake, --scale changes it",
                size * 0.0254
            ));
        }
        select::close_loops(&mut scene, &rig, size, warnings);
        let poses = poses::typical(&scene, &rig);
        let mut prepared = Self {
            heads: heads(&scene, &rig),
            scene,
            rig,
            parts,
            surface,
            lods,
            layers,
            morphs,
            poses,
            size,
            finest_unit: i8::MAX,
        };
        prepared.check_crowding()?;
        prepared.check_range()?;
        if let Some(degrees) = options.view_model {
            prepared.drop_unseen(degrees, warnings)?;
        }
        Ok(prepared)
    }

    fn check_crowding(&self) -> Result<(), FitError> {
        for surface in self.lods.iter().chain([&self.surface]) {
            let mut meeting = vec![0; surface.points.len()];
            let corners = surface.facets.iter().flat_map(|facet| facet.points);
            corners.for_each(|point| meeting[point] += 1);
            if let Some(count) = meeting.into_iter().find(|&n| n > MOST_FACETS_MEETING) {
                return Err(FitError::Unfit(format!(
                    "{count} triangles meet at one vertex, where the limit is {MOST_FACETS_MEETING}"
                )));
            }
        }
        Ok(())
    }

    /// Refuses numbers so large that the fitting's floats would overflow.
    fn check_range(&self) -> Result<(), FitError> {
        let is_near = |vector: Vec3A| vector.abs().cmplt(Vec3A::splat(FURTHEST)).all();
        let are_near = |pose: &Pose| {
            let columns =
                |bone: &Affine3A| [bone.x_axis, bone.y_axis, bone.z_axis, bone.translation];
            pose.iter().flat_map(columns).all(is_near)
        };
        let is_sound = |point: &Point| {
            let offsets = point.morphs.iter().map(|&(_, offset)| offset);
            point
                .skin
                .iter()
                .map(|pull| pull.local)
                .chain(offsets)
                .chain([point.position])
                .all(is_near)
        };
        let surfaces = || self.lods.iter().chain([&self.surface]);
        let mut uvs = surfaces()
            .flat_map(|surface| &surface.facets)
            .flat_map(|facet| facet.uv);
        let fault = if !surfaces().flat_map(|surface| &surface.points).all(is_sound) {
            "a vertex"
        } else if !uvs.all(|uv| is_near(uv.extend(0.0).into())) {
            "a UV"
        } else if !(are_near(&self.rig.bind) && self.every_frame().all(|pose| are_near(&pose))) {
            "a bone"
        } else {
            return Ok(());
        };
        Err(FitError::Unfit(format!(
            "{fault} is over {FURTHEST:e} from the origin, which cannot be stored"
        )))
    }

    /// The pose at each frame of each clip.
    pub fn every_frame(&self) -> impl ParallelIterator<Item = Pose> {
        self.scene.clips.par_iter().flat_map(move |clip| {
            let last = (clip.frame_count - 1).max(1) as f32;
            let frames = (0..clip.frame_count).into_par_iter();
            frames.map(move |frame| self.rig.pose(clip, frame as f32 / last))
        })
    }

    /// Source coordinates to stored units.
    pub fn source_to_model(&self, units_per_inch: f32) -> Affine3A {
        Affine3A::from_mat3((self.rig.to_model * units_per_inch).into())
    }

    /// The weight of each of [`Self::morphs`] at a phase from 0 to 1.
    pub fn morph_weights(&self, clip: usize, phase: f32) -> Vec<f32> {
        let clip = &self.scene.clips[clip];
        let frame = phase * (clip.frame_count - 1) as f32;
        let weight = |members: &Vec<morphs::MeshMorph>| {
            let &(mesh, morph) = members.first()?;
            let track = clip.meshes.iter().find(|track| track.mesh == mesh)?;
            let weights = track.morph_weights.get(morph)?;
            let [a, b] = [0, 1].map(|step| weights.frame(frame as usize + step));
            Some(a + (b - a) * frame.fract())
        };
        self.morphs
            .iter()
            .map(|morph| weight(morph).unwrap_or(0.0))
            .collect()
    }
}

/// For each bone, the topmost in its lineage that is named as a head.
fn heads(scene: &Scene, rig: &Rig) -> Vec<Option<usize>> {
    let is_head = |&bone: &usize| {
        let name = scene.bones[bone].name.to_lowercase();
        name.split(|letter: char| !letter.is_alphabetic())
            .any(|word| word.ends_with("head"))
    };
    (0..scene.bones.len())
        .map(|bone| rig.lineage(bone).filter(is_head).last())
        .collect()
}
