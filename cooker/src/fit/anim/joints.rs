//! Fits one joint's tracks, relative to its parent as the runtime will decode it.
//!
//! The joint's keys can then cancel its parent's rotation error, and some of its position error.
//! What they cannot cancel adds up along a limb, so each joint may use only a share of the clip's error.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};
use rayon::prelude::*;

use super::candidate::{Candidate, CandidateSet, Curve, Shortfall};
use super::curves::{Grid, decoded_rotation, exactly_decoded_rotation};
use super::{Source, stored, widths};
use crate::cooked::BoneTracks;
use crate::fit::fixed;
use crate::fit::probes::Probes;

/// Translations have one rate fewer than rotations.
pub const COARSEST_TRANSLATION: u8 = 5;
/// Of the error, the most by which a joint may misplace its children; and of that, what its
/// translation may use.
const MOST_SHARE: f32 = 0.95;
const TRANSLATION_SHARE: f32 = 0.75;
/// How many times the error a joint may swing the end of a limb, which those below will put back.
const TIP_SWING: f32 = 3.0;
/// In a lean, what a tip weighs against a child, or against all of the joint's own points.
const TIP_WEIGHT: f32 = 0.3;
/// Points within this percentage of the model's size are too near a joint to lean for.
const LEAST_LEVER: f32 = 6.0;

/// A clip's joints as they should be, at the moments that are checked.
pub struct Targets<'a> {
    source: Source<'a>,
    pub phases: Vec<u16>,
    joints: Vec<Target<'a>>,
    /// The parent of a root at each check.
    still: Vec<Affine3A>,
}

struct Target<'a> {
    wanted: Vec<Affine3A>,
    probes: Option<&'a Probes>,
    children: Vec<usize>,
    /// The furthest joint down each branch that goes beyond the children.
    tips: Vec<usize>,
    /// The share of the error by which it may usually misplace its children.
    share: f32,
}

/// What all the joints of a clip are fitted to.
pub struct FitSettings {
    /// From the coarsest.
    pub grids: Vec<Grid>,
    /// In stored units.
    pub allowed: f32,
    pub shortfall: Shortfall,
}

pub struct FittedJoint {
    pub tracks: BoneTracks,
    pub bytes: usize,
    /// What its usual share of the error was multiplied by.
    pub slack: f32,
    /// Whether it missed its allowance even at the finest rate.
    pub falls_short: bool,
    share: f32,
    /// Where the decoder will have it at each check, if it has children.
    places: Vec<Affine3A>,
}

impl<'a> Targets<'a> {
    pub fn new(source: Source<'a>, phases: Vec<u16>) -> Self {
        let (joints, probes) = (&source.mesh.skeleton.joints, &source.mesh.probes);
        let mut targets: Vec<Target> = (joints.iter())
            .map(|joint| Target {
                wanted: Vec::with_capacity(phases.len()),
                probes: joint.bone.map(|bone| &probes[bone]),
                children: Vec::new(),
                tips: Vec::new(),
                share: 1.0,
            })
            .collect();
        let nodes = || joints.iter().map(|joint| joint.node);
        for phases in phases.chunks(256) {
            let poses: Vec<_> = phases
                .par_iter()
                .map(|&phase| source.places(nodes(), fixed::share(phase)))
                .collect();
            for (joint, target) in targets.iter_mut().enumerate() {
                target.wanted.extend(poses.iter().map(|pose| pose[joint]));
            }
        }

        let count = joints.len();
        let (mut depths, mut heights) = (vec![1.0_f32; count], vec![0.0_f32; count]);
        let mut deepest = Vec::from_iter(0..count);
        let links = || (0..count).filter_map(|joint| Some((joint, joints[joint].parent?)));
        links().for_each(|(joint, parent)| depths[joint] = depths[parent] + 1.0);
        for (joint, parent) in links().rev() {
            targets[parent].children.push(joint);
            targets[parent]
                .tips
                .extend((deepest[joint] != joint).then_some(deepest[joint]));
            if heights[joint] + 1.0 > heights[parent] {
                (heights[parent], deepest[parent]) = (heights[joint] + 1.0, deepest[joint]);
            }
        }
        // Leaning makes errors along a chain add up more slowly than random steps would.
        for (target, (depth, height)) in targets.iter_mut().zip(depths.into_iter().zip(heights)) {
            target.share = (depth / (depth + height)).sqrt().sqrt();
        }
        Self {
            source,
            still: vec![Affine3A::IDENTITY; phases.len()],
            phases,
            joints: targets,
        }
    }

    pub fn has_children(&self, joint: usize) -> bool {
        !self.joints[joint].children.is_empty()
    }

    /// `None` if it falls short and the settings are to give up.
    pub fn fit(
        &self,
        joint: usize,
        parent: Option<&FittedJoint>,
        slack: f32,
        settings: &FitSettings,
    ) -> Option<FittedJoint> {
        let (above, inherited) =
            parent.map_or((&self.still, 0.0), |parent| (&parent.places, parent.share));
        let share = (self.joints[joint].share * slack).min(MOST_SHARE);
        let astray = (share * TRANSLATION_SHARE).max(inherited * 1.02);
        let (translation, is_near) = self.translation(joint, above, astray, settings)?;
        let origin = |(check, above): (usize, &Affine3A)| {
            above.transform_point3a(Vec3A::from_vec4(translation.at(check)))
        };
        let origins: Vec<Vec3A> = above.iter().enumerate().map(origin).collect();
        let (rotation, is_true) =
            self.rotation(joint, (above, &origins), (share, slack), settings)?;
        let place = |check: usize| Affine3A {
            matrix3: above[check].matrix3 * exactly_decoded_rotation(rotation.at(check)),
            translation: origins[check],
        };
        let checks = if self.has_children(joint) {
            self.phases.len()
        } else {
            0
        };
        Some(FittedJoint {
            tracks: BoneTracks {
                rotation: stored::rotation_track(&rotation),
                translation: stored::translation_track(&translation),
            },
            bytes: rotation.bytes() + translation.bytes(),
            slack,
            falls_short: !(is_near && is_true),
            share,
            places: (0..checks).map(place).collect(),
        })
    }

    fn translation<'g>(
        &self,
        joint: usize,
        parent: &[Affine3A],
        share: f32,
        settings: &'g FitSettings,
    ) -> Option<(Candidate<'g>, bool)> {
        let local = |(parent, wanted): (&Affine3A, &Affine3A)| {
            (parent.matrix3.inverse() * (wanted.translation - parent.translation)).extend(0.0)
        };
        let values: Vec<Vec4> = parent
            .iter()
            .zip(&self.joints[joint].wanted)
            .map(local)
            .collect();
        let weight = (settings.allowed * share).powi(-2);
        let curve = Curve {
            values: &values,
            is_rotation: false,
            loops: self.source.clip.looping,
            miss: |key: Vec4, check: usize| key.distance_squared(values[check]) * weight,
        };
        let bind = stored::bind(self.source.mesh.binds[joint]);
        let too_coarse = settings
            .grids
            .partition_point(|grid| grid.rate > COARSEST_TRANSLATION);
        let candidate_set = CandidateSet {
            constants: vec![bind, curve.constant(widths::CONSTANT_TRANSLATION)],
            grids: &settings.grids[too_coarse..],
            widths: &widths::TRANSLATIONS,
        };
        curve.cheapest(&candidate_set, settings.shortfall)
    }

    fn rotation<'g>(
        &self,
        joint: usize,
        (parent, origins): (&[Affine3A], &[Vec3A]),
        (share, slack): (f32, f32),
        settings: &'g FitSettings,
    ) -> Option<(Candidate<'g>, bool)> {
        let Target {
            wanted,
            probes,
            children,
            tips,
            ..
        } = &self.joints[joint];
        let lean = self.lean(joint);
        let mut previous = Vec4::W;
        let local = |(check, wanted): (usize, &Affine3A)| {
            let astray = wanted.matrix3.transpose() * (wanted.translation - origins[check]);
            let turn = Quat::from_mat3a(&(parent[check].matrix3.transpose() * wanted.matrix3));
            let turn = Vec4::from(turn * Quat::from_vec4((lean * astray / 2.0).extend(1.0)));
            // The decoder blends the long way round unless neighbours share a hemisphere.
            previous = turn.normalize_or(Vec4::W) * turn.dot(previous).signum();
            previous
        };
        let values: Vec<Vec4> = wanted.iter().enumerate().map(local).collect();

        let carried: Vec<_> = (children.iter().map(|&child| (child, share)))
            .chain(tips.iter().map(|&tip| (tip, TIP_SWING * slack)))
            .map(|(other, share)| (&self.joints[other].wanted, share.powi(-2)))
            .collect();
        let weight = settings.allowed.powi(-2);
        let miss = |key: Vec4, check: usize| {
            let wanted = &wanted[check];
            let place = Affine3A {
                matrix3: parent[check].matrix3 * decoded_rotation(key),
                translation: origins[check],
            };
            let mut worst = probes.map_or(0.0, |probes| probes.miss(&place, wanted));
            let turn = place.matrix3 * wanted.matrix3.transpose();
            for (other, weight) in &carried {
                let at = other[check].translation;
                let put = turn * (at - wanted.translation) + place.translation;
                worst = worst.max(put.distance_squared(at) * weight);
            }
            worst * weight
        };
        let curve = Curve {
            values: &values,
            is_rotation: true,
            loops: self.source.clip.looping,
            miss,
        };
        let candidate_set = CandidateSet {
            constants: widths::CONSTANT_ROTATIONS
                .map(|width| curve.constant(width))
                .into(),
            grids: &settings.grids,
            widths: &widths::ROTATIONS,
        };
        curve.cheapest(&candidate_set, settings.shortfall)
    }

    /// From how far a joint is astray to the turn that best brings back what it carries, both in
    /// its own frame.
    fn lean(&self, joint: usize) -> Mat3A {
        let Target {
            wanted,
            probes,
            children,
            tips,
            ..
        } = &self.joints[joint];
        let own: Vec<Vec3A> = probes
            .iter()
            .flat_map(|probes| probes.outermost())
            .collect();
        let local = |other: usize| {
            wanted[0].matrix3.transpose()
                * (self.joints[other].wanted[0].translation - wanted[0].translation)
        };
        let points = (own.iter().map(|&point| (point, 1.0 / own.len() as f32)))
            .chain(children.iter().map(|&child| (local(child), 1.0)))
            .chain(tips.iter().map(|&tip| (local(tip), TIP_WEIGHT)));
        let stiffness = Mat3A::IDENTITY * (self.source.percent() * LEAST_LEVER).powi(2);
        let (mut moment, mut inertia) = (Mat3A::ZERO, Mat3A::ZERO);
        for (point, weight) in points {
            let [x, y, z] = Vec3A::AXES.map(|axis| point.cross(axis));
            let cross = Mat3A::from_cols(x, y, z);
            moment += cross * weight;
            inertia += (cross.transpose() * cross + stiffness) * weight;
        }
        Some(inertia.inverse() * moment)
            .filter(Mat3A::is_finite)
            .unwrap_or(Mat3A::ZERO)
    }
}
