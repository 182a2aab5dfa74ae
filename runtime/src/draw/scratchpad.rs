//! The scratchpad that a game lends by a flag, and the check that taking it is safe as far as can be seen.

use super::workspace::Slots;
use super::{Instance, Renderer, Target};
use crate::clips::{Pose, Posture};
use crate::model::Model;

/// Whether the stack, or anything that a draw call reads, lies in the scratchpad.
#[inline(always)]
pub(super) fn is_in_use(
    renderer: &Renderer,
    (model, posture, instance): (&Model, &Posture, &Instance),
    target: &Target,
) -> bool {
    fn address<T>(of: &T) -> usize {
        core::ptr::from_ref(of).addr()
    }
    let bones = match &posture.pose {
        Pose::Palette(frame) => frame.from.bones.as_ptr().addr(),
        Pose::Tracks { bones, .. } => bones.as_ptr().addr(),
        Pose::Blended(frame) => frame.bones.as_ptr().addr(),
    };
    let arguments =
        address(renderer) | address(target) | address(model) | address(posture) | address(instance);
    // No address in main RAM has this bit, in any segment.
    (stack_pointer() | arguments | bones | model.mesh.ranges.as_ptr().addr()) & 0x1000_0000 != 0
}

/// On a host it is a value that lies in the scratchpad, so that the scratchpad is never used.
#[inline(always)]
fn stack_pointer() -> usize {
    #[cfg(not(target_arch = "mips"))]
    return SCRATCHPAD;
    #[cfg(target_arch = "mips")]
    {
        let pointer;
        // SAFETY: it only reads a register.
        unsafe {
            core::arch::asm!(".set noat", "move {}, $sp", out(reg) pointer, options(nomem, nostack))
        };
        pointer
    }
}

const SCRATCHPAD: usize = 0x1F80_0000;

/// # Safety
/// This must be the console, and nothing else may use the scratchpad for `'a`.
#[inline(always)]
pub(super) unsafe fn take<'a>() -> &'a mut Slots {
    // SAFETY: the console's scratchpad is this size at this address.
    unsafe { &mut *core::ptr::with_exposed_provenance_mut(SCRATCHPAD) }
}
