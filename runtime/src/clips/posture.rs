//! A pose together with all else that a clip animates: the mouth, visibility and morphs.

use super::{Cues, Micros, Phase, Pose};
use crate::format::chunks::MorphKey;
use crate::ids::{ClipId, MorphId};
use crate::math::Unit;
use crate::math::scalar::lerp;

/// How far one morph is applied. See [`Posture::with_morphs`].
#[doc(alias("flex", "blend_shape", "shape_key"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct MorphWeight {
    /// Which morph. One that the model lacks does nothing.
    pub morph: MorphId,
    /// 0 is the mesh as it rests, and 1 the whole shape. It counts only from -1 to 1.
    pub weight: Unit,
}

impl MorphWeight {
    /// `morph` at `weight`.
    pub const fn new(morph: MorphId, weight: Unit) -> Self {
        Self { morph, weight }
    }

    /// An eyelid's morph at a moment of any running `clock`. It shuts for a quarter of a second, at
    /// uneven times about three seconds apart. Give each character's clock a different start.
    pub fn blinking(morph: MorphId, clock: Micros) -> Self {
        // In 1024ths of a second, near enough. The pattern repeats as the clock wraps.
        const STARTS: [u32; 5] = [1500, 4900, 8900, 9400, 13_600];
        const PERIOD: u32 = 1 << 14;
        const LENGTH: u32 = 256;
        let now = (clock.0 >> 10) % PERIOD;
        let mut ages = STARTS.iter().map(|&start| now.wrapping_sub(start));
        // A lid falls twice as fast as it rises.
        let shut = (ages.find(|&age| age < LENGTH))
            .map_or(0, |age| (age << 6).min((LENGTH - age) << 5).min(4096));
        Self::new(morph, Unit::from_bits(shut as i16))
    }
}

/// A model's animated state at one moment, ready to draw: its [`Pose`], its mouth, the parts that
/// the clip hides, and the weights of its morphs.
#[doc(alias("animation_state", "sampled_pose"))]
#[derive(Clone, Copy, Debug)]
pub struct Posture<'a> {
    pub(crate) pose: Pose<'a>,
    pub(crate) mouth: u8,
    /// The parts that the clip hides.
    pub(crate) hidden: u32,
    morph_keys: &'a [MorphKey],
    pub(crate) phase: Phase,
    /// The clip that it was sampled from, if that alone made it. A coarse level of detail leaves
    /// bones out, which can be found from this.
    pub(crate) clip: Option<ClipId>,
    /// The game's own weights.
    pub(crate) morphs: &'a [MorphWeight],
    /// The pose lies within this many times the radius of the model's bounds, which are measured
    /// on single clips.
    pub(crate) spread: u8,
}

impl<'a> Posture<'a> {
    /// The [`spread`](Self::spread) of a blend, in which one clip's limbs hang on another's trunk.
    pub(crate) const BLENDED: u8 = 2;
    /// That of a pose with a turned bone, which can swing a point a whole diameter about its pivot.
    pub(crate) const TURNED: u8 = 3;

    /// A pose with its mouth ranges opened by `mouth` 64ths, and nothing hidden or morphed.
    pub fn new(pose: Pose<'a>, mouth: u8) -> Self {
        Self {
            pose,
            mouth,
            hidden: 0,
            morph_keys: &[],
            phase: Phase::START,
            clip: None,
            morphs: &[],
            spread: if matches!(pose, Pose::Palette(_)) {
                1
            } else {
                Self::TURNED
            },
        }
    }

    #[inline(always)]
    pub(crate) fn in_clip(pose: Pose<'a>, mouth: u8, cues: Cues<'a>, phase: Phase) -> Self {
        let mut begun = cues.hidden_keys().iter().rev();
        Self {
            pose,
            mouth,
            hidden: begun
                .find(|key| key.phase <= phase.0)
                .map_or(0, |key| key.parts),
            morph_keys: cues.morph_keys(),
            phase,
            clip: None,
            morphs: &[],
            spread: 1,
        }
    }

    /// Says that `clip` alone made it.
    #[inline(always)]
    pub(crate) fn sampled_from(mut self, clip: ClipId) -> Self {
        self.clip = Some(clip);
        self
    }

    /// The bones' transforms. A bone that a coarse [level of detail](crate::Model::lod) has skipped
    /// is the identity here, but a [`Figure`](crate::Figure) finds it.
    pub fn pose(&self) -> Pose<'a> {
        self.pose
    }

    /// This posture with some morphs at the game's weights, whatever the clip and the mouth give
    /// them. Cook those morphs with `--flexes`.
    #[inline]
    #[must_use]
    pub fn with_morphs(self, morphs: &'a [MorphWeight]) -> Self {
        Self { morphs, ..self }
    }

    #[inline(always)]
    pub(crate) fn may_morph(&self) -> bool {
        self.morph_keys.len() | self.morphs.len() | usize::from(self.mouth) != 0
    }

    /// Each morph that the clip animates, and its Q12 weight.
    pub(crate) fn clip_morphs(&self) -> impl Iterator<Item = (MorphId, i32)> {
        let morphs = self.morph_keys.chunk_by(|a, b| a.morph == b.morph);
        morphs.map(|keys| (MorphId(keys[0].morph), weight_at(keys, self.phase)))
    }
}

/// One morph's Q12 weight. `keys` is not empty.
fn weight_at(keys: &[MorphKey], phase: Phase) -> i32 {
    let next = keys.partition_point(|key| key.phase <= phase.0);
    let (from, to) = (
        &keys[next.saturating_sub(1)],
        &keys[next.min(keys.len() - 1)],
    );
    let elapsed = (phase.0.saturating_sub(from.phase) as u32) << 12;
    let along = elapsed.checked_div(to.phase.saturating_sub(from.phase).into());
    lerp(
        from.weight.into(),
        to.weight.into(),
        along.unwrap_or(0).min(4096) as i32,
    )
}
