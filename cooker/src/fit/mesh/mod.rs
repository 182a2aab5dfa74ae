//! Fits everything of a model but its clips: the mesh, its bones and its textures.

mod assembly;
mod cycles;
mod extras;
mod grids;
mod lods;
mod shared;

use std::collections::BTreeSet;

use glam::Quat;

pub use self::shared::{SharedRig, Sharer};

use self::assembly::Assembly;
use super::bind::bind;
use super::hierarchy::Hierarchy;
use super::prepared::{Node, PreparedScene};
use super::probes::Probes;
use super::shape::{MeshLimits, Shape};
use super::skeleton::{self, Skeleton};
use super::{AnimKind, FitError, FitOptions, Progress, Warnings, Watcher, fixed, texture};
use crate::cooked::{self, Cooked};

const SAMPLE_POSES: usize = 24;

pub struct FittedMesh {
    /// With no clips and no track skeleton.
    cooked: Cooked,
    pub(super) skeleton: Skeleton,
    /// Each joint's translation in quarter units, where no clip says otherwise.
    pub(super) binds: Vec<[i16; 3]>,
    /// With shared clips, the coarsest level of detail of any of the models that needs each joint.
    shared_order: Option<Vec<u8>>,
    /// For each stored bone, the points by which its animation is judged.
    pub(super) probes: Vec<Probes>,
    pub units_per_inch: f32,
    pub warnings: Warnings,
}

impl FittedMesh {
    /// With no coarser levels of detail.
    fn fit_finest(
        prepared: &PreparedScene,
        options: &FitOptions,
        hierarchy: Hierarchy,
        watch: Watcher,
    ) -> Result<Self, FitError> {
        let mut warnings = Warnings::default();
        let bone_limits = skeleton::limits(prepared, options, &mut warnings)?;
        watch(Progress::begin("fitting the mesh"));
        let mut shape = Shape::fit(prepared, MeshLimits::of(options), &mut warnings)?;
        if shape.pieces.is_some() {
            shape = texture::cut_at_repeats(prepared, options).unwrap_or(shape);
        }
        watch(Progress::begin("binding and texturing"));
        let (bound, textured) = rayon::join(
            || bind(prepared, &shape, &bone_limits),
            || texture::fit(prepared, &shape, options, &mut warnings),
        );
        let (sheet, mappings) = textured?;

        let used: BTreeSet<Node> = bound.iter().map(|bound| bound.node).collect();
        let skeleton = Skeleton::new(prepared, used, &bone_limits.pinned, (options, hierarchy));
        if options.max_bones.is_none() && skeleton.bones.len() == bone_limits.most {
            warnings.add(format!(
                "the model is reduced to {} bones, the most that it can have",
                bone_limits.most
            ));
        }
        let parts = Assembly {
            prepared,
            shape: &shape,
            bound: &bound,
            skeleton: &skeleton,
            unit: 1.0,
        };
        let shared = options.shared_rig.as_ref();
        let unit_shift =
            shared.map_or_else(|| parts.unit_shift(options), |rig| Ok(rig.unit_shift))?;
        let unit = f32::from(unit_shift).exp2();
        let parts = Assembly { unit, ..parts };

        let mut cooked = Cooked {
            unit_shift,
            bones: parts.bones(),
            vertices: Vec::new(),
            faces: Vec::new(),
            shading: cooked::Shading::default(),
            sheet,
            bodies: prepared.parts.bodies.clone(),
            clips: Vec::new(),
            skeleton: None,
            hitboxes: parts.hitboxes(),
            attachments: parts.attachments(),
            morphs: vec![
                cooked::Morph {
                    offsets: Vec::new()
                };
                prepared.morphs.len()
            ],
            extras: parts.extras(&mut warnings),
            sample_poses: (prepared.poses.iter().take(SAMPLE_POSES))
                .map(|pose| {
                    skeleton
                        .bones
                        .iter()
                        .map(|&node| parts.place(node, &pose.bones))
                        .collect()
                })
                .collect(),
            lods: Vec::new(),
            sharing: options.shared_rig.as_ref().map(SharedRig::sharing),
        };
        parts.add_mesh(&mappings, &mut cooked);
        extras::trim_flexes(&mut cooked, prepared, &mut warnings);
        cooked.shading = super::shading(&cooked);
        // The far end of a beam is judged by its direction.
        let has_strays = prepared.surface.facets.iter().any(|facet| facet.is_stray);
        let reach = if has_strays {
            prepared.size * 2.0
        } else {
            f32::INFINITY
        };
        Ok(Self {
            binds: shared.map_or_else(|| parts.binds(), |rig| rig.binds.clone()),
            shared_order: shared.map(|rig| rig.coarsest.clone()),
            probes: Probes::of_bones(&cooked, prepared.size * unit, reach * unit),
            cooked,
            skeleton,
            units_per_inch: unit,
            warnings,
        })
    }

    pub fn vertex_count(&self) -> usize {
        self.cooked.vertices.len()
    }

    /// What the morphs' offsets take. They grow with the vertices, not with the clips.
    pub(super) fn morph_bytes(&self) -> usize {
        let offsets: usize = self
            .cooked
            .morphs
            .iter()
            .map(|morph| morph.offsets.len())
            .sum();
        offsets * size_of::<hmd8::format::chunks::MorphOffset>()
    }

    /// How far a morph moves any vertex, in stored units.
    pub(super) fn morph_reach(&self, morph: usize) -> f32 {
        let offsets = self.cooked.morphs[morph].offsets.iter();
        offsets
            .map(|&(_, offset)| fixed::vector(offset).length())
            .fold(0.0, f32::max)
    }

    /// The whole model, with clips that were fitted to this mesh as `kind`.
    pub fn with_clips(
        &self,
        prepared: &PreparedScene,
        kind: AnimKind,
        clips: Vec<cooked::Clip>,
    ) -> Cooked {
        let mut cooked = Cooked {
            clips,
            skeleton: self.track_skeleton(prepared, kind),
            ..self.cooked.clone()
        };
        lods::order_track_bones(&mut cooked, self.shared_order.as_deref());
        cooked
    }

    /// The skeleton and one clip, with no mesh: enough to play that clip through the runtime.
    pub(super) fn bones_with_clip(
        &self,
        prepared: &PreparedScene,
        kind: AnimKind,
        clip: cooked::Clip,
    ) -> Cooked {
        Cooked {
            unit_shift: self.cooked.unit_shift,
            bones: self.cooked.bones.clone(),
            vertices: vec![cooked::Vertex {
                position: [0; 3],
                bone: 0,
                part: 0,
                mouth: false,
                colour: None,
            }],
            faces: Vec::new(),
            shading: cooked::Shading {
                polygons: Vec::new(),
                vertex_normals: vec![[0; 3]],
            },
            sheet: cooked::Sheet::default(),
            bodies: cooked::Bodies {
                variants: vec![1],
                groups: Vec::new(),
            },
            clips: vec![clip],
            skeleton: self.track_skeleton(prepared, kind),
            hitboxes: Vec::new(),
            attachments: Vec::new(),
            morphs: Vec::new(),
            extras: cooked::Extras::default(),
            sample_poses: self.cooked.sample_poses[..1].to_vec(),
            lods: Vec::new(),
            sharing: self.cooked.sharing.clone(),
        }
    }

    fn track_skeleton(&self, prepared: &PreparedScene, kind: AnimKind) -> Option<cooked::Skeleton> {
        let Skeleton { joints, jaw, .. } = &self.skeleton;
        let bone = |(joint, &bind): (&skeleton::Joint, _)| cooked::TrackBone {
            parent: joint.parent.map(|parent| parent as u8),
            bind,
        };
        let jaw = jaw
            .and(prepared.rig.jaw)
            .and_then(|(jaw, open): (usize, Quat)| {
                let bone = joints
                    .iter()
                    .position(|joint| joint.node == Node::bone(jaw))?
                    as u8;
                let open = if open.w < 0.0 { -open } else { open };
                Some(hmd8::Jaw {
                    bone,
                    post: true,
                    open: open.to_array().map(|c| (c * 4096.0).round() as i16),
                })
            });
        (kind == AnimKind::Tracks).then(|| cooked::Skeleton {
            bones: joints.iter().zip(&self.binds).map(bone).collect(),
            map: (0..=u8::MAX)
                .zip(joints)
                .filter_map(|(index, joint)| joint.bone.map(|_| index))
                .collect(),
            jaw,
        })
    }
}
