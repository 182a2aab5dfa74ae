//! Gives each joint the cheapest rate and width that keep the mesh within the error.
//!
//! Joints are fitted parents first, each against its parent as the decoder will have it, so a
//! child's keys undo its parent's errors of rotation. Errors of position cannot be undone, and so
//! each joint may spend only its share of the whole.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};
use hmd8::format::tracks::{MAX_INTERVALS, RATE_STEPS};
use rayon::prelude::*;

use super::Source;
use super::candidate::{Candidate, both_widths, cheapest};
use super::curves::{Grid, close, decoded_rotation, exactly_decoded_rotation};
use crate::cooked::{BoneTracks, RotationTrack, TrackClip, TranslationTrack};
use crate::encode::tracks::translation_bytes;
use crate::fit::fixed;

/// Translations have one rate fewer than rotations.
const COARSEST_TRANSLATION: u8 = 5;

pub struct Fitter<'a> {
    source: Source<'a>,
    phases: Vec<u16>,
    /// For each joint, where it should be at each phase.
    wanted: Vec<Vec<Affine3A>>,
    children: Vec<Vec<usize>>,
    /// The furthest joint down each branch that goes beyond the children.
    tips: Vec<Vec<usize>>,
    /// The share of the error by which each joint may misplace its children.
    shares: Vec<f32>,
}

/// A whole clip's tracks at one number of intervals.
struct Attempt {
    clip: TrackClip,
    bytes: usize,
    /// Whether some joint missed its allowance even at the finest rate.
    falls_short: bool,
}

impl<'a> Fitter<'a> {
    /// It looks at the clip `per_frame` times in each of the source's frames.
    pub fn new(source: Source<'a>, per_frame: usize) -> Self {
        let joints = &source.body.skeleton.joints;
        let phases = source.phases(per_frame, 24 * per_frame);
        let nodes = || joints.iter().map(|joint| joint.node);
        let mut wanted = vec![Vec::with_capacity(phases.len()); joints.len()];
        for phases in phases.chunks(256) {
            let poses: Vec<_> = phases
                .par_iter()
                .map(|&phase| source.places(nodes(), fixed::share(phase)))
                .collect();
            for (joint, places) in wanted.iter_mut().enumerate() {
                places.extend(poses.iter().map(|pose| pose[joint]));
            }
        }

        let count = joints.len();
        let (mut children, mut tips) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let (mut depths, mut heights, mut deepest) = (
            vec![1.0_f32; count],
            vec![0.0_f32; count],
            Vec::from_iter(0..count),
        );
        let links = || {
            joints
                .iter()
                .enumerate()
                .filter_map(|(index, joint)| Some((index, joint.parent?)))
        };
        links().for_each(|(joint, parent)| depths[joint] = depths[parent] + 1.0);
        for (joint, parent) in links().rev() {
            children[parent].push(joint);
            tips[parent].extend((deepest[joint] != joint).then_some(deepest[joint]));
            if heights[joint] + 1.0 > heights[parent] {
                (heights[parent], deepest[parent]) = (heights[joint] + 1.0, deepest[joint]);
            }
        }
        // Errors along a chain add up like random steps.
        let shares = depths
            .iter()
            .zip(&heights)
            .map(|(depth, height)| (depth / (depth + height)).sqrt());
        Self {
            source,
            phases,
            wanted,
            children,
            tips,
            shares: shares.collect(),
        }
    }

    /// `allowed` is in stored units.
    pub fn fit(&self, allowed: f32) -> TrackClip {
        let frames = self.source.clip.frame_count - 1;
        let mut best = self.attempt(frames.clamp(1, MAX_INTERVALS.into()) as u16, allowed);
        // A fast turn needs keys between the source's frames.
        let most = (self.phases.len() / 2).min(MAX_INTERVALS.into());
        while best.falls_short && usize::from(best.clip.intervals) * 2 <= most {
            best = self.attempt(best.clip.intervals * 2, allowed);
        }
        // A slow clip wants keys further apart than the coarsest rate, which fewer intervals give.
        while !best.falls_short && best.could_be_coarser() {
            let coarser = self.attempt(best.clip.intervals.div_ceil(2), allowed);
            if coarser.falls_short || coarser.bytes >= best.bytes {
                break;
            }
            best = coarser;
        }
        best.clip
    }

    fn attempt(&self, intervals: u16, allowed: f32) -> Attempt {
        let rates = (0..RATE_STEPS.len() as u8)
            .rev()
            .filter(|_| self.phases.len() > 1);
        let grids: Vec<Grid> = rates
            .map(|rate| Grid::new(intervals, rate, &self.phases))
            .collect();
        let root = vec![Affine3A::IDENTITY; self.phases.len()];
        let mut decoded: Vec<Vec<Affine3A>> = Vec::new();
        let mut attempt = Attempt {
            clip: TrackClip {
                intervals,
                bones: Vec::new(),
            },
            bytes: 0,
            falls_short: false,
        };
        for (index, joint) in self.source.body.skeleton.joints.iter().enumerate() {
            let parent = joint.parent.map_or(&root, |parent| &decoded[parent]);
            let inherited = joint.parent.map_or(0.0, |parent| self.shares[parent]);
            let share = (self.shares[index] * 0.75).max(inherited * 1.02);
            let (translation, is_near) = self.translation(index, parent, &grids, allowed * share);
            let origins: Vec<Vec3A> = (parent.iter().enumerate())
                .map(|(check, parent)| {
                    parent.transform_point3a(Vec3A::from_vec4(translation.at(check)))
                })
                .collect();
            let (rotation, is_true) = self.rotation(index, (parent, &origins), &grids, allowed);
            let place = |check: usize| Affine3A {
                matrix3: parent[check].matrix3 * exactly_decoded_rotation(rotation.at(check)),
                translation: origins[check],
            };
            let checks = if self.children[index].is_empty() {
                0
            } else {
                self.phases.len()
            };
            let places = (0..checks).map(place).collect();
            decoded.push(places);
            attempt.bytes += rotation.bytes + translation.bytes;
            attempt.falls_short |= !(is_near && is_true);
            attempt.clip.bones.push(BoneTracks {
                rotation: rotation.track,
                translation: translation.track,
            });
        }
        attempt
    }

    fn translation<'g>(
        &self,
        joint: usize,
        parent: &[Affine3A],
        grids: &'g [Grid],
        allowed: f32,
    ) -> (Candidate<'g, TranslationTrack>, bool) {
        let local = |(parent, wanted): (&Affine3A, &Affine3A)| {
            (parent.matrix3.inverse() * (wanted.translation - parent.translation)).extend(0.0)
        };
        let values: Vec<Vec4> = parent.iter().zip(&self.wanted[joint]).map(local).collect();
        let quarters = |value: &Vec4| fixed::units(Vec3A::from_vec4(*value) * 4.0);
        let candidate = |track: TranslationTrack, keys: &[[i16; 3]], grid| Candidate {
            bytes: translation_bytes(&track),
            track,
            keys: keys
                .iter()
                .map(|&key| (fixed::vector(key) / 4.0).extend(0.0))
                .collect(),
            grid,
        };
        let (min, max) = values
            .iter()
            .fold((Vec4::MAX, Vec4::MIN), |(a, b), &v| (a.min(v), b.max(v)));
        let middle = quarters(&min.midpoint(max));
        let keyed = |grid: &'g Grid| {
            let mut keys = grid.fit(&values);
            if self.source.clip.looping {
                close(&mut keys, false);
            }
            let keys: Vec<_> = keys.iter().map(quarters).collect();
            vec![candidate(
                TranslationTrack::Keyed {
                    rate: grid.rate,
                    keys: keys.clone(),
                },
                &keys,
                Some(grid),
            )]
        };
        let steady = vec![
            candidate(
                TranslationTrack::Bind,
                &[self.source.body.binds[joint]],
                None,
            ),
            candidate(TranslationTrack::Constant(middle), &[middle], None),
        ];
        let grids = &grids[grids.partition_point(|grid| grid.rate > COARSEST_TRANSLATION)..];
        let miss =
            |key: Vec4, check: usize| key.distance_squared(values[check]) / (allowed * allowed);
        cheapest(self.phases.len(), steady, grids, keyed, miss)
    }

    fn rotation<'g>(
        &self,
        joint: usize,
        (parent, origins): (&[Affine3A], &[Vec3A]),
        grids: &'g [Grid],
        allowed: f32,
    ) -> (Candidate<'g, RotationTrack>, bool) {
        let wanted = &self.wanted[joint];
        let mut previous = Vec4::W;
        let local = |(parent, wanted): (&Affine3A, &Affine3A)| {
            let turn = Vec4::from(Quat::from_mat3a(
                &(parent.matrix3.transpose() * wanted.matrix3),
            ));
            // The decoder blends the long way round unless neighbours share a hemisphere.
            previous = turn.normalize_or(Vec4::W) * turn.dot(previous).signum();
            previous
        };
        let values: Vec<Vec4> = parent.iter().zip(wanted).map(local).collect();
        let keyed = |grid: &'g Grid| {
            let mut keys = grid.fit(&values);
            if self.source.clip.looping {
                close(&mut keys, true);
            }
            both_widths(&keys, Some(grid))
        };
        let (min, max) = values
            .iter()
            .fold((Vec4::MAX, Vec4::MIN), |(a, b), &v| (a.min(v), b.max(v)));

        let body = self.source.body;
        let probes = body.skeleton.joints[joint]
            .bone
            .map(|bone| &body.probes[bone]);
        let near = self.children[joint]
            .iter()
            .map(|&child| (child, self.shares[joint]));
        let carried: Vec<_> = near
            .chain(self.tips[joint].iter().map(|&tip| (tip, 1.0)))
            .map(|(other, share)| (&self.wanted[other], share.powi(-2)))
            .collect();
        let miss = |key: Vec4, check: usize| {
            let matrix3: Mat3A = parent[check].matrix3 * decoded_rotation(key);
            let (place, wanted) = (
                Affine3A {
                    matrix3,
                    translation: origins[check],
                },
                &wanted[check],
            );
            let mut worst = probes.map_or(0.0, |probes| probes.miss(&place, wanted));
            let turn = matrix3 * wanted.matrix3.transpose();
            for (other, weight) in &carried {
                let at = other[check].translation;
                let put = turn * (at - wanted.translation) + place.translation;
                worst = worst.max(put.distance_squared(at) * weight);
            }
            worst / (allowed * allowed)
        };
        cheapest(
            self.phases.len(),
            both_widths(&[min.midpoint(max)], None),
            grids,
            keyed,
            miss,
        )
    }
}

impl Attempt {
    fn could_be_coarser(&self) -> bool {
        let (finest, coarsest) = (rates(&self.clip).min(), rates(&self.clip).max());
        self.clip.intervals > 16 && finest > Some(0) && coarsest >= Some(COARSEST_TRANSLATION)
    }
}

/// The rate of each keyed track.
pub fn rates(clip: &TrackClip) -> impl Iterator<Item = u8> {
    clip.bones.iter().flat_map(|bone| {
        let rotation = match bone.rotation {
            RotationTrack::Keyed { rate, .. } | RotationTrack::WideKeyed { rate, .. } => Some(rate),
            _ => None,
        };
        let translation = match bone.translation {
            TranslationTrack::Keyed { rate, .. } => Some(rate),
            _ => None,
        };
        rotation.into_iter().chain(translation)
    })
}
