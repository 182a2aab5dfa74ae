//! Poses made of several clips. Rotations blend as quaternions, and each bone keeps its distance
//! from its parent, so limbs do not shrink on the way.

use super::PoseError;
use crate::clips::{BlendedFrame, Clip, InterpolatedModelFrame, Keys, Phase, Pose, Tracks};
use crate::hma1::{Affine, Local, quat};
use crate::ids::{BoneId, ClipId};
use crate::math::transform::lerp;
use crate::math::{BoneTransform, Rotation, Vec3};
use crate::model::Model;

type Place<'a> = (Clip<'a>, Phase);

/// Weights are Q12.
pub(super) struct Mix<'a> {
    pub current: Place<'a>,
    pub fading: Option<(Place<'a>, i32)>,
    pub layer: Option<Layered<'a>>,
    pub turn: Option<(BoneId, Rotation)>,
    pub mouth: u8,
}

pub(super) struct Layered<'a> {
    pub place: Place<'a>,
    pub root: BoneId,
    pub weight: i32,
}

#[inline(never)]
pub(super) fn pose<'s>(
    model: &Model<'s>,
    mix: &Mix<'s>,
    scratch: &'s mut [Affine],
) -> Result<Pose<'s>, PoseError> {
    let needed = model.scratch_len();
    let bones = scratch
        .get_mut(..needed)
        .ok_or(PoseError::ScratchTooShort(needed))?;
    let mut named = mix
        .turn
        .iter()
        .map(|turn| turn.0)
        .chain(mix.layer.iter().map(|l| l.root));
    if let Some(bone) = named.find(|bone| bone.index() >= model.bone_count()) {
        return Err(PoseError::NoSuchBone(bone));
    }

    if let Some(tracks) = &model.clips.tracks {
        mix_tracks(tracks, mix, bones);
        if let Some((bone, rotation)) = mix.turn {
            let parent = |bone| tracks.model.skeleton.parent(bone);
            turn(bones, tracks.map[bone.index()].into(), &rotation, parent);
        }
        let map = tracks.map;
        return Ok(Pose::Tracks { bones, map });
    }
    if mix.layer.is_some() {
        return Err(PoseError::NeedsTracks);
    }
    let leader = mix_palettes(model, mix, bones).ok_or(PoseError::NoSuchClip(ClipId(0)))?;
    if let Some((bone, rotation)) = mix.turn {
        if model.rig.parents.is_empty() {
            return Err(PoseError::NeedsHierarchy);
        }
        let parent = |bone: usize| model.bone_parent(bone.into()).map(BoneId::index);
        turn(bones, bone.index(), &rotation, parent);
    }
    Ok(Pose::Blended(BlendedFrame { bones, leader }))
}

/// Whether `bone` is `root` or hangs from it. Parents come before their children.
fn hangs_from(mut bone: usize, root: usize, parent: impl Fn(usize) -> Option<usize>) -> bool {
    while bone > root {
        let Some(above) = parent(bone) else {
            return false;
        };
        bone = above;
    }
    bone == root
}

fn mix_tracks<'a>(tracks: &Tracks<'a>, mix: &Mix<'a>, bones: &mut [Affine]) {
    let skeleton = &tracks.model.skeleton;
    if let (Keys::Tracks(keys), phase) = (&mix.current.0.keys, mix.current.1) {
        keys.decode(skeleton, phase.position(keys.intervals()), bones);
    }
    // Each clip blends over those before it, on all bones or on those that hang from one.
    let fading = mix
        .fading
        .as_ref()
        .map(|(place, weight)| (place, *weight, None));
    let layer = mix
        .layer
        .as_ref()
        .map(|l| (&l.place, l.weight, Some(tracks.map[l.root.index()])));
    for ((clip, phase), weight, root) in fading.into_iter().chain(layer) {
        let Keys::Tracks(keys) = &clip.keys else {
            continue;
        };
        let mut cursor = keys.cursor(skeleton, phase.position(keys.intervals()));
        for (index, bone) in bones.iter_mut().enumerate() {
            let over = cursor.next_bone();
            if root.is_none_or(|root| hangs_from(index, root.into(), |b| skeleton.parent(b))) {
                bone.set_local(if weight >= 4096 {
                    over
                } else {
                    blend_locals(&bone.local(), &over, weight)
                });
            }
        }
    }
    tracks.jaw_at(mix.mouth).turn(bones);
    skeleton.compose(bones);
}

fn blend_locals(from: &Local, to: &Local, weight: i32) -> Local {
    Local {
        rotation: quat::blend(from.rotation, to.rotation, weight),
        translation: core::array::from_fn(|i| lerp(from.translation[i], to.translation[i], weight)),
    }
}

fn mix_palettes<'a>(
    model: &Model,
    mix: &Mix<'a>,
    bones: &mut [Affine],
) -> Option<InterpolatedModelFrame<'a>> {
    let frame = |(clip, phase): &Place<'a>| match clip.keys {
        Keys::Palette(palette) => Some(palette.sample(*phase, clip.loops())),
        Keys::Tracks(_) => None,
    };
    let leader = frame(&mix.current)?;
    let fading = mix
        .fading
        .as_ref()
        .and_then(|(place, weight)| Some((frame(place)?, *weight)));
    // A matrix that scales has no quaternion.
    let rigid = !model.has_scaled_bones();
    for bone in 0..bones.len() {
        let now = leader.bone(bone, false, 0);
        let Some((earlier, weight)) = &fading else {
            bones[bone] = now.into();
            continue;
        };
        let before = earlier.bone(bone, false, 0);
        let mut blended = Affine::from(now.lerp(&before, *weight));
        if rigid {
            let [now_q, before_q] = [&now, &before].map(|bone| quat::from_matrix(&bone.rotation));
            blended.r = quat::to_matrix(quat::renormalise(quat::blend(now_q, before_q, *weight)));
            if let Some(parent) = model.bone_parent(bone.into()) {
                let offset = |frame: &InterpolatedModelFrame, child: &BoneTransform| {
                    let (parent, child) = (
                        Affine::from(frame.bone(parent, false, 0)),
                        Affine::from(*child),
                    );
                    Rotation(parent.r).inverse()
                        * (Vec3::from_bits(child.t) - Vec3::from_bits(parent.t))
                };
                let (from, to) = (
                    offset(&leader, &now).to_bits(),
                    offset(earlier, &before).to_bits(),
                );
                let offset =
                    Vec3::from_bits(core::array::from_fn(|i| lerp(from[i], to[i], *weight)));
                let parent = &bones[parent.index()];
                blended.t = (Rotation(parent.r) * offset + Vec3::from_bits(parent.t)).to_bits();
            }
        }
        bones[bone] = blended;
    }
    Some(leader)
}

fn turn(
    bones: &mut [Affine],
    root: usize,
    rotation: &Rotation,
    parent: impl Fn(usize) -> Option<usize>,
) {
    let (rotation, pivot) = (rotation.mirrored(), Vec3::from_bits(bones[root].t));
    for (index, bone) in bones.iter_mut().enumerate().skip(root) {
        if hangs_from(index, root, &parent) {
            bone.r = (rotation * Rotation(bone.r)).0;
            bone.t = (rotation * (Vec3::from_bits(bone.t) - pivot) + pivot).to_bits();
        }
    }
}
