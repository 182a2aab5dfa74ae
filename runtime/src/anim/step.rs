//! What happened while a player advanced: events and root motion.

use super::playhead::Sweep;
use crate::clips::{Event, Phase};
use crate::math::{Angle, Fixed, Rotation, Vec3, scale_by_power};

/// What happened during one [`Player::advance`](crate::Player::advance).
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub(super) current: Option<Sweep<'a>>,
    /// The clip that is fading out, and its Q12 share.
    pub(super) fading: Option<(Sweep<'a>, i32)>,
    pub(super) layer: Option<Sweep<'a>>,
    pub(super) unit_shift: i32,
}

/// Travel that a clip leaves to the game, since it plays on the spot.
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
    /// Each event that the clip passed, and then each that the layer passed: once for every time it
    /// was passed, however long the step. A clip that is fading out delivers none.
    pub fn events(&self) -> impl Iterator<Item = Event> + use<'a> {
        [self.current, self.layer]
            .into_iter()
            .flatten()
            .flat_map(|sweep| sweep.events())
    }

    /// How far the model should move. During a cross-fade it is a blend of both clips' motion.
    pub fn root_motion(&self) -> RootMotion {
        let motion = self
            .current
            .map(|sweep| self.motion(&sweep))
            .unwrap_or_default();
        let Some((sweep, share)) = &self.fading else {
            return motion;
        };
        let earlier = self.motion(sweep);
        let turn = (earlier.yaw - motion.yaw).0 as i16 as i32;
        RootMotion {
            offset: motion.offset + (earlier.offset - motion.offset) * Fixed::from_bits(*share),
            yaw: motion.yaw + Angle(((turn * share) >> 12) as u16),
        }
    }

    fn motion(&self, sweep: &Sweep) -> RootMotion {
        let at = |phase| self.travelled(sweep, phase);
        let Some(mut whole_laps) = sweep.laps.checked_sub(1) else {
            return at(sweep.from).until(at(sweep.to));
        };
        let mut laps = at(Phase::END);
        let mut motion = at(sweep.from).until(laps);
        while whole_laps > 0 {
            if whole_laps & 1 != 0 {
                motion = motion.then(laps);
            }
            (laps, whole_laps) = (laps.then(laps), whole_laps >> 1);
        }
        motion.then(at(sweep.to))
    }

    /// From the clip's start.
    fn travelled(&self, sweep: &Sweep, phase: Phase) -> RootMotion {
        let keys = sweep.root_keys;
        let position = phase.q16() * keys.len().saturating_sub(1) as u32;
        let index = position as usize >> 16;
        let Some(from) = keys.get(index) else {
            return RootMotion::default();
        };
        let to = keys.get(index + 1).unwrap_or(from);
        let lerp = |a: i32, b: i32| {
            (a as i64 + (((b as i64 - a as i64) * (position & 0xFFFF) as i64) >> 16)) as i32
        };
        let inches = |stored| scale_by_power(stored, 12 - self.unit_shift);
        let [x, y, z] = [0, 1, 2].map(|i| lerp(inches(from.offset[i]), inches(to.offset[i])));
        RootMotion {
            offset: Vec3::from_bits([x, y, z.saturating_neg()]),
            yaw: Angle(lerp(from.yaw, to.yaw) as u16),
        }
    }
}

impl RootMotion {
    fn then(self, next: Self) -> Self {
        Self {
            offset: self.offset + Rotation::yaw(self.yaw) * next.offset,
            yaw: self.yaw + next.yaw,
        }
    }

    /// The motion that leads from this one to `later`.
    fn until(self, later: Self) -> Self {
        Self {
            offset: Rotation::yaw(-self.yaw) * (later.offset - self.offset),
            yaw: later.yaw - self.yaw,
        }
    }
}
