//! Gives the models that have `clips-of` their owner's rig and clips, and finds others that could have it.

use std::collections::{BTreeMap, BTreeSet};

use super::Reading;
use crate::CookError;
use crate::import::rig_mismatch;
use crate::pool::manifest::Manifest;
use crate::scene::{Clip, Scene};
use crate::share::borrow_clips;

/// Rotations that are nearer than this, in radians, are of the same motion.
const SAME_TURN: f32 = 0.02;

/// `used` has the manifest's index of each reading, in order.
pub(super) fn lend_clips(
    manifest: &Manifest,
    used: &[usize],
    readings: &mut [Reading],
) -> Result<(), CookError> {
    let owner_of = |index: usize| {
        used.binary_search(&manifest.models[used[index]].clips_owner?)
            .ok()
    };
    let pairs = Vec::from_iter((0..used.len()).filter_map(|index| Some([index, owner_of(index)?])));
    for &pair in &pairs {
        let [spec, owners_spec] = pair.map(|index| &manifest.models[used[index]]);
        let [model, owner] = readings
            .get_disjoint_mut(pair)
            .expect("no model owns its own clips");
        let scale = model.options.scale / owner.options.scale;
        borrow_clips(
            &mut model.imported,
            (&owners_spec.name, &owner.imported),
            scale,
        )
        .map_err(|error| {
            let line = spec.clips_of.as_ref().map_or(spec.line, |name| name.line);
            manifest.error(line, format_args!("{}: {error}", spec.name))
        })?;
        let (own, owners) = (&mut model.options, &owner.options);
        (own.scale, own.up, own.forward) = (owners.scale, owners.up, owners.forward);
        let played = owner.guest_clips.drain(..model.level_models.len());
        (model.level_models.iter_mut().zip(played))
            .for_each(|(level_model, clips)| level_model.clips = clips);
        owner.fingerprint = owner.fingerprint.and(model.fingerprint);
    }
    // Each of a family is fitted to a skeleton that depends on them all.
    for [model, owner] in pairs {
        readings[model].fingerprint = readings[model].fingerprint.and(readings[owner].fingerprint);
    }
    Ok(())
}

/// Each model that stores clips of its own, with the first such model that has one of the same.
pub(super) fn could_share(
    manifest: &Manifest,
    used: &[usize],
    readings: &[Reading],
) -> Vec<[usize; 2]> {
    let mut first_with = BTreeMap::<_, (usize, &Clip)>::new();
    let mut pairs = Vec::new();
    for (index, reading) in readings.iter().enumerate() {
        let scene = &reading.imported.scene;
        if manifest.models[used[index]].clips_owner.is_some() {
            continue;
        }
        let mut alike = BTreeSet::new();
        for clip in scene.clips.iter().filter(|clip| clip.frame_count > 1) {
            let &mut (other, others) = first_with
                .entry((&clip.name, clip.frame_count))
                .or_insert((index, clip));
            if other != index
                && is_same_motion((scene, clip), (&readings[other].imported.scene, others))
            {
                alike.insert(other);
            }
        }
        let matches =
            |&other: &usize| rig_mismatch(scene, &readings[other].imported.scene).is_none();
        pairs.extend(alike.into_iter().find(matches).map(|other| [index, other]));
    }
    pairs
}

/// Whether some bones that move have namesakes, and those are turned alike partway through.
fn is_same_motion((scene, clip): (&Scene, &Clip), (other, others): (&Scene, &Clip)) -> bool {
    let frame = clip.frame_count / 3;
    let moving = scene
        .bones
        .iter()
        .zip(&clip.bones)
        .filter(|(_, channel)| channel.0.len() > 1);
    let mut angles = moving
        .filter_map(|(bone, channel)| {
            let namesake = other
                .bones
                .iter()
                .position(|other| other.name == bone.name)?;
            Some(
                channel
                    .frame(frame)
                    .rotation
                    .angle_between(others.bones[namesake].frame(frame).rotation),
            )
        })
        .peekable();
    angles.peek().is_some() && angles.all(|angle| angle < SAME_TURN)
}
