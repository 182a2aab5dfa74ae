//! Finds the bones that a coarse level of detail did not pose, so that no answer depends on the level.

use core::mem::MaybeUninit;

use super::Figure;
use crate::clips::Posture;
use crate::format::tracks::NO_BONE;
use crate::gte::{Borrowed, reg};
use crate::hma1::Affine;

impl Figure<'_> {
    /// The answer to `ask`, with all the bones posed.
    #[inline(always)]
    pub(super) fn with_every_bone<T>(&self, ask: impl Fn(&Figure) -> Option<T>) -> Option<T> {
        let (pose, all) = (&self.posture.pose, self.model.scratch_len());
        if self.posture.clip.is_none() || !pose.lacks_track_bones(all) {
            return ask(self);
        }
        let mut answer = None;
        self.pose_again(&mut |figure| answer = ask(figure));
        answer
    }

    /// Poses on the stack, since the game's scratch memory is borrowed by the posture.
    #[cold]
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn pose_again(&self, ask: &mut dyn FnMut(&Figure)) {
        let mut memory = [const { MaybeUninit::<Affine>::uninit() }; NO_BONE as usize];
        let model = self.model;
        let count = model.scratch_len().min(memory.len());
        memory[..count].fill(MaybeUninit::new(Affine::IDENTITY));
        // SAFETY: that many have just been written.
        let scratch = unsafe { core::slice::from_raw_parts_mut(memory.as_mut_ptr().cast(), count) };

        let Posture { phase, mouth, .. } = *self.posture;
        // Posing changes these besides what hit tests do.
        let mut borrowed = Borrowed::new();
        let gte = &mut borrowed.gte;
        let (ir0, colours) = (
            gte.read::<{ reg::IR0 }>(),
            gte.read_three::<{ reg::RGB0 }>(),
        );
        let clip = self.posture.clip.and_then(|clip| model.clip(clip));
        let pose = clip.and_then(|clip| model.clips.pose_every_track(&clip, phase, mouth, scratch));
        gte.write::<{ reg::IR0 }>(ir0);
        gte.write::<{ reg::RGB0 }>(colours[0]);
        gte.write::<{ reg::RGB0 + 1 }>(colours[1]);
        gte.write::<{ reg::RGB2 }>(colours[2]);
        drop(borrowed);
        let mut posture = *self.posture;
        (posture.pose, posture.clip) = (pose.unwrap_or(posture.pose), None);
        ask(&Figure::new(model, &posture, self.placement));
    }
}
