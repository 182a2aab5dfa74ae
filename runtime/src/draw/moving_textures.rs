//! Textures that slide over their faces. Each holds one more repeat of its image than its faces
//! span, so moving its corner moves it, and drawing does no more work.

use super::Instance;
use crate::anim::Player;
use crate::clips::{Micros, Phase};
use crate::format::extras::{MotionHead, tag};
use crate::format::{take_all, take_one};
use crate::math::{Angle, Vec3};
use crate::model::Model;
use crate::texture::{TextureBinding, Textures};

impl Model<'_> {
    /// An instance's textures at this moment, for a model that was cooked with `--moving-textures`.
    /// Draw a copy of the instance with them.
    ///
    /// Scrolling follows any running `clock`, UV keys follow `player`, and chrome follows the
    /// camera's position `eye`. With fewer `bindings` than [textures](Self::texture_count), nothing moves.
    #[doc(alias("scroll", "chrome", "uv_animation"))]
    #[inline(never)]
    pub fn moved_textures<'b>(
        &self,
        instance: &Instance<'b>,
        player: &Player,
        clock: Micros,
        eye: Vec3,
        bindings: &'b mut [TextureBinding],
    ) -> Textures<'b> {
        let motions = self.extension.table(tag::TEXTURE_MOTIONS);
        let Some(bindings) = bindings
            .get_mut(..self.texture_count())
            .filter(|_| motions.count() > 0 && instance.textures != Textures::NONE)
        else {
            return instance.textures;
        };
        for (index, binding) in bindings.iter_mut().enumerate() {
            *binding = instance.textures.binding(self, index).unwrap_or_default();
        }
        let mut bearing = None;
        for mut item in motions.iter() {
            let Some(head) = take_one::<MotionHead>(&mut item) else {
                continue;
            };
            let at_rate = |amount: u32| {
                [0, 1].map(|axis| (amount.wrapping_mul(head.rate[axis] as u32) >> 16) as u16)
            };
            let shares = match head.driver {
                MotionHead::CLOCK => Some(at_rate(clock.0)),
                MotionHead::VIEW => Some(at_rate(*bearing.get_or_insert_with(|| {
                    let seen_from =
                        instance.placement.rotation.inverse() * (eye - instance.placement.position);
                    Angle::atan2(seen_from.z, seen_from.x).0.into()
                }))),
                clip if clip == player.clip().0 => self.key(player, item),
                _ => None,
            };
            if let (Some([u, v]), Some(binding)) =
                (shares, bindings.get_mut(usize::from(head.texture)))
            {
                let texels = |share: u16, axis: usize| {
                    ((u32::from(share) * u32::from(head.period[axis])) >> 16) as u8
                };
                let offset = u16::from_le_bytes([texels(u, 0), texels(v, 1)]);
                binding.corner = binding.corner.wrapping_add(offset);
            }
        }
        Textures::custom(bindings)
    }

    /// The key nearest to a player's time. Keys do not blend, since they often flip between pictures.
    fn key(&self, player: &Player, keys: &[u8]) -> Option<[u16; 2]> {
        let keys: &[[u16; 2]] = take_all(keys)?;
        let phase = Phase::of(player.time(), self.clip(player.clip())?.duration());
        let last = keys.len().checked_sub(1)?.min(0x7FFF);
        keys.get((last * phase.q16() as usize + 0x8000) >> 16)
            .copied()
    }
}
