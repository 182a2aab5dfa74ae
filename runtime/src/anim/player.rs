//! Plays clips: timing, cross-fades, a layer and a turned bone.

use core::fmt;

use super::blend::{self, Layered, Mix};
use super::playhead::Playhead;
use super::{Repeat, Step};
use crate::clips::{Clip, Micros, Phase, Posture};
use crate::hma1::Affine;
use crate::ids::{BoneId, ClipId};
use crate::math::transform::ONE;
use crate::math::{Fixed, Rotation, fraction};
use crate::model::Model;

/// One character's place in its animation. It borrows nothing, so pass the same model to each call.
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
    current: Playhead,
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

/// How a clip starts.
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
    /// Layers need a model that was cooked with `--anim tracks`.
    NeedsTracks,
    /// A plain file of palettes does not say which bones hang from which.
    NeedsHierarchy,
}

impl fmt::Display for PoseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchClip(clip) => write!(f, "the model, or its level, has no clip {}", clip.0),
            Self::NoSuchBone(bone) => write!(f, "the model has no bone {}", bone.0),
            Self::ScratchTooShort(needed) => write!(f, "posing needs {needed} scratch entries"),
            Self::NeedsTracks => f.write_str("a layer needs a model cooked with --anim tracks"),
            Self::NeedsHierarchy => f.write_str("a bone of a plain palette file cannot be turned"),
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
        model
            .clip(self.clip())
            .is_none_or(|clip| self.current.is_finished(&clip))
    }

    /// Jumps to a time in the clip, delivering none of the events on the way.
    pub fn seek(&mut self, model: &Model, time: Micros) {
        self.current = Playhead::new(self.clip(), self.current.repeat);
        if let Some(clip) = model.clip(self.clip()).filter(|_| time.0 > 0) {
            self.current.advance(&clip, time);
        }
    }

    /// Moves on by `elapsed`, such as `Micros::NTSC_FRAME * 2` in a game that runs at 30 Hz.
    #[inline]
    pub fn advance<'a>(&mut self, model: &Model<'a>, elapsed: Micros) -> Step<'a> {
        let scaled = (elapsed.0 as u64 * self.speed.to_bits().max(0) as u64 + 2048) >> 12;
        let scaled = Micros(u32::try_from(scaled).unwrap_or(u32::MAX));
        let sweep = |playhead: &mut Playhead| {
            Some(playhead.advance(model.clip(playhead.clip).as_ref()?, scaled))
        };
        let mut step = Step {
            current: sweep(&mut self.current),
            fading: None,
            layer: None,
            unit_shift: model.unit_shift(),
        };
        if let Some((playhead, ramp)) = &mut self.fading {
            ramp.rise(elapsed);
            step.fading = sweep(playhead).map(|sweep| (sweep, ONE - ramp.weight()));
            self.fading.take_if(|(_, ramp)| ramp.weight() == ONE);
        }
        if let Some(layer) = &mut self.layer {
            step.layer = sweep(&mut layer.playhead);
            if layer.leaving {
                layer.ramp.done = layer.ramp.done.saturating_sub(elapsed.0);
                self.layer.take_if(|layer| layer.ramp.done == 0);
            } else {
                layer.ramp.rise(elapsed);
                layer.leaving = step.layer.is_some_and(|sweep| sweep.finished);
            }
        }
        step
    }

    /// The model as it should be drawn now. `scratch` needs [`Model::scratch_len`] entries, and can
    /// be shared by all characters that are drawn one after another.
    pub fn posture<'s>(
        &self,
        model: &Model<'s>,
        scratch: &'s mut [Affine],
    ) -> Result<Posture<'s>, PoseError> {
        let mut clip = model.clip(self.clip());
        let clip = clip.as_mut().ok_or(PoseError::NoSuchClip(self.clip()))?;
        let phase = self.current.settle(model, clip);
        let pose = if self.fading.is_none() && self.layer.is_none() && self.turn.is_none() {
            let pose = model.clips.pose(clip, phase, self.mouth, scratch);
            pose.ok_or_else(|| PoseError::ScratchTooShort(model.scratch_len()))?
        } else {
            blend::pose(model, &self.mix(model, (*clip, phase))?, scratch)?
        };
        Ok(Posture::in_clip(
            pose,
            self.mouth,
            clip.timeline.cues,
            phase,
        ))
    }

    #[cold]
    fn mix<'a>(&self, model: &Model<'a>, current: (Clip<'a>, Phase)) -> Result<Mix<'a>, PoseError> {
        let fading = self
            .fading
            .map(|(playhead, ramp)| Ok((place(model, &playhead)?, ONE - ramp.weight())));
        let layer = self.layer.map(|layer| {
            Ok(Layered {
                place: place(model, &layer.playhead)?,
                root: layer.root,
                weight: layer.ramp.weight(),
            })
        });
        Ok(Mix {
            current,
            fading: fading.transpose()?,
            layer: layer.transpose()?,
            turn: self.turn,
            mouth: self.mouth,
        })
    }
}

#[inline(never)]
fn place<'a>(model: &Model<'a>, playhead: &Playhead) -> Result<(Clip<'a>, Phase), PoseError> {
    let mut clip = model
        .clip(playhead.clip)
        .ok_or(PoseError::NoSuchClip(playhead.clip))?;
    let phase = playhead.settle(model, &mut clip);
    Ok((clip, phase))
}
