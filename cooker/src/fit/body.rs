//! Everything of a cooked model but its clips.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine3A, Quat, Vec3A};
use hmd8::format::chunks::Info;
use rayon::prelude::*;

use super::anim::Probes;
use super::bind::{Bound, bind};
use super::bvh::bounds;
use super::shape::{MeshLimits, Shape};
use super::skeleton::{self, Skeleton};
use super::subject::{Node, Subject, rigid_part};
use super::texture::{self, Mapping};
use super::{AnimKind, FitError, FitOptions, Progress, Warnings, Watcher, fixed};
use crate::cooked::{self, Cooked};

/// Posed coordinates stay within this many stored units, so that the GTE's sums cannot overflow.
const MOST_UNITS: f32 = 16_000.0;
/// Track translations are 16-bit quarters of a unit.
const MOST_TRACK_UNITS: f32 = 8_000.0;
const SAMPLE_POSES: usize = 24;

pub struct Body {
    /// With no clips and no track skeleton.
    cooked: Cooked,
    pub(super) skeleton: Skeleton,
    /// Each joint's translation in quarter units, where no clip says otherwise.
    pub(super) binds: Vec<[i16; 3]>,
    /// For each stored bone, the points by which its animation is judged.
    pub(super) probes: Vec<Probes>,
    pub units_per_inch: f32,
    pub is_simplified: bool,
    pub warnings: Warnings,
}

impl Body {
    pub fn fit(subject: &Subject, options: &FitOptions, watch: Watcher) -> Result<Self, FitError> {
        let mut warnings = Warnings::default();
        let bone_limits = skeleton::limits(subject, options, &mut warnings)?;
        watch(Progress::begin("fitting the mesh"));
        let triangles = options.max_triangles.map_or(usize::MAX, Into::into);
        let shape = Shape::fit(
            subject,
            MeshLimits {
                vertices: options.max_vertices,
                triangles,
            },
            &mut warnings,
        )?;
        watch(Progress::begin("binding and texturing"));
        let (bound, textured) = rayon::join(
            || bind(subject, &shape, &bone_limits),
            || texture::fit(subject, &shape, options),
        );
        let (sheet, mappings) = textured?;

        let used: BTreeSet<Node> = bound.iter().map(|bound| bound.node).collect();
        let skeleton = Skeleton::new(subject, used, &bone_limits.pinned, options);
        if options.max_bones.is_none() && skeleton.bones.len() == bone_limits.most {
            warnings.add(format!(
                "the model is reduced to {} bones, the most that it can have",
                bone_limits.most
            ));
        }
        let parts = Assembly {
            subject,
            shape: &shape,
            bound: &bound,
            skeleton: &skeleton,
            unit: 1.0,
        };
        let unit_shift = parts.unit_shift(options)?;
        let unit = f32::from(unit_shift).exp2();
        let parts = Assembly { unit, ..parts };

        let mut cooked = Cooked {
            unit_shift,
            bones: parts.bones(),
            vertices: Vec::new(),
            faces: Vec::new(),
            sheet,
            bodies: subject.parts.bodies.clone(),
            clips: Vec::new(),
            skeleton: None,
            hitboxes: parts.hitboxes(),
            attachments: parts.attachments(),
            morphs: vec![
                cooked::Morph {
                    offsets: Vec::new()
                };
                subject.morphs.len()
            ],
            sample_poses: (subject.poses.iter().take(SAMPLE_POSES))
                .map(|pose| {
                    skeleton
                        .bones
                        .iter()
                        .map(|&node| parts.place(node, &pose.bones))
                        .collect()
                })
                .collect(),
        };
        parts.add_mesh(&mappings, &mut cooked);
        Ok(Self {
            binds: parts.binds(),
            probes: Probes::of_bones(&cooked, subject.size * unit),
            cooked,
            skeleton,
            units_per_inch: unit,
            is_simplified: !shape.is_exact,
            warnings,
        })
    }

    pub fn vertex_count(&self) -> usize {
        self.cooked.vertices.len()
    }

    /// How far a morph moves any vertex, in stored units.
    pub(super) fn morph_reach(&self, morph: usize) -> f32 {
        let offsets = self.cooked.morphs[morph].offsets.iter();
        offsets
            .map(|&(_, offset)| fixed::vector(offset).length())
            .fold(0.0, f32::max)
    }

    /// The whole model, with clips that were fitted to this body as `kind`.
    pub fn with_clips(
        &self,
        subject: &Subject,
        kind: AnimKind,
        clips: Vec<cooked::Clip>,
    ) -> Cooked {
        Cooked {
            clips,
            skeleton: self.track_skeleton(subject, kind),
            ..self.cooked.clone()
        }
    }

    /// The least model that plays a clip as the whole one would.
    pub(super) fn bones_with_clip(
        &self,
        subject: &Subject,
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
            }],
            faces: Vec::new(),
            sheet: cooked::Sheet::default(),
            bodies: cooked::Bodies {
                variants: vec![1],
                groups: Vec::new(),
            },
            clips: vec![clip],
            skeleton: self.track_skeleton(subject, kind),
            hitboxes: Vec::new(),
            attachments: Vec::new(),
            morphs: Vec::new(),
            sample_poses: self.cooked.sample_poses[..1].to_vec(),
        }
    }

    fn track_skeleton(&self, subject: &Subject, kind: AnimKind) -> Option<cooked::Skeleton> {
        let Skeleton { joints, jaw, .. } = &self.skeleton;
        let bone = |(joint, &bind): (&skeleton::Joint, _)| cooked::TrackBone {
            parent: joint.parent.map(|parent| parent as u8),
            bind,
        };
        let jaw = jaw
            .and(subject.rig.jaw)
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

/// Writes the fitted pieces in stored units.
#[derive(Clone, Copy)]
struct Assembly<'a> {
    subject: &'a Subject,
    shape: &'a Shape,
    bound: &'a [Bound],
    skeleton: &'a Skeleton,
    /// Stored units to the inch.
    unit: f32,
}

impl Assembly<'_> {
    fn place(&self, node: Node, pose: &[Affine3A]) -> Affine3A {
        let mut place = self.subject.rig.place(node, pose);
        place.translation *= self.unit;
        place
    }

    fn bone_of(&self, vertex: usize) -> usize {
        self.skeleton
            .bones
            .binary_search(&self.bound[vertex].node)
            .unwrap_or_default()
    }

    /// The finest unit at which every frame of every clip is within the format's range.
    fn unit_shift(&self, options: &FitOptions) -> Result<i8, FitError> {
        let (subject, Skeleton { bones, joints, .. }) = (self.subject, self.skeleton);
        let mut radii = vec![0.0_f32; bones.len()];
        for (vertex, (bound, anchor)) in self.bound.iter().zip(&self.shape.anchors).enumerate() {
            let morphed: f32 = anchor
                .morphs
                .iter()
                .map(|(_, offset)| offset.length())
                .sum();
            let radius = &mut radii[self.bone_of(vertex)];
            *radius = radius.max(bound.local.length() + morphed);
        }
        for hitbox in &subject.scene.hitboxes {
            let (bone, min, max) = self.hitbox(hitbox);
            radii[bone] = radii[bone].max(min.abs().max(max.abs()).max_element());
        }
        for attachment in &subject.scene.attachments {
            let (bone, place) = self.attachment(attachment);
            radii[bone] = radii[bone].max(place.translation.length());
        }
        let frames = subject.scene.clips.par_iter().flat_map(|clip| {
            let last = (clip.frame_count - 1).max(1) as f32;
            (0..clip.frame_count)
                .into_par_iter()
                .map(move |frame| subject.rig.pose(clip, frame as f32 / last))
        });
        // In inches for each stored unit.
        let need = |pose: Vec<Affine3A>| {
            let origin = |node: Node| pose[node.bone].translation;
            let posed = bones
                .iter()
                .zip(&radii)
                .map(|(&node, radius)| (origin(node).abs().max_element() + radius) / MOST_UNITS);
            let local = joints.iter().map(|joint| match joint.parent {
                Some(parent) => origin(joint.node).distance(origin(joints[parent].node)),
                None => origin(joint.node).abs().max_element(),
            });
            let needs = posed.chain(local.map(|length| length / MOST_TRACK_UNITS));
            needs
                .map(|need| if need.is_nan() { f32::INFINITY } else { need })
                .fold(0.0, f32::max)
        };
        let shift = -frames.map(need).reduce(|| 0.0, f32::max).log2().ceil();
        let shifts = if options.plain {
            0..=4
        } else {
            Info::UNIT_SHIFTS
        };
        if shift < f32::from(*shifts.start()) {
            let scale = (shift - f32::from(*shifts.start())).exp2() * options.scale;
            return Err(FitError::Unfit(format!(
                "the model reaches too far from its origin to be stored; --scale {scale} would fit"
            )));
        }
        Ok((shift as i8).min(*shifts.end()))
    }

    fn bones(&self) -> Vec<cooked::Bone> {
        let name = |bone: usize| &self.subject.scene.bones[bone].name;
        let bone = |&node: &Node| cooked::Bone {
            name: match node.halfway_to {
                Some(other) => format!("{}~{}", name(node.bone), name(other)),
                None => name(node.bone).clone(),
            },
            parent: self
                .skeleton
                .parent(node, self.subject)
                .map(|parent| parent as u16),
        };
        self.skeleton.bones.iter().map(bone).collect()
    }

    /// The median over the typical poses, which most clips then need not repeat.
    fn binds(&self) -> Vec<[i16; 3]> {
        let joints = &self.skeleton.joints;
        let bind = |joint: &skeleton::Joint| {
            let local = |pose: &super::subject::TypicalPose| {
                let parent = joint
                    .parent
                    .map(|parent| self.place(joints[parent].node, &pose.bones));
                let origin = self.place(joint.node, &pose.bones).translation;
                let parent = parent.unwrap_or_default();
                fixed::units(parent.matrix3.transpose() * (origin - parent.translation) * 4.0)
            };
            let mut all: Vec<[i16; 3]> = self.subject.poses.iter().map(local).collect();
            let middle = all.len() / 2;
            [0, 1, 2].map(|axis| {
                all.select_nth_unstable_by_key(middle, |local| local[axis])
                    .1[axis]
            })
        };
        joints.iter().map(bind).collect()
    }

    /// The bone, and the box in inches.
    fn hitbox(&self, hitbox: &crate::scene::Hitbox) -> (usize, Vec3A, Vec3A) {
        let (bone, seat) = self.skeleton.seat(hitbox.bone, self.subject);
        let to_bone = seat * self.subject.rig.from_source(hitbox.bone);
        let corners = super::bvh::box_corners(hitbox.min.into(), hitbox.max.into());
        let (min, max) = bounds(corners.map(|corner| to_bone.transform_point3a(corner)));
        (bone, min, max)
    }

    fn hitboxes(&self) -> Vec<cooked::Hitbox> {
        let store = |hitbox: &crate::scene::Hitbox| {
            let (bone, min, max) = self.hitbox(hitbox);
            let [min, max] = [min, max].map(|corner| fixed::units(corner * self.unit));
            cooked::Hitbox {
                bone: bone as u16,
                group: hitbox.group,
                min,
                max,
            }
        };
        self.subject.scene.hitboxes.iter().map(store).collect()
    }

    /// The bone, and the frame in inches.
    fn attachment(&self, attachment: &crate::scene::Attachment) -> (usize, Affine3A) {
        let (bone, seat) = self.skeleton.seat(attachment.bone, self.subject);
        let place = seat * self.subject.rig.from_source(attachment.bone) * attachment.to_bone;
        (
            bone,
            Affine3A {
                matrix3: rigid_part(place.matrix3),
                ..place
            },
        )
    }

    fn attachments(&self) -> Vec<cooked::Attachment> {
        let store = |attachment: &crate::scene::Attachment| {
            let (bone, mut place) = self.attachment(attachment);
            place.translation *= self.unit;
            cooked::Attachment {
                name: attachment.name.clone(),
                bone: bone as u16,
                to_bone: fixed::transform(&place),
            }
        };
        self.subject.scene.attachments.iter().map(store).collect()
    }

    fn add_mesh(&self, mappings: &[Mapping], cooked: &mut Cooked) {
        let (subject, shape, rig) = (self.subject, self.shape, &self.subject.rig);
        let bind: Vec<_> = self
            .skeleton
            .bones
            .iter()
            .map(|&node| rig.place(node, &rig.bind).matrix3)
            .collect();
        let mut stored = HashMap::new();
        for ((face, mapping), normals) in
            shape.faces.iter().zip(mappings).zip(shape.normals(subject))
        {
            let layer = &subject.layers[face.layer];
            let corners = face.corners.map(|vertex| {
                *stored.entry((vertex, layer.part)).or_insert_with(|| {
                    let (index, bone) = (cooked.vertices.len() as u16, self.bone_of(vertex));
                    cooked.vertices.push(cooked::Vertex {
                        position: fixed::units(self.bound[vertex].local * self.unit),
                        bone: bone as u16,
                        part: layer.part,
                        mouth: rig.moves_with_jaw(self.bound[vertex].node.bone),
                    });
                    for &(morph, offset) in &shape.anchors[vertex].morphs {
                        let offset = fixed::units(bind[bone].inverse() * offset * self.unit);
                        cooked.morphs[morph]
                            .offsets
                            .extend((offset != [0; 3]).then_some((index, offset)));
                    }
                    index
                })
            });
            let normal = |corner: usize| {
                let local = bind[self.bone_of(face.corners[corner])].transpose() * normals[corner];
                glam::Vec3::from(local.normalize_or(Vec3A::Y))
            };
            let side = |order: [usize; 3], facing: f32| cooked::Face {
                corners: order.map(|corner| corners[corner]),
                slot: mapping.slot,
                uv: order.map(|corner| mapping.uv[corner]),
                normals: order.map(|corner| normal(corner) * facing),
            };
            // A stored face winds the other way from a fitted one.
            cooked.faces.push(side([0, 2, 1], 1.0));
            cooked
                .faces
                .extend(layer.two_sided.then(|| side([0, 1, 2], -1.0)));
        }
    }
}
