//! Poses made of several clips. Rotations blend as quaternions, and each bone keeps its distance
//! from its parent, so limbs do not shrink on the way.

use core::mem::MaybeUninit;

use super::{PoseError, palette_fade};
use crate::clips::{BlendedFrame, Clip, InterpolatedModelFrame, Keys, Phase, Pose, Tracks};
use crate::hma1::Affine;
use crate::ids::BoneId;
use crate::math::transform::ONE;
use crate::math::{Rotation, Vec3};
use crate::model::Model;

/// How many bones of an overlay are decoded at a time, on the stack.
const BATCH: usize = 12;

/// One clip's contribution to a pose.
pub(super) struct Source<'a> {
    pub clip: Clip<'a>,
    pub phase: Phase,
    /// How much it covers the clips under it, in Q12.
    pub weight: i32,
    /// It applies only to this bone and those that hang from it.
    pub root: Option<BoneId>,
}

/// The clip that is fading out, and then the layer.
type Overlays<'a> = [Option<Source<'a>>; 2];

/// Blends `overlays` over `base` in order, and then applies `turn`.
#[inline(always)]
pub(super) fn pose<'s>(
    model: &Model<'s>,
    (base, overlays): (&Source<'s>, &Overlays<'s>),
    turn: Option<&(BoneId, Rotation)>,
    mouth: u8,
    scratch: &'s mut [Affine],
) -> Result<Pose<'s>, PoseError> {
    let [fading, layer] = overlays;
    let named = [
        turn.map(|turn| turn.0),
        layer.as_ref().and_then(|layer| layer.root),
    ];
    let bones = scratch_for(model, named, scratch)?;
    if let Some(tracks) = &model.clips.tracks {
        apply_tracks(tracks, base, bones);
        for overlay in overlays.iter().flatten() {
            apply_tracks(tracks, overlay, bones);
        }
        return Ok(compose(tracks, turn, mouth, bones));
    }
    let leader = frame(base)
        .filter(|_| layer.is_none())
        .ok_or(PoseError::NeedsTracks)?;
    match fading
        .as_ref()
        .and_then(|fading| Some((frame(fading)?, fading.weight)))
    {
        Some((earlier, weight)) => {
            palette_fade::cross_fade(model, [&leader, &earlier], weight, bones)
        }
        None => {
            for (bone, out) in bones.iter_mut().enumerate() {
                *out = *leader.closed_bone(bone, &mut MaybeUninit::uninit());
            }
        }
    }
    if let Some((bone, rotation)) = turn {
        if model.rig.parents.is_empty() {
            return Err(PoseError::NeedsHierarchy);
        }
        turn_subtree(bones, bone.index(), rotation, &|bone| {
            model.rig.parent(bone)
        });
    }
    Ok(Pose::Blended(BlendedFrame { bones, leader }))
}

/// The entries of `scratch` that a pose takes, if it has enough and the model has the `named` bones.
#[inline(always)]
pub(super) fn scratch_for<'s>(
    model: &Model,
    named: [Option<BoneId>; 2],
    scratch: &'s mut [Affine],
) -> Result<&'s mut [Affine], PoseError> {
    let needed = model.scratch_len();
    let bones = scratch
        .get_mut(..needed)
        .ok_or(PoseError::ScratchTooShort(needed))?;
    for named in named {
        if let Some(bone) = named.filter(|bone| bone.index() >= model.bone_count()) {
            return Err(PoseError::NoSuchBone(bone));
        }
    }
    Ok(bones)
}

/// Makes a pose of the track bones' own transforms, and applies `turn`.
#[inline(always)]
pub(super) fn compose<'s>(
    tracks: &Tracks<'s>,
    turn: Option<&(BoneId, Rotation)>,
    mouth: u8,
    bones: &'s mut [Affine],
) -> Pose<'s> {
    let (skeleton, map) = (&tracks.model.skeleton, tracks.map);
    skeleton.compose(&tracks.jaw_at(mouth), bones);
    if let Some((bone, rotation)) = turn {
        turn_subtree(bones, map[bone.index()].into(), rotation, &|bone| {
            skeleton.parent(bone)
        });
    }
    Pose::Tracks { bones, map }
}

/// Tells which bones hang from one, when asked of each bone in order.
struct Subtree {
    root: usize,
    /// The answer for the bone before.
    holds_last: bool,
}

impl Subtree {
    fn new(root: usize) -> Self {
        Self {
            root,
            holds_last: false,
        }
    }

    /// Parents come before their children, and most often directly before.
    #[inline(always)]
    fn holds(&mut self, bone: usize, parent: impl Fn(usize) -> Option<usize>) -> bool {
        let mut above = Some(bone);
        while let Some(at) = above.filter(|&at| at > self.root) {
            if at + 1 == bone {
                return self.holds_last;
            }
            above = parent(at);
        }
        self.holds_last = above == Some(self.root);
        self.holds_last
    }
}

/// Blends one clip's local transforms over those in `bones`.
#[inline(never)]
pub(super) fn apply_tracks(tracks: &Tracks, source: &Source, bones: &mut [Affine]) {
    let (Keys::Tracks(keys), skeleton) = (&source.clip.keys, &tracks.model.skeleton) else {
        return;
    };
    let mut cursor = keys.cursor(skeleton, source.phase.position(keys.intervals()));
    let weight = source.weight;
    let root = source.root.and_then(|root| tracks.map.get(root.index()));
    let mut subtree = root.map(|&root| Subtree::new(root.into()));
    if weight >= ONE && subtree.is_none() {
        return cursor.decode(bones);
    }
    let mut batch = [Affine {
        r: [[0; 3]; 3],
        t: [0; 3],
    }; BATCH];
    for (first, bones) in (0..).step_by(BATCH).zip(bones.chunks_mut(BATCH)) {
        cursor.decode(&mut batch);
        let mut start = 0;
        while start < bones.len() {
            // Bones that the source covers come in runs. The one after a run is not covered.
            let mut end = bones.len();
            if let Some(subtree) = &mut subtree {
                let is_past =
                    |&index: &usize| !subtree.holds(first + index, |bone| skeleton.parent(bone));
                end = (start..end).find(is_past).unwrap_or(end);
            }
            let (run, overlays) = (&mut bones[start..end], &batch[start..end]);
            match weight >= ONE {
                true => run.copy_from_slice(overlays),
                false => Affine::blend_locals(run, overlays, weight),
            }
            start = end + 1;
        }
    }
}

#[inline(never)]
pub(super) fn frame<'a>(source: &Source<'a>) -> Option<InterpolatedModelFrame<'a>> {
    match &source.clip.keys {
        Keys::Palette(palette) => Some(palette.sample(source.phase, source.clip.loops())),
        Keys::Tracks(_) => None,
    }
}

/// Turns `root` about its origin, with all that hangs from it.
#[inline(never)]
fn turn_subtree(
    bones: &mut [Affine],
    root: usize,
    rotation: &Rotation,
    parent: &dyn Fn(usize) -> Option<usize>,
) {
    let (rotation, pivot) = (rotation.mirrored(), Vec3::from_bits(bones[root].t));
    let mut subtree = Subtree::new(root);
    for (index, bone) in bones.iter_mut().enumerate().skip(root) {
        if subtree.holds(index, parent) {
            bone.r = (rotation * Rotation(bone.r)).0;
            bone.t = rotation
                .transform(&(Vec3::from_bits(bone.t) - pivot), &pivot)
                .to_bits();
        }
    }
}
