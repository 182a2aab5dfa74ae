//! Converts the fitted mesh, bones, hitboxes and attachments from inches to the format's integers.

use std::collections::HashMap;

use glam::{Affine3A, Vec3A};
use hmd8::format::chunks::Info;
use rayon::prelude::*;

use crate::cooked::{self, Cooked};
use crate::fit::bind::Bound;
use crate::fit::bvh::{bounds, box_corners};
use crate::fit::prepared::{Node, PreparedScene, TypicalPose, rigid_part};
use crate::fit::shape::Shape;
use crate::fit::skeleton::{Joint, Skeleton};
use crate::fit::texture::Mapping;
use crate::fit::{FitError, FitOptions, fixed};
use crate::scene;

/// Posed coordinates stay within this many stored units, so that the GTE's sums cannot overflow.
const MOST_UNITS: f32 = 16_000.0;
/// Track translations are 16-bit quarters of a unit.
const MOST_TRACK_UNITS: f32 = 8_000.0;
/// A quarter of a pixel on a model that fills the screen's 240 lines, in percent of its size.
const UNSEEN_UNIT_PERCENT: f32 = 100.0 / (4.0 * 240.0);

#[derive(Clone, Copy)]
pub struct Assembly<'a> {
    pub prepared: &'a PreparedScene,
    pub shape: &'a Shape,
    pub bound: &'a [Bound],
    pub skeleton: &'a Skeleton,
    /// Stored units to the inch.
    pub unit: f32,
}

impl Assembly<'_> {
    pub fn place(&self, node: Node, pose: &[Affine3A]) -> Affine3A {
        let mut place = self.prepared.rig.place(node, pose);
        place.translation *= self.unit;
        place
    }

    fn bone_of(&self, vertex: usize) -> usize {
        self.skeleton
            .bones
            .binary_search(&self.bound[vertex].node)
            .unwrap_or_default()
    }

    /// Chooses the stored unit: the finest that keeps every frame of every clip within the format's
    /// range, or the finest that the original header can state if the difference would not show.
    pub fn unit_shift(&self, options: &FitOptions) -> Result<i8, FitError> {
        let (prepared, Skeleton { bones, joints, .. }) = (self.prepared, self.skeleton);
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
        for hitbox in &prepared.scene.hitboxes {
            let (bone, min, max) = self.hitbox(hitbox);
            radii[bone] = radii[bone].max(min.abs().max(max.abs()).max_element());
        }
        for attachment in &prepared.scene.attachments {
            let (bone, place) = self.attachment(attachment);
            radii[bone] = radii[bone].max(place.translation.length());
        }
        // In inches for each stored unit.
        let need = |pose: Vec<Affine3A>| {
            let origin = |node: Node| prepared.rig.place(node, &pose).translation;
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
        let shift = -prepared
            .every_frame()
            .map(need)
            .reduce(|| 0.0, f32::max)
            .log2()
            .ceil();
        let shifts = if options.plain {
            cooked::HEADER_UNIT_SHIFTS
        } else {
            Info::UNIT_SHIFTS
        };
        if shift < f32::from(*shifts.start()) {
            let scale = (shift - f32::from(*shifts.start())).exp2() * options.scale;
            return Err(FitError::Unfit(format!(
                "the model reaches too far from its origin to be stored; --scale {scale} would fit"
            )));
        }
        let header_shift = *cooked::HEADER_UNIT_SHIFTS.end();
        let header_unit_percent = 100.0 / (prepared.size * f32::from(header_shift).exp2());
        // A given error is a promise, of which rounding must take as little as it can. A face with
        // flexes will be seen close up.
        let needs_precision = header_unit_percent > UNSEEN_UNIT_PERCENT
            || options.anim_error.is_some()
            || !prepared.scene.extras.flexes.is_empty();
        let finest = if needs_precision {
            *shifts.end()
        } else {
            header_shift
        };
        Ok((shift as i8).min(finest).min(prepared.finest_unit))
    }

    pub fn bones(&self) -> Vec<cooked::Bone> {
        let name = |bone: usize| &self.prepared.scene.bones[bone].name;
        let bone = |&node: &Node| cooked::Bone {
            name: match node.halfway_to {
                Some(other) => format!("{}~{}", name(node.bone), name(other)),
                None => name(node.bone).clone(),
            },
            parent: self
                .skeleton
                .parent(node, self.prepared)
                .map(|parent| parent as u16),
        };
        self.skeleton.bones.iter().map(bone).collect()
    }

    /// The median over the typical poses, which most clips then need not repeat.
    pub fn binds(&self) -> Vec<[i16; 3]> {
        let joints = &self.skeleton.joints;
        let bind = |joint: &Joint| {
            let local = |pose: &TypicalPose| {
                let parent = joint
                    .parent
                    .map(|parent| self.place(joints[parent].node, &pose.bones));
                let origin = self.place(joint.node, &pose.bones).translation;
                let parent = parent.unwrap_or_default();
                fixed::units(parent.matrix3.transpose() * (origin - parent.translation) * 4.0)
            };
            let mut all: Vec<[i16; 3]> = self.prepared.poses.iter().map(local).collect();
            let middle = all.len() / 2;
            [0, 1, 2].map(|axis| {
                all.select_nth_unstable_by_key(middle, |local| local[axis])
                    .1[axis]
            })
        };
        joints.iter().map(bind).collect()
    }

    /// The bone, and the box in inches.
    fn hitbox(&self, hitbox: &scene::Hitbox) -> (usize, Vec3A, Vec3A) {
        let (bone, carrier) = self.skeleton.carrier(hitbox.bone, self.prepared);
        let to_bone = carrier * self.prepared.rig.source_to_bone(hitbox.bone);
        let corners = box_corners(hitbox.min.into(), hitbox.max.into());
        let (min, max) = bounds(corners.map(|corner| to_bone.transform_point3a(corner)));
        (bone, min, max)
    }

    pub fn hitboxes(&self) -> Vec<cooked::Hitbox> {
        let store = |hitbox: &scene::Hitbox| {
            let (bone, min, max) = self.hitbox(hitbox);
            let [min, max] = [min, max].map(|corner| fixed::units(corner * self.unit));
            cooked::Hitbox {
                bone: bone as u16,
                group: hitbox.group,
                min,
                max,
            }
        };
        self.prepared.scene.hitboxes.iter().map(store).collect()
    }

    /// The bone, and the frame in inches.
    fn attachment(&self, attachment: &scene::Attachment) -> (usize, Affine3A) {
        let (bone, carrier) = self.skeleton.carrier(attachment.bone, self.prepared);
        let place =
            carrier * self.prepared.rig.source_to_bone(attachment.bone) * attachment.to_bone;
        (
            bone,
            Affine3A {
                matrix3: rigid_part(place.matrix3 * self.prepared.rig.to_model.inverse()),
                ..place
            },
        )
    }

    pub fn attachments(&self) -> Vec<cooked::Attachment> {
        let store = |attachment: &scene::Attachment| {
            let (bone, mut place) = self.attachment(attachment);
            place.translation *= self.unit;
            cooked::Attachment {
                name: attachment.name.clone(),
                bone: bone as u16,
                to_bone: fixed::transform(&place),
            }
        };
        self.prepared.scene.attachments.iter().map(store).collect()
    }

    pub fn add_mesh(&self, mappings: &[Mapping], cooked: &mut Cooked) {
        let (prepared, shape, rig) = (self.prepared, self.shape, &self.prepared.rig);
        let bind: Vec<_> = self
            .skeleton
            .bones
            .iter()
            .map(|&node| rig.place(node, &rig.bind).matrix3)
            .collect();
        let mut stored = HashMap::new();
        for ((face, mapping), normals) in shape
            .faces
            .iter()
            .zip(mappings)
            .zip(shape.normals(prepared))
        {
            let layer = &prepared.layers[face.layer];
            let corners = face.corners.map(|vertex| {
                *stored.entry((vertex, layer.part)).or_insert_with(|| {
                    let (index, bone) = (cooked.vertices.len() as u16, self.bone_of(vertex));
                    cooked.vertices.push(cooked::Vertex {
                        position: fixed::units(self.bound[vertex].local * self.unit),
                        bone: bone as u16,
                        part: layer.part,
                        mouth: rig.moves_with_jaw(self.bound[vertex].node.bone),
                        colour: shape.anchors[vertex].light.map(fixed::light),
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
                material_index: mapping.material_index,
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
