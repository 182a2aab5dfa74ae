//! Carries a scene's flexes, IK chains and lights over to the fitted mesh and its bones.

use glam::{Mat3A, Vec3, Vec3A};
use hmd8::format::extras::LightRecord;

use super::assembly::Assembly;
use super::grids;
use crate::cooked::{self, Cooked};
use crate::fit::prepared::{Node, PreparedScene};
use crate::fit::{Warnings, fixed, list};
use crate::scene::{IkChain, Light};

/// A flex leaves out the vertices that it moves by less than this share of its furthest.
const FAINT: f32 = 0.05;
/// A limb whose knee stands out by less than this share of its length, on average, is straight.
const STRAIGHT: f32 = 0.01;

impl Assembly<'_> {
    pub fn extras(&self, warnings: &mut Warnings) -> cooked::Extras {
        let extras = &self.prepared.scene.extras;
        let (mut ik_chains, mut lost) = (Vec::new(), Vec::new());
        for chain in &extras.ik_chains {
            match self.ik_chain(chain) {
                Some(kept) => ik_chains.push(kept),
                None => lost.push(&chain.name),
            }
        }
        if !lost.is_empty() {
            warnings.add(format!(
                "these IK chains are left out, since some of their bones are (--ik keeps them): {}",
                list(lost)
            ));
        }
        cooked::Extras {
            morph_names: extras.flexes.clone(),
            mouth_morph: extras.mouth.map(|morph| morph as u16),
            ik_chains,
            parameters: extras.parameters.iter().map(grids::parameter).collect(),
            grids: extras.grids.iter().map(|grid| self.grid(grid)).collect(),
            clip_grids: (extras.clip_grids.iter())
                .map(|own| own.iter().map(|&grid| grid as u16).collect())
                .collect(),
            lights: self.lights(),
        }
    }

    fn lights(&self) -> Vec<LightRecord> {
        let (scene, to_model) = (&self.prepared.scene, self.prepared.rig.to_model);
        // The world is right-handed.
        let to_world = Mat3A::from_diagonal(Vec3::new(1.0, 1.0, -1.0)) * to_model;
        let rest = scene.rest_pose();
        let record = |light: &Light| {
            let frame = rest[light.bone] * light.to_bone;
            LightRecord {
                position: (to_world * frame.translation).to_array().map(grids::fixed),
                range: grids::fixed(light.range.unwrap_or(0.0) * to_model.x_axis.length()),
                direction: fixed::units((to_world * frame.z_axis).normalize_or_zero() * 4096.0),
                cone: (light.cone / std::f32::consts::TAU * 65536.0) as u16,
                colour: fixed::light(light.colour),
                kind: light.kind as u8,
            }
        };
        scene.extras.lights.iter().map(record).collect()
    }

    fn ik_chain(&self, chain: &IkChain) -> Option<cooked::IkChain> {
        let stored = |bone| self.skeleton.bones.binary_search(&Node::bone(bone)).ok();
        let [upper, lower, end] = chain.bones.map(stored);
        Some(cooked::IkChain {
            name: chain.name.clone(),
            bones: [upper?, lower?, end?].map(|bone| bone as u16),
            knee: fixed::units(knee(self.prepared, chain.bones) * 4096.0),
        })
    }
}

/// The side to which the clips bend a limb, in its first bone's frame. If none does, a leg bends
/// forwards and an arm backwards.
fn knee(prepared: &PreparedScene, bones: [usize; 3]) -> Vec3A {
    let bend = |pose: &[glam::Affine3A]| {
        let [root, joint, end] = bones.map(|bone| pose[bone].translation);
        let along = (end - root).normalize_or_zero();
        let aside = (joint - root).reject_from_normalized(along) / root.distance(end).max(1e-6);
        pose[bones[0]].matrix3.transpose() * aside
    };
    let poses = prepared.poses.iter();
    let mean: Vec3A = poses.map(|pose| bend(&pose.bones) * pose.weight).sum();
    if mean.length() > STRAIGHT {
        return mean.normalize();
    }
    let pose = &prepared.poses[0].bones;
    let is_leg = pose[bones[2]].translation.y < prepared.size * 0.25;
    let side = if is_leg { Vec3A::X } else { Vec3A::NEG_X };
    (pose[bones[0]].matrix3.transpose() * side).normalize_or(side)
}

/// Drops the faint edges of each flex, since a vertex costs the same however little it moves.
pub fn trim_flexes(cooked: &mut Cooked, prepared: &PreparedScene, warnings: &mut Warnings) {
    let mut lost = Vec::new();
    let names = &prepared.scene.extras.flexes;
    for (index, (morph, name)) in cooked.morphs.iter_mut().zip(names).enumerate() {
        let length = |&(_, offset): &(u16, [i16; 3])| fixed::vector(offset).length();
        let furthest = morph.offsets.iter().map(length).fold(0.0, f32::max);
        morph
            .offsets
            .retain(|moved| length(moved) >= furthest * FAINT);
        let mut source = prepared
            .surface
            .points
            .iter()
            .flat_map(|point| &point.morphs);
        if morph.offsets.is_empty() && source.any(|&(morph, _)| morph == index) {
            lost.push(name);
        }
    }
    if !lost.is_empty() {
        warnings.add(format!(
            "no vertex is left for these flexes to move (--max-vertices allows more): {}",
            list(lost)
        ));
    }
}
