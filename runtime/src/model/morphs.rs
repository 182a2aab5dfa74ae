//! Which of a model's morphs apply to a posture, and how much.

use super::Model;
use crate::clips::Posture;
use crate::format::MOUTH_OPEN;
use crate::format::extras::tag;
use crate::ids::MorphId;
use crate::math::transform::ONE;

impl Model<'_> {
    /// The morph that [`Player::mouth`](crate::Player::mouth) opens, if there is one.
    #[inline]
    pub fn mouth_morph(&self) -> Option<MorphId> {
        let morphs: &[u16] = self.extension.records(tag::MOUTH_MORPH);
        morphs.first().copied().map(MorphId)
    }

    /// Whether some morph may apply.
    #[inline(always)]
    pub(crate) fn is_morphed(&self, posture: &Posture) -> bool {
        self.mesh.has_morphs() && posture.may_morph()
    }

    /// Calls `apply` once with each morph that applies, and its Q12 weight. The game's weights
    /// replace the mouth's, which replaces the clip's.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(crate) fn each_morph(&self, posture: &Posture, apply: &mut dyn FnMut(MorphId, i32)) {
        let mut apply = |morph, weight| {
            if weight != 0 {
                apply(morph, weight);
            }
        };
        let own = posture.morphs;
        let is_own = |morph| own.iter().any(|set| set.morph == morph);
        for set in own {
            apply(set.morph, i32::from(set.weight.to_bits()).clamp(-ONE, ONE));
        }
        let mouth = (posture.mouth > 0).then(|| self.mouth_morph()).flatten();
        if let Some(morph) = mouth.filter(|&morph| !is_own(morph)) {
            apply(morph, i32::from(posture.mouth.min(MOUTH_OPEN)) << 6);
        }
        for (morph, weight) in posture.clip_morphs() {
            if mouth != Some(morph) && !is_own(morph) {
                apply(morph, weight);
            }
        }
    }
}
