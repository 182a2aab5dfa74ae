//! C's one player, which becomes a mixer at its first blend.

use core::ops::{Deref, DerefMut};

use hmd8::math::{Fixed, Placement, Unit};
use hmd8::{Affine, ClipId, IkPose, Micros, Mixer, Model, ParameterId, PoseError, Posture, Step};

use super::request;
use crate::status::{BAD_ARGUMENT, Result};

type Scratch = &'static mut [Affine];
type Posed<T> = core::result::Result<T, PoseError>;

pub struct Player {
    mixer: Mixer,
    /// Only the calls that blend set this, so a game that makes none does not link the mixer's code.
    mixing: Option<&'static Mixing>,
}

struct Mixing {
    advance: fn(&mut Mixer, &Model<'static>, Micros) -> Step<'static>,
    posture: fn(&Mixer, &Model<'static>, Scratch) -> Posed<Posture<'static>>,
    ik_pose: fn(&Mixer, &Model<'static>, Placement, Scratch) -> Posed<IkPose<'static>>,
}

impl Player {
    pub(super) fn new(clip: ClipId) -> Self {
        Self {
            mixer: Mixer::new(clip),
            mixing: None,
        }
    }

    fn mixer(&mut self) -> &mut Mixer {
        self.mixing = Some(&Mixing {
            advance: |mixer, model, elapsed| mixer.advance(model, elapsed),
            posture: |mixer, model, scratch| mixer.posture(model, scratch),
            ik_pose: |mixer, model, placement, scratch| mixer.ik_pose(model, placement, scratch),
        });
        &mut self.mixer
    }

    #[inline(always)]
    pub(super) fn step(&mut self, model: &Model<'static>, elapsed: Micros) -> Step<'static> {
        match self.mixing {
            Some(mixing) => (mixing.advance)(&mut self.mixer, model, elapsed),
            None => self.advance(model, elapsed),
        }
    }

    #[inline(always)]
    pub(super) fn pose(&self, model: &Model<'static>, scratch: Scratch) -> Posed<Posture<'static>> {
        match self.mixing {
            Some(mixing) => (mixing.posture)(&self.mixer, model, scratch),
            None => self.posture(model, scratch),
        }
    }

    #[inline(always)]
    pub(super) fn pose_for_ik(
        &self,
        model: &Model<'static>,
        placement: Placement,
        scratch: Scratch,
    ) -> Posed<IkPose<'static>> {
        match self.mixing {
            Some(mixing) => (mixing.ik_pose)(&self.mixer, model, placement, scratch),
            None => self.ik_pose(model, placement, scratch),
        }
    }
}

impl Deref for Player {
    type Target = hmd8::Player;

    #[inline(always)]
    fn deref(&self) -> &hmd8::Player {
        &self.mixer.player
    }
}

impl DerefMut for Player {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut hmd8::Player {
        &mut self.mixer.player
    }
}

fn fraction(weight: i16) -> Result<Unit> {
    let is_in_range = (0..=4096).contains(&weight);
    is_in_range
        .then(|| Unit::from_bits(weight))
        .ok_or(BAD_ARGUMENT)
}

pub fn player_set_parameter(player: &mut Player, parameter: ParameterId, value: Fixed) -> Result {
    player.mixer().set_parameter(parameter, value);
    Ok(())
}

pub fn player_blend(player: &mut Player, from: ClipId, to: ClipId, weight: i16) -> Result {
    fraction(weight).map(|weight| player.mixer().blend(from, to, weight))
}

pub fn player_add(player: &mut Player, clip: ClipId, repeat: u32, weight: i16) -> Result {
    let (play, weight) = (request(clip, repeat, Micros(0))?, fraction(weight)?);
    let mixer = player.mixer();
    mixer.add(play);
    mixer.added_weight = weight;
    if weight == 0 {
        mixer.stop_adding();
    }
    Ok(())
}

pub fn player_set_added_weight(player: &mut Player, weight: i16) -> Result {
    fraction(weight).map(|weight| player.mixer.added_weight = weight)
}
