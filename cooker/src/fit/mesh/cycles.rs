//! Predicts a fitted mesh's cycles, and fits one to `--max-cycles`.

use super::FittedMesh;
use super::lods::BonePruner;
use crate::cooked::Cooked;
use crate::cycles::{VERTEX_WITH_FACES, Workload};
use crate::encode::lod_track_bones;
use crate::fit::prepared::Node;
use crate::fit::shape::{MeshLimits, Shape};
use crate::fit::{
    AnimKind, FEWEST_VERTICES, FitError, FitOptions, Hierarchy, PreparedScene, Warnings, Watcher,
    skeleton,
};
use crate::stream;

/// A mesh that takes this share of its cycles is not worth another try.
const FULL_ENOUGH: f32 = 0.96;
/// Once some mesh has fitted, so many are tried in all.
const TRIES: usize = 5;

impl FittedMesh {
    /// The predicted cycles of each level of detail, from the finest.
    pub fn cycles(&self, prepared: &PreparedScene, kind: AnimKind, plain: bool) -> Vec<usize> {
        let cooked = self.with_clips(prepared, kind, Vec::new());
        let finest = cooked
            .skeleton
            .as_ref()
            .map_or(0, |skeleton| skeleton.bones.len());
        let coarse = (cooked.lods.iter().enumerate())
            .map(|(index, lod)| (&lod.mesh, lod_track_bones(&cooked, index).into()));
        let scales = kind == AnimKind::Palette && !plain && self.has_scaling_bones(prepared);
        let cycles = |(mesh, track_bones): (&Cooked, usize)| {
            let work = faces_workload(mesh);
            if plain { work.plain() } else { work }
                .posed(track_bones, scales)
                .cycles()
        };
        [(&cooked, finest)]
            .into_iter()
            .chain(coarse)
            .map(cycles)
            .collect()
    }

    fn has_scaling_bones(&self, prepared: &PreparedScene) -> bool {
        self.skeleton
            .bones
            .iter()
            .any(|node| !prepared.rig.rigid[node.bone])
    }

    /// The kinds of storage that this mesh may yet be given.
    pub(super) fn possible_kinds(&self, options: &FitOptions) -> Vec<AnimKind> {
        match options.anim {
            Some(kind) => vec![kind],
            None if self.skeleton.joints.is_empty() => vec![AnimKind::Palette],
            None => vec![AnimKind::Tracks, AnimKind::Palette],
        }
    }

    /// The finest level, with as many vertices and bones as `--max-cycles` leaves room for.
    pub(super) fn fit_within_cycles(
        prepared: &PreparedScene,
        options: &FitOptions,
        hierarchy: Hierarchy,
        watch: Watcher,
    ) -> Result<Self, FitError> {
        let whole = Self::fit_finest(prepared, options, hierarchy, watch)?;
        let Some(most) = options.max_cycles.map(usize::from) else {
            return Ok(whole);
        };
        let cycles = |mesh: &Self| {
            let kinds = mesh.possible_kinds(options).into_iter();
            kinds
                .map(|kind| mesh.cycles(prepared, kind, options.plain)[0])
                .max()
                .unwrap_or(0)
        };
        let mut over = (whole.vertex_count(), cycles(&whole));
        if over.1 <= most {
            return Ok(whole);
        }
        let fewest = FEWEST_VERTICES.min(over.0);
        let mut under: Option<((usize, usize), Self)> = None;
        for attempt in 1.. {
            // Between the nearest tries on each side, or at first towards the cost of no mesh at all.
            let no_mesh = (
                0,
                Workload::of_stream([].into_iter()).cycles().min(over.1 - 1),
            );
            let below = under.as_ref().map_or(no_mesh, |(below, _)| *below);
            let each = (over.1 - below.1) as f32 / (over.0 - below.0) as f32;
            let each = if under.is_none() && attempt > 1 {
                each.min(VERTEX_WITH_FACES)
            } else {
                each
            };
            let excess = over.1 as f32 - most as f32 * (1.0 + FULL_ENOUGH) / 2.0;
            let vertices = over
                .0
                .saturating_sub((excess / each).ceil() as usize)
                .max(fewest);
            if under.is_some() && (attempt > TRIES || vertices <= below.0) {
                break;
            }
            let mesh = whole.refit(prepared, options, vertices, watch)?;
            let tried = (vertices, cycles(&mesh));
            if tried.1 <= most {
                under = Some((tried, mesh));
                if tried.1 as f32 >= most as f32 * FULL_ENOUGH || vertices == over.0 {
                    break;
                }
            } else if vertices == fewest {
                return Err(FitError::OverBudget(format!(
                    "the model cannot fit {most} cycles; --max-cycles {} would hold it at its coarsest, with {} \
                     bones; --max-bones, --no-hitboxes or --anim palette would need less",
                    tried.1,
                    mesh.skeleton.bones.len(),
                )));
            } else {
                over = tried;
            }
        }
        let (_, mesh) = under.expect("the search ends only when a mesh fits");
        Ok(mesh)
    }

    /// This mesh again with fewer vertices, and only the bones that are then worth their cycles.
    fn refit(
        &self,
        prepared: &PreparedScene,
        options: &FitOptions,
        vertices: usize,
        watch: Watcher,
    ) -> Result<Self, FitError> {
        let mut options = FitOptions {
            max_vertices: vertices.max(3),
            ..options.clone()
        };
        let unheard = &mut Warnings::default();
        let shape = Shape::fit(prepared, MeshLimits::of(&options), unheard)?;
        let mut pruner = BonePruner::new(
            prepared,
            &self.skeleton,
            &shape,
            self.skeleton.bones.clone(),
        );
        let pinned = skeleton::limits(prepared, &options, unheard)?.pinned;
        pruner.drop_what_vertices_would_beat(&pinned.into_iter().map(Node::bone).collect());
        options.skinned_nodes = Some(pruner.nodes());
        Self::fit_finest(prepared, &options, self.skeleton.hierarchy, watch)
    }
}

/// That of the default body, with bone palettes.
fn faces_workload(mesh: &Cooked) -> Workload {
    let shown = mesh.bodies.variants[0];
    let sections = stream::build(mesh).sections.into_iter();
    let sections = sections.filter(|section| shown >> section.part & 1 != 0);
    Workload::of_stream(sections.flat_map(|section| section.records))
}
