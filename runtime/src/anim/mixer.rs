//! A player with blends that a game steers: parameters, two clips in step, and an added clip.

use super::blend::{self, Source};
use super::grids::{Grids, Values};
use super::player::source;
use super::playhead::{Playhead, Sweep};
use super::{IkPose, Play, Player, PoseError, RootMotion, Step, additive};
use crate::clips::{Clip, Keys, Micros, Phase, Posture, Tracks};
use crate::format::extras::MAX_PARAMETERS;
use crate::hma1::Affine;
use crate::ids::{BoneId, ClipId, ParameterId};
use crate::math::scalar::{divide, divide_wide, mul, mul_wide};
use crate::math::transform::ONE;
use crate::math::{Angle, Fixed, Placement, Unit};
use crate::model::Model;

/// A [`Player`] whose clips a game can steer by parameters, blend by a weight, and add to. It is
/// plain data. Call its own `advance` and `posture`, and not the player's.
///
/// ```
/// use hmd8::{Affine, Micros, Mixer, Model, math::Unit};
/// # let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fox-tracks.hmd8"));
/// let fox = Model::from_bytes(bytes)?;
/// let [idle, walk] = ["idle", "walk"].map(|name| fox.find_clip(name).unwrap());
/// let mut mixer = Mixer::new(walk);
/// mixer.blend(walk, idle, Unit::from_num(0.25));
/// let travel = mixer.advance(&fox, Micros::NTSC_FRAME * 2).root_motion();
/// assert!(travel.offset.x > 0);
/// let mut scratch = [Affine::IDENTITY; 32];
/// let posture = mixer.posture(&fox, &mut scratch)?;
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[doc(alias("blend_space", "blend_tree", "pose_parameter", "additive", "aim"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mixer {
    /// Starts clips and layers, and holds the speed, the mouth and the turned bone.
    pub player: Player,
    /// How much of the [added](Self::add) clip applies, from 0 to 1. It starts at 1.
    pub added_weight: Unit,
    values: Values,
    /// Whenever the first clip plays, the second has this Q12 weight.
    pair: (ClipId, ClipId, i32),
    /// With the clip whose first frame its change is measured from.
    added: Option<(Playhead, ClipId)>,
}

/// The clips that stand for one, with Q12 weights that sum to about 1.
struct Mix {
    parts: [(ClipId, i32); 6],
    count: usize,
    /// The clip whose time the playhead counts: its own, unless that is a still pose.
    clock: ClipId,
}

impl Mixer {
    /// At the start of a clip, with no parameter set.
    pub fn new(play: impl Into<Play>) -> Self {
        Self {
            player: Player::new(play),
            added_weight: Unit::ONE,
            values: Values {
                all: [0; MAX_PARAMETERS],
                are_set: 0,
            },
            pair: (ClipId(0), ClipId(0), 0),
            added: None,
        }
    }

    /// Sets a parameter for every clip that it steers. The value is wrapped if the parameter wraps,
    /// and kept within its [range](Model::parameter_range). Until a parameter is set, each clip
    /// plays as it was cooked.
    #[inline]
    pub fn set_parameter(&mut self, parameter: ParameterId, value: Fixed) {
        if let Some(own) = self.values.all.get_mut(parameter.index()) {
            *own = value.to_bits();
            self.values.are_set |= 1 << parameter.0;
        }
    }

    /// Whenever `from` plays, blends it towards `to` by a `weight` from 0 to 1. The two keep in step,
    /// as a walk and a run must, and the events are those of `from`. It replaces any earlier blend.
    #[inline]
    pub fn blend(&mut self, from: ClipId, to: ClipId, weight: Unit) {
        self.pair = (from, to, i32::from(weight.to_bits()).clamp(0, ONE));
    }

    /// Starts adding a clip's change from its own first frame to whatever else plays, such as a
    /// flinch. It replaces any other, has no fade or events, and ends by itself if it plays once.
    pub fn add(&mut self, play: impl Into<Play>) {
        let play = play.into();
        self.add_relative_to(play.clip, play);
    }

    /// [`add`](Self::add), measuring the change from the first frame of `reference`. A still pose
    /// is added until it is stopped.
    pub fn add_relative_to(&mut self, reference: ClipId, play: impl Into<Play>) {
        let play = play.into();
        self.added = Some((Playhead::new(play.clip, play.repeat), reference));
    }

    /// Stops the added clip at once.
    pub fn stop_adding(&mut self) {
        self.added = None;
    }

    /// The added clip, until it has ended.
    pub fn added(&self) -> Option<ClipId> {
        self.added.map(|(playhead, _)| playhead.clip)
    }

    /// As [`Player::advance`]. The clips of a blend share one phase, which moves at the weighted mean
    /// of their rates, and the root motion is the same mean of theirs.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn advance<'a>(&mut self, model: &Model<'a>, elapsed: Micros) -> Step<'a> {
        let (grids, scaled) = (
            Grids::new(model, &self.values),
            self.player.at_speed(elapsed),
        );
        let (mut mixes, mut times) = ([None, None, None], [scaled; 3]);
        for (index, playhead) in self.player.playheads().into_iter().enumerate() {
            if let Some(playhead) = playhead {
                let mix = Mix::of(model, &grids, &self.pair, playhead.clip);
                times[index] = mix.pace(model, scaled);
                mixes[index] = Some((core::mem::replace(&mut playhead.clip, mix.clock), mix));
            }
        }
        let mut step = self.player.advance_apart(model, elapsed, times);
        for (playhead, mix) in self.player.playheads().into_iter().zip(&mixes) {
            if let (Some(playhead), Some((own, _))) = (playhead, mix) {
                playhead.clip = *own;
            }
        }

        let (mut motion, mut yaw) = (RootMotion::default(), 0);
        let sweeps = [
            (&step.current, ONE - step.fading_share),
            (&step.fading, step.fading_share),
        ];
        for ((sweep, share), mix) in sweeps.into_iter().zip(&mixes) {
            let (Some(sweep), Some((_, mix))) = (sweep, mix) else {
                continue;
            };
            for (clip, weight) in mix
                .parts()
                .iter()
                .filter_map(|&(id, weight)| Some((model.clip(id)?, weight)))
            {
                let (cues, weight) = (clip.timeline.cues, mul(weight, share) >> 12);
                let own = step.motion(&Sweep { cues, ..*sweep });
                motion.offset += own.offset * Fixed::from_bits(weight);
                yaw += mul((own.yaw.0 as i16).into(), weight);
            }
        }
        motion.yaw = Angle(((yaw + 2048) >> 12) as u16);
        step.mixed_motion = Some(motion);

        if let Some((playhead, _)) = &mut self.added {
            let sweep = playhead.advance(&model.clips, scaled);
            self.added
                .take_if(|_| sweep.is_some_and(|sweep| sweep.finished && sweep.duration.0 > 0));
        }
        step
    }

    /// As [`Player::posture`]. It poses every bone, whatever the level of detail. With bone palettes
    /// it can only [`blend`](Self::blend), and during a cross-fade it shows the heavier of the two.
    #[inline(never)]
    pub fn posture<'s>(
        &self,
        model: &Model<'s>,
        scratch: &'s mut [Affine],
    ) -> Result<Posture<'s>, PoseError> {
        let Some(tracks) = &model.clips.tracks else {
            return self.as_cross_fade(model)?.posture(model, scratch);
        };
        let player = &self.player;
        let (fading, layer) = (player.fading_clip(), player.layer_clip());
        let named = [player.turn.map(|turn| turn.0), layer.map(|layer| layer.2)];
        let mut stack = Stack {
            model,
            tracks,
            bones: blend::scratch_for(model, named, scratch)?,
            grids: Grids::new(model, &self.values),
            pair: &self.pair,
            weight: 0,
        };
        let earlier = fading.map_or(0, |(_, weight)| weight);
        let (leader, phase) = stack.lay(&player.current, ONE - earlier, None)?;
        if let Some((playhead, weight)) = fading {
            stack.lay(playhead, weight, None)?;
        }
        if let Some((playhead, weight, root)) = layer {
            stack.weight = ONE - weight;
            stack.lay(playhead, weight, Some(root))?;
        }
        let before = fading.map(|(playhead, _)| playhead.clip);
        stack.add_offsets(player.clip(), before, earlier);
        if let Some((playhead, reference)) = &self.added {
            stack.add_clip(playhead, *reference, self.added_weight)?;
        }
        let pose = blend::compose(tracks, player.turn.as_ref(), player.mouth, stack.bones);
        let mut posture =
            Posture::in_clip(pose, player.mouth, model.clips.mesh_cues(&leader), phase);
        posture.spread = Posture::TURNED;
        Ok(posture)
    }

    /// As [`Player::ik_pose`].
    pub fn ik_pose<'s>(
        &self,
        model: &Model<'s>,
        placement: Placement,
        scratch: &'s mut [Affine],
    ) -> Result<IkPose<'s>, PoseError> {
        if !model.has_tracks() {
            return self
                .as_cross_fade(model)?
                .ik_pose(model, placement, scratch);
        }
        let phase = self.posture(model, scratch)?.phase;
        let leader = source(model, &self.player.current, ONE, None)?;
        let leader = Source { phase, ..leader };
        Ok(IkPose::new(
            model,
            &leader,
            self.player.mouth,
            placement,
            scratch,
        ))
    }

    /// A player that shows the blend as a cross-fade, which is all that bone palettes can do.
    #[cold]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn as_cross_fade(&self, model: &Model) -> Result<Player, PoseError> {
        let (mut player, (from, to, weight)) = (self.player, self.pair);
        if self.added.is_some() {
            return Err(PoseError::NeedsTracks);
        } else if player.clip() != from || weight == 0 {
            return Ok(player);
        }
        let length = |id| {
            Ok(model
                .clip(id)
                .ok_or(PoseError::NoSuchClip(id))?
                .duration()
                .0)
        };
        let mut other = Playhead {
            clip: to,
            ..player.current
        };
        if let (own @ 1.., others) = (length(from)?, length(to)?) {
            let phase = Phase::of(other.time, Micros(own));
            other.time.0 = ((u64::from(others) * u64::from(phase.q16())) >> 16) as u32;
        }
        player.mix_in(other, weight);
        Ok(player)
    }
}

impl Mix {
    #[inline(never)]
    fn of(
        model: &Model,
        grids: &Grids,
        &(from, to, weight): &(ClipId, ClipId, i32),
        clip: ClipId,
    ) -> Self {
        let mut mix = Self {
            parts: [(clip, 0); 6],
            count: 0,
            clock: clip,
        };
        if clip != from || weight == 0 {
            mix.add(grids, clip, ONE);
            return mix;
        }
        mix.add(grids, from, ONE - weight);
        mix.add(grids, to, weight);
        if model.clip(from).is_some_and(|clip| clip.duration().0 == 0) {
            mix.clock = to;
        }
        mix
    }

    /// Adds a clip, or the cells of its grid.
    #[inline(never)]
    fn add(&mut self, grids: &Grids, clip: ClipId, share: i32) {
        let grid = grids.of(clip).first().and_then(|&index| grids.get(index));
        let Some(grid) = grid.filter(|grid| !grid.clips.is_empty()) else {
            return self.push(clip, share);
        };
        for (cell, weight) in grids.corners(&grid) {
            let id = grid.clips.get(cell).map_or(clip, |&id| ClipId(id));
            self.push(id, mul(weight, share) >> 12);
        }
    }

    #[inline(always)]
    fn push(&mut self, clip: ClipId, weight: i32) {
        if let Some(part) = self.parts.get_mut(self.count).filter(|_| weight > 0) {
            *part = (clip, weight);
            self.count += 1;
        }
    }

    #[inline(always)]
    fn parts(&self) -> &[(ClipId, i32)] {
        self.parts.get(..self.count).unwrap_or(&[])
    }

    /// How far the clock's clip goes while its parts play for `elapsed`. A still part has no rate.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn pace(&self, model: &Model, elapsed: Micros) -> Micros {
        if self.parts() == [(self.clock, ONE)] {
            return elapsed;
        }
        let length = |id| {
            model
                .clip(id)
                .map_or(0, |clip| (clip.duration().0 >> 6) as i32)
        };
        let (own, mut rate) = (length(self.clock), 0_u32);
        for &(clip, weight) in self.parts() {
            if let length @ 1.. = length(clip) {
                rate = rate.saturating_add(divide_wide(mul_wide(weight, own), length) as u32);
            }
        }
        let scaled = (u64::from(elapsed.0) * u64::from(rate) + 2048) >> 12;
        Micros(u32::try_from(scaled).unwrap_or(u32::MAX))
    }
}

/// A pose that is being built, as each track bone's own transform.
struct Stack<'a, 's> {
    model: &'a Model<'s>,
    tracks: &'a Tracks<'s>,
    bones: &'s mut [Affine],
    grids: Grids<'a>,
    pair: &'a (ClipId, ClipId, i32),
    /// Of the clips that `bones` is the mean of so far, in Q12.
    weight: i32,
}

impl<'s> Stack<'_, 's> {
    #[inline(always)]
    fn clip(&self, id: ClipId) -> Result<Clip<'s>, PoseError> {
        self.model.clip(id).ok_or(PoseError::NoSuchClip(id))
    }

    /// Blends in the parts of a playhead's clip, and returns that clip and its phase.
    #[inline(never)]
    fn lay(
        &mut self,
        playhead: &Playhead,
        share: i32,
        root: Option<BoneId>,
    ) -> Result<(Clip<'s>, Phase), PoseError> {
        let (mix, own) = (
            Mix::of(self.model, &self.grids, self.pair, playhead.clip),
            self.clip(playhead.clip)?,
        );
        let length = match mix.clock == playhead.clip {
            true => own.duration(),
            false => self.clip(mix.clock)?.duration(),
        };
        let phase = Phase::of(playhead.time, length);
        for &(id, weight) in mix.parts() {
            let weight @ 1.. = mul(weight, share) >> 12 else {
                continue;
            };
            self.weight += weight;
            let source = Source {
                clip: if id == playhead.clip {
                    own
                } else {
                    self.clip(id)?
                },
                phase,
                weight: divide((weight << 12) as u32, self.weight as u32) as i32,
                root,
            };
            blend::apply_tracks(self.tracks, &source, self.bones);
        }
        Ok((own, phase))
    }

    /// Adds a clip's offsets. Those that it does not share with one that is fading out fade too.
    #[inline(never)]
    fn add_offsets(&mut self, clip: ClipId, fading: Option<ClipId>, fading_share: i32) {
        let (own, others) = (
            self.grids.of(clip),
            fading.map_or(&[][..], |clip| self.grids.of(clip)),
        );
        for (index, &number) in own.iter().chain(others).enumerate() {
            let share = match index < own.len() {
                true if others.contains(&number) => ONE,
                true => ONE - fading_share,
                false if own.contains(&number) => continue,
                false => fading_share,
            };
            if let Some(grid) = self.grids.get(number).filter(|grid| grid.clips.is_empty()) {
                additive::add_offsets(&grid, &self.grids.corners(&grid), share, self.bones);
            }
        }
    }

    #[inline(never)]
    fn add_clip(
        &mut self,
        playhead: &Playhead,
        reference: ClipId,
        weight: Unit,
    ) -> Result<(), PoseError> {
        let (moved, reference) = (self.clip(playhead.clip)?, self.clip(reference)?);
        let (skeleton, weight) = (
            &self.tracks.model.skeleton,
            i32::from(weight.to_bits()).min(ONE),
        );
        if let (Keys::Tracks(from), Keys::Tracks(to), 1..) = (&reference.keys, &moved.keys, weight)
        {
            let position = Phase::of(playhead.time, moved.duration()).position(to.intervals());
            let (from, to) = (
                &mut from.cursor(skeleton, 0),
                &mut to.cursor(skeleton, position),
            );
            additive::add_change(from, to, weight, self.bones);
        }
        Ok(())
    }
}
