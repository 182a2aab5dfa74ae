//! The player, its steps, morphs and inverse kinematics.

use core::ffi::c_char;

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{Affine, BoneId, ClipId, IkChainId, Micros, MorphWeight, Play};

use super::Player;
use crate::c::*;
use crate::convert::{Nullable, Out, Raw, array};
use crate::handle::{Bending, Model, Posed, Slot, Stepped};
use crate::status::{BAD_ARGUMENT, NO_SUCH_ID, Result};

const _: () = assert!(HMD8_NTSC_FIELD as u32 == Micros::NTSC_FRAME.0);
const _: () = assert!(HMD8_PAL_FIELD as u32 == Micros::PAL_FRAME.0);

pub(super) fn request(clip: ClipId, repeat: u32, fade: Micros) -> Result<Play> {
    let play = Play::new(clip).fading(fade);
    match repeat as i32 {
        HMD8_PLAY_AS_AUTHORED => Ok(play),
        HMD8_PLAY_LOOP => Ok(play.looped()),
        HMD8_PLAY_ONCE => Ok(play.once()),
        _ => Err(BAD_ARGUMENT),
    }
}

/// # Safety
/// The game lends so many bones until it has finished with the pose.
#[inline(always)]
pub(super) unsafe fn scratch(
    first: Raw<hmd8_scratch_bone>,
    bones: u32,
) -> Result<&'static mut [Affine]> {
    const { assert!(size_of::<Affine>() == size_of::<hmd8_scratch_bone>()) };
    // SAFETY: the caller's promise, and any bits are a bone.
    unsafe { array(first.0.cast(), bones) }
}

pub fn player_init(out: Slot<Player>, clip: ClipId) -> Result {
    out.set(Player::new(clip))
}

pub fn player_play(player: &mut Player, clip: ClipId, repeat: u32, fade: Micros) -> Result {
    request(clip, repeat, fade).map(|play| player.play(play))
}

pub fn player_play_layer(
    player: &mut Player,
    bone: BoneId,
    clip: ClipId,
    repeat: u32,
    fade: Micros,
) -> Result {
    request(clip, repeat, fade).map(|play| player.play_layer(bone, play))
}

pub fn player_stop_layer(player: &mut Player) -> Result {
    player.stop_layer();
    Ok(())
}

pub fn player_set_speed(player: &mut Player, speed: Fixed) -> Result {
    player.speed = Some(speed)
        .filter(|&speed| speed >= 0)
        .ok_or(BAD_ARGUMENT)?;
    Ok(())
}

pub fn player_set_mouth(player: &mut Player, opening: u8) -> Result {
    player.mouth = Some(opening)
        .filter(|&opening| opening <= 64)
        .ok_or(BAD_ARGUMENT)?;
    Ok(())
}

pub fn player_turn_bone(player: &mut Player, bone: BoneId, turn: Nullable<Rotation>) -> Result {
    player.turn = turn.0.map(|turn| (bone, turn));
    Ok(())
}

pub fn player_seek(player: &mut Player, model: &Model, time: Micros) -> Result {
    player.seek(model, time);
    Ok(())
}

pub fn player_clip(player: &Player, out: Out<u32>) -> Result {
    out.set(player.clip().0.into())
}

pub fn player_time(player: &Player, out: Out<u32>) -> Result {
    out.set(player.time().0)
}

pub fn player_is_finished(player: &Player, model: &Model, out: Out<u32>) -> Result {
    out.set(player.is_finished(model).into())
}

pub fn player_advance(
    player: &mut Player,
    model: &Model,
    elapsed: Micros,
    out: Nullable<Slot<Stepped>>,
) -> Result {
    let step = player.step(model, elapsed);
    out.0.map_or(Ok(()), |out| out.set(model.source.lend(step)))
}

pub fn step_event(step: &Stepped, index: usize, out: Out<u32>) -> Result {
    out.set(step.events().nth(index).ok_or(NO_SUCH_ID)?.id.0.into())
}

pub unsafe fn step_event_options(
    step: &Stepped,
    model: &Model,
    index: usize,
    out: Raw<c_char>,
    size: u32,
) -> Result {
    let text = model.event_options(step.events().nth(index).ok_or(NO_SUCH_ID)?);
    // SAFETY: the game lends them.
    let out: &mut [u8] = unsafe { array(out.0.cast(), size)? };
    let out = out.get_mut(..=text.len()).ok_or(BAD_ARGUMENT)?;
    (out.iter_mut().zip(text.bytes().chain([0]))).for_each(|(to, from)| *to = from);
    Ok(())
}

pub fn step_move(step: &Stepped, placement: Out<Placement>) -> Result {
    let (motion, mut moved) = (step.root_motion(), placement.get());
    moved.position = moved.apply(motion.offset);
    if motion.yaw != Angle::ZERO {
        moved.rotation = moved.rotation * Rotation::yaw(motion.yaw);
    }
    placement.set(moved)
}

pub unsafe fn player_pose(
    player: &Player,
    model: &Model,
    first: Raw<hmd8_scratch_bone>,
    bones: u32,
    out: Slot<Posed>,
) -> Result {
    // SAFETY: the game lends them.
    let posture = player.pose(model, unsafe { scratch(first, bones)? })?;
    out.set(model.source.lend(posture))
}

pub unsafe fn posture_set_morphs(
    posture: &mut Posed,
    weights: Raw<hmd8_morph_weight>,
    count: u32,
) -> Result {
    const {
        assert!(size_of::<MorphWeight>() == 4 && core::mem::offset_of!(MorphWeight, weight) == 2);
    }
    // SAFETY: the game keeps them, and the two types are alike.
    posture.value = posture.with_morphs(unsafe { array(weights.0.cast(), count)? });
    Ok(())
}

pub unsafe fn ik_begin(
    out: Slot<Bending>,
    player: &Player,
    model: &Model,
    placement: Placement,
    first: Raw<hmd8_scratch_bone>,
    bones: u32,
) -> Result {
    // SAFETY: the game lends them.
    let pose = player.pose_for_ik(model, placement, unsafe { scratch(first, bones)? })?;
    out.set(model.source.lend(pose))
}

pub fn ik_end(ik: &Bending, chain: IkChainId, out: Out<Vec3>) -> Result {
    out.set(ik.end(chain)?)
}

pub fn ik_reach(
    ik: &mut Bending,
    chain: IkChainId,
    target: Vec3,
    out: Nullable<Out<u32>>,
) -> Result {
    let is_there = ik.value.reach(chain, target)?;
    out.0.map_or(Ok(()), |out| out.set(is_there.into()))
}

pub fn ik_turn_end(ik: &mut Bending, chain: IkChainId, turn: Rotation) -> Result {
    Ok(ik.value.turn_end(chain, turn)?)
}

pub fn ik_finish(ik: Slot<Bending>, out: Slot<Posed>) -> Result {
    let ik = ik.take()?;
    out.set(ik.source.lend(ik.value.posture()))
}
