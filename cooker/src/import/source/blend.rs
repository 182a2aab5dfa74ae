//! The engine's ways of mixing one pose into another.

use glam::Quat;

use crate::scene::{Bone, Transform};

/// Mixes two animations of a blend. The engine does not keep the turn even here.
pub fn mix(from: Transform, to: Transform, share: f32) -> Transform {
    Transform {
        translation: from.translation.lerp(to.translation, share),
        rotation: from.rotation.lerp(to.rotation, share),
        ..from
    }
}

/// Adds a share of a delta. With `after`, its rotation is in the bone's own axes.
pub fn add(under: Transform, delta: Transform, weight: f32, after: bool) -> Transform {
    let turn = if weight < 1.0 {
        Quat::IDENTITY.slerp(delta.rotation, weight)
    } else {
        delta.rotation
    };
    let rotation = if after {
        under.rotation * turn
    } else {
        turn * under.rotation
    };
    Transform {
        translation: under.translation + delta.translation * weight,
        rotation: rotation.normalize(),
        ..under
    }
}

/// Moves each bone towards `over` by its weight, turning it as seen in model space. An arm then
/// points where `over` has it, whatever the spine below does. A root keeps its position.
pub fn in_model_space(bones: &[Bone], pose: &mut [Transform], over: &[Transform], weights: &[f32]) {
    // Each bone's rotation in model space: before, in `over`, and after.
    let mut turns: Vec<[Quat; 3]> = Vec::with_capacity(bones.len());
    for (index, bone) in bones.iter().enumerate() {
        let [before, wanted, parent] = bone
            .parent
            .map_or([Quat::IDENTITY; 3], |parent| turns[parent]);
        let (before, wanted) = (before * pose[index].rotation, wanted * over[index].rotation);
        let (own, weight) = (&mut pose[index], weights[index]);
        if weight > 0.0 {
            own.rotation = (parent.inverse() * before.slerp(wanted, weight)).normalize();
            if bone.parent.is_some() {
                own.translation = own.translation.lerp(over[index].translation, weight);
            }
        }
        turns.push([before, wanted, parent * own.rotation]);
    }
}

/// How far a layer or a local hierarchy has faded in. `None` outside its span.
pub fn ramp([start, peak, tail, end]: [f32; 4], at: f32) -> Option<f32> {
    (start..=end).contains(&at).then(|| match at {
        at if at < peak => (at - start) / (peak - start),
        at if at > tail => (end - at) / (end - tail),
        _ => 1.0,
    })
}

pub fn smooth(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// A track's value at a place that is counted in frames.
pub fn sample(track: &[Transform], place: f32) -> Transform {
    // Rounding must not blur a frame that is asked for exactly.
    let place = if (place - place.round()).abs() < 0.01 {
        place.round()
    } else {
        place
    };
    match crate::import::studio::neighbours(place, track.len()) {
        (first, second, along) if along > 0.0 && track[first] != track[second] => {
            track[first].lerp(track[second], along)
        }
        (first, ..) => track[first],
    }
}
