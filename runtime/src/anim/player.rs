//! Plays clips: timing, cross-fades, a layer and a turned bone.

use core::fmt;

use super::blend::{self, Source};
use super::playhead::Playhead;
use super::{Repeat, Step};
use crate::clips::{Micros, Posture};
use crate::hma1::Affine;
use crate::ids::{BoneId, ClipId, IkChainId};
use crate::math::scalar::fraction;
use crate::math::transform::ONE;
use crate::math::{Fixed, Rotation};
use crate::model::Model;

/// Plays clips for one character. It is plain data and borrows nothing, so pass the same model to
/// each call.
///
/// ```
/// use hmd8::{Micros, Model, Play, Player, math::Placement};
/// # let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fox-tracks.hmd8"));
/// let fox = Model::from_bytes(bytes)?;
/// let mut player = Player::new(fox.find_clip("walk").unwrap());
/// let (mut placement, mut footsteps) = (Placement::IDENTITY, 0);
/// for _ in 0..60 {
///     let step = player.advance(&fox, Micros::NTSC_FRAME * 2);
///     placement.position = placement.apply(step.root_motion().offset);
///     footsteps += step.events().count();
/// }
/// assert!(footsteps >= 2);
///
/// let attack = fox.find_clip("attack").unwrap();
/// player.play(Play::new(attack).once().fading(Micros::from_millis(200)));
/// assert!(!player.is_finished(&fox));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    pub(super) current: Playhead,
    /// The clip that `current` is taking over from, and how far it has.
    fading: Option<(Playhead, Ramp)>,
    layer: Option<Layer>,
    /// 1 is the source's own. It does not go below 0, and does not affect fades.
    pub speed: Fixed,
    /// From 0 for a closed mouth to 64 for an open one.
    pub mouth: u8,
    /// A bone to turn about its origin after animating it, with all that hangs from it. The turn is
    /// about the model's axes, so `Rotation::yaw` makes a head look left whatever the rig.
    pub turn: Option<(BoneId, Rotation)>,
}

/// A request to play a clip: which one, whether it loops, and how long it cross-fades.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Play {
    /// Which clip.
    pub clip: ClipId,
    /// What it does at its end.
    pub repeat: Repeat,
    /// How long it takes to take over.
    pub fade: Micros,
}

impl Play {
    /// At once, and looping if its source does.
    pub const fn new(clip: ClipId) -> Self {
        Self {
            clip,
            repeat: Repeat::AsAuthored,
            fade: Micros(0),
        }
    }

    /// Looping, whatever its source does.
    pub const fn looped(mut self) -> Self {
        self.repeat = Repeat::Loop;
        self
    }

    /// Once, whatever its source does.
    pub const fn once(mut self) -> Self {
        self.repeat = Repeat::Once;
        self
    }

    /// Cross-fading over `fade`.
    pub const fn fading(mut self, fade: Micros) -> Self {
        self.fade = fade;
        self
    }
}

impl From<ClipId> for Play {
    fn from(clip: ClipId) -> Self {
        Self::new(clip)
    }
}

/// Why a model could not be posed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoseError {
    /// The model has no such clip, or its level in a pool does not.
    NoSuchClip(ClipId),
    /// The model has no such bone.
    NoSuchBone(BoneId),
    /// The scratch array needs this many entries.
    ScratchTooShort(usize),
    /// Layers and added clips need a model that was cooked with `--anim tracks`.
    NeedsTracks,
    /// A plain file of palettes does not say which bones hang from which.
    NeedsHierarchy,
    /// The model has no such IK chain.
    NoSuchIkChain(IkChainId),
}

impl fmt::Display for PoseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchClip(clip) => write!(f, "the model, or its level, has no clip {}", clip.0),
            Self::NoSuchBone(bone) => write!(f, "the model has no bone {}", bone.0),
            Self::ScratchTooShort(needed) => write!(f, "posing needs {needed} scratch entries"),
            Self::NeedsTracks => {
                f.write_str("a layer or an added clip needs a model cooked with --anim tracks")
            }
            Self::NeedsHierarchy => f.write_str("a bone of a plain palette file cannot be turned"),
            Self::NoSuchIkChain(chain) => write!(f, "the model has no IK chain {}", chain.0),
        }
    }
}

impl core::error::Error for PoseError {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Ramp {
    done: u32,
    length: u32,
}

impl Ramp {
    #[inline(never)]
    fn weight(&self) -> i32 {
        if self.done >= self.length {
            ONE
        } else {
            (fraction(self.done, self.length) >> 4) as i32
        }
    }

    fn rise(&mut self, elapsed: Micros) {
        self.done = self.done.saturating_add(elapsed.0).min(self.length);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Layer {
    playhead: Playhead,
    root: BoneId,
    ramp: Ramp,
    leaving: bool,
}

impl Player {
    /// At the start of a clip.
    pub fn new(play: impl Into<Play>) -> Self {
        let play = play.into();
        Self {
            current: Playhead::new(play.clip, play.repeat),
            fading: None,
            layer: None,
            speed: Fixed::ONE,
            mouth: 0,
            turn: None,
        }
    }

    /// Starts a clip from its beginning. If a cross-fade is under way, the new one starts from
    /// whichever of its clips shows more.
    pub fn play(&mut self, play: impl Into<Play>) {
        let play = play.into();
        let from = match self.fading {
            Some((earlier, ramp)) if ramp.weight() < ONE / 2 => earlier,
            _ => self.current,
        };
        let length = play.fade.0;
        self.fading = (length > 0).then_some((from, Ramp { done: 0, length }));
        self.current = Playhead::new(play.clip, play.repeat);
    }

    /// Plays a second clip on `root` and the bones that hang from it, such as an attack above a
    /// walk. One that plays once then fades out as fast as it faded in.
    pub fn play_layer(&mut self, root: BoneId, play: impl Into<Play>) {
        let play = play.into();
        self.layer = Some(Layer {
            playhead: Playhead::new(play.clip, play.repeat),
            root,
            ramp: Ramp {
                done: 0,
                length: play.fade.0,
            },
            leaving: false,
        });
    }

    /// Fades the layer out as fast as it faded in.
    pub fn stop_layer(&mut self) {
        if let Some(layer) = &mut self.layer {
            layer.leaving = true;
        }
    }

    /// The clip that is playing, or fading in.
    pub fn clip(&self) -> ClipId {
        self.current.clip
    }

    /// The layer's clip, until it has faded out.
    pub fn layer(&self) -> Option<ClipId> {
        self.layer.map(|layer| layer.playhead.clip)
    }

    /// The time since the clip last started.
    pub fn time(&self) -> Micros {
        self.current.time
    }

    /// Whether a clip that plays once has reached its end.
    pub fn is_finished(&self, model: &Model) -> bool {
        let clip = model.clip(self.clip());
        clip.is_none_or(|clip| self.current.is_finished(&clip.timeline))
    }

    /// Jumps to a time in the clip, delivering none of the events on the way.
    pub fn seek(&mut self, model: &Model, time: Micros) {
        self.current = Playhead::new(self.clip(), self.current.repeat);
        if time.0 > 0 {
            self.current.advance(&model.clips, time);
        }
    }

    /// Moves on by `elapsed`, such as `Micros::NTSC_FRAME * 2` in a game that runs at 30 Hz.
    #[inline(never)]
    pub fn advance<'a>(&mut self, model: &Model<'a>, elapsed: Micros) -> Step<'a> {
        let scaled = if self.speed == Fixed::ONE {
            elapsed
        } else {
            self.at_speed(elapsed)
        };
        self.advance_apart(model, elapsed, [scaled; 3])
    }

    /// Fades follow `elapsed`, and each of the [`playheads`](Self::playheads) its own time.
    #[inline(always)]
    pub(super) fn advance_apart<'a>(
        &mut self,
        model: &Model<'a>,
        elapsed: Micros,
        [current, fading, layer]: [Micros; 3],
    ) -> Step<'a> {
        // With a return of its own, the usual step is built in place and not copied.
        if self.fading.is_none() && self.layer.is_none() {
            return Step::of_one_clip(self.current.advance(&model.clips, current), model);
        }
        let mut step = Step::of_one_clip(self.current.advance(&model.clips, current), model);
        self.advance_blends(model, [elapsed, fading, layer], &mut step);
        step
    }

    #[inline(never)]
    pub(super) fn at_speed(&self, elapsed: Micros) -> Micros {
        let scaled = (elapsed.0 as u64 * self.speed.to_bits().max(0) as u64 + 2048) >> 12;
        Micros(u32::try_from(scaled).unwrap_or(u32::MAX))
    }

    #[inline(never)]
    fn advance_blends<'a>(
        &mut self,
        model: &Model<'a>,
        [elapsed, of_fading, of_layer]: [Micros; 3],
        step: &mut Step<'a>,
    ) {
        if let Some((playhead, ramp)) = &mut self.fading {
            ramp.rise(elapsed);
            step.fading = playhead.advance(&model.clips, of_fading);
            step.fading_share = ONE - ramp.weight();
            self.fading.take_if(|_| step.fading_share == 0);
        }
        if let Some(layer) = &mut self.layer {
            step.layer = layer.playhead.advance(&model.clips, of_layer);
            if layer.leaving {
                layer.ramp.done = layer.ramp.done.saturating_sub(elapsed.0);
                self.layer.take_if(|layer| layer.ramp.done == 0);
            } else {
                layer.ramp.rise(elapsed);
                layer.leaving = step.layer.is_some_and(|sweep| sweep.finished);
            }
        }
    }

    /// The clip's, that of the one which is fading out, and the layer's.
    #[inline(always)]
    pub(super) fn playheads(&mut self) -> [Option<&mut Playhead>; 3] {
        [
            Some(&mut self.current),
            self.fading.as_mut().map(|(playhead, _)| playhead),
            self.layer.as_mut().map(|layer| &mut layer.playhead),
        ]
    }

    /// The clip that is fading out, and its Q12 weight.
    #[inline(always)]
    pub(super) fn fading_clip(&self) -> Option<(&Playhead, i32)> {
        (self.fading.as_ref()).map(|(playhead, ramp)| (playhead, ONE - ramp.weight()))
    }

    /// The layer's clip, its Q12 weight and its root.
    #[inline(always)]
    pub(super) fn layer_clip(&self) -> Option<(&Playhead, i32, BoneId)> {
        (self.layer.as_ref()).map(|layer| (&layer.playhead, layer.ramp.weight(), layer.root))
    }

    /// Blends the clip towards another by a Q12 weight. If it is fading in already, the heavier of the
    /// two stands for both.
    pub(super) fn mix_in(&mut self, other: Playhead, weight: i32) {
        let (done, length) = ((ONE - weight) as u32, ONE as u32);
        match self.fading {
            None => self.fading = Some((other, Ramp { done, length })),
            Some(_) if weight > ONE / 2 => self.current = other,
            Some(_) => {}
        }
    }

    /// Samples the animation: the model as it should be drawn now. `scratch` needs
    /// [`Model::scratch_len`] entries, and can be shared by all characters that are drawn one after
    /// another.
    #[doc(alias("sample", "evaluate"))]
    pub fn posture<'s>(
        &self,
        model: &Model<'s>,
        scratch: &'s mut [Affine],
    ) -> Result<Posture<'s>, PoseError> {
        if self.fading.is_some() || self.layer.is_some() || self.turn.is_some() {
            return self.blended_posture(model, scratch);
        }
        let clip = model.clips.get(self.clip().index());
        let located = clip.map(|clip| self.current.locate(&model.clips, clip));
        let (clip, phase) = located.ok_or(PoseError::NoSuchClip(self.clip()))?;
        let pose = model.clips.pose(&clip, phase, self.mouth, scratch);
        let pose = pose.ok_or_else(|| PoseError::ScratchTooShort(model.scratch_len()))?;
        let posture = Posture::in_clip(pose, self.mouth, model.clips.mesh_cues(&clip), phase);
        Ok(posture.sampled_from(self.clip()))
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(super) fn blended_posture<'s>(
        &self,
        model: &Model<'s>,
        scratch: &'s mut [Affine],
    ) -> Result<Posture<'s>, PoseError> {
        let base = source(model, &self.current, ONE, None)?;
        let mut overlays = [None, None];
        if let Some((playhead, ramp)) = &self.fading {
            overlays[0] = Some(source(model, playhead, ONE - ramp.weight(), None)?);
        }
        if let Some(layer) = &self.layer {
            overlays[1] = Some(source(
                model,
                &layer.playhead,
                layer.ramp.weight(),
                Some(layer.root),
            )?);
        }
        let pose = blend::pose(
            model,
            (&base, &overlays),
            self.turn.as_ref(),
            self.mouth,
            scratch,
        )?;
        let mut posture = Posture::in_clip(
            pose,
            self.mouth,
            model.clips.mesh_cues(&base.clip),
            base.phase,
        );
        posture.spread = if self.turn.is_some() {
            Posture::TURNED
        } else {
            Posture::BLENDED
        };
        Ok(posture)
    }
}

#[inline(never)]
pub(super) fn source<'a>(
    model: &Model<'a>,
    playhead: &Playhead,
    weight: i32,
    root: Option<BoneId>,
) -> Result<Source<'a>, PoseError> {
    let located = (model.clip(playhead.clip)).map(|clip| playhead.locate(&model.clips, clip));
    let (clip, phase) = located.ok_or(PoseError::NoSuchClip(playhead.clip))?;
    Ok(Source {
        clip,
        phase,
        weight,
        root,
    })
}
