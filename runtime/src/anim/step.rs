//! What happened while a player advanced: events and root motion.

use super::playhead::{Events, Sweep};
use crate::clips::{Event, Phase};
use crate::format::chunks::RootKey;
use crate::math::scalar::{mul_wide, scale_by_power};
use crate::math::{Angle, Fixed, Rotation, Vec3};
use crate::model::Model;

/// The events and the root motion of one [`Player::advance`](crate::Player::advance).
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub(super) current: Option<Sweep<'a>>,
    /// The clip that is fading out, and its Q12 share.
    pub(super) fading: Option<Sweep<'a>>,
    pub(super) fading_share: i32,
    pub(super) layer: Option<Sweep<'a>>,
    pub(super) unit_shift: i32,
    /// A mixer's, which comes from more clips than the sweeps have.
    pub(super) mixed_motion: Option<RootMotion>,
}

/// How far a clip moves its character. The clip itself plays on the spot, and the game applies this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RootMotion {
    /// In inches along the model's own axes as they were before the step. Pass it to
    /// [`Placement::apply`](crate::math::Placement::apply) for the new position.
    pub offset: Vec3,
    /// Towards the model's left.
    pub yaw: Angle,
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub(super) fn of_one_clip(current: Option<Sweep<'a>>, model: &Model) -> Self {
        Self {
            current,
            fading: None,
            fading_share: 0,
            layer: None,
            unit_shift: model.unit_shift(),
            mixed_motion: None,
        }
    }

    /// Each event that the clip passed, and then each that the layer passed: once for every time it
    /// was passed, however long the step. A clip that is fading out delivers none.
    #[inline]
    pub fn events(&self) -> impl Iterator<Item = Event> + use<'a> {
        let of = |sweep: &Option<Sweep<'a>>| sweep.as_ref().map(Events::of).unwrap_or_default();
        of(&self.current).chain(of(&self.layer))
    }

    /// How far the model should move. During a cross-fade it is a blend of both clips' motion.
    pub fn root_motion(&self) -> RootMotion {
        if let Some(motion) = self.mixed_motion {
            return motion;
        }
        let current = self.current.as_ref();
        let motion = current.map(|sweep| self.motion(sweep)).unwrap_or_default();
        let Some(fading) = &self.fading else {
            return motion;
        };
        let (earlier, share) = (self.motion(fading), self.fading_share);
        let turn = (earlier.yaw - motion.yaw).0 as i16 as i32;
        RootMotion {
            offset: motion.offset + (earlier.offset - motion.offset) * Fixed::from_bits(share),
            yaw: motion.yaw + Angle(((turn * share) >> 12) as u16),
        }
    }

    #[inline(never)]
    pub(super) fn motion(&self, sweep: &Sweep) -> RootMotion {
        let keys = sweep.cues.root_keys();
        if keys.is_empty() {
            return RootMotion::default();
        }
        let at = |time| self.travelled(keys, Phase::of(time, sweep.duration));
        let Some(mut whole_laps) = sweep.laps.checked_sub(1) else {
            return at(sweep.from).until(&at(sweep.to));
        };
        let mut laps = at(sweep.duration);
        let mut motion = at(sweep.from).until(&laps);
        while whole_laps > 0 {
            if whole_laps & 1 != 0 {
                motion = motion.then(&laps);
            }
            (laps, whole_laps) = (laps.then(&laps), whole_laps >> 1);
        }
        motion.then(&at(sweep.to))
    }

    /// From the clip's start.
    #[inline(never)]
    fn travelled(&self, keys: &[RootKey], phase: Phase) -> RootMotion {
        let position = phase.q16() * keys.len().saturating_sub(1) as u32;
        let index = position as usize >> 16;
        let Some(from) = keys.get(index) else {
            return RootMotion::default();
        };
        let to = keys.get(index + 1).unwrap_or(from);
        let lerp = |a: i32, b: i32| {
            a.wrapping_add((mul_wide(position as i32 & 0xFFFF, b.wrapping_sub(a)) >> 16) as i32)
        };
        let inches = |stored| scale_by_power(stored, 12 - self.unit_shift);
        let mut offset = Vec3::ZERO;
        for (axis, out) in offset.as_bits_mut().iter_mut().enumerate() {
            *out = lerp(inches(from.offset[axis]), inches(to.offset[axis]));
        }
        offset.z = offset.z.saturating_neg();
        RootMotion {
            offset,
            yaw: Angle(lerp(from.yaw, to.yaw) as u16),
        }
    }
}

impl RootMotion {
    #[inline(never)]
    fn then(&self, next: &Self) -> Self {
        Self {
            offset: Rotation::yaw(self.yaw).transform(&next.offset, &self.offset),
            yaw: self.yaw + next.yaw,
        }
    }

    /// The motion that leads from this one to `later`.
    #[inline(never)]
    fn until(&self, later: &Self) -> Self {
        let offset = later.offset - self.offset;
        Self {
            offset: match self.yaw {
                Angle::ZERO => offset,
                yaw => Rotation::yaw(-yaw) * offset,
            },
            yaw: later.yaw - self.yaw,
        }
    }
}
