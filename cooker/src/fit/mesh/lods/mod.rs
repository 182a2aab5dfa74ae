//! Fits the coarser levels of detail, each from the source and onto the finest level's bones.

mod bones;
mod sheet;
mod target;
mod textures;

use std::collections::BTreeSet;

pub(super) use bones::{BonePruner, coarsest_levels, order_track_bones};

use self::target::CycleTarget;
use super::FittedMesh;
use super::assembly::Assembly;
use crate::cooked::{self, Cooked};
use crate::fit::bind::{BoneLimits, Bound, bind};
use crate::fit::mesh_error::level_error;
use crate::fit::options::COARSE_VRAM_SHARE;
use crate::fit::picture::hole_width;
use crate::fit::prepared::Node;
use crate::fit::shape::{MeshLimits, Shape};
use crate::fit::texture::Mapping;
use crate::fit::{
    FEWEST_VERTICES, FitError, FitOptions, Hierarchy, PreparedScene, Progress, Watcher, shading,
    skeleton,
};

/// The second and third levels' shares of the finest's vertices. Together they add under half to a mesh.
const SHARES: [f32; 2] = [0.3, 0.12];
/// With more levels, each has one share of the one before: the least of these that does not run out
/// of vertices.
const STEPS: [f32; 2] = [0.35, 0.7];
/// A level with fewer vertices than a box would never be chosen.
const FEWEST_COARSE_VERTICES: usize = 8;

/// A coarse level before it has textures.
struct Level {
    shape: Shape,
    bound: Vec<Bound>,
    /// The nodes that it poses.
    nodes: BTreeSet<Node>,
}

impl FittedMesh {
    /// Fits every level of detail that the options ask for.
    pub fn fit(
        prepared: &PreparedScene,
        options: &FitOptions,
        hierarchy: Hierarchy,
        watch: Watcher,
    ) -> Result<Self, FitError> {
        if options.lod_count == 1 {
            return Self::fit_within_cycles(prepared, options, hierarchy, watch);
        }
        let vram = options.vram_budget(prepared.scene.skins.len());
        let finest_within = |vram: usize| {
            let options = FitOptions {
                max_vram: Some(vram),
                ..options.clone()
            };
            Self::fit_within_cycles(prepared, &options, hierarchy, watch)
        };
        // If the finest needs all the VRAM, the others can still use its textures.
        let mut mesh = finest_within(vram - vram / (COARSE_VRAM_SHARE + 1))
            .or_else(|_| finest_within(vram))?;
        watch(Progress::begin("fitting levels of detail"));
        let levels = mesh.coarse_levels(prepared, options)?;
        if levels.len() + 1 < options.lod_count {
            mesh.warnings.add(format!(
                "a mesh of {} vertices has room for {} of the {} levels of detail",
                mesh.vertex_count(),
                levels.len() + 1,
                options.lod_count
            ));
        }
        mesh.add_levels(prepared, options, &levels, vram);
        Ok(mesh)
    }

    fn coarse_levels(
        &self,
        prepared: &PreparedScene,
        options: &FitOptions,
    ) -> Result<Vec<Level>, FitError> {
        // A game asks for these in every frame, so the levels keep them if they can.
        let stored = |bone| self.skeleton.bones[self.skeleton.carrier(bone, prepared).0];
        let kept: BTreeSet<Node> = skeleton::kept_bones(prepared, options)?
            .into_iter()
            .map(stored)
            .collect();
        let attached = prepared
            .scene
            .attachments
            .iter()
            .map(|point| stored(point.bone));
        let asked_for: BTreeSet<Node> = attached.chain(kept.iter().copied()).collect();

        let (vertices, triangles) = (self.vertex_count() as f32, self.cooked.faces.len() as f32);
        let to_fewest =
            (FEWEST_VERTICES as f32 / vertices).powf(1.0 / (options.lod_count - 1) as f32);
        let step = to_fewest.clamp(STEPS[0], STEPS[1]);
        let mut levels: Vec<Level> = Vec::new();
        let mut finer_vertices = self.vertex_count();
        for level in 1..options.lod_count {
            let share = match options.lod_count {
                ..=3 => SHARES[level - 1],
                _ => step.powi(level as i32),
            };
            let limits = MeshLimits {
                vertices: ((vertices * share) as usize).max(FEWEST_COARSE_VERTICES),
                triangles: ((triangles * share) as usize).max(2 * FEWEST_COARSE_VERTICES),
            };
            let shape =
                (limits.vertices < finer_vertices).then(|| Shape::fit_coarse(prepared, limits));
            let Some(mut shape) = shape.flatten() else {
                break;
            };
            finer_vertices = MeshLimits::used_by(&shape.faces, prepared).vertices;
            let bones = self.skeleton.bones.clone();
            let finer_nodes = levels
                .last()
                .map(|finer| Vec::from_iter(finer.nodes.clone()));
            let mut pruner = BonePruner::new(
                prepared,
                &self.skeleton,
                &shape,
                finer_nodes.unwrap_or(bones),
            );
            pruner.drop_what_vertices_would_beat(&asked_for);
            if level == 2 && options.lod_count == 3 {
                let target = CycleTarget::new(self, prepared, options);
                if let Some(cheaper) = target.meet(&shape, &pruner, &kept) {
                    (shape, pruner) = cheaper;
                }
            }
            let left = pruner.nodes();
            let limits = BoneLimits {
                most: usize::MAX,
                pinned: BTreeSet::new(),
                helpers: true,
                only: Some(left.clone()),
            };
            let bound = bind(prepared, &shape, &limits);
            let used = bound.iter().map(|bound| bound.node);
            levels.push(Level {
                nodes: used.chain(asked_for.intersection(&left).copied()).collect(),
                shape,
                bound,
            });
        }
        Ok(levels)
    }

    /// Textures the levels within `vram` for the whole model, and measures them.
    fn add_levels(
        &mut self,
        prepared: &PreparedScene,
        options: &FitOptions,
        levels: &[Level],
        vram: usize,
    ) {
        let shapes: Vec<&Shape> = levels.iter().map(|level| &level.shape).collect();
        let mut baked = textures::bake(prepared, options, &shapes, &mut self.cooked.sheet, vram);
        let mut error = 0.0_f32;
        for (level, baked) in levels.iter().zip(&mut baked) {
            let mut mesh = match baked.take() {
                Some(baked) => self.assemble(prepared, level, &baked.mappings, baked.skins),
                None => {
                    let unmapped = vec![Mapping::default(); level.shape.faces.len()];
                    let skins = self.cooked.sheet.skins.clone();
                    let mut mesh = self.assemble(prepared, level, &unmapped, skins);
                    textures::borrow(&self.cooked, &mut mesh);
                    mesh
                }
            };
            mesh.shading = shading(&mesh);
            let distance = level_error(prepared, self, &mesh);
            let percent = distance.max(hole_width(prepared, &level.shape));
            error = error.max(percent * prepared.size / 100.0);
            let stored = |node| self.skeleton.bones.binary_search(node).ok();
            let bones = level.nodes.iter().filter_map(stored);
            self.cooked.lods.push(cooked::Lod {
                bones: bones.map(|bone| bone as u16).collect(),
                mesh,
                error,
            });
        }
    }

    /// A level's vertices, faces and morphs in stored units.
    fn assemble(
        &self,
        prepared: &PreparedScene,
        level: &Level,
        mappings: &[Mapping],
        skins: Vec<Vec<u16>>,
    ) -> Cooked {
        let mut mesh = Cooked {
            vertices: Vec::new(),
            faces: Vec::new(),
            sheet: cooked::Sheet {
                skins,
                ..Default::default()
            },
            lods: Vec::new(),
            ..self.cooked.clone()
        };
        (mesh.morphs.iter_mut()).for_each(|morph| morph.offsets.clear());
        let assembly = Assembly {
            prepared,
            shape: &level.shape,
            bound: &level.bound,
            skeleton: &self.skeleton,
            unit: self.units_per_inch,
        };
        assembly.add_mesh(mappings, &mut mesh);
        mesh
    }
}
